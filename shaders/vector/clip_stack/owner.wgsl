// Finds the push that holds a level when a block starts.

@group(0) @binding(1) var<storage, read> floors: array<i32>;

// Its index in the lists of open pushes, which give each block BLOCK entries. `level` is not negative.
fn owner(block: u32, level: i32) -> u32 {
    var node = counts.leaves + block;
    while node > 1u && ((node & 1u) == 0u || floors[node - 1u] > level) {
        node >>= 1u;
    }
    node = max(node - 1u, 1u);
    while node < counts.leaves {
        node = 2u * node + u32(floors[2u * node + 1u] <= level);
    }
    return (node - counts.leaves) * BLOCK + u32(level - floors[node]);
}
