//! Stitches frames whose order is unknown.

use rayon::prelude::*;

use crate::geometry::{Point, Rect, X, Y, add, main_axis, sub};
use crate::matching::features::Features;
use crate::matching::kernels::Backend;
use crate::matching::{Reach, link};
use crate::{Error, Frame, Options, Page, Placement, Sample, Stitcher};

/// Stitches `count` frames in any order, on the CPU.
///
/// `load` gives the frame with an index. It is called twice for each, from several threads, so
/// that only a byte for each pixel of a frame stays in memory. Every pair is compared, so the time
/// grows with the square of `count`.
pub fn stitch_unordered<T: Sample, E: From<Error> + Send>(
    count: usize,
    load: impl Fn(usize) -> Result<Frame<T>, E> + Sync,
    options: &Options,
) -> Result<Page<T>, E> {
    stitch(&Backend::Cpu, count, &load, options)
}

pub(crate) fn stitch<T: Sample, E: From<Error> + Send>(
    backend: &Backend,
    count: usize,
    load: &(dyn Fn(usize) -> Result<Frame<T>, E> + Sync),
    options: &Options,
) -> Result<Page<T>, E> {
    let mut stitcher = Stitcher::with_backend(backend.clone(), options)?;
    let prepare = |index| {
        let frame = load(index)?;
        let shown = frame.view().visible(options.output_crop, index)?.rect;
        Ok((Features::new(frame.view(), options, index)?, shown))
    };
    let prepared: Vec<Result<_, E>> = (0..count).into_par_iter().map(prepare).collect();
    let (features, shown): (Vec<_>, Vec<_>) = prepared.into_iter().collect::<Result<_, E>>()?;
    let placements = arrange(backend, &features, options)?;
    drop(features);

    let position = |index: usize| [placements[index].x, placements[index].y];
    let areas = (0..count).map(|index| shown[index].moved(position(index)));
    options.check_page(areas.fold(Rect::default(), Rect::union))?;
    let axis = main_axis(Rect::around((0..count).map(position)).size());
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&index| (position(index)[axis], position(index)[1 - axis]));
    for batch in order.chunks(rayon::current_num_threads()) {
        let frames = batch.par_iter().map(|&index| load(index)).collect::<Result<_, E>>()?;
        let reach =
            |rank: usize| Reach::Known(sub(position(order[rank]), position(order[rank - 1])));
        // The stitcher counts frames in the order that it gets them.
        stitcher.extend(frames, reach).map_err(|error| match error {
            Error::CropLeavesGap { first, second } => {
                Error::CropLeavesGap { first: order[first], second: order[second] }
            }
            other => other,
        })?;
    }
    let mut page = stitcher.finish()?;
    let [left, top] = position(order[0]);
    page.placements =
        placements.iter().map(|&p| Placement { x: p.x - left, y: p.y - top, ..p }).collect();
    Ok(page)
}

/// A pair that matched.
struct Edge {
    pair: [usize; 2],
    offset: Point,
    confidence: f32,
    score: f32,
}

/// Places the frames along a maximum spanning tree of their matches, by Kruskal's method.
fn arrange(
    backend: &Backend,
    features: &[Features],
    options: &Options,
) -> Result<Vec<Placement>, Error> {
    /// Straight scrolls with a lower score than this wait for the wider search, which may beat it.
    const FIRM_SCORE: f32 = 4.0;
    let count = features.len();
    let mut placements = vec![Placement { x: 0, y: 0, confidence: 1.0 }; count];
    let mut groups: Vec<usize> = (0..count).collect();
    let mut refusals = Vec::new();
    let rounds =
        [(Reach::Plain, FIRM_SCORE), (Reach::Straight, FIRM_SCORE), (Reach::Anywhere, f32::MIN)];
    for (reach, least_score) in rounds {
        let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
        let pairs: Vec<_> = pairs.filter(|&[a, b]| groups[a] != groups[b]).collect();
        let results = backend.map(&pairs, |backend, &pair| {
            let link = backend.block_on(link(
                backend,
                pair.map(|i| &features[i]),
                pair,
                options,
                reach,
            ))?;
            // A duplicate says nothing against any other match, but a mere likeness must not win.
            let still = if link.changes.is_identical() { f32::MAX } else { FIRM_SCORE - 1.0 };
            let score = link.evidence.map_or(still, |evidence| evidence.score());
            Ok(Edge { pair, offset: link.offset, confidence: link.confidence, score })
        });
        let mut edges = Vec::new();
        for result in results {
            match result {
                Ok(edge) if edge.score >= least_score => edges.push(edge),
                Ok(_) | Err(Error::NoOverlap { .. }) => {}
                Err(
                    error @ (Error::Ambiguous { first, second, .. }
                    | Error::Distorted { first, second }),
                ) => {
                    refusals.push(([first, second], error));
                }
                Err(error) => return Err(error),
            }
        }
        edges.sort_by(|a, b| b.score.total_cmp(&a.score));
        for Edge { pair: [a, b], offset, confidence, .. } in edges {
            let (kept, merged) = (groups[a], groups[b]);
            if kept == merged {
                continue;
            }
            let step = sub(
                add([placements[a].x, placements[a].y], offset),
                [placements[b].x, placements[b].y],
            );
            for (group, placement) in
                groups.iter_mut().zip(&mut placements).filter(|(group, _)| **group == merged)
            {
                (*group, placement.x, placement.y) =
                    (kept, placement.x + step[X], placement.y + step[Y]);
            }
            for frame in [a, b] {
                placements[frame].confidence = placements[frame].confidence.min(confidence);
            }
        }
    }
    let Some(second) = groups.iter().position(|&group| group != groups[0]) else {
        return Ok(placements);
    };
    let between_groups = refusals.into_iter().find(|&([a, b], _)| groups[a] != groups[b]);
    Err(between_groups.map_or(Error::NoOverlap { first: 0, second }, |(_, error)| error))
}
