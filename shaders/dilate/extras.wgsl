// The optional outputs: dilated depth, source offset, disocclusion and each tile's greatest velocity.

const WANTS_DEPTH = 1u;
const WANTS_OFFSET = 2u;
const WANTS_DISOCCLUSION = 4u;
const WANTS_TILE_MAX = 8u;

@group(0) @binding(8) var<storage, read_write> out_tile_max: array<vec2f>;

struct Fastest {
    // The bits of the squared speed, which order as it does.
    speed: u32,
    velocity: vec2f,
}

var<private> fastest: Fastest;
var<workgroup> sh_fastest: array<Fastest, THREADS>;

// A total order, so that the result does not depend on the order of the reduction.
fn faster(a: Fastest, b: Fastest) -> Fastest {
    let p = bitcast<vec2u>(a.velocity);
    let q = bitcast<vec2u>(b.velocity);
    if b.speed > a.speed || (b.speed == a.speed && (q.x > p.x || (q.x == p.x && q.y > p.y))) {
        return b;
    }
    return a;
}

// Speeds outside this range, in pixels, are not real; `LEAST_SPEED_PX` in extras.rs says why.
const LEAST_SPEED_PX = 0x1p-32f;
const GREATEST_SPEED_PX = 0x1p+32f;

fn emit_extras(pixel: vec2i, choice: Choice, motion: vec2f) {
    let depth = dilate_depth(choice.sample);
    if (params.wanted & WANTS_DEPTH) != 0u {
        store_depth(pixel, depth);
    }
    if (params.wanted & WANTS_OFFSET) != 0u {
        store_offset(pixel, choice.source - pixel);
    }
    let scaled = motion * params.to_pixels;
    let is_real = all_finite(bitcast<vec2u>(motion)) && all(abs(scaled) < vec2f(GREATEST_SPEED_PX));
    let motion_px = select(vec2f(0.0), scaled, vec2(is_real) & (abs(scaled) >= vec2f(LEAST_SPEED_PX)));
    if (params.wanted & WANTS_DISOCCLUSION) != 0u {
        let before = vec2f(pixel) + round(motion_px);
        if is_real && all(before >= vec2f(0.0)) && all(before < vec2f(params.size)) {
            let previous = map_pixel(params.to_previous, vec2i(before), params.previous_size);
            if previous.y >= params.previous_rows.x && previous.y < params.previous_rows.y {
                let hidden = dilate_nearness(load_previous_depth(previous), params.scale)
                    > dilate_bar(depth, params.disocclusion_step, params.scale);
                store_disocclusion(pixel, f32(hidden));
            }
        } else {
            store_disocclusion(pixel, 1.0);
        }
    }
    if (params.wanted & WANTS_TILE_MAX) != 0u {
        // The twin rounds both squares. A zero that the compiler cannot see keeps the sum unfused.
        let squares = bitcast<vec2f>(bitcast<vec2u>(motion_px * motion_px) | vec2u(params.wanted >> 31u));
        fastest = faster(fastest, Fastest(bitcast<u32>(squares.x + squares.y), motion_px));
    }
}

fn finish_extras(corner: vec2i, thread: u32) {
    if (params.wanted & WANTS_TILE_MAX) == 0u {
        return;
    }
    let side = 1u << params.tile_shift;
    let in_tile = vec2u(thread % u32(TILE_WIDTH), thread / u32(TILE_WIDTH) * u32(COLUMN));
    // Each step joins two halves of a tile: first side by side, then one above the other.
    let steps = 2u * params.tile_shift - countTrailingZeros(u32(COLUMN));
    sh_fastest[thread] = fastest;
    var joined = 0u;
    for (var step = 0u; step < steps; step++) {
        let gap = select(u32(TILE_WIDTH) << (step - params.tile_shift), 1u << step, step < params.tile_shift);
        joined |= gap;
        workgroupBarrier();
        if (thread & joined) == 0u {
            fastest = faster(fastest, sh_fastest[thread + gap]);
            sh_fastest[thread] = fastest;
        }
    }
    let pixel = corner + vec2i(in_tile);
    if all(in_tile % side == vec2u(0u)) && pixel.y < params.end.y && in_image(pixel) {
        out_tile_max[element(params.places[OUT_TILE_MAX], pixel >> vec2u(params.tile_shift))] = fastest.velocity;
    }
}
