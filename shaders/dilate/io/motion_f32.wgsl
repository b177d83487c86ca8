// Motion as two floats, copied as bits.

alias Motion = vec2u;

// A magnitude that is not known carries into the sign's place.
fn carry(motion: Motion) -> u32 {
    let sums = (motion & vec2u(0x7fffffffu)) + (0x7fffffffu - DILATE_GREATEST_KNOWN);
    return sums.x | sums.y;
}

fn has_no_carry(carries: u32) -> bool {
    return carries < 0x80000000u;
}

fn is_known(motion: Motion) -> bool {
    return has_no_carry(carry(motion));
}

fn decode_motion(motion: Motion) -> vec2f {
    return bitcast<vec2f>(motion);
}

fn encode_motion(motion: vec2f) -> Motion {
    return bitcast<vec2u>(motion);
}

alias FourMotions = array<vec4u, 2>;

fn join_motions(four: array<Motion, 4>) -> FourMotions {
    return FourMotions(vec4u(four[0], four[1]), vec4u(four[2], four[3]));
}

fn split_motions(four: FourMotions) -> array<Motion, 4> {
    return array<Motion, 4>(four[0].xy, four[0].zw, four[1].xy, four[1].zw);
}
