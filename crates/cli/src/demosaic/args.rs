//! The arguments of `twinpass demosaic`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use twinpass_demosaic::{Cfa, Method, Noise};

use super::encode::Format;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass demosaic IMG_0001.CR2 -o picture.png
  twinpass demosaic shoot/ -o developed/ --format jpeg --method best
  twinpass demosaic sensor.pgm --cfa GRBG -o rgb.tiff")]
pub(crate) struct Args {
    /// Camera raw files or folders of them; with --cfa, one-channel PGM, PNG or TIFF files
    #[arg(required = true, value_name = "IN")]
    pub(super) inputs: Vec<PathBuf>,
    /// A .png, .tiff, .ppm, .jpg or .exr file; for several inputs, a folder
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// How to interpolate: three classic methods, and three networks of rising size
    #[arg(short, long, default_value_t, value_parser = method_parser())]
    pub(super) method: Method,
    /// Only interpolate, with no colour processing: the filter pattern as 4 or 36 letters, row by row
    #[arg(long, value_name = "PATTERN")]
    pub(super) cfa: Option<Cfa>,
    /// `auto` (the file's profile, else an estimate), `off`, or the variance SHOT*v+READ of a sample v in 0..1
    #[arg(long, value_name = "auto|off|SHOT,READ", default_value = "auto", value_parser = parse_noise)]
    pub(super) noise: NoiseChoice,
    /// The output format [default: by OUT's extension; png in a folder]
    #[arg(long, value_enum)]
    pub(super) format: Option<Format>,
    /// Bits per channel [default: 16 for TIFF and EXR, else 8; with --cfa, the input's]
    #[arg(long, value_enum)]
    pub(super) depth: Option<Depth>,
    /// Brighten or darken by this many stops
    #[arg(long, value_name = "EV", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(conflicts_with = "cfa", value_parser = parse_stops)]
    pub(super) exposure: f32,
    /// The primaries of linear output
    #[arg(long, value_enum, default_value_t, conflicts_with = "cfa")]
    pub(super) primaries: Primaries,
    /// Keep the sensor's whole active area, not just the crop that the camera asks for
    #[arg(long, conflicts_with = "cfa")]
    pub(super) no_crop: bool,
    /// JPEG quality
    #[arg(long, default_value_t = 92, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub(super) quality: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Depth {
    /// Any format but EXR
    #[value(name = "8")]
    Eight,
    /// Any format but JPEG; in EXR, linear half floats
    #[value(name = "16")]
    Sixteen,
    /// Linear floats, in TIFF or EXR
    #[value(name = "32")]
    Float,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Primaries {
    /// sRGB's, which are also Rec. 709's
    #[default]
    Srgb,
    /// The camera's own, white-balanced; needs EXR or --depth 32
    Camera,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum NoiseChoice {
    Auto,
    Given(Noise),
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.iter().map(|method| method.name()))
        .try_map(|name| name.parse())
}

fn parse_noise(text: &str) -> Result<NoiseChoice, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|value| (0.0..=1e6).contains(value));
    let pair = |(shot, read)| Some(NoiseChoice::Given(Noise::new(number(shot)?, number(read)?)));
    match text {
        "auto" => Ok(NoiseChoice::Auto),
        "off" => Ok(NoiseChoice::Given(Noise::NONE)),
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
