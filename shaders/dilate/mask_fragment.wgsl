// The disocclusion mask as a fragment shader.

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy) - params.places[OUT_MASK].origin;
    let choice = gather_checked(pixel, dilate_search(depth_pixel(pixel), params.depth_size, params.scale));
    let cell = history_cell(pixel, final_motion(pixel, choice.sample, choice.motion));
    if cell.x < 0 {
        return vec4f(1.0);
    }
    if !history_is_bound(cell) {
        discard;
    }
    let there = load_history(cell);
    let is_in_front = there > dilate_bar(dilate_depth(choice.sample), params.disocclusion_step, params.scale);
    return vec4f(f32(is_in_front && (HAS_IN_PREVIOUS_DEPTH || is_another_surface(choice.sample, there))));
}
