//! `twinpass align`.

mod demo;
mod read;
mod write;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;
pub(crate) use demo::demo;
use rayon::prelude::*;
use twinpass_align::{Aligner, Error, Feature, Frame, Options, Page, Stitcher};

use self::read::Channel;
use self::write::Format;
use crate::backend::Context;
use crate::batch::progress_bar;
use crate::exit::{NoMatch, Usage};
use crate::output::Outputs;

/// The most frames in one command: an hour of capture at 25 a second.
const MAX_FRAMES: usize = 100_000;
/// The most with `--unordered`, which compares every pair.
const MAX_UNORDERED_FRAMES: usize = 1000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass align shot1.png shot2.png shot3.png -o page.png
  twinpass align --unordered shots/*.png -o page.png --explain seams.png --json

Exit status 3: two frames do not overlap, fit in two places, or differ by rotation or perspective.")]
pub(crate) struct Args {
    /// The captures, in the order they were taken: PNG, JPEG, WebP, GIF, TIFF or PNM
    #[arg(required = true, value_name = "FRAME")]
    frames: Vec<PathBuf>,
    /// The page: .png or .jpg
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Print the page's size and each frame's place and confidence
    #[arg(long)]
    json: bool,
    /// Find the order of the frames too
    #[arg(long)]
    unordered: bool,
    /// Also draw the seams (red) and what was fixed (blue), floating (green) or changing (amber)
    #[arg(long, value_name = "OUT.png")]
    explain: Option<PathBuf>,
    /// The way that the capture may move
    #[arg(long, value_enum, default_value = "auto")]
    direction: Direction,
    /// Rows in each strip that is searched for
    #[arg(long, value_name = "ROWS", default_value_t = Options::default().window_rows,
          value_parser = clap::value_parser!(u32).range(1..=i64::from(Options::MAX_WINDOW_ROWS)))]
    window: u32,
    /// What the strip search compares
    #[arg(long = "match", value_enum, value_name = "FEATURE", default_value = "edges")]
    feature: Compared,
    /// Pixels on every side of each frame that the match ignores
    #[arg(long, value_name = "PIXELS", default_value_t = 0)]
    input_crop: u32,
    /// Pixels on every side of each frame that are left out of the page
    #[arg(long, value_name = "PIXELS", default_value_t = 0)]
    output_crop: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Direction {
    /// Any way
    #[value(alias = "sideways")]
    Auto,
    /// Straight up or down
    Vertical,
    /// Straight left or right
    Horizontal,
    /// Up or down, and never to the left
    Rightwards,
    /// Up or down, and never to the right
    Leftwards,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Compared {
    /// Luma gradients
    Edges,
    /// The mean of red, green and blue
    Intensity,
}

impl Args {
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.direction = match self.direction {
            Direction::Auto => twinpass_align::Direction::Auto,
            Direction::Vertical => twinpass_align::Direction::Vertical,
            Direction::Horizontal => twinpass_align::Direction::Horizontal,
            Direction::Rightwards => twinpass_align::Direction::Rightwards,
            Direction::Leftwards => twinpass_align::Direction::Leftwards,
        };
        options.feature = match self.feature {
            Compared::Edges => Feature::Edges,
            Compared::Intensity => Feature::Intensity,
        };
        options.window_rows = self.window;
        options.input_crop = self.input_crop;
        options.output_crop = self.output_crop;
        options
    }

    /// Puts file names in place of the library's frame numbers.
    fn name_frames(&self, error: anyhow::Error) -> anyhow::Error {
        let name = |index: usize| self.frames[index].display();
        let refusal = match error.downcast_ref() {
            Some(&Error::NoOverlap { first, second }) if self.unordered => {
                format!("no chain of overlapping frames joins {} and {}", name(first), name(second))
            }
            Some(&Error::NoOverlap { first, second }) => format!(
                "{} and {} do not overlap, or share too little to place them",
                name(first),
                name(second)
            ),
            Some(&Error::Ambiguous { first, second, shifts: [[x, y], [other_x, other_y]] }) => {
                format!(
                    "the match of {} and {} is ambiguous: shifts of {x},{y} and {other_x},{other_y} fit about equally well",
                    name(first),
                    name(second)
                )
            }
            Some(&Error::Distorted { first, second }) => format!(
                "{} and {} differ by rotation, zoom or perspective, which cannot be stitched",
                name(first),
                name(second)
            ),
            Some(&Error::FrameTooSmall { frame, .. }) => {
                return error.context(name(frame).to_string());
            }
            _ => return error,
        };
        NoMatch(refusal).into()
    }
}

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let limit = if args.unordered { MAX_UNORDERED_FRAMES } else { MAX_FRAMES };
    if args.frames.len() > limit {
        bail!(Usage(format!("{} frames are over the limit of {limit}", args.frames.len())));
    }
    let headers = read::headers(&args.frames)?;
    if headers.iter().any(|header| header.deep) {
        run_as::<u16>(args, context, &headers)
    } else {
        run_as::<u8>(args, context, &headers)
    }
}

fn run_as<T: Channel>(
    args: &Args,
    context: &Context,
    headers: &[read::Header],
) -> anyhow::Result<()> {
    let mut outputs = Outputs::new(&args.frames);
    let output = outputs.claim(&args.output)?;
    let format = Format::of(&output)?;
    let explanation = args.explain.as_ref().map(|path| outputs.claim(path)).transpose()?;
    if let Some(explanation) = explanation.as_ref().filter(|output| output.extension() != "png") {
        bail!(Usage(format!("--explain writes a .png, not {}", explanation.path().display())));
    }
    // The CPU matches a pair of captures in less time than their transfer to a device takes.
    let aligner = context.gpu(0.0)?.map(Aligner::new).transpose()?;
    let page = stitch::<T>(args, aligner.as_ref(), headers, format)
        .map_err(|error| args.name_frames(error))?;

    if let Some(explanation) = &explanation {
        write::explanation(explanation, &page)?;
    }
    write::page(&output, format, &page, headers[0].profile.as_deref())?;
    if args.json {
        let frames = args.frames.iter().zip(page.placements()).map(|(path, place)| {
            let confidence = (f64::from(place.confidence) * 1e3).round() / 1e3;
            serde_json::json!({"path": path.to_string_lossy(), "x": place.x, "y": place.y, "confidence": confidence})
        });
        let frames: Vec<_> = frames.collect();
        let report =
            serde_json::json!({"width": page.width(), "height": page.height(), "frames": frames});
        writeln!(io::stdout(), "{report}")?;
    }
    Ok(())
}

fn stitch<T: Channel>(
    args: &Args,
    aligner: Option<&Aligner>,
    headers: &[read::Header],
    format: Format,
) -> anyhow::Result<Page<T>> {
    /// Pixels in a batch of frames that are decoded together.
    const BATCH_PIXELS: u64 = 1 << 26;
    let (options, count) = (args.options(), args.frames.len());
    let load = |index: usize| read::frame::<T>(&args.frames[index]);
    if args.unordered {
        let page = match aligner {
            Some(aligner) => aligner.stitch_unordered(count, load, &options)?,
            None => twinpass_align::stitch_unordered(count, load, &options)?,
        };
        format.check(&page)?;
        return Ok(page);
    }

    let mut stitcher =
        aligner.map_or_else(|| Stitcher::new(&options), |gpu| gpu.stitcher(&options))?;
    let largest = headers.iter().map(|header| header.pixels).max().unwrap_or(1);
    let batch = rayon::current_num_threads().min((BATCH_PIXELS / largest.max(1)).max(1) as usize);
    let bar = progress_bar(count);
    let decode = |start: usize| -> Vec<anyhow::Result<Frame<T>>> {
        (start.min(count)..count.min(start + batch)).into_par_iter().map(load).collect()
    };
    let mut next = decode(0);
    for start in (0..count).step_by(batch) {
        let frames = std::mem::take(&mut next).into_iter().collect::<anyhow::Result<Vec<_>>>()?;
        let added = frames.len();
        let pushed = rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = decode(start + batch));
            stitcher.push_all(frames)
        });
        pushed?;
        format.check(stitcher.page())?;
        bar.inc(added as u64);
    }
    bar.finish_and_clear();
    Ok(stitcher.finish()?)
}
