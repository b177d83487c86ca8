// What a user's shader calls. It defines
//   fn dilate_depth(pixel: vec2i) -> f32
//   fn dilate_motion(pixel: vec2i) -> vec2f
// and both are only asked for pixels from (0, 0) to `size - 1`.

fn dilate_motion_is_finite(pixel: vec2i) -> bool {
    return all((bitcast<vec2u>(dilate_motion(pixel)) & vec2u(0x7f800000u)) != vec2u(0x7f800000u));
}

// The pixel whose motion and depth `pixel` should take, in an image of `size`.
fn dilate_source(pixel: vec2i, size: vec2i) -> vec2i {
    var scale = DILATE_SCALE;
    if DILATE_RULE != DILATE_DEFAULT {
        // The pass has the sign in a uniform. As a constant it invites inexact rewrites of a preset's
        // arithmetic, so hide it: it flips only for a NaN, which keeps its motion either way.
        let bits = bitcast<u32>(dilate_depth(pixel));
        scale.sign = select(scale.sign, -scale.sign, bits == 0x7fffffffu);
    }
    let source = dilate_clamp(pixel + dilate_unpack(dilate_search(pixel, size, scale)), size);
    if DILATE_RULE != DILATE_DEFAULT || dilate_motion_is_finite(source) {
        return source;
    }
    return dilate_clamp(pixel + dilate_unpack(dilate_scan_default(pixel, size, DILATE_SCALE, true)), size);
}
