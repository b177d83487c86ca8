//! Glyphs as SVG.

use kurbo::{Affine, PathEl, Point};
use usvg::{Font, FontData, FontFamily, FontKey, FontResolver};

use super::choice::Typesetter;
use super::face::Glyph;
use super::shape::{Cluster, Shaped};
use crate::svg::markup::{Matrix, escaped, put};
use crate::svg::style::{Hex, Shadow};
use crate::svg::{Document, marks};

/// Points are rounded to an em over this, or finer. It is the finest grid that fonts are usually drawn on.
const STEPS_PER_EM: f32 = 2048.0;

/// Glyphs that share their paint.
#[derive(Default)]
pub(in crate::svg) struct Ink {
    /// Path data.
    pub(in crate::svg) outlines: String,
    /// Elements, for the glyphs that have their own colours.
    pub(in crate::svg) coloured: String,
}

impl Ink {
    /// Writes the shadows of the outlines, lowest first.
    pub(in crate::svg) fn write_shadows(&self, out: &mut String, shadows: &[Shadow]) {
        for Shadow { offset: [x, y], blur, colour, .. } in shadows.iter().rev() {
            if self.outlines.is_empty() || out.len() > Document::MAX_EXPANDED_BYTES {
                return;
            }
            put!(
                out,
                r#"<path transform="translate({x} {y})" fill="{}" stroke="none""#,
                Hex(*colour)
            );
            if *blur > 0.0 {
                put!(out, r#" filter="{} blur({})""#, marks::FUNCTION, blur / 2.0);
            }
            put!(out, r#" d="{}"/>"#, self.outlines);
        }
    }
}

impl Typesetter<'_> {
    /// Adds a cluster of `text`, whose origin on the baseline goes where `transform` says.
    pub(in crate::svg) fn draw(
        &mut self,
        ink: &mut Ink,
        text: &str,
        shaped: &Shaped,
        cluster: &Cluster,
        transform: Affine,
    ) {
        let decimals = (STEPS_PER_EM / cluster.size).log10().ceil().clamp(0.0, 9.0) as u8;
        let steps = 10.0_f64.powi(decimals.into());
        for &(id, [x, y]) in &shaped.glyphs[cluster.glyphs.clone()] {
            if self.bytes > Document::MAX_EXPANDED_BYTES {
                return;
            }
            let Glyph::Outline(outline) = &*cluster.face.glyph(id) else {
                let (out, file, size) = (&mut ink.coloured, cluster.face.file, cluster.size);
                put!(
                    out,
                    r#"<text transform="{}" font-family="f{file}" font-size="{size}">"#,
                    Matrix(transform)
                );
                escaped(out, &text[cluster.bytes.clone()]);
                return out.push_str("</text>");
            };
            let to_steps = transform
                .pre_scale(cluster.size.into())
                .pre_translate((f64::from(x), f64::from(y)).into())
                .then_scale(steps);
            let before = ink.outlines.len();
            let out = &mut ink.outlines;
            let mut command = |letter: char, points: &[Point]| {
                out.push(letter);
                for point in points.iter().map(|&point| to_steps * point) {
                    push_fixed(out, point.x, decimals);
                    push_fixed(out, point.y, decimals);
                }
            };
            for element in outline.iter() {
                match element {
                    PathEl::MoveTo(to) => command('M', &[to]),
                    PathEl::LineTo(to) => command('L', &[to]),
                    PathEl::QuadTo(a, to) => command('Q', &[a, to]),
                    PathEl::CurveTo(a, b, to) => command('C', &[a, b, to]),
                    PathEl::ClosePath => command('Z', &[]),
                }
            }
            self.bytes += out.len() - before;
        }
    }

    /// The fonts that [`Ink::coloured`] names.
    pub(in crate::svg) fn colour_fonts(&self) -> ColourFonts {
        ColourFonts(self.files.iter().map(|file| file.data.clone()).collect())
    }
}

/// Appends `steps / 10^decimals`. Formatting a float would take most of the time of a text.
fn push_fixed(out: &mut String, steps: f64, decimals: u8) {
    let mut left = (steps.abs() + 0.5) as u64;
    let (mut digits, mut start) = ([b' '; 24], 24);
    for place in 0.. {
        if place == decimals {
            start -= 1;
            digits[start] = b'.';
        }
        if left == 0 && place >= decimals.max(1) {
            break;
        }
        start -= 1;
        digits[start] = b'0' + (left % 10) as u8;
        left /= 10;
    }
    out.push(if steps < 0.0 { '-' } else { ' ' });
    let end = digits.len() - usize::from(decimals == 0);
    out.extend(digits[start..end].iter().copied().map(char::from));
}

/// Gives usvg the font `fN` that the typesetter has chosen.
pub(in crate::svg) struct ColourFonts(Vec<FontData>);

impl FontResolver for ColourFonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let FontFamily::Named(name) = font.families().first()? else { return None };
        name.strip_prefix('f')?.parse().ok().map(FontKey)
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.0.get(key.0 as usize).cloned()
    }
}
