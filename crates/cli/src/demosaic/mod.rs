//! `twinpass demosaic`.

mod args;
mod demo;
mod encode;
mod exif;
mod files;

use std::sync::Mutex;

use anyhow::{Context as _, anyhow, bail};
use twinpass_demosaic::{Demosaicer, Development, Levels, Method, Noise, Pixel, PlaneMut};
use twinpass_formats::sensor::{Samples, Source, plain, raw};

pub(crate) use self::args::Args;
use self::args::{Depth, NoiseChoice, Primaries};
pub(crate) use self::demo::demo;
use self::encode::{Format, Picture, Pixels};
use self::files::File;
use crate::backend::Context;
use crate::batch::Batch;
use crate::exit::Usage;
use crate::picture::read_file;

/// Between a compressed raw's 1 and a 16-bit PGM's 2: enough to judge a job before decoding it.
const FILE_BYTES_PER_PIXEL: f64 = 1.5;

/// Float mosaics whose largest sample lies between this and 1 are taken to have white at 1.
const MIN_PLAIN_LEVEL: f32 = 1.0 / 65536.0;
/// Highlights may pass white by six stops. Floats beyond that count something else, and would
/// clip to a white picture in an integer format.
const MAX_CLIPPED_SCALE: f32 = 64.0;

/// Roughly the seconds that one core takes for a megapixel. The networks' are halved, because
/// compiling them doubles the time that a GPU needs to start.
fn core_seconds(method: Method) -> f64 {
    match method {
        Method::Bilinear => 0.005,
        Method::Ahd | Method::EdgeAware => 0.025,
        Method::Fast => 0.018,
        Method::Balanced => 0.04,
        _ => 0.2,
    }
}

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    if let Some(cfa) = args.cfa.filter(|cfa| args.method == Method::Ahd && cfa.period() != 2) {
        bail!(Usage(format!("ahd needs a Bayer mosaic, and {cfa} is X-Trans")));
    }
    let files = files::list(args)?;
    let bytes: u64 =
        files.iter().filter_map(|file| file.input.metadata().ok()).map(|meta| meta.len()).sum();
    let gpu = context.gpu(bytes as f64 / FILE_BYTES_PER_PIXEL / 1e6 * core_seconds(args.method))?;
    let demosaicer = gpu.map(Demosaicer::new).transpose()?;

    // Each worker takes a file from start to end, so one decodes while another waits for the GPU
    // and a third encodes. They are few, since each holds a whole frame.
    let workers = (rayon::current_num_threads() / 2).clamp(3, 6).min(files.len());
    let (batch, queue) = (Batch::new(files.len()), Mutex::new(files.iter()));
    let next = || queue.lock().expect("no holder panics").next();
    let work = || {
        while let Some(file) = next() {
            batch.done(convert(file, args, demosaicer.as_ref(), &batch));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..workers {
            scope.spawn(work);
        }
        work();
    });
    batch.finish()
}

fn convert(
    file: &File,
    args: &Args,
    demosaicer: Option<&Demosaicer>,
    batch: &Batch,
) -> anyhow::Result<()> {
    let name = file.input.display();
    let bytes = read_file(&file.input)?;
    let source = match args.cfa {
        Some(cfa) => plain::read(&bytes, cfa),
        None => raw::read(&bytes),
    };
    drop(bytes);
    let mut source = source.with_context(|| format!("cannot decode {name}"))?;
    if demosaicer.is_some() && source.mosaic()?.is_none() {
        source.warnings.push("it has no mosaic to interpolate, so the CPU develops it".to_owned());
    }
    if matches!(args.noise, NoiseChoice::Given(noise) if noise != Noise::NONE)
        && source.mosaic()?.is_none()
    {
        source.warnings.push("it has no mosaic, so --noise does nothing".to_owned());
    }
    source.warnings.iter().for_each(|warning| batch.warn(format_args!("{name}: {warning}")));
    let picture = render(source, args, file.format, demosaicer)
        .with_context(|| format!("cannot develop {name}"))?;
    encode::write(&file.output, file.format, picture, args.quality)
}

