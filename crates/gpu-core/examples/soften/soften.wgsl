// The mean of the square of 2 * RADIUS + 1 samples around each, with the edges repeated.

override RADIUS: i32;

struct Params {
    // Of the region's window, and of its area.
    input_size: vec2<u32>,
    output_size: vec2<u32>,
    // Where the area lies in the window.
    corner: vec2<u32>,
    input_stride: u32,
    output_stride: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> input: array<u32>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= params.output_size) {
        return;
    }
    let centre = vec2<i32>(id.xy + params.corner);
    var sum = 0u;
    for (var dy = -RADIUS; dy <= RADIUS; dy++) {
        for (var dx = -RADIUS; dx <= RADIUS; dx++) {
            let at = vec2<u32>(clamp(centre + vec2(dx, dy), vec2(0), vec2<i32>(params.input_size) - 1));
            sum += input[at.y * params.input_stride + at.x];
        }
    }
    output[id.y * params.output_stride + id.x] = sum / u32((2 * RADIUS + 1) * (2 * RADIUS + 1));
}
