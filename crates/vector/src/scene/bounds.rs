//! Where a scene's items can paint, before any view is known.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use kurbo::{Affine, Cap, Join, Rect};

use super::Scene;
use super::list::{Item, List, NO_SHAPE, Paint, Path, StrokeStyle};
use crate::Error;

const EVERYWHERE: Rect = Rect::new(f64::MIN, f64::MIN, f64::MAX, f64::MAX);
/// The box of a path with more points than this is kept, since instances share them.
const MANY_POINTS: usize = 64;

/// Boxes that hold the items of a list under a transform. They may be larger than they need be.
struct Boxes<'a> {
    list: &'a List,
    transform: Affine,
    /// By the first point.
    known: HashMap<u32, Rect>,
}

impl<'a> Boxes<'a> {
    fn new(list: &'a List, transform: Affine) -> Self {
        Self { list, transform, known: HashMap::new() }
    }

    /// Has no area if the item covers nothing.
    fn of(&mut self, item: Item) -> Rect {
        let Some(path) = item.path() else { return EVERYWHERE };
        let path = &self.list.paths[path as usize];
        let (points, _) = self.list.points_of(&path.points);
        let Some(&first) = points.first() else { return Rect::ZERO };
        let hull = || {
            points.iter().fold(Rect::from_points(first, first), |hull, &point| hull.union_pt(point))
        };
        let hull = if points.len() > MANY_POINTS {
            *self.known.entry(path.points.start).or_insert_with(hull)
        } else {
            hull()
        };
        let reach = match item {
            Item::Stroke { style, .. } => reach(&self.list.strokes[style as usize]),
            _ => 0.0,
        };
        let transform = self.transform * self.list.transforms[path.transform as usize];
        transform.transform_rect_bbox(hull.inflate(reach, reach))
    }

    /// Calls `visit` with each fill and stroke whose paint is `wanted`, and its box within its clips, if that has area.
    fn visit(&mut self, wanted: impl Fn(Paint) -> bool, mut visit: impl FnMut(Paint, Rect)) {
        let (mut clip, mut outer_clips) = (EVERYWHERE, Vec::new());
        for &item in &self.list.items {
            match item {
                Item::Fill { paint, .. } | Item::Stroke { paint, .. } if wanted(paint) => {
                    let area = self.of(item).intersect(clip);
                    if !area.is_zero_area() {
                        visit(paint, area);
                    }
                }
                Item::PushClip { .. } => {
                    outer_clips.push(clip);
                    clip = clip.intersect(self.of(item));
                }
                Item::PopClip => clip = outer_clips.pop().unwrap_or(EVERYWHERE),
                _ => {}
            }
        }
    }
}

/// How far a stroke reaches from its path.
fn reach(style: &StrokeStyle) -> f64 {
    let square = [style.start_cap, style.end_cap].contains(&Cap::Square);
    let join = if style.join == Join::Miter { style.miter_limit } else { 1.0 };
    style.half_width * join.max(if square { std::f64::consts::SQRT_2 } else { 1.0 })
}

impl Scene {
    /// A box that holds all that the scene paints under `transform`. It has no area if that is nothing.
    pub(super) fn bounds(&self, transform: Affine) -> Rect {
        let mut bounds: Option<Rect> = None;
        let grow = |_, area: Rect| bounds = Some(bounds.map_or(area, |bounds| bounds.union(area)));
        Boxes::new(&self.list.share(), transform).visit(|_| true, grow);
        bounds.unwrap_or_default()
    }

    /// Each shader that shows a nested scene, and a box that holds all that it paints.
    pub(crate) fn nested_areas(&self) -> BTreeMap<u32, Rect> {
        let mut areas = BTreeMap::new();
        if self.paints.nesting > 0 {
            let nested = |paint| matches!(paint, Paint::Shader(at) if self.paints.shaders[at as usize].kind.nesting() > 0);
            Boxes::new(&self.list.share(), Affine::IDENTITY).visit(nested, |paint, area| {
                if let Paint::Shader(shader) = paint {
                    areas
                        .entry(shader)
                        .and_modify(|all: &mut Rect| *all = all.union(area))
                        .or_insert(area);
                }
            });
        }
        areas
    }

    /// A closed scene of what the innermost open layer holds so far, as far as it shows in `area`.
    pub(super) fn innermost_layer(&mut self, area: Rect) -> Result<Scene, Error> {
        let list = &*self.list.edit();
        let mut closed = 0;
        let start = list.items.iter().rposition(|item| {
            closed += i64::from(matches!(item, Item::PopLayer(_)))
                - i64::from(matches!(item, Item::PushLayer));
            closed < 0
        });
        let (mut boxes, mut copy) = (Boxes::new(list, Affine::IDENTITY), Scene::new());
        let (to, paints) = (copy.list.edit(), &mut copy.paints);
        (to.layer_depth, to.clip_depth) = (list.layer_depth, list.clip_depth);
        // The clips that are open in the copy, and those within one that lies outside the area.
        let (mut open, mut hidden) = (0, 0);
        let mut copied = HashMap::new();
        for &(mut item) in &list.items[start.map_or(0, |push| push + 1)..] {
            let change = i32::from(matches!(item, Item::PushClip { .. }))
                - i32::from(matches!(item, Item::PopClip));
            if hidden > 0 || !boxes.of(item).overlaps(area) {
                hidden += change;
                continue;
            }
            open += change;
            if let Item::Fill { paint: Paint::Shader(shader), .. }
            | Item::Stroke { paint: Paint::Shader(shader), .. } = &mut item
            {
                *shader = paints.copy_shader(&self.paints, *shader)?;
            }
            to.copy_item(list, item, &mut copied);
        }
        to.items.extend((0..open).map(|_| Item::PopClip));
        Ok(copy)
    }
}

impl List {
    /// Adds an item of another list. `copied` holds the points that are here already, by those of `from`.
    fn copy_item(
        &mut self,
        from: &List,
        mut item: Item,
        copied: &mut HashMap<Range<u32>, Range<u32>>,
    ) {
        if let Item::Fill { path, .. } | Item::Stroke { path, .. } | Item::PushClip { path, .. } =
            &mut item
        {
            let old = &from.paths[std::mem::replace(path, self.paths.len() as u32) as usize];
            let points = copied.entry(old.points.clone()).or_insert_with(|| {
                let (start, (points, tags)) =
                    (self.points.len() as u32, from.points_of(&old.points));
                self.points.extend(points);
                self.tags.extend(tags);
                start..self.points.len() as u32
            });
            let transform = self.transforms.len() as u32;
            self.transforms.push(from.transforms[old.transform as usize]);
            self.paths.push(Path { points: points.clone(), transform, shape: NO_SHAPE, ..*old });
        }
        if let Item::Stroke { style, .. } = &mut item {
            let old = &from.strokes[std::mem::replace(style, self.strokes.len() as u32) as usize];
            let start = self.dashes.len() as u32;
            self.dashes.extend(from.dashes_of(old));
            self.strokes.push(StrokeStyle { dashes: start..self.dashes.len() as u32, ..*old });
        }
        self.items.push(item);
    }
}
