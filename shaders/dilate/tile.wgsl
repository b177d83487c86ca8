// The compute pass, for any options. Each thread takes a short column of its workgroup's tile:
// neighbouring threads then touch neighbouring words whatever the pitch.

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
    var silhouettes = 0u;
    if UPSCALED {
        silhouettes = search_upscaled(corner, top, thread, &offsets);
    } else if dilate_is_3x3() {
        sky = scan_column(top, &offsets);
    } else {
        if DILATE_RULE == DILATE_D4R && DILATE_RADIUS == 2 {
            scan_wide_column(top, &offsets);
        } else {
            for (var i = 0; i < COLUMN; i++) {
                let pixel = top + vec2i(0, i);
                offsets[i] = clamp_offset(pixel, dilate_scan(pixel, params.depth_size, params.scale));
            }
        }
        for (var i = 0; i < COLUMN; i++) {
            let depth = dilate_tap(top, vec2i(0, i), params.depth_size);
            sky |= select(0u, 1u << u32(i), dilate_is_sky(depth, params.scale));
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
    // All loads are issued before the first is needed.
    var choices: array<Choice, COLUMN>;
    var is_clean = window_was_valid();
    for (var i = 0; i < COLUMN; i++) {
        choices[i] = gather(top + vec2i(0, i), offsets[i], (silhouettes & (1u << u32(i))) != 0u);
        // A renderer that writes no sky motion may leave NaN there.
        is_clean &= is_finite(choices[i].motion) | (SKY_MOTION & all(choices[i].source == top + vec2i(0, i)));
    }
    if DILATE_RULE != DILATE_DEFAULT || is_clean {
        for (var i = 0; i < COLUMN; i++) {
            if (!COPY_PADDING || i >= rows.x) && i < rows.y {
                emit(top + vec2i(0, i), choices[i]);
            }
        }
    } else {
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