fn render(
    mut source: Source,
    args: &Args,
    format: Format,
    demosaicer: Option<&Demosaicer>,
) -> anyhow::Result<Picture> {
    source.options.method = args.method;
    let plain_depth = source.options.development.is_none().then_some(match source.samples {
        Samples::U8(_) => Depth::Eight,
        Samples::U16(_) => Depth::Sixteen,
        Samples::F32(_) | Samples::Rgb(_) => Depth::Float,
    });
    let depth = args.depth.unwrap_or(format.default_depth(plain_depth));
    let scale = match &source.samples {
        Samples::F32(samples) if plain_depth == Some(depth) => float_scale(samples),
        Samples::F32(samples)
            if plain_depth.is_some() && float_scale(samples) > MAX_CLIPPED_SCALE =>
        {
            bail!("its floats pass {MAX_CLIPPED_SCALE} and 1 is white; write EXR, or --depth 32")
        }
        _ => 1.0,
    };
    if scale != 1.0 {
        source.levels = Some(Levels::uniform(0.0, scale));
    }
    source.options.noise = match args.noise {
        NoiseChoice::Auto => source.noise()?,
        NoiseChoice::Given(noise) => noise,
    };
    tracing::info!(shot = source.options.noise.shot, read = source.options.noise.read, "noise");
    if args.no_crop {
        source.options.crop = None;
    }
    if let Some(development) = &mut source.options.development {
        development.exposure = args.exposure.exp2();
        if args.primaries == Primaries::Camera {
            development.matrix = Development::default().matrix;
        }
    }

    let pixels = match (depth, format) {
        (Depth::Eight, _) => Pixels::U8(interpolate(&source, demosaicer)?),
        (Depth::Sixteen, Format::Exr) => Pixels::F16(interpolate(&source, demosaicer)?),
        (Depth::Sixteen, _) => Pixels::U16(interpolate(&source, demosaicer)?),
        (Depth::Float, _) => {
            let mut pixels: Vec<[f32; 3]> = interpolate(&source, demosaicer)?;
            if scale != 1.0 {
                pixels.as_flattened_mut().iter_mut().for_each(|value| *value *= scale);
            }
            Pixels::F32(pixels)
        }
    };
    Ok(Picture {
        pixels,
        size: source.output_size(),
        srgb: source.options.development.is_some() && args.primaries == Primaries::Srgb,
        max_value: source.max_value.filter(|_| Some(depth) == plain_depth),
        metadata: source.metadata,
    })
}

/// Floats may count anything, such as electrons, but methods expect white near 1. Dividing by this
/// power of two brings it there, and multiplying by it afterwards is exact.
fn float_scale(samples: &[f32]) -> f32 {
    let largest = samples.iter().filter(|value| value.is_finite()).fold(0.0, |a, b| b.abs().max(a));
    // A merely dark frame keeps its scale, which `--noise` refers to.
    if largest == 0.0 || (MIN_PLAIN_LEVEL..=1.0).contains(&largest) {
        return 1.0;
    }
    2f32.powi(largest.log2().ceil().clamp(-96.0, 96.0) as i32)
}

fn interpolate<P: Pixel>(
    source: &Source,
    demosaicer: Option<&Demosaicer>,
) -> anyhow::Result<Vec<P>> {
    let (width, height) = source.output_size();
    let mut pixels = bytemuck::try_zeroed_vec(width as usize * height as usize)
        .map_err(|()| anyhow!("there is not enough memory for {width}x{height} pixels"))?;
    let out = PlaneMut::new(&mut pixels, width, height)?;
    match (source.mosaic()?, demosaicer) {
        (Some(mosaic), Some(demosaicer)) => demosaicer.run(&mosaic, out, &source.options)?,
        (Some(mosaic), None) => twinpass_demosaic::demosaic(&mosaic, out, &source.options)?,
        (None, _) => twinpass_demosaic::develop(source.rgb()?, out, &source.options)?,
    }
    Ok(pixels)
}
