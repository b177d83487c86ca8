//! `twinpass vector`.

mod demo;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail, ensure};
use png::{BitDepth, ColorType};
use rayon::prelude::*;
use twinpass_gpu_core::{Gpu, PlaneMut};
use twinpass_vector::kurbo::{Affine, Size};
use twinpass_vector::peniko::{Color, Fill, color};
use twinpass_vector::svg::{self, Document, Warning};
use twinpass_vector::{MAX_SIDE, Options, Renderer, Scene};

pub(crate) use self::demo::demo;
use crate::backend::Context;
use crate::batch::Batch;
use crate::exit::Usage;
use crate::output::{Output, Outputs, extension};
use crate::{picture, png_writer};

/// The most pixels in a picture: 16384 x 16384, which takes 1 GiB.
const MAX_PIXELS: f64 = (1 << 28) as f64;

/// What one core spends on each pixel and on each byte of SVG, beyond what the GPU path also spends on the host.
const SECONDS_PER_PIXEL: f64 = 1e-9;
const SECONDS_PER_BYTE: f64 = 1e-8;

/// Files drawn at once. Parsing takes one core each, and more pictures than this would only fill memory.
const FILES_AT_ONCE: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass vector logo.svg -o logo.png --width 1024 --background white
  twinpass vector icons/*.svg -o pngs --zoom 2")]
pub(crate) struct Args {
    /// SVG or SVGZ files
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The PNG to write, or a folder for one PNG per input
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Width in pixels. Without --height, the height follows the aspect ratio
    #[arg(long, value_name = "W", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SIDE)))]
    width: Option<u32>,
    /// Height in pixels. With --width as well, the drawing is fitted and centred
    #[arg(long, value_name = "H", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SIDE)))]
    height: Option<u32>,
    /// Multiply the document's own size by this
    #[arg(long, value_name = "FACTOR", value_parser = parse_zoom, conflicts_with_all = ["width", "height"])]
    zoom: Option<f64>,
    /// A CSS colour to draw on, such as white or '#20304080'
    #[arg(long, value_name = "COLOR", value_parser = parse_color, default_value = "transparent")]
    background: Color,
    /// Fail, and write nothing, where a filter, an image or text would be left out
    #[arg(long)]
    strict: bool,
    /// Read linked images that lie outside the SVG's own folder
    #[arg(long)]
    allow_outside_files: bool,
    /// A folder of fonts, besides the system's. May be repeated
    #[arg(long, value_name = "FOLDER")]
    fonts: Vec<PathBuf>,
}

fn parse_zoom(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|zoom: &f64| zoom.is_finite() && *zoom > 0.0)
        .ok_or("expected a number above zero")
}

fn parse_color(text: &str) -> Result<Color, String> {
    color::parse_color(text)
        .map(|color| color.to_alpha_color())
        .map_err(|error| format!("not a CSS colour: {error}"))
}

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    if let Some(folder) = args.fonts.iter().find(|folder| !folder.is_dir()) {
        bail!("the font folder {} does not exist", folder.display());
    }
    let outputs = claim_outputs(args)?;
    // An explicit `--backend gpu` with no adapter fails once, and not for each file.
    context.gpu(0.0)?;
    let batch = Batch::new(outputs.len());
    let files: Vec<_> = args.inputs.iter().zip(&outputs).collect();
    for files in files.chunks(FILES_AT_ONCE) {
        files
            .par_iter()
            .for_each(|(input, output)| batch.done(convert(input, output, args, context, &batch)));
    }
    batch.finish()
}

fn claim_outputs(args: &Args) -> anyhow::Result<Vec<Output>> {
    let mut outputs = Outputs::new(&args.inputs);
    let (out, several) = (&args.output, args.inputs.len() > 1);
    let names_folder =
        out.is_dir() || out.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    if !several && !names_folder {
        let output = outputs.claim(out)?;
        if !["png", ""].contains(&output.extension().as_str()) {
            bail!(Usage(format!(
                "{} does not end in .png, and only PNG is written",
                out.display()
            )));
        }
        return Ok(vec![output]);
    }
    if !names_folder && extension(out) == "png" {
        bail!(Usage(format!("with several inputs, -o names a folder, not {}", out.display())));
    }
    std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let name =
        |input: &Path| Path::new(input.file_stem().unwrap_or_default()).with_added_extension("png");
    args.inputs.iter().map(|input| outputs.claim(&out.join(name(input)))).collect()
}

fn convert(
    input: &Path,
    output: &Output,
    args: &Args,
    context: &Context,
    batch: &Batch,
) -> anyhow::Result<()> {
    let data = picture::read_file(input)?;
    let draw = || {
        let mut reading = svg::Options::default();
        reading.folder = Some(
            input.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")).to_owned(),
        );
        reading.allow_outside_files = args.allow_outside_files;
        reading.parallel = true;
        reading.font_folders.clone_from(&args.fonts);
        let document = Document::parse(&data, &reading)?;
        let ([width, height], transform) = lay_out(document.size(), args)?;

        let mut scene = Scene::new();
        scene.set_supersampling(true);
        // Margins stay empty, whatever the document draws beyond its own edges.
        let has_margins = args.width.is_some() && args.height.is_some();
        if has_margins {
            scene.push_clip(
                Fill::NonZero,
                Affine::IDENTITY,
                &transform.transform_rect_bbox(document.size().to_rect()).round(),
            )?;
        }
        let warnings: Vec<String> =
            document.draw(&mut scene, transform)?.iter().map(describe).collect();
        if has_margins {
            scene.pop()?;
        }
        ensure!(!args.strict || warnings.is_empty(), "{} (--strict)", warnings.join("; "));
        warnings
            .iter()
            .for_each(|warning| batch.warn(format_args!("{}: {warning}", input.display())));
        drop(document);

        let seconds = f64::from(width) * f64::from(height) * SECONDS_PER_PIXEL
            + data.len() as f64 * SECONDS_PER_BYTE;
        let gpu = context.gpu(seconds * args.inputs.len() as f64)?;
        Ok((render(&scene, [width, height], args.background, gpu)?, [width, height]))
    };
    let (pixels, size) = draw().with_context(|| input.display().to_string())?;
    write_png(output, size, &pixels)
}

fn describe(warning: &Warning) -> String {
    let outside = matches!(warning, Warning::OutsideFile { .. });
    format!("{warning}{}", if outside { ", which needs --allow-outside-files" } else { "" })
}

/// The picture's size, and where the document goes in it.
fn lay_out(size: Size, args: &Args) -> anyhow::Result<([u32; 2], Affine)> {
    let (width, height) = (args.width.map(f64::from), args.height.map(f64::from));
    let fits = [width.map(|width| width / size.width), height.map(|height| height / size.height)];
    let scale = fits.into_iter().flatten().reduce(f64::min).or(args.zoom).unwrap_or(1.0);
    let drawn = size * scale;
    let [across, down] = [width.unwrap_or(drawn.width), height.unwrap_or(drawn.height)]
        .map(|side| side.round().max(1.0));
    ensure!(
        across.max(down) <= f64::from(MAX_SIDE) && across * down <= MAX_PIXELS,
        "the picture would be {across}x{down}, over the limit of {MAX_SIDE} on a side and {MAX_PIXELS} pixels; \
         choose a size with --width, --height or --zoom"
    );
    let transform = if width.is_some() && height.is_some() {
        Affine::translate(((across - drawn.width) / 2.0, (down - drawn.height) / 2.0))
            .pre_scale(scale)
    } else {
        // A side that was rounded up is stretched, by half a pixel at most, or its last row would be translucent.
        Affine::scale_non_uniform(scale.max(across / size.width), scale.max(down / size.height))
    };
    Ok(([across as u32, down as u32], transform))
}

fn render(
    scene: &Scene,
    [width, height]: [u32; 2],
    background: Color,
    gpu: Option<&Gpu>,
) -> anyhow::Result<Vec<[u8; 4]>> {
    let mut pixels = bytemuck::allocation::try_zeroed_vec(width as usize * height as usize)
        .map_err(|()| anyhow::anyhow!("there is no memory for a picture of {width}x{height}"))?;
    let out = PlaneMut::new(&mut pixels, width, height)?;
    let mut options = Options::default();
    options.background = background;
    match gpu {
        Some(gpu) => Renderer::new(gpu)?.run(scene, out, &options)?,
        None => twinpass_vector::render(scene, out, &options)?,
    }
    Ok(pixels)
}

fn write_png(output: &Output, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> anyhow::Result<()> {
    png_writer::write(
        output,
        png_writer::header(width, height, ColorType::Rgba, BitDepth::Eight),
        pixels.as_flattened(),
    )
}
