// Finds the tiles that a stroke's segment touches, in integers, so that every device finds the same.
//
// A tile is touched if the segment meets it once it has grown by the stroke's reach on every side. The includer gives
// `fn touch_tile(tile: vec2i)`. `stroke_tiles/touch.rs` does the same.

// The 64 bits of a product of numbers below 2^31, as (low, high).
fn wide_product(a: u32, b: u32) -> vec2u {
    let middle = (a >> 16u) * (b & 0xffffu) + (a & 0xffffu) * (b >> 16u);
    let low = a * b;
    return vec2u(low, (a >> 16u) * (b >> 16u) + (middle >> 16u) + u32(low < (middle << 16u)));
}

// Whether `a * across > b * down`, where `across` and `down` are not negative.
fn exceeds(a: i32, across: i32, b: i32, down: i32) -> bool {
    if (abs(a) | abs(b) | across | down) < 0x8000 {
        return a * across > b * down;
    }
    let signs = sign(vec2i(a, b)) * sign(vec2i(across, down));
    if signs.x != signs.y {
        return signs.x > signs.y;
    }
    let left = wide_product(u32(abs(a)), u32(across));
    let right = wide_product(u32(abs(b)), u32(down));
    let order = select(i32(left.y > right.y) - i32(left.y < right.y), i32(left.x > right.x) - i32(left.x < right.x), left.y == right.y);
    return order * signs.x > 0;
}

// Visits the touched tiles from `low` up to `high`, exclusive. The segment and `reach` are in units of
// `2^coarse / 256` pixels, and below 2^29.
fn touch_tiles(a: vec2i, b: vec2i, reach: i32, coarse: u32, low: vec2i, high: vec2i) {
    let start = select(a, b, b.y < a.y);
    let end = select(b, a, b.y < a.y);
    let size = abs(end - start);
    // The tiles that the segment's box meets. A tile is closed, so the one that ends just where the box starts counts.
    let limit = vec2i(0x3fffffff >> min(coarse, 29u));
    let scale = vec2u(min(coarse, 29u));
    let first = max(((clamp(min(start, end) - reach, -limit, limit) << scale) - 1) >> vec2u(12u), low);
    let last = min((clamp(max(start, end) + reach, -limit, limit) << scale) >> vec2u(12u), high - 1);

    // Columns are taken in the segment's direction, so the first that it touches only moves on from row to row.
    let forward = end.x >= start.x;
    var passed = 0;
    for (var y = first.y; y <= last.y; y++) {
        let top = ((y << 12u) >> scale.y) - reach - start.y;
        let bottom = -((-(y + 1) << 12u) >> scale.y) + reach - start.y;
        for (var step = passed; step <= last.x - first.x; step++) {
            let x = select(last.x - step, first.x + step, forward);
            let left = ((x << 12u) >> scale.x) - reach - start.x;
            let right = -((-(x + 1) << 12u) >> scale.x) + reach - start.x;
            if exceeds(top, size.x, select(-left, right, forward), size.y) {
                passed = step + 1;
            } else if exceeds(select(-right, left, forward), size.y, bottom, size.x) {
                break;
            } else {
                touch_tile(vec2i(x, y));
            }
        }
    }
}
