// The pass as a full-screen triangle, for an output texture that a compute shader cannot write.

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec2f {
    let pixel = vec2i(position.xy) - params.places[OUT].origin;
    if COPY_PADDING && !in_image(pixel) {
        return load_motion(pixel);
    }
    let offset = dilate_search(depth_pixel(pixel), params.depth_size, params.scale);
    return final_motion(pixel, gather_checked(pixel, offset));
}
