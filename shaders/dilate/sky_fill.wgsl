// Sky fill for a tile, as a separable distance transform over bit masks.
//
// Threads walk down the columns around the tile and note the foreground as one bit a row. Two
// sweeps over the bits give a column's closest donor to each row, and a pixel takes the best of 17
// columns. A tile with no sky, or with no foreground in reach, leaves early.

// Thin mode looks for runs this far beyond the donors.
const RUN_HALO = DILATE_THICK_RUN - 1;
const DONOR_COLUMNS = TILE_WIDTH + 2 * DILATE_SKY_REACH;
const MASK_COLUMNS = DONOR_COLUMNS + 2 * RUN_HALO;
// A column is read in three parts, by three threads.
const PARTS = 3;

var<workgroup> sh_has_sky: atomic<u32>;
var<workgroup> sh_has_foreground: atomic<u32>;
var<workgroup> sh_parts: array<array<u32, MASK_COLUMNS>, PARTS>;
// For each row of the tile, `dilate_key_y` of the closest donor in each column. When upscaled there
// is no such fill, and column.wgsl keeps its searches here, since two tables would not fit.
var<workgroup> sh_table: array<array<i32, DONOR_COLUMNS>, TILE_HEIGHT + 1>;

fn run_halo() -> i32 {
    return select(0, RUN_HALO, DILATE_SKY == DILATE_SKY_THIN);
}

fn part_rows() -> i32 {
    return (TILE_HEIGHT + 2 * (DILATE_SKY_REACH + run_halo())) / PARTS;
}

fn read_part(corner: vec2i, job: i32) {
    let columns = DONOR_COLUMNS + 2 * run_halo();
    let part = job / columns;
    let column = job % columns;
    let top = corner - (DILATE_SKY_REACH + run_halo()) + vec2i(column, part * part_rows());
    var bits = 0u;
    for (var i = 0; i < part_rows(); i++) {
        let depth = dilate_tap(top, vec2i(0, i), params.depth_size);
        bits |= select(0u, 1u << u32(i), dilate_is_foreground(depth, params.scale));
    }
    // The taps were clamped, but nothing outside the image is foreground.
    let inside = vec2u(clamp(vec2i(0, params.depth_size.y) - top.y, vec2i(0), vec2i(part_rows())));
    bits &= (1u << inside.y) - (1u << inside.x);
    bits = select(0u, bits, u32(top.x) < u32(params.depth_size.x));
    sh_parts[part][column] = bits;
    if bits != 0u {
        atomicStore(&sh_has_foreground, 1u);
    }
}

// Thirty-two rows of a column's foreground, from `first` rows below the top of what was read.
fn foreground_bits(column: i32, first: i32) -> u32 {
    var bits = 0u;
    for (var part = 0; part < PARTS; part++) {
        let shift = part * part_rows() - first;
        let word = sh_parts[part][column];
        bits |= select(0u, select(word >> u32(-shift), word << u32(shift), shift >= 0), abs(shift) < 32);
    }
    return bits;
}

// The donors of a column within reach of COLUMN rows from `row` on. Bit 0 is at `row - 8`.
fn donor_bits(column: i32, row: i32) -> u32 {
    let own = foreground_bits(column + run_halo(), row);
    if DILATE_SKY != DILATE_SKY_THIN {
        return own;
    }
    let starts = own & (own >> 1u) & (own >> 2u) & (own >> 3u);
    let tall = starts | (starts << 1u) | (starts << 2u) | (starts << 3u);
    var wide = 0u;
    if tall != 0u {
        var beside: array<u32, 2 * RUN_HALO + 1>;
        for (var i = 0; i <= 2 * RUN_HALO; i++) {
            beside[i] = foreground_bits(column + i, row);
        }
        for (var i = 0; i <= RUN_HALO; i++) {
            wide |= beside[i] & beside[i + 1] & beside[i + 2] & beside[i + 3];
        }
    }
    return (own & ~(tall & wide)) >> u32(RUN_HALO);
}

