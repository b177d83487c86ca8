//! An upper bound on what a picture needs of each buffer, so that a frame can be sized with no count from the device.
//!
//! Each term follows `flatten.wgsl` or `tiling.wgsl`, from a draw's box and its [`Load`].

use std::f32::consts::PI;

use kurbo::Affine;
use rayon::prelude::*;

use crate::outline::{Draw, Load, Outlines, distance_radius, flag};
use crate::tile::TILE;
use crate::tolerance::{MAX_CHORDS, TOLERANCE, turn_of};

/// The buffers that are sized by counting, as in `shared.wgsl`, in the order in which the stages fill them.
pub(super) const ROWS: usize = 0;
pub(super) const LINES: usize = 1;
pub(super) const CELLS: usize = 2;
pub(super) const COMMANDS: usize = 3;
pub(super) const SEGMENTS: usize = 4;
pub(super) const STACK: usize = 5;
/// No buffer: how many dispatches paint the band.
pub(super) const PASSES: usize = 6;

/// As in the shaders: the longest line in pixels, the rounds of a draw in subpixels, the steps that a round and a shader
/// paint take besides those for segments, and the levels of the stack that a tile's saved state takes.
const MAX_STEP: f32 = 96.0;
const ROUNDS: f32 = 4.0;
const ROUND_COST: f32 = 8.0;
const PAINT_COST: f32 = 192.0;
const RESUME_LEVELS: f64 = 6.0;

/// Chords are moved out from their curves, and a long sum in `f32` loses its last terms.
const TRAVEL_SLACK: f32 = 1.25;
/// A level of the stack weighs as much as this many cells where a picture is cut into bands.
const LEVEL_WEIGHT: f32 = 64.0;
/// The draws that one task bounds, and the most that take less time than waking rayon's threads does.
const TASK_DRAWS: usize = 512;
const SERIAL_DRAWS: usize = 8192;

#[derive(Debug)]
pub(super) struct Bound {
    pub(super) counts: [u64; PASSES + 1],
    /// For each row of tiles, about how much of the work lies in it.
    pub(super) weights: Vec<f64>,
}

/// The picture that is bounded.
struct View {
    matrix: [f32; 6],
    /// The most that a distance along x plus one along y grows.
    growth: f32,
    tiles: [f32; 2],
    has_clips: bool,
}

/// Sums over some draws.
struct Sums {
    counts: [f64; PASSES],
    /// The steps that all tiles take together.
    steps: f64,
    /// How the steps of a row's busiest tile, and the row's weight, differ from those of the row above.
    changes: Vec<[f64; 2]>,
}

impl Bound {
    /// `view` takes the outlines to a picture of `size` pixels, and one dispatch takes `fuel` steps for a tile.
    pub(super) fn new(outlines: &Outlines, view: Affine, size: [u32; 2], fuel: u32) -> Self {
        let _span = tracing::info_span!("bound").entered();
        let [across, down] = size.map(|side| side.div_ceil(TILE as u32));
        let matrix @ [a, b, c, d, ..] = view.as_coeffs().map(|value| value as f32);
        let view = View {
            matrix,
            growth: (a.abs() + b.abs()).max(c.abs() + d.abs()),
            tiles: [across as f32, down as f32],
            has_clips: outlines.flags & flag::CLIP != 0,
        };
        let nothing = || Sums {
            counts: [0.0; PASSES],
            steps: 0.0,
            changes: vec![[0.0; 2]; down as usize + 1],
        };
        let sum = |(draws, loads): (&[Draw], &[Load])| {
            let mut sums = nothing();
            draws.iter().zip(loads).for_each(|(draw, load)| sums.add(&view, draw, load));
            sums
        };
        let Outlines { draws, loads, parts, depth, .. } = outlines;
        // The threads that have just made several parts are still awake.
        let most_serial = if parts.len() > 1 { 2 * TASK_DRAWS } else { SERIAL_DRAWS };
        let sums = if draws.len() <= most_serial {
            sum((draws, loads))
        } else {
            let runs = draws.par_chunks(TASK_DRAWS).zip(loads.par_chunks(TASK_DRAWS));
            runs.map(sum).reduce(nothing, Sums::join)
        };

        let (mut row, mut most_steps) = ([0.0; 2], 0.0_f64);
        let weight = |change: &[f64; 2]| {
            row = [row[0] + change[0], row[1] + change[1]];
            most_steps = most_steps.max(row[0]);
            row[1].max(1.0)
        };
        let weights = sums.changes[..down as usize].iter().map(weight).collect();
        let (tiles, fuel) = (f64::from(across * down), f64::from(fuel));
        let mut counts = [(most_steps / fuel).ceil(); PASSES + 1];
        counts[..PASSES].copy_from_slice(&sums.counts);
        counts[STACK] = counts[STACK].min(tiles * *depth as f64);
        if counts[PASSES] > 1.0 {
            counts[STACK] += RESUME_LEVELS * tiles.min((sums.steps / fuel).ceil());
        }
        Self { counts: counts.map(|count| (count.ceil() as u64).clamp(1, 1 << 48)), weights }
    }
}

