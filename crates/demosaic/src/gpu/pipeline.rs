//! A method's kernels, specialised for one frame's formats, and their dispatches for a region.

use std::sync::Arc;
#[cfg(not(target_family = "wasm"))]
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;
use twinpass_gpu_core::wgpu::BindingResource;
use twinpass_gpu_core::{Buffer, Dispatch, Error, Gpu, Kernel, Placement};

use super::frame::Frame;
use super::program::{Pass, Program, Slot};
use super::regions::Region;
use crate::PixelFormat;
use crate::cfa::Layout;
use crate::plan::{Finish, Plan};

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

/// The overrides of `develop.wgsl`, for a pass that stores pixels or, with `None`, one that does not.
pub(crate) fn store_overrides(stores: Option<(&Finish, PixelFormat)>) -> [(&'static str, f64); 3] {
    [
        ("PIXEL_FORMAT", stores.map_or(0, |(_, format)| format as u8).into()),
        ("DEVELOP", stores.is_some_and(|(finish, _)| finish.develop).into()),
        ("CURVE", stores.is_some_and(|(finish, _)| finish.curve).into()),
    ]
}

pub(crate) struct Pipeline {
    loaded: Arc<Loaded>,
    kernels: Vec<Kernel>,
    pub(crate) gain_map: Buffer<[f32; 4]>,
    scratch: Option<[Buffer<u8>; 2]>,
}

impl Pipeline {
    /// For regions of up to `largest`. `no_gain_map` is bound, and not read, when the plan has none.
    pub(crate) fn new(
        gpu: &Gpu,
        plan: &Plan,
        loaded: Arc<Loaded>,
        no_gain_map: &Buffer<[f32; 4]>,
        format: PixelFormat,
        largest: [u32; 2],
    ) -> Result<Self, Error> {
        let finish = &plan.finish;
        let kernel = |pass: &Pass| {
            // A pass is specialised only for what it touches, so that formats share the others.
            let [loads, stores] =
                [Slot::Mosaic, Slot::Picture].map(|slot| pass.slots.contains(&slot));
            let mut overrides = vec![
                ("XTRANS", f64::from(plan.sensor.cfa.layout == Layout::XTrans)),
                ("SAMPLE_FORMAT", f64::from(u8::from(loads) * plan.sensor.format as u8)),
                ("HIGHLIGHTS", f64::from(loads && finish.saturation.is_some())),
                ("GAIN_MAP", f64::from((loads || stores) && finish.gain_map.is_some())),
            ];
            overrides.extend(store_overrides(stores.then_some((finish, format))));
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
        Ok(Self { loaded, kernels, gain_map, scratch })
    }

    /// The dispatches that make `region` of `plan`, which differs from the pipeline's own at most in its crop.
    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        region: &Region,
        [mosaic, picture]: [Bound<'_>; 2],
    ) -> Result<Vec<Dispatch>, Error> {
        let frame = gpu.uniform(&Frame::new(plan, region, mosaic.1, picture.1))?;
        let passes = self.loaded.program.passes.iter().zip(&self.kernels).enumerate();
        passes
            .map(|(index, (pass, kernel))| {
                let mut bindings = vec![
                    ("frame", frame.binding()),
                    ("mosaic", mosaic.0.clone()),
                    ("picture", picture.0.clone()),
                    ("gain_map", self.gain_map.binding()),
                ];
                bindings.extend(
                    self.loaded.weights[index].iter().map(|weights| ("weights", weights.binding())),
                );
                if let Some(pair) = &self.scratch {
                    bindings.push(("features_in", pair[1 - index % 2].binding()));
                    bindings.push(("features_out", pair[index % 2].binding()));
                }
                let [x, y] = [0, 1]
                    .map(|i| (region.spans[i].extent() + 2 * pass.margin).div_ceil(pass.tile[i]));
                kernel.bind(&bindings, [x, y, 1])
            })
            .collect()
    }
}
