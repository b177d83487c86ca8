//! The GPU backend: prepared scenes, and the loop that draws every band until it fits.

mod plan;
mod prepared;
mod stages;

use std::sync::Arc;

use kurbo::Affine;
#[cfg(not(target_family = "wasm"))]
use twinpass_gpu_core::block_on;
use twinpass_gpu_core::{Buffer, Gpu, PlaneMut, wgpu};

use self::plan::{Band, Counts};
use self::prepared::Precedent;
pub use self::prepared::PreparedScene;
use self::stages::Target;
use crate::tile::TILE;
use crate::{CoreError, Error, Options, Scene};

/// The most bands, and the most tiles of pixels to read back, in one submission.
const BATCH_BANDS: usize = 32;
const BATCH_TILES: u32 = 1 << 17;

/// Draws scenes on a GPU.
///
/// ```
/// use twinpass_vector::kurbo::{Affine, Circle};
/// use twinpass_vector::peniko::{Color, Fill};
/// use twinpass_vector::{Gpu, Options, PlaneMut, Renderer, Scene};
///
/// let mut scene = Scene::new();
/// scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &Circle::new((8.0, 8.0), 6.0))?;
///
/// let renderer = Renderer::new(&Gpu::request()?)?;
/// let prepared = renderer.prepare(&scene)?;
/// let (mut pixels, mut options) = (vec![[0; 4]; 64 * 64], Options::default());
/// options.transform = Affine::scale(4.0);
/// renderer.read(&prepared, PlaneMut::new(&mut pixels, 64, 64)?, &options)?;
/// assert_eq!(pixels[32 * 64 + 32], [255; 4]);
/// # Ok::<(), twinpass_vector::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Renderer {
    gpu: Gpu,
    precedent: Arc<Precedent>,
}

/// A frame that [`Renderer::encode`] has recorded. Submit the encoder, and then ask for the frame's status.
#[derive(Debug)]
#[must_use = "only the status tells whether the picture is whole, and makes room for it if not"]
pub struct Frame {
    scene: PreparedScene,
    size: [u32; 2],
    bands: Vec<(Band, Buffer<Counts>)>,
}

/// Whether a recorded frame drew the whole picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// It did.
    Complete,
    /// It needed more memory than was set aside, and some or all of the texture is as it was before. The prepared scene
    /// now has more: encode the frame again.
    Redraw,
}

