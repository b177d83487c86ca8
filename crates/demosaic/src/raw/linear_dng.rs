//! Writes a linear DNG: camera RGB that is demosaiced and denoised, for an editor to develop.

use flashraw::low_level::core::tiff::tags;
use twinpass_picture::TiffBuilder;

use super::directory::Directory;
use super::dng::{BACKWARD_VERSION, CALIBRATIONS, LINEAR_RAW};
use super::lossless_jpeg::{self, TILE};
use super::profile::Profile;
use super::{Backend, Error, RawFile};
use crate::colour::{diagonal, narrow};
use crate::{Development, Options, PixelFormat, Plane, PlaneMut};

/// The longer side of the preview that file browsers show.
const PREVIEW_SIDE: usize = 256;
const RGB: u32 = 2;
const UNCOMPRESSED: u32 = 1;
const LOSSLESS_JPEG: u32 = 7;
/// A TIFF's offsets have 32 bits, and the directories come last.
const MAX_SAMPLE_BYTES: usize = u32::MAX as usize - (256 << 20);

impl RawFile {
    /// The bytes of a linear DNG of 16 bits, losslessly compressed.
    ///
    /// The levels, lens corrections, highlights, crop and orientation are applied. The white balance,
    /// colour matrices, camera profile and exposure are tags, so the primaries do not count. A mosaic
    /// that is no camera raw is given sRGB's.
    ///
    /// # Errors
    /// As [`develop`](Self::develop), and if the file would pass 4 GB.
    pub fn to_dng(&self, backend: Backend<'_>) -> Result<Vec<u8>, Error> {
        self.check_range(PixelFormat::Rgba16)?;
        let development = self.options.development.clone().unwrap_or_default();
        development.validate()?;
        let neutral = development.balance().map(|gain| f64::from(gain).recip());
        let unbalanced = Development {
            matrix: narrow(diagonal(neutral)),
            exposure: 1.0,
            linear: true,
            ..development.clone()
        };
        let options = Options { development: Some(unbalanced), ..self.options.clone() };
        let pixels: Vec<[u16; 3]> = self.pixels(&options, backend)?;
        let [width, height] = self.size();
        let pixels = Plane::new(&pixels, width, height)?;

        let metadata = self.metadata.clone().unwrap_or_default();
        let profile = self.profile.clone().unwrap_or_else(|| {
            let name = format!("{} {}", metadata.make, metadata.model);
            Profile::assumed(
                development.white_balance,
                if name == " " { "Sensor".to_owned() } else { name },
            )
        });
        let mut file = TiffBuilder::new(false);
        let samples = samples(pixels, &mut file)?.append(&mut file);
        let mut first = metadata.describe(&mut file, false);
        first
            .merge(&preview(pixels, &development, &profile, &mut file)?)
            .merge(&colour(&profile))
            .longs(tags::SUB_IFDS, [samples])
            .ratios(tags::AS_SHOT_NEUTRAL, neutral)
            .signed_ratios(
                tags::BASELINE_EXPOSURE,
                [f64::from(development.exposure).log2().max(-16.0)],
            );
        Ok(first.finish(file))
    }
}

fn image(
    kind: u32,
    [width, height]: [u32; 2],
    bits: u32,
    photometric: u32,
    compression: u32,
) -> Directory {
    let mut fields = Directory::default();
    fields
        .longs(tags::NEW_SUBFILE_TYPE, [kind])
        .longs(tags::IMAGE_WIDTH, [width])
        .longs(tags::IMAGE_LENGTH, [height])
        .shorts(tags::BITS_PER_SAMPLE, [bits; 3])
        .shorts(tags::COMPRESSION, [compression])
        .shorts(tags::PHOTOMETRIC, [photometric])
        .shorts(tags::SAMPLES_PER_PIXEL, [3])
        .shorts(tags::PLANAR_CONFIG, [1]);
    fields
}

/// Appends the tiles, and gives their directory.
fn samples(pixels: Plane<'_, [u16; 3]>, file: &mut TiffBuilder) -> Result<Directory, Error> {
    let tiles = lossless_jpeg::tiles(pixels);
    let length: usize = tiles.iter().map(|tile| tile.len().next_multiple_of(4)).sum();
    if length > MAX_SAMPLE_BYTES {
        return Err(Error::unsupported(format!(
            "a DNG holds 4 GB, and this picture needs {length} bytes"
        )));
    }
    let mut fields = image(0, pixels.size(), 16, LINEAR_RAW, LOSSLESS_JPEG);
    fields
        .longs(tags::TILE_WIDTH, [TILE as u32])
        .longs(tags::TILE_LENGTH, [TILE as u32])
        .longs(tags::TILE_BYTE_COUNTS, tiles.iter().map(|tile| tile.len() as u32))
        .longs(tags::TILE_OFFSETS, tiles.into_iter().map(|tile| file.append_data(&tile) as u32))
        .shorts(tags::WHITE_LEVEL, [u16::MAX.into(); 3]);
    Ok(fields)
}

/// Appends a small sRGB picture, and gives its directory.
fn preview(
    pixels: Plane<'_, [u16; 3]>,
    development: &Development,
    profile: &Profile,
    file: &mut TiffBuilder,
) -> Result<Directory, Error> {
    let step = (pixels.width().max(pixels.height()) as usize).div_ceil(PREVIEW_SIDE);
    let size @ [width, height] = pixels.size().map(|length| length.div_ceil(step as u32));
    let mean = |run: &[[u16; 3]]| {
        let scale = run.len() as f32 * f32::from(u16::MAX);
        [0, 1, 2].map(|c| run.iter().map(|pixel| f32::from(pixel[c])).sum::<f32>() / scale)
    };
    let light: Vec<[f32; 3]> =
        pixels.rows().step_by(step).flat_map(|row| row.chunks(step).map(mean)).collect();
    let development = Development {
        white_balance: development.white_balance,
        matrix: profile.matrix(development.white_balance)?,
        exposure: development.exposure,
        ..Development::default()
    };
    let mut codes = vec![[0u8; 3]; light.len()];
    let options = Options { development: Some(development), ..Options::default() };
    crate::develop(
        Plane::new(&light, width, height)?,
        PlaneMut::new(&mut codes, width, height)?,
        &options,
    )?;
    let mut fields = image(1, size, 8, RGB, UNCOMPRESSED);
    fields
        .longs(tags::STRIP_OFFSETS, [file.append_data(codes.as_flattened()) as u32])
        .longs(tags::ROWS_PER_STRIP, [height])
        .longs(tags::STRIP_BYTE_COUNTS, [3 * width * height]);
    Ok(fields)
}

fn colour(profile: &Profile) -> Directory {
    let mut fields = profile.fields.clone();
    // A third calibration came with version 1.6, and older readers leave it out.
    let minor = if profile.calibrations.len() > 2 { 6 } else { 4 };
    fields
        .bytes(tags::DNG_VERSION, &[1, minor, 0, 0])
        .bytes(BACKWARD_VERSION, &[1, 1, 0, 0])
        .text(tags::UNIQUE_CAMERA_MODEL, Some(&profile.camera_name))
        .ratios(tags::ANALOG_BALANCE, profile.analog_balance);
    for (calibration, [light, colour, camera, forward]) in
        profile.calibrations.iter().zip(CALIBRATIONS)
    {
        fields
            .shorts(light, [calibration.standard_illuminant().into()])
            .signed_ratios(colour, calibration.colour.into_iter().flatten())
            .signed_ratios(camera, calibration.camera.into_iter().flatten().flatten())
            .signed_ratios(forward, calibration.forward.into_iter().flatten().flatten());
    }
    fields
}
