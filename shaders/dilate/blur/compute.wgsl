// The gather as a compute shader. A workgroup takes one tile, so its threads branch together.

// Pixels for each thread. A still tile is a copy, which needs this many loads in flight.
const ROWS = 4;

@compute @workgroup_size(TILE, TILE / ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let top = vec2i(group.xy) * TILE + vec2i(local.xy) + vec2i(0, params.rows.x);
    let end = vec2i(params.size.x, params.rows.y);
    let down = vec2i(0, TILE / ROWS);
    let tile = tile_at(top);
    if tile.w == 0u {
        var colours: array<Colour, ROWS>;
        for (var i = 0; i < ROWS; i++) {
            colours[i] = load_colour(top + i * down);
        }
        for (var i = 0; i < ROWS; i++) {
            if all(top + i * down < end) {
                store_colour(top + i * down, colours[i]);
            }
        }
        return;
    }
    for (var pixel = top; all(pixel < min(end, top + TILE)); pixel += down) {
        store_colour(pixel, blurred(pixel, tile));
    }
}
