// A thread for each cell finds its winding number and the place of its segments by a prefix sum, and lists it in its
// tile if it has any effect there.

@group(0) @binding(2) var<storage> draws: array<Draw>;
@group(0) @binding(3) var<storage, read_write> entries: array<Entry>;
@group(0) @binding(4) var<storage, read_write> tiles: array<AtomicTile>;
@group(0) @binding(5) var<storage, read_write> cells: array<Cell>;

var<workgroup> sh_cells: u32;
// The winding number that the first cell's row brings from earlier workgroups.
var<workgroup> sh_carry: atomic<i32>;
var<workgroup> sh_first_segment: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let start = item_index(group, groups, 0u);
    let index = start + local;
    if local == 0u {
        sh_cells = filled(CELLS, SEGMENTS);
        atomicStore(&sh_carry, 0);
    }
    let count = workgroupUniformLoad(&sh_cells);
    if start >= count {
        return;
    }
    var cell = Cell();
    if index < count {
        cell = cells[index];
    }
    let flags = draws[cell.draw].flags;
    for (var back = local + 1u; back <= cells[start].tile >> CELL_COLUMN_SHIFT; back += THREADS) {
        let winding = cells[start - back].winding;
        if winding != 0 {
            atomicAdd(&sh_carry, winding);
        }
    }
    let sums = sum_up_to(local, vec2u(u32(cell.winding), cell.segments));
    if local == THREADS - 1u {
        sh_first_segment = allocate(SEGMENTS, sums.y);
    }
    workgroupBarrier();
    if index >= count {
        return;
    }

    let column = cell.tile >> CELL_COLUMN_SHIFT;
    var winding = i32(sums.x);
    if column < local {
        winding -= i32(sh_sums[local - column - 1u].x);
    } else if column > local {
        winding += atomicLoad(&sh_carry);
    }
    let entry = Entry(cell.draw, sh_first_segment + sums.y - cell.segments, cell.segments, winding);
    cells[index].segments = entry.first_segment;

    let inside = (winding & select(-1, 1, (flags & DRAW_EVEN_ODD) != 0u)) != 0;
    let plain = cell.segments == 0u && (flags & DRAW_LAYER) == 0u;
    // Nothing changes where a fill is empty, or where a clip is full.
    if plain && inside == ((flags & DRAW_CLIP) != 0u) {
        return;
    }
    let tile = cell.tile & ((1u << CELL_COLUMN_SHIFT) - 1u);
    if plain && (flags & DRAW_HIDES) != 0u {
        atomicMax(&tiles[tile].floor, cell.draw);
    }
    let pops = !plain && (flags & DRAW_GROUP) != 0u;
    let at = atomicLoad(&tiles[tile].first) + atomicAdd(&tiles[tile].count, 1u + u32(pops));
    entries[at] = entry;
    if pops {
        entries[at + 1u] = Entry(draws[cell.draw].pop, entry.first_segment, entry.segments, winding);
    }
}
