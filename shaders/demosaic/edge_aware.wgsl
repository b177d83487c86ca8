// FlashRaw's edge-aware demosaic, in one dispatch: the stages that Bayer and X-Trans share.
// The twin is crates/demosaic/src/cpu/edge_aware.rs, which explains the constants.
//
// The layout's file gives the geometry, `guide_cell`, `filter_cell`, `first_chroma` and `measured`.

// Whether the frame has noise to smooth, which takes one more 3x3 pass.
override SMOOTH: bool = false;

const ENERGY_FLOOR = 0.008;
const FIRST_GATE = 0.2;
const SECOND_GATE = 0.08;
const NOISE_GATE = 3.5;
const HALF_SMOOTHING = 0.02;
const GREEN_PULL = 0.5;

const RIGHT = vec2(1, 0);
const DOWN = vec2(0, 1);

struct Pixel {
    // Red minus green, green, and blue minus green, until the second chroma pass makes it RGB.
    colour: vec3<f32>,
    sample: f32,
    // The local level, or the magnitude of green if that is more.
    level: f32,
}

var<private> pixels: array<Pixel, CELL * CELL>;

fn slot(p: vec2<i32>) -> i32 {
    return p.y * CELL + p.x;
}

// The guide lies after the mosaic, and extends one cell around the owned pixels.
fn guide_view(cell: vec2<i32>) -> View {
    const MOSAIC_SIZE = OWNED + 2 * MOSAIC_MARGIN;
    return view(MOSAIC_SIZE.x * MOSAIC_SIZE.y + SKEW * MOSAIC_SIZE.y / 2, CELL, cell);
}

fn guide_row(samples: View, taps: array<f32, 5>, p: vec2<i32>, right: vec2<i32>, sum: f32) -> f32 {
    return sum + taps[0] * at(samples, p - 2 * right) + taps[1] * at(samples, p - right)
        + taps[2] * at(samples, p)
        + taps[3] * at(samples, p + right) + taps[4] * at(samples, p + 2 * right);
}

// Applies a guide filter whose axes point along `right` and `down`.
fn guide_at(samples: View, taps: array<array<f32, 5>, 5>, p: vec2<i32>, right: vec2<i32>, down: vec2<i32>) -> f32 {
    var sum = guide_row(samples, taps[0], p - 2 * down, right, 0.0);
    sum = guide_row(samples, taps[1], p - down, right, sum);
    sum = guide_row(samples, taps[2], p, right, sum);
    sum = guide_row(samples, taps[3], p + down, right, sum);
    return guide_row(samples, taps[4], p + 2 * down, right, sum);
}

// The guide's change across `p` along -, |, \ and /.
fn changes(guide: View, p: vec2<i32>) -> vec4<f32> {
    return vec4(
        at(guide, p + RIGHT) - at(guide, p - RIGHT),
        at(guide, p + DOWN) - at(guide, p - DOWN),
        at(guide, p + vec2(1, 1)) - at(guide, p - vec2(1, 1)),
        at(guide, p + vec2(-1, 1)) - at(guide, p - vec2(-1, 1)),
    );
}

fn energy_row(guide: View, p: vec2<i32>) -> vec4<f32> {
    let left = changes(guide, p - RIGHT);
    let middle = changes(guide, p);
    let right = changes(guide, p + RIGHT);
    return left * left + middle * middle + right * right;
}

fn direction_weights(guide: View, p: vec2<i32>, level: f32) -> vec4<f32> {
    let sum = energy_row(guide, p - DOWN) + energy_row(guide, p) + energy_row(guide, p + DOWN);
    let energy = sum * vec4(1.0, 1.0, 0.5, 0.5) + ENERGY_FLOOR * level * level;
    // Relative to the least energy, so that the squares stay in range at any exposure.
    let calm = min(min(energy.x, energy.y), min(energy.z, energy.w)) / energy;
    return calm * calm / dot(calm, calm);
}

// Inversely as the squared width plus the squared difference in green.
fn trust(green: f32, other: f32, width: f32) -> f32 {
    let difference = other - green;
    return 1.0 / (difference * difference + width * width);
}

