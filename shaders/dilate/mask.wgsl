// Whether a pixel was visible in the previous frame, by the caller's depth of that frame or by what
// cover.wgsl rebuilt of it.

// Speeds outside this range, in pixels, are not real; `LEAST_SPEED_PX` in extras.rs says why.
const LEAST_SPEED_PX = 0x1p-32f;
const GREATEST_SPEED_PX = 0x1p+32f;
// `LEAST_SPAN` in mask.rs.
const LEAST_SPAN = CELL / 8;

fn is_real(motion: Motion) -> bool {
    return is_known(motion) & all(abs(decode_motion(motion) * params.to_pixels) < vec2f(GREATEST_SPEED_PX));
}

// Towards the previous frame, or zero if it is not real.
fn in_pixels(motion: Motion) -> vec2f {
    let scaled = decode_motion(motion) * params.to_pixels;
    return select(vec2f(0.0), scaled, vec2(is_real(motion)) & (abs(scaled) >= vec2f(LEAST_SPEED_PX)));
}

// Where a pixel was in the history's grid. x is negative if it was nowhere on screen.
fn history_cell(pixel: vec2i, motion: Motion) -> vec2i {
    let before = vec2f(pixel) + round(in_pixels(motion));
    var cell = vec2i(before);
    if HAS_IN_PREVIOUS_DEPTH {
        cell = map_pixel(params.to_previous, cell, params.previous_size);
    } else {
        cell = dilate_clamp(depth_pixel(pixel) + in_cells(travel(motion)), params.depth_size);
    }
    let was_on_screen = is_real(motion) & all(before >= vec2f(0.0)) & all(before < vec2f(params.size));
    return select(vec2i(-1, params.history_rows.x), cell, was_on_screen);
}

// A history that is larger than a binding takes a dispatch for each of its parts.
fn history_is_bound(cell: vec2i) -> bool {
    return (cell.y >= params.history_rows.x) & (cell.y < params.history_rows.y);
}

// The nearness of what was seen in a cell.
fn load_history(cell: vec2i) -> f32 {
    if HAS_IN_PREVIOUS_DEPTH {
        return dilate_nearness(load_previous_depth(cell), params.scale);
    }
    return cover_nearness(load_cover(cell));
}

// Whether a cell's cover is nearer than any sample of the same surface that can have landed there.
fn is_another_surface(sample: vec2i, cover: f32) -> bool {
    let own = dilate_nearness(dilate_depth(sample), params.scale);
    var nearest = own;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            nearest = max(nearest, dilate_nearness(dilate_tap(sample, vec2i(dx, dy), params.depth_size), params.scale));
        }
    }
    let growth = vec2i(travel_at(sample + vec2i(1, 0)).x, travel_at(sample + vec2i(0, 1)).y) - travel_at(sample);
    let span = clamp(CELL + min(growth.x, growth.y), LEAST_SPAN, CELL);
    return (cover - own) * f32(span) > ((nearest - own) + dilate_rounding(own, params.scale)) * f32(CELL);
}
