//! Picks what `fcm learn --plot` shows.

use fcm_learn::{Horizon, Prediction};
use fcm_plot::{Caption, Mark, Panel, Series, Vertical, XyChart};

use super::Findings;
use crate::failure::Failure;
use crate::plot::{largest, title};
use crate::text::significant;

const MOST_CONCEPTS: usize = 9;
const MOST_ROWS: usize = 150;
const MOST_POINTS: usize = 1000;

pub(super) fn draw(findings: &Findings) -> Result<String, Failure> {
    let charts = [Some(fit(findings)?), loss(findings), front(findings)];
    Ok(XyChart::stacked(
        &charts.into_iter().flatten().filter(|own| !own.panels.is_empty()).collect::<Vec<_>>(),
    ))
}

fn fit(findings: &Findings) -> Result<XyChart, Failure> {
    let Findings { series, learned, source, method, .. } = findings;
    let (map, size) = (&learned.fit.map, series.width());
    let trained;
    let (what, prediction): (_, &Prediction) = match &learned.held_out {
        Some(held_out) => ("held-out", &held_out.one_step),
        None => {
            trained =
                fcm_learn::predict(map, &learned.fit.settings, series, Horizon::OneStep, &[])?;
            ("training", &trained)
        }
    };
    let notes = vec![format!("Learned by {method} with {}.", findings.settings_in_words())];
    let mut caption =
        Caption { title: title(&format!("One step ahead on {what} rows"), source), notes };
    let rows = prediction.rows.len().min(MOST_ROWS);
    if rows < prediction.rows.len() {
        caption
            .notes
            .push(format!("The first {rows} of {} rows are drawn.", prediction.rows.len()));
    }
    let errors = prediction.errors();
    let panel = |at: usize| {
        let line = |values: &[f64]| {
            Series::steps(values.iter().skip(at).step_by(size).take(rows).copied())
        };
        let [ours, trivial] = errors[at].map(significant);
        let items = vec![
            Series { mark: Mark::Dots, ..line(&prediction.observed) },
            line(&prediction.predicted),
        ];
        Panel::new(&map.labels()[at], format!("RMSE {ours}; last step {trivial}"), items)
    };
    let moves: Vec<_> =
        errors.iter().zip(map.concepts()).map(|(own, by)| own[1] / by.scaling.factor).collect();
    let mut shown = largest(&moves, MOST_CONCEPTS, &mut caption);
    shown.sort_unstable();
    let panels = shown.into_iter().filter(|_| rows > 0).map(panel).collect();
    let labels = vec!["observed".into(), "predicted".into()];
    Ok(XyChart {
        caption,
        x_label: format!("{what} row"),
        vertical: Vertical::Own,
        abreast: 3,
        labels,
        panels,
    })
}

fn loss(findings: &Findings) -> Option<XyChart> {
    let fit = &findings.learned.fit;
    let stride = fit.losses.len().div_ceil(MOST_POINTS).max(1);
    let by_step = (1..).zip(&fit.losses).step_by(stride).map(|(step, &own)| [f64::from(step), own]);
    let by_penalty = fit.validation.iter().map(|&[penalty, error]| [penalty.log10(), error]);
    let (name, x_label, points): (_, _, Vec<_>) = match fit.losses.is_empty() {
        true => ("Validation error", "log10 of the penalty", by_penalty.collect()),
        false => ("Loss", "iteration", by_step.collect()),
    };
    let points: Vec<_> = points.into_iter().map(|[x, y]| [x, y.log10()]).collect();
    (points.len() > 1)
        .then(|| single(name, x_label, "log10", vec![Series { mark: Mark::Line, points }]))
}

fn front(findings: &Findings) -> Option<XyChart> {
    let fit = &findings.learned.fit;
    let point = |own: &fcm_learn::FrontPoint| [own.edges as f64, own.error.sqrt()];
    let chosen = fit.front.iter().filter(|own| own.map == fit.map).map(point).collect();
    let all = Series { mark: Mark::Line, points: fit.front.iter().map(point).collect() };
    let items = vec![Series { mark: Mark::Dots, points: chosen }, all];
    let chart = single(
        "Error against density",
        "edges",
        "RMSE on the training rows, in activation units",
        items,
    );
    (!fit.front.is_empty())
        .then(|| XyChart { labels: vec!["the chosen map".into(), "the front".into()], ..chart })
}

fn single(title: &str, x_label: &str, y_label: &str, items: Vec<Series>) -> XyChart {
    let (caption, panels) =
        (Caption { title: title.into(), notes: Vec::new() }, vec![Panel::new("", y_label, items)]);
    XyChart {
        caption,
        x_label: x_label.into(),
        vertical: Vertical::Own,
        abreast: 1,
        labels: Vec::new(),
        panels,
    }
}
