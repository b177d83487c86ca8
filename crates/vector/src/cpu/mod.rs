//! The CPU twin: flattens and sorts runs of edges in parallel, then paints rows of tiles in parallel.

mod batch;
mod canvas;
mod chords;
mod composite;
mod coverage;
mod filter;
mod flatten;
mod overlaps;
mod pack;
mod subpixels;
mod sums;
mod surfaces;
mod tiling;
mod vector;

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;
use twinpass_gpu_core::PlaneMut;

use self::composite::{Picture, composite};
use self::tiling::Rows;
use crate::budget::Budget;
use crate::outline::{Edges, LINES_IN_THE_PICTURE, Outlines, Sight, line_limit};
use crate::paint::Palette;
use crate::scene::list::List;
use crate::tile::TILE;
use crate::{Error, Options, Scene};

/// The least and the most points that one task flattens. Work is split by edge, so one huge path uses every core.
const TASK_POINTS: Range<usize> = 512..8192;
/// A picture with more lines than this, and than two for each path point, has them counted before they are kept. One
/// that is past the limit is then refused without taking the memory that the limit allows.
const UNCOUNTED_LINES: usize = 1 << 22;

/// Draws a scene on the CPU, into 8-bit sRGB pixels. By default red comes first, and every pixel of `out` is written.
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
    let out = options.crop(out)?;
    scene.check_closed()?;
    // Entering the pool once keeps its threads awake from one stage to the next.
    rayon::scope(|_| surfaces::render(scene, out, options, run_stages))
}

/// Draws one surface.
fn run_stages(
    scene: &Scene,
    palette: &Palette<'_>,
    out: PlaneMut<'_, [u8; 4]>,
    options: &Options,
) -> Result<(), Error> {
    let (list, sight) = (scene.list.share(), Sight::picture(options.transform, out.size()));
    let outlines = Outlines::new(&list, &sight, 0, &scene.workspace)?;
    let lines = tracing::info_span!("flatten")
        .in_scope(|| sort_lines(scene, &list, &outlines, out.size()))?;

    let _span = tracing::info_span!("composite").entered();
    let picture = Picture {
        scene,
        items: &list.items,
        draws: &outlines.draws,
        lines: &lines,
        palette,
        background: options.premultiplied_background(),
        options,
        level: Level::new(),
    };
    out.par_bands(TILE as u32).with_max_len(1).for_each(|(top, row)| composite(&picture, top, row));
    scene.workspace.keep(outlines);
    scene.workspace.keep(lines);
    Ok(())
}

fn sort_lines(
    scene: &Scene,
    list: &List,
    outlines: &Outlines,
    size: [u32; 2],
) -> Result<Vec<Rows>, Error> {
    let work = |part: &Edges| part.points.len() + part.instanced_points();
    let share = (outlines.parts.iter().map(work).sum::<usize>()
        / (4 * rayon::current_num_threads()))
    .clamp(TASK_POINTS.start, TASK_POINTS.end);
    let tasks: Vec<_> = outlines
        .parts
        .iter()
        .flat_map(|part| {
            let count = part.points.len();
            let step = count.div_ceil(work(part).div_ceil(share).max(1)).max(1);
            (0..count).step_by(step).map(move |start| (part, start..count.min(start + step)))
        })
        .collect();
    let [across, down] = size.map(|side| side.div_ceil(TILE as u32));
    let whole_tiles = [across, down].map(|tiles| (tiles * TILE as u32) as f32);
    let sort = |most_lines: usize| {
        let budget = Budget::new(LINES_IN_THE_PICTURE, most_lines);
        let mut sorted = scene.workspace.take_each::<Rows>(tasks.len());
        (&tasks, &mut sorted).into_par_iter().try_for_each(|((part, range), rows)| {
            rows.lines.clear();
            rows.lines.reserve(2 * range.len());
            flatten::flatten(outlines, part, range.clone(), whole_tiles, &budget, &mut rows.lines)?;
            rows.sort(&outlines.draws, down, &budget)
        })?;
        Ok::<_, Error>(sorted)
    };
    sort(UNCOUNTED_LINES.max(2 * list.points.len())).or_else(|_| {
        let budget = Budget::new(LINES_IN_THE_PICTURE, line_limit(list));
        tasks.par_iter().try_for_each_init(Vec::new, |lines, (part, range)| {
            lines.clear();
            flatten::flatten(outlines, part, range.clone(), whole_tiles, &budget, lines)
        })?;
        sort(line_limit(list))
    })
}
