//! The patterns of one block of a mosaic that photographs hold least of.
//!
//! A picture is modelled as a Gaussian process: fine detail shared by all colours, and smoother
//! differences between them. The eigenvectors of its covariance with the smallest eigenvalues see
//! almost none of the picture, and as much white noise as any other unit vector.

use std::sync::LazyLock;

use crate::cfa::Layout;

/// One X-Trans cell, or nine Bayer cells. Larger blocks find fewer flat places.
pub(super) const SIDE: usize = 6;
pub(super) const SITES: usize = SIDE * SIDE;
/// A quarter of a block's degrees of freedom.
pub(super) const PROBES: usize = 9;

/// The correlation lengths of the shared detail and of each colour's own, in samples.
const DETAIL_LENGTH: f64 = 1.5;
const COLOUR_LENGTH: f64 = 3.0;
/// The variances of a colour's own detail and of its mean, relative to the shared detail.
const COLOUR_VARIANCE: f64 = 0.3;
const MEAN_VARIANCE: f64 = 1000.0;

/// Jacobi's method converges quadratically, and has reached rounding error by then.
const SWEEPS: usize = 12;

type Matrix = [[f64; SITES]; SITES];

/// Orthonormal patterns over a block in the canonical phase.
pub(super) fn probes(layout: Layout) -> &'static [[f32; SITES]; PROBES] {
    static BAYER: LazyLock<[[f32; SITES]; PROBES]> = LazyLock::new(|| rarest(Layout::Bayer));
    static XTRANS: LazyLock<[[f32; SITES]; PROBES]> = LazyLock::new(|| rarest(Layout::XTrans));
    match layout {
        Layout::Bayer => &BAYER,
        Layout::XTrans => &XTRANS,
    }
}

fn rarest(layout: Layout) -> [[f32; SITES]; PROBES] {
    let covariance = |a: usize, b: usize| {
        let ([ax, ay], [bx, by]) = ([a % SIDE, a / SIDE], [b % SIDE, b / SIDE]);
        let squared = (ax.abs_diff(bx).pow(2) + ay.abs_diff(by).pow(2)) as f64;
        let falloff = |length: f64| (-squared / (length * length)).exp();
        let own = COLOUR_VARIANCE * falloff(COLOUR_LENGTH) + MEAN_VARIANCE;
        falloff(DETAIL_LENGTH)
            + if layout.colour(ax, ay) == layout.colour(bx, by) { own } else { 0.0 }
    };
    let mut matrix: Matrix = std::array::from_fn(|a| std::array::from_fn(|b| covariance(a, b)));
    let vectors = diagonalise(&mut matrix);
    let mut order: [usize; SITES] = std::array::from_fn(|i| i);
    order.sort_by(|&a, &b| matrix[a][a].total_cmp(&matrix[b][b]));
    std::array::from_fn(|k| vectors[order[k]].map(|value| value as f32))
}

/// Leaves a symmetric matrix's eigenvalues on its diagonal, and gives the eigenvectors as rows.
fn diagonalise(matrix: &mut Matrix) -> Matrix {
    let mut vectors: Matrix = std::array::from_fn(|a| std::array::from_fn(|b| f64::from(a == b)));
    let pairs = (0..SITES).flat_map(|q| (0..q).map(move |p| (p, q)));
    for (p, q) in std::iter::repeat_n(pairs, SWEEPS).flatten() {
        if matrix[p][q].abs() < 1e-12 {
            continue;
        }
        let angle = 0.5 * (2.0 * matrix[p][q] / (matrix[q][q] - matrix[p][p])).atan();
        let (sin, cos) = angle.sin_cos();
        let rotate = |a: f64, b: f64| (cos * a - sin * b, sin * a + cos * b);
        for row in matrix.iter_mut() {
            (row[p], row[q]) = rotate(row[p], row[q]);
        }
        for rows in [&mut *matrix, &mut vectors] {
            let (before, from) = rows.split_at_mut(q);
            for (a, b) in before[p].iter_mut().zip(&mut from[0]) {
                (*a, *b) = rotate(*a, *b);
            }
        }
    }
    vectors
}
