// Adds the clips that each element inherits from earlier blocks to what `reduce` found.

@group(0) @binding(2) var<storage, read_write> parents: array<u32>;
@group(0) @binding(3) var<storage, read_write> boxes: array<vec4i>;
@group(0) @binding(4) var<storage, read> depths: array<vec2i>;
@group(0) @binding(5) var<storage, read> open_positions: array<u32>;
@group(0) @binding(6) var<storage, read> open_keys: array<vec4i>;
@group(0) @binding(7) var<storage, read> bases: array<Base>;
@group(0) @binding(8) var<storage, read_write> balance: array<atomic<u32>>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) i: u32) {
    let block = group.y * groups.x + group.x;
    let position = block * BLOCK + i;
    if position >= counts.elements {
        return;
    }
    let found = parents[position];
    var key = boxes[position];

    // The innermost inherited clip that is still open after this element.
    let level = depths[block].x - i32(found >> 16u) - 1;
    var parent = NONE;
    if level >= 0 {
        let entry = owner(block, level);
        key = max(key, max(open_keys[entry], bases[entry / BLOCK].key));
        parent = open_positions[entry];
    }
    if (found & 0x7fffu) != 0u {
        parent = block * BLOCK + (found & 0x7fffu) - 1u;
    } else if (found & 0x8000u) != 0u {
        // A pop that closed the inherited clip above that one.
        if level >= -1 {
            parent = open_positions[owner(block, level + 1)];
        } else if level == -2 {
            atomicMin(&balance[0], position);
        }
    }
    parents[position] = parent;
    boxes[position] = bitcast<vec4i>(bounds_of(key));
}
