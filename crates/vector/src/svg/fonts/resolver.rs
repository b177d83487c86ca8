//! Gives usvg the faces of a catalogue.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use usvg::{Font, FontData, FontKey, FontResolver};

use super::{Fonts, Generic};
use crate::svg::Warning;

/// With a record of what it could not find.
pub(in crate::svg) struct Resolver {
    fonts: Fonts,
    warnings: Mutex<BTreeSet<Warning>>,
}

impl Resolver {
    pub(in crate::svg) fn new(fonts: Fonts) -> Self {
        Self { fonts, warnings: Mutex::default() }
    }

    pub(in crate::svg) fn into_warnings(self) -> BTreeSet<Warning> {
        self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn best(&self, faces: &[usize], font: &Font) -> Option<usize> {
        let slanted = font.style() != usvg::FontStyle::Normal;
        let distance = |face: &usize| {
            self.fonts.catalogue().traits(*face).distance(font.weight().into(), 100.0, slanted)
        };
        faces.iter().copied().min_by_key(distance)
    }

    fn or_warn(&self, face: Option<usize>, warning: Warning) -> Option<FontKey> {
        if face.is_none() {
            self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(warning);
        }
        face.map(|face| FontKey(face as u64))
    }
}

impl FontResolver for Resolver {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let catalogue = self.fonts.catalogue();
        let named = font.families().iter().find_map(|family| {
            let name = family.to_string();
            let name = name.trim_matches('"');
            Generic::from_name(name)
                .map_or_else(|| catalogue.family(name), |it| catalogue.generic(it))
        });
        let faces = named.or(catalogue.generic(Generic::Serif)).or(catalogue.fallbacks().next());
        self.or_warn(faces.and_then(|faces| self.best(faces, font)), Warning::NoFont)
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let catalogue = self.fonts.catalogue();
        let has = |face: &usize| {
            let font =
                catalogue.data(*face).and_then(|it| harfrust::Font::new(it.data.clone(), it.index));
            !used.contains(&FontKey(*face as u64))
                && font.is_some_and(|font| font.charmap().map_unicode(character).is_some())
        };
        let face = catalogue.fallbacks().filter_map(|faces| self.best(faces, font)).find(has);
        self.or_warn(face, Warning::NoGlyph(character))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts.catalogue().data(key.0 as usize).cloned()
    }
}
