//! Turns photographs into noisy mosaics whose true colours are known.

use std::f64::consts::TAU;
use std::fs::{self, File};
use std::io::BufReader;
use std::ops::Index;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Noise variance divided by signal, from a clean sensor to a high ISO. Clean input counts twice.
const SHOT_NOISE: [f64; 4] = [0.0, 0.0, 2e-4, 8e-4];
/// Pixels drawn from each mosaic, so that a large photograph counts no more than a small one.
const PIXELS_PER_MOSAIC: usize = 60_000;
/// How far the filters, and the direction weights behind them, read from a pixel.
const MARGIN: i32 = 4;
/// The smallest side that leaves a whole X-Trans period inside the margins at half size.
const MIN_SIDE: u32 = 48;

pub(super) type Point = [i32; 2];

/// A colour filter pattern, row by row.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) period: i32,
    pub(super) letters: &'static [u8],
}

impl Pattern {
    /// 0 for red, 1 for green, 2 for blue.
    pub(super) fn colour(self, p: Point) -> usize {
        match self.letters[self.position(p)] {
            b'R' => 0,
            b'G' => 1,
            _ => 2,
        }
    }

    pub(super) fn position(self, [x, y]: Point) -> usize {
        (y.rem_euclid(self.period) * self.period + x.rem_euclid(self.period)) as usize
    }
}

pub(super) struct Grid<T> {
    pub(super) width: i32,
    pub(super) height: i32,
    values: Vec<T>,
}

impl<T> Grid<T> {
    pub(super) fn from_fn(width: i32, height: i32, value: impl FnMut(Point) -> T) -> Self {
        let points = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
        Self { width, height, values: points.map(value).collect() }
    }
}

impl<T> Index<Point> for Grid<T> {
    type Output = T;

    /// Repeats the edge outside the grid.
    fn index(&self, [x, y]: Point) -> &T {
        let (x, y) = (x.clamp(0, self.width - 1), y.clamp(0, self.height - 1));
        &self.values[y as usize * self.width as usize + x as usize]
    }
}

/// A mosaic, and the pixels of it to learn from with their clean colours.
pub(super) struct Example {
    pub(super) mosaic: Grid<f32>,
    pub(super) truth: Vec<(Point, [f32; 3])>,
}

/// Every PNG file of a folder, in linear light, in the order of their names.
pub(super) fn read_folder(folder: &Path) -> Result<Vec<Grid<[f32; 3]>>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("png")));
    paths.sort();
    ensure!(!paths.is_empty(), "{} holds no PNG file", folder.display());
    paths
        .iter()
        .map(|path| read(path).with_context(|| format!("cannot use {}", path.display())))
        .collect()
}

fn read(path: &Path) -> Result<Grid<[f32; 3]>> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
    let png::OutputInfo { width, height, color_type, line_size, .. } =
        reader.next_frame(&mut bytes)?;
    let channels = color_type.samples();
    ensure!(channels >= 3, "it has no colour");
    ensure!(width.min(height) >= MIN_SIDE, "{width}x{height} is under {MIN_SIDE} pixels a side");
    Ok(Grid::from_fn(width as i32, height as i32, |[x, y]| {
        let pixel = &bytes[y as usize * line_size + x as usize * channels..];
        [0, 1, 2].map(|c| decode_srgb(pixel[c]))
    }))
}

fn decode_srgb(code: u8) -> f32 {
    let v = f64::from(code) / 255.0;
    (if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) }) as f32
}

/// Mosaics each photograph at each noise level, at full size and (which is sharper) at half size.
///
/// No flips or turns are needed: the filters are tied to the pattern's symmetries.
pub(super) fn examples(
    photographs: &[Grid<[f32; 3]>],
    pattern: Pattern,
    seed: u64,
) -> Vec<Example> {
    let mut random = Random::new(seed);
    let mut examples = Vec::new();
    for photograph in photographs {
        let half = halved(photograph);
        for shot in SHOT_NOISE {
            examples.extend([photograph, &half].map(|p| example(p, pattern, shot, &mut random)));
        }
    }
    examples
}

fn halved(full: &Grid<[f32; 3]>) -> Grid<[f32; 3]> {
    Grid::from_fn(full.width / 2, full.height / 2, |[x, y]| {
        let block = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[i, j]| full[[2 * x + i, 2 * y + j]]);
        [0, 1, 2].map(|c| block.iter().map(|pixel| pixel[c]).sum::<f32>() / 4.0)
    })
}

fn example(picture: &Grid<[f32; 3]>, pattern: Pattern, shot: f64, random: &mut Random) -> Example {
    let shift = [random.below(pattern.period), random.below(pattern.period)];
    let clean = |[x, y]: Point| picture[[x + shift[0], y + shift[1]]];
    let (width, height) = (picture.width - shift[0], picture.height - shift[1]);
    let mosaic = Grid::from_fn(width, height, |p| {
        let light = f64::from(clean(p)[pattern.colour(p)]);
        (light + (shot * light).sqrt() * random.normal()) as f32
    });
    let count = PIXELS_PER_MOSAIC.min(width as usize * height as usize);
    let truth = (0..count).map(|_| {
        let p = [width, height].map(|side| MARGIN + random.below(side - 2 * MARGIN));
        (p, clean(p))
    });
    Example { mosaic, truth: truth.collect() }
}

/// SplitMix64 (Steele, Lea and Flood, 2014), whose stream no dependency's update can change.
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Uniform in `0..1`.
    pub(super) fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn below(&mut self, end: i32) -> i32 {
        (self.unit() * f64::from(end)) as i32
    }

    /// A unit normal, by the Box-Muller transform.
    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (TAU * self.unit()).cos()
    }
}
