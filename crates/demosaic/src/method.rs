//! The methods of interpolation.

use std::fmt;

use crate::cfa::Layout;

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
