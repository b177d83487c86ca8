// `feTurbulence`. Words: 0 the octaves, 1 whether they are signed, 2 the frequency, 4 and 7 `Turbulence::place` of the
// first pixel, 10 the lattice's order, and then its gradients.

const LATTICE = 256u;
const ORDER = 10u;
const GRADIENTS = ORDER + LATTICE;

// The part of a corner of the lattice in each channel, at `away` from it.
fn corner(cell: vec2u, away: vec2f) -> vec4f {
    let gradient = GRADIENTS + 8u * task.words[ORDER + (task.words[ORDER + cell.x] + cell.y) % LATTICE];
    return float4(gradient) * away.x + float4(gradient + 4u) * away.y;
}

// A cell's index in the lattice. From its end on, a stitched tile starts over.
fn stitched(cell: vec2i, factor: f32) -> vec2u {
    let end = vec2i(vec2f(float(5u), float(8u)) * factor);
    let period = vec2i(vec2f(float(6u), float(9u)) * factor);
    return vec2u(select(cell, cell - period, cell >= end)) % LATTICE;
}

fn evaluate(pixel: vec2i) -> vec4f {
    let fractal = int(1u) != 0;
    let position = vec2f(float(4u), float(7u)) + vec2f(pixel) * float2(2u);
    var sum = vec4f();
    for (var octave = 0u; octave < task.words[0]; octave++) {
        let factor = f32(1u << octave);
        let cell = floor(position * factor);
        let at = position * factor - cell;
        let low = stitched(vec2i(cell), factor);
        let high = stitched(vec2i(cell) + 1, factor);
        let blend = at * at * (3.0 - 2.0 * at);
        let upper = mix(corner(low, at), corner(vec2u(high.x, low.y), at - vec2f(1.0, 0.0)), blend.x);
        let lower = mix(corner(vec2u(low.x, high.y), at - vec2f(0.0, 1.0)), corner(high, at - 1.0), blend.x);
        let value = mix(upper, lower, blend.y);
        sum += select(abs(value), value, fractal) / factor;
    }
    return premultiplied(saturate(select(sum, sum * 0.5 + 0.5, fractal)));
}
