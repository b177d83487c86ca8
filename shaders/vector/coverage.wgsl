// How much of four pixels in a row one draw covers. `cpu/coverage.rs` does the same.
//
// Sums are integers, so they do not depend on the order of the segments.

// A winding number of 1 in a sum.
const WHOLE = 65536;
// Adding this to a number below 64 leaves it in the low bits of the sum, in units of 1 / WHOLE.
const ROUNDER = 192.0;
// The bits of 32768.0, whose last place is one unit. Putting a coordinate there converts it without a slow instruction.
const CONVERTER = 0x47000000u;

fn segment_end(word: u32) -> vec2f {
    return bitcast<vec2f>((vec2u(word, word >> 16u) & vec2u(0x7fffu)) | vec2u(CONVERTER));
}

// Subpixels along a pixel's side.
const SUBPIXELS = 4.0;

// A segment's share of the mean winding numbers of four squares in a row from `corner`, `scale` of them to a pixel.
fn segment_area(segment: vec2u, corner: vec2f, scale: f32) -> vec4i {
    let origin = corner + bitcast<f32>(CONVERTER);
    let start = (segment_end(segment.x) - origin) * scale;
    let end = (segment_end(segment.y) - origin) * scale;
    let rows = saturate(vec2f(start.y, end.y));
    // Below a crossing of the tile's left side, the whole row winds differently.
    let beside = select(vec2f(), 1.0 - rows, segment >= vec2u(0x80000000u));
    let height = rows.y - rows.x;
    let rounder = ROUNDER + beside.y - beside.x;
    if height == 0.0 {
        return vec4i(bitcast<i32>(rounder) - bitcast<i32>(ROUNDER));
    }
    let slope = (end.x - start.x) / (end.y - start.y);
    let xs = start.x + (rows - start.y) * slope;
    let left = min(xs.x, xs.y);
    let width = max(xs.x, xs.y) - left;
    let ramp = 0.5 / max(width, 1e-6);
    // The mean over the row's part of its distance to the left of each pixel's sides.
    let sides = vec4f(1.0, 2.0, 3.0, 4.0) - left;
    let within = clamp(sides, vec4f(), vec4f(width));
    let leads = within * within * ramp + max(sides - width, vec4f());
    let first_within = clamp(-left, 0.0, width);
    let first_lead = first_within * first_within * ramp + max(-left - width, 0.0);
    let areas = leads - vec4f(first_lead, leads.xyz);
    return bitcast<vec4i>(areas * height + rounder) - bitcast<i32>(ROUNDER);
}

// A polyline is shaded by its distance from the centre of each subpixel, which lies this far from the subpixel's sides.
// With fewer distances a dense chart comes out too light: each shows only its nearest segment, and not their union.
const HALF_SUBPIXEL = 0.5 / SUBPIXELS;

fn deeper(depths: vec4f, xs: vec4f, y: f32, along: vec2f, toward: vec2f, reach: f32) -> vec4f {
    let share = saturate(xs * toward.x + y * toward.y);
    let dx = xs - share * along.x;
    let dy = y - share * along.y;
    return max(depths, reach * reach - dx * dx - dy * dy);
}

// Each subpixel of the pixel at `corner` keeps how far the square of its least distance from a polyline is below that of
// the reach.
fn add_depths(depths: mat4x4f, segment: vec2u, corner: vec2f, radius: f32) -> mat4x4f {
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
    return mat4x4f(
        deeper(depths[0], xs, offset.y + centres.x, along, toward, reach),
        deeper(depths[1], xs, offset.y + centres.y, along, toward, reach),
        deeper(depths[2], xs, offset.y + centres.z, along, toward, reach),
        deeper(depths[3], xs, offset.y + centres.w, along, toward, reach),
    );
}

fn subpixel_coverage(depths: vec4f, reach: f32) -> vec4f {
    return saturate((reach - sqrt(max(reach * reach - depths, vec4f()))) * SUBPIXELS);
}

// The covered share of each column of a pixel's subpixels.
fn polyline_coverage(depths: mat4x4f, radius: f32) -> vec4f {
    let reach = radius + HALF_SUBPIXEL;
    let upper = subpixel_coverage(depths[0], reach) + subpixel_coverage(depths[1], reach);
    return (upper + subpixel_coverage(depths[2], reach) + subpixel_coverage(depths[3], reach)) / SUBPIXELS;
}

fn outline_coverage(sums: vec4i, command: Command) -> vec4f {
    if (command.flags & DRAW_EVEN_ODD) != 0u {
        let winding = sums + command.entry.winding * WHOLE;
        return vec4f(abs(((winding + WHOLE) & vec4i(2 * WHOLE - 1)) - WHOLE)) / f32(WHOLE);
    }
    return min(abs(vec4f(sums) / f32(WHOLE) + f32(command.entry.winding)), vec4f(1.0));
}
