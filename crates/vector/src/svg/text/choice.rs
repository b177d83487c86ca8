//! Chooses a font for each character, as CSS Fonts 4, section 5, does.

use std::collections::HashMap;
use std::rc::Rc;

use skrifa::font::Variation;
use skrifa::raw::TableProvider;
use skrifa::{Font, Tag};
use usvg::FontData;

use super::face::{Face, Imitation, Metrics, has_colour};
use super::web_face::{Source, WebFace};
use crate::svg::Warning;
use crate::svg::fonts::{Fonts, Generic, Traits, unpack};
use crate::svg::links::Links;
use crate::svg::style::font::{FontStyle, Setting, Slant};
use crate::svg::style::{FontRule, Inherited};

/// From this weight on, a face that is not bold is made so.
const BOLD_WEIGHT: f32 = 600.0;
/// Characters that no font has are named up to this many times.
const MAX_NAMED_CHARACTERS: usize = 8;

/// A face that may not have been read yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Candidate {
    Web(usize),
    Installed(usize),
}

pub(super) struct File {
    pub(super) data: FontData,
    font: Font,
    traits: Traits,
}

/// What one style has found so far. Families are looked up only as far as the text needs, so a document that brings
/// its fonts never loads the system's.
pub(super) struct Choice {
    style: Rc<FontStyle>,
    candidates: Vec<Candidate>,
    families_read: usize,
    primary: Option<usize>,
    ascii: [Option<u32>; 128],
    graphemes: HashMap<String, usize>,
}

/// The fonts of one document.
pub(in crate::svg) struct Typesetter<'a> {
    fonts: &'a Fonts,
    links: Links<'a>,
    web: Vec<WebFace>,
    web_families: HashMap<String, Vec<usize>>,
    pub(super) files: Vec<File>,
    opened: HashMap<Candidate, Option<usize>>,
    faces: HashMap<(usize, Vec<Setting>, Imitation), Rc<Face>>,
    choices: Vec<Choice>,
    styles: HashMap<Rc<FontStyle>, usize>,
    missing_characters: usize,
    pub(super) buffer: harfrust::Buffer,
    /// Of all the outlines written, and the text shaped.
    pub(in crate::svg) bytes: usize,
}

impl<'a> Typesetter<'a> {
    pub(in crate::svg) fn new(fonts: &'a Fonts, rules: &[FontRule], links: Links<'a>) -> Self {
        let web: Vec<_> = rules.iter().filter_map(WebFace::new).collect();
        let mut web_families = HashMap::<_, Vec<_>>::new();
        // The last rule is tried first.
        for (index, face) in web.iter().enumerate().rev() {
            web_families.entry(face.family.to_lowercase()).or_default().push(index);
        }
        Self {
            fonts,
            links,
            web,
            web_families,
            files: Vec::new(),
            opened: HashMap::new(),
            faces: HashMap::new(),
            choices: Vec::new(),
            styles: HashMap::new(),
            missing_characters: 0,
            buffer: harfrust::Buffer::new(),
            bytes: 0,
        }
    }

    /// Those of the style's first font that can be read.
    pub(in crate::svg) fn metrics(&mut self, style: &Inherited) -> Metrics {
        let choice = self.choice(&style.font);
        let Some(file) = self.primary(choice) else { return Metrics::default() };
        self.face(file, style).metrics(style.font_size())
    }

    pub(super) fn choice(&mut self, style: &Rc<FontStyle>) -> usize {
        *self.styles.entry(Rc::clone(style)).or_insert_with(|| {
            self.choices.push(Choice {
                style: Rc::clone(style),
                candidates: Vec::new(),
                families_read: 0,
                primary: None,
                ascii: [None; 128],
                graphemes: HashMap::new(),
            });
            self.choices.len() - 1
        })
    }

