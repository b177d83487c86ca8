// Motion out to a pitched buffer.

@group(0) @binding(3) var<storage, read_write> out_motion: array<Motion>;

fn store_motion(pixel: vec2i, motion: Motion) {
    out_motion[element(params.places[OUT], pixel)] = motion;
}

// The last row of a buffer may be cut short.
fn in_allocation(pixel: vec2i) -> bool {
    return element(params.places[MOTION], pixel) < params.places[MOTION].len
        && element(params.places[OUT], pixel) < params.places[OUT].len;
}
