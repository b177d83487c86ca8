//! What a search is asked and what it answers, on either backend.

use std::ops::RangeInclusive;

use twinpass_gpu_core::Plane;

use crate::frame::check_size;
use crate::{Error, Feature};

/// The bit that marks a pixel of [`Picture::Values`] as invalid, such as transparent padding.
pub const INVALID: u16 = 0x100;

/// An input of the search.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Picture<'a> {
    /// A value in each low byte, and optionally [`INVALID`]. Higher bits are ignored.
    Values(Plane<'a, u16>),
    /// Colours, invalid where alpha is 0. [`Feature::Intensity`] is `(r + g + b) / 3`.
    /// [`Feature::Edges`] is `(|x| + |y|) / 8` of the Sobel gradient, with the border repeated, of
    /// the luma `(77 r + 150 g + 29 b) / 256`. All divisions round down.
    Rgba(Plane<'a, [u8; 4]>, Feature),
}

/// The candidates to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    /// Rows that are compared.
    pub window: u32,
    /// Anchors run from 0 to `anchor_count - 1`.
    pub anchor_count: u32,
    /// The lowest offset.
    pub offset_start: i32,
    /// Offsets run from `offset_start` to `offset_start + offset_count - 1`.
    pub offset_count: u32,
}

/// The winning candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Best {
    /// Its score.
    pub score: u64,
    /// `anchor * offset_count + (offset - offset_start)`.
    pub index: u64,
    /// Its row in the first picture.
    pub anchor: u32,
    /// Its column in the first picture.
    pub offset: i32,
}

/// A score, an anchor and an offset, which order as the tie rule does.
pub(crate) type Candidate = (u64, u32, i32);

/// A checked search.
pub(crate) struct Plan {
    pub(crate) search: Search,
    #[cfg(feature = "gpu")]
    pub(crate) widths: [u32; 2],
    /// The offsets that can differ in score: past both widths, nothing changes any more.
    pub(crate) offsets: RangeInclusive<i32>,
}

impl Plan {
    pub(crate) fn new(sizes: [[u32; 2]; 2], search: Search) -> Result<Self, Error> {
        let Search { window, anchor_count: anchors, offset_start, offset_count: offsets } = search;
        if window == 0 || anchors == 0 || offsets == 0 {
            return Err(Error::NoCandidates { window, anchors, offsets });
        }
        let needs =
            [("first", u64::from(anchors - 1) + u64::from(window)), ("second", window.into())];
        for ((picture, rows), [width, height]) in needs.into_iter().zip(sizes) {
            check_size(width, height)?;
            if width == 0 || rows > height.into() {
                return Err(Error::StripOutside { picture, rows, width, height });
            }
        }
        let widths = sizes.map(|[width, _]| width);
        let (reach, last) =
            (i64::from(widths[0].max(widths[1])), i64::from(offset_start) + i64::from(offsets) - 1);
        let [start, end] = [offset_start.into(), last].map(|v| v.clamp(-reach, reach) as i32);
        Ok(Self {
            search,
            #[cfg(feature = "gpu")]
            widths,
            offsets: start..=end,
        })
    }

    /// The offset to try first. Captures mostly scroll straight, so it gives the tightest bound.
    pub(crate) fn straight_offset(&self) -> i32 {
        0.clamp(*self.offsets.start(), *self.offsets.end())
    }
}

impl Best {
    pub(crate) fn new((score, anchor, offset): Candidate, search: Search) -> Self {
        let index = u64::from(anchor) * u64::from(search.offset_count)
            + u64::from(offset.abs_diff(search.offset_start));
        Self { score, index, anchor, offset }
    }
}

impl Picture<'_> {
    pub(crate) fn size(&self) -> [u32; 2] {
        match self {
            Self::Values(plane) => plane.size(),
            Self::Rgba(plane, _) => plane.size(),
        }
    }
}
