// A thread for each row gives it its cells, and makes room for each in its tile's list.

@group(0) @binding(2) var<storage> draws: array<Draw>;
@group(0) @binding(3) var<storage> places: array<Place>;
@group(0) @binding(4) var<storage, read_write> rows: array<Row>;
@group(0) @binding(5) var<storage, read_write> tiles: array<AtomicTile>;
@group(0) @binding(6) var<storage, read_write> cells: array<Cell>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = item_index(group, groups, local);
    if index >= filled(ROWS, CELLS) {
        return;
    }
    let row = rows[index];
    if row.low > row.high {
        return;
    }
    let count = row.high + 1u - row.low;
    let first = allocate(CELLS, count);
    if first == NO_ROOM {
        return;
    }
    rows[index].first_cell = first;
    let place = places[row.draw];
    let y = (place.low >> 16u) + index - (place.first_row & ~PLACE_DENSE);
    let entries = select(1u, 2u, (draws[row.draw].flags & DRAW_GROUP) != 0u);
    for (var column = 0u; column < count; column++) {
        let tile = y * frame.band_size.x + row.low + column;
        cells[first + column] = Cell(0, 0u, row.draw, tile | (column << CELL_COLUMN_SHIFT));
        atomicAdd(&tiles[tile].first, entries);
    }
}
