// Turns finished colours into what the picture stores. `cpu/pack.rs` does the same.

// Alpha below this rounds to zero in 8 bits.
const INVISIBLE = 0.5 / 255.0;

fn finished(color: vec4f) -> vec4f {
    if frame.straight == 0u {
        return color;
    }
    return select(vec4f(), vec4f(color.rgb / color.a, color.a), color.a >= INVISIBLE);
}

fn pixel_word(color: vec4f) -> u32 {
    return pack4x8unorm(select(color, color.bgra, frame.swapped != 0u));
}
