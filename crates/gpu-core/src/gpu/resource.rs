//! The caller's buffers, textures and views, as what a kernel reads and writes.

use std::any::{TypeId, type_name};
use std::ops::Deref;

use bytemuck::Pod;
use wgpu::{TextureFormat, TextureUsages};

use super::{Gpu, Image, Rows};
use crate::Error;

/// A grid of pixels on the device: what a [`Source`] and a [`Target`] have in common.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    memory: Memory<'a>,
    size: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
enum Memory<'a> {
    Buffer(Rows<'a>, TypeId, &'static str),
    Texture { texture: &'a wgpu::Texture, level: u32, layer: Option<u32> },
    View(&'a wgpu::TextureView, TextureFormat),
}

/// What a kernel reads. Make one with `into()` from an [`Image`], a texture or a texture view.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a>(Resource<'a>);

/// What a kernel writes. Make one with `into()` from an [`Image`], a texture or a texture view.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a>(Resource<'a>);

macro_rules! constructors {
    ($name:ident) => {
        impl<'a> $name<'a> {
            /// One mip level of one array layer of a texture.
            pub fn subresource(texture: &'a wgpu::Texture, level: u32, layer: u32) -> Self {
                Self(Resource::of_texture(texture, level, Some(layer)))
            }

            /// A 2D view of one layer. wgpu does not tell which mip level and format a view has,
            /// so they are stated here.
            pub fn view(view: &'a wgpu::TextureView, level: u32, format: TextureFormat) -> Self {
                let size = level_size(view.texture(), level);
                Self(Resource { memory: Memory::View(view, format), size })
            }

            /// Each layer of a whole array texture. Anything else is its own only layer.
            pub fn layers(self) -> impl ExactSizeIterator<Item = Self> + Clone {
                (0..self.layer_count()).map(move |index| match self.0.memory {
                    Memory::Texture { texture, level, layer: None } => {
                        Self::subresource(texture, level, index)
                    }
                    _ => self,
                })
            }
        }

        impl<'a, T: Pod> From<&'a Image<T>> for $name<'a> {
            fn from(image: &'a Image<T>) -> Self {
                let memory = Memory::Buffer(image.rows(), TypeId::of::<T>(), type_name::<T>());
                Self(Resource { memory, size: image.size() })
            }
        }

        /// The first mip level.
        impl<'a> From<&'a wgpu::Texture> for $name<'a> {
            fn from(texture: &'a wgpu::Texture) -> Self {
                Self(Resource::of_texture(texture, 0, None))
            }
        }

        /// A 2D view of the first mip level of one layer, in the texture's own format.
        impl<'a> From<&'a wgpu::TextureView> for $name<'a> {
            fn from(view: &'a wgpu::TextureView) -> Self {
                Self::view(view, 0, view.texture().format())
            }
        }

        impl<'a> Deref for $name<'a> {
            type Target = Resource<'a>;

            fn deref(&self) -> &Resource<'a> {
                &self.0
            }
        }
    };
}
constructors!(Source);
constructors!(Target);

impl<'a> From<Target<'a>> for Source<'a> {
    fn from(target: Target<'a>) -> Self {
        Self(target.0)
    }
}

fn level_size(texture: &wgpu::Texture, level: u32) -> [u32; 2] {
    [texture.width(), texture.height()].map(|side| side.checked_shr(level).unwrap_or(0).max(1))
}

/// The textures that a kernel takes in one place. A buffer always needs the usage `STORAGE`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Accepts<'a> {
    formats: &'a [TextureFormat],
    usages: TextureUsages,
    depth: bool,
    multisampled: bool,
}

impl<'a> Accepts<'a> {
    /// Single-sampled 2D textures in one of `formats`, with at least one of `usages`.
    pub const fn textures(formats: &'a [TextureFormat], usages: TextureUsages) -> Self {
        Self { formats, usages, depth: false, multisampled: false }
    }

    /// Any depth format will do too.
    pub const fn or_depth(self) -> Self {
        Self { depth: true, ..self }
    }

    /// A multisampled texture will do too.
    pub const fn or_multisampled(self) -> Self {
        Self { multisampled: true, ..self }
    }
}

impl<'a> Resource<'a> {
    fn of_texture(texture: &'a wgpu::Texture, level: u32, layer: Option<u32>) -> Self {
        Self { memory: Memory::Texture { texture, level, layer }, size: level_size(texture, level) }
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The number of layers of a whole array texture, and otherwise 1.
    pub fn layer_count(&self) -> u32 {
        match self.memory {
            Memory::Texture { texture, layer: None, .. } => texture.depth_or_array_layers(),
            _ => 1,
        }
    }

    /// The rows, if this is an [`Image`].
    pub fn rows(&self) -> Option<Rows<'a>> {
        match self.memory {
            Memory::Buffer(rows, ..) => Some(rows),
            _ => None,
        }
    }

