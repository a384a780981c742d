//! Weighted linear least squares in a few unknowns, with residuals that are vectors.

use std::array::from_fn;

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct NormalEquations<const N: usize> {
    matrix: [[f64; N]; N],
    vector: [f64; N],
    pub weight: f64,
}

impl<const N: usize> NormalEquations<N> {
    pub fn new() -> Self {
        Self { matrix: [[0.0; N]; N], vector: [0.0; N], weight: 1e-9 }
    }

    /// `slopes` say how the prediction moves with each unknown.
    pub fn add(&mut self, weight: f64, slopes: &[DVec3; N], residual: DVec3) {
        self.weight += weight;
        for (row, slope) in slopes.iter().enumerate().filter(|(_, it)| **it != DVec3::ZERO) {
            self.vector[row] += weight * slope.dot(residual);
            (0..N).for_each(|at| self.matrix[row][at] += weight * slope.dot(slopes[at]));
        }
    }

    /// A little `damping` holds still whatever the samples leave free.
    pub fn solve(&self, damping: f64) -> [f64; N] {
        self.solve_for(self.vector, damping)
    }

    /// By Gauss-Jordan elimination, which needs no pivots for a positive definite matrix.
    pub fn solve_for(&self, mut vector: [f64; N], damping: f64) -> [f64; N] {
        let mut matrix = self.matrix;
        (0..N).for_each(|at| matrix[at][at] += damping * self.weight);
        for pivot in 0..N {
            for row in (0..N).filter(|&row| row != pivot) {
                let factor = matrix[row][pivot] / matrix[pivot][pivot];
                matrix[row] = from_fn(|at| matrix[row][at] - factor * matrix[pivot][at]);
                vector[row] -= factor * vector[pivot];
            }
        }
        from_fn(|at| vector[at] / matrix[at][at])
    }

    /// The mean square of the movement that these values of the unknowns cause.
    pub fn mean_square(&self, values: &[f64; N]) -> f64 {
        let of_row = |row: usize| (0..N).map(|at| self.matrix[row][at] * values[at]).sum::<f64>();
        (0..N).map(|row| values[row] * of_row(row)).sum::<f64>() / self.weight
    }
}
