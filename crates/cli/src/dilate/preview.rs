//! The picture of `--preview`.

use png::{BitDepth, ColorType};
use twinpass_dilate::files::{Grid, Palette};

use crate::output::Output;
use crate::png_writer;

/// Writes the two flows side by side, on one scale. `to_pixels` turns them to pixels with y down.
pub(super) fn write(
    output: &Output,
    [before, after]: [&Grid<[f32; 2]>; 2],
    to_pixels: [f32; 2],
) -> anyhow::Result<()> {
    let (palette, [width, height]) = (Palette::new(&after.values, to_pixels), before.size);
    let header = png_writer::header(2 * width, height, ColorType::Rgb, BitDepth::Eight);
    let (before, after) = (before.plane()?, after.plane()?);
    png_writer::write_rows(output, header, png_writer::Content::Tones, &|y, row| {
        let flow = before.row(y).iter().chain(after.row(y));
        for (pixel, &motion) in row.as_chunks_mut().0.iter_mut().zip(flow) {
            *pixel = palette.colour(motion);
        }
    })
}
