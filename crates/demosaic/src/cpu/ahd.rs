//! Adaptive homogeneity-directed demosaic (Hirakawa and Parks, 2005), in FlashRaw's square-root Lab.
//!
//! Two candidate pictures are interpolated, along rows and along columns, and each pixel leans to
//! the one in which more of its neighbours look like it. The paper counts those neighbours with a
//! threshold, where one rounding error can change a count. Here a vote fades out between one and
//! two times the threshold, so the result is continuous and the backends agree on every pixel.

use fearless_simd::{dispatch, prelude::*};

use super::cells::{Cells, Lanes, MOSAIC, ROW, Window, for_neighbours};
use super::tile::{Rgb, Tile, Twin};

/// The reach of 5 (2 for green, then three 3×3 passes), in whole cells.
const HALO: usize = 6;
/// Under this share of the level the square root becomes a line, which carries on through zero.
const ROOT_KNEE: f32 = 1e-3;
/// Distances under this share of the level's root count as none, so rounding never decides.
const TOLERANCE_FLOOR: f32 = 2e-3;
/// Shares a pixel equally between candidates that have no votes.
const VOTE_FLOOR: f32 = 1e-2;

const RIGHT: [i32; 2] = [1, 0];
const DOWN: [i32; 2] = [0, 1];

/// The planes of a candidate.
#[derive(Clone, Copy)]
struct Candidate {
    /// Holds green, and later the homogeneity.
    first: usize,
    rgb: usize,
    lab: usize,
}

const HORIZONTAL: Candidate = Candidate { first: 1, rgb: 4, lab: 7 };
const VERTICAL: Candidate = Candidate { first: 2, rgb: 10, lab: 13 };
const LEVEL: usize = 3;
const PLANES: usize = 16;

pub(crate) fn twin() -> Twin {
    Twin { halo: HALO, tile: [ROW - 2 * HALO, 32], step: [2, 2], run }
}

fn run(tile: &Tile<'_>, scratch: &mut Vec<f32>, out: &mut Rgb<'_>) {
    dispatch!(tile.level, simd => interpolate(simd, tile, scratch, out));
}

