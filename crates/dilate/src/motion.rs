//! How motion is stored, and what its numbers mean.

use half::f16;

/// A motion vector as it is stored: `[f16; 2]` or `[f32; 2]`. It is copied as bits.
///
/// It is *unknown* if a component is NaN or beyond 1e9, which is how Middlebury's flow marks that.
pub trait Motion: sealed::Storage {}

impl Motion for [f16; 2] {}
impl Motion for [f32; 2] {}

/// Motion is unknown if a component is beyond this.
pub(crate) const GREATEST_KNOWN: f32 = 1e9;

pub(crate) mod sealed {
    use half::f16;
    use half::slice::HalfFloatSliceExt;

    use super::GREATEST_KNOWN;

    pub trait Storage: bytemuck::Pod + Send + Sync {
        fn is_known(self) -> bool;
        fn decode(self) -> [f32; 2];
        fn encode(motion: [f32; 2]) -> Self;
        /// A row decoded at once, into `scratch` if need be.
        fn as_floats<'a>(row: &'a [Self], scratch: &'a mut Vec<[f32; 2]>) -> &'a [[f32; 2]];
    }

    impl Storage for [f16; 2] {
        #[inline(always)]
        fn is_known(self) -> bool {
            // Adding one to an exponent of all ones carries into the sign's place.
            ((bytemuck::cast::<_, u32>(self) & 0x7c00_7c00) + 0x0400_0400) & 0x8000_8000 == 0
        }

        #[inline]
        fn decode(self) -> [f32; 2] {
            self.map(f16::to_f32)
        }

        #[inline]
        fn encode(motion: [f32; 2]) -> Self {
            motion.map(f16::from_f32)
        }

        fn as_floats<'a>(row: &'a [Self], scratch: &'a mut Vec<[f32; 2]>) -> &'a [[f32; 2]] {
            scratch.resize(row.len(), [0.0; 2]);
            row.as_flattened().convert_to_f32_slice(scratch.as_flattened_mut());
            scratch
        }
    }

    impl Storage for [f32; 2] {
        #[inline(always)]
        fn is_known(self) -> bool {
            (self[0].abs() <= GREATEST_KNOWN) & (self[1].abs() <= GREATEST_KNOWN)
        }

        #[inline]
        fn decode(self) -> [f32; 2] {
            self
        }

        #[inline]
        fn encode(motion: [f32; 2]) -> Self {
            motion
        }

        fn as_floats<'a>(row: &'a [Self], _: &'a mut Vec<[f32; 2]>) -> &'a [[f32; 2]] {
            row
        }
    }
}

/// The unit and axes of motion. In each, x runs right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MotionUnits {
    /// Pixels of the motion image, with y down.
    #[default]
    Pixels,
    /// The viewport is 1 across, with y down.
    Uv,
    /// The viewport is 2 across, with y up.
    Ndc,
}

/// What motion values mean. By default: pixels, y down, from this frame to the previous one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MotionEncoding {
    /// The unit and axes.
    pub units: MotionUnits,
    /// The vector points from the previous frame to this one, as in Bevy and Unity.
    pub forward: bool,
    /// y runs against the direction that `units` gives it.
    pub flip_y: bool,
}

impl MotionEncoding {
    /// The factors that turn stored motion into pixels towards the previous frame with y down, in
    /// a viewport of this size.
    pub fn to_pixels(self, [width, height]: [u32; 2]) -> [f32; 2] {
        let [x, y] = match self.units {
            MotionUnits::Pixels => [1.0, 1.0],
            MotionUnits::Uv => [width as f32, height as f32],
            MotionUnits::Ndc => [width as f32 / 2.0, height as f32 / -2.0],
        };
        let sign = |negate| if negate { -1.0 } else { 1.0 };
        [x * sign(self.forward), y * sign(self.forward != self.flip_y)]
    }
}
