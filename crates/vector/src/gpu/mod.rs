//! The GPU backend: its calls, and prepared scenes.

mod bound;
mod context;
mod filter;
mod geometry;
mod graph;
mod images;
mod palette;
mod plan;
mod present;
mod stages;
mod surface;
mod upload;

use std::sync::Arc;

use peniko::{ImageAlphaType, ImageData};
#[cfg(not(target_family = "wasm"))]
use twinpass_gpu_core::block_on;
use twinpass_gpu_core::{Buffer, Gpu, PlaneMut, Source, Target, wgpu};

use self::context::Context;
use self::geometry::{Placed, Resident, hold_until_done};
use self::present::Screen;
use self::stages::{Output, Surface};
use self::surface::{Destination, Pending};
use crate::graph::plan::{Window, windows};
use crate::{Error, Options, Scene};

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
///
/// # Textures
///
/// A target is a 2D texture or a view of one, with the usage `RENDER_ATTACHMENT`, such as a window's.
///
/// | Format | It receives |
/// |---|---|
/// | `Rgba8Unorm`, `Bgra8Unorm`, `Rgb10a2Unorm` | sRGB values as they are |
/// | `Rgba8UnormSrgb`, `Bgra8UnormSrgb` | The same bytes. [`Options::over`] blends in linear light. |
/// | `Rgba16Float` | Linear light |
///
/// An `Rgba8Unorm` texture with the usage `STORAGE_BINDING` is written directly, which is faster, and needs no other
/// usage unless it is drawn over. Drawing over a texture needs [`Alpha::Premultiplied`](crate::Alpha::Premultiplied).
#[derive(Clone, Debug)]
pub struct Renderer {
    context: Arc<Context>,
}

/// A scene's outlines and paints in GPU memory, made by [`Renderer::prepare`].
///
/// It can be drawn any number of times, at any size and under any transform. Most views need no further upload. One
/// that the outlines would not be exact under, such as a deep zoom, has them made again, and they are kept for the
/// views near it. Clones share everything.
#[derive(Clone, Debug)]
pub struct PreparedScene(Arc<Prepared>);

#[derive(Debug)]
struct Prepared {
    gpu: Gpu,
    geometry: Resident,
    /// For its paints, which each view works out anew.
    scene: Scene,
}

/// A frame that [`Renderer::encode`] has recorded. Submit the encoder, and then ask for the frame's status.
#[derive(Debug)]
#[must_use = "only the status tells whether a picture past the device's limits is whole, and makes room for it if not"]
pub struct Frame {
    context: Arc<Context>,
    /// One for each window, and for each scene within the scene.
    pending: Vec<Pending>,
}

