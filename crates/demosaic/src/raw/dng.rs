//! The tags of a DNG that FlashRaw leaves out, or reads otherwise than the specification says.

use std::borrow::Cow;

use flashraw::low_level::core::ByteOrder;
use flashraw::low_level::core::tiff::{Entry, Ifd, Tiff, tags};
use rayon::prelude::*;

use super::Error;
use super::profile::{Calibration, Profile, kelvin_of, temperature};
use crate::colour::Matrix;

/// The newest version of the specification that this follows.
pub(super) const VERSION: [u8; 4] = [1, 7, 1, 0];

pub(super) const BACKWARD_VERSION: u16 = 0xC613;
const CAMERA_SIGNATURE: u16 = 0xC6F3;
const PROFILE_SIGNATURE: u16 = 0xC6F4;
pub(super) const CFA: u32 = 32803;
pub(super) const LINEAR_RAW: u32 = 34892;
const JPEG_XL: u32 = 52546;
/// The illuminant that `IlluminantData` describes.
const OTHER_LIGHT: u16 = 255;

/// For each calibration: its illuminant, and its colour, camera and forward matrices.
pub(super) const CALIBRATIONS: [[u16; 4]; 3] = [
    [
        tags::CALIBRATION_ILLUMINANT1,
        tags::COLOR_MATRIX1,
        tags::CAMERA_CALIBRATION1,
        tags::FORWARD_MATRIX1,
    ],
    [
        tags::CALIBRATION_ILLUMINANT2,
        tags::COLOR_MATRIX2,
        tags::CAMERA_CALIBRATION2,
        tags::FORWARD_MATRIX2,
    ],
    [
        tags::CALIBRATION_ILLUMINANT3,
        tags::COLOR_MATRIX3,
        tags::CAMERA_CALIBRATION3,
        tags::FORWARD_MATRIX3,
    ],
];
const ILLUMINANT_DATA: [u16; 3] =
    [tags::ILLUMINANT_DATA1, tags::ILLUMINANT_DATA2, tags::ILLUMINANT_DATA3];
/// The rest of a camera profile, which only an editor uses.
const PROFILE_FIELDS: [u16; 15] = [
    CAMERA_SIGNATURE,
    PROFILE_SIGNATURE,
    tags::PROFILE_NAME,
    tags::PROFILE_HUE_SAT_MAP_DIMS,
    tags::PROFILE_HUE_SAT_MAP_DATA1,
    tags::PROFILE_HUE_SAT_MAP_DATA2,
    tags::PROFILE_HUE_SAT_MAP_DATA3,
    tags::PROFILE_TONE_CURVE,
    tags::PROFILE_EMBED_POLICY,
    0xC6FE, // ProfileCopyright
    tags::PROFILE_LOOK_TABLE_DIMS,
    tags::PROFILE_LOOK_TABLE_DATA,
    0xC7A3, // ProfileHueSatMapEncoding
    0xC7A4, // ProfileLookTableEncoding
    0xC7A6, // DefaultBlackRender
];

pub(super) fn version_name(version: [u8; 4]) -> String {
    version.map(|part| part.to_string()).join(".")
}

pub(super) struct Dng<'a> {
    first: Ifd<'a>,
    /// The directory of the samples that FlashRaw decodes.
    raw: Ifd<'a>,
    /// The plane that holds red, green and blue.
    pub(super) planes: [usize; 3],
}

