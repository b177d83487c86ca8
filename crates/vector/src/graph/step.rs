//! The steps that make a surface, which both backends run, and how much of each is needed.
//!
//! Pixels are premultiplied. Every step clamps its result to `0..=1`, with no colour above its alpha.

use peniko::{Extend, Mix};

use super::blur::Resample;
use super::color::Curve;
use super::extent::Extent;
use super::light::Lighting;
use super::noise::Turbulence;

/// Makes one rectangle of pixels from earlier steps.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) op: Op,
    /// At first all that may not be transparent, and after [`narrow`] only what is needed of that.
    pub(crate) extent: Extent,
    pub(crate) inputs: [View; 2],
    /// Red, green and blue are known to be zero, as in a shadow before it is tinted.
    pub(crate) black: bool,
}

/// An earlier step's pixels, moved and cut. Offsets and subregions therefore cost nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub(crate) step: usize,
    /// Pixel `p` of the view is pixel `p - shift` of the step.
    pub(crate) shift: [i64; 2],
    /// All else is transparent. If it is empty, `step` means nothing.
    pub(crate) extent: Extent,
}

/// Each but `Draw` has a file of its name in `cpu/filter` and in `shaders/vector/filter`.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// Draws one of the surface's scenes, by its index, in 8 bits.
    Draw(usize),
    Blend(Mix),
    /// SVG's matrix of straight colours, row by row.
    ColorMatrix([f32; 20]),
    ColorSpace {
        to_linear: bool,
    },
    Composite(Composite),
    Convolve(Convolve),
    /// Reads the first input `scale * (value - 0.5)` pixels away, for these channels of the second.
    Displace {
        scale: [f32; 2],
        channels: [usize; 2],
    },
    Lighting(Lighting),
    /// The greater or else the lesser of the two inputs.
    Morphology {
        dilate: bool,
    },
    Resample(Resample),
    /// Continues the pixels of `cell` beyond it.
    Tile {
        cell: Extent,
        extend: Extend,
    },
    Transfer(Box<[Curve; 4]>),
    Turbulence(Turbulence),
}

/// For inputs `a` and `b`: `a * (first[0] + first[1] * b.alpha) + b * (second[0] + second[1] * a.alpha) +
/// a * b * product + constant`. That covers Porter and Duff's operators, SVG's arithmetic, floods and copies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Composite {
    pub(crate) first: [f32; 2],
    pub(crate) second: [f32; 2],
    pub(crate) product: f32,
    pub(crate) constant: [f32; 4],
}

#[derive(Clone, Debug)]
pub(crate) struct Convolve {
    pub(crate) size: [u32; 2],
    /// Where in the kernel the pixel itself lies.
    pub(crate) target: [i64; 2],
    /// Row by row, in the order of the pixels that they weigh.
    pub(crate) weights: Vec<f32>,
    pub(crate) bias: f32,
    /// Straight colours are filtered, and alpha is kept.
    pub(crate) preserve_alpha: bool,
}

impl View {
    pub(crate) const NOTHING: Self = Self { step: 0, shift: [0; 2], extent: Extent::EMPTY };
}

impl Composite {
    pub(crate) const COPY: Self =
        Self { first: [1.0, 0.0], second: [0.0; 2], product: 0.0, constant: [0.0; 4] };
    pub(crate) const OVER: Self = Self { second: [1.0, -1.0], ..Self::COPY };
}

/// The place in `0..len` that stands for `at`.
#[inline]
pub(crate) fn extended(at: i64, len: i64, extend: Extend) -> i64 {
    match extend {
        Extend::Pad => at.clamp(0, len - 1),
        Extend::Repeat => at.rem_euclid(len),
        Extend::Reflect => {
            let twice = at.rem_euclid(2 * len);
            twice.min(2 * len - 1 - twice)
        }
    }
}

impl Op {
    /// What it reads of an input to make `output`.
    fn reads(&self, input: usize, output: Extent) -> Extent {
        match self {
            Self::Convolve(Convolve { size, target, .. }) => {
                output.grown(*target, [0, 1].map(|axis| i64::from(size[axis]) - 1 - target[axis]))
            }
            Self::Displace { scale, .. } if input == 0 => {
                let reach = scale.map(|scale| (scale.abs() / 2.0).ceil() as i64 + 1);
                output.grown(reach, reach)
            }
            Self::Lighting(_) => output.grown([1; 2], [1; 2]),
            Self::Resample(resample) => resample.reads(output),
            Self::Tile { cell, extend } => (0..2).fold(output, |read, axis| {
                let (origin, len) = (cell.start[axis], cell.len(axis));
                let [first, last] = [output.start[axis] - origin, output.end[axis] - 1 - origin];
                let [a, b] = [first, last].map(|at| extended(at, len, *extend));
                let (low, high) = match (extend, last.div_euclid(len) - first.div_euclid(len)) {
                    (Extend::Pad, _) | (_, 0) => (a.min(b), a.max(b)),
                    (Extend::Reflect, 1) if last.div_euclid(len) % 2 == 0 => (0, a.max(b)),
                    (Extend::Reflect, 1) => (a.min(b), len - 1),
                    _ => (0, len - 1),
                };
                read.along(axis, origin + low, origin + high + 1)
            }),
            _ => output,
        }
    }
}

/// Narrows the last step to `needed`, and each other to what later ones read of it. Some may be left empty.
pub(crate) fn narrow(steps: &mut [Step], needed: Extent) {
    let mut needs = vec![Extent::EMPTY; steps.len()];
    let Some(last) = needs.last_mut() else { return };
    *last = needed;
    for (index, step) in steps.iter_mut().enumerate().rev() {
        step.extent = step.extent.intersect(needs[index]);
        for (input, view) in step.inputs.iter_mut().enumerate() {
            view.extent = view.extent.intersect(step.op.reads(input, step.extent));
            let read = view.extent.shifted(view.shift.map(|shift| -shift));
            needs[view.step] = needs[view.step].union(read);
        }
    }
}

impl Step {
    /// Its pixels, times how often it goes over each.
    pub(crate) fn work(&self) -> u64 {
        let passes = match &self.op {
            Op::Convolve(kernel) => kernel.weights.len() as u64,
            Op::Turbulence(noise) => noise.octaves.into(),
            _ => 1,
        };
        self.extent.area().saturating_mul(passes)
    }

    /// The steps that it reads, with each as often as it is an input.
    pub(crate) fn sources(&self) -> impl Iterator<Item = usize> {
        self.inputs.into_iter().filter(|view| !view.extent.is_empty()).map(|view| view.step)
    }
}

/// For each step, the last that reads it, or else itself.
pub(crate) fn last_readers(steps: &[Step]) -> Vec<usize> {
    let mut readers: Vec<_> = (0..steps.len()).collect();
    for (index, step) in steps.iter().enumerate() {
        step.sources().for_each(|source| readers[source] = index);
    }
    readers
}

/// The most pixels that the steps hold at one time, if each is freed after its last reader.
pub(crate) fn peak_pixels(steps: &[Step]) -> u64 {
    let mut freed = vec![0_u64; steps.len()];
    let (mut held, mut peak) = (0_u64, 0);
    for (index, reader) in last_readers(steps).into_iter().enumerate() {
        let area = steps[index].extent.area();
        freed[reader] = freed[reader].saturating_add(area);
        held = held.saturating_add(area);
        peak = peak.max(held);
        held = held.saturating_sub(freed[index]);
    }
    peak
}
