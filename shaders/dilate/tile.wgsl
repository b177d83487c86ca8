// The compute pass. A workgroup takes a tile, and each thread a short column of it: neighbouring
// threads then touch neighbouring words whatever the pitch, and a column's pixels share their taps.

const TILE_WIDTH = 64;
const TILE_HEIGHT = 32;
const COLUMN = 8;
const THREADS = TILE_WIDTH * TILE_HEIGHT / COLUMN;

@compute @workgroup_size(TILE_WIDTH, TILE_HEIGHT / COLUMN)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let corner = params.corner + vec2i(group.xy) * vec2i(TILE_WIDTH, TILE_HEIGHT);
    let in_tile = vec2i(local.xy) * vec2i(1, COLUMN);
    let top = corner + in_tile;

    var offsets: array<i32, COLUMN>;
    if UPSCALED {
        for (var i = 0; i < COLUMN; i++) {
            offsets[i] = dilate_search(depth_pixel(top + vec2i(0, i)), params.depth_size, params.scale);
        }
    } else {
        var sky = 0u;
        for (var i = 0; i < COLUMN; i++) {
            let pixel = top + vec2i(0, i);
            offsets[i] = dilate_scan(pixel, params.depth_size, params.scale);
            sky |= u32(dilate_is_sky(dilate_tap(pixel, vec2i(0), params.depth_size), params.scale)) << u32(i);
        }
        if DILATE_SKY != DILATE_SKY_OFF {
            fill_sky(corner, in_tile, i32(thread), sky, &offsets);
        }
    }

    // All loads are issued before the first is needed.
    var choices: array<Choice, COLUMN>;
    for (var i = 0; i < COLUMN; i++) {
        choices[i] = gather(top + vec2i(0, i), offsets[i], true);
    }
    var spoilt = 0u;
    for (var i = 0; i < COLUMN; i++) {
        let pixel = top + vec2i(0, i);
        if pixel.y < params.end.y && in_image(pixel) {
            if is_spoilt(pixel, choices[i]) {
                spoilt |= 1u << u32(i);
            } else {
                emit(pixel, choices[i]);
            }
        } else if COPY_PADDING && all(pixel >= params.begin) && all(pixel < params.end) && in_allocation(pixel) {
            store_motion(pixel, load_motion(pixel));
        }
    }
    for (; spoilt != 0u; spoilt &= spoilt - 1u) {
        let pixel = top + vec2i(0, i32(firstTrailingBit(spoilt)));
        emit(pixel, choose_again(pixel));
    }
    finish_extras(corner, thread);
}

fn emit(pixel: vec2i, choice: Choice) {
    let motion = final_motion(pixel, choice);
    store_motion(pixel, motion);
    emit_extras(pixel, choice, decode_motion(motion));
}
