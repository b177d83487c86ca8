// Counts the segments of each tile.

fn touch_tile(tile: vec2i) {
    atomicAdd(&cursors[u32(tile.y) * grid.tiles.x + u32(tile.x)], 1u);
}
