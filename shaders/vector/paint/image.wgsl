// The colours of images and surfaces. A kernel is a tent's reach from 1 to 2, or one of these.

const PAINT_NEAREST = 0.0;
const PAINT_CUBIC = -1.0;

// The four texels around a point along one axis, of which the second is the last at or before it.
struct PaintTaps {
    indices: vec4u,
    weights: vec4f,
}

fn paint_taps(position: f32, size: f32, kernel: f32, edge: u32) -> PaintTaps {
    let centered = position - select(0.5, 0.0, kernel == PAINT_NEAREST);
    let cell = floor(centered);
    let f = centered - cell;
    let taps = vec4f(-1.0, 0.0, 1.0, 2.0);
    var weights = vec4f(0.0, 1.0, 0.0, 0.0);
    if kernel == PAINT_CUBIC {
        // Mitchell and Netravali's, with B = C = 1/3.
        let cubic = vec4f(-7.0, 21.0, -21.0, 7.0) * f + vec4f(15.0, -36.0, 27.0, -6.0);
        weights = ((cubic * f + vec4f(-9.0, 0.0, 9.0, 0.0)) * f + vec4f(1.0, 16.0, 1.0, 0.0)) / 18.0;
    } else if kernel != PAINT_NEAREST {
        weights = max(kernel - abs(taps - f), vec4f());
        weights /= dot(weights, vec4f(1.0));
    }
    var index = cell + taps;
    if edge == PAINT_REPEAT {
        index -= floor((index + 0.5) / size) * size;
    } else if edge == PAINT_REFLECT {
        index -= floor((index + 0.5) / (2.0 * size)) * (2.0 * size);
        index = min(index, 2.0 * size - 1.0 - index);
    }
    let inside = clamp(index, vec4f(0.0), vec4f(size - 1.0));
    return PaintTaps(vec4u(inside), select(weights, weights * vec4f(inside == index), edge == PAINT_CLEAR));
}

// Premultiplied, in the order of its bytes.
fn paint_texel(at: u32, flags: u32) -> vec4f {
    var word: u32;
    if (flags & PAINT_RESIDENT) != 0u {
        word = images[at];
    } else {
        word = paint_data[at];
    }
    let texel = unpack4x8unorm(word);
    return vec4f(texel.rgb * select(1.0, texel.a, (flags & PAINT_STRAIGHT) != 0u), texel.a);
}

// The cubic overshoots at edges, and a caller's bytes may be anything.
fn paint_finish(sum: vec4f, flags: u32) -> vec4f {
    let color = saturate(select(sum, sum.bgra, (flags & PAINT_BLUE_FIRST) != 0u));
    return min(color, color.aaaa);
}

// Any kernel, at any distance from the image.
fn paint_weighted(p: vec2f, first: u32, stride: u32, size: vec2f, kernels: vec2f, flags: u32) -> vec4f {
    let x = paint_taps(p.x, size.x, kernels.x, flags & 3u);
    var y = paint_taps(p.y, size.y, kernels.y, (flags >> PAINT_EDGE_Y_SHIFT) & 3u);
    if kernels.x == PAINT_NEAREST {
        return paint_texel(first + y.indices.y * stride + x.indices.y, flags) * (x.weights.y * y.weights.y);
    }
    let narrow = all(kernels == vec2f(1.0));
    if narrow {
        y = PaintTaps(y.indices.yzwx, y.weights.yzwx);
    }
    var sum = vec4f();
    // The taps are turned one on at each step: indexing them would put them in memory.
    for (var rows = select(4u, 2u, narrow); rows > 0u; rows--) {
        let at = first + y.indices.x * stride + x.indices;
        var row = paint_texel(at.y, flags) * x.weights.y + paint_texel(at.z, flags) * x.weights.z;
        if !narrow {
            row += paint_texel(at.x, flags) * x.weights.x + paint_texel(at.w, flags) * x.weights.w;
        }
        sum += row * y.weights.x;
        y = PaintTaps(y.indices.yzwx, y.weights.yzwx);
    }
    return sum;
}

fn paint_image(p: vec2f, first: u32, stride: u32, size: vec2f, kernels: vec2f, flags: u32) -> vec4f {
    var sum: vec4f;
    // What is not scaled, such as a filter's result, needs no weights.
    if kernels.x == PAINT_NEAREST && all(p >= vec2f()) && all(p < size) {
        sum = paint_texel(first + u32(p.y) * stride + u32(p.x), flags);
    } else {
        sum = paint_weighted(p, first, stride, size, kernels, flags);
    }
    return paint_finish(sum, flags);
}

fn paint_bilinear(p: vec2f, first: u32, stride: u32, size: vec2f, flags: u32) -> vec4f {
    let centered = clamp(p - 0.5, vec2f(), size - 1.0);
    let low = vec2u(centered);
    let f = fract(centered);
    let step = vec2u(f > vec2f()) * vec2u(1u, stride);
    let at = first + low.y * stride + low.x;
    let upper = mix(paint_texel(at, flags), paint_texel(at + step.x, flags), f.x);
    let lower = mix(paint_texel(at + step.y, flags), paint_texel(at + step.y + step.x, flags), f.x);
    return paint_finish(mix(upper, lower, f.y), flags);
}
