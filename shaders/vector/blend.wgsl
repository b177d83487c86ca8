// Blends a layer onto its backdrop, by the W3C's Compositing and Blending Level 1. Colours are premultiplied.

// The standard's weights for the luminosity of the modes that mix whole colours.
const BLEND_LUMA = vec3f(0.3, 0.59, 0.11);
// CSS Masking's weights for a luminance mask.
const BLEND_MASK_LUMA = vec3f(0.2125, 0.7154, 0.0721);
// Stands for a divisor of zero. It is far below one 8-bit level, and above the rounding error of a colour.
const BLEND_TINY = 1e-5;

// `mode` is mix | compose << 8 | source << 16: peniko's `Mix` and `Compose`, and what the layer's pixels become.
fn blend_layer(backdrop: vec4f, source: vec4f, mode: u32, opacity: f32) -> vec4f {
    if mode == 3u << 8u {
        return source * opacity + backdrop * (1.0 - source.a * opacity);
    }
    var layer = source;
    if mode >> 16u != 0u {
        var rgb = source.rgb;
        if mode >> 16u == 2u {
            let c = blend_straight(source);
            rgb = source.a * select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
        }
        layer = vec4f(0.0, 0.0, 0.0, dot(rgb, BLEND_MASK_LUMA));
    }
    if (mode & 255u) != 0u {
        let mixed = blend_mix(blend_straight(backdrop), blend_straight(layer), mode & 255u);
        layer = vec4f(mix(layer.rgb, mixed * layer.a, backdrop.a), layer.a);
    }
    layer *= opacity;
    let factors = blend_factors((mode >> 8u) & 255u, layer.a, backdrop.a);
    return min(layer * factors.x + backdrop * factors.y, vec4f(1.0));
}

fn blend_straight(color: vec4f) -> vec3f {
    return saturate(color.rgb / max(color.a, BLEND_TINY));
}

// Porter and Duff's factors for the layer and for the backdrop.
fn blend_factors(compose: u32, layer: f32, backdrop: f32) -> vec2f {
    var factors = vec2f(1.0);
    switch compose {
        case 0u: { factors = vec2f(0.0); }                         // Clear
        case 1u: { factors = vec2f(1.0, 0.0); }                    // Copy
        case 2u: { factors = vec2f(0.0, 1.0); }                    // Dest
        case 3u: { factors = vec2f(1.0, 1.0 - layer); }            // SrcOver
        case 4u: { factors = vec2f(1.0 - backdrop, 1.0); }         // DestOver
        case 5u: { factors = vec2f(backdrop, 0.0); }               // SrcIn
        case 6u: { factors = vec2f(0.0, layer); }                  // DestIn
        case 7u: { factors = vec2f(1.0 - backdrop, 0.0); }         // SrcOut
        case 8u: { factors = vec2f(0.0, 1.0 - layer); }            // DestOut
        case 9u: { factors = vec2f(backdrop, 1.0 - layer); }       // SrcAtop
        case 10u: { factors = vec2f(1.0 - backdrop, layer); }      // DestAtop
        case 11u: { factors = 1.0 - vec2f(backdrop, layer); }      // Xor
        default: {}                                                // Plus, PlusLighter
    }
    return factors;
}

// Mixes straight colours: b is the backdrop's and s the layer's.
fn blend_mix(b: vec3f, s: vec3f, mode: u32) -> vec3f {
    var mixed = s;
    switch mode {
        case 1u: { mixed = b * s; }                                // Multiply
        case 2u: { mixed = b + s - b * s; }                        // Screen
        case 3u: { mixed = blend_hard_light(s, b); }               // Overlay
        case 4u: { mixed = min(b, s); }                            // Darken
        case 5u: { mixed = max(b, s); }                            // Lighten
        case 6u: { mixed = blend_dodge(b, s); }                    // ColorDodge
        case 7u: { mixed = 1.0 - blend_dodge(1.0 - b, 1.0 - s); }  // ColorBurn
        case 8u: { mixed = blend_hard_light(b, s); }               // HardLight
        case 9u: {                                                 // SoftLight
            let lifted = select(sqrt(b), ((16.0 * b - 12.0) * b + 4.0) * b, b <= vec3f(0.25));
            mixed = b + (2.0 * s - 1.0) * select(lifted - b, b * (1.0 - b), s <= vec3f(0.5));
        }
        case 10u: { mixed = abs(b - s); }                          // Difference
        case 11u: { mixed = b + s - 2.0 * b * s; }                 // Exclusion
        case 12u: { mixed = blend_with_luma(blend_with_chroma(s, b), b); }  // Hue
        case 13u: { mixed = blend_with_luma(blend_with_chroma(b, s), b); }  // Saturation
        case 14u: { mixed = blend_with_luma(s, b); }               // Color
        default: { mixed = blend_with_luma(b, s); }                // Luminosity
    }
    return mixed;
}

fn blend_hard_light(b: vec3f, s: vec3f) -> vec3f {
    return select(1.0 - 2.0 * (1.0 - b) * (1.0 - s), 2.0 * b * s, s <= vec3f(0.5));
}

fn blend_dodge(b: vec3f, s: vec3f) -> vec3f {
    return select(min(b / max(1.0 - s, vec3f(BLEND_TINY)), vec3f(1.0)), vec3f(0.0), b < vec3f(BLEND_TINY));
}

// The least and the greatest channel.
fn blend_range(c: vec3f) -> vec2f {
    return vec2f(min(min(c.r, c.g), c.b), max(max(c.r, c.g), c.b));
}

// c with the distance between its least and greatest channel that `model` has.
fn blend_with_chroma(c: vec3f, model: vec3f) -> vec3f {
    let range = blend_range(c);
    let wanted = blend_range(model);
    return (c - range.x) * select((wanted.y - wanted.x) / (range.y - range.x), 0.0, range.y - range.x < BLEND_TINY);
}

// c with the luminosity of `model`, drawn towards grey as far as it takes to stay in range.
fn blend_with_luma(c: vec3f, model: vec3f) -> vec3f {
    let luma = dot(model, BLEND_LUMA);
    let chroma = c - dot(c, BLEND_LUMA);
    let range = blend_range(chroma);
    let room = min(luma / max(-range.x, BLEND_TINY), (1.0 - luma) / max(range.y, BLEND_TINY));
    return luma + chroma * min(room, 1.0);
}
