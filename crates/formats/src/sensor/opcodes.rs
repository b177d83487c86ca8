//! A DNG's opcode lists 2 and 3. Shading corrections become one gain map, which the kernel applies.
//! FlashRaw has applied list 1, which mends stored values, while decoding.

use flashraw::FrameInfo;
use flashraw::low_level::codecs::dng_opcodes::{self, Opcode, PlaneImage, Region};
use twinpass_demosaic::{Cfa, GainMap};

use super::raw::channel;

/// Nodes along each side of a map that merges corrections on different grids. A radial falloff of
/// two stops is then interpolated to within 0.1%.
const MERGED_NODES: u32 = 129;

#[derive(Default)]
pub(super) struct Opcodes {
    pub(super) gain_map: Option<GainMap>,
    /// List 2, if any of it is more than a smooth gain.
    on_host: Vec<Opcode>,
}

/// Nodes across and down, as fractions of the active area.
#[derive(Clone, Copy, PartialEq)]
struct Grid {
    size: [u32; 2],
    origin: [f64; 2],
    spacing: [f64; 2],
}

/// An opcode that multiplies by a smooth function, and the plane of it that each channel takes.
struct Shading<'a> {
    opcode: &'a Opcode,
    planes: [Option<usize>; 4],
}

impl Opcodes {
    pub(super) fn new(
        info: &FrameInfo,
        cfa: Option<Cfa>,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<Self> {
        let Some(stored) = &info.opcodes else { return Ok(Self::default()) };
        let [mut before, after] = [1, 2].map(|list| match &stored.lists[list] {
            bytes if bytes.is_empty() => Vec::new(),
            bytes => dng_opcodes::parse(bytes).unwrap_or_else(|error| {
                warnings.push(format!("OpcodeList{} is not applied: {error}", list + 1));
                Vec::new()
            }),
        });
        let mut skipped: Vec<_> =
            before.extract_if(.., |op| !op.is_pixel_opcode()).map(|op| op.name()).collect();
        let fused: Option<Vec<_>> =
            before.iter().map(|opcode| Shading::new(opcode, info, cfa)).collect();
        let on_host = if fused.is_some() { Vec::new() } else { before.clone() };
        let mut shadings = fused.unwrap_or_default();
        for opcode in &after {
            match Shading::new(opcode, info, None) {
                Some(shading) => shadings.push(shading),
                None => skipped.push(opcode.name()),
            }
        }
        skipped.dedup();
        if !skipped.is_empty() {
            warnings.push(format!("the DNG opcodes {} are not applied", skipped.join(", ")));
        }
        let size = [info.active_area.width, info.active_area.height].map(f64::from);
        let gain_map = if shadings.is_empty() { None } else { Some(merge(&shadings, size)?) };
        Ok(Self { gain_map, on_host })
    }

    pub(super) fn needs_host(&self) -> bool {
        !self.on_host.is_empty()
    }

    /// Applies what the gain map could not take to the active area, scaled from 0 to 1.
    pub(super) fn apply_on_host(&self, values: &mut [f32], info: &FrameInfo) {
        let area = info.active_area;
        let mut image =
            PlaneImage::new(values, area.width as usize, area.height as usize, info.cpp as usize);
        dng_opcodes::apply(
            &self.on_host,
            &mut image,
            info.cfa.map_or(1, |cfa| cfa.width()),
            65535.0,
            true,
        );
    }
}

impl<'a> Shading<'a> {
    /// `cfa` is the pattern if the opcode works on a mosaic, and `None` if on whole pixels.
    fn new(opcode: &'a Opcode, info: &FrameInfo, cfa: Option<Cfa>) -> Option<Self> {
        let (region, map_planes) = match opcode {
            Opcode::FixVignetteRadial { .. } => return Some(Self { opcode, planes: [Some(0); 4] }),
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
                        planes[channel(cfa, x, y)] = plane_of(0);
                    }
                }
                planes
            }
            None if info.cfa.is_some() || info.cpp == 3 => [0, 1, 1, 2].map(plane_of),
            _ => [plane_of(0); 4],
        };
        Some(Self { opcode, planes })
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
fn merge(shadings: &[Shading<'_>], size: [f64; 2]) -> anyhow::Result<GainMap> {
    let shared =
        shadings[0].grid().filter(|&grid| shadings.iter().all(|other| other.grid() == Some(grid)));
    let spacing = [1.0 / f64::from(MERGED_NODES - 1); 2];
    let grid = shared.unwrap_or(Grid { size: [MERGED_NODES; 2], origin: [0.0; 2], spacing });
    let node = |x: u32, y: u32| {
        let at =
            [0, 1].map(|axis| grid.origin[axis] + f64::from([x, y][axis]) * grid.spacing[axis]);
        std::array::from_fn(|channel| {
            let gain =
                |shading: &Shading<'_>| Some(shading.gain(shading.planes[channel]?, at, size));
            shadings.iter().filter_map(gain).product::<f64>() as f32
        })
    };
    let [columns, rows] = grid.size;
    let gains: Vec<[f32; 4]> =
        (0..rows).flat_map(|y| (0..columns).map(move |x| node(x, y))).collect();
    let narrow = |pair: [f64; 2]| pair.map(|value| value as f32);
    Ok(GainMap::new(columns, rows, &gains)?.with_grid(narrow(grid.origin), narrow(grid.spacing))?)
}
