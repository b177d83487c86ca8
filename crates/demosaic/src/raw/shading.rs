//! Merges a DNG's shading corrections into one gain map, which the kernel applies.

use flashraw::FrameInfo;
use flashraw::low_level::codecs::dng_opcodes::{Opcode, Region};

use crate::warp::Lens;
use crate::{Cfa, Error, GainMap, Warp};

/// Nodes along each side of a map that merges corrections on different grids. A radial falloff of
/// two stops is then interpolated to within 0.1%.
const MERGED_NODES: u32 = 129;

/// A warp is undone by this many steps, each of which leaves the share by which it stretches.
const UNWARP_STEPS: usize = 12;

/// Nodes across and down, as fractions of the active area.
#[derive(Clone, Copy, PartialEq)]
struct Grid {
    size: [u32; 2],
    origin: [f64; 2],
    spacing: [f64; 2],
}

/// An opcode that multiplies by a smooth function, and the plane of it that each channel takes.
pub(super) struct Shading<'a> {
    opcode: &'a Opcode,
    planes: [Option<usize>; 4],
    /// The number of warps that come before it.
    warps: usize,
}

impl<'a> Shading<'a> {
    /// `cfa` is the pattern if the opcode works on a mosaic, and `None` if on whole pixels, whose red,
    /// green and blue are the planes in `order`.
    pub(super) fn new(
        opcode: &'a Opcode,
        info: &FrameInfo,
        cfa: Option<Cfa>,
        order: [usize; 3],
    ) -> Option<Self> {
        let (region, map_planes) = match opcode {
            Opcode::FixVignetteRadial { .. } => {
                return Some(Self { opcode, planes: [Some(0); 4], warps: 0 });
            }
            Opcode::GainMap { region, map_planes, points_h, points_v, gains, .. } => {
                let count = u64::from(*points_h) * u64::from(*points_v);
                let whole = !gains.is_empty()
                    && count.checked_mul((*map_planes).into()) == Some(gains.len() as u64);
                whole.then_some((region, *map_planes))?
            }
            _ => return None,
        };
        let &Region { top, left, bottom, right, plane, planes, row_pitch, col_pitch } = region;
        let max_pitch = if cfa.is_some_and(|cfa| cfa.period() == 2) { 2 } else { 1 };
        let covers = |start: u32, end: u32, pitch: u32, length: u32| {
            (1..=max_pitch).contains(&pitch) && start < pitch && end.saturating_add(pitch) > length
        };
        let area = info.active_area;
        if !covers(left, right, col_pitch, area.width)
            || !covers(top, bottom, row_pitch, area.height)
        {
            return None;
        }
        let plane_of = |colour: u32| {
            let index = colour.checked_sub(plane).filter(|&index| index < planes)?;
            Some(index.min(map_planes - 1) as usize)
        };
        let planes = match cfa {
            Some(cfa) if max_pitch == 2 => {
                let mut planes = [None; 4];
                for y in (top..2).step_by(row_pitch as usize) {
                    for x in (left..2).step_by(col_pitch as usize) {
                        planes[cfa.channel(x, y)] = plane_of(0);
                    }
                }
                planes
            }
            None if info.cfa.is_some() || info.cpp == 3 => {
                [0, 1, 1, 2].map(|colour| plane_of(order[colour] as u32))
            }
            _ => [plane_of(0); 4],
        };
        Some(Self { opcode, planes, warps: 0 })
    }

    pub(super) fn after(self, warps: usize) -> Self {
        Self { warps, ..self }
    }

    fn grid(&self) -> Option<Grid> {
        let &Opcode::GainMap {
            points_h, points_v, origin_h, origin_v, spacing_h, spacing_v, ..
        } = self.opcode
        else {
            return None;
        };
        // A single node may come with no spacing.
        let spacing =
            [spacing_h, spacing_v].map(|spacing| if spacing > 0.0 { spacing } else { 1.0 });
        Some(Grid { size: [points_h, points_v], origin: [origin_h, origin_v], spacing })
    }

