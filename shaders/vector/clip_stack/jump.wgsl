// Pointer jumping over blocks: each run makes every link reach JUMP times as far.

const JUMP = 16u;

@group(0) @binding(1) var<storage, read> bases: array<Base>;
@group(0) @binding(2) var<storage, read_write> longer: array<Base>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counts.blocks {
        return;
    }
    var base = bases[id.x];
    for (var taken = 1u; taken < JUMP && base.link != NONE; taken++) {
        let next = bases[base.link];
        base = Base(max(base.key, next.key), next.link);
    }
    longer[id.x] = base;
}
