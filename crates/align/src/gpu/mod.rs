//! The GPU backend: each file drives the shader of the same name.

mod compare;
mod recorder;
mod search;
pub(crate) mod strip;
pub(crate) mod strip_pack;
#[cfg(test)]
mod twins;
pub(crate) mod uploaded;

use twinpass_gpu_core::{Accepts, Buffer, Gpu, Image, Plane, Target, wgpu};

use self::recorder::Recorder;
use self::strip_pack::Input;

use crate::backend::Backend;
use crate::pair::match_planes;
use crate::strip::plan::Plan;
use crate::strip::{Best, DevicePicture, Picture, Search, Winner};
use crate::{Error, Frame, Match, Options, Page, Sample, Stitcher};

/// Searches and compares on a GPU. Frames are reduced to luma, shifts scored and pages painted, on the CPU.
///
/// Pipelines are compiled on first use. A frame takes one byte of a storage binding for each pixel.
///
/// ```
/// use twinpass_align::{Aligner, Gpu, Options, Plane};
///
/// let grey = |i: u32| (i.wrapping_mul(i + 7).wrapping_mul(0x9e37_79b1) >> 24) as u8;
/// let page: Vec<[u8; 4]> = (0..100 * 150).map(|i| [grey(i), grey(i), grey(i), 255]).collect();
/// let window = |top: usize| Plane::new(&page[top * 100..], 100, 100);
///
/// let aligner = Aligner::new(&Gpu::request()?)?; // or Gpu::new(device, queue)
/// let found = aligner.match_pair(window(0)?, window(40)?, &Options::default())?;
/// assert_eq!((found.x, found.y), (0, 40));
/// # Ok::<(), twinpass_align::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Aligner {
    gpu: Gpu,
}

impl Aligner {
    /// Uses this device, which may be the caller's own.
    #[allow(unsafe_code)]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = &unsafe { gpu.unchecked() };
        Ok(Self { gpu: gpu.clone() })
    }

    pub(crate) fn backend(&self) -> Backend {
        Backend::Gpu(self.gpu.clone())
    }

    /// A [`Stitcher`] that matches on this device.
    pub fn stitcher<T: Sample>(&self, options: &Options) -> Result<Stitcher<T>, Error> {
        Stitcher::with_backend(self.backend(), options)
    }

    /// [`stitch_unordered`](crate::stitch_unordered) on this device.
    pub fn stitch_unordered<T: Sample, E: From<Error> + Send>(
        &self,
        count: usize,
        load: impl Fn(usize) -> Result<Frame<T>, E> + Sync,
        options: &Options,
    ) -> Result<Page<T>, E> {
        crate::unordered::stitch(&self.backend(), count, &load, options)
    }

    /// [`match_pair`](crate::match_pair) on this device.
    pub fn match_pair<T: Sample>(
        &self,
        first: Plane<'_, [T; 4]>,
        second: Plane<'_, [T; 4]>,
        options: &Options,
    ) -> Result<Match, Error> {
        self.backend().block_on(self.match_pair_async(first, second, options))
    }

    /// [`Aligner::match_pair`] without waiting, as a browser requires.
    pub async fn match_pair_async<T: Sample>(
        &self,
        first: Plane<'_, [T; 4]>,
        second: Plane<'_, [T; 4]>,
        options: &Options,
    ) -> Result<Match, Error> {
        match_planes(&self.backend(), first, second, options).await
    }

    /// [`strip::search`](crate::strip::search) on this device.
    pub fn search(
        &self,
        first: Picture<'_>,
        second: Picture<'_>,
        search: Search,
    ) -> Result<Best, Error> {
        self.backend().block_on(self.search_async(first, second, search))
    }

    /// [`Aligner::search`] without waiting, as a browser requires.
    pub async fn search_async(
        &self,
        first: Picture<'_>,
        second: Picture<'_>,
        search: Search,
    ) -> Result<Best, Error> {
        let plan = Plan::new([first.size(), second.size()], search)?;
        let rows = crate::cpu::strip_pack::pack(plan.search, first, second);
        let mut job = self.gpu.job();
        let winner = job.buffer(1)?;
        strip::record(
            &self.gpu,
            &mut Recorder::Job(&mut job),
            &plan,
            rows.each_ref().map(Input::Host),
            &winner,
        )?;
        let download = job.download(&winner)?;
        job.submit()?;
        Ok(download.read(|winner| winner[0].best(search)).await?)
    }

    /// Records a strip search of pictures that are on the device, and neither submits nor waits.
    ///
    /// The result goes to the first element of `winner`. All three need the usage `STORAGE`.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        first: DevicePicture<'_>,
        second: DevicePicture<'_>,
        search: Search,
        winner: &Buffer<Winner>,
    ) -> Result<(), Error> {
        let sources = [first, second].map(DevicePicture::source);
        let plan = Plan::new(sources.map(|source| source.size()), search)?;
        let result = Image::new(winner.clone(), 1, 1, 1)?;
        let (target, buffers) =
            (Target::from(&result), Accepts::textures(&[], wgpu::TextureUsages::empty()));
        target.check("the winner", buffers)?;
        for source in sources {
            source.check("a picture", buffers)?;
            target.check_apart("the winner", &source, "a picture")?;
        }
        let mut recorder = Recorder::Encoder(&self.gpu, encoder);
        strip::record(&self.gpu, &mut recorder, &plan, [first, second].map(Input::Device), winner)
    }
}
