// What every stage of a learned tier starts with. The text before this declares `real`, which is
// f32 or f16, and the network's shape. Loops over that shape, or up to a literal, are unrolled.

// Channels are handled in fours. Arrays get no alias: naga would make that a second SPIR-V type.
alias Quad = vec4<real>;

fn rectified(sums: array<Quad, QUADS>) -> array<Quad, QUADS> {
    var features: array<Quad, QUADS>;
    for (var quad = 0u; quad < QUADS; quad++) {
        features[quad] = max(sums[quad], Quad());
    }
    return features;
}
