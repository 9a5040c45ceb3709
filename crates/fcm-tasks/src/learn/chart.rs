use fcm_learn::{Fit, FrontPoint, Horizon, PredictedRows, predict};
use fcm_plot::numbers::significant;
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};

use super::LearnResult;
use crate::Result;
use crate::figure::Figure;
use crate::present::{largest, title};

const MOST_CONCEPTS: usize = 9;
const MOST_ROWS: usize = 150;
const MOST_POINTS: usize = 1000;

impl LearnResult {
    /// Any curves, the predictions, the loss and any front, for [`XyChart::stacked`].
    ///
    /// # Errors
    /// Those of [`predict`], if no rows were held out.
    pub fn charts(&self, source: &str) -> Result<Vec<XyChart>> {
        let fit = &self.learned.fit;
        let predictions = match &self.learned.held_out {
            Some(test) => self.predictions("held-out", &test.one_step, source),
            None => {
                let rows = predict(&fit.map, &fit.settings, &self.series, Horizon::OneStep, &[])?;
                self.predictions("training", &rows, source)
            }
        };
        let curves = self.curves().map(|curves| curves.charts(&Figure::default(), source));
        let others = [predictions, loss(fit), front(fit)].into_iter().flatten();
        Ok(curves.transpose()?.into_iter().flatten().chain(others).collect())
    }

    fn predictions(&self, what: &str, predicted: &PredictedRows, source: &str) -> Option<XyChart> {
        let (map, errors, count) =
            (&self.learned.fit.map, predicted.errors(), predicted.rows.len());
        let mut notes = vec![format!("Learned by {} with {}.", self.method, self.settings())];
        if count > MOST_ROWS {
            notes.push(format!("The first {MOST_ROWS} of {count} rows are drawn."));
        }
        let title = title(&format!("One step ahead on {what} rows"), source);
        let mut caption = Caption { title, notes };
        let panel = |at: usize| {
            let line = |values: &[f64]| {
                XySeries::steps(values.iter().skip(at).step_by(map.size()).take(MOST_ROWS).copied())
            };
            let observed = XySeries { mark: Mark::Dots, ..line(&predicted.observed) };
            let [ours, trivial] = [errors[at].map, errors[at].last_step].map(significant);
            let label = format!("RMSE {ours}; last step {trivial}");
            Panel::new(&map.labels()[at], label, vec![observed, line(&predicted.predicted)])
        };
        let moves = errors.iter().zip(map.concepts());
        let moves = moves.map(|(rmse, concept)| rmse.last_step / concept.scaling.factor);
        let mut shown = largest(&moves.collect::<Vec<_>>(), MOST_CONCEPTS, &mut caption);
        shown.sort_unstable();
        (count > 0).then(|| XyChart {
            caption,
            x_label: format!("{what} row"),
            vertical: Vertical::Own,
            abreast: 3,
            labels: vec!["observed".into(), "predicted".into()],
            panels: shown.into_iter().map(panel).collect(),
        })
    }
}

fn loss(fit: &Fit) -> Option<XyChart> {
    let stride = fit.losses.len().div_ceil(MOST_POINTS).max(1);
    let steps = (1..).map(f64::from).zip(&fit.losses).step_by(stride);
    let by_step = steps.map(|(step, loss)| [step, loss.log10()]);
    let by_penalty =
        fit.validation.iter().map(|trial| [trial.penalty.log10(), trial.error.log10()]);
    let (name, x_label, points): (_, _, Vec<_>) = match fit.losses.is_empty() {
        true => ("Validation error", "log10 of the penalty", by_penalty.collect()),
        false => ("Loss", "iteration", by_step.collect()),
    };
    let line = XySeries { mark: Mark::Line, points };
    (line.points.len() > 1).then(|| single(name, x_label, Panel::new("", "log10", vec![line])))
}

fn front(fit: &Fit) -> Option<XyChart> {
    let place = |point: &FrontPoint| [point.edges as f64, point.error.sqrt()];
    let chosen = fit.front.iter().filter(|point| point.map == fit.map).map(place).collect();
    let all = XySeries { mark: Mark::Line, points: fit.front.iter().map(place).collect() };
    let lines = vec![XySeries { mark: Mark::Dots, points: chosen }, all];
    let panel = Panel::new("", "RMSE on the training rows, in activation units", lines);
    let labels = vec!["the chosen map".into(), "the front".into()];
    let chart = XyChart { labels, ..single("Error against density", "edges", panel) };
    (!fit.front.is_empty()).then_some(chart)
}

fn single(title: &str, x_label: &str, panel: Panel<XySeries>) -> XyChart {
    let caption = Caption { title: title.into(), notes: Vec::new() };
    let (x_label, labels, panels) = (x_label.into(), Vec::new(), vec![panel]);
    XyChart { caption, x_label, vertical: Vertical::Own, abreast: 1, labels, panels }
}
