// The pass as a fragment shader.

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy) - params.places[OUT].origin;
    if COPY_PADDING && !in_image(pixel) {
        return motion_texel(load_motion(pixel));
    }
    let choice = gather_checked(pixel, dilate_search(depth_pixel(pixel), params.depth_size, params.scale));
    return motion_texel(final_motion(pixel, choice.sample, choice.motion));
}
