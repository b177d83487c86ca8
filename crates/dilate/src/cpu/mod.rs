//! The CPU twin. Each task takes a band of rows, and each row through every stage while it is in
//! the cache.

mod extras;
mod gather;
mod offset;
mod resolution;
mod scan;
mod sky_fill;

use rayon::prelude::*;

use self::extras::Choice;
use self::gather::{Gatherer, Inputs};
use self::offset::{follow, unpack};
use self::resolution::Upscaler;
use self::scan::{LANES, Scanner};
use self::sky_fill::SkyFiller;
use crate::extras::{crop, crop_mut};
use crate::padding::copy_padding;
use crate::plan::Plan;
use crate::{Error, Extras, Motion, Options, Plane, PlaneMut, SkyFill};

/// Rows in a task: a multiple of every tile size.
const BAND_ROWS: u32 = 32;

/// Gives each pixel of `out` the motion of its source: itself, or a nearer neighbour.
///
/// `out` has the size of `motion`, and so has `depth` unless the options say otherwise. The result
/// is the same as the GPU's, bit for bit, apart from the rounding of computed sky motion.
pub fn dilate<M: Motion>(
    depth: Plane<'_, f32>,
    motion: Plane<'_, M>,
    out: PlaneMut<'_, M>,
    options: &Options,
) -> Result<(), Error> {
    dilate_with(depth, motion, out, Extras::default(), options)
}

/// [`dilate`], with optional outputs from the same pass.
pub fn dilate_with<M: Motion>(
    depth: Plane<'_, f32>,
    motion: Plane<'_, M>,
    mut out: PlaneMut<'_, M>,
    extras: Extras<'_>,
    options: &Options,
) -> Result<(), Error> {
    let _span = tracing::info_span!("dilate").entered();
    let plan = &Plan::new([depth.size(), motion.size(), out.size()], extras.sizes(), options)?;
    if plan.copy_padding {
        copy_padding(motion, &mut out, plan.viewport);
    }
    let inputs = Inputs {
        plan,
        taps: &scan::taps(&plan.search),
        depth: crop(depth, plan.depth_viewport),
        motion: crop(motion, plan.viewport),
    };
    let needs_choices = plan.upscaled || plan.sky_turn.is_some() || plan.has_extras();
    crop_mut(out, plan.viewport)
        .par_bands(BAND_ROWS)
        .zip(split(extras.cropped(plan), plan))
        .for_each_init(
            || Worker::new(inputs, needs_choices),
            |worker, ((top, mut out), mut extras)| {
                for row in 0..out.height() {
                    worker.write_row([top + row, row], out.row_mut(row), &mut extras);
                }
            },
        );
    Ok(())
}

/// The optional outputs of each band.
fn split<'a>(extras: Extras<'a>, plan: &Plan) -> Vec<Extras<'a>> {
    fn bands<T: Send>(
        plane: Option<PlaneMut<'_, T>>,
        rows: u32,
    ) -> impl Iterator<Item = PlaneMut<'_, T>> {
        let bands = plane.map(|plane| plane.par_bands(rows).collect::<Vec<_>>());
        bands.into_iter().flatten().map(|(_, band)| band)
    }
    let (previous, mask) = extras.disocclusion.unzip();
    let mut depth = bands(extras.depth, BAND_ROWS);
    let mut offset = bands(extras.offset, BAND_ROWS);
    let mut tile_max = bands(extras.tile_max, BAND_ROWS / plan.tile_size);
    let mut mask = bands(mask, BAND_ROWS);
    let next = |_| Extras {
        depth: depth.next(),
        offset: offset.next(),
        tile_max: tile_max.next(),
        disocclusion: previous.zip(mask.next()),
    };
    (0..plan.viewport.height.div_ceil(BAND_ROWS)).map(next).collect()
}

/// The stages that a plan needs, with their scratch rows.
struct Worker<'a, M> {
    inputs: Inputs<'a, M>,
    scanner: Scanner<'a>,
    sky_filler: Option<SkyFiller<'a>>,
    gatherer: Gatherer<'a, M>,
    upscaler: Option<Upscaler<'a, M>>,
    /// The depth row that `offsets` belongs to.
    depth_row: Option<u32>,
    offsets: Vec<u32>,
    /// Empty if nothing asks where the sources are.
    choices: Vec<Choice>,
}

impl<'a, M: Motion> Worker<'a, M> {
    fn new(inputs: Inputs<'a, M>, needs_choices: bool) -> Self {
        let Inputs { plan, taps, depth, motion } = inputs;
        let search = &plan.search;
        Self {
            inputs,
            scanner: Scanner::new(search, depth, taps),
            sky_filler: (search.sky_fill != SkyFill::Off).then(|| SkyFiller::new(search, depth)),
            gatherer: Gatherer::new(inputs),
            upscaler: plan.upscaled.then(|| Upscaler::new(inputs)),
            depth_row: None,
            offsets: vec![0; (depth.width() as usize).next_multiple_of(LANES)],
            choices: vec![
                Choice::default();
                if needs_choices { motion.width() as usize } else { 0 }
            ],
        }
    }

    /// Writes row `y` of the image, which is `row` of its band.
    fn write_row(&mut self, [y, row]: [u32; 2], out: &mut [M], extras: &mut Extras<'_>) {
        let Inputs { plan, depth, motion, .. } = self.inputs;
        self.search(plan.depth_pixel(1, y));
        if let Some(upscaler) = &self.upscaler {
            upscaler.gather(y, &self.offsets, out, &mut self.choices);
        } else {
            self.gatherer.gather(y, &mut self.offsets, out);
            for (x, (choice, &offset)) in (0..).zip(self.choices.iter_mut().zip(&self.offsets)) {
                let source = follow([x, y], unpack(offset), depth.size());
                *choice = Choice { sample: source, source };
            }
        }
        if let Some(turn) = &plan.sky_turn {
            for (x, (out, choice)) in (0..).zip(out.iter_mut().zip(&self.choices)) {
                if plan.search.scale.is_sky(plan.search.rule, choice.depth(depth)) {
                    let [u, v] = turn.motion_uv([x, y], motion.size());
                    *out = M::encode([u * plan.from_uv[0], v * plan.from_uv[1]]);
                }
            }
        }
        extras::write_row(plan, depth, [y, row], &self.choices, out, extras);
    }

    fn search(&mut self, depth_row: u32) {
        if self.depth_row.replace(depth_row) == Some(depth_row) {
            return;
        }
        self.scanner.scan(depth_row, &mut self.offsets);
        if let Some(sky_filler) = &mut self.sky_filler {
            sky_filler.fill(depth_row, &mut self.offsets);
        }
        if let Some(upscaler) = &mut self.upscaler {
            upscaler.start_depth_row(depth_row);
        }
    }
}
