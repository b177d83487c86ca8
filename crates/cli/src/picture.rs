//! Reading input files.

use std::path::Path;

use anyhow::{Context, ensure};
use image::DynamicImage;
use twinpass_formats::picture::decode;

/// The bytes of an input file. An error names the file, and an empty file is one.
pub(crate) fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!bytes.is_empty(), "{} is empty", path.display());
    Ok(bytes)
}

/// Reads a picture of any supported format, whatever its extension, and turns it upright.
pub(crate) fn read(path: &Path) -> anyhow::Result<DynamicImage> {
    let (mut picture, orientation) =
        decode(&read_file(path)?).with_context(|| format!("cannot decode {}", path.display()))?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
