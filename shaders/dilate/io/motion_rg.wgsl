// Motion in a texture of two channels.

alias Motion = vec2f;

fn is_known(motion: Motion) -> bool {
    return dilate_is_known(motion);
}

fn decode_motion(motion: Motion) -> vec2f {
    return motion;
}

fn encode_motion(motion: vec2f) -> Motion {
    return motion;
}

fn motion_texel(motion: Motion) -> vec4f {
    return vec4f(motion, 0.0, 0.0);
}
