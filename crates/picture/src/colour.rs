//! Colour spaces, as files state them.

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, LocalizableString,
    MatrixCoefficients, ProfileText, ToneReprCurve, TransferCharacteristics,
};

/// PNG stores gamma and chromaticities as integers, times this.
const PNG_SCALE: f32 = 100_000.0;
/// A `gAMA` within 5% of 1/2.2, on sRGB's primaries, is how old encoders say "sRGB" (PNG, 11.3.2.5).
const SRGB_GAMMAS: std::ops::RangeInclusive<u32> = 43_182..=47_727;
/// Chromaticities closer than this are the same, rounded differently.
const SAME_CHROMATICITY: f32 = 0.001;
/// Where an ICC header holds the time of its making, and the colour space of the data.
const ICC_DATE: std::ops::Range<usize> = 24..36;
const ICC_SPACE: std::ops::Range<usize> = 16..20;

/// The colours of red, green, blue and white.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Primaries {
    /// sRGB and Rec. 709.
    Srgb,
    /// Display P3.
    DisplayP3,
    /// Rec. 2020.
    Rec2020,
    /// Adobe RGB (1998).
    AdobeRgb,
    /// ProPhoto (ROMM) RGB, whose white is D50.
    ProPhoto,
}

impl Primaries {
    /// CIE x and y of red, green, blue and white.
    pub fn chromaticities(self) -> [[f32; 2]; 4] {
        const D65: [f32; 2] = [0.3127, 0.3290];
        const D50: [f32; 2] = [0.3457, 0.3585];
        match self {
            Self::Srgb => [[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65],
            Self::DisplayP3 => [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65],
            Self::Rec2020 => [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65],
            Self::AdobeRgb => [[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], D65],
            Self::ProPhoto => [[0.7347, 0.2653], [0.1596, 0.8404], [0.0366, 0.0001], D50],
        }
    }

    /// Its code in ITU-T H.273, if it has one.
    fn cicp(self) -> Option<u8> {
        match self {
            Self::Srgb => Some(1),
            Self::DisplayP3 => Some(12),
            Self::Rec2020 => Some(9),
            Self::AdobeRgb | Self::ProPhoto => None,
        }
    }
}

/// How codes stand for light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transfer {
    /// The curve of sRGB and Display P3.
    Srgb,
    /// Codes are proportional to light.
    Linear,
    /// The camera curve of Rec. 709 and Rec. 2020.
    Bt709,
    /// Light is the code to this power, such as 2.2.
    Gamma(f32),
}

impl Transfer {
    /// Its code in ITU-T H.273. Players disagree on the display curve of Rec. 709's, so it is left
    /// to the profile.
    fn cicp(self) -> Option<u8> {
        match self {
            Self::Srgb => Some(13),
            Self::Linear => Some(8),
            Self::Bt709 | Self::Gamma(_) => None,
        }
    }

    /// As the parameters of ICC's parametric curves.
    fn curve(self) -> ToneReprCurve {
        ToneReprCurve::Parametric(match self {
            Self::Srgb => vec![2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045],
            Self::Linear => vec![1.0],
            Self::Bt709 => vec![1.0 / 0.45, 1.0 / 1.099, 0.099 / 1.099, 1.0 / 4.5, 0.081],
            Self::Gamma(power) => vec![power],
        })
    }
}

/// A file's colour tags. The default is none, which viewers take for sRGB.
///
/// All are kept, so that they can be written back as they were. Where they disagree, the order is
/// PNG's: `cICP`, the ICC profile, `sRGB`, then `gAMA` with `cHRM`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Colour {
    pub(crate) cicp: Option<[u8; 4]>,
    pub(crate) icc: Option<Vec<u8>>,
    /// The rendering intent of an `sRGB` chunk.
    pub(crate) srgb: Option<u8>,
    pub(crate) gamma: Option<u32>,
    /// White, red, green and blue, as `cHRM` holds them.
    pub(crate) chromaticities: Option<[[u32; 2]; 4]>,
}

impl Colour {
    /// sRGB, stated.
    pub fn srgb() -> Self {
        Self { srgb: Some(0), ..Self::default() }
    }

    /// A standard space, with an ICC profile, and with code points where it has them.
    pub fn new(primaries: Primaries, transfer: Transfer) -> Self {
        if (primaries, transfer) == (Primaries::Srgb, Transfer::Srgb) {
            return Self::srgb();
        }
        let name = format!("{primaries:?} primaries, {transfer:?} curve");
        Self {
            cicp: primaries.cicp().zip(transfer.cicp()).map(|(p, t)| [p, t, 0, 1]),
            icc: encode(matrix_profile(primaries.chromaticities(), transfer.curve()), &name),
            ..Self::default()
        }
    }

    /// The space of an ICC profile for RGB or grey data. Any other profile gives no tag.
    pub fn from_icc(profile: Vec<u8>) -> Self {
        let usable = matches!(profile.get(ICC_SPACE), Some(b"RGB " | b"GRAY"));
        Self { icc: usable.then_some(profile), ..Self::default() }
    }

