//! The CPU twin: flattens and sorts runs of edges in parallel, then paints rows of tiles in parallel.

mod batch;
mod canvas;
mod composite;
mod coverage;
pub(crate) mod flatten;
mod subpixels;
mod tiling;
mod vector;

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;
use twinpass_gpu_core::PlaneMut;

pub(crate) use self::composite::Scratch;
use self::composite::{Picture, composite};
pub(crate) use self::tiling::Rows;
use crate::outline::Outlines;
use crate::tile::TILE;
use crate::{Alpha, Error, Options, Scene};

/// The least and the most points that one task flattens. Work is split by edge, so one huge path uses every core.
const TASK_POINTS: Range<usize> = 512..8192;

/// Draws a scene on the CPU, into 8-bit sRGB pixels with red first. Every pixel of `out` is written.
///
/// It runs on rayon's current pool, and gives the same picture on any number of threads.
///
/// ```
/// use twinpass_vector::kurbo::{Affine, Rect};
/// use twinpass_vector::peniko::{Color, Fill};
/// use twinpass_vector::{Options, PlaneMut, Scene, render};
///
/// let mut scene = Scene::new();
/// scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &Rect::new(0.0, 0.0, 1.25, 1.0))?;
/// let mut pixels = [[0; 4]; 3];
/// render(&scene, PlaneMut::new(&mut pixels, 3, 1)?, &Options::default())?;
/// assert_eq!(pixels, [[255; 4], [255, 255, 255, 64], [0; 4]]);
/// # Ok::<(), twinpass_vector::Error>(())
/// ```
pub fn render(scene: &Scene, out: PlaneMut<'_, [u8; 4]>, options: &Options) -> Result<(), Error> {
    options.check(out.size())?;
    // Entering the pool once keeps its threads awake from one stage to the next.
    rayon::scope(|_| run_stages(scene, out, options))
}

fn run_stages(scene: &Scene, out: PlaneMut<'_, [u8; 4]>, options: &Options) -> Result<(), Error> {
    let outlines = Outlines::new(scene, options.transform, Some(out.size()))?;
    let lines =
        tracing::info_span!("flatten").in_scope(|| sort_lines(scene, &outlines, out.size()));

    let _span = tracing::info_span!("composite").entered();
    let picture = Picture {
        scene,
        draws: &outlines.draws,
        lines: &lines,
        to_scene: options.transform.inverse(),
        background: options.premultiplied_background(),
        straight: options.alpha == Alpha::Straight,
        level: Level::new(),
    };
    out.par_bands(TILE as u32).with_max_len(1).for_each(|(top, row)| composite(&picture, top, row));
    outlines.recycle(scene);
    scene.spare_rows.keep(lines);
    Ok(())
}

fn sort_lines(scene: &Scene, outlines: &Outlines, size: [u32; 2]) -> Vec<Rows> {
    let share = (outlines.point_count() / (4 * rayon::current_num_threads()))
        .clamp(TASK_POINTS.start, TASK_POINTS.end);
    let tasks: Vec<_> = outlines
        .parts
        .iter()
        .flat_map(|part| {
            let count = part.points.len();
            (0..count).step_by(share).map(move |start| (part, start..count.min(start + share)))
        })
        .collect();
    let [across, down] = size.map(|side| side.div_ceil(TILE as u32));
    let whole_tiles = [across, down].map(|tiles| (tiles * TILE as u32) as f32);
    let mut sorted = scene.spare_rows.take(tasks.len());
    (tasks, &mut sorted).into_par_iter().for_each(|((part, range), rows)| {
        rows.lines.clear();
        rows.lines.reserve(2 * range.len());
        flatten::flatten(part, range, &outlines.draws, whole_tiles, &mut rows.lines);
        rows.sort(&outlines.draws, down);
    });
    sorted
}
