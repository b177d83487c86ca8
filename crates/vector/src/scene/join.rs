//! Joins scenes: one that is drawn many times, or the parts of a large one that were recorded at the same time.

use std::ops::Range;
use std::sync::{Arc, Weak};

use kurbo::Affine;
use rayon::prelude::*;

use super::Scene;
use super::list::{Item, List, NO_SHAPE, Paint, Path, Shape, StrokeStyle};
use super::path::stretch;
use crate::Error;
use crate::error::{check_finite, check_limit};
use crate::id_map::IdMap;

/// The fewest elements that one task copies.
const TASK_ELEMENTS: usize = 4096;

/// The lists that have been appended, by their address.
pub(super) type KnownScenes = IdMap<u64, Appended>;

/// Where the part of an appended list that all its copies share begins.
#[derive(Clone, Debug)]
pub(super) struct Appended {
    /// Keeps the address from being used again. A list that is edited gets another.
    _list: Weak<List>,
    point: u32,
    style: u32,
    shape: u32,
    /// From the second copy on: the first of a run of shapes, one for each of the list's paths.
    instanced: Option<u32>,
}

impl Scene {
    /// Draws another scene under `transform`. It must have popped all that it pushed.
    ///
    /// However often one unchanged scene is appended, its points are stored once, and its fills and clips are instances,
    /// as those of a [`SharedPath`](crate::SharedPath) are. It is not isolated: its layers blend with what lies under it.
    ///
    /// ```
    /// use twinpass_vector::Scene;
    /// use twinpass_vector::kurbo::{Affine, Circle};
    /// use twinpass_vector::peniko::{Color, Fill};
    ///
    /// let (mut icon, mut page) = (Scene::new(), Scene::new());
    /// icon.fill(Fill::NonZero, Affine::IDENTITY, Color::BLACK, None, &Circle::new((8.0, 8.0), 6.0))?;
    /// for row in 0..100 {
    ///     page.append(&icon, Affine::translate((0.0, f64::from(row) * 20.0)))?;
    /// }
    /// # Ok::<(), twinpass_vector::Error>(())
    /// ```
    pub fn append(&mut self, other: &Scene, transform: Affine) -> Result<(), Error> {
        other.check_closed()?;
        self.check_item(transform)?;
        let source = other.list.share();
        for path in &source.paths {
            let placed = transform * source.transforms[path.transform as usize];
            check_finite("a transform's coefficient", placed.as_coeffs())?;
            check_finite("a transformed coordinate", [f64::from(path.reach) * stretch(placed)])?;
        }
        // As in `fill` and `stroke`, what is flattened has no area to paint.
        if check_finite("", transform.inverse().as_coeffs()).is_err() {
            return Ok(());
        }
        let key = Arc::as_ptr(&source).addr() as u64;
        let is_new = !self.known_scenes.contains_key(&key);
        self.make_room(&[&source], is_new)?;
        let first_shader = self.paints.shaders.len() as u32;
        self.paints.append(&other.paints, transform)?;

        let list = self.list.edit();
        let shared = self.known_scenes.entry(key).or_insert_with(|| list.add_shared(&source));
        if !is_new && shared.instanced.is_none() {
            shared.instanced = Some(list.shapes.len() as u32);
            let first = list.shapes.len();
            list.shapes.resize(first + source.paths.len(), Shape { points: 0..0, plain: false });
            for item in &source.items {
                if let Item::Fill { path, .. } | Item::PushClip { path, .. } = *item
                    && let Path { points, shape: NO_SHAPE, .. } = &source.paths[path as usize]
                {
                    list.shapes[first + path as usize].points = shifted(points, shared.point);
                }
            }
        }
        let (first_path, first_transform) = (list.paths.len() as u32, list.transforms.len() as u32);
        list.transforms.extend(source.transforms.iter().map(|&inner| transform * inner));
        list.paths.extend((0..).zip(&source.paths).map(|(index, path)| {
            let mut path = moved_path(path, shared.point, first_transform, shared.shape);
            if let (NO_SHAPE, Some(first)) = (path.shape, shared.instanced) {
                path.shape = first + index;
            }
            path
        }));
        let items = source.items.iter();
        list.items.extend(items.map(|&item| moved(item, first_path, shared.style, first_shader)));
        Ok(())
    }

