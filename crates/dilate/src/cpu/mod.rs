//! The CPU twin. Each task takes a band of rows, and each row through every stage while it is in
//! the cache.

mod block;
mod cover;
mod extras;
mod gather;
mod mask;
mod offset;
mod resolution;
mod scan;
mod sky_fill;
mod worker;

use rayon::prelude::*;

use self::cover::Cover;
use self::gather::Inputs;
use self::mask::History;
use self::worker::Worker;
use crate::extras::{Optional, crop, crop_mut};
use crate::padding::copy_padding;
use crate::plan::Plan;
use crate::{Error, Extras, Motion, Options, Plane, PlaneMut};

/// Rows in a task: few, so that the threads finish together.
const BAND_ROWS: u32 = 8;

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
    let (ref plan, extras) =
        Optional::plan([depth.size(), motion.size(), out.size()], extras, options)?;
    if plan.copy_padding {
        copy_padding(motion, &mut out, plan.viewport);
    }
    let inputs = Inputs {
        plan,
        taps: &scan::taps(&plan.search),
        depth: crop(depth, plan.depth_viewport),
        motion: crop(motion, plan.viewport),
    };
    let rebuilt = || plan.rebuilds_history().then(|| History::Rebuilt(Cover::new(inputs)));
    let history = extras.previous.map(History::Given).or_else(rebuilt);
    let band_rows = if extras.tile_max.is_some() { plan.tile_size } else { BAND_ROWS };
    crop_mut(out, plan.viewport)
        .par_bands(band_rows)
        .zip(split(extras, plan, band_rows))
        .for_each_init(
            || Worker::new(inputs, history.as_ref()),
            |worker, ((top, mut out), mut extras)| {
                for row in 0..out.height() {
                    worker.write_row([top + row, row], out.row_mut(row), &mut extras);
                }
            },
        );
    Ok(())
}

/// The optional outputs of each band.
fn split<'a>(extras: Optional<'a>, plan: &Plan, band_rows: u32) -> Vec<Optional<'a>> {
    fn bands<T: Send>(
        plane: Option<PlaneMut<'_, T>>,
        rows: u32,
    ) -> impl Iterator<Item = PlaneMut<'_, T>> {
        let bands = plane.map(|plane| plane.par_bands(rows).collect::<Vec<_>>());
        bands.into_iter().flatten().map(|(_, band)| band)
    }
    let mut depth = bands(extras.depth, band_rows);
    let mut offset = bands(extras.offset, band_rows);
    let mut tile_max = bands(extras.tile_max, 1);
    let mut mask = bands(extras.mask, band_rows);
    let next = |_| Optional {
        depth: depth.next(),
        offset: offset.next(),
        tile_max: tile_max.next(),
        mask: mask.next(),
        previous: None,
    };
    (0..plan.viewport.height.div_ceil(band_rows)).map(next).collect()
}
