//! Finds opaque fills that abut, and groups them so that nothing shows between them.
//!
//! Two shapes that each cover half of a pixel leave a quarter of it to the background, because `over` takes their
//! coverages to be independent. In a layer of their own, it can take them to be disjoint instead.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::ops::Range;

use kurbo::{Point, Vec2};
use peniko::BlendMode;

use super::Scene;
use super::list::{Item, Layer, LayerSource, List, Paint, Sampling, tag};

/// Corners are the same if they round to the same multiple of this, in scene units, and directions if they round to the
/// same of so many. Files give about two decimals.
const CORNER_STEP: f64 = 1.0 / 32.0;
const DIRECTIONS: f64 = 128.0;
/// The most corners that are remembered at once, which bounds the memory. A larger mesh is closed in parts.
const MAX_CORNERS: usize = 1 << 22;

/// A corner, the direction of an edge from it, and whether the shape lies to that edge's left.
type Ray = ([i64; 2], u8, bool);

impl Scene {
    /// Keeps the background from showing between the opaque shapes drawn so far that abut, as in a mesh or a map.
    ///
    /// Shapes abut if two of their edges leave one corner together, with a shape on each side. They must be solid fills,
    /// with nothing but others of the kind and clips between them. Their shared edges then get the exact mix of their
    /// colours. The scene's unit should be about a pixel or less. It takes time for each corner, so call it once, on a
    /// finished scene.
    ///
    /// ```
    /// use twinpass_vector::kurbo::{Affine, Rect};
    /// use twinpass_vector::peniko::{Color, Fill};
    /// use twinpass_vector::{Options, PlaneMut, Scene, render};
    ///
    /// let mut scene = Scene::new();
    /// for half in [Rect::new(0.0, 0.0, 0.5, 1.0), Rect::new(0.5, 0.0, 1.0, 1.0)] {
    ///     scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &half)?;
    /// }
    /// scene.close_seams();
    /// let mut pixel = [[0; 4]];
    /// render(&scene, PlaneMut::new(&mut pixel, 1, 1)?, &Options::default())?;
    /// assert_eq!(pixel, [[255; 4]]);
    /// # Ok::<(), twinpass_vector::Error>(())
    /// ```
    pub fn close_seams(&mut self) {
        let _span = tracing::info_span!("close seams").entered();
        let list = self.list.edit();
        let (spans, abutting) = meshes(list);
        let mut spans = spans.into_iter().filter_map(|span| balanced(&list.items, span)).peekable();
        let room = Self::MAX_ITEMS - self.open.len() - list.items.len();
        if spans.peek().is_none() || list.layer_depth == Self::MAX_LAYER_DEPTH {
            return;
        }
        let layer = Layer { blend: BlendMode::default(), opacity: 1.0, source: LayerSource::Color };
        let (mut items, mut done) = (Vec::with_capacity(list.items.len() + 2), 0);
        for span in spans.take(room / 2) {
            if span.start < done {
                continue;
            }
            items.extend_from_slice(&list.items[done..span.start]);
            items.push(Item::PushLayer);
            for index in span.clone() {
                items.push(list.items[index]);
                if let Some(Item::Fill { disjoint, .. }) = items.last_mut() {
                    *disjoint = abutting[index];
                }
            }
            items.push(Item::PopLayer(layer));
            done = span.end;
        }
        items.extend_from_slice(&list.items[done..]);
        list.items = items;
        list.layer_depth += 1;
    }
}

/// The path of a fill that can be part of a mesh.
fn face(item: &Item) -> Option<u32> {
    match *item {
        Item::Fill {
            path,
            paint: Paint::Solid(_),
            opaque: true,
            disjoint: false,
            sampling,
            ..
        } => (sampling != Sampling::Aliased).then_some(path),
        _ => None,
    }
}

