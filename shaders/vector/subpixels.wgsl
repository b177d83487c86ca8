// Coverage on a grid of 4x4 subpixels, for draws whose edges crowd into a pixel. `cpu/subpixels.rs` does the same.

// Subpixels along a pixel's side.
const SUBPIXELS = 4.0;

// What a round gathers in 16 subpixels. For an outline they are a row of four pixels' subpixels, and hold sums. For a
// polyline they are those of one pixel, and hold the bits of depths. An outline without subpixels has its sums in `a`.
struct Grid {
    a: vec4i,
    b: vec4i,
    c: vec4i,
    d: vec4i,
}

fn add_areas(grid: Grid, segment: vec2u, corner: vec2f) -> Grid {
    let piece = piece_of(segment, corner, SUBPIXELS);
    if piece.height == 0.0 {
        let area = flat_area(piece);
        return Grid(grid.a + area, grid.b + area, grid.c + area, grid.d + area);
    }
    return Grid(
        grid.a + piece_area(piece, 0.0),
        grid.b + piece_area(piece, 4.0),
        grid.c + piece_area(piece, 8.0),
        grid.d + piece_area(piece, 12.0),
    );
}

// What a row of subpixels adds to the coverage of each of four pixels.
fn crowded_coverage(grid: Grid, command: Command) -> vec4f {
    let covered = mat4x4f(
        outline_coverage(grid.a, command),
        outline_coverage(grid.b, command),
        outline_coverage(grid.c, command),
        outline_coverage(grid.d, command),
    );
    return vec4f(1.0 / (SUBPIXELS * SUBPIXELS)) * covered;
}

// A polyline is shaded by its distance from the centre of each subpixel, which lies this far from the subpixel's sides.
// With fewer distances a dense chart comes out too light: each shows only its nearest segment, and not their union.
const HALF_SUBPIXEL = 0.5 / SUBPIXELS;

fn deeper(depths: vec4i, xs: vec4f, y: f32, along: vec2f, toward: vec2f, reach: f32) -> vec4i {
    let share = saturate(xs * toward.x + y * toward.y);
    let dx = xs - share * along.x;
    let dy = y - share * along.y;
    return bitcast<vec4i>(max(bitcast<vec4f>(depths), reach * reach - dx * dx - dy * dy));
}

// Each subpixel of the pixel at `corner` keeps how far the square of its least distance from a polyline is below that of
// the reach.
fn add_depths(depths: Grid, segment: vec2u, corner: vec2f, radius: f32) -> Grid {
    let offset = corner + 0.5 - vec2f(unpack_halves(segment.x)) / UNIT;
    let along = vec2f(unpack_halves(segment.y)) / UNIT;
    // A chart's short segments pass most pixels by, often all those that run in step.
    if any(abs(offset - 0.5 * along) >= 0.5 * abs(along) + (radius + 0.5)) {
        return depths;
    }
    let toward = along / max(dot(along, along), 1e-12);
    let centres = vec4f(-3.0, -1.0, 1.0, 3.0) * HALF_SUBPIXEL;
    let xs = offset.x + centres;
    let reach = radius + HALF_SUBPIXEL;
    return Grid(
        deeper(depths.a, xs, offset.y + centres.x, along, toward, reach),
        deeper(depths.b, xs, offset.y + centres.y, along, toward, reach),
        deeper(depths.c, xs, offset.y + centres.z, along, toward, reach),
        deeper(depths.d, xs, offset.y + centres.w, along, toward, reach),
    );
}

fn subpixel_coverage(depths: vec4i, reach: f32) -> vec4f {
    return saturate((reach - sqrt(max(reach * reach - bitcast<vec4f>(depths), vec4f()))) * SUBPIXELS);
}

// The covered share of a pixel.
fn polyline_coverage(depths: Grid, radius: f32) -> f32 {
    let reach = radius + HALF_SUBPIXEL;
    let upper = subpixel_coverage(depths.a, reach) + subpixel_coverage(depths.b, reach);
    let lower = subpixel_coverage(depths.c, reach) + subpixel_coverage(depths.d, reach);
    return dot(upper + lower, vec4f(1.0 / (SUBPIXELS * SUBPIXELS)));
}
