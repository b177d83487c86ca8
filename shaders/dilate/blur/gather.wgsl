// A pixel's mean over the time that the shutter is open. gather.rs explains the method and the
// constants. Every product that decides something is exact, so all devices take the same taps.

@group(0) @binding(12) var<storage, read> samples: array<vec2u>;
@group(0) @binding(14) var<storage, read> tiles: array<vec4u>;

const SHORT_REACH = 4 * TICKS;
const SHORT_STEPS = 3;
const TIME_BITS = 12u;
const LANDING_PX = 0.5;
const SAME_SURFACE_SHARE = 0.375;
const LEAST_SLACK_PX = 1.0;
// No tap is further away.
const HALO = MAX_REACH / TICKS + TILE;
// The bits of `GREATEST_COLOUR`.
const GREATEST_COLOUR = 0x7a800000u;
// Adding this leaves a whole number in the low bits.
const ROUNDER = 0x1.8p+23f;

// Away from the edges taps are not clamped, and colour is checked only in the sum.
fn tap(pixel: vec2i, reach_px: vec2f, time: f32, is_careful: bool) -> vec2i {
    let at = (pixel - bitcast<i32>(ROUNDER)) + bitcast<vec2i>(reach_px * time + ROUNDER);
    if is_careful {
        return min(max(at, vec2i(0, params.window.x)), vec2i(params.size.x, params.window.y) - 1);
    }
    return at;
}

fn sample_at(pixel: vec2i) -> vec2u {
    return samples[u32((pixel.y - params.window.x) * params.size.x + pixel.x)];
}

fn is_usable(colour: vec4f) -> bool {
    return all((bitcast<vec4u>(colour) & vec4u(0x7fffffffu)) < vec4u(GREATEST_COLOUR));
}

struct Sum {
    colour: vec4f,
    weight: f32,
}

fn add(sum: Sum, source: vec2i, weight: f32, is_careful: bool) -> Sum {
    let colour = decode_colour(load_colour(source));
    if is_careful && !is_usable(colour) {
        return sum;
    }
    return Sum(sum.colour + colour * weight, sum.weight + weight);
}

fn longer_side_px(v: vec2f) -> f32 {
    return max(abs(v.x), abs(v.y));
}

// The instants on either side of the frame's own: one for each pixel of a reach.
struct Clock {
    // The number of steps, in ticks. The last step may be a part of one.
    span: i32,
    interval: i32,
}

fn clock_for(length: i32) -> Clock {
    let span = length * select(1, SHORT_STEPS, length <= SHORT_REACH);
    return Clock(span, i32(u32(TICKS << (TIME_BITS + 8u)) / u32(span)));
}

fn step_count(clock: Clock) -> i32 {
    return (clock.span + TICKS / 2 - 1) / TICKS;
}

fn time_of(clock: Clock, step: i32) -> f32 {
    return f32((step * clock.interval) >> 8u) * (1.0 / f32(1 << TIME_BITS));
}

fn last_weight(clock: Clock) -> f32 {
    return f32(clock.span + TICKS / 2 - step_count(clock) * TICKS) * (1.0 / f32(TICKS));
}

// Where all moves alike: the mean along the pixel's own vector.
fn streak(pixel: vec2i, reach_px: vec2f, is_careful: bool) -> Sum {
    let clock = clock_for(i32(longer_side_px(reach_px) * f32(TICKS)));
    var sum = add(Sum(), pixel, 1.0, is_careful);
    var weight = last_weight(clock);
    for (var step = step_count(clock); step > 0; step--) {
        let time = time_of(clock, step);
        sum = add(sum, tap(pixel, reach_px, -time, is_careful), weight, is_careful);
        sum = add(sum, tap(pixel, reach_px, time, is_careful), weight, is_careful);
        weight = 1.0;
    }
    return sum;
}

// The nearest sample so far that is over the pixel at some instant, and the last probe's next guess.
struct Front {
    source: vec2i,
    nearness: f32,
    guess: vec2f,
}

// Looks where a surface with the guessed reach would have to be, and learns from what is there.
fn probe(front: Front, pixel: vec2i, time: f32, guess: vec2f, slack: f32, is_careful: bool) -> Front {
    let at = tap(pixel, guess, time, is_careful);
    let sample = sample_at(at);
    let found = unpack2x16float(sample.x);
    let miss = longer_side_px(found - guess);
    let wins = (miss * abs(time) < LANDING_PX) & (bitcast<f32>(sample.y) >= front.nearness);
    return Front(select(front.source, at, wins), select(front.nearness, bitcast<f32>(sample.y), wins), select(guess, found, miss < slack));
}

struct Guesses {
    own: vec2f,
    first: vec2f,
    second: vec2f,
    third: vec2f,
}

