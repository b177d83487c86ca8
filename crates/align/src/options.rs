use crate::geometry::Rect;
use crate::{Error, MAX_PAGE_SIDE};

/// The way that a capture may move from one frame to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// Any way.
    #[default]
    Auto,
    /// Straight up or down.
    Vertical,
    /// Straight left or right.
    Horizontal,
    /// Up or down, and never to the left.
    Rightwards,
    /// Up or down, and never to the right.
    Leftwards,
    /// Straight down, or not at all.
    Down,
    /// Straight up, or not at all.
    Up,
}

impl Direction {
    /// Whether the second frame may lie at this position in the first.
    pub(crate) fn allows(self, [x, y]: [i32; 2]) -> bool {
        match self {
            Self::Auto => true,
            Self::Vertical => x == 0,
            Self::Horizontal => y == 0,
            Self::Rightwards => x >= 0,
            Self::Leftwards => x <= 0,
            Self::Down => x == 0 && y >= 0,
            Self::Up => x == 0 && y <= 0,
        }
    }
}

/// What a strip search compares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// Luma gradients, which do not depend on the exposure's offset.
    #[default]
    Edges,
    /// The mean of red, green and blue.
    Intensity,
}

/// Settings of the matcher and the painter. The defaults suit any capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Limits the placements that are considered, which can settle a tie.
    pub direction: Direction,
    /// Rows that each patch of the vertical search spans, from 1 to [`Options::MAX_WINDOW_ROWS`].
    pub window_rows: u32,
    /// What the vertical search compares. Shifts are always verified on luma.
    pub feature: Feature,
    /// Pixels on every side of each frame that the match ignores.
    pub input_crop: u32,
    /// Pixels on every side of each frame that are left out of the page.
    pub output_crop: u32,
    /// The part of each frame that scrolls. By default it is found.
    pub region: Option<twinpass_gpu_core::Rect>,
    /// Whether frames that differ in exposure are brought to the first one's, as by default. Frames
    /// that match pixel for pixel are never changed.
    pub match_exposure: bool,
    /// The longest side that the page may have, such as a file format's limit. A frame that passes
    /// it is refused, and unordered frames are refused before any is painted. It counts up to
    /// [`MAX_PAGE_SIDE`], the default.
    pub max_page_side: u32,
}

impl Options {
    /// The most rows that a strip may have.
    pub const MAX_WINDOW_ROWS: u32 = 256;

    pub(crate) fn validate(&self) -> Result<(), Error> {
        if !(1..=Self::MAX_WINDOW_ROWS).contains(&self.window_rows) {
            return Err(Error::BadWindow { rows: self.window_rows, max: Self::MAX_WINDOW_ROWS });
        }
        Ok(())
    }

    /// Fails if a page with these bounds is too large.
    pub(crate) fn check_page(&self, bounds: Rect) -> Result<(), Error> {
        let [width, height] = bounds.size().map(|side| side as u32);
        if width.max(height) > self.max_page_side.min(MAX_PAGE_SIDE) {
            return Err(Error::PageTooLarge { width, height });
        }
        Ok(())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            direction: Direction::Auto,
            window_rows: 8,
            feature: Feature::Edges,
            input_crop: 0,
            output_crop: 0,
            region: None,
            match_exposure: true,
            max_page_side: MAX_PAGE_SIDE,
        }
    }
}
