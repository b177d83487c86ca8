// A 3x3 layer on cooperative matrices, for subgroups of 32. A matrix holds 16 channels of 16 cells
// of a row, and a subgroup makes a column of matrices, so that each one loaded serves three rows.
//
// These loads are not bounds-checked. They reach less than a tile past the grid's last row and
// column, and the scratch buffers have that much to spare.

const ROWS = 8u;
const RUNS = QUADS / 4u;
// The quads of a matrix.
const MATRIX = 64u;

// By 16 outputs, column of taps, 16 inputs, row of taps, output, input.
@group(0) @binding(4) var<storage, read> weights: array<Quad>;

// Matrices have no `max`, so their elements are rectified on the way out of here.
var<workgroup> sh_sums: array<Quad, 4u * ROWS * MATRIX>;

@compute @workgroup_size(128)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let top = (2u * group.xy + vec2(subgroup % 2u, subgroup / 2u)) * vec2(16u, ROWS);
    let staged = subgroup * ROWS * MATRIX;
    var next = 0u;
    for (var run = 0u; run < RUNS; run++) {
        var sums = array<coop_mat16x16<f16, C>, ROWS>();
        for (var step = 0u; step < 3u * RUNS; step++) {
            let above = coopLoad<coop_mat16x16<f16, B>>(&weights[next], 4u);
            let level = coopLoad<coop_mat16x16<f16, B>>(&weights[next + MATRIX], 4u);
            let below = coopLoad<coop_mat16x16<f16, B>>(&weights[next + 2u * MATRIX], 4u);
            next += 3u * MATRIX;
            var column: array<coop_mat16x16<f16, A>, ROWS + 2u>;
            for (var y = 0u; y < ROWS + 2u; y++) {
                let index = feature_index(top + vec2(step / RUNS, y), step % RUNS * 4u);
                column[y] = coopLoadT<coop_mat16x16<f16, A>>(&features_in[index], 4u);
            }
            for (var y = 0u; y < ROWS; y++) {
                sums[y] = coopMultiplyAdd(column[y], above, sums[y]);
                sums[y] = coopMultiplyAdd(column[y + 1u], level, sums[y]);
                sums[y] = coopMultiplyAdd(column[y + 2u], below, sums[y]);
            }
        }
        for (var y = 0u; y < ROWS; y++) {
            coopStoreT(sums[y], &sh_sums[staged + y * MATRIX], 4u);
        }
        workgroupBarrier();
        for (var turn = 0u; turn < 2u * ROWS; turn++) {
            let cell = top + vec2(turn % 2u * 8u + lane / 4u, turn / 2u);
            if all(cell < grid_size()) {
                let sum = sh_sums[staged + 32u * turn + lane];
                features_out[feature_index(cell, 4u * run + lane % 4u)] = max(sum, Quad());
            }
        }
        workgroupBarrier();
    }
}
