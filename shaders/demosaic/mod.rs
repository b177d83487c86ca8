//! Shaders of `twinpass-demosaic`.
