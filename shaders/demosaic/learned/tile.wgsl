// Shares the roots of a tile of cells, and of the ring around it, between a workgroup's threads.

const TILE = vec2(32u, 8u);
const STAGED = TILE + 2u;

// One plane for each site of a cell, so that neighbouring threads read neighbouring words.
var<workgroup> sh_roots: array<f32, SITES * STAGED.x * STAGED.y>;

fn staged_index(slot: vec2<u32>, site: u32) -> u32 {
    return (site * STAGED.y + slot.y) * STAGED.x + slot.x;
}

fn stage_cell(first: vec2<i32>, slot: vec2<u32>) -> array<f32, SITES> {
    let cell = first + vec2<i32>(slot) - 1;
    var samples = load_samples(cell);
    for (var site = 0u; site < SITES; site++) {
        sh_roots[staged_index(slot, site)] = root_of(samples[site], cell, site);
    }
    return samples;
}

// Stages the tile whose first cell is `first`, and returns the samples of the thread's own cell.
fn stage(first: vec2<i32>, thread: vec2<u32>) -> array<f32, SITES> {
    let samples = stage_cell(first, thread + 1u);
    let index = thread.y * TILE.x + thread.x;
    if index < 2u * (STAGED.x + TILE.y) {
        let in_row = vec2(index % STAGED.x, index / STAGED.x * (STAGED.y - 1u));
        let in_column = vec2(index % 2u * (STAGED.x - 1u), index / 2u - STAGED.x + 1u);
        stage_cell(first, select(in_column, in_row, index < 2u * STAGED.x));
    }
    workgroupBarrier();
    return samples;
}

fn staged_roots(thread: vec2<u32>) -> array<f32, WINDOW * WINDOW> {
    // The clamp shows the compiler that no index below needs one.
    let corner = staged_index(min(thread, TILE - 1u), 0u);
    var roots: array<f32, WINDOW * WINDOW>;
    for (var y = 0u; y < WINDOW; y++) {
        for (var x = 0u; x < WINDOW; x++) {
            let across = x + CELL - MARGIN;
            let down = y + CELL - MARGIN;
            let offset = staged_index(vec2(across / CELL, down / CELL), down % CELL * CELL + across % CELL);
            roots[y * WINDOW + x] = sh_roots[corner + offset];
        }
    }
    return roots;
}
