//! Prints fitted filters as source code.

use super::filter::Filter;

const ORIGIN: &str =
    "The edge-aware demosaic's filters. Written by `cargo xtask fit`: do not edit.";

pub(super) fn rust(filters: &[Filter]) -> String {
    let tables = filters.iter().map(|filter| {
        let (name, side) = (filter.shape.name, filter.shape.side());
        let tap = if filter.directions == 1 { "f32" } else { "[f32; 4]" };
        format!(
            "\n/// {}\n#[rustfmt::skip]\npub(crate) const {name}: [[{tap}; {side}]; {side}] = [\n{}];\n",
            description(filter),
            rows(filter, ["[", "]"], ["[", "]"]),
        )
    });
    format!("//! {ORIGIN}\n{}", tables.collect::<String>())
}

pub(super) fn wgsl(filters: &[Filter]) -> String {
    let tables = filters.iter().map(|filter| {
        let rows = rows(filter, ["array(", ")"], ["vec4f(", ")"]);
        format!("\n// {}\nconst {} = array(\n{rows});\n", description(filter), filter.shape.name)
    });
    format!("// {ORIGIN}\n{}", tables.collect::<String>())
}

fn description(filter: &Filter) -> String {
    let colour = ["Red", "Green", "Blue"][filter.shape.target];
    let [x, y] = filter.shape.site;
    let order = if filter.directions == 1 { "" } else { ", for edges along -, |, \\ and /" };
    format!("{colour} at site ({x}, {y}) of the pattern, row by row{order}.")
}

/// The table's rows, given the brackets that go around a row and around a tap's four directions.
fn rows(filter: &Filter, [open, close]: [&str; 2], tap_brackets: [&str; 2]) -> String {
    let list = |taps: &[f32]| taps.iter().map(|v| format!("{v:?}")).collect::<Vec<_>>().join(", ");
    let rows = filter.taps.chunks(filter.shape.side() * filter.directions).map(|row| {
        if filter.directions == 1 {
            return format!("    {open}{}{close},\n", list(row));
        }
        let [before, after] = tap_brackets;
        let taps = row.chunks(4).map(|tap| format!("        {before}{}{after},\n", list(tap)));
        format!("    {open}\n{}    {close},\n", taps.collect::<String>())
    });
    rows.collect()
}