impl Sums {
    #[inline]
    fn add(&mut self, view: &View, draw: &Draw, load: &Load) {
        let [left, top, right, bottom] = draw.bounds;
        if left > right || draw.flags & flag::POP != 0 {
            return;
        }
        let [a, b, c, d, e, f] = view.matrix;
        // Half a pixel covers any difference from the device's rounding.
        let span = |x: f32, y: f32, shift: f32, tiles: f32| {
            let (across, down) = (ordered(x * left, x * right), ordered(y * top, y * bottom));
            let [low, high] = [across.0 + down.0 + shift - 0.5, across.1 + down.1 + shift + 0.5];
            let [low, high] = [low, high].map(|end| end * (1.0 / TILE as f32));
            (least(low, tiles) as u16..least(high + 1.0, tiles) as u16, low < 0.0 || high > tiles)
        };
        let (columns, beside) = span(a, c, e, view.tiles[0]);
        let (rows, _) = span(b, d, f, view.tiles[1]);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let (width, height) = (columns.len() as f32, rows.len() as f32);
        let mut cells = width * height;

        let mut pen = [0.0; 4];
        if load.sides > 0 || draw.flags & (flag::POLYLINE | flag::STRAIGHT) != 0 {
            let [p, q, r, s] = draw.pen;
            pen = [a * p + c * q, b * p + d * q, a * r + c * s, b * r + d * s];
        }
        if draw.flags & flag::STRAIGHT != 0 {
            // A band this thick, with square caps, has so many tiles for each row and column that it passes.
            let thickness = 2.0 * pen.iter().map(|value| value.abs()).sum::<f32>();
            cells = cells.min((width + height) * (2.0 + thickness / TILE as f32));
        }
        let (mut lines, mut length) = lines_of(draw, load, pen, view.growth);
        // Lines are cut to the picture. Each side that one crosses adds a line along that side.
        length = least(length, lines * (view.tiles[0] + view.tiles[1] + 1.0) * TILE as f32);
        if beside || view.has_clips {
            lines = 2.0 * lines + lines.min(length / (view.tiles[0] * TILE as f32));
        }
        lines += length / MAX_STEP;
        // A line enters a tile at each side that it crosses. A polyline's segment also touches the tiles beside it.
        let segments = if draw.flags & flag::POLYLINE == 0 {
            3.0 * lines + length / TILE as f32
        } else {
            4.0 * lines + 3.0 * length / TILE as f32
        };

        let is_group = draw.flags & (flag::CLIP | flag::LAYER) != 0;
        let (commands, levels) = if is_group { (2.0, cells) } else { (1.0, 0.0) };
        let counts = [height, lines, cells, commands * cells, segments, levels];
        self.counts.iter_mut().zip(counts).for_each(|(sum, count)| *sum += f64::from(count));

        let in_subpixels = flag::CROWDED | flag::CROWDED_IF_THIN | flag::POLYLINE;
        let rounds = if draw.flags & in_subpixels == 0 { 1.0 } else { ROUNDS };
        let paint = if draw.flags & flag::SHADER == 0 { 0.0 } else { PAINT_COST };
        let fixed = commands * rounds * ROUND_COST + paint;
        self.steps += f64::from(rounds * segments + fixed * cells);
        let change = [rounds * lines + fixed, (lines + cells + LEVEL_WEIGHT * levels) / height];
        for (at, change) in change.map(f64::from).into_iter().enumerate() {
            self.changes[rows.start as usize][at] += change;
            self.changes[rows.end as usize][at] -= change;
        }
    }

