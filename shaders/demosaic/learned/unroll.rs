//! Writes out loops whose length is known. WGSL has no way to ask for that, and drivers leave many
//! of naga's loops rolled, which moves the arrays that they index from registers to memory.

/// Expands each `for (var I = 0u; I < BOUND; I++) { .. }` whose bound is a literal or one of
/// `counts`. The result means the same as `source`.
pub(super) fn unroll(source: &str, counts: &[(&str, usize)]) -> String {
    let Some((before, rest)) = source.split_once("for (var ") else { return source.into() };
    let Some((index, count, body, after)) = counted_loop(rest, counts) else {
        return format!("{before}for (var {}", unroll(rest, counts));
    };
    let body = unroll(body, counts);
    let turns: String =
        (0..count).map(|turn| format!("{{ const {index} = {turn}u;{body}}}")).collect();
    [before, &turns, &unroll(after, counts)].concat()
}

/// The index, length and body of the loop whose header `text` is the rest of, and what follows it.
fn counted_loop<'a>(
    text: &'a str,
    counts: &[(&str, usize)],
) -> Option<(&'a str, usize, &'a str, &'a str)> {
    let (header, block) = text.split_once(") {")?;
    let (index, header) = header.split_once(" = 0u; ")?;
    let bound =
        header.strip_prefix(&format!("{index} < "))?.strip_suffix(&format!("; {index}++"))?;
    let count = match counts.iter().find(|(name, _)| *name == bound) {
        Some(&(_, count)) => count,
        None => bound.strip_suffix('u')?.parse().ok()?,
    };
    let mut depth = 1;
    let end = block.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some((index, count, &block[..end], &block[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::unroll;

    #[test]
    fn known_loops_are_written_out_and_others_kept() {
        let source =
            "for (var i = 0u; i < 2u * N; i++) { for (var j = 0u; j < N; j++) { if j {} } }";
        let expected = "for (var i = 0u; i < 2u * N; i++) { { const j = 0u; if j {} }{ const j = 1u; if j {} } }";
        assert_eq!(unroll(source, &[("N", 2)]), expected);
        assert_eq!(
            unroll("for (var i = 0u; i < 1u; i++) { f(i); }", &[]),
            "{ const i = 0u; f(i); }"
        );
    }
}
