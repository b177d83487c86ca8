// Lists the segments of each tile, in the order in which their threads arrive.

@group(0) @binding(3) var<storage, read_write> unordered: array<u32>;

fn touch_tile(tile: vec2i) {
    unordered[atomicAdd(&cursors[u32(tile.y) * grid.tiles.x + u32(tile.x)], 1u)] = index;
}
