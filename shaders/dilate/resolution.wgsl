// Motion at display resolution over depth at render resolution.

// Adding before multiplying leaves nothing to fuse, so every device agrees with the twin.
fn map_pixel(map: GridMap, pixel: vec2i, size: vec2i) -> vec2i {
    return dilate_clamp(vec2i(floor((vec2f(pixel) + map.shift) * map.ratio)), size);
}

fn depth_pixel(pixel: vec2i) -> vec2i {
    if UPSCALED {
        return map_pixel(params.to_depth, pixel, params.depth_size);
    }
    return pixel;
}

fn motion_pixel(sample: vec2i) -> vec2i {
    if UPSCALED {
        return map_pixel(params.to_motion, sample, params.size);
    }
    return sample;
}

// Whether a depth sample is in front of one of its eight neighbours. The display pixels that it
// covers may then belong to either surface.
fn on_silhouette(sample: vec2i) -> bool {
    let size = params.depth_size;
    var is_in_front = false;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            let other = sample - vec2i(dx, dy);
            let least = dilate_least_score(dilate_tap(other, vec2i(0), size), params.scale);
            let is_inside = all(vec2u(other) < vec2u(size)) & (least != DILATE_F32_MAX);
            is_in_front |= is_inside & (dilate_score(other, vec2i(dx, dy), size, params.scale) > least);
        }
    }
    return DILATE_RADIUS > 0 && is_in_front;
}
