// `feComponentTransfer`. Words: 0 `STEP_SLACK`, then four for each channel's `Curve`, then the tables. The four are its
// kind, and either its amplitude, exponent and offset, or where its table starts and how long that is.

const CURVE_POWER = 0;
const CURVE_TABLE = 1;

fn follow(curve: u32, value: f32) -> f32 {
    if int(curve) == CURVE_POWER {
        let exponent = float(curve + 2u);
        return float(curve + 1u) * select(power(value, exponent), value, exponent == 1.0) + float(curve + 3u);
    }
    let table = task.words[curve + 1u];
    let count = task.words[curve + 2u];
    if int(curve) == CURVE_TABLE {
        let position = value * f32(count - 1u);
        let index = min(u32(position), count - 2u);
        return mix(float(table + index), float(table + index + 1u), position - f32(index));
    }
    return float(table + min(u32((value + float(0u)) * f32(count)), count - 1u));
}

fn evaluate(pixel: vec2i) -> vec4f {
    let color = straight(read_first(pixel));
    return premultiplied(saturate(vec4f(follow(1u, color.r), follow(5u, color.g), follow(9u, color.b), follow(13u, color.a))));
}
