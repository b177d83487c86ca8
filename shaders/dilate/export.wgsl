// What a user's shader calls. It defines
//   fn dilate_depth(pixel: vec2i) -> f32
//   fn dilate_motion(pixel: vec2i) -> vec2f
// and both are only asked for pixels from (0, 0) to `size - 1`.

fn dilate_motion_is_known(pixel: vec2i) -> bool {
    return dilate_is_known(dilate_motion(pixel));
}

// The pixel whose motion and depth `pixel` should take, in an image of `size`.
fn dilate_source(pixel: vec2i, size: vec2i) -> vec2i {
    let source = dilate_clamp(pixel + dilate_unpack(dilate_search(pixel, size, DILATE_SCALE)), size);
    if DILATE_RULE != DILATE_DEFAULT || dilate_motion_is_known(source) || all(source == pixel) {
        return source;
    }
    return dilate_clamp(pixel + dilate_unpack(dilate_scan_default(pixel, size, DILATE_SCALE, true)), size);
}
