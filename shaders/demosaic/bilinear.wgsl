// Bilinear interpolation: each missing colour is the mean of its samples in the 3x3 window.

// With a halo of one 2x2 cell, a row of the tile is 32 cells.
const TILE = vec2<i32>(60, 24);
const STAGED = TILE + 4;
const THREADS: i32 = 256;

var<workgroup> sh_samples: array<f32, STAGED.x * STAGED.y>;

fn staged(p: vec2<i32>) -> f32 {
    return sh_samples[(p.y + 2) * STAGED.x + p.x + 2];
}

fn bayer_pixel(p: vec2<i32>) -> vec3<f32> {
    let own = staged(p);
    let beside = 0.5 * (staged(p + vec2(-1, 0)) + staged(p + vec2(1, 0)));
    let upright = 0.5 * (staged(p + vec2(0, -1)) + staged(p + vec2(0, 1)));
    let corners = 0.25 * (staged(p - 1) + staged(p + vec2(1, -1)) + staged(p + vec2(-1, 1)) + staged(p + 1));
    // As if in one of red's rows. In blue's, red and blue change places.
    let is_green = ((p.x ^ p.y) & 1) == 1;
    let rgb = select(vec3(own, 0.5 * (beside + upright), corners), vec3(beside, own, upright), is_green);
    return select(rgb, rgb.bgr, (p.y & 1) == 1);
}

// The samples of one row of the window by colour, and in `counts` how many there are of each.
fn xtrans_row(p: vec2<i32>, counts: ptr<function, vec3<f32>>) -> vec3<f32> {
    const COLOURS = vec3(0u, 1u, 2u);
    let left = vec3<f32>(COLOURS == vec3(colour_at(p - vec2(1, 0))));
    let middle = vec3<f32>(COLOURS == vec3(colour_at(p)));
    let right = vec3<f32>(COLOURS == vec3(colour_at(p + vec2(1, 0))));
    *counts += left + middle + right;
    return left * staged(p - vec2(1, 0)) + middle * staged(p) + right * staged(p + vec2(1, 0));
}

fn xtrans_pixel(p: vec2<i32>) -> vec3<f32> {
    var counts = vec3(0.0);
    let sums = xtrans_row(p - vec2(0, 1), &counts) + xtrans_row(p, &counts) + xtrans_row(p + vec2(0, 1), &counts);
    return select(sums / counts, vec3(staged(p)), vec3(0u, 1u, 2u) == vec3(colour_at(p)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let corner = vec2<i32>(group.xy) * TILE;
    for (var y = 2 * i32(thread / 32u); y < STAGED.y; y += 16) {
        let x = 2 * i32(thread % 32u);
        let cell = load_cell(corner + vec2(x, y) - 2);
        let index = y * STAGED.x + x;
        sh_samples[index] = cell.x;
        sh_samples[index + 1] = cell.y;
        sh_samples[index + STAGED.x] = cell.z;
        sh_samples[index + STAGED.x + 1] = cell.w;
    }
    workgroupBarrier();

    let x = i32(thread % 64u);
    if x >= TILE.x {
        return;
    }
    for (var y = i32(thread / 64u); y < TILE.y; y += 4) {
        if XTRANS {
            store(corner + vec2(x, y), xtrans_pixel(vec2(x, y)));
        } else {
            store(corner + vec2(x, y), bayer_pixel(vec2(x, y)));
        }
    }
}
