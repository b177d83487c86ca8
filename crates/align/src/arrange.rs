//! Places frames whose order is unknown, in time that grows about as their number does.
//!
//! Corners with the same fingerprint suggest which frames overlap. The matcher has the last word on
//! each such pair, and the pairs that it places join the frames into ever larger groups.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::backend::Backend;
use crate::features::Features;
use crate::features::strips::NEUTRAL;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, main_axis, sub};
use crate::link::{CELL, Hints};
use crate::tuning::{FAN, LEVEL, SURE, VOTERS};
use crate::{Direction, Error, Placement, pair};

/// The frames' places relative to one of them.
pub(crate) fn arrange(
    backend: &Backend,
    features: &[Features],
    hints: &Hints<'_>,
) -> Result<Vec<Placement>, Error> {
    let both_ways =
        |shift: Shift| [shift, sub([0, 0], shift)].iter().any(|&s| hints.direction.allows(s));
    let direction = match [[1, 0], [0, 1]].map(both_ways) {
        [false, _] => Direction::Vertical,
        [_, false] => Direction::Horizontal,
        _ => Direction::Auto,
    };
    let hints = &Hints { direction, is_unordered: true, ..*hints };
    let mut groups = Groups::new(features.len());
    let mut tried = HashSet::new();
    let mut attempt = |mut pairs: Vec<[usize; 2]>| {
        pairs.retain(|&[a, b]| tried.insert([a.min(b), a.max(b)]));
        let results = backend.map(&pairs, |backend, pair| {
            backend.block_on(pair::place(backend, pair.map(|i| &features[i]), hints))
        });
        let mut edges = Vec::new();
        for (pair, result) in pairs.into_iter().zip(results) {
            edges.extend(result?.map(|(offset, confidence)| (pair, offset, confidence)));
        }
        Ok::<Vec<Edge>, Error>(edges)
    };

    // Each round tries the best suggestions that would join all that they can, if they all held.
    // Among so many pairs one may fit by chance, so the unsure wait for anything better.
    let suggested = suggest(features);
    let (mut waiting, mut unsure) = (suggested.clone(), Vec::new());
    while !waiting.is_empty() {
        let mut hoped = groups.clone();
        let round = waiting.extract_if(.., |&mut pair| hoped.join(pair, [0, 0], 1.0)).collect();
        let mut edges = attempt(round)?;
        unsure.extend(edges.extract_if(.., |&mut (.., confidence)| confidence < SURE));
        groups.join_all(edges);
        waiting.retain(|&pair| groups.could_meet(pair));
    }
    unsure.sort_by(|a, b| b.2.total_cmp(&a.2));
    unsure.retain(|&(pair, at, confidence)| {
        !(groups.could_meet(pair) && groups.join(pair, at, confidence))
    });
    // What the index missed. If the smallest group joins no other frame, there is no page.
    while let Some(members) = groups.smallest() {
        let others = (0..features.len()).filter(|&other| groups.are_apart([members[0], other]));
        let ends = groups.ends(&members);
        let pairs: Vec<_> =
            others.flat_map(|other| ends.iter().map(move |&end| [other, end])).collect();
        let mut likeliest = suggested
            .iter()
            .filter(|pair| members.contains(&pair[0]) != members.contains(&pair[1]));
        let [a, b] = *likeliest.next().unwrap_or(&pairs[0]);
        if groups.join_all(attempt(pairs)?) == 0
            && groups.join_all(std::mem::take(&mut unsure)) == 0
        {
            let pair = [a.min(b), a.max(b)];
            match backend.block_on(pair::link(backend, pair.map(|i| &features[i]), hints))? {
                Ok(link) => groups.join(pair, link.offset, link.confidence),
                Err(refusal) => return Err(refusal.cause.error(pair)),
            };
        }
    }
    Ok(groups.placements)
}

/// Two frames, the second's offset in the first, and its probability.
type Edge = ([usize; 2], Shift, f32);

/// Frames whose places relative to one another are known.
#[derive(Clone)]
struct Groups {
    group: Vec<usize>,
    members: Vec<Vec<usize>>,
    placements: Vec<Placement>,
}

impl Groups {
    fn new(count: usize) -> Self {
        Self {
            group: (0..count).collect(),
            members: (0..count).map(|frame| vec![frame]).collect(),
            placements: vec![Placement::new(0, 0); count],
        }
    }

    fn position(&self, frame: usize) -> Point {
        [self.placements[frame].x, self.placements[frame].y]
    }

    fn are_apart(&self, [a, b]: [usize; 2]) -> bool {
        self.group[a] != self.group[b]
    }

    /// Whether the frames are ends of two groups.
    fn could_meet(&self, pair: [usize; 2]) -> bool {
        let is_end = |frame: usize| self.ends(&self.members[self.group[frame]]).contains(&frame);
        self.are_apart(pair) && pair.into_iter().all(is_end)
    }

    /// Lays `b` at `offset` in `a` by moving the smaller group, unless they are one group already.
    fn join(&mut self, [a, b]: [usize; 2], offset: Shift, confidence: f32) -> bool {
        if !self.are_apart([a, b]) {
            return false;
        }
        let (kept, merged) = (self.group[a], self.group[b]);
        if self.members[kept].len() < self.members[merged].len() {
            return self.join([b, a], sub([0, 0], offset), confidence);
        }
        let step = sub(add(self.position(a), offset), self.position(b));
        for frame in std::mem::take(&mut self.members[merged]) {
            self.placements[frame].x += step[X];
            self.placements[frame].y += step[Y];
            self.group[frame] = kept;
            self.members[kept].push(frame);
        }
        for frame in [a, b] {
            self.placements[frame].confidence = self.placements[frame].confidence.min(confidence);
        }
        true
    }