// The pixel that is seen at `pixel` at this time. A guess without slack is not looked for.
fn seen(pixel: vec2i, nearness: f32, time: f32, guesses: ptr<function, Guesses>, slacks: vec4f, is_careful: bool) -> vec2i {
    // If nothing lands here, what the frame hides is seen. The farther of two pixels stands in.
    let along = tap(pixel, (*guesses).own, time, is_careful);
    let stand_in = select(along, pixel, bitcast<f32>(sample_at(along).y) > nearness);
    var front = probe(Front(stand_in, DILATE_INVALID, vec2f()), pixel, time, (*guesses).own, slacks.x, is_careful);
    (*guesses).own = front.guess;
    if slacks.y > 0.0 {
        front = probe(front, pixel, time, (*guesses).first, slacks.y, is_careful);
        (*guesses).first = front.guess;
    }
    if slacks.z > 0.0 {
        front = probe(front, pixel, time, (*guesses).second, slacks.z, is_careful);
        (*guesses).second = front.guess;
    }
    if slacks.w > 0.0 {
        front = probe(front, pixel, time, (*guesses).third, slacks.w, is_careful);
        (*guesses).third = front.guess;
    }
    return front.source;
}

fn slack_of(guess: vec2f) -> f32 {
    return longer_side_px(guess) * SAME_SURFACE_SHARE + LANDING_PX;
}

// How far two guesses may each change without slipping onto the other's surface, or 0 for a
// candidate that the tile lacks or that the pixel's own vector finds as well.
fn room_between(guess: vec2f, own: vec2f) -> f32 {
    let apart = longer_side_px(guess - own);
    return select(0.0, max(0.5 * apart, LEAST_SLACK_PX), any(guess != vec2f(0.0)) & (apart >= LANDING_PX));
}

fn slacks_of(guesses: Guesses) -> vec4f {
    let rooms = vec3f(room_between(guesses.first, guesses.own), room_between(guesses.second, guesses.own), room_between(guesses.third, guesses.own));
    let slack = slack_of(guesses.own);
    let own = select(vec3f(slack), min(rooms, vec3f(slack)), rooms > vec3f(0.0));
    return vec4f(min(min(own.x, own.y), own.z), min(rooms, vec3f(slack_of(guesses.first), slack_of(guesses.second), slack_of(guesses.third))));
}

// Where surfaces cross: the mean of what is in front at each instant.
fn trace(pixel: vec2i, own: vec2u, tile: vec4u, is_careful: bool) -> Sum {
    let clock = clock_for(i32(tile.w >> 8u));
    var earlier = Guesses(unpack2x16float(own.x), unpack2x16float(tile.x), unpack2x16float(tile.y), unpack2x16float(tile.z));
    var later = earlier;
    let slacks = slacks_of(later);
    let nearness = bitcast<f32>(own.y);
    var sum = add(Sum(), pixel, 1.0, is_careful);
    for (var step = 1; step <= step_count(clock); step++) {
        let time = time_of(clock, step);
        let weight = select(1.0, last_weight(clock), step == step_count(clock));
        let before = seen(pixel, nearness, -time, &earlier, slacks, is_careful);
        let after = seen(pixel, nearness, time, &later, slacks, is_careful);
        sum = add(add(sum, before, weight, is_careful), after, weight, is_careful);
    }
    return sum;
}

fn integrate(pixel: vec2i, own: vec2u, tile: vec4u, is_careful: bool) -> Sum {
    if (tile.w & 0xffu) == 0u {
        return streak(pixel, unpack2x16float(own.x), is_careful);
    }
    return trace(pixel, own, tile, is_careful);
}

fn tile_of(pixel: vec2i) -> vec2i {
    return vec2i(vec2u(pixel - vec2i(0, params.window.x)) / u32(TILE));
}

// What neighbours.wgsl found for a pixel's tile.
fn tile_at(pixel: vec2i) -> vec4u {
    return tiles[tile_of(pixel).y * tile_count().x + tile_of(pixel).x];
}

fn blurred(pixel: vec2i, tile: vec4u) -> Colour {
    let own = sample_at(pixel);
    let is_streak = (tile.w & 0xffu) == 0u;
    if is_streak && longer_side_px(unpack2x16float(own.x)) <= f32(STILL_REACH) / f32(TICKS) {
        return load_colour(pixel);
    }
    let margin = select(HALO, i32(tile.w >> 8u) / TICKS + 2, is_streak);
    let extent = vec2i(params.size.x, params.window.y - params.window.x);
    let corner = tile_of(pixel);
    var sum = Sum();
    if all(corner * TILE >= vec2i(margin)) && all((corner + 1) * TILE + margin <= extent) {
        sum = integrate(pixel, own, tile, false);
    }
    if sum.weight == 0.0 || !is_usable(sum.colour) {
        sum = integrate(pixel, own, tile, true);
    }
    if sum.weight == 0.0 {
        return load_colour(pixel);
    }
    return encode_colour(sum.colour / sum.weight);
}
