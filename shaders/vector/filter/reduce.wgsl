// Reads a caller's texture at the size that a frame needs: each new texel is the mean of the area that it covers, as in
// `resources/reduce.rs`. Words: 1 if its alpha is straight, and 1 if its format decodes sRGB.

@group(0) @binding(4) var image: texture_2d<f32>;

// The most texels that are read along an axis. Beyond that, some are skipped.
const MAX_TAPS = 128;

fn evaluate(pixel: vec2i) -> vec4f {
    let size = vec2i(textureDimensions(image));
    let new_size = task.output.end;
    // In units of 1/new_size of a texel, all edges are whole numbers.
    let start = pixel * size;
    let end = start + size;
    let low = start / new_size;
    let high = (end - 1) / new_size;
    let skip = (high - low) / MAX_TAPS + 1;
    var sum = vec4f();
    var total = 0.0;
    for (var y = low.y; y <= high.y; y += skip.y) {
        for (var x = low.x; x <= high.x; x += skip.x) {
            let texel = vec2i(x, y);
            let overlap = vec2f(min(end, (texel + 1) * new_size) - max(start, texel * new_size));
            var color = saturate(textureLoad(image, texel, 0));
            if int(1u) != 0 {
                color = vec4f(to_srgb(color.rgb), color.a);
            }
            sum += select(color, premultiplied(color), int(0u) != 0) * (overlap.x * overlap.y);
            total += overlap.x * overlap.y;
        }
    }
    return sum / total;
}