impl<'a> Dng<'a> {
    /// `None` for a file of another kind.
    pub(super) fn new(bytes: &'a [u8]) -> Result<Option<Self>, Error> {
        let Ok(tiff) = Tiff::parse(bytes) else { return Ok(None) };
        let Some(first) = tiff.ifds.first().filter(|first| first.has(tags::DNG_VERSION)) else {
            return Ok(None);
        };
        let needed =
            first.get(BACKWARD_VERSION).and_then(|entry| entry.bytes().first_chunk().copied());
        if let Some(needed) = needed.filter(|&needed| needed > VERSION) {
            let [needed, known] = [needed, VERSION].map(version_name);
            return Err(Error::unsupported(format!(
                "it needs DNG version {needed}, and the newest known is {known}"
            )));
        }
        let holds_samples = |ifd: &&Ifd<'_>| {
            let photometric = ifd.u32(tags::PHOTOMETRIC);
            ifd.u32(tags::NEW_SUBFILE_TYPE).unwrap_or(0) == 0
                && (matches!(photometric, Some(CFA | LINEAR_RAW))
                    || photometric == Some(1) && ifd.bps() > 8)
        };
        let candidates = tiff.all_ifds().into_iter().filter(holds_samples).rev();
        let raw = candidates
            .max_by_key(|ifd| u64::from(ifd.width()) * u64::from(ifd.height()))
            .unwrap_or(first);
        let colours = raw.get(tags::CFA_PLANE_COLOR).map_or(&[][..], Entry::bytes);
        let planes =
            match [0, 1, 2].map(|colour| colours.iter().position(|&listed| listed == colour)) {
                [Some(red), Some(green), Some(blue)]
                    if colours.len() == 3 && raw.has(tags::CFA_PATTERN_EP) =>
                {
                    [red, green, blue]
                }
                _ => [0, 1, 2],
            };
        Ok(Some(Self { first: first.clone(), raw: raw.clone(), planes }))
    }

    fn get(&self, tag: u16) -> Option<&Entry<'a>> {
        self.first.get(tag).or_else(|| self.raw.get(tag))
    }

    fn numbers<const COUNT: usize>(&self, tag: u16) -> Option<[f64; COUNT]> {
        let entry = self.get(tag).filter(|entry| entry.len() == COUNT)?;
        entry
            .f64s()
            .try_into()
            .ok()
            .filter(|values: &[f64; COUNT]| values.iter().all(|v| v.is_finite()))
    }

    /// Some cameras write zeros for a matrix that they do not have.
    fn matrix(&self, tag: u16) -> Option<Matrix> {
        self.numbers::<9>(tag).filter(|values| *values != [0.0; 9]).map(bytemuck::cast)
    }

    /// The stops that the picture is meant to be brightened by.
    pub(super) fn baseline_exposure(&self) -> f32 {
        let tags = [tags::BASELINE_EXPOSURE, tags::BASELINE_EXPOSURE_OFFSET];
        tags.iter().filter_map(|&tag| self.numbers(tag)).map(|[stops]| stops as f32).sum()
    }

    /// The share of the range above which the sensor is not linear.
    pub(super) fn linear_limit(&self) -> Option<f32> {
        self.numbers(tags::LINEAR_RESPONSE_LIMIT)
            .map(|[limit]| limit as f32)
            .filter(|limit| (0.5..1.0).contains(limit))
    }

    pub(super) fn scale(&self) -> Option<[f32; 2]> {
        self.numbers(tags::DEFAULT_SCALE)
            .map(|scale| scale.map(|factor| factor as f32))
            .filter(|scale| !scale.contains(&0.0))
    }

    /// `None` if the file has no colour matrix.
    pub(super) fn profile(&self, camera_name: String) -> Option<Profile> {
        let rows = |matrix: Matrix| self.planes.map(|plane| matrix[plane]);
        let columns = |matrix: Matrix| matrix.map(|row| self.planes.map(|plane| row[plane]));
        // A unit's calibration holds only for the profile that it was made against.
        let signature = |tag| self.first.string(tag).unwrap_or_default();
        let calibrated = signature(CAMERA_SIGNATURE) == signature(PROFILE_SIGNATURE);
        let calibration = |([light, colour, camera, forward], data): ([u16; 4], u16)| {
            let illuminant = self.first.u32(light).unwrap_or(0) as u16;
            Some(Calibration {
                illuminant,
                kelvin: if illuminant == OTHER_LIGHT {
                    self.described_light(data)
                } else {
                    kelvin_of(illuminant)
                },
                colour: rows(self.matrix(colour)?),
                camera: self
                    .matrix(camera)
                    .filter(|_| calibrated)
                    .map(|matrix| rows(columns(matrix))),
                forward: self.matrix(forward).map(columns),
            })
        };
        let calibrations: Vec<_> =
            CALIBRATIONS.into_iter().zip(ILLUMINANT_DATA).filter_map(calibration).collect();
        let mut profile =
            (!calibrations.is_empty()).then(|| Profile::new(calibrations, camera_name))?;
        if let Some(gains) =
            self.numbers::<3>(tags::ANALOG_BALANCE).filter(|gains| !gains.contains(&0.0))
        {
            profile.analog_balance = self.planes.map(|plane| gains[plane]);
        }
        for entry in PROFILE_FIELDS.iter().filter_map(|&tag| self.first.get(tag)) {
            profile.fields.copy(entry);
        }
        Some(profile)
    }

    /// The temperature of an illuminant that is given by its chromaticity.
    fn described_light(&self, tag: u16) -> Option<f64> {
        let entry = self.first.get(tag)?;
        let words = entry.bytes().strip_prefix(&[0, 0])?.as_chunks().0.first_chunk::<4>()?;
        let [x, x_over, y, y_over] = words.map(|word| f64::from(entry.order.u32(word)));
        let (x, y) = (x / x_over, y / y_over);
        Some(temperature([x, y, 1.0 - x - y])).filter(|kelvin| kelvin.is_finite())
    }

    fn interleave_tags(&self) -> [Option<&Entry<'a>>; 2] {
        let tags = [tags::COLUMN_INTERLEAVE_FACTOR, tags::ROW_INTERLEAVE_FACTOR];
        tags.map(|tag| self.raw.get(tag).filter(|entry| entry.u32(0) > Some(1)))
    }

    /// The fields that the columns and the rows are stored in, if they are more than one.
    pub(super) fn interleave(&self) -> Option<[usize; 2]> {
        let factors = self.interleave_tags().map(|entry| entry.and_then(|entry| entry.u32(0)));
        (factors != [None; 2]).then(|| factors.map(|factor| factor.unwrap_or(1) as usize))
    }

    /// The file as FlashRaw should see it. Fields span the whole image, but it would look for them
    /// within each JPEG XL tile, so it is not told of them.
    pub(super) fn for_decoding(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let mut bytes = Cow::Borrowed(bytes);
        for entry in self
            .interleave_tags()
            .into_iter()
            .flatten()
            .filter(|_| self.raw.compression() == JPEG_XL)
        {
            let value = &mut bytes.to_mut()[entry.value_pos..][..entry.bytes().len() / entry.len()];
            value.fill(0);
            value[if entry.order == ByteOrder::Big { value.len() - 1 } else { 0 }] = 1;
        }
        bytes
    }
}

/// Puts the pixels of `planes` samples back in order, from `factors` fields across and down.
pub(super) fn deinterleave<T: Copy + Send + Sync>(
    samples: &mut [T],
    [width, height, planes]: [usize; 3],
    factors: [usize; 2],
) {
    // The first fields are one longer, if they cannot all be equal.
    let stored_at = |at: usize, length: usize, fields: usize| {
        let field = at % fields;
        field * (length / fields) + field.min(length % fields) + at / fields
    };
    let columns: Vec<usize> =
        (0..width).map(|x| stored_at(x, width, factors[0]) * planes).collect();
    let stored = samples.to_vec();
    samples.par_chunks_mut(width * planes).enumerate().for_each(|(y, row)| {
        let source = &stored[stored_at(y, height, factors[1]) * row.len()..];
        for (pixel, &column) in row.chunks_exact_mut(planes).zip(&columns) {
            pixel.iter_mut().zip(&source[column..]).for_each(|(sample, stored)| *sample = *stored);
        }
    });
}
