//! `twinpass vector`.

mod demo;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context as _, anyhow, bail};
use rayon::prelude::*;
use twinpass_picture::{Channels, Content, Encoding, Format, Rows, Tags};
use twinpass_vector::peniko::{Color, color};
use twinpass_vector::svg::{self, ColorScheme, Document, Fit, Fonts, Generic, Strictness, Warning};
use twinpass_vector::{Error, MAX_SIDE};

pub(crate) use self::demo::demo;
use crate::backend::Context;
use crate::batch::Batch;
use crate::exit::Usage;
use crate::output::{Output, Outputs, extension};
use crate::{cost, input};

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
    /// Fail, and write nothing, on any warning, such as a font that is not installed
    #[arg(long)]
    strict: bool,
    /// Write the picture even though something that a browser draws is missing from it
    #[arg(long, conflicts_with = "strict")]
    lenient: bool,
    /// The colour scheme that the document is told the reader prefers
    #[arg(long, value_name = "SCHEME", value_parser = ["light", "dark"], default_value = "light")]
    color_scheme: String,
    /// Read linked pictures, fonts and style sheets that lie outside the SVG's own folder
    #[arg(long)]
    allow_outside_files: bool,
    /// A folder of fonts, besides the system's. May be repeated
    #[arg(long, value_name = "FOLDER")]
    fonts: Vec<PathBuf>,
    /// The font for a generic family, such as sans-serif=Inter. May be repeated
    #[arg(long, value_name = "GENERIC=FAMILY", value_parser = parse_generic)]
    generic_font: Vec<(Generic, String)>,
}

impl Args {
    /// What all the files share, with the fonts that they load once.
    fn options(&self) -> anyhow::Result<svg::Options> {
        if let Some(folder) = self.fonts.iter().find(|folder| !folder.is_dir()) {
            bail!("the font folder {} does not exist", folder.display());
        }
        let mut options = svg::Options::default();
        options.allow_outside_files = self.allow_outside_files;
        options.fonts = self.fonts.iter().fold(options.fonts, Fonts::with_folder);
        for (generic, family) in &self.generic_font {
            options.fonts = options.fonts.with_generic(*generic, family);
        }
        let mut chosen = self.generic_font.iter().map(|(_, family)| family);
        if let Some(family) = chosen.find(|family| !options.fonts.has_family(family)) {
            bail!("--generic-font: the font {family:?} is not installed");
        }
        if self.strict || self.lenient {
            options.strictness = if self.strict { Strictness::Strict } else { Strictness::Lenient };
        }
        if self.color_scheme == "dark" {
            options.color_scheme = ColorScheme::Dark;
        }
        Ok(options)
    }
}

fn parse_generic(text: &str) -> Result<(Generic, String), &'static str> {
    let (generic, family) = text.split_once('=').ok_or("expected GENERIC=FAMILY")?;
    let generic = Generic::from_name(generic)
        .ok_or("expected serif, sans-serif, monospace, cursive, fantasy or system-ui before =")?;
    Ok((generic, family.to_owned()))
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
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let [input] = &args.inputs[..] {
        /// A larger document may be read on all cores, which would wait for one another at a single heap.
        const SMALL_FILE_BYTES: u64 = 1 << 20;
        if input.metadata().is_ok_and(|file| file.len() < SMALL_FILE_BYTES) {
            crate::heap::use_huge_pages();
        }
    }
    svg::capture_log();
    let options = args.options()?;
    let mut outputs = Outputs::discovering(&args.inputs);
    let claimed = claim_outputs(args, &mut outputs)?;
    context.check()?;
    let (batch, fonts_reported) = (Batch::new(claimed.len()), Mutex::default());
    let job = Job { args, options, context, outputs: &outputs, batch: &batch, fonts_reported };
    let files: Vec<_> = args.inputs.iter().zip(&claimed).collect();
    for files in files.chunks(FILES_AT_ONCE) {
        files.par_iter().for_each(|(input, output)| batch.done(job.convert(input, output)));
    }
    let replaced = outputs.finish();
    batch.finish_with(replaced)
}

