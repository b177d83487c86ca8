//! Finds the surfaces that one view of a scene shows, and how much of each.

use std::collections::{BinaryHeap, HashMap};

use kurbo::{Affine, Rect, Vec2};

use super::builder::{Builder, Layer};
use super::extent::{Extent, whole};
use super::lower::lower;
use super::raster::Raster;
use super::sampler::{Edge, Placement};
use super::step::{Op, Step, narrow, peak_pixels};
use crate::error::check_limit;
use crate::scene::brush::ShaderKind;
use crate::scene::nested::{Effect, Tile};
use crate::{Error, MAX_SIDE, Scene};

/// The most surfaces in one window of a picture.
const MAX_SURFACES: usize = 1 << 20;
/// A window whose sides are no longer than this, in pixels, is not cut further.
const MIN_WINDOW: i64 = 32;
/// A filter that needs more than `MAX_REACH_PIXELS` in one step to make a square of `PROBE` pixels is worked out at a
/// lower resolution. That takes a blur with a standard deviation of some 200 pixels, over something as large.
const PROBE: i64 = 256;
const MAX_REACH_PIXELS: u64 = 1 << 22;
/// That limit is lowered, down to this, while not even the smallest window fits.
const MIN_REACH_PIXELS: u64 = 1 << 17;
/// Windows repeat each other's work. A larger step than `MAX_REACH_PIXELS` may have this many times its window's pixels.
const MAX_OVERLAP: u64 = 16;
/// The most `Step::work` in a picture, unless it is so large that the second limit is more. It is about a minute's.
const MAX_WORK: u64 = 1 << 35;
const MAX_WORK_PER_PIXEL: u64 = 1 << 10;
/// A pattern's tile is drawn whole, and shared, up to this many pixels. Of a larger one only what shows is drawn.
const SMALL_TILE_PIXELS: u64 = 1 << 16;
/// Parts of a large tile that lie within one square of this many pixels are drawn together.
const TILE_PART: i64 = 512;
/// How far a kernel reads beyond the texels that a paint covers.
const KERNEL_REACH: i64 = 2;

/// How many pixels a backend lets one window of a picture take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// In one step. The steps of a filter that are alive at one time may hold four times as many.
    pub(crate) step: u64,
    /// In the results of all surfaces.
    pub(crate) results: u64,
}

/// A rectangle of the picture, and the surfaces that it needs.
#[derive(Debug)]
pub(crate) struct Window<'a> {
    pub(crate) extent: Extent,
    pub(crate) root: Drawing<'a>,
    /// Each comes before those that it shows.
    pub(crate) surfaces: Vec<Surface<'a>>,
}

/// A scene to be drawn into a window or a step.
#[derive(Debug)]
pub(crate) struct Drawing<'a> {
    pub(crate) scene: &'a Scene,
    /// From the scene to pixels, counted from the corner of what is drawn.
    pub(crate) view: Affine,
    /// The picture's background lies under it.
    pub(crate) on_background: bool,
    pub(crate) placements: Vec<Placement>,
}

#[derive(Debug)]
pub(crate) struct Surface<'a> {
    /// It shows only surfaces for which this is less.
    pub(crate) nesting: u32,
    /// The last gives its pixels. There are none if nothing of it shows.
    pub(crate) steps: Vec<Step>,
    /// What the steps' `Op::Draw` name.
    pub(crate) drawings: Vec<Drawing<'a>>,
}

impl Surface<'_> {
    pub(crate) fn extent(&self) -> Extent {
        self.steps.last().map_or(Extent::EMPTY, |step| step.extent)
    }
}

