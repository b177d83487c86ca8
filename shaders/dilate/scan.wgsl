// The neighbourhood scan of each rule: from which nearby pixel does a pixel take its motion?
//
// This file is also joined to users' shaders, so every name in it starts with `dilate`. It expects
//   DILATE_RULE, DILATE_RADIUS, DILATE_BY_SLOPE
//   fn dilate_depth(pixel: vec2i) -> f32
//   fn dilate_motion_is_known(pixel: vec2i) -> bool

const DILATE_DEFAULT = 0u;
const DILATE_D4R = 1u;
const DILATE_FSR2 = 2u;
const DILATE_BEVY = 3u;

// The d4r kernel's 1e-7.
const DILATE_D4R_EPSILON = 0x1.ad7f2ap-24f;

fn dilate_clamp(pixel: vec2i, size: vec2i) -> vec2i {
    return min(max(pixel, vec2i(0)), size - 1);
}

fn dilate_tap(pixel: vec2i, offset: vec2i, size: vec2i) -> f32 {
    return dilate_depth(dilate_clamp(pixel + offset, size));
}

// `depth * sign` is sky up to here under the d4r rule.
fn dilate_d4r_sky_level(scale: DilateScale) -> f32 {
    return select(-0x1.fffffcp-1f, DILATE_D4R_EPSILON, scale.sign > 0.0);
}

fn dilate_is_foreground(depth: f32, scale: DilateScale) -> bool {
    if DILATE_RULE == DILATE_D4R {
        return depth * scale.sign > dilate_d4r_sky_level(scale);
    }
    return dilate_nearness(depth, scale) > scale.sky_level;
}

