//! All the work of one frame: its regions, and the dispatches of each.

use std::sync::Arc;

use twinpass_gpu_core::{Buffer, Dispatch, Gpu, Rect};

use super::pipeline::{Bound, Loaded, Pipeline};
use super::regions::{Budget, Memory, Region};
use super::resample::Resampler;
use crate::mosaic::Sensor;
use crate::plan::Plan;
use crate::resampling::Resampling;
use crate::{Error, Options, PixelFormat};

/// A checked request. If the frame is resampled, the plan is for one pixel of its first stage.
pub(crate) struct Request {
    pub(crate) plan: Plan,
    resampling: Option<Resampling>,
}

impl Request {
    pub(crate) fn new(sensor: Sensor, options: &Options, output: [u32; 2]) -> Result<Self, Error> {
        let resampling = Resampling::new(sensor.size, options, output)?;
        let plan = match &resampling {
            Some(resampling) => {
                Plan::new(sensor, &resampling.first_stage(Rect::of_size([1; 2])), [1; 2])
            }
            None => Plan::new(sensor, options, output),
        };
        Ok(Self { plan: plan?, resampling })
    }
}

pub(crate) struct Schedule<'a> {
    gpu: &'a Gpu,
    plan: Plan,
    pipeline: Pipeline,
    resampler: Option<Resampler>,
    pub(crate) regions: Vec<Region>,
}

impl<'a> Schedule<'a> {
    pub(crate) fn new(
        gpu: &'a Gpu,
        Request { plan, resampling }: Request,
        loaded: Arc<Loaded>,
        no_gain_map: &Buffer<[f32; 4]>,
        memory: Memory<'_>,
    ) -> Result<Self, Error> {
        let budget = Budget { gpu, plan: &plan, program: &loaded.program, memory };
        let (resampler, regions, largest, format) = match resampling {
            Some(resampling) => {
                let (resampler, regions, largest) = Resampler::new(&budget, resampling)?;
                (Some(resampler), regions, largest, PixelFormat::Rgba32Float)
            }
            None => {
                let (regions, largest) = budget.regions()?;
                (None, regions, largest, memory.format)
            }
        };
        let pipeline = Pipeline::new(gpu, &plan, loaded, no_gain_map, format, largest)?;
        Ok(Self { gpu, plan, pipeline, resampler, regions })
    }

    /// The dispatches that make `region`, from its window of the mosaic to its place in the picture.
    pub(crate) fn bind(
        &self,
        region: &Region,
        mosaic: Bound<'_>,
        picture: Bound<'_>,
    ) -> Result<Vec<Dispatch>, Error> {
        match &self.resampler {
            Some(resampler) => {
                resampler.bind(self.gpu, (&self.pipeline, &self.plan), region, [mosaic, picture])
            }
            None => Ok(self.pipeline.bind(self.gpu, &self.plan, region, [mosaic, picture])?),
        }
    }
}
