//! The pass over pitched buffers.

use twinpass_gpu_core::{Image, Rect, Source, wgpu};
use twinpass_shaders::dilate::Slot;

use super::Dilator;
use super::bands::Area;
use super::grid::{self, Grid};
use super::pass::Pass;
use crate::extras::history_and_mask;
use crate::plan::{ExtraSizes, Plan};
use crate::{Error, Motion, Options};

/// Optional outputs of the pass, in buffers with `STORAGE` usage. See [`Extras`](crate::Extras).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BufferExtras<'a> {
    /// The depth of each pixel's source.
    pub depth: Option<&'a Image<f32>>,
    /// From each pixel to its source.
    pub offset: Option<&'a Image<[i16; 2]>>,
    /// The longest motion in each tile, in pixels.
    pub tile_max: Option<&'a Image<[f32; 2]>>,
    /// The disocclusion mask.
    pub mask: Option<&'a Image<f32>>,
    /// In place of `mask`: the previous frame's depth, and the mask.
    pub disocclusion: Option<(&'a Image<f32>, &'a Image<f32>)>,
}

impl Dilator {
    /// Records the pass over buffers with `STORAGE` usage. It neither submits nor waits, and after
    /// an error it has recorded nothing.
    pub fn encode<M: Motion>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &Image<f32>,
        motion: &Image<M>,
        out: &Image<M>,
        options: &Options,
    ) -> Result<(), Error> {
        self.encode_with(encoder, depth, motion, out, BufferExtras::default(), options)
    }

    /// [`Dilator::encode`], with optional outputs from the same pass.
    pub fn encode_with<M: Motion>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &Image<f32>,
        motion: &Image<M>,
        out: &Image<M>,
        extras: BufferExtras<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("encode dilate").entered();
        let (previous, mask) = history_and_mask(extras.mask, extras.disocclusion, options)?;
        let sizes = ExtraSizes {
            depth: extras.depth.map(Image::size),
            offset: extras.offset.map(Image::size),
            tile_max: extras.tile_max.map(Image::size),
            previous_depth: previous.map(Image::size),
            disocclusion: mask.map(Image::size),
        };
        let plan = &Plan::new([depth.size(), motion.size(), out.size()], sizes, options)?;
        let images = [
            Some(bind(Slot::Depth, depth, plan.depth_viewport)),
            Some(bind(Slot::Motion, motion, plan.viewport)),
            Some(bind(Slot::Out, out, plan.viewport)),
            previous.map(|image| bind(Slot::PreviousDepth, image, plan.previous_viewport)),
            extras.depth.map(|image| bind(Slot::OutDepth, image, plan.viewport)),
            extras.offset.map(|image| bind(Slot::OutOffset, image, plan.viewport)),
            mask.map(|image| bind(Slot::OutMask, image, plan.viewport)),
            extras.tile_max.map(|image| bind(Slot::OutTileMax, image, plan.tiles())),
        ];
        let (sources, grids): (Vec<_>, Vec<_>) = images.into_iter().flatten().unzip();
        grid::check(&sources)?;

        let allocation = if motion.stride() == out.stride() {
            let len = motion.buffer().len().min(out.buffer().len());
            [motion.stride() as u64, len.div_ceil(motion.stride()) as u64]
        } else {
            motion.size().map(u64::from)
        };
        let pass = Pass { device: &self.device, plan, area: Area::new(plan, allocation)? };
        self.device.record(encoder, &pass.steps(vec![grids])?);
        Ok(())
    }
}

fn bind<T: bytemuck::Pod>(
    slot: Slot,
    image: &Image<T>,
    viewport: Rect,
) -> ((Slot, Source<'_>), Grid<'_>) {
    ((slot, image.into()), Grid::image(slot, image, viewport))
}
