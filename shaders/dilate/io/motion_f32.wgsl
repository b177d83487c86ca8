// Motion as two floats, copied as bits.

alias Motion = vec2u;

fn is_finite(motion: Motion) -> bool {
    return all_finite(motion);
}

fn decode_motion(motion: Motion) -> vec2f {
    return bitcast<vec2f>(motion);
}

fn encode_motion(motion: vec2f) -> Motion {
    return bitcast<vec2u>(motion);
}
