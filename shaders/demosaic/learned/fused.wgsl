// A whole small network in one pass, with no scratch. Each thread walks down a column of cells and
// keeps the last three rows of every layer in registers, so only the newest is shared. Each layer
// runs a row behind the one before it.

const THREADS = 128u;
// The cells that a workgroup reads beyond its own on each side.
const REACH = LAYERS + 1u;
const STRIP = vec2(THREADS - 2u * REACH, 32u);

var<workgroup> sh_roots: array<array<f32, THREADS>, SITES>;
var<workgroup> sh_features: array<array<Quad, THREADS>, LAYERS * QUADS>;

// A cell that waits for its features.
struct Waiting {
    samples: array<f32, SITES>,
    window: Window,
    filtered: array<Quad, FILTER_QUADS>,
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    // The outermost threads get the wrong neighbours, and nothing is stored that depends on them.
    let columns = (thread + vec3(THREADS - 1u, 0u, 1u)) % THREADS;
    let top = vec2<i32>(group.xy * STRIP + vec2(thread, 0u)) - i32(REACH);
    let rows = min((frame.size.y + CELL - 1u) / CELL - group.y * STRIP.y, STRIP.y);

    var roots: array<f32, 3u * CELL * WINDOW>;
    var taps: array<array<Quad, 9u * QUADS>, LAYERS>;
    var waiting: array<Waiting, LAYERS + 1u>;
    var previous: array<f32, SITES>;
    var next = load_samples(top);
    for (var step = 0u; step < rows + 2u * REACH; step++) {
        let cell = top + vec2(0, i32(step));
        let samples = next;
        for (var site = 0u; site < SITES; site++) {
            sh_roots[site][columns.y] = root_of(samples[site], cell, site);
        }
        next = load_samples(cell + vec2(0, 1));
        workgroupBarrier();
        for (var x = 0u; x < WINDOW; x++) {
            let across = x + CELL - MARGIN;
            for (var y = 0u; y < CELL; y++) {
                let i = y * WINDOW + x;
                roots[i] = roots[i + CELL * WINDOW];
                roots[i + CELL * WINDOW] = roots[i + 2u * CELL * WINDOW];
                roots[i + 2u * CELL * WINDOW] = sh_roots[y * CELL + across % CELL][columns[across / CELL]];
            }
        }
        var window_roots: array<f32, WINDOW * WINDOW>;
        for (var y = 0u; y < WINDOW; y++) {
            for (var x = 0u; x < WINDOW; x++) {
                window_roots[y * WINDOW + x] = roots[(y + CELL - MARGIN) * WINDOW + x];
            }
        }
        let window = describe(cell - vec2(0, 1), window_roots);
        waiting[LAYERS] = Waiting(previous, window, times_bank(window.inputs));
        // Only a clean frame keeps its samples. Holding them anyway makes AMD's compiler spill registers.
        if !NOISY {
            previous = samples;
        }

        var features = rectified(times_front(window.inputs));
        for (var layer = 0u; layer < LAYERS; layer++) {
            for (var quad = 0u; quad < QUADS; quad++) {
                sh_features[layer * QUADS + quad][columns.y] = features[quad];
            }
            workgroupBarrier();
            for (var x = 0u; x < 3u; x++) {
                for (var quad = 0u; quad < QUADS; quad++) {
                    let i = x * QUADS + quad;
                    taps[layer][i] = taps[layer][i + 3u * QUADS];
                    taps[layer][i + 3u * QUADS] = taps[layer][i + 6u * QUADS];
                    taps[layer][i + 6u * QUADS] = sh_features[layer * QUADS + quad][columns[x]];
                }
            }
            features = rectified(times_hidden(layer, taps[layer]));
        }

        if step >= 2u * REACH && thread - REACH < STRIP.x {
            let ready = waiting[0];
            finish(cell - vec2(0, i32(REACH)), ready.samples, ready.window, ready.filtered, features);
        }
        for (var layer = 0u; layer < LAYERS; layer++) {
            waiting[layer] = waiting[layer + 1u];
        }
    }
}
