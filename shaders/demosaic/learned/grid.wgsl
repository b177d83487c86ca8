// Where the layers of a learned tier keep their features, one vector of channels to a cell.
// `RUN` quads of a cell lie together in memory: 4 if they are a row of a cooperative matrix.

@group(0) @binding(5) var<storage, read> features_in: array<Quad>;
@group(0) @binding(6) var<storage, read_write> features_out: array<Quad>;

// Each 3x3 layer keeps its result at the top left of its taps, so all share the first one's grid.
fn grid_size() -> vec2<u32> {
    let cells = (frame.size + CELL - 1u) / CELL + 2u * SPREAD;
    // Rows start on a 32-byte sector.
    return vec2((cells.x + 3u) & ~3u, cells.y);
}

fn feature_index(cell: vec2<u32>, quad: u32) -> u32 {
    let size = grid_size();
    return (((quad / RUN) * size.y + cell.y) * size.x + cell.x) * RUN + quad % RUN;
}

// The cells from one tap of a 3x3 layer to the next.
override DILATION: u32 = 1u;

// Rows are made in fours that lie `DILATION` apart, and so share their taps. This is the first row of one.
fn first_of_four(index: u32) -> u32 {
    return index / DILATION * 4u * DILATION + index % DILATION;
}

fn read_features(cell: vec2<u32>) -> array<Quad, QUADS> {
    var features: array<Quad, QUADS>;
    for (var quad = 0u; quad < QUADS; quad++) {
        features[quad] = features_in[feature_index(cell, quad)];
    }
    return features;
}

// The features of the 3x3 cells that start at `cell`.
fn read_taps(cell: vec2<u32>) -> array<Quad, 9u * QUADS> {
    var taps: array<Quad, 9u * QUADS>;
    for (var tap = 0u; tap < 9u; tap++) {
        for (var quad = 0u; quad < QUADS; quad++) {
            taps[tap * QUADS + quad] = features_in[feature_index(cell + vec2(tap % 3u, tap / 3u), quad)];
        }
    }
    return taps;
}

fn write_features(cell: vec2<u32>, features: array<Quad, QUADS>) {
    if all(cell < grid_size()) {
        for (var quad = 0u; quad < QUADS; quad++) {
            features_out[feature_index(cell, quad)] = features[quad];
        }
    }
}
