// A thread for each line writes its segments to their cells. Their order there is by chance, and has no effect.

@group(0) @binding(4) var<storage> rows: array<Row>;
@group(0) @binding(5) var<storage, read_write> segments: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> cells: array<array<atomic<u32>, 4>>;

fn visit(tile: vec2i, segment: vec2u, needed: bool) {
    if needed {
        let row = rows[row_index(tile)];
        segments[atomicAdd(&cells[row.first_cell + u32(tile.x) - row.low][1], 1u)] = segment;
    }
}

fn cross_top(tile: vec2i, winding: i32) {}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = item_index(group, groups, local);
    if index < filled(LINES, STACK) {
        load_line(index);
        walk();
    }
}
