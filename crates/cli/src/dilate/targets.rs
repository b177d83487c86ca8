//! The files that each frame is written to.

use std::io::Write;
use std::path::PathBuf;

use twinpass_dilate::Options;
use twinpass_dilate::files::{Dilated, Grid, write_flo, write_pfm};
use twinpass_picture::{Channels, Encoding, Format, Rows};

use super::args::Args;
use super::naming::{self, Name};
use super::preview;
use crate::output::{Output, Outputs};

pub(super) struct Targets {
    motion: Output,
    /// Whether the motion goes into an EXR file, and not a `.flo` file.
    pub(super) is_exr: bool,
    preview: Option<Output>,
    depth: Option<Output>,
    offset: Option<Output>,
    tile_max: Option<Output>,
    disocclusion: Option<Output>,
}

impl Targets {
    /// Names the outputs of each frame after its file, which holds its motion.
    pub(super) fn claim(
        args: &Args,
        frames: &[PathBuf],
        outputs: &mut Outputs,
    ) -> anyhow::Result<Vec<Self>> {
        let formats: &[_] =
            if args.inputs.frames.is_empty() { &["flo", "exr"] } else { &["exr", "flo"] };
        let claim_frame = |(index, frame): (usize, &PathBuf)| {
            let name = Name { frame, index, is_alone: frames.len() == 1 };
            let motion = outputs.claim(&name.resolve(&args.output, "", formats)?)?;
            let mut claim = |given: &Option<PathBuf>, tag, format| {
                given
                    .as_ref()
                    .map(|given| outputs.claim(&name.resolve(given, tag, &[format])?))
                    .transpose()
            };
            Ok(Self {
                is_exr: naming::format(&motion, formats) == "exr",
                motion,
                preview: claim(&args.preview, "", "png")?,
                depth: claim(&args.depth_out, ".depth", "pfm")?,
                offset: claim(&args.offset_out, ".offset", "flo")?,
                tile_max: claim(&args.tile_max_out, ".tile-max", "flo")?,
                disocclusion: claim(&args.disocclusion_out, ".disocclusion", "png")?,
            })
        };
        frames.iter().enumerate().map(claim_frame).collect()
    }

    /// Whether anything is written that has room for one layer only.
    pub(super) fn need_one_layer(&self) -> bool {
        let others = [&self.preview, &self.depth, &self.offset, &self.tile_max, &self.disocclusion];
        !self.is_exr || others.iter().any(|output| output.is_some())
    }

    /// Writes the motion, then the other outputs from a flow and its result. The motion replaces its
    /// file last, so that a failure of either leaves the other untouched.
    pub(super) fn write(
        &self,
        (before, result): (&Grid<[f32; 2]>, &Dilated),
        options: &Options,
        write_motion: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let to_pixels = options.motion_encoding.to_pixels(before.size);
        self.motion.write_before(
            |file| write_motion(file),
            || self.write_extras(before, result, to_pixels),
        )
    }

    fn write_extras(
        &self,
        before: &Grid<[f32; 2]>,
        result: &Dilated,
        to_pixels: [f32; 2],
    ) -> anyhow::Result<()> {
        if let Some(output) = &self.preview {
            preview::write(output, [before, &result.motion], to_pixels)?;
        }
        if let Some((output, depth)) = self.depth.as_ref().zip(result.depth.as_ref()) {
            output.write(|file| Ok(write_pfm(file, depth)?))?;
        }
        if let Some((output, offset)) = self.offset.as_ref().zip(result.offset.as_ref()) {
            let values = offset.values.iter().map(|offset| offset.map(f32::from)).collect();
            output.write(|file| Ok(write_flo(file, &Grid { size: offset.size, values })?))?;
        }
        if let Some((output, tile_max)) = self.tile_max.as_ref().zip(result.tile_max.as_ref()) {
            output.write(|file| Ok(write_flo(file, tile_max)?))?;
        }
        if let Some((output, mask)) = self.disocclusion.as_ref().zip(result.disocclusion.as_ref()) {
            let pixels: Vec<_> = mask.values.iter().map(|&value| (value * 255.0) as u8).collect();
            let rows = Rows::new(mask.size[0], mask.size[1], Channels::Grey, &pixels)?;
            output.write_picture(Format::Png, &rows, &Encoding::default())?;
        }
        Ok(())
    }
}
