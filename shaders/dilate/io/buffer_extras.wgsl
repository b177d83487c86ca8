// The optional outputs in pitched buffers.

@group(0) @binding(4) var<storage, read> in_previous_depth: array<f32>;
@group(0) @binding(5) var<storage, read_write> out_depth: array<f32>;
@group(0) @binding(6) var<storage, read_write> out_offset: array<u32>;
@group(0) @binding(7) var<storage, read_write> out_disocclusion: array<f32>;

fn load_previous_depth(pixel: vec2i) -> f32 {
    return in_previous_depth[element(params.places[PREVIOUS_DEPTH], pixel)];
}

fn store_depth(pixel: vec2i, depth: f32) {
    out_depth[element(params.places[OUT_DEPTH], pixel)] = depth;
}

fn store_offset(pixel: vec2i, offset: vec2i) {
    out_offset[element(params.places[OUT_OFFSET], pixel)] = (u32(offset.x) & 0xffffu) | (u32(offset.y) << 16u);
}

fn store_disocclusion(pixel: vec2i, mask: f32) {
    out_disocclusion[element(params.places[OUT_DISOCCLUSION], pixel)] = mask;
}
