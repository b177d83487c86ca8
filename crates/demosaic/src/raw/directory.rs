//! Writes the directories of a little-endian TIFF, for EXIF and DNG.

use std::collections::BTreeMap;

use flashraw::low_level::core::ByteOrder;
use flashraw::low_level::core::tiff::{Entry, type_size};

const BYTE: u16 = 1;
const ASCII: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const RATIONAL: u16 = 5;
const UNDEFINED: u16 = 7;
const SIGNED_RATIONAL: u16 = 10;

/// Text is cut here, so that all of EXIF fits in one JPEG segment.
const MAX_TEXT_BYTES: usize = 4096;

/// Each tag's type and little-endian value.
#[derive(Clone, Debug, Default)]
pub(super) struct Directory(BTreeMap<u16, (u16, Vec<u8>)>);

impl Directory {
    /// A field with no value is left out.
    fn set(&mut self, tag: u16, kind: u16, bytes: impl IntoIterator<Item = u8>) -> &mut Self {
        let bytes: Vec<u8> = bytes.into_iter().collect();
        if !bytes.is_empty() {
            self.0.insert(tag, (kind, bytes));
        }
        self
    }

    pub(super) fn bytes(&mut self, tag: u16, values: &[u8]) -> &mut Self {
        self.set(tag, BYTE, values.iter().copied())
    }

    pub(super) fn undefined(&mut self, tag: u16, values: &[u8]) -> &mut Self {
        self.set(tag, UNDEFINED, values.iter().copied())
    }

    pub(super) fn text(&mut self, tag: u16, value: Option<&str>) -> &mut Self {
        let value = value.unwrap_or_default().trim_matches(['\0', ' ']);
        let value = &value[..value.floor_char_boundary(MAX_TEXT_BYTES)];
        self.set(tag, ASCII, value.bytes().chain((!value.is_empty()).then_some(0)))
    }

    /// Values that do not fit become the largest that does.
    pub(super) fn shorts(&mut self, tag: u16, values: impl IntoIterator<Item = u32>) -> &mut Self {
        let shorts = values.into_iter().map(|value| u16::try_from(value).unwrap_or(u16::MAX));
        self.set(tag, SHORT, shorts.flat_map(u16::to_le_bytes))
    }

    pub(super) fn longs(&mut self, tag: u16, values: impl IntoIterator<Item = u32>) -> &mut Self {
        self.set(tag, LONG, values.into_iter().flat_map(u32::to_le_bytes))
    }

    /// Values that are not positive are left out.
    pub(super) fn ratios(&mut self, tag: u16, values: impl IntoIterator<Item = f64>) -> &mut Self {
        self.set(tag, RATIONAL, values.into_iter().filter(|&value| value > 0.0).flat_map(ratio))
    }

    pub(super) fn signed_ratios(
        &mut self,
        tag: u16,
        values: impl IntoIterator<Item = f64>,
    ) -> &mut Self {
        self.set(tag, SIGNED_RATIONAL, values.into_iter().flat_map(ratio))
    }

    /// Takes a field of another file as it is.
    pub(super) fn copy(&mut self, entry: &Entry<'_>) -> &mut Self {
        let mut bytes = entry.bytes()[..entry.len() * type_size(entry.typ)].to_vec();
        if entry.order == ByteOrder::Big {
            let is_pair = matches!(entry.typ, RATIONAL | SIGNED_RATIONAL);
            let word = if is_pair { 4 } else { type_size(entry.typ).max(1) };
            bytes.chunks_mut(word).for_each(<[u8]>::reverse);
        }
        self.set(entry.tag, entry.typ, bytes)
    }

    pub(super) fn merge(&mut self, other: &Self) -> &mut Self {
        self.0.extend(other.0.clone());
        self
    }

    /// Appends the directory to a file from [`start`], and gives its offset.
    pub(super) fn append(&self, file: &mut Vec<u8>) -> u32 {
        let mut table = (self.0.len() as u16).to_le_bytes().to_vec();
        for (tag, (kind, bytes)) in &self.0 {
            let mut field = [0; 4];
            match field.get_mut(..bytes.len()) {
                Some(inline) => inline.copy_from_slice(bytes),
                None => field = append(file, bytes).to_le_bytes(),
            }
            let count = (bytes.len() / type_size(*kind)) as u32;
            table.extend(
                [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &field]
                    .concat(),
            );
        }
        table.extend([0; 4]);
        append(file, &table)
    }

    /// Appends the directory as the file's first.
    pub(super) fn finish(&self, file: &mut Vec<u8>) {
        let offset = self.append(file);
        file[4..8].copy_from_slice(&offset.to_le_bytes());
    }
}

/// A file that has only its header.
pub(super) fn start() -> Vec<u8> {
    b"II*\0\0\0\0\0".to_vec()
}

/// Appends `bytes` at an even offset, and gives it.
pub(super) fn append(file: &mut Vec<u8>, bytes: &[u8]) -> u32 {
    file.resize(file.len().next_multiple_of(2), 0);
    let offset = file.len() as u32;
    file.extend_from_slice(bytes);
    offset
}

fn ratio(value: f64) -> [u8; 8] {
    // Shutter speeds read best as 1/250.
    let pair = match value.recip() {
        whole if (2.0..1e9).contains(&whole) && (whole - whole.round()).abs() < 1e-6 * whole => {
            [1, whole.round() as i32]
        }
        _ => {
            let denominator = if value.abs() < 2.0 { 1_000_000 } else { 10_000 };
            [(value * f64::from(denominator)).round() as i32, denominator]
        }
    };
    bytemuck::cast(pair.map(i32::to_le_bytes))
}
