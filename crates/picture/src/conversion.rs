//! Converting pixels from one colour space to another.

use std::sync::{Arc, OnceLock};

use moxcms::{CmsError, ColorProfile, Layout, TransformExecutor, TransformOptions};
use rayon::prelude::*;

use crate::Colour;

/// Pixels that a thread converts at once.
const BATCH_PIXELS: usize = 1 << 14;
/// Two profiles are one space if no probe colour moves by more 8-bit codes than this. The many
/// files called sRGB differ by that much, and converting between them would only add noise.
const SAME_SPACE_CODES: u8 = 1;
/// Each channel of a probe takes these codes.
const PROBE_CODES: [u8; 6] = [12, 40, 90, 140, 200, 255];

type Transform<T> = Arc<dyn TransformExecutor<T> + Send + Sync>;

/// A conversion between two colour spaces. Colours outside the second are clipped.
pub struct Conversion {
    from: ColorProfile,
    to: ColorProfile,
    eight: Transform<u8>,
    sixteen: OnceLock<Result<Transform<u16>, CmsError>>,
}

fn options() -> TransformOptions {
    TransformOptions {
        prefer_fixed_point: false,
        allow_use_cicp_transfer: false,
        ..TransformOptions::default()
    }
}

impl Conversion {
    /// `None` if the two are the same space. No tag, or one that cannot be used, counts as sRGB.
    pub fn new(from: &Colour, to: &Colour) -> Option<Self> {
        let is_srgb = |colour: &Colour| {
            colour.is_untagged()
                || colour.srgb.is_some() && colour.cicp.is_none() && colour.icc.is_none()
        };
        if from == to || is_srgb(from) && is_srgb(to) {
            return None;
        }
        let (from, to) = (from.profile(), to.profile());
        let eight = from.create_transform_8bit(Layout::Rgba, &to, Layout::Rgba, options()).ok()?;
        let conversion = Self { from, to, eight, sixteen: OnceLock::new() };

        let probes = PROBE_CODES.map(|r| PROBE_CODES.map(|g| PROBE_CODES.map(|b| [r, g, b, 255])));
        let probes = probes.as_flattened().as_flattened();
        let mut moved = probes.to_vec();
        conversion.apply(&mut moved);
        let mut pairs = probes.as_flattened().iter().zip(moved.as_flattened());
        pairs.any(|(a, &b)| a.abs_diff(b) > SAME_SPACE_CODES).then_some(conversion)
    }

    /// Converts pixels in place. Alpha is straight, and stays as it is.
    pub fn apply<T: Convertible>(&self, pixels: &mut [[T; 4]]) {
        let Some(transform) = T::transform(self) else { return };
        pixels.par_chunks_mut(BATCH_PIXELS).for_each(|batch| {
            let source = batch.to_vec();
            transform
                .transform(source.as_flattened(), batch.as_flattened_mut())
                .expect("both sides hold the same number of whole pixels");
            batch.iter_mut().zip(source).for_each(|(pixel, source)| pixel[3] = source[3]);
        });
    }
}

/// `u8` or `u16`.
pub trait Convertible: sealed::Channel {}

impl Convertible for u8 {}
impl Convertible for u16 {}

mod sealed {
    use super::{Conversion, Layout, Transform, options};

    pub trait Channel: Copy + Default + Send + Sync {
        fn transform(conversion: &Conversion) -> Option<&Transform<Self>>;
    }

    impl Channel for u8 {
        fn transform(conversion: &Conversion) -> Option<&Transform<Self>> {
            Some(&conversion.eight)
        }
    }

    impl Channel for u16 {
        fn transform(
            Conversion { from, to, sixteen, .. }: &Conversion,
        ) -> Option<&Transform<Self>> {
            let create = || from.create_transform_16bit(Layout::Rgba, to, Layout::Rgba, options());
            sixteen.get_or_init(create).as_ref().ok()
        }
    }
}
