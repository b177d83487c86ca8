// The colour of a gradient or an image at a point. The including stage declares `paint_data: array<u32>`.
//
// `paint_data` holds a record for each shader, then the stops, then the texels. A record's words are:
// 0 kind, 1 flags, 2 where its stops or texels start, 3 its number of stops,
// 4 to 9 the transform from the scene, 10 to 12 its kind's parameters.

const PAINT_RECORD_WORDS = 13u;
// An offset and a colour.
const PAINT_STOP_WORDS = 5u;

const PAINT_LINEAR = 0u;
const PAINT_RADIAL = 1u;
const PAINT_SWEEP = 2u;
const PAINT_IMAGE = 3u;

// Flags: the extend mode along x (or the ramp), along y, the image's quality, and straight alpha in the stops.
const PAINT_EXTEND_Y_SHIFT = 2u;
const PAINT_QUALITY_SHIFT = 4u;
const PAINT_STRAIGHT = 64u;
const PAINT_REPEAT = 1u;
const PAINT_REFLECT = 2u;

// Below this, one circle of a radial gradient touches the other from inside, and its equation is linear.
const PAINT_TANGENT_CIRCLES = 1e-6;

fn paint_float(at: u32) -> f32 {
    return bitcast<f32>(paint_data[at]);
}

fn paint_pair(at: u32) -> vec2f {
    return vec2f(paint_float(at), paint_float(at + 1u));
}

fn paint_at(shader: u32, scene_xy: vec2f) -> vec4f {
    let record = shader * PAINT_RECORD_WORDS;
    let kind = paint_data[record];
    let flags = paint_data[record + 1u];
    let first = paint_data[record + 2u];
    let p = paint_pair(record + 4u) * scene_xy.x + paint_pair(record + 6u) * scene_xy.y + paint_pair(record + 8u);
    let parameters = vec3f(paint_pair(record + 10u), paint_float(record + 12u));
    if kind == PAINT_IMAGE {
        return paint_image(p, first, parameters.xy, flags) * parameters.z;
    }
    // The position on the ramp, and whether there is one.
    var position = vec2f(p.x, 1.0);
    if kind == PAINT_RADIAL {
        position = paint_radial(p, parameters.x, parameters.y, parameters.z);
    } else if kind == PAINT_SWEEP {
        position.x = (paint_turns(p) - parameters.x) * parameters.y;
    }
    return paint_ramp(position.x, first, paint_data[record + 3u], flags) * position.y;
}

// The largest t whose circle passes through p with a radius that is not negative.
fn paint_radial(p: vec2f, shift: f32, radius: f32, growth: f32) -> vec2f {
    let a = shift * shift - growth * growth;
    let b = shift * p.x + radius * growth;
    let c = dot(p, p) - radius * radius;
    let discriminant = b * b - a * c;
    // The roots are q / a and c / q, a form in which nothing cancels.
    let root = sqrt(max(discriminant, 0.0));
    let q = b + select(root, -root, b < 0.0);
    let near = select(c / q, 0.0, q == 0.0);
    if abs(a) < PAINT_TANGENT_CIRCLES {
        return vec2f(near, f32(q != 0.0 && radius + near * growth >= 0.0));
    }
    let low = min(near, q / a);
    let high = max(near, q / a);
    if a < 0.0 {
        return vec2f(select(low, high, growth > 0.0), 1.0);
    }
    let t = select(low, high, radius + high * growth >= 0.0);
    return vec2f(t, f32(discriminant >= 0.0 && radius + t * growth >= 0.0));
}

// The angle of p in turns, to 2e-6: Abramowitz and Stegun's polynomial 4.4.47 for the arctangent.
fn paint_turns(p: vec2f) -> f32 {
    let size = abs(p);
    let slope = min(size.x, size.y) / max(max(size.x, size.y), 1e-30);
    let s = slope * slope;
    var turns = slope * (0.999866 + s * (-0.3302995 + s * (0.180141 + s * (-0.085133 + s * 0.0208351)))) * 0.15915494;
    turns = select(turns, 0.25 - turns, size.y > size.x);
    turns = select(turns, 0.5 - turns, p.x < 0.0);
    return select(turns, 1.0 - turns, p.y < 0.0);
}

