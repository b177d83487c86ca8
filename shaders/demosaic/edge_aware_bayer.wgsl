// The Bayer stages of the edge-aware demosaic. A cell is RG/GB.

const CELL = 2;
const CELLS = vec2(16, 16);
const MOSAIC_MARGIN = 4;
const SHARP_RING = 2;

fn measured(p: vec2<i32>, cell: vec2<i32>) -> vec3<bool> {
    return vec3(p.x + p.y) == vec3(0, 1, 2);
}

fn guide_cell(samples: View, guide: View) {
    let greens = vec4(
        guide_at(samples, BAYER_GUIDE, vec2(0, 0), RIGHT, DOWN),
        at(samples, vec2(1, 0)),
        at(samples, vec2(0, 1)),
        guide_at(samples, BAYER_GUIDE, vec2(1, 1), RIGHT, DOWN),
    );
    put(guide, vec2(0, 0), greens.x);
    put(guide, vec2(1, 0), greens.y);
    put(guide, vec2(0, 1), greens.z);
    put(guide, vec2(1, 1), greens.w);
}

// A half turn leaves the filters as they are, so opposite samples share a tap.
fn opposites(samples: View, p: vec2<i32>, x: i32, y: i32) -> f32 {
    return at(samples, p + vec2(x, y)) + at(samples, p - vec2(x, y));
}

fn left_taps(samples: View, taps: array<vec4<f32>, 7>, p: vec2<i32>, y: i32, sum: vec4<f32>) -> vec4<f32> {
    return sum + taps[0] * opposites(samples, p, -3, y) + taps[1] * opposites(samples, p, -2, y)
        + taps[2] * opposites(samples, p, -1, y);
}

fn row_taps(samples: View, taps: array<vec4<f32>, 7>, p: vec2<i32>, y: i32, sum: vec4<f32>) -> vec4<f32> {
    return left_taps(samples, taps, p, y, sum) + taps[3] * opposites(samples, p, 0, y)
        + taps[4] * opposites(samples, p, 1, y) + taps[5] * opposites(samples, p, 2, y)
        + taps[6] * opposites(samples, p, 3, y);
}

fn filter_colour_site(samples: View, guide: View, p: vec2<i32>) {
    let sample = at(samples, p);
    var greens = left_taps(samples, BAYER_GREEN[3], p, 0, BAYER_GREEN[3][3] * sample);
    greens = row_taps(samples, BAYER_GREEN[2], p, -1, greens);
    greens = row_taps(samples, BAYER_GREEN[1], p, -2, greens);
    greens = row_taps(samples, BAYER_GREEN[0], p, -3, greens);
    let level = local_level(samples, p);
    let green = dot(greens, direction_weights(guide, p, level));
    // The first chroma pass replaces the difference that is not the site's own.
    pixels[slot(p)] = Pixel(vec3(sample - green, green, sample - green), sample, max(level, abs(green)));
}

fn keep_green_site(samples: View, p: vec2<i32>) {
    let sample = at(samples, p);
    pixels[slot(p)] = Pixel(vec3(0.0, sample, 0.0), sample, max(local_level(samples, p), abs(sample)));
}

fn filter_cell(samples: View, guide: View, cell: vec2<i32>) {
    filter_colour_site(samples, guide, vec2(0, 0));
    keep_green_site(samples, vec2(1, 0));
    keep_green_site(samples, vec2(0, 1));
    filter_colour_site(samples, guide, vec2(1, 1));
}

// The gated sum of the differences measured at `p - step` and `p + step`, and the sum of the gates.
fn gated_pair(channels: View, p: vec2<i32>, step: vec2<i32>) -> vec2<f32> {
    let pixel = pixels[slot(p)];
    let width = FIRST_GATE * pixel.level;
    let before = at3(channels, p - step);
    let after = at3(channels, p + step);
    return vec2(before.r, 1.0) * trust(pixel.colour.g, before.g, width)
        + vec2(after.r, 1.0) * trust(pixel.colour.g, after.g, width);
}

fn from_sides(channels: View, p: vec2<i32>, step: vec2<i32>) -> f32 {
    let sum = gated_pair(channels, p, step);
    return sum.x / sum.y;
}

fn from_corners(channels: View, p: vec2<i32>) -> f32 {
    let sum = gated_pair(channels, p, vec2(1, 1)) + gated_pair(channels, p, vec2(-1, 1));
    return sum.x / sum.y;
}

fn first_chroma(channels: View, cell: vec2<i32>) {
    pixels[0].colour.b = from_corners(channels, vec2(0, 0));
    pixels[1].colour.r = from_sides(channels, vec2(1, 0), RIGHT);
    pixels[1].colour.b = from_sides(channels, vec2(1, 0), DOWN);
    pixels[2].colour.r = from_sides(channels, vec2(0, 1), DOWN);
    pixels[2].colour.b = from_sides(channels, vec2(0, 1), RIGHT);
    pixels[3].colour.r = from_corners(channels, vec2(1, 1));
}
