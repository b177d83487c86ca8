//! Stitches scrolling screenshots and strip panoramas, on the GPU or the CPU.
