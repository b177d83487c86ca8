//! Colour filter patterns.

use std::fmt;
use std::str::FromStr;

/// The two sensor layouts, each in its canonical phase. Methods see only these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    Bayer,
    XTrans,
}

const XTRANS_COLOURS: [[u8; 6]; 6] = [
    [1, 1, 0, 1, 1, 2],
    [1, 1, 2, 1, 1, 0],
    [2, 0, 1, 0, 2, 1],
    [1, 1, 2, 1, 1, 0],
    [1, 1, 0, 1, 1, 2],
    [0, 2, 1, 2, 0, 1],
];

impl Layout {
    pub(crate) const fn period(self) -> usize {
        match self {
            Self::Bayer => 2,
            Self::XTrans => 6,
        }
    }

    /// The colour measured at canonical `(x, y)`: 0 for red, 1 for green, 2 for blue.
    pub(crate) const fn colour(self, x: usize, y: usize) -> usize {
        match self {
            Self::Bayer => x % 2 + y % 2,
            Self::XTrans => XTRANS_COLOURS[y % 6][x % 6] as usize,
        }
    }

    /// The index into [`crate::Levels`] of canonical `(x, y)`. Only Bayer tells its two greens apart.
    pub(crate) const fn channel(self, x: usize, y: usize) -> usize {
        match self {
            Self::Bayer => x % 2 + 2 * (y % 2),
            Self::XTrans => [0, 1, 3][self.colour(x, y)],
        }
    }
}

/// The colour of each of the four channels of [`crate::Levels`].
pub(crate) const CHANNEL_COLOURS: [usize; 4] = [0, 1, 1, 2];

/// A sensor's colour filter array: Bayer in any of its four phases, or X-Trans at any offset.
///
/// It parses from 4 or 36 letters, row by row from the top-left sample, in either case. Slashes,
/// commas and white space between them are ignored. It also parses from `xtrans`, and from the
/// names of GenICam (`BayerRG8`), V4L2 (`SRGGB10`) and ROS (`bayer_rggb8`), of which only the pattern
/// counts.
///
/// ```
/// use twinpass_demosaic::Cfa;
///
/// assert_eq!("grbg".parse(), Ok(Cfa::GRBG));
/// assert_eq!("BayerGR12p".parse(), Ok(Cfa::GRBG));
/// assert_eq!(Cfa::RGGB.shifted(1, 0), Cfa::GRBG);
/// assert!("RGBW".parse::<Cfa>().is_err());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cfa {
    pub(crate) layout: Layout,
    /// The canonical position of the top-left sample.
    pub(crate) phase: [u32; 2],
}

impl Cfa {
    /// Bayer with red at the top left.
    pub const RGGB: Self = Self { layout: Layout::Bayer, phase: [0, 0] };
    /// Bayer whose first row is green, red.
    pub const GRBG: Self = Self { layout: Layout::Bayer, phase: [1, 0] };
    /// Bayer whose first row is green, blue.
    pub const GBRG: Self = Self { layout: Layout::Bayer, phase: [0, 1] };
    /// Bayer with blue at the top left.
    pub const BGGR: Self = Self { layout: Layout::Bayer, phase: [1, 1] };
    /// X-Trans as `GGRGGB/GGBGGR/BRGRBG/GGBGGR/GGRGGB/RBGBRG`.
    pub const XTRANS: Self = Self { layout: Layout::XTrans, phase: [0, 0] };

    /// The side of the repeating cell: 2 for Bayer, 6 for X-Trans.
    pub const fn period(self) -> u32 {
        self.layout.period() as u32
    }

    /// The colour measured at `(x, y)`: 0 for red, 1 for green, 2 for blue.
    pub const fn colour(self, x: u32, y: u32) -> usize {
        let period = self.period();
        let (x, y) = (x % period + self.phase[0], y % period + self.phase[1]);
        self.layout.colour(x as usize, y as usize)
    }

    /// The index into [`crate::Levels`] of the site at `(x, y)`.
    #[cfg(feature = "raw")]
    pub(crate) const fn channel(self, x: u32, y: u32) -> usize {
        self.layout.channel((x % 6 + self.phase[0]) as usize, (y % 6 + self.phase[1]) as usize)
    }

