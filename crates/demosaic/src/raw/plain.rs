//! Mosaics of which little is known: from pictures, dumps, FITS files and arrays.

use rayon::prelude::*;
use twinpass_picture::Picture;

use super::file::{Samples, Sensor};
use super::{Error, RawFile, Settings};
use crate::{Cfa, Development, Levels, Plane, Sample, SampleFormat};

/// Floats whose largest lies between these are light with white at 1, which highlights may pass by
/// six stops. Any others count something else, such as electrons.
const MIN_PLAIN_LEVEL: f32 = 1.0 / 65536.0;
pub(super) const MAX_PLAIN_LEVEL: f32 = 64.0;

/// Samples in the input's own codes.
pub(super) struct Plain {
    pub(super) samples: Samples,
    pub(super) size: [u32; 2],
    /// The code of white, if it is not the largest of an integer type or 1 for floats.
    pub(super) max_code: Option<u32>,
}

impl Plain {
    /// The pattern is given for the samples as they are stored, so an orientation tag is ignored.
    pub(super) fn of_picture(picture: Picture) -> Result<Self, Error> {
        use twinpass_picture::Samples::{F32, I16, U8, U16};
        let channels = picture.channels.count();
        let Picture { width, height, samples, white, .. } =
            picture.into_grey().ok_or(Error::Colour { channels })?;
        let size = [width, height];
        let samples = match samples {
            U8(codes) => Samples::U8(codes),
            U16(codes) => Samples::U16(codes),
            F32(values) if white.is_some() => return Ok(Self::of_counts(values, size)),
            F32(values) => Samples::F32(values),
            I16(codes) => {
                return Ok(Self::of_codes(codes.into_iter().map(f32::from).collect(), size));
            }
        };
        Ok(Self { samples, size, max_code: white })
    }

    /// Integers of 32 bits. No sensor fills that range, so it says nothing of white. They are a
    /// 16-bit sensor's codes if they fit, and otherwise count something else, as large floats do.
    fn of_counts(counts: Vec<f32>, size: [u32; 2]) -> Self {
        if counts.par_iter().all(|count| count.abs() <= u16::MAX.into()) {
            return Self::of_codes(counts, size);
        }
        Self { samples: Samples::F32(counts), size, max_code: None }
    }

    /// Whole numbers on the scale of 16 bits. They stay floats if one is negative, as after a dark
    /// frame is subtracted.
    pub(super) fn of_codes(codes: Vec<f32>, size: [u32; 2]) -> Self {
        if codes.par_iter().all(|code| (0.0..=65535.0).contains(code)) {
            let samples = Samples::U16(codes.par_iter().map(|&code| code as u16).collect());
            return Self { samples, size, max_code: None };
        }
        Self { samples: Samples::F32(codes), size, max_code: Some(u16::MAX.into()) }
    }

    pub(super) fn into_file(self, cfa: Cfa, settings: &Settings) -> Result<RawFile, Error> {
        // The code that is 1 in the output, and the one that methods should take for white.
        let [unit, top] = match (&self.samples, self.max_code) {
            (_, Some(code)) => [code as f32; 2],
            (Samples::U8(_), _) => [u8::MAX.into(); 2],
            (Samples::F32(values), _) => [1.0, float_scale(values)],
            _ => [u16::MAX.into(); 2],
        };
        let development = settings
            .white_balance
            .map(|white_balance| Development { white_balance, ..Development::default() });
        let white = match (settings.white, &development) {
            (Some(white), _) => white,
            (None, Some(_)) if top > MAX_PLAIN_LEVEL * unit => return Err(Error::FloatRange),
            (None, Some(_)) => unit,
            (None, None) => top,
        };
        let black = settings.black.unwrap_or(0.0);
        let mut file =
            RawFile::new(Sensor::new(self.samples, self.size, cfa, Levels::uniform(black, white)));
        if development.is_none() && settings.white.is_none() {
            file.options.range = [black / unit, white / unit];
            file.max_code = self.max_code;
        }
        file.options.development = development;
        file.finish(settings, None)
    }
}

/// Methods expect white near 1. Dividing by this power of two brings it there, and multiplying by
/// it afterwards is exact.
fn float_scale(values: &[f32]) -> f32 {
    let finite = values.par_iter().map(|value| if value.is_finite() { value.abs() } else { 0.0 });
    let largest = finite.reduce(|| 0.0, f32::max);
    // A merely dark frame keeps its scale, which a given noise refers to.
    if largest == 0.0 || (MIN_PLAIN_LEVEL..=MAX_PLAIN_LEVEL).contains(&largest) {
        return 1.0;
    }
    2f32.powi(largest.log2().ceil().clamp(-96.0, 96.0) as i32)
}

impl RawFile {
    /// Takes a copy of samples in memory, as if they came from a one-channel picture.
    ///
    /// # Errors
    /// If `settings` give no pattern, or the size or a setting is out of range.
    pub fn from_samples<T: Sample>(
        samples: Plane<'_, T>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let cfa = settings.cfa.ok_or(Error::NeedsPattern)?;
        let (size, values) = (samples.size(), samples.rows().collect::<Vec<_>>().concat());
        let samples = match T::FORMAT {
            SampleFormat::U8 => Samples::U8(bytemuck::cast_vec(values)),
            SampleFormat::U16 => Samples::U16(bytemuck::cast_vec(values)),
            _ => Samples::F32(bytemuck::cast_vec(values)),
        };
        Plain { samples, size, max_code: None }.into_file(cfa, settings)
    }
}
