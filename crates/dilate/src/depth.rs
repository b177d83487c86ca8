//! Puts every kind of depth on one scale, on which a ratio is a ratio of distances.

use bytemuck::{Pod, Zeroable};

use crate::{DepthKind, Error, Options, Rule};

/// Where linear depth becomes sky by default. Blender writes 1e10.
const LINEAR_SKY: f32 = 1e9;

/// Linear depth is sky from here on whatever the options say, so that no product overflows.
const FARTHEST_LINEAR_SKY: f32 = 1e30;

/// The greatest threshold, for the same reason.
const MAX_THRESHOLD: f32 = 1e6;

/// Surfaces whose distances differ by less than this ratio tie, and position decides between them.
/// Otherwise rounding would decide along a flat wall, and differently for each kind of depth.
const TIE_RATIO: f32 = 1.02;

/// The step that makes a silhouette under a preset, which only upscaling asks for.
const PRESET_THRESHOLD: f32 = 0.1;

/// Jumps tie if they are over this share of the greatest, so that a side wins over a corner.
const JUMP_TIE: f32 = 0.25;

/// A jump sums five roundings of depth at most. This share of a nearness is 8 to 16 of them.
pub(crate) const ROUNDING_SHARE: f32 = 1.0 / (1 << 20) as f32;

/// Standard depth is rounded to 2^-24 however small its nearness is, and this is four such steps.
const STANDARD_ROUNDING: f32 = 1.0 / (1 << 22) as f32;

/// Other depth has only this floor, far above the subnormals that GPUs flush.
const LEAST_ROUNDING: f32 = 1.0 / (1u128 << 64) as f32;

/// The d4r kernel's margin in its threshold and its test for sky.
pub(crate) const D4R_EPSILON: f32 = 1e-7;

/// The nearness of invalid depth: it is never a source.
pub(crate) const INVALID: f32 = -f32::MAX;

/// How to read one kind of depth. `DilateScale` in depth.wgsl.
///
/// *Nearness* is `depth * sign + bias`. For a depth buffer it is proportional to inverse distance,
/// and for linear depth it is minus the distance. Either way it grows towards the camera, and
/// multiplying it by a constant scales the distance, so no tap needs a division. Across a plane it
/// is linear, or for linear depth under perspective concave, and neither makes a jump.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DepthScale {
    pub sign: f32,
    pub bias: f32,
    /// Valid depth as a range of bits, which order as non-negative floats do.
    pub valid_first: u32,
    pub valid_count: u32,
    /// Takes a nearness to that of a surface in front of it by the threshold.
    pub step: f32,
    /// Takes the best score of a tap to the least that ties with it.
    pub tie: f32,
    /// Nearness is sky up to here.
    pub sky_level: f32,
    /// What rounding can make of a difference in nearness, besides [`ROUNDING_SHARE`] of it.
    pub least_rounding: f32,
}

impl DepthScale {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let kind = options.depth_kind;
        if options.rule == Rule::D4r && kind == DepthKind::Linear {
            return Err(Error::D4rOnLinearDepth);
        }
        let far_term = options.clip_planes.map_or(Ok(0.0), far_plane_term)?;
        // No subnormal decides anything, since GPUs flush them.
        let (sign, bias, valid, tie) = match kind {
            DepthKind::Standard => (-1.0, 1.0 + far_term, [0.0, 1.0], TIE_RATIO.recip()),
            DepthKind::Reversed => (1.0, far_term, [0.0, 1.0], TIE_RATIO.recip()),
            DepthKind::Linear => (-1.0, 0.0, [f32::MIN_POSITIVE, f32::INFINITY], TIE_RATIO),
        };
        let is_preset = options.rule != Rule::Default && options.threshold == 0.0;
        let threshold = if is_preset { PRESET_THRESHOLD } else { options.threshold };
        let [first, last] = valid.map(f32::to_bits);
        Ok(Self {
            sign,
            bias,
            valid_first: first,
            valid_count: last - first + 1,
            step: step(kind, "the threshold", threshold)?,
            tie: if options.threshold > 0.0 { tie } else { JUMP_TIE },
            sky_level: sky_depth(kind, options.sky_depth)? * sign + bias,
            least_rounding: if kind == DepthKind::Standard {
                STANDARD_ROUNDING
            } else {
                LEAST_ROUNDING
            },
        })
    }

    /// Whether depth needs no arithmetic to be nearness: it is reversed, with its own sky and no
    /// clip planes.
    pub(crate) fn is_identity(&self) -> bool {
        self.sign > 0.0 && self.bias == 0.0 && self.sky_level == f32::MIN_POSITIVE
    }

    /// A difference from this nearness that rounding alone can make.
    #[inline(always)]
    pub(crate) fn rounding(&self, nearness: f32) -> f32 {
        nearness.abs() * ROUNDING_SHARE + self.least_rounding
    }

    /// `depth * sign` is sky up to here under the d4r rule.
    #[inline(always)]
    fn d4r_sky_level(&self) -> f32 {
        if self.sign > 0.0 { D4R_EPSILON } else { -(1.0 - D4R_EPSILON) }
    }

    /// The factor in d4r's threshold.
    #[inline(always)]
    pub(crate) fn d4r_factor(&self) -> f32 {
        if self.sign > 0.0 { 1.02 } else { 0.98 }
    }

    /// Grows towards the camera. All sky has `sky_level`, and invalid depth [`INVALID`].
    #[inline(always)]
    pub(crate) fn nearness(&self, depth: f32) -> f32 {
        // Adding zero drops the sign of a negative zero.
        let is_valid = (depth + 0.0).to_bits().wrapping_sub(self.valid_first) < self.valid_count;
        let nearness = depth * self.sign + self.bias;
        if is_valid {
            if nearness > self.sky_level { nearness } else { self.sky_level }
        } else {
            INVALID
        }
    }

    /// The nearness that a surface must exceed to lie a `step` in front of one with this nearness.
    #[inline(always)]
    pub(crate) fn bar(&self, nearness: f32, step: f32) -> f32 {
        let otherwise = if nearness == INVALID { f32::MAX } else { self.sky_level };
        if nearness > self.sky_level { nearness * step } else { otherwise }
    }

    #[inline(always)]
    pub(crate) fn is_foreground(&self, rule: Rule, depth: f32) -> bool {
        match rule {
            Rule::D4r => depth * self.sign > self.d4r_sky_level(),
            _ => self.nearness(depth) > self.sky_level,
        }
    }

    #[inline(always)]
    pub(crate) fn is_sky(&self, rule: Rule, depth: f32) -> bool {
        match rule {
            Rule::D4r => depth * self.sign <= self.d4r_sky_level(),
            _ => self.nearness(depth) == self.sky_level,
        }
    }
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
    Ok(if term > FARTHEST_LINEAR_SKY.recip() { term } else { 0.0 })
}

/// The depth at which the sky begins.
fn sky_depth(kind: DepthKind, given: Option<f32>) -> Result<f32, Error> {
    let (default, [least, most], allowed) = match kind {
        DepthKind::Standard => (1.0, [0.0, 1.0], "from 0 to 1"),
        DepthKind::Reversed => (0.0, [0.0, 1.0], "from 0 to 1"),
        DepthKind::Linear => (LINEAR_SKY, [f32::MIN_POSITIVE, f32::INFINITY], "above 0"),
    };
    let sky = given.unwrap_or(default);
    Error::check_option((least..=most).contains(&sky), "the sky depth", sky, allowed)?;
    Ok(sky.clamp(f32::MIN_POSITIVE, FARTHEST_LINEAR_SKY))
}
