// `feDiffuseLighting` and `feSpecularLighting`. The input repeats its edge pixels.
//
// Words: 0 and 2 the height map's first and last pixel, 4 its height over a pixel's width and height, 6 the colour,
// 9 the shininess or else zero, 10 and 13 `Lighting::ray` for the first pixel, 16 `CONE_SOFTNESS` for a spot light
// or else zero, 17 its axis, 20 its exponent, 21 its cone.

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

fn alphas(pixel: vec2i) -> vec3f {
    return vec3f(read_first(pixel - vec2i(1, 0)).a, read_first(pixel).a, read_first(pixel + vec2i(1, 0)).a);
}

fn evaluate(pixel: vec2i) -> vec4f {
    let rows = mat3x3f(alphas(pixel - vec2i(0, 1)), alphas(pixel), alphas(pixel + vec2i(0, 1)));
    // Sobel's sums. Beyond an edge, the specification's kernels have no taps where these would repeat a pixel.
    let before = vec2f(pixel > int2(0u));
    let after = vec2f(pixel < int2(2u));
    let columns = rows * vec3f(before.y, 2.0, after.y);
    let sums = vec2f(columns.z - columns.x, dot(rows[2] - rows[0], vec3f(before.x, 2.0, after.x)));
    // Each is divided by its weights and the distance between its sides, and doubled as the specification does.
    let sides = before + after;
    let normal = unit(vec3f(-2.0 * float2(4u) * sums / (max(sides, vec2f(1.0)) * (sides.yx + 2.0)), 1.0));
    let light = unit(float3(10u) + float3(13u) * vec3f(vec2f(pixel), rows[1].y));
    let specular = float(9u) != 0.0;
    var strength = dot(normal, light);
    if specular {
        strength = power(dot(normal, unit(light + vec3f(0.0, 0.0, 1.0))), float(9u));
    }
    if float(16u) != 0.0 {
        let aim = -dot(light, float3(17u));
        strength *= select(0.0, power(aim, float(20u)) * saturate((aim - float(21u)) / float(16u)), aim > 0.0);
    }
    let color = saturate(strength * float3(6u));
    return vec4f(color, select(1.0, max(color.r, max(color.g, color.b)), specular));
}
