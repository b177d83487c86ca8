//! How a picture is written.

use crate::Tags;

/// What a picture shows, which decides how a PNG is packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    /// Rows are stored as differences, at the fastest level that fits its Huffman codes to them.
    #[default]
    Tones,
    /// Letters on flat paper repeat only if rows are stored as they are. Fixed codes then give
    /// about the same size in half the time.
    Text,
    /// Flat colours and gradients leave most differences zero. Matching whole pixels, and not
    /// bytes, skips those runs quickly.
    Drawing,
}

/// What is written beside the pixels, and how they are packed.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    /// The colour space, density and orientation. PNM holds none. Formats other than PNG hold the
    /// colour space as an ICC profile.
    pub tags: Tags,
    /// JPEG quality from 1 to 100, on libjpeg's scale. At the default, 92, small text stays clean.
    pub quality: u8,
    /// What a PNG shows.
    pub content: Content,
    /// The white of a PNM, to which the samples are scaled. By default they keep theirs.
    pub white: Option<u32>,
    /// EXIF, as a TIFF stream of its own. It states the orientation, in place of `tags`.
    pub exif: Option<Vec<u8>>,
}

impl Default for Encoding {
    fn default() -> Self {
        Tags::default().into()
    }
}

impl From<Tags> for Encoding {
    fn from(tags: Tags) -> Self {
        Self { tags, quality: 92, content: Content::Tones, white: None, exif: None }
    }
}
