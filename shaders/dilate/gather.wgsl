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

fn gather(pixel: vec2i, offset: i32, snap_silhouettes: bool) -> Choice {
    let own = depth_pixel(pixel);
    let sample = dilate_clamp(own + dilate_unpack(offset), params.depth_size);
    var source = motion_pixel(sample);
    if UPSCALED && offset == 0 && !(snap_silhouettes && on_silhouette(own)) {
        source = dilate_clamp(pixel, params.size);
    }
    return Choice(sample, source, load_motion(source));
}

// Whether the default rule has picked another pixel's NaN or infinity.
fn is_spoilt(pixel: vec2i, choice: Choice) -> bool {
    return DILATE_RULE == DILATE_DEFAULT && !is_finite(choice.motion) && any(choice.source != pixel);
}

fn choose_again(pixel: vec2i) -> Choice {
    return gather(pixel, dilate_scan_default(depth_pixel(pixel), params.depth_size, params.scale, true), false);
}

fn final_motion(pixel: vec2i, choice: Choice) -> Motion {
    if SKY_MOTION && dilate_is_sky(dilate_depth(choice.sample), params.scale) {
        return encode_motion(sky_motion(pixel));
    }
    return choice.motion;
}
