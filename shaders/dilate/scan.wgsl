// The neighbourhood scan of each rule: from which nearby pixel does a pixel take its motion?
//
// This file is also joined to users' shaders, so every name in it starts with `dilate`. It expects
//   DILATE_RULE, DILATE_RADIUS
//   fn dilate_depth(pixel: vec2i) -> f32
//   fn dilate_motion_is_finite(pixel: vec2i) -> bool

const DILATE_DEFAULT = 0u;
const DILATE_D4R = 1u;
const DILATE_FSR2 = 2u;
const DILATE_BEVY = 3u;

const DILATE_F32_MAX = 0x1.fffffep+127f;
const DILATE_INVALID = -DILATE_F32_MAX;
// The d4r kernel's 1e-7.
const DILATE_D4R_EPSILON = 0x1.ad7f2ap-24f;

// How to read one kind of depth. `DepthScale` in depth.rs derives and explains each field.
struct DilateScale {
    sign: f32,
    bias: f32,
    valid_first: u32,
    valid_count: u32,
    step: f32,
    tie: f32,
    sky_level: f32,
    d4r_sky_level: f32,
}

fn dilate_clamp(pixel: vec2i, size: vec2i) -> vec2i {
    return min(max(pixel, vec2i(0)), size - 1);
}

fn dilate_tap(pixel: vec2i, offset: vec2i, size: vec2i) -> f32 {
    return dilate_depth(dilate_clamp(pixel + offset, size));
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

fn dilate_is_foreground(depth: f32, scale: DilateScale) -> bool {
    if DILATE_RULE == DILATE_D4R {
        return depth * scale.sign > scale.d4r_sky_level;
    }
    return dilate_nearness(depth, scale) > scale.sky_level;
}

fn dilate_is_sky(depth: f32, scale: DilateScale) -> bool {
    if DILATE_RULE == DILATE_D4R {
        return depth * scale.sign <= scale.d4r_sky_level;
    }
    return dilate_nearness(depth, scale) == scale.sky_level;
}

// An offset in one word, so that choosing between two is one instruction.
fn dilate_pack(dx: i32, dy: i32) -> i32 {
    return dy * 0x10000 + dx;
}

fn dilate_unpack(offset: i32) -> vec2i {
    return vec2i((offset << 16u) >> 16u, (offset + 0x8000) >> 16u);
}

// The nearest tap so far of a preset's scan, with depth signed so that greater is nearer.
struct DilateBest {
    depth: f32,
    offset: i32,
}

fn dilate_nearer(best: DilateBest, depth: f32, offset: i32) -> DilateBest {
    let wins = depth > best.depth;
    return DilateBest(select(best.depth, depth, wins), select(best.offset, offset, wins));
}

// What a preset's tap must exceed. Starting from d4r's threshold leaves the same winner as testing
// the winner against it.
fn dilate_start(centre: f32, scale: DilateScale) -> DilateBest {
    if DILATE_RULE != DILATE_D4R {
        return DilateBest(centre, 0);
    }
    // d4r rounds the product before it adds. Giving the product the sign that it already has, as
    // bits, keeps the compiler from fusing the two.
    let factor = select(0.98f, 1.02f, scale.sign > 0.0);
    let product = bitcast<f32>(bitcast<u32>(centre * factor) | (bitcast<u32>(centre) & 0x80000000u));
    return DilateBest(max(centre, product + DILATE_D4R_EPSILON), 0);
}

// Three rows of taps: nearness under the default rule, and else signed depth.
struct DilateWindow {
    above: vec3f,
    level: vec3f,
    below: vec3f,
    // The greatest of the nine. Only the default rule reads it.
    nearest: f32,
}

// Any rule at radius 1 but Bevy's, for a centre that is valid. Returns `dy * stride + dx`.
fn dilate_pick_3x3(taps: DilateWindow, stride: i32, scale: DilateScale) -> i32 {
    let centre = taps.level.y;
    if DILATE_RULE == DILATE_DEFAULT {
        let bar = max(taps.nearest * scale.tie, select(scale.sky_level, centre * scale.step, centre > scale.sky_level));
        var offset = select(0, stride + 1, taps.below.z > bar);
        offset = select(offset, stride - 1, taps.below.x > bar);
        offset = select(offset, -stride + 1, taps.above.z > bar);
        offset = select(offset, -stride - 1, taps.above.x > bar);
        offset = select(offset, stride, taps.below.y > bar);
        offset = select(offset, 1, taps.level.z > bar);
        offset = select(offset, -1, taps.level.x > bar);
        return select(offset, -stride, taps.above.y > bar);
    }
    var best = dilate_start(centre, scale);
    if DILATE_RULE == DILATE_FSR2 {
        best = dilate_nearer(best, taps.level.z, 1);
        best = dilate_nearer(best, taps.below.y, stride);
        best = dilate_nearer(best, taps.above.y, -stride);
        best = dilate_nearer(best, taps.level.x, -1);
        best = dilate_nearer(best, taps.below.x, stride - 1);
        best = dilate_nearer(best, taps.below.z, stride + 1);
        best = dilate_nearer(best, taps.above.x, -stride - 1);
        return dilate_nearer(best, taps.above.z, -stride + 1).offset;
    }
    best = dilate_nearer(best, taps.above.x, -stride - 1);
    best = dilate_nearer(best, taps.above.y, -stride);
    best = dilate_nearer(best, taps.above.z, -stride + 1);
    best = dilate_nearer(best, taps.level.x, -1);
    best = dilate_nearer(best, taps.level.z, 1);
    best = dilate_nearer(best, taps.below.x, stride - 1);
    best = dilate_nearer(best, taps.below.y, stride);
    return dilate_nearer(best, taps.below.z, stride + 1).offset;
}

fn dilate_row(pixel: vec2i, dy: i32, size: vec2i, scale: DilateScale) -> vec3f {
    let depth = vec3f(
        dilate_tap(pixel, vec2i(-1, dy), size),
        dilate_tap(pixel, vec2i(0, dy), size),
        dilate_tap(pixel, vec2i(1, dy), size),
    );
    if DILATE_RULE != DILATE_DEFAULT {
        return depth * scale.sign;
    }
    return vec3f(dilate_nearness(depth.x, scale), dilate_nearness(depth.y, scale), dilate_nearness(depth.z, scale));
}

fn dilate_scan_3x3(pixel: vec2i, size: vec2i, scale: DilateScale) -> i32 {
    let above = dilate_row(pixel, -1, size, scale);
    let level = dilate_row(pixel, 0, size, scale);
    let below = dilate_row(pixel, 1, size, scale);
    let columns = max(max(above, level), below);
    let taps = DilateWindow(above, level, below, max(max(columns.x, columns.y), columns.z));
    let is_invalid = DILATE_RULE == DILATE_DEFAULT && taps.level.y == DILATE_INVALID;
    return select(dilate_pick_3x3(taps, dilate_pack(0, 1), scale), 0, is_invalid);
}

fn dilate_candidate(pixel: vec2i, size: vec2i, scale: DilateScale, finite_only: bool) -> f32 {
    let inside = dilate_clamp(pixel, size);
    if finite_only && !dilate_motion_is_finite(inside) {
        return DILATE_INVALID;
    }
    return dilate_nearness(dilate_depth(inside), scale);
}

// Of the taps that are in front of the pixel and tie with the nearest, the closest; then the topmost,
// then the leftmost. With `finite_only`, taps whose motion is NaN or infinite are left out.
fn dilate_scan_default(pixel: vec2i, size: vec2i, scale: DilateScale, finite_only: bool) -> i32 {
    var nearest = DILATE_INVALID;
    for (var dy = -DILATE_RADIUS; dy <= DILATE_RADIUS; dy++) {
        for (var dx = -DILATE_RADIUS; dx <= DILATE_RADIUS; dx++) {
            nearest = max(nearest, dilate_candidate(pixel + vec2i(dx, dy), size, scale, finite_only));
        }
    }
    let bar = max(nearest * scale.tie, dilate_bar(dilate_tap(pixel, vec2i(0), size), scale.step, scale));
    var offset = 0;
    if nearest > bar {
        var closest = 0x7fffffff;
        for (var dy = -DILATE_RADIUS; dy <= DILATE_RADIUS; dy++) {
            for (var dx = -DILATE_RADIUS; dx <= DILATE_RADIUS; dx++) {
                let squared = dx * dx + dy * dy;
                if squared < closest && dilate_candidate(pixel + vec2i(dx, dy), size, scale, finite_only) > bar {
                    closest = squared;
                    offset = dilate_pack(dx, dy);
                }
            }
        }
    }
    return offset;
}

fn dilate_visit(best: DilateBest, dx: i32, dy: i32, pixel: vec2i, size: vec2i, scale: DilateScale) -> DilateBest {
    return dilate_nearer(best, dilate_tap(pixel, vec2i(dx, dy), size) * scale.sign, dilate_pack(dx, dy));
}

fn dilate_scan_preset(pixel: vec2i, size: vec2i, scale: DilateScale) -> i32 {
    var best = dilate_start(dilate_tap(pixel, vec2i(0), size) * scale.sign, scale);
    if DILATE_RULE == DILATE_BEVY {
        best = dilate_visit(best, -DILATE_RADIUS, DILATE_RADIUS, pixel, size, scale);
        best = dilate_visit(best, DILATE_RADIUS, DILATE_RADIUS, pixel, size, scale);
        best = dilate_visit(best, -DILATE_RADIUS, -DILATE_RADIUS, pixel, size, scale);
        return dilate_visit(best, DILATE_RADIUS, -DILATE_RADIUS, pixel, size, scale).offset;
    }
    if DILATE_RULE == DILATE_FSR2 {
        // A larger radius extends FSR2's own order.
        let inner = dilate_scan_3x3(pixel, size, scale);
        best = DilateBest(dilate_tap(pixel, dilate_unpack(inner), size) * scale.sign, inner);
    }
    for (var dy = -DILATE_RADIUS; dy <= DILATE_RADIUS; dy++) {
        for (var dx = -DILATE_RADIUS; dx <= DILATE_RADIUS; dx++) {
            best = dilate_visit(best, dx, dy, pixel, size, scale);
        }
    }
    return best.offset;
}

fn dilate_is_3x3() -> bool {
    return DILATE_RADIUS == 1 && DILATE_RULE != DILATE_BEVY;
}

// The packed offset to the pixel's source, which may point past the image's edge.
fn dilate_scan(pixel: vec2i, size: vec2i, scale: DilateScale) -> i32 {
    if DILATE_RADIUS == 0 {
        return 0;
    }
    if dilate_is_3x3() {
        return dilate_scan_3x3(pixel, size, scale);
    }
    if DILATE_RULE == DILATE_DEFAULT {
        return dilate_scan_default(pixel, size, scale, false);
    }
    return dilate_scan_preset(pixel, size, scale);
}
