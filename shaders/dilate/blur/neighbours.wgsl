// Dilates the tiles' extremes: finds the vectors that can pass over each tile, and keeps the most
// different ones. neighbours.rs explains the constants.

@group(0) @binding(13) var<storage, read> extremes: array<vec4u>;
// The candidates, and then 256 times the first one's length plus their number. A tile where all
// moves alike has none, and a still tile has the length 0 too.
@group(0) @binding(14) var<storage, read_write> tiles: array<vec4u>;

const RADIUS = MAX_REACH / (TILE * TICKS);
const ALIKE_SHIFT = 3u;

fn extreme(keys: vec4u, k: i32) -> vec2i {
    let pair = vec2i(vec2u(keys[k] >> 16u, keys[k] & 0xffffu)) - MAX_REACH;
    let vector = select(pair, pair.yx, k >= 2);
    return select(vector, -vector, k % 2 == 1);
}

fn longest(keys: vec4u) -> i32 {
    return i32(max(max(keys.x, keys.y), max(keys.z, keys.w)) >> 16u) - MAX_REACH;
}

// The reach that a vector must exceed to get so many tiles away.
fn gap(apart: vec2i) -> vec2i {
    return (abs(apart) - 1) * TILE * TICKS + STILL_REACH;
}

// Whether a smear from anywhere in one tile can touch another.
fn reaches(v: vec2i, apart: vec2i) -> bool {
    return all(abs(v) > gap(apart)) & (abs(apart.x * v.y - apart.y * v.x) <= abs(v.x) + abs(v.y));
}

fn keys_at(tile: vec2i) -> vec4u {
    return extremes[tile.y * tile_count().x + tile.x];
}

// How far the tiles lie that may matter.
fn radius_around(tile: vec2i, own_length: i32) -> i32 {
    var radius = 0;
    for (var dy = -RADIUS; dy <= RADIUS; dy++) {
        for (var dx = -RADIUS; dx <= RADIUS; dx++) {
            let length = longest(keys_at(clamp(tile + vec2i(dx, dy), vec2i(0), tile_count() - 1)));
            let apart = longer_side(vec2i(dx, dy));
            radius = max(radius, select(0, apart, max(length, own_length) > gap(vec2i(apart)).x));
        }
    }
    return radius;
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let tile = vec2i(id.xy) + vec2i(0, (params.rows.x - params.window.x) / TILE);
    if any(tile >= tile_count()) {
        return;
    }
    let own = keys_at(tile);
    let radius = radius_around(tile, longest(own));
    let first = max(tile - radius, vec2i(0));
    let last = min(tile + radius, tile_count() - 1);

    // The candidates so far. One that is not found yet is zero, as a still surface's is.
    var found: array<vec2i, CANDIDATES>;
    var count = 0;
    var bounds = own;
    for (var round = 0; round < CANDIDATES; round++) {
        var best = vec2i(0);
        var best_distance = STILL_REACH;
        for (var y = first.y; y <= last.y; y++) {
            for (var x = first.x; x <= last.x; x++) {
                let keys = keys_at(vec2i(x, y));
                let apart = vec2i(x, y) - tile;
                var meets = false;
                for (var k = 0; k < 4; k++) {
                    let v = extreme(keys, k);
                    var distance = longer_side(v);
                    for (var other = 0; other < CANDIDATES - 1; other++) {
                        distance = min(distance, longer_side(v - found[other]) - (longer_side(found[other]) >> ALIKE_SHIFT));
                    }
                    let arrives = reaches(v, apart);
                    meets |= arrives | reaches(extreme(own, k), apart);
                    if arrives && distance > best_distance {
                        best = v;
                        best_distance = distance;
                    }
                }
                bounds = select(bounds, max(bounds, keys), meets);
            }
        }
        if best_distance == STILL_REACH {
            break;
        }
        for (var k = 0; k < CANDIDATES; k++) {
            found[k] = select(found[k], best, k == round);
        }
        let sides = vec4i(bounds >> vec4u(16u)) - MAX_REACH;
        if max(sides.x + sides.y, sides.z + sides.w) <= STILL_REACH + (longer_side(found[0]) >> ALIKE_SHIFT) {
            break;
        }
        count++;
    }
    let summary = u32(longer_side(found[0]) * 256 + count);
    tiles[tile.y * tile_count().x + tile.x] = vec4u(pack_reach(found[0]), pack_reach(found[1]), pack_reach(found[2]), summary);
}
