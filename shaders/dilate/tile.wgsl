// The compute pass, for any options. Each thread takes a short column of its workgroup's tile:
// neighbouring threads then touch neighbouring words whatever the pitch.

fn window_row(depth: vec3f) -> vec3f {
    return vec3f(window_tap(depth.x), window_tap(depth.y), window_tap(depth.z));
}

// The offsets of a column under a 3x3 rule, which loads each row once. Returns its sky as bits.
fn scan_column(top: vec2i, offsets: ptr<function, array<i32, COLUMN>>) -> u32 {
    let size = params.depth_size;
    var rows: array<vec3f, COLUMN + 2>;
    var nearest: array<f32, COLUMN + 2>;
    var sky = 0u;
    for (var i = 0; i < COLUMN + 2; i++) {
        let y = i - 1;
        let depth = vec3f(
            dilate_tap(top, vec2i(-1, y), size),
            dilate_tap(top, vec2i(0, y), size),
            dilate_tap(top, vec2i(1, y), size),
        );
        rows[i] = window_row(depth);
        nearest[i] = max(max(rows[i].x, rows[i].y), rows[i].z);
        sky |= select(0u, 1u << u32(i), window_is_sky(depth.y));
    }
    for (var i = 0; i < COLUMN; i++) {
        let down = f32(dilate_pack(0, 1));
        let steps = Steps(select(0.0, -1.0, top.x > 0), 1.0, select(0.0, -down, top.y + i > 0), down);
        let taps = Window(rows[i], rows[i + 1], rows[i + 2], max(max(nearest[i], nearest[i + 1]), nearest[i + 2]));
        (*offsets)[i] = pick(taps, steps);
    }
    return (sky >> 1u) & ((1u << u32(COLUMN)) - 1u);
}

@compute @workgroup_size(TILE_WIDTH, TILE_HEIGHT / COLUMN)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let corner = params.corner + vec2i(group.xy) * vec2i(TILE_WIDTH, TILE_HEIGHT);
    let in_tile = vec2i(local.xy) * vec2i(1, COLUMN);
    let top = corner + in_tile;
    start_sky_fill(thread);

    var offsets: array<i32, COLUMN>;
    var sky = 0u;
    if has_window() {
        sky = scan_column(top, &offsets);
    } else if !UPSCALED {
        for (var i = 0; i < COLUMN; i++) {
            let pixel = top + vec2i(0, i);
            offsets[i] = clamp_offset(pixel, dilate_scan(pixel, params.depth_size, params.scale));
            sky |= select(0u, 1u << u32(i), dilate_is_sky(dilate_tap(pixel, vec2i(0), params.depth_size), params.scale));
        }
    }
    let has_donors = find_donors(corner, thread, sky != 0u);
    if has_donors && sky != 0u {
        for (var i = 0; i < COLUMN; i++) {
            let key = select(DILATE_NO_DONOR, donor_key(in_tile + vec2i(0, i)), (sky & (1u << u32(i))) != 0u);
            offsets[i] = dilate_donor_offset(key, offsets[i]);
        }
    }

    // The rows of the column that are to be written.
    let rows = vec2i(-top.y, select(0, min(params.end.y, params.size.y) - top.y, u32(top.x) < u32(params.size.x)));
    var is_done = false;
    if !UPSCALED {
        // All loads are issued before the first is needed.
        var choices: array<Choice, COLUMN>;
        is_done = window_was_valid();
        for (var i = 0; i < COLUMN; i++) {
            choices[i] = gather(top + vec2i(0, i), offsets[i], false);
            is_done &= DILATE_RULE != DILATE_DEFAULT || is_finite(choices[i].motion) || (SKY_MOTION && offsets[i] == 0);
        }
        if is_done {
            for (var i = 0; i < COLUMN; i++) {
                if (!COPY_PADDING || i >= rows.x) && i < rows.y {
                    emit(top + vec2i(0, i), choices[i]);
                }
            }
        }
    }
    if !is_done {
        for (var i = max(rows.x, 0); i < min(rows.y, COLUMN); i++) {
            let pixel = top + vec2i(0, i);
            emit(pixel, gather_checked(pixel, search_in_tile(corner, in_tile + vec2i(0, i), has_donors)));
        }
    }
    if COPY_PADDING && (rows.x > 0 || rows.y < COLUMN) {
        copy_padding(top);
    }
    finish_extras(corner, thread);
}

fn emit(pixel: vec2i, choice: Choice) {
    let motion = final_motion(pixel, choice);
    store_motion(pixel, motion);
    emit_extras(pixel, choice, decode_motion(motion));
}

fn copy_padding(top: vec2i) {
    for (var pixel = top; pixel.y < top.y + COLUMN; pixel.y++) {
        if !in_image(pixel) && all(pixel >= params.begin) && all(pixel < params.end) && in_allocation(pixel) {
            store_motion(pixel, load_motion(pixel));
        }
    }
}
