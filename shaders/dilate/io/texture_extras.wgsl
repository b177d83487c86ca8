// The optional outputs in storage textures.

@group(0) @binding(4) var in_previous_depth: texture_2d<f32>;
@group(0) @binding(5) var out_depth: texture_storage_2d<r32float, write>;
@group(0) @binding(6) var out_offset: texture_storage_2d<rg32sint, write>;
@group(0) @binding(7) var out_disocclusion: texture_storage_2d<r32float, write>;

fn load_previous_depth(pixel: vec2i) -> f32 {
    return textureLoad(in_previous_depth, params.places[PREVIOUS_DEPTH].origin + pixel, 0).x;
}

fn store_depth(pixel: vec2i, depth: f32) {
    textureStore(out_depth, params.places[OUT_DEPTH].origin + pixel, vec4f(depth));
}

fn store_offset(pixel: vec2i, offset: vec2i) {
    textureStore(out_offset, params.places[OUT_OFFSET].origin + pixel, vec4i(offset, 0, 0));
}

fn store_disocclusion(pixel: vec2i, mask: f32) {
    textureStore(out_disocclusion, params.places[OUT_DISOCCLUSION].origin + pixel, vec4f(mask));
}
