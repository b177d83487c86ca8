//! A list's outlines on the device: for one picture, or kept for as many views as they serve.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use parking_lot::Mutex;
use twinpass_gpu_core::{Buffer, wgpu};

use super::bound::Bound;
use super::context::Context;
use super::plan::Picture;
use super::upload::Upload;
use crate::outline::{NEAR, Outlines, Sight, flag, line_limit};
use crate::scene::list::List;
use crate::scene::stretch;
use crate::{CoreError, Error};

/// Less work than this, in [`Outlines::new`]'s unit, takes less time than waking rayon's threads does.
const SERIAL_WORK: usize = 60_000;

/// Where a scene that has not been seen yet keeps its dashes: around any picture up to 8K that shows it unmoved.
const FIRST_WINDOW: Rect = Rect::new(-2048.0, -2048.0, 8192.0, 8192.0);
/// Up to this many pixels from the outlines' origin, `f32` and a view in `f32` place a point to 1/64 of a pixel.
const PRECISE_REACH: f64 = (1 << 17) as f64;
/// Joins and caps are within 0.02 of a unit, and may be enlarged this much.
const STROKE_ZOOM: f64 = 5.0;
/// Dashes that faded are closer than 1/8 of a unit, and may be enlarged this much.
const FADED_ZOOM: f64 = 1.5;

/// Outlines on the device, and the view that makes a picture of them.
#[derive(Clone, Debug)]
pub(super) struct Placed {
    pub(super) upload: Arc<Upload>,
    /// The part of the picture's transform that the outlines lack.
    pub(super) view: Affine,
    pub(super) picture: Arc<Picture>,
}

impl Placed {
    /// Outlines a list for one picture, and records its upload into buffers from `allocate`.
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    pub(super) fn once(
        context: &Context,
        list: &List,
        transform: Affine,
        size: [u32; 2],
        encoder: &mut wgpu::CommandEncoder,
        allocate: impl FnMut(usize) -> Result<Buffer<u8>, CoreError>,
    ) -> Result<Self, Error> {
        let sight = Sight::picture(transform, size);
        let outlines = Outlines::new(list, &sight, SERIAL_WORK, &context.workspace)?;
        let upload = Arc::new(Upload::new(&context.gpu, &outlines, encoder, allocate)?);
        let picture = picture(context, list, &outlines, Affine::IDENTITY, size);
        context.workspace.keep(outlines);
        Ok(Self { upload, view: Affine::IDENTITY, picture })
    }
}

fn picture(
    context: &Context,
    list: &List,
    outlines: &Outlines,
    view: Affine,
    size: [u32; 2],
) -> Arc<Picture> {
    Arc::new(Picture {
        size,
        bound: Bound::new(outlines, view, size, context.plans.fuel),
        kind: [list.points.len(), list.items.len()],
        max_lines: line_limit(list),
    })
}

/// A list that is drawn many times. It is outlined again for a view that its outlines would not be exact under.
#[derive(Debug)]
pub(super) struct Resident {
    list: Arc<List>,
    /// In the scene's own space.
    first: Kept,
    /// For the latest view that `first` did not serve.
    other: Mutex<Option<Arc<Kept>>>,
}

impl Resident {
    /// Outlines a list, and submits its upload.
    pub(super) fn new(context: &Context, list: Arc<List>) -> Result<Self, Error> {
        let first = Kept::new(context, &list, Affine::IDENTITY, FIRST_WINDOW)?;
        Ok(Self { list, first, other: Mutex::default() })
    }

    /// The outlines for a picture. If they are new, their upload is submitted.
    ///
    /// Their buffers go back to a pool once nothing holds them: see [`hold_until_done`].
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    pub(super) fn place(
        &self,
        context: &Context,
        transform: Affine,
        size: [u32; 2],
    ) -> Result<Placed, Error> {
        let other = self.other.lock().clone();
        for kept in [&self.first].into_iter().chain(other.as_deref()) {
            if let Some(view) = kept.view_for(transform, size) {
                return Ok(kept.place(context, &self.list, view, size));
            }
        }
        // There is room to pan by a picture's side.
        let side = f64::from(size[0].max(size[1]));
        let window = Sight::picture(transform, size).window.inflate(side, side);
        let kept = Kept::new(context, &self.list, transform, window)?;
        let placed = kept.place(context, &self.list, Affine::IDENTITY, size);
        *self.other.lock() = Some(Arc::new(kept));
        Ok(placed)
    }
}

