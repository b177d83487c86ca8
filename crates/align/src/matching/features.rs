//! What the matcher keeps of a frame: a byte of edge strength for each pixel, and a summary of
//! each cell.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u64x4};
use rayon::prelude::*;

use super::tones::{Tone, ToneReader};
use crate::cpu::colour::{intensity_row, luma_row, visible_row};
use crate::cpu::simd::{LANES, lanes, load, sad};
use crate::frame::View;
use crate::geometry::{Grid, Point, Rect, X, Y, sub};
use crate::packed::Packed;
use crate::{Error, Feature, Options, Sample};

/// The side of a cell in pixels, which is what one SAD instruction sums.
pub(crate) const CELL: i32 = 8;
/// The edge value of a flat area.
pub(crate) const FLAT: u8 = 128;
/// An edge value reads this many pixels more than one, to the right and below.
pub(super) const REACH: i32 = 3;
/// Gradients up to this are dropped: sensor noise, dither and faint JPEG ringing.
const DEAD_ZONE: u8 = 3;
/// Gradients are clipped to this, so that grey text weighs nearly as much as black.
const CLIP: u8 = 63;
/// Pixel rows in one task.
const BAND: usize = 64;
/// Colour samples along each side of a frame.
const COLOUR_GRID: i32 = 16;

/// The edges within one cell.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Texture {
    /// The sum of edge strengths.
    pub(crate) energy: u16,
    /// How much the cell changes when moved a pixel in x, and in y.
    pub(crate) variation: [u16; 2],
    /// Whether transparent pixels touch the cell.
    pub(crate) hidden: bool,
}

impl Texture {
    /// How well the cell fixes a position both ways. A straight line scores nothing.
    pub(crate) fn information(self) -> u16 {
        if self.hidden { 0 } else { self.variation[X].min(self.variation[Y]) }
    }

    pub(crate) fn is_corner(self) -> bool {
        let information = u32::from(self.information());
        information >= 24 && information * 5 >= self.variation[X].max(self.variation[Y]).into()
    }
}

#[derive(Debug)]
pub(crate) struct Features {
    /// Where the planes start in the frame.
    pub(crate) origin: Point,
    /// [`FLAT`] plus the diagonal gradient between two 2x2 means of luma.
    pub(crate) edges: Packed,
    pub(crate) intensity: Option<Packed>,
    pub(crate) cells: Grid<Texture>,
    pub(super) tones: Grid<Tone>,
    /// The energy of a cell that holds only noise.
    pub(crate) noise: f32,
    /// Whether any cell is hidden.
    pub(crate) has_holes: bool,
    /// Colours on a coarse grid, which tell smooth frames apart where edges cannot.
    colours: Vec<[u8; 4]>,
}

