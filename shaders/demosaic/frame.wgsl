// What every method's shader starts with: the parameters of one dispatch and the bindings.
// Methods work in canonical coordinates, where (0, 0) starts a cell of the canonical pattern and is
// the first pixel of the dispatch's region. Adding `frame.origin` gives the sensor's coordinates.

struct Frame {
    // For the four channels R, G, G, B: sample = min((raw - black) * gain, ceiling).
    black: vec4<f32>,
    gain: vec4<f32>,
    ceiling: vec4<f32>,
    inverse_ceiling: vec4<f32>,
    // The variance of a sample m of colour c is noise_shot[c] * max(m, 0) + noise_read[c].
    noise_shot: vec3<f32>,
    // The byte of `mosaic` that would hold the sensor's (0, 0). It may wrap around.
    mosaic_start: u32,
    noise_read: vec3<f32>,
    mosaic_stride: u32,
    matrix: mat3x3<f32>,
    // The pixels of `picture` from one canonical column, and row, to the next.
    picture_step: vec2<i32>,
    // The region's pixels from `skip` up to `size` are wanted.
    skip: vec2<u32>,
    size: vec2<u32>,
    origin: vec2<i32>,
    // The part of the sensor that `mosaic` holds.
    window_start: vec2<i32>,
    window_size: vec2<u32>,
    sensor_size: vec2<u32>,
    // The first and last columns and rows that the pattern is symmetric about.
    first_mirror: vec2<i32>,
    last_mirror: vec2<i32>,
    // The sensor's p lies at p * map_scale + map_offset among the gain map's nodes.
    map_scale: vec2<f32>,
    map_offset: vec2<f32>,
    map_size: vec2<u32>,
    // Added after the matrix.
    offset: vec3<f32>,
    // The pixel of `picture` that would hold canonical (0, 0). It may wrap around.
    picture_start: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read> mosaic: array<u32>;
@group(0) @binding(2) var<storage, read_write> picture: array<u32>;
// Each node is red, the mean of the greens, blue, and half the first green minus the second.
@group(0) @binding(3) var<storage, read> gain_map: array<vec4<f32>>;

override XTRANS: bool = false;
override SAMPLE_FORMAT: u32 = 1u;
override PIXEL_FORMAT: u32 = 0u;
override DEVELOP: bool = false;
override CURVE: bool = true;
override HIGHLIGHTS: bool = false;
override GAIN_MAP: bool = false;

// The largest finite f16.
const IO_MAX_SAMPLE: f32 = 65504.0;

// The gain map's four values at the sensor's `site`.
fn io_gains(site: vec2<i32>) -> vec4<f32> {
    let last = frame.map_size - 1u;
    let position = clamp(vec2<f32>(site) * frame.map_scale + frame.map_offset, vec2(0.0), vec2<f32>(last));
    let low = min(vec2<u32>(position), last);
    let high = min(low + 1u, last);
    let t = position - vec2<f32>(low);
    let above = low.y * frame.map_size.x;
    let below = high.y * frame.map_size.x;
    let upper = mix(gain_map[above + low.x], gain_map[above + high.x], t.x);
    let lower = mix(gain_map[below + low.x], gain_map[below + high.x], t.x);
    return mix(upper, lower, t.y);
}