    fn primary(&mut self, choice: usize) -> Option<usize> {
        if self.choices[choice].primary.is_none() {
            self.choices[choice].primary =
                self.listed(choice, ' ', &|_| true).or_else(|| self.fallback(&|_| true));
        }
        self.choices[choice].primary
    }

    /// The file to set a grapheme in. `None` if there is no font at all.
    pub(super) fn file_for(&mut self, choice: usize, grapheme: &str) -> Option<usize> {
        let ascii = if let &[byte] = grapheme.as_bytes() { Some(usize::from(byte)) } else { None };
        let known = &self.choices[choice];
        let known = ascii.map_or_else(
            || known.graphemes.get(grapheme).copied(),
            |it| known.ascii[it].map(|it| it as usize),
        );
        if known.is_some() {
            return known;
        }
        let Some(file) = self.search(choice, grapheme) else {
            if !grapheme.trim().is_empty() {
                self.links.warn(Warning::NoFont);
            }
            return None;
        };
        match ascii {
            Some(byte) => self.choices[choice].ascii[byte] = Some(file as u32),
            None => _ = self.choices[choice].graphemes.insert(grapheme.to_owned(), file),
        }
        Some(file)
    }

    fn search(&mut self, choice: usize, grapheme: &str) -> Option<usize> {
        let Some(first) = grapheme.chars().find(|&it| needs_glyph(it)) else {
            return self.primary(choice);
        };
        let has = |font: &Font, it: char| {
            font.charmap().map_unicode(it).is_some_and(|id| id.to_u32() != 0)
        };
        let whole =
            |font: &Font| grapheme.chars().filter(|&it| needs_glyph(it)).all(|it| has(font, it));
        let (asks_colour, asks_text) =
            (grapheme.contains('\u{fe0f}'), grapheme.contains('\u{fe0e}'));
        let coloured = asks_colour || (is_emoji(first) && !asks_text);
        let suited = |font: &Font| whole(font) && has_colour(font) == coloured;
        let base = |font: &Font| has(font, first);

        let listed: &dyn Fn(&Font) -> bool = if asks_colour { &suited } else { &whole };
        let found = (self.listed(choice, first, listed).or_else(|| self.fallback(&suited)))
            .or_else(|| self.listed(choice, first, &whole))
            .or_else(|| self.fallback(&whole))
            .or_else(|| self.listed(choice, first, &base))
            .or_else(|| self.fallback(&base));
        found.or_else(|| {
            let primary = self.primary(choice)?;
            self.missing_characters += 1;
            if self.missing_characters <= MAX_NAMED_CHARACTERS {
                self.links.warn(Warning::NoGlyph(first));
            }
            Some(primary)
        })
    }

    /// The first of the style's own families, and then the default one, that `suits`.
    fn listed(
        &mut self,
        choice: usize,
        character: char,
        suits: &dyn Fn(&Font) -> bool,
    ) -> Option<usize> {
        for index in 0.. {
            while index >= self.choices[choice].candidates.len() {
                self.read_family(choice)?;
            }
            let candidate = self.choices[choice].candidates[index];
            let in_range = if let Candidate::Web(face) = candidate {
                self.web[face].is_for(character)
            } else {
                true
            };
            let file = in_range.then(|| self.open(candidate)).flatten();
            if file.is_some_and(|file| suits(&self.files[file].font)) {
                return file;
            }
        }
        None
    }

