// One pass of a blur. Words: 0 the axis, 1 the stride, 2 the phases, 3 the first pixel's phase, 4 the taps, 5 the weights.
//
// The input counts from the first tap of the first pixel.

fn evaluate(pixel: vec2i) -> vec4f {
    let along_y = int(0u) != 0;
    let position = u32(select(pixel.x, pixel.y, along_y) * int(1u) + int(3u));
    let start = i32(position / task.words[2]);
    let weights = 5u + position % task.words[2] * task.words[4];
    let view = task.first;
    let origin = select(vec2i(start, pixel.y), vec2i(pixel.x, start), along_y);
    // The taps that lie in the input.
    let low = max(select(view.start.x, view.start.y, along_y) - start, 0);
    let high = min(select(view.end.x, view.end.y, along_y) - start, int(4u));
    let direction = select(vec2i(1, 0), vec2i(0, 1), along_y);
    if !holds(view, origin + direction * low) {
        return vec4f();
    }
    let pitch = u32(select(1, view.stride, along_y));
    var index = index_of(view, origin + direction * low);
    var sum = vec4f();
    if view.bytes != 0u {
        for (var tap = low; tap < high; tap++) {
            sum += unpack_bytes(first[index / 2u], index) * float(weights + u32(tap));
            index += pitch;
        }
    } else {
        for (var tap = low; tap < high; tap++) {
            sum += unpack_halves(first[index]) * float(weights + u32(tap));
            index += pitch;
        }
    }
    return sum;
}
