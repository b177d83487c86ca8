//! Reading input files.

use std::path::Path;

use anyhow::Context;
use image::DynamicImage;
use twinpass_formats::picture::decode;

pub(crate) use crate::input::read as read_file;

/// Reads a picture of any supported format, whatever its extension, and turns it upright.
pub(crate) fn read(path: &Path) -> anyhow::Result<DynamicImage> {
    let (mut picture, orientation) =
        decode(&read_file(path)?).with_context(|| format!("cannot decode {}", path.display()))?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
