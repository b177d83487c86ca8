//! The motion of a point at infinity, from the camera's turn between two frames.

use crate::Error;

/// Motion is cut to this many screens, which is off screen from anywhere and finite as an `f16`.
const OFF_SCREEN_UV: f32 = 1.5;

/// Sky with a smaller clip-space w than this was beside or behind the previous camera.
const LEAST_W: f32 = 1e-6;

/// A projection with less volume than this between its three unit rows is taken to be singular.
const LEAST_VOLUME: f64 = 1e-9;

/// World-to-clip matrices without jitter, column by column as in WGSL and glam, with clip y up.
///
/// Their depth rows and translations are not read, so any depth convention will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// This frame's view-projection.
    pub current: [[f32; 4]; 4],
    /// The previous frame's.
    pub previous: [[f32; 4]; 4],
}

type Rows = [[f64; 3]; 3];

/// The homography from this frame's UV to the previous frame's, less the identity, by rows.
///
/// Leaving the identity out keeps small motion precise, and that of a still camera exactly zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Turn(pub [[f32; 3]; 3]);

impl Turn {
    pub(crate) fn new(camera: &Camera) -> Result<Self, Error> {
        let current = direction_to_uv(&camera.current).ok_or(Error::NotPerspective("current"))?;
        let previous =
            direction_to_uv(&camera.previous).ok_or(Error::NotPerspective("previous"))?;
        let [u, v, w] = current;
        let adjugate = [cross(v, w), cross(w, u), cross(u, v)];
        let determinant = dot(u, adjugate[0]);
        Ok(Self(std::array::from_fn(|row| {
            let change = std::array::from_fn(|axis| previous[row][axis] - current[row][axis]);
            adjugate.map(|column| (dot(change, column) / determinant) as f32)
        })))
    }

    /// The motion in UV of the sky behind a pixel.
    #[inline]
    pub(crate) fn motion_uv(&self, pixel: [u32; 2], size: [u32; 2]) -> [f32; 2] {
        let [u, v] = [0, 1].map(|axis| (pixel[axis] as f32 + 0.5) / size[axis] as f32);
        let [x, y, z] = self.0.map(|row| row[0] * u + row[1] * v + row[2]);
        let w = 1.0 + z;
        if w <= LEAST_W {
            return [OFF_SCREEN_UV; 2];
        }
        [x - u * z, y - v * z].map(|motion| (motion / w).clamp(-OFF_SCREEN_UV, OFF_SCREEN_UV))
    }
}

/// Takes a world direction to homogeneous UV, scaled so that w is a cosine.
fn direction_to_uv(matrix: &[[f32; 4]; 4]) -> Option<Rows> {
    let [x, y, w] = [0, 1, 3].map(|row| [0, 1, 2].map(|column| f64::from(matrix[column][row])));
    let length = |row| dot(row, row).sqrt();
    let volume = dot(x, cross(y, w)) / (length(x) * length(y) * length(w));
    let mix = |row: [f64; 3], share: f64, of_w: f64| {
        std::array::from_fn(|axis| (share * row[axis] + of_w * w[axis]) / length(w))
    };
    (volume.abs() > LEAST_VOLUME).then(|| [mix(x, 0.5, 0.5), mix(y, -0.5, 0.5), mix(w, 0.0, 1.0)])
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
