//! The arguments, and errors in their terms.

use std::path::PathBuf;

use twinpass_align::{Error, Feature, Options};

use crate::exit::NoMatch;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass align shot1.png shot2.png shot3.png -o page.png
  twinpass align --unordered shots/*.png -o page.png --explain seams.png --json

Exit status 3: two frames do not overlap, fit in two places, or differ by rotation or perspective.")]
pub(crate) struct Args {
    /// The captures, in the order they were taken: PNG, JPEG, WebP, GIF, TIFF or PNM
    #[arg(required = true, value_name = "FRAME")]
    pub(super) frames: Vec<PathBuf>,
    /// The page: .png or .jpg
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// Print the page's size and each frame's place and confidence
    #[arg(long)]
    pub(super) json: bool,
    /// Find the order of the frames too
    #[arg(long)]
    pub(super) unordered: bool,
    /// Also draw the seams (red) and what was fixed (blue), floating (green) or changing (amber)
    #[arg(long, value_name = "OUT.png")]
    pub(super) explain: Option<PathBuf>,
    /// The way that the capture may move
    #[arg(long, value_enum, default_value = "auto")]
    direction: Direction,
    /// Rows in each strip that is searched for
    #[arg(long, value_name = "ROWS", default_value_t = Options::default().window_rows,
          value_parser = clap::value_parser!(u32).range(1..=i64::from(Options::MAX_WINDOW_ROWS)))]
    window: u32,
    /// What the strip search compares
    #[arg(long = "match", value_enum, value_name = "FEATURE", default_value = "edges")]
    feature: Compared,
    /// Pixels on every side of each frame that the match ignores
    #[arg(long, value_name = "PIXELS", default_value_t = 0)]
    input_crop: u32,
    /// Pixels on every side of each frame that are left out of the page
    #[arg(long, value_name = "PIXELS", default_value_t = 0)]
    pub(super) output_crop: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Direction {
    /// Any way
    #[value(alias = "sideways")]
    Auto,
    /// Straight up or down
    Vertical,
    /// Straight left or right
    Horizontal,
    /// Up or down, and never to the left
    Rightwards,
    /// Up or down, and never to the right
    Leftwards,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Compared {
    /// Luma gradients
    Edges,
    /// The mean of red, green and blue
    Intensity,
}

impl Args {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.direction = match self.direction {
            Direction::Auto => twinpass_align::Direction::Auto,
            Direction::Vertical => twinpass_align::Direction::Vertical,
            Direction::Horizontal => twinpass_align::Direction::Horizontal,
            Direction::Rightwards => twinpass_align::Direction::Rightwards,
            Direction::Leftwards => twinpass_align::Direction::Leftwards,
        };
        options.feature = match self.feature {
            Compared::Edges => Feature::Edges,
            Compared::Intensity => Feature::Intensity,
        };
        options.window_rows = self.window;
        options.input_crop = self.input_crop;
        options.output_crop = self.output_crop;
        options
    }

    /// Puts file names in place of the library's frame numbers.
    pub(super) fn name_frames(&self, error: anyhow::Error) -> anyhow::Error {
        let name = |index: usize| self.frames[index].display();
        let refusal = match error.downcast_ref() {
            Some(&Error::NoOverlap { first, second }) if self.unordered => {
                format!("no chain of overlapping frames joins {} and {}", name(first), name(second))
            }
            Some(&Error::NoOverlap { first, second }) => format!(
                "{} and {} do not overlap, or share too little to place them",
                name(first),
                name(second)
            ),
            Some(&Error::Ambiguous { first, second, shifts: [[x, y], [other_x, other_y]] }) => {
                format!(
                    "the match of {} and {} is ambiguous: shifts of {x},{y} and {other_x},{other_y} fit about equally well",
                    name(first),
                    name(second)
                )
            }
            Some(&Error::Distorted { first, second }) => format!(
                "{} and {} differ by rotation, zoom or perspective, which cannot be stitched",
                name(first),
                name(second)
            ),
            Some(&Error::FrameTooSmall { frame, .. }) => {
                return error.context(name(frame).to_string());
            }
            Some(&Error::CropLeavesGap { first, second }) => {
                return error.context(format!("{} and {}", name(first), name(second)));
            }
            _ => return error,
        };
        NoMatch(refusal).into()
    }
}