fn dilate_is_sky(depth: f32, scale: DilateScale) -> bool {
    if DILATE_RULE == DILATE_D4R {
        return depth * scale.sign <= dilate_d4r_sky_level(scale);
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

// How much of a step in nearness the surface behind it does not explain: the step, less twice that
// which leads up to the pixel from the other side. Both are differences from the pixel.
fn dilate_jump(step: f32, opposite: f32) -> f32 {
    return step - (abs(opposite) - opposite);
}

// The same downwards, where a floor comes nearer by `onwards` after the step and so explains as much.
fn dilate_jump_down(step: f32, opposite: f32, onwards: f32) -> f32 {
    return dilate_jump(step, opposite) - max(onwards, 0.0);
}

// Rows of taps: nearness under the default rule, and else signed depth.
struct DilateWindow {
    above: vec3f,
    level: vec3f,
    below: vec3f,
    // The row after `below`, for the rule by slope.
    further: vec3f,
    // The greatest of the nine, for the rule by threshold.
    nearest: f32,
}

// The closest of eight scores that is above `bar`; then the topmost, then the leftmost.
fn dilate_closest(above: vec3f, level: vec3f, below: vec3f, bar: f32, stride: i32) -> i32 {
    var offset = select(0, stride + 1, below.z > bar);
    offset = select(offset, stride - 1, below.x > bar);
    offset = select(offset, -stride + 1, above.z > bar);
    offset = select(offset, -stride - 1, above.x > bar);
    offset = select(offset, stride, below.y > bar);
    offset = select(offset, 1, level.z > bar);
    offset = select(offset, -1, level.x > bar);
    return select(offset, -stride, above.y > bar);
}

fn dilate_pick_by_slope(taps: DilateWindow, stride: i32, scale: DilateScale) -> i32 {
    let up = taps.above - taps.level.y;
    let beside = taps.level - taps.level.y;
    let down = taps.below - taps.level.y;
    let onwards = taps.further - taps.below;
    let above = vec3f(dilate_jump(up.x, down.z), dilate_jump(up.y, down.y), dilate_jump(up.z, down.x));
    let level = vec3f(dilate_jump(beside.x, beside.z), 0.0, dilate_jump(beside.z, beside.x));
    let below = vec3f(
        dilate_jump_down(down.x, up.z, onwards.x),
        dilate_jump_down(down.y, up.y, onwards.y),
        dilate_jump_down(down.z, up.x, onwards.z),
    );
    let columns = max(above, below);
    let greatest = max(max(max(columns.x, columns.y), columns.z), max(level.x, level.z));
    return dilate_closest(above, level, below, max(greatest * scale.tie, dilate_rounding(taps.level.y, scale)), stride);
}

// Any rule at radius 1 but Bevy's, for taps that are valid. Returns `dy * stride + dx`.
fn dilate_pick_3x3(taps: DilateWindow, stride: i32, scale: DilateScale) -> i32 {
    let centre = taps.level.y;
    if DILATE_BY_SLOPE {
        return dilate_pick_by_slope(taps, stride, scale);
    }
    if DILATE_RULE == DILATE_DEFAULT {
        let bar = max(taps.nearest * scale.tie, select(scale.sky_level, centre * scale.step, centre > scale.sky_level));
        return dilate_closest(taps.above, taps.level, taps.below, bar, stride);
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
    var taps = DilateWindow(dilate_row(pixel, -1, size, scale), dilate_row(pixel, 0, size, scale), dilate_row(pixel, 1, size, scale), vec3f(), 0.0);
    let centre = vec3f(taps.level.y);
    if DILATE_RULE == DILATE_DEFAULT && centre.y == DILATE_INVALID {
        return 0;
    }
    if DILATE_BY_SLOPE {
        // Invalid depth makes no step.
        taps.above = select(taps.above, centre, taps.above == vec3f(DILATE_INVALID));
        taps.level = select(taps.level, centre, taps.level == vec3f(DILATE_INVALID));
        taps.below = select(taps.below, centre, taps.below == vec3f(DILATE_INVALID));
        taps.further = max(dilate_row(pixel, 2, size, scale), taps.below);
    }
    let columns = max(max(taps.above, taps.level), taps.below);
    taps.nearest = max(max(columns.x, columns.y), columns.z);
    return dilate_pick_3x3(taps, dilate_pack(0, 1), scale);
}

// The step from a valid nearness to a tap.
fn dilate_step(centre: f32, pixel: vec2i, offset: vec2i, size: vec2i, scale: DilateScale) -> f32 {
    let nearness = dilate_nearness(dilate_tap(pixel, offset, size), scale);
    return select(nearness, centre, nearness == DILATE_INVALID) - centre;
}

// The score of a tap under the default rule, for a pixel of valid depth: its jump, or its nearness.
fn dilate_score(pixel: vec2i, offset: vec2i, size: vec2i, scale: DilateScale) -> f32 {
    let nearness = dilate_nearness(dilate_tap(pixel, offset, size), scale);
    if !DILATE_BY_SLOPE || nearness == DILATE_INVALID {
        return nearness;
    }
    let centre = dilate_nearness(dilate_tap(pixel, vec2i(0), size), scale);
    let opposite = dilate_step(centre, pixel, -offset, size, scale);
    if offset.y <= 0 {
        return dilate_jump(nearness - centre, opposite);
    }
    return dilate_jump_down(nearness - centre, opposite, dilate_step(nearness, pixel, offset * vec2i(1, 2), size, scale));
}

// The greatest score by slope, or at most 0 if there is no jump. Opposite taps share their steps.
fn dilate_greatest_jump(pixel: vec2i, size: vec2i, scale: DilateScale) -> f32 {
    let centre = dilate_nearness(dilate_tap(pixel, vec2i(0), size), scale);
    var greatest = 0.0;
    for (var dy = 0; dy <= DILATE_RADIUS; dy++) {
        for (var dx = select(-DILATE_RADIUS, 1, dy == 0); dx <= DILATE_RADIUS; dx++) {
            let step = dilate_step(centre, pixel, vec2i(dx, dy), size, scale);
            let opposite = dilate_step(centre, pixel, -vec2i(dx, dy), size, scale);
            greatest = max(greatest, dilate_jump(opposite, step));
            // The step after it can only make a jump less.
            if dilate_jump(step, opposite) > greatest {
                greatest = max(greatest, dilate_score(pixel, vec2i(dx, dy), size, scale));
            }
        }
    }
    return greatest;
}

// The score that a tap must exceed to be in front of a pixel with this depth.
fn dilate_least_score(depth: f32, scale: DilateScale) -> f32 {
    let nearness = dilate_nearness(depth, scale);
    if DILATE_BY_SLOPE && nearness != DILATE_INVALID {
        return dilate_rounding(nearness, scale);
    }
    return dilate_bar(depth, scale.step, scale);
}

fn dilate_candidate(pixel: vec2i, offset: vec2i, size: vec2i, scale: DilateScale, known_only: bool) -> f32 {
    if known_only && !dilate_motion_is_known(dilate_clamp(pixel + offset, size)) {
        return DILATE_INVALID;
    }
    return dilate_score(pixel, offset, size, scale);
}

// Of the taps that are in front of the pixel and tie with the best, the closest; then the topmost,
// then the leftmost. With `known_only`, taps whose motion is not known are left out.
fn dilate_scan_default(pixel: vec2i, size: vec2i, scale: DilateScale, known_only: bool) -> i32 {
    let least = dilate_least_score(dilate_tap(pixel, vec2i(0), size), scale);
    if least == DILATE_F32_MAX {
        return 0;
    }
    var nearest = least;
    if DILATE_BY_SLOPE && !known_only {
        nearest = max(least, dilate_greatest_jump(pixel, size, scale));
    } else {
        for (var dy = -DILATE_RADIUS; dy <= DILATE_RADIUS; dy++) {
            for (var dx = -DILATE_RADIUS; dx <= DILATE_RADIUS; dx++) {
                nearest = max(nearest, dilate_candidate(pixel, vec2i(dx, dy), size, scale, known_only));
            }
        }
    }
    let bar = max(nearest * scale.tie, least);
    var offset = 0;
    if nearest > bar {
        var closest = 0x7fffffff;
        for (var dy = -DILATE_RADIUS; dy <= DILATE_RADIUS; dy++) {
            for (var dx = -DILATE_RADIUS; dx <= DILATE_RADIUS; dx++) {
                let squared = dx * dx + dy * dy;
                if squared < closest && dilate_candidate(pixel, vec2i(dx, dy), size, scale, known_only) > bar {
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
