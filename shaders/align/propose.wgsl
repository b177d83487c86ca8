// Searches the first frame for strips of the second. A workgroup tries a run of one strip's
// positions: first its key pixels, then the sum of absolute differences.

struct Params {
    widths: vec2<u32>,
}

struct Strip {
    origin: vec2<u32>,
    size: vec2<u32>,
    search_origin: vec2<u32>,
    search_size: vec2<u32>,
    // Four bytes each: x, y, the lowest value allowed, and the span above it.
    keys: array<u32, KEYS>,
    limit: u32,
    padding: u32,
}

const KEYS = 8u;
const BUCKETS = 64u;
const INDEX_BITS = 26u;
const COST_STEPS = 64u;
const THREADS = 256u;
const GROUP_POSITIONS = 4096u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage, read> strips: array<Strip>;
// Inverted, so that a cleared buffer holds no hits.
@group(0) @binding(4) var<storage, read_write> hits: array<atomic<u32>>;

fn passes_keys(strip: u32, at: u32) -> bool {
    for (var index = 0u; index < KEYS; index++) {
        let key = strips[strip].keys[index];
        let byte = at + ((key >> 8u) & 255u) * params.widths.x + (key & 255u);
        let value = (first[byte / 4u] >> ((byte & 3u) * 8u)) & 255u;
        if value - ((key >> 16u) & 255u) > key >> 24u {
            return false;
        }
    }
    return true;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let strip = group.y;
    let size = strips[strip].size;
    let limit = strips[strip].limit;
    let origin = strips[strip].origin;
    let search_origin = strips[strip].search_origin;
    let search_size = strips[strip].search_size;
    let source = SLACK + origin.y * params.widths.y + origin.x;
    let end = min((group.x + 1u) * GROUP_POSITIONS, search_size.x * search_size.y);
    for (var position = group.x * GROUP_POSITIONS + thread; position < end; position += THREADS) {
        let p = search_origin + vec2(position % search_size.x, position / search_size.x);
        let index = p.y * params.widths.x + p.x;
        if !passes_keys(strip, SLACK + index) {
            continue;
        }
        var sum = 0u;
        for (var y = 0u; y < size.y && sum < limit; y++) {
            for (var x = 0u; x < size.x; x += 4u) {
                let a = first_word(SLACK + index + y * params.widths.x + x);
                let b = second_word(source + y * params.widths.y + x);
                sum += sum_bytes(abs_diff(a, b) & first_bytes(i32(size.x - x)));
            }
        }
        if sum < limit {
            let bucket = (index * 0x9e3779b1u) >> INDEX_BITS;
            let hit = ((sum * COST_STEPS / limit) << INDEX_BITS) | index;
            atomicMax(&hits[strip * BUCKETS + bucket], ~hit);
        }
    }
}
