//! AHD and the edge-aware method as plain formulas in `f64`, over any shift of the pattern.

use std::array::from_fn;

use twinpass_demosaic::{Cfa, Noise};

#[path = "../../../src/tables.rs"]
mod tables;

type Point = [i32; 2];
type Rgb = [f64; 3];

const GREEN: usize = 1;
const DIRECTIONS: [Point; 4] = [[1, 0], [0, 1], [1, 1], [-1, 1]];

/// Values over the frame. Reading outside it repeats the edge, so only the interior is meaningful.
pub(super) struct Grid<T> {
    size: Point,
    values: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub(super) fn new(size: Point, value: impl FnMut(Point) -> T) -> Self {
        let points = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
        Self { size, values: points.map(value).collect() }
    }

    pub(super) fn at(&self, [x, y]: Point) -> T {
        let [width, height] = self.size;
        self.values[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
    }
}

fn step([x, y]: Point, times: i32, [u, v]: Point) -> Point {
    [x + times * u, y + times * v]
}

fn window([x, y]: Point, radius: i32) -> impl Iterator<Item = Point> + Clone {
    (-radius..=radius).flat_map(move |j| (-radius..=radius).map(move |i| [x + i, y + j]))
}

fn colour(cfa: Cfa, [x, y]: Point) -> usize {
    cfa.colour(x.rem_euclid(6) as u32, y.rem_euclid(6) as u32)
}

fn levels(mosaic: &Grid<f64>) -> Grid<f64> {
    Grid::new(mosaic.size, |p| window(p, 1).map(|q| mosaic.at(q).abs()).sum::<f64>() / 9.0 + 1e-9)
}

fn weighted_mean(terms: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) = terms.fold((0.0, 0.0), |(sum, total), (w, v)| (sum + w * v, total + w));
    sum / total
}

pub(super) fn ahd(mosaic: &Grid<f64>, cfa: Cfa) -> Grid<Rgb> {
    let (size, level) = (mosaic.size, levels(mosaic));
    let candidates = [DIRECTIONS[0], DIRECTIONS[1]].map(|u| {
        let green = Grid::new(size, |p| {
            let m = |n| mosaic.at(step(p, n, u));
            if colour(cfa, p) == GREEN {
                return m(0);
            }
            let estimate = (m(-1) + m(1)) / 2.0 + (2.0 * m(0) - m(-2) - m(2)) / 4.0;
            estimate.clamp(m(-1).min(m(1)), m(-1).max(m(1)))
        });
        Grid::new(size, |p| -> Rgb {
            from_fn(|c| {
                let sites = window(p, 1).filter(|&q| colour(cfa, q) == c);
                green.at(p) + weighted_mean(sites.map(|q| (1.0, mosaic.at(q) - green.at(q))))
            })
        })
    });
    let labs = candidates.each_ref().map(|candidate| {
        Grid::new(size, |p| {
            let [r, g, b] = candidate.at(p).map(|v| v / (v.abs() + 1e-3 * level.at(p)).sqrt());
            [(r + 2.0 * g + b) / 4.0, r - g, b - g]
        })
    });
    let distances = |k: usize, p, q| {
        let [l, a, b] = from_fn(|i| labs[k].at(p)[i] - labs[k].at(q)[i]);
        [l.abs(), a * a + b * b]
    };
    let homogeneity = Grid::new(size, |p| {
        let floor = 2e-3 * level.at(p).sqrt();
        let tolerance = [0, 1].map(|i| {
            let along = |k, n| distances(k, p, step(p, n, DIRECTIONS[k]))[i];
            let spread = |k| f64::max(along(k, -1), along(k, 1));
            spread(0).min(spread(1)) + [floor, floor * floor][i]
        });
        let near = |k, q, i: usize| (2.0 - distances(k, p, q)[i] / tolerance[i]).clamp(0.0, 1.0);
        let others = window(p, 1).filter(|&q| q != p);
        [0, 1].map(|k| others.clone().map(|q| near(k, q, 0) * near(k, q, 1)).sum::<f64>())
    });
    Grid::new(size, |p| {
        let votes = [0, 1].map(|k| window(p, 1).map(|q| homogeneity.at(q)[k]).sum::<f64>() + 0.01);
        from_fn(|c| weighted_mean((0..2).map(|k| (votes[k].powi(2), candidates[k].at(p)[c]))))
    })
}

/// A stored filter: the site and colour that it was fitted for, and its taps row by row.
struct Filter {
    site: Point,
    target: usize,
    taps: Vec<[f32; 4]>,
}

/// A filter as it lies at one position: each tap's offset and its weights for the four directions.
type Placed = Vec<(Point, [f64; 4])>;

/// For each position and colour, whichever filter some turn, flip or exchange of red and blue fits.
fn place(filters: &[Filter], cfa: Cfa) -> [[[Option<Placed>; 3]; 6]; 6] {
    let model = if cfa.period() == 2 { Cfa::RGGB } else { Cfa::XTRANS };
    let fit = |p: Point, target: usize, filter: &Filter, way: i32| {
        let turn = |[i, j]: Point| {
            let [i, j] = if way & 1 == 0 { [i, j] } else { [j, i] };
            [if way & 2 == 0 { i } else { -i }, if way & 4 == 0 { j } else { -j }]
        };
        let rename = |c: usize| if way & 8 == 0 { c } else { 2 - c };
        let offsets = window([0, 0], filter.taps.len().isqrt() as i32 / 2);
        let alike =
            |q| colour(cfa, step(p, 1, turn(q))) == rename(colour(model, step(filter.site, 1, q)));
        (rename(filter.target) == target && offsets.clone().all(alike)).then(|| {
            let lies_along = |u, [x, y]: Point| turn(u) == [x, y] || turn(u) == [-x, -y];
            let source = DIRECTIONS.map(|d| DIRECTIONS.iter().position(|&u| lies_along(u, d)));
            let weights = |tap: &[f32; 4]| source.map(|d| f64::from(tap[d.unwrap()]));
            offsets.map(turn).zip(filter.taps.iter().map(weights)).collect()
        })
    };
    let any = |p, c| filters.iter().find_map(|f| (0..16).find_map(|way| fit(p, c, f, way)));
    from_fn(|y| from_fn(|x| from_fn(|c| any([x as i32, y as i32], c))))
}

