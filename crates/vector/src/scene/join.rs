//! Joins scenes, so that the parts of a large one can be recorded at the same time.

use std::ops::Range;

use rayon::prelude::*;

use super::Scene;
use super::list::{Item, Paint, Path, StrokeStyle};
use crate::Error;
use crate::error::check_limit;

/// The fewest elements that one task copies.
const TASK_ELEMENTS: usize = 4096;

impl Scene {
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
        let (mut scenes, settings) =
            (self.spare_scenes.take(runs.len()), (self.aliased, self.supersampled));
        rayon::scope(|_| {
            (runs, &mut scenes).into_par_iter().try_for_each(|(run, scene)| {
                scene.clear();
                (scene.aliased, scene.supersampled) = settings;
                run.iter()
                    .try_for_each(|part| record(scene, part).and_then(|()| scene.check_closed()))
            })?;
            self.append_all(&scenes)
        })?;
        self.spare_scenes.keep(scenes);
        Ok(())
    }

    fn append_all(&mut self, scenes: &[Scene]) -> Result<(), Error> {
        let total =
            |count: fn(&Scene) -> usize| count(self) + scenes.iter().map(count).sum::<usize>();
        let deepest = |depth: fn(&Scene) -> usize| scenes.iter().map(depth).max().unwrap_or(0);
        let layer_depth = self.open_layers + deepest(|scene| scene.layer_depth);
        let clip_depth = self.open.len() - self.open_layers + deepest(|scene| scene.clip_depth);
        check_limit(
            "fills, strokes, clips and layers",
            total(|scene| scene.items.len() + scene.open.len()),
            Self::MAX_ITEMS,
        )?;
        check_limit("path points", total(|scene| scene.points.len()), Self::MAX_POINTS)?;
        check_limit("dash lengths", total(|scene| scene.dashes.len()), Self::MAX_POINTS)?;
        check_limit("nested layers", layer_depth, Self::MAX_LAYER_DEPTH)?;
        let firsts = |count: fn(&Scene) -> usize| starts(count(self), scenes.iter().map(count));
        let (point, dash) =
            (firsts(|scene| scene.points.len()), firsts(|scene| scene.dashes.len()));
        let (path, style) =
            (firsts(|scene| scene.paths.len()), firsts(|scene| scene.strokes.len()));
        let transform = firsts(|scene| scene.transforms.len());
        let shader = firsts(|scene| scene.paints.shaders.len());
        scenes.iter().try_for_each(|scene| self.paints.append(&scene.paints))?;
        self.layer_depth = self.layer_depth.max(layer_depth);
        self.clip_depth = self.clip_depth.max(clip_depth);

        let Self { items, paths, points, tags, transforms, strokes, dashes, .. } = self;
        let shifted = |range: &Range<u32>, by: u32| range.start + by..range.end + by;
        let move_item = |at: usize, item: &Item| moved(*item, path[at], style[at], shader[at]);
        let move_path = |at: usize, path: &Path| Path {
            points: shifted(&path.points, point[at]),
            transform: path.transform + transform[at],
            ..*path
        };
        let move_style = |at: usize, style: &StrokeStyle| StrokeStyle {
            dashes: shifted(&style.dashes, dash[at]),
            ..*style
        };
        rayon::scope(|scope| {
            scope.spawn(|_| append(items, scenes, |scene| &scene.items, move_item));
            scope.spawn(|_| append(paths, scenes, |scene| &scene.paths, move_path));
            scope.spawn(|_| {
                append(strokes, scenes, |scene| &scene.strokes, move_style);
                append(transforms, scenes, |scene| &scene.transforms, |_, &transform| transform);
            });
            scope.spawn(|_| {
                for scene in scenes {
                    tags.extend_from_slice(&scene.tags);
                    dashes.extend_from_slice(&scene.dashes);
                }
            });
            append(points, scenes, |scene| &scene.points, |_, &point| point);
        });
        Ok(())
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
    scenes: &[Scene],
    list: fn(&Scene) -> &Vec<T>,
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
                (*start, *source) = (starts[*at] as usize, list(&scenes[*at]));
            }
            moved(*at, &source[index - *start])
        },
    );
    target.par_extend(elements);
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
