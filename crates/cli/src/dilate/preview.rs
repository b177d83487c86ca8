//! The picture of `--preview`.

use twinpass_dilate::files::{Grid, Palette};
use twinpass_picture::{Channels, Encoding, Format, Rows};

use crate::output::Output;

/// Writes the two flows side by side, on one scale. `to_pixels` turns them to pixels with y down.
pub(super) fn write(
    output: &Output,
    [before, after]: [&Grid<[f32; 2]>; 2],
    to_pixels: [f32; 2],
) -> anyhow::Result<()> {
    let (palette, [width, height]) = (Palette::new(&after.values, to_pixels), before.size);
    let (before, after) = (before.plane()?, after.plane()?);
    let rows = Rows::from_fn::<u8>(2 * width, height, Channels::Rgb, move |y, row| {
        let flow = before.row(y).iter().chain(after.row(y));
        for (pixel, &motion) in row.as_chunks_mut().0.iter_mut().zip(flow) {
            *pixel = palette.colour(motion);
        }
    });
    output.write_picture(Format::Png, &rows, &Encoding::default())
}
