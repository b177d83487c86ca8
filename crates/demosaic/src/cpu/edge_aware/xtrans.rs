//! The X-Trans stages of the edge-aware demosaic.
//!
//! A cell is `GGR/GGB/BRG`: a block of four greens, a single green, and four colour sites. Like the
//! squares of a chessboard, every other cell has red and blue exchanged.

use std::array::from_fn;
use std::sync::LazyLock;

use fearless_simd::{dispatch, prelude::*};

use super::{BACK, FRONT, Stages, apply_guide, direction_weights, dot, interpolate, smoothing};
use crate::cfa::Layout;
use crate::cpu::cells::{Cells, Lanes, MOSAIC, Window, unroll};
use crate::cpu::tile::{Rgb, Tile};
use crate::noise::Variance;
use crate::tables::{
    XTRANS_AT_BLOCK, XTRANS_AT_SINGLE, XTRANS_GREEN, XTRANS_GUIDE, XTRANS_OPPOSITE,
};

/// The reach of 7 (4 for the direction weights, then three 3×3 passes), in whole cells.
pub(super) const HALO: usize = 9;
/// How far a clean colour site's green moves to what its own sample implies. It removes a 6×6
/// texture; the whole way costs 0.3 dB on linear input.
const GREEN_PULL: f32 = 0.5;

type Step = [i32; 2];
type Taps = [[[f32; 4]; 5]; 5];

/// A site of an unexchanged cell, with its filters turned to lie in the picture's axes.
struct Site {
    colour: usize,
    /// Unused at a green site.
    guide: [[f32; 5]; 5],
    /// Red and blue at a green site; otherwise green and the opposite colour.
    filters: [Taps; 2],
}

struct XTrans([[Site; 3]; 3]);

static XTRANS: LazyLock<XTrans> = LazyLock::new(|| XTrans(from_fn(|y| from_fn(|x| site(x, y)))));

fn site(x: usize, y: usize) -> Site {
    let colour = Layout::XTrans.colour(x, y);
    let outward = [x, y].map(|v| if v == 0 { -1 } else { 1 });
    let (across, down) = ([outward[0], 0], [0, outward[1]]);
    let mut guide = [[0.0; 5]; 5];
    let filters = if colour != 1 {
        // The x axis points at the single green beside the site.
        let (right, down) = if y == 2 { (across, down) } else { (down, across) };
        guide = turned(&XTRANS_GUIDE, right, down);
        [directed(&XTRANS_GREEN, right, down), directed(&XTRANS_OPPOSITE, right, down)]
    } else if x == 2 {
        [directed(&XTRANS_AT_SINGLE, across, down), directed(&XTRANS_AT_SINGLE, down, across)]
    } else {
        // The x axis points at the neighbour of the wanted colour.
        let (red, blue) = if x == y { (down, across) } else { (across, down) };
        [directed(&XTRANS_AT_BLOCK, red, blue), directed(&XTRANS_AT_BLOCK, blue, red)]
    };
    Site { colour, guide, filters }
}

/// A filter whose axes point along `right` and `down`, in the picture's axes.
fn turned<T: Copy>(taps: &[[T; 5]; 5], right: Step, down: Step) -> [[T; 5]; 5] {
    let along = |[u, v]: Step, x: usize, y: usize| 2 + (x as i32 - 2) * u + (y as i32 - 2) * v;
    from_fn(|y| from_fn(|x| taps[along(down, x, y) as usize][along(right, x, y) as usize]))
}

/// Like [`turned`], with the four directions turned too.
fn directed(taps: &Taps, right: Step, down: Step) -> Taps {
    let axes = usize::from(right[0] == 0);
    let diagonals = usize::from(right[0] + down[0] != right[1] + down[1]);
    let order = [axes, 1 - axes, 2 + diagonals, 3 - diagonals];
    turned(taps, right, down).map(|row| row.map(|tap| order.map(|d| tap[d])))
}

pub(super) fn run(tile: &Tile<'_>, scratch: &mut Vec<f32>, out: &mut Rgb<'_>) {
    dispatch!(tile.level, simd => {
        interpolate::<_, 3>(Cells::load(simd, tile, HALO, scratch), &*XTRANS, tile, out);
    });
}

impl XTrans {
    #[inline(always)]
    fn site<S>(&self, w: &Window<'_, S>) -> &Site {
        &self.0[w.site[1]][w.site[0]]
    }
}

