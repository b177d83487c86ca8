// Motion in fixed point, which every device rounds alike. travel.rs explains the constants.

const TRAVEL_BITS = 6u;
const CELL = 1 << TRAVEL_BITS;
const NOWHERE = 1 << 22u;

// Towards the previous frame, in 1 / CELL of a depth pixel.
fn travel(motion: Motion) -> vec2i {
    let scaled = decode_motion(motion) * params.to_travel;
    let is_real = is_known(motion) & all(abs(scaled) < vec2f(NOWHERE));
    return select(vec2i(NOWHERE), vec2i(round(scaled)), is_real);
}

fn travel_at(sample: vec2i) -> vec2i {
    return travel(load_motion(motion_pixel(dilate_clamp(sample, params.depth_size))));
}

fn in_cells(distance: vec2i) -> vec2i {
    return (distance + CELL / 2) >> vec2u(TRAVEL_BITS);
}

// Nearness as a number that `atomicMax` can order, and back. No nearness has the key 0.
fn cover_key(nearness: f32) -> u32 {
    let bits = bitcast<u32>(nearness);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn cover_nearness(key: u32) -> f32 {
    return select(DILATE_INVALID, bitcast<f32>(select(~key, key ^ 0x80000000u, key >= 0x80000000u)), key != 0u);
}