    /// Whether this is an [`Image`] of `T`.
    pub fn holds<T: 'static>(&self) -> bool {
        matches!(self.memory, Memory::Buffer(_, element, _) if element == TypeId::of::<T>())
    }

    /// The texture, if this is one or a view of one.
    pub fn texture(&self) -> Option<&'a wgpu::Texture> {
        match self.memory {
            Memory::Buffer(..) => None,
            Memory::Texture { texture, .. } => Some(texture),
            Memory::View(view, _) => Some(view.texture()),
        }
    }

    /// The format of a texture or a view.
    pub fn format(&self) -> Option<TextureFormat> {
        match self.memory {
            Memory::View(_, format) => Some(format),
            _ => self.texture().map(wgpu::Texture::format),
        }
    }

    /// Whether this is a texture or a view that can be used in all these ways. A view cannot be
    /// copied to or from.
    pub fn allows(&self, usages: TextureUsages) -> bool {
        self.usages().contains(usages)
    }

    fn usages(&self) -> TextureUsages {
        match self.memory {
            Memory::Buffer(..) => TextureUsages::empty(),
            Memory::Texture { texture, .. } => texture.usage(),
            Memory::View(view, _) => {
                view.texture().usage() - TextureUsages::COPY_SRC - TextureUsages::COPY_DST
            }
        }
    }

    /// An [`Error::Unsupported`] which says that `what` has this format or element type.
    pub fn unsupported(&self, what: &'static str, allowed: impl Into<String>) -> Error {
        let found = match (self.memory, self.format()) {
            (Memory::Buffer(.., element), _) => format!("a buffer of {element}"),
            (_, format) => format.map(|format| format!("{format:?}")).unwrap_or_default(),
        };
        Error::Unsupported { what, found, allowed: allowed.into() }
    }

    /// Checks the usage, and a texture's format, dimension, samples, level and layer. An error
    /// names the resource as `what`. A buffer's element type is the kernel's to check, with
    /// [`Resource::holds`].
    pub fn check(&self, what: &'static str, accepts: Accepts<'_>) -> Result<(), Error> {
        let Some((texture, format)) = self.texture().zip(self.format()) else {
            return self.rows().map_or(Ok(()), |rows| rows.check(what));
        };
        let refuse = |found: String, allowed: &str| {
            Err(Error::Unsupported { what, found, allowed: allowed.to_owned() })
        };
        if !(accepts.formats.contains(&format) || accepts.depth && format.has_depth_aspect()) {
            let names = accepts.formats.iter().map(|format| format!("{format:?}"));
            let depth = accepts.depth.then(|| "a depth format".to_owned());
            let names: Vec<_> = names.chain(depth).collect();
            let allowed = if names.is_empty() { "a buffer".into() } else { names.join(" or ") };
            return Err(self.unsupported(what, allowed));
        }
        if texture.dimension() != wgpu::TextureDimension::D2 {
            return refuse(format!("{:?}", texture.dimension()), "two-dimensional");
        }
        if texture.sample_count() > 1 && !accepts.multisampled {
            return refuse(format!("{}x multisampled", texture.sample_count()), "resolved");
        }
        if let Memory::Texture { level, layer: Some(layer), .. } = self.memory {
            let (levels, layers) = (texture.mip_level_count(), texture.depth_or_array_layers());
            if level >= levels || layer >= layers {
                let allowed = format!("within its {levels} levels and {layers} layers");
                return refuse(format!("level {level} of layer {layer}"), &allowed);
            }
        }
        if !self.usages().intersects(accepts.usages) {
            if texture.usage().intersects(accepts.usages) {
                return refuse("a view, which cannot be copied".to_owned(), "a texture");
            }
            let names: Vec<_> = accepts.usages.iter_names().map(|(name, _)| name).collect();
            return Err(Error::MissingUsage { what, usage: names.join(" or ") });
        }
        Ok(())
    }

    /// Fails with [`Error::Aliased`] if the two are in one buffer, or in one level and layer of a
    /// texture. Two views of a texture with several levels or layers count as apart; if they are
    /// not, [`Kernel::bind`](super::Kernel::bind) finds that out.
    pub fn check_apart(
        &self,
        what: &'static str,
        other: &Resource<'_>,
        other_what: &'static str,
    ) -> Result<(), Error> {
        let overlap = match (self.memory, other.memory) {
            (Memory::Buffer(a, ..), Memory::Buffer(b, ..)) => a.buffer == b.buffer,
            _ if self.texture() != other.texture() => false,
            (
                Memory::Texture { level, layer, .. },
                Memory::Texture { level: other_level, layer: other_layer, .. },
            ) => level == other_level && layer.zip(other_layer).is_none_or(|(a, b)| a == b),
            (Memory::View(a, _), Memory::View(b, _)) if a == b => true,
            _ => self.texture().is_some_and(|texture| {
                texture.mip_level_count() == 1 && texture.depth_or_array_layers() == 1
            }),
        };
        if overlap {
            return Err(Error::Aliased { first: what.into(), second: other_what.into() });
        }
        Ok(())
    }

    /// A 2D view to bind or to render to: of a whole texture its first layer, and of a depth
    /// format the depth alone. A buffer is an [`Error::Unsupported`], naming `what`.
    pub fn to_view(&self, gpu: &Gpu, what: &'static str) -> Result<wgpu::TextureView, Error> {
        match self.memory {
            Memory::Buffer(..) => Err(self.unsupported(what, "a texture")),
            Memory::View(view, _) => Ok(view.clone()),
            Memory::Texture { texture, level, layer } => gpu.checked(|| {
                texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    aspect: match texture.format().has_depth_aspect() {
                        true => wgpu::TextureAspect::DepthOnly,
                        false => wgpu::TextureAspect::All,
                    },
                    base_mip_level: level,
                    mip_level_count: Some(1),
                    base_array_layer: layer.unwrap_or(0),
                    array_layer_count: Some(1),
                    ..Default::default()
                })
            }),
        }
    }

    /// One end of a copy that starts at this pixel, if this is a texture and not a view.
    pub fn texels_at(&self, [x, y]: [u32; 2]) -> Option<wgpu::TexelCopyTextureInfo<'a>> {
        let Memory::Texture { texture, level, layer } = self.memory else { return None };
        let origin = wgpu::Origin3d { x, y, z: layer.unwrap_or(0) };
        Some(wgpu::TexelCopyTextureInfo { origin, mip_level: level, ..texture.as_image_copy() })
    }
}
