// A workgroup for each tile turns its entries into commands in paint order, drops those that opaque paint hides, and
// finds how much stack and how many passes the rest need.

@group(0) @binding(2) var<storage> draws: array<Draw>;
@group(0) @binding(3) var<storage> places: array<Place>;
@group(0) @binding(4) var<storage> entries: array<Entry>;
@group(0) @binding(5) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(6) var<storage, read_write> commands: array<Command>;

// See `outline/crowding.rs`.
const WIDE_PEN = 2.0;

var<workgroup> sh_tile: Tile;
// The tile's commands, loop iterations and pushes, and the depth of its deepest push.
var<workgroup> sh_tally: array<atomic<u32>, 4>;
var<private> tally: vec4u;

fn key_at(index: u32) -> u32 {
    let draw = entries[sh_tile.first + index].draw;
    return select(draw, NO_KEY, draw < sh_tile.floor);
}

fn put(index: u32, rank: u32) {
    let entry = entries[sh_tile.first + index];
    let draw = draws[entry.draw];
    var command = Command(entry, draw.flags, draw.paint, draw.opacity, 0.0);
    if (draw.flags & DRAW_POLYLINE) != 0u {
        command.radius = places[entry.draw].radius;
    }
    if (draw.flags & DRAW_CROWDED_IF_THIN) != 0u {
        let pen = view_pen(draw.pen);
        command.flags |= select(0u, DRAW_CROWDED, min(dot(pen[0], pen[0]), dot(pen[1], pen[1])) <= WIDE_PEN * WIDE_PEN);
    }
    if (draw.flags & DRAW_GROUP) != 0u && (draw.flags & DRAW_POP) == 0u {
        // A clip's coverage is needed only at its pop.
        command.entry.segments = 0u;
        if (draw.flags & DRAW_CLIP) != 0u && entry.segments == 0u {
            command.flags = COMMAND_HIDE;
            command.paint = draw.pop;
        } else {
            tally.z++;
            tally.w = max(tally.w, draw.paint);
        }
    }
    tally += vec4u(1u, rounds_of(command) * (command.entry.segments + ROUND_COST) + paint_cost(command.flags), 0u, 0u);
    commands[sh_tile.first + rank] = command;
}

@compute @workgroup_size(RANKERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = group.y * frame.band_size.x + group.x;
    if local == 0u {
        var tile = tiles[index];
        tile.count = select(tile.count, 0u, fell_short((1u << STACK) - 1u));
        sh_tile = tile;
    }
    if local < 4u {
        atomicStore(&sh_tally[local], 0u);
    }
    let count = workgroupUniformLoad(&sh_tile).count;
    if count == 0u {
        return;
    }
    rank_keys(count, local);
    if tally.x > 0u {
        atomicAdd(&sh_tally[0], tally.x);
        atomicAdd(&sh_tally[1], tally.y);
        atomicAdd(&sh_tally[2], tally.z);
        atomicMax(&sh_tally[3], tally.w);
    }
    if count > SHORT_LIST {
        check_loops();
    }
    workgroupBarrier();
    if local == 0u {
        tiles[index].count = atomicLoad(&sh_tally[0]);
        let passes = (atomicLoad(&sh_tally[1]) + frame.fuel - 1u) / frame.fuel;
        let levels = min(atomicLoad(&sh_tally[2]), atomicLoad(&sh_tally[3])) + select(0u, RESUME_LEVELS, passes > 1u);
        if levels > 0u {
            tiles[index].stack = allocate(STACK, levels) | select(0u, TILE_RESUMES, passes > 1u);
        }
        if passes > 1u {
            atomicMax(&counts.needed[PASSES], passes);
            if passes > room(PASSES) {
                atomicOr(&counts.short, 1u << PASSES);
            }
        }
    }
}
