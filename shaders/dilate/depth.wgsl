// What depth and motion values mean.
//
// This file is also joined to users' shaders, so every name in it starts with `dilate`.

const DILATE_F32_MAX = 0x1.fffffep+127f;
const DILATE_INVALID = -DILATE_F32_MAX;
// `ROUNDING_SHARE` in depth.rs.
const DILATE_ROUNDING_SHARE = 0x1p-20f;
// The bits of `GREATEST_KNOWN` in motion.rs.
const DILATE_GREATEST_KNOWN = 0x4e6e6b28u;

// How to read one kind of depth. `DepthScale` in depth.rs derives and explains each field.
struct DilateScale {
    sign: f32,
    bias: f32,
    valid_first: u32,
    valid_count: u32,
    step: f32,
    tie: f32,
    sky_level: f32,
    least_rounding: f32,
}

// Grows towards the camera. All sky has `sky_level`, and invalid depth DILATE_INVALID. Depth is
// checked by its bits, since a compiler may assume that no float is NaN.
fn dilate_nearness(depth: f32, scale: DilateScale) -> f32 {
    let bits = bitcast<u32>(depth);
    let is_negative_zero = bits == 0x80000000u;
    let is_valid = select(bits, 0u, is_negative_zero) - scale.valid_first < scale.valid_count;
    return select(DILATE_INVALID, max(depth * scale.sign + scale.bias, scale.sky_level), is_valid);
}

// The nearness that a surface must exceed to lie a `step` in front of `depth`.
fn dilate_bar(depth: f32, step: f32, scale: DilateScale) -> f32 {
    let nearness = dilate_nearness(depth, scale);
    let otherwise = select(nearness, DILATE_F32_MAX, nearness == DILATE_INVALID);
    return select(otherwise, nearness * step, nearness > scale.sky_level);
}

// A difference from this nearness that rounding alone can make. The product is exact.
fn dilate_rounding(nearness: f32, scale: DilateScale) -> f32 {
    return abs(nearness) * DILATE_ROUNDING_SHARE + scale.least_rounding;
}

fn dilate_is_known(motion: vec2f) -> bool {
    return all((bitcast<vec2u>(motion) & vec2u(0x7fffffffu)) <= vec2u(DILATE_GREATEST_KNOWN));
}
