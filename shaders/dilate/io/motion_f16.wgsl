// Motion as two halves in a word, copied as bits.

alias Motion = u32;

// Adding one to an exponent of all ones carries into the sign's place.
fn carry(motion: Motion) -> u32 {
    return (motion & 0x7c007c00u) + 0x04000400u;
}

fn has_no_carry(carries: u32) -> bool {
    return (carries & 0x80008000u) == 0u;
}

fn is_known(motion: Motion) -> bool {
    return has_no_carry(carry(motion));
}

fn decode_motion(motion: Motion) -> vec2f {
    return unpack2x16float(motion);
}

fn encode_motion(motion: vec2f) -> Motion {
    return pack2x16float(motion);
}

alias FourMotions = vec4u;

fn join_motions(four: array<Motion, 4>) -> FourMotions {
    return vec4u(four[0], four[1], four[2], four[3]);
}

fn split_motions(four: FourMotions) -> array<Motion, 4> {
    return array<Motion, 4>(four.x, four.y, four.z, four.w);
}
