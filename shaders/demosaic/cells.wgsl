// Workgroup memory for the methods in which each thread owns one cell of the pattern.
//
// The method defines CELL (a cell's side), CELLS (cells per workgroup) and MOSAIC_MARGIN. A thread
// addresses pixels from its cell's corner, so every offset is a constant, neighbouring pixels share
// their loads, and no thread branches on its colour. Each 3x3 pass leaves one more ring of the
// owned pixels meaningless; what is inside the last ring is the workgroup's output.

const THREADS = CELLS.x * CELLS.y;
const OWNED = CELLS * CELL;
// Cells of two pixels would use only the even banks, so each row of cells starts one word later.
const SKEW = 1 - CELL % 2;
// Words before the first channel and after the last, which the outermost cells read.
const GUARD = OWNED.x + 2;
const CHANNEL_WORDS = OWNED.x * OWNED.y + SKEW * CELLS.y;
// The mosaic is loaded in 2x2 blocks.
const QUADS = OWNED / 2 + MOSAIC_MARGIN;
// Keeps the level, which every threshold is a multiple of, above zero on a black frame.
const LEVEL_FLOOR = 1e-9;

var<workgroup> sh_words: array<f32, 4096>;

struct View {
    origin: i32,
    pitch: i32,
}

// A plane that starts at word `start` and extends `margin` pixels around the owned ones.
fn view(start: i32, margin: i32, cell: vec2<i32>) -> View {
    let pitch = OWNED.x + 2 * margin;
    let corner = start + margin * (pitch + 1) + SKEW * (margin >> 1);
    return View(corner + cell.y * (CELL * pitch + SKEW) + cell.x * CELL, pitch);
}

fn mosaic_view(cell: vec2<i32>) -> View {
    return view(0, MOSAIC_MARGIN, cell);
}

// Channels hold a value per owned pixel. They overwrite the mosaic.
fn channel_view(channel: i32, cell: vec2<i32>) -> View {
    return view(GUARD + channel * CHANNEL_WORDS, 0, cell);
}

fn word(v: View, p: vec2<i32>) -> i32 {
    return v.origin + (p.y * v.pitch + p.x + SKEW * (p.y >> 1));
}

fn at(v: View, p: vec2<i32>) -> f32 {
    return sh_words[word(v, p)];
}

// The view's channel and the two after it.
fn at3(v: View, p: vec2<i32>) -> vec3<f32> {
    let i = word(v, p);
    return vec3(sh_words[i], sh_words[i + CHANNEL_WORDS], sh_words[i + 2 * CHANNEL_WORDS]);
}

fn put(v: View, p: vec2<i32>, value: f32) {
    sh_words[word(v, p)] = value;
}

fn put3(v: View, p: vec2<i32>, value: vec3<f32>) {
    let i = word(v, p);
    sh_words[i] = value.x;
    sh_words[i + CHANNEL_WORDS] = value.y;
    sh_words[i + 2 * CHANNEL_WORDS] = value.z;
}

// Item `index` of a grid that is `width` wide.
fn unflatten(index: i32, width: i32) -> vec2<i32> {
    return vec2<i32>(vec2(u32(index) % u32(width), u32(index) / u32(width)));
}

// `corner` is the first owned pixel's place in the frame.
fn load_mosaic(corner: vec2<i32>, thread: i32) {
    let samples = mosaic_view(vec2(0));
    for (var first = 0; first < QUADS.x * QUADS.y; first += THREADS) {
        if first + thread < QUADS.x * QUADS.y {
            let p = 2 * unflatten(first + thread, QUADS.x) - MOSAIC_MARGIN;
            let quad = load_cell(corner + p);
            put(samples, p, quad.x);
            put(samples, p + vec2(1, 0), quad.y);
            put(samples, p + vec2(0, 1), quad.z);
            put(samples, p + vec2(1, 1), quad.w);
        }
    }
}

// Stores the first three channels, less `ring` pixels on each side. Going through workgroup memory
// lets adjacent threads write adjacent pixels, and none develops a pixel of the ring.
fn store_channels(corner: vec2<i32>, ring: i32, thread: i32) {
    let size = OWNED - 2 * ring;
    for (var i = thread; i < size.x * size.y; i += THREADS) {
        let p = unflatten(i, size.x) + ring;
        store(corner + p, at3(channel_view(0, vec2(0)), p));
    }
}

fn level_row(samples: View, p: vec2<i32>) -> f32 {
    return abs(at(samples, p - vec2(1, 0))) + abs(at(samples, p)) + abs(at(samples, p + vec2(1, 0)));
}

// The mean magnitude of the 3x3 samples. Thresholds scale with it, so exposure does not matter.
fn local_level(samples: View, p: vec2<i32>) -> f32 {
    let down = vec2(0, 1);
    let sum = level_row(samples, p - down) + level_row(samples, p) + level_row(samples, p + down);
    return sum * (1.0 / 9.0) + LEVEL_FLOOR;
}
