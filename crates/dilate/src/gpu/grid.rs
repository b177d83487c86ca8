//! An image on the device, of which a dispatch binds some rows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use twinpass_gpu_core::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use twinpass_gpu_core::{Accepts, Binding, Demand, Gpu, Image, Resource, Rows, Source};
use twinpass_shaders::dilate::{Io, Slot};

use crate::{CoreError, Error, Rect};

/// Where an image lies in its binding, as in place.wgsl.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    pub origin: [u32; 2],
    pub stride: u32,
    pub len: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Grid<'a> {
    pub slot: Slot,
    /// [`Io::Absent`] for a texture that only a render pass can write.
    pub io: Io,
    memory: Memory<'a>,
    /// The column and row of the viewport's corner, which is above a buffer that holds one band.
    origin: [i64; 2],
}

#[derive(Clone, Debug)]
enum Memory<'a> {
    /// With the number of elements.
    Buffer(Rows<'a>, u64),
    Texture(wgpu::TextureView, Format),
}

/// What errors call the image in a slot.
pub(super) fn name(slot: Slot) -> &'static str {
    match slot {
        Slot::Depth => "depth",
        Slot::Motion => "motion",
        Slot::Colour => "colour",
        Slot::Out | Slot::OutColour => "the output",
        Slot::PreviousDepth | Slot::Cover => "the previous depth",
        Slot::OutDepth => "the dilated depth",
        Slot::OutOffset => "the offset output",
        Slot::OutMask => "the disocclusion mask",
        Slot::OutTileMax => "the tile maximum",
    }
}

/// The textures that a slot takes, and the same in words.
fn accepts(slot: Slot) -> (Accepts<'static>, &'static str) {
    use Format::*;
    const MOTION: &[Format] = &[Rg16Float, Rg32Float, Rgba16Float, Rgba32Float];
    const MOTION_WORDS: &str = "2D, and Rg16Float, Rg32Float, Rgba16Float or Rgba32Float";
    const COLOUR: &[Format] = &[
        Rgba16Float,
        Rgba32Float,
        Rg11b10Ufloat,
        Rgb10a2Unorm,
        Rgba8Unorm,
        Rgba8UnormSrgb,
        Bgra8Unorm,
        Bgra8UnormSrgb,
    ];
    const COLOUR_WORDS: &str = "2D, resolved, and RGBA or BGRA in floats or of 8 to 11 bits";
    let read = |formats| Accepts::textures(formats, Usages::TEXTURE_BINDING);
    let stored = |formats| Accepts::textures(formats, Usages::STORAGE_BINDING);
    let written =
        |formats| Accepts::textures(formats, Usages::STORAGE_BINDING | Usages::RENDER_ATTACHMENT);
    match slot {
        Slot::Depth | Slot::PreviousDepth => (
            read(&[R32Float, R16Float, R16Unorm]).or_depth().or_multisampled(),
            "2D, and a depth format, R32Float, R16Float or R16Unorm",
        ),
        Slot::Motion => (read(MOTION).or_multisampled(), MOTION_WORDS),
        Slot::Colour => (read(COLOUR), COLOUR_WORDS),
        Slot::Out => {
            (written(MOTION), "2D, resolved, and Rg16Float, Rg32Float, Rgba16Float or Rgba32Float")
        }
        Slot::OutColour => (written(COLOUR), COLOUR_WORDS),
        Slot::OutMask => (
            written(&[R8Unorm, R16Float, R32Float, Rgba8Unorm]),
            "2D, resolved, and R8Unorm, R16Float, R32Float or Rgba8Unorm",
        ),
        Slot::OutDepth => (stored(&[R32Float, R16Float]), "2D, and R32Float or R16Float"),
        Slot::OutOffset => (stored(&[Rg32Sint, Rg16Sint]), "2D, and Rg32Sint or Rg16Sint"),
        Slot::Cover | Slot::OutTileMax => (stored(&[]), "a buffer"),
    }
}

/// WGSL's name for a format that a storage texture can have.
fn storage_name(format: Format) -> Option<&'static str> {
    Some(match format {
        Format::R8Unorm => "r8unorm",
        Format::R16Float => "r16float",
        Format::R32Float => "r32float",
        Format::Rg16Float => "rg16float",
        Format::Rg32Float => "rg32float",
        Format::Rg16Sint => "rg16sint",
        Format::Rg32Sint => "rg32sint",
        Format::Rg11b10Ufloat => "rg11b10ufloat",
        Format::Rgb10a2Unorm => "rgb10a2unorm",
        Format::Rgba8Unorm => "rgba8unorm",
        Format::Bgra8Unorm => "bgra8unorm",
        Format::Rgba16Float => "rgba16float",
        Format::Rgba32Float => "rgba32float",
        _ => return None,
    })
}

