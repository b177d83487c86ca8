// What the stages of stroke tiling share.

struct Grid {
    tiles: vec2u,
    segments: u32,
    // How many entries fit.
    room: u32,
    // The rows of tiles that one thread takes a segment through.
    band_rows: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
// For each tile: its count, then its start, then its end. One more word holds the total.
@group(0) @binding(1) var<storage, read_write> cursors: array<atomic<u32>>;

fn tile_count() -> u32 {
    return grid.tiles.x * grid.tiles.y;
}
