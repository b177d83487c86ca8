// Reduces rows of a picture to a byte of value and a byte of invalidity for each pixel. A thread
// writes one word of each.

struct PackParams {
    size: vec2<u32>,
    stride: u32,
    // The first row, and the pixels from there on.
    top: u32,
    pixels: u32,
    kind: u32,
}

const THREADS = 256u;
const VALUES = 0u;
const INTENSITY = 1u;
const INVALID = 0x100u;

@group(0) @binding(0) var<uniform> params: PackParams;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> values: array<u32>;
@group(0) @binding(3) var<storage, read_write> invalid: array<u32>;

fn colour(p: vec2<i32>) -> vec4<u32> {
    let inside = vec2<u32>(clamp(p, vec2(0), vec2<i32>(params.size) - 1));
    let word = source[inside.y * params.stride + inside.x];
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

// The luma of three pixels in a line, weighted 1, 2, 1.
fn smoothed(p: vec2<i32>, step: vec2<i32>) -> i32 {
    const LUMA = vec3(77u, 150u, 29u);
    let sums = vec3(dot(colour(p - step).rgb, LUMA), dot(colour(p).rgb, LUMA), dot(colour(p + step).rgb, LUMA));
    return i32(dot(sums >> vec3(8u), vec3(1u, 2u, 1u)));
}

// The value in the low byte, and INVALID.
fn pixel(p: vec2<i32>) -> u32 {
    if params.kind == VALUES {
        let at = u32(p.y) * params.stride + u32(p.x);
        return source[at / 2u] >> (at % 2u * 16u);
    }
    let own = colour(p);
    if own.a == 0u {
        return INVALID;
    }
    if params.kind == INTENSITY {
        return (own.r + own.g + own.b) / 3u;
    }
    let across = smoothed(p + vec2(1, 0), vec2(0, 1)) - smoothed(p - vec2(1, 0), vec2(0, 1));
    let down = smoothed(p + vec2(0, 1), vec2(1, 0)) - smoothed(p - vec2(0, 1), vec2(1, 0));
    return u32(abs(across) + abs(down)) / 8u;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let word = id.y * groups.x * THREADS + id.x;
    if word * 4u >= params.pixels {
        return;
    }
    var packed = vec2(0u);
    for (var byte = 0u; byte < 4u; byte++) {
        let at = min(word * 4u + byte, params.pixels - 1u);
        let value = pixel(vec2<i32>(vec2(at % params.size.x, params.top + at / params.size.x)));
        packed |= select(vec2(value & 255u, 0u), vec2(0u, 255u), (value & INVALID) != 0u) << vec2(byte * 8u);
    }
    values[SLACK / 4u + word] = packed.x;
    invalid[SLACK / 4u + word] = packed.y;
}
