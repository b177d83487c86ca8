// What every stage of a learned tier starts with. The text before this declares `real`, which is
// f32 or f16, and the network's shape. Loops over that shape, or up to a literal, are unrolled.

// Channels are handled in fours.
alias Quad = vec4<real>;
alias Features = array<Quad, QUADS>;
// The features of 3x3 cells, row by row.
alias Taps = array<Quad, 9u * QUADS>;

fn rectified(sums: Features) -> Features {
    var features: Features;
    for (var quad = 0u; quad < QUADS; quad++) {
        features[quad] = max(sums[quad], Quad());
    }
    return features;
}
