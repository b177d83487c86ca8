// Fetches the motion of a pixel's source.

struct Choice {
    // The source, as a depth sample and as a pixel of the motion image.
    sample: vec2i,
    source: vec2i,
    motion: Motion,
}

fn dilate_motion_is_finite(sample: vec2i) -> bool {
    return is_finite(load_motion(motion_pixel(sample)));
}

// A packed offset from a depth pixel, cut to the image.
fn clamp_offset(own: vec2i, offset: i32) -> i32 {
    let inside = dilate_clamp(own + dilate_unpack(offset), params.depth_size) - own;
    return dilate_pack(inside.x, inside.y);
}

// `offset` leads from the pixel's depth sample to one inside the image.
fn gather(pixel: vec2i, offset: i32, is_on_silhouette: bool) -> Choice {
    let own = depth_pixel(pixel);
    let sample = own + dilate_unpack(offset);
    var source = motion_pixel(sample);
    if UPSCALED && offset == 0 && !is_on_silhouette {
        source = pixel;
    }
    return Choice(sample, source, load_motion(source));
}

// `gather` for any offset, choosing again if the default rule picked another pixel's NaN or infinity.
fn gather_checked(pixel: vec2i, offset: i32) -> Choice {
    let own = depth_pixel(pixel);
    let choice = gather(pixel, clamp_offset(own, offset), UPSCALED && on_silhouette(own));
    if DILATE_RULE != DILATE_DEFAULT || is_finite(choice.motion) || all(choice.source == pixel) {
        return choice;
    }
    return gather(pixel, dilate_scan_default(own, params.depth_size, params.scale, true), false);
}

fn final_motion(pixel: vec2i, choice: Choice) -> Motion {
    if SKY_MOTION && dilate_is_sky(dilate_depth(choice.sample), params.scale) {
        return encode_motion(sky_motion(pixel));
    }
    return choice.motion;
}
