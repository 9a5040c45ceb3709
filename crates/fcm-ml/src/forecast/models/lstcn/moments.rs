//! The sums that a ridge regression with a free intercept needs.

use faer::{Mat, MatMut};
use fcm_data::numeric::{PenaltySearch, add_gram, add_product, product, solve_ridge};
use fcm_data::{Result, Samples};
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
    pub(super) fn zeros(inputs: usize, outputs: usize) -> Self {
        let [gram, cross] =
            [inputs + 1, outputs].map(|width| Samples::from_fn(inputs + 1, width, |_, _| 0.0));
        Self { gram, cross }
    }

    pub(super) fn fits(&self, inputs: usize, outputs: usize) -> bool {
        [self.gram.shape(), self.cross.shape()] == [[inputs + 1; 2], [inputs + 1, outputs]]
    }

    pub(super) fn add(&mut self, mut inputs: Mat<f64>, targets: &Mat<f64>) {
        let size = self.gram.len();
        inputs.resize_with(inputs.nrows(), size, |_, _| 1.0);
        let gram = MatMut::from_row_major_slice_mut(self.gram.values_mut(), size, size);
        add_gram(gram, inputs.as_ref());
        let cross =
            MatMut::from_row_major_slice_mut(self.cross.values_mut(), size, targets.ncols());
        add_product(cross, inputs.transpose(), targets.as_ref());
    }

    pub(super) fn plus(mut self, other: &Self) -> Self {
        for (sums, other) in [(&mut self.gram, &other.gram), (&mut self.cross, &other.cross)] {
            sums.values_mut().iter_mut().zip(other.values()).for_each(|(sum, term)| *sum += term);
        }
        self
    }

    /// The weights, with the intercepts in a last row.
    pub(super) fn solve(&self, penalty: f64) -> Result<Samples> {
        let (gram, inputs) = (self.gram.view(), self.gram.len() - 1);
        Ok(Samples::from_view(solve_ridge(gram, self.cross.view(), penalty, inputs)?.as_ref()))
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
        let error = |weights: Samples| {
            let excess =
                product(gram.as_ref(), weights.view()) - later.cross.view() * faer::Scale(2.0);
            (0..weights.width())
                .map(|at| weights.view().col(at).transpose() * excess.col(at))
                .sum::<f64>()
        };
        let error_at = |at: usize| self.solve(penalties[at]).map_or(f64::INFINITY, error);
        Ok(penalties[PenaltySearch::over(&penalties, &error_at).best().unwrap_or(0)])
    }

    fn whole_gram(&self) -> Mat<f64> {
        Mat::from_fn(self.gram.len(), self.gram.len(), |i, j| self.gram.row(i.max(j))[i.min(j)])
    }
}
