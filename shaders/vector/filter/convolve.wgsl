// `feConvolveMatrix`. Words: 0 the kernel's size, 2 its target, 4 the bias, 5 whether alpha is kept, 6 the weights.

fn evaluate(pixel: vec2i) -> vec4f {
    let size = int2(0u);
    let corner = pixel - int2(2u);
    let preserve_alpha = int(5u) != 0;
    var sum = vec4f();
    for (var y = 0; y < size.y; y++) {
        for (var x = 0; x < size.x; x++) {
            let color = read_first(corner + vec2i(x, y));
            sum += select(color, straight(color), preserve_alpha) * float(u32(6 + y * size.x + x));
        }
    }
    let biased = saturate(sum + float(4u));
    if preserve_alpha {
        return premultiplied(vec4f(biased.rgb, read_first(pixel).a));
    }
    return vec4f(sum.rgb + float(4u) * biased.a, biased.a);
}
