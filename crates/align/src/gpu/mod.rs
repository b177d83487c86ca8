//! The GPU backend: each file drives the shader of the same name.

mod propose;
mod recorder;
pub(crate) mod strip;
pub(crate) mod strip_pack;
mod verify;

use twinpass_gpu_core::{Buffer, Gpu, Image, Job, Plane, wgpu};

use self::recorder::Recorder;
use self::strip_pack::Source;

use crate::geometry::Point;
use crate::matching::features::Features;
use crate::matching::kernels::Backend;
use crate::matching::match_planes;
use crate::strip::{Best, DevicePicture, Picture, Plan, Search, Winner};
use crate::{Error, Frame, Match, Options, Page, Sample, Stitcher};

/// Searches and verifies on a GPU. Frames are reduced to edges, and pages painted, on the CPU.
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
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { gpu: gpu.clone() })
    }

    fn backend(&self) -> Backend {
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
        let rows = plan.pack(first, second);
        let mut job = self.gpu.job();
        let winner = job.buffer(1)?;
        strip::record(
            &self.gpu,
            &mut Recorder::Job(&mut job),
            &plan,
            rows.each_ref().map(Source::Host),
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
        let plan = Plan::new([first.size(), second.size()], search)?;
        winner.require("the winner", wgpu::BufferUsages::STORAGE)?;
        Image::new(winner.clone(), 1, 1, 1)?;
        for picture in [first, second] {
            picture.check(winner)?;
        }
        let mut recorder = Recorder::Encoder(&self.gpu, encoder);
        strip::record(&self.gpu, &mut recorder, &plan, [first, second].map(Source::Device), winner)
    }
}

/// The features of a pair of frames on the device.
pub(crate) struct Uploaded {
    gpu: Gpu,
    job: Job,
    sizes: [Point; 2],
    edges: [Buffer<u8>; 2],
    searched: [Buffer<u8>; 2],
}

impl Uploaded {
    pub(crate) fn new(gpu: &Gpu, first: &Features, second: &Features) -> Result<Self, Error> {
        let _span = tracing::info_span!("upload").entered();
        let mut job = gpu.job();
        let edges = [job.upload_slice(&first.edges.bytes)?, job.upload_slice(&second.edges.bytes)?];
        let searched = match (&first.intensity, &second.intensity) {
            (Some(first), Some(second)) => {
                [job.upload_slice(&first.bytes)?, job.upload_slice(&second.bytes)?]
            }
            _ => edges.clone(),
        };
        Ok(Self {
            gpu: gpu.clone(),
            job,
            sizes: [first.edges.size, second.edges.size],
            edges,
            searched,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use twinpass_gpu_core::{block_on, testing};

    use super::*;
    use crate::frame::View;
    use crate::geometry::{Rect, X, Y, add, sub};
    use crate::matching::features::{CELL, FLAT};
    use crate::matching::strips::describe;
    use crate::{Feature, cpu};

    /// A window on a pattern that repeats every 24 rows, with a little noise of its own.
    fn features([width, height]: Point, top: i32, options: &Options) -> Features {
        let hash =
            |v: i32| ((v as u32).wrapping_mul(v as u32 + 7).wrapping_mul(0x9e37_79b1) >> 24) as u8;
        let grey =
            |[x, y]: Point| hash(x / 2 + (y + top) % 24 / 2 * 100) / 2 + hash(x * y + top) / 32;
        let pixels: Vec<_> =
            Rect::of_size([width, height]).points().map(|p| [grey(p), grey(p), 9, 255]).collect();
        let plane = Plane::new(&pixels, width as u32, height as u32).unwrap();
        Features::new(View::of_plane(plane).unwrap(), options, 0).unwrap()
    }

    proptest! {
        #![proptest_config(testing::seeded(48))]

        #[test]
        fn verification_equals_its_formula_on_both_backends(
            sizes in [[8..120, 8..90], [8..120, 8..90]],
            shifts in prop::collection::vec([-100..100, -70..70], 1..4),
        ) {
            let [first, second] = sizes.map(|size| features(size, size[X], &Options::default()));
            let (a, b) = (&first.edges, &second.edges);
            let twin: Vec<_> = shifts.iter().map(|&shift| cpu::verify::verify(a, b, shift)).collect();
            for (&shift, cells) in shifts.iter().zip(&twin) {
                let mut expected = crate::geometry::Grid::<cpu::verify::Residual>::new(cells.rect);
                for p in Rect::of_size(a.size).points().filter(|&p| Rect::new(shift, b.size).contains(p)) {
                    let (a, b, cell) = (a.at(p), b.at(sub(p, shift)), &mut expected[p.map(|v| v / CELL)]);
                    cell.difference += u16::from(a.abs_diff(b));
                    cell.energy += u16::from(a.abs_diff(FLAT) + b.abs_diff(FLAT));
                }
                prop_assert_eq!(cells, &expected);
            }
            for gpu in testing::gpus() {
                let found = block_on(Uploaded::new(gpu, &first, &second).unwrap().verify(&shifts)).unwrap();
                prop_assert_eq!(&found, &twin);
            }
        }

        #[test]
        fn proposals_equal_their_formula_on_both_backends(
            size in [40..120, 40..90],
            top in 0..24,
            pieces in prop::collection::vec(([0..5, 0..20], [1..33, 1..12], any::<bool>()), 1..6),
            feature in prop::sample::select(&[Feature::Edges, Feature::Intensity]),
        ) {
            use cpu::propose::{BUCKETS, COST_STEPS, INDEX_BITS, NO_HIT};
            let options = Options { feature, ..Options::default() };
            let (first, second) = (features(size, 0, &options), features(size, top, &options));
            let (a, b) = (first.searched(), second.searched());
            let all = Rect { min: [-200; 2], max: [200; 2] };
            let strips: Vec<_> = pieces.into_iter().map(|(origin, size, straight)| {
                describe(a, b, Rect::new(origin, size), if straight { all.with_range(X, 0..1) } else { all }).unwrap()
            }).collect();
            let twin = cpu::propose::propose(a, b, &strips);
            for (strip, hits) in strips.iter().zip(&twin) {
                let mut expected = [NO_HIT; BUCKETS];
                for p in Rect::new(strip.search_origin, strip.search_size).points() {
                    let under = |at: Point| a.at(add(p, at));
                    let passes = strip.keys.iter().all(|k| (k.low..=k.low + k.span).contains(&under([k.x.into(), k.y.into()])));
                    let sum: u32 = Rect::of_size(strip.size).points().map(|at| u32::from(under(at).abs_diff(b.at(add(strip.origin, at))))).sum();
                    if passes && sum < strip.limit {
                        let index = (p[Y] * a.size[X] + p[X]) as u32;
                        let bucket = &mut expected[(index.wrapping_mul(0x9e37_79b1) >> INDEX_BITS) as usize];
                        *bucket = (*bucket).min((sum * COST_STEPS / strip.limit) << INDEX_BITS | index);
                    }
                }
                prop_assert_eq!(hits, &expected);
            }
            for gpu in testing::gpus() {
                let found = block_on(Uploaded::new(gpu, &first, &second).unwrap().propose(&strips)).unwrap();
                prop_assert_eq!(&found, &twin);
            }
        }
    }
}
