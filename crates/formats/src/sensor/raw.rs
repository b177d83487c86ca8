//! Reads a camera raw file. FlashRaw decodes it; the development is ours.

use anyhow::{Context, bail, ensure};
use flashraw::low_level::core::tiff::{Tiff, tags};
use flashraw::{
    CorruptionPolicy, DecodeOptions, FlashRaw, Limits, OutputFormat, RawFormat, RawFrame,
    RawPixelData, SensorLayout,
};
use rayon::prelude::*;
use twinpass_demosaic::{Cfa, Development, Levels, Noise, Orientation, Rect};

use super::opcodes::Opcodes;
use super::source::{Samples, Source};
use crate::picture::MAX_PIXELS;

/// The colour temperature of sRGB's white.
const DAYLIGHT_KELVIN: f32 = 6504.0;
/// One sample in this many may pass the white level by being faulty.
const SAMPLES_PER_HOT_ONE: usize = 10_000;

/// Whether the bytes are a raw file by their structure. FlashRaw knows some by their length alone.
pub(super) fn is_raw(bytes: &[u8]) -> bool {
    FlashRaw::open(bytes).is_ok_and(|raw| raw.format() != RawFormat::Nakedraw)
}

/// Decodes a raw file, with the development that it asks for.
pub fn read(bytes: &[u8]) -> anyhow::Result<Source> {
    let _span = tracing::info_span!("decode").entered();
    let picture_format = image::guess_format(bytes).ok();
    let raw = match FlashRaw::open_with(bytes, Limits::default().with_max_samples(MAX_PIXELS)) {
        Ok(raw) if picture_format.is_none() || raw.format() != RawFormat::Nakedraw => raw,
        Ok(_) | Err(flashraw::Error::UnsupportedFormat(_)) => match picture_format {
            Some(_) => bail!(
                "it is not a camera raw file; to interpolate a one-channel picture, give --cfa"
            ),
            None => bail!("it is not a camera raw file of a known format"),
        },
        Err(error) => return Err(error.into()),
    };
    let info = raw.frame_info();
    let cfa = pattern(info)?;
    ensure!(
        cfa.is_none() || raw.metadata().extra("cfa_layout").is_none(),
        "its staggered filter layout is neither Bayer nor X-Trans"
    );
    let mut options = DecodeOptions::default();
    let floats = info.sample_format == flashraw::SampleFormat::F32;
    options.output = if floats { OutputFormat::RawF32 } else { OutputFormat::RawU16 };
    options.corruption_policy = CorruptionPolicy::Strict;
    options.limits = options.limits.with_max_samples(MAX_PIXELS);
    let mut frame = raw.decode(options)?;

    let mut warnings = Vec::new();
    let mut development = colour(&frame, &mut warnings)?;
    let opcodes = Opcodes::new(info, cfa, &mut warnings)?;
    development.gain_map = opcodes.gain_map.clone();
    if (info.pixel_aspect - 1.0).abs() > 0.01 {
        warnings.push(format!(
            "its pixels are {:.3} times as wide as tall, and stay so",
            info.pixel_aspect
        ));
    }
    if let RawPixelData::F32(data) = &frame.data {
        // A merged exposure bracket goes far past its white level, and is not saturated there.
        let white = frame.white_level.max() as f32;
        let beyond = data.par_iter().filter(|&&value| value > 1.1 * white).count();
        development.recover_highlights = beyond <= data.len().div_ceil(SAMPLES_PER_HOT_ONE);
    }

    let area = frame.active_area;
    let whole = Rect { x: area.x, y: area.y, width: area.width, height: area.height };
    let levels = cfa.filter(|_| !opcodes.needs_host()).and_then(|cfa| fused_levels(&frame, cfa));
    let mut source = match (levels, cfa) {
        (Some(_), Some(cfa)) => {
            let samples = match std::mem::replace(&mut frame.data, RawPixelData::U8(Vec::new())) {
                RawPixelData::U16(data) => Samples::U16(data),
                RawPixelData::F32(data) => Samples::F32(data),
                _ => bail!("its samples are neither 16-bit integers nor floats"),
            };
            Source { area: whole, levels, ..Source::new(samples, frame.width, frame.height, cfa) }
        }
        _ => {
            let mut values = normalise(&frame)?;
            opcodes.apply_on_host(&mut values, info);
            let samples = match (cfa, frame.cpp) {
                (Some(_), _) => Samples::F32(values),
                (None, 1) => Samples::Rgb(values.into_par_iter().map(|grey| [grey; 3]).collect()),
                (None, _) => Samples::Rgb(bytemuck::cast_vec(values)),
            };
            Source::new(samples, area.width, area.height, cfa.unwrap_or(Cfa::RGGB))
        }
    };
    source.options.development = Some(development);
    source.options.crop = frame.crop.intersect(&area).map(|crop| Rect {
        x: crop.x - area.x,
        y: crop.y - area.y,
        width: crop.width,
        height: crop.height,
    });
    source.options.orientation =
        Orientation::from_exif(frame.orientation.exif()).unwrap_or_default();
    source.noise_profile = noise_profile(&frame);
    restore_credits(&raw, &mut frame.metadata);
    Ok(Source { metadata: Some(frame.metadata), warnings, ..source })
}

