// For each anchor, the running sums across its window of rows. A workgroup takes one anchor, and
// a thread a run of columns. The sums wrap where the search does not prune, and go unused there.

struct SumParams {
    width: u32,
    window: u32,
}

const THREADS = 256u;

@group(0) @binding(0) var<uniform> params: SumParams;
@group(0) @binding(1) var<storage, read> values: array<u32>;
// `width + 1` for each anchor: the sum of the first `x` columns.
@group(0) @binding(2) var<storage, read_write> sums: array<u32>;

var<workgroup> sh_totals: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let run = (params.width + 4u * THREADS - 1u) / (4u * THREADS) * 4u;
    let start = min(thread * run, params.width);
    let end = min(start + run, params.width);
    let out = group.x * (params.width + 1u);

    var total = 0u;
    for (var x = start; x < end; x += 4u) {
        var columns = vec4(0u);
        // Two rows a turn keep the tallest window within lavapipe's limit on iterations.
        for (var y = 0u; y < params.window; y += 2u) {
            let at = SLACK + (group.x + y) * params.width + x;
            columns += pixels(at);
            if y + 1u < params.window {
                columns += pixels(at + params.width);
            }
        }
        for (var lane = 0u; lane < min(4u, end - x); lane++) {
            total += columns[lane];
            sums[out + x + lane + 1u] = total;
        }
    }

    var through = total;
    for (var step = 1u; step < THREADS; step *= 2u) {
        sh_totals[thread] = through;
        workgroupBarrier();
        if thread >= step {
            through += sh_totals[thread - step];
        }
        workgroupBarrier();
    }
    for (var x = start; x < end; x++) {
        sums[out + x + 1u] += through - total;
    }
    if thread == 0u {
        sums[out] = 0u;
    }
}

fn pixels(at: u32) -> vec4<u32> {
    let word = join(values[at / 4u], values[at / 4u + 1u], at);
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}
