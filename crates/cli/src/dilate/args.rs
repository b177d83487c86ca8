//! The arguments of `twinpass dilate`, and the library options that they stand for.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, bail};
use twinpass_dilate::{
    Camera, DepthKind, MotionUnits, Options, Plane, PlaneMut, Rect, Rule, SkyFill,
};

use crate::exit::Usage;
use crate::picture::read_file;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass dilate frame.exr -o dilated.exr --preview flow.png
  twinpass dilate --depth d.pfm --motion m.flo --depth-kind reversed -o out.flo
  twinpass dilate render/*.exr -o dilated/

With several frames, each output is a folder, or a name in which #### stands for the frame's number.")]
pub(crate) struct Args {
    /// Blender multilayer EXR files with the Depth and Vector passes
    #[arg(value_name = "FRAME.exr", required_unless_present = "depth", conflicts_with_all = ["depth", "motion"])]
    pub(super) frames: Vec<PathBuf>,
    /// Depth maps, in place of EXR files
    #[arg(long, value_name = "D.pfm", num_args = 1.., requires_all = ["motion", "depth_kind"])]
    pub(super) depth: Vec<PathBuf>,
    /// The motion of each depth map: pixels, y down, towards the previous frame
    #[arg(long, value_name = "M.flo", num_args = 1.., requires = "depth")]
    pub(super) motion: Vec<PathBuf>,
    /// The dilated motion: .flo, or .exr with every other channel kept
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// What depth means; linear by default in an EXR file
    #[arg(long, value_enum, value_name = "KIND")]
    depth_kind: Option<Kind>,
    /// The view layer; by default, every layer that has both passes
    #[arg(long, value_name = "NAME", conflicts_with = "depth")]
    pub(super) layer: Option<String>,
    /// Dilate the motion towards the next frame (Vector.Z and W) in an EXR output too
    #[arg(long, conflicts_with_all = ["depth", "camera"])]
    pub(super) next_motion: bool,

    /// The rule
    #[arg(long, value_enum, default_value = "default", help_heading = "Rule")]
    preset: Preset,
    /// How far to look, in pixels [default: 1; 2 for bevy]
    #[arg(long, value_name = "R", help_heading = "Rule")]
    radius: Option<u32>,
    /// How much farther than its neighbour a pixel must be, under the default rule [default: 0.1]
    #[arg(long, value_name = "SHARE", help_heading = "Rule")]
    threshold: Option<f32>,
    /// Spread foreground motion up to 8 pixels into the sky [default: off; all for d4r]
    #[arg(long, value_enum, help_heading = "Rule")]
    sky: Option<Sky>,
    /// The depth value at which the sky begins
    #[arg(long, value_name = "DEPTH", help_heading = "Rule")]
    sky_depth: Option<f32>,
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
    /// The unit of a .flo file's motion [default: pixels]
    #[arg(
        long,
        value_enum,
        value_name = "UNITS",
        conflicts_with = "frames",
        help_heading = "Layout"
    )]
    motion_units: Option<Units>,
    /// A .flo file's motion points from the previous frame to this one
    #[arg(long, conflicts_with = "frames", help_heading = "Layout")]
    forward: bool,
    /// A .flo file's y runs the other way
    #[arg(long, conflicts_with = "frames", help_heading = "Layout")]
    flip_y: bool,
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
    /// The frame before the first, for that mask: EXR or PFM, as the frames are
    #[arg(long, value_name = "FILE", requires = "disocclusion_out", help_heading = "More outputs")]
    pub(super) previous_depth: Option<PathBuf>,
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
enum Preset {
    /// The nearest surface, if it is clearly in front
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Units {
    /// y down
    Pixels,
    /// The image is 1 across, y down
    Uv,
    /// The image is 2 across, y up
    Ndc,
}

fn list<T: FromStr, const N: usize>(text: &str) -> Result<[T; N], String> {
    let numbers: Option<Vec<T>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| format!("expected {N} numbers with commas between them"))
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
        let kind = match self.depth_kind {
            Some(Kind::Standard) => DepthKind::Standard,
            Some(Kind::Reversed) => DepthKind::Reversed,
            Some(Kind::Linear) | None => DepthKind::Linear,
        };
        if self.threshold.is_some() && rule != Rule::Default {
            bail!(Usage(
                "--threshold belongs to the default rule; the presets have their own".into()
            ));
        }
        let mut options = Options::preset(rule, kind);
        options.radius = self.radius.unwrap_or(options.radius);
        options.threshold = self.threshold.unwrap_or(options.threshold);
        options.sky_fill = match self.sky {
            Some(Sky::Off) => SkyFill::Off,
            Some(Sky::All) => SkyFill::All,
            Some(Sky::Thin) => SkyFill::Thin,
            None => options.sky_fill,
        };
        options.sky_depth = self.sky_depth;
        options.clip_planes = self.clip_planes;
        options.upscale_jitter = self.upscale.then(|| self.jitter.unwrap_or_default());
        options.motion_encoding.units = match self.motion_units {
            Some(Units::Pixels) | None => MotionUnits::Pixels,
            Some(Units::Uv) => MotionUnits::Uv,
            Some(Units::Ndc) => MotionUnits::Ndc,
        };
        options.motion_encoding.forward = self.forward;
        options.motion_encoding.flip_y = self.flip_y;
        options.tile_size = self.tile_size.unwrap_or(options.tile_size);
        options.copy_padding = true;

        // What fails on a single pixel is the fault of an option, and not of any file.
        let (depth, motion) = (Plane::new(&[0.5], 1, 1)?, Plane::new(&[[0.0f32; 2]], 1, 1)?);
        twinpass_dilate::dilate(depth, motion, PlaneMut::new(&mut [[0.0; 2]], 1, 1)?, &options)
            .map_err(|error| Usage(error.to_string()))?;
        options.viewport = self.viewport.map(|[x, y, width, height]| Rect { x, y, width, height });
        Ok(options)
    }
}

pub(super) fn read_camera(path: &Path) -> anyhow::Result<Camera> {
    let bytes = read_file(path)?;
    let parse = || -> anyhow::Result<Camera> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let json: serde_json::Value = serde_json::from_slice(text)?;
        let matrix = |name: &str| {
            serde_json::from_value(json[name].clone())
                .with_context(|| format!("\"{name}\" must be four columns of four numbers"))
        };
        Ok(Camera { current: matrix("current")?, previous: matrix("previous")? })
    };
    parse().with_context(|| format!("cannot read a camera from {}", path.display()))
}
