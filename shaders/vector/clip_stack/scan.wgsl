// One workgroup sums the blocks' depths and builds the tree of their floors.

// Each block's first word becomes the depth at its start.
@group(0) @binding(1) var<storage, read_write> depths: array<vec2i>;
@group(0) @binding(2) var<storage, read_write> floors: array<i32>;
// The first pop that has no push, and the final depth.
@group(0) @binding(3) var<storage, read_write> balance: array<u32>;

var<workgroup> sh_sums: array<i32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(local_invocation_index) i: u32) {
    let share = (counts.blocks + BLOCK - 1u) / BLOCK;
    let first = i * share;
    let end = min(first + share, counts.blocks);
    var own = 0;
    for (var block = first; block < end; block++) {
        own += depths[block].y;
    }
    var sum = own;
    for (var step = 1u; step < BLOCK; step *= 2u) {
        sh_sums[i] = sum;
        workgroupBarrier();
        if i >= step {
            sum += sh_sums[i - step];
        }
        workgroupBarrier();
    }
    if i == BLOCK - 1u {
        balance[0] = NONE;
        balance[1] = u32(max(sum, 0));
    }

    var depth = sum - own;
    for (var block = first; block < end; block++) {
        let relative = depths[block];
        floors[counts.leaves + block] = depth + relative.x;
        depths[block].x = depth;
        depth += relative.y;
    }
    // Nodes that reach past the last block get any value: a search only reads those wholly to its left.
    for (var row = counts.leaves / 2u; row > 0u; row /= 2u) {
        storageBarrier();
        for (var node = row + i; node < 2u * row; node += BLOCK) {
            floors[node] = min(floors[2u * node], floors[2u * node + 1u]);
        }
    }
}
