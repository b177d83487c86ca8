//! Closes the crack between contours of one fill that share an edge and wind opposite ways.
//!
//! Across such an edge the winding number goes from 1 to -1, so its mean passes zero in a pixel that is wholly covered.
//! If the contours wind alike, the two edges cancel. Turning contours round changes no coverage under either fill rule,
//! as long as all that overlap each other are turned together.

use std::cell::OnceCell;
use std::ops::Range;

use kurbo::{CubicBez, Point, Rect};

use super::edges::edge;
use crate::overlap::Polygon;

/// In a path with more points, contours are compared only if two that wind opposite ways have a corner in common.
const FEW_POINTS: usize = 256;
/// The pairs of boxes or edges that may be compared: this many, and [`PAIRS_EACH`] more for each point. A path that
/// needs more is left to the subpixels.
const PAIRS: usize = 1 << 16;
const PAIRS_EACH: usize = 256;
/// Keeping a pair of boxes for later counts as this many pairs, which bounds the memory.
const KEPT_PAIR: usize = 32;
/// Rounding to `f32` moves an edge by less than this share of its distance from the origin.
const ROUNDING: f64 = 1.0 / (1 << 20) as f64;

struct Contour {
    points: Range<usize>,
    bounds: Rect,
    /// Twice that of its control polygon, with its sense.
    area: f64,
    /// Its box meets that of one with the other sense, and neither is a hole in the other.
    may_abut: bool,
}

/// Scratch that is kept from one path to the next.
#[derive(Default)]
pub(super) struct Mender {
    contours: Vec<Contour>,
    /// The pairs of contours whose boxes share an area.
    neighbours: Vec<[usize; 2]>,
    corners: Vec<u64>,
}

impl Mender {
    /// Turns round the contours that need it. The edges are lines and cubics.
    pub(super) fn mend(&mut self, points: &mut [[f32; 2]], tags: &mut [u32]) {
        self.find_contours(points, tags);
        let negative = self.contours.iter().filter(|contour| contour.area < 0.0).count();
        if negative == 0 || negative == self.contours.len() {
            return;
        }
        let mut pairs_left = PAIRS + PAIRS_EACH * points.len();
        if self.find_neighbours(&mut pairs_left).is_none()
            || !self.contours.iter().any(|contour| contour.may_abut)
            || (points.len() > FEW_POINTS && !self.share_a_corner(points, tags))
        {
            return;
        }
        let Some(groups) = self.group(points, tags, pairs_left) else { return };
        let mut areas = vec![0.0; groups.len()];
        groups.iter().zip(&self.contours).for_each(|(&group, each)| areas[group] += each.area);
        for (&group, contour) in groups.iter().zip(&self.contours) {
            if areas[group] < 0.0 {
                reverse(&mut points[contour.points.clone()], &mut tags[contour.points.clone()]);
            }
        }
    }

    fn find_contours(&mut self, points: &[[f32; 2]], tags: &[u32]) {
        self.contours.clear();
        let (mut start, mut at) = (0, 0);
        while at < tags.len() {
            // The kind of a line or a cubic is the distance to its last point.
            let step = (tags[at] & edge::KIND) as usize;
            at += step.max(1);
            if step == 0 {
                // Most paths have one contour, and need no measuring.
                if at - start < tags.len() {
                    self.contours.push(measure(points, start..at));
                }
                start = at;
            }
        }
    }

    /// Puts the contours in order from the left, and compares their boxes. `None` if that takes too long.
    fn find_neighbours(&mut self, pairs_left: &mut usize) -> Option<()> {
        let Self { contours, neighbours, .. } = self;
        contours.sort_unstable_by(|a, b| a.bounds.x0.total_cmp(&b.bounds.x0));
        neighbours.clear();
        for first in 0..contours.len() {
            let (a, rest) = contours[first..].split_first_mut()?;
            let outer = a.bounds;
            for (second, b) in (first + 1..).zip(rest).take_while(|(_, b)| b.bounds.x0 <= outer.x1)
            {
                *pairs_left = pairs_left.checked_sub(1)?;
                if !outer.overlaps(b.bounds) {
                    continue;
                }
                let Rect { x0, y0, x1, y1 } = b.bounds;
                let is_hole = x0 > outer.x0 && y0 > outer.y0 && x1 < outer.x1 && y1 < outer.y1;
                if (a.area < 0.0) != (b.area < 0.0) && !is_hole {
                    (a.may_abut, b.may_abut) = (true, true);
                }
                if outer.intersect(b.bounds).area() > 0.0 {
                    *pairs_left = pairs_left.checked_sub(KEPT_PAIR)?;
                    neighbours.push([first, second]);
                }
            }
        }
        Some(())
    }