    /// The gain of `plane` at a point given in fractions of an area of `size`.
    fn gain(&self, plane: usize, at: [f64; 2], size: [f64; 2]) -> f64 {
        match (self.opcode, self.grid()) {
            (Opcode::FixVignetteRadial { k, cx, cy }, _) => {
                let squared = |x: f64, y: f64| (x * size[0]).powi(2) + (y * size[1]).powi(2);
                let radius_squared =
                    squared(at[0] - cx, at[1] - cy) / squared(cx.max(1.0 - cx), cy.max(1.0 - cy));
                1.0 + k.iter().rev().fold(0.0, |sum, k| (sum + k) * radius_squared)
            }
            (Opcode::GainMap { gains, map_planes, .. }, Some(grid)) => {
                let [columns, rows] = [0, 1].map(|axis| {
                    let last = grid.size[axis] as usize - 1;
                    let position = ((at[axis] - grid.origin[axis]) / grid.spacing[axis])
                        .clamp(0.0, last as f64);
                    let node = position as usize;
                    [(node, 1.0 - position.fract()), ((node + 1).min(last), position.fract())]
                });
                let node = |x, y| {
                    f64::from(gains[(y * grid.size[0] as usize + x) * *map_planes as usize + plane])
                };
                rows.iter()
                    .flat_map(|&(y, down)| columns.map(|(x, across)| node(x, y) * across * down))
                    .sum()
            }
            _ => 1.0,
        }
    }
}

/// The product of `shadings`: on their own grid if they share one, which is then exact.
pub(super) fn merge(
    shadings: &[Shading<'_>],
    warps: &[Warp],
    size: [u32; 2],
) -> Result<GainMap, Error> {
    let lenses: Vec<Lens> = warps.iter().map(|warp| Lens::new(warp, size)).collect();
    let size = size.map(f64::from);
    let is_on =
        |grid: Grid| shadings.iter().all(|other| other.grid() == Some(grid) && other.warps == 0);
    let shared = shadings[0].grid().filter(|&grid| is_on(grid));
    let spacing = [1.0 / f64::from(MERGED_NODES - 1); 2];
    let grid = shared.unwrap_or(Grid { size: [MERGED_NODES; 2], origin: [0.0; 2], spacing });
    let node = |x: u32, y: u32| {
        let at =
            [0, 1].map(|axis| grid.origin[axis] + f64::from([x, y][axis]) * grid.spacing[axis]);
        // The map is applied on the sensor, ahead of every warp.
        let mut places = vec![at];
        for (i, lens) in lenses.iter().enumerate().take(shadings[shadings.len() - 1].warps) {
            places.push(corrected(lens, places[i], size));
        }
        std::array::from_fn(|channel| {
            let gain = |shading: &Shading<'_>| {
                Some(shading.gain(shading.planes[channel]?, places[shading.warps], size))
            };
            shadings.iter().filter_map(gain).product::<f64>() as f32
        })
    };
    let [columns, rows] = grid.size;
    let gains: Vec<[f32; 4]> =
        (0..rows).flat_map(|y| (0..columns).map(move |x| node(x, y))).collect();
    let narrow = |pair: [f64; 2]| pair.map(|value| value as f32);
    GainMap::new(columns, rows, &gains)?.with_grid(narrow(grid.origin), narrow(grid.spacing))
}

/// Where `lens` moves the point `at` to, within the picture. Both are fractions of an area of `size`.
fn corrected(lens: &Lens, at: [f64; 2], size: [f64; 2]) -> [f64; 2] {
    let source = [0, 1].map(|axis| (at[axis] * size[axis] - 0.5) as f32);
    let place = (0..UNWARP_STEPS).fold(source, |guess, _| {
        let reached = lens.source(1, guess);
        [0, 1].map(|axis| {
            (guess[axis] + source[axis] - reached[axis]).clamp(-0.5, size[axis] as f32 - 0.5)
        })
    });
    [0, 1].map(|axis| (f64::from(place[axis]) + 0.5) / size[axis])
}
