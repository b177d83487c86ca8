//! `twinpass dilate`, and `twinpass blur`, which reads the same files.

mod args;
pub(crate) mod blur;
mod demo;
mod inputs;
mod naming;
mod preview;
mod targets;

use anyhow::{Context as _, bail};
use twinpass_dilate::Options;
use twinpass_dilate::files::{Dilated, Frame, Wanted, write_flo};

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
    let inputs = [frames, &args.inputs.depth, &args.camera].into_iter().flatten();
    let targets =
        Targets::claim(args, frames, &mut Outputs::new(inputs.chain(&args.previous_depth)))?;
    if args.next_motion && targets.iter().any(|targets| !targets.is_exr) {
        bail!(Usage("--next-motion needs an EXR output".into()));
    }
    context.check()?;
    let batch = Batch::new(frames.len());
    let mut job = Job { args, options, context, batch: &batch };
    for (index, targets) in targets.iter().enumerate() {
        batch.done(job.process(index, targets));
    }
    batch.finish()
}

struct Job<'a> {
    args: &'a Args,
    options: Options,
    context: &'a Context,
    batch: &'a Batch,
}

impl Job<'_> {
    fn process(&mut self, index: usize, targets: &Targets) -> anyhow::Result<()> {
        self.options.sky_camera =
            self.args.camera.get(index).map(|path| args::read_camera(path)).transpose()?;
        let mut shot = self.args.inputs.open(index, &self.args.inputs.channels())?;
        let (frame, result) = self.dilate_layers(&mut shot, targets).context(shot.name)?;
        targets.write((&frame.motion, &result), &self.options, |file| match targets.is_exr {
            true => Ok(shot.motion.write_exr(file)?),
            false => Ok(write_flo(file, &result.motion)?),
        })
    }

    /// Replaces the motion of each layer, and returns the last one with its result.
    fn dilate_layers(
        &self,
        shot: &mut Shot,
        targets: &Targets,
    ) -> anyhow::Result<(Frame, Dilated)> {
        if targets.need_one_layer() {
            shot.require_one_layer()?;
        }
        let mut wanted = Wanted::default();
        wanted.depth = self.args.depth_out.is_some();
        wanted.offset = self.args.offset_out.is_some();
        wanted.tile_max = self.args.tile_max_out.is_some();
        wanted.disocclusion = self.args.disocclusion_out.is_some();
        let mut last = None;
        for mut layer in shot.layers.clone() {
            for is_next in [true, false].into_iter().skip((!self.args.next_motion).into()) {
                layer.next_motion = is_next;
                let frame = shot.frame(&layer)?;
                let result =
                    self.dilate(&frame, if is_next { Wanted::default() } else { wanted })?;
                if targets.is_exr {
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

    fn dilate(&self, frame: &Frame, wanted: Wanted) -> anyhow::Result<Dilated> {
        // The twin costs less than the transfers to a device, however many frames there are.
        self.context.run(0.0, |gpu| {
            let result = match gpu {
                #[cfg(feature = "gpu")]
                Some(gpu) => {
                    let dilator = self.context.shared(gpu, twinpass_dilate::Dilator::new)?;
                    twinpass_gpu_core::block_on(frame.dilate_on(&dilator, &self.options, wanted))
                }
                _ => frame.dilate(&self.options, wanted),
            };
            result.map_err(advise)
        })
    }
}
