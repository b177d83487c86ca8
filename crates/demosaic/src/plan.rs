//! Checks a request and turns it into the numbers that both backends work from.

use std::ops::Range;

use crate::cfa::{CHANNEL_COLOURS, Layout};
use crate::development::IDENTITY;
use crate::error::require;
use crate::mosaic::Sensor;
use crate::noise::Variance;
use crate::{Cfa, Error, GainMap, Method, Options, Orientation, Rect};

/// Samples are held to the range of `f16`, so that no method's sums of squares overflow `f32`.
pub(crate) const MAX_SAMPLE: f32 = 65504.0;

/// What a halo can miss at a frame's edge: X-Trans mirrors about an axis up to 2 samples inside
/// it, which moves a source by 4, a method may round its work out to a cell of 6, and highlight
/// recovery reads 1 further.
const MIRROR_SLACK: u32 = 10;

/// The least common multiple of an X-Trans cell's 6 samples and a RAW10 group's 4.
const WINDOW_ALIGNMENT: u32 = 12;

/// One axis of the mosaic.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub(crate) length: u32,
    /// The samples that become pixels.
    pub(crate) crop: Range<u32>,
    /// The last sample at or before the crop's start that begins a canonical cell. It may be negative.
    grid_start: i32,
    /// The first and last samples that the pattern is symmetric about.
    pub(crate) mirrors: [i32; 2],
    flipped: bool,
}

/// A tile's extent along one axis.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// The sample at the tile's canonical 0.
    pub(crate) origin: i32,
    /// The samples of the crop that it covers.
    pub(crate) wanted: Range<u32>,
    /// Where those go along the picture's matching axis.
    pub(crate) placed: Range<u32>,
}

impl Span {
    /// How many pixels precede the wanted ones.
    pub(crate) fn skip(&self) -> u32 {
        self.wanted.start.wrapping_add_signed(-self.origin)
    }

    /// How many pixels a method must make.
    pub(crate) fn extent(&self) -> u32 {
        self.skip() + self.wanted.len() as u32
    }
}

impl Axis {
    fn new(length: u32, crop: Range<u32>, layout: Layout, phase: u32, flipped: bool) -> Self {
        let (last, phase) = (length as i32 - 1, phase as i32);
        let mirrors = match layout {
            Layout::Bayer => [0, last],
            // X-Trans is symmetric about the canonical rows and columns 2 and 5.
            Layout::XTrans => [(2 - phase).rem_euclid(3), last - (last + phase + 1) % 3],
        };
        let start = crop.start as i32;
        let grid_start = start - (start + phase) % layout.period() as i32;
        Self { length, crop, grid_start, mirrors, flipped }
    }

    /// The sample that stands in for position `at`. It has the colour that `at` would have.
    pub(crate) fn mirror(&self, at: i32) -> u32 {
        if (0..self.length as i32).contains(&at) {
            return at as u32;
        }
        let [first, last] = self.mirrors;
        let cycle = 2 * (last - first);
        let offset = (at - first).abs() % cycle;
        (first + offset.min(cycle - offset)) as u32
    }

    /// The samples that a method with this halo can read for `span`, mirrored ones included. They
    /// start on a whole packed group and a whole cell.
    pub(crate) fn window(&self, span: &Span, halo: u32) -> Range<u32> {
        let reach = halo + MIRROR_SLACK;
        span.wanted.start.saturating_sub(reach) / WINDOW_ALIGNMENT * WINDOW_ALIGNMENT
            ..(span.wanted.end + reach).min(self.length)
    }

    /// The most by which a [`window`](Self::window) is longer than its span.
    #[cfg(feature = "gpu")]
    pub(crate) fn window_margin(halo: u32) -> u32 {
        2 * (halo + MIRROR_SLACK) + WINDOW_ALIGNMENT
    }

    /// The pixels from the first canonical cell to the crop's end.
    #[cfg(feature = "gpu")]
    pub(crate) fn extent(&self) -> u32 {
        self.crop.end.wrapping_add_signed(-self.grid_start)
    }

    /// Cuts the crop into spans of `step`, a multiple of the period, in the picture's order.
    pub(crate) fn spans(&self, step: u32) -> Vec<Span> {
        let Range { start, end } = self.crop;
        let span_at = |origin: i32| {
            let wanted = origin.max(start as i32) as u32..end.min(step.wrapping_add_signed(origin));
            let placed = match self.flipped {
                true => end - wanted.end..end - wanted.start,
                false => wanted.start - start..wanted.end - start,
            };
            Span { origin, wanted, placed }
        };
        let origins = (self.grid_start..end as i32).step_by(step as usize);
        let mut spans: Vec<Span> = origins.map(span_at).collect();
        if self.flipped {
            spans.reverse();
        }
        spans
    }
}

