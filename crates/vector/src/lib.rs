//! Renders 2D paths, on the GPU or the CPU.
