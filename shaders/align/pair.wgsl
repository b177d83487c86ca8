// The two pictures that are compared.

@group(0) @binding(1) var<storage, read> first: array<u32>;
@group(0) @binding(2) var<storage, read> second: array<u32>;

fn first_word(at: u32) -> u32 {
    return join(first[at / 4u], first[at / 4u + 1u], at);
}

fn second_word(at: u32) -> u32 {
    return join(second[at / 4u], second[at / 4u + 1u], at);
}
