//! What a caller can say of a file.

use super::Dump;
use crate::{Cfa, Method, Noise, Primaries};

/// How to read and develop a file. The default takes everything from the file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How to interpolate.
    pub method: Method,
    /// The sensor's noise. `None` takes a DNG's profile, or else an estimate.
    pub noise: Option<Noise>,
    /// The pattern of a mosaic that is no camera raw, from the top left of the upright picture. It
    /// replaces a FITS file's. Such a mosaic is only interpolated, unless it gets a white balance.
    pub cfa: Option<Cfa>,
    /// The layout of bytes that have no header.
    pub dump: Option<Dump>,
    /// The black level in the input's codes. It replaces a camera raw's. A mosaic that is only
    /// interpolated keeps its scale and its pedestal, unless `white` is given too.
    pub black: Option<f32>,
    /// The white level in the input's codes. It replaces a camera raw's. A mosaic that is only
    /// interpolated is stretched, so that black to white fills the output's range.
    pub white: Option<f32>,
    /// Gains for red, green and blue. They replace a camera raw's. Any other mosaic is then
    /// developed to sRGB, with no colour matrix.
    pub white_balance: Option<[f32; 3]>,
    /// Whether to [repair hot pixels](crate::repair_hot_pixels). `None` does so in camera raws only.
    pub hot_pixels: Option<bool>,
    /// Stops to brighten by, on top of a DNG's `BaselineExposure`.
    pub exposure: f32,
    /// The primaries of a developed picture.
    pub primaries: Primaries,
    /// Whether to take the crop that the camera asks for, or else the whole active area. On by default.
    pub crop: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            noise: None,
            cfa: None,
            dump: None,
            black: None,
            white: None,
            white_balance: None,
            hot_pixels: None,
            exposure: 0.0,
            primaries: Primaries::Srgb,
            crop: true,
        }
    }
}
