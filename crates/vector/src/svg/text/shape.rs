//! From characters to glyphs. Text is cut into runs of one direction, script and font, and each is shaped once.

use std::ops::Range;
use std::rc::Rc;

use harfrust::{Direction, Feature, Tag};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

use super::choice::Typesetter;
use super::face::Face;
use crate::svg::Document;
use crate::svg::style::{Case, Inherited};

/// The size of false small capitals, as in browsers.
const SMALL_CAPS_SCALE: f32 = 0.7;
/// What a byte of text counts as against the limit on expansion, for the memory that its layout takes.
const BYTES_PER_BYTE: usize = 64;

/// Glyphs that move as one.
pub(in crate::svg) struct Cluster {
    pub(in crate::svg) bytes: Range<usize>,
    /// Which of the styles it has.
    pub(in crate::svg) span: usize,
    /// With letter and word spacing.
    pub(in crate::svg) advance: f32,
    /// Without them.
    pub(in crate::svg) width: f32,
    pub(in crate::svg) face: Rc<Face>,
    pub(in crate::svg) size: f32,
    pub(in crate::svg) level: Level,
    pub(super) glyphs: Range<usize>,
}

#[derive(Default)]
pub(in crate::svg) struct Shaped {
    /// In the order of the text.
    pub(in crate::svg) clusters: Vec<Cluster>,
    /// Each with its place in its cluster, in ems.
    pub(super) glyphs: Vec<(u32, [f32; 2])>,
}

struct Run {
    bytes: Range<usize>,
    span: usize,
    file: usize,
    level: Level,
    script: Option<Script>,
    false_small_caps: bool,
}

/// The order in which things of these bidirectional levels stand from left to right.
pub(in crate::svg) fn visual_order(levels: impl Iterator<Item = Level>) -> Vec<usize> {
    ParagraphBidiInfo::reorder_visual(&levels.collect::<Vec<_>>())
}

/// Appends a character as `text-transform` makes it.
pub(in crate::svg) fn push_cased(text: &mut String, character: char, case: Case) {
    let starts_word = || {
        text.chars().next_back().is_none_or(|last| !last.is_alphanumeric() && !"'’_".contains(last))
    };
    match case {
        Case::Upper => text.extend(character.to_uppercase()),
        Case::Capitalized if starts_word() => text.extend(character.to_uppercase()),
        Case::Lower => text.extend(character.to_lowercase()),
        Case::Kept | Case::Capitalized => text.push(character),
    }
}

