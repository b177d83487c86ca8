//! What is missing from a picture, or replaced in it.

/// A part of a document that is left out of the picture, or replaced.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// A filter is past a limit, such as a kernel of over 4,096 weights. What it applies to is drawn without it.
    #[error("filter {name:?} is not drawn")]
    Filter {
        /// The filter's `id`.
        name: String,
    },
    /// An image is missing, or is no picture that a browser reads.
    #[error("image {name:?} is not drawn: {reason}")]
    Image {
        /// Its link, or its type if it is embedded.
        name: String,
        /// Why.
        reason: String,
    },
    /// An image is damaged. A browser draws as much of it as it can decode.
    #[error("image {name:?} is not drawn: {reason}")]
    DamagedImage {
        /// Its link, or its type if it is embedded.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A linked file lies outside [`Options::folder`](super::Options::folder), and was not read.
    #[error("{link:?} is not read: it lies outside the document's folder")]
    OutsideFile {
        /// The link.
        link: String,
    },
    /// A browser draws this, and we do not.
    #[error("{what} is not drawn")]
    Unsupported {
        /// The element, and the property if that is the cause.
        what: String,
    },
    /// A browser that shows the document as an image leaves this out too.
    #[error("{what} is skipped: {reason}")]
    Skipped {
        /// The element, font or style sheet.
        what: String,
        /// Why.
        reason: String,
    },
    /// No font is installed.
    #[error("text is not drawn: no font was found")]
    NoFont,
    /// None of the families that a text names is installed, and another stands in.
    #[error("the font {family:?} is not installed, and another is used")]
    MissingFont {
        /// The first family named.
        family: String,
    },
    /// No installed font has a character.
    #[error("no font has the character {0:?}")]
    NoGlyph(char),
    /// usvg found a fault, such as bad path data, and went on. See [`capture_log`](super::capture_log).
    #[error("{message}")]
    Invalid {
        /// What usvg logged.
        message: String,
    },
}

impl Warning {
    /// Whether a browser would draw what is left out. Otherwise it would skip or replace it too.
    pub fn is_loss(&self) -> bool {
        matches!(
            self,
            Self::Filter { .. }
                | Self::DamagedImage { .. }
                | Self::Unsupported { .. }
                | Self::NoFont
        )
    }
}
