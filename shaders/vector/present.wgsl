// Draws a band's pixels from a buffer to a render target. The scissor rectangle is the band.

@group(0) @binding(1) var<storage> counts: array<u32, 8>;
@group(0) @binding(2) var<storage> picture: array<u32>;

// The target takes linear light.
override LINEAR: bool = false;
// With `LINEAR`: alpha multiplies that light, where in the buffer it multiplies sRGB values.
override PREMULTIPLIED_LIGHT: bool = false;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    // A band that did not fit leaves its pixels as they were.
    if counts[7] != 0u {
        discard;
    }
    let at = vec2u(position.xy) - frame.origin - frame.buffer_corner;
    let color = unpack4x8unorm(picture[at.y * frame.stride + at.x]);
    if !LINEAR {
        return color;
    }
    let scale = select(1.0, color.a, PREMULTIPLIED_LIGHT);
    let srgb = saturate(color.rgb / max(scale, 1e-6));
    return vec4f(scale * select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045)), color.a);
}
