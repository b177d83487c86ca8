// Motion out to an rg16float storage texture.

@group(0) @binding(3) var out_motion: texture_storage_2d<rg16float, write>;

fn store_motion(pixel: vec2i, motion: Motion) {
    textureStore(out_motion, params.places[OUT].origin + pixel, vec4f(motion, 0.0, 0.0));
}