    fn join(mut self, other: Self) -> Self {
        self.steps += other.steps;
        let own = self.counts.iter_mut().chain(self.changes.as_flattened_mut());
        own.zip(other.counts.iter().chain(other.changes.as_flattened())).for_each(|(a, b)| *a += b);
        self
    }
}

/// `limit` if `value` is more or NaN. It takes one instruction, where `f32::min` takes three.
#[inline]
fn least(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}

#[inline]
fn ordered(a: f32, b: f32) -> (f32, f32) {
    (least(a, b), if a > b { a } else { b })
}

/// The most lines that a draw's edges make, and the most that those run along x and y together, in pixels.
#[inline]
fn lines_of(draw: &Draw, load: &Load, pen: [f32; 4], growth: f32) -> (f32, f32) {
    let (points, travel) = (load.points as f32, least(load.travel * growth * TRAVEL_SLACK, 1e30));
    // A curve has one chord more than the root of its second difference over the tolerance, which is less than its
    // travel. Roots have the largest sum when they are equal.
    let chords = |curves: u32| {
        let curves = curves as f32;
        least((0.75 / TOLERANCE * curves * travel).sqrt(), curves * MAX_CHORDS)
    };
    let (mut lines, mut length) = (points + chords(load.cubics), travel);
    let sleeves = draw.flags & flag::POLYLINE != 0 && distance_radius(pen).is_none();
    if load.sides > 0 || sleeves {
        let [a, b, c, d] = pen;
        let radius = (a * a + b * b).max(c * c + d * d).sqrt().min(1e15);
        let half_turn = PI / turn_of(radius);
        let added = if sleeves {
            // A rectangle and the sector of a join. Caps are too few to matter beside the rectangle's two spare lines.
            1.05 * points * (7.0 + half_turn)
        } else {
            // A cubic's direction turns once round at most, and by half a turn more at each end if that is degenerate.
            // Each step of the bar takes five lines where the bend is tighter than the pen.
            let steps = 2.0 + radius.sqrt().min(8.0) + 4.0 * half_turn;
            5.0 * (chords(load.sides) + load.sides as f32 * steps)
        };
        lines += added;
        length += travel + 1.5 * radius * if sleeves { 10.0 * points } else { added };
    }
    (lines, length)
}

#[cfg(test)]
mod tests {
    use twinpass_shaders::vector::frame::{FLATTEN, ORDER};

    use super::*;

    #[test]
    fn constants_match_the_shaders() {
        for (shader, text) in [
            (FLATTEN, format!("const MAX_STEP = {MAX_STEP} * 256;")),
            (FLATTEN, format!("const TOLERANCE = {TOLERANCE};")),
            (FLATTEN, format!("const MAX_CHORDS = {MAX_CHORDS:?};")),
            (ORDER, format!("const ROUNDS = {ROUNDS}u;")),
            (ORDER, format!("const ROUND_COST = {ROUND_COST}u;")),
            (ORDER, format!("const PAINT_COST = {PAINT_COST}u;")),
            (ORDER, format!("const RESUME_LEVELS = {RESUME_LEVELS}u;")),
        ] {
            assert!(shader.source().contains(&text), "{} lacks {text}", shader.name());
        }
    }
}
