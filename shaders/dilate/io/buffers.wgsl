// Depth and motion in pitched buffers.

@group(0) @binding(1) var<storage, read> in_depth: array<f32>;
@group(0) @binding(2) var<storage, read> in_motion: array<Motion>;
@group(0) @binding(3) var<storage, read_write> out_motion: array<Motion>;

fn dilate_depth(pixel: vec2i) -> f32 {
    return in_depth[element(params.places[DEPTH], pixel)];
}

fn load_motion(pixel: vec2i) -> Motion {
    return in_motion[element(params.places[MOTION], pixel)];
}

fn store_motion(pixel: vec2i, motion: Motion) {
    out_motion[element(params.places[OUT], pixel)] = motion;
}

// The last row of a buffer may be cut short.
fn in_allocation(pixel: vec2i) -> bool {
    return element(params.places[MOTION], pixel) < params.places[MOTION].len && element(params.places[OUT], pixel) < params.places[OUT].len;
}
