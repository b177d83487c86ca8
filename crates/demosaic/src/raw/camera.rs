//! Reads a camera raw file. FlashRaw decodes it; the development is ours.

use flashraw::low_level::core::tiff::{Ifd, Tiff, tags};
use flashraw::low_level::formats;
use flashraw::{
    BlackLevel, CorruptionPolicy, DecodeOptions, FlashRaw, FrameInfo, Limits, OutputFormat,
    RawFrame, RawPixelData, SensorLayout,
};
use rayon::prelude::*;
use twinpass_picture::Format;

use super::dng::{self, Dng};
use super::error::allocate;
use super::file::{Samples, Sensor};
use super::opcodes::{self, Opcodes};
use super::profile::{Calibration, Profile};
use super::{Error, MAX_SAMPLES, Metadata, RawFile, Settings, Warning};
use crate::{Cfa, Development, Levels, Noise, Orientation, Rect};

/// A float sample is past the white level from this many times it, and one sample in this many may
/// be so by a fault.
const PAST_WHITE: f32 = 1.1;
const SAMPLES_PER_HOT_ONE: usize = 10_000;
/// Pixels whose sides differ by no more than this share count as square.
const SQUARE_TOLERANCE: f32 = 0.01;
/// Samples in a whole number of both Bayer and X-Trans cells, and of vectors.
const RUN: usize = 48;
/// TIFF's own compressions of a whole picture: none, LZW, Deflate (twice), PackBits and Zstandard.
const ORDINARY_COMPRESSIONS: [u32; 6] = [1, 5, 8, 32946, 32773, 50000];

fn open(bytes: &[u8]) -> Result<FlashRaw<'_>, flashraw::Error> {
    FlashRaw::open_with(bytes, Limits::default().with_max_samples(MAX_SAMPLES))
}

/// Whether the bytes are a raw file by their structure. FlashRaw would also go by a file's length,
/// and by the maker that an ordinary TIFF names.
pub(super) fn is_raw(bytes: &[u8]) -> bool {
    match Format::detect(bytes) {
        // A Raspberry Pi appends its sensor's data to a JPEG.
        Some(Format::Jpeg) => {
            formats::misc::rpi::open(bytes, &formats::OpenOptions::default()).is_some()
        }
        Some(Format::Tiff) => Tiff::parse(bytes).is_ok_and(|tiff| {
            formats::dng::is_dng(&tiff)
                || !is_grey_picture(&tiff)
                    && !matches!(open(bytes), Err(flashraw::Error::UnsupportedFormat(_)))
        }),
        Some(_) => false,
        // Even its search for a signature takes two lengths for Minolta's.
        None if formats::minolta::probe(bytes) => bytes.starts_with(b"\0MRM"),
        None => formats::detect(bytes).is_some(),
    }
}

/// Whether a TIFF's first picture of full size is an ordinary grey one, with no mosaic beside it. The
/// thumbnails of raw files are in colour.
fn is_grey_picture(tiff: &Tiff<'_>) -> bool {
    let is_grey = |ifd: &Ifd<'_>| {
        matches!(ifd.u32(tags::PHOTOMETRIC), Some(0 | 1))
            && ORDINARY_COMPRESSIONS.contains(&ifd.compression())
    };
    tiff.ifds.iter().find(|ifd| !ifd.is_reduced_resolution()).is_some_and(is_grey)
        && tiff.all_ifds().iter().all(|ifd| ifd.u32(tags::PHOTOMETRIC) != Some(dng::CFA))
}

