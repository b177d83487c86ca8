// A thread for each edge turns it into short lines in fixed point. `cpu/flatten.rs` explains the geometry.

@group(0) @binding(2) var<storage> draws: array<Draw>;
@group(0) @binding(3) var<storage> places: array<Place>;
@group(0) @binding(4) var<storage> points: array<vec2f>;
@group(0) @binding(5) var<storage> tags: array<u32>;
@group(0) @binding(6) var<storage, read_write> lines: array<Line>;
@group(0) @binding(7) var<storage> instances: array<Instance>;

// See `outline/edges.rs`.
struct Instance {
    shift: vec2f,
    first_point: u32,
    points: u32,
    draw: u32,
    points_before: u32,
}

const EDGE_KIND = 7u;
const EDGE_LINE = 1u;
const EDGE_SPINE = 2u;
const EDGE_CUBIC = 3u;
const EDGE_SIDE = 5u;
const EDGE_BUTT_START = 8u;
const EDGE_BUTT_END = 16u;
const EDGE_ROUND_START = 32u;
const EDGE_ROUND_END = 64u;
const EDGE_DRAW_SHIFT = 8u;

const PI = 3.14159265;
// Lines are kept this many pixels beyond the picture, which is past any polyline's reach.
const MARGIN = 4.0;
// The longest line, in units. It fits 16 bits from any tile that it touches, and no thread walks far along it.
const MAX_STEP = 96 * 256;

// Whether the scene has any `EDGE_SPINE`.
override POLYLINES: bool = true;

// A workgroup gathers this many lines and asks for their room at once, for updates of one counter queue up.
const GATHERED = 1000u;
var<workgroup> sh_lines: array<Line, GATHERED>;
var<workgroup> sh_asked: atomic<u32>;
// Where the first request that did not fit would have started.
var<workgroup> sh_refused: atomic<u32>;
var<workgroup> sh_first: u32;

var<private> draw: u32;
// From the points to the space of the outlines.
var<private> placing: mat3x2f;
// The draw's tiles, in units from the band's corner.
var<private> low: vec2i;
var<private> high: vec2i;
var<private> by_distance: bool;

// Two threads must get the same bits for the point that their edges share, so nothing is left for a compiler to fuse.
fn point_at(index: u32) -> vec2f {
    let stored = points[index];
    let point = fma(placing[0], stored.xx, fma(placing[1], stored.yy, placing[2]));
    return clamp(fma(frame.view.xy, point.xx, fma(frame.view.zw, point.yy, frame.view_shift)), vec2f(-FAR), vec2f(FAR));
}

fn band_units(point: vec2f) -> vec2i {
    return vec2i(round(point * UNIT)) - vec2i(frame.band_corner << vec2u(TILE_SHIFT));
}

fn store(start_px: vec2f, end_px: vec2f) {
    let start = band_units(start_px);
    let end = band_units(end_px);
    let reach = select(0, i32(MARGIN * UNIT), by_distance);
    let outside = (max(start, end) + reach < low) | (min(start, end) - reach >= high);
    // Beside the draw's tiles, a line matters only where it passes from one row to another.
    let one_row = by_distance || start.y >> TILE_SHIFT == end.y >> TILE_SHIFT;
    if outside.y || (outside.x && one_row) || (all(start == end) && !by_distance) {
        return;
    }
    let step = end - start;
    let pieces = max(abs(step.x), abs(step.y)) / MAX_STEP + 1;
    var first = atomicAdd(&sh_asked, u32(pieces));
    let gathered = first + u32(pieces) <= GATHERED;
    if !gathered {
        atomicMin(&sh_refused, first);
        first = allocate(LINES, u32(pieces));
        if first == NO_ROOM {
            return;
        }
    }
    var at = start;
    for (var piece = 1; piece <= pieces; piece++) {
        var next = end;
        if piece < pieces {
            next = start + vec2i(round(vec2f(step) * (f32(piece) / f32(pieces))));
        }
        let line = Line(at, pack_halves(next - at), draw);
        if gathered {
            sh_lines[first] = line;
        } else {
            lines[first] = line;
        }
        at = next;
        first++;
    }
}

// The point of a line where coordinate x has this value, or the end itself if it has.
fn moved_along(end: vec2f, other: vec2f, x: f32) -> vec2f {
    if x == end.x || end.x == other.x {
        return vec2f(x, end.y);
    }
    // Measuring from the nearer end keeps the most digits.
    let flip = abs(x - other.x) < abs(x - end.x);
    let near = select(end, other, flip);
    let step = select(other, end, flip) - near;
    return vec2f(x, near.y + step.y * saturate((x - near.x) / step.x));
}

