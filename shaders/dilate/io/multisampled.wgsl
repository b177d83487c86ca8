// The nearest sample of a pixel. io.rs fills in the image and its place.
fn nearest_IMAGE(pixel: vec2i) -> u32 {
    var nearest = 0u;
    var greatest = DILATE_INVALID;
    for (var index = 0u; index < textureNumSamples(IMAGE); index++) {
        let nearness = dilate_nearness(textureLoad(IMAGE, params.places[PLACE].origin + pixel, index).x, params.scale);
        nearest = select(nearest, index, nearness > greatest);
        greatest = max(greatest, nearness);
    }
    return nearest;
}