/// Checks a call's images, each on its own and against the others. wgpu would report a fault only
/// when the caller finishes the encoder.
pub(super) fn check(images: &[(Slot, Source<'_>)]) -> Result<(), Error> {
    for (index, (slot, image)) in images.iter().enumerate() {
        let (accepts, allowed) = accepts(*slot);
        image.check(name(*slot), accepts).map_err(|error| match error {
            CoreError::Unsupported { what, found, .. } => {
                Error::UnsupportedTexture { what, found, allowed }
            }
            error => error.into(),
        })?;
        for (other_slot, other) in &images[..index] {
            let (first, second) = (name(*other_slot), name(*slot));
            if !(slot.is_input() && other_slot.is_input()) {
                other
                    .check_apart(first, image, second)
                    .map_err(|_| Error::Aliased(first, second))?;
            }
        }
    }
    Ok(())
}

/// The number of layers that all these textures have.
pub(super) fn layer_count(images: &[(Slot, Source<'_>)]) -> Result<u32, Error> {
    let mut counts = images.iter().map(|(slot, image)| (name(*slot), image.layer_count()));
    let (other, other_layers) = counts.next().unwrap_or_default();
    match counts.find(|&(_, layers)| layers != other_layers) {
        Some((what, layers)) => Err(Error::LayerMismatch { what, layers, other, other_layers }),
        None => Ok(other_layers),
    }
}

impl<'a> Grid<'a> {
    /// A whole image in a buffer.
    pub(super) fn image<T: Pod>(slot: Slot, image: &'a Image<T>, viewport: Rect) -> Self {
        Self { origin: viewport.origin().map(i64::from), ..Self::band(slot, image, 0) }
    }

    /// An image that holds the viewport's rows from `first_row` on.
    pub(super) fn band<T: Pod>(slot: Slot, image: &'a Image<T>, first_row: i32) -> Self {
        Self {
            slot,
            io: Io::Buffer { bytes: size_of::<T>() as u32 },
            memory: Memory::Buffer(image.rows(), image.buffer().len() as u64),
            origin: [0, -i64::from(first_row)],
        }
    }

    /// One layer of a texture that passed [`check`].
    pub(super) fn texture(
        gpu: &Gpu,
        slot: Slot,
        layer: &Resource<'_>,
        viewport: Rect,
    ) -> Result<Self, Error> {
        let view = layer.to_view(gpu, name(slot))?;
        let format = layer.format().unwrap_or(view.texture().format());
        let io = match storage_name(format) {
            _ if slot.is_input() => Io::Texture {
                is_wide: format.components() == 4,
                is_multisampled: view.texture().sample_count() > 1,
            },
            Some(name) if layer.allows(Usages::STORAGE_BINDING) => Io::Storage(name),
            _ if layer.allows(Usages::RENDER_ATTACHMENT) => Io::Absent,
            _ => return Err(layer.unsupported(name(slot), "a format for storage").into()),
        };
        Ok(Self {
            slot,
            io,
            memory: Memory::Texture(view, format),
            origin: viewport.origin().map(i64::from),
        })
    }

    /// The view and its format, if a render pass must write it.
    pub(super) fn attachment(&self) -> Option<(&wgpu::TextureView, Format)> {
        match &self.memory {
            Memory::Texture(view, format) if self.io == Io::Absent => Some((view, *format)),
            _ => None,
        }
    }

    /// Whether the viewport's rows, `size` in all, can be read and written in aligned fours.
    pub(super) fn is_in_fours(&self, [width, height]: [u32; 2]) -> bool {
        let Memory::Buffer(rows, len) = self.memory else { return false };
        let last_row = (self.origin[1] + i64::from(height) - 1) as u64;
        let row_end = self.origin[0] as u64 + u64::from(width.next_multiple_of(4));
        self.origin[0] % 4 == 0
            && stride(rows).is_multiple_of(4)
            && last_row * stride(rows) + row_end <= len
    }

    /// What binding so many rows needs of the device.
    pub(super) fn demand(&self, gpu: &Gpu, count: usize) -> Option<Demand> {
        let Memory::Buffer(rows, _) = self.memory else { return None };
        let width = stride(rows).try_into().unwrap_or(u32::MAX);
        Some(rows.demand(gpu, name(self.slot), [width, count as u32]))
    }

    /// Binds these rows of the viewport with their padding, and notes in `places` where they are.
    pub(super) fn bind(
        &self,
        gpu: &Gpu,
        wanted: &Range<i32>,
        places: &mut [Place],
    ) -> Binding<'_, &'static str> {
        let (resource, place) = match &self.memory {
            Memory::Texture(view, _) => {
                let origin = self.origin.map(|at| at as u32);
                (wgpu::BindingResource::TextureView(view), Place { origin, ..Place::default() })
            }
            &Memory::Buffer(rows, len) => {
                // As one long row, since the last may be cut short.
                let [first, end] =
                    [wanted.start, wanted.end].map(|row| (self.origin[1] + i64::from(row)) as u64);
                let count = ((end * stride(rows)).min(len) - first * stride(rows)) as u32;
                let (resource, part) = rows.part(gpu, Rect::new(0, first as u32, count, 1));
                // The shader's sum wraps in the same way.
                let above = (wanted.start as u32).wrapping_mul(part.stride);
                let origin = (part.start + self.origin[0] as u32).wrapping_sub(above);
                (
                    resource,
                    Place { origin: [origin, 0], stride: part.stride, len: part.start + count },
                )
            }
        };
        places[self.slot.place()] = place;
        (self.slot.variable(), resource)
    }
}

fn stride(rows: Rows<'_>) -> u64 {
    rows.stride_bytes / u64::from(rows.element_bytes)
}