/// Cuts a picture into windows whose surfaces fit the budget, and plans one after another. Most pictures are one window.
pub(crate) fn windows(
    scene: &Scene,
    view: Affine,
    size: [u32; 2],
    budget: Budget,
) -> impl Iterator<Item = Result<Window<'_>, Error>> {
    let picture = Extent::of_size(size);
    let (mut waiting, mut reach_pixels) = (vec![picture], MAX_REACH_PIXELS);
    std::iter::from_fn(move || {
        loop {
            let extent = waiting.pop()?;
            let planned =
                Planner { reach_pixels, ..Planner::default() }.window(scene, view, extent);
            let window =
                match planned.and_then(|window| window.check_work(picture).map(|()| window)) {
                    Ok(window) => window,
                    Err(error) => return Some(Err(error)),
                };
            let axis = usize::from(extent.len(1) >= extent.len(0));
            match window.check_memory(budget, extent == picture) {
                Ok(()) => return Some(Ok(window)),
                Err(_) if extent.len(axis) > MIN_WINDOW => {
                    // On a tile's edge, so that the windows' tiles are those of the whole picture.
                    let middle = extent.start[axis] + (extent.len(axis) / 2 + 15) / 16 * 16;
                    waiting.push(extent.along(axis, middle, extent.end[axis]));
                    waiting.push(extent.along(axis, extent.start[axis], middle));
                }
                // The reaches of nested filters add up.
                Err(_) if reach_pixels > MIN_REACH_PIXELS => {
                    reach_pixels /= 2;
                    waiting.push(extent);
                }
                Err(error) => return Some(Err(error)),
            }
        }
    })
}

fn check(what: &'static str, count: u64, limit: u64) -> Result<(), Error> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}

impl Window<'_> {
    pub(crate) fn pixels(&self) -> twinpass_gpu_core::Rect {
        let ([x, y], [width, height]) =
            (self.extent.start.map(|start| start as u32), self.extent.size());
        twinpass_gpu_core::Rect { x, y, width, height }
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.surfaces.iter().flat_map(|surface| &surface.steps)
    }

    fn check_work(&self, picture: Extent) -> Result<(), Error> {
        let work = self.steps().map(Step::work).fold(0, u64::saturating_add);
        check(
            "operations on pixels in filters and patterns",
            work,
            MAX_WORK.max(MAX_WORK_PER_PIXEL * picture.area()),
        )
    }

    fn check_memory(&self, budget: Budget, is_whole: bool) -> Result<(), Error> {
        const PIXELS: &str = "pixels in filters and patterns";

        let worthwhile = if is_whole {
            u64::MAX
        } else {
            MAX_REACH_PIXELS.max(MAX_OVERLAP * self.extent.area())
        };
        for Step { extent, .. } in self.steps() {
            check(PIXELS, extent.area(), budget.step.min(worthwhile))?;
            let side = extent.len(0).max(extent.len(1)) as u64;
            check("pixels along a side of a filter or a pattern", side, MAX_SIDE.into())?;
        }
        let peak = self.surfaces.iter().map(|surface| peak_pixels(&surface.steps)).max();
        check(PIXELS, peak.unwrap_or(0), 4 * budget.step)?;
        check(
            PIXELS,
            self.surfaces.iter().map(|surface| surface.extent().area()).sum(),
            budget.results,
        )
    }
}

/// A surface that some drawing shows, until all that do have been seen.
struct Request<'a> {
    source: Source<'a>,
    /// From user space to the surface's grid.
    to_grid: Affine,
    needed: Extent,
}

enum Source<'a> {
    Effect { effect: &'a Effect, steps: Vec<Step>, on_background: bool },
    Tile { tile: &'a Tile, size: [i64; 2] },
}

#[derive(Default)]
struct Planner<'a> {
    /// The present form of `MAX_REACH_PIXELS`.
    reach_pixels: u64,
    requests: Vec<Request<'a>>,
    /// By the address of its source, and the numbers that tell its grids apart.
    known: HashMap<(usize, [i64; 5]), usize>,
    /// Each request's nesting and index. The outermost is planned first, when nothing can ask more of it.
    queue: BinaryHeap<(u32, usize)>,
}

