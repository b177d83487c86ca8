//! Building TIFF directories, in the machine's byte order, which is also that of the samples.

use std::collections::BTreeMap;

use super::Encoding;
use crate::ifd::{Directory, Stream, kind, tag};
use crate::{Orientation, Tags};

const BIG_ENDIAN: bool = cfg!(target_endian = "big");
/// The denominator of a resolution.
const DPI_STEPS: u32 = 100;

/// Each field's type and value, by its tag.
#[derive(Clone, Debug, Default)]
pub struct Fields(BTreeMap<u16, (u16, Vec<u8>)>);

impl Fields {
    /// The fields of `directory` that `wanted` picks.
    pub(super) fn copy(directory: &Directory<'_>, wanted: impl Fn(u16) -> bool) -> Self {
        let mut fields = Self::default();
        for entry in directory.entries().filter(|entry| wanted(entry.tag)) {
            if let Some(value) = entry.value {
                fields.set_stored(entry.tag, entry.kind, value, directory.stream.big_endian);
            }
        }
        fields
    }

    /// Sets a field from its bytes in another stream. One of an unknown type is left out.
    pub fn set_stored(&mut self, tag: u16, kind: u16, bytes: &[u8], is_big_endian: bool) {
        let Some((size, _)) = kind::layout(kind) else { return };
        let mut value = bytes.to_vec();
        if is_big_endian != BIG_ENDIAN {
            value.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        self.0.insert(tag, (kind, value));
    }

    /// Sets a field of one of TIFF's types.
    pub fn set<T: bytemuck::Pod>(&mut self, tag: u16, kind: u16, numbers: &[T]) {
        self.set_stored(tag, kind, bytemuck::cast_slice(numbers), BIG_ENDIAN);
    }

    /// Sets every field that `other` has.
    pub fn merge(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    pub(super) fn set_density(&mut self, tags: &Tags) {
        let Some(density) = tags.density else { return };
        for (tag, dpi) in [tag::X_RESOLUTION, tag::Y_RESOLUTION].into_iter().zip(density.dpi()) {
            self.set(
                tag,
                kind::RATIONAL,
                &[(dpi * f64::from(DPI_STEPS)).round() as u32, DPI_STEPS],
            );
        }
        self.set(tag::RESOLUTION_UNIT, kind::SHORT, &[2u16]);
    }
}

/// The start of a TIFF stream.
#[derive(Debug)]
pub struct Builder {
    bytes: Vec<u8>,
    layout: Stream<'static>,
}

impl Builder {
    /// A stream that has only its header.
    pub fn new(is_big_tiff: bool) -> Self {
        let layout =
            Stream { bytes: &[], big_endian: BIG_ENDIAN, word: if is_big_tiff { 8 } else { 4 } };
        let mut bytes = if BIG_ENDIAN { b"MM" } else { b"II" }.to_vec();
        let version: &[u16] = if is_big_tiff { &[43, 8, 0] } else { &[42] };
        bytes.extend(bytemuck::cast_slice(version));
        bytes.resize(2 * layout.word, 0);
        Self { bytes, layout }
    }

    /// Appends pixels that a field will point to, and gives their offset.
    pub fn append_data(&mut self, data: &[u8]) -> u64 {
        let offset = self.bytes.len() as u64;
        self.bytes.extend_from_slice(data);
        self.bytes.resize(self.bytes.len().next_multiple_of(self.layout.word), 0);
        offset
    }

    /// Appends a directory, and gives its offset.
    pub fn append(&mut self, fields: &Fields) -> u64 {
        let (layout, word) = (self.layout, self.layout.word);
        let mut directory = layout.encode(fields.0.len() as u64, if word == 8 { 8 } else { 2 });
        for (&tag, (kind, value)) in &fields.0 {
            let (size, numbers) = kind::layout(*kind).expect("fields have known types");
            directory.extend([tag, *kind].map(u16::to_ne_bytes).as_flattened());
            directory.extend(layout.encode((value.len() / (size * numbers)) as u64, word));
            if value.len() <= word {
                directory.extend(value.iter().chain(&[0; 8]).take(word));
            } else {
                directory.extend(layout.encode(self.append_data(value), word));
            }
        }
        // No directory follows.
        directory.extend(layout.encode(0, word));
        self.append_data(&directory)
    }

    /// Appends the first picture's directory, and gives the stream.
    pub fn finish(mut self, fields: &Fields) -> Vec<u8> {
        let (offset, word) = (self.append(fields), self.layout.word);
        self.bytes[word..2 * word].copy_from_slice(&self.layout.encode(offset, word));
        self.bytes
    }
}

/// The caller's EXIF, or else one for the tags that the format has no other place for.
pub(super) fn exif_block(encoding: &Encoding, with_density: bool) -> Option<Vec<u8>> {
    let (mut fields, tags) = (Fields::default(), &encoding.tags);
    if tags.orientation != Orientation::Upright {
        fields.set(tag::ORIENTATION, kind::SHORT, &[tags.orientation as u16]);
    }
    if with_density {
        fields.set_density(tags);
    }
    (encoding.exif.clone())
        .or_else(|| (!fields.0.is_empty()).then(|| Builder::new(false).finish(&fields)))
}
