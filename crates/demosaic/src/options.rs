//! What a caller can choose.

use std::fmt;
use std::str::FromStr;

use crate::cfa::Layout;
use crate::{Development, Error, Noise, Rect, Warp};

/// How the two missing colours of each site are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The mean of each colour's samples in the 3×3 window. Soft, with coloured fringes.
    Bilinear,
    /// Adaptive homogeneity-directed interpolation (Hirakawa and Parks, 2005). Bayer only.
    Ahd,
    /// Fitted directional filters and gated chroma smoothing, after FlashRaw.
    EdgeAware,
    /// The smallest network, for video and previews.
    Fast,
    /// The middle network.
    #[default]
    Balanced,
    /// The largest network.
    Best,
}

impl Method {
    /// Every method, from the plainest to the best.
    pub const ALL: &[Self] =
        &[Self::Bilinear, Self::Ahd, Self::EdgeAware, Self::Fast, Self::Balanced, Self::Best];

    /// The name that it prints as and parses from.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bilinear => "bilinear",
            Self::Ahd => "ahd",
            Self::EdgeAware => "edge-aware",
            Self::Fast => "fast",
            Self::Balanced => "balanced",
            Self::Best => "best",
        }
    }

    /// A learned tier's place among the networks.
    pub(crate) fn network(self, layout: Layout) -> usize {
        let tier = match self {
            Self::Fast => 0,
            Self::Best => 2,
            _ => 1,
        };
        if layout == Layout::XTrans { 3 + tier } else { tier }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let method = Self::ALL.iter().find(|method| method.name() == name);
        method.copied().ok_or_else(|| Error::Parameter {
            name: "the method",
            value: format!("{name:?}"),
            expected: "bilinear, ahd, edge-aware, fast, balanced or best",
        })
    }
}

/// What is done to the picture to stand it upright. The discriminants are EXIF's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Orientation {
    /// Nothing.
    #[default]
    Upright = 1,
    /// Left and right change places.
    FlipHorizontal,
    /// A half turn.
    Rotate180,
    /// Top and bottom change places.
    FlipVertical,
    /// Rows become columns.
    Transpose,
    /// A quarter turn clockwise.
    Rotate90,
    /// Rows become columns, and then a half turn.
    Transverse,
    /// A quarter turn anticlockwise.
    Rotate270,
}

impl Orientation {
    /// The orientation for a value of the EXIF tag, 1 to 8.
    pub const fn from_exif(tag: u32) -> Option<Self> {
        Some(match tag {
            1 => Self::Upright,
            2 => Self::FlipHorizontal,
            3 => Self::Rotate180,
            4 => Self::FlipVertical,
            5 => Self::Transpose,
            6 => Self::Rotate90,
            7 => Self::Transverse,
            8 => Self::Rotate270,
            _ => return None,
        })
    }

    /// Whether the mosaic's columns and its rows come out in reverse order.
    pub(crate) const fn flips(self) -> [bool; 2] {
        match self {
            Self::Upright | Self::Transpose => [false, false],
            Self::FlipHorizontal | Self::Rotate270 => [true, false],
            Self::FlipVertical | Self::Rotate90 => [false, true],
            Self::Rotate180 | Self::Transverse => [true, true],
        }
    }

    /// Turns a pair for the mosaic's axes into one for the picture's, or back.
    pub(crate) fn axes<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self.transposes() { [y, x] } else { [x, y] }
    }

    pub(crate) const fn transposes(self) -> bool {
        self as u32 >= Self::Transpose as u32
    }
}

/// The choices for one frame. The default interpolates a whole, clean frame with
/// [`Method::Balanced`] and does no colour processing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How to interpolate.
    pub method: Method,
    /// The sensor's noise, from its profile or from [`Noise::estimate`]. With none, measured samples
    /// are kept.
    pub noise: Noise,
    /// The colour processing. Without it, black to white is only scaled to the output's range.
    pub development: Option<Development>,
    /// The values that black and white get in a picture that is not developed, where 1 is an
    /// integer's largest value. The default is 0 and 1.
    pub range: [f32; 2],
    /// Lens corrections, made in this order after interpolation and the gain map. At most four.
    pub warps: Vec<Warp>,
    /// The part of the mosaic to make. Samples around it still inform its edge.
    pub crop: Option<Rect>,
    /// Factors from 1/4 to 4 on the crop's width and height, for pixels that are not square.
    pub scale: [f32; 2],
    /// How to turn the cropped picture.
    pub orientation: Orientation,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            noise: Noise::NONE,
            development: None,
            range: [0.0, 1.0],
            warps: Vec::new(),
            crop: None,
            scale: [1.0; 2],
            orientation: Orientation::Upright,
        }
    }
}

impl Options {
    /// The width and height of the picture that these options make of a mosaic of this size.
    pub fn output_size(&self, width: u32, height: u32) -> (u32, u32) {
        let size = self.crop.map_or([width, height], |crop| [crop.width, crop.height]);
        let scaled = |axis: usize| {
            let length = (f64::from(size[axis]) * f64::from(self.scale[axis])).round() as u32;
            length.max(size[axis].min(1))
        };
        self.orientation.axes([scaled(0), scaled(1)]).into()
    }
}
