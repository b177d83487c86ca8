// Motion in a texture of four channels, of which the last two go where the first two do.

alias Motion = vec4f;

fn is_known(motion: Motion) -> bool {
    return dilate_is_known(motion.xy);
}

fn decode_motion(motion: Motion) -> vec2f {
    return motion.xy;
}

fn encode_motion(motion: vec2f) -> Motion {
    return vec4f(motion, 0.0, 0.0);
}

fn motion_texel(motion: Motion) -> vec4f {
    return motion;
}
