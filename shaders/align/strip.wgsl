// The exhaustive strip search, by branch and bound. A workgroup takes one anchor and a run of
// offsets. Each thread bounds one candidate from the window sums; then all threads share the rows
// of the candidates that survive. Scores are summed in 64 bits.

struct Params {
    widths: vec2<u32>,
    window: u32,
    first_anchor: u32,
    first_offset: i32,
    last_offset: i32,
    group_offsets: u32,
    // Whether every score fits 32 bits, which the bounds need.
    prune: u32,
    // Whether each picture has invalid pixels.
    masked: vec2<u32>,
}

struct Winner {
    low: u32,
    high: u32,
    anchor: u32,
    offset: i32,
}

// Which columns a candidate compares, and which are its margins. x is the first picture.
struct Columns {
    start: vec2<u32>,
    width: u32,
    margin_start: vec2<u32>,
    margin_end: vec2<u32>,
}

const THREADS = 256u;
// Columns in a block of the second bound.
const BLOCK = 32u;
const NONE = 0xffffffffu;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage, read> first_invalid: array<u32>;
@group(0) @binding(4) var<storage, read> second_invalid: array<u32>;
@group(0) @binding(5) var<storage, read> first_sums: array<u32>;
@group(0) @binding(6) var<storage, read> second_sums: array<u32>;
// The lowest score so far, inverted so that a cleared buffer bounds nothing.
@group(0) @binding(7) var<storage, read_write> bound: atomic<u32>;
@group(0) @binding(8) var<storage, read_write> winners: array<Winner>;

var<workgroup> sh_count: atomic<u32>;
var<workgroup> sh_survivors: array<u32, THREADS>;
var<workgroup> sh_low: array<atomic<u32>, THREADS>;
var<workgroup> sh_high: array<atomic<u32>, THREADS>;
// The winner's high word, low word and thread.
var<workgroup> sh_best: array<atomic<u32>, 3>;

fn columns_at(offset: i32) -> Columns {
    let near = min(vec2(u32(abs(offset))), params.widths);
    let far = params.widths - near;
    if offset >= 0 {
        let width = min(far.x, params.widths.y);
        return Columns(vec2(near.x, 0u), width, vec2(0u, far.y), vec2(near.x, params.widths.y));
    }
    let width = min(far.y, params.widths.x);
    return Columns(vec2(0u, near.y), width, vec2(far.x, 0u), vec2(params.widths.x, near.y));
}

fn gap(a: u32, b: u32) -> u32 {
    return max(a, b) - min(a, b);
}

// The window's sum over the columns from `start` to `end` of each picture.
fn window_sums(anchor: u32, start: vec2<u32>, end: vec2<u32>) -> vec2<u32> {
    let row = anchor * (params.widths.x + 1u);
    return vec2(first_sums[row + end.x], second_sums[end.y])
        - vec2(first_sums[row + start.x], second_sums[start.y]);
}

// The candidate's margins, or NONE if its score must exceed `limit`.
fn bounded_margins(anchor: u32, columns: Columns, limit: u32) -> u32 {
    let margins = window_sums(anchor, columns.margin_start, columns.margin_end);
    let whole = window_sums(anchor, columns.start, columns.start + columns.width);
    var least = margins.x + margins.y;
    if least + gap(whole.x, whole.y) > limit {
        return NONE;
    }
    for (var x = BLOCK; x <= columns.width; x += BLOCK) {
        let block = window_sums(anchor, columns.start + x - BLOCK, columns.start + x);
        least += gap(block.x, block.y);
        if least > limit {
            return NONE;
        }
    }
    return margins.x + margins.y;
}

fn word_costs(at: vec2<u32>) -> u32 {
    var costs = abs_diff(first_word(at.x), second_word(at.y));
    if params.masked.x != 0u {
        costs |= join(first_invalid[at.x / 4u], first_invalid[at.x / 4u + 1u], at.x);
    }
    if params.masked.y != 0u {
        costs |= join(second_invalid[at.y / 4u], second_invalid[at.y / 4u + 1u], at.y);
    }
    return costs;
}

fn overlap_cost(row: vec2<u32>, columns: Columns) -> u32 {
    var cost = 0u;
    for (var x = 0u; x < columns.width; x += 8u) {
        let at = row + columns.start + x;
        let left = i32(columns.width - x);
        cost += sum_bytes(word_costs(at) & first_bytes(left));
        cost += sum_bytes(word_costs(at + 4u) & first_bytes(left - 4));
    }
    return cost;
}

fn margin_cost(row: vec2<u32>, columns: Columns) -> u32 {
    let widths = columns.margin_end - columns.margin_start;
    var cost = 0u;
    for (var x = 0u; x < max(widths.x, widths.y); x += 8u) {
        let at = row + columns.margin_start + min(vec2(x), widths);
        let left = vec2<i32>(widths) - i32(x);
        cost += sum_bytes(first_word(at.x) & first_bytes(left.x));
        cost += sum_bytes(first_word(at.x + 4u) & first_bytes(left.x - 4));
        cost += sum_bytes(second_word(at.y) & first_bytes(left.y));
        cost += sum_bytes(second_word(at.y + 4u) & first_bytes(left.y - 4));
    }
    return cost;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let anchor = params.first_anchor + group.y;
    let first_offset = params.first_offset + i32(group.x * params.group_offsets);
    let offset = first_offset + i32(thread);
    let prune = params.prune != 0u;
    if thread == 0u {
        atomicStore(&sh_count, 0u);
    }
    if thread < 3u {
        atomicStore(&sh_best[thread], NONE);
    }
    workgroupBarrier();

    // A candidate is dropped only above the bound, so that ties stay for the index to settle.
    let limit = ~atomicLoad(&bound);
    var margins = NONE;
    if thread < params.group_offsets && offset <= params.last_offset {
        margins = 0u;
        if prune {
            margins = bounded_margins(anchor, columns_at(offset), limit);
        }
    }
    let survives = margins != NONE;
    if survives {
        sh_survivors[atomicAdd(&sh_count, 1u)] = thread;
        atomicStore(&sh_low[thread], margins);
        atomicStore(&sh_high[thread], 0u);
    }
    workgroupBarrier();

    let count = atomicLoad(&sh_count);
    for (var item = thread; item < count * params.window; item += THREADS) {
        let owner = sh_survivors[item % count];
        if prune && atomicLoad(&sh_low[owner]) > limit {
            continue;
        }
        let y = item / count;
        let row = SLACK + vec2(anchor + y, y) * params.widths;
        let columns = columns_at(first_offset + i32(owner));
        var cost = overlap_cost(row, columns);
        if !prune {
            cost += margin_cost(row, columns);
        }
        if atomicAdd(&sh_low[owner], cost) > NONE - cost {
            atomicAdd(&sh_high[owner], 1u);
        }
    }
    workgroupBarrier();

    let low = atomicLoad(&sh_low[thread]);
    let high = atomicLoad(&sh_high[thread]);
    var leads = survives && (!prune || low <= limit);
    let key = vec3(high, low, thread);
    for (var word = 0u; word < 3u; word++) {
        if leads {
            atomicMin(&sh_best[word], key[word]);
        }
        workgroupBarrier();
        leads = leads && atomicLoad(&sh_best[word]) == key[word];
    }
    let out = group.y * groups.x + group.x;
    if leads {
        winners[out] = Winner(low, high, anchor, offset);
        if prune {
            atomicMax(&bound, ~low);
        }
    } else if thread == 0u && atomicLoad(&sh_best[2]) == NONE {
        winners[out] = Winner(NONE, NONE, anchor, offset);
    }
}
