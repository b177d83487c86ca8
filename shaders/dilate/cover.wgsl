// Rebuilds what covered each pixel of the previous frame: every depth sample goes back along its
// motion, and the nearest one keeps a cell. The cells start at zero.

@group(0) @binding(12) var<storage, read_write> in_cover: array<atomic<u32>>;

fn claim(cell: vec2i, key: u32) {
    if u32(cell.x) < u32(params.depth_size.x) && cell.y >= params.history_rows.x && cell.y < params.history_rows.y {
        atomicMax(&in_cover[element(params.places[HISTORY], cell)], key);
    }
}

// A change in travel between neighbours, unless it is so large that they are on two surfaces.
fn within_surface(change: vec2i) -> vec2i {
    return select(vec2i(0), change, abs(change) <= vec2i(CELL));
}

@compute @workgroup_size(TILE_WIDTH, TILE_HEIGHT / COLUMN)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let top = params.begin + vec2i(id.xy) * vec2i(1, COLUMN);
    var keys: array<u32, COLUMN>;
    var own: array<vec2i, COLUMN + 1>;
    var right: array<vec2i, COLUMN>;
    own[COLUMN] = travel_at(top + vec2i(0, COLUMN));
    for (var i = 0; i < COLUMN; i++) {
        let sample = top + vec2i(0, i);
        let nearness = dilate_nearness(dilate_depth(sample), params.scale);
        keys[i] = select(0u, cover_key(nearness), (nearness > params.scale.sky_level) & all(sample < params.end));
        own[i] = travel_at(sample);
        right[i] = travel_at(sample + vec2i(1, 0));
    }
    for (var i = 0; i < COLUMN; i++) {
        // A surface that was larger or turned takes more than a cell for each sample. Each reaches
        // all the way to the next, so that no crack opens where the stretch changes.
        let across = within_surface(right[i] - own[i]);
        let down = within_surface(own[i + 1] - own[i]);
        let stretch = max(vec2i(across.x, down.y), vec2i(0));
        let margin = min(abs(vec2i(down.x, across.y)), CELL - stretch) >> vec2u(1u);
        let first = top + vec2i(0, i) + in_cells(own[i] - margin);
        let last = top + vec2i(0, i) + in_cells(own[i] + stretch + margin);
        if keys[i] != 0u {
            claim(first, keys[i]);
            if last.x != first.x {
                claim(vec2i(last.x, first.y), keys[i]);
            }
            if last.y != first.y {
                claim(vec2i(first.x, last.y), keys[i]);
            }
            if all(last != first) {
                claim(last, keys[i]);
            }
        }
    }
}
