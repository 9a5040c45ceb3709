//! The sums that a ridge regression with a free intercept needs.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, MatMut, Par, Side};
use fcm_data::{Error, Result, Samples, argmax};
use serde::{Deserialize, Serialize};

/// Of the inputs followed by a 1: the lower half of their products with each other, and their products
/// with the targets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Moments {
    gram: Samples,
    cross: Samples,
}

impl Moments {
    pub(super) fn zeros([inputs, outputs]: [usize; 2]) -> Self {
        let [gram, cross] =
            [inputs + 1, outputs].map(|width| Samples::from_fn(inputs + 1, width, |_, _| 0.0));
        Self { gram, cross }
    }

    pub(super) fn fits(&self, [inputs, outputs]: [usize; 2]) -> bool {
        [self.gram.shape(), self.cross.shape()] == [[inputs + 1; 2], [inputs + 1, outputs]]
    }

    pub(super) fn add(&mut self, mut inputs: Mat<f64>, targets: &Mat<f64>) {
        let (size, lower, full) =
            (self.gram.len(), BlockStructure::TriangularLower, BlockStructure::Rectangular);
        inputs.resize_with(inputs.nrows(), size, |_, _| 1.0);
        let gram = MatMut::from_row_major_slice_mut(self.gram.values_mut(), size, size);
        triangular::matmul(
            gram,
            lower,
            Accum::Add,
            inputs.transpose(),
            full,
            &inputs,
            full,
            1.0,
            Par::Seq,
        );
        let cross =
            MatMut::from_row_major_slice_mut(self.cross.values_mut(), size, targets.ncols());
        matmul(cross, Accum::Add, inputs.transpose(), targets, 1.0, Par::Seq);
    }

    pub(super) fn plus(mut self, other: &Self) -> Self {
        for (own, other) in [(&mut self.gram, &other.gram), (&mut self.cross, &other.cross)] {
            own.values_mut().iter_mut().zip(other.values()).for_each(|(own, other)| *own += other);
        }
        self
    }

    /// The weights, with the intercepts in a last row.
    pub(super) fn solve(&self, penalty: f64) -> Result<Samples> {
        let mut gram = self.whole_gram();
        (0..gram.nrows() - 1).for_each(|at| gram[(at, at)] += penalty);
        Ok(Samples::from_view(
            gram.llt(Side::Lower).map_err(|_| Error::Numerical)?.solve(self.cross.view()).as_ref(),
        ))
    }

    /// The penalty with which these rows best predict the `later` ones.
    pub(super) fn best_penalty(&self, later: &Self) -> Result<f64> {
        let inputs = self.gram.len() - 1;
        let usual =
            ((0..inputs).map(|at| self.gram.row(at)[at]).sum::<f64>() / inputs as f64).max(1e-30);
        let powers = [2.0, 1.0, 0.5, 0.0, -0.5, -1.0, -1.5, -2.0, -3.0, -4.0, -6.0, -8.0, -10.0];
        let (penalties, gram) =
            (powers.map(|power| usual * 10_f64.powf(power)), later.whole_gram());
        // The squared error, but for the targets' own squares, which no penalty changes.
        let merit = |weights: Samples| {
            let excess = &gram * weights.view() - later.cross.view() * faer::Scale(2.0);
            -(0..weights.width())
                .map(|at| weights.view().col(at).transpose() * excess.col(at))
                .sum::<f64>()
        };
        let merits = penalties.map(|own| self.solve(own).map_or(f64::NEG_INFINITY, merit));
        Ok(penalties[argmax(&merits)])
    }

    fn whole_gram(&self) -> Mat<f64> {
        Mat::from_fn(self.gram.len(), self.gram.len(), |i, j| self.gram.row(i.max(j))[i.min(j)])
    }
}
