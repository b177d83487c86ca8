//! The pass over textures.

use twinpass_gpu_core::{Image, Source, Target, wgpu};
use twinpass_shaders::dilate::Slot;

use super::Dilator;
use super::bands::Area;
use super::grid::{self, Grid};
use super::pass::Pass;
use crate::extras::history_and_mask;
use crate::plan::{ExtraSizes, Plan, select};
use crate::{Error, Options, Rect};

/// Optional outputs of the pass, in textures with `STORAGE_BINDING` usage. See
/// [`Extras`](crate::Extras).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TextureExtras<'a> {
    /// The depth of each pixel's source, as `R32Float`.
    pub depth: Option<&'a wgpu::Texture>,
    /// From each pixel to its source, as `Rg32Sint`.
    pub offset: Option<&'a wgpu::Texture>,
    /// The longest motion in each tile, in pixels. It is a buffer, since WebGPU promises a shader
    /// only four storage textures. The tiles of each layer lie below those of the one before.
    pub tile_max: Option<&'a Image<[f32; 2]>>,
    /// The disocclusion mask, as `R32Float` or `R8Unorm`. It may have `RENDER_ATTACHMENT` usage
    /// instead, as `R8Unorm` must in core WebGPU, and then takes a render pass.
    pub mask: Option<&'a wgpu::Texture>,
    /// In place of `mask`: the previous frame's depth in any depth format, and the mask.
    pub disocclusion: Option<(&'a wgpu::Texture, &'a wgpu::Texture)>,
}

/// [`TextureExtras`] for views and subresources.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ViewExtras<'a> {
    /// The depth of each pixel's source.
    pub depth: Option<Target<'a>>,
    /// From each pixel to its source.
    pub offset: Option<Target<'a>>,
    /// The longest motion in each tile, in pixels.
    pub tile_max: Option<&'a Image<[f32; 2]>>,
    /// The disocclusion mask.
    pub mask: Option<Target<'a>>,
    /// In place of `mask`: the previous frame's depth, and the mask.
    pub disocclusion: Option<(Source<'a>, Target<'a>)>,
}

impl Dilator {
    /// Records the pass over the first level of textures, and over every layer of array textures.
    /// It neither submits nor waits, and after an error it has recorded nothing.
    ///
    /// `depth` has any depth format, with or without stencil, or `R32Float`, `R16Float` or
    /// `R16Unorm`. `motion` is `Rg16Float`, `Rg32Float`, `Rgba16Float` or `Rgba32Float`. Both need
    /// `TEXTURE_BINDING` usage, and may be multisampled: a pixel's nearest sample stands for it.
    ///
    /// `out` has the size of `motion` and any of its formats. With `STORAGE_BINDING` usage a compute
    /// pass writes it, which every device allows for `Rg32Float` and `Rgba16Float`. Otherwise it
    /// needs `RENDER_ATTACHMENT`, and a render pass writes it. Sky fill is much slower there, and
    /// optional outputs take a second pass.
    pub fn encode_textures(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::Texture,
        motion: &wgpu::Texture,
        out: &wgpu::Texture,
        options: &Options,
    ) -> Result<(), Error> {
        self.encode_textures_with(encoder, depth, motion, out, TextureExtras::default(), options)
    }

    /// [`Dilator::encode_textures`], with optional outputs.
    pub fn encode_textures_with(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::Texture,
        motion: &wgpu::Texture,
        out: &wgpu::Texture,
        extras: TextureExtras<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let extras = ViewExtras {
            depth: extras.depth.map(Target::from),
            offset: extras.offset.map(Target::from),
            tile_max: extras.tile_max,
            mask: extras.mask.map(Target::from),
            disocclusion: extras
                .disocclusion
                .map(|(previous, mask)| (previous.into(), mask.into())),
        };
        self.encode_views(encoder, depth, motion, out, extras, options)
    }

    /// [`Dilator::encode_textures_with`] for texture views, and for one level and layer that
    /// [`Source::subresource`] picks. A view is a 2D one of a single layer, and of depth alone.
    pub fn encode_views<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: impl Into<Source<'a>>,
        motion: impl Into<Source<'a>>,
        out: impl Into<Target<'a>>,
        extras: ViewExtras<'a>,
        options: &Options,
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("encode dilate").entered();
        let (depth, motion, out) = (depth.into(), motion.into(), out.into());
        let (previous, mask) = history_and_mask(extras.mask, extras.disocclusion, options)?;
        let sizes = ExtraSizes {
            depth: extras.depth.map(|target| target.size()),
            offset: extras.offset.map(|target| target.size()),
            tile_max: extras.tile_max.map(Image::size),
            previous_depth: previous.map(|source| source.size()),
            disocclusion: mask.map(|target| target.size()),
        };
        let plan = &Plan::new([depth.size(), motion.size(), out.size()], sizes, options)?;
        let images = [
            (Slot::Depth, Some(depth)),
            (Slot::Motion, Some(motion)),
            (Slot::Out, Some(out.into())),
            (Slot::PreviousDepth, previous),
            (Slot::OutDepth, extras.depth.map(Source::from)),
            (Slot::OutOffset, extras.offset.map(Source::from)),
            (Slot::OutMask, mask.map(Source::from)),
        ];
        let images: Vec<_> =
            images.into_iter().filter_map(|(slot, image)| Some((slot, image?))).collect();
        grid::check(&images)?;
        let layers = (0..grid::layer_count(&images)?)
            .map(|layer| self.layer(plan, &images, extras.tile_max, layer));
        let layers = layers.collect::<Result<_, _>>()?;
        let pass = Pass {
            device: &self.device,
            plan,
            area: Area::new(plan, motion.size().map(u64::from))?,
        };
        self.device.record(encoder, &pass.steps(layers)?);
        Ok(())
    }

    fn layer<'a>(
        &self,
        plan: &Plan,
        images: &[(Slot, Source<'_>)],
        tile_max: Option<&'a Image<[f32; 2]>>,
        index: u32,
    ) -> Result<Vec<Grid<'a>>, Error> {
        let grid = |&(slot, image): &(Slot, Source<'_>)| {
            let viewport = match slot {
                Slot::Depth => plan.depth_viewport,
                Slot::PreviousDepth => plan.previous_viewport,
                _ => plan.viewport,
            };
            let layer = image.layers().nth(index as usize).unwrap_or(image);
            Grid::texture(&self.device.gpu, slot, &layer, viewport)
        };
        let mut grids = images.iter().map(grid).collect::<Result<Vec<_>, _>>()?;
        if let Some(image) = tile_max {
            grid::check(&[(Slot::OutTileMax, image.into())])?;
            let tiles = Rect { y: index * plan.tiles().height, ..plan.tiles() };
            let tiles = select(grid::name(Slot::OutTileMax), image.size(), Some(tiles))?;
            grids.push(Grid::image(Slot::OutTileMax, image, tiles));
        }
        Ok(grids)
    }
}
