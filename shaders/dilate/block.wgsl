// The compute pass for the common case: a 3x3 rule, motion as the only output, and buffers whose
// rows start on a multiple of four pixels. Each thread takes 4x2 pixels with vector loads and
// stores. The pass is bound by its instructions and not by memory, and this saves a tenth of them.

@group(0) @binding(3) var<storage, read_write> out_motion: array<FourMotions>;
// The same memory as `in_depth`.
@group(0) @binding(9) var<storage, read> in_four_depths: array<vec4f>;

const BLOCK = vec2i(4, 2);

// Four taps of a row, with those to their left and right.
struct Strip {
    left: f32,
    middle: vec4f,
    right: f32,
    is_sky: vec4<bool>,
}

fn load_strip(first: vec2i) -> Strip {
    let last = params.size - 1;
    let at = vec2i(min(first.x, last.x & ~3), clamp(first.y, 0, last.y));
    var depth = in_four_depths[element(params.places[DEPTH], at) / 4u];
    let left = dilate_depth(vec2i(max(at.x - 1, 0), at.y));
    let right = dilate_depth(vec2i(min(at.x + 4, last.x), at.y));
    // Where the image ends within the four, `right` is its last pixel.
    depth = select(depth, vec4f(right), vec4(false, at.x + vec3i(1, 2, 3) > vec3i(last.x)));
    return Strip(
        window_tap(left),
        vec4f(window_tap(depth.x), window_tap(depth.y), window_tap(depth.z), window_tap(depth.w)),
        window_tap(right),
        vec4(window_is_sky(depth.x), window_is_sky(depth.y), window_is_sky(depth.z), window_is_sky(depth.w)),
    );
}

fn nearer(a: Strip, b: Strip) -> Strip {
    return Strip(max(a.left, b.left), max(a.middle, b.middle), max(a.right, b.right), a.is_sky);
}

// The elements from each of four pixels to its source. `columns` is the nearest of the three rows.
fn scan_strip(first: vec2i, a: Strip, b: Strip, c: Strip, columns: Strip) -> vec4i {
    let pairs = max(columns.middle.xz, columns.middle.yw);
    let nearest = max(pairs.xxyy, vec4f(columns.left, columns.middle.zy, columns.right));
    let x = Window(vec3f(a.left, a.middle.xy), vec3f(b.left, b.middle.xy), vec3f(c.left, c.middle.xy), nearest.x);
    let y = Window(a.middle.xyz, b.middle.xyz, c.middle.xyz, nearest.y);
    let z = Window(a.middle.yzw, b.middle.yzw, c.middle.yzw, nearest.z);
    let w = Window(vec3f(a.middle.zw, a.right), vec3f(b.middle.zw, b.right), vec3f(c.middle.zw, c.right), nearest.w);
    let stride = f32(params.places[MOTION].stride);
    let steps = Steps(-1.0, 1.0, select(0.0, -stride, first.y > 0), stride);
    let first_steps = Steps(select(0.0, -1.0, first.x > 0), 1.0, steps.up, stride);
    return vec4i(pick(x, first_steps), pick(y, steps), pick(z, steps), pick(w, steps));
}

fn gather_strip(first: vec2i, steps: vec4i) -> array<Motion, 4> {
    let sources = element(params.places[MOTION], first) + vec4u(0u, 1u, 2u, 3u) + vec4u(steps);
    return array<Motion, 4>(in_motion[sources.x], in_motion[sources.y], in_motion[sources.z], in_motion[sources.w]);
}

fn fill_strip(in_tile: vec2i, is_sky: vec4<bool>, steps: vec4i) -> vec4i {
    if !any(is_sky) {
        return steps;
    }
    let keys = donor_keys(in_tile);
    let dx = ((keys >> vec4u(8u)) & vec4i(0xff)) - DILATE_SKY_REACH;
    let dy = (keys & vec4i(0xff)) - DILATE_SKY_REACH;
    return select(steps, dy * i32(params.places[MOTION].stride) + dx, is_sky & (keys < vec4i(DILATE_NO_DONOR)));
}

fn strip_is_finite(motion: array<Motion, 4>) -> bool {
    return has_no_carry(carry(motion[0]) | carry(motion[1]) | carry(motion[2]) | carry(motion[3]));
}

fn store_strip(first: vec2i, motion: array<Motion, 4>) {
    let index = element(params.places[OUT], first) / 4u;
    let count = params.size.x - first.x;
    if first.y >= params.end.y || count <= 0 {
        return;
    }
    if count >= 4 {
        out_motion[index] = join_motions(motion);
    } else {
        let old = split_motions(out_motion[index]);
        let kept = array<Motion, 4>(motion[0], select(old[1], motion[1], count > 1), select(old[2], motion[2], count > 2), old[3]);
        out_motion[index] = join_motions(kept);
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

    let strips = array(load_strip(upper - down), load_strip(upper), load_strip(upper + down), load_strip(upper + 2 * down));
    let own_rows = nearer(strips[1], strips[2]);
    let upper_steps = scan_strip(upper, strips[0], strips[1], strips[2], nearer(own_rows, strips[0]));
    let lower_steps = scan_strip(upper + down, strips[1], strips[2], strips[3], nearer(own_rows, strips[3]));
    var upper_motion = gather_strip(upper, upper_steps);
    var lower_motion = gather_strip(upper + down, lower_steps);

    let has_sky = any(strips[1].is_sky | strips[2].is_sky);
    let has_donors = find_donors(corner, thread, has_sky);
    if has_donors && has_sky {
        upper_motion = gather_strip(upper, fill_strip(in_tile, strips[1].is_sky, upper_steps));
        lower_motion = gather_strip(upper + down, fill_strip(in_tile + down, strips[2].is_sky, lower_steps));
    }

    let holds = DILATE_RULE != DILATE_DEFAULT || (strip_is_finite(upper_motion) & strip_is_finite(lower_motion));
    if !(holds & window_was_valid()) {
        for (var i = 0; i < COLUMN; i++) {
            let inside = min(in_tile + vec2i(i % BLOCK.x, i / BLOCK.x), params.size - 1 - corner);
            let motion = gather_checked(corner + inside, search_in_tile(corner, inside, has_donors)).motion;
            // Shifting keeps the arrays in registers, where an index would not.
            upper_motion = array<Motion, 4>(upper_motion[1], upper_motion[2], upper_motion[3], lower_motion[0]);
            lower_motion = array<Motion, 4>(lower_motion[1], lower_motion[2], lower_motion[3], motion);
        }
    }
    store_strip(upper, upper_motion);
    store_strip(upper + down, lower_motion);
}
