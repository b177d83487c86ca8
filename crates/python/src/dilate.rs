//! `dilate` and `motion_blur`.

use std::convert::identity;

use pyo3::prelude::*;
use twinpass_dilate::files::{Frame, Grid, Wanted};
use twinpass_dilate::{
    BlurOptions, Blurrer, Camera, DepthKind, Dilator, MotionEncoding, MotionUnits, Options, Rule,
    SkyFill,
};
use twinpass_gpu_core::block_on;

use crate::arrays::{Array, Image, View};
use crate::engine::call;
use crate::keywords::{Keywords, invalid};

/// The motion, and then the depth, offset, tile maxima and disocclusion where they are wanted.
type Outputs = (Image, Option<Image>, Option<Image>, Option<Image>, Option<Image>);

#[pyfunction]
pub(crate) fn dilate(
    py: Python<'_>,
    depth: Array<'_>,
    motion: Array<'_>,
    keywords: Keywords<'_>,
) -> PyResult<Outputs> {
    let (depth, motion, options) = (depth.view()?, motion.view()?, options(&keywords)?);
    let extras = keywords.flag("extras")?;
    call(py, keywords.backend()?, |call| {
        let frame = frame(depth, motion)?;
        let mut wanted = Wanted::default();
        (wanted.depth, wanted.offset, wanted.tile_max) = (extras, extras, extras);
        wanted.disocclusion = extras;
        // The CPU dilates a frame in less time than it takes to send it to a GPU and back.
        let dilated = call.run(0.0, |device| {
            Ok(match device {
                Some(device) => {
                    block_on(frame.dilate_on(&*device.kernel(Dilator::new)?, &options, wanted))?
                }
                None => frame.dilate(&options, wanted)?,
            })
        })?;
        call.warn(&dilated.warnings);
        let single =
            |grid: Grid<f32>| Image::new::<f32, 1>(grid.size, bytemuck::cast_vec(grid.values));
        Ok((
            image(dilated.motion),
            dilated.depth.map(single),
            dilated.offset.map(image),
            dilated.tile_max.map(image),
            dilated.disocclusion.map(single),
        ))
    })
}

#[pyfunction]
pub(crate) fn motion_blur(
    py: Python<'_>,
    colour: Array<'_>,
    depth: Array<'_>,
    motion: Array<'_>,
    keywords: Keywords<'_>,
) -> PyResult<Image> {
    let (colour, depth, motion) = (colour.view()?, depth.view()?, motion.view()?);
    let mut options = BlurOptions::new(depth_kind(&keywords)?);
    keywords.set("shutter", &mut options.shutter)?;
    options.motion_encoding = motion_encoding(&keywords)?;
    options.sky_depth = keywords.get("sky_depth")?;
    options.viewport = keywords.rect("viewport")?;
    call(py, keywords.backend()?, |call| {
        let values = match colour.channels {
            3 => colour.collect(|[r, g, b]: [f32; 3]| [r, g, b, 1.0])?,
            _ => colour.collect(identity)?,
        };
        let (frame, rgba) = (frame(depth, motion)?, Grid { size: colour.size, values });
        let blurred = call.run(twinpass::cost::blur(colour.size), |device| {
            Ok(match device {
                Some(device) => {
                    block_on(frame.blur_on(&*device.kernel(Blurrer::new)?, &rgba, &options))?
                }
                None => frame.blur(&rgba, &options)?,
            })
        })?;
        call.warn(&blurred.warnings);
        Ok(match colour.channels {
            3 => {
                let rgb = blurred.colour.values.into_iter().map(|[r, g, b, _]| [r, g, b]);
                Image::new(blurred.colour.size, rgb.collect())
            }
            _ => image(blurred.colour),
        })
    })
}

fn grid<P: bytemuck::Pod>(array: View<'_>) -> anyhow::Result<Grid<P>> {
    Ok(Grid { size: array.size, values: array.collect(identity)? })
}

fn frame(depth: View<'_>, motion: View<'_>) -> anyhow::Result<Frame> {
    let (depth, motion) = rayon::join(|| grid(depth), || grid(motion));
    Ok(Frame::new(depth?, motion?))
}

fn image<T: numpy::Element + 'static, const N: usize>(grid: Grid<[T; N]>) -> Image {
    Image::new(grid.size, grid.values)
}

fn depth_kind(keywords: &Keywords<'_>) -> PyResult<DepthKind> {
    let kinds = [
        ("standard", DepthKind::Standard),
        ("reversed", DepthKind::Reversed),
        ("linear", DepthKind::Linear),
    ];
    keywords.choice("depth_kind", &kinds)?.ok_or_else(|| invalid("depth_kind", "it must be given"))
}

fn motion_encoding(keywords: &Keywords<'_>) -> PyResult<MotionEncoding> {
    let units =
        [("pixels", MotionUnits::Pixels), ("uv", MotionUnits::Uv), ("ndc", MotionUnits::Ndc)];
    let mut encoding = MotionEncoding::default();
    encoding.units = keywords.choice("motion_units", &units)?.unwrap_or_default();
    (encoding.forward, encoding.flip_y) = (keywords.flag("forward")?, keywords.flag("flip_y")?);
    Ok(encoding)
}

fn options(keywords: &Keywords<'_>) -> PyResult<Options> {
    let rules = [
        ("default", Rule::Default),
        ("d4r", Rule::D4r),
        ("fsr2", Rule::Fsr2),
        ("bevy", Rule::Bevy),
    ];
    let rule = keywords.choice("preset", &rules)?.unwrap_or_default();
    if rule != Rule::Default && keywords.get::<f32>("threshold")?.is_some() {
        return Err(invalid(
            "threshold",
            "it belongs to the default rule; the presets have their own",
        ));
    }
    let mut options = Options::preset(rule, depth_kind(keywords)?);
    keywords.set("radius", &mut options.radius)?;
    keywords.set("threshold", &mut options.threshold)?;
    keywords.set("tile_size", &mut options.tile_size)?;
    let fills = [("off", SkyFill::Off), ("all", SkyFill::All), ("thin", SkyFill::Thin)];
    options.sky_fill = keywords.choice("sky", &fills)?.unwrap_or(options.sky_fill);
    options.sky_depth = keywords.get("sky_depth")?;
    options.clip_planes = keywords.get("clip_planes")?;
    options.viewport = keywords.rect("viewport")?;
    options.upscale_jitter =
        keywords.get("jitter")?.or(keywords.flag("upscale")?.then_some([0.0; 2]));
    options.sky_camera =
        keywords.get("camera")?.map(|[current, previous]: [_; 2]| Camera { current, previous });
    options.motion_encoding = motion_encoding(keywords)?;
    Ok(options)
}
