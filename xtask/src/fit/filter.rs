//! The filters to fit, and how one filter serves every site that looks alike.
//!
//! Up to a turn, a flip and an exchange of red with blue, Bayer has one kind of site that needs a
//! filter and X-Trans has three. Each filter is stored for one model site, and learns from them all.

use anyhow::{Context, Result};

use super::least_squares::{Constraint, LeastSquares};
use super::training::{Example, Grid, Pattern, Point};

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;
const DIRECTIONS: [Point; 4] = [[1, 0], [0, 1], [1, 1], [-1, 1]];
/// As in `shaders/demosaic/edge_aware.wgsl`.
const ENERGY_FLOOR: f64 = 0.008;
const LEVEL_FLOOR: f64 = 1e-9;
/// A squared error counts `1 / (level + SHADOW)`, about as it would show after the sRGB curve.
const SHADOW: f64 = 0.02;

/// The filters of one pattern.
pub(super) struct Family {
    pub(super) pattern: Pattern,
    pub(super) guide: Shape,
    pub(super) directional: &'static [Shape],
}

pub(super) const BAYER: Family = Family {
    pattern: Pattern { period: 2, letters: b"RGGB" },
    guide: Shape::new("BAYER_GUIDE", [0, 0], GREEN, 2),
    directional: &[Shape::new("BAYER_GREEN", [0, 0], GREEN, 3)],
};

pub(super) const XTRANS: Family = Family {
    pattern: Pattern { period: 6, letters: b"GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG" },
    guide: Shape::new("XTRANS_GUIDE", [1, 2], GREEN, 2),
    directional: &[
        Shape::new("XTRANS_GREEN", [1, 2], GREEN, 2),
        Shape::new("XTRANS_OPPOSITE", [1, 2], BLUE, 2),
        Shape::new("XTRANS_AT_BLOCK", [1, 1], BLUE, 2),
        Shape::new("XTRANS_AT_SINGLE", [2, 2], RED, 2),
    ],
};

/// A filter that estimates the colour `target` at the model `site`.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) name: &'static str,
    pub(super) site: Point,
    pub(super) target: usize,
    pub(super) radius: i32,
}

pub(super) struct Filter {
    pub(super) shape: Shape,
    /// 1 for a guide, otherwise 4.
    pub(super) directions: usize,
    /// Row by row, with a tap's directions together.
    pub(super) taps: Vec<f32>,
}

/// A way to lay a filter on a site: where its axes point, and the colour that it then estimates.
#[derive(Clone, Copy)]
struct Placement {
    right: Point,
    down: Point,
    target: usize,
}

impl Placement {
    fn step(self, [x, y]: Point, [i, j]: Point) -> Point {
        [x + i * self.right[0] + j * self.down[0], y + i * self.right[1] + j * self.down[1]]
    }

    /// The picture's direction that the filter's direction `d` lies along.
    fn direction(self, d: usize) -> usize {
        match self.step([0, 0], DIRECTIONS[d]) {
            [_, 0] => 0,
            [0, _] => 1,
            [x, y] if x == y => 2,
            _ => 3,
        }
    }
}

impl Shape {
    const fn new(name: &'static str, site: Point, target: usize, radius: i32) -> Self {
        Self { name, site, target, radius }
    }

    pub(super) fn side(self) -> usize {
        2 * self.radius as usize + 1
    }

    pub(super) fn offsets(self) -> impl Iterator<Item = Point> {
        window(self.radius)
    }

    fn colour(self, pattern: Pattern, [i, j]: Point) -> usize {
        pattern.colour([self.site[0] + i, self.site[1] + j])
    }

