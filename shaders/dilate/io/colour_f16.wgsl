// Colour as four halves in two words.

alias Colour = vec2u;

fn decode_colour(colour: Colour) -> vec4f {
    return vec4f(unpack2x16float(colour.x), unpack2x16float(colour.y));
}

fn encode_colour(colour: vec4f) -> Colour {
    return vec2u(pack2x16float(colour.xy), pack2x16float(colour.zw));
}
