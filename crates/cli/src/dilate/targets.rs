//! The files that each frame is written to.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use png::{BitDepth, ColorType};
use twinpass_dilate::Options;
use twinpass_formats::flow::{Grid, flo, pfm};

use super::args::Args;
use super::frame::Dilated;
use super::preview;
use crate::exit::Usage;
use crate::output::{Output, Outputs, extension};
use crate::png_writer;

pub(super) struct Targets {
    pub(super) motion: Output,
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
        let formats: &[_] = if args.frames.is_empty() { &["flo"] } else { &["exr", "flo"] };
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
        self.motion.extension() != "exr" || others.iter().any(|output| output.is_some())
    }

    /// Writes the motion, then the other outputs from a flow and its result. The motion replaces its
    /// file last, so that a failure of either leaves the other untouched.
    pub(super) fn write(
        &self,
        dilated: Option<(&Grid<[f32; 2]>, &Dilated)>,
        options: &Options,
        write_motion: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.motion.write(|file| {
            write_motion(file)?;
            file.flush()?;
            dilated.map_or(Ok(()), |(before, result)| {
                self.write_extras(before, result, options.motion_encoding.to_pixels(before.size))
            })
        })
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
            output.write(|file| Ok(pfm::write(file, depth)?))?;
        }
        if let Some((output, offset)) = self.offset.as_ref().zip(result.offset.as_ref()) {
            let values = offset.values.iter().map(|offset| offset.map(f32::from)).collect();
            write_flo(output, &Grid { size: offset.size, values })?;
        }
        if let Some((output, tile_max)) = self.tile_max.as_ref().zip(result.tile_max.as_ref()) {
            write_flo(output, tile_max)?;
        }
        if let Some(output) = &self.disocclusion {
            // A sequence's first frame has no history at all.
            let pixels = match &result.disocclusion {
                Some(mask) => mask.values.iter().map(|&value| (value * 255.0) as u8).collect(),
                None => vec![u8::MAX; before.values.len()],
            };
            let [width, height] = before.size;
            png_writer::write(
                output,
                png_writer::header(width, height, ColorType::Grayscale, BitDepth::Eight),
                &pixels,
            )?;
        }
        Ok(())
    }
}

/// The folders that claiming the outputs could create, the deepest first.
pub(super) fn missing_folders(args: &Args) -> Vec<&Path> {
    let others = [
        &args.preview,
        &args.depth_out,
        &args.offset_out,
        &args.tile_max_out,
        &args.disocclusion_out,
    ];
    let outputs = others.into_iter().flatten().chain([&args.output]);
    let mut folders: Vec<_> =
        outputs.flat_map(|path| path.ancestors()).filter(|path| !path.exists()).collect();
    folders.sort_by(|a, b| b.cmp(a));
    folders
}

fn write_flo(output: &Output, flow: &Grid<[f32; 2]>) -> anyhow::Result<()> {
    output.write(|file| Ok(flo::write(file, flow)?))
}

/// What a frame's outputs are named after.
struct Name<'a> {
    frame: &'a Path,
    index: usize,
    is_alone: bool,
}

impl Name<'_> {
    /// The file that `given` means for this frame. In a folder it has the frame's name, `tag` and
    /// the first of `formats`.
    fn resolve(&self, given: &Path, tag: &str, formats: &[&str]) -> anyhow::Result<PathBuf> {
        let stem = self.frame.file_stem().unwrap_or_default();
        let ends_like_a_folder = given.to_string_lossy().ends_with(std::path::is_separator);
        if given.is_dir() || ends_like_a_folder || (!self.is_alone && given.extension().is_none()) {
            std::fs::create_dir_all(given)
                .with_context(|| format!("cannot create {}", given.display()))?;
            let mut name = stem.to_owned();
            name.push(format!("{tag}.{}", formats[0]));
            return Ok(given.join(name));
        }
        if !formats.contains(&extension(given).as_str()) {
            bail!(Usage(format!("{} must end in .{}", given.display(), formats.join(" or ."))));
        }
        let name = given.file_name().unwrap_or_default().to_string_lossy();
        let Some(start) = name.find("##").or_else(|| name.find('#').filter(|_| !self.is_alone))
        else {
            if self.is_alone {
                return Ok(given.to_owned());
            }
            bail!(Usage(format!(
                "with several frames, {} must be a folder or hold ####",
                given.display()
            )));
        };
        let after = name[start..].trim_start_matches('#');
        let digits = name.len() - start - after.len();
        // The last number in the frame's name, or else its place in the list.
        let stem = stem.to_string_lossy();
        let number = stem.rsplit(|c: char| !c.is_ascii_digit()).find_map(|run| run.parse().ok());
        let number: usize = number.unwrap_or(self.index + 1);
        Ok(given.with_file_name(format!("{}{number:0digits$}{after}", &name[..start])))
    }
}
