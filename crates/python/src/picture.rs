//! `encode`.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use twinpass::Backend;
use twinpass_picture::{Channels, Colour, Content, Encoding, Format, Rows, Sample, Tags};

use crate::arrays::{Array, Dtype, View};
use crate::engine::call;
use crate::keywords::invalid;

#[pyfunction]
pub(crate) fn encode<'py>(
    py: Python<'py>,
    image: Array<'_>,
    format: &str,
    quality: u8,
    icc_profile: Option<Vec<u8>>,
) -> PyResult<Bound<'py, PyBytes>> {
    fn rows<T: Sample>(image: View<'_>, channels: Channels) -> Rows<'_> {
        Rows::from_fn(image.size[0], image.size[1], channels, move |y, row: &mut [T]| {
            let source = image.row(y, image.channels * size_of::<T>());
            bytemuck::cast_slice_mut(row).copy_from_slice(source);
        })
    }
    let image = image.view()?;
    let format = Format::from_extension(format).ok_or_else(|| {
        invalid("format", format_args!("{format:?} is not png, jpeg, webp, tiff or ppm"))
    })?;
    let channels = Channels::from_count(image.channels)
        .ok_or_else(|| invalid("image", "it has too many channels"))?;
    let tags = icc_profile.map_or_else(Tags::srgb, |profile| Colour::from_icc(profile).into());
    // The command packs what `vector` draws so, and that is the job that gives RGBA bytes.
    let is_drawn = channels == Channels::Rgba && matches!(image.dtype, Dtype::U8);
    let content = if is_drawn { Content::Drawing } else { Content::Tones };
    let encoding = Encoding { quality, content, ..tags.into() };
    let file = call(py, Backend::Cpu, |_| {
        let rows = match image.dtype {
            Dtype::U8 => rows::<u8>(image, channels),
            _ => rows::<u16>(image, channels),
        };
        let mut file = Vec::new();
        twinpass_picture::write(&mut file, format, &rows, &encoding)?;
        Ok(file)
    })?;
    Ok(PyBytes::new(py, &file))
}
