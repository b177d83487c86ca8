//! How much two closed polygons overlap, with no case for edges that touch or coincide.
//!
//! Along a row, a polygon's winding number is a sum of steps, one for each edge. The integral of the product of two such
//! sums is minus half the sum, over all pairs of edges, of their signs times the distance between them.

use kurbo::{CubicBez, ParamCurve, Point};

/// Chords that stand for a cubic. A quarter circle then strays by 0.5% of its radius.
const CHORDS: u32 = 8;

/// An edge that is not level.
#[derive(Clone, Copy)]
struct Edge {
    top: Point,
    bottom_y: f64,
    slope: f64,
    /// 1 if it runs downward, and else -1.
    sign: f64,
}

/// The edges of any number of closed contours.
#[derive(Default)]
pub(crate) struct Polygon(Vec<Edge>);

impl Polygon {
    pub(crate) fn line(&mut self, from: Point, to: Point) {
        let slope = (to.x - from.x) / (to.y - from.y);
        if slope.is_finite() {
            let (top, bottom, sign) =
                if from.y < to.y { (from, to, 1.0) } else { (to, from, -1.0) };
            self.0.push(Edge { top, bottom_y: bottom.y, slope, sign });
        }
    }

    pub(crate) fn cubic(&mut self, curve: CubicBez) {
        let mut from = curve.p0;
        for step in 1..CHORDS {
            let to = curve.eval(f64::from(step) / f64::from(CHORDS));
            self.line(std::mem::replace(&mut from, to), to);
        }
        self.line(from, curve.p3);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The integral of the winding number.
    pub(crate) fn area(&self) -> f64 {
        let Some(first) = self.0.first() else { return 0.0 };
        let to_the_right = |edge: &Edge| {
            let height = edge.bottom_y - edge.top.y;
            edge.sign * height * (first.top.x - edge.top.x - 0.5 * height * edge.slope)
        };
        self.0.iter().map(to_the_right).sum()
    }

    /// The integral of the product of the two winding numbers. It takes time for each pair of edges.
    pub(crate) fn shared_area(&self, other: &Self) -> f64 {
        let between = |a: &Edge, b: &Edge| {
            let (top, bottom) = (a.top.y.max(b.top.y), a.bottom_y.min(b.bottom_y));
            if top >= bottom {
                return 0.0;
            }
            let [upper, lower] = [top, bottom]
                .map(|y| (a.top.x - b.top.x) + (y - a.top.y) * a.slope - (y - b.top.y) * b.slope);
            let sum = upper.abs() + lower.abs();
            let twice_mean =
                if upper * lower < 0.0 { (upper * upper + lower * lower) / sum } else { sum };
            a.sign * b.sign * twice_mean * (bottom - top)
        };
        -0.25 * self.0.iter().flat_map(|a| other.0.iter().map(move |b| between(a, b))).sum::<f64>()
    }

    /// Whether the winding number has one value besides zero, 1 or -1. Only then does its square equal its magnitude.
    pub(crate) fn is_plain(&self) -> bool {
        self.shared_area(self) <= self.area().abs() * (1.0 + 1e-7)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polygon(contours: &[&[(f64, f64)]]) -> Polygon {
        let mut polygon = Polygon::default();
        for contour in contours {
            for (&from, &to) in contour.iter().zip(contour.iter().cycle().skip(1)) {
                polygon.line(from.into(), to.into());
            }
        }
        polygon
    }

    const SQUARE: &[(f64, f64)] = &[(0.0, 0.0), (0.0, 4.0), (4.0, 4.0), (4.0, 0.0)];
    const DIAMOND: &[(f64, f64)] = &[(4.0, 1.0), (3.0, 2.0), (4.0, 3.0), (5.0, 2.0)];
    const HOLE: &[(f64, f64)] = &[(1.0, 1.0), (2.0, 1.0), (2.0, 2.0)];
    const NEIGHBOUR: &[(f64, f64)] = &[(4.0, 0.0), (6.0, 0.0), (4.0, 4.0)];

    #[test]
    fn shared_areas_are_exact() {
        let square = polygon(&[SQUARE]);
        assert_eq!(square.area(), 16.0);
        for (other, want) in [(SQUARE, 16.0), (DIAMOND, 1.0), (HOLE, -0.5), (NEIGHBOUR, 0.0)] {
            assert!((square.shared_area(&polygon(&[other])) - want).abs() < 1e-12, "{other:?}");
        }
    }

    #[test]
    fn a_hole_is_plain_but_an_overlap_or_an_opposite_neighbour_is_not() {
        let plain = [HOLE, DIAMOND, NEIGHBOUR].map(|other| polygon(&[SQUARE, other]).is_plain());
        assert_eq!(plain, [true, false, false]);
    }
}
