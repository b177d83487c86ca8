//! What a camera records of a shot, and its form as EXIF.

use flashraw::FlashRaw;
use flashraw::low_level::core::tiff::{Tiff, tags};
use twinpass_picture::TiffBuilder;

use super::directory::Directory;

const EXIF_VERSION: u16 = 0x9000;
const COLOUR_SPACE: u16 = 0xA001;

/// The camera, lens, exposure, time and author of a shot. GPS position, serial numbers and maker
/// notes are left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Metadata {
    /// The camera's maker, as the file spells it.
    pub make: String,
    /// The camera's model, as the file spells it.
    pub model: String,
    /// The lens's maker.
    pub lens_make: Option<String>,
    /// The lens's model.
    pub lens_model: Option<String>,
    /// The photographer.
    pub artist: Option<String>,
    /// The copyright notice.
    pub copyright: Option<String>,
    /// By the camera's clock, as `2024-05-31T14:02:09`, with a fraction and a zone if recorded.
    pub capture_time: Option<String>,
    /// The time for which the shutter was open.
    pub exposure_seconds: Option<f64>,
    /// The aperture.
    pub f_number: Option<f32>,
    /// The ISO speed.
    pub iso: Option<u32>,
    /// The exposure compensation.
    pub exposure_bias_stops: Option<f32>,
    /// The lens's focal length.
    pub focal_length_mm: Option<f32>,
    /// The focal length with the same view on 35 mm film.
    pub equivalent_focal_length_mm: Option<u32>,
    /// EXIF's `ExposureProgram` code.
    pub exposure_program: Option<u16>,
    /// EXIF's `MeteringMode` code.
    pub metering_mode: Option<u16>,
    /// EXIF's `Flash` bits.
    pub flash: Option<u16>,
}

impl Metadata {
    pub(super) fn new(raw: &FlashRaw<'_>) -> Self {
        let (known, exposure) = (raw.metadata(), &raw.metadata().exposure);
        // FlashRaw blanks what is not ASCII, which would spoil many a name and every ©.
        let exif = raw.exif_bytes().and_then(|bytes| Tiff::parse(bytes).ok());
        let credit = |tag| {
            let bytes =
                exif.as_ref()?.ifds.first()?.get(tag)?.bytes().split(|&byte| byte == 0).next()?;
            // What is not UTF-8 is Latin-1 in practice.
            let latin = |_| bytes.iter().map(|&byte| char::from(byte)).collect();
            Some(String::from_utf8(bytes.to_vec()).unwrap_or_else(latin))
                .filter(|text| !text.trim().is_empty())
        };
        Self {
            make: known.make.clone(),
            model: known.model.clone(),
            lens_make: known.lens.make.clone(),
            lens_model: known.lens.model.clone(),
            artist: credit(tags::ARTIST).or(known.artist.clone()),
            copyright: credit(tags::COPYRIGHT).or(known.copyright.clone()),
            capture_time: known.capture_time.clone(),
            exposure_seconds: exposure.exposure_time,
            f_number: exposure.f_number,
            iso: exposure.iso,
            exposure_bias_stops: exposure.exposure_bias,
            focal_length_mm: exposure.focal_length,
            equivalent_focal_length_mm: exposure.focal_length_35mm,
            exposure_program: exposure.exposure_program,
            metering_mode: exposure.metering_mode,
            flash: exposure.flash,
        }
    }

    /// The capture time as EXIF and OpenEXR write it: `2024:05:31 14:02:09`.
    pub fn exif_time(&self) -> Option<String> {
        Some(self.capture_time.as_ref()?.get(..19)?.replace('-', ":").replace('T', " "))
    }

    /// The EXIF of an upright picture, as the TIFF stream that PNG and JPEG files hold. `is_srgb`
    /// says whether the picture has sRGB's primaries and curve.
    pub fn to_exif(&self, is_srgb: bool) -> Vec<u8> {
        let mut file = TiffBuilder::new(false);
        self.describe(&mut file, is_srgb).finish(file)
    }

    /// Appends the EXIF directory to `file`, and gives the fields of the picture's own directory.
    pub(super) fn describe(&self, file: &mut TiffBuilder, is_srgb: bool) -> Directory {
        let after_time = self.capture_time.as_ref().and_then(|time| time.get(19..));
        let zone = after_time.and_then(|rest| Some(&rest[rest.find(['+', '-'])?..]));
        let (time, mut exif, mut own) =
            (self.exif_time(), Directory::default(), Directory::default());
        exif.ratios(tags::EXPOSURE_TIME, self.exposure_seconds)
            .ratios(tags::F_NUMBER, self.f_number.map(f64::from))
            .shorts(tags::EXPOSURE_PROGRAM, self.exposure_program.map(u32::from))
            .shorts(tags::ISO, self.iso)
            .undefined(EXIF_VERSION, b"0232")
            .text(tags::DATE_TIME_ORIGINAL, time.as_deref())
            .text(tags::OFFSET_TIME_ORIGINAL, zone)
            .signed_ratios(tags::EXPOSURE_BIAS, self.exposure_bias_stops.map(f64::from))
            .shorts(tags::METERING_MODE, self.metering_mode.map(u32::from))
            .shorts(tags::FLASH, self.flash.map(u32::from))
            .ratios(tags::FOCAL_LENGTH, self.focal_length_mm.map(f64::from))
            .shorts(COLOUR_SPACE, [if is_srgb { 1 } else { u16::MAX.into() }])
            .shorts(tags::FOCAL_LENGTH_35MM, self.equivalent_focal_length_mm)
            .text(tags::LENS_MAKE, self.lens_make.as_deref())
            .text(tags::LENS_MODEL, self.lens_model.as_deref());
        own.text(tags::MAKE, Some(&self.make))
            .text(tags::MODEL, Some(&self.model))
            .shorts(tags::ORIENTATION, [1])
            .text(tags::SOFTWARE, Some(concat!("twinpass ", env!("CARGO_PKG_VERSION"))))
            .text(tags::DATE_TIME, time.as_deref())
            .text(tags::ARTIST, self.artist.as_deref())
            .text(tags::COPYRIGHT, self.copyright.as_deref())
            .longs(tags::EXIF_IFD, [exif.append(file)]);
        own
    }
}