// What lies above or below the picture is dropped. What lies beside it still winds, so it is moved onto the side.
// Lines are cut to the picture and not to the band, so that the picture does not depend on the bands.
fn add_line(start: vec2f, end: vec2f) {
    let limit = vec2f((frame.size + TILE - 1u) / TILE * TILE) + MARGIN;
    let held_start = clamp(start, vec2f(-MARGIN), limit);
    let held_end = clamp(end, vec2f(-MARGIN), limit);
    var path = mat4x2f(start, end, end, end);
    var count = 1u;
    if any(held_start != start) || any(held_end != end) {
        if held_start.y == held_end.y && held_start.y != start.y {
            return;
        }
        let top = moved_along(start.yx, end.yx, held_start.y).yx;
        let bottom = moved_along(end.yx, start.yx, held_end.y).yx;
        let enters = moved_along(top, bottom, clamp(top.x, -MARGIN, limit.x));
        let leaves = moved_along(bottom, top, clamp(bottom.x, -MARGIN, limit.x));
        path = mat4x2f(vec2f(enters.x, top.y), enters, leaves, vec2f(leaves.x, bottom.y));
        count = 3u;
    }
    for (; count > 0u; count--) {
        store(path[0], path[1]);
        path = mat4x2f(path[1], path[2], path[3], path[3]);
    }
}

// Whether a curve stays more than `margin` from the draw's tiles, so that its chord winds as it does.
fn misses(curve: mat4x2f, margin: f32) -> bool {
    let corner = vec2f(frame.band_corner * TILE);
    let least = min(min(curve[0], curve[1]), min(curve[2], curve[3])) - (margin + 1.0) - corner;
    let most = max(max(curve[0], curve[1]), max(curve[2], curve[3])) + (margin + 1.0) - corner;
    return any(most < vec2f(low) / UNIT) || any(least > vec2f(high) / UNIT);
}

fn draw_pen() -> Pen {
    return pen_of(view_pen(draws[draw].pen));
}

struct Bar {
    centre: vec2f,
    normal: vec2f,
    tip: vec2f,
}

fn sweep(pen: Pen, bar: Bar, next: Bar) {
    let turn = cross2(bar.normal, next.normal) * pen.radius;
    let advance = min(cross2(pen.rounded * (next.centre - bar.centre), next.normal), 0.0);
    // Where the bars cross, the tip goes by the crossing, back, and by the crossing again.
    let crossing = mix(bar.centre, bar.tip, advance / turn);
    var at = bar.tip;
    for (var left = select(1u, 5u, advance > turn); left > 0u; left--) {
        let to = select(select(next.tip, bar.tip, left == 3u), crossing, left == 5u || left == 2u);
        add_line(at, to);
        at = to;
    }
}

fn add_side(pen: Pen, start: vec2f, curve: mat4x2f, end: vec2f) {
    let chords = chords_of(curve, min(sqrt(pen.radius), 8.0));
    var bar = Bar(curve[0], unit_or(pen.rounded * (start - curve[0]), vec2f(1.0, 0.0)), start);
    let straight_enough = 1.0 - 0.5 * pen.turn * pen.turn;
    for (var index = 1u; index <= chords.count; index++) {
        var next = Bar(curve[3], unit_or(pen.rounded * (end - curve[3]), bar.normal), end);
        if index < chords.count {
            let centre = chord_point(chords, index);
            let normal = unit_or(left_of(pen.rounded * chord_direction(chords, index)), bar.normal);
            let outward = 1.0 + (1.0 - max(dot(normal, bar.normal), straight_enough)) / 6.0;
            next = Bar(centre, normal, centre + pen.axes * normal * outward);
        }
        let first = bar;
        var angle = 0.0;
        if dot(bar.normal, next.normal) < straight_enough {
            angle = angle_between(bar.normal, next.normal);
        }
        let steps = steps_for(angle, pen);
        for (var step = 1u; step <= steps; step++) {
            var to = next;
            if step < steps {
                let share = f32(step) / f32(steps);
                to.centre = mix(first.centre, next.centre, share);
                to.normal = turned(first.normal, angle * share);
                to.tip = to.centre + pen.axes * to.normal;
            }
            sweep(pen, bar, to);
            bar = to;
        }
    }
}

