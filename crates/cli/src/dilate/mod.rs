//! `twinpass dilate`.

mod args;
mod demo;
mod frame;
mod preview;
mod targets;

use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use twinpass_dilate::{DepthKind, Dilator, Options, Rule};
use twinpass_formats::flow::blender::{Exr, Layer};
use twinpass_formats::flow::{Grid, flo, pfm};

pub(crate) use self::args::Args;
pub(crate) use self::demo::demo;
use self::frame::{Dilated, Wanted};
use self::targets::Targets;
use crate::backend::Context;
use crate::batch::Batch;
use crate::exit::Usage;
use crate::output::Outputs;
use crate::picture::read_file;

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let new_folders = targets::missing_folders(args);
    run_frames(args, context).inspect_err(|_| {
        // Only an empty folder can be removed, so the frames that were written stay.
        new_folders.iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
    })
}

fn run_frames(args: &Args, context: &Context) -> anyhow::Result<()> {
    let options = args.options()?;
    let frames = if args.frames.is_empty() { &args.motion } else { &args.frames };
    for (option, files) in [("--depth", &args.depth), ("--camera", &args.camera)] {
        if !files.is_empty() && files.len() != frames.len() {
            bail!(Usage(format!("{option} has {} files for {} frames", files.len(), frames.len())));
        }
    }
    if args.disocclusion_out.is_some() && args.previous_depth.is_none() && frames.len() == 1 {
        bail!(Usage("--disocclusion-out needs --previous-depth or several frames".into()));
    }
    let inputs =
        [frames, &args.depth, &args.camera].into_iter().flatten().chain(&args.previous_depth);
    let targets = Targets::claim(args, frames, &mut Outputs::new(inputs))?;
    if args.next_motion && targets.iter().any(|targets| targets.motion.extension() != "exr") {
        bail!(Usage("--next-motion needs an EXR output".into()));
    }

    // The twin costs less than the transfers to a device, however many frames there are.
    let dilator = context.gpu(0.0)?.map(Dilator::new).transpose()?;
    let mut sequence = Sequence { args, options, dilator, previous: None };
    if let Some(path) = &args.previous_depth {
        sequence.previous = Some(sequence.read_previous_depth(path)?);
    }
    let batch = Batch::new(frames.len());
    for (index, targets) in targets.iter().enumerate() {
        batch.done(sequence.process(index, targets));
    }
    batch.finish()
}

/// Takes frames in order, since each one's disocclusion needs the depth of the one before.
struct Sequence<'a> {
    args: &'a Args,
    options: Options,
    dilator: Option<Dilator>,
    previous: Option<Grid<f32>>,
}

impl Sequence<'_> {
    fn read_previous_depth(&self, path: &Path) -> anyhow::Result<Grid<f32>> {
        if self.args.frames.is_empty() {
            return read(path, pfm::parse);
        }
        let exr = read(path, Exr::decode)?;
        let depth = self.layers(&exr, true).and_then(|layers| exr.depth(&layers[0]));
        depth.with_context(|| path.display().to_string())
    }

    fn layers(&self, exr: &Exr, need_one: bool) -> anyhow::Result<Vec<Layer>> {
        let layers = exr.layers(self.args.layer.as_deref())?;
        let names: Vec<_> = layers.iter().map(|layer| &layer.name).collect();
        ensure!(!need_one || layers.len() == 1, "pick one of the layers {names:?} with --layer");
        Ok(layers)
    }

    fn process(&mut self, index: usize, targets: &Targets) -> anyhow::Result<()> {
        // After a frame that fails, the next has no history.
        let previous = self.previous.take();
        let mut options = self.options.clone();
        options.sky_camera =
            self.args.camera.get(index).map(|path| args::read_camera(path)).transpose()?;
        if let Some(path) = self.args.frames.get(index) {
            let exr = read(path, Exr::decode)?;
            let done = self.process_exr(exr, previous.as_ref(), &options, targets);
            return done.with_context(|| path.display().to_string());
        }
        let (depth_path, motion_path) = (&self.args.depth[index], &self.args.motion[index]);
        let (depth, motion) = (read(depth_path, pfm::parse)?, read(motion_path, flo::parse)?);
        let result = self
            .dilate(depth, &motion, previous.as_ref(), &options)
            .with_context(|| format!("{} with {}", motion_path.display(), depth_path.display()))?;
        targets
            .write(Some((&motion, &result)), &options, |file| Ok(flo::write(file, &result.motion)?))
    }

    fn process_exr(
        &mut self,
        mut exr: Exr,
        previous: Option<&Grid<f32>>,
        options: &Options,
        targets: &Targets,
    ) -> anyhow::Result<()> {
        let mut last = None;
        for layer in self.layers(&exr, targets.need_one_layer())? {
            let mut options = options.clone();
            if options.depth_kind == DepthKind::Linear {
                options.sky_depth = options.sky_depth.or(exr.sky_depth(&layer));
            }
            let depth = exr.depth(&layer)?;
            if self.args.next_motion {
                let channels = layer.to_next.context("the Vector pass has no Z and W channels")?;
                let (dilator, motion) = (self.dilator.as_ref(), exr.motion(channels)?);
                let result = frame::dilate(dilator, &depth, &motion, Wanted::default(), &options)?;
                exr.set_motion(channels, &result.motion);
            }
            let motion = exr.motion(layer.to_previous)?;
            let result = self.dilate(depth, &motion, previous, &options)?;
            exr.set_motion(layer.to_previous, &result.motion);
            last = Some((motion, result));
        }
        let last = last.as_ref().map(|(motion, result)| (motion, result));
        targets.write(last, options, |file| match last {
            Some((_, result)) if targets.motion.extension() == "flo" => {
                Ok(flo::write(file, &result.motion)?)
            }
            _ => exr.write(file),
        })
    }

    fn dilate(
        &mut self,
        depth: Grid<f32>,
        motion: &Grid<[f32; 2]>,
        previous: Option<&Grid<f32>>,
        options: &Options,
    ) -> anyhow::Result<Dilated> {
        // The default rule would call all of it invalid, and change nothing.
        let looks_linear = options.rule == Rule::Default
            && options.depth_kind != DepthKind::Linear
            && !depth.values.iter().any(|depth| (0.0..=1.0).contains(depth))
            && depth.values.iter().any(|&depth| depth > 1.0 && depth.is_finite());
        ensure!(!looks_linear, "no depth lies from 0 to 1; is it --depth-kind linear?");
        let wanted = Wanted {
            depth: self.args.depth_out.is_some(),
            offset: self.args.offset_out.is_some(),
            tile_max: self.args.tile_max_out.is_some(),
            previous,
        };
        let result = frame::dilate(self.dilator.as_ref(), &depth, motion, wanted, options)?;
        self.previous = self.args.disocclusion_out.is_some().then_some(depth);
        Ok(result)
    }
}

fn read<T, E: Into<anyhow::Error>>(
    path: &Path,
    parse: fn(&[u8]) -> Result<T, E>,
) -> anyhow::Result<T> {
    let _span = tracing::info_span!("read").entered();
    parse(&read_file(path)?)
        .map_err(Into::into)
        .with_context(|| format!("cannot decode {}", path.display()))
}
