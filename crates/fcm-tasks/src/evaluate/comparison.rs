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
    /// The baseline that is best by the metric.
    pub baseline: String,
    /// `rmse`, `hamming_loss`, `accuracy` or, as well where the classes are uneven, `balanced_accuracy`.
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
    /// The t-test of their losses.
    PairedT,
}

/// Where one class has more than so many times another's rows, accuracy alone would hide the rare one.
const UNEVEN: usize = 3;

impl Comparison {
    /// The chosen model comes first. There are none without another.
    pub(super) fn all(
        models: &[String],
        found: &[Evaluation],
        target: usize,
        name: &str,
    ) -> Vec<Self> {
        let compare =
            |metric, loss: &dyn Fn(&HeldOutRow) -> f64| Self::of(models, found, name, metric, loss);
        let Tally::Classes { names, .. } = &found[0].overall else {
            return Vec::from_iter(compare("rmse", &|row| {
                (row.truth[target] - row.predicted[target]).powi(2)
            }));
        };
        let (rows, mut counts) = (&found[0].rows, vec![0; names.len()]);
        rows.iter().for_each(|row| counts[row.class()] += 1);
        let present = || counts.iter().copied().filter(|&count| count > 0);
        let is_wrong = |row: &HeldOutRow| f64::from(argmax(&row.predicted) != row.class());
        let usual_count = rows.len() as f64 / present().count() as f64;
        let weighted =
            |row: &HeldOutRow| is_wrong(row) * usual_count / counts[row.class()].max(1) as f64;
        let is_uneven = present().max() > present().min().map(|least| UNEVEN * least);
        let balanced = compare("balanced_accuracy", &weighted).filter(|_| is_uneven);
        compare("accuracy", &is_wrong).into_iter().chain(balanced).collect()
    }

    /// By the Hamming loss, since F1 is no mean over rows.
    pub(super) fn of_labels(models: &[String], found: &[Evaluation], name: &str) -> Option<Self> {
        Self::of(models, found, name, "hamming_loss", &super::labels::hamming_loss)
    }

    fn of(
        models: &[String],
        found: &[Evaluation],
        target: &str,
        metric: &'static str,
        loss: &dyn Fn(&HeldOutRow) -> f64,
    ) -> Option<Self> {
        let mean = |rows: &[HeldOutRow]| rows.iter().map(loss).sum::<f64>() / rows.len() as f64;
        let best = (1..found.len())
            .min_by(|&a, &b| mean(&found[a].rows).total_cmp(&mean(&found[b].rows)))?;
        let (ours, theirs) = (&found[0].rows, &found[best].rows);
        let (test, p) = match found[0].folds.len() {
            0 => {
                let gaps: Vec<_> =
                    ours.iter().zip(theirs).map(|(a, b)| loss(a) - loss(b)).collect();
                let count = |gap: f64| gaps.iter().filter(|&&other| other == gap).count();
                match metric {
                    "accuracy" => (PairedTest::Mcnemar, mcnemar(count(-1.0), count(1.0))),
                    _ => (PairedTest::PairedT, corrected_t_test(&gaps, 0.0).p),
                }
            }
            folds => {
                let [ours, theirs] =
                    [ours, theirs].map(|rows| rows.chunk_by(|a, b| a.fold == b.fold).map(mean));
                let gaps: Vec<_> = ours.zip(theirs).map(|(a, b)| a - b).collect();
                (PairedTest::CorrectedT, corrected_t_test(&gaps, ((folds - 1) as f64).recip()).p)
            }
        };
        let difference = match metric {
            "rmse" => mean(ours).sqrt() - mean(theirs).sqrt(),
            "hamming_loss" => mean(ours) - mean(theirs),
            _ => mean(theirs) - mean(ours),
        };
        Some(Self {
            target: target.into(),
            baseline: models[best].clone(),
            metric,
            difference,
            test,
            p,
        })
    }
}

/// Such as `Against the best baseline, lda: accuracy +0.070, p = 0.031, so it is better`.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self { ref target, ref baseline, metric, difference, p, .. } = self;
        let plus = if difference > 0.0 { "+" } else { "" };
        let (gap, is_better) = match metric {
            "rmse" => {
                (format!("RMSE of {target} {plus}{}", significant(difference)), difference < 0.0)
            }
            "hamming_loss" => {
                (format!("Hamming loss {}", fixed(difference, 3, "+")), difference < 0.0)
            }
            _ => (
                format!("{} {}", metric.replace('_', " "), fixed(difference, 3, "+")),
                difference > 0.0,
            ),
        };
        let chance =
            if p < 0.001 { "p < 0.001".into() } else { format!("p = {}", fixed(p, 3, "")) };
        let verdict = match (p < 0.05, is_better) {
            (true, true) => "so it is better",
            (true, false) => "so it is worse",
            (false, _) => "which could be chance",
        };
        write!(f, "Against the best baseline, {baseline}: {gap}, {chance}, {verdict}")
    }
}
