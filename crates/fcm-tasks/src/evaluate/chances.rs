//! How well a classifier ranks the rows, and whether its probabilities come true.

use fcm_data::argmax;
use fcm_data::pipeline::{Evaluation, HeldOutRow};
use fcm_data::ranking::auroc;
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};
use serde::Serialize;

use super::Scoreboard;
use crate::present::title;

/// A true class that was given less counts as given this, so that the loss stays finite.
const LEAST_CHANCE: f64 = 1e-12;
const CALIBRATION_BINS: usize = 10;
const ROWS_IN_A_BIN: usize = 20;

/// Held-out rows of like probabilities. Of two classes those are the second one's, and otherwise those of each
/// row's predicted class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that had the class.
    pub observed: f64,
    /// Their number.
    pub rows: usize,
}

/// The mean over the classes of each one's AUC against the rest. Two folds' scores need not be comparable, so
/// it is measured within each fold, unless none has the class and another.
pub(super) fn auc(found: &Evaluation) -> Option<f64> {
    let of_rows = |rows: &[HeldOutRow], class: usize| {
        auroc(
            &rows
                .iter()
                .map(|row| (row.predicted[class], row.class() == class))
                .collect::<Vec<_>>(),
        )
    };
    let of_class = |class: usize| {
        let folds = found.rows.chunk_by(|a, b| a.fold == b.fold);
        mean(folds.filter_map(|rows| of_rows(rows, class))).or_else(|| of_rows(&found.rows, class))
    };
    mean((0..found.rows.first()?.predicted.len()).filter_map(of_class))
}

pub(super) fn log_loss(found: &Evaluation) -> Option<f64> {
    let chance = |row: &HeldOutRow| row.predicted.get(row.class()).map_or(0.0, |&chance| chance);
    mean(found.rows.iter().map(|row| -chance(row).max(LEAST_CHANCE).ln()))
        .filter(|_| found.has_probabilities)
}

/// Bins of equal width. One with few rows joins the next.
pub(super) fn calibration(found: &Evaluation) -> Vec<CalibrationBin> {
    let mut sums = [[0.0; 3]; CALIBRATION_BINS];
    for row in found.rows.iter().filter(|_| found.has_probabilities) {
        let class = if row.predicted.len() == 2 { 1 } else { argmax(&row.predicted) };
        let chance = row.predicted[class];
        let sums =
            &mut sums[((chance * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)];
        *sums = [sums[0] + 1.0, sums[1] + chance, sums[2] + f64::from(row.class() == class)];
    }
    let mut joined: Vec<[f64; 3]> = Vec::new();
    for bin in sums.into_iter().filter(|bin| bin[0] > 0.0) {
        match joined.last_mut().filter(|last| last[0] < ROWS_IN_A_BIN as f64) {
            Some(last) => *last = [0, 1, 2].map(|at| last[at] + bin[at]),
            None => joined.push(bin),
        }
    }
    let bin = |[rows, chances, hits]: [f64; 3]| CalibrationBin {
        predicted: chances / rows,
        observed: hits / rows,
        rows: rows as usize,
    };
    joined.into_iter().map(bin).collect()
}

impl Scoreboard {
    /// The chosen model's probabilities against how often they came true, if it has those.
    pub(crate) fn calibration_chart(&self, source: &str) -> Option<XyChart> {
        let class = self
            .classes
            .get(1)
            .filter(|_| self.training.classes == Some(2))
            .map_or("the predicted class", String::as_str);
        let points: Vec<_> =
            self.calibration.iter().map(|bin| [bin.predicted, bin.observed]).collect();
        let series = vec![
            XySeries { mark: if points.len() > 1 { Mark::Line } else { Mark::Dots }, points },
            XySeries { mark: Mark::Line, points: vec![[0.0, 0.0], [1.0, 1.0]] },
        ];
        let note = "Above the diagonal, the class came more often than the model said; below it, less often.";
        (!self.calibration.is_empty()).then(|| XyChart {
            caption: Caption { title: title("Calibration", source), notes: vec![note.into()] },
            x_label: format!("Probability of {class}"),
            vertical: Vertical::Shared,
            abreast: 1,
            labels: vec![self.scores[0].model.clone(), "Perfect".into()],
            panels: vec![Panel::new(
                &self.scores[0].target,
                format!("The share of held-out rows that are {class}"),
                series,
            )],
        })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}
