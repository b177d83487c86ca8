// The X-Trans stages of the edge-aware demosaic.
//
// A cell is GGR/GGB/BRG: a block of four greens, a single green, and four colour sites. Like the
// squares of a chessboard, every other cell has red and blue exchanged.

const CELL = 3;
// Rows of 16 cells put a warp's two rows on different banks.
const CELLS = vec2(16, 8);
const MOSAIC_MARGIN = 5;
const SHARP_RING = 3;

// The owned pixels start one cell up and left of a whole period, so on an unexchanged cell.
fn exchanged(cell: vec2<i32>) -> bool {
    return ((cell.x + cell.y) & 1) == 1;
}

fn measured(p: vec2<i32>, cell: vec2<i32>) -> vec3<bool> {
    let red = slot(p) == 2 || slot(p) == 7;
    let blue = slot(p) == 5 || slot(p) == 6;
    return vec3(select(red, blue, exchanged(cell)), !(red || blue), select(blue, red, exchanged(cell)));
}

// A colour site's filters have their x axis pointing at the single green beside it.
fn guide_cell(samples: View, guide: View) {
    let block = vec4(at(samples, vec2(0, 0)), at(samples, RIGHT), at(samples, DOWN), at(samples, vec2(1, 1)));
    let single = at(samples, vec2(2, 2));
    let greens = vec4(
        guide_at(samples, XTRANS_GUIDE, vec2(2, 0), -DOWN, RIGHT),
        guide_at(samples, XTRANS_GUIDE, vec2(2, 1), DOWN, RIGHT),
        guide_at(samples, XTRANS_GUIDE, vec2(0, 2), -RIGHT, DOWN),
        guide_at(samples, XTRANS_GUIDE, vec2(1, 2), RIGHT, DOWN),
    );
    put(guide, vec2(0, 0), block.x);
    put(guide, vec2(1, 0), block.y);
    put(guide, vec2(2, 0), greens.x);
    put(guide, vec2(0, 1), block.z);
    put(guide, vec2(1, 1), block.w);
    put(guide, vec2(2, 1), greens.y);
    put(guide, vec2(0, 2), greens.z);
    put(guide, vec2(1, 2), greens.w);
    put(guide, vec2(2, 2), single);
}

fn row_taps(samples: View, taps: array<vec4<f32>, 5>, p: vec2<i32>, right: vec2<i32>, sum: vec4<f32>) -> vec4<f32> {
    return sum + taps[0] * at(samples, p - 2 * right) + taps[1] * at(samples, p - right)
        + taps[2] * at(samples, p)
        + taps[3] * at(samples, p + right) + taps[4] * at(samples, p + 2 * right);
}

// Blends four directional filters whose axes point along `right` and `down`.
fn blend(samples: View, taps: array<array<vec4<f32>, 5>, 5>, p: vec2<i32>, right: vec2<i32>, down: vec2<i32>, weights: vec4<f32>) -> f32 {
    var sum = row_taps(samples, taps[0], p - 2 * down, right, vec4(0.0));
    sum = row_taps(samples, taps[1], p - down, right, sum);
    sum = row_taps(samples, taps[2], p, right, sum);
    sum = row_taps(samples, taps[3], p + down, right, sum);
    sum = row_taps(samples, taps[4], p + 2 * down, right, sum);
    let diagonal = right + down;
    return dot(sum, vec4(
        select(weights.xy, weights.yx, right.x == 0),
        select(weights.zw, weights.wz, diagonal.x != diagonal.y),
    ));
}

// `red` and `blue` are as an unexchanged cell names them.
fn set_pixel(samples: View, p: vec2<i32>, cell: vec2<i32>, red: f32, green: f32, blue: f32, level: f32) {
    let colour = vec3(red - green, green, blue - green);
    pixels[slot(p)] = Pixel(select(colour, colour.bgr, exchanged(cell)), at(samples, p), max(level, abs(green)));
}