/// FlashRaw blanks what is not ASCII, which would spoil many a name and every ©.
fn restore_credits(raw: &FlashRaw<'_>, metadata: &mut flashraw::RawMetadata) {
    let Some(exif) = raw.exif_bytes().and_then(|bytes| Tiff::parse(bytes).ok()) else { return };
    for (tag, field) in
        [(tags::ARTIST, &mut metadata.artist), (tags::COPYRIGHT, &mut metadata.copyright)]
    {
        let Some(entry) = exif.ifds.first().and_then(|directory| directory.get(tag)) else {
            continue;
        };
        let bytes = entry.bytes().split(|&byte| byte == 0).next().unwrap_or_default();
        // What is not UTF-8 is Latin-1 in practice.
        let latin = |_| bytes.iter().map(|&byte| char::from(byte)).collect();
        *field = Some(String::from_utf8(bytes.to_vec()).unwrap_or_else(latin));
    }
}

/// The pattern from the active area's corner, or `None` for monochrome and RGB data.
fn pattern(info: &flashraw::FrameInfo) -> anyhow::Result<Option<Cfa>> {
    let Some(pattern) =
        info.cfa.filter(|_| info.cpp == 1 && info.layout != SensorLayout::Monochrome)
    else {
        ensure!(
            matches!(info.cpp, 1 | 3),
            "it has {} samples in a pixel; only 1 and 3 are supported",
            info.cpp
        );
        return Ok(None);
    };
    let pattern = pattern.shifted(info.active_area.x as usize, info.active_area.y as usize);
    let letter = |x, y| pattern.color_at(x, y).letter();
    // Whatever size the file states it in, a pattern that we know repeats after 6.
    let cell: String = (0..36).map(|i| letter(i % 6, i / 6)).collect();
    let repeats = (0..64).all(|i| letter(i % 8, i / 8) == letter(i % 8 % 6, i / 8 % 6));
    let (width, height) = (pattern.width(), pattern.height());
    let letters: String = pattern.colors().iter().map(|colour| colour.letter()).collect();
    let name = if info.layout == SensorLayout::QuadBayer { "Quad Bayer " } else { "" };
    let cfa = cell.parse().ok().filter(|_| repeats);
    cfa.map(Some).with_context(|| {
        format!("its {width}x{height} {name}filter pattern {letters} is neither Bayer nor X-Trans")
    })
}

/// The index into [`Levels`] of the site at `(x, y)`.
pub(super) fn channel(cfa: Cfa, x: u32, y: u32) -> usize {
    match cfa.colour(x, y) {
        0 => 0,
        1 if cfa.period() == 2 && cfa.colour(x + 1, y) == 2 => 2,
        1 => 1,
        _ => 3,
    }
}

