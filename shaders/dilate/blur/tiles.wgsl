// Packs each pixel's reach and nearness for the gather, and finds each tile's extreme vectors.

@group(0) @binding(12) var<storage, read_write> samples: array<vec2u>;
@group(0) @binding(13) var<storage, read_write> extremes: array<u32>;

// A workgroup takes this many tiles, and a thread a column of pixels in one of them.
const GROUP = vec2i(4, 2);
const COLUMN = 8;
// `LONGEST_MEASURED` in tiles.rs.
const LONGEST_MEASURED = 0x1p+19f;

var<workgroup> sh_keys: array<atomic<u32>, 4 * GROUP.x * GROUP.y>;

fn reach_of(motion: Motion) -> vec2i {
    let scaled = select(vec2f(0.0), decode_motion(motion) * params.to_reach, is_known(motion));
    let reach = vec2i(round(clamp(scaled, vec2f(-LONGEST_MEASURED), vec2f(LONGEST_MEASURED))));
    if longer_side(reach) > MAX_REACH {
        return reach * MAX_REACH / longer_side(reach);
    }
    return reach;
}

@compute @workgroup_size(GROUP.x * TILE, GROUP.y * TILE / COLUMN)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let is_keeper = thread < u32(4 * GROUP.x * GROUP.y);
    if is_keeper {
        atomicStore(&sh_keys[thread], 0u);
    }
    workgroupBarrier();

    let in_group = vec2i(local.xy) * vec2i(1, COLUMN);
    let top = vec2i(group.xy) * GROUP * TILE + in_group;
    let last = vec2i(params.size.x, params.window.y) - 1;
    var motions: array<Motion, COLUMN>;
    var depths: array<f32, COLUMN>;
    for (var i = 0; i < COLUMN; i++) {
        // A pixel past the edge repeats one of its own tile, or is in no tile.
        let pixel = min(top + vec2i(0, params.window.x + i), last);
        motions[i] = load_motion(pixel);
        depths[i] = load_depth(pixel);
    }
    var keys = vec4u(0u);
    for (var i = 0; i < COLUMN; i++) {
        let reach = reach_of(motions[i]);
        keys = max(keys, extreme_keys(reach));
        if all(top + vec2i(0, params.window.x + i) <= last) {
            let nearness = dilate_nearness(depths[i], params.scale);
            samples[(top.y + i) * params.size.x + top.x] = vec2u(pack_reach(reach), bitcast<u32>(nearness));
        }
    }
    let own = 4 * (in_group.y / TILE * GROUP.x + in_group.x / TILE);
    for (var k = 0; k < 4; k++) {
        atomicMax(&sh_keys[own + k], keys[k]);
    }
    workgroupBarrier();

    let tile = vec2i(group.xy) * GROUP + vec2i(i32(thread) / 4 % GROUP.x, i32(thread) / 4 / GROUP.x);
    if is_keeper && all(tile < tile_count()) {
        extremes[4 * (tile.y * tile_count().x + tile.x) + i32(thread) % 4] = atomicLoad(&sh_keys[thread]);
    }
}
