use super::{Dataset, Estimator, Predictor, Targets};
use crate::{Error, Result, Scaler, argmax};

const INNER_FOLDS: usize = 3;

/// Fits the best of several settings, by three-fold validation within the training rows. Of equally
/// good ones the first wins. Classes are judged by accuracy, and numbers by squared error in standard
/// deviations.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned<E>(pub Vec<E>);

impl<E: Estimator> Estimator for Tuned<E> {
    type Model = E::Model;

    fn fit(&self, data: &Dataset) -> Result<E::Model> {
        let folds = data.folds(INNER_FOLDS);
        let mut merits = vec![0.0; self.0.len()];
        for fold in (0..folds.count()).filter(|_| self.0.len() > 1) {
            let (training, test) = folds.split(fold);
            // In a tiny dataset, a fold may be left with one class or one row.
            let Ok(training) = data.pick(&training) else { continue };
            for (merit, candidate) in merits.iter_mut().zip(&self.0) {
                *merit += judge(&candidate.fit(&training)?, &training, data, &test);
            }
        }
        self.0.get(argmax(&merits)).ok_or(Error::Empty("setting to tune"))?.fit(data)
    }
}

fn judge(model: &impl Predictor, training: &Dataset, data: &Dataset, test: &[usize]) -> f64 {
    let scores = model.scores(&data.features().pick(test));
    let pairs = scores.rows().zip(test);
    match data.targets() {
        Targets::Classes { labels, names } => pairs
            .filter(|(own, row)| training.output_names()[argmax(own)] == names[labels[**row]])
            .count() as f64,
        Targets::Values(values) => {
            let scaler = Scaler::standard(values, 1.0);
            let miss = |own: &[f64], row: usize, at: usize| {
                scaler.scale(at, own[at]) - scaler.scale(at, values.row(row)[at])
            };
            -pairs
                .flat_map(|(own, &row)| (0..own.len()).map(move |at| miss(own, row, at).powi(2)))
                .sum::<f64>()
        }
    }
}