// `to_red` and `to_blue` are the steps to the red and to the blue neighbour.
fn filter_block_site(samples: View, guide: View, cell: vec2<i32>, p: vec2<i32>, to_red: vec2<i32>, to_blue: vec2<i32>) {
    let level = local_level(samples, p);
    let weights = direction_weights(guide, p, level);
    let red = blend(samples, XTRANS_AT_BLOCK, p, to_red, to_blue, weights);
    let blue = blend(samples, XTRANS_AT_BLOCK, p, to_blue, to_red, weights);
    set_pixel(samples, p, cell, red, at(samples, p), blue, level);
}

fn filter_single_site(samples: View, guide: View, cell: vec2<i32>, p: vec2<i32>) {
    let level = local_level(samples, p);
    let weights = direction_weights(guide, p, level);
    let red = blend(samples, XTRANS_AT_SINGLE, p, RIGHT, DOWN, weights);
    let blue = blend(samples, XTRANS_AT_SINGLE, p, DOWN, RIGHT, weights);
    set_pixel(samples, p, cell, red, at(samples, p), blue, level);
}

fn filter_colour_site(samples: View, guide: View, cell: vec2<i32>, p: vec2<i32>, to_single: vec2<i32>, is_red: bool) {
    let level = local_level(samples, p);
    let weights = direction_weights(guide, p, level);
    let across = abs(to_single.yx);
    let green = blend(samples, XTRANS_GREEN, p, to_single, across, weights);
    let opposite = blend(samples, XTRANS_OPPOSITE, p, to_single, across, weights);
    let own = at(samples, p);
    set_pixel(samples, p, cell, select(opposite, own, is_red), green, select(own, opposite, is_red), level);
}

fn filter_cell(samples: View, guide: View, cell: vec2<i32>) {
    filter_block_site(samples, guide, cell, vec2(0, 0), -DOWN, -RIGHT);
    filter_block_site(samples, guide, cell, vec2(1, 0), RIGHT, -DOWN);
    filter_colour_site(samples, guide, cell, vec2(2, 0), -DOWN, true);
    filter_block_site(samples, guide, cell, vec2(0, 1), -RIGHT, DOWN);
    filter_block_site(samples, guide, cell, vec2(1, 1), DOWN, RIGHT);
    filter_colour_site(samples, guide, cell, vec2(2, 1), DOWN, false);
    filter_colour_site(samples, guide, cell, vec2(0, 2), -RIGHT, false);
    filter_colour_site(samples, guide, cell, vec2(1, 2), RIGHT, true);
    filter_single_site(samples, guide, cell, vec2(2, 2));
}

fn median3(a: vec2<f32>, b: vec2<f32>, c: vec2<f32>) -> vec2<f32> {
    return max(min(a, b), min(max(a, b), c));
}

// The least, middle and greatest of three colour differences in a row.
fn sorted_row(channels: View, p: vec2<i32>) -> mat3x2<f32> {
    let a = at3(channels, p - RIGHT).rb;
    let b = at3(channels, p).rb;
    let c = at3(channels, p + RIGHT).rb;
    return mat3x2(min(min(a, b), c), median3(a, b, c), max(max(a, b), c));
}

fn median_chroma(channels: View, p: vec2<i32>, cell: vec2<i32>) {
    let a = sorted_row(channels, p - DOWN);
    let b = sorted_row(channels, p);
    let c = sorted_row(channels, p + DOWN);
    let median = median3(max(max(a[0], b[0]), c[0]), median3(a[1], b[1], c[1]), min(min(a[2], b[2]), c[2]));
    let colour = pixels[slot(p)].colour;
    pixels[slot(p)].colour = select(vec3(median.x, colour.g, median.y), colour, measured(p, cell));
}

fn first_chroma(channels: View, cell: vec2<i32>) {
    for (var y = 0; y < CELL; y++) {
        for (var x = 0; x < CELL; x++) {
            median_chroma(channels, vec2(x, y), cell);
        }
    }
}
