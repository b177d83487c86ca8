// What the stages of motion blur share. blur/mod.rs explains the constants.
//
// A pixel's *reach* is half its travel while the shutter is open, in whole ticks.

const TILE = 16;
const TICKS = 16;
const MAX_REACH = 128 * TICKS;
const STILL_REACH = TICKS / 2;
const CANDIDATES = 3;

struct BlurParams {
    scale: DilateScale,
    size: vec2i,
    // From stored motion to reach.
    to_reach: vec2f,
    // The first and past-the-last row that is read, and that is written. Both start on a tile.
    window: vec2i,
    rows: vec2i,
    @align(16) places: array<Place, 4>,
}

@group(0) @binding(0) var<uniform> params: BlurParams;

// The tiles of the window.
fn tile_count() -> vec2i {
    return (vec2i(params.size.x, params.window.y - params.window.x) + TILE - 1) / TILE;
}

fn longer_side(v: vec2i) -> i32 {
    return max(abs(v.x), abs(v.y));
}

// As two halves in pixels, which hold any reach exactly.
fn pack_reach(reach: vec2i) -> u32 {
    return pack2x16float(vec2f(reach) * (1.0 / f32(TICKS)));
}

// Four keys whose maxima over a tile are its vectors that point furthest right, left, down and up.
fn extreme_keys(reach: vec2i) -> vec4u {
    let first = vec4i(reach.x, -reach.x, reach.y, -reach.y) + MAX_REACH;
    return vec4u(first * 0x10000 + first.zwxy);
}