/// Red and blue, given them as an unexchanged cell names them; or the other way round.
#[inline(always)]
fn exchange<S: Simd>(w: Window<'_, S>, [a, b]: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    const ALTERNATE: [f32; 17] =
        [0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0.];
    // The margin is as wide as it is high, so its first cell is unexchanged.
    let parity = Lanes::<S>::from_slice(w.simd, &ALTERNATE[w.cell_row % 2..][..Lanes::<S>::LEN]);
    let exchanged = parity.simd_gt(0.5);
    [exchanged.select(b, a), exchanged.select(a, b)]
}

impl Stages for XTrans {
    #[inline(always)]
    fn guide<S: Simd>(&self, w: Window<'_, S>) -> Lanes<S> {
        let site = self.site(&w);
        if site.colour == 1 { w.here(MOSAIC) } else { apply_guide(w, &site.guide) }
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, w: Window<'_, S>, level: Lanes<S>) -> [Lanes<S>; 3] {
        let site = self.site(&w);
        let mut sums = [[w.splat(0.0); 4]; 2];
        for y in 0..5 {
            unroll!([0, 1, 2, 3, 4], |x| {
                let sample = w.at(MOSAIC, [x as i32 - 2, y as i32 - 2]);
                for (f, sums) in sums.iter_mut().enumerate() {
                    for (d, sum) in sums.iter_mut().enumerate() {
                        *sum = sample.mul_add(site.filters[f][y][x][d], *sum);
                    }
                }
            });
        }
        let weights = direction_weights(w, level);
        let (first, second) = (dot::<S>(sums[0], weights), dot::<S>(sums[1], weights));
        let sample = w.here(MOSAIC);
        let (green, colours) = match site.colour {
            0 => (first, [sample, second]),
            1 => (sample, [first, second]),
            _ => (first, [second, sample]),
        };
        let [red, blue] = exchange(w, colours);
        [red, green, blue]
    }

    #[inline(always)]
    fn first_chroma<S: Simd>(&self, w: Window<'_, S>) -> [Lanes<S>; 2] {
        let medians = [median9(w, FRONT), median9(w, FRONT + 2)];
        let colour = self.site(&w).colour;
        if colour == 1 {
            return medians;
        }
        let medians = exchange(w, medians);
        let own = exchange(w, [w.here(FRONT), w.here(FRONT + 2)]);
        exchange(w, if colour == 0 { [own[0], medians[1]] } else { [medians[0], own[1]] })
    }

    #[inline(always)]
    fn assemble<S: Simd>(
        &self,
        w: Window<'_, S>,
        chroma: [Lanes<S>; 2],
        noise: &Variance,
    ) -> [Lanes<S>; 3] {
        let (sample, green) = (w.here(MOSAIC), w.here(BACK + 1));
        let colour = self.site(&w).colour;
        if colour == 1 {
            return [green + chroma[0], green, green + chroma[1]];
        }
        let [a, b] = exchange(w, chroma);
        let (own, opposite) = if colour == 0 { (a, b) } else { (b, a) };
        let mut pull = w.splat(GREEN_PULL);
        if !noise.is_zero() {
            pull = (pull - smoothing(w, noise).1).max(0.0);
        }
        let green = (sample - own - green).mul_add(pull, green);
        let opposite = green + opposite;
        let [red, blue] =
            exchange(w, if colour == 0 { [sample, opposite] } else { [opposite, sample] });
        [red, green, blue]
    }
}

#[inline(always)]
fn median3<S: Simd>(a: Lanes<S>, b: Lanes<S>, c: Lanes<S>) -> Lanes<S> {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
fn sorted_row<S: Simd>(w: Window<'_, S>, plane: usize, y: i32) -> [Lanes<S>; 3] {
    let (a, b, c) = (w.at(plane, [-1, y]), w.at(plane, [0, y]), w.at(plane, [1, y]));
    [a.min(b).min(c), median3::<S>(a, b, c), a.max(b).max(c)]
}

#[inline(always)]
fn median9<S: Simd>(w: Window<'_, S>, plane: usize) -> Lanes<S> {
    let (a, b, c) = (sorted_row(w, plane, -1), sorted_row(w, plane, 0), sorted_row(w, plane, 1));
    let middle = median3::<S>(a[1], b[1], c[1]);
    median3::<S>(a[0].max(b[0]).max(c[0]), middle, a[2].min(b[2]).min(c[2]))
}
