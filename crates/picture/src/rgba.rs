//! A picture as four channels of a chosen type.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

use crate::samples::{Code, with_samples};
use crate::{Channels, Colour, Conversion, Picture, Samples};

impl Picture {
    /// The pixels in 8 bits with straight alpha, in the picture's own colour space.
    pub fn into_rgba8(self) -> Vec<[u8; 4]> {
        match (self.samples, self.channels, self.white) {
            (Samples::U8(data), Channels::Rgba, None) => regroup(data),
            (Samples::U8(data), Channels::Rgb, None) => {
                dispatch!(Level::new(), simd => with_alpha(simd, &data))
            }
            (samples, channels, white) => {
                with_samples!(samples, data => expand(&data, channels, white))
            }
        }
    }

    /// The pixels in 16 bits with straight alpha, in the picture's own colour space.
    pub fn into_rgba16(self) -> Vec<[u16; 4]> {
        match (self.samples, self.channels, self.white) {
            (Samples::U16(data), Channels::Rgba, None) => regroup(data),
            (samples, channels, white) => {
                with_samples!(samples, data => expand(&data, channels, white))
            }
        }
    }

    /// The pixels converted to sRGB, as a browser shows them, with straight alpha.
    pub fn into_srgb8(self) -> Vec<[u8; 4]> {
        match Conversion::new(&self.tags.colour, &Colour::srgb()) {
            None => self.into_rgba8(),
            // Linear shadows would band if they were cut to 8 bits first.
            Some(conversion) if self.is_deep() => {
                let mut pixels = self.into_rgba16();
                conversion.apply(&mut pixels);
                expand(pixels.as_flattened(), Channels::Rgba, None)
            }
            Some(conversion) => {
                let mut pixels = self.into_rgba8();
                conversion.apply(&mut pixels);
                pixels
            }
        }
    }
}

/// The same memory as pixels, unless its spare capacity is not a whole number of them.
fn regroup<T: Code>(samples: Vec<T>) -> Vec<[T; 4]> {
    bytemuck::try_cast_vec(samples).unwrap_or_else(|(_, samples)| samples.as_chunks().0.to_vec())
}

fn expand<T: Code, U: Code>(samples: &[T], channels: Channels, white: Option<u32>) -> Vec<[U; 4]> {
    let gain = U::FULL.into() / white.map_or(T::FULL.into(), |white| white as f32);
    let scale = |sample: T| U::from_f32(sample.into() * gain);
    fn each<T: Copy, U, const N: usize>(samples: &[T], pixel: impl Fn([T; N]) -> U) -> Vec<U> {
        samples.as_chunks().0.iter().copied().map(pixel).collect()
    }
    match channels {
        Channels::Grey => each(samples, |[v]| [scale(v), scale(v), scale(v), U::FULL]),
        Channels::GreyAlpha => each(samples, |[v, a]| [v, v, v, a].map(scale)),
        Channels::Rgb => each(samples, |[r, g, b]| [scale(r), scale(g), scale(b), U::FULL]),
        Channels::Rgba => each(samples, |pixel: [T; 4]| pixel.map(scale)),
    }
}

/// The usual screenshot, which the general conversion takes several times longer over.
#[inline(always)]
fn with_alpha<S: Simd>(simd: S, mut rgb: &[u8]) -> Vec<[u8; 4]> {
    let order = u8x16::from_slice(simd, &[0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0]);
    let alpha = u8x16::from_slice(simd, [[0, 0, 0, u8::MAX]; 4].as_flattened());
    let mut pixels = Vec::with_capacity(rgb.len() / 3);
    while let Some(bytes) = rgb.get(..16) {
        let four = u8x16::from_slice(simd, bytes).swizzle_dyn_within_blocks(order) | alpha;
        pixels.extend_from_slice(four.to_array().as_chunks().0);
        rgb = &rgb[12..];
    }
    pixels.extend(rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]));
    pixels
}
