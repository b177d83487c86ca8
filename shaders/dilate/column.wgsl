// The offsets of a thread's column of pixels in tile.wgsl, with as much shared as the rule allows.

struct Column {
    offsets: array<i32, COLUMN>,
    motions: array<Motion, COLUMN>,
    // A bit for each pixel that `on_silhouette` holds for.
    silhouettes: u32,
}

fn bit_if(is_set: bool, index: i32) -> u32 {
    return select(0u, 1u << u32(index), is_set);
}

fn has_bit(bits: u32, index: i32) -> bool {
    return (bits & (1u << u32(index))) != 0u;
}

// The offsets of a column under the rule by slope at radius 1. Returns its sky as bits.
fn scan_column_by_slope(top: vec2i, offsets: ptr<function, array<i32, COLUMN>>) -> u32 {
    let columns = clamp(top.x + vec3i(-1, 0, 1), vec3i(0), vec3i(params.size.x - 1));
    var rows: array<vec3f, COLUMN + 3>;
    for (var i = 0; i < COLUMN + 3; i++) {
        let y = min(max(top.y + i - 1, 0), params.size.y - 1);
        rows[i] = vec3f(dilate_depth(vec2i(columns.x, y)), dilate_depth(vec2i(columns.y, y)), dilate_depth(vec2i(columns.z, y)));
    }
    var sky = 0u;
    for (var i = 0; i < COLUMN + 3; i++) {
        sky |= bit_if(window_is_sky(rows[i].y), i);
        rows[i] = vec3f(window_tap(rows[i].x), window_tap(rows[i].y), window_tap(rows[i].z));
    }
    for (var i = 0; i < COLUMN; i++) {
        let taps = DilateWindow(rows[i], rows[i + 1], rows[i + 2], rows[i + 3], 0.0);
        (*offsets)[i] = dilate_pick_by_slope(taps, dilate_pack(0, 1), params.scale);
    }
    if any(top <= vec2i(0)) || any(top + vec2i(1, COLUMN) >= params.size) {
        for (var i = 0; i < COLUMN; i++) {
            (*offsets)[i] = clamp_offset(top + vec2i(0, i), (*offsets)[i]);
        }
    }
    return (sky >> 1u) & ((1u << u32(COLUMN)) - 1u);
}

// The offsets of a column under another 3x3 rule, which loads each row once. Returns its sky as bits.
fn scan_column(top: vec2i, offsets: ptr<function, array<i32, COLUMN>>) -> u32 {
    var rows: array<vec3f, COLUMN + 2>;
    for (var i = 0; i < COLUMN + 2; i++) {
        let pixel = top + vec2i(0, i - 1);
        rows[i] = vec3f(dilate_depth(pixel - vec2i(1, 0)), dilate_depth(pixel), dilate_depth(pixel + vec2i(1, 0)));
    }
    if any(top <= vec2i(0)) || any(top + vec2i(1, COLUMN) >= params.size) {
        let columns = vec3u(top.x + vec3i(-1, 0, 1)) < vec3u(vec3i(params.size.x));
        for (var i = 0; i < COLUMN + 2; i++) {
            let is_inside = columns & vec3(u32(top.y + i - 1) < u32(params.size.y));
            rows[i] = select(vec3f(params.outside_depth), rows[i], is_inside);
        }
    }
    var sky = 0u;
    var nearest: array<f32, COLUMN + 2>;
    for (var i = 0; i < COLUMN + 2; i++) {
        sky |= select(0u, 1u << u32(i), window_is_sky(rows[i].y));
        rows[i] = vec3f(window_tap(rows[i].x), window_tap(rows[i].y), window_tap(rows[i].z));
        nearest[i] = max(max(rows[i].x, rows[i].y), rows[i].z);
    }
    for (var i = 0; i < COLUMN; i++) {
        let greatest = max(max(nearest[i], nearest[i + 1]), nearest[i + 2]);
        let taps = DilateWindow(rows[i], rows[i + 1], rows[i + 2], vec3f(), greatest);
        (*offsets)[i] = dilate_pick_3x3(taps, dilate_pack(0, 1), params.scale);
    }
    return (sky >> 1u) & ((1u << u32(COLUMN)) - 1u);
}

// The offsets of a column under d4r at radius 2. Its order of taps lets each row be scanned once.
fn scan_wide_column(top: vec2i, offsets: ptr<function, array<i32, COLUMN>>) {
    let size = params.depth_size;
    let scale = params.scale;
    // As bits, since a constant float must be finite.
    let minus_infinity = 0xff800000u;
    var rows: array<DilateBest, COLUMN + 4>;
    for (var i = 0; i < COLUMN + 4; i++) {
        var best = DilateBest(bitcast<f32>(minus_infinity), 0);
        for (var dx = -2; dx <= 2; dx++) {
            let depth = dilate_tap(top, vec2i(dx, i - 2), size);
            best = dilate_nearer(best, depth * scale.sign, dx);
        }
        rows[i] = best;
    }
    for (var i = 0; i < COLUMN; i++) {
        let centre = dilate_tap(top, vec2i(0, i), size);
        var best = dilate_start(centre * scale.sign, scale);
        for (var dy = -2; dy <= 2; dy++) {
            best = dilate_nearer(best, rows[i + 2 + dy].depth, dilate_pack(rows[i + 2 + dy].offset, dy));
        }
        (*offsets)[i] = clamp_offset(top + vec2i(0, i), best.offset);
    }
}

// When upscaled, searches once for each depth pixel under the tile, of which there are at most one
// more each way than the tile has. Returns the pixels of the column that are on a silhouette.
fn search_upscaled(corner: vec2i, top: vec2i, thread: u32, offsets: ptr<function, array<i32, COLUMN>>) -> u32 {
    let first = depth_pixel(corner);
    let count = depth_pixel(corner + vec2i(TILE_WIDTH, TILE_HEIGHT) - 1) - first + 1;
    for (var job = i32(thread); job < count.x * count.y; job += THREADS) {
        let at = vec2i(job % count.x, job / count.x);
        let offset = clamp_offset(first + at, dilate_search(first + at, params.depth_size, params.scale));
        sh_table[at.y][at.x] = 2 * offset + i32(on_silhouette(first + at));
    }
    workgroupBarrier();
    var silhouettes = 0u;
    for (var i = 0; i < COLUMN; i++) {
        let at = depth_pixel(top + vec2i(0, i)) - first;
        let found = sh_table[at.y][at.x];
        (*offsets)[i] = found >> 1u;
        silhouettes |= u32(found & 1) << u32(i);
    }
    return silhouettes;
}
