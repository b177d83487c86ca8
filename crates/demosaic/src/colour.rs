//! Output primaries, and the arithmetic of 3×3 colour matrices.

/// Row by row.
pub(crate) type Matrix = [[f64; 3]; 3];

/// Linear sRGB to CIE XYZ, both with D65 white (IEC 61966-2-1).
pub(crate) const SRGB_TO_XYZ: Matrix = [
    [0.412_456_4, 0.357_576_1, 0.180_437_5],
    [0.212_672_9, 0.715_152_2, 0.072_175_0],
    [0.019_333_9, 0.119_192_0, 0.950_304_1],
];

/// The red, green and blue of a developed picture. All but the camera's have D65 white. Integer
/// pixels carry the sRGB curve with any of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primaries {
    /// sRGB's, which are also Rec. 709's.
    #[default]
    Srgb,
    /// Display P3's.
    DisplayP3,
    /// Rec. 2020's.
    Rec2020,
    /// The camera's own, white-balanced.
    Camera,
}

impl Primaries {
    /// The matrix from linear sRGB to these, or `None` for the camera's.
    pub(crate) fn of_srgb(self) -> Option<Matrix> {
        // The chromaticities of SMPTE EG 432-1 and of ITU-R BT.2020.
        let [x, y] = match self {
            Self::Srgb => return Some(diagonal([1.0; 3])),
            Self::DisplayP3 => [[0.680, 0.265, 0.150], [0.320, 0.690, 0.060]],
            Self::Rec2020 => [[0.708, 0.170, 0.131], [0.292, 0.797, 0.046]],
            Self::Camera => return None,
        };
        let directions = [x, y, [0, 1, 2].map(|c| 1.0 - x[c] - y[c])];
        Some(keeping_grey(product(inverse(directions), SRGB_TO_XYZ)))
    }
}

pub(crate) fn widen(matrix: [[f32; 3]; 3]) -> Matrix {
    matrix.map(|row| row.map(f64::from))
}

pub(crate) fn narrow(matrix: Matrix) -> [[f32; 3]; 3] {
    matrix.map(|row| row.map(|value| value as f32))
}

pub(crate) fn diagonal(values: [f64; 3]) -> Matrix {
    std::array::from_fn(|r| std::array::from_fn(|c| if r == c { values[r] } else { 0.0 }))
}

pub(crate) fn product(a: Matrix, b: Matrix) -> Matrix {
    a.map(|row| std::array::from_fn(|c| (0..3).map(|k| row[k] * b[k][c]).sum()))
}

/// Not finite if there is no inverse.
pub(crate) fn inverse(m: Matrix) -> Matrix {
    let cofactor = |r: usize, c: usize| {
        let ([r1, r2], [c1, c2]) = ([(r + 1) % 3, (r + 2) % 3], [(c + 1) % 3, (c + 2) % 3]);
        m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1]
    };
    let determinant: f64 = (0..3).map(|c| m[0][c] * cofactor(0, c)).sum();
    std::array::from_fn(|r| std::array::from_fn(|c| cofactor(c, r) / determinant))
}

/// Each row scaled to a sum of 1. Not finite if a row does not respond to grey.
pub(crate) fn keeping_grey(matrix: Matrix) -> Matrix {
    matrix.map(|row| row.map(|value| value / row.iter().sum::<f64>().max(0.0)))
}
