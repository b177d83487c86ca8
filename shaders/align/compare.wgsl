// Compares two frames' luma cell by cell. A thread sums one cell.

struct Params {
    // The top-left pixel of the first cell in each frame.
    first_corner: vec2<i32>,
    second_corner: vec2<i32>,
    cells: vec2<i32>,
    widths: vec2<i32>,
}

const CELL = 8;
const AREA = u32(CELL * CELL);

@group(0) @binding(0) var<uniform> params: Params;
// Both frames' sums in one word, then the scatter of each frame and of their difference.
@group(0) @binding(3) var<storage, read_write> moments: array<vec4<u32>>;

fn bytes(word: u32) -> vec4<u32> {
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec2<i32>(id.xy);
    if any(cell >= params.cells) {
        return;
    }
    let first_at = params.first_corner + cell * CELL;
    let second_at = params.second_corner + cell * CELL;
    var sums = vec2(0u);
    var products = vec3(0u);
    for (var i = 0; i < CELL * CELL / 4; i++) {
        let at = vec2(i % 2 * 4, i / 2);
        let a = first_word(SLACK + u32((first_at.y + at.y) * params.widths.x + first_at.x + at.x));
        let b = second_word(SLACK + u32((second_at.y + at.y) * params.widths.y + second_at.x + at.x));
        sums += vec2(sum_bytes(a), sum_bytes(b));
        products += vec3(dot(bytes(a), bytes(a)), dot(bytes(b), bytes(b)), dot(bytes(a), bytes(b)));
    }
    // The last is a covariance. Where that is negative it wraps, and the difference wraps back.
    let scatters = AREA * products - sums.xyx * sums.xyy;
    let difference = scatters.x + scatters.y - 2u * scatters.z;
    moments[cell.y * params.cells.x + cell.x] = vec4(sums.x | (sums.y << 16u), scatters.xy, difference);
}
