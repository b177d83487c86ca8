// Walks a line through the tiles. Three stages take the same walk, and each gives these two functions:
//
//   fn visit(tile: vec2i, segment: vec2u, needed: bool)   the line's part in a tile, which is `needed` if it can be seen
//   fn cross_top(tile: vec2i, winding: i32)               the line passes the tile's top, downward if `winding` is 1
//
// Tiles are in the draw's rows, but may lie to either side of its columns.
//
// The winding number at a point is counted from its tile's top left corner, down the left side, and then across. So a
// tile needs only the number at that corner, its own segments, and which of their ends are where the line crosses the
// left side. Every point belongs to exactly one tile, and a walk goes from its start's tile to its end's by single
// steps, so rounding can move an edge a little but never lose a crossing.

@group(0) @binding(2) var<storage> places: array<Place>;
@group(0) @binding(3) var<storage> lines: array<Line>;

// In a segment's word: this end is a crossing of the tile's left side.
const CROSSES_LEFT = 0x80000000u;

var<private> line: Line;
var<private> place: Place;

fn load_line(index: u32) {
    line = lines[index];
    place = places[line.draw];
}

fn row_index(tile: vec2i) -> u32 {
    return (place.first_row & ~PLACE_DENSE) + u32(tile.y) - (place.low >> 16u);
}

fn in_columns(tile: vec2i) -> bool {
    return tile.x >= unpack_tile(place.low).x && tile.x < unpack_tile(place.high).x;
}

// A polyline's segment is kept whole, measured from the tile's corner.
fn touch_tile(tile: vec2i) {
    let start = line.start - (tile << vec2u(TILE_SHIFT));
    visit(tile, vec2u(pack_halves(start), line.step), true);
}

fn walk() {
    let low = unpack_tile(place.low);
    let high = unpack_tile(place.high);
    let step = unpack_halves(line.step);
    let end = line.start + step;
    if place.radius > 0.0 {
        // The fringe of antialiasing is no wider than the gap between a tile's side and its outermost samples.
        touch_tiles(line.start, end, i32(place.radius * UNIT), 0u, low, high);
        return;
    }

    var tile = line.start >> vec2u(TILE_SHIFT);
    let last = end >> vec2u(TILE_SHIFT);
    let forward = step > vec2i();
    var entry = pack_halves(line.start - (tile << vec2u(TILE_SHIFT)));
    for (var steps = abs(last.x - tile.x) + abs(last.y - tile.y); steps >= 0; steps--) {
        let corner = tile << vec2u(TILE_SHIFT);
        let sides = select(vec2i(), vec2i(TILE_UNITS), forward);
        var exit = end - corner;
        var moves = vec2i();
        if steps > 0 {
            let gap = corner + sides - line.start;
            let sideways = tile.y == last.y || (tile.x != last.x && abs(gap.x * step.y) < abs(gap.y * step.x));
            let share = f32(select(gap.y, gap.x, sideways)) / f32(select(step.y, step.x, sideways));
            let crossing = clamp(line.start - corner + vec2i(round(vec2f(step) * share)), vec2i(), vec2i(TILE_UNITS));
            let axis = vec2(sideways, !sideways);
            exit = select(crossing, sides, axis);
            moves = select(vec2i(), sign(step), axis);
        }
        let segment = vec2u(entry, pack_halves(exit) | select(0u, CROSSES_LEFT, moves.x < 0));
        if tile.y >= low.y && tile.y < high.y {
            // The high halves are equal for a level segment that does not cross the left side, and that covers nothing.
            visit(tile, segment, in_columns(tile) && segment.x >> 16u != segment.y >> 16u);
        }
        let below = vec2i(tile.x, tile.y + max(moves.y, 0));
        if moves.y != 0 && below.y >= low.y && below.y < high.y {
            cross_top(below, moves.y);
        }
        entry = pack_halves(exit - (moves << vec2u(TILE_SHIFT))) | select(0u, CROSSES_LEFT, moves.x > 0);
        tile += moves;
    }
}
