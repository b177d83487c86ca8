use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use twinpass_picture::{Channels, Content, Encoding, Rows};

use super::{Format, PictureError, Tags, explain};
use crate::{Layout, Page, Placement, Sample};

/// Which frame is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameName {
    /// Its file.
    pub path: Arc<Path>,
    /// Its number, from 0, if the file holds several.
    pub number: Option<usize>,
}

impl fmt::Display for FrameName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(f, "frame {number} of {}", self.path.display()),
            None => self.path.display().fmt(f),
        }
    }
}

/// Something that a user should be told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// Neighbouring frames have no place on the page.
    LeftOut {
        /// Their indices in [`Stitched::frames`].
        frames: Range<usize>,
        /// The first and the last of them.
        ends: [FrameName; 2],
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::LeftOut { frames, ends: [first, last] } = self;
        match (frames.len(), first.number.filter(|_| first.path == last.path)) {
            (1, _) => write!(f, "{first} does not show the page, and was left out"),
            (count, Some(number)) => write!(
                f,
                "frames {number} to {} of {} do not show the page, and were left out",
                number + count - 1,
                first.path.display()
            ),
            _ => write!(f, "{first} to {last} do not show the page, and were left out"),
        }
    }
}

/// A page with the samples that its files have.
#[derive(Clone, Debug)]
pub enum Pixels {
    /// No file has more than 8 bits.
    Eight(Page<u8>),
    /// Some file has. Its values are kept as they are, also where they use only 10 or 12 bits.
    Sixteen(Page<u16>),
}

macro_rules! with_page {
    ($pixels:expr, $page:ident => $body:expr) => {
        match $pixels {
            Pixels::Eight($page) => $body,
            Pixels::Sixteen($page) => $body,
        }
    };
}

/// The page, its colour tags, and where each frame lies on it.
#[derive(Clone, Debug)]
pub struct Stitched {
    pixels: Pixels,
    /// For each of the page's placements, its frame.
    placed: Vec<usize>,
    names: Arc<[FrameName]>,
    tags: Tags,
    has_colour: bool,
    has_alpha: bool,
}

impl Stitched {
    pub(super) fn new(
        pixels: Pixels,
        placed: Vec<usize>,
        names: Arc<[FrameName]>,
        tags: Tags,
        [has_colour, has_alpha]: [bool; 2],
    ) -> Self {
        Self { pixels, placed, names, tags, has_colour, has_alpha }
    }

    /// The page's width in pixels.
    pub fn width(&self) -> u32 {
        with_page!(&self.pixels, page => page.width())
    }

    /// The page's height in pixels.
    pub fn height(&self) -> u32 {
        with_page!(&self.pixels, page => page.height())
    }

    /// The page itself.
    pub fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// The colour space and the density of the first file that has colour. Frames in another space
    /// were converted.
    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    /// Whether every file is grey.
    pub fn is_grey(&self) -> bool {
        !self.has_colour
    }

    /// Each frame's place, in the order given. Correct it, and give it back as
    /// [`Settings::layout`](super::Settings::layout) to paint the page again.
    pub fn layout(&self) -> Layout {
        let mut frames = vec![None; self.names.len()];
        with_page!(&self.pixels, page => {
            self.placed.iter().zip(page.placements()).for_each(|(&i, place)| frames[i] = Some(place));
        });
        Layout { frames }
    }

    /// Each frame in the order given, with its place unless it was left out.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = (&FrameName, Option<Placement>)> {
        self.names.iter().zip(self.layout().frames)
    }

    /// The frames that were left out.
    pub fn warnings(&self) -> Vec<Warning> {
        let layout = self.layout();
        let left_out: Vec<_> =
            (0..self.names.len()).filter(|&i| layout.frames[i].is_none()).collect();
        let warning = |run: &[usize]| {
            let ends = [run[0], run[run.len() - 1]];
            Warning::LeftOut {
                frames: ends[0]..ends[1] + 1,
                ends: ends.map(|i| self.names[i].clone()),
            }
        };
        left_out.chunk_by(|a, b| a + 1 == *b).map(warning).collect()
    }

    /// All pixels in 8 bits with straight alpha, in the colour space of [`Stitched::tags`].
    pub fn to_rgba8(&self) -> Vec<[u8; 4]> {
        match &self.pixels {
            Pixels::Eight(page) => page.to_vec(),
            Pixels::Sixteen(page) => {
                let narrow = |v: u16| ((u32::from(v) + 128) / 257) as u8;
                page.to_vec().into_iter().map(|pixel| pixel.map(narrow)).collect()
            }
        }
    }

    /// Writes the page with its tags. It is grey if every file is, and has an alpha channel if part
    /// of it is not opaque.
    pub fn write(&self, out: impl Write, format: Format) -> Result<(), PictureError> {
        let (rows, content) = with_page!(&self.pixels, page => (self.rows(page), content(page)));
        let encoding = Encoding { content, ..self.tags.clone().into() };
        twinpass_picture::write(out, format, &rows, &encoding)
    }

    /// Writes a PNG of the page with its [marks](Page::marks): seams in red, and what was fixed in
    /// blue, floating in green, changing in amber and matching in violet.
    pub fn write_explanation(&self, out: impl Write) -> Result<(), PictureError> {
        let (rows, content) =
            with_page!(&self.pixels, page => (explain::rows(page), content(page)));
        twinpass_picture::write(
            out,
            Format::Png,
            &rows,
            &Encoding { content, ..Encoding::default() },
        )
    }

    fn rows<'a, T: Sample + twinpass_picture::Sample>(&self, page: &'a Page<T>) -> Rows<'a> {
        let is_opaque = page.is_filled() && (!self.has_alpha || is_opaque(page));
        match (self.has_colour, is_opaque) {
            (false, true) => channels::<T, 1>(page, Channels::Grey),
            (false, false) => channels::<T, 2>(page, Channels::GreyAlpha),
            (true, true) => channels::<T, 3>(page, Channels::Rgb),
            (true, false) => channels::<T, 4>(page, Channels::Rgba),
        }
    }
}

/// The page's rows with the `N` channels of `kind`.
fn channels<T: Sample + twinpass_picture::Sample, const N: usize>(
    page: &Page<T>,
    kind: Channels,
) -> Rows<'_> {
    Rows::from_fn(page.width(), page.height(), kind, move |y, out: &mut [T]| {
        let row = page.row(y);
        dispatch!(Level::new(), _simd => {
            for (out, pixel) in out.as_chunks_mut::<N>().0.iter_mut().zip(&row) {
                *out = std::array::from_fn(|c| pixel[if N == 2 { 3 * c } else { c }]);
            }
        });
    })
}

fn is_opaque<T: Sample>(page: &Page<T>) -> bool {
    let is_opaque = |y| page.row(y).iter().fold(true, |all, pixel| all & (pixel[3] == T::MAX));
    (0..page.height()).into_par_iter().all(is_opaque)
}

/// Text, if most pixels of a sample of rows are the same as their neighbour.
fn content<T: Sample>(page: &Page<T>) -> Content {
    const ROWS: u32 = 32;
    let flat = |y| page.row(y).windows(2).filter(|pair| pair[0] == pair[1]).count();
    let flat: usize = (0..ROWS).map(|i| flat(page.height() * i / ROWS)).sum();
    if 2 * flat > ROWS as usize * page.width() as usize { Content::Text } else { Content::Tones }
}
