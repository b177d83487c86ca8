//! The input, and the check of a timed result.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use twinpass_demosaic::{
    Cfa, Development, Levels, Method, Mosaic, Noise, Options, Plane, PlaneMut, Rect, demosaic,
};

pub(super) const BLACK: u16 = 512;
pub(super) const WHITE: u16 = 16383;
pub(super) const WHITE_BALANCE: [f32; 3] = [2.0, 1.0, 1.5];
/// A typical camera's, to sRGB primaries.
pub(super) const MATRIX: [[f32; 3]; 3] = [[1.7, -0.6, -0.1], [-0.2, 1.5, -0.3], [0.0, -0.5, 1.5]];
/// The width of the strips that are checked. The twin of the largest network is slow.
const STRIP: u32 = 64;

/// A sensor's view of slanted, coloured tiles with grain.
pub(super) struct Frame {
    pub(super) samples: Vec<u16>,
    pub(super) size: [u32; 2],
    pub(super) cfa: Cfa,
}

impl Frame {
    pub(super) fn new([width, height]: [u32; 2], cfa: Cfa) -> Self {
        let mut samples = vec![0; width as usize * height as usize];
        samples.par_chunks_mut(width as usize).zip(0..height).for_each(|(row, y)| {
            let colours = [0, 1, 2, 3, 4, 5].map(|x| cfa.colour(x, y));
            for (sample, x) in row.iter_mut().zip(0..) {
                let colour = colours[x as usize % 6];
                let tile = random((x + y / 3) / 37, (y + x / 5) / 29).to_le_bytes();
                let grain = 0.97 + 0.06 / 255.0 * f32::from(random(x, y) as u8);
                let light = f32::from(tile[3]) * (f32::from(tile[colour]) + 255.0) / 150_000.0;
                let signal = light * grain / WHITE_BALANCE[colour] * f32::from(WHITE - BLACK);
                *sample = BLACK + signal as u16;
            }
        });
        Self { samples, size: [width, height], cfa }
    }

    pub(super) fn levels() -> Levels {
        Levels::uniform(BLACK.into(), WHITE.into())
    }

    pub(super) fn options(method: Method, noise: Noise) -> Options {
        let mut development = Development::default();
        (development.white_balance, development.matrix) = (WHITE_BALANCE, MATRIX);
        let mut options = Options::default();
        (options.method, options.noise, options.development) = (method, noise, Some(development));
        options
    }

    pub(super) fn mosaic(&self) -> Result<Mosaic<'_>> {
        let samples = Plane::new(&self.samples, self.size[0], self.size[1])?;
        Ok(Mosaic::new(samples, self.cfa).with_levels(Self::levels()))
    }

    pub(super) fn picture(&self) -> Vec<[u8; 4]> {
        vec![[0; 4]; self.samples.len()]
    }

    /// Compares a full row and a full column of tiles with the twin. They cross every band.
    pub(super) fn check(&self, case: &str, picture: &[[u8; 4]], options: &Options) -> Result<()> {
        let [width, height] = self.size;
        let tolerance = match options.method {
            Method::Bilinear | Method::Ahd | Method::EdgeAware => 1,
            // The networks run in half precision where the device has it.
            _ => 8,
        };
        let column = Rect { x: width - STRIP, y: 0, width: STRIP, height };
        let row = Rect { x: 0, y: height / 2, width, height: STRIP };
        for strip in [column, row] {
            let mut options = options.clone();
            options.crop = Some(strip);
            let mut twin = vec![[0u8; 4]; (strip.width * strip.height) as usize];
            let out = PlaneMut::new(&mut twin, strip.width, strip.height)?;
            demosaic(&self.mosaic()?, out, &options)?;
            for (wanted, i) in twin.iter().zip(0..) {
                let (x, y) = (strip.x + i % strip.width, strip.y + i / strip.width);
                let found = picture[y as usize * width as usize + x as usize];
                let near = found.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) <= tolerance);
                ensure!(near, "{case}: pixel ({x}, {y}) is {found:?}, the twin's is {wanted:?}");
            }
        }
        Ok(())
    }
}

/// Well-mixed bits for a position.
fn random(x: u32, y: u32) -> u32 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (u64::from(y) << 32 | u64::from(x)).wrapping_add(1).wrapping_mul(GOLDEN);
    ((mixed ^ mixed >> 32).wrapping_mul(GOLDEN) >> 32) as u32
}
