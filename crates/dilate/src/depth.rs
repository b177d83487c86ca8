//! Puts every kind of depth on one scale, on which a ratio is a ratio of distances.

use bytemuck::{Pod, Zeroable};

use crate::{Error, Options, Rule};

/// What depth values mean. Under the default rule, a pixel with *invalid* depth keeps its motion
/// and gives it to no other. NaN is always invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthKind {
    /// A perspective depth buffer with 0 at the near plane. 1 is sky. Values above 1 or with the
    /// sign bit set are invalid.
    Standard,
    /// A perspective depth buffer with 1 at the near plane, and a far plane that may be infinite.
    /// 0 is sky, as are subnormals. Values outside 0 to 1 are invalid.
    Reversed,
    /// Distance from the camera, in any unit. From 1e9 to infinity is sky. Zero, subnormal and
    /// negative values are invalid.
    Linear,
}

/// Where linear depth becomes sky by default. Blender writes 1e10.
const LINEAR_SKY: f32 = 1e9;

/// Linear depth is sky from here on whatever the options say, so that no product overflows.
const FARTHEST_LINEAR_SKY: f32 = 1e30;

/// The greatest threshold, for the same reason.
const MAX_THRESHOLD: f32 = 1e6;

/// Surfaces whose distances differ by less than this ratio tie, and position decides between them.
/// Otherwise rounding would decide along a flat wall, and differently for each kind of depth.
const TIE_RATIO: f32 = 1.02;

/// The d4r kernel's margin in its threshold and its test for sky.
pub(crate) const D4R_EPSILON: f32 = 1e-7;

/// The nearness of sky, which is below that of any surface.
pub(crate) const SKY_NEARNESS: f32 = -f32::MAX;

/// How to read one kind of depth. `DilateScale` in scan.wgsl.
///
/// *Nearness* is `depth * sign + bias`. For a depth buffer it is proportional to inverse distance,
/// and for linear depth it is minus the distance. Either way it grows towards the camera, and
/// multiplying it by a constant scales the distance, so no tap needs a division.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DepthScale {
    pub sign: f32,
    pub bias: f32,
    /// Valid foreground and sky as ranges of bits, which order as non-negative floats do.
    pub foreground_first: u32,
    pub foreground_count: u32,
    pub sky_first: u32,
    pub sky_count: u32,
    /// Takes a nearness to that of a surface in front of it by the threshold.
    pub step: f32,
    /// Takes a nearness to that of the farthest surface that ties with it.
    pub tie: f32,
    /// For the d4r rule, `depth * sign` is sky up to here.
    pub sky_level: f32,
}

impl DepthScale {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let kind = options.depth_kind;
        if options.rule == Rule::D4r && kind == DepthKind::Linear {
            return Err(Error::D4rOnLinearDepth);
        }
        let [foreground, sky] = bit_ranges(kind, options.sky_depth)?;
        let far_term = options.clip_planes.map_or(Ok(0.0), far_plane_term)?;
        let (sign, bias, sky_level) = match kind {
            DepthKind::Standard => (-1.0, 1.0 + far_term, -(1.0 - D4R_EPSILON)),
            DepthKind::Reversed => (1.0, far_term, D4R_EPSILON),
            DepthKind::Linear => (-1.0, 0.0, 0.0),
        };
        Ok(Self {
            sign,
            bias,
            foreground_first: foreground.start,
            foreground_count: foreground.end - foreground.start,
            sky_first: sky.start,
            sky_count: sky.end - sky.start,
            step: step(kind, "the threshold", options.threshold)?,
            tie: if kind == DepthKind::Linear { TIE_RATIO } else { TIE_RATIO.recip() },
            sky_level,
        })
    }

    #[inline(always)]
    fn is_valid_foreground(&self, depth: f32) -> bool {
        depth.to_bits().wrapping_sub(self.foreground_first) < self.foreground_count
    }

    #[inline(always)]
    fn is_valid_sky(&self, depth: f32) -> bool {
        // Adding zero drops the sign of a negative zero.
        (depth + 0.0).to_bits().wrapping_sub(self.sky_first) < self.sky_count
    }

    #[inline(always)]
    pub(crate) fn is_foreground(&self, rule: Rule, depth: f32) -> bool {
        match rule {
            Rule::D4r => depth * self.sign > self.sky_level,
            _ => self.is_valid_foreground(depth),
        }
    }

    #[inline(always)]
    pub(crate) fn is_sky(&self, rule: Rule, depth: f32) -> bool {
        match rule {
            Rule::D4r => depth * self.sign <= self.sky_level,
            _ => self.is_valid_sky(depth),
        }
    }

    /// Grows towards the camera. Sky has [`SKY_NEARNESS`], and invalid depth minus infinity.
    #[inline(always)]
    pub(crate) fn nearness(&self, depth: f32) -> f32 {
        let otherwise = if self.is_valid_sky(depth) { SKY_NEARNESS } else { f32::NEG_INFINITY };
        if self.is_valid_foreground(depth) { depth * self.sign + self.bias } else { otherwise }
    }
}

/// The nearness that a surface must exceed to lie a `step` in front of one with this nearness.
#[inline(always)]
pub(crate) fn bar(nearness: f32, step: f32) -> f32 {
    let otherwise = if nearness == SKY_NEARNESS { SKY_NEARNESS } else { f32::MAX };
    if nearness > SKY_NEARNESS { nearness * step } else { otherwise }
}

/// A threshold as a factor on nearness.
pub(crate) fn step(kind: DepthKind, option: &'static str, threshold: f32) -> Result<f32, Error> {
    let is_valid = (0.0..=MAX_THRESHOLD).contains(&threshold);
    Error::check_option(is_valid, option, threshold, "from 0 to a million")?;
    Ok(if kind == DepthKind::Linear { (1.0 + threshold).recip() } else { 1.0 + threshold })
}

/// Reversed depth is proportional to `1/z - 1/far`. Adding this leaves `1/z`.
fn far_plane_term([near, far]: [f32; 2]) -> Result<f32, Error> {
    Error::check_option(near > 0.0 && near.is_finite(), "the near plane", near, "above 0")?;
    Error::check_option(far > near, "the far plane", far, "beyond the near plane")?;
    let term = near / (far - near);
    Ok(if term.is_normal() { term } else { 0.0 })
}

/// The bits of foreground and of sky. No subnormal decides anything, since GPUs flush them.
fn bit_ranges(kind: DepthKind, sky: Option<f32>) -> Result<[std::ops::Range<u32>; 2], Error> {
    let check =
        |is_valid, sky, allowed| Error::check_option(is_valid, "the sky depth", sky, allowed);
    let (least_normal, past_one) = (f32::MIN_POSITIVE.to_bits(), 1f32.to_bits() + 1);
    Ok(match kind {
        DepthKind::Standard => {
            let sky = sky.unwrap_or(1.0);
            check(sky > 0.0 && sky <= 1.0, sky, "above 0 and at most 1")?;
            [0..sky.to_bits(), sky.to_bits()..past_one]
        }
        DepthKind::Reversed => {
            let sky = sky.unwrap_or(0.0);
            check((0.0..1.0).contains(&sky), sky, "at least 0 and below 1")?;
            let first = (sky.abs().to_bits() + 1).max(least_normal);
            [first..past_one, 0..first]
        }
        DepthKind::Linear => {
            let sky = sky.unwrap_or(LINEAR_SKY);
            check(sky > f32::MIN_POSITIVE, sky, "above 0")?;
            let first = sky.min(FARTHEST_LINEAR_SKY).to_bits();
            [least_normal..first, first..f32::INFINITY.to_bits() + 1]
        }
    })
}