impl Typesetter<'_> {
    fn shapes_alike(&self, file: usize, a: &Inherited, b: &Inherited) -> bool {
        a.font == b.font
            && (a.letter_spacing == 0.0) == (b.letter_spacing == 0.0)
            && (a.font_size() == b.font_size() || !self.has_optical_sizes(file))
    }

    /// Shapes a paragraph. Each of `spans` is the end of some bytes, with their style.
    pub(in crate::svg) fn shape(
        &mut self,
        text: &str,
        spans: &[(usize, &Inherited)],
        right_to_left: bool,
    ) -> Shaped {
        let mut shaped = Shaped::default();
        self.bytes = self.bytes.saturating_add(text.len().saturating_mul(BYTES_PER_BYTE));
        if self.bytes <= Document::MAX_EXPANDED_BYTES {
            for run in self.runs(text, spans, right_to_left) {
                self.shape_run(text, spans, &run, &mut shaped);
            }
        }
        shaped
    }

    fn runs(&mut self, text: &str, spans: &[(usize, &Inherited)], right_to_left: bool) -> Vec<Run> {
        let base = if right_to_left { Level::rtl() } else { Level::ltr() };
        let levels = (right_to_left || !text.is_ascii())
            .then(|| ParagraphBidiInfo::new(text, Some(base)).levels);
        let (mut runs, mut span, mut choice) = (Vec::<Run>::new(), 0, None);
        for (start, grapheme) in text.grapheme_indices(true) {
            while spans[span].0 <= start {
                (span, choice) = (span + 1, None);
            }
            let style = spans[span].1;
            let choice = *choice.get_or_insert_with(|| self.choice(&style.font));
            let Some(file) = self.file_for(choice, grapheme).filter(|_| style.font_size() > 0.0)
            else {
                continue;
            };
            let first = grapheme.chars().next().unwrap_or(' ');
            let script = match first {
                'a'..='z' | 'A'..='Z' => Some(Script::Latin),
                ..'\u{80}' => None,
                _ => Some(first.script()).filter(|it| {
                    !matches!(it, Script::Common | Script::Inherited | Script::Unknown)
                }),
            };
            let run = Run {
                bytes: start..start + grapheme.len(),
                span,
                file,
                level: levels.as_ref().map_or(base, |levels| levels[start]),
                script,
                false_small_caps: style.font.small_caps
                    && first.is_lowercase()
                    && !self.has_small_caps(file),
            };
            match runs.last_mut() {
                Some(last)
                    if (last.bytes.end, last.file, last.level, last.false_small_caps)
                        == (start, file, run.level, run.false_small_caps)
                        && last.script.zip(script).is_none_or(|(a, b)| a == b)
                        && (last.span == span
                            || self.shapes_alike(file, spans[last.span].1, style)) =>
                {
                    (last.bytes.end, last.script, last.span) =
                        (run.bytes.end, last.script.or(script), span);
                }
                _ => runs.push(run),
            }
        }
        runs
    }

    fn shape_run(
        &mut self,
        text: &str,
        spans: &[(usize, &Inherited)],
        run: &Run,
        shaped: &mut Shaped,
    ) {
        let style = spans[run.span].1;
        let (face, buffer) = (self.face(run.file, style), &mut self.buffer);
        buffer.clear();
        for (offset, character) in text[run.bytes.clone()].char_indices() {
            let cluster = (run.bytes.start + offset) as u32;
            match character {
                _ if run.false_small_caps => {
                    character.to_uppercase().for_each(|it| buffer.push(it.into(), cluster))
                }
                // It takes no room, and has no box in place of a glyph.
                _ if character.is_control() => buffer.push(0x200b, cluster),
                _ => buffer.push(character.into(), cluster),
            }
        }
        // Arabic letters join across a change of font.
        buffer.set_pre_context(&text[..run.bytes.start]);
        buffer.set_post_context(&text[run.bytes.end..]);
        buffer.set_direction(if run.level.is_rtl() {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        buffer.guess_segment_properties();
        face.shape(buffer, &features(style));

        let (scale, first) = (face.scale(), shaped.clusters.len());
        let shrink = if run.false_small_caps { SMALL_CAPS_SCALE } else { 1.0 };
        let mut positions = buffer.glyph_positions().iter();
        for glyphs in buffer.glyph_infos().chunk_by(|a, b| a.cluster == b.cluster) {
            let (start, first_glyph, mut pen) =
                (glyphs[0].cluster as usize, shaped.glyphs.len(), 0.0);
            for (glyph, position) in glyphs.iter().zip(positions.by_ref()) {
                let place =
                    [pen + position.x_offset as f32 * scale, -position.y_offset as f32 * scale];
                shaped.glyphs.push((glyph.glyph_id, place));
                pen += position.x_advance as f32 * scale;
            }
            let span = spans.partition_point(|&(end, _)| end <= start);
            let (own, size) = (spans[span].1, spans[span].1.font_size() * shrink);
            let width = pen * size;
            let mut advance = width;
            if width != 0.0 && !run.script.is_some_and(is_cursive) {
                advance += own.letter_spacing;
            }
            if text[start..].starts_with([' ', '\u{a0}']) {
                advance += own.word_spacing;
            }
            let (face, glyphs) = (Rc::clone(&face), first_glyph..shaped.glyphs.len());
            shaped.clusters.push(Cluster {
                bytes: start..start,
                span,
                advance,
                width,
                face,
                size,
                level: run.level,
                glyphs,
            });
        }
        shaped.clusters[first..].sort_by_key(|cluster| cluster.bytes.start);
        let mut end = run.bytes.end;
        for cluster in shaped.clusters[first..].iter_mut().rev() {
            cluster.bytes.end = std::mem::replace(&mut end, cluster.bytes.start);
        }
    }
}

fn features(style: &Inherited) -> Vec<Feature> {
    let (font, ligatures) = (&style.font, style.font.ligatures && style.letter_spacing == 0.0);
    let implied = [
        (b"kern", 0, !font.kerning),
        (b"liga", 0, !ligatures),
        (b"clig", 0, !ligatures),
        (b"smcp", 1, font.small_caps),
        (b"tnum", 1, font.tabular),
    ];
    let implied = implied.into_iter().filter(|it| it.2).map(|(tag, value, _)| (tag, value));
    let chosen = font.features.iter().map(|(tag, value)| (tag, f32::from_bits(*value) as u32));
    implied.chain(chosen).map(|(tag, value)| Feature::new(Tag::new(tag), value, ..)).collect()
}

/// Scripts whose letters join, and so take no letter spacing: CSS Text 3, section 8.2.1.
fn is_cursive(script: Script) -> bool {
    use Script::*;
    matches!(
        script,
        Arabic | Syriac | Nko | Mandaic | Mongolian | Phags_Pa | Devanagari | Bengali | Gurmukhi
    )
}