type RowReader<'a> = &'a (dyn Fn(i32) -> Cow<'a, [[u8; 4]]> + Sync);

impl Features {
    pub(crate) fn new<T: Sample>(
        frame: View<'_, T>,
        options: &Options,
        index: usize,
    ) -> Result<Self, Error> {
        let frame = frame.visible(options.input_crop, index)?;
        let row = |y| T::row_to_u8(frame.row(frame.rect.min[Y] + y));
        Ok(Self::from_rows(frame.rect, &row, options.feature))
    }

    fn from_rows(rect: Rect, row: RowReader<'_>, feature: Feature) -> Self {
        let _span = tracing::info_span!("features").entered();
        let size = sub(rect.size(), [REACH; 2]);
        let width = size[X] as usize;
        let mut edges = Packed::zeroed(size);
        let mut tones = Grid::<Tone>::new(Rect::of_size(size).squares(CELL));
        let columns = tones.rect.len(X) as usize;
        let tone_bands = tones.values.par_chunks_mut(BAND / CELL as usize * columns);
        let bands = edges.pixels_mut().par_chunks_mut(BAND * width).zip(tone_bands).enumerate();
        let holed_rows: Vec<i32> = bands
            .flat_map_iter(|(band, (out, tones))| {
                let (top, tones) = ((band * BAND) as i32, ToneReader::new(tones, columns));
                dispatch!(Level::new(), _simd => edge_band(row, top, out, width, tones))
            })
            .collect();

        let mut cells = Grid::<Texture>::new(tones.rect);
        let rows = cells.values.par_chunks_mut(cells.rect.len(X) as usize).enumerate();
        rows.with_min_len(BAND / 2).for_each(|(y, out)| {
            dispatch!(Level::new(), simd => texture_row(simd, &edges, y as i32 * CELL, out));
        });
        let has_holes = !holed_rows.is_empty();
        for y in holed_rows {
            for (x, _) in (0..).zip(row(y).iter()).filter(|(_, pixel)| pixel[3] == 0) {
                let touched = Rect::new([x - REACH, y - REACH], [REACH + 1; 2]).squares(CELL);
                touched.intersect(cells.rect).points().for_each(|cell| cells[cell].hidden = true);
            }
        }

        let intensity = (feature == Feature::Intensity).then(|| {
            let mut plane = Packed::zeroed(size);
            plane.pixels_mut().par_chunks_mut(width).enumerate().with_min_len(BAND).for_each(
                |(y, out)| {
                    dispatch!(Level::new(), _simd => intensity_row(&row(y as i32 + 2)[2..], out));
                },
            );
            plane
        });
        let place = |axis: usize, step: i32| rect.len(axis) * (2 * step + 1) / (2 * COLOUR_GRID);
        let colours = (0..COLOUR_GRID).map(|y| row(place(Y, y)));
        let colours = colours
            .flat_map(|row| (0..COLOUR_GRID).map(move |x| row[place(X, x) as usize]))
            .collect();
        Self {
            colours,
            origin: rect.min,
            noise: noise(&cells),
            edges,
            intensity,
            cells,
            tones,
            has_holes,
        }
    }

    /// Whether most of the colours agree. Frames without edges in common must agree closely.
    pub(crate) fn looks_like(&self, other: &Self, share_edges: bool) -> bool {
        let is_noisy = self.noise + other.noise > 0.0;
        let (tolerance, percent) =
            if share_edges { (if is_noisy { 48 } else { 10 }, 65) } else { (1, 97) };
        let agrees = |(a, b): &(&[u8; 4], &[u8; 4])| {
            a[3].min(b[3]) == 0 || (0..3).all(|c| a[c].abs_diff(b[c]) <= tolerance)
        };
        let agreeing = self.colours.iter().zip(&other.colours).filter(agrees).count();
        // The grids of unequal frames lie on different pixels.
        (share_edges && self.edges.size != other.edges.size)
            || agreeing * 100 >= self.colours.len() * percent
    }

    /// The plane that strips are taken from and searched in.
    pub(crate) fn searched(&self) -> &Packed {
        self.intensity.as_ref().unwrap_or(&self.edges)
    }

    /// In the cell-sized patches at these corners, the shares of pixels with no edge and with a
    /// gentle one.
    pub(crate) fn edge_shares(&self, corners: impl Iterator<Item = Point>) -> [f32; 2] {
        let frame = Rect::of_size(self.edges.size);
        let (mut flat, mut gentle, mut all) = (0, 0, 0);
        for p in corners.flat_map(|corner| Rect::new(corner, [CELL; 2]).intersect(frame).points()) {
            let strength = self.edges.at(p).abs_diff(FLAT);
            flat += u32::from(strength == 0);
            gentle += u32::from((1..CLIP * 3 / 4).contains(&strength));
            all += 1;
        }
        [flat, gentle].map(|count| count as f32 / all.max(1) as f32)
    }
}

/// Writes the edge rows from `top` on, and returns the frame rows that have transparent pixels.
#[inline(always)]
fn edge_band(
    row: RowReader<'_>,
    top: i32,
    out: &mut [u8],
    width: usize,
    mut tones: ToneReader<'_>,
) -> Vec<i32> {
    let mean = |a: u8, b: u8| ((u16::from(a) + u16::from(b) + 1) >> 1) as u8;
    let (full, boxed) = (width + REACH as usize, width + 2);
    let (mut luma, mut luma_above) = (vec![0; full], vec![0; full]);
    let [mut oldest, mut middle, mut newest] = [(); 3].map(|()| vec![0; boxed]);
    let mut holed_rows = Vec::new();
    for step in 0..out.len() / width + REACH as usize {
        let pixels = row(top + step as i32);
        (luma, luma_above) = (luma_above, luma);
        luma_row(&pixels, &mut luma);
        tones.read(step, &luma_above, &luma);
        if !visible_row(&pixels) {
            holed_rows.push(top + step as i32);
        }
        (oldest, middle, newest) = (middle, newest, oldest);
        let (above, below, means) =
            (&luma_above[..boxed + 1], &luma[..boxed + 1], &mut newest[..boxed]);
        for x in 0..boxed {
            means[x] = mean(mean(above[x], above[x + 1]), mean(below[x], below[x + 1]));
        }
        if let Some(y) = step.checked_sub(REACH as usize) {
            let out = &mut out[y * width..][..width];
            for ((out, &from), &to) in out.iter_mut().zip(&oldest).zip(&newest[2..]) {
                let rise = to.saturating_sub(from).saturating_sub(DEAD_ZONE).min(CLIP);
                let fall = from.saturating_sub(to).saturating_sub(DEAD_ZONE).min(CLIP);
                *out = FLAT.wrapping_add(rise).wrapping_sub(fall);
            }
        }
    }
    holed_rows
}

#[inline(always)]
fn texture_row<S: Simd>(simd: S, edges: &Packed, top: i32, out: &mut [Texture]) {
    let [width, height] = edges.size;
    for (x, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES / CELL as usize)) {
        let inside = lanes(simd, 0, width - 1 - x);
        let flat = u8x32::splat(simd, FLAT) & inside;
        let mut sums = u64x4::splat(simd, 0);
        for y in top..(top + CELL).min(height - 1) {
            let at = edges.position([x, y]);
            let here = load(simd, &edges.bytes, at) & inside;
            let right = load(simd, &edges.bytes, at + 1) & inside;
            let below = load(simd, &edges.bytes, at + edges.width()) & inside;
            sums +=
                sad(simd, here, flat) | sad(simd, here, right) << 16 | sad(simd, here, below) << 32;
        }
        for (out, sums) in out.iter_mut().zip(sums.to_array()) {
            let variation = [(sums >> 16) as u16, (sums >> 32) as u16];
            *out = Texture { energy: sums as u16, variation, hidden: false };
        }
    }
}

/// A multiple of the energy of the flattest cells: even a dense table has gaps, and a photograph
/// has smooth parts. The cap keeps a fully textured picture from passing as noise.
fn noise(cells: &Grid<Texture>) -> f32 {
    const CAP: f32 = 160.0;
    let mut energies: Vec<u16> = cells.values.iter().step_by(7).map(|cell| cell.energy).collect();
    let rank = energies.len() / 14;
    (3.0 * f32::from(*energies.select_nth_unstable(rank).1)).min(CAP)
}
