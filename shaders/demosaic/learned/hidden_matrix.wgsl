// A 3x3 layer on cooperative matrices, for subgroups of 32. A matrix holds 16 channels of 16 cells
// of a row. A subgroup makes every channel of four rows, so each matrix loaded is used many times.
//
// These loads are not bounds-checked. They reach less than a tile past the grid's last row and
// column, and the scratch buffers have that much to spare.

// The quads of a matrix.
const MATRIX = 64u;

// By 16 inputs, column of taps, 16 outputs, row of taps, output, input.
@group(0) @binding(4) var<storage, read> weights: array<Quad>;

// Matrices have no `max`, so their elements are rectified on the way out of here.
var<workgroup> sh_sums: array<Quad, 4u * 4u * MATRIX>;

@compute @workgroup_size(128)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    // The four subgroups lie two by two, or one under another where their rows interleave so far.
    let down = max(DILATION, 2u);
    let across = 4u / down;
    let top = vec2(16u * (across * group.x + subgroup % across), first_of_four(down * group.y + subgroup / across));
    var sums = array<coop_mat16x16<f16, C>, 4u * RUNS>();
    for (var step = 0u; step < 3u * RUNS; step++) {
        var column: array<coop_mat16x16<f16, A>, 6>;
        for (var y = 0u; y < 6u; y++) {
            let index = feature_index(top + DILATION * vec2(step % 3u, y), step / 3u * RUN);
            column[y] = coopLoadT<coop_mat16x16<f16, A>>(&features_in[index], RUN);
        }
        for (var run = 0u; run < RUNS; run++) {
            for (var tap = 0u; tap < 3u; tap++) {
                let index = ((step * RUNS + run) * 3u + tap) * MATRIX;
                let block = coopLoad<coop_mat16x16<f16, B>>(&weights[index], RUN);
                for (var y = 0u; y < 4u; y++) {
                    sums[4u * run + y] = coopMultiplyAdd(column[y + tap], block, sums[4u * run + y]);
                }
            }
        }
    }
    let staged = subgroup * 4u * MATRIX;
    for (var run = 0u; run < RUNS; run++) {
        for (var y = 0u; y < 4u; y++) {
            coopStoreT(sums[4u * run + y], &sh_sums[staged + y * MATRIX], RUN);
        }
        workgroupBarrier();
        for (var turn = 0u; turn < 8u; turn++) {
            let cell = top + vec2(turn % 2u * 8u + lane / RUN, DILATION * (turn / 2u));
            if all(cell < grid_size()) {
                let sum = sh_sums[staged + 32u * turn + lane];
                features_out[feature_index(cell, RUN * run + lane % RUN)] = max(sum, Quad());
            }
        }
        workgroupBarrier();
    }
}
