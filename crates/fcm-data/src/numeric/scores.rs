use serde::{Deserialize, Serialize};

use super::update_moments;

/// How often each class was taken for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// By true class, and then by predicted class.
    counts: Vec<Vec<usize>>,
}

/// The errors of one target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Errors {
    count: f64,
    squares: f64,
    sizes: f64,
    /// The true values' mean, and their sum of squares around it.
    mean: f64,
    spread: f64,
}

impl Confusion {
    /// The confusion of `(true, predicted)` classes.
    pub fn of(pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut confusion = Self::default();
        pairs.into_iter().for_each(|(truth, predicted)| confusion.add(truth, predicted));
        confusion
    }

    /// Counts one row.
    pub fn add(&mut self, truth: usize, predicted: usize) {
        let classes = truth.max(predicted) + 1;
        if classes > self.counts.len() {
            self.counts.resize(classes, Vec::new());
            self.counts.iter_mut().for_each(|row| row.resize(classes, 0));
        }
        self.counts[truth][predicted] += 1;
    }

    /// How often `truth` was taken for `predicted`.
    pub fn count(&self, truth: usize, predicted: usize) -> usize {
        self.counts.get(truth).and_then(|row| row.get(predicted)).copied().unwrap_or(0)
    }

    /// The share of rows that are right.
    pub fn accuracy(&self) -> f64 {
        self.classes().map(|[right, ..]| right).sum::<f64>() / self.total()
    }

    /// The mean, over the classes that occur, of the share of their rows that are right.
    pub fn balanced_accuracy(&self) -> f64 {
        let present = self.classes().filter(|[_, truly, _]| *truly > 0.0);
        let recalls: Vec<_> = present.map(|[right, truly, _]| right / truly).collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    /// Cohen's kappa: 0 for chance, and 1 if all are right.
    pub fn kappa(&self) -> f64 {
        let chance =
            self.classes().map(|[_, truly, said]| truly * said).sum::<f64>() / self.total().powi(2);
        if chance < 1.0 { (self.accuracy() - chance) / (1.0 - chance) } else { 0.0 }
    }

    /// The mean F1 of the classes that occur or are predicted.
    pub fn macro_f1(&self) -> f64 {
        let present = self.classes().filter(|[_, truly, said]| truly + said > 0.0);
        let each: Vec<_> =
            present.map(|[right, truly, said]| 2.0 * right / (truly + said)).collect();
        each.iter().sum::<f64>() / each.len() as f64
    }

    fn total(&self) -> f64 {
        self.classes().map(|[_, truly, _]| truly).sum()
    }

    /// For each class: how often it is right, true, and predicted.
    fn classes(&self) -> impl Iterator<Item = [f64; 3]> {
        let class = |(at, row): (usize, &Vec<usize>)| {
            [row[at], row.iter().sum(), self.counts.iter().map(|row| row[at]).sum()]
                .map(|count| count as f64)
        };
        self.counts.iter().enumerate().map(class)
    }
}

impl Errors {
    /// The errors of `(true, predicted)` values.
    pub fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut errors = Self::default();
        pairs.into_iter().for_each(|(truth, predicted)| errors.add(truth, predicted));
        errors
    }

    /// Counts one row.
    pub fn add(&mut self, truth: f64, predicted: f64) {
        self.squares += (truth - predicted).powi(2);
        self.sizes += (truth - predicted).abs();
        update_moments(truth, &mut self.count, &mut self.mean, &mut self.spread);
    }

    /// The root mean squared error.
    pub fn rmse(&self) -> f64 {
        (self.squares / self.count).sqrt()
    }

    /// The non-dimensional error index: the RMSE in sample standard deviations of the true values.
    pub fn ndei(&self) -> f64 {
        self.rmse() / (self.spread / (self.count - 1.0)).sqrt()
    }

    /// The mean absolute error.
    pub fn mae(&self) -> f64 {
        self.sizes / self.count
    }

    /// The share of the true values' variance that is explained. `None` if they have none.
    pub fn r_squared(&self) -> Option<f64> {
        (self.spread > 0.0).then(|| 1.0 - self.squares / self.spread)
    }
}

/// The root mean square, such as the RMSE of residuals. It is 0 for no values.
pub fn root_mean_square(values: impl Iterator<Item = f64>) -> f64 {
    let add = |(sum, count): (f64, f64), value: f64| (sum + value * value, count + 1.0);
    let (sum, count) = values.fold((0.0, 0.0), add);
    (sum / count.max(1.0)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_match_a_hand_calculation() {
        let pairs =
            [[(0, 0)].repeat(20), [(0, 1)].repeat(5), [(1, 0)].repeat(10), [(1, 1)].repeat(15)];
        let confusion = Confusion::of(pairs.concat());
        let found = [confusion.accuracy(), confusion.kappa(), confusion.macro_f1()];
        assert_eq!(
            Confusion::of([(0, 0), (0, 0), (0, 2), (0, 0), (1, 0)]).balanced_accuracy(),
            0.375
        );
        let expected = [0.7, 0.4, f64::midpoint(40.0 / 55.0, 30.0 / 45.0)];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");

        let errors = Errors::of([(1.0, 2.0), (5.0, -2.0)]);
        assert_eq!(
            (errors.rmse(), errors.mae(), errors.r_squared()),
            (5.0, 4.0, Some(1.0 - 50.0 / 8.0))
        );
    }
}
