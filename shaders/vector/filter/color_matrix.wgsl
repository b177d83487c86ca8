// `feColorMatrix`. Words: the matrix, row by row.

fn evaluate(pixel: vec2i) -> vec4f {
    let mixed = straight(read_first(pixel)) * mat4x4f(float4(0u), float4(5u), float4(10u), float4(15u));
    return premultiplied(saturate(mixed + vec4f(float(4u), float(9u), float(14u), float(19u))));
}
