// Directions in the plane. `cpu/vector.rs` does the same.

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn left_of(direction: vec2f) -> vec2f {
    return vec2f(direction.y, -direction.x);
}

fn unit_or(direction: vec2f, fallback: vec2f) -> vec2f {
    let square = dot(direction, direction);
    return select(fallback, direction * inverseSqrt(square), square > 1e-30 && square < 1e37);
}

fn turned(direction: vec2f, angle: f32) -> vec2f {
    return direction * cos(angle) - left_of(direction) * sin(angle);
}

fn angle_between(a: vec2f, b: vec2f) -> f32 {
    // `atan2` need not be accurate where either argument is zero.
    let cosine = dot(a, b);
    let sine = cross2(a, b);
    return atan2(select(sine, 1e-9, abs(sine) < 1e-9), select(cosine, 1e-9, abs(cosine) < 1e-9));
}
