//! Asks the model about a pair, and turns its answer into a position and a seam.

use std::sync::Arc;

use crate::backend::Backend;
use crate::compose::seam::{Joint, Seam};
use crate::geometry::{Point, Rect, X, Y, add, sub};
use crate::link::{CELL, Forecast, Label, Labels, Link, Refusal};
use crate::patches::fraction::refine;
use crate::patches::{Pictures, SIZE, spread};
use crate::shot::{Shot, hints, ignored};
use crate::tuning::FEW;
use crate::{Error, Options, Sample, pair};

/// What earlier pairs have shown.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Experience<'a> {
    pub(crate) forecast: Option<Forecast>,
    pub(crate) stride: Option<Forecast>,
    pub(crate) fixed: Option<&'a Labels>,
    pub(crate) noise: Option<f32>,
}

/// A pair that the model placed.
#[derive(Debug)]
pub(crate) struct Join<T> {
    pub(crate) link: Link,
    /// The second frame's position in the first.
    pub(crate) offset: [f64; 2],
    /// The part of the second frame that was seen to move.
    pub(crate) moving: Rect,
    /// As [`Refined::misfit`](crate::patches::fraction::Refined::misfit).
    pub(crate) misfit: Option<f32>,
    pub(crate) seam: Option<Seam<T>>,
}

pub(crate) type Verdict<T> = Result<Box<Join<T>>, Box<Refusal>>;

pub(crate) async fn join<T: Sample>(
    backend: &Backend,
    pair: [&Arc<Shot<T>>; 2],
    options: &Options,
    Experience { forecast, stride, fixed, noise }: Experience<'_>,
) -> Result<Verdict<T>, Error> {
    let pair = Shot::alike(pair, options)?;
    let (features, ignored) = (pair.each_ref().map(|shot| &shot.features), ignored(&pair));
    let hints = crate::link::Hints { forecast, stride, fixed, noise, ..hints(options, &ignored) };
    let link = match pair::link(backend, features, &hints).await? {
        Ok(link) => link,
        Err(refusal) => return Ok(Err(refusal)),
    };

    let (labels, pictures) = (&link.labels[1], Pictures::new(features));
    let moved = labels.cells.iter().filter(|&(_, label)| label == Label::Moved);
    let moved: Vec<Point> = moved.map(|(cell, _)| labels.pixels(cell).min).collect();
    let centred = |&cell: &Point| sub(add(cell, [CELL / 2; 2]), SIZE.map(|side| side / 2));
    let patches = match link.moved {
        true => spread(&moved, FEW).map(|group| centred(&group[group.len() / 2])).collect(),
        false => pictures.survey(&hints).anchors(),
    };
    let refined = refine(&pictures, link.offset, &patches);
    // The patches are more precise than the model, unless they lie on something that only looks alike.
    let is_near =
        |fraction: &[f32; 2]| [X, Y].iter().all(|&a| (fraction[a] - link.fraction[a]).abs() <= 0.5);
    let fraction = refined.map(|refined| refined.fraction).filter(is_near).unwrap_or([0.0; 2]);
    let offset = [X, Y].map(|axis| f64::from(link.offset[axis]) + f64::from(fraction[axis]));
    Ok(Ok(Box::new(Join {
        offset,
        moving: Rect::around(moved),
        misfit: refined.map(|refined| refined.misfit),
        seam: plan(&pair, &link, offset, options),
        link,
    })))
}

/// The seam between frames whose positions are known. Labelling one shift is less work than sending
/// the frames to a device, so it runs on the CPU.
pub(crate) fn seam_at<T: Sample>(
    pair: [&Arc<Shot<T>>; 2],
    offset: [f64; 2],
    options: &Options,
) -> Result<Option<Seam<T>>, Error> {
    let nearest = offset.map(|v| v.round() as i32);
    if pair[0].features.rect.intersect(pair[1].features.rect.moved(nearest)).is_empty() {
        return Ok(None);
    }
    let pair = Shot::alike(pair, options)?;
    let (features, ignored) = (pair.each_ref().map(|shot| &shot.features), ignored(&pair));
    let (backend, hints) = (Backend::Cpu, hints(options, &ignored));
    let link = backend.block_on(pair::explain(&backend, features, nearest, &hints))?;
    Ok(plan(&pair, &link, offset, options))
}

fn plan<T: Sample>(
    pair: &[Arc<Shot<T>>; 2],
    link: &Link,
    offset: [f64; 2],
    options: &Options,
) -> Option<Seam<T>> {
    Seam::plan(&Joint {
        frames: pair.each_ref().map(|shot| shot.view()),
        ignored: pair.each_ref().map(|shot| &shot.frame.ignored[..]),
        link,
        screen: sub(pair[0].features.rect.min, pair[1].features.rect.min),
        // A position that has been through an `f32` is whole to within its rounding.
        is_fractional: offset.map(|v| (v - v.round()).abs() > f64::from(f32::EPSILON)),
        match_exposure: options.match_exposure,
    })
}
