// A thread for each line widens its draw's rows to hold it. A thin diagonal then has a few cells a row, not a box of them.

@group(0) @binding(4) var<storage, read_write> rows: array<array<atomic<u32>, 4>>;

fn visit(tile: vec2i, segment: vec2u, needed: bool) {
    let row = row_index(tile);
    let column = u32(clamp(tile.x, unpack_tile(place.low).x, unpack_tile(place.high).x - 1));
    // Most lines change nothing, and loads of one word do not queue as its updates do.
    let known = vec2u(atomicLoad(&rows[row][0]), atomicLoad(&rows[row][1]));
    if column < known.x {
        atomicMin(&rows[row][0], column);
    }
    if column > known.y {
        atomicMax(&rows[row][1], column);
    }
}

fn cross_top(tile: vec2i, winding: i32) {}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = item_index(group, groups, local);
    if index < filled(LINES, CELLS) {
        load_line(index);
        if (place.first_row & PLACE_DENSE) == 0u {
            walk();
        }
    }
}
