//! The clip stack on a device. `shaders/vector/clip_stack/common.wgsl` explains the method.

use twinpass_gpu_core::{Buffer, Gpu, Kernel, wgpu};
use twinpass_shaders::vector::clip_stack as shaders;

use super::{Element, NO_PARENT, check_lengths};
use crate::Error;

/// Elements, or blocks, for each workgroup.
const BLOCK: u32 = 256;
/// How many times as far a link reaches after one run of `jump.wgsl`.
const JUMP: u64 = 16;
/// The most elements in one `encode`. It keeps the loops of the one workgroup in `scan.wgsl` short.
const MAX_ENCODED: u64 = 1 << 27;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Counts {
    elements: u32,
    blocks: u32,
    leaves: u32,
}

/// A `Base` of the shaders, which only they read.
type Base = [u32; 8];

/// Whether every push and pop of a sequence had its partner. [`Resolver::encode`] writes one.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Balance {
    first_unmatched_pop: u32,
    open: u32,
}

impl Balance {
    /// An error if the sequence was unbalanced, in which case its parents and bounds mean nothing.
    pub fn check(self) -> Result<(), Error> {
        match self {
            Self { first_unmatched_pop: NO_PARENT, open: 0 } => Ok(()),
            Self { first_unmatched_pop: NO_PARENT, open } => {
                Err(Error::UnmatchedPush { open: open as usize })
            }
            Self { first_unmatched_pop, .. } => {
                Err(Error::UnmatchedPop { position: first_unmatched_pop as usize })
            }
        }
    }
}

/// The clip stack's pipelines on one device.
#[derive(Clone, Debug)]
pub struct Resolver {
    gpu: Gpu,
    reduce: Kernel,
    scan: Kernel,
    link: Kernel,
    jump: Kernel,
    resolve: Kernel,
}

