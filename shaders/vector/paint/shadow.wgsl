// The colours of a box's shadow. `paint/shadow.rs` explains the method. Lengths are in standard deviations.
//
// Its numbers are the colour, each corner's radii, and the points and weights of the gentle and of the sharp rule.

const SHADOW_RADII = 4u;
const SHADOW_GENTLE = 12u;
const SHADOW_SHARP = 18u;
const SHADOW_END = 30u;
const SHADOW_REACH = 3.0;
const SHADOW_GENTLE_RADIUS = 4.0;
// How far the middle of a quarter circle lies from the sides, in radii.
const SHADOW_TIP = 0.29289323;

// The normal distribution function, to 0.00025: Abramowitz and Stegun's formula 26.2.18.
fn shadow_distribution(x: vec2f) -> vec2f {
    let t = min(abs(x), vec2f(100.0));
    let series = (((0.019527 * t + 0.000344) * t + 0.115194) * t + 0.196854) * t + 1.0;
    let square = series * series;
    return 0.5 + sign(x) * (0.5 - 0.5 / (square * square));
}

// The blur of what rounding takes off a corner, at `inside` from its two sides. Both slivers are summed at once.
fn shadow_cut_off(inside: vec2f, radii: vec2f, first: u32) -> f32 {
    let beyond = shadow_distribution(inside);
    let tip = beyond - shadow_distribution(inside - radii * SHADOW_TIP);
    let start = max(inside - SHADOW_REACH, radii * SHADOW_TIP);
    let span = max(min(inside + SHADOW_REACH, radii) - start, vec2f());
    let gentle = max(radii.x, radii.y) <= SHADOW_GENTLE_RADIUS;
    var sums = vec2f();
    for (var word = select(SHADOW_SHARP, SHADOW_GENTLE, gentle); word < select(SHADOW_END, SHADOW_SHARP, gentle); word += 2u) {
        let rule = paint_pair(first + word);
        let at = start + span * rule.x;
        let sine = 1.0 - at / radii;
        let thickness = (1.0 - sqrt(max(1.0 - sine * sine, vec2f()))) * radii.yx;
        let density = 0.3989423 * exp(-0.5 * (inside - at) * (inside - at));
        sums += density * (beyond.yx - shadow_distribution(inside.yx - thickness)) * rule.y;
    }
    return tip.x * tip.y + dot(sums, span);
}

fn paint_shadow(p: vec2f, first: u32, half_size: vec2f, flags: u32) -> vec4f {
    let sides = shadow_distribution(p + half_size) - shadow_distribution(p - half_size);
    var covered = sides.x * sides.y;
    var direction = vec2f(-1.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let radii = paint_pair(first + SHADOW_RADII + 2u * corner);
        let inside = half_size - p * direction;
        if min(radii.x, radii.y) > 0.0 && all(inside < radii + SHADOW_REACH) {
            covered -= shadow_cut_off(inside, radii, first);
        }
        direction = vec2f(-direction.y, direction.x);
    }
    let color = vec4f(paint_pair(first), paint_pair(first + 2u));
    return color * saturate(select(covered, 1.0 - covered, (flags & PAINT_INVERTED) != 0u));
}