/// Whether a recorded frame drew the whole picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// It did.
    Complete,
    /// It needed more than the device's largest buffers hold, and some or all of the texture is as it was before. The
    /// renderer now draws such a picture in more parts: encode the frame again.
    Redraw,
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Scene(&'a Scene),
    Prepared(&'a Prepared),
}

impl Renderer {
    /// A renderer on this device. Each pipeline is built when a scene first needs it, and kept.
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { context: Arc::new(Context::new(gpu)?) })
    }

    /// Outlines a scene's strokes and uploads it. For a scene that is drawn only once, the calls that take a [`Scene`]
    /// are faster.
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    pub fn prepare(&self, scene: &Scene) -> Result<PreparedScene, Error> {
        scene.check_closed()?;
        Ok(PreparedScene(Arc::new(Prepared {
            gpu: self.context.gpu.clone(),
            geometry: Resident::new(&self.context, scene.list.share())?,
            scene: scene.clone(),
        })))
    }

    /// An image that stands for a texture, to paint with in scenes that this renderer or a clone of it draws.
    ///
    /// Each frame reads the texture as it then is, so it can be a video or a 3D view. It needs the usage
    /// `TEXTURE_BINDING` and one of the formats that a [target](Self#textures) may have, and holds sRGB values. It is
    /// kept while the image or a scene that paints with it lives.
    pub fn register_texture<'t>(
        &self,
        texture: impl Into<Source<'t>>,
        alpha: ImageAlphaType,
    ) -> Result<ImageData, Error> {
        self.context.images.register(texture.into(), alpha)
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
        self.draw_whole(Input::Scene(scene), Destination::Memory(options.crop(out)?), options).await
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
        self.draw_whole(Input::Prepared(&scene.0), Destination::Memory(options.crop(out)?), options)
            .await
    }

    /// Draws a prepared scene to a [texture](Self#textures), and waits until the whole picture is there.
    #[cfg(not(target_family = "wasm"))]
    pub fn draw<'t>(
        &self,
        scene: &PreparedScene,
        target: impl Into<Target<'t>>,
        options: &Options,
    ) -> Result<(), Error> {
        block_on(self.draw_async(scene, target, options))
    }

    /// The form of `draw` that never blocks.
    pub async fn draw_async<'t>(
        &self,
        scene: &PreparedScene,
        target: impl Into<Target<'t>>,
        options: &Options,
    ) -> Result<(), Error> {
        let screen = Screen::new(&self.context.gpu, target.into(), options)?;
        self.draw_whole(Input::Prepared(&scene.0), Destination::Screen(screen), options).await
    }

    /// As `draw`, for a scene that is drawn only once.
    #[cfg(not(target_family = "wasm"))]
    pub fn draw_scene<'t>(
        &self,
        scene: &Scene,
        target: impl Into<Target<'t>>,
        options: &Options,
    ) -> Result<(), Error> {
        block_on(self.draw_scene_async(scene, target, options))
    }

    /// The form of `draw_scene` that never blocks.
    pub async fn draw_scene_async<'t>(
        &self,
        scene: &Scene,
        target: impl Into<Target<'t>>,
        options: &Options,
    ) -> Result<(), Error> {
        let screen = Screen::new(&self.context.gpu, target.into(), options)?;
        self.draw_whole(Input::Scene(scene), Destination::Screen(screen), options).await
    }

    /// Records drawing a prepared scene to a [texture](Self#textures), with no wait.
    ///
    /// Memory is sized from a bound, so the first frame is whole. Only a picture whose bound passes the device's
    /// limits, such as one of millions of lines, can fall short, and the returned frame's [`Status`] then says so.
    /// Nothing is submitted, but for the upload that a view needs if it has the outlines made again.
    pub fn encode<'t>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &PreparedScene,
        target: impl Into<Target<'t>>,
        options: &Options,
    ) -> Result<Frame, Error> {
        self.record(encoder, Input::Prepared(&scene.0), target.into(), options)
    }

    /// As `encode`, for a scene that is drawn only once: the call for a GUI or an animation. Its upload is recorded too.
    pub fn encode_scene<'t>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        target: impl Into<Target<'t>>,
        options: &Options,
    ) -> Result<Frame, Error> {
        self.record(encoder, Input::Scene(scene), target.into(), options)
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        input: Input<'_>,
        target: Target<'_>,
        options: &Options,
    ) -> Result<Frame, Error> {
        let _span = tracing::info_span!("encode").entered();
        let context = &self.context;
        let screen = Screen::new(&context.gpu, target, options)?;
        let (mut pending, scratch) = (Vec::new(), |bytes| context.gpu.scratch(bytes));
        for window in self.windows(input, screen.viewport.size(), options)? {
            let window = window?;
            let palette = graph::record(
                context,
                encoder,
                &window,
                options.background,
                scratch,
                &mut pending,
            )?;
            let placed = self.place(input, &window, encoder, scratch)?;
            if let Input::Prepared(_) = input {
                hold_until_done(encoder, &placed);
            }
            let surface =
                Surface { context, placed: &placed, paints: &palette.bindings(), options };
            pending.push(surface.record(encoder, Output::Screen(&screen.part(window.pixels())))?);
        }
        Ok(Frame { context: context.clone(), pending })
    }

    async fn draw_whole(
        &self,
        input: Input<'_>,
        mut to: Destination<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let context = &self.context;
        let size = match &to {
            Destination::Screen(screen) => screen.viewport.size(),
            Destination::Memory(out) => out.size(),
        };
        for window in self.windows(input, size, options)? {
            let (window, mut job, mut lender) = (window?, context.gpu.job(), context.gpu.job());
            let palette = loop {
                let (mut nested, lend) = (Vec::new(), |bytes| lender.buffer(bytes));
                let palette = graph::record(
                    context,
                    job.encoder(),
                    &window,
                    options.background,
                    lend,
                    &mut nested,
                )?;
                // Nothing is drawn from a surface until it is known to be whole.
                if nested.is_empty() || Pending::finish(&nested, context, &mut job).await? {
                    break palette;
                }
            };
            let placed = self.place(input, &window, job.encoder(), |bytes| lender.buffer(bytes))?;
            let surface =
                Surface { context, placed: &placed, paints: &palette.bindings(), options };
            surface.draw(job, to.part(window.pixels())).await?;
        }
        Ok(())
    }

    /// The parts that a picture is drawn in: one, unless its filters and patterns need too much memory.
    fn windows<'a>(
        &self,
        input: Input<'a>,
        size: [u32; 2],
        options: &Options,
    ) -> Result<impl Iterator<Item = Result<Window<'a>, Error>> + use<'a>, Error> {
        let gpu = &self.context.gpu;
        let scene = match input {
            Input::Prepared(prepared) if prepared.gpu != *gpu => return Err(Error::OtherDevice),
            Input::Prepared(prepared) => &prepared.scene,
            Input::Scene(scene) => scene,
        };
        scene.check_closed()?;
        Ok(windows(scene, options.transform, size, graph::budget(gpu)))
    }

    /// The outlines for a window. Those of a plain scene are uploaded by `encoder`, into buffers from `allocate`.
    fn place(
        &self,
        input: Input<'_>,
        window: &Window<'_>,
        encoder: &mut wgpu::CommandEncoder,
        allocate: impl FnMut(usize) -> Result<Buffer<u8>, crate::CoreError>,
    ) -> Result<Placed, Error> {
        let (context, view, size) = (&*self.context, window.root.view, window.extent.size());
        match input {
            Input::Prepared(scene) => scene.geometry.place(context, view, size),
            Input::Scene(scene) => {
                Placed::once(context, &scene.list.share(), view, size, encoder, allocate)
            }
        }
    }
}

impl Frame {
    /// Waits for the frame, whose encoder must have been submitted, and tells whether the picture is whole.
    #[cfg(not(target_family = "wasm"))]
    pub fn status(self) -> Result<Status, Error> {
        block_on(self.status_async())
    }

    /// The form of `status` that never blocks.
    pub async fn status_async(self) -> Result<Status, Error> {
        let whole =
            Pending::finish(&self.pending, &self.context, &mut self.context.gpu.job()).await?;
        Ok(if whole { Status::Complete } else { Status::Redraw })
    }
}
