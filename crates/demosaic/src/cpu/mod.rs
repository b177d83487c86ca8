//! The CPU twins. Each tile is loaded, interpolated, developed and stored while it is in cache.

mod ahd;
mod bilinear;
mod cells;
mod develop;
mod edge_aware;
mod gain_map;
mod highlights;
mod learned;
pub(crate) mod load;
mod resample;
mod store;
mod tile;

use fearless_simd::Level;
use twinpass_gpu_core::{Plane, PlaneMut};

use self::highlights::recover_pixel;
use self::load::Loader;
use self::store::store_tiles;
use self::tile::{OVERRUN, Tile, Twin, aligned};
use crate::cfa::Layout;
use crate::pixel::Canvas;
use crate::plan::{Finish, MAX_SAMPLE, Plan};
use crate::resampling::Resampling;
use crate::{Cfa, Error, MAX_SIDE, Method, Mosaic, Options, Pixel};

fn twin(method: Method, layout: Layout) -> Twin {
    match method {
        Method::Bilinear => bilinear::twin(layout),
        Method::Ahd => ahd::twin(),
        Method::EdgeAware => edge_aware::twin(layout),
        Method::Fast | Method::Balanced | Method::Best => learned::twin(method, layout),
    }
}

/// Interpolates `mosaic` into `out` on the CPU, with rayon and SIMD, and develops it if `options`
/// say so. It allocates nothing of the image's size.
///
/// # Errors
/// If `out` is not of [`Options::output_size`], the mosaic is smaller than one cell, or a level or
/// option is out of range. `out` is then untouched.
pub fn demosaic<P: Pixel>(
    mosaic: &Mosaic<'_>,
    mut out: PlaneMut<'_, P>,
    options: &Options,
) -> Result<(), Error> {
    interpolate(mosaic, Canvas::new(&mut out), options)
}

fn interpolate(mosaic: &Mosaic<'_>, canvas: Canvas<'_>, options: &Options) -> Result<(), Error> {
    let _span = tracing::info_span!("demosaic", method = options.method.name()).entered();
    in_stages(mosaic.sensor.size, canvas, options, &|canvas, options| {
        interpolate_tiles(mosaic, canvas, options)
    })
}

/// Makes a picture that is neither warped nor scaled.
type Stage<'a> = dyn Fn(Canvas<'_>, &Options) -> Result<(), Error> + Sync + 'a;

/// Runs `stage` straight into `canvas`, or tile by tile ahead of the resampling that `options` ask for.
fn in_stages(
    size: [u32; 2],
    canvas: Canvas<'_>,
    options: &Options,
    stage: &Stage<'_>,
) -> Result<(), Error> {
    match Resampling::new(size, options, canvas.size)? {
        Some(resampling) => resample::resample(&resampling, canvas, stage),
        None => stage(canvas, options),
    }
}

fn interpolate_tiles(
    mosaic: &Mosaic<'_>,
    canvas: Canvas<'_>,
    options: &Options,
) -> Result<(), Error> {
    let plan = Plan::new(mosaic.sensor, options, canvas.size)?;
    let twin = twin(plan.method, plan.sensor.cfa.layout);
    let loader = Loader::new(mosaic, &plan);
    let (halo, noise, level) = (twin.halo, plan.noise, Level::new());
    store_tiles(
        &plan.finish,
        [twin.tile, twin.step],
        canvas,
        &|spans, [width, height], memory, rgb| {
            let stride = (width + 2 * halo).next_multiple_of(16) + OVERRUN;
            let samples = aligned(&mut memory.samples, stride * (height + 2 * halo));
            let rows = samples.chunks_exact_mut(stride);
            loader.load(spans, [halo, width + 2 * halo], rows, &mut memory.load);
            (twin.run)(
                &Tile { samples, stride, width, height, noise, level },
                &mut memory.method,
                rgb,
            );
        },
    );
    Ok(())
}

/// Develops, warps, crops and orients a picture that needs no interpolation, such as a linear DNG, on the
/// CPU. `camera_rgb` has black at 0 and white at 1. The method and noise of `options` are unused.
///
/// # Errors
/// If `out` is not of [`Options::output_size`], or an option is out of range.
pub fn develop<P: Pixel>(
    camera_rgb: Plane<'_, [f32; 3]>,
    mut out: PlaneMut<'_, P>,
    options: &Options,
) -> Result<(), Error> {
    let _span = tracing::info_span!("develop").entered();
    in_stages(camera_rgb.size(), Canvas::new(&mut out), options, &|canvas, options| {
        develop_tiles(camera_rgb, canvas, options)
    })
}

fn develop_tiles(
    source: Plane<'_, [f32; 3]>,
    canvas: Canvas<'_>,
    options: &Options,
) -> Result<(), Error> {
    let (width, height) = (source.width(), source.height());
    if width.max(height) > MAX_SIDE {
        return Err(Error::TooLarge { width, height });
    }
    // The pattern only decides where tiles start.
    let finish = Finish::new([width, height], Cfa::RGGB, options, canvas.size)?;
    let ceilings = finish.saturation.unwrap_or([MAX_SAMPLE; 3]);
    store_tiles(&finish, [[512, 64], [2, 2]], canvas, &|[across, down], _, memory, rgb| {
        let gain_rows = &mut memory.load.gains;
        gain_rows.start(across.wanted.clone());
        for (y, row) in down.wanted.clone().zip(down.skip() as usize..) {
            let pixels = &source.row(y)[across.wanted.start as usize..across.wanted.end as usize];
            let gains = finish
                .gain_map
                .as_ref()
                .map(|map| gain_rows.row(Level::new(), map, [width, height], y));
            for (x, pixel) in pixels.iter().enumerate() {
                let mut pixel = [0, 1, 2].map(|c| match pixel[c] * finish.balance[c] {
                    sample if sample.is_nan() => 0.0,
                    sample => sample.clamp(-MAX_SAMPLE, ceilings[c]),
                });
                if finish.saturation.is_some() {
                    pixel = recover_pixel(
                        pixel,
                        ceilings,
                        [0, 1, 2].map(|c| gains.map_or(1.0, |gains| gains[c][x])),
                    );
                }
                for (plane, value) in rgb.planes.iter_mut().zip(pixel) {
                    plane[row * rgb.stride + across.skip() as usize + x] = value;
                }
            }
        }
    });
    Ok(())
}
