// Folds the winners of one dispatch of the strip search into the result. One workgroup.

struct BestParams {
    count: u32,
    // The anchor that the winners count from.
    top: u32,
    // Whether the result holds nothing yet.
    is_first: u32,
    // The lowest offset searched, which stands for all those from `offset_start` on.
    first_offset: i32,
    offset_start: i32,
}

struct Winner {
    low: u32,
    high: u32,
    anchor: u32,
    offset: i32,
}

const THREADS = 256u;
const NONE = 0xffffffffu;

@group(0) @binding(0) var<uniform> params: BestParams;
@group(0) @binding(1) var<storage, read> winners: array<Winner>;
@group(0) @binding(2) var<storage, read_write> result: Winner;

var<workgroup> sh_best: array<Winner, THREADS>;

fn better(a: Winner, b: Winner) -> Winner {
    let earlier = select(a.anchor < b.anchor, a.offset < b.offset, a.anchor == b.anchor);
    if select(a.high < b.high, select(a.low < b.low, earlier, a.low == b.low), a.high == b.high) {
        return a;
    }
    return b;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    var best = Winner(NONE, NONE, 0u, 0);
    for (var index = thread; index < params.count; index += THREADS) {
        best = better(best, winners[index]);
    }
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        sh_best[thread] = best;
        workgroupBarrier();
        if thread < half {
            best = better(best, sh_best[thread + half]);
        }
        workgroupBarrier();
    }
    if thread == 0u {
        best.anchor += params.top;
        best.offset = select(best.offset, params.offset_start, best.offset == params.first_offset);
        if params.is_first == 0u {
            best = better(best, result);
        }
        result = best;
    }
}
