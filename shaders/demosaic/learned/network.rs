//! The trained networks, which the shaders and their twins share. `training/` writes the files.

use std::sync::LazyLock;

use half::f16;
use twinpass_weights::FILES;

/// Samples that a cell's window reaches beyond the cell.
pub const MARGIN: usize = 2;
/// The inputs that follow the window: activity, two for colour, contrast and noise.
pub const EXTRAS: usize = 5;
/// Detail under this share of the level fades out of the inputs, or rounding would be amplified.
pub const FLAT: f32 = 4e-4;
/// What is added under the square root, in standard deviations of read noise. It keeps noise about
/// black away from the root's kink.
pub const PEDESTAL: f32 = 5.0;
/// The share of the noise's variance that denoising takes out of a root's mean square.
pub const REMOVED_VARIANCE: f32 = 0.85;
/// The most that a measured sample moves, in standard deviations of its noise.
pub const LEASH: f32 = 3.0;
/// Keeps divisors from zero. Its square is still a normal `f32`.
pub const TINY: f32 = 1e-15;

/// Weights, with one row for each output.
pub struct Matrix {
    pub inputs: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn outputs(&self) -> usize {
        self.values.len() / self.inputs
    }

    /// Zero outside the matrix, so that it can be read in padded blocks.
    pub fn get(&self, output: usize, input: usize) -> f32 {
        let inside = output < self.outputs() && input < self.inputs;
        if inside { self.values[output * self.inputs + input] } else { 0.0 }
    }
}

/// One tier for one layout.
pub struct Network {
    /// The side of a cell: 2 for Bayer, 3 for X-Trans.
    pub cell: usize,
    /// From a cell's inputs to its features.
    pub front: Matrix,
    /// Each from the features of 3x3 cells, row by row, to those of the middle one.
    pub hidden: Vec<Matrix>,
    /// For each of those, the cells from one tap to the next: 1, 2 or 4.
    pub dilations: Vec<usize>,
    /// Linear filters of a cell's inputs.
    pub bank: Matrix,
    /// From the last features, and a 1, to a gain for each filter.
    pub gates: Matrix,
    /// From the gated filters and the last features to red, green and blue for each site, and then the
    /// slack: how far a root may lie under the darkest of its colour in the window.
    pub mix: Matrix,
}

impl Network {
    /// Channels, layers, filters and the dilations as `u16`, then the matrices as `f16`, all little-endian.
    fn read(cell: usize, file: &[u8]) -> Self {
        let mut words = file.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
        let [channels, layers, filters] = [(); 3].map(|()| words.next().map_or(0, usize::from));
        let dilations = words.by_ref().take(layers).map(usize::from).collect();
        let mut matrix = |outputs: usize, inputs: usize| {
            let values = words.by_ref().take(outputs * inputs).map(|w| f16::from_bits(w).to_f32());
            Matrix { inputs, values: values.collect() }
        };
        let inputs = (cell + 2 * MARGIN).pow(2) + EXTRAS;
        Self {
            cell,
            front: matrix(channels, inputs),
            hidden: (0..layers).map(|_| matrix(channels, 9 * channels)).collect(),
            dilations,
            bank: matrix(filters, inputs),
            gates: matrix(filters, channels + 1),
            mix: matrix(3 * cell * cell + 1, filters + channels),
        }
    }

    pub fn channels(&self) -> usize {
        self.front.outputs()
    }

    /// The cells that the 3x3 layers together read beyond a cell.
    pub fn spread(&self) -> usize {
        self.dilations.iter().sum()
    }

    /// Each 3x3 layer with its dilation, and the spread of those after it.
    pub fn layers(&self) -> impl Iterator<Item = (&Matrix, usize, usize)> {
        let layers = self.hidden.iter().zip(&self.dilations).enumerate();
        layers
            .map(|(i, (layer, &dilation))| (layer, dilation, self.dilations[i + 1..].iter().sum()))
    }

    /// The samples read beyond a whole number of cells: the layers' spread, and the windows'.
    pub fn halo(&self) -> usize {
        self.cell * (self.spread() + 1)
    }

    /// Whether a 3x3 layer compiles quickly with its weights as literals, in shaders that take
    /// neighbouring cells only.
    pub fn is_narrow(&self) -> bool {
        self.channels() <= 16 && self.spread() == self.hidden.len()
    }

    /// Whether 3x3 layers gain from passes of their own on 16x16 cooperative matrices.
    pub fn suits_matrices(&self) -> bool {
        self.channels().is_multiple_of(16) && self.hidden.len() > 1
    }
}

/// `fast`, `balanced` and `best` for Bayer, then for X-Trans.
pub static NETWORKS: [LazyLock<Network>; 6] = [
    LazyLock::new(|| Network::read(2, FILES[0])),
    LazyLock::new(|| Network::read(2, FILES[1])),
    LazyLock::new(|| Network::read(2, FILES[2])),
    LazyLock::new(|| Network::read(3, FILES[3])),
    LazyLock::new(|| Network::read(3, FILES[4])),
    LazyLock::new(|| Network::read(3, FILES[5])),
];