/// Decodes a raw file, with the development that it and `settings` ask for.
pub(super) fn read(bytes: &[u8], settings: &Settings) -> Result<RawFile, Error> {
    let dng = Dng::new(bytes)?;
    let bytes = dng.as_ref().map_or(bytes.into(), |dng| dng.for_decoding(bytes));
    let raw = open(&bytes).map_err(Error::of_camera)?;
    let (info, planes) = (raw.frame_info(), dng.as_ref().map_or([0, 1, 2], |dng| dng.planes));
    let (cfa, mut warnings) = (pattern(&raw, planes)?, Vec::new());
    let opcodes = Opcodes::new(info, cfa, planes, &mut warnings)?;
    let mut frame = decode(&raw, dng.as_ref().and_then(Dng::interleave), &opcodes)?;
    if let Some(black) = settings.black {
        frame.black_level = BlackLevel::uniform(black);
    }
    let white =
        [0, 1, 2].map(|colour| settings.white.unwrap_or(frame.white_level.at(colour) as f32));

    let profile = profile(&raw, dng.as_ref());
    let mut development = colour(info, profile.as_ref(), planes, settings, &mut warnings)?;
    development.gain_map.clone_from(&opcodes.gain_map);
    if let Some(dng) = &dng {
        development.exposure = dng.baseline_exposure().exp2();
        development.saturation = [dng.linear_limit().unwrap_or(1.0); 3];
    }
    if let RawPixelData::F32(data) = &frame.data {
        // A merged exposure bracket goes far past its white level, and is not saturated there.
        let beyond = data.par_iter().filter(|&&value| value > PAST_WHITE * white[1]).count();
        development.recover_highlights = beyond <= data.len().div_ceil(SAMPLES_PER_HOT_ONE);
    }
    let images = raw.metadata().extra("raw_images").and_then(|count| count.parse::<usize>().ok());
    warnings.extend(
        images.filter(|&count| count > 1).map(|count| Warning::SkippedImages { count: count - 1 }),
    );

    let mut file = RawFile::new(sensor(frame, info, cfa, white, &opcodes)?);
    file.options.development = Some(development);
    file.options.crop = crop(info, opcodes.trim, settings.crop);
    file.options.warps = opcodes.warps;
    file.options.scale = dng.as_ref().and_then(Dng::scale).unwrap_or(match info.pixel_aspect {
        aspect if (aspect - 1.0).abs() > SQUARE_TOLERANCE => {
            [aspect.max(1.0), aspect.recip().max(1.0)]
        }
        _ => [1.0; 2],
    });
    file.options.orientation = Orientation::from_exif(info.orientation.exif()).unwrap_or_default();
    (file.profile, file.metadata, file.warnings) = (profile, Some(Metadata::new(&raw)), warnings);
    // The profile's variances are on the scale of the file's own levels.
    let own_levels = settings.black.or(settings.white).is_none();
    file.finish(settings, noise_profile(&raw, planes[1]).filter(|_| own_levels))
}

/// The stored values in their true order, mended by opcode list 1.
fn decode(
    raw: &FlashRaw<'_>,
    interleave: Option<[usize; 2]>,
    opcodes: &Opcodes,
) -> Result<RawFrame, Error> {
    let (info, mut options) = (raw.frame_info(), DecodeOptions::default());
    // FlashRaw would mend the samples while they are still out of order.
    options.apply_opcodes = interleave.is_none();
    let mends_later = !options.apply_opcodes && !opcodes.on_stored.is_empty();
    let floats = mends_later || info.sample_format == flashraw::SampleFormat::F32;
    options.output = if floats { OutputFormat::RawF32 } else { OutputFormat::RawU16 };
    options.corruption_policy = CorruptionPolicy::Strict;
    options.limits = options.limits.with_max_samples(MAX_SAMPLES);
    let mut frame = raw.decode(options).map_err(Error::of_camera)?;
    let shape = [frame.width, frame.height, frame.cpp].map(|length| length as usize);
    match (&mut frame.data, interleave) {
        (RawPixelData::U16(codes), Some(factors)) => dng::deinterleave(codes, shape, factors),
        (RawPixelData::F32(values), Some(factors)) => {
            dng::deinterleave(values, shape, factors);
            opcodes::apply(&opcodes.on_stored, values, [frame.width, frame.height], info, 1.0);
        }
        _ => {}
    }
    Ok(frame)
}

/// The pattern from the active area's corner, or `None` for monochrome and RGB data.
fn pattern(raw: &FlashRaw<'_>, planes: [usize; 3]) -> Result<Option<Cfa>, Error> {
    let info = raw.frame_info();
    let Some(pattern) =
        info.cfa.filter(|_| info.cpp == 1 && info.layout != SensorLayout::Monochrome)
    else {
        return match info.cpp {
            1 | 3 => Ok(None),
            count => Err(Error::unsupported(format!(
                "it has {count} samples in a pixel; only 1 and 3 are supported"
            ))),
        };
    };
    if ["cfa_layout", "fuji_sensor_rotated"].iter().any(|key| raw.metadata().extra(key).is_some()) {
        return Err(Error::unsupported("its staggered filter layout is neither Bayer nor X-Trans"));
    }
    let pattern = pattern.shifted(info.active_area.x as usize, info.active_area.y as usize);
    // `CFAPattern` holds colours, which FlashRaw has taken for planes and looked up.
    let letter = |x, y| {
        let colour = pattern.color_at(x, y);
        planes.get(colour as usize).map_or(colour.letter(), |&stated| ['R', 'G', 'B'][stated])
    };
    // Whatever size the file states it in, a pattern that we know repeats after 6.
    let cell: String = (0..36).map(|i| letter(i % 6, i / 6)).collect();
    let repeats = (0..64).all(|i| letter(i % 8, i / 8) == letter(i % 8 % 6, i / 8 % 6));
    cell.parse().ok().filter(|_| repeats).map(Some).ok_or_else(|| {
        let (width, height) = (pattern.width(), pattern.height());
        let letters: String = (0..width * height).map(|i| letter(i % width, i / width)).collect();
        let name = if info.layout == SensorLayout::QuadBayer { "Quad Bayer " } else { "" };
        Error::unsupported(format!(
            "its {width}x{height} {name}filter pattern {letters} is neither Bayer nor X-Trans"
        ))
    })
}

