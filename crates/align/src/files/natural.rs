//! The order in which people number files.

use std::cmp::Ordering;

/// Runs of digits compare as numbers, and other letters without their case.
pub(super) fn compare(a: &str, b: &str) -> Ordering {
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}

/// A number is its length and its digits, so that one of any size compares.
fn parts(name: &str) -> impl Iterator<Item = (usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| match run[0].is_ascii_digit() {
        true => {
            let digits: Vec<u8> = run.iter().copied().skip_while(|&digit| digit == b'0').collect();
            (digits.len(), digits)
        }
        false => (usize::MAX, run.to_ascii_lowercase()),
    })
}

#[test]
fn numbers_count_and_case_does_not() {
    let sorted = [
        "9.png",
        "a.png",
        "Shot2.png",
        "shot03.png",
        "shot10.png",
        "shot100000000000000000000.png",
    ];
    let mut names = sorted;
    names.reverse();
    names.sort_by(|a, b| compare(a, b));
    assert_eq!(names, sorted);
}
