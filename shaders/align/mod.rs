//! Shaders of `twinpass-align`.
