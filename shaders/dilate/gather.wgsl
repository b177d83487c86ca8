// Fetches the motion of a pixel's source.

struct Choice {
    // The source, as a depth sample and as a pixel of the motion image.
    sample: vec2i,
    source: vec2i,
    motion: Motion,
}

fn dilate_motion_is_known(sample: vec2i) -> bool {
    return is_known(load_motion(motion_pixel(sample)));
}

// A packed offset from a depth pixel, cut to the image.
fn clamp_offset(own: vec2i, offset: i32) -> i32 {
    let inside = dilate_clamp(own + dilate_unpack(offset), params.depth_size) - own;
    return dilate_pack(inside.x, inside.y);
}

// `offset` leads from the pixel's depth sample to one inside the image.
fn source_of(pixel: vec2i, offset: i32, is_on_silhouette: bool) -> vec2i {
    if UPSCALED && offset == 0 && !is_on_silhouette {
        return pixel;
    }
    return motion_pixel(depth_pixel(pixel) + dilate_unpack(offset));
}

fn gather(pixel: vec2i, offset: i32, is_on_silhouette: bool) -> Choice {
    let source = source_of(pixel, offset, is_on_silhouette);
    return Choice(depth_pixel(pixel) + dilate_unpack(offset), source, load_motion(source));
}

// `gather` for any offset, choosing again if the default rule picked another pixel's unknown motion.
fn gather_checked(pixel: vec2i, offset: i32) -> Choice {
    let own = depth_pixel(pixel);
    let choice = gather(pixel, clamp_offset(own, offset), UPSCALED && on_silhouette(own));
    if DILATE_RULE != DILATE_DEFAULT || is_known(choice.motion) || all(choice.source == pixel) {
        return choice;
    }
    return gather(pixel, clamp_offset(own, dilate_scan_default(own, params.depth_size, params.scale, true)), false);
}

fn final_motion(pixel: vec2i, sample: vec2i, motion: Motion) -> Motion {
    if SKY_MOTION && dilate_is_sky(dilate_depth(sample), params.scale) {
        return encode_motion(sky_motion(pixel));
    }
    return motion;
}