/// Keeps a resident upload's buffers from the next scene until an encoder that reads them has run or is dropped.
#[cfg_attr(target_family = "wasm", allow(unused_variables))]
pub(super) fn hold_until_done(encoder: &wgpu::CommandEncoder, placed: &Placed) {
    // A browser's buffers cannot be sent to the callback, so there they come from no pool.
    #[cfg(not(target_family = "wasm"))]
    {
        let upload = placed.upload.clone();
        encoder.on_submitted_work_done(move || drop(upload));
    }
}

/// Outlines that last, and what it takes to tell which views they serve.
#[derive(Debug)]
struct Kept {
    sight: Sight,
    upload: Arc<Upload>,
    /// Without their edges.
    outlines: Outlines,
    /// The largest magnitude of a coordinate.
    reach: f64,
    /// The latest picture and its view, which the next frame often has too.
    latest: Mutex<Option<(Affine, Arc<Picture>)>>,
}

impl Kept {
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    fn new(context: &Context, list: &List, transform: Affine, window: Rect) -> Result<Self, Error> {
        let Context { gpu, workspace, .. } = context;
        let sight = Sight { transform, window, once: false };
        let outlines = Outlines::new(list, &sight, SERIAL_WORK, workspace)?;
        let (mut job, mut lender) = (gpu.job(), gpu.job());
        let allocate = |bytes| {
            if cfg!(target_family = "wasm") { gpu.buffer(bytes) } else { lender.buffer(bytes) }
        };
        let upload = Arc::new(Upload::new(gpu, &outlines, job.encoder(), allocate)?);
        // The device copies while the rest is worked out.
        job.submit()?;
        let reach = outlines.parts.iter().map(|part| part.reach).fold(0.0, f32::max).into();
        let kept = outlines.without_edges();
        workspace.keep(outlines);
        Ok(Self { sight, upload, outlines: kept, reach, latest: Mutex::default() })
    }

    /// The view that takes the outlines to a picture under `transform`, if they are exact there.
    fn view_for(&self, transform: Affine, size: [u32; 2]) -> Option<Affine> {
        let view = match transform == self.sight.transform {
            true => Affine::IDENTITY,
            false => transform * self.sight.transform.inverse(),
        };
        let seen = view.inverse().transform_rect_bbox(Sight::picture(view, size).window);
        // An edge that passes through the picture may start this far away.
        let seen_reach =
            [seen.x0, seen.y0, seen.x1, seen.y1].map(f64::abs).into_iter().fold(NEAR, f64::max);
        let (zoom, has) = (stretch(view), |flag: u32| self.upload.flags & flag != 0);
        let [a, b, c, d, ..] = view.as_coeffs();
        let only_moves = (a - 1.0).abs() + b.abs() + c.abs() + (d - 1.0).abs() < 1e-9;
        let exact = view.is_finite()
            && self.reach.min(seen_reach) * zoom <= PRECISE_REACH
            && (!has(flag::WINDOWED) || self.sight.window.contains_rect(seen))
            && (!has(flag::STROKE) || zoom <= STROKE_ZOOM)
            && (!has(flag::FADED) || zoom <= FADED_ZOOM)
            && (!has(flag::AT_LEAST_A_PIXEL) || only_moves);
        exact.then_some(view)
    }

    fn place(&self, context: &Context, list: &List, view: Affine, size: [u32; 2]) -> Placed {
        let latest = self.latest.lock().clone();
        let picture = match latest {
            Some((known, picture)) if known == view && picture.size == size => picture,
            _ => picture(context, list, &self.outlines, view, size),
        };
        *self.latest.lock() = Some((view, picture.clone()));
        Placed { upload: self.upload.clone(), view, picture }
    }
}
