//! Corrections of a lens's distortion and lateral chromatic aberration.

/// A correction of distortion and lateral chromatic aberration, as DNG's `WarpRectilinear`.
///
/// It gives the place on the sensor of each place `(x, y)` in the corrected picture. Both are
/// measured from the optical centre, in units of its distance to the farthest corner. With
/// `r² = x² + y²` and `f = kr0 + kr1 r² + kr2 r⁴ + kr3 r⁶`, that place is
/// `(f x + 2 kt0 x y + kt1 (r² + 2 x²), f y + 2 kt1 x y + kt0 (r² + 2 y²))`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    /// `[kr0, kr1, kr2, kr3, kt0, kt1]` for red, green and blue.
    pub planes: [[f32; 6]; 3],
    /// The optical centre, from `[0, 0]` at the mosaic's first sample to `[1, 1]` at its last.
    pub centre: [f32; 2],
}

/// A [`Warp`] on a sensor of known size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    pub(crate) planes: [[f32; 6]; 3],
    pub(crate) centre_px: [f32; 2],
    pub(crate) radius_px: f32,
}

impl Lens {
    pub(crate) fn new(warp: &Warp, size: [u32; 2]) -> Self {
        let last = size.map(|length| length.saturating_sub(1) as f32);
        let centre_px = [0, 1].map(|axis| warp.centre[axis] * last[axis]);
        let [across, down] = [0, 1].map(|axis| centre_px[axis].max(last[axis] - centre_px[axis]));
        Self { planes: warp.planes, centre_px, radius_px: across.hypot(down).max(1.0) }
    }

    /// Where `plane` of the corrected picture's `at` was before the correction.
    #[inline(always)]
    pub(crate) fn source(&self, plane: usize, at: [f32; 2]) -> [f32; 2] {
        let ([r0, r1, r2, r3, t0, t1], [cx, cy]) = (self.planes[plane], self.centre_px);
        let inverse = self.radius_px.recip();
        let (x, y) = ((at[0] - cx) * inverse, (at[1] - cy) * inverse);
        let squared = x * x + y * y;
        // The move is computed, not the place, so that rounding does not grow with the radius.
        let common =
            (r0 - 1.0) + squared * (r1 + squared * (r2 + squared * r3)) + 2.0 * (t0 * y + t1 * x);
        [
            at[0] + self.radius_px * (common * x + t1 * squared),
            at[1] + self.radius_px * (common * y + t0 * squared),
        ]
    }
}
