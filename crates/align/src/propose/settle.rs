//! Settles a shift to the pixel, and to a fraction of one, on a sample of cells.

use crate::features::Features;
use crate::geometry::{Point, Rect, Shift, X, Y, add};
use crate::link::CELL;
use crate::tuning::{GRAIN, MANY};

/// The furthest that a shift is moved, in pixels: beyond half a cell, a cell no longer resembles itself.
const FURTHEST: i32 = CELL / 2;

/// The cells that are compared, by their top-left pixels in the second frame.
struct Probe<'a> {
    frames: [&'a Features; 2],
    corners: Vec<Point>,
}

impl<'a> Probe<'a> {
    /// Keeps the cells that stay in the first frame within `reach` of the shift.
    fn new(frames: [&'a Features; 2], corners: &[Point], shift: Shift, reach: i32) -> Self {
        let room = Rect::of_size(frames[0].luma.size.map(|side| side - CELL + 1)).grown(-reach);
        let corners = corners.iter().step_by(corners.len().div_ceil(MANY).max(1));
        Self {
            frames,
            corners: corners.filter(|&&p| room.contains(add(p, shift))).copied().collect(),
        }
    }

    /// The sum of the cells' residuals, each over its detail.
    fn misfit(&self, shift: Shift) -> f32 {
        const AREA: i32 = CELL * CELL;
        let misfit = |&corner: &Point| {
            let [a, b] = [(0, add(corner, shift)), (1, corner)].map(|(side, [x, y])| {
                let (luma, mut pixels) = (&self.frames[side].luma, [0u8; AREA as usize]);
                for (y, row) in (y..).zip(pixels.as_chunks_mut::<{ CELL as usize }>().0) {
                    row.copy_from_slice(&luma.bytes[luma.position([x, y])..][..CELL as usize]);
                }
                pixels.map(i16::from)
            });
            let sum = |v: &[i16]| v.iter().map(|&v| i32::from(v)).sum::<i32>();
            let dot = |p: &[i16], q: &[i16]| {
                p.iter().zip(q).map(|(&p, &q)| i32::from(p) * i32::from(q)).sum::<i32>()
            };
            let (sum_a, sum_b) = (sum(&a), sum(&b));
            let detail = AREA * (dot(&a, &a) + dot(&b, &b)) - sum_a * sum_a - sum_b * sum_b;
            let residual = detail - 2 * (AREA * dot(&a, &b) - sum_a * sum_b);
            residual as f32 / (detail as f32 + GRAIN * (AREA * AREA) as f32)
        };
        self.corners.iter().map(misfit).sum()
    }
}

/// The nearest allowed shift at which these cells of the second frame fit better than a pixel away.
pub(crate) fn settle(
    frames: [&Features; 2],
    corners: &[Point],
    mut shift: Shift,
    allows: impl Fn(Shift) -> bool,
) -> Shift {
    for _ in 0..FURTHEST {
        let probe = Probe::new(frames, corners, shift, 1);
        let (start, mut least) = (shift, probe.misfit(shift));
        for next in Rect::new(start, [1, 1]).grown(1).points() {
            if least > 0.0 && next != start && allows(next) {
                let misfit = probe.misfit(next);
                if misfit < least {
                    (shift, least) = (next, misfit);
                }
            }
        }
        if shift == start {
            break;
        }
    }
    shift
}

/// What to add to a settled shift: the lowest point of a quadratic through the misfits around it.
pub(crate) fn fraction(frames: [&Features; 2], corners: &[Point], shift: Shift) -> [f32; 2] {
    let probe = Probe::new(frames, corners, shift, 1);
    let at = |x: i32, y: i32| probe.misfit(add(shift, [x, y]));
    let centre = at(0, 0);
    let sides = [[at(-1, 0), at(1, 0)], [at(0, -1), at(0, 1)]];
    let slope = sides.map(|[before, after]| (after - before) / 2.0);
    let bend = sides.map(|[before, after]| after + before - 2.0 * centre);
    let twist = (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4.0;
    let determinant = bend[X] * bend[Y] - twist * twist;
    if centre == 0.0 || bend[X] <= 0.0 || determinant <= 0.0 {
        return [0.0; 2];
    }
    [X, Y].map(|axis| {
        ((twist * slope[1 - axis] - bend[1 - axis] * slope[axis]) / determinant).clamp(-0.5, 0.5)
    })
}
