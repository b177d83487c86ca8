// The compute pass for the common case: a 3x3 rule, motion as the only output, and buffers whose
// rows start on a multiple of four pixels. Each thread takes 4x2 pixels with vector loads and
// stores, which takes fewer instructions than tile.wgsl.

@group(0) @binding(3) var<storage, read_write> out_motion: array<FourMotions>;
// The same memory as `in_depth`.
@group(0) @binding(12) var<storage, read> in_four_depths: array<vec4f>;

const BLOCK = vec2i(4, 2);

// Four values of a row, with those to their left and right.
struct Strip {
    left: f32,
    middle: vec4f,
    right: f32,
}

// `index` is the element of the first of the four. Loads out of bounds are harmless.
fn load_strip(index: u32) -> Strip {
    return Strip(in_depth[index - 1u], in_four_depths[index / 4u], in_depth[index + 4u]);
}

fn cut_strip(strip: Strip, first: vec2i) -> Strip {
    let is_inside = vec4(in_image(first)) & (vec4i(0, 1, 2, 3) < vec4i(params.size.x - first.x));
    return Strip(
        select(params.outside_depth, strip.left, in_image(first - vec2i(1, 0))),
        select(vec4f(params.outside_depth), strip.middle, is_inside),
        select(params.outside_depth, strip.right, in_image(first + vec2i(4, 0))),
    );
}

// Repeats the image's last column, for a strip whose row is inside.
fn extend_strip(strip: Strip, x: i32) -> Strip {
    let count = params.size.x - x;
    var four = strip.middle;
    four.y = select(four.x, four.y, count > 1);
    four.z = select(four.y, four.z, count > 2);
    four.w = select(four.z, four.w, count > 3);
    return Strip(select(four.x, strip.left, x > 0), four, select(four.w, strip.right, count > 4));
}

// Steps of `scan_strip`, cut to the image.
fn clamp_steps(steps: vec4i, first: vec2i) -> vec4i {
    let stride = i32(params.places[MOTION].stride);
    let dy = vec4i(steps > vec4i(1)) - vec4i(steps < vec4i(-1));
    let x = first.x + vec4i(0, 1, 2, 3);
    let dx = clamp(x + steps - dy * stride, vec4i(0), vec4i(params.size.x - 1)) - x;
    return (clamp(first.y + dy, vec4i(0), vec4i(params.size.y - 1)) - first.y) * stride + dx;
}

fn strip_taps(depth: Strip) -> Strip {
    let four = depth.middle;
    let taps = vec4f(window_tap(four.x), window_tap(four.y), window_tap(four.z), window_tap(four.w));
    return Strip(window_tap(depth.left), taps, window_tap(depth.right));
}

fn four_are_sky(depth: vec4f) -> vec4<bool> {
    return vec4(window_is_sky(depth.x), window_is_sky(depth.y), window_is_sky(depth.z), window_is_sky(depth.w));
}

fn nearer(a: Strip, b: Strip) -> Strip {
    return Strip(max(a.left, b.left), max(a.middle, b.middle), max(a.right, b.right));
}

// The taps of one of the four pixels.
fn around(strip: Strip, lane: i32) -> vec3f {
    let taps = array(vec3f(strip.left, strip.middle.xy), strip.middle.xyz, strip.middle.yzw, vec3f(strip.middle.zw, strip.right));
    return taps[lane];
}

fn pick(a: Strip, b: Strip, c: Strip, d: Strip, nearest: vec4f, lane: i32) -> i32 {
    let taps = DilateWindow(around(a, lane), around(b, lane), around(c, lane), around(d, lane), nearest[lane]);
    return dilate_pick_3x3(taps, i32(params.places[MOTION].stride), params.scale);
}

// The elements from each of the four pixels of `b` to its source. `columns` is the nearest of the
// first three rows.
fn scan_strip(a: Strip, b: Strip, c: Strip, d: Strip, columns: Strip) -> vec4i {
    let pairs = max(columns.middle.xz, columns.middle.yw);
    let nearest = max(pairs.xxyy, vec4f(columns.left, columns.middle.zy, columns.right));
    return vec4i(pick(a, b, c, d, nearest, 0), pick(a, b, c, d, nearest, 1), pick(a, b, c, d, nearest, 2), pick(a, b, c, d, nearest, 3));
}

fn gather_strip(first: vec2i, steps: vec4i) -> array<Motion, 4> {
    let sources = element(params.places[MOTION], first) + vec4u(0u, 1u, 2u, 3u) + vec4u(steps);
    return array<Motion, 4>(in_motion[sources.x], in_motion[sources.y], in_motion[sources.z], in_motion[sources.w]);
}

fn fill_strip(corner: vec2i, in_tile: vec2i, scanned: array<Motion, 4>) -> array<Motion, 4> {
    let first = corner + in_tile;
    let is_sky = four_are_sky(in_four_depths[element(params.places[DEPTH], first) / 4u]);
    let keys = donor_keys(in_tile);
    let is_filled = is_sky & (keys < vec4i(DILATE_NO_DONOR));
    let dx = ((keys >> vec4u(8u)) & vec4i(0xff)) - DILATE_SKY_REACH;
    let dy = (keys & vec4i(0xff)) - DILATE_SKY_REACH;
    let donated = gather_strip(first, select(vec4i(0), dy * i32(params.places[MOTION].stride) + dx, is_filled));
    return array<Motion, 4>(
        select(scanned[0], donated[0], is_filled.x),
        select(scanned[1], donated[1], is_filled.y),
        select(scanned[2], donated[2], is_filled.z),
        select(scanned[3], donated[3], is_filled.w),
    );
}

