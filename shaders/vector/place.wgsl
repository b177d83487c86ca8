// A thread for each draw finds its tiles in this band, and gives it a row for each row of them.

@group(0) @binding(2) var<storage> draws: array<Draw>;
@group(0) @binding(3) var<storage, read_write> places: array<Place>;
@group(0) @binding(4) var<storage, read_write> rows: array<Row>;
@group(0) @binding(5) var<storage, read_write> tiles: array<Tile>;

// Up to this many tiles wide, finding which of them a draw touches costs more than it saves.
const NARROW = 3u;
// See `outline/edges.rs`.
const DISTANCE_RADII = vec2f(0.49, 2.01);
const ROUNDNESS = 0.01;

fn distance_radius(pen: mat2x2f) -> f32 {
    let squares = vec2f(dot(pen[0], pen[0]), dot(pen[1], pen[1]));
    let circular = abs(squares.x - squares.y) + 2.0 * abs(dot(pen[0], pen[1])) <= 2.0 * ROUNDNESS * squares.x;
    let radius = sqrt(0.5 * (squares.x + squares.y));
    return select(0.0, radius, circular && radius >= DISTANCE_RADII.x && radius < DISTANCE_RADII.y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = item_index(group, groups, local);
    if index == 0u {
        atomicStore(&counts.needed[PASSES], 1u);
    }
    if index < frame.band_size.x * frame.band_size.y {
        tiles[index] = Tile();
    }
    if index >= frame.draws {
        return;
    }
    let draw = draws[index];
    // Every step is monotonic, so a draw's tiles stay within those of its clips.
    let across = frame.view.xyxy * draw.bounds.xxzz;
    let down = frame.view.zwzw * draw.bounds.yyww;
    let least = min(across.xy, across.zw) + min(down.xy, down.zw) + frame.view_shift;
    let most = max(across.xy, across.zw) + max(down.xy, down.zw) + frame.view_shift;
    let corner = vec2f(frame.band_corner);
    let low = vec2u(clamp(floor(least / f32(TILE)) - corner, vec2f(), vec2f(frame.band_size)));
    let high = vec2u(clamp(ceil(most / f32(TILE)) - corner, vec2f(), vec2f(frame.band_size)));
    if any(low >= high) || draw.bounds.x > draw.bounds.z || (draw.flags & DRAW_POP) != 0u {
        places[index] = Place();
        return;
    }

    // A clip needs a cell even where it is empty, to hide its contents there.
    let dense = high.x - low.x <= NARROW || (draw.flags & DRAW_GROUP) != 0u;
    let first = allocate(ROWS, high.y - low.y);
    var radius = 0.0;
    if (draw.flags & DRAW_POLYLINE) != 0u {
        radius = distance_radius(view_pen(draw.pen));
    }
    places[index] = Place(pack_halves(vec2i(low)), pack_halves(vec2i(high)), first | select(0u, PLACE_DENSE, dense), radius);
    if first != NO_ROOM {
        for (var row = 0u; row < high.y - low.y; row++) {
            rows[first + row] = Row(select(0xffffu, low.x, dense), select(0u, high.x - 1u, dense), 0u, index);
        }
    }
}
