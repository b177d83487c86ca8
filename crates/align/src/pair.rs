//! Finds the shift between two frames, or the reason that there is none.

use rayon::prelude::*;
use twinpass_gpu_core::Plane;

use crate::backend::Backend;
use crate::contest::{Contest, Field};
use crate::features::Features;
use crate::frame::View;
use crate::geometry::{Shift, X, Y, sub};
use crate::link::{CELL, Cause, Hints, Link, Refusal};
use crate::model::Hypothesis;
use crate::model::explain::{Compared, Explanation};
use crate::model::scene::Scene;
use crate::propose::settle::{fraction, settle};
use crate::shot::hints;
use crate::tuning::ACCEPT;
use crate::{Error, Options, Sample, propose, refusal, retry};

/// Where the second frame of a pair lies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// The position of the second frame's top-left pixel in the first, in x.
    pub x: i32,
    /// The same in y: positive where the page scrolled down.
    pub y: i32,
    /// What to add to `x` and `y` for the position to a fraction of a pixel, each from -0.5 to 0.5.
    /// It is exactly 0 between lossless frames.
    pub fraction: [f32; 2],
    /// The model's probability that the position is right, from 0.85 to 1.
    pub confidence: f32,
}

/// Finds where `second` lies on `first`, on the CPU.
///
/// Rather than guess, it fails with [`Error::NoOverlap`], [`Error::BlankOverlap`],
/// [`Error::Ambiguous`], [`Error::ContentDiffers`], [`Error::OtherScale`] or [`Error::Distorted`].
pub fn match_pair<T: Sample>(
    first: Plane<'_, [T; 4]>,
    second: Plane<'_, [T; 4]>,
    options: &Options,
) -> Result<Match, Error> {
    // From within the pool, a stage starts without waking the caller and a thread in turn.
    rayon::scope(|_| Backend::Cpu.block_on(match_planes(&Backend::Cpu, first, second, options)))
}

pub(crate) async fn match_planes<T: Sample>(
    backend: &Backend,
    first: Plane<'_, [T; 4]>,
    second: Plane<'_, [T; 4]>,
    options: &Options,
) -> Result<Match, Error> {
    options.validate()?;
    let (first, second) = (View::of_plane(first)?, View::of_plane(second)?);
    let depth = first.depth.max(second.depth);
    let features =
        |view: View<'_, T>, index| Features::of_view(view.with_depth(depth), options, index);
    let (first, second) = rayon::join(|| features(first, 0), || features(second, 1));
    let hints = hints(options, &[]);
    let (first, second) = (first?, second?);
    let mut contest = Contest::new(backend, [&first, &second], &hints).await?;
    let field = contest.play().await?;
    let (scene, (best, confidence)) = (contest.scene(), field.best());
    if is_answer(scene, &field) {
        let [x, y] = scene.offset(best.explanation.shift);
        return Ok(Match { x, y, fraction: fraction_of(scene, &best.explanation), confidence });
    }
    match retry::place(scene, &field).await? {
        Some(([x, y], confidence)) => Ok(Match { x, y, fraction: [0.0; 2], confidence }),
        None => Err(objection(&mut contest, &field).await?.error([0, 1])),
    }
}

/// Places the second frame on the first. The outer error is the device's.
pub(crate) async fn link(
    backend: &Backend,
    frames: [&Features; 2],
    hints: &Hints<'_>,
) -> Result<Result<Link, Box<Refusal>>, Error> {
    let mut contest = Contest::new(backend, frames, hints).await?;
    let field = contest.play().await?;
    let (scene, (best, confidence)) = (contest.scene(), field.best());
    let best = describe(scene, &best.explanation, confidence);
    if is_answer(scene, &field) {
        return Ok(Ok(best));
    }
    if let Some((offset, confidence)) = retry::place(scene, &field).await? {
        let link = label(&mut contest, offset).await?;
        return Ok(Ok(Link { confidence, fraction: [0.0; 2], noise: 0.0, ..link }));
    }
    Ok(Err(Box::new(Refusal { cause: objection(&mut contest, &field).await?, best })))
}

