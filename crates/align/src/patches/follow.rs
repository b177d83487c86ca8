//! Finds a frame near to where it is expected, from the votes of a few patches.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::fraction::refine;
use super::{Patch, Pictures, SAME, SIZE, Survey};
use crate::geometry::{Point, Rect, Shift, X, Y, add, is_near, sub};
use crate::link::Hints;

/// A patch votes if every other place is this many times as far from it as the best: about the
/// inverse of Lowe's ratio for features.
const RATIO: f32 = 1.4;
/// The fewest votes that move a frame.
const QUORUM: usize = 4;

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
        return measure(pictures, [0, 0], &survey.anchors(), 1.0);
    }
    [search.axis, 1 - search.axis].into_iter().find_map(|axis| {
        let (shift, voters, agreement) =
            dispatch!(Level::new(), simd => elect(simd, pictures, &survey, search, axis))?;
        let is_allowed = shift == [0, 0] || hints.direction.allows(shift);
        measure(pictures, shift, &voters, agreement).filter(|_| is_allowed)
    })
}

fn measure(
    pictures: &Pictures<'_>,
    shift: Shift,
    corners: &[Point],
    agreement: f32,
) -> Option<Followed> {
    let refined = refine(pictures, shift, corners)?;
    let areas = corners.iter().filter(|_| shift != [0, 0]).map(|&corner| Rect::new(corner, SIZE));
    Some(Followed {
        offset: [X, Y].map(|axis| f64::from(shift[axis]) + f64::from(refined.fraction[axis])),
        agreement,
        moving: areas.fold(Rect::default(), Rect::union),
        misfit: refined.misfit,
    })
}

/// The shift along one axis that the patches agree on, those that voted for it, and their share.
#[inline(always)]
fn elect<S: Simd>(
    simd: S,
    pictures: &Pictures<'_>,
    survey: &Survey,
    search: &Search,
    axis: usize,
) -> Option<(Shift, Vec<Point>, f32)> {
    let (mut votes, mut distances) = (Vec::new(), Vec::new());
    for patch in survey.chosen() {
        let shift = vote(simd, pictures, patch, search, axis, &mut distances);
        votes.extend(shift.map(|shift| (shift, patch.corner)));
    }
    let near = |shift: Shift| votes.iter().filter(move |vote| is_near(vote.0, shift));
    let same = |shift: Shift| votes.iter().filter(|vote| vote.0 == shift).count();
    let shifts = votes.iter().map(|vote| vote.0);
    let winner = shifts.clone().max_by_key(|&shift| (near(shift).count(), same(shift)))?;
    let rivals = shifts.filter(|&shift| !is_near(shift, winner)).map(|shift| near(shift).count());
    let voters: Vec<Point> = near(winner).map(|vote| vote.1).collect();

    // What has only just scrolled into view cannot vote for the truth.
    let changed = Rect::around(survey.changed.iter().map(|patch| patch.corner)).grown(SIZE[Y]);
    let able = survey.chosen().filter(|patch| changed.contains(add(patch.corner, winner))).count();
    let is_clear = voters.len() >= QUORUM.max(able / 3).max(3 * rivals.max().unwrap_or(0));

    // A video that pans in a page at rest wins the vote too, but the page around it objects.
    let mut objections = 0;
    for patch in survey.still.iter().filter(|patch| search.viewport.contains(patch.corner)) {
        let (there, limit) =
            (add(patch.corner, winner), (SAME[1] * patch.contrast() as f32) as u32);
        if !is_near(winner, [0, 0]) && pictures.holds(0, there, 0) {
            let distance = pictures.distance(simd, (1, patch.corner), (0, there), limit);
            objections += usize::from(distance > limit);
        }
    }
    let agreement = voters.len() as f32 / votes.len() as f32;
    (is_clear && 2 * objections < survey.changed.len()).then_some((winner, voters, agreement))
}

/// The shift at which a patch fits the first frame, if it fits only there. `distances` is scratch.
#[inline(always)]
fn vote<S: Simd>(
    simd: S,
    pictures: &Pictures<'_>,
    patch: &Patch,
    search: &Search,
    axis: usize,
    distances: &mut Vec<(u32, Point)>,
) -> Option<Shift> {
    let (frame, expected) = (pictures.frames[0].rect, add(patch.corner, search.forecast));
    let room = |axis: usize| frame.min[axis]..=frame.max[axis] - SIZE[axis];
    let (along, across): (RangeInclusive<i32>, _) = (room(axis), room(1 - axis));
    if !across.contains(&expected[1 - axis]) {
        return None;
    }
    let slack = SAME[0] * patch.contrast() as f32;
    let mut limit = u32::MAX;
    distances.clear();
    // Outwards from the forecast, so that a good fit comes early and cuts the other sums short.
    for step in 0..=2 * search.radius[axis] {
        let mut there = expected;
        there[axis] += if step % 2 == 0 { step / 2 } else { -(step + 1) / 2 };
        if along.contains(&there[axis]) {
            let distance = pictures.distance(simd, (1, patch.corner), (0, there), limit);
            if distance <= limit {
                limit = limit.min((RATIO * distance as f32 + slack) as u32);
                distances.push((distance, there));
            }
        }
    }
    let &(_, best) = distances.iter().min()?;
    let is_alone =
        distances.iter().all(|&(distance, there)| distance > limit || is_near(there, best));
    is_alone.then(|| sub(best, patch.corner))
}