    /// Joins by the surest edges first, and counts those that joined.
    fn join_all(&mut self, mut edges: Vec<Edge>) -> usize {
        edges.sort_by(|a, b| b.2.total_cmp(&a.2));
        edges.into_iter().filter(|&(pair, at, confidence)| self.join(pair, at, confidence)).count()
    }

    /// The members of the smallest group, unless there is only one group.
    fn smallest(&self) -> Option<Vec<usize>> {
        let groups = self.members.iter().rev().filter(|members| !members.is_empty());
        groups.min_by_key(|members| members.len()).filter(|m| m.len() < self.group.len()).cloned()
    }

    /// The members that reach furthest each way: only there can a page go on.
    fn ends(&self, members: &[usize]) -> Vec<usize> {
        let extent = Rect::around(members.iter().map(|&frame| self.position(frame))).size();
        let axes = [main_axis(extent), 1 - main_axis(extent)].into_iter();
        let mut ends = vec![members[0]; usize::from(extent == [1, 1])];
        for axis in axes.filter(|&axis| extent[axis] > 1) {
            let along = |&&frame: &&usize| self.position(frame)[axis];
            ends.extend(
                members
                    .iter()
                    .min_by_key(along)
                    .into_iter()
                    .chain(members.iter().max_by_key(along)),
            );
        }
        ends
    }
}

/// Pairs of frames that share rare corners at one shift, the most first, and few for each frame.
fn suggest(features: &[Features]) -> Vec<[usize; 2]> {
    let _span = tracing::info_span!("suggest").entered();
    let mut index: Vec<(u64, u32, Point)> = (features.par_iter().enumerate())
        .flat_map_iter(|(frame, features)| {
            fingerprints(features).map(move |(key, at)| (key, frame as u32, at))
        })
        .collect();
    index.par_sort_unstable();
    let mut votes: Vec<([u32; 2], Shift, u32)> = (index.par_chunk_by(|a, b| a.0 == b.0))
        .flat_map_iter(|same| {
            let pairs =
                (0..same.len()).flat_map(|i| same[i + 1..].iter().take(FAN).map(move |b| (i, b)));
            // What stays at one place on the screen says nothing of the order.
            pairs.map(|(i, b)| (&same[i], b)).filter(|(a, b)| a.1 != b.1 && a.2 != b.2).map(
                |(a, b)| {
                    (
                        [a.1, b.1],
                        sub(a.2, b.2).map(|v| (v + CELL / 2).div_euclid(CELL)),
                        same.len() as u32,
                    )
                },
            )
        })
        .collect();
    votes.par_sort_unstable();
    let mut ranked: Vec<(f32, [u32; 2])> = (votes.par_chunk_by(|a, b| a.0 == b.0))
        .map(|pair| {
            let weight =
                |votes: &[(_, _, u32)]| votes.iter().map(|vote| (vote.2 as f32).powi(-2)).sum();
            (pair.chunk_by(|a, b| a.1 == b.1).map(weight).fold(0.0, f32::max), pair[0].0)
        })
        .collect();
    ranked.par_sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut uses = vec![0; features.len()];
    let mut pairs: Vec<_> =
        ranked.into_iter().map(|(_, pair)| pair.map(|frame| frame as usize)).collect();
    pairs.retain(|pair| {
        let is_wanted = pair.iter().any(|&frame| uses[frame] < FAN);
        pair.iter().for_each(|&frame| uses[frame] += 1);
        is_wanted
    });
    pairs
}

/// Three fingerprints for each strong corner. Two say which samples are bright, in the even and in
/// the odd lines of its patch: noise that flips a sample leaves the other one whole. A patch shows a
/// letter or two, which a long text repeats, so the third also says where its row has edges.
fn fingerprints(features: &Features) -> impl Iterator<Item = (u64, Point)> {
    let (corners, luma) = (features.corners(), &features.luma);
    // The strongest of each square of a grid, so that an overlap in a soft picture has some too.
    let pitch = (luma.size[X] * luma.size[Y] / (VOTERS / 2) as i32).isqrt().max(CELL);
    let mut strongest = Grid::<Option<usize>>::new(Rect::of_size(luma.size).squares(pitch));
    for (i, corner) in corners.list.iter().enumerate() {
        let best = &mut strongest[corner.centre.map(|v| v / pitch)];
        *best = best.filter(|&other| corners.list[other].strength >= corner.strength).or(Some(i));
    }
    let append = |key: u64, bit: bool| key << 1 | u64::from(bit);
    strongest.values.into_iter().flatten().flat_map(move |i| {
        let (patch, centre @ [x, y]) = (corners.patch(i), corners.list[i].centre);
        let [even, odd] = [0, 1].map(|half| {
            let samples = patch.iter().skip(half).step_by(2).flatten();
            samples.map(|&v| v > NEUTRAL).fold(half as u64, append)
        });
        let level = |step: i32| luma.at([(x + step * CELL).clamp(0, luma.size[X] - 1), y]);
        let is_edge = |step| f32::from(level(step).abs_diff(level(step + 1))) > LEVEL;
        let reach = u32::BITS as i32 / 2;
        [even, odd, (-reach..reach).map(is_edge).fold(even, append)].map(|key| (key, centre))
    })
}
