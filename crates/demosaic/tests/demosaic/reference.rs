//! Everything around a method, as formulas in `f64`, with bilinear interpolation in the middle.

use twinpass_demosaic::{Cfa, Levels, Options, Orientation, Rect};

/// A gain map as its caller states it.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub(crate) size: [u32; 2],
    pub(crate) gains: Vec<[f32; 4]>,
}

pub(crate) struct Reference<'a> {
    pub(crate) raw: &'a [f32],
    pub(crate) size: [u32; 2],
    pub(crate) cfa: Cfa,
    pub(crate) levels: Levels,
    pub(crate) map: Option<&'a Map>,
    pub(crate) options: &'a Options,
}

pub(crate) fn srgb_curve(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

impl Reference<'_> {
    /// Reflects `at` about the outermost lines that the pattern is symmetric about.
    fn mirror(&self, axis: usize, mut at: i32) -> u32 {
        let length = self.size[axis] as i32;
        if (0..length).contains(&at) {
            return at as u32;
        }
        let colour = |along: i32, across: u32| match axis {
            0 => self.cfa.colour(along as u32 + 6, across),
            _ => self.cfa.colour(across, along as u32 + 6),
        };
        let symmetric = |line: &i32| {
            (0..6).all(|across| {
                (1..4).all(|d| colour(line + 6 - d, across) == colour(line + 6 + d, across))
            })
        };
        let (first, last) =
            ((0..length).find(symmetric).unwrap(), (0..length).rfind(symmetric).unwrap());
        while at < first || at > last {
            at = if at < first { 2 * first - at } else { 2 * last - at };
        }
        at as u32
    }

    fn gains(&self, site: [u32; 2]) -> [f64; 4] {
        let Some(map) = self.map else { return [1.0; 4] };
        let position = [0, 1].map(|i| {
            (f64::from(site[i]) + 0.5) / f64::from(self.size[i]) * f64::from(map.size[i] - 1)
        });
        let tent =
            |axis: usize, node: u32| (1.0 - (position[axis] - f64::from(node)).abs()).max(0.0);
        let nodes = || {
            (0..)
                .zip(&map.gains)
                .map(|(i, gains)| (tent(0, i % map.size[0]) * tent(1, i / map.size[0]), gains))
        };
        [0, 1, 2, 3].map(|c| nodes().map(|(weight, gains)| weight * f64::from(gains[c])).sum())
    }

    fn balance(&self) -> [f64; 3] {
        let gains =
            self.options.development.as_ref().map_or([1.0; 3], |d| d.white_balance).map(f64::from);
        gains.map(|gain| gain / gains[0].min(gains[1]).min(gains[2]))
    }

    fn recovers(&self) -> bool {
        self.options.development.as_ref().is_some_and(|development| development.recover_highlights)
    }

    /// The colour, the channel and the level from 0 to 1 at any position.
    fn read(&self, x: i32, y: i32) -> (usize, usize, f64) {
        let (x, y) = (self.mirror(0, x), self.mirror(1, y));
        let colour = self.cfa.colour(x, y);
        let in_blue_row = self.cfa.period() == 2 && self.cfa.colour(x + 1, y) == 2;
        let channel = if in_blue_row { 2 } else { [0, 1, 3][colour] };
        let [black, white] =
            [self.levels.black, self.levels.white].map(|levels| f64::from(levels[channel]));
        let level =
            (f64::from(self.raw[(y * self.size[0] + x) as usize]) - black) / (white - black);
        (colour, channel, if self.recovers() { level.min(1.0) } else { level })
    }

    /// The colour at any position, and the value that a method is given there.
    fn sample(&self, x: i32, y: i32) -> (usize, f64) {
        let (x, y) = (self.mirror(0, x), self.mirror(1, y));
        let (own, channel, level) = self.read(x as i32, y as i32);
        let gains = self.gains([x, y]);
        let by_colour = [gains[0], (gains[1] + gains[2]) / 2.0, gains[3]];
        let split = if self.cfa.period() == 2 { gains[channel] / by_colour[own] } else { 1.0 };
        let value = level * self.balance()[own] * split;
        let doubt = |level: f64| ((level - 0.94) / 0.04).clamp(0.0, 1.0);
        if !self.recovers() || doubt(level) == 0.0 {
            return (own, value);
        }
        let others: Vec<(f64, f64)> = (0..9)
            .map(|i| self.read(x as i32 + i % 3 - 1, y as i32 + i / 3 - 1))
            .filter(|tap| tap.0 != own)
            .map(|(c, _, level)| {
                (level * self.balance()[c] * by_colour[c] / by_colour[own], doubt(level))
            })
            .collect();
        let brightest = others.iter().fold(value, |most, tap| most.max(tap.0));
        let raised = others.iter().map(|(value, doubt)| value + doubt * (brightest - value));
        let estimate = raised.sum::<f64>() / others.len() as f64;
        (own, value + doubt(level) * (estimate - value).max(0.0))
    }

    /// The linear pixel at a site of the sensor.
    fn pixel(&self, x: u32, y: u32) -> [f64; 3] {
        let window: Vec<_> =
            (0..9).map(|i| self.sample(x as i32 + i % 3 - 1, y as i32 + i / 3 - 1)).collect();
        let camera = [0, 1, 2].map(|c| {
            let same: Vec<f64> = window.iter().filter(|tap| tap.0 == c).map(|tap| tap.1).collect();
            if window[4].0 == c {
                window[4].1
            } else {
                same.iter().sum::<f64>() / same.len() as f64
            }
        });
        let Some(development) = &self.options.development else { return camera };
        let [r, g0, g1, b] = self.gains([x, y]);
        let rgb = [camera[0] * r, camera[1] * (g0 + g1) / 2.0, camera[2] * b];
        development
            .matrix
            .map(|row| (0..3).map(|c| f64::from(row[c] * development.exposure) * rgb[c]).sum())
    }

    /// The linear picture, cropped and turned.
    pub(crate) fn picture(&self) -> Vec<[f64; 3]> {
        let [width, height] = self.size;
        let crop = self.options.crop.unwrap_or(Rect { x: 0, y: 0, width, height });
        let (right, bottom) = (crop.width - 1, crop.height - 1);
        let (width, height) = self.options.output_size(width, height);
        let pixel = |i: u32| {
            let (x, y) = (i % width, i / width);
            let (u, v) = match self.options.orientation {
                Orientation::Upright => (x, y),
                Orientation::FlipHorizontal => (right - x, y),
                Orientation::Rotate180 => (right - x, bottom - y),
                Orientation::FlipVertical => (x, bottom - y),
                Orientation::Transpose => (y, x),
                Orientation::Rotate90 => (y, bottom - x),
                Orientation::Transverse => (right - y, bottom - x),
                Orientation::Rotate270 => (right - y, x),
            };
            self.pixel(crop.x + u, crop.y + v)
        };
        (0..width * height).map(pixel).collect()
    }
}
