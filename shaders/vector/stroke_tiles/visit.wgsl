// A thread for each segment and band of rows puts it in fixed point and walks its tiles. See `stroke_tiles/touch.rs`.

// The start, the end and the reach of each. They are read as bits, for a device need not keep a NaN.
@group(0) @binding(2) var<storage> segments: array<u32>;

const THREADS = 128u;
const SEGMENT_WORDS = 5u;
const FINE_BITS = 21u;
const ROUNDING = 2;

var<private> index: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    index = (group.y * groups.x + group.x) * THREADS + local;
    if index >= grid.segments || atomicLoad(&cursors[tile_count()]) > grid.room {
        return;
    }
    let at = index * SEGMENT_WORDS;
    let ends = vec4u(segments[at], segments[at + 1u], segments[at + 2u], segments[at + 3u]);
    let reach = segments[at + 4u] & 0x7fffffffu;
    let sizes = ends & vec4u(0x7fffffffu);
    let exponent = max(max(max(sizes.x, sizes.y), max(sizes.z, sizes.w)), reach) >> 23u;
    if exponent == 0xffu {
        return;
    }
    let coarse = max(exponent, 126u + FINE_BITS) - (126u + FINE_BITS);
    // A power of two, so the products are exact.
    let scale = bitcast<f32>((127u + 8u - coarse) << 23u);
    let units = vec4i(bitcast<vec4f>(ends) * scale);
    let top = group.z * grid.band_rows;
    let high = vec2u(grid.tiles.x, min(top + grid.band_rows, grid.tiles.y));
    touch_tiles(units.xy, units.zw, i32(bitcast<f32>(reach) * scale) + ROUNDING, coarse, vec2i(0, i32(top)), vec2i(high));
}
