//! Reads a tile of the mosaic: unpacks, normalises and mirrors it.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::gain_map::GainRows;
use super::highlights::Highlights;
use crate::SampleFormat;
use crate::cfa::Layout;
use crate::mosaic::Mosaic;
use crate::plan::{MAX_SAMPLE, Normalisation, Plan, Span};

/// A whole number of cells and of vectors.
const RUN: usize = 48;

/// A [`Normalisation`] laid out along one row of the pattern, from column 0.
struct RowLevels {
    black: [f32; RUN],
    gain: [f32; RUN],
    ceiling: [f32; RUN],
}

/// Turns rows of a mosaic into signed, balanced floats.
pub(crate) struct Reader<'a> {
    mosaic: Mosaic<'a>,
    rows: Vec<RowLevels>,
    level: Level,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(mosaic: &Mosaic<'a>, normalisation: &Normalisation) -> Self {
        let cfa = mosaic.sensor.cfa;
        let [phase_x, phase_y] = cfa.phase.map(|phase| phase as usize);
        let row = |y: usize| {
            let spread = |values: [f32; 4]| {
                std::array::from_fn(|x| values[cfa.layout.channel(x + phase_x, y + phase_y)])
            };
            let Normalisation { black, gain, ceiling } = *normalisation;
            RowLevels { black: spread(black), gain: spread(gain), ceiling: spread(ceiling) }
        };
        Self {
            mosaic: *mosaic,
            rows: (0..cfa.layout.period()).map(row).collect(),
            level: Level::new(),
        }
    }

    /// The samples in `columns` of row `y`, by way of `line`, and then junk up to a whole number of
    /// vectors. They must start at a multiple of 12.
    pub(crate) fn read<'l>(
        &self,
        y: u32,
        columns: Range<u32>,
        line: &'l mut Vec<f32>,
    ) -> &'l mut [f32] {
        let count = columns.len();
        let line = super::tile::aligned(line, count.next_multiple_of(RUN));
        let (format, bytes) = (self.mosaic.sensor.format, self.mosaic.span(y, columns));
        let levels = &self.rows[y as usize % self.rows.len()];
        dispatch!(self.level, _simd => {
            unpack(format, bytes, line);
            normalise(levels, line);
        });
        &mut line[..count.next_multiple_of(16)]
    }
}

#[inline(always)]
fn unpack(format: SampleFormat, bytes: &[u8], line: &mut [f32]) {
    match format {
        SampleFormat::U8 => {
            for (value, &byte) in line.iter_mut().zip(bytes) {
                *value = byte.into();
            }
        }
        SampleFormat::U16 => {
            for (value, &pair) in line.iter_mut().zip(bytes.as_chunks().0) {
                *value = u16::from_ne_bytes(pair).into();
            }
        }
        SampleFormat::F32 => {
            for (value, &word) in line.iter_mut().zip(bytes.as_chunks().0) {
                let sample = f32::from_ne_bytes(word);
                *value = if sample.is_nan() { 0.0 } else { sample };
            }
        }
        SampleFormat::Raw10 => {
            let groups = line.as_chunks_mut::<4>().0.iter_mut().zip(bytes.as_chunks::<5>().0);
            for (values, group) in groups {
                for (i, value) in values.iter_mut().enumerate() {
                    *value = (i32::from(group[i]) << 2 | i32::from(group[4]) >> (2 * i) & 3) as f32;
                }
            }
        }
        SampleFormat::Raw12 => {
            let groups = line.as_chunks_mut::<2>().0.iter_mut().zip(bytes.as_chunks::<3>().0);
            for (values, group) in groups {
                for (i, value) in values.iter_mut().enumerate() {
                    *value =
                        (i32::from(group[i]) << 4 | i32::from(group[2]) >> (4 * i) & 15) as f32;
                }
            }
        }
    }
}

#[inline(always)]
fn normalise(levels: &RowLevels, line: &mut [f32]) {
    for run in line.as_chunks_mut::<RUN>().0 {
        // Computed whole and then stored, so that the compiler need not fear aliasing.
        let mut values = *run;
        for (x, value) in values.iter_mut().enumerate() {
            let scaled = (*value - levels.black[x]) * levels.gain[x];
            // Comparisons, unlike `min` and `max`, are one instruction each.
            let capped = if scaled < levels.ceiling[x] { scaled } else { levels.ceiling[x] };
            *value = if capped > -MAX_SAMPLE { capped } else { -MAX_SAMPLE };
        }
        *run = values;
    }
}