/// The guide, and the directional filters.
fn filters(cfa: Cfa) -> (Filter, Vec<Filter>) {
    let guide = |site, taps: [[f32; 5]; 5]| {
        let taps = taps.as_flattened().iter().map(|&tap| [tap; 4]).collect();
        Filter { site, target: GREEN, taps }
    };
    let filter = |site, target, taps: &[[f32; 4]]| Filter { site, target, taps: taps.to_vec() };
    if cfa.period() == 2 {
        let green = filter([0, 0], GREEN, tables::BAYER_GREEN.as_flattened());
        return (guide([0, 0], tables::BAYER_GUIDE), vec![green]);
    }
    let directional = vec![
        filter([1, 2], GREEN, tables::XTRANS_GREEN.as_flattened()),
        filter([1, 2], 2, tables::XTRANS_OPPOSITE.as_flattened()),
        filter([1, 1], 2, tables::XTRANS_AT_BLOCK.as_flattened()),
        filter([2, 2], 0, tables::XTRANS_AT_SINGLE.as_flattened()),
    ];
    (guide([1, 2], tables::XTRANS_GUIDE), directional)
}

/// The colours that the filters give with these direction weights; the sample where there is none.
fn apply(
    filters: &[Filter],
    mosaic: &Grid<f64>,
    cfa: Cfa,
    weights: impl Fn(Point) -> [f64; 4],
) -> Grid<Rgb> {
    let placed = place(filters, cfa);
    Grid::new(mosaic.size, |p| {
        let weights = weights(p);
        placed[p[1] as usize % 6][p[0] as usize % 6].each_ref().map(|filter| {
            let Some(taps) = filter else { return mosaic.at(p) };
            let blend = |tap: [f64; 4]| weighted_mean(weights.into_iter().zip(tap));
            taps.iter().map(|&(q, tap)| blend(tap) * mosaic.at(step(p, 1, q))).sum()
        })
    })
}

pub(super) fn edge_aware(mosaic: &Grid<f64>, cfa: Cfa, noise: Noise) -> Grid<Rgb> {
    let (size, level, bayer) = (mosaic.size, levels(mosaic), cfa.period() == 2);
    let (guide, directional) = filters(cfa);
    let guide = apply(&[guide], mosaic, cfa, |_| [1.0; 4]);
    let first = apply(&directional, mosaic, cfa, |p| {
        DIRECTIONS.map(|u| {
            let change = |q| guide.at(step(q, 1, u))[GREEN] - guide.at(step(q, -1, u))[GREEN];
            let energy: f64 = window(p, 1).map(|q| change(q).powi(2)).sum();
            (energy / f64::from(u[0] * u[0] + u[1] * u[1]) + 0.008 * level.at(p).powi(2)).powi(-2)
        })
    });
    let level = Grid::new(size, |p| level.at(p).max(first.at(p)[GREEN].abs()));
    let trust = |picture: &Grid<Rgb>, p, q, width: f64| {
        1.0 / (1.0 + ((picture.at(q)[GREEN] - picture.at(p)[GREEN]) / width).powi(2))
    };
    let chroma = Grid::new(size, |p| -> Rgb {
        from_fn(|c| {
            let difference = |q| first.at(q)[c] - first.at(q)[GREEN];
            if c == GREEN || c == colour(cfa, p) {
                difference(p)
            } else if bayer {
                let sites = window(p, 1).filter(|&q| colour(cfa, q) == c);
                weighted_mean(
                    sites.map(|q| (trust(&first, p, q, 0.2 * level.at(p)), difference(q))),
                )
            } else {
                let mut differences: Vec<f64> = window(p, 1).map(difference).collect();
                differences.sort_by(f64::total_cmp);
                differences[4]
            }
        })
    });
    let deviation = |p| (f64::from(noise.shot) * level.at(p) + f64::from(noise.read)).sqrt();
    let smoothing = |p| deviation(p) / (deviation(p) + 0.02 * level.at(p));
    let sharp = Grid::new(size, |p| -> Rgb {
        let gate = |q| trust(&first, p, q, 0.08 * level.at(p));
        let chroma: Rgb =
            from_fn(|c| weighted_mean(window(p, 1).map(|q| (gate(q), chroma.at(q)[c]))));
        let (own, mut green) = (colour(cfa, p), first.at(p)[GREEN]);
        if !bayer {
            green += (0.5 - smoothing(p)).max(0.0) * (mosaic.at(p) - chroma[own] - green);
        }
        from_fn(|c| if c == own { mosaic.at(p) } else { green + chroma[c] })
    });
    Grid::new(size, |p| {
        let gate = |q| trust(&sharp, p, q, 3.5 * deviation(p) + 1e-9);
        from_fn(|c| {
            let mean = weighted_mean(window(p, 1).map(|q| (gate(q), sharp.at(q)[c])));
            sharp.at(p)[c] + smoothing(p) * (mean - sharp.at(p)[c])
        })
    })
}
