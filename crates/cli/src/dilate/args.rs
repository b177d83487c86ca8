//! The arguments of `twinpass dilate`, and the library options that they stand for.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use twinpass_dilate::files::Wanted;
use twinpass_dilate::{Camera, Options, Rect, Rule, SkyFill};

use super::inputs::{Inputs, list, one_pixel};
use crate::exit::Usage;
use crate::input;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass dilate frame.exr -o dilated.exr --preview flow.png
  twinpass dilate --depth d.pfm --motion m.flo --depth-kind reversed -o out.flo
  twinpass dilate arnold.exr --depth-channel Z --motion-channels motionvector.R,motionvector.G -o out.exr
  twinpass dilate render/*.exr -o dilated/

With several frames, each output is a folder, or a name in which #### stands for the frame's number.")]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) inputs: Inputs,
    /// The dilated motion: .flo, or .exr with every other channel kept
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// Dilate the motion towards the next frame (Vector.Z and W) in an EXR output too
    #[arg(long, conflicts_with_all = ["depth", "camera", "motion_channels"])]
    pub(super) next_motion: bool,

    /// The rule
    #[arg(long, value_enum, default_value = "default", help_heading = "Rule")]
    preset: Preset,
    /// How far to look, in pixels [default: 1; 2 for bevy]
    #[arg(long, value_name = "R", help_heading = "Rule")]
    radius: Option<u32>,
    /// How much farther than its neighbour a pixel must be, in place of the default rule's slopes
    #[arg(long, value_name = "SHARE", help_heading = "Rule")]
    threshold: Option<f32>,
    /// Spread foreground motion up to 8 pixels into the sky [default: off; all for d4r]
    #[arg(long, value_enum, help_heading = "Rule")]
    sky: Option<Sky>,
    /// The clip planes behind standard or reversed depth, which make the threshold exact
    #[arg(long, value_name = "NEAR,FAR", value_parser = list::<f32, 2>, help_heading = "Rule")]
    clip_planes: Option<[f32; 2]>,

    /// Dilate this rectangle only, and copy the rest
    #[arg(long, value_name = "X,Y,W,H", value_parser = list::<u32, 4>, help_heading = "Layout")]
    viewport: Option<[u32; 4]>,
    /// Allow motion at display resolution over smaller depth
    #[arg(long, help_heading = "Layout")]
    upscale: bool,
    /// Where in its pixel each depth sample was taken, from the centre, with y down
    #[arg(long, value_name = "X,Y", value_parser = list::<f32, 2>, allow_hyphen_values = true)]
    #[arg(requires = "upscale", help_heading = "Layout")]
    jitter: Option<[f32; 2]>,
    /// Compute the sky's motion, from one JSON file a frame: {"current": M, "previous": M}, where
    /// each M is a view-projection as four columns of four numbers
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Layout")]
    pub(super) camera: Vec<PathBuf>,

    /// A picture of the flow in colour: before on the left, after on the right
    #[arg(long, value_name = "OUT.png", help_heading = "More outputs")]
    pub(super) preview: Option<PathBuf>,
    /// The depth of each pixel's source
    #[arg(long, value_name = "OUT.pfm", help_heading = "More outputs")]
    pub(super) depth_out: Option<PathBuf>,
    /// The offset from each pixel to its source
    #[arg(long, value_name = "OUT.flo", help_heading = "More outputs")]
    pub(super) offset_out: Option<PathBuf>,
    /// The longest motion in each tile, in pixels
    #[arg(long, value_name = "OUT.flo", help_heading = "More outputs")]
    pub(super) tile_max_out: Option<PathBuf>,
    /// The side of those tiles: 8, 16 or 32 [default: 16]
    #[arg(long, value_name = "PIXELS", requires = "tile_max_out", help_heading = "More outputs")]
    tile_size: Option<u32>,
    /// A mask that is white where a pixel was not visible in the previous frame
    #[arg(long, value_name = "OUT.png", help_heading = "More outputs")]
    pub(super) disocclusion_out: Option<PathBuf>,
    /// Not read, since the mask needs no earlier frame
    #[arg(long, value_name = "FILE", requires = "disocclusion_out", hide = true)]
    pub(super) previous_depth: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// Across any jump in depth that no slope explains
    Default,
    /// The d4r project's rule, bit for bit
    D4r,
    /// FidelityFX FSR2's rule, bit for bit
    Fsr2,
    /// Bevy's rule, bit for bit
    Bevy,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sky {
    /// No fill
    Off,
    /// From any foreground
    All,
    /// From wires and poles only
    Thin,
}

impl Args {
    /// The options that all frames share.
    pub(super) fn options(&self) -> anyhow::Result<Options> {
        let rule = match self.preset {
            Preset::Default => Rule::Default,
            Preset::D4r => Rule::D4r,
            Preset::Fsr2 => Rule::Fsr2,
            Preset::Bevy => Rule::Bevy,
        };
        if self.threshold.is_some() && rule != Rule::Default {
            bail!(Usage(
                "--threshold belongs to the default rule; the presets have their own".into()
            ));
        }
        let mut options = Options::preset(rule, self.inputs.depth_kind());
        options.radius = self.radius.unwrap_or(options.radius);
        options.threshold = self.threshold.unwrap_or(options.threshold);
        options.sky_fill = match self.sky {
            Some(Sky::Off) => SkyFill::Off,
            Some(Sky::All) => SkyFill::All,
            Some(Sky::Thin) => SkyFill::Thin,
            None => options.sky_fill,
        };
        options.sky_depth = self.inputs.sky_depth;
        options.clip_planes = self.clip_planes;
        options.upscale_jitter = self.upscale.then(|| self.jitter.unwrap_or_default());
        options.motion_encoding = self.inputs.motion_encoding()?;
        options.tile_size = self.tile_size.unwrap_or(options.tile_size);

        one_pixel()
            .dilate(&options, Wanted::default())
            .map_err(|error| Usage(error.to_string()))?;
        options.viewport = self.viewport.map(|[x, y, width, height]| Rect { x, y, width, height });
        Ok(options)
    }
}

pub(super) fn read_camera(path: &Path) -> anyhow::Result<Camera> {
    let bytes = input::read(path)?;
    let parse = || -> anyhow::Result<Camera> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let json: serde_json::Value = serde_json::from_slice(text)?;
        let matrix = |name: &str| {
            serde_json::from_value(json[name].clone())
                .with_context(|| format!("\"{name}\" must be four columns of four numbers"))
        };
        Ok(Camera { current: matrix("current")?, previous: matrix("previous")? })
    };
    parse().with_context(|| format!("cannot read a camera from {}", input::name(path)))
}
