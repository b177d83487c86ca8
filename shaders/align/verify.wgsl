// Compares two frames' edges over their overlap. A thread sums one cell of the first frame.

struct Params {
    shift: vec2<i32>,
    overlap_min: vec2<i32>,
    overlap_max: vec2<i32>,
    widths: vec2<i32>,
}

const CELL = 8;
// Four pixels without an edge.
const FLAT = 0x80808080u;

@group(0) @binding(0) var<uniform> params: Params;
// The difference in the low half, and the energy of both frames in the high half.
@group(0) @binding(3) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let first_cell = params.overlap_min / CELL;
    let corner = (first_cell + vec2<i32>(id.xy)) * CELL;
    if any(corner >= params.overlap_max) {
        return;
    }
    let start = max(corner, params.overlap_min);
    let end = min(corner + CELL, params.overlap_max);
    var difference = 0u;
    var energy = 0u;
    for (var y = start.y; y < end.y; y++) {
        for (var x = start.x; x < end.x; x += 4) {
            let inside = first_bytes(end.x - x);
            let there = vec2(x, y) - params.shift;
            let a = first_word(SLACK + u32(y * params.widths.x + x));
            let b = second_word(SLACK + u32(there.y * params.widths.y + there.x));
            difference += sum_bytes(abs_diff(a, b) & inside);
            energy += sum_bytes(abs_diff(a, FLAT) & inside) + sum_bytes(abs_diff(b, FLAT) & inside);
        }
    }
    let columns = u32((params.overlap_max.x + CELL - 1) / CELL - first_cell.x);
    cells[id.y * columns + id.x] = difference | (energy << 16u);
}
