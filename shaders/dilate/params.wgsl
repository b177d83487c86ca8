// The constants and the uniform of every variant of the pass. Mirrors gpu/params.rs.

override DILATE_RULE: u32 = 0u;
override DILATE_RADIUS: i32 = 1;
override DILATE_SKY: u32 = 0u;
// The default rule without a threshold.
override DILATE_BY_SLOPE: bool = true;
override SKY_MOTION: bool = false;
override COPY_PADDING: bool = false;

// A workgroup takes a tile, and each thread this many of its pixels.
const TILE_WIDTH = 64;
const TILE_HEIGHT = 32;
const COLUMN = 8;
const THREADS = TILE_WIDTH * TILE_HEIGHT / COLUMN;

// Takes a pixel of one grid to the pixel of another that holds its sample: see resolution.rs.
struct GridMap {
    shift: vec2f,
    ratio: vec2f,
}

// What every variant reads comes first, in as few cache lines as it can.
struct Params {
    scale: DilateScale,
    size: vec2i,
    // The corner of the first tile.
    corner: vec2i,
    // The pixels to write. They reach outside the image where padding is copied.
    begin: vec2i,
    end: vec2i,
    depth_size: vec2i,
    // A depth that is never a source, for taps outside the image.
    outside_depth: f32,
    zero: u32,
    @align(16) places: array<Place, 8>,
    // The camera's turn, less the identity, by rows: see sky_motion.rs.
    turn: array<vec4f, 3>,
    to_depth: GridMap,
    to_motion: GridMap,
    to_previous: GridMap,
    previous_size: vec2i,
    // The first and past-the-last row of the previous depth or the cover that is bound.
    history_rows: vec2i,
    to_pixels: vec2f,
    to_travel: vec2f,
    from_uv: vec2f,
    disocclusion_step: f32,
    tile_shift: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

fn in_image(pixel: vec2i) -> bool {
    return all(vec2u(pixel) < vec2u(params.size));
}

fn dilate_depth(pixel: vec2i) -> f32 {
    return load_depth(pixel);
}
