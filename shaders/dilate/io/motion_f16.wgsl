// Motion as two halves in a word, copied as bits.

alias Motion = u32;

fn is_finite(motion: Motion) -> bool {
    // Adding one to an exponent of all ones carries into the sign's place.
    return (((motion & 0x7c007c00u) + 0x04000400u) & 0x80008000u) == 0u;
}

fn decode_motion(motion: Motion) -> vec2f {
    return unpack2x16float(motion);
}

fn encode_motion(motion: vec2f) -> Motion {
    return pack2x16float(motion);
}
