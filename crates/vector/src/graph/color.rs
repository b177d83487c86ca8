//! The numbers of the primitives that change colours, from Filter Effects Level 1.

use filtra_types::{Color, ColorMatrix, TransferFunction};

/// Keeps alpha, and makes every colour black.
pub(super) const ALPHA_ONLY: [f32; 20] = {
    let mut matrix = [0.0; 20];
    matrix[18] = 1.0;
    matrix
};

/// Coefficients are held within this, so that no sum of products overflows.
const MAX_COEFFICIENT: f32 = 1e12;
/// A value this little below a step of a discrete curve counts as on it. It is above the rounding of 16-bit pixels.
pub(crate) const STEP_SLACK: f32 = 1e-4;

pub(super) fn bounded(value: f32) -> f32 {
    value.clamp(-MAX_COEFFICIENT, MAX_COEFFICIENT)
}

/// What becomes of one straight channel.
#[derive(Clone, Debug)]
pub(crate) enum Curve {
    /// `amplitude * value.powf(exponent) + offset`.
    Power { amplitude: f32, exponent: f32, offset: f32 },
    /// Straight lines through two or more evenly spaced values.
    Table(Vec<f32>),
    /// One or more steps of equal width.
    Discrete(Vec<f32>),
}

impl Curve {
    pub(super) fn new(function: &TransferFunction) -> Self {
        let line = |slope, offset| Self::Power {
            amplitude: bounded(slope),
            exponent: 1.0,
            offset: bounded(offset),
        };
        let copied = |values: &[f32]| values.iter().copied().map(bounded).collect();
        match *function {
            TransferFunction::Identity => line(1.0, 0.0),
            TransferFunction::Linear { slope, intercept } => line(slope, intercept),
            TransferFunction::Gamma { amplitude, exponent, offset } => Self::Power {
                amplitude: bounded(amplitude),
                exponent: bounded(exponent),
                offset: bounded(offset),
            },
            TransferFunction::Table(ref values) => match values[..] {
                [] => line(1.0, 0.0),
                [only] => line(0.0, only),
                [first, last] => line(last - first, first),
                _ => Self::Table(copied(values)),
            },
            TransferFunction::Discrete(ref values) if values.is_empty() => line(1.0, 0.0),
            TransferFunction::Discrete(ref values) => Self::Discrete(copied(values)),
        }
    }

    pub(super) fn lifts_zero(&self) -> bool {
        match self {
            Self::Power { amplitude, exponent, offset } => {
                *offset > 0.0 || (*exponent <= 0.0 && *amplitude > 0.0)
            }
            Self::Table(values) | Self::Discrete(values) => values[0] > 0.0,
        }
    }
}

pub(super) fn matrix(kind: &ColorMatrix) -> [f32; 20] {
    const LUMA: [f32; 3] = [0.213, 0.715, 0.072];
    const TURN: [[f32; 3]; 3] =
        [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];

    // Both keep the grey, and scale or turn what is left.
    let (turned, kept) = match *kind {
        ColorMatrix::Matrix(matrix) => return matrix.map(bounded),
        ColorMatrix::LuminanceToAlpha => {
            let mut matrix = [0.0; 20];
            matrix[15..18].copy_from_slice(&[0.2126, 0.7152, 0.0722]);
            return matrix;
        }
        ColorMatrix::Saturate(amount) => (0.0, bounded(amount)),
        ColorMatrix::HueRotate(degrees) => degrees.to_radians().sin_cos(),
    };
    let mut matrix = ALPHA_ONLY;
    for (row, turn) in TURN.iter().enumerate() {
        for (column, luma) in LUMA.iter().enumerate() {
            let chroma = f32::from(row == column) - luma;
            matrix[5 * row + column] = luma + kept * chroma + turned * turn[column];
        }
    }
    matrix
}

/// A colour's straight red, green and blue, in linear light if asked.
pub(super) fn rgb(color: Color, linear: bool) -> [f32; 3] {
    [color.r, color.g, color.b].map(|value| match value.clamp(0.0, 1.0) {
        value if !linear => value,
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
}