    /// For each position of the pattern, the placements that see the model site's colours.
    fn placements(self, pattern: Pattern) -> Vec<Vec<Placement>> {
        let at = |p: Point| {
            let mut found = Vec::new();
            for [a, b] in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
                for (right, down) in [([a, 0], [0, b]), ([0, a], [b, 0])] {
                    for colours in [[RED, GREEN, BLUE], [BLUE, GREEN, RED]] {
                        let placement = Placement { right, down, target: colours[self.target] };
                        if self.offsets().all(|q| {
                            pattern.colour(placement.step(p, q)) == colours[self.colour(pattern, q)]
                        }) {
                            found.push(placement);
                        }
                    }
                }
            }
            found
        };
        (0..pattern.period.pow(2)).map(|k| at([k % pattern.period, k / pattern.period])).collect()
    }

    /// Numbers the unknowns: taps that a symmetry of the model site exchanges share one.
    fn unknowns(self, symmetries: &[Placement], directions: usize) -> Vec<usize> {
        let mut unknowns: Vec<usize> = Vec::new();
        let mut count = 0;
        for q in self.offsets() {
            for d in 0..directions {
                let images = symmetries.iter().filter(|s| s.target == self.target).map(|s| {
                    let [i, j] = s.step([self.radius; 2], q).map(|v| v as usize);
                    (j * self.side() + i) * directions + s.direction(d) % directions
                });
                let known = images.filter_map(|image| unknowns.get(image).copied()).next();
                unknowns.push(known.unwrap_or(count));
                count += usize::from(known.is_none());
            }
        }
        unknowns
    }

    /// Each direction's taps sum to 1 on the target colour and to 0 on the others, which keeps
    /// every flat colour flat.
    fn constraints(self, pattern: Pattern, unknowns: &[usize], count: usize) -> Vec<Constraint> {
        let directions = unknowns.len() / self.side().pow(2);
        let mut constraints = Vec::new();
        for d in 0..directions {
            for colour in [RED, GREEN, BLUE] {
                let mut coefficients = vec![0.0; count];
                for (q, tap) in self.offsets().zip(unknowns.chunks(directions)) {
                    coefficients[tap[d]] += f64::from(self.colour(pattern, q) == colour);
                }
                let constraint = Constraint { coefficients, value: (colour == self.target).into() };
                if !constraints.contains(&constraint) {
                    constraints.push(constraint);
                }
            }
        }
        constraints
    }

    /// Fits four directional filters together, given each example's guide, or else one plain filter.
    pub(super) fn fit(
        self,
        pattern: Pattern,
        examples: &[Example],
        guides: Option<&[Grid<f32>]>,
    ) -> Result<Filter> {
        let directions = if guides.is_some() { DIRECTIONS.len() } else { 1 };
        let placements = self.placements(pattern);
        let unknowns = self.unknowns(&placements[pattern.position(self.site)], directions);
        let count = unknowns.iter().max().map_or(0, |last| last + 1);
        let mut problem = LeastSquares::new(count);
        let mut row = vec![0.0; count];
        for (index, Example { mosaic, truth }) in examples.iter().enumerate() {
            for &(p, colours) in truth {
                for (target, &colour) in colours.iter().enumerate() {
                    let fitting = &placements[pattern.position(p)];
                    let Some(placement) = fitting.iter().find(|s| s.target == target) else {
                        continue;
                    };
                    let level = level(mosaic, p);
                    let weights = guides.map_or([1.0; 4], |guides| {
                        let weights = direction_weights(&guides[index], p, level);
                        [0, 1, 2, 3].map(|d| weights[placement.direction(d)])
                    });
                    // The taps sum to 1, so taking the centre out of both sides changes only the
                    // ridge, which then scales with the detail and not with the brightness.
                    row.fill(0.0);
                    for (q, tap) in self.offsets().zip(unknowns.chunks(directions)) {
                        let sample = f64::from(mosaic[placement.step(p, q)] - mosaic[p]);
                        tap.iter().zip(weights).for_each(|(&u, weight)| row[u] += weight * sample);
                    }
                    problem.add(&row, f64::from(colour - mosaic[p]), 1.0 / (level + SHADOW));
                }
            }
        }
        let solution = problem
            .solve(&self.constraints(pattern, &unknowns, count))
            .with_context(|| format!("cannot fit {}", self.name))?;
        let taps = unknowns.iter().map(|&u| solution[u] as f32).collect();
        Ok(Filter { shape: self, directions, taps })
    }
}

impl Filter {
    /// The guide's green over a whole mosaic.
    pub(super) fn interpolate(&self, pattern: Pattern, example: &Example) -> Grid<f32> {
        let placements = self.shape.placements(pattern);
        let mosaic = &example.mosaic;
        Grid::from_fn(mosaic.width, mosaic.height, |p| {
            let Some(placement) = placements[pattern.position(p)].first() else {
                return mosaic[p];
            };
            let samples = self.shape.offsets().map(|q| mosaic[placement.step(p, q)]);
            samples.zip(&self.taps).map(|(sample, tap)| sample * tap).sum()
        })
    }
}

fn window(radius: i32) -> impl Iterator<Item = Point> {
    (-radius..=radius).flat_map(move |j| (-radius..=radius).map(move |i| [i, j]))
}

fn level(mosaic: &Grid<f32>, [x, y]: Point) -> f64 {
    let sum: f32 = window(1).map(|[i, j]| mosaic[[x + i, y + j]].abs()).sum();
    f64::from(sum) / 9.0 + LEVEL_FLOOR
}

fn direction_weights(guide: &Grid<f32>, [x, y]: Point, level: f64) -> [f64; 4] {
    let weights = DIRECTIONS.map(|[u, v]| {
        let change = |[i, j]: Point| guide[[x + i + u, y + j + v]] - guide[[x + i - u, y + j - v]];
        let energy: f64 = window(1).map(|q| f64::from(change(q)).powi(2)).sum();
        (energy / f64::from(u * u + v * v) + ENERGY_FLOOR * level * level).powi(-2)
    });
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}
