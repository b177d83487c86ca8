// Where images lie in their bindings. Mirrors gpu/grid.rs.

// Motion is at display resolution, over depth at render resolution.
override UPSCALED: bool = false;

// In a texture, `origin` is the first texel. In a buffer, pixel (x, y) is element
// `origin.x + y * stride + x`; that wraps, so a binding may start at any row.
struct Place {
    origin: vec2i,
    stride: u32,
    // Elements in the binding, where padding may be copied.
    len: u32,
}

// Indices into `params.places`, as `Slot::place` in io.rs gives them.
const DEPTH = 0;
const MOTION = 1;
const OUT = 2;
const HISTORY = 3;
const OUT_MASK = 6;

fn element(place: Place, pixel: vec2i) -> u32 {
    return u32(place.origin.x) + u32(pixel.y) * place.stride + u32(pixel.x);
}
