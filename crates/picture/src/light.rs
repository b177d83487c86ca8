//! Showing linear light, as renderers make it, on an sRGB display.

use moxcms::{Chromaticity, ColorProfile, Matrix3d, Vector3d, adapt_to_d50_d};

use crate::Primaries;

/// Turns linear RGB into 8-bit sRGB. Unlike a [`Conversion`](crate::Conversion) it takes values
/// outside 0 to 1, and clips them only once they are on sRGB's primaries.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinearToSrgb(Option<Matrix3d>);

impl LinearToSrgb {
    /// For light with these CIE x and y of red, green, blue and white, or else with sRGB's. White
    /// is adapted by Bradford's method. `None` if the chromaticities span no colour space.
    pub fn new(chromaticities: Option<[[f32; 2]; 4]>) -> Option<Self> {
        let srgb = Primaries::Srgb.chromaticities();
        let Some(points) = chromaticities.filter(|&points| points != srgb) else {
            return Some(Self(None));
        };
        Some(Self(Some(to_xyz(srgb)?.inverse().mat_mul(to_xyz(points)?))))
    }

    /// The codes of one pixel.
    pub fn codes(&self, light: [f32; 3]) -> [u8; 3] {
        let convert = |matrix: Matrix3d| {
            matrix.mul_vector(Vector3d { v: light.map(f64::from) }).v.map(|value| value as f32)
        };
        // The curve of IEC 61966-2-1.
        self.0.map_or(light, convert).map(|light| {
            let coded = match light <= 0.003_130_8 {
                true => 12.92 * light,
                false => 1.055 * light.powf(1.0 / 2.4) - 0.055,
            };
            (255.0 * coded).round() as u8
        })
    }
}

/// The matrix to XYZ with D50 white. A primary's y may be 0, as in a file of XYZ itself.
fn to_xyz([red, green, blue, [x, y]]: [[f32; 2]; 4]) -> Option<Matrix3d> {
    let rows = [red, green, blue].map(|[x, y]| [x, y, 1.0 - x - y].map(f64::from));
    let (directions, white) = (Matrix3d { v: rows }.transpose(), Chromaticity::new(x, y).to_xyyb());
    let matrix = adapt_to_d50_d(ColorProfile::rgb_to_xyz_d(directions, white.to_xyzd()), white);
    let is_regular = |matrix: Matrix3d| matrix.determinant().is_some_and(f64::is_normal);
    (y > 0.0 && is_regular(directions) && is_regular(matrix)).then_some(matrix)
}
