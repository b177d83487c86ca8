// `feDisplacementMap`. Words: 0 the scale in pixels, 2 the channels.

fn evaluate(pixel: vec2i) -> vec4f {
    let map = straight(read_second(pixel));
    let moved = (vec2f(map[task.words[2]], map[task.words[3]]) - 0.5) * float2(0u);
    return read_first(pixel + vec2i(floor(moved + 0.5)));
}
