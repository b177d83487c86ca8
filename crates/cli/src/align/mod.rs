//! `twinpass align`.

mod args;
mod demo;
mod read;
mod write;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;
pub(crate) use args::Args;
pub(crate) use demo::demo;
use image::RgbaImage;
use rayon::prelude::*;
use twinpass_align::{Aligner, Error, Frame, Page, Plane, Stitcher};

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
    let named = |error| args.name_frames(error);
    let longest: u64 = headers.iter().map(|header| u64::from(header.longest_side)).sum();
    if longest > format.max_side().into() && !args.unordered {
        measure(args, aligner.as_ref(), format).map_err(named)?;
    }
    let page = stitch::<T>(args, aligner.as_ref(), headers, format).map_err(|error| {
        if let Some(&Error::PageTooLarge { width, height }) = error.downcast_ref() {
            return format.check(width, height).err().unwrap_or(error);
        }
        // A file that cannot be read matters more than a pair before it that does not match.
        let error = named(error);
        let unreadable =
            || args.frames.par_iter().find_map_first(|path| crate::picture::read(path).err());
        if error.is::<NoMatch>() { unreadable().unwrap_or(error) } else { error }
    })?;

    write::page(&output, format, &page, headers)?;
    if let Some(explanation) = &explanation {
        write::explanation(explanation, &page)?;
    }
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
    // The process ends here, and the system frees a long page faster than its tiles can be dropped.
    std::mem::forget(page);
    Ok(())
}

/// Places the frames without painting them, and fails once the page outgrows the format.
fn measure(args: &Args, aligner: Option<&Aligner>, format: Format) -> anyhow::Result<()> {
    let (options, crop) = (args.options(), i64::from(args.output_crop));
    let (mut position, mut low, mut high) = ([0; 2], [i64::MAX; 2], [i64::MIN; 2]);
    let mut previous: Option<RgbaImage> = None;
    for paths in args.frames.chunks(rayon::current_num_threads()) {
        let decode = |path: &PathBuf| Ok(crate::picture::read(path)?.into_rgba8());
        for frame in paths.par_iter().map(decode).collect::<anyhow::Result<Vec<_>>>()? {
            if let Some(previous) = &previous {
                let (first, second) = (plane(previous)?, plane(&frame)?);
                let found = match aligner {
                    Some(aligner) => aligner.match_pair(first, second, &options),
                    None => twinpass_align::match_pair(first, second, &options),
                };
                // The stitch meets the same failure, and knows the pair's place in the sequence.
                let Ok(found) = found else { return Ok(()) };
                position = [position[0] + i64::from(found.x), position[1] + i64::from(found.y)];
            }
            for (axis, side) in [frame.width(), frame.height()].into_iter().enumerate() {
                low[axis] = low[axis].min(position[axis] + crop);
                high[axis] = high[axis].max(position[axis] + i64::from(side) - crop);
            }
            let [width, height] = [0, 1].map(|axis| (high[axis] - low[axis]).max(0) as u32);
            format.check(width, height)?;
            previous = Some(frame);
        }
    }
    Ok(())
}

fn plane(picture: &RgbaImage) -> anyhow::Result<Plane<'_, [u8; 4]>> {
    Ok(Plane::new(picture.as_chunks().0, picture.width(), picture.height())?)
}

fn stitch<T: Channel>(
    args: &Args,
    aligner: Option<&Aligner>,
    headers: &[read::Header],
    format: Format,
) -> anyhow::Result<Page<T>> {
    /// Pixels in a batch of frames that are decoded together.
    const BATCH_PIXELS: u64 = 1 << 26;
    let (mut options, count) = (args.options(), args.frames.len());
    options.max_page_side = format.max_side();
    let load = |index: usize| read::frame::<T>(&args.frames[index]);
    if args.unordered {
        return match aligner {
            Some(aligner) => aligner.stitch_unordered(count, load, &options),
            None => twinpass_align::stitch_unordered(count, load, &options),
        };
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

        bar.inc(added as u64);
    }
    bar.finish_and_clear();
    Ok(stitcher.finish()?)
}
