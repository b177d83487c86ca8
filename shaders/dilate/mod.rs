//! Shaders of `twinpass-dilate`.
