// A thread for each line counts its segments in each cell, and adds its crossings to the cells' winding numbers.

@group(0) @binding(4) var<storage> rows: array<Row>;
@group(0) @binding(5) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(6) var<storage, read_write> cells: array<array<atomic<u32>, 4>>;

fn visit(tile: vec2i, segment: vec2u, needed: bool) {
    if needed {
        let row = rows[row_index(tile)];
        atomicAdd(&cells[row.first_cell + u32(tile.x) - row.low][1], 1u);
    }
}

fn cross_top(tile: vec2i, winding: i32) {
    let row = rows[row_index(tile)];
    let column = u32(max(tile.x + 1, i32(row.low)));
    if column <= row.high {
        atomicAdd(&cells[row.first_cell + column - row.low][0], u32(winding));
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = item_index(group, groups, local);
    // The tiles' lists are placed here too, which saves a dispatch.
    if index < frame.band_size.x * frame.band_size.y {
        tiles[index].first = allocate(COMMANDS, tiles[index].first);
    }
    if index < filled(LINES, COMMANDS) {
        load_line(index);
        walk();
    }
}
