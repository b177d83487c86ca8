//! `twinpass._native`: one library call for each function of the Python package. The package's
//! Python half has the signatures and the documentation, and brings arrays into shape.

mod align;
mod arrays;
mod demosaic;
mod dilate;
mod engine;
mod errors;
mod keywords;
mod picture;
mod vector;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::align::{Stitcher, stitch};
    #[pymodule_export]
    use crate::demosaic::{demosaic, develop};
    #[pymodule_export]
    use crate::dilate::{dilate, motion_blur};
    #[pymodule_export]
    use crate::picture::encode;
    #[pymodule_export]
    use crate::vector::{Fonts, render_svg};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| twinpass::main(arguments))
    }
}
