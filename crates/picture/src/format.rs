//! File formats, and how to tell them.

use std::fmt;

/// A file format. All are read, and all but GIF and BMP are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// PNG, and its animated form.
    Png,
    /// JPEG. It is written as baseline, with colour at full resolution.
    Jpeg,
    /// GIF.
    Gif,
    /// WebP. It is written losslessly.
    WebP,
    /// PBM, PGM, PPM and PAM.
    Pnm,
    /// Windows bitmap.
    Bmp,
    /// TIFF and BigTIFF. It is written uncompressed.
    Tiff,
}

impl Format {
    /// The format of a file, from its first 32 bytes or more.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        // Two letters are too weak a sign of a bitmap, so the size of its header is checked too.
        let is_bmp_header = |size: &[u8]| matches!(size, [12 | 40 | 52 | 56 | 108 | 124, 0, 0, 0]);
        Some(match bytes {
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [b'G', b'I', b'F', b'8', ..] => Self::Gif,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [b'P', b'1'..=b'7', b' ' | b'\t' | b'\n' | b'\r' | b'#', ..] => Self::Pnm,
            [b'B', b'M', ..] if bytes.get(14..18).is_some_and(is_bmp_header) => Self::Bmp,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            _ => return None,
        })
    }

    /// The format that a file name's extension stands for, in either case and without the dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "png" | "apng" => Self::Png,
            "jpg" | "jpeg" | "jpe" | "jfif" => Self::Jpeg,
            "gif" => Self::Gif,
            "webp" => Self::WebP,
            "pbm" | "pgm" | "ppm" | "pnm" | "pam" => Self::Pnm,
            "bmp" | "dib" => Self::Bmp,
            "tif" | "tiff" | "btf" => Self::Tiff,
            _ => return None,
        })
    }

    /// The longest side that can be written, in pixels.
    pub fn max_side(self) -> u32 {
        match self {
            // The header has room for 65,535, but libjpeg, which most viewers use, stops here.
            Self::Jpeg => 65_500,
            Self::Gif => 65_535,
            Self::WebP => 16_383,
            Self::Png | Self::Bmp | Self::Pnm | Self::Tiff => i32::MAX as u32,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Gif => "GIF",
            Self::WebP => "WebP",
            Self::Pnm => "PNM",
            Self::Bmp => "BMP",
            Self::Tiff => "TIFF",
        })
    }
}