impl Renderer {
    /// A renderer on this device. Each pipeline is built when a scene first needs it, and kept.
    #[allow(unsafe_code)]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = &unsafe { gpu.unchecked() };
        let allowed = gpu.limits().max_storage_buffers_per_shader_stage.into();
        Gpu::check_limit("the renderer", "max_storage_buffers_per_shader_stage", 7, allowed)?;
        Ok(Self { gpu: gpu.clone(), precedent: Arc::default() })
    }

    /// Outlines a scene's strokes and uploads it.
    ///
    /// Points are kept in `f32`, so a view can enlarge them until 1/10,000,000 of their distance from the scene's origin
    /// shows. Joins and arcs are exact to 1/100 of a unit, or of the stroke's width if that is less than a unit.
    pub fn prepare(&self, scene: &Scene) -> Result<PreparedScene, Error> {
        PreparedScene::new(self, scene, Affine::IDENTITY, None)
    }

    /// Draws a scene once, into memory. The picture is [`render`](crate::render)'s, to within rounding.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(
        &self,
        scene: &Scene,
        out: PlaneMut<'_, [u8; 4]>,
        options: &Options,
    ) -> Result<(), Error> {
        block_on(self.run_async(scene, out, options))
    }

    /// The form of `run` that never blocks.
    pub async fn run_async(
        &self,
        scene: &Scene,
        out: PlaneMut<'_, [u8; 4]>,
        options: &Options,
    ) -> Result<(), Error> {
        options.check(out.size())?;
        let scene = PreparedScene::new(self, scene, options.transform, Some(out.size()))?;
        self.draw_whole(&scene, Affine::IDENTITY, out.size(), Output::Memory(out), options).await
    }

    /// Draws a prepared scene into memory.
    #[cfg(not(target_family = "wasm"))]
    pub fn read(
        &self,
        scene: &PreparedScene,
        out: PlaneMut<'_, [u8; 4]>,
        options: &Options,
    ) -> Result<(), Error> {
        block_on(self.read_async(scene, out, options))
    }

    /// The form of `read` that never blocks.
    pub async fn read_async(
        &self,
        scene: &PreparedScene,
        out: PlaneMut<'_, [u8; 4]>,
        options: &Options,
    ) -> Result<(), Error> {
        self.check(scene, out.size(), options)?;
        self.draw_whole(scene, options.transform, out.size(), Output::Memory(out), options).await
    }

    /// Draws a prepared scene over all of a texture, and waits until the whole picture is there.
    ///
    /// The texture is 2D `Rgba8Unorm` with the usage `STORAGE_BINDING`. It receives sRGB values as they are.
    #[cfg(not(target_family = "wasm"))]
    pub fn draw(
        &self,
        scene: &PreparedScene,
        target: &wgpu::Texture,
        options: &Options,
    ) -> Result<(), Error> {
        block_on(self.draw_async(scene, target, options))
    }

    /// The form of `draw` that never blocks.
    pub async fn draw_async(
        &self,
        scene: &PreparedScene,
        target: &wgpu::Texture,
        options: &Options,
    ) -> Result<(), Error> {
        let size = [target.width(), target.height()];
        self.check(scene, size, options)?;
        self.draw_whole(
            scene,
            options.transform,
            size,
            Output::Texture(self.view(target)?),
            options,
        )
        .await
    }

    /// Records drawing a prepared scene over all of a texture, as `draw` does, with no submission and no wait.
    ///
    /// Memory is sized from the scene's earlier frames, so a first frame or a very different view may not fit. The
    /// returned frame's [`Status`] says so, and a few frames at most bring an unchanged view to [`Status::Complete`].
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &PreparedScene,
        target: &wgpu::Texture,
        options: &Options,
    ) -> Result<Frame, Error> {
        let _span = tracing::info_span!("encode").entered();
        let size = [target.width(), target.height()];
        self.check(scene, size, options)?;
        let view = self.view(target)?;
        let frame = stages::Frame::new(&scene.0, options.transform, size, options);
        let record = |band: Band| {
            let counts = self.gpu.buffer(1)?;
            stages::record(encoder, &scene.0, &frame, &band, &counts, Target::Texture(&view))?;
            Ok((band, counts))
        };
        let bands = scene.0.bands(size).into_iter().map(record).collect::<Result<_, Error>>()?;
        Ok(Frame { scene: scene.clone(), size, bands })
    }

    fn check(&self, scene: &PreparedScene, size: [u32; 2], options: &Options) -> Result<(), Error> {
        if scene.0.gpu != self.gpu {
            return Err(Error::OtherDevice);
        }
        options.check(size)
    }

    fn view(&self, target: &wgpu::Texture) -> Result<wgpu::TextureView, Error> {
        if target.format() != wgpu::TextureFormat::Rgba8Unorm {
            return Err(Error::Target { reason: format!("its format is {:?}", target.format()) });
        }
        if target.dimension() != wgpu::TextureDimension::D2 {
            return Err(Error::Target {
                reason: format!("its dimension is {:?}", target.dimension()),
            });
        }
        if !target.usage().contains(wgpu::TextureUsages::STORAGE_BINDING) {
            return Err(Error::Target { reason: format!("it has only {:?}", target.usage()) });
        }
        let first_layer = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            array_layer_count: Some(1),
            ..Default::default()
        };
        Ok(self.gpu.checked(|| target.create_view(&first_layer))?)
    }

    /// Draws every band, and again with more room or in parts if it falls short.
    async fn draw_whole(
        &self,
        PreparedScene(scene): &PreparedScene,
        view: Affine,
        size: [u32; 2],
        mut output: Output<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let frame = stages::Frame::new(scene, view, size, options);
        let (mut waiting, mut drawn) = (scene.bands(size), Vec::new());
        while !waiting.is_empty() {
            let span = tracing::info_span!("draw");
            let mut batch = Vec::new();
            span.in_scope(|| {
                let (mut job, mut tiles) = (self.gpu.job(), 0);
                while let Some(band) =
                    waiting.pop_if(|_| batch.len() < BATCH_BANDS && tiles < BATCH_TILES)
                {
                    tiles += band.size[0] * band.size[1];
                    let counts = job.buffer(1)?;
                    counts.clear(job.encoder());
                    let pixels = match &output {
                        Output::Texture(view) => {
                            stages::record(
                                job.encoder(),
                                scene,
                                &frame,
                                &band,
                                &counts,
                                Target::Texture(view),
                            )?;
                            None
                        }
                        Output::Memory(_) => {
                            let [x, y] = pixels_of(&band, size);
                            let image = job.image(x.len() as u32, y.len() as u32)?;
                            stages::record(
                                job.encoder(),
                                scene,
                                &frame,
                                &band,
                                &counts,
                                Target::Buffer(&image),
                            )?;
                            Some(job.download_image(&image)?)
                        }
                    };
                    batch.push((band, job.download(&counts)?, pixels));
                }
                Ok::<_, Error>(job.submit()?)
            })?;
            for (band, counts, pixels) in batch {
                let counts = counts.read(|counts| counts[0]).await?;
                if counts.short != 0 {
                    waiting.extend(scene.limits.enlarge(&band, &counts)?);
                    continue;
                }
                if let (Output::Memory(out), Some(pixels)) = (&mut output, pixels) {
                    let [x, y] = pixels_of(&band, size);
                    pixels.read_into(out.reborrow().crop(x, y)).await?;
                }
                drawn.push((band, counts));
            }
        }
        scene.remember(size, scene.limits.settle(size, drawn));
        Ok(())
    }
}