impl<'a> Planner<'a> {
    fn window(
        mut self,
        scene: &'a Scene,
        view: Affine,
        extent: Extent,
    ) -> Result<Window<'a>, Error> {
        let mut root = self.drawing(scene, view, extent, true);
        // For each request, its index among the surfaces and what lies beyond its edges.
        let (mut surfaces, mut planned) = (Vec::new(), HashMap::new());
        while let Some((nesting, request)) = self.queue.pop() {
            check_limit("filters and patterns", self.requests.len(), MAX_SURFACES)?;
            let (surface, edges) = self.surface(request, nesting);
            planned.insert(request, (surfaces.len(), surface.extent(), edges));
            surfaces.push(surface);
        }
        for drawing in
            surfaces.iter_mut().flat_map(|surface| &mut surface.drawings).chain([&mut root])
        {
            drawing.placements.retain_mut(|placement| {
                let (surface, extent, edges) = planned[&placement.surface];
                let to_texels = placement.to_texels.then_translate(-corner(extent));
                *placement =
                    Placement { surface, to_texels, size: extent.size(), edges, ..*placement };
                !extent.is_empty()
            });
        }
        Ok(Window { extent, root, surfaces })
    }

    /// Requests what `extent` of a view of a scene shows. Placements name requests and their grids until `window` is done.
    fn drawing(
        &mut self,
        scene: &'a Scene,
        view: Affine,
        extent: Extent,
        on_background: bool,
    ) -> Drawing<'a> {
        let (view, mut placements) = (view.then_translate(-corner(extent)), Vec::new());
        let picture = Rect::new(0.0, 0.0, extent.len(0) as f64, extent.len(1) as f64);
        for (shader, area) in scene.nested_areas() {
            // A thin stroke may be widened to a pixel.
            let area = view.transform_rect_bbox(area).inflate(0.5, 0.5).expand().intersect(picture);
            let paint = &scene.paints.shaders[shader as usize];
            let to_pixels = view * paint.to_paint.inverse();
            let Some(raster) = Raster::new(to_pixels).filter(|_| area.area() > 0.0) else {
                continue;
            };
            let (surface, to_texels) = match &paint.kind {
                ShaderKind::Filtered { effect, .. } => {
                    self.effect(effect, raster, to_pixels, area, on_background)
                }
                ShaderKind::Pattern { tile, .. } => self.tile(tile, raster, to_pixels, area),
                _ => continue,
            };
            placements.push(Placement {
                shader,
                surface,
                to_texels,
                size: [0; 2],
                edges: [Edge::Clear; 2],
            });
        }
        Drawing { scene, view, on_background, placements }
    }

    fn request(
        &mut self,
        key: (usize, [i64; 5]),
        nesting: u32,
        new: impl FnOnce() -> (Source<'a>, Affine),
    ) -> usize {
        *self.known.entry(key).or_insert_with(|| {
            let (source, to_grid) = new();
            self.queue.push((nesting, self.requests.len()));
            self.requests.push(Request { source, to_grid, needed: Extent::EMPTY });
            self.requests.len() - 1
        })
    }

    /// Returns the request, and the transform from the drawing's pixels to its grid.
    fn effect(
        &mut self,
        effect: &'a Effect,
        raster: Raster,
        to_pixels: Affine,
        area: Rect,
        on_background: bool,
    ) -> (usize, Affine) {
        let (on_background, reach_pixels) =
            (on_background && effect.on_background, self.reach_pixels);
        // Grids that differ only by rounding are one. A backdrop is asked for by each later one that overlaps it.
        let [across, down] = raster.scale.map(|scale| (scale as f32).to_bits().into());
        let [x, y] = raster.shift.map(|shift| whole(shift * 256.0) % 256);
        let key = (std::ptr::from_ref(effect).addr(), [across, down, x, y, on_background.into()]);
        let index = self.request(key, effect.nesting, || {
            let (steps, raster) = affordable_steps(effect, raster, reach_pixels);
            (Source::Effect { effect, steps, on_background }, raster.to_affine())
        });
        let request = &mut self.requests[index];
        let to_grid = request.to_grid * to_pixels.inverse();
        let centres = to_grid.transform_rect_bbox(area.inflate(-0.5, -0.5));
        request.needed = request.needed.union(Extent::covering(centres.inflate(0.5, 0.5)));
        (index, to_grid)
    }

    fn tile(
        &mut self,
        tile: &'a Tile,
        raster: Raster,
        to_pixels: Affine,
        area: Rect,
    ) -> (usize, Affine) {
        let sides = [tile.rect.width(), tile.rect.height()];
        let size = [0, 1].map(|axis| whole(sides[axis] * raster.scale[axis]).max(1));
        let user_to_grid =
            Affine::scale_non_uniform(size[0] as f64 / sides[0], size[1] as f64 / sides[1])
                .pre_translate(-tile.rect.origin().to_vec2());
        let to_grid = user_to_grid * to_pixels.inverse();
        let reach = [KERNEL_REACH; 2];
        let mut needed = Extent::covering(to_grid.transform_rect_bbox(area)).grown(reach, reach);
        let tiles = [0, 1].map(|axis| -needed.start[axis].div_euclid(size[axis]) * size[axis]);
        needed = needed.shifted(tiles);
        let all = Extent { start: [0; 2], end: size };
        if all.area() <= SMALL_TILE_PIXELS {
            needed = all;
        }
        let [x, y] = [0, 1].map(|axis| {
            if needed.len(axis) < size[axis] { needed.start[axis] / TILE_PART } else { -1 }
        });
        let key = (std::ptr::from_ref(tile).addr(), [size[0], size[1], x, y, 0]);
        let index = self.request(key, tile.nesting, || (Source::Tile { tile, size }, user_to_grid));
        self.requests[index].needed = self.requests[index].needed.union(needed);
        (index, to_grid.then_translate(Vec2::new(tiles[0] as f64, tiles[1] as f64)))
    }

    fn surface(&mut self, request: usize, nesting: u32) -> (Surface<'a>, [Edge; 2]) {
        let Request { source, to_grid, needed } = &mut self.requests[request];
        let (mut needed, mut edges) = (*needed, [Edge::Clear; 2]);
        // For each drawing that the steps name: its scene, its view, and whether it lies on the background.
        let (mut steps, scenes): (_, Vec<_>) = match source {
            Source::Effect { effect, steps, on_background } => {
                let effect: &'a Effect = effect;
                let content = (&effect.content, *to_grid * effect.to_user, *on_background);
                let images = effect.images.iter().map(|image| (image, *to_grid, false));
                (std::mem::take(steps), [content].into_iter().chain(images).collect())
            }
            &mut Source::Tile { tile, size } => {
                for axis in 0..2 {
                    edges[axis] = Edge::Pad;
                    if needed.len(axis) >= size[axis] {
                        (needed, edges[axis]) = (needed.along(axis, 0, size[axis]), Edge::Repeat);
                    }
                }
                (tile_steps(size, needed), vec![(&tile.content, *to_grid, false)])
            }
        };
        narrow(&mut steps, needed);
        let mut drawings = Vec::new();
        for step in steps.iter_mut().filter(|step| !step.extent.is_empty()) {
            if let Op::Draw(index) = &mut step.op {
                let (scene, view, on_background) = scenes[std::mem::replace(index, drawings.len())];
                drawings.push(self.drawing(scene, view, step.extent, on_background));
            }
        }
        if steps.last().is_some_and(|last| last.extent.is_empty()) {
            steps.clear();
        }
        (Surface { nesting, steps, drawings }, edges)
    }
}