fn is_answer(scene: &Scene<'_>, field: &Field) -> bool {
    let (best, confidence) = field.best();
    confidence >= ACCEPT && !field.is_contested(scene) && !is_strained(scene, best)
}

/// Why the best hypothesis is no answer.
async fn objection(contest: &mut Contest<'_>, field: &Field) -> Result<Cause, Error> {
    let (scene, kernels) = contest.parts();
    // A tracker leaves a refused frame out, and needs no reason that takes a search.
    let scale = match scene.hints.forecast {
        Some(_) => None,
        None => propose::scale::find(scene, kernels).await?,
    };
    Ok(match scale {
        Some(scale) => Cause::Scale(scale),
        None if is_strained(scene, field.best().0) => Cause::Distorted,
        None => refusal::cause(scene, &field.moved),
    })
}

/// The offset and its probability, as [`link`] finds them, without labels or a refusal's cause.
pub(crate) async fn place(
    backend: &Backend,
    frames: [&Features; 2],
    hints: &Hints<'_>,
) -> Result<Option<(Shift, f32)>, Error> {
    let mut contest = Contest::new(backend, frames, hints).await?;
    let field = contest.play().await?;
    let (scene, (best, confidence)) = (contest.scene(), field.best());
    match is_answer(scene, &field) {
        true => Ok(Some((scene.offset(best.explanation.shift), confidence))),
        false => retry::place(scene, &field).await,
    }
}

/// Labels the frames under an offset that is taken as true.
pub(crate) async fn explain(
    backend: &Backend,
    frames: [&Features; 2],
    offset: Shift,
    hints: &Hints<'_>,
) -> Result<Link, Error> {
    label(&mut Contest::new(backend, frames, hints).await?, offset).await
}

async fn label(contest: &mut Contest<'_>, offset: Shift) -> Result<Link, Error> {
    let (scene, kernels) = contest.parts();
    let shift = sub(offset, scene.offset([0, 0]));
    let cells = kernels.compare(&Compared::overlaps(scene.sizes(), shift)).await?;
    let compared = Compared { shift, shifted: &cells[0], unshifted: [&cells[1], &scene.unshifted] };
    Ok(describe(scene, &Explanation::new(scene, compared), 1.0))
}

fn describe(scene: &Scene<'_>, explanation: &Explanation, confidence: f32) -> Link {
    let Explanation { shift, noise, .. } = *explanation;
    let (labels, fraction) =
        rayon::join(|| explanation.labels(scene), || fraction_of(scene, explanation));
    let (offset, moved, thumb) = (scene.offset(shift), shift != [0, 0], scene.thumb_rects(shift));
    Link { offset, fraction, moved, confidence, noise, labels, thumb }
}

fn fraction_of(scene: &Scene<'_>, explanation: &Explanation) -> [f32; 2] {
    match explanation.noise > 0.0 {
        true => fraction(scene.frames, &explanation.matches(), explanation.shift),
        false => [0.0; 2],
    }
}

/// Whether the halves of the matches, split either way, want shifts over a pixel apart.
pub(crate) fn is_strained(scene: &Scene<'_>, hypothesis: &Hypothesis) -> bool {
    let Hypothesis { explanation, evidence, .. } = hypothesis;
    if explanation.noise == 0.0 || !evidence.is_supported() {
        return false;
    }
    let matches = explanation.matches();
    let is_strained = |axis: usize| {
        let mut matches = matches.clone();
        matches.sort_by_key(|corner| corner[axis]);
        let (before, after) = matches.split_at(matches.len() / 2);
        let [a, b] = [before, after].map(|half| {
            let shift = settle(scene.frames, half, explanation.shift, |_| true);
            let fraction = fraction(scene.frames, half, shift);
            [X, Y].map(|axis| shift[axis] as f32 + fraction[axis])
        });
        (a[X] - b[X]).hypot(a[Y] - b[Y]) > 1.0
    };
    // A few cells do not fix a shift to within a pixel.
    matches.len() >= (CELL * CELL) as usize && [X, Y].into_par_iter().any(is_strained)
}