    /// The pattern of the part of the sensor that starts at `(x, y)`.
    #[must_use]
    pub const fn shifted(self, x: u32, y: u32) -> Self {
        let period = self.period();
        let (x, y) = ((x % period + self.phase[0]) % period, (y % period + self.phase[1]) % period);
        // X-Trans also repeats along its diagonal after 3, so each pattern has two phases. Keeping
        // one makes equal patterns compare equal.
        let phase = if x >= 3 { [x - 3, (y + 3) % 6] } else { [x, y] };
        Self { layout: self.layout, phase }
    }

    /// The pattern of `height` rows that are stored from the last to the first.
    #[must_use]
    pub fn flipped(self, height: u32) -> Self {
        // Both layouts are symmetric about their canonical row 2.
        let last = (height % 6 + 5 + self.phase[1]) % 6;
        Self { phase: [0, 0], ..self }.shifted(self.phase[0], 10 - last)
    }

    /// The pattern that a camera interface calls `name`.
    fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_uppercase();
        if name == "XTRANS" || name == "X-TRANS" {
            return Some(Self::XTRANS);
        }
        let name = name.strip_prefix("V4L2_PIX_FMT_").unwrap_or(&name);
        [Self::RGGB, Self::GRBG, Self::GBRG, Self::BGGR].into_iter().find(|cfa| {
            let letters = cfa.to_string();
            let stems = [
                format!("BAYER{}", &letters[..2]),
                format!("S{letters}"),
                format!("BAYER_{letters}"),
            ];
            // What follows is the depth and the packing, such as `12p` or `10_CSI2P`.
            let mut rests = stems.iter().filter_map(|stem| name.strip_prefix(stem));
            rests.any(|rest| rest.bytes().next().is_none_or(|first| first.is_ascii_digit()))
        })
    }
}

/// Why some letters are not a [`Cfa`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CfaError {
    /// A letter is none of R, G and B.
    #[error(
        "the filter pattern {pattern} has the colour {letter:?}; only R, G and B are supported"
    )]
    Colour {
        /// The letters as given.
        pattern: String,
        /// The first that is not supported.
        letter: char,
    },
    /// There are neither 4 nor 36 letters.
    #[error("the filter pattern {pattern} has {count} letters; Bayer has 4 and X-Trans has 36")]
    Length {
        /// The letters as given.
        pattern: String,
        /// How many there are.
        count: usize,
    },
    /// The letters make a layout that no method handles.
    #[error("the filter pattern {pattern} is neither Bayer nor X-Trans")]
    Layout {
        /// The letters as given.
        pattern: String,
    },
}

impl FromStr for Cfa {
    type Err = CfaError;

    fn from_str(text: &str) -> Result<Self, CfaError> {
        if let Some(cfa) = Self::named(text) {
            return Ok(cfa);
        }
        let pattern = format!("{text:?}");
        let letters = text.chars().filter(|&c| c != '/' && c != ',' && !c.is_whitespace());
        let colour_of = |letter: char| {
            let colour = "RGB".find(letter.to_ascii_uppercase());
            colour.ok_or_else(|| CfaError::Colour { pattern: pattern.clone(), letter })
        };
        let colours = letters.map(colour_of).collect::<Result<Vec<_>, _>>()?;
        let side = match colours.len() {
            4 => 2,
            36 => 6,
            count => return Err(CfaError::Length { pattern, count }),
        };
        // 36 letters may spell a Bayer pattern nine times over.
        [Self::RGGB, Self::XTRANS]
            .into_iter()
            .filter(|canonical| canonical.period() <= side)
            .flat_map(|canonical| (0..36).map(move |i| canonical.shifted(i % 6, i / 6)))
            .find(|cfa| (0..).zip(&colours).all(|(i, &c)| cfa.colour(i % side, i / side) == c))
            .ok_or(CfaError::Layout { pattern })
    }
}

impl fmt::Display for Cfa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = self.period();
        (0..side * side)
            .try_for_each(|i| f.write_str(["R", "G", "B"][self.colour(i % side, i / side)]))
    }
}

impl fmt::Debug for Cfa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cfa({self})")
    }
}