fn gated_row(channels: View, p: vec2<i32>, green: f32, width: f32, sum: vec4<f32>) -> vec4<f32> {
    let left = vec4(at3(channels, p - RIGHT), 1.0);
    let middle = vec4(at3(channels, p), 1.0);
    let right = vec4(at3(channels, p + RIGHT), 1.0);
    return sum + left * trust(green, left.g, width) + middle * trust(green, middle.g, width)
        + right * trust(green, right.g, width);
}

// The 3x3 mean of three channels, gated by the middle one.
fn gated_mean(channels: View, p: vec2<i32>, width: f32) -> vec3<f32> {
    let green = at3(channels, p).g;
    var sum = gated_row(channels, p - DOWN, green, width, vec4(0.0));
    sum = gated_row(channels, p, green, width, sum);
    sum = gated_row(channels, p + DOWN, green, width, sum);
    return sum.rgb * (1.0 / sum.w);
}

fn deviation(level: f32) -> f32 {
    return sqrt(frame.noise_shot.g * level + frame.noise_read.g);
}

fn smoothing(level: f32) -> f32 {
    if !SMOOTH {
        return 0.0;
    }
    return deviation(level) / (deviation(level) + HALF_SMOOTHING * level);
}

fn second_chroma(channels: View, p: vec2<i32>, own: vec3<bool>) {
    let pixel = pixels[slot(p)];
    let chroma = gated_mean(channels, p, SECOND_GATE * pixel.level);
    var green = pixel.colour.g;
    if CELL == 3 && !own.g {
        let implied = pixel.sample - select(chroma.b, chroma.r, own.r);
        green += max(GREEN_PULL - smoothing(pixel.level), 0.0) * (implied - green);
    }
    let rgb = vec3(green + chroma.r, green, green + chroma.b);
    pixels[slot(p)].colour = select(rgb, vec3(pixel.sample), own);
}

fn smooth_noise(channels: View, p: vec2<i32>) {
    let pixel = pixels[slot(p)];
    let mean = gated_mean(channels, p, NOISE_GATE * deviation(pixel.level) + LEVEL_FLOOR);
    pixels[slot(p)].colour += smoothing(pixel.level) * (mean - pixel.colour);
}

// Shows each thread's colours to the others, once they have read the ones before.
fn publish(channels: View) {
    workgroupBarrier();
    for (var y = 0; y < CELL; y++) {
        for (var x = 0; x < CELL; x++) {
            put3(channels, vec2(x, y), pixels[slot(vec2(x, y))].colour);
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let thread = i32(index);
    let cell = unflatten(thread, CELLS.x);
    let ring = select(SHARP_RING, 3, SMOOTH);
    // Rounded up to whole cells; the pass's margin makes up for the pixel that this may cost.
    let corner = vec2<i32>(group.xy) * (OWNED - 2 * ring) - (ring + CELL - 1) / CELL * CELL;
    load_mosaic(corner, thread);
    workgroupBarrier();

    const GUIDE_CELLS = CELLS + 2;
    for (var i = thread; i < GUIDE_CELLS.x * GUIDE_CELLS.y; i += THREADS) {
        let guided = unflatten(i, GUIDE_CELLS.x) - 1;
        guide_cell(mosaic_view(guided), guide_view(guided));
    }
    workgroupBarrier();

    let channels = channel_view(0, cell);
    filter_cell(mosaic_view(cell), guide_view(cell), cell);
    publish(channels);
    first_chroma(channels, cell);
    publish(channels);
    for (var y = 0; y < CELL; y++) {
        for (var x = 0; x < CELL; x++) {
            second_chroma(channels, vec2(x, y), measured(vec2(x, y), cell));
        }
    }
    publish(channels);
    if SMOOTH {
        for (var y = 0; y < CELL; y++) {
            for (var x = 0; x < CELL; x++) {
                smooth_noise(channels, vec2(x, y));
            }
        }
        publish(channels);
    }
    store_channels(corner, ring, thread);
}
