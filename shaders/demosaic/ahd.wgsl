// Adaptive homogeneity-directed demosaic (Hirakawa and Parks, 2005), in one dispatch.
// The twin is crates/demosaic/src/cpu/ahd.rs, which explains the constants.

const CELL = 2;
// As many cells as leave room for both candidates' Lab in 16 KiB.
const CELLS = vec2(16, 10);
const MOSAIC_MARGIN = 4;
// One pixel for the votes and one for their sum.
const RING = 2;

const ROOT_KNEE = 1e-3;
const TOLERANCE_FLOOR = 2e-3;
const VOTE_FLOOR = 1e-2;

const RIGHT = vec2(1, 0);
const DOWN = vec2(0, 1);

// Green at the red or blue site `p`, interpolated along `step`.
fn green_along(samples: View, p: vec2<i32>, step: vec2<i32>) -> f32 {
    let before = at(samples, p - step);
    let after = at(samples, p + step);
    let curvature = 2.0 * at(samples, p) - at(samples, p - 2 * step) - at(samples, p + 2 * step);
    let green = 0.5 * (before + after) + 0.25 * curvature;
    return min(max(green, min(before, after)), max(before, after));
}

// The colour difference summed over the two sites `p - across` and `p + across`.
fn chroma_pair(samples: View, p: vec2<i32>, across: vec2<i32>, step: vec2<i32>) -> f32 {
    return (at(samples, p - across) - green_along(samples, p - across, step))
        + (at(samples, p + across) - green_along(samples, p + across, step));
}

// At a red or blue site: its own colour, green, and the opposite colour.
fn from_colour_site(samples: View, p: vec2<i32>, step: vec2<i32>) -> vec3<f32> {
    let green = green_along(samples, p, step);
    let chroma = chroma_pair(samples, p, vec2(1, 1), step) + chroma_pair(samples, p, vec2(-1, 1), step);
    return vec3(at(samples, p), green, green + 0.25 * chroma);
}

// At a green site: the colour of its row, green, and the colour of its column.
fn from_green_site(samples: View, p: vec2<i32>, step: vec2<i32>) -> vec3<f32> {
    let green = at(samples, p);
    let in_row = chroma_pair(samples, p, RIGHT, step);
    let in_column = chroma_pair(samples, p, DOWN, step);
    return vec3(green + 0.5 * in_row, green, green + 0.5 * in_column);
}

fn candidate(samples: View, step: vec2<i32>) -> array<vec3<f32>, 4> {
    return array(
        from_colour_site(samples, vec2(0, 0), step),
        from_green_site(samples, vec2(1, 0), step),
        from_green_site(samples, vec2(0, 1), step).zyx,
        from_colour_site(samples, vec2(1, 1), step).zyx,
    );
}

fn lab(rgb: vec3<f32>, level: f32) -> vec3<f32> {
    let root = rgb * inverseSqrt(abs(rgb) + ROOT_KNEE * level);
    return vec3(0.25 * (root.r + root.b) + 0.5 * root.g, root.r - root.g, root.b - root.g);
}

// The distance in lightness, and the squared distance in chroma.
fn distances(labs: View, p: vec2<i32>, step: vec2<i32>) -> vec2<f32> {
    let d = at3(labs, p) - at3(labs, p + step);
    return vec2(abs(d.x), d.y * d.y + d.z * d.z);
}

fn vote(labs: View, p: vec2<i32>, step: vec2<i32>, inverse_tolerance: vec2<f32>) -> f32 {
    let near = saturate(2.0 - distances(labs, p, step) * inverse_tolerance);
    return near.x * near.y;
}

fn votes(labs: View, p: vec2<i32>, inverse: vec2<f32>) -> f32 {
    return vote(labs, p, vec2(-1, -1), inverse) + vote(labs, p, -DOWN, inverse)
        + vote(labs, p, vec2(1, -1), inverse) + vote(labs, p, -RIGHT, inverse)
        + vote(labs, p, RIGHT, inverse) + vote(labs, p, vec2(-1, 1), inverse)
        + vote(labs, p, DOWN, inverse) + vote(labs, p, vec2(1, 1), inverse);
}

// The homogeneity of the horizontal and of the vertical candidate.
fn homogeneity(h: View, v: View, p: vec2<i32>, level: f32) -> vec2<f32> {
    let along_h = max(distances(h, p, -RIGHT), distances(h, p, RIGHT));
    let along_v = max(distances(v, p, -DOWN), distances(v, p, DOWN));
    let least = TOLERANCE_FLOOR * TOLERANCE_FLOOR * level;
    let inverse = 1.0 / (min(along_h, along_v) + vec2(sqrt(least), least));
    return vec2(votes(h, p, inverse), votes(v, p, inverse));
}

fn row_sum(counts: View, p: vec2<i32>) -> f32 {
    return at(counts, p - RIGHT) + at(counts, p) + at(counts, p + RIGHT);
}

fn support(counts: View, p: vec2<i32>) -> f32 {
    let sum = row_sum(counts, p - DOWN) + row_sum(counts, p) + row_sum(counts, p + DOWN) + VOTE_FLOOR;
    return sum * sum;
}

fn site(i: i32) -> vec2<i32> {
    return vec2(i & 1, i >> 1);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let thread = i32(index);
    let cell = unflatten(thread, CELLS.x);
    let corner = vec2<i32>(group.xy) * (OWNED - 2 * RING) - RING;
    load_mosaic(corner, thread);
    workgroupBarrier();

    let samples = mosaic_view(cell);
    var horizontal = candidate(samples, RIGHT);
    var vertical = candidate(samples, DOWN);
    var levels: array<f32, 4>;
    for (var i = 0; i < 4; i++) {
        levels[i] = local_level(samples, site(i));
    }
    workgroupBarrier();

    let first_three = channel_view(0, cell);
    let last_three = channel_view(3, cell);
    for (var i = 0; i < 4; i++) {
        put3(first_three, site(i), lab(horizontal[i], levels[i]));
        put3(last_three, site(i), lab(vertical[i], levels[i]));
    }
    workgroupBarrier();

    var counts = array(
        homogeneity(first_three, last_three, site(0), levels[0]),
        homogeneity(first_three, last_three, site(1), levels[1]),
        homogeneity(first_three, last_three, site(2), levels[2]),
        homogeneity(first_three, last_three, site(3), levels[3]),
    );
    workgroupBarrier();

    let horizontal_counts = channel_view(3, cell);
    let vertical_counts = channel_view(4, cell);
    for (var i = 0; i < 4; i++) {
        put(horizontal_counts, site(i), counts[i].x);
        put(vertical_counts, site(i), counts[i].y);
    }
    workgroupBarrier();

    for (var i = 0; i < 4; i++) {
        let h = support(horizontal_counts, site(i));
        let share = h / (h + support(vertical_counts, site(i)));
        // Not `mix`: where the candidates agree, as on a measured sample, this is exact.
        horizontal[i] = vertical[i] + share * (horizontal[i] - vertical[i]);
    }
    for (var i = 0; i < 4; i++) {
        put3(first_three, site(i), horizontal[i]);
    }
    workgroupBarrier();
    store_channels(corner, RING, thread);
}
