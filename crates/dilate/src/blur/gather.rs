//! A pixel's mean over the time that the shutter is open, for a row of a tile at once.
//!
//! Time runs in steps in which the fastest surface moves by one pixel. So no pixel is skipped and
//! none is taken twice: a highlight keeps its energy, and there is no noise to hide steps with.
//!
//! Where surfaces cross, each step looks for every one of them where it would have to be to land on
//! the pixel, and takes the nearest that is really there. A guess follows its surface from step to
//! step, so it suits one that turns or grows.

use fearless_simd::{Level, dispatch, f32x4, f32x16, i32x16, prelude::*};

use super::neighbours::{Traffic, traffic};
use super::tiles::Tiles;
use super::{CANDIDATES, Colour, STILL_REACH, TICKS, TILE, longer_side};
use crate::depth::INVALID;
use crate::travel::ROUNDER;
use crate::{Plane, PlaneMut};

const LANES: usize = TILE as usize;

/// Up to this reach, whole pixels are too coarse for the slower surfaces, and each is taken in
/// several steps. An odd number keeps the steps centred on pixels.
const SHORT_REACH: i32 = 4 * TICKS;
const SHORT_STEPS: i32 = 3;

/// Time runs from -1 to 1 with this many bits after the point, so that its product with a reach is
/// exact.
const TIME_BITS: u32 = 12;

/// A sample lands on a pixel if it misses the centre by less than this.
const LANDING: f32 = TICKS as f32 / 2.0;

/// A sample is of the surface that was guessed if their reaches differ by less than this share, plus
/// [`LANDING`]. Of 0.15, 0.3 and 0.5, the first loses 0.5 dB on propellers and the last 0.4 dB on
/// small crowds.
const SAME_SURFACE_SHARE: f32 = 0.375;

/// Within a pixel of reach, a guess may join the pixel's own surface. On a slope it is that surface,
/// and a guess that stayed apart would prefer the nearer of two samples of it.
const LEAST_SLACK: f32 = TICKS as f32;

/// Colour is not usable from here on, 2^118: it is infinite, or a sum of it might be.
const GREATEST_COLOUR: f32 = f32::from_bits(0x7a80_0000);

pub(super) struct Gatherer<'a> {
    tiles: &'a Tiles,
    colour: Plane<'a, [f32; 4]>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(tiles: &'a Tiles, colour: Plane<'a, [f32; 4]>) -> Self {
        Self { tiles, colour }
    }

    /// Overwrites the pixels that change in a row of tiles.
    pub(super) fn blur_band<C: Colour>(&self, top: u32, out: &mut PlaneMut<'_, C>) {
        let mut scratch = Vec::new();
        for column in 0..self.tiles.count[0] {
            let traffic = traffic(self.tiles, [column, top / TILE], &mut scratch);
            if matches!(traffic, Traffic::Still) {
                continue;
            }
            for y in 0..out.height() {
                let means = self.means([column * TILE, top + y], traffic);
                for (out, mean) in out.row_mut(y)[(column * TILE) as usize..].iter_mut().zip(means)
                {
                    *out = mean.map_or(*out, C::encode);
                }
            }
        }
    }

    /// For the pixels from `first` on. One that keeps its colour has none.
    fn means(&self, first: [u32; 2], traffic: Traffic) -> [Option<[f32; 4]>; LANES] {
        dispatch!(Level::new(), simd => {
            let strip = Strip::new(simd, self, first);
            // Colour is checked only in the sums, and tap by tap if that fails.
            let mut sums = strip.integrate::<false>(traffic);
            if !sums.colours.iter().all(|sum| is_usable(sum.as_array())) {
                sums = strip.integrate::<true>(traffic);
            }
            let mut means = [None; LANES];
            for (lane, mean) in means.iter_mut().enumerate() {
                let weight = sums.weights[lane];
                *mean = (weight > 0.0).then_some((sums.colours[lane] / weight).to_array());
            }
            means
        })
    }
}

#[inline(always)]
fn is_usable(colour: &[f32; 4]) -> bool {
    colour.iter().fold(true, |all, value| all & (value.abs() < GREATEST_COLOUR))
}

/// The instants on either side of the frame's own: one for each pixel of a reach.
#[derive(Clone, Copy)]
struct Clock<S: Simd> {
    /// The number of steps, in ticks. The last step may be a part of one.
    span: i32x16<S>,
    interval: i32x16<S>,
}

