// One workgroup turns the tiles' counts into the starts of their lists.

@group(0) @binding(2) var<storage, read_write> starts: array<u32>;

const THREADS = 256u;

var<workgroup> sh_sums: array<u32, THREADS>;

// A total that wrapped would seem to fit.
fn saturating_add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) local: u32) {
    let share = tile_count() / THREADS + 1u;
    let first = local * share;
    // The word after the last tile counts nothing, and so takes the total.
    let end = min(first + share, tile_count() + 1u);
    var sum = 0u;
    for (var tile = first; tile < end; tile++) {
        sum = saturating_add(sum, atomicLoad(&cursors[tile]));
    }
    sh_sums[local] = sum;
    for (var span = 1u; span < THREADS; span *= 2u) {
        workgroupBarrier();
        if local >= span {
            sum = saturating_add(sum, sh_sums[local - span]);
        }
        workgroupBarrier();
        sh_sums[local] = sum;
    }
    workgroupBarrier();
    var start = select(0u, sh_sums[max(local, 1u) - 1u], local > 0u);
    for (var tile = first; tile < end; tile++) {
        starts[tile] = start;
        start = saturating_add(start, atomicExchange(&cursors[tile], start));
    }
}
