//! Measures a short step on a few patches of luma, at a small part of the model's cost.

pub(crate) mod follow;
pub(crate) mod fraction;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x4};

use crate::cpu::simd::{LANES, load, sad};
use crate::features::{Features, quantile};
use crate::geometry::{Point, Rect, X, Y, add, sub};
use crate::link::Hints;
use crate::tuning::{FEW, FLAT, SAME, SLACK};

/// A patch's width and height: one vector by one line of small text.
pub(crate) const SIZE: Point = [LANES as i32, 16];

/// At most `count` groups of neighbouring items, of about one size.
pub(crate) fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &[T]> {
    items.chunks(items.len().div_ceil(count).max(1))
}

/// The luma of two frames. Points are in the frames' own coordinates.
pub(crate) struct Pictures<'a> {
    frames: [&'a Features; 2],
}

/// A patch of the second frame that has detail.
#[derive(Clone, Copy, Debug)]
struct Patch {
    corner: Point,
    /// The sums of absolute differences between neighbouring pixels, in x and in y.
    detail: [u32; 2],
    /// The same against the first frame at the same place.
    change: u32,
}

impl Patch {
    fn contrast(&self) -> u32 {
        self.detail[X] + self.detail[Y]
    }
}

/// The second frame's patches, by whether the first frame has the same in their place.
pub(crate) struct Survey {
    changed: Vec<Patch>,
    still: Vec<Patch>,
}

impl Survey {
    /// The most detailed patches from all over what changed, or from all over if nothing did.
    fn chosen(&self, count: usize) -> impl Iterator<Item = &Patch> {
        let patches = if self.changed.is_empty() { &self.still } else { &self.changed };
        spread(patches, count)
            .filter_map(|group| group.iter().max_by_key(|p| p.detail[X].min(p.detail[Y])))
    }

    /// As a page at rest is, around a video or under a pointer.
    pub(crate) fn is_mostly_still(&self) -> bool {
        self.changed.len() <= self.still.len()
    }

    pub(crate) fn anchors(&self) -> Vec<Point> {
        self.chosen(FEW).map(|patch| patch.corner).collect()
    }
}

impl<'a> Pictures<'a> {
    pub(crate) fn new(frames: [&'a Features; 2]) -> Self {
        Self { frames }
    }

    /// Whether a frame has all of a patch, and a margin around it.
    fn holds(&self, side: usize, corner: Point, margin: i32) -> bool {
        let area = Rect::new(corner, SIZE).grown(margin);
        self.frames[side].rect.intersect(area) == area
    }

    /// A frame's bytes from a pixel on, and the distance between its rows.
    #[inline(always)]
    fn from(&self, side: usize, pixel: Point) -> (&'a [u8], usize) {
        let Features { luma, rect, .. } = self.frames[side];
        (&luma.bytes[luma.position(sub(pixel, rect.min))..], luma.width())
    }

    /// Copies this many rows of a patch's width, so that they follow one another. A walk down a
    /// frame misses the cache at each row, and only a plain copy has many such loads under way.
    #[inline(always)]
    fn gather(&self, side: usize, corner: Point, rows: i32, out: &mut Vec<[u8; LANES]>) {
        let (bytes, stride) = self.from(side, corner);
        let row = |y: usize| *bytes[y * stride..].first_chunk().expect("the luma has slack");
        out.extend((0..rows as usize).map(row));
    }

    /// The sum of absolute differences of two patches, or part of it once that passes `limit`.
    #[inline(always)]
    fn distance<S: Simd>(&self, simd: S, a: (usize, Point), b: (usize, Point), limit: u32) -> u32 {
        distance(simd, self.from(a.0, a.1), self.from(b.0, b.1), limit)
    }

    pub(crate) fn survey(&self, hints: &Hints<'_>) -> Survey {
        let both = self.frames[0].rect.intersect(self.frames[1].rect);
        let area =
            hints.region.map_or(both, |region| both.intersect(region)).grown(-fraction::MARGIN);
        // Slopes of half a flat area's deviation, both ways, are detail: one letter of grey text.
        let least = (FLAT.sqrt() / 2.0) as u32 * (SIZE[X] * SIZE[Y]) as u32;
        let mut patches = Vec::new();
        dispatch!(Level::new(), simd => {
            for cell in Rect::of_size([X, Y].map(|axis| area.len(axis) / SIZE[axis])).points() {
                let corner = add(area.min, [X, Y].map(|axis| cell[axis] * SIZE[axis]));
                let own = (1, corner);
                let across = self.distance(simd, own, (1, add(corner, [1, 0])), u32::MAX);
                if across < least {
                    continue;
                }
                let detail = [across, self.distance(simd, own, (1, add(corner, [0, 1])), u32::MAX)];
                if detail[Y] >= least {
                    let change = self.distance(simd, own, (0, corner), u32::MAX);
                    patches.push(Patch { corner, detail, change });
                }
            }
        });
        let is_clear =
            |p: &Patch, rect: &Rect| rect.intersect(Rect::new(p.corner, SIZE)).is_empty();
        patches.retain(|patch| hints.ignored.iter().all(|rect| is_clear(patch, rect)));

        let share = |patch: &Patch| patch.change as f32 / patch.contrast() as f32;
        let same = tolerance(patches.iter().map(share));
        let (changed, still) = patches.into_iter().partition(|patch| share(patch) > same);
        Survey { changed, still }
    }
}

/// [`Pictures::distance`] between patches that start at these bytes, with their strides.
#[inline(always)]
fn distance<S: Simd>(simd: S, a: (&[u8], usize), b: (&[u8], usize), limit: u32) -> u32 {
    const ROWS: usize = 4;
    let mut total = 0;
    // Each pass takes rows from all over the patch, since neighbouring rows are blank together.
    for first in 0..SIZE[Y] as usize / ROWS {
        let mut sums = u64x4::splat(simd, 0);
        for y in (0..ROWS).map(|i| first + i * SIZE[Y] as usize / ROWS) {
            sums += sad(simd, load(simd, a.0, y * a.1), load(simd, b.0, y * b.1));
        }
        total += sums.to_array().iter().sum::<u64>() as u32;
        if total > limit {
            break;
        }
    }
    total
}

/// The share of its contrast by which a patch may change, given the shares by which all did.
fn tolerance(shares: impl Iterator<Item = f32>) -> f32 {
    (SLACK * quantile(shares, 0.5)).clamp(SAME[0], SAME[1])
}
