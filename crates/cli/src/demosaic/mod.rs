//! `twinpass demosaic`.

mod args;
mod demo;
mod encode;
mod files;
mod format;

use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context as _, anyhow};
use twinpass_demosaic::raw::{self, Backend, Dump, Frames, RawFile, Settings};

pub(crate) use self::args::Args;
pub(crate) use self::demo::demo;
use self::files::{File, Files, Place};
use crate::backend::Context;
use crate::batch::Batch;
use crate::output::Output;
use crate::{cost, input};

/// Between a compressed raw's 1 and a 16-bit PGM's 2: enough to judge a job before decoding it.
const FILE_BYTES_PER_PIXEL: f64 = 1.5;

struct Job<'a> {
    args: &'a Args,
    context: &'a Context,
    settings: Settings,
    files: Files,
    batch: Batch,
    /// A guess at the pixels of all the inputs.
    pixels: f64,
}

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let settings = args.settings()?;
    let files = Files::new(args, &settings)?;
    context.check()?;
    let bytes: u64 = files
        .list
        .iter()
        .filter_map(|file| file.input.metadata().ok())
        .map(|meta| meta.len())
        .sum();
    let (batch, pixels) = (Batch::new(files.list.len()), bytes as f64 / FILE_BYTES_PER_PIXEL);
    let job = Job { args, context, settings, files, batch, pixels };

    // Each worker takes a file from start to end, so one decodes while another waits for the GPU
    // and a third encodes. They are few, since each holds a whole frame.
    let workers = match job.files.list[0].place {
        Place::Folder(_) => {
            (rayon::current_num_threads() / 2).clamp(3, 6).min(job.files.list.len())
        }
        _ => 1,
    };
    let queue = Mutex::new(job.files.list.iter());
    let next = || queue.lock().expect("no holder panics").next();
    let work = || {
        while let Some(file) = next() {
            job.batch.done(job.convert(file));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..workers {
            scope.spawn(work);
        }
        work();
    });
    job.batch.finish()
}

impl Job<'_> {
    fn convert(&self, file: &File) -> anyhow::Result<()> {
        let unreadable = |error| {
            with_advice(error).context(format!("cannot decode {}", input::name(&file.input)))
        };
        let bytes;
        let (mut frames, total) = match self.settings.dump {
            Some(layout) => self.open_dump(&file.input, layout).map_err(unreadable)?,
            None => {
                bytes = input::read(&file.input)?;
                let frames = Frames::new(&bytes, &self.settings).map_err(unreadable)?;
                let total = frames.total();
                (frames, total)
            }
        };
        if matches!(file.place, Place::One(_)) && total > Some(1) {
            return Err(unreadable(raw::Error::SeveralFrames));
        }
        let mut number = 0;
        while let Some(frame) = frames.next().transpose().map_err(unreadable)? {
            number += 1;
            let write =
                |output: &Output| self.write(&frame, &file.input, total.unwrap_or(number), output);
            match &file.place {
                // Only its end tells that a stream holds one frame.
                Place::One(output) => match frames.next().transpose().map_err(unreadable)? {
                    Some(_) => return Err(unreadable(raw::Error::SeveralFrames)),
                    None => write(output)?,
                },
                Place::Stream(output) => write(output)?,
                Place::Folder(output) if total == Some(1) => write(output)?,
                Place::Folder(lone) => write(&self.files.frame_in_folder(lone, number, total)?)?,
                Place::Numbered => write(&self.files.next_numbered(total)?)?,
            }
        }
        Ok(())
    }

    /// A dump is read frame by frame, however long it is. A file's length is checked first.
    fn open_dump(
        &self,
        path: &Path,
        layout: Dump,
    ) -> Result<(Frames<'static>, Option<usize>), raw::Error> {
        let (stream, total): (Box<dyn Read + Send>, _) = if input::is_dash(path) {
            (Box::new(std::io::stdin()), None)
        } else {
            let file = std::fs::File::open(path)?;
            let length =
                Some(file.metadata()?).filter(|meta| meta.is_file()).map(|meta| meta.len());
            (Box::new(file), length.map(|length| layout.count_frames(length)).transpose()?)
        };
        Ok((Frames::of_stream(stream, layout, &self.settings)?, total.map(|total| total as usize)))
    }

    /// Develops one of an input's `frames`, and writes it.
    fn write(
        &self,
        frame: &RawFile,
        path: &Path,
        frames: usize,
        output: &Output,
    ) -> anyhow::Result<()> {
        let (name, format, [width, height]) = (input::name(path), self.files.format, frame.size());
        frame
            .warnings()
            .iter()
            .for_each(|warning| self.batch.warn(format_args!("{name}: {warning}")));
        let pixels = self.pixels.max(f64::from(width) * f64::from(height) * frames as f64);
        let work =
            if frame.mosaic().is_some() { cost::demosaic(self.args.method, pixels) } else { 0.0 };
        let develop = |backend: Backend<'_>| {
            encode::develop(frame, format, self.args, backend).map_err(with_advice)
        };
        let developed = self.context.run(work, |gpu| match gpu {
            #[cfg(feature = "gpu")]
            Some(gpu) => develop(Backend::Gpu(
                &*self.context.shared(gpu, twinpass_demosaic::Demosaicer::new)?,
            )),
            _ => develop(Backend::Cpu),
        });
        let developed = developed.with_context(|| format!("cannot develop {name}"))?;
        encode::write(output, &developed, frame, format, self.args)
    }
}

/// Adds the options that would help.
fn with_advice(error: raw::Error) -> anyhow::Error {
    let advice = match error {
        raw::Error::Unknown => "for a dump, give --cfa, --size and --packing",
        raw::Error::NeedsPattern => "to interpolate a one-channel picture, give --cfa",
        raw::Error::HasPattern => "leave out --cfa",
        raw::Error::SeveralFrames => "give -o a folder, or a name with ####",
        raw::Error::Ragged { .. } => "check --size, --packing and --stride",
        raw::Error::FloatRange => "give --white, or write EXR, FITS or --depth 32",
        other => return other.into(),
    };
    anyhow!("{error}; {advice}")
}