impl Resolver {
    /// Builds the pipelines.
    #[allow(unsafe_code)]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = &unsafe { gpu.unchecked() };
        Ok(Self {
            gpu: gpu.clone(),
            reduce: gpu.kernel(&shaders::REDUCE, &[])?,
            scan: gpu.kernel(&shaders::SCAN, &[])?,
            link: gpu.kernel(&shaders::LINK, &[])?,
            jump: gpu.kernel(&shaders::JUMP, &[])?,
            resolve: gpu.kernel(&shaders::RESOLVE, &[])?,
        })
    }

    /// Records the work on the caller's storage buffers, without submitting or waiting.
    ///
    /// The first three have the same length, and `balance` has room for one value, which the caller must read back and
    /// [check](Balance::check) unless the sequence is known to be balanced.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        elements: &Buffer<Element>,
        parents: &Buffer<u32>,
        bounds: &Buffer<[f32; 4]>,
        balance: &Buffer<Balance>,
    ) -> Result<(), Error> {
        let gpu = &self.gpu;
        check_lengths(elements.len(), parents.len(), bounds.len())?;
        Gpu::check_limit(
            "the clip stack",
            "number of elements in one call",
            elements.len() as u64,
            MAX_ENCODED,
        )?;
        Gpu::check_limit(
            "the clip stack's balance",
            "length of the buffer given",
            1,
            balance.len() as u64,
        )?;
        elements.require("the clip stack's elements", wgpu::BufferUsages::STORAGE)?;
        parents.require("the clip stack's parents", wgpu::BufferUsages::STORAGE)?;
        bounds.require("the clip stack's bounds", wgpu::BufferUsages::STORAGE)?;
        balance.require("the clip stack's balance", wgpu::BufferUsages::STORAGE)?;
        let raw = [elements.raw(), parents.raw(), bounds.raw(), balance.raw()];
        if (1..raw.len()).any(|index| raw[..index].contains(&raw[index])) {
            return Err(twinpass_gpu_core::Error::Rejected(
                "the clip stack needs four different buffers".into(),
            )
            .into());
        }

        let blocks = (elements.len() as u32).div_ceil(BLOCK);
        let leaves = blocks.next_power_of_two();
        let uniform = gpu.uniform(&Counts { elements: elements.len() as u32, blocks, leaves })?;
        let depths = gpu.scratch::<[i32; 2]>(blocks as usize)?;
        let floors = gpu.scratch::<i32>(2 * leaves as usize)?;
        let open_positions = gpu.scratch::<u32>(elements.len())?;
        let open_keys = gpu.scratch::<[i32; 4]>(elements.len())?;
        let mut bases = [
            gpu.scratch::<Base>(blocks.max(1) as usize)?,
            gpu.scratch::<Base>(blocks.max(1) as usize)?,
        ];

        // Every shader takes the counts and then its buffers in order.
        let bind = |kernel: &Kernel, buffers: &[wgpu::BindingResource<'_>], groups| {
            let resources = std::iter::once(uniform.binding()).chain(buffers.iter().cloned());
            kernel.bind(&(0..).zip(resources).collect::<Vec<_>>(), groups)
        };
        let mut dispatches = vec![bind(
            &self.scan,
            &[depths.binding(), floors.binding(), balance.binding()],
            [1; 3],
        )?];
        if blocks > 0 {
            let (by_element, by_block) = (gpu.spread(blocks), [blocks.div_ceil(BLOCK), 1, 1]);
            let found = [
                parents.binding(),
                bounds.binding(),
                depths.binding(),
                open_positions.binding(),
                open_keys.binding(),
            ];
            dispatches.insert(
                0,
                bind(&self.reduce, &[&[elements.binding()], &found[..]].concat(), by_element)?,
            );
            dispatches.push(bind(
                &self.link,
                &[floors.binding(), open_keys.binding(), bases[0].binding()],
                by_block,
            )?);
            for _ in (0..).take_while(|&runs| JUMP.pow(runs) < blocks.into()) {
                dispatches.push(bind(
                    &self.jump,
                    &[bases[0].binding(), bases[1].binding()],
                    by_block,
                )?);
                bases.reverse();
            }
            let buffers =
                [&[floors.binding()], &found[..], &[bases[0].binding(), balance.binding()]]
                    .concat();
            dispatches.push(bind(&self.resolve, &buffers, by_element)?);
        }
        gpu.record(encoder, &dispatches);
        Ok(())
    }

    /// As [`resolve`](super::resolve), on the device. After an error, `parents` and `bounds` hold anything.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(
        &self,
        elements: &[Element],
        parents: &mut [u32],
        bounds: &mut [[f32; 4]],
    ) -> Result<(), Error> {
        twinpass_gpu_core::block_on(self.run_async(elements, parents, bounds))
    }

    /// As `run`, without blocking. A sequence longer than a binding runs in pieces.
    pub async fn run_async(
        &self,
        elements: &[Element],
        parents: &mut [u32],
        bounds: &mut [[f32; 4]],
    ) -> Result<(), Error> {
        check_lengths(elements.len(), parents.len(), bounds.len())?;
        let capacity =
            (self.gpu.max_binding_bytes() / size_of::<Element>() as u64).min(MAX_ENCODED) as usize;
        let piece =
            if elements.len() <= capacity { capacity } else { capacity.saturating_sub(1) / 2 }
                .max(1);
        for start in (0..elements.len()).step_by(piece) {
            let end = (start + piece).min(elements.len());
            // A piece starts with as many of the open clips as it could close, and one more.
            let mut inherited: Vec<u32> =
                open_clips(&elements[..start], parents).take(end - start + 1).collect();
            inherited.reverse();
            let mut job = self.gpu.job();
            let input = if inherited.is_empty() {
                job.upload_slice(&elements[start..end])?
            } else {
                let pushes =
                    inherited.iter().map(|&position| Element::push(bounds[position as usize]));
                job.upload_slice(
                    &pushes.chain(elements[start..end].iter().copied()).collect::<Vec<_>>(),
                )?
            };
            let outputs = (job.buffer(input.len())?, job.buffer(input.len())?, job.buffer(1)?);
            self.encode(job.encoder(), &input, &outputs.0, &outputs.1, &outputs.2)?;
            let downloads =
                (job.download(&outputs.0)?, job.download(&outputs.1)?, job.download(&outputs.2)?);
            job.submit()?;

            let skipped = inherited.len();
            let in_sequence = |position: u32| match inherited.get(position as usize) {
                Some(&position) => position,
                None if position == NO_PARENT => NO_PARENT,
                None => position - skipped as u32 + start as u32,
            };
            let balance = downloads.2.read(|balance| balance[0]).await?;
            Balance { first_unmatched_pop: in_sequence(balance.first_unmatched_pop), open: 0 }
                .check()?;
            let place = |found: &[u32]| {
                parents[start..end]
                    .iter_mut()
                    .zip(&found[skipped..])
                    .for_each(|(out, &parent)| *out = in_sequence(parent));
            };
            downloads.0.read(place).await?;
            downloads
                .1
                .read(|found| bounds[start..end].copy_from_slice(&found[skipped..][..end - start]))
                .await?;
        }
        Balance {
            first_unmatched_pop: NO_PARENT,
            open: open_clips(elements, parents).count() as u32,
        }
        .check()
    }
}

/// The pushes that are open after `elements`, innermost first, read from their parents.
fn open_clips<'a>(elements: &[Element], parents: &'a [u32]) -> impl Iterator<Item = u32> + use<'a> {
    let parent =
        |&position: &u32| Some(parents[position as usize]).filter(|&parent| parent != NO_PARENT);
    let top = elements.last().and_then(|element| {
        let last = elements.len() as u32 - 1;
        if element.is_push() { Some(last) } else { parent(&parent(&last)?) }
    });
    std::iter::successors(top, parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_match_the_shaders() {
        twinpass_gpu_core::assert_layout!(shaders::SCAN, Counts { elements, blocks, leaves });
        assert_eq!(
            twinpass_gpu_core::testing::wgsl_layout(&shaders::JUMP, "Base").0,
            size_of::<Base>()
        );
    }
}
