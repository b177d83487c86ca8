//! The fonts that documents share, and the choice among them.

mod catalogue;
mod generic;
mod web;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub(super) use self::catalogue::{Catalogue, Traits};
pub use self::generic::Generic;
pub(super) use self::web::unpack;

/// A set of fonts, which is loaded when a text first needs one. Clones share what is loaded.
///
/// ```
/// use twinpass_vector::svg::{Fonts, Generic, Options};
///
/// let mut options = Options::default();
/// options.fonts = Fonts::system().with_folder("assets/fonts").with_generic(Generic::SansSerif, "Inter");
/// ```
#[derive(Clone)]
pub struct Fonts {
    sources: Arc<Sources>,
    catalogue: Arc<OnceLock<Catalogue>>,
}

#[derive(Clone, Default)]
struct Sources {
    system: bool,
    folders: Vec<PathBuf>,
    files: Vec<Arc<Vec<u8>>>,
    generics: Vec<(Generic, String)>,
}

impl Fonts {
    /// The fonts that are installed.
    pub fn system() -> Self {
        Self::none().with(|sources| sources.system = true)
    }

    /// No fonts, for pictures that are the same on every machine once some are added.
    pub fn none() -> Self {
        Self { sources: Arc::default(), catalogue: Arc::default() }
    }

    /// Adds the TrueType and OpenType fonts in a folder and below it. They win over installed fonts of the same name.
    #[must_use]
    pub fn with_folder(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|sources| sources.folders.push(folder.into()))
    }

    /// Adds a TrueType, OpenType, WOFF or WOFF2 file. One that is none of these adds no font.
    #[must_use]
    pub fn with_data(self, file: Vec<u8>) -> Self {
        self.with(|sources| sources.files.push(Arc::new(file)))
    }

    /// Says which family a generic one stands for.
    #[must_use]
    pub fn with_generic(self, generic: Generic, family: impl Into<String>) -> Self {
        self.with(|sources| sources.generics.push((generic, family.into())))
    }

    /// Whether a family, or one with its metrics, is among the fonts. This loads them.
    pub fn has_family(&self, family: &str) -> bool {
        self.catalogue().family(family).is_some()
    }

    fn with(mut self, change: impl FnOnce(&mut Sources)) -> Self {
        change(Arc::make_mut(&mut self.sources));
        Self { catalogue: Arc::default(), ..self }
    }

    pub(super) fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| {
            let Sources { system, folders, files, generics } = &*self.sources;
            Catalogue::load(*system, folders, files, generics)
        })
    }
}

impl Default for Fonts {
    fn default() -> Self {
        Self::system()
    }
}

impl fmt::Debug for Fonts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fonts")
            .field("system", &self.sources.system)
            .field("folders", &self.sources.folders)
            .field("generics", &self.sources.generics)
            .finish_non_exhaustive()
    }
}