/// Memory that a [`Loader`] keeps between tiles.
#[derive(Default)]
pub(crate) struct Scratch {
    line: Vec<f32>,
    neighbour: Vec<f32>,
    around: [Vec<f32>; 3],
    pub(crate) gains: GainRows,
}

/// Makes the tiles that a method reads.
pub(crate) struct Loader<'a> {
    plan: &'a Plan,
    reader: Reader<'a>,
    highlights: Option<Highlights>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(mosaic: &Mosaic<'a>, plan: &'a Plan) -> Self {
        let highlights =
            plan.finish.saturation.map(|levels| Highlights::new(plan.sensor.cfa, levels));
        Self { plan, reader: Reader::new(mosaic, &plan.normalisation), highlights }
    }

    /// Fills the first `width` samples of each of `rows`, starting `halo` before the spans' origins.
    pub(crate) fn load<'r>(
        &self,
        spans: [&Span; 2],
        [halo, width]: [usize; 2],
        rows: impl Iterator<Item = &'r mut [f32]>,
        scratch: &mut Scratch,
    ) {
        let [across, down] = &self.plan.finish.axes;
        let window = across.window(spans[0], halo as u32);
        let left = spans[0].origin - halo as i32;
        // The part of a row that lies in the window and so is copied straight.
        let index_of = |x: u32| (x as i32 - left).clamp(0, width as i32) as usize;
        let inside = index_of(window.start)..index_of(window.end);
        let first = (left + inside.start as i32) as usize - window.start as usize;
        scratch.gains.start(window.clone());

        for (row, y) in rows.zip(spans[1].origin - halo as i32..) {
            let line = self.line(down.mirror(y), &window, scratch);
            row[inside.clone()].copy_from_slice(&line[first..first + inside.len()]);
            for i in (0..inside.start).chain(inside.end..width) {
                row[i] = line[self.column(left + i as i32, &window)];
            }
        }
    }

    /// Where in `window` column `x` or its mirror image is. Only pixels that are thrown away read
    /// past the window.
    fn column(&self, x: i32, window: &Range<u32>) -> usize {
        (self.plan.finish.axes[0].mirror(x).clamp(window.start, window.end - 1) - window.start)
            as usize
    }

    /// The `window` of row `y`, with its greens evened out and its highlights recovered.
    fn line<'s>(&self, y: u32, window: &Range<u32>, scratch: &'s mut Scratch) -> &'s [f32] {
        let (Plan { sensor, finish, .. }, count) = (self.plan, window.len());
        let line = self.reader.read(y, window.clone(), &mut scratch.line);
        let highlights =
            self.highlights.as_ref().filter(|highlights| highlights.any(y, &line[..count]));
        let is_bayer = sensor.cfa.layout == Layout::Bayer;
        let map = finish.gain_map.as_ref().filter(|_| is_bayer || highlights.is_some());
        let gains = map.map(|map| scratch.gains.row(self.reader.level, map, sensor.size, y));

        // The rest of the map follows interpolation, so that noise is the same all over the frame.
        if let Some([_, mean, _, split]) = gains.filter(|_| is_bayer) {
            let [phase_x, phase_y] = sensor.cfa.phase;
            let sign = if (y + phase_y).is_multiple_of(2) { 1.0 } else { -1.0 };
            for x in ((y + phase_y + phase_x + 1) as usize % 2..count).step_by(2) {
                line[x] *= 1.0 + sign * split[x] / mean[x];
            }
        }
        if let Some(highlights) = highlights {
            let ends = [window.start as i32 - 1, window.end as i32].map(|x| self.column(x, window));
            for (row, y) in scratch.around.iter_mut().zip(y as i32 - 1..) {
                let samples = self.reader.read(
                    finish.axes[1].mirror(y),
                    window.clone(),
                    &mut scratch.neighbour,
                );
                row.resize(samples.len() + 2, 0.0);
                row[1..=count].copy_from_slice(&samples[..count]);
                (row[0], row[count + 1]) = (samples[ends[0]], samples[ends[1]]);
            }
            highlights.recover(y, &scratch.around, gains, line);
        }
        line
    }
}
