//! A method's kernels, specialised for one frame's formats, and their dispatches for a region.

use std::sync::Arc;
#[cfg(not(target_family = "wasm"))]
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;
use twinpass_gpu_core::wgpu::BindingResource;
use twinpass_gpu_core::{Buffer, Dispatch, Error, Gpu, Kernel};

use super::frame::{Frame, Placement};
use super::program::{Pass, Program, Slot};
use super::regions::{Memory, Region, regions};
use crate::cfa::Layout;
use crate::plan::Plan;

/// A program with its weights on the device.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) program: Program,
    /// One for each pass.
    weights: Vec<Option<Buffer<u8>>>,
    #[cfg(not(target_family = "wasm"))]
    used: AtomicBool,
}

impl Loaded {
    pub(crate) fn new(gpu: &Gpu, program: Program) -> Result<Self, Error> {
        let upload =
            |weights: &[u8]| (!weights.is_empty()).then(|| gpu.buffer_from(weights)).transpose();
        let weights =
            program.passes.iter().map(|pass| upload(&pass.weights)).collect::<Result<_, _>>()?;
        Ok(Self {
            program,
            weights,
            #[cfg(not(target_family = "wasm"))]
            used: AtomicBool::new(false),
        })
    }
}

/// A binding, and where in it a region's rectangle lies.
pub(crate) type Bound<'a> = (BindingResource<'a>, Placement);

pub(crate) struct Pipeline<'a> {
    gpu: &'a Gpu,
    plan: &'a Plan,
    loaded: Arc<Loaded>,
    kernels: Vec<Kernel>,
    gain_map: Buffer<[f32; 4]>,
    scratch: Option<[Buffer<u8>; 2]>,
    pub(crate) regions: Vec<Region>,
}

impl<'a> Pipeline<'a> {
    /// `no_gain_map` is bound, and not read, when the plan has none.
    pub(crate) fn new(
        gpu: &'a Gpu,
        plan: &'a Plan,
        loaded: Arc<Loaded>,
        no_gain_map: &Buffer<[f32; 4]>,
        memory: Memory,
    ) -> Result<Self, Error> {
        let (regions, largest) = regions(gpu, plan, &loaded.program, memory)?;
        let finish = &plan.finish;
        let kernel = |pass: &Pass| {
            // A pass is specialised only for what it touches, so that formats share the others.
            let [loads, stores] =
                [Slot::Mosaic, Slot::Picture].map(|slot| pass.slots.contains(&slot));
            let mut overrides = vec![
                ("XTRANS", f64::from(plan.sensor.cfa.layout == Layout::XTrans)),
                ("SAMPLE_FORMAT", f64::from(u8::from(loads) * plan.sensor.format as u8)),
                ("PIXEL_FORMAT", f64::from(u8::from(stores) * memory.format as u8)),
                ("DEVELOP", f64::from(stores && finish.develop)),
                ("HIGHLIGHTS", f64::from(loads && finish.saturation.is_some())),
                ("GAIN_MAP", f64::from((loads || stores) && finish.gain_map.is_some())),
            ];
            overrides.extend(&pass.constants);
            gpu.kernel(&pass.shader, &overrides)
        };
        let passes = &loaded.program.passes;
        // A driver takes up to 0.3 s for each of a network's passes, so the first frame's are
        // compiled side by side. Later ones are not worth waking a thread for.
        #[cfg(not(target_family = "wasm"))]
        if !loaded.used.swap(true, Ordering::Relaxed) {
            passes.par_iter().try_for_each(|pass| kernel(pass).map(drop))?;
        }
        let kernels = passes.iter().map(kernel).collect::<Result<_, _>>()?;
        let gain_map = match &finish.gain_map {
            Some(map) => gpu.buffer_from(&map.nodes)?,
            None => no_gain_map.clone(),
        };
        let scratch = match loaded.program.scratch_bytes(largest) as usize {
            0 => None,
            bytes => Some([gpu.scratch(bytes)?, gpu.scratch(bytes)?]),
        };
        Ok(Self { gpu, plan, loaded, kernels, gain_map, scratch, regions })
    }

    /// The dispatches that make `region`.
    pub(crate) fn bind(
        &self,
        region: &Region,
        mosaic: Bound<'_>,
        picture: Bound<'_>,
    ) -> Result<Vec<Dispatch>, Error> {
        let frame = self.gpu.uniform(&Frame::new(self.plan, region, mosaic.1, picture.1))?;
        let passes = self.loaded.program.passes.iter().zip(&self.kernels).enumerate();
        passes
            .map(|(index, (pass, kernel))| {
                let mut bindings = vec![(0, frame.binding())];
                if pass.slots.iter().any(|slot| matches!(slot, Slot::Mosaic | Slot::Picture)) {
                    bindings.push((3, self.gain_map.binding()));
                }
                bindings.extend(
                    self.loaded.weights[index].iter().map(|weights| (4, weights.binding())),
                );
                bindings.extend(pass.slots.iter().filter_map(|slot| match slot {
                    Slot::Mosaic => Some((1, mosaic.0.clone())),
                    Slot::Picture => Some((2, picture.0.clone())),
                    Slot::Previous => {
                        self.scratch.as_ref().map(|pair| (5, pair[1 - index % 2].binding()))
                    }
                    Slot::Next => self.scratch.as_ref().map(|pair| (6, pair[index % 2].binding())),
                }));
                let [x, y] = [0, 1]
                    .map(|i| (region.spans[i].extent() + 2 * pass.margin).div_ceil(pass.tile[i]));
                kernel.bind(&bindings, [x, y, 1])
            })
            .collect()
    }
}
