// Describes the samples around a cell by numbers that depend on neither exposure nor flat colour.
// Half of the X-Trans cells are the others with red and blue swapped, and are treated as such.

// False only spares clean frames some work.
override NOISY: bool = true;

struct Window {
    inputs: array<Quad, INPUT_QUADS>,
    // The cell's own roots, each less the mean of its colour.
    details: array<f32, SITES>,
    // What the inputs were divided by, and the mean deviation as a share of that.
    scale: f32,
    activity: f32,
    // Each colour's mean root, and its least.
    mean: vec3<f32>,
    darkest: vec3<f32>,
}

// Turns red, green and blue into the cell's own order, and back.
fn in_cell_order(cell: vec2<i32>, colours: vec3<f32>) -> vec3<f32> {
    return select(colours, colours.bgr, CELL == 3u && ((cell.x + cell.y) & 1) == 1);
}

fn pedestal_of(cell: vec2<i32>) -> vec3<f32> {
    if NOISY {
        return in_cell_order(cell, PEDESTAL * sqrt(frame.noise_read));
    }
    return vec3(0.0);
}

// The variance of the noise of each colour's root, at these means.
fn variance_of(cell: vec2<i32>, mean: vec3<f32>) -> vec3<f32> {
    if !NOISY {
        return vec3(0.0);
    }
    let pedestal = pedestal_of(cell);
    let darkness = pedestal / max(max(mean * mean, pedestal), vec3(TINY * TINY));
    let bright = in_cell_order(cell, frame.noise_shot) * 0.25;
    return mix(bright, pedestal * (0.25 / (PEDESTAL * PEDESTAL)), darkness);
}

fn sigma_of(variance: vec3<f32>) -> f32 {
    return dot(sqrt(variance), vec3(1.0 / 3.0));
}

fn site_offset(site: u32) -> vec2<i32> {
    return vec2(i32(site % CELL), i32(site / CELL));
}

fn load_samples(cell: vec2<i32>) -> array<f32, SITES> {
    let corner = cell * i32(CELL);
    let block = load_cell(corner);
    var samples: array<f32, SITES>;
    for (var site = 0u; site < SITES; site++) {
        if CELL == 2u {
            samples[site] = block[site % 4u];
        } else {
            samples[site] = load(corner + site_offset(site));
        }
    }
    return samples;
}

// The signed square root of a sample on its pedestal.
fn root_of(sample: f32, cell: vec2<i32>, site: u32) -> f32 {
    let raised = sample + pedestal_of(cell)[colour_at(site_offset(site))];
    return raised * inverseSqrt(max(abs(raised), TINY * TINY));
}

fn window_colour(x: u32, y: u32) -> u32 {
    return colour_at(vec2(i32(x), i32(y)) - i32(MARGIN));
}

fn describe(cell: vec2<i32>, roots: array<f32, WINDOW * WINDOW>) -> Window {
    var values: array<f32, 4u * INPUT_QUADS>;
    var sums = vec3(0.0);
    var counts = vec3(0.0);
    var darkest = vec3(0x1.fffffep+127f);
    for (var y = 0u; y < WINDOW; y++) {
        for (var x = 0u; x < WINDOW; x++) {
            values[y * WINDOW + x] = roots[y * WINDOW + x];
            sums[window_colour(x, y)] += values[y * WINDOW + x];
            counts[window_colour(x, y)] += 1.0;
            darkest[window_colour(x, y)] = min(darkest[window_colour(x, y)], values[y * WINDOW + x]);
        }
    }
    var window: Window;
    let mean = sums * (1.0 / counts);
    var activity = 0.0;
    for (var y = 0u; y < WINDOW; y++) {
        for (var x = 0u; x < WINDOW; x++) {
            values[y * WINDOW + x] -= mean[window_colour(x, y)];
            activity += abs(values[y * WINDOW + x]);
        }
    }
    activity *= 1.0 / f32(WINDOW * WINDOW);

    for (var y = 0u; y < CELL; y++) {
        for (var x = 0u; x < CELL; x++) {
            window.details[y * CELL + x] = values[(y + MARGIN) * WINDOW + x + MARGIN];
        }
    }

    var noise = 0.0;
    if NOISY {
        let sigma = sigma_of(variance_of(cell, mean));
        noise = 3.0 * sigma / (sigma + activity + TINY);
    }
    let level = abs(mean);
    let total = level.r + level.g + level.b + activity + TINY;
    window.mean = mean;
    window.darkest = darkest;
    window.scale = activity + FLAT * total;
    let inverse_scale = 1.0 / window.scale;
    window.activity = activity * inverse_scale;
    for (var y = 0u; y < WINDOW; y++) {
        for (var x = 0u; x < WINDOW; x++) {
            values[y * WINDOW + x] *= inverse_scale;
        }
    }
    let ratios = vec3(3.0 * (level.rb - level.g), 8.0 * activity) * (window.activity / total);
    values[WINDOW * WINDOW] = window.activity;
    values[WINDOW * WINDOW + 1u] = ratios.x;
    values[WINDOW * WINDOW + 2u] = ratios.y;
    values[WINDOW * WINDOW + 3u] = ratios.z;
    values[WINDOW * WINDOW + 4u] = noise * window.activity;
    for (var quad = 0u; quad < INPUT_QUADS; quad++) {
        let i = 4u * quad;
        window.inputs[quad] = Quad(vec4(values[i], values[i + 1u], values[i + 2u], values[i + 3u]));
    }
    return window;
}
