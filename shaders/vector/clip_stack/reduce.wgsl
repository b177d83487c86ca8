// Solves each block as if nothing were open before it, and lists the pushes that it leaves open.

@group(0) @binding(1) var<storage, read> elements: array<vec4u>;
// For `resolve`: 1 + the parent's place in the block (or 0), is-a-pop << 15, inherited clips closed so far << 16.
@group(0) @binding(2) var<storage, read_write> parents: array<u32>;
// For `resolve`: the key of the block's own open clips.
@group(0) @binding(3) var<storage, read_write> boxes: array<vec4i>;
// Each block's floor and its final depth, both measured from its start.
@group(0) @binding(4) var<storage, read_write> depths: array<vec2i>;
@group(0) @binding(5) var<storage, read_write> open_positions: array<u32>;
@group(0) @binding(6) var<storage, read_write> open_keys: array<vec4i>;

const STEPS = 8u;

var<workgroup> sh_pushes: array<atomic<u32>, 8>;
// Entry i of row k is the least depth before any of the 2^k elements that end at i.
var<workgroup> sh_least: array<array<i32, BLOCK>, STEPS>;
var<workgroup> sh_keys: array<vec4i, BLOCK>;
var<workgroup> sh_links: array<i32, BLOCK>;
var<workgroup> sh_floor: i32;

@compute @workgroup_size(BLOCK)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) i: u32) {
    let block = group.y * groups.x + group.x;
    let position = block * BLOCK + i;
    let inside = position < counts.elements;
    let element = elements[min(position, counts.elements - 1u)];
    // Past the end there are only pushes, which nothing reads.
    let is_push = element.x != POP || !inside;

    if i < 8u {
        atomicStore(&sh_pushes[i], 0u);
    }
    workgroupBarrier();
    atomicOr(&sh_pushes[i / 32u], u32(is_push) << (i % 32u));
    workgroupBarrier();
    var pushes = countOneBits(atomicLoad(&sh_pushes[i / 32u]) & ((1u << (i % 32u)) - 1u));
    for (var word = 0u; word < i / 32u; word++) {
        pushes += countOneBits(atomicLoad(&sh_pushes[word]));
    }
    let before = 2 * i32(pushes) - i32(i);
    let after = before + select(-1, 1, is_push);

    var least = before;
    for (var k = 0u; k < STEPS; k++) {
        sh_least[k][i] = least;
        workgroupBarrier();
        if i >= 1u << k {
            least = min(least, sh_least[k][i - (1u << k)]);
        }
    }

    // The innermost clip that is open after this element starts at the last smaller depth.
    var top = -1;
    if least < after {
        top = i32(i);
        for (var k = STEPS; k > 0u; k--) {
            top -= select(0, 1 << (k - 1u), sh_least[k - 1u][top] >= after);
        }
    }
    least = min(least, after);
    sh_links[i] = top;
    if position + 1u == min((block + 1u) * BLOCK, counts.elements) && block < counts.blocks {
        depths[block] = vec2i(least, after);
        sh_floor = least;
    }
    workgroupBarrier();
    let parent = select(-1, sh_links[max(i, 1u) - 1u], i > 0u);

    // Pointer jumping: each step doubles the number of enclosing clips taken in.
    var key = select(UNBOUNDED, key_of(element), is_push);
    var link = select(top, parent, is_push);
    for (var k = 0u; k < STEPS; k++) {
        workgroupBarrier();
        sh_keys[i] = key;
        sh_links[i] = link;
        workgroupBarrier();
        if link >= 0 {
            key = max(key, sh_keys[link]);
            link = sh_links[link];
        }
    }

    // Each pop marks its push as closed.
    workgroupBarrier();
    sh_links[i] = 0;
    workgroupBarrier();
    if !is_push && parent >= 0 {
        sh_links[parent] = 1;
    }
    workgroupBarrier();

    if inside {
        parents[position] = u32(parent + 1) | (u32(!is_push) << 15u) | (u32(-least) << 16u);
        boxes[position] = key;
        if is_push && sh_links[i] == 0 {
            let entry = block * BLOCK + u32(before - sh_floor);
            open_positions[entry] = position;
            open_keys[entry] = key;
        }
    }
}
