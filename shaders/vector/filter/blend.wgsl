// `feBlend`, by the code that blends layers. Words: the mode, as `blend_layer` takes it.

fn evaluate(pixel: vec2i) -> vec4f {
    return blend_layer(read_second(pixel), read_first(pixel), task.words[0], 1.0);
}
