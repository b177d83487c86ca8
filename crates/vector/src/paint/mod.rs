//! The colours of gradients, images, surfaces and shadows, on the CPU. `shaders/vector/paint` has a file for each kind.

mod bilinear;
mod gradient;
mod image;
pub(crate) mod shadow;
mod texture;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use kurbo::{Affine, Point};

use self::gradient::{radial, ramp_colors, shade_one_span, turns};
use self::texture::Texture;
use crate::Error;
use crate::graph::sampler::{Placement, Samplers, Source};
use crate::lanes::{counting, rgba, store};
use crate::resources::{Packing, Texels};
use crate::scene::brush::{Paints, Picture, ShaderKind};
use crate::tile::Pixels;

/// A scene's paints as one view sees them.
pub(crate) struct Palette<'a> {
    paints: &'a Paints,
    to_scene: Affine,
    samplers: Samplers,
    /// One for each of the samplers' sources.
    texels: Vec<Held<'a>>,
}

enum Held<'a> {
    Image(Texels),
    Surface(&'a [[u8; 4]]),
}

impl<'a> Palette<'a> {
    /// `surface` gives the pixels of each surface that `placements` names.
    pub(crate) fn new(
        paints: &'a Paints,
        view: Affine,
        placements: &[Placement],
        surface: impl Fn(usize) -> &'a [[u8; 4]],
    ) -> Result<Self, Error> {
        let to_scene = view.inverse();
        let samplers = Samplers::new(paints, to_scene, placements);
        let hold = |source: &Source| match *source {
            Source::Surface(index) => Ok(Held::Surface(surface(index))),
            Source::Image { index, level } => match &paints.images[index as usize].1 {
                Picture::Bitmap(bitmap) => Ok(Held::Image(bitmap.texels(level))),
                _ => Err(Error::UnknownTexture),
            },
        };
        let texels = samplers.sources.iter().map(hold).collect::<Result<_, _>>()?;
        Ok(Self { paints, to_scene, samplers, texels })
    }

    /// Writes a shader's premultiplied colours to `columns` of the tile whose top left pixel is `corner`.
    ///
    /// Returns false, with nothing written, if they are all known to be transparent.
    pub(crate) fn shade_tile(
        &self,
        level: Level,
        shader: u32,
        corner: [u32; 2],
        columns: Range<usize>,
        out: &mut Pixels,
    ) -> bool {
        let centre = Point::new(f64::from(corner[0]) + 0.5, f64::from(corner[1]) + 0.5);
        if let Some(sampler) = self.samplers.get(shader as usize) {
            let (texels, packing) = match &self.texels[sampler.source] {
                Held::Image(image) => (image.bytes.data().as_chunks().0, image.packing),
                Held::Surface(pixels) => (*pixels, Packing::default()),
            };
            let (texture, frame) =
                (Texture { sampler, texels, packing }, frame(sampler.to_texels, centre));
            return texture.shade(level, frame, columns, out);
        }
        let shader = &self.paints.shaders[shader as usize];
        let to_paint = shader.to_paint * self.to_scene;
        match &shader.kind {
            ShaderKind::Shadow(shadow) => {
                let (seen, to_paint) = shadow::Seen::new(shadow, to_paint);
                dispatch!(level, simd => seen.shade(simd, frame(to_paint, centre), columns, out));
                true
            }
            kind => {
                dispatch!(level, simd => self.shade_gradient(simd, kind, frame(to_paint, centre), columns, out))
            }
        }
    }

    #[inline(always)]
    fn shade_gradient<S: Simd>(
        &self,
        simd: S,
        kind: &ShaderKind,
        frame: [f32; 6],
        columns: Range<usize>,
        out: &mut Pixels,
    ) -> bool {
        let rows = counting(simd);
        let (first_x, first_y) = (rows * frame[2] + frame[4], rows * frame[3] + frame[5]);
        if let ShaderKind::Linear(ramp) = kind
            && shade_one_span(&self.paints.stops, ramp, (first_x, frame[0]), columns.clone(), out)
        {
            return true;
        }
        for column in columns {
            let (x, y) = (first_x + column as f32 * frame[0], first_y + column as f32 * frame[1]);
            let everywhere = f32x16::splat(simd, 1.0);
            let (ramp, (position, painted)) = match kind {
                ShaderKind::Linear(ramp) => (ramp, (x, everywhere)),
                ShaderKind::Radial { ramp, shift, radius, growth } => {
                    (ramp, radial(simd, x, y, *shift, *radius, *growth))
                }
                ShaderKind::Sweep { ramp, start, scale } => {
                    (ramp, ((turns(x, y) - *start) * *scale, everywhere))
                }
                // It has no texels in this view.
                _ => return false,
            };
            let color = ramp_colors(simd, &self.paints.stops, ramp, position);
            store(rgba!(|i| color[i] * painted), &mut out.0[column]);
        }
        true
    }
}

/// A transform's steps along x and along y, and where it takes the first pixel's centre.
fn frame(transform: Affine, centre: Point) -> [f32; 6] {
    let ([a, b, c, d, ..], origin) = (transform.as_coeffs(), transform * centre);
    [a, b, c, d, origin.x, origin.y].map(|value| value as f32)
}
