// Depth and motion in pitched buffers.

@group(0) @binding(1) var<storage, read> in_depth: array<f32>;
@group(0) @binding(2) var<storage, read> in_motion: array<Motion>;

fn dilate_depth(pixel: vec2i) -> f32 {
    return in_depth[element(params.places[DEPTH], pixel)];
}

fn load_motion(pixel: vec2i) -> Motion {
    return in_motion[element(params.places[MOTION], pixel)];
}
