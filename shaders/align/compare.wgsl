// Compares two frames' luma cell by cell. A thread sums one cell, of the means of 2x2 pixels.

struct Params {
    // The top-left pixel of the first cell in each frame.
    first_corner: vec2<i32>,
    second_corner: vec2<i32>,
    cells: vec2<i32>,
    widths: vec2<i32>,
    heights: vec2<i32>,
}

const CELL = 8;
const AREA = u32(CELL * CELL);

@group(0) @binding(0) var<uniform> params: Params;
// Both frames' sums in one word, then the scatter of each frame and of their difference.
@group(0) @binding(3) var<storage, read_write> moments: array<vec4<u32>>;

fn bytes(word: u32) -> vec4<u32> {
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

// The mean of each byte, rounded up.
fn mean(a: u32, b: u32) -> u32 {
    return (a | b) - (((a ^ b) >> 1u) & 0x7f7f7f7fu);
}

fn first_means(pixel: vec2<i32>, down: i32) -> u32 {
    let at = SLACK + u32(pixel.y * params.widths.x + pixel.x);
    let below = at + u32(down * params.widths.x);
    return mean(mean(first_word(at), first_word(at + 1u)), mean(first_word(below), first_word(below + 1u)));
}

fn second_means(pixel: vec2<i32>, down: i32) -> u32 {
    let at = SLACK + u32(pixel.y * params.widths.y + pixel.x);
    let below = at + u32(down * params.widths.y);
    return mean(mean(second_word(at), second_word(at + 1u)), mean(second_word(below), second_word(below + 1u)));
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
        // The overlap's last row has none below it, and stands in for that.
        let down = i32(all(vec2(first_at.y, second_at.y) + at.y + 1 < params.heights));
        let a = first_means(first_at + at, down);
        let b = second_means(second_at + at, down);
        sums += vec2(sum_bytes(a), sum_bytes(b));
        products += vec3(dot(bytes(a), bytes(a)), dot(bytes(b), bytes(b)), dot(bytes(a), bytes(b)));
    }
    // The last is a covariance. Where that is negative it wraps, and the difference wraps back.
    let scatters = AREA * products - sums.xyx * sums.xyy;
    let difference = scatters.x + scatters.y - 2u * scatters.z;
    moments[cell.y * params.cells.x + cell.x] = vec4(sums.x | (sums.y << 16u), scatters.xy, difference);
}
