// Searches for patches of 8x8 samples among many candidates, by the sum of absolute differences.
// A workgroup answers one query. Its twin, `cpu/search.rs`, describes the fields.

const THREADS = 128u;
const SIDE = 8u;
const PLACES = 13u;
const FAR = 0xffffffffu;

struct Candidates {
    start: u32,
    count: u32,
    span: u32,
}

struct Query {
    samples: array<vec2<u32>, SIDE>,
    searched: Candidates,
    own: Candidates,
    limit: u32,
    spread: u32,
    slack: u32,
    sliding: u32,
}

struct Found {
    least: u32,
    counts: array<u32, 2>,
    places: array<u32, PLACES>,
}

@group(0) @binding(0) var<storage, read> first: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read> second: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read> queries: array<Query>;
@group(0) @binding(3) var<storage, read_write> found: array<Found>;

var<private> query: Query;
var<workgroup> sh_least: array<u32, THREADS>;
var<workgroup> sh_counts: array<vec2<u32>, THREADS>;

fn line_distance(is_own: bool, at: u32, wanted: vec2<u32>) -> u32 {
    var samples: vec2<u32>;
    if is_own {
        samples = second[at];
    } else {
        samples = first[at];
    }
    return sum_bytes(abs_diff(samples.x, wanted.x)) + sum_bytes(abs_diff(samples.y, wanted.y));
}

// Unrolled: lavapipe ends a thread's loops after 65,535 rounds in all.
fn distance_to(is_own: bool, candidates: Candidates, index: u32) -> u32 {
    if index >= candidates.count {
        return FAR;
    }
    let low = candidates.start + index + vec4(0u, 1u, 2u, 3u) * candidates.span / (SIDE - 1u);
    let high = candidates.start + index + vec4(4u, 5u, 6u, 7u) * candidates.span / (SIDE - 1u);
    return line_distance(is_own, low.x, query.samples[0]) + line_distance(is_own, low.y, query.samples[1])
        + line_distance(is_own, low.z, query.samples[2]) + line_distance(is_own, low.w, query.samples[3])
        + line_distance(is_own, high.x, query.samples[4]) + line_distance(is_own, high.y, query.samples[5])
        + line_distance(is_own, high.z, query.samples[6]) + line_distance(is_own, high.w, query.samples[7]);
}

// A thread's candidates follow one another, so that places can be listed in their order.
fn share(candidates: Candidates, thread: u32) -> vec2<u32> {
    let each = (candidates.count + THREADS - 1u) / THREADS;
    return min(vec2(thread, thread + 1u) * each, vec2(candidates.count));
}

// Counts the thread's places, and lists them from `slot` on while there is room.
fn list_places(is_own: bool, candidates: Candidates, thread: u32, bound: u32, out: u32, slot: u32) -> u32 {
    let range = share(candidates, thread);
    var before = distance_to(is_own, candidates, range.x - 1u);
    var here = distance_to(is_own, candidates, range.x);
    var count = 0u;
    for (var i = range.x; i < range.y; i++) {
        let after = distance_to(is_own, candidates, i + 1u);
        if here <= bound && (query.sliding == 0u || (here < before && here <= after)) {
            if slot + count < PLACES {
                found[out].places[slot + count] = i;
            }
            count++;
        }
        before = here;
        here = after;
    }
    return count;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    query = queries[group.x];
    let range = share(query.searched, thread);
    var own_least = FAR;
    for (var i = range.x; i < range.y; i++) {
        own_least = min(own_least, distance_to(false, query.searched, i));
    }
    sh_least[thread] = own_least;
    workgroupBarrier();
    var least = query.limit;
    for (var i = 0u; i < THREADS; i++) {
        least = min(least, sh_least[i]);
    }

    let bound = least * query.spread / 16u + query.slack;
    var counts = vec2(0u);
    if least < query.limit {
        if own_least <= bound {
            counts.x = list_places(false, query.searched, thread, bound, group.x, PLACES);
        }
        counts.y = list_places(true, query.own, thread, bound, group.x, PLACES);
    }
    sh_counts[thread] = counts;
    workgroupBarrier();
    var earlier = vec2(0u);
    for (var i = 0u; i < thread; i++) {
        earlier += sh_counts[i];
    }
    if counts.x > 0u && earlier.x < PLACES {
        list_places(false, query.searched, thread, bound, group.x, earlier.x);
    }
    if thread == THREADS - 1u {
        let total = earlier + counts;
        found[group.x].least = least;
        found[group.x].counts = array(total.x, total.y);
        for (var slot = total.x; slot < PLACES; slot++) {
            found[group.x].places[slot] = 0u;
        }
    }
}
