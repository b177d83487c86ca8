// A plain TAA: follows the motion back, clamps the history to the colours around, and blends.

@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(1) var motion_ndc: texture_2d<f32>;
@group(0) @binding(2) var history: texture_2d<f32>;

const BLEND = 0.1;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn load(image: texture_2d<f32>, pixel: vec2i) -> vec4f {
    return textureLoad(image, clamp(pixel, vec2i(0), vec2i(textureDimensions(image)) - 1), 0);
}

fn catmull_rom(distance: vec2f) -> f32 {
    let t = abs(distance);
    let weights = select(((2.5 - 0.5 * t) * t - 4.0) * t + 2.0, (1.5 * t - 2.5) * t * t + 1.0, t < vec2f(1.0));
    return weights.x * weights.y;
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let before = vec2f(pixel) + load(motion_ndc, pixel).xy * vec2f(0.5, -0.5) * vec2f(textureDimensions(colour));
    var past = vec4f(0.0);
    for (var i = 0; i < 16; i++) {
        let tap = floor(before) + vec2f(vec2i(i % 4, i / 4) - 1);
        past += catmull_rom(tap - before) * load(history, vec2i(tap));
    }
    let now = load(colour, pixel);
    var least = now;
    var most = now;
    for (var i = 0; i < 9; i++) {
        let tap = load(colour, pixel + vec2i(i % 3, i / 3) - 1);
        least = min(least, tap);
        most = max(most, tap);
    }
    return mix(clamp(past, least, most), now, BLEND);
}
