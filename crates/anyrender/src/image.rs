//! Renderers into memory.

use anyrender::{ImageRenderer, PaintScene};
use twinpass_vector::{Alpha, Options, PlaneMut};

use crate::painter::delegate_to_painter;
use crate::{Error, Painter};

/// Draws on the CPU, on rayon's current pool.
#[derive(Debug)]
pub struct CpuImageRenderer {
    painter: Painter,
    size: [u32; 2],
}

/// Draws on a GPU, and waits for the pixels. `ImageRenderer::new` opens a device of its own.
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
#[derive(Debug)]
pub struct GpuImageRenderer {
    painter: Painter,
    size: [u32; 2],
}

/// The parts of `ImageRenderer` that do not depend on the backend. `$new` takes the size, and `$draw` the painter, the
/// pixels and the options.
macro_rules! image_renderer {
    ($renderer:ty, $new:expr, $draw:expr) => {
        delegate_to_painter!($renderer);

        impl ImageRenderer for $renderer {
            type ScenePainter<'a> = Painter;

            fn new(width: u32, height: u32) -> Self {
                $new([width, height])
            }

            fn resize(&mut self, width: u32, height: u32) {
                self.size = [width, height];
            }

            fn reset(&mut self) {
                self.painter.reset();
            }

            fn render_to_vec<F: FnOnce(&mut Painter)>(&mut self, draw: F, pixels: &mut Vec<u8>) {
                pixels.resize(4 * self.size[0] as usize * self.size[1] as usize, 0);
                self.render(draw, pixels);
            }

            fn render<F: FnOnce(&mut Painter)>(&mut self, draw: F, pixels: &mut [u8]) {
                draw(&mut self.painter);
                let mut options = Options::default();
                options.alpha = Alpha::Premultiplied;
                let out = PlaneMut::new(pixels.as_chunks_mut().0, self.size[0], self.size[1]);
                let drawn = out
                    .map_err(Error::from)
                    .and_then(|out| $draw(&mut self.painter, out, &options));
                self.painter.note(drawn);
                self.painter.reset();
            }
        }
    };
}

image_renderer!(CpuImageRenderer, |size| Self { painter: Painter::new(), size }, on_cpu);

fn on_cpu(
    painter: &mut Painter,
    out: PlaneMut<'_, [u8; 4]>,
    options: &Options,
) -> Result<(), Error> {
    Ok(twinpass_vector::render(painter.finish(), out, options)?)
}

#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
mod on_gpu {
    use twinpass_vector::{CoreError, Gpu, Renderer};

    use super::*;

    image_renderer!(GpuImageRenderer, request, draw);

    impl GpuImageRenderer {
        /// A renderer on the caller's device.
        pub fn with_gpu(gpu: &Gpu, width: u32, height: u32) -> Result<Self, Error> {
            let mut painter = Painter::new();
            painter.gpu = Some((gpu.clone(), Renderer::new(gpu)?));
            Ok(Self { painter, size: [width, height] })
        }
    }

    fn request(size @ [width, height]: [u32; 2]) -> GpuImageRenderer {
        let made = Gpu::request()
            .map_err(Error::from)
            .and_then(|gpu| GpuImageRenderer::with_gpu(&gpu, width, height));
        let mut painter = Painter::new();
        painter.note(made).unwrap_or(GpuImageRenderer { painter, size })
    }

    fn draw(
        painter: &mut Painter,
        out: PlaneMut<'_, [u8; 4]>,
        options: &Options,
    ) -> Result<(), Error> {
        let (_, renderer) =
            painter.gpu.clone().ok_or(CoreError::NoDevice("the renderer has none".into()))?;
        Ok(renderer.run(painter.finish(), out, options)?)
    }
}
