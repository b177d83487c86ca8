// Draws spinning boxes and a row of thin poles, with their motion to the previous frame.

struct Frame {
    current: mat4x4f,
    previous: mat4x4f,
    jitter_ndc: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const BOXES = 4u;

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) current: vec4f,
    @location(1) previous: vec4f,
    @location(2) colour: vec3f,
}

fn place(corner: vec3f, object: u32, time: f32) -> vec4f {
    if object >= BOXES {
        let x = f32(object - BOXES) * 0.9 - 7.0 + 0.03 * time;
        return vec4f(corner * vec3f(0.025, 2.6, 0.025) + vec3f(x + 0.5 * corner.y, 0.0, -9.0), 1.0);
    }
    let n = f32(object);
    let angle = n + 0.02 * time;
    let turned = vec3f(corner.xy * mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)), corner.z);
    let drift = (f32(object % 2u) - 0.5) * 0.12 * time;
    return vec4f(0.7 * turned + vec3f(2.6 * n - 3.9 + drift, 1.2 * sin(2.0 * n), -8.0 - 1.5 * n), 1.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) object: u32) -> Vertex {
    // Six faces of two triangles each.
    let face = index / 6u;
    let quad = array(0u, 1u, 2u, 2u, 1u, 3u)[index % 6u];
    let flat = vec3f(vec3u(quad & 1u, quad >> 1u, face & 1u)) * 2.0 - 1.0;
    let corner = array(flat, flat.yzx, flat.zxy)[face / 2u];
    let current = frame.current * place(corner, object, frame.time);
    let previous = frame.previous * place(corner, object, frame.time - 1.0);
    let paint = select(0.5 + 0.45 * cos(f32(object) * 1.7 + vec3f(0.0, 2.1, 4.2)), vec3f(0.08), object >= BOXES);
    let jittered = current + vec4f(frame.jitter_ndc * current.w, 0.0, 0.0);
    return Vertex(jittered, current, previous, paint * (1.0 - 0.12 * f32(face / 2u)));
}

struct Targets {
    @location(0) colour: vec4f,
    @location(1) motion_ndc: vec2f,
}

@fragment
fn fragment(in: Vertex) -> Targets {
    return Targets(vec4f(in.colour, 1.0), in.previous.xy / in.previous.w - in.current.xy / in.current.w);
}
