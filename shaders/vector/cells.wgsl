// A thread for each row counts its cells. The workgroup then shares out making them, and their room in the tiles' lists.

@group(0) @binding(2) var<storage> draws: array<Draw>;
@group(0) @binding(3) var<storage> places: array<Place>;
@group(0) @binding(4) var<storage, read_write> rows: array<Row>;
@group(0) @binding(5) var<storage, read_write> tiles: array<AtomicTile>;
@group(0) @binding(6) var<storage, read_write> cells: array<Cell>;

// Each row's draw, its first tile, and the entries that one of its cells may make.
var<workgroup> sh_rows: array<vec3u, THREADS>;
var<workgroup> sh_first: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = item_index(group, groups, local);
    var count = 0u;
    if index < filled(ROWS, CELLS) {
        let row = rows[index];
        let place = places[row.draw];
        let y = (place.low >> 16u) + index - (place.first_row & ~PLACE_DENSE);
        let entries = select(1u, 2u, (draws[row.draw].flags & DRAW_GROUP) != 0u);
        sh_rows[local] = vec3u(row.draw, y * frame.band_size.x + row.low, entries);
        count = select(0u, row.high + 1u - row.low, row.low <= row.high);
    }
    let end = sum_up_to(local, vec2u(count, 0u)).x;
    if local == THREADS - 1u {
        sh_first = allocate(CELLS, end);
    }
    workgroupBarrier();
    if sh_first == NO_ROOM {
        return;
    }
    if count > 0u {
        rows[index].first_cell = sh_first + end - count;
    }
    for (var cell = local; cell < sh_sums[THREADS - 1u].x; cell += THREADS) {
        // Finds the first row that ends after the cell.
        var row = 0u;
        var start = 0u;
        for (var span = THREADS / 2u; span > 0u; span /= 2u) {
            let before = sh_sums[row + span - 1u].x;
            row += select(0u, span, before <= cell);
            start = select(start, before, before <= cell);
        }
        let tile = sh_rows[row].y + cell - start;
        cells[sh_first + cell] = Cell(0, 0u, sh_rows[row].x, tile | ((cell - start) << CELL_COLUMN_SHIFT));
        atomicAdd(&tiles[tile].first, sh_rows[row].z);
    }
}
