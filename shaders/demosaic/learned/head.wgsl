// The last layer of a learned tier: features gate linear filters of the window, and a mix of the
// results corrects a first guess at each colour of each site.

@compute @workgroup_size(TILE.x, TILE.y)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let slot = group.xy * TILE + thread.xy;
    let cell = vec2<i32>(slot);
    var samples = stage(vec2<i32>(group.xy * TILE), thread.xy);
    var features = last_features(slot);
    let window = describe(cell, thread.xy);

    var gate_inputs: array<Quad, QUADS + 1u>;
    var terms: array<Quad, FILTER_QUADS + QUADS>;
    for (var quad = 0u; quad < QUADS; quad++) {
        gate_inputs[quad] = features[quad];
        terms[FILTER_QUADS + quad] = features[quad] * real(window.activity);
    }
    gate_inputs[QUADS] = Quad(1.0);
    var gates = times_gates(gate_inputs);
    var filtered = times_bank(window.inputs);
    for (var quad = 0u; quad < FILTER_QUADS; quad++) {
        terms[quad] = filtered[quad] * gates[quad];
    }
    var corrections = times_mix(terms);

    for (var site = 0u; site < SITES; site++) {
        let offset = site_offset(site);
        let measured = colour_at(offset);
        let detail = window_root(thread.xy, u32(offset.x) + MARGIN, u32(offset.y) + MARGIN) - window.mean[measured];
        var colours: vec3<f32>;
        for (var colour = 0u; colour < 3u; colour++) {
            let output = 3u * site + colour;
            var correction = f32(corrections[output / 4u][output % 4u]) * window.scale;
            if colour == measured {
                let leash = LEASH * sqrt(window.variance[colour]);
                correction = clamp(correction, -leash, leash);
            }
            let root = window.mean[colour] + detail + correction;
            colours[colour] = root * abs(root);
        }
        if NOISY {
            colours += REMOVED_VARIANCE * window.seen * window.variance - window.pedestal;
        } else {
            colours[measured] = samples[site];
        }
        store(cell * i32(CELL) + offset, in_cell_order(cell, colours));
    }
}
