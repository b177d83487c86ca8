//! `twinpass align`.

mod args;
mod demo;
mod report;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
pub(crate) use args::Args;
pub(crate) use demo::demo;
use indicatif::ProgressBar;
use twinpass_align::files::{self, Error, Format, Input, Progress, Settings, Stitched};

use crate::backend::Context;
use crate::batch::progress_bar;
use crate::exit::{NoMatch, Usage};
use crate::output::{Output, Outputs};
use crate::{input, message};

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::heap::keep_pages();
    let open = |path: &PathBuf| match input::is_stream(path) {
        true => anyhow::Ok(Input::bytes(path, input::read(path)?)),
        false => Ok(Input::path(path)),
    };
    let inputs = args.frames.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
    let files = inputs.iter().map(Input::files).collect::<Result<Vec<_>, _>>()?;
    let mut outputs = Outputs::new(files.iter().flatten().chain(&args.layout));
    let output = outputs.claim(&args.output)?;
    let format = format(&output)?;
    let explanation = args.explain.as_ref().map(|path| outputs.claim(path)).transpose()?;
    if let Some(output) = explanation.as_ref().filter(|to| !matches!(&*to.extension(), "png" | ""))
    {
        bail!(Usage(format!("--explain writes a .png, not {}", output.path().display())));
    }
    if args.json && explanation.iter().chain([&output]).any(Output::is_stdout) {
        bail!(Usage("--json and a picture cannot both go to standard output".into()));
    }
    if args.partial && output.is_stdout() {
        bail!(Usage("--partial writes several files, so it needs a name for them".into()));
    }

    let mut settings = args.settings();
    settings.options.max_page_side = format.max_side();
    settings.layout = args.layout.as_deref().map(report::read_layout).transpose()?;
    let explain = |page: &Stitched| {
        explanation.iter().try_for_each(|to| to.write(|file| Ok(page.write_explanation(file)?)))
    };
    match stitch(&inputs, settings, context)? {
        Ok(page) => {
            page.warnings().iter().filter(|_| args.layout.is_none()).for_each(message::warn);
            output.write(|file| Ok(page.write(file, format)?))?;
            explain(&page)?;
            if args.json {
                report::print(&page)?;
            }
            // The process ends here, and the system frees a long page faster than a drop does.
            std::mem::forget(page);
            Ok(())
        }
        Err(Error::Refused(refusal)) => {
            refusal.pair.iter().try_for_each(explain)?;
            let paths: Vec<_> =
                (1..=refusal.pieces.len()).map(|n| numbered(&args.output, n)).collect();
            let claimed: anyhow::Result<Vec<_>> =
                paths.iter().map(|path| outputs.claim(path)).collect();
            for (piece, output) in refusal.pieces.iter().zip(claimed?) {
                output.write(|file| Ok(piece.write(file, format)?))?;
                message::line(format!("wrote {}", output.path().display()));
            }
            if args.json && args.partial {
                report::print_pieces(&refusal.pieces, &paths)?;
            }
            bail!(NoMatch(refusal.to_string()))
        }
        Err(Error::Stitch(twinpass_align::Error::PageTooLarge { width, height }))
            if format.max_side() < twinpass_align::MAX_PAGE_SIDE =>
        {
            let limit = format.max_side();
            Err(anyhow!(
                "the page is at least {width}x{height}, over {format}'s limit of {limit} pixels a \
                 side; write a .png"
            ))
        }
        Err(error @ (Error::TooManyFrames { .. } | Error::UnorderedRecording { .. })) => {
            bail!(Usage(error.to_string()))
        }
        Err(error) => Err(error.into()),
    }
}

/// The outer error is the device's.
fn stitch(
    inputs: &[Input],
    mut settings: Settings,
    context: &Context,
) -> anyhow::Result<Result<Stitched, Error>> {
    let bar = std::sync::Arc::new(std::sync::OnceLock::<ProgressBar>::new());
    let shown = bar.clone();
    settings.progress = Some(Progress::new(move |done, count| {
        let start = || count.map_or_else(ProgressBar::new_spinner, progress_bar);
        shown.get_or_init(start).set_position(done as u64);
        ControlFlow::Continue(())
    }));
    // The CPU matches a pair of captures in less time than their transfer to a device takes.
    let stitched = context.run(0.0, |gpu| {
        Ok(match gpu {
            #[cfg(feature = "gpu")]
            Some(gpu) => files::stitch_on(&twinpass_align::Aligner::new(gpu)?, inputs, &settings),
            _ => files::stitch(inputs, &settings),
        })
    });
    bar.get().inspect(|bar| bar.finish_and_clear());
    stitched
}

fn format(output: &Output) -> anyhow::Result<Format> {
    match (output.extension().as_str(), Format::from_extension(&output.extension())) {
        ("", _) => Ok(Format::Png),
        (_, Some(format @ (Format::Png | Format::Jpeg | Format::Tiff | Format::WebP))) => {
            Ok(format)
        }
        _ => {
            bail!(Usage(format!("{} is not a .png, .jpg, .tif or .webp", output.path().display())))
        }
    }
}

/// `page.png` as `page-2.png`.
fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
