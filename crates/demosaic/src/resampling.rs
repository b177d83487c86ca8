//! Plans a frame that is warped or scaled: where each pixel of the picture lies on the sensor.

use std::ops::Range;

use crate::development::IDENTITY;
use crate::error::require;
use crate::plan::{Finish, cropped};
use crate::warp::Lens;
use crate::{Cfa, Development, Error, Options, Orientation, Rect};

/// The most warps of one frame. `resample.wgsl` has room for as many.
pub(crate) const MAX_WARPS: usize = 4;
/// No lens is magnified anywhere by more than this, and each tile's source stays of a tile's size.
const MAX_STRETCH: f32 = 4.0;
/// The most by which the colours may lie apart, as a share of the sensor's longer side.
const MAX_FRINGE: f32 = 0.05;
/// The cells along each side of the grids on which a warp is checked and bounded.
const GRID: u32 = 32;
/// The samples read beyond a position: 2 by the cubic, and 1 for the bend between grid points.
const REACH: u32 = 3;

/// A frame that is made in two stages. The first makes a rectangle of balanced camera RGB as any
/// frame is made. The second resamples that with Catmull and Rom's cubic, and finishes it.
#[derive(Clone, Debug)]
pub(crate) struct Resampling {
    /// Over the scaled crop, before it is turned.
    pub(crate) finish: Finish,
    /// Pixel `p` of the scaled crop lies at `start + p * step` in the corrected frame.
    pub(crate) start: [f32; 2],
    pub(crate) step: [f32; 2],
    /// From the corrected frame back to the sensor.
    pub(crate) lenses: Vec<Lens>,
    /// Whether the colours move differently.
    pub(crate) by_plane: bool,
    sensor_size: [u32; 2],
    first_stage: Options,
}

impl Resampling {
    /// `None` if `options` move no pixel.
    pub(crate) fn new(
        size: [u32; 2],
        options: &Options,
        output: [u32; 2],
    ) -> Result<Option<Self>, Error> {
        if options.warps.is_empty() && options.scale == [1.0; 2] {
            return Ok(None);
        }
        let (scale, warps) = (options.scale, &options.warps);
        let moderate =
            scale.iter().all(|factor| (MAX_STRETCH.recip()..=MAX_STRETCH).contains(factor));
        require(moderate, "the scale", scale, "1/4 to 4")?;
        require(warps.len() <= MAX_WARPS, "the number of warps", warps.len(), "at most 4")?;
        let crop = cropped(size, options)?;
        let scaled = options.orientation.axes(options.output_size(size[0], size[1]).into());

        let mut first_stage = Options {
            range: [0.0, 1.0],
            warps: Vec::new(),
            scale: [1.0; 2],
            orientation: Orientation::Upright,
            ..options.clone()
        };
        let mut second_stage = Options {
            range: options.range,
            orientation: options.orientation,
            ..Options::default()
        };
        second_stage.development = first_stage.development.as_mut().map(|first| Development {
            matrix: std::mem::replace(&mut first.matrix, IDENTITY),
            exposure: std::mem::replace(&mut first.exposure, 1.0),
            linear: first.linear,
            ..Development::default()
        });

        let step = [0, 1].map(|axis| crop[axis].len() as f32 / scaled[axis] as f32);
        let resampling = Self {
            // The pattern only decides where tiles start.
            finish: Finish::new(scaled, Cfa::RGGB, &second_stage, output)?,
            start: [0, 1].map(|axis| crop[axis].start as f32 + 0.5 * step[axis] - 0.5),
            step,
            lenses: warps.iter().rev().map(|warp| Lens::new(warp, size)).collect(),
            by_plane: warps.iter().any(|warp| warp.planes != [warp.planes[0]; 3]),
            sensor_size: size,
            first_stage,
        };
        let expected = "finite, stretch by at most 4, and part the colours by at most 5%";
        require(resampling.is_a_lens(), "the warp", warps, expected)?;
        Ok(Some(resampling))
    }

    fn source(&self, plane: usize, corrected: [f32; 2]) -> [f32; 2] {
        self.lenses.iter().fold(corrected, |at, lens| lens.source(plane, at))
    }

    fn is_a_lens(&self) -> bool {
        let cell = self.sensor_size.map(|length| length as f32 / GRID as f32);
        let near = |a: [f32; 2], b: [f32; 2], most: f32| (a[0] - b[0]).hypot(a[1] - b[1]) <= most;
        let fringe = MAX_FRINGE * cell[0].max(cell[1]) * GRID as f32;
        let mut planes = self.lenses.iter().flat_map(|lens| lens.planes);
        planes.all(|[zoom, ..]| zoom >= MAX_STRETCH.recip())
            && (0..GRID * GRID).all(|i| {
                let [x, y] = [(i % GRID) as f32 * cell[0], (i / GRID) as f32 * cell[1]];
                let green = self.source(1, [x, y]);
                near(green, self.source(1, [x + cell[0], y]), MAX_STRETCH * cell[0])
                    && near(green, self.source(1, [x, y + cell[1]]), MAX_STRETCH * cell[1])
                    && [0, 2].iter().all(|&plane| near(green, self.source(plane, [x, y]), fringe))
            })
    }

    /// The part of the sensor that these columns and rows of the scaled crop are made from.
    pub(crate) fn bounds(&self, pixels: [&Range<u32>; 2]) -> Rect {
        let (mut low, mut high) = ([f32::MAX; 2], [f32::MIN; 2]);
        for i in 0..(GRID + 1).pow(2) {
            let corrected = [0, 1].map(|axis| {
                let share = [i % (GRID + 1), i / (GRID + 1)][axis] as f32 / GRID as f32;
                let pixel = pixels[axis].start as f32 + share * (pixels[axis].len() - 1) as f32;
                self.start[axis] + pixel * self.step[axis]
            });
            for plane in 0..if self.by_plane { 3 } else { 1 } {
                let at = self.source(plane, corrected);
                low = [low[0].min(at[0]), low[1].min(at[1])];
                high = [high[0].max(at[0]), high[1].max(at[1])];
            }
        }
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let last = self.sensor_size[axis] - 1;
            let start = (low[axis] as u32).min(last).saturating_sub(REACH);
            let end = (high[axis] as u32).saturating_add(REACH).clamp(start, last);
            (start, end - start + 1)
        });
        Rect { x, y, width, height }
    }

    /// The options that make `bounds` of the first stage, as floats.
    pub(crate) fn first_stage(&self, bounds: Rect) -> Options {
        Options { crop: Some(bounds), ..self.first_stage.clone() }
    }
}
