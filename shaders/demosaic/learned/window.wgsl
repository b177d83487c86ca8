// Describes the samples around a cell by numbers that depend on neither exposure nor flat colour.
// Half of the X-Trans cells are the others with red and blue swapped, and are treated as such.

override NOISY: bool = false;

// A workgroup's cells, and those with the ring that their windows reach into.
const TILE = vec2(32u, 8u);
const STAGED = TILE + 2u;
const SITES = CELL * CELL;
const WINDOW = CELL + 2u * MARGIN;

// One plane for each site of a cell, so that neighbouring threads read neighbouring words.
var<workgroup> sh_roots: array<f32, SITES * STAGED.x * STAGED.y>;

struct Window {
    inputs: array<Quad, INPUT_QUADS>,
    // What the inputs were divided by, and the mean deviation as a share of that.
    scale: f32,
    activity: f32,
    // For each colour: the mean root, the variance of its noise, and what was added under it.
    mean: vec3<f32>,
    variance: vec3<f32>,
    pedestal: vec3<f32>,
    // The share of that variance which the window shows.
    seen: f32,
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

fn site_offset(site: u32) -> vec2<i32> {
    return vec2(i32(site % CELL), i32(site / CELL));
}

fn staged_index(slot: vec2<u32>, site: u32) -> u32 {
    return (site * STAGED.y + slot.y) * STAGED.x + slot.x;
}

// Stages the signed square roots of a cell's samples, and returns the samples.
fn stage_cell(first: vec2<i32>, slot: vec2<u32>) -> array<f32, SITES> {
    let cell = first + vec2<i32>(slot) - 1;
    let corner = cell * i32(CELL);
    let block = load_cell(corner);
    let pedestal = pedestal_of(cell);
    var samples: array<f32, SITES>;
    for (var site = 0u; site < SITES; site++) {
        let offset = site_offset(site);
        if CELL == 2u {
            samples[site] = block[site];
        } else {
            samples[site] = load(corner + offset);
        }
        let raised = samples[site] + pedestal[colour_at(offset)];
        sh_roots[staged_index(slot, site)] = raised * inverseSqrt(max(abs(raised), TINY * TINY));
    }
    return samples;
}

// Stages the tile whose first cell is `first`, and returns the samples of the thread's own cell.
fn stage(first: vec2<i32>, thread: vec2<u32>) -> array<f32, SITES> {
    let samples = stage_cell(first, thread + 1u);
    let index = thread.y * TILE.x + thread.x;
    if index < 2u * (STAGED.x + TILE.y) {
        let in_row = vec2(index % STAGED.x, index / STAGED.x * (STAGED.y - 1u));
        let in_column = vec2(index % 2u * (STAGED.x - 1u), index / 2u - STAGED.x + 1u);
        stage_cell(first, select(in_column, in_row, index < 2u * STAGED.x));
    }
    workgroupBarrier();
    return samples;
}

fn window_colour(x: u32, y: u32) -> u32 {
    return colour_at(vec2(i32(x), i32(y)) - i32(MARGIN));
}

fn window_root(thread: vec2<u32>, x: u32, y: u32) -> f32 {
    let p = vec2(x, y) + (CELL - MARGIN);
    return sh_roots[staged_index(thread, 0u) + staged_index(p / CELL, p.y % CELL * CELL + p.x % CELL)];
}

fn describe(cell: vec2<i32>, thread: vec2<u32>) -> Window {
    var values: array<f32, 4u * INPUT_QUADS>;
    var sums = vec3(0.0);
    var counts = vec3(0.0);
    for (var y = 0u; y < WINDOW; y++) {
        for (var x = 0u; x < WINDOW; x++) {
            values[y * WINDOW + x] = window_root(thread, x, y);
            sums[window_colour(x, y)] += values[y * WINDOW + x];
            counts[window_colour(x, y)] += 1.0;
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

    var noise = 0.0;
    if NOISY {
        let pedestal = pedestal_of(cell);
        let darkness = pedestal / max(max(mean * mean, pedestal), vec3(TINY * TINY));
        let bright = in_cell_order(cell, frame.noise_shot) * 0.25;
        window.variance = mix(bright, pedestal * (0.25 / (PEDESTAL * PEDESTAL)), darkness);
        window.pedestal = pedestal;
        let sigma = dot(sqrt(window.variance), vec3(1.0 / 3.0));
        window.seen = min(1.5 * activity / (sigma + TINY), 1.0);
        noise = 3.0 * sigma / (sigma + activity + TINY);
    }
    let level = abs(mean);
    let total = level.r + level.g + level.b + activity + TINY;
    window.mean = mean;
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
