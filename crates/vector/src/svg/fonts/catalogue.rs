//! The faces that are installed or given, by family.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use usvg::FontData;
use usvg::fontdb::{self, Database};

use super::generic::Generic;
use super::web;

/// Families with the same advance widths, so that a text laid out in one fits in the others. From fontconfig's
/// `30-metric-aliases.conf`.
const SAME_METRICS: [&[&str]; 8] = [
    &["arial", "liberation sans", "arimo", "helvetica", "nimbus sans", "tex gyre heros"],
    &["times new roman", "liberation serif", "tinos", "times", "nimbus roman", "tex gyre termes"],
    &["courier new", "liberation mono", "cousine", "courier", "nimbus mono ps", "tex gyre cursor"],
    &["arial narrow", "liberation sans narrow", "helvetica narrow", "nimbus sans narrow"],
    &["calibri", "carlito"],
    &["cambria", "caladea"],
    &["georgia", "gelasio"],
    &["bitstream vera sans", "dejavu sans"],
];

/// Families of wide coverage, which are asked first for a character that a text's own fonts lack.
const FIRST_FALLBACKS: [&str; 4] = ["dejavu sans", "noto sans", "segoe ui", "arial"];

/// What tells the faces of a family apart. A variable face, or an `@font-face` rule, may cover a range of weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::svg) struct Traits {
    pub(in crate::svg) weights: [f32; 2],
    /// In percent of the normal width.
    pub(in crate::svg) stretch: f32,
    pub(in crate::svg) slanted: bool,
}

impl Traits {
    /// How badly a face with these traits suits a request, in the order of CSS Fonts 4, section 5.2.
    pub(in crate::svg) fn distance(&self, weight: f32, stretch: f32, slanted: bool) -> [u32; 3] {
        /// More than any difference on the preferred side.
        const WRONG_SIDE: f32 = 1000.0;

        let wrong_side = |wrong: bool| if wrong { WRONG_SIDE } else { 0.0 };
        let width = (self.stretch - stretch).abs()
            + wrong_side(self.stretch != stretch && (self.stretch > stretch) == (stretch <= 100.0));
        let nearest = weight.max(self.weights[0]).min(self.weights[1]);
        let side = if nearest == weight {
            0.0
        } else if (400.0..=500.0).contains(&weight) {
            wrong_side(nearest < weight) + 2.0 * wrong_side(nearest > 500.0)
        } else {
            wrong_side((nearest > weight) == (weight < 400.0))
        };
        [width as u32, u32::from(self.slanted != slanted), (side + (nearest - weight).abs()) as u32]
    }
}

struct Entry {
    id: fontdb::ID,
    traits: Traits,
    data: OnceLock<Option<FontData>>,
}

/// Faces are known by their index.
pub(in crate::svg) struct Catalogue {
    database: Mutex<Database>,
    faces: Vec<Entry>,
    /// By lower-case name. A face's PostScript name counts as a family of one.
    families: HashMap<String, Vec<usize>>,
    /// Every family once, in the order of fallback.
    order: Vec<String>,
    generics: Vec<(Generic, String)>,
}

