// A workgroup for each tile runs its commands, with four pixels to a thread. `cpu/composite.rs` does the same.
//
// The includer gives `fn store_pixels(pixel: vec2u, colors: mat4x4f)`.

@group(0) @binding(1) var<storage> counts: array<u32, 8>;
@group(0) @binding(2) var<storage> tiles: array<Tile>;
@group(0) @binding(3) var<storage> commands: array<Command>;
@group(0) @binding(4) var<storage> segments: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> stack: array<vec4u>;
@group(0) @binding(6) var<storage> paint_data: array<u32>;
@group(0) @binding(8) var<storage> images: array<u32>;

// What the scene has. Leaving the rest out saves registers, and time to compile.
override CLIPS: bool = true;
override LAYERS: bool = true;
override SHADERS: bool = true;
override POLYLINES: bool = true;
override CROWDED: bool = true;
override ALIASED: bool = true;

const PAINTERS = 64u;
// A level of the stack holds 16 bits a channel.
const LEVEL_WORDS = 2u * PAINTERS;

fn pack_pair(a: vec4f, b: vec4f) -> vec4u {
    return vec4u(pack2x16unorm(a.xy), pack2x16unorm(a.zw), pack2x16unorm(b.xy), pack2x16unorm(b.zw));
}

fn unpack_color(words: vec2u) -> vec4f {
    return vec4f(unpack2x16unorm(words.x), unpack2x16unorm(words.y));
}

fn save_matrix(at: u32, matrix: mat4x4f) {
    stack[at] = bitcast<vec4u>(matrix[0]);
    stack[at + PAINTERS] = bitcast<vec4u>(matrix[1]);
    stack[at + 2u * PAINTERS] = bitcast<vec4u>(matrix[2]);
    stack[at + 3u * PAINTERS] = bitcast<vec4u>(matrix[3]);
}

fn load_matrix(at: u32) -> mat4x4f {
    return mat4x4f(
        bitcast<vec4f>(stack[at]),
        bitcast<vec4f>(stack[at + PAINTERS]),
        bitcast<vec4f>(stack[at + 2u * PAINTERS]),
        bitcast<vec4f>(stack[at + 3u * PAINTERS]),
    );
}

fn over(under: vec4f, source: vec4f, covered: f32) -> vec4f {
    return under + covered * (source - under * source.a);
}

// Opaque paint that takes what is still clear of a pixel first, and hides what is there only with the rest.
fn beside(under: vec4f, source: vec4f, covered: f32) -> vec4f {
    return source * covered + under * min((1.0 - covered) / max(under.a, 1e-6), 1.0);
}

