// The 3x3 rules for the two compute kernels, whose threads hold the taps of several pixels.
//
// They take depth to be valid, and do a thread's pixels again with scan.wgsl where it was not.

// Of the depth seen so far: the greatest distance of its bits from the first valid ones.
var<private> worst_depth: u32;

fn has_window() -> bool {
    return DILATE_RADIUS == 1 && DILATE_RULE != DILATE_BEVY && !UPSCALED;
}

// Greater is nearer.
fn window_tap(depth: f32) -> f32 {
    worst_depth = max(worst_depth, bitcast<u32>(depth) - params.scale.valid_first);
    if DILATE_RULE == DILATE_DEFAULT {
        return depth * params.scale.sign + params.scale.bias;
    }
    return depth * params.scale.sign;
}

fn window_was_valid() -> bool {
    return worst_depth < params.scale.valid_count;
}

// True for all sky. Invalid depth may pass too.
fn window_is_sky(depth: f32) -> bool {
    if DILATE_RULE == DILATE_D4R {
        return dilate_is_sky(depth, params.scale);
    }
    return depth * params.scale.sign + params.scale.bias <= params.scale.sky_level;
}

struct Window {
    above: vec3f,
    level: vec3f,
    below: vec3f,
    nearest: f32,
}

// The offsets to the four neighbours, in any form in which a diagonal is the sum of two. Taps past
// the right or bottom edge repeat ones that every rule prefers, so only `left` and `up` are clamped.
struct Steps {
    left: f32,
    right: f32,
    up: f32,
    down: f32,
}

// 1 if the tap is no candidate, else 0.
fn misses(tap: f32, bar: f32) -> f32 {
    if DILATE_RULE == DILATE_DEFAULT {
        return f32(tap <= bar);
    }
    return f32(tap < bar);
}

// The step of the first of eight taps that is a candidate, or 0. Each is a tap and its step.
//
// This is a chain of selections, written as Horner's rule on small whole numbers: GPUs multiply
// and add at twice the rate at which they select, and on other units.
fn first_candidate(bar: f32, a: vec2f, b: vec2f, c: vec2f, d: vec2f, e: vec2f, f: vec2f, g: vec2f, h: vec2f) -> i32 {
    var rest = misses(h.x, bar) * -h.y + (h.y - g.y);
    rest = misses(g.x, bar) * rest + (g.y - f.y);
    rest = misses(f.x, bar) * rest + (f.y - e.y);
    rest = misses(e.x, bar) * rest + (e.y - d.y);
    rest = misses(d.x, bar) * rest + (d.y - c.y);
    rest = misses(c.x, bar) * rest + (c.y - b.y);
    rest = misses(b.x, bar) * rest + (b.y - a.y);
    return i32(misses(a.x, bar) * rest + a.y);
}

// The offset to the centre's source, in the form of `steps`.
fn pick(taps: Window, steps: Steps) -> i32 {
    let scale = params.scale;
    let centre = taps.level.y;
    let n = vec2f(taps.above.y, steps.up);
    let w = vec2f(taps.level.x, steps.left);
    let e = vec2f(taps.level.z, steps.right);
    let s = vec2f(taps.below.y, steps.down);
    let nw = vec2f(taps.above.x, steps.up + steps.left);
    let ne = vec2f(taps.above.z, steps.up + steps.right);
    let sw = vec2f(taps.below.x, steps.down + steps.left);
    let se = vec2f(taps.below.z, steps.down + steps.right);
    if DILATE_RULE == DILATE_DEFAULT {
        let own_bar = select(scale.sky_level, centre * scale.step, centre > scale.sky_level);
        return first_candidate(max(taps.nearest * scale.tie, own_bar), n, w, e, s, nw, ne, sw, se);
    }
    let bar = select(DILATE_F32_MAX, taps.nearest, taps.nearest > dilate_threshold(centre, params.depth_size, scale));
    if DILATE_RULE == DILATE_FSR2 {
        return first_candidate(bar, e, s, n, w, sw, se, nw, ne);
    }
    return first_candidate(bar, nw, n, ne, w, e, sw, s, se);
}
