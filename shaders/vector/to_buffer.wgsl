// Where `composite.wgsl` writes: a buffer that holds the band, with rows padded to four pixels.

@group(0) @binding(7) var<storage, read_write> picture: array<vec4u>;

fn store_pixels(pixel: vec2u, colors: mat4x4f) {
    let at = pixel - frame.band_corner * TILE;
    picture[(at.y * frame.stride + at.x) / 4u] = vec4u(pack4x8unorm(colors[0]), pack4x8unorm(colors[1]), pack4x8unorm(colors[2]), pack4x8unorm(colors[3]));
}