impl<S: Simd> Clock<S> {
    /// A lane whose reach is still gets no weight at any step.
    #[inline(always)]
    fn new(simd: S, lengths: [i32; LANES]) -> Self {
        let spans = lengths.map(|length| match length {
            ..=STILL_REACH => -TICKS,
            length => length * if length <= SHORT_REACH { SHORT_STEPS } else { 1 },
        });
        let intervals =
            spans.map(|span| if span > 0 { (TICKS << (TIME_BITS + 8)) / span } else { 0 });
        Self {
            span: i32x16::load_array(simd, spans),
            interval: i32x16::load_array(simd, intervals),
        }
    }

    #[inline(always)]
    fn steps(self) -> i32 {
        (self.span.reduce_max() + TICKS / 2 - 1) / TICKS
    }

    /// In pixels for each tick of reach.
    #[inline(always)]
    fn time(self, step: i32) -> f32x16<S> {
        let ticks: f32x16<S> = ((self.interval * step) >> 8).to_float();
        ticks * (1.0 / (TICKS << TIME_BITS) as f32)
    }

    #[inline(always)]
    fn weight(self, step: i32) -> f32x16<S> {
        let left: f32x16<S> = (self.span + (TICKS / 2 - step * TICKS)).max(0).min(TICKS).to_float();
        left * (1.0 / TICKS as f32)
    }
}

/// The reach and nearness of a pixel for each lane.
#[derive(Clone, Copy)]
struct Samples<S: Simd> {
    reach: [f32x16<S>; 2],
    nearness: f32x16<S>,
}

struct Sums<S: Simd> {
    colours: [f32x4<S>; LANES],
    weights: f32x16<S>,
}

/// A row of a tile. Lanes past the image's edge repeat its last pixel.
struct Strip<'a, S: Simd> {
    simd: S,
    images: &'a Gatherer<'a>,
    pixels: [i32x16<S>; 2],
}

impl<'a, S: Simd> Strip<'a, S> {
    #[inline(always)]
    fn new(simd: S, images: &'a Gatherer<'a>, [x, y]: [u32; 2]) -> Self {
        let columns =
            i32x16::from_fn(simd, |lane| (x + lane as u32).min(images.colour.width() - 1) as i32);
        Self { simd, images, pixels: [columns, i32x16::splat(simd, y as i32)] }
    }

    #[inline(always)]
    fn tap(&self, reach: [f32x16<S>; 2], time: f32x16<S>) -> [i32x16<S>; 2] {
        let mut at = self.pixels;
        for (axis, side) in self.images.colour.size().into_iter().enumerate() {
            let rounded = reach[axis].mul_add(time, ROUNDER).bitcast::<i32x16<S>>();
            at[axis] =
                (at[axis] + (rounded - ROUNDER.to_bits() as i32)).max(0).min(side as i32 - 1);
        }
        at
    }

    #[inline(always)]
    fn samples(&self, [x, y]: [i32x16<S>; 2]) -> Samples<S> {
        let indices = (y * self.images.colour.width() as i32 + x).to_array();
        let mut words = [[0i32; 2]; LANES];
        for (words, index) in words.iter_mut().zip(indices) {
            *words = bytemuck::cast(self.images.tiles.samples[index as usize]);
        }
        let (low, high) = words.as_flattened().split_at(LANES);
        let (reach, nearness) =
            i32x16::from_slice(self.simd, low).deinterleave(i32x16::from_slice(self.simd, high));
        Samples {
            reach: [((reach << 16) >> 16).to_float(), (reach >> 16).to_float()],
            nearness: nearness.bitcast(),
        }
    }

    #[inline(always)]
    fn add<const CAREFUL: bool>(
        &self,
        sums: &mut Sums<S>,
        [x, y]: [i32x16<S>; 2],
        weights: f32x16<S>,
    ) {
        let (data, stride) = (self.images.colour.data(), self.images.colour.stride());
        let (x, y, mut weights) = (x.to_array(), y.to_array(), weights.to_array());
        for lane in 0..LANES {
            let colour = &data[y[lane] as usize * stride + x[lane] as usize];
            if CAREFUL && !is_usable(colour) {
                weights[lane] = 0.0;
            } else {
                let colour = f32x4::load_array_ref(self.simd, colour);
                sums.colours[lane] = colour.mul_add(weights[lane], sums.colours[lane]);
            }
        }
        sums.weights += f32x16::load_array(self.simd, weights);
    }

