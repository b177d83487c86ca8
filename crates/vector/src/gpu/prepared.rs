//! A scene on the device.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use kurbo::Affine;
use twinpass_gpu_core::{Buffer, Gpu, Job};

use super::plan::{self, Band, Limits};
use crate::outline::{Draw, Outlines, flag};
use crate::tile::TILE;
use crate::{Error, Renderer, Scene};

/// How many picture sizes a scene remembers its bands for.
const REMEMBERED_SIZES: usize = 8;

/// A scene's outlines and paints in GPU memory, made by [`Renderer::prepare`](crate::Renderer::prepare).
///
/// It can be drawn any number of times, at any size and under any transform, with no further upload. It also remembers
/// how much memory its last frame needed. Clones share everything.
#[derive(Clone, Debug)]
pub struct PreparedScene(pub(super) Arc<Prepared>);

#[derive(Debug)]
pub(super) struct Prepared {
    pub(super) gpu: Gpu,
    pub(super) points: Buffer<[f32; 2]>,
    pub(super) tags: Buffer<u32>,
    pub(super) draws: Buffer<Draw>,
    pub(super) paint_data: Buffer<u32>,
    pub(super) draw_count: u32,
    /// Every flag that any draw has.
    pub(super) flags: u32,
    /// At least the most clips and layers that are ever open at once.
    pub(super) depth: u32,
    pub(super) limits: Limits,
    plans: Arc<Plans>,
}

/// The bands for the sizes that a scene was last drawn at, latest last.
type Plans = Mutex<Vec<([u32; 2], Vec<Band>)>>;

/// The points and draws of the scene that was prepared last, and its plans.
///
/// An animation prepares a similar scene for every frame, and each would otherwise have to find its counts anew.
#[derive(Debug, Default)]
pub(super) struct Precedent(Mutex<([usize; 2], Arc<Plans>)>);

impl Precedent {
    /// The plans for the next scene: a copy of the last one's, if the two are within a quarter in size.
    fn follow(&self, size: [usize; 2]) -> Arc<Plans> {
        let mut last = lock(&self.0);
        let similar = last.0.iter().zip(size).all(|(&last, size)| last.abs_diff(size) <= size / 4);
        let plans = Arc::new(Mutex::new(if similar { lock(&last.1).clone() } else { Vec::new() }));
        *last = (size, plans.clone());
        plans
    }
}

/// Plans stay valid even if a holder panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn upload<T: Pod + Sync>(
    gpu: &Gpu,
    job: &mut Job,
    what: &'static str,
    parts: &[&[T]],
) -> Result<Buffer<T>, Error> {
    let len: usize = parts.iter().map(|part| part.len()).sum();
    let bytes = len as u64 * size_of::<T>() as u64;
    Gpu::check_limit(what, "max_storage_buffer_binding_size", bytes, gpu.max_binding_bytes())?;
    // A binding holds at least one element.
    let buffer = gpu.buffer(len.max(1))?;
    job.write_parts(&buffer, parts)?;
    Ok(buffer)
}

impl PreparedScene {
    /// See [`Outlines::new`] for `transform` and `picture`.
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    pub(super) fn new(
        Renderer { gpu, precedent }: &Renderer,
        scene: &Scene,
        transform: Affine,
        picture: Option<[u32; 2]>,
    ) -> Result<Self, Error> {
        let outlines = Outlines::new(scene, transform, picture)?;
        let Outlines { draws, parts } = &outlines;
        let _span = tracing::info_span!("upload").entered();
        let points: Vec<_> = parts.iter().map(|part| &part.points[..]).collect();
        let tags: Vec<_> = parts.iter().map(|part| &part.tags[..]).collect();
        let mut job = gpu.job();
        let points = upload(gpu, &mut job, "the scene's outlines", &points)?;
        let tags = upload(gpu, &mut job, "the scene's outlines", &tags)?;
        let draw_buffer = upload(gpu, &mut job, "the scene's list of paths", &[draws])?;
        let paints = scene.paints.encode();
        let paint_data = upload(gpu, &mut job, "the scene's gradients and images", &[&paints])?;
        // The device copies while the rest is worked out.
        job.submit()?;
        let prepared = Prepared {
            gpu: gpu.clone(),
            points,
            tags,
            draws: draw_buffer,
            paint_data,
            draw_count: draws.len() as u32,
            flags: parts.iter().fold(0, |flags, part| flags | part.flags),
            depth: (scene.clip_depth + scene.layer_depth) as u32,
            limits: Limits::new(
                gpu.max_binding_bytes(),
                gpu.limits().max_compute_workgroups_per_dimension,
            ),
            plans: precedent.follow([outlines.point_count(), draws.len()]),
        };
        outlines.recycle(scene);
        Ok(Self(Arc::new(prepared)))
    }
}

impl Prepared {
    /// The bands to draw a picture of this size in.
    pub(super) fn bands(&self, size: [u32; 2]) -> Vec<Band> {
        let plans = lock(&self.plans);
        let known = plans.iter().find(|(known, _)| *known == size);
        known.map_or_else(
            || self.limits.first_bands(size, self.guess(size)),
            |(_, bands)| bands.clone(),
        )
    }

    pub(super) fn remember(&self, size: [u32; 2], bands: Vec<Band>) {
        let mut plans = lock(&self.plans);
        plans.retain(|(known, _)| *known != size);
        if plans.len() == REMEMBERED_SIZES {
            plans.remove(0);
        }
        plans.push((size, bands));
    }

    /// Counts that hold most scenes at the first try. A wrong guess costs only another.
    fn guess(&self, size: [u32; 2]) -> [u64; plan::PASSES + 1] {
        let [across, down] = size.map(|side| u64::from(side.div_ceil(TILE as u32)));
        let (draws, points, tiles) =
            (u64::from(self.draw_count), self.points.len() as u64, across * down);
        let mut guess = [1; plan::PASSES + 1];
        guess[plan::ROWS] = (draws * down).min(4 * draws + 512 * down) + 1;
        guess[plan::LINES] = 2 * points + points.min(16_384) * (across + down).isqrt() + 1024;
        guess[plan::CELLS] = (draws * tiles).min(8 * draws + 32 * tiles) + 1;
        guess[plan::COMMANDS] = guess[plan::CELLS];
        guess[plan::SEGMENTS] = 2 * guess[plan::LINES] + 16 * tiles;
        if self.flags & (flag::CLIP | flag::LAYER) != 0 {
            guess[plan::STACK] = tiles * u64::from(self.depth.min(4));
        }
        guess
    }
}
