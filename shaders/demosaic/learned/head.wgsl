// The last layer of a learned tier: features gate linear filters of the window, and a mix of the
// results corrects a first guess at each colour of each site.

// Makes and stores a cell's pixels. `filtered` is the bank times the window's inputs.
fn finish(
    cell: vec2<i32>,
    samples: array<f32, SITES>,
    window: Window,
    filtered: array<Quad, FILTER_QUADS>,
    features: array<Quad, QUADS>,
) {
    var gate_inputs: array<Quad, QUADS + 1u>;
    var terms: array<Quad, FILTER_QUADS + QUADS>;
    for (var quad = 0u; quad < QUADS; quad++) {
        gate_inputs[quad] = features[quad];
        terms[FILTER_QUADS + quad] = features[quad] * real(window.activity);
    }
    gate_inputs[QUADS] = Quad(1.0);
    var gates = times_gates(gate_inputs);
    for (var quad = 0u; quad < FILTER_QUADS; quad++) {
        terms[quad] = filtered[quad] * gates[quad];
    }
    var corrections = times_mix(terms);

    let slack = f32(corrections[3u * CELL * CELL / 4u][3u * CELL * CELL % 4u]);
    let least = window.darkest - max(slack, 0.0) * window.scale;
    let variance = variance_of(cell, window.mean);
    // The share of that variance which the window shows.
    let seen = min(1.5 * window.activity * window.scale / (sigma_of(variance) + TINY), 1.0);
    for (var site = 0u; site < SITES; site++) {
        let offset = site_offset(site);
        let measured = colour_at(offset);
        let detail = window.details[site];
        var colours: vec3<f32>;
        for (var colour = 0u; colour < 3u; colour++) {
            let output = 3u * site + colour;
            var correction = f32(corrections[output / 4u][output % 4u]) * window.scale;
            if colour == measured {
                let leash = LEASH * sqrt(variance[colour]);
                correction = clamp(correction, -leash, leash);
            }
            let root = max(window.mean[colour] + detail + correction, least[colour]);
            colours[colour] = root * abs(root);
        }
        if NOISY && any(frame.noise_shot + frame.noise_read > vec3(0.0)) {
            colours += REMOVED_VARIANCE * seen * variance - pedestal_of(cell);
        } else {
            // The square of a root is a rounding away from the sample.
            colours[measured] = samples[site];
        }
        store(cell * i32(CELL) + offset, in_cell_order(cell, colours));
    }
}
