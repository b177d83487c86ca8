// How finely cubics and the turns of a pen are cut. `cpu/chords.rs` does the same, and explains it.

const TOLERANCE = 0.1;
const LEAST_BEND = 0.02;
const MAX_CHORDS = 1024.0;
const TURN = vec2f(0.01, 0.6);
const LEAST_AREA = 0.05;

struct Pen {
    axes: mat2x2f,
    // To the space where the pen is a circle of `radius`.
    rounded: mat2x2f,
    radius: f32,
    turn: f32,
}

fn pen_of(axes: mat2x2f) -> Pen {
    let radius = max(sqrt(max(dot(axes[0], axes[0]), dot(axes[1], axes[1]))), 1e-15);
    let x = axes[0] / radius;
    let y = axes[1] / radius;
    let scale = select(1.0, -1.0, cross2(x, y) < 0.0) / max(abs(cross2(x, y)), 1e-12);
    let rounded = transpose(mat2x2f(left_of(y) * scale, -left_of(x) * scale));
    return Pen(axes, rounded, radius, clamp(sqrt(4.0 * TOLERANCE / radius), TURN.x, TURN.y));
}

fn steps_for(angle: f32, pen: Pen) -> u32 {
    return min(u32(abs(angle) / pen.turn), u32(4.0 / TURN.x)) + 1u;
}

struct Chords {
    count: u32,
    step: f32,
    shift: f32,
    terms: mat4x2f,
}

fn chords_of(curve: mat4x2f, at_least: f32) -> Chords {
    let start = (curve[0] - curve[1]) + (curve[2] - curve[1]);
    let end = (curve[1] - curve[2]) + (curve[3] - curve[2]);
    let bend = sqrt(max(dot(start, start), dot(end, end)));
    let squared = bend * (0.75 / TOLERANCE);
    // A lone chord has no end that can be moved out, so it must keep two thirds of the tolerance by itself.
    let steps = max(sqrt(squared), min(1.5 * squared, 1.0));
    // A small arc that is cut to its chord loses too large a share of a dot's area.
    let chord = curve[3] - curve[0];
    let is_arc = bend > LEAST_BEND && 16.0 * bend * bend > dot(chord, chord);
    let is_lens = bend * bend * dot(chord, chord) > LEAST_AREA * LEAST_AREA;
    let count = min(u32(max(max(steps, f32(is_arc || is_lens)), at_least)), u32(MAX_CHORDS) - 1u) + 1u;
    let step = 1.0 / f32(count);
    let shift = max(step / max(f32(count) - 1.0, max(squared * step, 1.0)), step * step);
    return Chords(count, step, shift, mat4x2f(curve[0], (curve[1] - curve[0]) * 3.0, start * 3.0, end - start));
}

fn chord_point(chords: Chords, index: u32) -> vec2f {
    let t = f32(index) * chords.step;
    let shift = chords.shift;
    return chords.terms[0] + chords.terms * vec4f(0.0, t, t * t - shift / 6.0, t * (t * t - shift / 2.0));
}

fn chord_direction(chords: Chords, index: u32) -> vec2f {
    let t = f32(index) * chords.step;
    return chords.terms * vec4f(0.0, 1.0, 2.0 * t, 3.0 * t * t);
}
