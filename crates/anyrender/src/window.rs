//! A renderer into a window.

use std::sync::Arc;

use anyrender::{CompositeAlphaMode, PaintScene, RendererConfig, WindowHandle, WindowRenderer};
use twinpass_gpu_core::{Request, block_on};
use twinpass_vector::peniko::Color;
use twinpass_vector::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use twinpass_vector::{Alpha, Gpu, Options, Renderer};

use crate::painter::delegate_to_painter;
use crate::{Error, Painter};

/// The formats that twinpass draws to and windows offer, best first.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

/// Draws into a window on the GPU. The device, and so its images and textures, last across `suspend`.
#[derive(Debug, Default)]
pub struct GpuWindowRenderer {
    painter: Painter,
    config: RendererConfig,
    adapter: Option<(wgpu::Instance, wgpu::Adapter)>,
    surface: Option<(wgpu::Surface<'static>, wgpu::SurfaceConfiguration)>,
}

delegate_to_painter!(GpuWindowRenderer);

fn refused(reason: impl ToString) -> Error {
    Error::Window { reason: reason.to_string() }
}

impl GpuWindowRenderer {
    /// A renderer with no window yet. Its background is white.
    pub fn new() -> Self {
        Self::default()
    }

    /// A renderer with another background, or for a window that can be seen through.
    pub fn with_config(config: RendererConfig) -> Self {
        Self { config, ..Self::default() }
    }

    fn open(
        &mut self,
        window: Arc<dyn WindowHandle>,
        width: u32,
        height: u32,
    ) -> Result<(), Error> {
        let instance =
            self.adapter.as_ref().map_or_else(Request::instance, |known| known.0.clone());
        let surface = instance.create_surface(window).map_err(refused)?;
        let adapter =
            match self.adapter.as_ref().filter(|known| known.1.is_surface_supported(&surface)) {
                Some((_, adapter)) => adapter.clone(),
                None => {
                    let options = wgpu::RequestAdapterOptions {
                        compatible_surface: Some(&surface),
                        ..Default::default()
                    };
                    let adapter = block_on(instance.request_adapter(&options)).map_err(refused)?;
                    let required_limits = wgpu::Limits::default()
                        .or_worse_values_from(&adapter.limits())
                        .using_resolution(adapter.limits());
                    let descriptor =
                        wgpu::DeviceDescriptor { required_limits, ..Default::default() };
                    let (device, queue) =
                        block_on(adapter.request_device(&descriptor)).map_err(refused)?;
                    let gpu = Gpu::new(device, queue);
                    self.painter.gpu = Some((gpu.clone(), Renderer::new(&gpu)?));
                    self.adapter.insert((instance, adapter)).1.clone()
                }
            };
        let offered = surface.get_capabilities(&adapter);
        let mut config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or_else(|| refused("the adapter cannot show it"))?;
        let format = FORMATS.into_iter().find(|format| offered.formats.contains(format));
        config.format =
            format.ok_or_else(|| refused(format!("it offers only {:?}", offered.formats)))?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let wanted: &[_] = match self.config.composite_alpha_mode.unwrap_or_default() {
            CompositeAlphaMode::Auto => &[],
            CompositeAlphaMode::Opaque => &[wgpu::CompositeAlphaMode::Opaque],
            CompositeAlphaMode::Transparent => {
                &[wgpu::CompositeAlphaMode::PreMultiplied, wgpu::CompositeAlphaMode::PostMultiplied]
            }
        };
        config.alpha_mode = wanted
            .iter()
            .copied()
            .find(|mode| offered.alpha_modes.contains(mode))
            .unwrap_or_default();
        self.surface = Some((surface, config));
        self.set_size(width, height);
        Ok(())
    }

    fn configure(&self) -> Result<(), Error> {
        let (Some((surface, config)), Some((gpu, _))) = (&self.surface, &self.painter.gpu) else {
            return Ok(());
        };
        Ok(gpu.checked(|| surface.configure(gpu.device(), config))?)
    }

    fn present(&mut self) -> Result<(), Error> {
        let (Some((surface, config)), Some((gpu, renderer))) =
            (&self.surface, self.painter.gpu.clone())
        else {
            return Ok(());
        };
        let mut current = surface.get_current_texture();
        if matches!(current, CurrentSurfaceTexture::Outdated) {
            self.configure()?;
            current = surface.get_current_texture();
        }
        let frame = match current {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                frame
            }
            // Nobody would see this frame.
            CurrentSurfaceTexture::Timeout
            | CurrentSurfaceTexture::Occluded
            | CurrentSurfaceTexture::Outdated => return Ok(()),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                return Err(refused("its surface is lost"));
            }
        };
        let mut options = Options::default();
        options.background = self.config.base_color.unwrap_or(Color::WHITE);
        if config.alpha_mode != wgpu::CompositeAlphaMode::PostMultiplied {
            options.alpha = Alpha::Premultiplied;
        }
        // Unlike `encode_scene`, this is whole even past the device's largest buffers.
        renderer.draw_scene(self.painter.finish(), &frame.texture, &options)?;
        Ok(gpu.checked(|| gpu.queue().present(frame))?)
    }
}

impl WindowRenderer for GpuWindowRenderer {
    type ScenePainter<'a> = Painter;

    fn resume<F: FnOnce() + 'static>(
        &mut self,
        window: Arc<dyn WindowHandle>,
        width: u32,
        height: u32,
        on_ready: F,
    ) {
        self.surface = None;
        let opened = self.open(window, width, height);
        self.painter.note(opened);
        on_ready();
    }

    fn complete_resume(&mut self) -> bool {
        self.is_active()
    }

    fn suspend(&mut self) {
        self.surface = None;
    }

    fn is_active(&self) -> bool {
        self.surface.is_some()
    }

    fn set_size(&mut self, width: u32, height: u32) {
        if let Some((_, config)) = &mut self.surface {
            // A window that is minimised may have no size, which a surface cannot.
            (config.width, config.height) = (width.max(1), height.max(1));
        }
        let configured = self.configure();
        self.painter.note(configured);
    }

    fn render<F: FnOnce(&mut Painter)>(&mut self, draw: F) {
        draw(&mut self.painter);
        let presented = self.present();
        self.painter.note(presented);
        self.painter.reset();
    }
}
