// The colour of a paint at a pixel. The including stage declares `paint_data` and `images`, both `array<u32>`, and
// includes the files in `paint`.
//
// `gpu/palette.rs` writes `paint_data` for each view: a record for each shader, then what they point to. A record's
// words are: 0 its kind, 1 flags, 2 where its stops, texels or numbers start, 3 its number of stops or the texels from
// one row to the next, 4 to 9 the transform from pixels, 10 to 14 its kind's parameters.

const PAINT_RECORD_WORDS = 15u;

const PAINT_NOTHING = 0u;
const PAINT_LINEAR = 1u;
const PAINT_RADIAL = 2u;
const PAINT_SWEEP = 3u;
const PAINT_IMAGE = 4u;
const PAINT_SHADOW = 5u;

// Flags. The lowest two bits say what lies beyond the ramp or along x, and the next two along y.
const PAINT_EDGE_Y_SHIFT = 2u;
const PAINT_REPEAT = 1u;
const PAINT_REFLECT = 2u;
const PAINT_CLEAR = 3u;
// The stops or texels have straight alpha.
const PAINT_STRAIGHT = 16u;
const PAINT_BLUE_FIRST = 32u;
// The texels are in `images`, and not in `paint_data`.
const PAINT_RESIDENT = 64u;
const PAINT_INVERTED = 128u;

fn paint_float(at: u32) -> f32 {
    return bitcast<f32>(paint_data[at]);
}

fn paint_pair(at: u32) -> vec2f {
    return vec2f(paint_float(at), paint_float(at + 1u));
}

// A record, as one pixel sees it.
struct PaintRecord {
    kind: u32,
    flags: u32,
    first: u32,
    count: u32,
    // The pixel's centre in the paint's space, and the step from there to the next pixel's.
    p: vec2f,
    along: vec2f,
    parameters: vec3f,
    kernels: vec2f,
}

fn paint_record(shader: u32, centre: vec2f) -> PaintRecord {
    let at = shader * PAINT_RECORD_WORDS;
    let along = paint_pair(at + 4u);
    return PaintRecord(
        paint_data[at],
        paint_data[at + 1u],
        paint_data[at + 2u],
        paint_data[at + 3u],
        along * centre.x + paint_pair(at + 6u) * centre.y + paint_pair(at + 8u),
        along,
        vec3f(paint_pair(at + 10u), paint_float(at + 12u)),
        paint_pair(at + 13u),
    );
}

fn paint_at(shader: u32, centre: vec2f) -> vec4f {
    let record = paint_record(shader, centre);
    let kind = record.kind;
    let flags = record.flags;
    let p = record.p;
    let parameters = record.parameters;
    if kind == PAINT_NOTHING {
        return vec4f();
    } else if kind == PAINT_IMAGE {
        return paint_image(p, record.first, record.count, parameters.xy, record.kernels, flags) * parameters.z;
    } else if kind == PAINT_SHADOW {
        return paint_shadow(p, record.first, parameters.xy, flags);
    }
    // The position on the ramp, and whether there is one.
    var position = vec2f(p.x, 1.0);
    if kind == PAINT_RADIAL {
        position = paint_radial(p, parameters.x, parameters.y, parameters.z);
    } else if kind == PAINT_SWEEP {
        position.x = (paint_turns(p) - parameters.x) * parameters.y;
    }
    return paint_ramp(position.x, record.first, record.count, flags) * position.y;
}

// Whether a shader is a resident image with peniko's default sampler: bilinear, and padded at its edges.
fn paint_is_sprite(shader: u32) -> bool {
    let record = paint_record(shader, vec2f());
    let flags = record.flags & ~(PAINT_STRAIGHT | PAINT_BLUE_FIRST);
    return (flags == PAINT_RESIDENT) & all(record.kernels == vec2f(1.0));
}

// `paint_at` for such a shader and four pixels of a row. The record is read once, and all the texels are asked for
// before the first is needed.
fn paint_sprite(shader: u32, centre: vec2f) -> mat4x4f {
    let record = paint_record(shader, centre);
    let flags = record.flags | PAINT_RESIDENT;
    let size = record.parameters.xy;
    return record.parameters.z * mat4x4f(
        paint_bilinear(record.p, record.first, record.count, size, flags),
        paint_bilinear(record.p + record.along, record.first, record.count, size, flags),
        paint_bilinear(record.p + 2.0 * record.along, record.first, record.count, size, flags),
        paint_bilinear(record.p + 3.0 * record.along, record.first, record.count, size, flags),
    );
}