    /// Adds the next family's candidates. `None` after the last.
    fn read_family(&mut self, choice: usize) -> Option<()> {
        let Choice { style, candidates, families_read, .. } = &mut self.choices[choice];
        let name = style.families.get(*families_read);
        if *families_read > style.families.len() {
            return None;
        }
        *families_read += 1;
        if let Some(faces) = name.and_then(|name| self.web_families.get(&name.to_lowercase())) {
            let least = faces.iter().map(|&face| distance(self.web[face].traits, style)).min();
            let nearest =
                faces.iter().filter(|&&face| Some(distance(self.web[face].traits, style)) == least);
            candidates.extend(nearest.map(|&face| Candidate::Web(face)));
            return Some(());
        }
        let catalogue = self.fonts.catalogue();
        let generic =
            name.map_or_else(|| Some(default_generic(style)), |name| Generic::from_name(name));
        let faces =
            generic.map_or_else(|| catalogue.family(name?), |generic| catalogue.generic(generic));
        let missing = style.families[..*families_read - 1].iter().find(|name| !is_keyword(name));
        if let Some(family) = missing.filter(|_| generic.is_some() && candidates.is_empty()) {
            self.links.warn(Warning::MissingFont { family: family.clone() });
        }
        candidates.extend(faces.and_then(|faces| nearest(self.fonts, faces, style)));
        Some(())
    }

    fn fallback(&mut self, suits: &dyn Fn(&Font) -> bool) -> Option<usize> {
        // Browsers fall back to a family's regular face, which has the most characters, and imitate the rest.
        let (fonts, regular) = (self.fonts, FontStyle::default());
        fonts.catalogue().fallbacks().find_map(|faces| {
            self.open(nearest(fonts, faces, &regular)?)
                .filter(|&file| suits(&self.files[file].font))
        })
    }

    fn open(&mut self, candidate: Candidate) -> Option<usize> {
        if let Some(&file) = self.opened.get(&candidate) {
            return file;
        }
        let file = match candidate {
            Candidate::Installed(face) => {
                let catalogue = self.fonts.catalogue();
                catalogue
                    .data(face)
                    .and_then(|data| File::new(data.clone(), catalogue.traits(face)))
            }
            Candidate::Web(face) => self.read(&self.web[face]),
        };
        let index = file.is_some().then_some(self.files.len());
        self.files.extend(file);
        self.opened.insert(candidate, index);
        index
    }

    fn read(&self, face: &WebFace) -> Option<File> {
        let mut reason = "none of its sources is installed".to_owned();
        let file = face.sources.iter().find_map(|source| match source {
            Source::Installed(name) => {
                let catalogue = self.fonts.catalogue();
                let Candidate::Installed(found) =
                    nearest(self.fonts, catalogue.family(name)?, &FontStyle::default())?
                else {
                    return None;
                };
                File::new(catalogue.data(found)?.clone(), face.traits)
            }
            Source::Link(link) => {
                let font = self.links.fetch(link, &face.base).and_then(unpack).and_then(|font| {
                    self.links.count_bytes(font.len())?;
                    File::new(FontData::new(font, 0), face.traits)
                        .ok_or("it is not a font".to_owned())
                });
                font.map_err(|error| reason = error).ok()
            }
        });
        if file.is_none() {
            self.links
                .warn(Warning::Skipped { what: format!("the font {:?}", face.family), reason });
        }
        file
    }

    pub(super) fn face(&mut self, file: usize, style: &Inherited) -> Rc<Face> {
        let (File { font, traits, .. }, wanted) = (&self.files[file], &style.font);
        let has_axis = |tag: &[u8; 4]| font.axes().get_by_tag(Tag::new(tag)).is_some();
        let slant = match wanted.slant {
            Slant::Upright => None,
            Slant::Italic if has_axis(b"ital") => Some((*b"ital", 1.0)),
            // The angle that usvg and most variable fonts take for `oblique`.
            _ => Some((*b"slnt", -12.0)),
        };
        let implied = [(*b"wght", f32::from(wanted.weight)), (*b"wdth", f32::from(wanted.stretch))]
            .into_iter()
            .chain(slant)
            .chain(wanted.optical_sizing.then_some((*b"opsz", style.font_size())))
            .map(|(tag, value)| (tag, value.to_bits()));
        let axes: Vec<Setting> = implied
            .chain(wanted.variations.iter().copied())
            .filter(|(tag, _)| has_axis(tag))
            .collect();
        let imitation = Imitation {
            bold: f32::from(wanted.weight) >= BOLD_WEIGHT
                && traits.weights[1] < BOLD_WEIGHT
                && !has_axis(b"wght"),
            italic: slant.is_some_and(|(tag, _)| !traits.slanted && !has_axis(&tag)),
        };
        let face = self.faces.entry((file, axes, imitation)).or_insert_with_key(|(_, axes, _)| {
            let settings = axes
                .iter()
                .map(|(tag, value)| Variation::new(Tag::new(tag), f32::from_bits(*value)));
            let font = if axes.is_empty() {
                font.clone()
            } else {
                font.instance_builder().variations(settings).build()
            };
            Rc::new(Face::new(font, file, imitation))
        });
        Rc::clone(face)
    }

