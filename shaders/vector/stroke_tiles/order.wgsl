// A workgroup for each tile sorts its list.

@group(0) @binding(2) var<storage> unordered: array<u32>;
@group(0) @binding(3) var<storage, read_write> starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> entries: array<u32>;

// The list's start and length.
var<workgroup> sh_list: vec2u;

fn key_at(index: u32) -> u32 {
    return unordered[sh_list.x + index];
}

fn put(index: u32, rank: u32) {
    entries[sh_list.x + rank] = key_at(index);
}

@compute @workgroup_size(RANKERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = group.y * grid.tiles.x + group.x;
    if local == 0u {
        let fits = atomicLoad(&cursors[tile_count()]) <= grid.room;
        sh_list = vec2u(starts[tile], select(0u, atomicLoad(&cursors[tile]) - starts[tile], fits));
    }
    let count = workgroupUniformLoad(&sh_list).y;
    rank_keys(count, local);
    if count > SHORT_LIST && !loops_run(count) {
        starts[tile_count()] = 0xffffffffu;
    }
}
