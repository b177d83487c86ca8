//! The GPU backend: its calls, and prepared scenes.

mod bound;
mod context;
mod geometry;
mod plan;
mod present;
mod stages;
mod surface;
mod upload;

use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
use twinpass_gpu_core::block_on;
use twinpass_gpu_core::{Buffer, Gpu, PlaneMut, Target, wgpu};

use self::context::Context;
use self::geometry::{Placed, Resident, hold_until_done};
use self::present::Screen;
use self::stages::{Output, Surface};
use self::surface::{Destination, Pending};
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
    paint_data: Buffer<u32>,
}

/// A frame that [`Renderer::encode`] has recorded. Submit the encoder, and then ask for the frame's status.
#[derive(Debug)]
#[must_use = "only the status tells whether a picture past the device's limits is whole, and makes room for it if not"]
pub struct Frame {
    context: Arc<Context>,
    pending: Pending,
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
            paint_data: self.paint_data(scene)?,
        })))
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
        let size = screen.viewport.size();
        let (placed, paint_data) =
            self.place(input, size, options, encoder, |bytes| context.gpu.scratch(bytes))?;
        if let Input::Prepared(_) = input {
            hold_until_done(encoder, &placed);
        }
        let paints = &[("paint_data", paint_data.binding())];
        let surface = Surface { context, placed: &placed, paints, options };
        Ok(Frame {
            context: context.clone(),
            pending: surface.record(encoder, Output::Screen(&screen))?,
        })
    }

    async fn draw_whole(
        &self,
        input: Input<'_>,
        to: Destination<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let context = &self.context;
        let size = match &to {
            Destination::Screen(screen) => screen.viewport.size(),
            Destination::Memory(out) => out.size(),
        };
        let (mut job, mut lender) = (context.gpu.job(), context.gpu.job());
        let (placed, paint_data) =
            self.place(input, size, options, job.encoder(), |bytes| lender.buffer(bytes))?;
        let paints = &[("paint_data", paint_data.binding())];
        Surface { context, placed: &placed, paints, options }.draw(job, to).await
    }

    /// The outlines and the paints for a picture. Those of a plain scene are uploaded by `encoder`, into buffers from
    /// `allocate`.
    fn place(
        &self,
        input: Input<'_>,
        size: [u32; 2],
        options: &Options,
        encoder: &mut wgpu::CommandEncoder,
        allocate: impl FnMut(usize) -> Result<Buffer<u8>, crate::CoreError>,
    ) -> Result<(Placed, Buffer<u32>), Error> {
        let (context, transform) = (&*self.context, options.transform);
        match input {
            Input::Prepared(scene) if scene.gpu != context.gpu => Err(Error::OtherDevice),
            Input::Prepared(scene) => {
                Ok((scene.geometry.place(context, transform, size)?, scene.paint_data.clone()))
            }
            Input::Scene(scene) => {
                scene.check_closed()?;
                let placed =
                    Placed::once(context, &scene.list.share(), transform, size, encoder, allocate)?;
                Ok((placed, self.paint_data(scene)?))
            }
        }
    }

    fn paint_data(&self, scene: &Scene) -> Result<Buffer<u32>, Error> {
        let (Context { gpu, nothing, .. }, words) = (&*self.context, scene.paints.encode());
        let (what, bytes) = ("the scene's gradients and images", size_of_val(&words[..]) as u64);
        Gpu::check_limit(what, "max_storage_buffer_binding_size", bytes, gpu.max_binding_bytes())?;
        Ok(if words.is_empty() { nothing.clone() } else { gpu.buffer_from(&words)? })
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
        let whole = self.pending.is_whole(&self.context).await?;
        Ok(if whole { Status::Complete } else { Status::Redraw })
    }
}