/// What happens to interpolated pixels: the part of a plan that needs no mosaic.
#[derive(Clone, Debug)]
pub(crate) struct Finish {
    pub(crate) axes: [Axis; 2],
    pub(crate) orientation: Orientation,
    /// Whether the gain map, the matrix and the offset are applied.
    pub(crate) develop: bool,
    /// Whether integer pixels get the sRGB curve.
    pub(crate) curve: bool,
    pub(crate) balance: [f32; 3],
    /// The balanced value at which each colour saturates, if highlights are to be recovered.
    pub(crate) saturation: Option<[f32; 3]>,
    pub(crate) gain_map: Option<GainMap>,
    /// With the exposure or the output's range folded in.
    pub(crate) matrix: [[f32; 3]; 3],
    /// Added after the matrix.
    pub(crate) offset: [f32; 3],
}

impl Finish {
    pub(crate) fn new(
        [width, height]: [u32; 2],
        cfa: Cfa,
        options: &Options,
        output: [u32; 2],
    ) -> Result<Self, Error> {
        let [columns, rows] = cropped([width, height], options)?;
        let (picture_width, picture_height) = options.output_size(width, height);
        if output != [picture_width, picture_height] {
            let [width, height] = output;
            return Err(Error::SizeMismatch { width, height, picture_width, picture_height });
        }
        let flips = options.orientation.flips();
        let [black, white] = options.range;
        let ordered = (1e-30..1e30).contains(&(white - black));
        require(ordered, "the output's range", options.range, "finite, with white above black")?;
        let mut finish = Self {
            axes: [
                Axis::new(width, columns, cfa.layout, cfa.phase[0], flips[0]),
                Axis::new(height, rows, cfa.layout, cfa.phase[1], flips[1]),
            ],
            orientation: options.orientation,
            develop: options.development.is_some() || options.range != [0.0, 1.0],
            curve: false,
            balance: [1.0; 3],
            saturation: None,
            gain_map: None,
            matrix: IDENTITY.map(|row| row.map(|m| m * (white - black))),
            offset: [black; 3],
        };
        if let Some(development) = &options.development {
            development.validate()?;
            finish.balance = development.balance();
            finish.curve = !development.linear;
            let levels = [0, 1, 2].map(|c| finish.balance[c] * development.saturation[c]);
            finish.saturation = development.recover_highlights.then_some(levels);
            finish.offset = [0.0; 3];
            finish.gain_map.clone_from(&development.gain_map);
            finish.matrix = development.matrix.map(|row| row.map(|m| m * development.exposure));
        }
        Ok(finish)
    }

    /// Makes this a finish for samples that `pedestal` has been taken off.
    fn restore(&mut self, pedestal: f32) {
        let balanced = self.balance.map(|gain| gain * pedestal);
        self.develop |= pedestal != 0.0;
        for (offset, row) in self.offset.iter_mut().zip(self.matrix) {
            *offset += (0..3).map(|c| row[c] * balanced[c]).sum::<f32>();
        }
        for (level, balanced) in self.saturation.iter_mut().flatten().zip(balanced) {
            *level = (*level - balanced).max(*level / 256.0);
        }
    }
}

/// The columns and rows of a mosaic of `size` that `options` ask for.
pub(crate) fn cropped(
    [width, height]: [u32; 2],
    options: &Options,
) -> Result<[Range<u32>; 2], Error> {
    let crop = options.crop.unwrap_or(Rect::of_size([width, height]));
    if crop.is_empty() || !crop.fits([width, height]) {
        return Err(Error::Crop { crop, width, height });
    }
    Ok([crop.columns(), crop.rows()])
}

/// A sample of channel `c` becomes `min((raw - black[c]) * gain[c], ceiling[c])`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Normalisation {
    pub(crate) black: [f32; 4],
    pub(crate) gain: [f32; 4],
    pub(crate) ceiling: [f32; 4],
}

impl Normalisation {
    pub(crate) fn new(sensor: &Sensor, balance: [f32; 3], saturation: Option<[f32; 3]>) -> Self {
        let crate::Levels { black, white } = sensor.levels;
        Self {
            black,
            gain: std::array::from_fn(|c| balance[CHANNEL_COLOURS[c]] / (white[c] - black[c])),
            // Above its white level a sensor records only pattern noise, which is not detail.
            ceiling: CHANNEL_COLOURS.map(|c| saturation.map_or(MAX_SAMPLE, |levels| levels[c])),
        }
    }
}

/// A checked request.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) sensor: Sensor,
    pub(crate) method: Method,
    pub(crate) normalisation: Normalisation,
    pub(crate) noise: Variance,
    pub(crate) finish: Finish,
}

impl Plan {
    pub(crate) fn new(sensor: Sensor, options: &Options, output: [u32; 2]) -> Result<Self, Error> {
        sensor.validate()?;
        let (method, cfa) = (options.method, sensor.cfa);
        if method == Method::Ahd && cfa.layout != Layout::Bayer {
            return Err(Error::BayerOnly { method, cfa });
        }
        let mut finish = Finish::new(sensor.size, cfa, options, output)?;
        let (noise, pedestal) = (options.noise.balanced(finish.balance)?, options.noise.pedestal);
        finish.restore(pedestal);
        let mut normalisation = Normalisation::new(&sensor, finish.balance, finish.saturation);
        for (black, white) in normalisation.black.iter_mut().zip(sensor.levels.white) {
            *black += pedestal * (white - *black);
        }
        Ok(Self { sensor, method, normalisation, noise, finish })
    }
}
