// One doubling of the window of `feMorphology`. Words: 1 to dilate.

fn evaluate(pixel: vec2i) -> vec4f {
    let a = read_first(pixel);
    let b = read_second(pixel);
    return select(min(a, b), max(a, b), int(0u) != 0);
}
