//! Ridge regression from a series' weights to its class.

use faer::{Mat, MatRef};
use fcm_data::numeric::{PenaltySearch, SymmetricEigen, gram, product};
use fcm_data::{Error, Result, Samples};

use super::NEVER;

/// For features whose variances sum to a few. The greatest comes first, so that it wins a tie.
const PENALTIES: [f64; 11] = [1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01];

pub(super) struct Readout {
    /// A row for each class, with a column for each feature.
    pub(super) slopes: Samples,
    pub(super) intercepts: Vec<f64>,
}

/// The principal components of centred rows, from which every penalty's fit follows.
struct Components {
    /// A column for each, whose squared length is its `squares`.
    scores: Mat<f64>,
    squares: Vec<f64>,
}

/// Takes the penalty whose squared error is least when each row is left out in turn.
pub(super) fn fit(features: &Samples, labels: &[usize], classes: usize) -> Result<Readout> {
    let ([rows, width], means) = (features.shape(), features.means());
    let mut shares = vec![0.0; classes];
    labels.iter().for_each(|&label| shares[label] += 1.0 / rows as f64);
    let inputs = Mat::from_fn(rows, width, |row, at| features.row(row)[at] - means[at]);
    let targets =
        Mat::from_fn(rows, classes, |row, class| f64::from(labels[row] == class) - shares[class]);

    let components = Components::of(inputs.as_ref())?;
    let error = |at: usize| components.left_out_error(targets.as_ref(), PENALTIES[at]);
    let penalty =
        PENALTIES[PenaltySearch::over(&PENALTIES, &error).best().ok_or(Error::Numerical)?];

    // At the optimum, the penalty times the slopes is Xᵀ times the residuals.
    let residuals = components.residuals(targets.as_ref(), penalty);
    let sums = product(residuals.transpose(), inputs.as_ref());
    let slopes = Samples::from_fn(classes, width, |class, at| sums[(class, at)] / penalty);
    let intercept = |(share, slopes): (&f64, &[f64])| match *share > 0.0 {
        true => share - slopes.iter().zip(&means).map(|(slope, mean)| slope * mean).sum::<f64>(),
        false => NEVER,
    };
    let intercepts = shares.iter().zip(slopes.rows()).map(intercept).collect();
    Ok(Readout { slopes, intercepts })
}

impl Components {
    /// From the smaller of the two Gram matrices.
    fn of(inputs: MatRef<'_, f64>) -> Result<Self> {
        let is_wide = inputs.nrows() < inputs.ncols();
        let smaller = gram(if is_wide { inputs.transpose() } else { inputs });
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(smaller.as_ref())?;
        let squares: Vec<_> = values.iter().map(|value| value.max(0.0)).collect();
        let stretched = |row: usize, at: usize| vectors[(row, at)] * squares[at].sqrt();
        let scores = match is_wide {
            true => Mat::from_fn(inputs.nrows(), squares.len(), stretched),
            false => product(inputs, vectors.as_ref()),
        };
        Ok(Self { scores, squares })
    }

    fn residuals(&self, targets: MatRef<'_, f64>, penalty: f64) -> Mat<f64> {
        let cross = product(self.scores.transpose(), targets);
        let slopes = Mat::from_fn(cross.nrows(), cross.ncols(), |at, class| {
            cross[(at, class)] / (self.squares[at] + penalty)
        });
        let fitted = product(self.scores.as_ref(), slopes.as_ref());
        Mat::from_fn(targets.nrows(), targets.ncols(), |row, at| {
            targets[(row, at)] - fitted[(row, at)]
        })
    }

    /// A row's residual under a fit without it is its usual one over 1 less its leverage.
    fn left_out_error(&self, targets: MatRef<'_, f64>, penalty: f64) -> f64 {
        let mut leverages = vec![1.0 / targets.nrows() as f64; targets.nrows()];
        for (at, squares) in self.squares.iter().enumerate() {
            let each = leverages.iter_mut().zip(self.scores.col_as_slice(at));
            each.for_each(|(leverage, score)| *leverage += score * score / (squares + penalty));
        }
        let residuals = self.residuals(targets, penalty);
        let of_row = |(row, leverage): (usize, &f64)| {
            let squares = (0..targets.ncols()).map(|class| residuals[(row, class)].powi(2));
            squares.sum::<f64>() / (1.0 - leverage).powi(2)
        };
        leverages.iter().enumerate().map(of_row).sum()
    }
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;
    use fcm_data::numeric::solve_ridge;

    use super::*;

    #[test]
    fn the_error_is_that_of_really_leaving_each_row_out() {
        for (rows, width) in [(6, 9), (12, 3)] {
            let mut random = Random::new(1);
            let drawn = Samples::from_fn(rows, width + 1, |_, _| random.normal());
            let means = drawn.means();
            let all = Samples::from_fn(rows, width + 1, |row, at| drawn.row(row)[at] - means[at]);
            let with_one = |row: usize, at: usize| if at < width { all.row(row)[at] } else { 1.0 };
            let miss = |left: usize| {
                let kept = |row: usize| row + usize::from(row >= left);
                let x = Mat::from_fn(rows - 1, width + 1, |row, at| with_one(kept(row), at));
                let y = Mat::from_fn(rows - 1, 1, |row, _| all.row(kept(row))[width]);
                let (gram, cross) = (gram(x.as_ref()), product(x.transpose(), y.as_ref()));
                let slopes = solve_ridge(gram.as_ref(), cross.as_ref(), 0.7, width).unwrap();
                let said: f64 = (0..=width).map(|at| slopes[(at, 0)] * with_one(left, at)).sum();
                (said - all.row(left)[width]).powi(2)
            };
            let (inputs, targets) = all.view().split_at_col(width);
            let found = Components::of(inputs).unwrap().left_out_error(targets, 0.7);
            assert!((found - (0..rows).map(miss).sum::<f64>()).abs() < 1e-9);
        }
    }
}