@compute @workgroup_size(PAINTERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = tiles[group.y * frame.band_size.x + group.x];
    let resumes = (tile.stack & TILE_RESUMES) != 0u;
    // A band that did not fit leaves its pixels as they were.
    if counts[7] != 0u || (frame.resumed != 0u && !resumes) {
        return;
    }
    let within = vec2u(local % 4u * 4u, local / 4u);
    let corner = vec2f(within);
    let pixel = (frame.band_corner + group.xy) * TILE + within;
    let state = (tile.stack & ~TILE_RESUMES) * LEVEL_WORDS + local;

    var colors = mat4x4f(frame.background, frame.background, frame.background, frame.background);
    var grid = Grid();
    var index = tile.first;
    // How many of the command's segments are in `grid`.
    var summed = 0u;
    // How many of the command's rounds are done, and the coverage that they found.
    var done = 0u;
    var gathered = vec4f();
    var hidden_until = 0u;
    var top = state + select(0u, RESUME_LEVELS * LEVEL_WORDS, resumes);
    if frame.resumed != 0u {
        colors = load_matrix(state);
        grid = Grid(
            bitcast<vec4i>(stack[state + 4u * PAINTERS]),
            bitcast<vec4i>(stack[state + 5u * PAINTERS]),
            bitcast<vec4i>(stack[state + 6u * PAINTERS]),
            bitcast<vec4i>(stack[state + 7u * PAINTERS]),
        );
        let cursor = stack[state + 8u * PAINTERS];
        index = cursor.x;
        summed = cursor.y;
        hidden_until = cursor.z;
        top = cursor.w;
        gathered = bitcast<vec4f>(stack[state + 9u * PAINTERS]);
        done = stack[state + 10u * PAINTERS].x;
    }

    var fuel = i32(frame.fuel);
    var next = commands[index];
    while index < tile.first + tile.count && fuel > 0 {
        let command = next;
        // Loaded early, so that the wait overlaps this command's work.
        next = commands[index + 1u];
        let shown = !CLIPS || command.entry.draw >= hidden_until;
        let by_distance = POLYLINES && command.radius > 0.0;
        let rounds = select(1u, rounds_of(command), (POLYLINES || CROWDED) && shown);
        let crowded = CROWDED && rounds > 1u;
        if shown {
            let count = min(command.entry.segments - summed, u32(fuel));
            let first = command.entry.first_segment + summed;
            if by_distance {
                // A round takes one pixel.
                for (var at = first; at < first + count; at++) {
                    grid = add_depths(grid, segments[at], corner + vec2f(f32(done), 0.0), command.radius);
                }
            } else if crowded {
                // A round takes one row of subpixels.
                for (var at = first; at < first + count; at++) {
                    grid = add_areas(grid, segments[at], corner + vec2f(0.0, f32(done) / SUBPIXELS));
                }
            } else if ALIASED && (command.flags & DRAW_ALIASED) != 0u {
                for (var at = first; at < first + count; at++) {
                    grid.a += segment_steps(segments[at], corner);
                }
            } else {
                for (var at = first; at < first + count; at++) {
                    grid.a += segment_area(segments[at], corner);
                }
            }
            fuel -= i32(count);
            summed += count;
            if summed < command.entry.segments {
                break;
            }
        }
        var covered = outline_coverage(grid.a, command);
        if by_distance {
            covered = select(vec4f(), vec4f(polyline_coverage(grid, command.radius)), vec4u(0u, 1u, 2u, 3u) == vec4u(done));
        } else if crowded {
            covered = crowded_coverage(grid, command);
        }
        grid = Grid();
        summed = 0u;
        fuel -= i32(ROUND_COST);
        if (POLYLINES || CROWDED) && rounds > 1u {
            gathered += covered;
            done++;
            if done < rounds {
                next = command;
                continue;
            }
            covered = gathered;
            gathered = vec4f();
            done = 0u;
        }
        fuel -= i32(paint_cost(command.flags));
        index++;

        if !shown {
            continue;
        } else if CLIPS && command.flags == COMMAND_HIDE {
            hidden_until = command.paint + 1u;
        } else if (CLIPS || LAYERS) && (command.flags & DRAW_POP) != 0u {
            top -= LEVEL_WORDS;
            let left = stack[top];
            let right = stack[top + PAINTERS];
            var saved = mat4x4f(unpack_color(left.xy), unpack_color(left.zw), unpack_color(right.xy), unpack_color(right.zw));
            if LAYERS && (command.flags & DRAW_LAYER) != 0u {
                for (var at = 0u; at < 4u; at++) {
                    colors = mat4x4f(colors[1], colors[2], colors[3], blend_layer(saved[0], colors[0], command.paint, command.opacity));
                    saved = mat4x4f(saved[1], saved[2], saved[3], saved[0]);
                }
            } else {
                colors = mat4x4f(
                    mix(saved[0], colors[0], covered.x),
                    mix(saved[1], colors[1], covered.y),
                    mix(saved[2], colors[2], covered.z),
                    mix(saved[3], colors[3], covered.w),
                );
            }
        } else if (CLIPS || LAYERS) && (command.flags & DRAW_GROUP) != 0u {
            stack[top] = pack_pair(colors[0], colors[1]);
            stack[top + PAINTERS] = pack_pair(colors[2], colors[3]);
            top += LEVEL_WORDS;
            if (command.flags & DRAW_LAYER) != 0u {
                colors = mat4x4f();
            }
        } else if SHADERS && (command.flags & DRAW_SHADER) != 0u && paint_is_sprite(command.paint) {
            let strengths = covered * command.opacity;
            if any(strengths > vec4f()) {
                let sprite = paint_sprite(command.paint, vec2f(pixel) + 0.5);
                colors = mat4x4f(
                    over(colors[0], sprite[0], strengths.x),
                    over(colors[1], sprite[1], strengths.y),
                    over(colors[2], sprite[2], strengths.z),
                    over(colors[3], sprite[3], strengths.w),
                );
            }
        } else if SHADERS && (command.flags & DRAW_SHADER) != 0u {
            // The matrix is turned one pixel on at each step: indexing it would put it in memory.
            var strengths = covered * command.opacity;
            for (var at = 0u; at < 4u; at++) {
                var color = colors[0];
                if strengths.x > 0.0 {
                    let centre = vec2f(pixel + vec2u(at, 0u)) + 0.5;
                    color = over(color, paint_at(command.paint, centre), strengths.x);
                }
                colors = mat4x4f(colors[1], colors[2], colors[3], color);
                strengths = strengths.yzwx;
            }
        } else if LAYERS && (command.flags & DRAW_DISJOINT) != 0u {
            let color = unpack4x8unorm(command.paint);
            colors = mat4x4f(
                beside(colors[0], color, covered.x),
                beside(colors[1], color, covered.y),
                beside(colors[2], color, covered.z),
                beside(colors[3], color, covered.w),
            );
        } else {
            let color = unpack4x8unorm(command.paint) * command.opacity;
            colors = mat4x4f(
                over(colors[0], color, covered.x),
                over(colors[1], color, covered.y),
                over(colors[2], color, covered.z),
                over(colors[3], color, covered.w),
            );
        }
    }

    if resumes {
        save_matrix(state, colors);
        stack[state + 4u * PAINTERS] = bitcast<vec4u>(grid.a);
        stack[state + 5u * PAINTERS] = bitcast<vec4u>(grid.b);
        stack[state + 6u * PAINTERS] = bitcast<vec4u>(grid.c);
        stack[state + 7u * PAINTERS] = bitcast<vec4u>(grid.d);
        stack[state + 8u * PAINTERS] = vec4u(index, summed, hidden_until, top);
        stack[state + 9u * PAINTERS] = bitcast<vec4u>(gathered);
        stack[state + 10u * PAINTERS] = vec4u(done);
    }
    if all(pixel < frame.size) {
        store_pixels(pixel, mat4x4f(finished(colors[0]), finished(colors[1]), finished(colors[2]), finished(colors[3])));
    }
}
