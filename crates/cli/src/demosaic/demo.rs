//! The demo: a test chart as the sensor sees it, interpolated bilinearly, and by the default method.

use std::f32::consts::PI;

use rayon::prelude::*;
use twinpass_demosaic::{Cfa, Development, Method, Mosaic, Options, Plane, PlaneMut, Rect};
use twinpass_picture::{Channels, Encoding, Format, Rows, Tags};

use crate::backend::Gpu;
use crate::demo::{Report, timed};
use crate::output::Output;

const CHART: [u32; 2] = [192, 288];
/// The chart repeats over a frame of this size, so that the time means something.
const FRAME: [u32; 2] = [1920, 1152];
const ZOOM: u32 = 2;
const GAP: u32 = 8;
/// A typical camera's response to daylight, which the white balance undoes.
const SENSITIVITY: [f32; 3] = [0.5, 1.0, 0.65];

/// Linear light at a point of the chart: a zone plate, a Siemens star, and discs of colour.
fn light(x: f32, y: f32) -> [f32; 3] {
    const COLOURS: [[f32; 3]; 4] =
        [[0.75, 0.06, 0.04], [0.8, 0.55, 0.03], [0.05, 0.45, 0.1], [0.04, 0.15, 0.7]];
    const PAPER: f32 = 0.8;
    const INK: f32 = 0.03;
    let across = x - 96.0;
    if y < 120.0 {
        let radius_squared = across.powi(2) + (y - 60.0).powi(2);
        return [0.42 + 0.36 * (PI * radius_squared / 300.0).cos(); 3];
    }
    if y < 240.0 {
        let spoke = (across.atan2(y - 180.0) * 36.0).sin() > 0.0 && across.hypot(y - 180.0) > 10.0;
        return [if spoke { INK } else { PAPER }; 3];
    }
    let in_disc = (x % 48.0 - 24.0).hypot(y - 264.0) < 19.0;
    if in_disc { COLOURS[(x / 48.0) as usize % 4] } else { [PAPER; 3] }
}

/// The chart's samples. Each gathers light over its whole site, as a sensor's do.
fn expose() -> Vec<u16> {
    let sample = |i: u32| {
        let (x, y) = (i % CHART[0], i / CHART[0]);
        let colour = Cfa::RGGB.colour(x, y);
        let point = |k: u32| {
            light(x as f32 + (k % 4) as f32 / 4.0, y as f32 + (k / 4) as f32 / 4.0)[colour]
        };
        ((0..16).map(point).sum::<f32>() / 16.0 * SENSITIVITY[colour] * 65535.0) as u16
    };
    (0..CHART[0] * CHART[1]).into_par_iter().map(sample).collect()
}

pub(crate) fn demo(gpu: Option<&Gpu>, output: &Output) -> anyhow::Result<Report> {
    let (chart, [width, height]) = (expose(), FRAME);
    let in_chart = |x: u32, y: u32| (y % CHART[1] * CHART[0] + x % CHART[0]) as usize;
    let samples: Vec<u16> =
        (0..width * height).map(|i| chart[in_chart(i % width, i / width)]).collect();
    let mosaic = Mosaic::new(Plane::new(&samples, width, height)?, Cfa::RGGB);
    let mut development = Development::default();
    development.white_balance = SENSITIVITY.map(f32::recip);
    let mut options = Options::default();
    options.development = Some(development);

    #[cfg(feature = "gpu")]
    let demosaicer = gpu.map(twinpass_demosaic::Demosaicer::new).transpose()?;
    #[cfg(not(feature = "gpu"))]
    let demosaicer = gpu;
    let develop = |pixels: &mut [[u8; 3]], options: &Options| {
        let (width, height) = options.output_size(width, height);
        let out = PlaneMut::new(pixels, width, height)?;
        match &demosaicer {
            #[cfg(feature = "gpu")]
            Some(demosaicer) => demosaicer.run(&mosaic, out, options)?,
            _ => twinpass_demosaic::demosaic(&mosaic, out, options)?,
        }
        Ok(())
    };
    let mut learned = vec![[0; 3]; samples.len()];
    let ((), time) = timed(|| develop(&mut learned, &options))?;
    let work = format!("{width}x{height} Bayer, {}", options.method);
    let mut bilinear = vec![[0; 3]; chart.len()];
    options.method = Method::Bilinear;
    options.crop = Some(Rect { x: 0, y: 0, width: CHART[0], height: CHART[1] });
    develop(&mut bilinear, &options)?;

    let panel = CHART[0] * ZOOM + GAP;
    let rows = Rows::from_fn(
        3 * panel - GAP,
        CHART[1] * ZOOM,
        Channels::Rgb,
        |row_index, row: &mut [u8]| {
            for (column, pixel) in (0..).zip(row.as_chunks_mut::<3>().0) {
                let (x, y) = (column % panel / ZOOM, row_index / ZOOM);
                let smooth = bilinear[in_chart(x, y)];
                *pixel =
                    match column / panel {
                        _ if x >= CHART[0] => [255; 3],
                        // Bilinear interpolation keeps each site's own sample.
                        0 => std::array::from_fn(|c| {
                            if c == Cfa::RGGB.colour(x, y) { smooth[c] } else { 0 }
                        }),
                        1 => smooth,
                        _ => learned[(y * width + x) as usize],
                    };
            }
        },
    );
    output.write_picture(Format::Png, &rows, &Encoding::from(Tags::srgb()))?;
    Ok(Report { work, time })
}
