//! Ridge regression under linear equality constraints.

use anyhow::{Result, ensure};

/// The ridge, as a share of the mean diagonal of `XᵀX`.
const RIDGE: f64 = 1e-4;

/// The normal equations `XᵀX h = Xᵀy`, gathered a row at a time.
pub(super) struct LeastSquares {
    /// The lower triangle of `XᵀX`.
    gram: Vec<Vec<f64>>,
    moments: Vec<f64>,
}

/// Requires `coefficients · h = value`.
#[derive(PartialEq)]
pub(super) struct Constraint {
    pub(super) coefficients: Vec<f64>,
    pub(super) value: f64,
}

impl LeastSquares {
    pub(super) fn new(unknowns: usize) -> Self {
        Self { gram: (1..=unknowns).map(|n| vec![0.0; n]).collect(), moments: vec![0.0; unknowns] }
    }

    pub(super) fn add(&mut self, row: &[f64], target: f64, weight: f64) {
        for ((products, moment), value) in self.gram.iter_mut().zip(&mut self.moments).zip(row) {
            let value = value * weight;
            *moment += value * target;
            products.iter_mut().zip(row).for_each(|(product, other)| *product += value * other);
        }
    }

    /// Solves the system with Lagrange multipliers. The constraints must be independent.
    pub(super) fn solve(&self, constraints: &[Constraint]) -> Result<Vec<f64>> {
        let n = self.moments.len();
        let size = n + constraints.len();
        let scale = (0..n).map(|i| self.gram[i][i]).sum::<f64>() / n as f64;
        ensure!(scale > 0.0, "the photographs have no detail to fit to");
        let mut system = vec![vec![0.0; size + 1]; size];
        for (i, row) in system[..n].iter_mut().enumerate() {
            for (j, entry) in row[..n].iter_mut().enumerate() {
                *entry = self.gram[i.max(j)][i.min(j)] / scale;
            }
            row[i] += RIDGE;
            for (entry, constraint) in row[n..].iter_mut().zip(constraints) {
                *entry = constraint.coefficients[i];
            }
            row[size] = self.moments[i] / scale;
        }
        for (row, constraint) in system[n..].iter_mut().zip(constraints) {
            row[..n].copy_from_slice(&constraint.coefficients);
            row[size] = constraint.value;
        }
        eliminate(&mut system)?;
        Ok(system[..n].iter().map(|row| row[size]).collect())
    }
}

/// Gauss-Jordan elimination with partial pivoting: leaves the solution in the last column.
fn eliminate(system: &mut [Vec<f64>]) -> Result<()> {
    for column in 0..system.len() {
        for row in column + 1..system.len() {
            if system[row][column].abs() > system[column][column].abs() {
                system.swap(row, column);
            }
        }
        let pivot = system[column][column];
        ensure!(pivot.abs() > 1e-12, "the system is singular at unknown {column}");
        let unit: Vec<f64> = system[column].iter().map(|entry| entry / pivot).collect();
        for row in system.iter_mut() {
            let factor = row[column];
            row.iter_mut().zip(&unit).for_each(|(entry, unit)| *entry -= factor * unit);
        }
        system[column] = unit;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projects_the_free_solution_on_to_the_constraint() {
        let mut problem = LeastSquares::new(2);
        problem.add(&[1.0, 0.0], 3.0, 1.0);
        problem.add(&[0.0, 1.0], 1.0, 1.0);
        let sum_is_two = Constraint { coefficients: vec![1.0, 1.0], value: 2.0 };
        let h = problem.solve(&[sum_is_two]).unwrap();
        assert!((h[0] - 2.0).abs() < 1e-3 && h[1].abs() < 1e-3, "{h:?}");
    }

    #[test]
    fn refuses_data_with_no_detail() {
        let mut problem = LeastSquares::new(2);
        problem.add(&[0.0, 0.0], 0.0, 1.0);
        assert!(problem.solve(&[]).is_err());
    }
}
