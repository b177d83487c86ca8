// `feTile`, and the edge modes of other primitives. Words: 0 peniko's `Extend`, 1 the cell's size, 3 where the first
// pixel lies from the cell's corner. The input counts from that corner too.

fn evaluate(pixel: vec2i) -> vec4f {
    let size = int2(1u);
    let at = pixel + int2(3u);
    if int(0u) == 0 {
        return read_first(clamp(at, vec2i(), size - 1));
    }
    // Whole periods have been added until `at` is not negative.
    let twice = vec2i(vec2u(at) % vec2u(size * int(0u)));
    return read_first(min(twice, 2 * size - 1 - twice));
}