    /// Calls `record` for each of `parts` on rayon's pool, and adds what they draw in their order.
    ///
    /// The picture is that of a loop over `parts`. Each part must pop all that it pushes, and leave
    /// antialiasing and supersampling as it found them. This pays from about 10,000 path elements on.
    ///
    /// ```
    /// use twinpass_vector::Scene;
    /// use twinpass_vector::kurbo::{Affine, Circle};
    /// use twinpass_vector::peniko::{Color, Fill};
    ///
    /// let dots: Vec<_> = (0..5000).map(|n| Circle::new((f64::from(n), 8.0), 0.4)).collect();
    /// let mut scene = Scene::new();
    /// scene.par_extend(&dots, |scene, dot| {
    ///     scene.fill(Fill::NonZero, Affine::IDENTITY, Color::BLACK, None, dot)
    /// })?;
    /// # Ok::<(), twinpass_vector::Error>(())
    /// ```
    pub fn par_extend<T: Sync>(
        &mut self,
        parts: &[T],
        record: impl Fn(&mut Scene, &T) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let runs = parts.par_chunks(parts.len().div_ceil(4 * rayon::current_num_threads()).max(1));
        let (mut scenes, settings) = (self.workspace.take_each::<Scene>(runs.len()), self.settings);
        rayon::scope(|_| {
            (runs, &mut scenes).into_par_iter().try_for_each(|(run, scene)| {
                scene.clear();
                scene.settings = settings;
                run.iter()
                    .try_for_each(|part| record(scene, part).and_then(|()| scene.check_closed()))
            })?;
            self.append_all(&scenes)
        })?;
        self.workspace.keep(scenes);
        Ok(())
    }

    /// Checks the limits that adding these lists could break, and notes how deep they nest.
    fn make_room(&mut self, others: &[&List], with_points: bool) -> Result<(), Error> {
        let list = self.list.edit();
        let total = |count: fn(&List) -> usize| {
            count(list) + others.iter().map(|other| count(other)).sum::<usize>()
        };
        let deepest =
            |depth: fn(&List) -> usize| others.iter().map(|other| depth(other)).max().unwrap_or(0);
        let layer_depth = self.open_layers + deepest(|list| list.layer_depth);
        let clip_depth = self.open.len() - self.open_layers + deepest(|list| list.clip_depth);
        let items = total(|list| list.items.len()) + self.open.len();
        check_limit("fills, strokes, clips and layers", items, Self::MAX_ITEMS)?;
        check_limit("nested layers", layer_depth, Self::MAX_LAYER_DEPTH)?;
        if with_points {
            check_limit("path points", total(|list| list.points.len()), Self::MAX_POINTS)?;
            check_limit("dash lengths", total(|list| list.dashes.len()), Self::MAX_POINTS)?;
        }
        list.layer_depth = list.layer_depth.max(layer_depth);
        list.clip_depth = list.clip_depth.max(clip_depth);
        Ok(())
    }

    fn append_all(&mut self, scenes: &[Scene]) -> Result<(), Error> {
        let lists: Vec<_> = scenes.iter().map(|scene| scene.list.share()).collect();
        let lists = &lists.iter().map(Arc::as_ref).collect::<Vec<_>>()[..];
        self.make_room(lists, true)?;
        let mut shader = Vec::with_capacity(scenes.len());
        for scene in scenes {
            shader.push(self.paints.shaders.len() as u32);
            self.paints.append(&scene.paints, Affine::IDENTITY)?;
        }
        let list = self.list.edit();
        let firsts =
            |count: fn(&List) -> usize| starts(count(list), lists.iter().map(|list| count(list)));
        let (point, dash) = (firsts(|list| list.points.len()), firsts(|list| list.dashes.len()));
        let (path, style) = (firsts(|list| list.paths.len()), firsts(|list| list.strokes.len()));
        let (transform, shape) =
            (firsts(|list| list.transforms.len()), firsts(|list| list.shapes.len()));

        let List { items, paths, points, tags, transforms, strokes, dashes, shapes, .. } = list;
        let move_item = |at: usize, item: &Item| moved(*item, path[at], style[at], shader[at]);
        let move_path =
            |at: usize, path: &Path| moved_path(path, point[at], transform[at], shape[at]);
        rayon::scope(|scope| {
            scope.spawn(|_| append(items, lists, |list| &list.items, move_item));
            scope.spawn(|_| append(paths, lists, |list| &list.paths, move_path));
            scope.spawn(|_| {
                append(strokes, lists, |list| &list.strokes, |at, old| moved_style(old, dash[at]));
                append(shapes, lists, |list| &list.shapes, |at, old| moved_shape(old, point[at]));
                append(transforms, lists, |list| &list.transforms, |_, &transform| transform);
            });
            scope.spawn(|_| {
                for list in lists {
                    tags.extend_from_slice(&list.tags);
                    dashes.extend_from_slice(&list.dashes);
                }
            });
            append(points, lists, |list| &list.points, |_, &point| point);
        });
        Ok(())
    }
}

