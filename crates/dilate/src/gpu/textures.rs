//! The pass over textures.

use twinpass_gpu_core::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use twinpass_gpu_core::{Binding, Dispatch, Image};
use twinpass_shaders::dilate::{TEXTURE_EXTRAS, TEXTURES_RG16, TEXTURES_RG32};

use super::bands::{self, Area, Band, Capacity};
use super::grid::Grid;
use super::params::{Params, Place, overrides, slot};
use super::{Dilator, check_aliasing};
use crate::plan::{ExtraSizes, Plan};
use crate::{CoreError, Error, Options, Rect};

/// Optional outputs of the pass, in textures with `STORAGE_BINDING` usage. See
/// [`Extras`](crate::Extras).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TextureExtras<'a> {
    /// The depth of each pixel's source, as `R32Float`.
    pub depth: Option<&'a wgpu::Texture>,
    /// From each pixel to its source, as `Rg32Sint`.
    pub offset: Option<&'a wgpu::Texture>,
    /// The longest motion in each tile, in pixels. It is a buffer, since WebGPU promises a shader
    /// only four storage textures.
    pub tile_max: Option<&'a Image<[f32; 2]>>,
    /// The previous frame's depth in any depth format, and the mask as `R32Float`.
    pub disocclusion: Option<(&'a wgpu::Texture, &'a wgpu::Texture)>,
}

/// A checked texture and a view of its first level and layer.
pub(super) struct Attached {
    slot: u32,
    viewport: Rect,
    pub view: wgpu::TextureView,
}

impl Attached {
    pub(super) fn bind(&self, params: &mut Params) -> Binding<'_> {
        let origin = [self.viewport.x, self.viewport.y];
        params.place(self.slot, Place { origin, stride: 0, len: 0 });
        (self.slot, wgpu::BindingResource::TextureView(&self.view))
    }
}

impl Dilator {
    /// Records the pass over the first level and layer of textures. It neither submits nor waits,
    /// and after an error it has recorded nothing.
    ///
    /// `depth` has any depth format, with or without stencil, or `R32Float`. `motion` is
    /// `Rg16Float` or `Rg32Float`. Both need `TEXTURE_BINDING` usage.
    ///
    /// `out` has the size and format of `motion`. With `STORAGE_BINDING` usage a compute pass
    /// writes it. Otherwise it needs `RENDER_ATTACHMENT`, as `Rg16Float` does in core WebGPU, and a
    /// render pass writes it. Sky fill is much slower there, and optional outputs take a second
    /// pass.
    pub fn encode_textures(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::Texture,
        motion: &wgpu::Texture,
        out: &wgpu::Texture,
        options: &Options,
    ) -> Result<(), Error> {
        self.encode_textures_with(encoder, depth, motion, out, TextureExtras::default(), options)
    }

    /// [`Dilator::encode_textures`], with optional outputs.
    pub fn encode_textures_with(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::Texture,
        motion: &wgpu::Texture,
        out: &wgpu::Texture,
        extras: TextureExtras<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("encode dilate").entered();
        let (previous, mask) = extras.disocclusion.unzip();
        let size = |texture: &wgpu::Texture| [texture.width(), texture.height()];
        let sizes = ExtraSizes {
            depth: extras.depth.map(size),
            offset: extras.offset.map(size),
            tile_max: extras.tile_max.map(Image::size),
            previous_depth: previous.map(size),
            disocclusion: mask.map(size),
        };
        let plan = &Plan::new([depth, motion, out].map(size), sizes, options)?;
        let textures = [
            (slot::DEPTH, Some(depth), plan.depth_viewport),
            (slot::MOTION, Some(motion), plan.viewport),
            (slot::OUT, Some(out), plan.viewport),
            (slot::PREVIOUS_DEPTH, previous, plan.previous_viewport),
            (slot::OUT_DEPTH, extras.depth, plan.viewport),
            (slot::OUT_OFFSET, extras.offset, plan.viewport),
            (slot::OUT_DISOCCLUSION, mask, plan.viewport),
        ];
        let textures =
            textures.iter().filter_map(|&(slot, texture, rect)| Some((slot, texture?, rect)));
        check_aliasing(textures.clone().map(|(slot, texture, _)| (slot, texture)))?;
        textures
            .clone()
            .try_for_each(|(slot, texture, _)| check(slot, texture, motion.format()))?;
        let attach = |(slot, texture, viewport)| Attached { slot, viewport, view: view(texture) };
        let attached: Vec<_> = self.gpu.checked(|| textures.map(attach).collect())?;

        let tile_max =
            extras.tile_max.map(|image| Grid::new(slot::OUT_TILE_MAX, image, plan.tiles()));
        let tile_max = tile_max.transpose()?;
        let tile_rows = tile_max.map_or(u32::MAX, |grid| grid.capacity(&self.gpu));
        let area = &Area::new(plan, size(motion).map(u64::from))?;
        let bands = bands::split(plan, area, Capacity { tile_rows, ..Capacity::UNBOUND })?;

        let is_storage = out.usage().contains(Usages::STORAGE_BINDING);
        let shader = match (is_storage, out.format()) {
            (true, Format::Rg16Float) => Some(&TEXTURES_RG16[usize::from(plan.has_extras())]),
            (true, _) => Some(&TEXTURES_RG32[usize::from(plan.has_extras())]),
            (false, _) => plan.has_extras().then_some(&TEXTURE_EXTRAS),
        };
        let mut dispatches = Vec::new();
        if let Some(shader) = shader {
            let kernel = self.gpu.kernel(shader, &overrides(plan, area))?;
            let bound = attached.iter().filter(|texture| is_storage || texture.slot != slot::OUT);
            for band in &bands {
                dispatches.push(self.bind_textures(
                    &kernel,
                    plan,
                    area,
                    band,
                    bound.clone(),
                    tile_max,
                )?);
            }
        }
        if !is_storage {
            self.draw(encoder, plan, area, &bands, [&attached[0], &attached[1], &attached[2]])?;
        }
        if !dispatches.is_empty() {
            self.gpu.record(encoder, &dispatches);
        }
        Ok(())
    }

