//! The colour processing that follows interpolation.

use std::sync::Arc;

use crate::Error;
use crate::colour::{self, Primaries};
use crate::error::require;

pub(crate) const IDENTITY: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// No real gain or matrix entry comes near this, and products of several stay finite in `f32`.
const MAX_FACTOR: f32 = 65536.0;

/// How camera RGB becomes a picture. The default changes no colour: it only gives integer pixels
/// the sRGB curve.
///
/// The steps are white balance, highlights, interpolation, the gain map, the matrix and exposure,
/// and the encoding that the [`PixelFormat`](crate::PixelFormat) implies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Development {
    /// Gains for red, green and blue that make a grey object grey. Only their ratios matter: they
    /// are scaled so that the smallest is 1.
    pub white_balance: [f32; 3],
    /// Lens shading correction.
    pub gain_map: Option<GainMap>,
    /// Raises a saturated sample to the mean of the other colours around it, so that blown highlights
    /// are neutral and keep the detail that any channel recorded. On by default.
    pub recover_highlights: bool,
    /// Where red, green and blue really saturate, as fractions of the way from black to white. Many
    /// sensors stop short of the white level that their files state: see
    /// [`Mosaic::find_saturation`](crate::Mosaic::find_saturation). The default is 1.
    pub saturation: [f32; 3],
    /// Balanced camera RGB to the output's primaries, row by row. The identity, which is the
    /// default, keeps the camera's. See [`Development::camera_to_srgb`].
    pub matrix: [[f32; 3]; 3],
    /// A factor on the linear result.
    pub exposure: f32,
    /// Leaves integer pixels linear, where they would get the sRGB curve.
    pub linear: bool,
}

impl Default for Development {
    fn default() -> Self {
        Self {
            white_balance: [1.0; 3],
            gain_map: None,
            recover_highlights: true,
            saturation: [1.0; 3],
            matrix: IDENTITY,
            exposure: 1.0,
            linear: false,
        }
    }
}

impl Development {
    /// The [`matrix`](Self::matrix) to sRGB primaries for a camera whose response to CIE XYZ is
    /// `xyz_to_camera`, as in a DNG's daylight `ColorMatrix`. It keeps grey grey.
    ///
    /// # Errors
    /// If the matrix has no inverse, or a channel does not respond to white.
    pub fn camera_to_srgb(xyz_to_camera: [[f32; 3]; 3]) -> Result<[[f32; 3]; 3], Error> {
        let response = colour::product(colour::widen(xyz_to_camera), colour::SRGB_TO_XYZ);
        let inverse = colour::narrow(colour::inverse(colour::keeping_grey(response)));
        require(
            is_moderate(inverse.as_flattened()),
            "the colour matrix",
            xyz_to_camera,
            "invertible",
        )?;
        Ok(inverse)
    }

    /// Turns a [`matrix`](Self::matrix) that leads to sRGB's primaries into one that leads to these.
    pub fn convert_to(&mut self, primaries: Primaries) {
        self.matrix = match primaries.of_srgb() {
            Some(change) => colour::narrow(colour::product(change, colour::widen(self.matrix))),
            None => IDENTITY,
        };
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let balance = self.white_balance;
        let in_range = balance.iter().all(|&gain| gain > 0.0 && gain.is_finite())
            && self.balance().iter().all(|&gain| gain <= 256.0);
        require(in_range, "the white balance", balance, "positive, with ratios up to 256")?;
        require(
            is_moderate(self.matrix.as_flattened()),
            "the matrix",
            self.matrix,
            "within ±65536",
        )?;
        let reachable = self.saturation.iter().all(|level| (1.0 / 256.0..=256.0).contains(level));
        require(reachable, "the saturation", self.saturation, "1/256 to 256")?;
        let exposure = self.exposure;
        require((0.0..=MAX_FACTOR).contains(&exposure), "the exposure", exposure, "0 to 65536")
    }

    /// The white balance with its smallest gain at 1, so that no channel saturates below white.
    pub(crate) fn balance(&self) -> [f32; 3] {
        let [r, g, b] = self.white_balance;
        self.white_balance.map(|gain| gain / r.min(g).min(b))
    }
}

fn is_moderate(values: &[f32]) -> bool {
    values.iter().all(|value| value.abs() <= MAX_FACTOR)
}

/// A coarse grid of gains over the mosaic, interpolated bilinearly, as in DNG's `GainMap` opcode
/// and Android's `LensShadingMap`. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct GainMap {
    /// Red, the mean of the greens, blue, and half the first green minus the second.
    pub(crate) nodes: Arc<[[f32; 4]]>,
    pub(crate) size: [u32; 2],
    origin: [f32; 2],
    spacing: [f32; 2],
}

impl GainMap {
    /// A map of `columns` by `rows` nodes whose corners lie on the mosaic's corners. `gains` holds
    /// the nodes row by row, each with the four channels of [`Levels`](crate::Levels).
    ///
    /// # Errors
    /// If there are not `columns * rows` nodes, or a gain is outside 1/256 to 256.
    pub fn new(columns: u32, rows: u32, gains: &[[f32; 4]]) -> Result<Self, Error> {
        let whole = !gains.is_empty() && gains.len() as u64 == u64::from(columns) * u64::from(rows);
        require(
            whole,
            "the gain map's length",
            gains.len(),
            "its columns times its rows, and not 0",
        )?;
        for gain in gains.as_flattened() {
            require(
                (1.0 / 256.0..=256.0).contains(gain),
                "a gain of the map",
                gain,
                "1/256 to 256",
            )?;
        }
        let nodes = gains.iter().map(|&[r, g0, g1, b]| [r, (g0 + g1) / 2.0, b, (g0 - g1) / 2.0]);
        let size = [columns, rows];
        let spacing = size.map(|count| 1.0 / (count - 1).max(1) as f32);
        Ok(Self { nodes: nodes.collect(), size, origin: [0.0; 2], spacing })
    }

    /// Puts the first node at `origin` and the others `spacing` apart, both as `[x, y]` fractions
    /// of the mosaic's size. Beyond the outer nodes their gains hold.
    ///
    /// # Errors
    /// If the origin is not finite or the spacing is not positive.
    pub fn with_grid(self, origin: [f32; 2], spacing: [f32; 2]) -> Result<Self, Error> {
        require(is_moderate(&origin), "the gain map's origin", origin, "within ±65536")?;
        let apart = spacing.iter().all(|step| (1e-7..=MAX_FACTOR).contains(step));
        require(apart, "the gain map's spacing", spacing, "1e-7 to 65536")?;
        Ok(Self { origin, spacing, ..self })
    }

    /// `[scale, offset]` that turn a sample's index along `axis` into a position among the nodes.
    pub(crate) fn placement(&self, axis: usize, length: u32) -> [f32; 2] {
        let scale = 1.0 / (self.spacing[axis] * length as f32);
        [scale, 0.5 * scale - self.origin[axis] / self.spacing[axis]]
    }
}
