//! How colour is stored.

use half::f16;

/// Red, green, blue and alpha as they are stored: `[f16; 4]` or `[f32; 4]`.
pub trait Colour: sealed::Storage {}

impl Colour for [f16; 4] {}
impl Colour for [f32; 4] {}

mod sealed {
    use half::f16;
    use half::slice::HalfFloatSliceExt;
    use rayon::prelude::*;

    use crate::{CoreError, Plane};

    pub trait Storage: bytemuck::Pod + Send + Sync {
        /// A pixel is read once for each tap, so halves are widened beforehand, into `scratch`.
        fn as_floats<'a>(
            plane: Plane<'a, Self>,
            scratch: &'a mut Vec<[f32; 4]>,
        ) -> Result<Plane<'a, [f32; 4]>, CoreError>;

        fn encode(colour: [f32; 4]) -> Self;
    }

    impl Storage for [f16; 4] {
        fn as_floats<'a>(
            plane: Plane<'a, Self>,
            scratch: &'a mut Vec<[f32; 4]>,
        ) -> Result<Plane<'a, [f32; 4]>, CoreError> {
            let [width, height] = plane.size();
            *scratch = bytemuck::zeroed_vec(width as usize * height as usize);
            scratch.par_chunks_mut(width as usize).enumerate().for_each(|(y, row)| {
                plane.row(y as u32).as_flattened().convert_to_f32_slice(row.as_flattened_mut());
            });
            Plane::new(scratch, width, height)
        }

        #[inline]
        fn encode(colour: [f32; 4]) -> Self {
            let mut halves = [f16::ZERO; 4];
            halves.convert_from_f32_slice(&colour);
            halves
        }
    }

    impl Storage for [f32; 4] {
        fn as_floats<'a>(
            plane: Plane<'a, Self>,
            _: &'a mut Vec<[f32; 4]>,
        ) -> Result<Plane<'a, [f32; 4]>, CoreError> {
            Ok(plane)
        }

        #[inline]
        fn encode(colour: [f32; 4]) -> Self {
            colour
        }
    }
}