// Searches the stops themselves, where a table of colours would blur two at the same offset.
fn paint_ramp(position: f32, first: u32, count: u32, flags: u32) -> vec4f {
    var t = position;
    if (flags & 3u) == PAINT_REPEAT {
        t -= floor(t);
    } else if (flags & 3u) == PAINT_REFLECT {
        t = abs(t - 2.0 * floor(t * 0.5 + 0.5));
    }
    // The last stop at or before t.
    var stop = 0u;
    for (var span = count; span > 1u; span -= span / 2u) {
        let middle = stop + span / 2u;
        stop = select(stop, middle, paint_float(first + middle * PAINT_STOP_WORDS) <= t);
    }
    let start = first + stop * PAINT_STOP_WORDS;
    let end = first + min(stop + 1u, count - 1u) * PAINT_STOP_WORDS;
    let width = paint_float(end) - paint_float(start);
    let along = select(0.0, saturate((t - paint_float(start)) / width), width > 1e-30);
    let start_color = vec4f(paint_pair(start + 1u), paint_pair(start + 3u));
    let color = start_color + (vec4f(paint_pair(end + 1u), paint_pair(end + 3u)) - start_color) * along;
    return select(color, vec4f(color.rgb * color.a, color.a), (flags & PAINT_STRAIGHT) != 0u);
}

// Four texel indices along one axis, brought into 0..size.
fn paint_wrap(index: vec4f, size: f32, extend: u32) -> vec4u {
    var wrapped = index;
    if extend == PAINT_REPEAT {
        wrapped -= floor((index + 0.5) / size) * size;
    } else if extend == PAINT_REFLECT {
        wrapped -= floor((index + 0.5) / (2.0 * size)) * (2.0 * size);
        wrapped = min(wrapped, 2.0 * size - 1.0 - wrapped);
    }
    return vec4u(clamp(wrapped, vec4f(0.0), vec4f(size - 1.0)));
}

// Mitchell and Netravali's cubic with B = C = 1/3, for the four texels around a point at f past the second.
fn paint_cubic_weights(f: f32) -> vec4f {
    let cubic = vec4f(-7.0, 21.0, -21.0, 7.0) * f + vec4f(15.0, -36.0, 27.0, -6.0);
    return ((cubic * f + vec4f(-9.0, 0.0, 9.0, 0.0)) * f + vec4f(1.0, 16.0, 1.0, 0.0)) / 18.0;
}

fn paint_texel(at: u32) -> vec4f {
    return unpack4x8unorm(paint_data[at]);
}

fn paint_texel_row(at: vec4u) -> mat4x4f {
    return mat4x4f(paint_texel(at.x), paint_texel(at.y), paint_texel(at.z), paint_texel(at.w));
}

fn paint_image(p: vec2f, first: u32, size: vec2f, flags: u32) -> vec4f {
    let quality = (flags >> PAINT_QUALITY_SHIFT) & 3u;
    let centered = p - select(0.5, 0.0, quality == 0u);
    let cell = floor(centered);
    let f = centered - cell;
    let taps = vec4f(-1.0, 0.0, 1.0, 2.0);
    let x = paint_wrap(cell.x + taps, size.x, flags & 3u);
    let row = first + paint_wrap(cell.y + taps, size.y, (flags >> PAINT_EXTEND_Y_SHIFT) & 3u) * u32(size.x);
    if quality == 0u {
        return paint_texel(row.y + x.y);
    }
    if quality == 1u {
        let upper = mix(paint_texel(row.y + x.y), paint_texel(row.y + x.z), f.x);
        return mix(upper, mix(paint_texel(row.z + x.y), paint_texel(row.z + x.z), f.x), f.y);
    }
    let across = paint_cubic_weights(f.x);
    let rows = mat4x4f(
        paint_texel_row(row.x + x) * across,
        paint_texel_row(row.y + x) * across,
        paint_texel_row(row.z + x) * across,
        paint_texel_row(row.w + x) * across,
    );
    // The cubic overshoots at edges.
    let color = saturate(rows * paint_cubic_weights(f.y));
    return min(color, color.aaaa);
}