enum Output<'a> {
    Texture(wgpu::TextureView),
    Memory(PlaneMut<'a, [u8; 4]>),
}

/// A band's columns and rows of pixels.
fn pixels_of(band: &Band, size: [u32; 2]) -> [std::ops::Range<u32>; 2] {
    let pixel = |tile: u32| tile * TILE as u32;
    [0, 1].map(|axis| {
        pixel(band.corner[axis])..pixel(band.corner[axis] + band.size[axis]).min(size[axis])
    })
}

impl Frame {
    /// Waits for the frame, whose encoder must have been submitted, and tells whether the picture is whole.
    #[cfg(not(target_family = "wasm"))]
    pub fn status(self) -> Result<Status, Error> {
        block_on(self.status_async())
    }

    /// The form of `status` that never blocks.
    pub async fn status_async(self) -> Result<Status, Error> {
        let scene = &self.scene.0;
        let mut job = scene.gpu.job();
        let downloads = self
            .bands
            .iter()
            .map(|(_, counts)| job.download(counts))
            .collect::<Result<Vec<_>, _>>()?;
        job.submit()?;
        let (mut drawn, mut again) = (Vec::new(), Vec::new());
        for ((band, _), download) in self.bands.into_iter().zip(downloads) {
            let counts = download.read(|counts| counts[0]).await?;
            if counts.needed[plan::PASSES] == 0 {
                return Err(CoreError::NotSubmitted.into());
            } else if counts.short == 0 {
                drawn.push((band, counts));
            } else {
                again.extend(scene.limits.enlarge(&band, &counts)?);
            }
        }
        if again.is_empty() {
            scene.remember(self.size, scene.limits.settle(self.size, drawn));
            return Ok(Status::Complete);
        }
        again.extend(drawn.into_iter().map(|(band, _)| band));
        scene.remember(self.size, again);
        Ok(Status::Redraw)
    }
}