fn strip_carries(motion: array<Motion, 4>) -> u32 {
    return carry(motion[0]) | carry(motion[1]) | carry(motion[2]) | carry(motion[3]);
}

// Stores those of four pixels that are to be written.
fn store_part(first: vec2i, motion: array<Motion, 4>) {
    let index = element(params.places[OUT], first) / 4u;
    let count = params.size.x - first.x;
    if first.y < params.end.y && count > 0 {
        let old = split_motions(out_motion[index]);
        out_motion[index] = join_motions(array<Motion, 4>(
            motion[0],
            select(old[1], motion[1], count > 1),
            select(old[2], motion[2], count > 2),
            select(old[3], motion[3], count > 3),
        ));
    }
}

fn store_block(upper: vec2i, upper_motion: array<Motion, 4>, lower_motion: array<Motion, 4>) {
    if all(upper + BLOCK <= params.end) {
        out_motion[element(params.places[OUT], upper) / 4u] = join_motions(upper_motion);
        out_motion[element(params.places[OUT], upper + vec2i(0, 1)) / 4u] = join_motions(lower_motion);
    } else {
        store_part(upper, upper_motion);
        store_part(upper + vec2i(0, 1), lower_motion);
    }
}

@compute @workgroup_size(TILE_WIDTH / BLOCK.x, TILE_HEIGHT / BLOCK.y)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let corner = params.corner + vec2i(group.xy) * vec2i(TILE_WIDTH, TILE_HEIGHT);
    let in_tile = vec2i(local.xy) * BLOCK;
    let upper = corner + in_tile;
    let down = vec2i(0, 1);
    start_sky_fill(thread);

    let index = element(params.places[DEPTH], upper);
    let stride = params.places[DEPTH].stride;
    // The rule by slope reads a row more, and repeats the image's edges.
    let below = vec3u(select(vec3i(1, 2, 3), min(vec3i(1, 2, 3), vec3i(params.size.y - 1 - upper.y)), DILATE_BY_SLOPE));
    var depth = array(
        load_strip(index - select(stride, 0u, DILATE_BY_SLOPE && upper.y == 0)),
        load_strip(index),
        load_strip(index + below.x * stride),
        load_strip(index + below.y * stride),
        Strip(),
    );
    if DILATE_BY_SLOPE {
        depth[4] = load_strip(index + below.z * stride);
    }
    let is_at_edge = any(upper == vec2i(0)) || any(upper + BLOCK >= params.size);
    if is_at_edge && DILATE_BY_SLOPE {
        depth = array(
            extend_strip(depth[0], upper.x),
            extend_strip(depth[1], upper.x),
            extend_strip(depth[2], upper.x),
            extend_strip(depth[3], upper.x),
            extend_strip(depth[4], upper.x),
        );
    } else if is_at_edge {
        depth = array(
            cut_strip(depth[0], upper - down),
            cut_strip(depth[1], upper),
            cut_strip(depth[2], upper + down),
            cut_strip(depth[3], upper + 2 * down),
            Strip(),
        );
    }
    let taps = array(strip_taps(depth[0]), strip_taps(depth[1]), strip_taps(depth[2]), strip_taps(depth[3]));
    var further = Strip();
    if DILATE_BY_SLOPE {
        further = strip_taps(depth[4]);
    }
    let own_rows = nearer(taps[1], taps[2]);
    var upper_steps = scan_strip(taps[0], taps[1], taps[2], taps[3], nearer(own_rows, taps[0]));
    var lower_steps = scan_strip(taps[1], taps[2], taps[3], further, nearer(own_rows, taps[3]));
    if is_at_edge && DILATE_BY_SLOPE {
        upper_steps = clamp_steps(upper_steps, upper);
        lower_steps = clamp_steps(lower_steps, upper + down);
    }
    var upper_motion = gather_strip(upper, upper_steps);
    var lower_motion = gather_strip(upper + down, lower_steps);
    // Stored before anything waits for the workgroup. The rare cases below store again.
    store_block(upper, upper_motion, lower_motion);

    let has_sky = any(four_are_sky(depth[1].middle) | four_are_sky(depth[2].middle));
    let has_donors = find_donors(corner, thread, has_sky);
    if has_donors && has_sky {
        upper_motion = fill_strip(corner, in_tile, upper_motion);
        lower_motion = fill_strip(corner, in_tile + down, lower_motion);
        store_block(upper, upper_motion, lower_motion);
    }

    let is_clean = has_no_carry(strip_carries(upper_motion) | strip_carries(lower_motion));
    if DILATE_RULE == DILATE_DEFAULT && !(is_clean & window_was_valid()) {
        for (var i = 0; i < COLUMN; i++) {
            let inside = min(in_tile + vec2i(i % BLOCK.x, i / BLOCK.x), params.size - 1 - corner);
            let motion = gather_checked(corner + inside, search_in_tile(corner, inside, has_donors)).motion;
            // Shifting keeps the arrays in registers, where an index would not.
            upper_motion = array<Motion, 4>(upper_motion[1], upper_motion[2], upper_motion[3], lower_motion[0]);
            lower_motion = array<Motion, 4>(lower_motion[1], lower_motion[2], lower_motion[3], motion);
        }
        store_block(upper, upper_motion, lower_motion);
    }
}
