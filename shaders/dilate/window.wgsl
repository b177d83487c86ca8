// The taps of a 3x3 rule in the two compute kernels, whose threads hold those of several pixels.
//
// The pass is bound by its instructions, so taps are not clamped and not checked one by one. A
// thread at the image's edge overwrites those outside with `outside_depth`, or under the rule by
// slope with the closest inside, and a thread that met invalid
// depth does its pixels again with scan.wgsl.

// Reversed depth without clip planes or a sky depth, which needs no arithmetic.
override DEPTH_IS_NEARNESS: bool = false;

// Of the depth seen so far: the greatest distance of its bits from the first valid ones.
var<private> worst_depth: u32;

// Greater is nearer.
fn unchecked_tap(depth: f32) -> f32 {
    if DEPTH_IS_NEARNESS {
        return depth;
    }
    if DILATE_BY_SLOPE {
        return max(depth * params.scale.sign + params.scale.bias, params.scale.sky_level);
    }
    if DILATE_RULE == DILATE_DEFAULT {
        return depth * params.scale.sign + params.scale.bias;
    }
    return depth * params.scale.sign;
}

fn window_tap(depth: f32) -> f32 {
    let first = select(params.scale.valid_first, 0u, DEPTH_IS_NEARNESS);
    worst_depth = max(worst_depth, bitcast<u32>(depth) - first);
    return unchecked_tap(depth);
}

fn window_was_valid() -> bool {
    return DILATE_RULE != DILATE_DEFAULT || worst_depth < params.scale.valid_count;
}

// True for all sky. Under the default rule invalid depth may pass too, and is dealt with later.
fn window_is_sky(depth: f32) -> bool {
    if DILATE_RULE == DILATE_FSR2 {
        return dilate_is_sky(depth, params.scale);
    }
    let level = select(params.scale.sky_level, dilate_d4r_sky_level(params.scale), DILATE_RULE == DILATE_D4R);
    return unchecked_tap(depth) <= level;
}
