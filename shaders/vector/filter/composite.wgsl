// `feComposite`, `feMerge` and `feFlood`. Words: the fields of `Composite`, in order.

fn evaluate(pixel: vec2i) -> vec4f {
    let a = read_first(pixel);
    let b = read_second(pixel);
    return a * (float(0u) + float(1u) * b.a + float(4u) * b) + b * (float(2u) + float(3u) * a.a) + float4(5u);
}