    /// Whether its glyphs have other shapes at other sizes.
    pub(super) fn has_optical_sizes(&self, file: usize) -> bool {
        self.files[file].font.axes().get_by_tag(Tag::new(b"opsz")).is_some()
    }

    pub(super) fn has_small_caps(&self, file: usize) -> bool {
        let features = self.files[file].font.tables().gsub().and_then(|table| table.feature_list());
        features.is_ok_and(|list| {
            list.feature_records().iter().any(|it| it.feature_tag() == Tag::new(b"smcp"))
        })
    }
}

impl File {
    fn new(data: FontData, mut traits: Traits) -> Option<Self> {
        let font = Font::new(data.data.clone(), data.index).filter(|font| font.num_glyphs() > 0)?;
        // A rule may call a bold or italic font normal, which must not be made so twice.
        let weight = font.tables().os2().map_or(0, |table| table.us_weight_class());
        traits.weights[1] = traits.weights[1].max(weight.into());
        traits.slanted |=
            font.style_metrics().italic_angle.is_some_and(|angle| angle.to_f32() != 0.0);
        Some(Self { data, font, traits })
    }
}

fn distance(traits: Traits, style: &FontStyle) -> [u32; 3] {
    traits.distance(style.weight.into(), style.stretch.into(), style.slant != Slant::Upright)
}

fn nearest(fonts: &Fonts, faces: &[usize], style: &FontStyle) -> Option<Candidate> {
    let nearest = faces.iter().min_by_key(|&&face| distance(fonts.catalogue().traits(face), style));
    nearest.map(|&face| Candidate::Installed(face))
}

/// Whether a name stands for no font of its own.
fn is_keyword(name: &str) -> bool {
    Generic::from_name(name).is_some()
        || name.starts_with("ui-")
        || matches!(name, "-apple-system" | "BlinkMacSystemFont" | "emoji" | "math")
}

/// What stands in when a style's families run out.
fn default_generic(style: &FontStyle) -> Generic {
    let hinted =
        style.families.iter().find_map(|name| Generic::from_name(name.strip_prefix("ui-")?));
    hinted.unwrap_or(Generic::Serif)
}

/// The shaper hides invisible characters, and makes the wide and narrow spaces from the ordinary one.
fn needs_glyph(character: char) -> bool {
    !character.is_control()
        && !matches!(character,
            ' ' | '\u{a0}' | '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}'
            | '\u{205f}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

/// Unicode's `Emoji_Presentation`: exactly below U+10000, and by block above.
fn is_emoji(character: char) -> bool {
    "⌚⌛⏩⏪⏫⏬⏰⏳◽◾☔☕♈♉♊♋♌♍♎♏♐♑♒♓♿⚓⚡⚪⚫⚽⚾⛄⛅⛎⛔⛪⛲⛳⛵⛺⛽✅✊✋✨❌❎❓❔❕❗➕➖➗➰➿⬛⬜⭐⭕".contains(character)
        || matches!(character, '\u{1f18e}'..='\u{1f64f}' | '\u{1f680}'..='\u{1f6ff}' | '\u{1f7e0}'..='\u{1f7f0}'
            | '\u{1f90c}'..='\u{1f9ff}' | '\u{1fa70}'..='\u{1faff}')
}
