//! The eight ways to turn and flip a picture.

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
