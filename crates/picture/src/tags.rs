//! What a file says about its pixels.

use crate::Colour;

/// What a file says about its pixels. The default says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    /// The colour space.
    pub colour: Colour,
    /// The size of a pixel, by which a viewer shows a high-density screenshot at its true size.
    pub density: Option<Density>,
    /// How the stored rows are turned for display.
    pub orientation: Orientation,
}

impl Tags {
    /// An upright sRGB picture.
    pub fn srgb() -> Self {
        Colour::srgb().into()
    }
}

impl From<Colour> for Tags {
    fn from(colour: Colour) -> Self {
        Self { colour, ..Self::default() }
    }
}

/// Pixels in a metre, as PNG counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Density {
    /// Along a row.
    pub across: u32,
    /// Down a column.
    pub down: u32,
}

pub(crate) const METRES_PER_INCH: f64 = 0.0254;
pub(crate) const METRES_PER_CENTIMETRE: f64 = 0.01;

impl Density {
    /// From pixels per inch. `None` unless both are positive.
    pub fn from_dpi(across: f64, down: f64) -> Option<Self> {
        Self::per_unit([across, down], METRES_PER_INCH)
    }

    /// Pixels per inch, across and down. A value that stands for a whole number is that number.
    pub fn dpi(self) -> [f64; 2] {
        [self.across, self.down].map(|per_metre| {
            let dpi = f64::from(per_metre) * METRES_PER_INCH;
            if (dpi - dpi.round()).abs() <= METRES_PER_INCH { dpi.round() } else { dpi }
        })
    }

    pub(crate) fn per_unit(pixels: [f64; 2], unit_metres: f64) -> Option<Self> {
        let [across, down] = pixels.map(|pixels| (pixels / unit_metres).round() as u32);
        (across.min(down) > 0 && across.max(down) < u32::MAX).then_some(Self { across, down })
    }
}

/// EXIF's orientation: what is done to the stored picture to show it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Orientation {
    /// Nothing.
    #[default]
    Upright = 1,
    /// Left and right are exchanged.
    Mirror,
    /// Half a turn.
    Rotate180,
    /// Top and bottom are exchanged.
    Flip,
    /// Rows become columns.
    Transpose,
    /// A quarter turn clockwise.
    Rotate90,
    /// Rows become columns, and then half a turn.
    Transverse,
    /// A quarter turn anticlockwise.
    Rotate270,
}

impl Orientation {
    /// The orientation with this EXIF number, 1 to 8.
    pub fn from_exif(number: u64) -> Option<Self> {
        use Orientation::*;
        [Upright, Mirror, Rotate180, Flip, Transpose, Rotate90, Transverse, Rotate270]
            .into_iter()
            .find(|&orientation| orientation as u64 == number)
    }

    /// Whether width and height change places.
    pub fn swaps_sides(self) -> bool {
        self as u8 >= Self::Transpose as u8
    }
}