    #[inline(always)]
    fn integrate<const CAREFUL: bool>(&self, traffic: Traffic) -> Sums<S> {
        let (simd, own) = (self.simd, self.samples(self.pixels));
        let mut sums =
            Sums { colours: [f32x4::splat(simd, 0.0); LANES], weights: f32x16::splat(simd, 0.0) };
        let clock = Clock::new(
            simd,
            match traffic {
                Traffic::Crossing { reaches, .. } => [longer_side(reaches[0]); LANES],
                _ => length(own.reach).to_int::<i32x16<S>>().to_array(),
            },
        );
        self.add::<CAREFUL>(&mut sums, self.pixels, clock.weight(0));
        for side in [-1.0, 1.0] {
            let mut guesses = Guesses::new(simd, own, traffic);
            for step in 1..=clock.steps() {
                let time = clock.time(step) * side;
                let source = match &mut guesses {
                    Some(guesses) => self.seen(own.nearness, time, guesses),
                    None => self.tap(own.reach, time),
                };
                self.add::<CAREFUL>(&mut sums, source, clock.weight(step));
            }
        }
        sums
    }

    /// The pixels that are seen at this time.
    #[inline(always)]
    fn seen(
        &self,
        nearness: f32x16<S>,
        time: f32x16<S>,
        guesses: &mut Guesses<S>,
    ) -> [i32x16<S>; 2] {
        let (mut source, mut front) = (self.pixels, f32x16::splat(self.simd, INVALID));
        for (index, (guess, slack)) in guesses.all[..guesses.count].iter_mut().enumerate() {
            let is_wanted = slack.simd_gt(0.0);
            if is_wanted.all_false() {
                continue;
            }
            let at = self.tap(*guess, time);
            let found = self.samples(at);
            let miss = length([found.reach[0] - guess[0], found.reach[1] - guess[1]]);
            let wins = (miss * time.abs()).simd_lt(LANDING / TICKS as f32)
                & found.nearness.simd_ge(front)
                & is_wanted;
            front = wins.select(found.nearness, front);
            // If nothing lands here, what the frame hides is seen. The farther of two pixels
            // stands in: this one, or that along its own vector.
            let takes = if index == 0 { wins | found.nearness.simd_le(nearness) } else { wins };
            for axis in 0..2 {
                source[axis] = takes.select(at[axis], source[axis]);
                guess[axis] = miss.simd_lt(*slack).select(found.reach[axis], guess[axis]);
            }
        }
        source
    }
}

/// The reaches that are looked for, the pixels' own first, and how far each may change in a step.
/// A lane without slack does not look.
struct Guesses<S: Simd> {
    all: [([f32x16<S>; 2], f32x16<S>); CANDIDATES + 1],
    count: usize,
}

impl<S: Simd> Guesses<S> {
    #[inline(always)]
    fn new(simd: S, own: Samples<S>, traffic: Traffic) -> Option<Self> {
        let Traffic::Crossing { reaches, count } = traffic else { return None };
        let mut all = [(own.reach, own.nearness); CANDIDATES + 1];
        for ((guess, _), [x, y]) in all[1..].iter_mut().zip(reaches) {
            *guess = [f32x16::splat(simd, x as f32), f32x16::splat(simd, y as f32)];
        }
        for (guess, slack) in &mut all {
            *slack = length(*guess) * SAME_SURFACE_SHARE + LANDING;
        }
        // A pixel's own vector finds a surface that moves as it does. Guesses for two surfaces must
        // not slip onto each other's, which they pass over, so each stays nearer to where it started.
        let mut own_slack = all[0].1;
        for ([x, y], slack) in &mut all[1..=count] {
            let apart = length([*x - own.reach[0], *y - own.reach[1]]);
            let (is_own, room) = (apart.simd_lt(LANDING), (apart * 0.5).max(LEAST_SLACK));
            own_slack = is_own.select(own_slack, own_slack.min(room));
            *slack = is_own.select(f32x16::splat(simd, 0.0), slack.min(room));
        }
        all[0].1 = own_slack;
        Some(Self { all, count: count + 1 })
    }
}

#[inline(always)]
fn length<S: Simd>([x, y]: [f32x16<S>; 2]) -> f32x16<S> {
    x.abs().max(y.abs())
}