fn write_keys(job: i32) {
    let column = job % DONOR_COLUMNS;
    let row = job / DONOR_COLUMNS * COLUMN;
    let donors = donor_bits(column, row);
    // The closest donors at or above, and at or below, carried from row to row. Where there is
    // none, a stand-in lies just out of reach.
    let reach = u32(DILATE_SKY_REACH);
    var above = i32(firstLeadingBit(((donors << 1u) | 1u) & ((2u << reach) - 1u))) - DILATE_SKY_REACH - 1;
    var below = i32(firstTrailingBit((donors >> (reach + u32(COLUMN))) | (1u << reach))) + COLUMN;
    var keys: array<i32, COLUMN>;
    for (var i = 0; i < COLUMN; i++) {
        above = select(above, i, (donors & (1u << (reach + u32(i)))) != 0u);
        keys[i] = dilate_key_y(above - i);
    }
    for (var i = COLUMN - 1; i >= 0; i--) {
        below = select(below, i, (donors & (1u << (reach + u32(i)))) != 0u);
        sh_table[row + i][column] = min(keys[i], dilate_key_y(below - i));
    }
}

// Call first, while nothing waits for memory.
fn start_sky_fill(thread: u32) {
    if DILATE_SKY != DILATE_SKY_OFF && !UPSCALED {
        if thread == 0u {
            atomicStore(&sh_has_sky, 0u);
            atomicStore(&sh_has_foreground, 0u);
        }
        workgroupBarrier();
    }
}

// Returns whether any sky in the tile may have a donor, and if so prepares `donor_key`.
fn find_donors(corner: vec2i, thread: u32, has_sky: bool) -> bool {
    if DILATE_SKY == DILATE_SKY_OFF || UPSCALED {
        return false;
    }
    if has_sky {
        atomicStore(&sh_has_sky, 1u);
    }
    if workgroupUniformLoad(&sh_has_sky) == 0u {
        return false;
    }
    for (var job = i32(thread); job < PARTS * (DONOR_COLUMNS + 2 * run_halo()); job += THREADS) {
        read_part(corner, job);
    }
    if workgroupUniformLoad(&sh_has_foreground) == 0u {
        return false;
    }
    for (var job = i32(thread); job < DONOR_COLUMNS * TILE_HEIGHT / COLUMN; job += THREADS) {
        write_keys(job);
    }
    workgroupBarrier();
    return true;
}

// The key of the best donor for a pixel of the tile.
fn donor_key(in_tile: vec2i) -> i32 {
    var best = DILATE_NO_DONOR;
    for (var dx = -DILATE_SKY_REACH; dx <= DILATE_SKY_REACH; dx++) {
        best = min(best, sh_table[in_tile.y][in_tile.x + DILATE_SKY_REACH + dx] + dilate_key_x(dx));
    }
    return best;
}

// The same for four pixels side by side, which share most of their columns.
fn donor_keys(in_tile: vec2i) -> vec4i {
    let row = &sh_table[in_tile.y];
    var best = vec4i(DILATE_NO_DONOR);
    var columns = vec4i(0, (*row)[in_tile.x], (*row)[in_tile.x + 1], (*row)[in_tile.x + 2]);
    for (var dx = -DILATE_SKY_REACH; dx <= DILATE_SKY_REACH; dx++) {
        columns = vec4i(columns.yzw, (*row)[in_tile.x + 3 + DILATE_SKY_REACH + dx]);
        best = min(best, columns + dilate_key_x(dx));
    }
    return best;
}

// One pixel's offset on its own, given the result of `find_donors`.
fn search_in_tile(corner: vec2i, in_tile: vec2i, has_donors: bool) -> i32 {
    let own = depth_pixel(corner + in_tile);
    if UPSCALED {
        return dilate_search(own, params.depth_size, params.scale);
    }
    let scanned = dilate_scan(own, params.depth_size, params.scale);
    if has_donors && dilate_is_sky(dilate_tap(own, vec2i(0), params.depth_size), params.scale) {
        return dilate_donor_offset(donor_key(in_tile), scanned);
    }
    return scanned;
}
