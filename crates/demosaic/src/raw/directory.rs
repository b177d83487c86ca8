//! The fields of a TIFF directory, by the types that EXIF and DNG give them.

use flashraw::low_level::core::ByteOrder;
use flashraw::low_level::core::tiff::{Entry, type_size};
use twinpass_picture::{TiffBuilder, TiffFields};

const BYTE: u16 = 1;
const ASCII: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const RATIONAL: u16 = 5;
const UNDEFINED: u16 = 7;
const SIGNED_RATIONAL: u16 = 10;

/// Text is cut here, so that all of EXIF fits in one JPEG segment.
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(super) struct Directory(TiffFields);

impl Directory {
    /// A field with no value is left out.
    fn set<T: bytemuck::Pod>(
        &mut self,
        tag: u16,
        kind: u16,
        values: impl IntoIterator<Item = T>,
    ) -> &mut Self {
        let values: Vec<T> = values.into_iter().collect();
        if !values.is_empty() {
            self.0.set(tag, kind, &values);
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
        self.set(tag, SHORT, shorts)
    }

    pub(super) fn longs(&mut self, tag: u16, values: impl IntoIterator<Item = u32>) -> &mut Self {
        self.set(tag, LONG, values)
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
        let bytes = &entry.bytes()[..entry.len() * type_size(entry.typ)];
        if !bytes.is_empty() {
            self.0.set_stored(entry.tag, entry.typ, bytes, entry.order == ByteOrder::Big);
        }
        self
    }

    pub(super) fn merge(&mut self, other: &Self) -> &mut Self {
        self.0.merge(&other.0);
        self
    }

    /// Appends the directory to a file, and gives its offset.
    pub(super) fn append(&self, file: &mut TiffBuilder) -> u32 {
        file.append(&self.0) as u32
    }

    /// Appends the directory as the file's first, and gives the file.
    pub(super) fn finish(&self, file: TiffBuilder) -> Vec<u8> {
        file.finish(&self.0)
    }
}

fn ratio(value: f64) -> [i32; 2] {
    // Shutter speeds read best as 1/250.
    match value.recip() {
        whole if (2.0..1e9).contains(&whole) && (whole - whole.round()).abs() < 1e-6 * whole => {
            [1, whole.round() as i32]
        }
        _ => {
            let denominator = if value.abs() < 2.0 { 1_000_000 } else { 10_000 };
            [(value * f64::from(denominator)).round() as i32, denominator]
        }
    }
}