    fn bind_textures<'a>(
        &self,
        kernel: &twinpass_gpu_core::Kernel,
        plan: &Plan,
        area: &Area,
        band: &Band,
        textures: impl Iterator<Item = &'a Attached>,
        tile_max: Option<Grid<'_>>,
    ) -> Result<Dispatch, Error> {
        let mut params = Params::new(plan, area, band, &(0..plan.previous_viewport.height as i32));
        let mut bindings: Vec<_> = textures.map(|texture| texture.bind(&mut params)).collect();
        bindings.extend(tile_max.map(|grid| grid.bind(&self.gpu, &band.tile_rows, &mut params)));
        for slot in slot::EXTRAS.filter(|_| plan.has_extras()) {
            if bindings.iter().all(|(bound, _)| *bound != slot) {
                bindings.push((slot, self.stand_ins.texture(slot)));
            }
        }
        let uniform = self.uniform(params)?;
        bindings.push((slot::PARAMS, uniform.binding()));
        Ok(kernel.bind(&bindings, params.groups())?)
    }
}

fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    let has_depth = texture.format().has_depth_aspect();
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        aspect: if has_depth { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All },
        mip_level_count: Some(1),
        array_layer_count: Some(1),
        ..Default::default()
    })
}

fn check(slot: u32, texture: &wgpu::Texture, motion_format: Format) -> Result<(), Error> {
    let (what, format) = (slot::name(slot), texture.format());
    let unsupported = |found, allowed| Err(Error::UnsupportedTexture { what, found, allowed });
    let (is_allowed, allowed) = match slot {
        slot::DEPTH | slot::PREVIOUS_DEPTH => {
            (format.has_depth_aspect() || format == Format::R32Float, "a depth format or R32Float")
        }
        slot::MOTION => {
            (matches!(format, Format::Rg16Float | Format::Rg32Float), "Rg16Float or Rg32Float")
        }
        slot::OUT => (format == motion_format, "of the same format as motion"),
        slot::OUT_OFFSET => (format == Format::Rg32Sint, "Rg32Sint"),
        _ => (format == Format::R32Float, "R32Float"),
    };
    if !is_allowed {
        return unsupported(format!("{format:?}"), allowed);
    }
    if texture.dimension() != wgpu::TextureDimension::D2 {
        return unsupported(format!("{:?}", texture.dimension()), "two-dimensional");
    }
    if texture.sample_count() > 1 {
        return unsupported(format!("{}x multisampled", texture.sample_count()), "resolved");
    }
    let any_of = match slot {
        slot::OUT => Usages::STORAGE_BINDING | Usages::RENDER_ATTACHMENT,
        _ if slot::is_input(slot) => Usages::TEXTURE_BINDING,
        _ => Usages::STORAGE_BINDING,
    };
    if !texture.usage().intersects(any_of) {
        let names: Vec<_> = any_of.iter_names().map(|(name, _)| name).collect();
        return Err(CoreError::MissingUsage { what, usage: names.join(" or ") }.into());
    }
    Ok(())
}
