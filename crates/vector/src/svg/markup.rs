//! Writes the plain SVG that usvg reads.

use std::fmt::{self, Display, Write};

use kurbo::{Affine, Rect};

pub(super) const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";
pub(super) const HTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}
pub(super) use put;

/// Appends a user's text, so that it stays text within an element or double quotes.
pub(super) fn escaped(out: &mut String, text: &str) {
    let is_special = |byte: u8| matches!(byte, b'&' | b'<' | b'>' | b'"' | ..b' ' | 0xef);
    // With no early exit the loop is vectorised, and path data is long.
    if !text.bytes().fold(false, |found, byte| found | is_special(byte)) {
        return out.push_str(text);
    }
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            // CSS escapes can make characters that XML forbids.
            ..' ' | '\u{fffe}' | '\u{ffff}' => out.push(' '),
            _ => out.push(character),
        }
    }
}

pub(super) fn attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    escaped(out, value);
    out.push('"');
}

/// As the value of `transform`.
pub(super) struct Matrix(pub(super) Affine);

impl Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, x, y] = self.0.as_coeffs().map(|it| it as f32);
        write!(f, "matrix({a} {b} {c} {d} {x} {y})")
    }
}

/// As path data.
pub(super) struct Outline(pub(super) Rect);

impl Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, top, right, bottom] =
            [self.0.x0, self.0.y0, self.0.x1, self.0.y1].map(|it| it as f32);
        write!(f, "M{left} {top}H{right}V{bottom}H{left}")?;
        f.write_char('Z')
    }
}
