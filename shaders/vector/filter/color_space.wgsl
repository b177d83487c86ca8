// Between sRGB and linear light. Words: 1 for the way to linear light.

fn evaluate(pixel: vec2i) -> vec4f {
    let color = straight(read_first(pixel));
    let rgb = select(to_srgb(color.rgb), to_linear(color.rgb), int(0u) != 0);
    return premultiplied(vec4f(rgb, color.a));
}
