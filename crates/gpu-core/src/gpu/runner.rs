use std::collections::VecDeque;

use super::{Gpu, Job};
use crate::Error;

/// Regions submitted and not yet read. While the host copies one out, the device has two to do.
const IN_FLIGHT: usize = 3;

/// Takes regions from host memory to host memory, so that the transfers of each overlap the
/// kernels of the others. `R` describes a region, and `P` holds its pending downloads.
///
/// ```
/// use twinpass_gpu_core::{Demand, Error, Gpu, Plane, PlaneMut, Planner, block_on};
///
/// let (gpu, input, mut output) = (Gpu::request()?, [7u32; 64], [0; 64]);
/// let (from, mut to) = (Plane::new(&input, 8, 8)?, PlaneMut::new(&mut output, 8, 8)?);
/// let two_rows = |rows: u32| [Demand::new("a region", "rows", rows.into(), 2)];
/// let mut runner = gpu.runner(Planner::new([8, 8]).regions(|extent| two_rows(extent.area[1]))?);
/// while let Some((region, download)) = runner.advance(|job, region| {
///     let image = job.upload(from.crop(region.window.columns(), region.window.rows()))?;
///     job.download_image(&image) // A kernel would record its dispatches before this.
/// })? {
///     let place = to.reborrow().crop(region.area.columns(), region.area.rows());
///     block_on(download.read_into(place))?;
/// }
/// assert_eq!(output, input);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Runner<R, P> {
    job: Job,
    waiting: VecDeque<R>,
    in_flight: VecDeque<(R, P)>,
}

impl Gpu {
    /// Starts a run over these regions.
    pub fn runner<R, P>(&self, regions: impl IntoIterator<Item = R>) -> Runner<R, P> {
        let waiting = regions.into_iter().collect();
        Runner { job: self.job(), waiting, in_flight: VecDeque::new() }
    }
}

impl<R, P> Runner<R, P> {
    /// The job that every region is recorded in, for uploads that they all read.
    pub fn job(&mut self) -> &mut Job {
        &mut self.job
    }

    /// Records and submits regions until the device has enough to do, and returns the oldest that
    /// has not been returned, with what `record` gave for it. `None` means that all are done.
    pub fn advance<E: From<Error>>(
        &mut self,
        mut record: impl FnMut(&mut Job, &R) -> Result<P, E>,
    ) -> Result<Option<(R, P)>, E> {
        while self.in_flight.len() < IN_FLIGHT
            && let Some(region) = self.waiting.pop_front()
        {
            let pending = record(&mut self.job, &region)?;
            self.job.submit()?;
            self.in_flight.push_back((region, pending));
        }
        Ok(self.in_flight.pop_front())
    }
}

/// Adds regions to a run, such as the parts of one that turned out too large.
impl<R, P> Extend<R> for Runner<R, P> {
    fn extend<I: IntoIterator<Item = R>>(&mut self, regions: I) {
        self.waiting.extend(regions);
    }
}
