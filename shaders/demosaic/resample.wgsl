// Warps and scales balanced camera RGB with Catmull and Rom's cubic, and finishes it.

struct Lenses {
    // For each of up to four lenses: kr0 to kr3 of red, green and blue, and then their kt0 and kt1.
    radial: array<vec4<f32>, 12>,
    tangential: array<vec4<f32>, 12>,
    // Each lens's centre, its radius and 1 over that, in samples.
    circles: array<vec4<f32>, 4>,
    // Pixel p of the scaled crop lies at start + p * step in the corrected frame.
    start: vec2<f32>,
    step: vec2<f32>,
    // The rectangle of the sensor that `camera` holds.
    corner: vec2<f32>,
    size: vec2<i32>,
    count: u32,
}

@group(0) @binding(4) var<uniform> lenses: Lenses;
@group(0) @binding(5) var<storage, read> camera: array<vec4<f32>>;

// Whether the colours move differently.
override BY_PLANE: bool = false;

// Where `plane` of the corrected frame's `corrected` lies on the sensor.
fn source(plane: u32, corrected: vec2<f32>) -> vec2<f32> {
    var at = corrected;
    for (var i = 0u; i < min(lenses.count, 4u); i++) {
        let circle = lenses.circles[i];
        let r = lenses.radial[3u * i + plane];
        let t = lenses.tangential[3u * i + plane].yx;
        let p = (at - circle.xy) * circle.w;
        let squared = dot(p, p);
        // The move is computed, not the place, so that rounding does not grow with the radius.
        let along = (r.x - 1.0) + squared * (r.y + squared * (r.z + squared * r.w)) + 2.0 * dot(t, p);
        at += circle.z * (along * p + t * squared);
    }
    return at;
}

fn weights(t: f32) -> vec4<f32> {
    return ((vec4(-0.5, 1.5, -1.5, 0.5) * t + vec4(1.0, -2.5, 2.0, -0.5)) * t + vec4(-0.5, 0.0, 0.5, 0.0)) * t
        + vec4(0.0, 1.0, 0.0, 0.0);
}

fn row_of_taps(y: i32, columns: vec4<i32>, across: vec4<f32>) -> vec3<f32> {
    let at = clamp(y, 0, lenses.size.y - 1) * lenses.size.x + columns;
    return mat4x3(camera[at.x].rgb, camera[at.y].rgb, camera[at.z].rgb, camera[at.w].rgb) * across;
}

// Past the sensor's edge, its last samples hold.
fn cubic(position: vec2<f32>) -> vec3<f32> {
    let held = clamp(position - lenses.corner, vec2(0.0), vec2<f32>(lenses.size - 1));
    let whole = vec2<i32>(held);
    let columns = clamp(whole.x + vec4(-1, 0, 1, 2), vec4(0), vec4(lenses.size.x - 1));
    let across = weights(fract(held.x));
    return mat4x3(
        row_of_taps(whole.y - 1, columns, across),
        row_of_taps(whole.y, columns, across),
        row_of_taps(whole.y + 1, columns, across),
        row_of_taps(whole.y + 2, columns, across),
    ) * weights(fract(held.y));
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let p = vec2<i32>(id.xy);
    let corrected = lenses.start + vec2<f32>(p + frame.origin) * lenses.step;
    var rgb = cubic(source(1u, corrected));
    if BY_PLANE {
        rgb.r = cubic(source(0u, corrected)).r;
        rgb.b = cubic(source(2u, corrected)).b;
    }
    store(p, rgb);
}
