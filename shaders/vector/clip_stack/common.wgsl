// What the clip stack's stages share.
//
// A clip's level is the number of clips open around it. A block's floor is the least depth that it reaches: the
// levels below its floor pass through it, and those above are replaced by its own open pushes. So a level belongs to
// the nearest earlier block whose floor is at or below it, which a tree of minima finds in logarithmic time.

const BLOCK = 256u;
const NONE = 0xffffffffu;
// The first word of a pop.
const POP = 0xffffffffu;
// The key of a box that has no edges.
const UNBOUNDED = vec4i(-0x7f800001);

struct Counts {
    elements: u32,
    blocks: u32,
    // Leaves of the tree of floors: a power of two. Node n has the children 2n and 2n + 1.
    leaves: u32,
}

// The intersection of the levels below a block's floor, as far back as `link`, the block whose base is still to add.
struct Base {
    key: vec4i,
    link: u32,
}

@group(0) @binding(0) var<uniform> counts: Counts;

// Integers that order as the floats do, with the far edges reversed, so that `max` intersects two boxes. Float
// comparison would not be exact: devices flush denormals and may return either zero.
fn key_of(bounds: vec4u) -> vec4i {
    let bits = bitcast<vec4i>(bounds);
    return bits ^ ((bits >> vec4u(31u)) & vec4i(0x7fffffff)) ^ vec4i(0, 0, -1, -1);
}

fn bounds_of(key: vec4i) -> vec4u {
    let bits = key ^ vec4i(0, 0, -1, -1);
    return bitcast<vec4u>(bits ^ ((bits >> vec4u(31u)) & vec4i(0x7fffffff)));
}
