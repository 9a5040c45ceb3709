use faer::{Mat, MatRef, Scale};

use crate::Result;
use crate::numeric::{gram, product, solve_ridge};

/// All that a linear regression needs of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// `XᵀX / rows`.
    pub gram: Mat<f64>,
    /// `XᵀY / rows`.
    pub cross: Mat<f64>,
    /// Each target's mean square.
    pub squares: Vec<f64>,
    /// The number of rows.
    pub rows: usize,
}

impl Moments {
    /// The moments of these rows, around 0.
    pub fn of(inputs: MatRef<'_, f64>, targets: MatRef<'_, f64>) -> Self {
        let (mut gram, mut cross) =
            rayon::join(|| gram(inputs), || product(inputs.transpose(), targets));
        let (rows, share) = (inputs.nrows(), (inputs.nrows() as f64).recip());
        gram *= Scale(share);
        cross *= Scale(share);
        let squares = targets.col_iter().map(|target| target.squared_norm_l2() * share).collect();
        Self { gram, cross, squares, rows }
    }

    /// The moments around the means with each input over its unit, and the means of inputs and targets.
    /// `sums` is what [`add_gram`](crate::numeric::add_gram) makes of rows `[inputs | targets | 1]`.
    pub fn centred(sums: MatRef<'_, f64>, units: &[f64]) -> (Self, Vec<f64>) {
        let (inputs, last) = (units.len(), sums.nrows() - 1);
        let rows = sums[(last, last)];
        let means: Vec<_> = (0..last).map(|at| sums[(last, at)] / rows).collect();
        let centred = |i: usize, j: usize| sums[(i.max(j), i.min(j))] / rows - means[i] * means[j];
        let moments = Self {
            gram: Mat::from_fn(inputs, inputs, |i, j| centred(i, j) / (units[i] * units[j])),
            cross: Mat::from_fn(inputs, last - inputs, |i, j| centred(i, inputs + j) / units[i]),
            squares: (inputs..last).map(|target| centred(target, target)).collect(),
            rows: rows as usize,
        };
        (moments, means)
    }

    /// The moments of these rows without some of them, as for a fold of a validation.
    #[must_use]
    pub fn without(&self, part: &Self) -> Self {
        let rows = self.rows - part.rows;
        let [whole, taken] = [self.rows, part.rows].map(|count| count as f64 / rows as f64);
        let less = |all: &Mat<f64>, some: &Mat<f64>| {
            Mat::from_fn(all.nrows(), all.ncols(), |i, j| {
                whole * all[(i, j)] - taken * some[(i, j)]
            })
        };
        let squares = self.squares.iter().zip(&part.squares).map(|(a, b)| whole * a - taken * b);
        let (gram, cross) = (less(&self.gram, &part.gram), less(&self.cross, &part.cross));
        Self { gram, cross, squares: squares.collect(), rows }
    }

    /// The coefficients of least `mean squared error + penalty * |coefficients|²`.
    ///
    /// # Errors
    /// As [`solve_ridge`].
    pub fn ridge(&self, penalty: f64) -> Result<Mat<f64>> {
        solve_ridge(self.gram.as_ref(), self.cross.as_ref(), penalty, self.gram.nrows())
    }
}
