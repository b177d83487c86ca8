// Depth and motion in textures. Every depth format can be bound as an unfilterable float.

alias Motion = vec2f;

@group(0) @binding(1) var in_depth: texture_2d<f32>;
@group(0) @binding(2) var in_motion: texture_2d<f32>;

fn dilate_depth(pixel: vec2i) -> f32 {
    return textureLoad(in_depth, params.places[DEPTH].origin + pixel, 0).x;
}

fn load_motion(pixel: vec2i) -> Motion {
    return textureLoad(in_motion, params.places[MOTION].origin + pixel, 0).xy;
}

fn in_allocation(pixel: vec2i) -> bool {
    return true;
}

fn is_finite(motion: Motion) -> bool {
    return all_finite(bitcast<vec2u>(motion));
}

fn decode_motion(motion: Motion) -> vec2f {
    return motion;
}

fn encode_motion(motion: vec2f) -> Motion {
    return motion;
}
