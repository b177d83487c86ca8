//! `twinpass dilate`.

mod args;
mod demo;
mod inputs;
mod naming;
mod preview;
mod targets;

use anyhow::{Context as _, bail};
use twinpass_dilate::files::{Dilated, Frame, Grid, Wanted, write_flo};
use twinpass_dilate::{Dilator, Options};

pub(crate) use self::args::Args;
pub(crate) use self::demo::demo;
use self::inputs::{Shot, advise};
use self::targets::Targets;
use crate::backend::Context;
use crate::batch::Batch;
use crate::exit::Usage;
use crate::output::Outputs;

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    let others = [
        &args.preview,
        &args.depth_out,
        &args.offset_out,
        &args.tile_max_out,
        &args.disocclusion_out,
    ];
    let outputs = others.into_iter().flatten().chain([&args.output]);
    naming::without_leftovers(outputs, || run_frames(args, context))
}

fn run_frames(args: &Args, context: &Context) -> anyhow::Result<()> {
    let options = args.options()?;
    let frames = args.inputs.motion_files(("--camera", &args.camera))?;
    if args.disocclusion_out.is_some() && args.previous_depth.is_none() && frames.len() == 1 {
        bail!(Usage("--disocclusion-out needs --previous-depth or several frames".into()));
    }
    let inputs = [frames, &args.inputs.depth, &args.camera].into_iter().flatten();
    let targets =
        Targets::claim(args, frames, &mut Outputs::new(inputs.chain(&args.previous_depth)))?;
    if args.next_motion && targets.iter().any(|targets| targets.motion.extension() != "exr") {
        bail!(Usage("--next-motion needs an EXR output".into()));
    }
    let read_previous = |path: &std::path::PathBuf| {
        let depth = inputs::decode(path)?.depth(&args.inputs.channels());
        depth.map_err(advise).with_context(|| path.display().to_string())
    };
    let previous = args.previous_depth.as_ref().map(read_previous).transpose()?;

    // The twin costs less than the transfers to a device, however many frames there are.
    let dilator = context.gpu(0.0)?.map(Dilator::new).transpose()?;
    let batch = Batch::new(frames.len());
    let mut sequence = Sequence { args, options, dilator, batch: &batch, previous };
    for (index, targets) in targets.iter().enumerate() {
        batch.done(sequence.process(index, targets));
    }
    batch.finish()
}

/// Takes frames in order, since each one's disocclusion may need the depth of the one before.
struct Sequence<'a> {
    args: &'a Args,
    options: Options,
    dilator: Option<Dilator>,
    batch: &'a Batch,
    previous: Option<Grid<f32>>,
}

impl Sequence<'_> {
    fn process(&mut self, index: usize, targets: &Targets) -> anyhow::Result<()> {
        // After a frame that fails, the next has no history.
        let previous = self.previous.take();
        self.options.sky_camera =
            self.args.camera.get(index).map(|path| args::read_camera(path)).transpose()?;
        let mut shot = self.args.inputs.open(index, &self.args.inputs.channels())?;
        let (frame, result) =
            self.dilate_layers(&mut shot, previous.as_ref(), targets).context(shot.name)?;
        targets.write((&frame.motion, &result), &self.options, |file| {
            Ok(match targets.motion.extension().as_str() {
                "exr" => shot.motion.write_exr(file),
                _ => write_flo(file, &result.motion),
            }?)
        })?;
        self.previous = self.args.disocclusion_out.is_some().then_some(frame.depth);
        Ok(())
    }

    /// Replaces the motion of each layer, and returns the last one with its result.
    fn dilate_layers(
        &self,
        shot: &mut Shot,
        previous: Option<&Grid<f32>>,
        targets: &Targets,
    ) -> anyhow::Result<(Frame, Dilated)> {
        if targets.need_one_layer() {
            shot.require_one_layer()?;
        }
        let mut wanted = Wanted::default();
        wanted.depth = self.args.depth_out.is_some();
        wanted.offset = self.args.offset_out.is_some();
        wanted.tile_max = self.args.tile_max_out.is_some();
        (wanted.disocclusion, wanted.previous_depth) = (previous.is_some(), previous);
        let mut last = None;
        for mut layer in shot.layers.clone() {
            for is_next in [true, false].into_iter().skip((!self.args.next_motion).into()) {
                layer.next_motion = is_next;
                let frame = shot.frame(&layer)?;
                let result = dilate(self.dilator.as_ref(), &frame, &self.options, wanted)?;
                if targets.motion.extension() == "exr" {
                    shot.motion.set_motion(&layer, &result.motion)?;
                }
                for warning in result.warnings.iter().filter(|_| !is_next) {
                    self.batch.warn(format_args!("{}: {warning}", shot.name));
                }
                last = Some((frame, result));
            }
        }
        last.context("it has no layer")
    }
}

fn dilate(
    dilator: Option<&Dilator>,
    frame: &Frame,
    options: &Options,
    wanted: Wanted<'_>,
) -> anyhow::Result<Dilated> {
    match dilator {
        Some(dilator) => twinpass_gpu_core::block_on(frame.dilate_on(dilator, options, wanted)),
        None => frame.dilate(options, wanted),
    }
    .map_err(advise)
}