/// The part of the active area to show. A default crop counts from the corner of what `trim` keeps.
fn crop(info: &FrameInfo, trim: Option<Rect>, default_crop: bool) -> Option<Rect> {
    let (area, asked) = (info.active_area, info.crop);
    let whole = Rect::of_size([area.width, area.height]);
    let within =
        |part: Rect, bounds: Rect| Some(part.intersect(bounds)).filter(|part| !part.is_empty());
    let kept = trim.and_then(|trim| within(trim, whole)).unwrap_or(whole);
    let [x, y] = [asked.x.saturating_sub(area.x) + kept.x, asked.y.saturating_sub(area.y) + kept.y];
    let asked = within(Rect::new(x, y, asked.width, asked.height), kept).filter(|_| default_crop);
    Some(asked.unwrap_or(kept)).filter(|&crop| crop != whole)
}

/// The samples as they are if the kernel can take their levels, and otherwise from 0 to 1.
fn sensor(
    frame: RawFrame,
    info: &FrameInfo,
    cfa: Option<Cfa>,
    white: [f32; 3],
    opcodes: &Opcodes,
) -> Result<Sensor, Error> {
    let flashraw::Rect { x, y, width, height } = frame.active_area;
    if let Some(cfa) = cfa.filter(|_| opcodes.on_host.is_empty())
        && let Some(black) = black_of_channels(&frame, cfa)
    {
        let samples = match frame.data {
            RawPixelData::U16(codes) => Samples::U16(codes),
            RawPixelData::F32(values) => Samples::F32(values),
            _ => {
                return Err(Error::unsupported(
                    "its samples are neither 16-bit integers nor floats",
                ));
            }
        };
        let levels = Levels { black, white: [0, 1, 1, 2].map(|colour| white[colour]) };
        return Ok(Sensor {
            samples,
            stride: frame.width as usize,
            area: Rect { x, y, width, height },
            cfa,
            levels,
        });
    }
    let mut values = normalise(&frame, cfa, white)?;
    opcodes::apply(&opcodes.on_host, &mut values, [width, height], info, u16::MAX.into());
    let samples = match (cfa, frame.cpp) {
        (Some(_), _) => Samples::F32(values),
        (None, 1) => Samples::Rgb(values.into_par_iter().map(|grey| [grey; 3]).collect()),
        (None, _) => Samples::Rgb(bytemuck::cast_vec(values)),
    };
    Ok(Sensor::new(samples, [width, height], cfa.unwrap_or(Cfa::RGGB), Levels::uniform(0.0, 1.0)))
}

/// The black level, if four values describe it, as they do for nearly every camera.
fn black_of_channels(frame: &RawFrame, cfa: Cfa) -> Option<[f32; 4]> {
    let (level, area) = (&frame.black_level, frame.active_area);
    if level.row_deltas.iter().chain(&level.col_deltas).any(|&delta| delta != 0.0) {
        return None;
    }
    let mut black = [None; 4];
    for y in 0..cfa.period() * u32::from(level.rows.max(1)) {
        for x in 0..cfa.period() * u32::from(level.cols.max(1)) {
            let value = level.at((area.x + x) as usize, (area.y + y) as usize, 0);
            if *black[cfa.channel(x, y)].get_or_insert(value) != value {
                return None;
            }
        }
    }
    Some(black.map(|value| value.or(black[1]).unwrap_or_default()))
}

