//! Writes a network's shape and its matrix products as WGSL.

use super::network::{FLAT, LEASH, MARGIN, Matrix, Network, PEDESTAL, REMOVED_VARIANCE, TINY};

/// The sizes that the stages are written in terms of. Loops over them are unrolled.
pub(super) fn counts(network: &Network) -> [(&'static str, usize); 11] {
    [
        ("CELL", network.cell),
        ("SITES", network.cell.pow(2)),
        ("MARGIN", MARGIN),
        ("WINDOW", network.cell + 2 * MARGIN),
        ("LAYERS", network.hidden.len()),
        ("SPREAD", network.spread()),
        ("QUADS", network.channels() / 4),
        ("RUNS", network.channels() / 16),
        ("BATCH", network.channels().min(16) / 4),
        ("INPUT_QUADS", network.front.inputs.div_ceil(4)),
        ("FILTER_QUADS", network.bank.outputs() / 4),
    ]
}

/// Those sizes and the method's other constants.
pub(super) fn shape(network: &Network) -> String {
    let numbers = [
        ("FLAT", FLAT),
        ("PEDESTAL", PEDESTAL),
        ("REMOVED_VARIANCE", REMOVED_VARIANCE),
        ("LEASH", LEASH),
        ("TINY", TINY),
    ];
    counts(network).map(|(name, value)| format!("const {name} = {value}u;\n")).concat()
        + &numbers.map(|(name, value)| format!("const {name} = {value:e}f;\n")).concat()
}

/// `fn times_NAME`, which multiplies an array of quads by `matrix`. Literal weights are operands of
/// the multiply-add instructions, so they cost no load.
pub(super) fn literal(name: &str, matrix: &Matrix) -> String {
    // An f16 multiply-add that broadcasts a lane runs at half speed on Hopper. So a whole quad of
    // inputs meets its 4x4 block diagonal by diagonal, and only the inputs left over are broadcast.
    const DIAGONALS: [&str; 4] = ["xyzw", "yxwz", "zwxy", "wzyx"];
    const BROADCASTS: [&str; 4] = ["xxxx", "yyyy", "zzzz", "wwww"];
    let (inputs, outputs) = (matrix.inputs.div_ceil(4), matrix.outputs().div_ceil(4));
    let mut text =
        format!("fn times_{name}(x: array<Quad, {inputs}>) -> array<Quad, {outputs}> {{\n");
    for turn in 0..matrix.inputs {
        let whole = turn / 4 < matrix.inputs / 4;
        let lanes = if whole { DIAGONALS } else { BROADCASTS }[turn % 4];
        text += &format!("    let x{turn} = x[{}].{lanes};\n", turn / 4);
        for quad in 0..outputs {
            let weight = |lane| matrix.get(4 * quad + lane, if whole { turn ^ lane } else { turn });
            let [a, b, c, d] = [0, 1, 2, 3].map(weight);
            let sum = turn.checked_sub(1).map_or(String::new(), |i| format!(" + y{quad}_{i}"));
            text += &format!(
                "    let y{quad}_{turn} = Quad({a:?}, {b:?}, {c:?}, {d:?}) * x{turn}{sum};\n"
            );
        }
    }
    let results: Vec<_> = (0..outputs).map(|q| format!("y{q}_{}", matrix.inputs - 1)).collect();
    text + &format!("    return array<Quad, {outputs}>({});\n}}\n", results.join(", "))
}

/// `fn times_NAME`, which multiplies by the one of `matrices` that its first argument names.
pub(super) fn choice(name: &str, matrices: &[Matrix]) -> String {
    let (mut products, mut cases) = (String::new(), String::new());
    for (index, matrix) in matrices.iter().enumerate() {
        products += &literal(&format!("{name}{index}"), matrix);
        let case = if index == 0 { "default".into() } else { format!("case {index}u") };
        cases += &format!("        {case} {{ return times_{name}{index}(x); }}\n");
    }
    let signature = "(index: u32, x: array<Quad, 9u * QUADS>) -> array<Quad, QUADS>";
    format!("{products}fn times_{name}{signature} {{\n    switch index {{\n{cases}    }}\n}}\n")
}

/// The same functions as loops, for matrices that follow one another in a buffer as 4x4 blocks.
pub(super) fn looped(matrices: &[(&str, &Matrix)]) -> String {
    let mut text =
        String::from("@group(0) @binding(4) var<storage, read> weights: array<mat4x4<real>>;\n");
    let mut start = 0;
    for (name, matrix) in matrices {
        let (inputs, outputs) = (matrix.inputs.div_ceil(4), matrix.outputs().div_ceil(4));
        text += &format!(
            "fn times_{name}(inputs: array<Quad, {inputs}>) -> array<Quad, {outputs}> {{
    var x = inputs;
    var y = array<Quad, {outputs}>();
    // The bound is not a constant, so that the loop is not unrolled.
    let end = min({start}u + {inputs}u * {outputs}u, arrayLength(&weights));
    for (var block = {start}u; block < end; block++) {{
        let index = block - {start}u;
        y[index / {inputs}u] += weights[block] * x[index % {inputs}u];
    }}
    return y;
}}
"
        );
        start += inputs * outputs;
    }
    text
}
