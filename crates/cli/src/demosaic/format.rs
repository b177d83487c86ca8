//! The output formats, and the depths that each can have.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Depth {
    /// PNG, TIFF, PPM or JPEG
    #[value(name = "8")]
    Eight,
    /// PNG, TIFF, PPM or DNG; in EXR, linear half floats
    #[value(name = "16")]
    Sixteen,
    /// Linear floats, in TIFF, EXR or FITS
    #[value(name = "32")]
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Png,
    #[value(alias = "tif")]
    Tiff,
    Ppm,
    #[value(alias = "jpg")]
    Jpeg,
    Exr,
    Dng,
    #[value(aliases = ["fit", "fts"])]
    Fits,
}

impl Format {
    pub(super) fn of_extension(extension: &str) -> Option<Self> {
        clap::ValueEnum::from_str(extension, true).ok()
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Tiff => "tiff",
            Self::Ppm => "ppm",
            Self::Jpeg => "jpg",
            Self::Exr => "exr",
            Self::Dng => "dng",
            Self::Fits => "fits",
        }
    }

    /// Those that `--depth` may ask for.
    pub(super) fn depths(self) -> &'static [Depth] {
        match self {
            Self::Png | Self::Ppm => &[Depth::Eight, Depth::Sixteen],
            Self::Tiff => &[Depth::Eight, Depth::Sixteen, Depth::Float],
            Self::Jpeg => &[Depth::Eight],
            Self::Exr => &[Depth::Sixteen, Depth::Float],
            Self::Dng => &[Depth::Sixteen],
            Self::Fits => &[Depth::Float],
        }
    }

    /// For a developed picture, or as near as can be to the depth of a plain mosaic.
    pub(super) fn default_depth(self, plain: Option<Depth>) -> Depth {
        match (self, plain) {
            (Self::Tiff | Self::Exr, None) | (Self::Png | Self::Ppm, Some(Depth::Float)) => {
                Depth::Sixteen
            }
            (Self::Jpeg, _) | (_, None) => Depth::Eight,
            // A half float holds only 11 bits.
            (Self::Exr, Some(_)) => Depth::Float,
            (_, Some(depth)) => depth,
        }
    }
}
