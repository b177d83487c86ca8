//! The first stage of both backends: turns a scene into closed outlines, which are only ever filled.
//!
//! Dashes, joins and caps keep their shape under any affine map, so they are worked out once, here, in `f64`. Curves
//! stay curves until a frame flattens them for its own zoom.

mod bounds;
mod cracks;
mod crowding;
mod dash;
mod edges;
mod item;
mod pen;
mod segment;
mod stroke;
mod writer;

use std::ops::Range;

use rayon::prelude::*;

pub(crate) use self::edges::{Draw, Edges, Instance, Load, distance_radius, edge, flag};
pub(crate) use self::item::Sight;
use self::item::{Master, Outliner};
#[cfg(feature = "gpu")]
pub(crate) use self::writer::NEAR;
use self::writer::Writer;
use crate::Error;
use crate::budget::Budget;
use crate::error::check_limit;
use crate::scene::list::{Item, List, NO_SHAPE};
use crate::workspace::Workspace;

/// The most dashes in one scene, not counting those that fade or lie outside the window.
const MAX_DASHES: usize = 1 << 21;
/// The most points in a scene's outlines: this many, and [`POINTS_EACH`] more for each point that the scene stores.
/// At 12 bytes each, dashes and repeated strokes can then make a small scene take 400 MB.
const MAX_POINTS: usize = 1 << 25;
const POINTS_EACH: usize = 4;
/// The most lines that a picture's outlines are flattened into, in the same way. The CPU keeps about 30 bytes for each.
const MAX_LINES: usize = 1 << 25;
const LINES_EACH: usize = 2;
pub(crate) const LINES_IN_THE_PICTURE: &str = "lines in the picture";
/// The most points in all instances together. They take no memory, but each takes time.
const MAX_INSTANCED_POINTS: usize = 1 << 29;

/// The least and the most work in one task. The unit is a point of a fill.
const TASK_WORK: Range<usize> = 2048..16_384;
/// The work on an item apart from its points, and that on a point of a stroke.
const ITEM_WORK: usize = 12;
const STROKE_WORK: usize = 8;

/// A scene's draws, one for each item, and their edges.
#[derive(Debug, Default)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) struct Outlines {
    pub(crate) draws: Vec<Draw>,
    /// One for each draw.
    pub(crate) loads: Vec<Load>,
    /// In paint order. Each part was made by one task.
    pub(crate) parts: Vec<Edges>,
    /// The shapes that instances draw, each in its own space.
    pub(crate) shapes: Edges,
    /// Every [`flag`] that any of the draws has.
    pub(crate) flags: u32,
    /// At least the most clips and layers that are ever open at once.
    pub(crate) depth: usize,
}

impl Outlines {
    /// Outlines a list whose pushes are all popped. Less work than `serial_work` is done on this thread.
    ///
    /// Give the result back to the workspace afterwards.
    pub(crate) fn new(
        list: &List,
        sight: &Sight,
        serial_work: usize,
        workspace: &Workspace,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("outline").entered();
        let Self { mut draws, mut loads, mut parts, shapes, .. } = workspace.take();
        let dashes = Budget::new("dashes", MAX_DASHES);
        let points = Budget::new("outline points", MAX_POINTS + POINTS_EACH * list.points.len());
        let mut writer = Writer::new(shapes, &points, sight.window);
        let masters: Vec<_> =
            list.shapes.iter().map(|shape| Master::new(list, shape, &mut writer)).collect();
        let shapes = writer.into_edges();

        draws.resize(list.items.len(), Draw::default());
        loads.resize(list.items.len(), Load::default());
        let mut tasks = tasks(list, serial_work, &mut draws, &mut loads);
        parts.resize_with(tasks.len(), Edges::default);
        let run = |(task, edges): (&mut Task<'_>, &mut Edges)| {
            let writer = Writer::new(std::mem::take(edges), &points, sight.window);
            let mut outliner = Outliner::new(list, sight, &masters, &dashes, writer);
            for ((index, draw), load) in (task.first..).zip(&mut *task.draws).zip(&mut *task.loads)
            {
                (*draw, *load) = outliner.outline(index)?;
            }
            *edges = outliner.into_edges();
            Ok::<_, Error>(())
        };
        if tasks.len() == 1 {
            run((&mut tasks[0], &mut parts[0]))?;
        } else {
            // A round-joined stroke costs many times what a fill does, so each task must be free to move.
            (&mut tasks, &mut parts).into_par_iter().with_max_len(1).try_for_each(run)?;
        }
        let mut instanced = 0;
        for instance in parts.iter_mut().flat_map(|part| &mut part.instances) {
            instance.points_before = instanced as u32;
            instanced += instance.points as usize;
            check_limit("points in instances", instanced, MAX_INSTANCED_POINTS)?;
        }
        let depth = list.clip_depth + list.layer_depth;
        if depth > 0 {
            bounds::nest(list, &mut draws)?;
        }
        let flags = parts.iter().fold(0, |flags, part| flags | part.flags);
        Ok(Self { draws, loads, parts, shapes, flags, depth })
    }

    /// A copy of all but the edges.
    #[cfg(feature = "gpu")]
    pub(crate) fn without_edges(&self) -> Self {
        let (draws, loads) = (self.draws.clone(), self.loads.clone());
        Self { draws, loads, parts: Vec::new(), shapes: Edges::default(), ..*self }
    }
}

/// The limit on the lines of one picture of a list.
pub(crate) fn line_limit(list: &List) -> usize {
    MAX_LINES + LINES_EACH * list.points.len()
}

/// A run of items, and where their results go.
struct Task<'a> {
    first: usize,
    draws: &'a mut [Draw],
    loads: &'a mut [Load],
}

/// Cuts the items into runs of about equal work.
fn tasks<'a>(
    list: &List,
    serial_work: usize,
    mut draws: &'a mut [Draw],
    mut loads: &'a mut [Load],
) -> Vec<Task<'a>> {
    let work = |item: &Item| {
        let points = item.path().map_or(0, |path| match &list.paths[path as usize] {
            path if path.shape == NO_SHAPE => path.points.len(),
            _ => 0,
        });
        ITEM_WORK + points * if matches!(item, Item::Stroke { .. }) { STROKE_WORK } else { 1 }
    };
    let threads = rayon::current_num_threads();
    let guess = list.points.len() + ITEM_WORK * list.items.len();
    let share = (guess / (4 * threads)).clamp(TASK_WORK.start, TASK_WORK.end);
    let (mut ends, mut total, mut cut_at) = (Vec::new(), 0_usize, share);
    for (index, item) in list.items.iter().enumerate() {
        if total >= cut_at {
            ends.push(index);
            cut_at = total.saturating_add(share);
        }
        total = total.saturating_add(work(item));
    }
    if total < serial_work {
        ends.clear();
    }
    let mut first = 0;
    let task = |end: usize| Task {
        draws: draws.split_off_mut(..end - first).unwrap_or_default(),
        loads: loads.split_off_mut(..end - first).unwrap_or_default(),
        first: std::mem::replace(&mut first, end),
    };
    ends.into_iter().chain([list.items.len()]).map(task).collect()
}
