// Pictures of one byte per pixel, in rows without padding, read four pixels to a word.

// Spare bytes before the first row and after the last.
const SLACK = 64u;

// The four pixels from byte `at` on, given the word that holds it and the next.
fn join(low: u32, high: u32, at: u32) -> u32 {
    let bits = (at & 3u) * 8u;
    return (low >> bits) | ((high << (31u - bits)) << 1u);
}

// All ones in the first `count` bytes of a word, for any count.
fn first_bytes(count: i32) -> u32 {
    return select((1u << (u32(max(count, 0)) * 8u)) - 1u, 0xffffffffu, count >= 4);
}

// The absolute difference of each byte. No borrow crosses from one byte to the next.
fn abs_diff(a: u32, b: u32) -> u32 {
    const TOP = 0x80808080u;
    let difference = ((a | TOP) - (b & ~TOP)) ^ ((a ^ ~b) & TOP);
    let borrow = (((~a & b) | (~(a ^ b) & difference)) & TOP) >> 7u;
    return (difference ^ (borrow * 255u)) + borrow;
}

fn sum_bytes(word: u32) -> u32 {
    let pairs = (word & 0x00ff00ffu) + ((word >> 8u) & 0x00ff00ffu);
    return (pairs * 0x00010001u) >> 16u;
}
