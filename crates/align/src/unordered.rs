//! Stitches frames whose order is unknown.

use rayon::prelude::*;

use crate::arrange::arrange;
use crate::backend::Backend;
use crate::features::Features;
use crate::geometry::Rect;
use crate::shot::hints;
use crate::{Error, Frame, Layout, Options, Page, Sample};

/// Stitches `count` frames in any order, on the CPU.
///
/// `load` gives the frame with an index. It is called twice for each, from several threads, so
/// that only the matcher's summary of a frame stays in memory. A 16-bit frame that is darker than
/// the others is loaded a third time.
pub fn stitch_unordered<T: Sample, E: From<Error> + Send>(
    count: usize,
    load: impl Fn(usize) -> Result<Frame<T>, E> + Sync,
    options: &Options,
) -> Result<Page<T>, E> {
    stitch(&Backend::Cpu, count, &load, options)
}

/// What is kept of a frame until it is painted.
struct Summary {
    features: Features,
    depth: u32,
    shown: Rect,
    ignored: Vec<Rect>,
}

pub(crate) fn stitch<T: Sample, E: From<Error> + Send>(
    backend: &Backend,
    count: usize,
    load: &(dyn Fn(usize) -> Result<Frame<T>, E> + Sync),
    options: &Options,
) -> Result<Page<T>, E> {
    options.validate()?;
    let summarise = |index, least_depth: u32| -> Result<Summary, E> {
        let frame = load(index)?;
        let depth = frame.view(8).used_depth().max(least_depth);
        let shown = frame.view(depth).visible(options.output_crop, index)?.rect;
        let features = Features::of_view(frame.view(depth), options, index)?;
        Ok(Summary { features, depth, shown, ignored: frame.ignored })
    };
    let in_order = |all: Vec<Result<Summary, E>>| all.into_iter().collect::<Result<Vec<_>, E>>();
    let summaries = in_order((0..count).into_par_iter().map(|i| summarise(i, 8)).collect())?;
    let depth = summaries.iter().map(|summary| summary.depth).max().ok_or(Error::NoFrames)?;
    let rescale = |(index, summary): (usize, Summary)| match summary.depth == depth {
        true => Ok(summary),
        false => summarise(index, depth),
    };
    let summaries = in_order(summaries.into_par_iter().enumerate().map(rescale).collect())?;

    // Any two frames may be compared, so only what all of them ignore can be left out.
    let mut ignored = summaries[0].ignored.clone();
    ignored.retain(|rect| summaries.iter().all(|summary| summary.ignored.contains(rect)));
    let (features, shown): (Vec<_>, Vec<_>) =
        summaries.into_iter().map(|summary| (summary.features, summary.shown)).unzip();
    let placements = arrange(backend, &features, &hints(options, &ignored))?;
    features.into_par_iter().for_each(drop);
    let areas = shown.iter().zip(&placements).map(|(shown, place)| shown.moved(place.corner()));
    options.check_page(areas.fold(Rect::default(), Rect::union))?;
    Layout::from_iter(placements).paint(load, options)
}
