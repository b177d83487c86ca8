// Sorts a tile's list of distinct keys with one workgroup, at any length. The includer gives:
//
//   fn key_at(index: u32) -> u32          the key of an item, or `NO_KEY` to leave it out
//   fn put(index: u32, rank: u32)         takes an item's place in the order

const RANKERS = 64u;
const NO_KEY = 0xffffffffu;
// Up to this many keys, each counts those below it. Longer lists set bits in a window of keys, and count bits.
const SHORT_LIST = 128u;
const WINDOW_WORDS = 1024u;
const WORDS_EACH = WINDOW_WORDS / RANKERS;
// Words that share one stored count of the bits before them.
const RUN = 4u;

var<workgroup> sh_keys: array<vec4u, SHORT_LIST / 4u>;
var<workgroup> sh_bits: array<atomic<u32>, WINDOW_WORDS>;
var<workgroup> sh_before: array<u32, WINDOW_WORDS / RUN>;
var<workgroup> sh_totals: array<u32, RANKERS>;
var<workgroup> sh_least: atomic<u32>;
var<workgroup> sh_window: u32;

fn key_or_none(index: u32, count: u32) -> u32 {
    if index < count {
        return key_at(index);
    }
    return NO_KEY;
}

// `count` is uniform.
fn rank_keys(count: u32, local: u32) {
    if count <= SHORT_LIST {
        if 4u * local < count {
            let at = 4u * local;
            sh_keys[local] = vec4u(key_at(at), key_or_none(at + 1u, count), key_or_none(at + 2u, count), key_or_none(at + 3u, count));
        }
        workgroupBarrier();
        for (var index = local; index < count; index += RANKERS) {
            let key = key_at(index);
            if key != NO_KEY {
                var below = vec4u();
                for (var four = 0u; 4u * four < count; four++) {
                    below += vec4u(sh_keys[four] < vec4u(key));
                }
                put(index, below.x + below.y + below.z + below.w);
            }
        }
        return;
    }

    var ranked = 0u;
    var window = 0u;
    while window != NO_KEY {
        for (var word = local; word < WINDOW_WORDS; word += RANKERS) {
            atomicStore(&sh_bits[word], 0u);
        }
        if local == 0u {
            atomicStore(&sh_least, NO_KEY);
        }
        workgroupBarrier();
        var least = NO_KEY;
        for (var index = local; index < count; index += RANKERS) {
            let key = key_at(index);
            if key >= window && key - window < 32u * WINDOW_WORDS {
                atomicOr(&sh_bits[(key - window) / 32u], 1u << ((key - window) % 32u));
            } else if key >= window {
                least = min(least, key);
            }
        }
        atomicMin(&sh_least, least);
        workgroupBarrier();
        var total = 0u;
        for (var word = local * WORDS_EACH; word < (local + 1u) * WORDS_EACH; word += RUN) {
            sh_before[word / RUN] = total;
            let bits = countOneBits(run_at(word));
            total += bits.x + bits.y + bits.z + bits.w;
        }
        sh_totals[local] = total;
        for (var span = 1u; span < RANKERS; span *= 2u) {
            workgroupBarrier();
            if local >= span {
                total += sh_totals[local - span];
            }
            workgroupBarrier();
            sh_totals[local] = total;
        }
        workgroupBarrier();
        for (var index = local; index < count; index += RANKERS) {
            let key = key_at(index);
            if key >= window && key - window < 32u * WINDOW_WORDS {
                let word = (key - window) / 32u;
                let words = vec4u(0u, 1u, 2u, 3u) + word / RUN * RUN;
                let own = select(vec4u(), vec4u((1u << ((key - window) % 32u)) - 1u), words == vec4u(word));
                let bits = countOneBits(run_at(words.x) & select(own, vec4u(0xffffffffu), words < vec4u(word)));
                var rank = ranked + sh_before[word / RUN] + bits.x + bits.y + bits.z + bits.w;
                if word >= WORDS_EACH {
                    rank += sh_totals[word / WORDS_EACH - 1u];
                }
                put(index, rank);
            }
        }
        ranked += sh_totals[RANKERS - 1u];
        // The next window starts at the least key that is left, so a sparse list takes few.
        if local == 0u {
            sh_window = atomicLoad(&sh_least);
        }
        window = workgroupUniformLoad(&sh_window);
    }
}

fn run_at(word: u32) -> vec4u {
    return vec4u(atomicLoad(&sh_bits[word]), atomicLoad(&sh_bits[word + 1u]), atomicLoad(&sh_bits[word + 2u]), atomicLoad(&sh_bits[word + 3u]));
}