/// The runs of items from the first to the last of the fills that edges link, in order, and which items have such an edge.
fn meshes(list: &List) -> (Vec<Range<usize>>, Vec<bool>) {
    let (mut spans, mut abutting) = (Vec::<Range<usize>>::new(), vec![false; list.items.len()]);
    let may_join =
        |item: &Item| face(item).is_some() || matches!(item, Item::PushClip { .. } | Item::PopClip);
    let (mut start, mut rays) = (0, Vec::new());
    for run in list.items.split(|item| !may_join(item)) {
        let faces = (start..).zip(run).filter_map(|(index, item)| Some((index, face(item)?)));
        start += run.len() + 1;
        if faces.clone().nth(1).is_none() {
            continue;
        }
        let mut open = HashMap::<Ray, usize>::new();
        for (index, path) in faces {
            find_rays(list, path, &mut rays);
            if open.len() + rays.len() > MAX_CORNERS {
                open.clear();
                continue;
            }
            let mut first = index;
            // A ray that finds its other side is closed, so only the rim of a mesh is remembered.
            rays.retain(|&(corner, direction, left)| {
                let other = open.remove(&(corner, direction, !left));
                if let Some(other) = other {
                    (abutting[other], abutting[index], first) = (true, true, first.min(other));
                }
                other.is_none()
            });
            open.extend(rays.iter().map(|&ray| (ray, index)));
            if first < index {
                while let Some(inner) = spans.pop_if(|span| span.end > first) {
                    first = first.min(inner.start);
                }
                spans.push(first..index + 1);
            }
        }
    }
    (spans, abutting)
}

/// The two ends of each of a path's edges, in the scene's space.
fn find_rays(list: &List, path: u32, rays: &mut Vec<Ray>) {
    let path = &list.paths[path as usize];
    let ((points, tags), transform) =
        (list.points_of(&path.points), list.transforms[path.transform as usize]);
    rays.clear();
    let mut twice_area = 0.0;
    for (index, word) in tags.iter().enumerate() {
        // The kind of a segment is the distance to its last point.
        let segment = &points[index..=index + usize::from(word & tag::KIND)];
        let [from, .., to] = *segment else { continue };
        twice_area +=
            segment.windows(2).map(|leg| (leg[0] - points[0]).cross(leg[1] - leg[0])).sum::<f64>();
        let leaving = segment.iter().find(|&&point| point != from).map(|&next| (from, next, true));
        let arriving = segment.iter().rfind(|&&point| point != to).map(|&next| (to, next, false));
        for (corner, next, forward) in leaving.into_iter().chain(arriving) {
            let (corner, next) = (transform * corner, transform * next);
            rays.push((rounded(corner), direction(next - corner), forward));
        }
    }
    if twice_area * transform.determinant() < 0.0 {
        rays.iter_mut().for_each(|ray| ray.2 = !ray.2);
    }
}

fn rounded(Point { x, y }: Point) -> [i64; 2] {
    // The offset keeps round numbers away from the steps' borders.
    [x, y].map(|value| (value / CORNER_STEP + 0.37).floor() as i64)
}

fn direction(along: Vec2) -> u8 {
    ((along.atan2() / TAU + 1.0) * DIRECTIONS + 0.5) as u8 % DIRECTIONS as u8
}

/// A span grown by the pushes just before it and the pops just after it until its clips nest, if they then do.
fn balanced(items: &[Item], span: Range<usize>) -> Option<Range<usize>> {
    let (mut closed, mut opened) = (0, 0);
    for item in &items[span.clone()] {
        match item {
            Item::PushClip { .. } => opened += 1,
            Item::PopClip if opened > 0 => opened -= 1,
            Item::PopClip => closed += 1,
            _ => {}
        }
    }
    let grown = span.start.checked_sub(closed)?..span.end + opened;
    let pushes =
        items[grown.start..span.start].iter().all(|item| matches!(item, Item::PushClip { .. }));
    let pops = items.get(span.end..grown.end)?.iter().all(|item| matches!(item, Item::PopClip));
    (pushes && pops).then_some(grown)
}