/// The active area from 0 to 1. FlashRaw's own normalisation clips at black, which lifts shadows.
fn normalise(frame: &RawFrame, cfa: Option<Cfa>, white: [f32; 3]) -> Result<Vec<f32>, Error> {
    let (area, planes, level) = (frame.active_area, frame.cpp as usize, &frame.black_level);
    let (black, least_white) = (level.mean(), white[0].min(white[1]).min(white[2]));
    if black >= least_white {
        return Err(Error::damaged(format!(
            "its black level {black} is not below its white level {least_white}"
        )));
    }
    let mut values: Vec<f32> = allocate([area.width * frame.cpp, area.height])?;
    let rows = values.par_chunks_mut((area.width as usize * planes).max(1));
    rows.zip(area.y as usize..area.bottom() as usize).for_each(|(row, y)| {
        let start = (y * frame.width as usize + area.x as usize) * planes;
        match &frame.data {
            RawPixelData::F32(stored) => row.copy_from_slice(&stored[start..start + row.len()]),
            other => {
                let codes = other.as_u16().map_or(&[][..], |codes| &codes[start..]);
                row.iter_mut().zip(codes).for_each(|(value, &code)| *value = code.into());
            }
        }
        // The levels repeat with both patterns, unless each column has its own.
        let period = if level.col_deltas.is_empty() {
            RUN * usize::from(level.cols.max(1))
        } else {
            area.width as usize
        };
        let levels_at = |i: usize| {
            let (x, plane) = (i / planes, i % planes);
            let colour = cfa.map_or(plane, |cfa| cfa.colour(x as u32, y as u32 - area.y));
            let black = level.at(area.x as usize + x, y, plane);
            (black, white[colour] - black)
        };
        let levels: Vec<(f32, f32)> = (0..period * planes).map(levels_at).collect();
        for run in row.chunks_mut(levels.len()) {
            run.iter_mut()
                .zip(&levels)
                .for_each(|(value, (black, range))| *value = (*value - black) / range);
        }
    });
    Ok(values)
}

fn is_monochrome(info: &FrameInfo) -> bool {
    info.cpp == 1 && (info.cfa.is_none() || info.layout == SensorLayout::Monochrome)
}

/// A DNG's own calibration, or else the matrix that FlashRaw has for the camera.
fn profile(raw: &FlashRaw<'_>, dng: Option<&Dng<'_>>) -> Option<Profile> {
    let (info, known) =
        (Some(raw.frame_info()).filter(|info| !is_monochrome(info))?, raw.metadata());
    let name = known.unique_camera_model.clone().unwrap_or_else(|| known.camera());
    dng.and_then(|dng| dng.profile(name.clone())).or_else(|| {
        let matrix = info.color_matrices.preferred().filter(|matrix| matrix.rows == 3)?;
        let colour = std::array::from_fn(|r| std::array::from_fn(|c| matrix.get(r, c).into()));
        let mut profile = Profile::new(vec![Calibration::in_daylight(colour)], name);
        if let Some(balance) = info.white_balance.filter(|_| info.white_balance_applied) {
            profile.analog_balance = [0, 1, 2].map(|c| balance.coeffs[c].into());
        }
        Some(profile)
    })
}

/// The white balance, and the matrix for the light that it implies.
fn colour(
    info: &FrameInfo,
    profile: Option<&Profile>,
    planes: [usize; 3],
    settings: &Settings,
    warnings: &mut Vec<Warning>,
) -> Result<Development, Error> {
    let mut development = Development::default();
    if is_monochrome(info) {
        return Ok(development);
    }
    let as_shot = info.white_balance.map(|balance| planes.map(|plane| balance.coeffs[plane]));
    let applied = as_shot.filter(|_| info.white_balance_applied).unwrap_or([1.0; 3]);
    match (settings.white_balance.or(as_shot), profile) {
        (Some(gains), _) => development.white_balance = [0, 1, 2].map(|c| gains[c] / applied[c]),
        (None, Some(profile)) if !info.white_balance_applied => {
            development.white_balance = profile.daylight_balance();
            warnings.push(Warning::NoWhiteBalance);
        }
        (None, _) => {}
    }
    development.validate()?;
    match profile {
        Some(profile) => development.matrix = profile.matrix(development.white_balance)?,
        None => warnings.push(Warning::NoColourMatrix),
    }
    Ok(development)
}

/// A DNG's `NoiseProfile`: one pair for all planes, or one for each, of which green's is taken.
fn noise_profile(raw: &FlashRaw<'_>, green: usize) -> Option<Noise> {
    let pairs = raw.metadata().dng.as_ref()?.noise_profile.as_deref()?.as_chunks().0;
    let &[shot, read] = pairs.get(green).or(pairs.first())?;
    let plausible = shot > 0.0 && shot < 1.0 && read.abs() < 1.0;
    plausible.then(|| Noise::new(shot as f32, read.max(0.0) as f32))
}
