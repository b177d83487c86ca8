//! `twinpass blur`.

use std::path::PathBuf;

use anyhow::{Context as _, bail};
use twinpass_dilate::BlurOptions;
use twinpass_dilate::files::{Blurred, Frame, Grid, Passes, write_colour_pfm};
use twinpass_picture::{Channels, Encoding, Format, LinearToSrgb, Rows, Tags};

use super::inputs::{self, Inputs, Shot, advise};
use super::naming::{self, Name};
use crate::backend::Context;
use crate::batch::Batch;
use crate::exit::Usage;
use crate::output::{Output, Outputs};
use crate::{cost, input};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass blur frame.exr -o blurred.exr
  twinpass blur --color c.pfm --depth d.pfm --motion m.flo --depth-kind reversed -o out.pfm
  twinpass blur render/*.exr --shutter 1 -o blurred/

With several frames, the output is a folder, or a name in which #### stands for the frame's number.")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Each frame's colour in linear light, if its multilayer file does not hold it: PFM, EXR or .npy
    #[arg(long = "color", alias = "colour", value_name = "C.pfm", num_args = 1..)]
    #[arg(required_unless_present = "frames")]
    colour: Vec<PathBuf>,
    /// The blurred colour: .exr with every other channel kept, .pfm, or .png in sRGB
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How long the shutter is open, as a share of the frame interval; 0.5 is 180 degrees
    #[arg(long, value_name = "SHARE", default_value_t = 0.5, allow_negative_numbers = true)]
    shutter: f32,
    /// The full names of the colour's channels in an EXR file [default: Combined, or R,G,B,A]
    #[arg(long = "color-channels", alias = "colour-channels", value_name = "R,G,B[,A]")]
    #[arg(value_delimiter = ',', help_heading = "Inputs")]
    colour_channels: Option<Vec<String>>,
}

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    naming::without_leftovers([&args.output].into_iter(), || run_frames(args, context))
}

fn run_frames(args: &Args, context: &Context) -> anyhow::Result<()> {
    let mut options = BlurOptions::new(args.inputs.depth_kind());
    (options.shutter, options.sky_depth) = (args.shutter, args.inputs.sky_depth);
    options.motion_encoding = args.inputs.motion_encoding()?;
    if let Err(error) = inputs::one_pixel().blur(&Grid::filled([1; 2], [0.0; 4]), &options) {
        bail!(Usage(error.to_string()));
    }
    let motions = args.inputs.motion_files(("--color", &args.colour))?;
    let frames = if args.colour.is_empty() { motions } else { &args.colour };
    let mut outputs =
        Outputs::new([motions, &args.inputs.depth, &args.colour].into_iter().flatten());
    let claim = |(index, frame): (usize, &PathBuf)| {
        let is_pfm = !args.colour.is_empty() && crate::output::extension(frame) != "exr";
        let formats = if is_pfm { ["pfm", "exr", "png"] } else { ["exr", "pfm", "png"] };
        let name = Name { frame, index, is_alone: frames.len() == 1 };
        let output = outputs.claim(&name.resolve(&args.output, "", &formats)?)?;
        Ok((naming::format(&output, &formats), output))
    };
    let targets = frames.iter().enumerate().map(claim).collect::<anyhow::Result<Vec<_>>>()?;

    context.check()?;
    let batch = Batch::new(frames.len());
    let job = Job { args, options, context, batch: &batch, frames: frames.len() };
    for (index, (format, output)) in targets.iter().enumerate() {
        batch.done(job.process(index, format, output));
    }
    batch.finish()
}

struct Job<'a> {
    args: &'a Args,
    options: BlurOptions,
    context: &'a Context,
    batch: &'a Batch,
    frames: usize,
}

impl Job<'_> {
    fn process(&self, index: usize, format: &str, output: &Output) -> anyhow::Result<()> {
        let mut channels = self.args.inputs.channels();
        channels.colour.clone_from(&self.args.colour_channels);
        let mut shot = self.args.inputs.open(index, &channels)?;
        let mut file = None;
        if let Some(path) = self.args.colour.get(index) {
            shot.name = format!("{} with {}", input::name(path), shot.name);
            file = Some(inputs::decode(path)?);
        }
        let colour = self
            .blur_layers(&mut shot, file.as_mut(), format == "exr")
            .context(shot.name.clone())?;
        let file = file.unwrap_or(shot.motion);
        match format {
            "exr" => output.write(|out| Ok(file.write_exr(out)?)),
            "pfm" => output.write(|out| Ok(write_colour_pfm(out, &colour)?)),
            _ => {
                let to_srgb = LinearToSrgb::new(file.chromaticities())
                    .with_context(|| format!("{}: its chromaticities are invalid", shot.name))?;
                let colour = file.displayed(&shot.layers[0], colour).context(shot.name)?;
                write_png(output, &colour, to_srgb)
            }
        }
    }

    /// Blurs the colour of each layer, which is in `file` or else beside the motion, and returns
    /// the last. `in_place` writes it back there.
    fn blur_layers(
        &self,
        shot: &mut Shot,
        mut file: Option<&mut Passes>,
        in_place: bool,
    ) -> anyhow::Result<Grid<[f32; 4]>> {
        if !in_place || file.is_some() || self.args.colour_channels.is_some() {
            shot.require_one_layer()?;
        }
        let mut last = None;
        for layer in shot.layers.clone() {
            let frame = shot.frame(&layer)?;
            let file = file.as_deref_mut().unwrap_or(&mut shot.motion);
            let blurred = self.blur(&frame, &frame.colour_in(file, &layer).map_err(advise)?)?;
            if in_place {
                file.set_colour(&layer, &blurred.colour)?;
            }
            blurred
                .warnings
                .iter()
                .for_each(|warning| self.batch.warn(format_args!("{}: {warning}", shot.name)));
            last = Some(blurred.colour);
        }
        last.context("it has no layer")
    }

    fn blur(&self, frame: &Frame, colour: &Grid<[f32; 4]>) -> anyhow::Result<Blurred> {
        self.context.run(cost::blur(colour.size) * self.frames as f64, |gpu| {
            let result = match gpu {
                #[cfg(feature = "gpu")]
                Some(gpu) => {
                    let blurrer = self.context.shared(gpu, twinpass_dilate::Blurrer::new)?;
                    twinpass_gpu_core::block_on(frame.blur_on(&blurrer, colour, &self.options))
                }
                _ => frame.blur(colour, &self.options),
            };
            result.map_err(advise)
        })
    }
}

/// Over black, as a renderer's premultiplied colour is meant to be seen.
fn write_png(
    output: &Output,
    colour: &Grid<[f32; 4]>,
    to_srgb: LinearToSrgb,
) -> anyhow::Result<()> {
    let (plane, [width, height]) = (colour.plane()?, colour.size);
    let rows = Rows::from_fn::<u8>(width, height, Channels::Rgb, move |y, row| {
        for (out, &[r, g, b, _]) in row.as_chunks_mut().0.iter_mut().zip(plane.row(y)) {
            *out = to_srgb.codes([r, g, b]);
        }
    });
    output.write_picture(
        Format::Png,
        &rows,
        &Encoding { tags: Tags::srgb(), ..Encoding::default() },
    )
}