fn claim_outputs(args: &Args, outputs: &mut Outputs) -> anyhow::Result<Vec<Output>> {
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
    if !names_folder && (extension(out) == "png" || input::is_stream(out)) {
        bail!(Usage(format!("with several inputs, -o names a folder, not {}", out.display())));
    }
    std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let name =
        |input: &Path| Path::new(input.file_stem().unwrap_or_default()).with_added_extension("png");
    args.inputs.iter().map(|input| outputs.claim(&out.join(name(input)))).collect()
}

/// What the files of one command share.
struct Job<'a> {
    args: &'a Args,
    options: svg::Options,
    context: &'a Context,
    outputs: &'a Outputs,
    batch: &'a Batch,
    /// A missing font or character is the machine's lack, and is reported once for all the files.
    fonts_reported: Mutex<BTreeSet<Warning>>,
}

impl Job<'_> {
    fn convert(&self, input: &Path, output: &Output) -> anyhow::Result<()> {
        let (args, data) = (self.args, input::read(input)?);
        let draw = || {
            let mut options = self.options.clone();
            options.folder = match input::is_stream(input) {
                // A stream has no folder of its own, so every file lies outside it.
                true => args.allow_outside_files.then(|| ".".into()),
                false => input.parent().map(|folder| Path::new(".").join(folder)),
            };
            let document = Document::parse(&data, &options)?;
            document.linked_files().iter().for_each(|path| self.outputs.add_input(path));
            let fit = Fit::new(args.width, args.height, args.zoom);
            let drawing = document.fit(fit).map_err(|error| self.explain(error))?;
            drop(document);
            drawing.warnings.iter().for_each(|warning| self.warn(input, warning));

            let seconds = cost::vector(drawing.size, data.len()) * args.inputs.len() as f64;
            let pixels = self.context.run(seconds, |gpu| match gpu {
                #[cfg(feature = "gpu")]
                Some(gpu) => {
                    let renderer = self.context.shared(gpu, twinpass_vector::Renderer::new)?;
                    Ok(drawing.render_on(&renderer, args.background)?)
                }
                _ => Ok(drawing.render(args.background)?),
            })?;
            anyhow::Ok((pixels, drawing.size))
        };
        let (pixels, size) = draw().with_context(|| input::name(input).to_string())?;
        write_png(output, size, &pixels)
    }

    fn warn(&self, input: &Path, warning: &Warning) {
        let mut reported = self.fonts_reported.lock().unwrap_or_else(PoisonError::into_inner);
        let of_fonts = matches!(warning, Warning::MissingFont { .. } | Warning::NoGlyph(_));
        if !of_fonts || reported.insert(warning.clone()) {
            self.batch.warn(format_args!("{}: {}", input::name(input), describe(warning)));
        }
    }

    /// Adds the option that would help.
    fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            Error::Incomplete { warnings } => {
                let list = warnings.iter().map(describe).collect::<Vec<_>>().join("; ");
                let help = if self.args.strict { "--strict" } else { "--lenient draws the rest" };
                anyhow!("{list} ({help})")
            }
            Error::PictureSize { .. } => {
                anyhow!("{error}; choose a size with --width, --height or --zoom")
            }
            error => error.into(),
        }
    }
}

fn describe(warning: &Warning) -> String {
    let help = match warning {
        Warning::OutsideFile { .. } => ", which needs --allow-outside-files",
        Warning::NoFont => ", so install one or give --fonts",
        _ => "",
    };
    format!("{warning}{help}")
}

fn write_png(output: &Output, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> anyhow::Result<()> {
    let rows = Rows::new(width, height, Channels::Rgba, pixels.as_flattened())?;
    let encoding = Encoding { content: Content::Drawing, ..Tags::srgb().into() };
    output.write_picture(Format::Png, &rows, &encoding)
}
