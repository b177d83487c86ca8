// Where `composite.wgsl` writes: the caller's texture.

@group(0) @binding(7) var picture: texture_storage_2d<rgba8unorm, write>;

fn store_pixels(pixel: vec2u, colors: mat4x4f) {
    let texel = frame.origin + pixel;
    let room = frame.size.x - pixel.x;
    textureStore(picture, texel, colors[0]);
    if room > 1u {
        textureStore(picture, texel + vec2u(1u, 0u), colors[1]);
    }
    if room > 2u {
        textureStore(picture, texel + vec2u(2u, 0u), colors[2]);
    }
    if room > 3u {
        textureStore(picture, texel + vec2u(3u, 0u), colors[3]);
    }
}
