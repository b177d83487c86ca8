//! The input files and how to read them, which `dilate` and `blur` share.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, anyhow, bail};
use twinpass_dilate::files::{Channels, Error, Frame, Grid, Passes};
use twinpass_dilate::{DepthKind, MotionEncoding, MotionUnits};

use crate::exit::Usage;
use crate::input;

#[derive(clap::Args)]
pub(super) struct Inputs {
    /// Multilayer EXR files with Blender's Depth and Vector passes, or with named channels
    #[arg(value_name = "FRAME.exr", required_unless_present = "depth", conflicts_with_all = ["depth", "motion"])]
    pub frames: Vec<PathBuf>,
    /// Depth maps, in place of multilayer files: PFM, EXR, .npy or .dpt
    #[arg(long, value_name = "D.pfm", num_args = 1.., requires_all = ["motion", "depth_kind"])]
    pub depth: Vec<PathBuf>,
    /// The motion of each depth map, in pixels with y down, towards the previous frame: .flo, EXR,
    /// .npy or PFM
    #[arg(long, value_name = "M.flo", num_args = 1.., requires = "depth")]
    motion: Vec<PathBuf>,
    /// What depth means; linear by default in a multilayer file
    #[arg(long, value_enum, value_name = "KIND", help_heading = "Inputs")]
    depth_kind: Option<Kind>,
    /// The depth value at which the sky begins; with linear depth, 0 says that 0 is the background
    #[arg(long, value_name = "DEPTH", help_heading = "Inputs")]
    pub sky_depth: Option<f32>,
    /// The view layer; by default, every layer that has both passes
    #[arg(long, value_name = "NAME", help_heading = "Inputs")]
    layer: Option<String>,
    /// The full name of the depth channel in an EXR file
    #[arg(long, value_name = "NAME", help_heading = "Inputs")]
    depth_channel: Option<String>,
    /// The full names of the motion's channels in an EXR file, which are read as a .flo file is
    #[arg(long, value_name = "X,Y", value_parser = list::<String, 2>, help_heading = "Inputs")]
    motion_channels: Option<[String; 2]>,
    /// The unit of the motion [default: pixels]
    #[arg(long, value_enum, value_name = "UNITS", help_heading = "Inputs")]
    motion_units: Option<Units>,
    /// The motion points from the previous frame to this one
    #[arg(long, help_heading = "Inputs")]
    forward: bool,
    /// The motion's y runs the other way
    #[arg(long, help_heading = "Inputs")]
    flip_y: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// 0 near, 1 far
    Standard,
    /// 1 near, 0 far
    Reversed,
    /// Distance from the camera
    Linear,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Units {
    /// y down
    Pixels,
    /// The image is 1 across, y down
    Uv,
    /// The image is 2 across, y up
    Ndc,
}

pub(super) fn list<T: FromStr, const N: usize>(text: &str) -> Result<[T; N], String> {
    let values: Option<Vec<T>> = text.split(',').map(|value| value.trim().parse().ok()).collect();
    let values = values.and_then(|values| values.try_into().ok());
    values.ok_or_else(|| format!("expected {N} values with commas between them"))
}

impl Inputs {
    pub(super) fn depth_kind(&self) -> DepthKind {
        match self.depth_kind {
            Some(Kind::Standard) => DepthKind::Standard,
            Some(Kind::Reversed) => DepthKind::Reversed,
            Some(Kind::Linear) | None => DepthKind::Linear,
        }
    }

    pub(super) fn motion_encoding(&self) -> anyhow::Result<MotionEncoding> {
        let mut encoding = MotionEncoding::default();
        encoding.units = match self.motion_units {
            Some(Units::Pixels) | None => MotionUnits::Pixels,
            Some(Units::Uv) => MotionUnits::Uv,
            Some(Units::Ndc) => MotionUnits::Ndc,
        };
        (encoding.forward, encoding.flip_y) = (self.forward, self.flip_y);
        let is_blenders = !self.frames.is_empty() && self.motion_channels.is_none();
        if is_blenders && encoding != MotionEncoding::default() {
            bail!(Usage(
                "--motion-units, --forward and --flip-y need --motion or --motion-channels".into()
            ));
        }
        Ok(encoding)
    }

    pub(super) fn channels(&self) -> Channels {
        let mut channels = Channels::default();
        channels.layer.clone_from(&self.layer);
        channels.depth.clone_from(&self.depth_channel);
        channels.motion.clone_from(&self.motion_channels);
        channels
    }

    /// The file that holds each frame's motion. Fails unless each of `others` has one for it too.
    pub(super) fn motion_files(&self, others: (&str, &[PathBuf])) -> anyhow::Result<&[PathBuf]> {
        let frames = if self.frames.is_empty() { &self.motion } else { &self.frames };
        for (option, files) in [("--depth", &self.depth[..]), others] {
            if !files.is_empty() && files.len() != frames.len() {
                bail!(Usage(format!(
                    "{option} has {} files for {} frames",
                    files.len(),
                    frames.len()
                )));
            }
        }
        Ok(frames)
    }

    pub(super) fn open(&self, index: usize, channels: &Channels) -> anyhow::Result<Shot> {
        if let Some(path) = self.frames.get(index) {
            let (motion, name) = (decode(path)?, input::name(path).to_string());
            let layers = motion.layers(channels).map_err(advise).context(name.clone())?;
            return Ok(Shot { name, depth: None, motion, layers });
        }
        let (depth, motion) = (&self.depth[index], &self.motion[index]);
        Ok(Shot {
            name: format!("{} with {}", input::name(motion), input::name(depth)),
            depth: Some(decode(depth)?),
            motion: decode(motion)?,
            layers: vec![channels.clone()],
        })
    }
}

/// The decoded files of one frame.
pub(super) struct Shot {
    /// What messages call it.
    pub name: String,
    /// If the motion's file does not hold it.
    depth: Option<Passes>,
    pub motion: Passes,
    pub layers: Vec<Channels>,
}

impl Shot {
    pub(super) fn frame(&self, layer: &Channels) -> anyhow::Result<Frame> {
        Frame::join(self.depth.as_ref().unwrap_or(&self.motion), &self.motion, layer)
            .map_err(advise)
    }

    /// For outputs that have room for one layer only.
    pub(super) fn require_one_layer(&self) -> anyhow::Result<()> {
        if self.layers.len() == 1 {
            return Ok(());
        }
        Err(advise(Error::SeveralLayers(
            self.layers.iter().flat_map(|layer| layer.layer.clone()).collect(),
        )))
    }
}

/// What fails on this frame is the fault of an option, and not of any file.
pub(super) fn one_pixel() -> Frame {
    Frame::new(Grid::filled([1; 2], 0.5), Grid::filled([1; 2], [0.0; 2]))
}

pub(super) fn decode(path: &Path) -> anyhow::Result<Passes> {
    Passes::decode(&input::read(path)?)
        .with_context(|| format!("cannot decode {}", input::name(path)))
}

/// Adds the options that answer an error.
pub(super) fn advise(error: Error) -> anyhow::Error {
    match error {
        Error::SeveralLayers(_) => anyhow!("{error} with --layer"),
        Error::NoChannel { .. } => anyhow!("{error} (--help lists the options that name channels)"),
        Error::InvalidDepth { .. } => anyhow!("{error} (see --depth-kind and --sky-depth)"),
        Error::KnownEncoding => anyhow!("{error} (see --motion-channels)"),
        _ => error.into(),
    }
}