#[inline(always)]
#[rustfmt::skip]
fn interpolate<S: Simd>(simd: S, tile: &Tile<'_>, scratch: &mut Vec<f32>, out: &mut Rgb<'_>) {
    let mut cells = Cells::<S, 2, PLANES>::load(simd, tile, HALO, scratch);
    cells.pass(HORIZONTAL.first, 3, #[inline(always)] |w| {
        [green_along(w, RIGHT), green_along(w, DOWN), w.level()]
    });
    cells.pass(HORIZONTAL.rgb, 2, #[inline(always)] |w| rgb_and_lab(w, HORIZONTAL));
    cells.pass(VERTICAL.rgb, 2, #[inline(always)] |w| rgb_and_lab(w, VERTICAL));
    cells.pass(HORIZONTAL.first, 1, #[inline(always)] |w| homogeneity(w));
    cells.pass(HORIZONTAL.lab, 0, #[inline(always)] |w| blend(w));
    cells.store(HORIZONTAL.lab, out);
}

#[inline(always)]
fn green_along<S: Simd>(w: Window<'_, S>, [x, y]: [i32; 2]) -> Lanes<S> {
    let sample = w.here(MOSAIC);
    if w.site[0] != w.site[1] {
        return sample;
    }
    let (before, after) = (w.at(MOSAIC, [-x, -y]), w.at(MOSAIC, [x, y]));
    let curvature = sample * 2.0 - w.at(MOSAIC, [-2 * x, -2 * y]) - w.at(MOSAIC, [2 * x, 2 * y]);
    let green = curvature.mul_add(0.25, (before + after) * 0.5);
    green.max(before.min(after)).min(before.max(after))
}

/// The colour difference summed over the two sites on either side.
#[inline(always)]
fn chroma_pair<S: Simd>(w: Window<'_, S>, green: usize, [x, y]: [i32; 2]) -> Lanes<S> {
    (w.at(MOSAIC, [-x, -y]) - w.at(green, [-x, -y])) + (w.at(MOSAIC, [x, y]) - w.at(green, [x, y]))
}

#[inline(always)]
fn rgb_and_lab<S: Simd>(w: Window<'_, S>, candidate: Candidate) -> [Lanes<S>; 6] {
    let (plane, green) = (candidate.first, w.here(candidate.first));
    let (in_row, other) = if w.site[0] == w.site[1] {
        let chroma = chroma_pair(w, plane, [1, 1]) + chroma_pair(w, plane, [-1, 1]);
        (w.here(MOSAIC), chroma.mul_add(0.25, green))
    } else {
        let (across, down) = (chroma_pair(w, plane, RIGHT), chroma_pair(w, plane, DOWN));
        (across.mul_add(0.5, green), down.mul_add(0.5, green))
    };
    let (red, blue) = if w.site[1] == 0 { (in_row, other) } else { (other, in_row) };
    let knee = w.here(LEVEL) * ROOT_KNEE;
    let (r, g, b) = (root::<S>(red, knee), root::<S>(green, knee), root::<S>(blue, knee));
    [red, green, blue, g.mul_add(0.5, (r + b) * 0.25), r - g, b - g]
}

#[inline(always)]
fn root<S: Simd>(value: Lanes<S>, knee: Lanes<S>) -> Lanes<S> {
    value / (value.abs() + knee).sqrt()
}

/// The distance to a neighbour in lightness, and the squared distance in chroma.
#[inline(always)]
fn distances<S: Simd>(w: Window<'_, S>, lab: usize, offset: [i32; 2]) -> [Lanes<S>; 2] {
    let (here, there) = (w.at3(lab, [0, 0]), w.at3(lab, offset));
    let (a, b) = (here[1] - there[1], here[2] - there[2]);
    [(here[0] - there[0]).abs(), a.mul_add(a, b * b)]
}

/// The larger distances to the neighbours on either side.
#[inline(always)]
fn spread<S: Simd>(w: Window<'_, S>, lab: usize, [x, y]: [i32; 2]) -> [Lanes<S>; 2] {
    let (before, after) = (distances(w, lab, [-x, -y]), distances(w, lab, [x, y]));
    [before[0].max(after[0]), before[1].max(after[1])]
}

#[inline(always)]
fn homogeneity<S: Simd>(w: Window<'_, S>) -> [Lanes<S>; 2] {
    let (across, down) = (spread(w, HORIZONTAL.lab, RIGHT), spread(w, VERTICAL.lab, DOWN));
    let least = w.here(LEVEL) * (TOLERANCE_FLOOR * TOLERANCE_FLOOR);
    let slopes = [
        w.splat(-1.0) / (across[0].min(down[0]) + least.sqrt()),
        w.splat(-1.0) / (across[1].min(down[1]) + least),
    ];
    [votes(w, HORIZONTAL.lab, slopes), votes(w, VERTICAL.lab, slopes)]
}

#[inline(always)]
fn votes<S: Simd>(w: Window<'_, S>, lab: usize, slopes: [Lanes<S>; 2]) -> Lanes<S> {
    let mut sum = w.splat(0.0);
    for_neighbours!(|offset| {
        if offset != [0, 0] {
            let [lightness, chroma] = distances(w, lab, offset);
            let lightness = lightness.mul_add(slopes[0], 2.0).max(0.0).min(1.0);
            sum = chroma.mul_add(slopes[1], 2.0).max(0.0).min(1.0).mul_add(lightness, sum);
        }
    });
    sum
}

/// The square of the votes around a pixel. Squaring gains 0.1 dB over the plain sum.
#[inline(always)]
fn support<S: Simd>(w: Window<'_, S>, candidate: Candidate) -> Lanes<S> {
    let mut sum = w.splat(VOTE_FLOOR);
    for_neighbours!(|offset| {
        sum += w.at(candidate.first, offset);
    });
    sum * sum
}

#[inline(always)]
fn blend<S: Simd>(w: Window<'_, S>) -> [Lanes<S>; 3] {
    let horizontal = support(w, HORIZONTAL);
    let share = horizontal / (horizontal + support(w, VERTICAL));
    let mut rgb = w.at3(VERTICAL.rgb, [0, 0]);
    for (c, value) in rgb.iter_mut().enumerate() {
        *value = (w.here(HORIZONTAL.rgb + c) - *value).mul_add(share, *value);
    }
    rgb
}
