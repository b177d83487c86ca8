// The constants and the uniform of every variant of the pass. Mirrors gpu/params.rs.

override DILATE_RULE: u32 = 0u;
override DILATE_RADIUS: i32 = 1;
override DILATE_SKY: u32 = 0u;
// Motion is at display resolution, over depth at render resolution.
override UPSCALED: bool = false;
override SKY_MOTION: bool = false;
override COPY_PADDING: bool = false;

// A workgroup takes a tile, and each thread this many of its pixels.
const TILE_WIDTH = 64;
const TILE_HEIGHT = 32;
const COLUMN = 8;
const THREADS = TILE_WIDTH * TILE_HEIGHT / COLUMN;

// Where an image lies. In a texture, `origin` is its first texel. In a buffer, pixel (x, y) is
// element `origin.x + y * stride + x`; that wraps, so a binding may start at any row.
struct Place {
    origin: vec2i,
    stride: u32,
    // Elements in the binding, where padding may be copied.
    len: u32,
}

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
    // The WANTS_ bits of extras.wgsl.
    wanted: u32,
    // By binding, from 1 on.
    @align(16) places: array<Place, 8>,
    // The camera's turn, less the identity, by rows: see sky_motion.rs.
    turn: array<vec4f, 3>,
    to_depth: GridMap,
    to_motion: GridMap,
    to_previous: GridMap,
    previous_size: vec2i,
    // The first and past-the-last row of the previous depth that is bound.
    previous_rows: vec2i,
    to_pixels: vec2f,
    from_uv: vec2f,
    disocclusion_step: f32,
    tile_shift: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

const DEPTH = 0;
const MOTION = 1;
const OUT = 2;
const PREVIOUS_DEPTH = 3;
const OUT_DEPTH = 4;
const OUT_OFFSET = 5;
const OUT_DISOCCLUSION = 6;
const OUT_TILE_MAX = 7;

fn in_image(pixel: vec2i) -> bool {
    return all(vec2u(pixel) < vec2u(params.size));
}

fn element(place: Place, pixel: vec2i) -> u32 {
    return u32(place.origin.x) + u32(pixel.y) * place.stride + u32(pixel.x);
}

fn all_finite(v: vec2u) -> bool {
    return all((v & vec2u(0x7f800000u)) != vec2u(0x7f800000u));
}
