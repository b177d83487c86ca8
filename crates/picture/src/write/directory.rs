//! Building TIFF directories, in the machine's byte order, which is also that of the samples.

use std::collections::BTreeMap;

use super::Encoding;
use crate::ifd::{Directory, Stream, kind, tag};
use crate::{Orientation, Tags};

const BIG_ENDIAN: bool = cfg!(target_endian = "big");
/// The denominator of a resolution.
const DPI_STEPS: u32 = 100;

/// Each field's type and value, by its tag.
#[derive(Default)]
pub(super) struct Fields(BTreeMap<u16, (u16, Vec<u8>)>);

impl Fields {
    /// The fields of `directory` that `wanted` picks.
    pub(super) fn copy(directory: &Directory<'_>, wanted: impl Fn(u16) -> bool) -> Self {
        let fields = directory.entries().filter(|entry| wanted(entry.tag)).filter_map(|entry| {
            let mut value = entry.value?.to_vec();
            if directory.stream.big_endian != BIG_ENDIAN {
                value.chunks_mut(kind::layout(entry.kind)?.0).for_each(<[u8]>::reverse);
            }
            Some((entry.tag, (entry.kind, value)))
        });
        Self(fields.collect())
    }

    pub(super) fn set<T: bytemuck::Pod>(&mut self, tag: u16, kind: u16, numbers: &[T]) {
        self.0.insert(tag, (kind, bytemuck::cast_slice(numbers).to_vec()));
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
pub(super) struct Builder {
    bytes: Vec<u8>,
    layout: Stream<'static>,
}

impl Builder {
    pub(super) fn new(is_big_tiff: bool) -> Self {
        let layout =
            Stream { bytes: &[], big_endian: BIG_ENDIAN, word: if is_big_tiff { 8 } else { 4 } };
        let mut bytes = if BIG_ENDIAN { b"MM" } else { b"II" }.to_vec();
        let version: &[u16] = if is_big_tiff { &[43, 8, 0] } else { &[42] };
        bytes.extend(bytemuck::cast_slice(version));
        bytes.resize(2 * layout.word, 0);
        Self { bytes, layout }
    }

    /// Appends a directory, and gives its offset.
    pub(super) fn append(&mut self, fields: &Fields) -> u64 {
        let Self { bytes, layout } = self;
        let word = layout.word;
        let mut directory = layout.encode(fields.0.len() as u64, if word == 8 { 8 } else { 2 });
        for (&tag, (kind, value)) in &fields.0 {
            let (size, numbers) = kind::layout(*kind).expect("fields have known types");
            directory.extend([tag, *kind].map(u16::to_ne_bytes).as_flattened());
            directory.extend(layout.encode((value.len() / (size * numbers)) as u64, word));
            if value.len() <= word {
                directory.extend(value.iter().chain(&[0; 8]).take(word));
            } else {
                directory.extend(layout.encode(bytes.len() as u64, word));
                bytes.extend(value);
                bytes.resize(bytes.len().next_multiple_of(word), 0);
            }
        }
        let offset = bytes.len() as u64;
        bytes.extend(directory);
        // No directory follows.
        bytes.resize((bytes.len() + word).next_multiple_of(word), 0);
        offset
    }

    /// Appends the first picture's directory, and gives the stream.
    pub(super) fn finish(mut self, fields: &Fields) -> Vec<u8> {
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
