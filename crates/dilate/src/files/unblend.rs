//! Undoes the antialiasing of a motion pass.
//!
//! Cycles averages vectors over a pixel's samples, but takes depth from one. Along a silhouette
//! the motion is then that of neither surface, and dilation would spread it. Where a frame shows
//! this, the pixels on both sides take the motion from a little further inside their own surface.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Grid;
use crate::extras::crop;
use crate::{Error, Extras, Options, Plane, Rect, dilate_with};

/// A silhouette tells something if motion jumps across it by this many times its change beside it.
const CLEAR_JUMP: f32 = 16.0;

/// A vector with more than this share of the other side's is a blend. A sharp pass stays below it
/// unless its motion changes 2.4 times as fast at the edge as beside it.
const BLENDED_SHARE: f32 = 0.15;

/// A pass is antialiased if one in this many clear crossings is blended. A box filter one pixel
/// wide blends 70% of them, and Cycles' wider filter more.
const BLENDED_ONE_IN: usize = 3;

/// Fewer blended crossings than this may be chance.
const LEAST_CROSSINGS: usize = 8;

/// The closest first.
const NEIGHBOURS: [[i32; 2]; 8] =
    [[0, -1], [-1, 0], [1, 0], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];

type Pixel = [i32; 2];

pub(super) fn unblend(
    depth: &Grid<f32>,
    motion: &mut Cow<'_, Grid<[f32; 2]>>,
    viewport: Rect,
    options: &Options,
) -> Result<(), Error> {
    let _span = tracing::info_span!("unblend").entered();
    let (depth, blended) = (crop(depth.plane()?, viewport), crop(motion.plane()?, viewport));
    let mut plain = Options::new(options.depth_kind);
    plain.sky_depth = options.sky_depth;
    let mut offsets = Grid::filled(depth.size(), [0; 2]);
    let mut sharp = Grid::filled(depth.size(), [0.0; 2]);
    let extras = Extras { offset: Some(offsets.plane_mut()?), ..Extras::default() };
    dilate_with(depth, blended, sharp.plane_mut()?, extras, &plain)?;
    let edges = Edges { offsets: offsets.plane()?, motion: blended };
    if !edges.are_blended() {
        return Ok(());
    }
    sharp.values.par_chunks_mut(depth.width() as usize).enumerate().for_each(|(y, row)| {
        (0..).zip(row).for_each(|(x, out)| *out = edges.unblended([x, y as i32]));
    });
    let mut out = motion.to_mut().plane_mut()?;
    for (y, row) in (viewport.y..).zip(sharp.rows()) {
        out.row_mut(y)[viewport.x as usize..][..row.len()].copy_from_slice(row);
    }
    Ok(())
}

/// The far side of each silhouette is where the default rule has an offset.
struct Edges<'a> {
    offsets: Plane<'a, [i16; 2]>,
    motion: Plane<'a, [f32; 2]>,
}

impl Edges<'_> {
    fn get<T: Copy>(plane: Plane<'_, T>, [x, y]: Pixel) -> Option<T> {
        let row = ((y as u32) < plane.height()).then(|| plane.row(y as u32));
        row?.get(x as usize).copied()
    }

    /// The direction of the nearer surface, for a pixel on the far side of a silhouette.
    fn inwards(&self, pixel: Pixel) -> Option<Pixel> {
        Self::get(self.offsets, pixel)
            .filter(|&offset| offset != [0; 2])
            .map(|offset| offset.map(i32::from))
    }

    /// The motion of a pixel that is not on the far side of a silhouette.
    fn kept(&self, pixel: Pixel) -> Option<[f32; 2]> {
        Self::get(self.motion, pixel).filter(|_| self.inwards(pixel).is_none())
    }

    fn are_blended(&self) -> bool {
        let in_row = |y| (0..self.motion.width() as i32).filter_map(move |x| self.crossing([x, y]));
        let rows = (0..self.motion.height() as i32).into_par_iter();
        let crossings: Vec<bool> = rows.flat_map_iter(in_row).collect();
        let blended = crossings.iter().filter(|&&is_blended| is_blended).count();
        blended >= LEAST_CROSSINGS && blended * BLENDED_ONE_IN >= crossings.len()
    }

    /// Whether the motion across the silhouette at this pixel is blended, if that can be told.
    fn crossing(&self, pixel: Pixel) -> Option<bool> {
        let inwards = self.inwards(pixel)?;
        let at = |steps| self.kept(step(pixel, inwards, steps));
        let (outside, inside) = (at(-1)?, at(2)?);
        let jump = minus(inside, outside);
        let [beyond, within] = [minus(at(-2)?, outside), minus(at(3)?, inside)].map(|v| dot(v, v));
        let shares = [minus(Self::get(self.motion, pixel)?, outside), minus(inside, at(1)?)]
            .map(|change| dot(change, jump) / dot(jump, jump));
        (dot(jump, jump) > CLEAR_JUMP * CLEAR_JUMP * beyond.max(within)).then(|| {
            shares.iter().any(|share| (BLENDED_SHARE..1.0 - BLENDED_SHARE).contains(share))
        })
    }

    fn unblended(&self, pixel: Pixel) -> [f32; 2] {
        let is_clear =
            |pixel| NEIGHBOURS.iter().all(|&to| self.inwards(step(pixel, to, 1)).is_none());
        // Pixels that are side by side and have no offset belong to one surface.
        let further_in = || {
            let around = NEIGHBOURS.iter().map(|&to| step(pixel, to, 1));
            around.filter(|&pixel| is_clear(pixel)).find_map(|pixel| self.kept(pixel))
        };
        let better = match self.inwards(pixel) {
            Some(inwards) => self.kept(step(pixel, inwards, -1)),
            None if is_clear(pixel) => None,
            None => further_in(),
        };
        let own = self.motion.row(pixel[1] as u32)[pixel[0] as usize];
        better.filter(|&better| crate::motion::sealed::Storage::is_known(better)).unwrap_or(own)
    }
}

fn step([x, y]: Pixel, [dx, dy]: Pixel, count: i32) -> Pixel {
    [x + count * dx, y + count * dy]
}

fn minus(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}
