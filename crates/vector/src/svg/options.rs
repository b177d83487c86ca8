//! How a document is read.

use std::path::PathBuf;

use super::{Fonts, Warning};
use crate::Error;

/// Which files and fonts a document may use, and what may be missing from its picture.
///
/// By default it reads no file but the system's fonts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The folder that holds the document. Pictures, fonts and style sheets in it and below it can be linked.
    pub folder: Option<PathBuf>,
    /// Also reads linked files that lie outside `folder`.
    pub allow_outside_files: bool,
    /// The fonts for text. Documents that are read with clones of one value load them once.
    pub fonts: Fonts,
    /// Folders of fonts besides `fonts`, which are then loaded for each document that has text.
    pub font_folders: Vec<PathBuf>,
    /// Which warnings are errors.
    pub strictness: Strictness,
    /// What `prefers-color-scheme` and `light-dark()` take the reader to prefer.
    pub color_scheme: ColorScheme,
    /// Reads a document with 16,384 references or more in pieces, on rayon's pool. Read whole, its time grows with the
    /// square of the number of its clips, masks and gradients. The picture is the same. On by default.
    pub parallel: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: None,
            allow_outside_files: false,
            fonts: Fonts::system(),
            font_folders: Vec::new(),
            strictness: Strictness::default(),
            color_scheme: ColorScheme::default(),
            parallel: true,
        }
    }
}

/// Which [`Warning`]s make drawing fail, with [`Error::Incomplete`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// None. The picture may lack something that a browser draws.
    Lenient,
    /// Those for which [`Warning::is_loss`] holds.
    #[default]
    Normal,
    /// All, so also a font or a picture that a browser would replace or skip.
    Strict,
}

impl Strictness {
    pub(super) fn check(self, mut warnings: Vec<Warning>) -> Result<Vec<Warning>, Error> {
        let fatal =
            |warning: &Warning| self == Self::Strict || (self == Self::Normal && warning.is_loss());
        if warnings.iter().any(fatal) {
            warnings.retain(fatal);
            return Err(Error::Incomplete { warnings });
        }
        Ok(warnings)
    }
}

/// The colour scheme that a reader prefers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorScheme {
    /// Dark text on a light ground.
    #[default]
    Light,
    /// Light text on a dark ground.
    Dark,
}