impl Catalogue {
    pub(super) fn load(
        system: bool,
        folders: &[PathBuf],
        files: &[Arc<Vec<u8>>],
        chosen: &[(Generic, String)],
    ) -> Self {
        let _span = tracing::info_span!("load fonts").entered();
        let mut database = Database::new();
        for font in files.iter().filter_map(|file| web::unpack(file.to_vec()).ok()) {
            database.load_font_data(font);
        }
        folders.iter().for_each(|folder| database.load_fonts_dir(folder));
        if system {
            database.load_system_fonts();
        }

        let (mut faces, mut families) = (Vec::new(), HashMap::<String, Vec<usize>>::new());
        let (mut order, mut post_script) = (Vec::new(), Vec::new());
        for face in database.faces() {
            for (name, _) in &face.families {
                families.entry(name.to_lowercase()).or_default().push(faces.len());
            }
            post_script.push((face.post_script_name.to_lowercase(), faces.len()));
            order.extend(face.families.first().map(|(name, _)| name.to_lowercase()));
            const STRETCHES: [f32; 9] = [50.0, 62.5, 75.0, 87.5, 100.0, 112.5, 125.0, 150.0, 200.0];
            let traits = Traits {
                weights: [face.weight.0.into(); 2],
                stretch: STRETCHES[usize::from(face.stretch.to_number()) - 1],
                slanted: face.style != fontdb::Style::Normal,
            };
            faces.push(Entry { id: face.id, traits, data: OnceLock::new() });
        }
        for (name, face) in post_script {
            families.entry(name).or_insert_with(|| vec![face]);
        }
        // By name, so that the choice does not depend on the order of a folder's files.
        let rank = |name: &str| FIRST_FALLBACKS.iter().position(|first| *first == name);
        order.sort_by_cached_key(|name| (rank(name).unwrap_or(usize::MAX), name.clone()));
        order.dedup();

        // Browsers' defaults come first, since most documents were laid out with their metrics.
        let configured = |family| database.family_name(&family).to_owned();
        let mut generics: Vec<_> = chosen.iter().rev().cloned().collect();
        for (generic, usual, family) in [
            (
                Generic::Serif,
                ["Times New Roman", "DejaVu Serif", "Noto Serif"],
                fontdb::Family::Serif,
            ),
            (Generic::SansSerif, ["Arial", "DejaVu Sans", "Noto Sans"], fontdb::Family::SansSerif),
            (
                Generic::Monospace,
                ["Courier New", "DejaVu Sans Mono", "Noto Sans Mono"],
                fontdb::Family::Monospace,
            ),
        ] {
            generics.extend(usual.map(|name| (generic, name.to_owned())));
            generics.push((generic, configured(family)));
        }
        generics.extend([
            (Generic::Cursive, "Comic Sans MS".to_owned()),
            (Generic::Fantasy, "Impact".to_owned()),
        ]);
        let desktops = ["Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"];
        generics.extend(desktops.map(|name| (Generic::SystemUi, name.to_owned())));
        Self { database: Mutex::new(database), faces, families, order, generics }
    }

    /// The faces of a family, or of the first that has its metrics.
    pub(in crate::svg) fn family(&self, name: &str) -> Option<&[usize]> {
        let name = name.to_lowercase();
        let group = SAME_METRICS.iter().find(|group| group.contains(&name.as_str()));
        let aliases = group.into_iter().flat_map(|group| group.iter().copied());
        std::iter::once(name.as_str())
            .chain(aliases)
            .find_map(|name| self.families.get(name))
            .map(Vec::as_slice)
    }

    pub(in crate::svg) fn generic(&self, generic: Generic) -> Option<&[usize]> {
        let mut names = self.generics.iter().filter(|(kind, _)| *kind == generic);
        let found = names.find_map(|(_, name)| self.family(name));
        found
            .or_else(|| (generic == Generic::SystemUi).then(|| self.generic(Generic::SansSerif))?)
    }

    /// Every family's faces, in the order of fallback.
    pub(in crate::svg) fn fallbacks(&self) -> impl Iterator<Item = &[usize]> {
        self.order.iter().map(|name| self.families[name].as_slice())
    }

    pub(in crate::svg) fn traits(&self, face: usize) -> Traits {
        self.faces[face].traits
    }

    pub(in crate::svg) fn data(&self, face: usize) -> Option<&FontData> {
        let entry = &self.faces[face];
        let map = || {
            let mut database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
            #[allow(unsafe_code)]
            // SAFETY: This maps the file, which must then not change. fontdb assumes the same when it reads the names,
            // as every text stack does. A copy would cost milliseconds for each font that fallback looks into.
            let (data, index) = unsafe { database.make_shared_face_data(entry.id) }?;
            Some(FontData { data, index })
        };
        entry.data.get_or_init(map).as_ref()
    }
}