impl List {
    /// Copies what all copies of another list share.
    fn add_shared(&mut self, other: &Arc<List>) -> Appended {
        let [point, dash, style, shape] =
            [self.points.len(), self.dashes.len(), self.strokes.len(), self.shapes.len()]
                .map(|len| len as u32);
        self.points.extend_from_slice(&other.points);
        self.tags.extend_from_slice(&other.tags);
        self.dashes.extend_from_slice(&other.dashes);
        self.strokes.extend(other.strokes.iter().map(|style| moved_style(style, dash)));
        self.shapes.extend(other.shapes.iter().map(|shape| moved_shape(shape, point)));
        Appended { _list: Arc::downgrade(other), point, style, shape, instanced: None }
    }
}

/// Where each of several lists starts if they follow `first` elements, and where the last ends.
fn starts(first: usize, lens: impl Iterator<Item = usize>) -> Vec<u32> {
    let ends = lens.scan(first, |end, len| {
        *end += len;
        Some(*end)
    });
    [first].into_iter().chain(ends).map(|start| start as u32).collect()
}

/// Appends one list of every scene to `target`. `moved` also gets the index of an element's scene.
fn append<T: Send + Sync>(
    target: &mut Vec<T>,
    scenes: &[&List],
    list: fn(&List) -> &Vec<T>,
    moved: impl Fn(usize, &T) -> T + Sync,
) {
    let starts = starts(0, scenes.iter().map(|scene| list(scene).len()));
    let total = starts[scenes.len()] as usize;
    if total < 4 * TASK_ELEMENTS || rayon::current_num_threads() < 4 {
        for (at, scene) in scenes.iter().enumerate() {
            target.extend(list(scene).iter().map(|element| moved(at, element)));
        }
        return;
    }
    // Only an indexed iterator fills a vector in place, so each task finds its scene from the index.
    let elements = (0..total).into_par_iter().with_min_len(TASK_ELEMENTS).map_init(
        || (0, 0, &[][..]),
        |(at, start, source): &mut (usize, usize, &[T]), index| {
            if index.wrapping_sub(*start) >= source.len() {
                *at = starts.partition_point(|&start| start as usize <= index) - 1;
                (*start, *source) = (starts[*at] as usize, list(scenes[*at]));
            }
            moved(*at, &source[index - *start])
        },
    );
    target.par_extend(elements);
}

fn shifted(range: &Range<u32>, by: u32) -> Range<u32> {
    range.start + by..range.end + by
}

fn moved_path(path: &Path, first_point: u32, first_transform: u32, first_shape: u32) -> Path {
    Path {
        points: shifted(&path.points, first_point),
        reach: path.reach,
        transform: path.transform + first_transform,
        // `NO_SHAPE` stays as it is.
        shape: path.shape.saturating_add(first_shape),
    }
}

fn moved_style(style: &StrokeStyle, first_dash: u32) -> StrokeStyle {
    StrokeStyle { dashes: shifted(&style.dashes, first_dash), ..*style }
}

fn moved_shape(shape: &Shape, first_point: u32) -> Shape {
    Shape { points: shifted(&shape.points, first_point), ..*shape }
}

/// An item whose indices count from these firsts.
fn moved(mut item: Item, first_path: u32, first_style: u32, first_shader: u32) -> Item {
    if let Item::Fill { path, .. } | Item::Stroke { path, .. } | Item::PushClip { path, .. } =
        &mut item
    {
        *path += first_path;
    }
    if let Item::Stroke { style, .. } = &mut item {
        *style += first_style;
    }
    if let Item::Fill { paint: Paint::Shader(shader), .. }
    | Item::Stroke { paint: Paint::Shader(shader), .. } = &mut item
    {
        *shader += first_shader;
    }
    item
}
