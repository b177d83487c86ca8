// A prefix sum over a workgroup.

var<workgroup> sh_sums: array<vec2u, THREADS>;

// The sum of the values up to and including this thread's. All are in `sh_sums` after the next barrier.
fn sum_up_to(local: u32, value: vec2u) -> vec2u {
    var sums = value;
    sh_sums[local] = sums;
    for (var span = 1u; span < THREADS; span *= 2u) {
        workgroupBarrier();
        if local >= span {
            sums += sh_sums[local - span];
        }
        workgroupBarrier();
        sh_sums[local] = sums;
    }
    return sums;
}
