// The gather as a fragment shader.

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy) - params.places[OUT].origin;
    return blurred(pixel, tile_at(pixel));
}
