//! The numbers of `feTurbulence`: Perlin noise, with the generator and the lattice that Filter Effects Level 1 fixes.

use filtra_types::TurbulenceType;

use super::raster::Raster;

/// Cells along the lattice's side, after which it repeats.
pub(crate) const LATTICE: usize = 256;
/// Further octaves add under a sixteenth of an 8-bit level.
const MAX_OCTAVES: u32 = 12;
/// Higher frequencies, in cells a pixel, look no different, and would overflow.
const MAX_FREQUENCY: f64 = 1024.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Turbulence {
    /// Of the first octave, in cells a pixel.
    pub(crate) frequency: [f64; 2],
    /// Where user space's origin lies, in pixels.
    origin: [f64; 2],
    pub(crate) octaves: u32,
    /// Signed octaves are summed, and not their magnitudes.
    pub(crate) fractal: bool,
    /// Of the first octave, in cells: where the stitched tile starts, and its size.
    pub(crate) stitch: Option<[[f64; 2]; 2]>,
    seed: i64,
}

pub(crate) struct Lattice {
    /// The corner (x, y) has the gradients at `order[(order[x] + y) % LATTICE]`.
    pub(crate) order: [u8; LATTICE],
    /// The x parts of the four channels' gradients, and then their y parts.
    pub(crate) gradients: [[f32; 8]; LATTICE],
}

impl Turbulence {
    pub(super) fn new(
        noise: &filtra_types::Turbulence,
        tile: filtra_types::Rect,
        raster: Raster,
    ) -> Self {
        let mut frequency = [noise.base_frequency_x, noise.base_frequency_y].map(f64::from);
        if frequency[0] < 0.0 || frequency[1] < 0.0 {
            frequency = [0.0; 2];
        }
        frequency = [0, 1].map(|at| frequency[at].min(MAX_FREQUENCY * raster.scale[at]));
        let (corner, size) =
            ([tile.x, tile.y].map(f64::from), [tile.width, tile.height].map(f64::from));
        let stitch = noise.stitch_tiles.then(|| {
            // The nearest frequency, by ratio, at which the tile holds a whole number of cells.
            let cells = [0, 1].map(|at| {
                let exact = frequency[at] * size[at];
                if exact * exact < exact.floor() * exact.ceil() {
                    exact.floor()
                } else {
                    exact.ceil()
                }
            });
            frequency = [0, 1].map(|at| cells[at] / size[at]);
            [[0, 1].map(|at| (corner[at] * frequency[at]).floor()), cells]
        });
        Self {
            frequency: [0, 1].map(|at| frequency[at] / raster.scale[at]),
            origin: raster.shift,
            octaves: u32::try_from(noise.num_octaves).unwrap_or(0).min(MAX_OCTAVES),
            fractal: noise.kind == TurbulenceType::FractalNoise,
            stitch,
            seed: noise.seed.clamp(-1e15, 1e15) as i64,
        }
    }

    /// Where a pixel lies in the first octave's lattice, and the cell from which a stitched one starts over and its
    /// period. Whole lattices are taken off, so that `f32` suffices.
    pub(crate) fn place(&self, pixel: [i64; 2]) -> [[f32; 3]; 2] {
        [0, 1].map(|at| {
            let position = (pixel[at] as f64 + 0.5 - self.origin[at]) * self.frequency[at];
            let skipped = position - position.rem_euclid(LATTICE as f64);
            let (end, period) = self
                .stitch
                .map_or((0.0, 0.0), |[start, size]| (start[at] + size[at] - skipped, size[at]));
            [position - skipped, end, period].map(|value| value.clamp(-1e9, 1e9) as f32)
        })
    }

    pub(crate) fn lattice(&self) -> Box<Lattice> {
        // Park and Miller's minimal standard generator.
        const MODULUS: i64 = i32::MAX as i64;
        let mut state =
            if self.seed <= 0 { 1 - self.seed % (MODULUS - 1) } else { self.seed.min(MODULUS - 1) };
        let mut random = || {
            state = state * 16_807 % MODULUS;
            state as usize
        };
        let order = std::array::from_fn(|at| at as u8);
        let mut lattice = Box::new(Lattice { order, gradients: [[0.0; 8]; LATTICE] });
        for channel in 0..4 {
            for gradients in &mut lattice.gradients {
                let [x, y] = [(); 2].map(|()| (random() % (2 * LATTICE)) as f32 - LATTICE as f32);
                let length = x.hypot(y).max(f32::MIN_POSITIVE);
                (gradients[channel], gradients[4 + channel]) = (x / length, y / length);
            }
        }
        for at in (1..LATTICE).rev() {
            lattice.order.swap(at, random() % LATTICE);
        }
        lattice
    }
}
