//! Finds a frame near to where it is expected, from the votes of a few patches.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::fraction::refine;
use super::{Patch, Pictures, SIZE, Survey, distance, tolerance};
use crate::cpu::simd::LANES;
use crate::geometry::{Point, Rect, Shift, X, Y, add, is_near, on_axis, sub};
use crate::link::Hints;
use crate::tuning::{CLEARLY, ENOUGH, FEW, SAME, SLACK, SPARSE};

/// Where to look.
pub(crate) struct Search {
    /// The shift that is expected.
    pub(crate) forecast: Shift,
    /// The axis to try first.
    pub(crate) axis: usize,
    /// How far from the forecast the shift may be, along each axis.
    pub(crate) radius: Point,
    /// The part of the screen that has been seen to scroll.
    pub(crate) viewport: Rect,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Followed {
    /// The second frame's position in the first.
    pub(crate) offset: [f64; 2],
    /// The share of the votes that it got.
    pub(crate) agreement: f32,
    /// The part of the second frame that was seen to move.
    pub(crate) moving: Rect,
    /// As [`Refined::misfit`](super::fraction::Refined::misfit).
    pub(crate) misfit: f32,
    /// How many patches changed in a way that the offset does not explain.
    pub(crate) conflicts: usize,
}

struct Ballot {
    corner: Point,
    /// The shifts at which the patch fits about as well as anywhere, the best first.
    fits: Vec<Shift>,
}

impl Ballot {
    /// A patch that fits in several places votes for none.
    fn choice(&self) -> Option<Shift> {
        self.fits.first().copied().filter(|&best| self.fits.iter().all(|&fit| is_near(fit, best)))
    }
}

#[derive(Default)]
struct Scratch {
    rows: Vec<[u8; LANES]>,
    distances: Vec<(u32, Point)>,
}

/// Gives nothing unless the patches leave no doubt, so that the model decides everything else.
pub(crate) fn follow(
    pictures: &Pictures<'_>,
    hints: &Hints<'_>,
    search: &Search,
) -> Option<Followed> {
    let _span = tracing::info_span!("follow").entered();
    if pictures.frames[0].rect != pictures.frames[1].rect {
        return None;
    }
    let survey = pictures.survey(hints);
    if survey.changed.is_empty() {
        return measure(pictures, &survey, [0, 0], &survey.anchors(), 1.0);
    }
    // The most detailed patches of a table are often those that all its rows have.
    let rounds = [(search.axis, FEW), (1 - search.axis, FEW), (search.axis, SPARSE * FEW)];
    rounds.into_iter().find_map(|(axis, count)| {
        let (shift, voters, agreement) =
            dispatch!(Level::new(), simd => elect(simd, pictures, &survey, search, axis, count))?;
        let is_allowed = shift == [0, 0] || hints.direction.allows(shift);
        measure(pictures, &survey, shift, &voters, agreement).filter(|_| is_allowed)
    })
}

fn measure(
    pictures: &Pictures<'_>,
    survey: &Survey,
    shift: Shift,
    corners: &[Point],
    agreement: f32,
) -> Option<Followed> {
    let conflicts = audit(pictures, survey, shift)?;
    let mut refined = refine(pictures, shift, corners)?;
    // What changed on a page at rest has crept only if the move explains more than it leaves.
    let crept = refined.fraction[X].hypot(refined.fraction[Y]);
    if shift == [0, 0]
        && !survey.changed.is_empty()
        && survey.is_mostly_still()
        && refined.misfit > crept
    {
        refined.fraction = [0.0; 2];
    }
    let areas = corners.iter().filter(|_| shift != [0, 0]).map(|&corner| Rect::new(corner, SIZE));
    Some(Followed {
        offset: [X, Y].map(|axis| f64::from(shift[axis]) + f64::from(refined.fraction[axis])),
        agreement,
        moving: areas.fold(Rect::default(), Rect::union),
        misfit: refined.misfit,
        conflicts,
    })
}

/// Counts the patches that contradict a shift, and rejects a move that most do. A vote only says where
/// a few patches fit best: not that they fit there, nor that the rest of the frame does.
fn audit(pictures: &Pictures<'_>, survey: &Survey, shift: Shift) -> Option<usize> {
    if shift == [0, 0] {
        return Some(if survey.is_mostly_still() { 0 } else { survey.changed.len() });
    }
    // The outermost patches may hold part of a bar.
    let inner = Rect::around(survey.changed.iter().map(|patch| patch.corner)).grown(-1);
    let mut shares = Vec::new();
    dispatch!(Level::new(), simd => {
        for patch in &survey.changed {
            let there = add(patch.corner, shift);
            if inner.contains(patch.corner) && inner.contains(there) {
                let distance = pictures.distance(simd, (1, patch.corner), (0, there), u32::MAX);
                shares.push(distance as f32 / patch.contrast() as f32);
            }
        }
    });
    let same = tolerance(shares.iter().copied());
    let conflicts = shares.iter().filter(|&&share| share > same).count();
    (2 * conflicts <= shares.len()).then_some(conflicts)
}

/// The shift along one axis that the patches agree on, those that voted for it, and their share.
#[inline(always)]
fn elect<S: Simd>(
    simd: S,
    pictures: &Pictures<'_>,
    survey: &Survey,
    search: &Search,
    axis: usize,
    count: usize,
) -> Option<(Shift, Vec<Point>, f32)> {
    let (mut ballots, mut scratch) = (Vec::new(), Scratch::default());
    for patch in survey.chosen(count) {
        ballots.extend(vote(simd, pictures, patch, search, axis, &mut scratch));
    }
    let votes: Vec<_> = ballots.iter().filter_map(|b| Some((b.choice()?, b.corner))).collect();
    let near = |shift: Shift| votes.iter().filter(move |vote| is_near(vote.0, shift));
    let same = |shift: Shift| votes.iter().filter(|vote| vote.0 == shift).count();
    // Compression refines a few patches of a page at rest, which then fit nowhere better.
    if votes.len() < ENOUGH
        && !ballots.is_empty()
        && survey.is_mostly_still()
        && ballots.iter().all(|b| b.fits.contains(&[0, 0]))
    {
        return Some(([0, 0], ballots.iter().map(|ballot| ballot.corner).collect(), 1.0));
    }
    let shifts = votes.iter().map(|vote| vote.0);
    let winner = shifts.max_by_key(|&shift| (near(shift).count(), same(shift)))?;
    let voters: Vec<Point> = near(winner).map(|vote| vote.1).collect();

    // What has only just scrolled into view cannot vote for the truth.
    let changed = Rect::around(survey.changed.iter().map(|patch| patch.corner)).grown(SIZE[Y]);
    let is_able = |corner: Point| changed.contains(add(corner, winner));
    let others = votes.iter().filter(|vote| is_able(vote.1) && !is_near(vote.0, winner));
    let rivals = others.clone().map(|vote| others.clone().filter(|o| is_near(o.0, vote.0)).count());
    let able = ballots.iter().filter(|ballot| is_able(ballot.corner));
    let content = able.clone().filter(|ballot| ballot.fits.iter().any(|&fit| is_near(fit, winner)));
    let is_clear = voters.len() >= ENOUGH.max(SLACK as usize * rivals.max().unwrap_or(0))
        && 2 * content.count() >= able.count();

    let objections = objections(pictures, survey, search.viewport, winner);
    let agreement = voters.len() as f32 / (voters.len() + others.count()) as f32;
    // Only the share that voted speaks for it: a table's identical entries fit a wrong shift too.
    let is_unopposed = 2 * objections * ballots.len() <= survey.changed.len() * voters.len();
    (is_clear && is_unopposed).then_some((winner, voters, agreement))
}

/// Whether the page speaks against a shift that the model found.
pub(crate) fn is_opposed(
    pictures: &Pictures<'_>,
    hints: &Hints<'_>,
    viewport: Rect,
    shift: Shift,
) -> bool {
    let survey = pictures.survey(hints);
    2 * objections(pictures, &survey, viewport, shift) > survey.changed.len()
}

/// Counts the viewport's patches that stood still and do not fit at a shift. A video that pans in a
/// page at rest wins any vote, but the page around it objects.
fn objections(pictures: &Pictures<'_>, survey: &Survey, viewport: Rect, shift: Shift) -> usize {
    let mut count = 0;
    dispatch!(Level::new(), simd => {
        for patch in survey.still.iter().filter(|patch| viewport.contains(patch.corner)) {
            let (there, limit) = (add(patch.corner, shift), (SAME[1] * patch.contrast() as f32) as u32);
            if !is_near(shift, [0, 0]) && pictures.holds(0, there, 0) {
                count += usize::from(pictures.distance(simd, (1, patch.corner), (0, there), limit) > limit);
            }
        }
    });
    count
}

/// Where a patch fits the first frame.
#[inline(always)]
fn vote<S: Simd>(
    simd: S,
    pictures: &Pictures<'_>,
    patch: &Patch,
    search: &Search,
    axis: usize,
    scratch: &mut Scratch,
) -> Option<Ballot> {
    let (frame, expected) = (pictures.frames[0].rect, add(patch.corner, search.forecast));
    let corners = Rect { max: add(sub(frame.max, SIZE), [1, 1]), ..frame };
    let reach = expected[axis] - search.radius[axis]..expected[axis] + search.radius[axis] + 1;
    let line = Rect::new(expected, [1, 1]).with_range(axis, reach).intersect(corners);
    if line.is_empty() {
        return None;
    }
    let Scratch { rows, distances } = scratch;
    rows.clear();
    pictures.gather(1, patch.corner, SIZE[Y], rows);
    if axis == Y {
        pictures.gather(0, line.min, line.len(Y) + SIZE[Y] - 1, rows);
    }
    let (own, column) = rows.as_flattened().split_at(LANES * SIZE[Y] as usize);
    let ((bytes, stride), pitch) =
        if axis == Y { ((column, LANES), LANES) } else { (pictures.from(0, line.min), 1) };

    let slack = SAME[0] * patch.contrast() as f32;
    let mut limit = u32::MAX;
    distances.clear();
    // The forecast's surroundings come first, so that a good fit cuts the other sums short.
    let first = (expected[axis] - SIZE[Y] - line.min[axis]).clamp(0, line.len(axis));
    for step in (first..line.len(axis)).chain(0..first) {
        let there = (&bytes[step as usize * pitch..], stride);
        let distance = distance(simd, (own, LANES), there, limit);
        if distance <= limit {
            limit = limit.min((CLEARLY * distance as f32 + slack) as u32);
            distances.push((distance, add(line.min, on_axis(axis, step, 0))));
        }
    }
    distances.retain(|&(distance, _)| distance <= limit);
    distances.sort_unstable();
    let fits = distances.iter().map(|&(_, there)| sub(there, patch.corner)).collect();
    Some(Ballot { corner: patch.corner, fits })
}
