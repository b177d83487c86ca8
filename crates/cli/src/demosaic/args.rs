//! The arguments of `twinpass demosaic`.

use std::path::PathBuf;

use anyhow::bail;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use twinpass_demosaic::raw::{self, Dump, Settings};
use twinpass_demosaic::{Cfa, Method, Noise};

use super::format::{Depth, Format};
use crate::exit::Usage;
use crate::input;

const COLOUR: &str = "Levels and colour";
const SENSOR: &str = "Mosaics that are no camera raw";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass demosaic IMG_0001.CR2 -o picture.png
  twinpass demosaic shoot/ -o denoised/ --format dng --method best
  twinpass demosaic light.fits -o rgb.fits
  twinpass demosaic sensor.pgm --cfa GRBG -o rgb.tiff
  twinpass demosaic - --cfa SRGGB10 --size 1920x1080 --packing raw10 -o f####.png < video.raw")]
pub(crate) struct Args {
    /// Camera raws, FITS files or folders of them; with --cfa, one-channel PGM, PNG or TIFF files, or dumps
    #[arg(required = true, value_name = "IN")]
    pub(super) inputs: Vec<PathBuf>,
    /// A .png, .tiff, .ppm, .jpg, .exr, .dng or .fits file; for several inputs or frames, a folder or a name with ####
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// How to interpolate: three classic methods, and three networks of rising size
    #[arg(short, long, default_value_t, value_parser = method_parser())]
    pub(super) method: Method,
    /// `auto` (the file's profile, else an estimate), `off`, or the variance SHOT*v+READ of a sample v in 0..1
    #[arg(long, value_name = "auto|off|SHOT,READ", default_value = "auto", value_parser = parse_noise)]
    noise: NoiseChoice,
    /// Repair isolated hot pixels [default: in camera raws only]
    #[arg(long, overrides_with = "no_hot_pixels")]
    hot_pixels: bool,
    /// Leave hot pixels as they are
    #[arg(long)]
    no_hot_pixels: bool,
    /// Keep the sensor's whole active area, not just the crop that the camera asks for
    #[arg(long, conflicts_with = "cfa")]
    no_crop: bool,
    /// The output format [default: by OUT's extension; png in a folder or for -]
    #[arg(long, value_enum)]
    pub(super) format: Option<Format>,
    /// Bits per channel [default: 16 for TIFF, EXR and DNG, 32 for FITS, else 8; if not developed, the input's]
    #[arg(long, value_enum)]
    pub(super) depth: Option<Depth>,
    /// JPEG quality
    #[arg(long, default_value_t = 92, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub(super) quality: u8,

    /// The black level, in the input's codes. Alone with --cfa, it is not taken off the output
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_level, help_heading = COLOUR)]
    black: Option<f32>,
    /// The white level, in the input's codes. With --cfa, black to white then fills the output's range
    #[arg(long, value_name = "N", value_parser = parse_level, help_heading = COLOUR)]
    white: Option<f32>,
    /// Multipliers in place of a raw's own. Any other mosaic is then developed to sRGB
    #[arg(long, value_name = "R,G,B", value_parser = parse_gains, help_heading = COLOUR)]
    white_balance: Option<[f32; 3]>,
    /// Brighten or darken a developed picture by this many stops
    #[arg(long, value_name = "EV", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(value_parser = parse_stops, help_heading = COLOUR)]
    exposure: f32,
    /// The primaries of a developed picture
    #[arg(long, value_enum, default_value_t, help_heading = COLOUR)]
    pub(super) primaries: Primaries,

    /// The filter pattern: 4 or 36 letters row by row, xtrans, or a name such as BayerRG8, SRGGB10 or bayer_rggb8
    #[arg(long, value_name = "PATTERN", help_heading = SENSOR)]
    pub(super) cfa: Option<Cfa>,
    /// The size of a frame, in a dump that has no header
    #[arg(long, value_name = "WxH", requires_all = ["cfa", "packing"], value_parser = parse_size, help_heading = SENSOR)]
    size: Option<[u32; 2]>,
    /// How a dump's samples are stored
    #[arg(long, value_enum, help_heading = SENSOR)]
    packing: Option<Packing>,
    /// The bytes from one row of a dump to the next [default: no padding]
    #[arg(long, value_name = "BYTES", help_heading = SENSOR)]
    stride: Option<u64>,
}

