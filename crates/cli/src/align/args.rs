//! The arguments.

use std::path::PathBuf;

use twinpass_align::files::Settings;
use twinpass_align::{Feature, Options, Rect};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  twinpass align shot1.png shot2.png shot3.png -o page.png
  twinpass align recording.mp4 -o page.png
  twinpass align --unordered shots/*.png -o page.png --explain seams.png --json

Exit status 3: two frames do not overlap, fit in two places, or differ by scale or rotation.")]
pub(crate) struct Args {
    /// Screenshots in the order they were taken, or a recording: a video (needs ffmpeg), an
    /// animated GIF, PNG or WebP, a TIFF of several pages, or a folder
    #[arg(required = true, value_name = "FRAME")]
    pub(super) frames: Vec<PathBuf>,
    /// The page: .png, .jpg, .tif or .webp
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// Print the page's size and each frame's place and confidence
    #[arg(long)]
    pub(super) json: bool,
    /// Find the order of the frames too
    #[arg(long)]
    unordered: bool,
    /// If part of the page is missing, write the pieces as OUT-1, OUT-2 and so on
    #[arg(long, conflicts_with = "unordered")]
    pub(super) partial: bool,
    /// Paint the frames where a corrected report of --json puts them, and match nothing
    #[arg(long, value_name = "REPORT.json", conflicts_with_all = ["unordered", "partial"])]
    pub(super) layout: Option<PathBuf>,
    /// Also draw the seams (red) and what was fixed (blue), floating (green) or changing (amber).
    /// For a refused pair, draw both frames and what fits (violet)
    #[arg(long, value_name = "OUT.png")]
    pub(super) explain: Option<PathBuf>,
    /// The way that the capture may move
    #[arg(long, value_enum, default_value = "auto")]
    direction: Direction,
    /// The part of each frame that scrolls, if it should not be found
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect)]
    region: Option<Rect>,
    /// A part of each frame to leave out, such as a recorder's controls; may be repeated
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect)]
    ignore: Vec<Rect>,
    /// Keep each frame's own exposure
    #[arg(long)]
    keep_exposure: bool,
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
    output_crop: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Direction {
    /// Any way
    #[value(alias = "sideways")]
    Auto,
    /// Straight up or down
    Vertical,
    /// Straight down
    Down,
    /// Straight up
    Up,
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
    pub(super) fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.unordered, settings.partial) = (self.unordered, self.partial);
        settings.ignored.clone_from(&self.ignore);
        let options = &mut settings.options;
        options.direction = match self.direction {
            Direction::Auto => twinpass_align::Direction::Auto,
            Direction::Vertical => twinpass_align::Direction::Vertical,
            Direction::Down => twinpass_align::Direction::Down,
            Direction::Up => twinpass_align::Direction::Up,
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
        options.region = self.region;
        options.match_exposure = !self.keep_exposure;
        settings
    }
}

fn rect(text: &str) -> Result<Rect, String> {
    let numbers: Result<Vec<u32>, _> =
        text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, width @ 1..=u32::MAX, height @ 1..=u32::MAX]) => {
            Ok(Rect::new(x, y, width, height))
        }
        _ => Err(
            "expected the left edge, the top edge, the width and the height, such as 0,80,600,400"
                .into(),
        ),
    }
}
