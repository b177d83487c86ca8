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

// The part of a segment that lies in a row of squares, measured in squares from the row's start.
struct Piece {
    left: f32,
    width: f32,
    ramp: f32,
    // Negative if it runs upward.
    height: f32,
    // `ROUNDER`, plus what a crossing of the tile's left side adds to the whole row.
    rounder: f32,
}

// The row starts at `corner`, and has `scale` squares to a pixel.
fn piece_of(segment: vec2u, corner: vec2f, scale: f32) -> Piece {
    let origin = corner + bitcast<f32>(CONVERTER);
    let start = (segment_end(segment.x) - origin) * scale;
    let end = (segment_end(segment.y) - origin) * scale;
    let rows = saturate(vec2f(start.y, end.y));
    // Below a crossing of the tile's left side, the whole row winds differently.
    let beside = select(vec2f(), 1.0 - rows, segment >= vec2u(0x80000000u));
    var piece = Piece(0.0, 0.0, 0.0, rows.y - rows.x, ROUNDER + beside.y - beside.x);
    if piece.height != 0.0 {
        let xs = start.x + (rows - start.y) * ((end.x - start.x) / (end.y - start.y));
        piece.left = min(xs.x, xs.y);
        piece.width = max(xs.x, xs.y) - piece.left;
        piece.ramp = 0.5 / max(piece.width, 1e-6);
    }
    return piece;
}

// The share in every square of a piece that has no height.
fn flat_area(piece: Piece) -> vec4i {
    return vec4i(bitcast<i32>(piece.rounder) - bitcast<i32>(ROUNDER));
}

// A piece's share of the mean winding numbers of the four squares from `first` on.
fn piece_area(piece: Piece, first: f32) -> vec4i {
    // The mean over the piece of its distance to the left of each square's sides.
    let side = first - piece.left;
    let sides = vec4f(1.0, 2.0, 3.0, 4.0) + side;
    let within = clamp(sides, vec4f(), vec4f(piece.width));
    let leads = within * within * piece.ramp + max(sides - piece.width, vec4f());
    let first_within = clamp(side, 0.0, piece.width);
    let first_lead = first_within * first_within * piece.ramp + max(side - piece.width, 0.0);
    let areas = leads - vec4f(first_lead, leads.xyz);
    return bitcast<vec4i>(areas * piece.height + piece.rounder) - bitcast<i32>(ROUNDER);
}

// A segment's share of the mean winding numbers of four pixels in a row from `corner`.
fn segment_area(segment: vec2u, corner: vec2f) -> vec4i {
    let piece = piece_of(segment, corner, 1.0);
    if piece.height == 0.0 {
        return flat_area(piece);
    }
    return piece_area(piece, 0.0);
}

// Its share of the winding numbers at their centres. A centre on an edge belongs to what lies to its right and below it.
fn segment_steps(segment: vec2u, corner: vec2f) -> vec4i {
    let origin = corner + (0.5 + bitcast<f32>(CONVERTER));
    let start = segment_end(segment.x) - origin;
    let end = segment_end(segment.y) - origin;
    let below = vec2i(vec2f(start.y, end.y) > vec2f());
    let beside = select(vec2i(), 1 - below, segment >= vec2u(0x80000000u));
    // Which side of the segment each centre is on. The products are exact within a tile.
    let rise = end.y - start.y;
    let sides = (vec4f(0.0, 1.0, 2.0, 3.0) - start.x) * abs(rise) + start.y * (end.x - start.x) * sign(rise);
    return (select(vec4i(), vec4i(below.y - below.x), sides >= vec4f()) + (beside.y - beside.x)) * WHOLE;
}

fn outline_coverage(sums: vec4i, command: Command) -> vec4f {
    if (command.flags & DRAW_EVEN_ODD) != 0u {
        let winding = sums + command.entry.winding * WHOLE;
        return vec4f(abs(((winding + WHOLE) & vec4i(2 * WHOLE - 1)) - WHOLE)) / f32(WHOLE);
    }
    return min(abs(vec4f(sums) / f32(WHOLE) + f32(command.entry.winding)), vec4f(1.0));
}
