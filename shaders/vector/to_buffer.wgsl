// Where `composite.wgsl` writes: a buffer with rows padded to four pixels.

@group(0) @binding(7) var<storage, read_write> picture: array<vec4u>;

fn store_pixels(pixel: vec2u, colors: mat4x4f) {
    let at = pixel - frame.buffer_corner;
    picture[(at.y * frame.stride + at.x) / 4u] = vec4u(pixel_word(colors[0]), pixel_word(colors[1]), pixel_word(colors[2]), pixel_word(colors[3]));
}
