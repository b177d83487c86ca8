// What every step of a filter shares. A thread makes one pixel. `gpu/filter.rs` writes `Step`.
//
// The includer gives `fn evaluate(pixel: vec2i) -> vec4f`. Pixels count from the corner of the step's own extent.

struct View {
    // The pixels that are not transparent.
    start: vec2i,
    end: vec2i,
    // The index of pixel (0, 0), which may lie outside the buffer, and the pixels from one row to the next.
    origin: i32,
    stride: i32,
    // Not zero for 8 bits a channel, and else there are 16.
    bytes: u32,
    padding: u32,
}

struct Step {
    first: View,
    second: View,
    output: View,
    // Each kind of step says what these are.
    words: array<u32>,
}

@group(0) @binding(0) var<storage> task: Step;
@group(0) @binding(1) var<storage> first: array<vec2u>;
@group(0) @binding(2) var<storage> second: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;

fn int(at: u32) -> i32 {
    return bitcast<i32>(task.words[at]);
}

fn int2(at: u32) -> vec2i {
    return vec2i(int(at), int(at + 1u));
}

fn float(at: u32) -> f32 {
    return bitcast<f32>(task.words[at]);
}

fn float2(at: u32) -> vec2f {
    return vec2f(float(at), float(at + 1u));
}

fn float3(at: u32) -> vec3f {
    return vec3f(float2(at), float(at + 2u));
}

fn float4(at: u32) -> vec4f {
    return vec4f(float2(at), float2(at + 2u));
}

fn holds(view: View, pixel: vec2i) -> bool {
    return all(pixel >= view.start) && all(pixel < view.end);
}

fn index_of(view: View, pixel: vec2i) -> u32 {
    return u32(view.origin + pixel.y * view.stride + pixel.x);
}

fn unpack_bytes(words: vec2u, index: u32) -> vec4f {
    return unpack4x8unorm(select(words.x, words.y, (index & 1u) != 0u));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16unorm(words.x), unpack2x16unorm(words.y));
}

fn read_first(pixel: vec2i) -> vec4f {
    let index = index_of(task.first, pixel);
    if !holds(task.first, pixel) {
        return vec4f();
    } else if task.first.bytes != 0u {
        return unpack_bytes(first[index / 2u], index);
    }
    return unpack_halves(first[index]);
}

fn read_second(pixel: vec2i) -> vec4f {
    let index = index_of(task.second, pixel);
    if !holds(task.second, pixel) {
        return vec4f();
    } else if task.second.bytes != 0u {
        return unpack_bytes(second[index / 2u], index);
    }
    return unpack_halves(second[index]);
}

// What is transparent becomes black.
fn straight(color: vec4f) -> vec4f {
    return vec4f(min(color.rgb / max(color.a, 1e-20), vec3f(1.0)), color.a);
}

fn premultiplied(color: vec4f) -> vec4f {
    return vec4f(color.rgb * color.a, color.a);
}

// `pow` is undefined for a base of zero.
fn power(base: f32, exponent: f32) -> f32 {
    return exp2(clamp(exponent * log2(max(base, 1.1754944e-38)), -126.0, 126.0));
}

const GROUP = vec2u(32u, 4u);

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let across = (u32(task.output.end.x) + GROUP.x - 1u) / GROUP.x;
    let index = group.y * groups.x + group.x;
    let pixel = vec2i(vec2u(index % across, index / across) * GROUP + local.xy);
    if !holds(task.output, pixel) {
        return;
    }
    let result = saturate(evaluate(pixel));
    let color = min(result, result.aaaa);
    let at = index_of(task.output, pixel);
    if task.output.bytes != 0u {
        output[at] = pack4x8unorm(color);
    } else {
        output[2u * at] = pack2x16unorm(color.xy);
        output[2u * at + 1u] = pack2x16unorm(color.zw);
    }
}