/// The levels, if four values describe the black level, as they do for nearly every camera.
fn fused_levels(frame: &RawFrame, cfa: Cfa) -> Option<Levels> {
    let (level, area) = (&frame.black_level, frame.active_area);
    if level.row_deltas.iter().chain(&level.col_deltas).any(|&delta| delta != 0.0) {
        return None;
    }
    let mut black = [None; 4];
    for y in 0..cfa.period() * u32::from(level.rows.max(1)) {
        for x in 0..cfa.period() * u32::from(level.cols.max(1)) {
            let value = level.at((area.x + x) as usize, (area.y + y) as usize, 0);
            if *black[channel(cfa, x, y)].get_or_insert(value) != value {
                return None;
            }
        }
    }
    Some(Levels {
        black: black.map(|value| value.or(black[1]).unwrap_or_default()),
        white: [0, 1, 1, 2].map(|colour| frame.white_level.at(colour) as f32),
    })
}

/// The active area from 0 to 1. FlashRaw's own normalisation clips at black, which lifts shadows.
fn normalise(frame: &RawFrame) -> anyhow::Result<Vec<f32>> {
    let (area, planes) = (frame.active_area, frame.cpp as usize);
    let (black, white) = (frame.black_level.mean(), frame.white_level.min());
    ensure!(black < white as f32, "its black level {black} is not below its white level {white}");
    let mut values: Vec<f32> =
        bytemuck::try_zeroed_vec(area.area() as usize * planes).map_err(|()| {
            anyhow::anyhow!("there is not enough memory for {}x{} pixels", area.width, area.height)
        })?;
    let rows = values.par_chunks_mut((area.width as usize * planes).max(1));
    rows.zip(area.y as usize..area.bottom() as usize).for_each(|(row, y)| {
        for (pixel, x) in row.chunks_exact_mut(planes).zip(area.x as usize..) {
            let site = frame.cfa.filter(|_| planes == 1).map(|cfa| cfa.color_at(x, y) as usize);
            for (plane, value) in pixel.iter_mut().enumerate() {
                let index = (y * frame.width as usize + x) * planes + plane;
                let stored = match &frame.data {
                    RawPixelData::F32(data) => data[index],
                    other => other.as_u16().map_or(0.0, |data| data[index].into()),
                };
                let black = frame.black_level.at(x, y, plane);
                *value =
                    (stored - black) / (frame.white_level.at(site.unwrap_or(plane)) as f32 - black);
            }
        }
    });
    Ok(values)
}

/// The white balance as shot, and the matrix measured nearest to daylight.
fn colour(frame: &RawFrame, warnings: &mut Vec<String>) -> anyhow::Result<Development> {
    let mut development = Development::default();
    if frame.cpp == 1 && (frame.cfa.is_none() || frame.sensor_layout == SensorLayout::Monochrome) {
        return Ok(development);
    }
    let distance = |matrix: &&flashraw::ColorMatrix| {
        matrix
            .illuminant
            .temperature()
            .map_or(u32::MAX, |kelvin| (kelvin - DAYLIGHT_KELVIN).abs() as u32)
    };
    let matrix = frame
        .color_matrices
        .color
        .iter()
        .rev()
        .filter(|matrix| matrix.rows == 3)
        .min_by_key(distance);
    match matrix {
        Some(matrix) => {
            let xyz_to_camera = std::array::from_fn(|r| std::array::from_fn(|c| matrix.get(r, c)));
            development.matrix = Development::camera_to_srgb(xyz_to_camera)?;
        }
        None => warnings
            .push("its camera's colour matrix is unknown, so colours will be dull".to_owned()),
    }
    if frame.white_balance_applied {
        return Ok(development);
    }
    if let Some(balance) = frame.white_balance {
        development.white_balance.copy_from_slice(&balance.coeffs[..3]);
    } else if let Some(daylight) = matrix.and_then(|matrix| matrix.multipliers_for([1.0; 3])) {
        development.white_balance.copy_from_slice(&daylight);
        warnings.push("it records no white balance, so daylight is assumed".to_owned());
    }
    Ok(development)
}

/// A DNG's `NoiseProfile`: one pair for all colours, or one for each, of which green's is taken.
fn noise_profile(frame: &RawFrame) -> Option<Noise> {
    let (&[shot, read] | &[_, _, shot, read, _, _, ..]) =
        frame.metadata.dng.as_ref()?.noise_profile.as_deref()?
    else {
        return None;
    };
    let plausible = shot > 0.0 && shot < 1.0 && read.abs() < 1.0;
    plausible.then(|| Noise::new(shot as f32, read.max(0.0) as f32))
}