    /// The space with these ITU-T H.273 codes: primaries, transfer, matrix (0) and full range (1).
    pub fn from_cicp(codes: [u8; 4]) -> Self {
        Self { cicp: Some(codes), ..Self::default() }
    }

    /// Whether the file says nothing about colour.
    pub fn is_untagged(&self) -> bool {
        *self == Self::default()
    }

    /// An ICC profile for RGB data in this space: the file's own, or one made from its other tags.
    /// `None` if it is untagged.
    pub fn icc_profile(&self) -> Option<Vec<u8>> {
        self.icc_for(true)
    }

    /// An ICC profile for colour or for grey data. A viewer ignores one of the other kind.
    pub(crate) fn icc_for(&self, has_colour: bool) -> Option<Vec<u8>> {
        if self.is_untagged() {
            return None;
        }
        let space: &[u8] = if has_colour { b"RGB " } else { b"GRAY" };
        if let Some(own) = self.icc.as_ref().filter(|icc| icc.get(ICC_SPACE) == Some(space)) {
            return Some(own.clone());
        }
        let mut profile = self.profile();
        if !has_colour {
            let gray_trc = Some(profile.green_trc?);
            profile = ColorProfile::new_gray_with_gamma(1.0);
            profile.gray_trc = gray_trc;
        }
        encode(profile, if *self == Self::srgb() { "sRGB" } else { "From the file's colour tags" })
    }

    /// The space as a profile for RGB data. Tags that cannot be used are passed over, as in viewers.
    pub(crate) fn profile(&self) -> ColorProfile {
        (self.cicp.and_then(cicp_profile))
            .or_else(|| parse_icc(self.icc.as_ref()?))
            .or_else(|| self.gamma_profile().filter(|_| self.srgb.is_none()))
            .unwrap_or_else(|| {
                matrix_profile(Primaries::Srgb.chromaticities(), Transfer::Srgb.curve())
            })
    }

    fn gamma_profile(&self) -> Option<ColorProfile> {
        let (gamma, srgb) =
            (self.gamma.filter(|&gamma| gamma > 0)?, Primaries::Srgb.chromaticities());
        let points = self.chromaticities.map_or(srgb, |[white, red, green, blue]| {
            [red, green, blue, white].map(|point| point.map(|value| value as f32 / PNG_SCALE))
        });
        let mut pairs = points.as_flattened().iter().zip(srgb.as_flattened());
        let on_srgb = pairs.all(|(a, b)| (a - b).abs() < SAME_CHROMATICITY);
        if on_srgb && SRGB_GAMMAS.contains(&gamma) {
            return None;
        }
        let profile = matrix_profile(points, Transfer::Gamma(PNG_SCALE / gamma as f32).curve());
        let volume = profile.colorant_matrix().determinant()?;
        volume.is_normal().then_some(profile)
    }
}

fn matrix_profile(points: [[f32; 2]; 4], curve: ToneReprCurve) -> ColorProfile {
    let [red, green, blue, white] = points.map(|[x, y]| Chromaticity::new(x, y));
    let mut profile = ColorProfile::new_srgb();
    profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    // ICC version 4 states a display's white after adaptation, with the matrix that adapted it.
    profile.media_white_point = Some(moxcms::WHITE_POINT_D50.to_xyzd());
    profile.chromatic_adaptation =
        Some(moxcms::adaption_matrix_d(white.to_xyyb().to_xyz(), moxcms::WHITE_POINT_D50.to_xyz()));
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    profile
}

fn cicp_profile([primaries, transfer, ..]: [u8; 4]) -> Option<ColorProfile> {
    let transfer_characteristics = match transfer {
        // Rec. 709's curve, under its four codes. Browsers show it as sRGB's, and so screen
        // recorders tag sRGB pixels with it.
        1 | 6 | 14 | 15 => TransferCharacteristics::Srgb,
        _ => transfer.try_into().ok()?,
    };
    let profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: primaries.try_into().ok()?,
        transfer_characteristics,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    profile.is_matrix_shaper().then_some(profile)
}

fn parse_icc(bytes: &[u8]) -> Option<ColorProfile> {
    let profile = ColorProfile::new_from_slice(bytes).ok()?;
    match profile.color_space {
        DataColorSpace::Rgb => Some(profile),
        DataColorSpace::Gray => {
            Some(matrix_profile(Primaries::Srgb.chromaticities(), profile.gray_trc?))
        }
        _ => None,
    }
}

fn encode(mut profile: ColorProfile, name: &str) -> Option<Vec<u8>> {
    let text = LocalizableString::new("en".into(), "US".into(), name.into());
    profile.description = Some(ProfileText::Localizable(vec![text]));
    let mut bytes = profile.encode().ok()?;
    // The encoder stamps the time, and the same picture must give the same file.
    bytes[ICC_DATE].copy_from_slice([2026, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
    Some(bytes)
}
