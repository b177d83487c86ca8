// The optional outputs: dilated depth, source offset, disocclusion and each tile's greatest velocity.

// The smallest tiles of the maximum velocity are a column high.
const MOST_TILES = TILE_WIDTH * TILE_HEIGHT / (COLUMN * COLUMN);

// For each tile, the greatest `rank` so far.
var<workgroup> sh_fastest: array<array<atomic<u32>, 3>, MOST_TILES>;

// Orders velocities by speed and then by their bits, so that the order of visiting plays no part.
fn rank(velocity: vec2f) -> vec3u {
    // The twin rounds both squares. A zero that the compiler cannot see keeps the sum unfused.
    let squares = bitcast<vec2f>(bitcast<vec2u>(velocity * velocity) | vec2u(params.zero));
    return vec3u(bitcast<u32>(squares.x + squares.y), bitcast<vec2u>(velocity));
}

fn faster(a: vec3u, b: vec3u) -> vec3u {
    return select(a, b, (b.x > a.x) | ((b.x == a.x) & ((b.y > a.y) | ((b.y == a.y) & (b.z > a.z)))));
}

// Call first, while nothing waits for memory.
fn start_extras(thread: u32) {
    if HAS_OUT_TILE_MAX {
        if thread < 3u * u32(MOST_TILES) {
            atomicStore(&sh_fastest[thread / 3u][thread % 3u], 0u);
        }
        workgroupBarrier();
    }
}

// `rows` has a bit for each pixel of the column that is to be written.
fn write_mask(top: vec2i, rows: u32, column: ptr<function, Column>, depths: ptr<function, array<f32, COLUMN>>) {
    var history: array<f32, COLUMN>;
    var lost = 0u;
    var bound = 0u;
    for (var i = 0; i < COLUMN; i++) {
        let cell = history_cell(top + vec2i(0, i), (*column).motions[i]);
        history[i] = load_history(vec2i(max(cell.x, 0), cell.y));
        lost |= bit_if(cell.x < 0, i);
        bound |= bit_if(history_is_bound(cell), i);
    }
    var behind = 0u;
    for (var i = 0; i < COLUMN; i++) {
        behind |= bit_if(history[i] > dilate_bar((*depths)[i], params.disocclusion_step, params.scale), i);
    }
    // One copy of the test serves every pixel that needs it. Selecting keeps the arrays in registers.
    for (var left = select(behind & rows & bound & ~lost, 0u, HAS_IN_PREVIOUS_DEPTH); left != 0u; left &= left - 1u) {
        let row = i32(firstTrailingBit(left));
        var cover = 0.0;
        var offset = 0;
        for (var i = 0; i < COLUMN; i++) {
            cover = select(cover, history[i], i == row);
            offset = select(offset, (*column).offsets[i], i == row);
        }
        behind ^= bit_if(!is_another_surface(depth_pixel(top + vec2i(0, row)) + dilate_unpack(offset), cover), row);
    }
    for (var i = 0; i < COLUMN; i++) {
        if has_bit(rows & bound, i) {
            store_mask(top + vec2i(0, i), f32(has_bit(lost | behind, i)));
        }
    }
}

fn write_tile_max(top: vec2i, rows: u32, in_tile: vec2i, column: ptr<function, Column>) {
    var own = vec3u(0u);
    for (var i = 0; i < COLUMN; i++) {
        own = faster(own, rank(select(vec2f(0.0), in_pixels((*column).motions[i]), has_bit(rows, i))));
    }
    let tile = vec2u(in_tile) >> vec2u(params.tile_shift);
    let fastest = &sh_fastest[tile.y * u32(TILE_WIDTH / COLUMN) + tile.x];
    // Each round settles one word among the threads that tied in the rounds before.
    var is_best = own.x != 0u;
    for (var word = 0; word < 3; word++) {
        if is_best {
            atomicMax(&(*fastest)[word], own[word]);
        }
        workgroupBarrier();
        is_best &= atomicLoad(&(*fastest)[word]) == own[word];
    }
    if all(tile << vec2u(params.tile_shift) == vec2u(in_tile)) && has_bit(rows, 0) {
        let velocity = bitcast<vec2f>(vec2u(atomicLoad(&(*fastest)[1]), atomicLoad(&(*fastest)[2])));
        store_tile_max(top >> vec2u(params.tile_shift), velocity);
    }
}

fn write_extras(top: vec2i, rows: u32, in_tile: vec2i, column: ptr<function, Column>) {
    var depths: array<f32, COLUMN>;
    if HAS_OUT_DEPTH || HAS_OUT_MASK {
        for (var i = 0; i < COLUMN; i++) {
            depths[i] = dilate_depth(depth_pixel(top + vec2i(0, i)) + dilate_unpack((*column).offsets[i]));
        }
    }
    if HAS_OUT_MASK {
        write_mask(top, rows, column, &depths);
    }
    if HAS_OUT_DEPTH || HAS_OUT_OFFSET {
        for (var i = 0; i < COLUMN; i++) {
            let pixel = top + vec2i(0, i);
            if has_bit(rows, i) {
                store_depth(pixel, depths[i]);
                store_offset(pixel, source_of(pixel, (*column).offsets[i], has_bit((*column).silhouettes, i)) - pixel);
            }
        }
    }
    if HAS_OUT_TILE_MAX {
        write_tile_max(top, rows, in_tile, column);
    }
}
