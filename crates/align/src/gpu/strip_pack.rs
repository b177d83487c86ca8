use std::ops::Range;

use twinpass_gpu_core::{Buffer, Gpu, Image, Source};
use twinpass_shaders::align::STRIP_PACK;

use super::recorder::Recorder;
use crate::cpu::strip_pack::Rows;
use crate::packed::{Packed, SLACK};
use crate::{Error, Feature};

/// Threads in a workgroup of each of the strip search's shaders.
pub(super) const THREADS: u32 = 256;

/// A [`Picture`](crate::strip::Picture) that is on the device.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum DevicePicture<'a> {
    /// A value in each low byte, and optionally [`INVALID`](crate::strip::INVALID).
    Values(&'a Image<u16>),
    /// Colours, invalid where alpha is 0.
    Rgba(&'a Image<[u8; 4]>, Feature),
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PackParams {
    size: [u32; 2],
    stride: u32,
    top: u32,
    pixels: u32,
    kind: u32,
}

impl<'a> DevicePicture<'a> {
    pub(super) fn source(self) -> Source<'a> {
        match self {
            Self::Values(image) => image.into(),
            Self::Rgba(image, _) => image.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    Host(&'a Rows),
    Device(DevicePicture<'a>),
}

impl Input<'_> {
    /// These rows on the device: their values, and their invalid pixels if there can be any.
    pub(super) fn rows(
        self,
        gpu: &Gpu,
        recorder: &mut Recorder<'_>,
        rows: Range<u32>,
    ) -> Result<(Buffer<u8>, Option<Buffer<u8>>), Error> {
        let picture = match self {
            Self::Device(picture) => picture,
            Self::Host(packed) => {
                let mut upload = |picture: &Packed| {
                    let [start, end] =
                        [rows.start, rows.end].map(|y| picture.position([0, y as i32]));
                    recorder.upload(&picture.bytes[start - SLACK..end + SLACK])
                };
                return Ok((
                    upload(&packed.values)?,
                    packed.invalid.as_ref().map(upload).transpose()?,
                ));
            }
        };
        let (source, stride, kind) = match picture {
            DevicePicture::Values(image) => (image.binding(), image.stride(), 0),
            DevicePicture::Rgba(image, Feature::Intensity) => (image.binding(), image.stride(), 1),
            DevicePicture::Rgba(image, Feature::Edges) => (image.binding(), image.stride(), 2),
        };
        let size = picture.source().size();
        let pixels = size[0] * rows.len() as u32;
        let params = gpu.uniform(&PackParams {
            size,
            stride: stride as u32,
            top: rows.start,
            pixels,
            kind,
        })?;
        let len = pixels as usize + 2 * SLACK;
        let (values, invalid) = (recorder.buffer(len)?, recorder.buffer(len)?);
        let bindings = [
            ("params", params.binding()),
            ("source", source),
            ("values", values.binding()),
            ("invalid", invalid.binding()),
        ];
        gpu.kernel(&STRIP_PACK, &[])?.dispatch(
            recorder.encoder(),
            &bindings,
            gpu.spread(pixels.div_ceil(4 * THREADS)),
        )?;
        Ok((values, Some(invalid)))
    }
}

#[test]
fn layout_matches_the_shader() {
    twinpass_gpu_core::assert_layout!(STRIP_PACK, PackParams { size, stride, top, pixels, kind });
}
