//! How a method describes its shaders to the host.

use twinpass_gpu_core::{Gpu, Shader};
use twinpass_shaders::demosaic as shaders;

use super::{classic, learned};
use crate::Method;
use crate::cfa::Layout;

/// A resource that a pass's entry point uses, besides `frame`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// It calls `load` or `load_cell`.
    Mosaic,
    /// It calls `store`.
    Picture,
    /// Binding 5: the scratch that the pass before wrote.
    Previous,
    /// Binding 6: the scratch that the pass after reads.
    Next,
}

/// One dispatch over a region.
#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub(crate) shader: Shader,
    /// The method's own overrides.
    pub(crate) constants: Vec<(&'static str, f64)>,
    /// The pixels that one workgroup makes, a multiple of the period.
    pub(crate) tile: [u32; 2],
    /// The pixels that the pass covers beyond the region on each side.
    pub(crate) margin: u32,
    pub(crate) slots: &'static [Slot],
    /// The contents of binding 4, or nothing if the pass has none.
    pub(crate) weights: Vec<u8>,
}

impl Pass {
    /// A pass from the mosaic to the picture.
    pub(crate) fn new(shader: Shader, tile: [u32; 2]) -> Self {
        Self {
            shader,
            constants: Vec::new(),
            tile,
            margin: 0,
            slots: &[Slot::Mosaic, Slot::Picture],
            weights: Vec::new(),
        }
    }
}

/// A method on the GPU.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// The samples that all passes together read beyond a pixel.
    pub(crate) halo: u32,
    pub(crate) passes: Vec<Pass>,
    /// Of each scratch slot, over the region with the largest margin and one tile more.
    pub(crate) scratch_bytes_per_pixel: u32,
}

impl Program {
    pub(crate) fn single(halo: u32, pass: Pass) -> Self {
        Self { halo, passes: vec![pass], scratch_bytes_per_pixel: 0 }
    }

    /// The size of each scratch slot for a region of `size`.
    pub(crate) fn scratch_bytes(&self, size: [u32; 2]) -> u64 {
        let margin = self.passes.iter().map(|pass| pass.margin).max().unwrap_or(0);
        let side = |axis: usize| u64::from(size[axis] + 2 * margin + self.tile(axis));
        side(0) * side(1) * u64::from(self.scratch_bytes_per_pixel)
    }

    /// The largest tile of any pass along `axis`.
    pub(crate) fn tile(&self, axis: usize) -> u32 {
        self.passes.iter().map(|pass| pass.tile[axis]).max().unwrap_or(1)
    }
}

fn bilinear() -> Program {
    Program::single(1, Pass::new(shaders::BILINEAR, [60, 24]))
}

pub(crate) fn program(gpu: &Gpu, method: Method, layout: Layout, noisy: bool) -> Program {
    match method {
        Method::Bilinear => bilinear(),
        Method::Ahd => classic::ahd(),
        Method::EdgeAware => classic::edge_aware(layout, noisy),
        Method::Fast | Method::Balanced | Method::Best => {
            learned::program(gpu, method, layout, noisy)
        }
    }
}
