// The colours of gradients.

// An offset and a colour.
const PAINT_STOP_WORDS = 5u;
// Below this, one circle of a radial gradient touches the other from inside, and its equation is linear.
const PAINT_TANGENT_CIRCLES = 1e-6;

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
