// A 3x3 layer with its weights in a buffer. A thread makes a batch of channels for a column of
// four cells at a time, so that each weight that it loads is used for every cell.

// By batch, column of taps, 4 inputs, row of taps, 4 outputs. Column k of a block has output i's
// weight for input i ^ k, so that no lane is broadcast: see `products.rs`.
@group(0) @binding(4) var<storage, read> weights: array<mat4x4<real>>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let top = vec2(id.x, first_of_four(id.y));
    var next = 0u;
    for (var first = 0u; first < QUADS; first += BATCH) {
        var sums = array<array<Quad, BATCH>, 4>();
        for (var step = 0u; step < 3u * QUADS; step++) {
            var column: array<Quad, 6>;
            for (var y = 0u; y < 6u; y++) {
                column[y] = features_in[feature_index(top + DILATION * vec2(step / QUADS, y), step % QUADS)];
            }
            for (var tap = 0u; tap < 3u; tap++) {
                for (var quad = 0u; quad < BATCH; quad++) {
                    let w = weights[next + BATCH * tap + quad];
                    for (var y = 0u; y < 4u; y++) {
                        let x = column[y + tap];
                        sums[y][quad] = sums[y][quad] + w[0] * x + w[1] * x.yxwz + w[2] * x.zwxy + w[3] * x.wzyx;
                    }
                }
            }
            next += 3u * BATCH;
        }
        for (var y = 0u; y < 4u; y++) {
            if all(top + vec2(0u, DILATION * y) < grid_size()) {
                for (var quad = 0u; quad < BATCH; quad++) {
                    features_out[feature_index(top + vec2(0u, DILATION * y), first + quad)] = max(sums[y][quad], Quad());
                }
            }
        }
    }
}
