//! Whether the chosen model differs from the best baseline by more than chance.

use std::fmt;

use fcm_data::argmax;
use fcm_data::pipeline::{Evaluation, HeldOutRow, Tally};
use fcm_data::statistics::{corrected_t_test, mcnemar};
use fcm_plot::numbers::{fixed, significant};
use serde::Serialize;

/// A paired test of the chosen model against the best baseline, on one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The target column.
    pub target: String,
    /// The baseline with the greatest accuracy, or the least RMSE.
    pub baseline: String,
    /// `accuracy` or `rmse`.
    pub metric: &'static str,
    /// The chosen model's, less the baseline's.
    pub difference: f64,
    /// How it was tested.
    pub test: PairedTest,
    /// The chance of so large a difference between equally good models.
    pub p: f64,
}

/// A test of two models on the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PairedTest {
    /// Nadeau and Bengio's t-test of the folds' mean losses, which allows for their shared training rows.
    CorrectedT,
    /// McNemar's, of a test table's rows.
    Mcnemar,
    /// The t-test of their squared errors.
    PairedT,
}

impl Comparison {
    /// The chosen model comes first. `None` if there is no other.
    pub(super) fn of(
        models: &[String],
        found: &[Evaluation],
        target: usize,
        name: &str,
    ) -> Option<Self> {
        let are_classes = matches!(found[0].overall, Tally::Classes { .. });
        let loss = |row: &HeldOutRow| match are_classes {
            true => f64::from(argmax(&row.predicted) != row.class()),
            false => (row.truth[target] - row.predicted[target]).powi(2),
        };
        let mean = |rows: &[HeldOutRow]| rows.iter().map(loss).sum::<f64>() / rows.len() as f64;
        let best = (1..found.len())
            .min_by(|&a, &b| mean(&found[a].rows).total_cmp(&mean(&found[b].rows)))?;
        let (ours, theirs) = (&found[0].rows, &found[best].rows);
        let (test, p) = match found[0].folds.len() {
            0 => {
                let gaps: Vec<_> =
                    ours.iter().zip(theirs).map(|(a, b)| loss(a) - loss(b)).collect();
                let count = |gap: f64| gaps.iter().filter(|&&other| other == gap).count();
                match are_classes {
                    true => (PairedTest::Mcnemar, mcnemar(count(-1.0), count(1.0))),
                    false => (PairedTest::PairedT, corrected_t_test(&gaps, 0.0).p),
                }
            }
            folds => {
                let [ours, theirs] =
                    [ours, theirs].map(|rows| rows.chunk_by(|a, b| a.fold == b.fold).map(mean));
                let gaps: Vec<_> = ours.zip(theirs).map(|(a, b)| a - b).collect();
                (PairedTest::CorrectedT, corrected_t_test(&gaps, ((folds - 1) as f64).recip()).p)
            }
        };
        let (metric, difference) = match are_classes {
            true => ("accuracy", mean(theirs) - mean(ours)),
            false => ("rmse", mean(ours).sqrt() - mean(theirs).sqrt()),
        };
        Some(Self {
            target: name.into(),
            baseline: models[best].clone(),
            metric,
            difference,
            test,
            p,
        })
    }
}

/// Such as `Against the best baseline, lda: accuracy +0.070, p = 0.031, which is more than chance`.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, baseline, difference, p, .. } = self;
        let gap = match self.metric {
            "accuracy" => format!("accuracy {}", fixed(*difference, 3, "+")),
            _ => format!(
                "RMSE of {target} {}{}",
                if *difference > 0.0 { "+" } else { "" },
                significant(*difference)
            ),
        };
        let chance =
            if *p < 0.001 { "p < 0.001".into() } else { format!("p = {}", fixed(*p, 3, "")) };
        let verdict = if *p < 0.05 { "is more than chance" } else { "could be chance" };
        write!(f, "Against the best baseline, {baseline}: {gap}, {chance}, which {verdict}")
    }
}