fn corner(extent: Extent) -> Vec2 {
    Vec2::new(extent.start[0] as f64, extent.start[1] as f64)
}

/// An effect's steps on `raster`, or on a coarser grid if it reaches so far that no window would be small enough.
fn affordable_steps(effect: &Effect, mut raster: Raster, reach_pixels: u64) -> (Vec<Step>, Raster) {
    loop {
        let steps = lower(&effect.filter, &effect.boxes, effect.is_backdrop, raster);
        let fits = |steps: &[Step]| {
            let fits = |extent: Extent| {
                extent.area() <= reach_pixels
                    && extent.len(0).max(extent.len(1)) <= i64::from(MAX_SIDE / 2)
            };
            steps.iter().all(|step| fits(step.extent))
        };
        let Some(last) = steps.last().filter(|_| !fits(&steps)) else { return (steps, raster) };
        let start =
            [0, 1].map(|axis| last.extent.start[axis] + (last.extent.len(axis) - PROBE) / 2);
        let mut probed = steps.clone();
        narrow(&mut probed, Extent { start, end: start.map(|start| start + PROBE) });
        if fits(&probed) {
            return (steps, raster);
        }
        raster.scale = raster.scale.map(|scale| scale / 2.0);
    }
}

/// Draws `needed` of a repeating tile, which starts in the first copy of it and is no larger than one.
fn tile_steps(size: [i64; 2], needed: Extent) -> Vec<Step> {
    let (mut builder, mut result) = (Builder::default(), Layer::NOTHING);
    for shift in [[0, 0], [size[0], 0], [0, size[1]], size] {
        let part = needed
            .shifted(shift.map(|shift| -shift))
            .intersect(Extent { start: [0; 2], end: size });
        let part = builder.add(Op::Draw(0), &[], part, false, false).shifted(shift);
        result = builder.over(part, result);
    }
    builder.finish(result)
}
