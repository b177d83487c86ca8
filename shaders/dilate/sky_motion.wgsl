// The motion of a point at infinity, from the camera's turn between two frames.

// Both are explained in sky_motion.rs.
const OFF_SCREEN_UV = 1.5;
const LEAST_W = 1e-6;

fn sky_motion(pixel: vec2i) -> vec2f {
    let uv = vec3f((vec2f(pixel) + 0.5) / vec2f(params.size), 1.0);
    let turn = vec3f(dot(params.turn[0].xyz, uv), dot(params.turn[1].xyz, uv), dot(params.turn[2].xyz, uv));
    let w = 1.0 + turn.z;
    let motion = clamp((turn.xy - uv.xy * turn.z) / max(w, LEAST_W), vec2f(-OFF_SCREEN_UV), vec2f(OFF_SCREEN_UV));
    return select(vec2f(OFF_SCREEN_UV), motion, w > LEAST_W) * params.from_uv;
}
