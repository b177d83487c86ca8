//! PNG and animated PNG.

use std::io::Cursor;

use png::{BitDepth, BlendOp, DecodingError, DisposeOp, Info, Transformations};

use super::Opened;
use super::canvas::{Canvas, Disposal, Patch};
use crate::ifd::exif_tags;
use crate::samples::{allocate, check_size};
use crate::{Channels, Colour, Density, Error, Format, Header, Picture, Sample, Tags};

/// The most that the decoder may hold besides the picture: a row, and the metadata.
const MAX_SCRATCH_BYTES: usize = 1 << 30;

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

fn error(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(cause) => Error::reading(Format::Png, &cause),
        other => Error::damaged(Format::Png, other),
    }
}

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    let limits = png::Limits { bytes: MAX_SCRATCH_BYTES };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(error)?.size();
    check_size(width, height)?;
    let mut reader = decoder.read_info().map_err(error)?;
    let (channels, deep) = layout(&reader);
    let info = reader.info();
    let still =
        Header { format: Format::Png, width, height, channels, deep, frames: 1, tags: tags(info) };
    let Some(animation) = info.animation_control else {
        return still.with(move |header| {
            Ok(Picture { tags: header.tags.clone(), ..next_image(&mut reader)? })
        });
    };
    let header =
        Header { channels: Channels::Rgba, frames: animation.num_frames as usize, ..still };
    if deep {
        animate(header, reader, Picture::into_rgba16)
    } else {
        animate(header, reader, Picture::into_rgba8)
    }
}

fn layout(reader: &Reader<'_>) -> (Channels, bool) {
    let (colour, depth) = reader.output_color_type();
    let channels = Channels::from_count(colour.samples()).expect("PNG has 1 to 4 channels");
    (channels, depth == BitDepth::Sixteen)
}

fn tags(info: &Info<'_>) -> Tags {
    let cicp = info.coding_independent_code_points.map(|codes| {
        let full_range = codes.is_video_full_range_image.into();
        [codes.color_primaries, codes.transfer_function, codes.matrix_coefficients, full_range]
    });
    let chromaticities = info.chrm_chunk.map(|points| {
        [points.white, points.red, points.green, points.blue]
            .map(|(x, y)| [x.into_scaled(), y.into_scaled()])
    });
    let colour = Colour {
        cicp,
        srgb: info.srgb.map(|intent| intent as u8),
        gamma: info.gama_chunk.map(png::ScaledFloat::into_scaled),
        chromaticities,
        ..info.icc_profile.as_ref().map(|icc| Colour::from_icc(icc.to_vec())).unwrap_or_default()
    };
    let density = (info.pixel_dims.filter(|pixels| pixels.unit == png::Unit::Meter))
        .and_then(|pixels| Density::per_unit([pixels.xppu.into(), pixels.yppu.into()], 1.0));
    let exif = exif_tags(info.exif_metadata.as_deref());
    Tags { colour, density: density.or(exif.density), ..exif }
}

/// The next image in the file, at its own size.
fn next_image(reader: &mut Reader<'_>) -> Result<Picture, Error> {
    fn decode<T: Sample>(
        reader: &mut Reader<'_>,
        channels: Channels,
        from_big_endian: impl Fn(T) -> T,
    ) -> Result<Picture, Error> {
        let (width, height) = reader.info().size();
        let mut samples: Vec<T> = allocate(width, height, channels.count())?;
        let image = reader.next_frame(bytemuck::cast_slice_mut(&mut samples)).map_err(error)?;
        let row = image.width as usize * channels.count();
        // The rows of an interlaced patch are left a whole canvas row apart.
        if reader.info().interlaced && image.width < width {
            for y in 1..image.height as usize {
                let start = y * width as usize * channels.count();
                samples.copy_within(start..start + row, y * row);
            }
        }
        samples.truncate(row * image.height as usize);
        samples.iter_mut().for_each(|sample| *sample = from_big_endian(*sample));
        Picture::new(image.width, image.height, channels, samples)
    }
    match layout(reader) {
        (channels, true) => decode(reader, channels, u16::from_be),
        (channels, false) => decode(reader, channels, u8::from_be),
    }
}

fn animate<T: Sample + Default>(
    header: Header,
    mut reader: Reader<'_>,
    into_rgba: fn(Picture) -> Vec<[T; 4]>,
) -> Opened<'_> {
    let mut canvas = Canvas::default();
    header.with(move |header| {
        // An image without a frame control is a stand-in for viewers that cannot animate.
        if reader.info().frame_control.is_none() {
            next_image(&mut reader)?;
        }
        let image = next_image(&mut reader)?;
        let control = (reader.info().frame_control)
            .ok_or_else(|| Error::damaged(Format::Png, "a frame has no place"))?;
        let patch = Patch {
            left: control.x_offset as usize,
            top: control.y_offset as usize,
            width: image.width as usize,
            pixels: &into_rgba(image),
            blends: control.blend_op == BlendOp::Over,
            disposal: match control.dispose_op {
                DisposeOp::None => Disposal::Keep,
                DisposeOp::Background => Disposal::Clear,
                DisposeOp::Previous => Disposal::Restore,
            },
        };
        header.picture(canvas.draw(header.width, header.height, &patch)?)
    })
}