// A polyline's segment as closed outlines: its rectangle, the sector of its start cap, and that of its join or end cap.
fn add_sleeve(pen: Pen, index: u32, tag: u32) {
    let start = point_at(index);
    let end = point_at(index + 1u);
    let normal = left_of(unit_or(pen.rounded * (end - start), vec2f(1.0, 0.0)));
    let offset = pen.axes * normal;
    var corners = mat4x2f(start + offset, end + offset, end - offset, start - offset);
    for (var side = 0u; side < 4u; side++) {
        add_line(corners[0], corners[1]);
        corners = mat4x2f(corners[1], corners[2], corners[3], corners[0]);
    }
    for (var at_end = 0u; at_end < 2u; at_end++) {
        let centre = select(start, end, at_end == 1u);
        var first = select(-normal, normal, at_end == 1u);
        var angle = select(0.0, PI, (tag & (EDGE_ROUND_START << at_end)) != 0u);
        if at_end == 1u && (tag & (EDGE_BUTT_END | EDGE_ROUND_END)) == 0u {
            let next = left_of(unit_or(pen.rounded * (point_at(index + 2u) - end), vec2f(1.0, 0.0)));
            angle = angle_between(normal, next);
            first = select(-next, normal, angle > 0.0);
        }
        let steps = steps_for(angle, pen);
        var at = centre;
        for (var step = 0u; step <= steps + 1u && angle != 0.0; step++) {
            let to = select(centre + pen.axes * turned(first, abs(angle) * f32(step) / f32(steps)), centre, step > steps);
            add_line(at, to);
            at = to;
        }
    }
}

// Sets the draw and the placing for a thread, and returns its point. Threads past the outlines' own take those of the
// instances.
fn find_point(thread: u32) -> u32 {
    if thread < frame.points {
        draw = tags[thread] >> EDGE_DRAW_SHIFT;
        placing = mat3x2f(1.0, 0.0, 0.0, 1.0, 0.0, 0.0);
        return thread;
    }
    let wanted = thread - frame.points;
    var found = 0u;
    for (var span = frame.instances; span > 1u; span -= span / 2u) {
        let middle = found + span / 2u;
        found = select(found, middle, instances[middle].points_before <= wanted);
    }
    let instance = instances[found];
    draw = instance.draw;
    let matrix = draws[draw].pen;
    placing = mat3x2f(matrix.xy, matrix.zw, instance.shift);
    return frame.points + instance.first_point + (wanted - instance.points_before);
}

fn add_edge(index: u32) {
    let tag = tags[index];
    let kind = tag & EDGE_KIND;
    let place = places[draw];
    if place.high == 0u || !(kind == EDGE_LINE || kind == EDGE_CUBIC || kind == EDGE_SIDE || kind == EDGE_SPINE) {
        return;
    }
    low = unpack_tile(place.low) << vec2u(TILE_SHIFT);
    high = unpack_tile(place.high) << vec2u(TILE_SHIFT);
    by_distance = place.radius > 0.0;

    var start = point_at(index);
    // Apart from a spine, an edge's kind is the distance to its last point.
    var end = point_at(index + select(kind, 1u, kind == EDGE_SPINE));
    var chords = Chords(1u, 1.0, 1.0, mat4x2f());
    if kind == EDGE_CUBIC {
        let curve = mat4x2f(start, point_at(index + 1u), point_at(index + 2u), end);
        if !misses(curve, 0.0) {
            chords = chords_of(curve, 0.0);
        }
    } else if kind == EDGE_SIDE {
        let pen = draw_pen();
        let curve = mat4x2f(point_at(index + 1u), point_at(index + 2u), point_at(index + 3u), point_at(index + 4u));
        if !misses(curve, 1.5 * pen.radius) {
            add_side(pen, start, curve, end);
            return;
        }
    } else if kind == EDGE_SPINE {
        if POLYLINES && !by_distance {
            add_sleeve(draw_pen(), index, tag);
            return;
        }
        if (tag & (EDGE_BUTT_START | EDGE_BUTT_END)) != 0u {
            if all(start == end) {
                return;
            }
            let back = (end - start) * min(0.25 * PI * place.radius / distance(start, end), 0.5);
            start += select(vec2f(), back, (tag & EDGE_BUTT_START) != 0u);
            end -= select(vec2f(), back, (tag & EDGE_BUTT_END) != 0u);
        }
    }
    for (var chord = 1u; chord <= chords.count; chord++) {
        let to = select(end, chord_point(chords, chord), chord < chords.count);
        add_line(start, to);
        start = to;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    if local == 0u {
        atomicStore(&sh_asked, 0u);
        atomicStore(&sh_refused, GATHERED);
    }
    workgroupBarrier();
    let index = item_index(group, groups, local);
    if index < frame.points + frame.instanced_points {
        add_edge(find_point(index));
    }
    workgroupBarrier();
    let count = min(atomicLoad(&sh_asked), atomicLoad(&sh_refused));
    if local == 0u && count > 0u {
        sh_first = allocate(LINES, count);
    }
    workgroupBarrier();
    for (var line = local; line < count && sh_first != NO_ROOM; line += THREADS) {
        lines[sh_first + line] = sh_lines[line];
    }
    check_loops();
}
