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
    start_extras(thread);

    var offsets: array<i32, COLUMN>;
    var sky = 0u;
    var silhouettes = 0u;
    if UPSCALED {
        silhouettes = search_upscaled(corner, top, thread, &offsets);
    } else if dilate_is_3x3() && DILATE_BY_SLOPE {
        sky = scan_column_by_slope(top, &offsets);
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

    // All loads are issued before the first is needed.
    var column = Column(offsets, array<Motion, COLUMN>(), silhouettes);
    var is_clean = window_was_valid();
    for (var i = 0; i < COLUMN; i++) {
        let choice = gather(top + vec2i(0, i), offsets[i], has_bit(silhouettes, i));
        column.motions[i] = choice.motion;
        // A renderer that writes no sky motion may leave NaN there.
        is_clean &= is_known(choice.motion) | (SKY_MOTION & all(choice.source == top + vec2i(0, i)));
    }
    if DILATE_RULE == DILATE_DEFAULT && !is_clean {
        choose_again(corner, in_tile, has_donors, &column);
    }

    // A bit for each row of the column that is to be written.
    let span = vec2u(clamp(vec2i(0, min(params.end.y, params.size.y)) - top.y, vec2i(0), vec2i(COLUMN)));
    let rows = select(0u, ((1u << span.y) - 1u) & ~((1u << span.x) - 1u), u32(top.x) < u32(params.size.x));
    for (var i = 0; i < COLUMN; i++) {
        let pixel = top + vec2i(0, i);
        column.motions[i] = final_motion(pixel, depth_pixel(pixel) + dilate_unpack(column.offsets[i]), column.motions[i]);
        if has_bit(rows, i) {
            store_motion(pixel, column.motions[i]);
        }
    }
    if COPY_PADDING && rows != (1u << u32(COLUMN)) - 1u {
        copy_padding(top);
    }
    write_extras(top, rows, in_tile, &column);
}

// For a thread that met invalid depth or unknown motion.
fn choose_again(corner: vec2i, in_tile: vec2i, has_donors: bool, column: ptr<function, Column>) {
    (*column).silhouettes = 0u;
    for (var row = 0; row < COLUMN; row++) {
        let pixel = corner + in_tile + vec2i(0, row);
        let choice = gather_checked(pixel, search_in_tile(corner, in_tile + vec2i(0, row), has_donors));
        // Shifting keeps the arrays in registers, where an index would not.
        for (var i = 1; i < COLUMN; i++) {
            (*column).offsets[i - 1] = (*column).offsets[i];
            (*column).motions[i - 1] = (*column).motions[i];
        }
        let offset = choice.sample - depth_pixel(pixel);
        (*column).offsets[COLUMN - 1] = dilate_pack(offset.x, offset.y);
        (*column).motions[COLUMN - 1] = choice.motion;
        (*column).silhouettes |= bit_if(any(choice.source != pixel), row);
    }
}

// The last row of a buffer may be cut short.
fn in_allocation(pixel: vec2i) -> bool {
    return !OUT_IS_BUFFER
        || (element(params.places[MOTION], pixel) < params.places[MOTION].len && element(params.places[OUT], pixel) < params.places[OUT].len);
}

fn copy_padding(top: vec2i) {
    for (var pixel = top; pixel.y < top.y + COLUMN; pixel.y++) {
        if !in_image(pixel) && all(pixel >= params.begin) && all(pixel < params.end) && in_allocation(pixel) {
            store_motion(pixel, load_motion(pixel));
        }
    }
}