impl Args {
    pub(super) fn settings(&self) -> anyhow::Result<Settings> {
        if let Some(cfa) = self.cfa.filter(|cfa| self.method == Method::Ahd && cfa.period() != 2) {
            bail!(Usage(format!("ahd needs a Bayer mosaic, and {cfa} is X-Trans")));
        }
        let develops = self.cfa.is_none() || self.white_balance.is_some();
        if !develops && (self.exposure != 0.0 || self.primaries != Primaries::Srgb) {
            bail!(Usage("with --cfa, --exposure and --primaries need --white-balance".to_owned()));
        }
        if let Some((black, white)) =
            self.black.zip(self.white).filter(|(black, white)| black >= white)
        {
            bail!(Usage(format!("--black {black} is not below --white {white}")));
        }
        let mut settings = Settings::default();
        match self.size.zip(self.packing) {
            Some(([width, height], packing)) => {
                settings.dump.insert(Dump::new(width, height, packing.into())).stride_bytes =
                    self.stride;
            }
            None if self.packing.is_some() || self.stride.is_some() => {
                bail!("cannot read {}: a dump needs --size", input::name(&self.inputs[0]));
            }
            None => {}
        }
        (settings.method, settings.noise, settings.cfa) = (self.method, self.noise.0, self.cfa);
        (settings.black, settings.white, settings.white_balance) =
            (self.black, self.white, self.white_balance);
        (settings.exposure, settings.primaries) = (self.exposure, self.primaries.into());
        settings.hot_pixels = (self.hot_pixels || self.no_hot_pixels).then_some(self.hot_pixels);
        settings.crop = !self.no_crop;
        Ok(settings)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Primaries {
    /// sRGB's, which are also Rec. 709's
    #[default]
    Srgb,
    /// Display P3's, for recent phones and laptops
    #[value(alias = "p3")]
    DisplayP3,
    /// Rec. 2020's, which hold nearly every surface colour
    Rec2020,
    /// The camera's own, white-balanced; needs EXR, FITS or --depth 32
    Camera,
}

impl From<Primaries> for twinpass_demosaic::Primaries {
    fn from(primaries: Primaries) -> Self {
        match primaries {
            Primaries::Srgb => Self::Srgb,
            Primaries::DisplayP3 => Self::DisplayP3,
            Primaries::Rec2020 => Self::Rec2020,
            Primaries::Camera => Self::Camera,
        }
    }
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Packing {
    /// One byte each
    U8,
    /// Two bytes each, the low one first
    U16le,
    /// Two bytes each, the high one first
    U16be,
    /// MIPI RAW10: four samples in five bytes
    Raw10,
    /// MIPI RAW12: two samples in three bytes
    Raw12,
}

impl From<Packing> for raw::Packing {
    fn from(packing: Packing) -> Self {
        match packing {
            Packing::U8 => Self::U8,
            Packing::U16le => Self::U16Le,
            Packing::U16be => Self::U16Be,
            Packing::Raw10 => Self::Raw10,
            Packing::Raw12 => Self::Raw12,
        }
    }
}

/// `None` is `auto`.
#[derive(Clone, Copy, Debug)]
struct NoiseChoice(Option<Noise>);

fn method_parser() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.iter().map(|method| method.name()))
        .try_map(|name| name.parse())
}

fn parse_noise(text: &str) -> Result<NoiseChoice, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|value| (0.0..=1e6).contains(value));
    let pair = |(shot, read)| Some(NoiseChoice(Some(Noise::new(number(shot)?, number(read)?))));
    match text {
        "auto" => Ok(NoiseChoice(None)),
        "off" => Ok(NoiseChoice(Some(Noise::NONE))),
        _ => text
            .split_once(',')
            .and_then(pair)
            .ok_or("expected auto, off, or two variances such as 4e-4,4e-6"),
    }
}

fn parse_stops(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|stops: &f32| stops.abs() <= 16.0)
        .ok_or("expected a number from -16 to 16")
}

fn parse_level(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|level: &f32| level.is_finite()).ok_or("expected a number")
}

fn parse_gains(text: &str) -> Result<[f32; 3], &'static str> {
    let gain =
        |text: &str| text.trim().parse().ok().filter(|gain: &f32| gain.is_finite() && *gain > 0.0);
    let gains: Option<Vec<f32>> = text.split(',').map(gain).collect();
    gains
        .and_then(|gains| gains.try_into().ok())
        .ok_or("expected three positive numbers such as 2.1,1,1.6")
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected a width and a height such as 1920x1080")
}
