//! Reversed `f32` depth and two `f16`s of motion.

use std::path::Path;

use anyhow::Context;
use twinpass_dilate::files::{Channels, Passes};
use twinpass_dilate::{Plane, f16};

pub(super) struct Frame {
    pub(super) size: [u32; 2],
    pub(super) depth: Vec<f32>,
    pub(super) motion: Vec<[f16; 2]>,
}

const NEAR: f32 = 0.1;
const FAR: f32 = 1000.0;

impl Frame {
    /// No two pixels in reach of each other have the same motion, so that a wrong source shows.
    fn new(size: [u32; 2], depth: impl Fn(u32, u32) -> f32) -> Self {
        let pixels = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y)));
        let motion = |(x, y)| [x, y].map(|side: u32| f16::from_f32((side % 32) as f32 / 4.0 - 4.0));
        Self {
            size,
            depth: pixels.clone().map(|(x, y)| depth(x, y)).collect(),
            motion: pixels.map(motion).collect(),
        }
    }

    /// Random foreground depth.
    pub(super) fn no_sky(size: [u32; 2]) -> Self {
        Self::new(size, |x, y| {
            let mixed = (u64::from(y) << 32 | u64::from(x)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let random = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40;
            0.01 + 0.98 * random as f32 / (1 << 24) as f32
        })
    }

    /// All sky, but for one pixel in every 16x16 block.
    pub(super) fn worst_case(size: [u32; 2]) -> Self {
        Self::new(size, |x, y| if x % 16 == 8 && y % 16 == 8 { 0.5 } else { 0.0 })
    }

    /// A 480x270 render, enlarged by nearest neighbour: the linear depth in a PFM file, or else a
    /// street like it, half of which is sky.
    pub(super) fn rendered(size: [u32; 2], file: Option<&Path>) -> anyhow::Result<Self> {
        let (small, distances) = match file {
            Some(path) => {
                let grid = Passes::decode(&std::fs::read(path)?)
                    .and_then(|file| file.depth(&Channels::default()))
                    .with_context(|| path.display().to_string())?;
                (grid.size, grid.values)
            }
            None => ([480, 270], (0..480 * 270).map(|i| street(i % 480, i / 480)).collect()),
        };
        Ok(Self::new(size, |x, y| {
            let [x, y] = [x * small[0] / size[0], y * small[1] / size[1]];
            let z = distances[(y * small[0] + x) as usize].clamp(NEAR, FAR);
            NEAR * (FAR - z) / (z * (FAR - NEAR))
        }))
    }

    /// The motion of a camera that pans and steps sideways: 2 pixels, and up to 16 more for what is nearest.
    pub(super) fn with_parallax(self) -> Self {
        let nearest = self.depth.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let motion = |depth: &f32| [2.0 + 16.0 * depth / nearest, 0.5].map(f16::from_f32);
        Self { motion: self.depth.iter().map(motion).collect(), ..self }
    }

    /// Everything moves by `speed` pixels along its longer axis. If things cross, they are discs 160
    /// pixels wide, one in each square of 200, and each has a direction of its own.
    pub(super) fn moving(size: [u32; 2], speed: f32, crosses: bool) -> Self {
        let disc = |x: u32, y: u32| {
            let is_inside =
                (x % 200).abs_diff(100).pow(2) + (y % 200).abs_diff(100).pow(2) < 80 * 80;
            if crosses && is_inside { 1 + x / 200 + 20 * (y / 200) } else { 0 }
        };
        let mut frame = Self::new(size, |x, y| if disc(x, y) > 0 { 0.1 } else { 0.01 });
        for (index, motion) in (0..).zip(&mut frame.motion) {
            let (sin, cos) = (0.3 + 2.4 * disc(index % size[0], index / size[0]) as f32).sin_cos();
            *motion = [cos, sin].map(|side| f16::from_f32(speed * side / cos.abs().max(sin.abs())));
        }
        frame
    }

    pub(super) fn planes(&self) -> anyhow::Result<(Plane<'_, f32>, Plane<'_, [f16; 2]>)> {
        let [width, height] = self.size;
        Ok((Plane::new(&self.depth, width, height)?, Plane::new(&self.motion, width, height)?))
    }
}

/// The distance of ground, houses, balls, poles and wires.
fn street(x: i32, y: i32) -> f32 {
    let in_ball = |cx: i32, cy: i32, r: i32| (x - cx).pow(2) + (y - cy).pow(2) < r * r;
    let surfaces = [
        (y > 190, 700.0 / (y - 180) as f32),
        ((30..170).contains(&x) && (115..220).contains(&y), 20.0),
        ((320..420).contains(&x) && (120..210).contains(&y), 28.0),
        (in_ball(120, 205, 50), 8.0),
        (in_ball(335, 92, 29), 12.0),
        (x % 170 / 4 == 10 && (40..235).contains(&y), 14.0),
        (y == 40 + x / 40 || y / 2 == 40 - x / 60, 14.0),
        (x == 210 + y / 2 - 25 && (50..250).contains(&y), 13.0),
    ];
    surfaces.iter().filter(|(is_hit, _)| *is_hit).fold(FAR, |nearest, &(_, z)| nearest.min(z))
}
