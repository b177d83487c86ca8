//! Shaders of `twinpass-vector`.
