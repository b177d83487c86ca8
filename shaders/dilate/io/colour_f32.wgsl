// Colour as four floats, in a buffer or from a texture.

alias Colour = vec4f;

fn decode_colour(colour: Colour) -> vec4f {
    return colour;
}

fn encode_colour(colour: vec4f) -> Colour {
    return colour;
}