    /// For each contour, the first of the group that overlaps link it to. `None` if finding out takes too long.
    fn group(
        &self,
        points: &[[f32; 2]],
        tags: &[u32],
        mut pairs_left: usize,
    ) -> Option<Vec<usize>> {
        let contours = &self.contours;
        let polygons: Vec<_> = contours.iter().map(|_| OnceCell::new()).collect();
        let polygon = |index: usize| {
            let range = contours[index].points.clone();
            polygons[index].get_or_init(|| flatten(&points[range.clone()], &tags[range]))
        };
        let mut links: Vec<usize> = (0..contours.len()).collect();
        for &[first, second] in &self.neighbours {
            let roots = [first, second].map(|index| root(&mut links, index));
            if roots[0] != roots[1] {
                let (a, b) = (polygon(first), polygon(second));
                pairs_left = pairs_left.checked_sub(a.len().saturating_mul(b.len()))?;
                let both = contours[first].bounds.intersect(contours[second].bounds);
                let reach = both.x0.abs().max(both.x1.abs()) + both.y0.abs().max(both.y1.abs());
                if a.shared_area(b).abs() > ROUNDING * reach * (both.width() + both.height()) {
                    links[roots[0].max(roots[1])] = roots[0].min(roots[1]);
                }
            }
        }
        Some((0..contours.len()).map(|index| root(&mut links, index)).collect())
    }

    /// Of the contours that may abut, puts the corners of those with one sense in a hash table, and looks the others' up.
    fn share_a_corner(&mut self, points: &[[f32; 2]], tags: &[u32]) -> bool {
        const FREE: u64 = u64::MAX;
        /// Past this, a corner takes another's slot, so that no choice of points makes the search slow.
        const MAX_PROBES: usize = 16;

        let Self { contours, corners, .. } = self;
        let of_sense = |negative: bool| {
            let alike = contours
                .iter()
                .filter(move |contour| contour.may_abut && (contour.area < 0.0) == negative);
            alike.map(|contour| contour.points.clone())
        };
        let count = |negative| of_sense(negative).map(|range| range.len()).sum::<usize>();
        let fewer = count(true) < count(false);
        let size = (2 * count(fewer)).next_power_of_two();
        corners.clear();
        corners.resize(size, FREE);
        for (negative, stores) in [(fewer, true), (!fewer, false)] {
            for at in of_sense(negative).flatten().filter(|&at| tags[at] & edge::KIND != 0) {
                let key: u64 = bytemuck::cast(points[at].map(|value| value + 0.0));
                let mut slot =
                    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - size.ilog2())) as usize;
                for _ in 0..MAX_PROBES {
                    if corners[slot] == FREE || corners[slot] == key {
                        break;
                    }
                    slot = (slot + 1) & (size - 1);
                }
                if stores {
                    corners[slot] = key;
                } else if corners[slot] == key {
                    return true;
                }
            }
        }
        false
    }
}

fn measure(points: &[[f32; 2]], range: Range<usize>) -> Contour {
    let origin = points[range.start];
    let (mut low, mut high, mut before, mut area) = (origin, origin, [0.0; 2], 0.0);
    for point in &points[range.clone()] {
        let offset = [point[0] - origin[0], point[1] - origin[1]];
        area += before[0] * offset[1] - before[1] * offset[0];
        low = [0, 1].map(|x| if point[x] < low[x] { point[x] } else { low[x] });
        high = [0, 1].map(|x| if point[x] > high[x] { point[x] } else { high[x] });
        before = offset;
    }
    Contour {
        points: range,
        bounds: Rect::from_points(widen(low), widen(high)),
        area: area.into(),
        may_abut: false,
    }
}

fn widen([x, y]: [f32; 2]) -> Point {
    Point::new(x.into(), y.into())
}

/// The find of union-find, with path halving.
fn root(links: &mut [usize], mut index: usize) -> usize {
    while links[index] != index {
        links[index] = links[links[index]];
        index = links[index];
    }
    index
}

fn flatten(points: &[[f32; 2]], tags: &[u32]) -> Polygon {
    let mut polygon = Polygon::default();
    for (index, word) in tags.iter().enumerate() {
        let at = |step: usize| widen(points[index + step]);
        match word & edge::KIND {
            edge::LINE => polygon.line(at(0), at(1)),
            edge::CUBIC => polygon.cubic(CubicBez::new(at(0), at(1), at(2), at(3))),
            _ => {}
        }
    }
    polygon
}

fn reverse(points: &mut [[f32; 2]], tags: &mut [u32]) {
    points.reverse();
    tags.reverse();
    // Each edge's tag now stands at its last point, and moves back to its first.
    for at in 1..tags.len() {
        tags.swap(at, at - (tags[at] & edge::KIND) as usize);
    }
}
