use super::{Dataset, Estimator, Intake, Predictor, Targets};
use crate::observer::{Watch, step, unwatched};
use crate::{Error, Result, Scaler, argmax};

const INNER_FOLDS: usize = 3;

/// The estimator that [tunes](Estimator::tune) another on the rows that it is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned<E>(pub E);

/// What tuning gives.
#[derive(Debug)]
pub struct Chosen<E: Estimator> {
    /// The best candidate.
    pub settings: E,
    /// Its fit to all rows.
    pub model: E::Model,
}

impl<E: Estimator> Estimator for Tuned<E> {
    type Model = E::Model;

    fn fit(&self, data: &Dataset) -> Result<E::Model> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<E::Model> {
        Ok(self.0.tune(data, watch)?.model)
    }

    fn intake(&self) -> Intake {
        self.0.intake()
    }
}

pub(super) fn by_folds<E: Estimator>(
    candidates: Vec<E>,
    data: &Dataset,
    watch: Watch<'_>,
) -> Result<Chosen<E>> {
    let (folds, count) = (data.folds(INNER_FOLDS), candidates.len());
    let rounds = if count > 1 { folds.count() } else { 0 };
    let (mut merits, fits) = (vec![0.0; count], rounds * count + 1);
    for fold in 0..rounds {
        let (training, test) = folds.split(fold);
        // In a tiny dataset, a fold may be left with one class or one row.
        let Ok(training) = data.pick(&training) else { continue };
        for (at, candidate) in candidates.iter().enumerate() {
            let watch = &mut step(watch, fold * count + at, fits);
            merits[at] += merit(&candidate.fit_watched(&training, watch)?, &training, data, &test);
        }
    }
    let best = candidates.into_iter().nth(argmax(&merits));
    let settings = best.ok_or(Error::Empty("setting to tune"))?;
    let model = settings.fit_watched(data, &mut step(watch, fits - 1, fits))?;
    Ok(Chosen { settings, model })
}

fn merit(model: &dyn Predictor, training: &Dataset, data: &Dataset, test: &[usize]) -> f64 {
    let scores = model.scores(&data.features().pick(test));
    let pairs = scores.rows().zip(test);
    match data.targets() {
        Targets::Classes { labels, names } => pairs
            .filter(|(scores, row)| training.output_names()[argmax(scores)] == names[labels[**row]])
            .count() as f64,
        Targets::Values(values) => {
            let scaler = &Scaler::standard(values, 1.0);
            let residuals = pairs.flat_map(|(scores, &row)| {
                let targets = scores.iter().zip(values.row(row)).enumerate();
                targets
                    .map(|(at, (&score, &truth))| scaler.scale(at, score) - scaler.scale(at, truth))
            });
            -residuals.map(|residual| residual.powi(2)).sum::<f64>()
        }
    }
}
