//! The fonts for text, which are loaded when the first text asks for one.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use usvg::fontdb::{Database, Family, Query, Style};
use usvg::{Font, FontData, FontKey, FontResolver, FontdbResolver};

use super::Warning;

/// usvg's resolver, with a record of what it could not find.
pub(super) struct Fonts {
    resolver: FontdbResolver,
    warnings: Mutex<BTreeSet<Warning>>,
}

impl Fonts {
    pub(super) fn new(folders: Vec<PathBuf>) -> Self {
        Self { resolver: FontdbResolver::new(move || load(&folders)), warnings: Mutex::default() }
    }

    pub(super) fn into_warnings(self) -> BTreeSet<Warning> {
        self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn or_warn(&self, key: Option<FontKey>, warning: Warning) -> Option<FontKey> {
        if key.is_none() {
            self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(warning);
        }
        key
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        self.or_warn(self.resolver.select_font(font), Warning::NoFont)
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        self.or_warn(
            self.resolver.select_fallback(character, font, used),
            Warning::NoGlyph(character),
        )
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.resolver.load(key)
    }
}

/// Loads the fonts and points each generic family at one that is installed. fontdb's defaults often are not, and text
/// would vanish.
fn load(folders: &[PathBuf]) -> Database {
    let _span = tracing::info_span!("load fonts").entered();
    let mut fonts = Database::new();
    folders.iter().for_each(|folder| fonts.load_fonts_dir(folder));
    fonts.load_system_fonts();
    let choose = |fonts: &Database, names: &[&str], generic: Family<'_>| {
        let families: Vec<Family<'_>> =
            names.iter().map(|name| Family::Name(name)).chain([generic]).collect();
        let face = fonts
            .query(&Query { families: &families, ..Query::default() })
            .and_then(|id| fonts.face(id));
        let name = face.or(fonts.faces().next()).and_then(|face| face.families.first());
        name.map(|(name, _)| name.clone()).unwrap_or_default()
    };
    // Liberation fonts have the metrics of the ones before them, which most documents were laid out with.
    let serif = ["Times New Roman", "Liberation Serif", "DejaVu Serif", "Noto Serif"];
    let sans = ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans", "Noto Sans"];
    let mono = ["Courier New", "Liberation Mono", "DejaVu Sans Mono", "Noto Sans Mono"];

    // usvg falls back to the first face that has a character, and may set the whole text in it.
    let mut faces: Vec<_> = fonts.faces().cloned().collect();
    faces.sort_by_key(|face| {
        (face.style != Style::Normal, face.weight.0.abs_diff(400), face.monospaced)
    });
    let mut plain_first = Database::new();
    for face in faces {
        plain_first.push_face_info(face);
    }
    plain_first.set_serif_family(choose(&fonts, &serif, Family::Serif));
    plain_first.set_sans_serif_family(choose(&fonts, &sans, Family::SansSerif));
    plain_first.set_monospace_family(choose(&fonts, &mono, Family::Monospace));
    plain_first.set_cursive_family(fonts.family_name(&Family::Cursive));
    plain_first.set_fantasy_family(fonts.family_name(&Family::Fantasy));
    plain_first
}
