// What the stages of a frame share. A frame is drawn in bands: rectangles of tiles whose lists fit the buffers.

const TILE = 16u;
// Lines are in fixed point, with 256 units to a pixel, so that neighbours agree exactly on where they meet.
const UNIT = 256.0;
const TILE_SHIFT = 12u;
const TILE_UNITS = 4096;

// The buffers that are sized by counting, as indices into `Frame.room` and `Counts.needed`.
const ROWS = 0u;
const LINES = 1u;
const CELLS = 2u;
const COMMANDS = 3u;
const SEGMENTS = 4u;
const STACK = 5u;
// No buffer: how many dispatches the busiest tile takes.
const PASSES = 6u;
// No buffer: set in `Counts.short` if the driver cut a loop short.
const LOOPS = 7u;

struct Frame {
    // From the scene to pixels, column by column.
    view: vec4f,
    background: vec4f,
    room: array<vec4u, 2>,
    view_shift: vec2f,
    // The picture, in pixels.
    size: vec2u,
    // The band's first tile and its size, in tiles.
    band_corner: vec2u,
    band_size: vec2u,
    // The texel that takes the picture's first pixel, and the pixel that a buffer's first word takes.
    origin: vec2u,
    buffer_corner: vec2u,
    draws: u32,
    // The points before those of the shared shapes.
    points: u32,
    instances: u32,
    instanced_points: u32,
    straight: u32,
    // Where the band goes to a buffer: whether blue comes first, and the pixels from one row to the next.
    swapped: u32,
    stride: u32,
    // Loop iterations of one pass over a tile.
    fuel: u32,
    // Not zero in every pass over the band but the first.
    resumed: u32,
    @size(12) padding: u32,
}

struct Counts {
    needed: array<atomic<u32>, 7>,
    // A bit for each buffer that was too small. The stages after it do nothing.
    short: atomic<u32>,
}

const DRAW_CLIP = 1u;
const DRAW_LAYER = 2u;
const DRAW_POP = 4u;
const DRAW_EVEN_ODD = 8u;
const DRAW_ALIASED = 16u;
const DRAW_SHADER = 32u;
const DRAW_HIDES = 64u;
const DRAW_POLYLINE = 128u;
const DRAW_CROWDED = 256u;
const DRAW_CROWDED_IF_THIN = 1024u;
const DRAW_DISJOINT = 2048u;
const DRAW_GROUP = DRAW_CLIP | DRAW_LAYER;

// See `outline/edges.rs`.
struct Draw {
    bounds: vec4f,
    pen: vec4f,
    flags: u32,
    paint: u32,
    pop: u32,
    opacity: f32,
}

// Where a draw lies in this band.
struct Place {
    // Its first tile and the one past its last, within the band, with x in the low half.
    low: u32,
    high: u32,
    // Its first entry in `rows`, with `PLACE_DENSE` if every row has the full width.
    first_row: u32,
    // Above zero for a polyline that is shaded by distance.
    radius: f32,
}

const PLACE_DENSE = 0x80000000u;

// One draw in one row of tiles. It has a cell for each column from `low` to `high`, inclusive.
struct Row {
    low: u32,
    high: u32,
    first_cell: u32,
    draw: u32,
}

struct Line {
    start: vec2i,
    // To its end, as two signed halves.
    step: u32,
    draw: u32,
}

// One draw in one tile.
struct Cell {
    // How the winding number at the tile's top left corner differs from that of the cell before it.
    winding: i32,
    // First the number of its segments, then where the next one goes.
    segments: u32,
    draw: u32,
    // Its tile, and above `CELL_COLUMN_SHIFT` its place in its row.
    tile: u32,
}

const CELL_COLUMN_SHIFT = 20u;

// A tile's cell, or one of the two ends of a clip or layer, before they are put in order.
struct Entry {
    draw: u32,
    first_segment: u32,
    segments: u32,
    winding: i32,
}

struct Command {
    entry: Entry,
    flags: u32,
    // For a clip that leaves nothing of the tile, its pop.
    paint: u32,
    opacity: f32,
    radius: f32,
}

// In `Command.flags`: a clip that leaves nothing of the tile.
const COMMAND_HIDE = 512u;

struct Tile {
    // First a bound on its entries, then where they and its commands start.
    first: u32,
    count: u32,
    // The last draw that hides all before it.
    floor: u32,
    // Its first level in `stack`, with `TILE_RESUMES` if it takes several passes.
    stack: u32,
}

struct AtomicTile {
    first: atomic<u32>,
    count: atomic<u32>,
    floor: atomic<u32>,
    stack: u32,
}

const TILE_RESUMES = 0x80000000u;
// The levels of `stack` that keep a tile's state from one pass to the next.
const RESUME_LEVELS = 6u;

// The loop iterations that a round may take, apart from one for each segment.
const ROUND_COST = 8u;

// The loop iterations that a gradient or an image may take after its rounds.
const PAINT_COST = 192u;

fn paint_cost(flags: u32) -> u32 {
    return select(0u, PAINT_COST, (flags & DRAW_SHADER) != 0u);
}

// How often a thread goes through the segments of a command in subpixels. Its four pixels have 64, and a round takes 16.
const ROUNDS = 4u;

fn rounds_of(command: Command) -> u32 {
    // One segment overlaps nothing.
    let crowded = (command.flags & DRAW_CROWDED) != 0u && command.entry.segments > 1u;
    return select(1u, ROUNDS, crowded || command.radius > 0.0);
}

@group(0) @binding(0) var<uniform> frame: Frame;

// The workgroup size of the stages that run a thread for each item.
const THREADS = 128u;

fn item_index(group: vec3u, groups: vec3u, local: u32) -> u32 {
    return (group.y * groups.x + group.x) * THREADS + local;
}

fn unpack_tile(tile: u32) -> vec2i {
    return vec2i(vec2u(tile & 0xffffu, tile >> 16u));
}

fn pack_halves(value: vec2i) -> u32 {
    return (u32(value.x) & 0xffffu) | (u32(value.y) << 16u);
}

fn unpack_halves(word: u32) -> vec2i {
    return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u);
}

// Beyond this, squares overflow.
const FAR = 1e18;

// A pen in pixels.
fn view_pen(pen: vec4f) -> mat2x2f {
    let view = mat2x2f(frame.view.xy, frame.view.zw);
    return mat2x2f(clamp(view * pen.xy, vec2f(-FAR), vec2f(FAR)), clamp(view * pen.zw, vec2f(-FAR), vec2f(FAR)));
}
