// Links each block to the one that holds the level just below its floor.

@group(0) @binding(2) var<storage, read> open_keys: array<vec4i>;
@group(0) @binding(3) var<storage, read_write> bases: array<Base>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counts.blocks {
        return;
    }
    var base = Base(UNBOUNDED, NONE);
    let level = floors[counts.leaves + id.x] - 1;
    if level >= 0 {
        let entry = owner(id.x, level);
        base = Base(open_keys[entry], entry / BLOCK);
    }
    bases[id.x] = base;
}
