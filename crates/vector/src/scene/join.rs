//! Joins scenes, so that the parts of a large one can be recorded at the same time.

use rayon::prelude::*;

use super::Scene;
use super::list::{Item, Paint, Path, StrokeStyle};
use crate::Error;
use crate::error::check_limit;

impl Scene {
    /// Calls `record` for each of `parts` on rayon's pool, and adds what they draw in their order.
    ///
    /// The picture is that of a loop over `parts`. Each part must pop all that it pushes, and leave
    /// antialiasing as it found it. This pays from about 10,000 path elements on.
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
        let (mut scenes, aliased) = (self.spare_scenes.take(runs.len()), self.aliased);
        rayon::scope(|_| {
            (runs, &mut scenes).into_par_iter().try_for_each(|(run, scene)| {
                scene.clear();
                scene.aliased = aliased;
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
        let mut first_shader = self.paints.shaders.len() as u32;
        scenes.iter().try_for_each(|scene| self.paints.append(&scene.paints))?;
        self.layer_depth = self.layer_depth.max(layer_depth);
        self.clip_depth = self.clip_depth.max(clip_depth);

        let Self { items, paths, points, tags, transforms, strokes, dashes, .. } = self;
        let (mut first_path, mut first_style) = (paths.len() as u32, strokes.len() as u32);
        let join_points =
            || scenes.iter().for_each(|scene| points.extend_from_slice(&scene.points));
        let join_items = || {
            for scene in scenes {
                items.extend(
                    scene
                        .items
                        .iter()
                        .map(|&item| moved(item, first_path, first_style, first_shader)),
                );
                first_path += scene.paths.len() as u32;
                first_style += scene.strokes.len() as u32;
                first_shader += scene.paints.shaders.len() as u32;
            }
        };
        let join_the_rest = || {
            for scene in scenes {
                let (point, transform, dash) =
                    (tags.len() as u32, transforms.len() as u32, dashes.len() as u32);
                paths.extend(scene.paths.iter().map(|path| Path {
                    points: path.points.start + point..path.points.end + point,
                    transform: path.transform + transform,
                    ..*path
                }));
                strokes.extend(scene.strokes.iter().map(|style| StrokeStyle {
                    dashes: style.dashes.start + dash..style.dashes.end + dash,
                    ..*style
                }));
                tags.extend_from_slice(&scene.tags);
                transforms.extend_from_slice(&scene.transforms);
                dashes.extend_from_slice(&scene.dashes);
            }
        };
        rayon::join(join_points, || rayon::join(join_items, join_the_rest));
        Ok(())
    }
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
