//! Rectangles and grids, indexed by axis so that one piece of code serves both directions.

use std::ops::{Index, IndexMut, Range};

pub(crate) const X: usize = 0;
pub(crate) const Y: usize = 1;

/// A position or a size: x, then y.
pub(crate) type Point = [i32; 2];

/// Where the second frame's origin lies in the first frame.
pub(crate) type Shift = Point;

#[inline]
pub(crate) fn add(a: Point, b: Point) -> Point {
    [a[X] + b[X], a[Y] + b[Y]]
}

#[inline]
pub(crate) fn sub(a: Point, b: Point) -> Point {
    [a[X] - b[X], a[Y] - b[Y]]
}

/// Whether two shifts are the same match, give or take the blur of an edge.
pub(crate) fn is_near(a: Shift, b: Shift) -> bool {
    sub(a, b).iter().all(|distance| distance.abs() <= 2)
}

/// The axis that a shift mostly runs along.
pub(crate) fn main_axis(shift: Shift) -> usize {
    if shift[X].abs() > shift[Y].abs() { X } else { Y }
}

/// The point that is at `along` on `axis` and at `across` on the other.
#[inline]
pub(crate) fn on_axis(axis: usize, along: i32, across: i32) -> Point {
    if axis == X { [along, across] } else { [across, along] }
}

/// The points from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rect {
    pub(crate) min: Point,
    pub(crate) max: Point,
}

impl Rect {
    #[inline]
    pub(crate) fn new(min: Point, size: Point) -> Self {
        Self { min, max: add(min, size) }
    }

    pub(crate) fn of_size(size: Point) -> Self {
        Self::new([0, 0], size)
    }

    /// The smallest rectangle that holds all the points.
    pub(crate) fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::default(), |all, p| all.union(Self::new(p, [1, 1])))
    }

    #[inline]
    pub(crate) fn len(self, axis: usize) -> i32 {
        (self.max[axis] - self.min[axis]).max(0)
    }

    #[inline]
    pub(crate) fn size(self) -> Point {
        [self.len(X), self.len(Y)]
    }

    pub(crate) fn area(self) -> i64 {
        i64::from(self.len(X)) * i64::from(self.len(Y))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.area() == 0
    }

    #[inline]
    pub(crate) fn range(self, axis: usize) -> Range<i32> {
        self.min[axis]..self.max[axis]
    }

    pub(crate) fn with_range(mut self, axis: usize, range: Range<i32>) -> Self {
        (self.min[axis], self.max[axis]) = (range.start, range.end);
        self
    }

    #[inline]
    pub(crate) fn contains(self, p: Point) -> bool {
        self.range(X).contains(&p[X]) && self.range(Y).contains(&p[Y])
    }

    #[inline]
    pub(crate) fn moved(self, by: Point) -> Self {
        Self { min: add(self.min, by), max: add(self.max, by) }
    }

    #[inline]
    pub(crate) fn grown(self, by: i32) -> Self {
        Self { min: sub(self.min, [by; 2]), max: add(self.max, [by; 2]) }
    }

    pub(crate) fn scaled(self, by: i32) -> Self {
        Self { min: self.min.map(|v| v * by), max: self.max.map(|v| v * by) }
    }

    /// The squares of a grid with this pitch that the rectangle touches.
    pub(crate) fn squares(self, pitch: i32) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        Self {
            min: self.min.map(|v| v.div_euclid(pitch)),
            max: self.max.map(|v| (v - 1).div_euclid(pitch) + 1),
        }
    }

    #[inline]
    pub(crate) fn intersect(self, other: Self) -> Self {
        let min = [X, Y].map(|axis| self.min[axis].max(other.min[axis]));
        let max = [X, Y].map(|axis| self.max[axis].min(other.max[axis]).max(min[axis]));
        Self { min, max }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                min: [X, Y].map(|axis| self.min[axis].min(other.min[axis])),
                max: [X, Y].map(|axis| self.max[axis].max(other.max[axis])),
            },
        }
    }

    /// Every point, row by row.
    #[inline]
    pub(crate) fn points(self) -> impl Iterator<Item = Point> {
        self.range(Y).flat_map(move |y| self.range(X).map(move |x| [x, y]))
    }
}

/// A value for each point of a rectangle.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Grid<T> {
    pub(crate) rect: Rect,
    pub(crate) values: Vec<T>,
}

impl<T: Copy + Default> Grid<T> {
    pub(crate) fn new(rect: Rect) -> Self {
        Self { rect, values: vec![T::default(); rect.area() as usize] }
    }

    /// The value at `p`, or the default outside the grid.
    #[inline]
    pub(crate) fn get(&self, p: Point) -> T {
        if self.rect.contains(p) { self[p] } else { T::default() }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Point, T)> {
        let rows = self.values.chunks(self.rect.len(X).max(1) as usize).zip(self.rect.range(Y));
        rows.flat_map(|(row, y)| row.iter().zip(self.rect.range(X)).map(move |(&v, x)| ([x, y], v)))
    }

    /// The groups of points that pass `keep` and are joined by steps of at most `reach` each way.
    pub(crate) fn components(&self, reach: i32, keep: impl Fn(T) -> bool) -> Vec<Vec<Point>> {
        let mut open =
            Grid { rect: self.rect, values: self.values.iter().map(|&v| keep(v)).collect() };
        let mut components = Vec::new();
        let mut next = 0;
        while let Some(found) = open.values[next..].iter().position(|&open| open) {
            next += found;
            let width = self.rect.len(X);
            let seed = add(self.rect.min, [next as i32 % width, next as i32 / width]);
            open[seed] = false;
            let mut members = vec![seed];
            let mut done = 0;
            while let Some(&member) = members.get(done) {
                done += 1;
                let near = Rect::new(member, [1, 1]).grown(reach).intersect(self.rect);
                near.points().for_each(|p| {
                    if std::mem::take(&mut open[p]) {
                        members.push(p);
                    }
                });
            }
            components.push(members);
        }
        components
    }
}

impl<T> Grid<T> {
    #[inline]
    fn position(&self, p: Point) -> usize {
        let [x, y] = sub(p, self.rect.min);
        (y * (self.rect.max[X] - self.rect.min[X]) + x) as usize
    }
}

impl<T> Index<Point> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, p: Point) -> &T {
        &self.values[self.position(p)]
    }
}

impl<T> IndexMut<Point> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, p: Point) -> &mut T {
        let position = self.position(p);
        &mut self.values[position]
    }
}
