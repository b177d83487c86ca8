//! Stroke tiling on the GPU: count, scan, scatter, and a sort of each tile's list.

use bytemuck::{Pod, Zeroable};
use twinpass_gpu_core::{Buffer, Gpu, Kernel, wgpu};
use twinpass_shaders::vector::stroke_tiles as shaders;

use super::{Lists, Segment, check_entries, checked_tiles};
use crate::{CoreError, Error};

/// The workgroup size of `visit.wgsl`.
const THREADS: u32 = 128;
/// The most tiles that one thread may visit, which keeps it short of lavapipe's limit on loops.
const THREAD_TILES: u32 = 16_384;
/// The most segments and entries that `run` gives the device at once.
const RUN_SEGMENTS: usize = 1 << 21;
const RUN_ENTRIES: usize = 1 << 25;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Grid {
    tiles: [u32; 2],
    segments: u32,
    room: u32,
    band_rows: u32,
    padding: u32,
}

/// The stroke tiling pipelines on one device.
#[derive(Clone, Debug)]
pub struct Tiler {
    gpu: Gpu,
    count: Kernel,
    scan: Kernel,
    scatter: Kernel,
    order: Kernel,
}

impl Tiler {
    /// Builds the pipelines.
    #[allow(unsafe_code)]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = &unsafe { gpu.unchecked() };
        Ok(Self {
            gpu: gpu.clone(),
            count: gpu.kernel(&shaders::COUNT, &[])?,
            scan: gpu.kernel(&shaders::SCAN, &[])?,
            scatter: gpu.kernel(&shaders::SCATTER, &[])?,
            order: gpu.kernel(&shaders::ORDER, &[])?,
        })
    }

    /// Records the work on the caller's storage buffers, without submitting or waiting.
    ///
    /// `starts` has a word for each tile and one more, and receives [`Lists::starts`]. The caller must check that last
    /// word, the number of entries: if it is more than `entries.len()`, the entries were not written. Encode again with
    /// that much room or, if it is `u32::MAX`, with fewer segments.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        segments: &Buffer<Segment>,
        size: [u32; 2],
        starts: &Buffer<u32>,
        entries: &Buffer<u32>,
    ) -> Result<(), Error> {
        let (gpu, tiles) = (&self.gpu, checked_tiles(segments.len(), size)?);
        let words = tiles[0] * tiles[1] + 1;
        Gpu::check_limit(
            "the tiles' starts",
            "length of the buffer given",
            words.into(),
            starts.len() as u64,
        )?;
        segments.require("the stroke segments", wgpu::BufferUsages::STORAGE)?;
        starts.require("the tiles' starts", wgpu::BufferUsages::STORAGE)?;
        entries.require("the tiles' entries", wgpu::BufferUsages::STORAGE)?;
        if starts.raw() == entries.raw() || [starts.raw(), entries.raw()].contains(&segments.raw())
        {
            return Err(
                CoreError::Rejected("stroke tiling needs three different buffers".into()).into()
            );
        }

        let band_rows = THREAD_TILES / tiles[0].max(1);
        let room = entries.len().min(super::MAX_ENTRIES);
        let grid = gpu.uniform(&Grid {
            tiles,
            segments: segments.len() as u32,
            room: room as u32,
            band_rows,
            padding: 0,
        })?;
        let (cursors, unordered) = (gpu.scratch::<u32>(words as usize)?, gpu.scratch::<u32>(room)?);
        let [x, y, _] = gpu.spread((segments.len() as u32).div_ceil(THREADS));
        let each_segment = [x, y, tiles[1].div_ceil(band_rows)];
        let bind = |kernel: &Kernel, buffers: &[wgpu::BindingResource<'_>], groups| {
            let resources =
                [grid.binding(), cursors.binding()].into_iter().chain(buffers.iter().cloned());
            kernel.bind(&(0..).zip(resources).collect::<Vec<_>>(), groups)
        };
        let dispatches = [
            bind(&self.count, &[segments.binding()], each_segment)?,
            bind(&self.scan, &[starts.binding()], [1; 3])?,
            bind(&self.scatter, &[segments.binding(), unordered.binding()], each_segment)?,
            bind(
                &self.order,
                &[unordered.binding(), starts.binding(), entries.binding()],
                [tiles[0], tiles[1], 1],
            )?,
        ];
        cursors.clear(encoder);
        gpu.record(encoder, &dispatches);
        Ok(())
    }

    /// Gives the same lists as [`list`](super::list). Input too large for the device's buffers is taken in parts.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(&self, segments: &[Segment], size: [u32; 2]) -> Result<Lists, Error> {
        twinpass_gpu_core::block_on(self.run_async(segments, size))
    }

    /// The form of `run` that never blocks.
    pub async fn run_async(&self, segments: &[Segment], size: [u32; 2]) -> Result<Lists, Error> {
        let tiles = checked_tiles(segments.len(), size)?;
        let (words, bytes) = ((tiles[0] * tiles[1]) as usize + 1, self.gpu.max_binding_bytes());
        Gpu::check_limit(
            "the tiles' starts",
            "max_storage_buffer_binding_size",
            4 * words as u64,
            bytes,
        )?;
        let most_entries = (bytes / 4).min(RUN_ENTRIES as u64) as usize;
        let mut share =
            (bytes / size_of::<Segment>() as u64).clamp(1, RUN_SEGMENTS as u64) as usize;
        let (mut parts, mut done, mut total) = (Vec::new(), 0, 0);
        let mut room = (4 * segments.len() + words).min(most_entries);
        while done < segments.len() {
            let part = &segments[done..segments.len().min(done + share)];
            let mut job = self.gpu.job();
            let (input, starts, entries) =
                (job.upload_slice(part)?, job.buffer(words)?, job.buffer(room)?);
            self.encode(job.encoder(), &input, size, &starts, &entries)?;
            let starts = job.download(&starts)?;
            job.submit()?;
            let starts = starts.to_vec().await?;
            let needed = starts[words - 1] as usize;
            if needed > most_entries {
                // One segment always fits, for it has an entry for each tile at most.
                share = part.len().div_ceil(2);
            } else if needed > room {
                room = needed;
            } else {
                total += needed;
                check_entries(total)?;
                let entries = job.download_first(&entries, needed)?;
                job.submit()?;
                let entries = entries
                    .read(|entries| entries.iter().map(|index| index + done as u32).collect())
                    .await?;
                parts.push(Lists { tiles, starts, entries });
                done += part.len();
            }
        }
        Lists::join(tiles, parts)
    }
}

#[cfg(test)]
mod tests {
    use twinpass_gpu_core::assert_layout;

    use super::*;

    #[test]
    fn layouts_match_the_shaders() {
        assert_layout!(shaders::COUNT, Grid { tiles, segments, room, band_rows, padding });
        assert_eq!(size_of::<Segment>(), 5 * size_of::<u32>());
    }
}
