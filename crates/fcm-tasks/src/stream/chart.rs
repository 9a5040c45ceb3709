//! The four plots of a stream: its predictions, their errors, the running error and the rule count.

use fcm_data::argmax;
use fcm_efs::Online;
use fcm_efs::stream::{Comparison, Stream, Trace, Truth};
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};

use super::{StreamMeasure, StreamSummary};

pub(super) const MOST_POINTS: usize = 2000;

/// One row, for the first target. What is unknown, or a glitch, is NaN.
#[derive(Clone, Debug)]
pub(super) struct Point {
    row: f64,
    predicted: f64,
    actual: f64,
    scores: Comparison<f64>,
    rules: f64,
}

impl Point {
    pub(super) fn new(row: u64, stream: &Stream, truth: Truth<'_>) -> Self {
        let shown =
            |value: Option<f64>| value.filter(|_| stream.glitch().is_none()).unwrap_or(f64::NAN);
        let first = |values: &[f64]| {
            if stream.layout().has_classes { argmax(values) as f64 } else { values[0] }
        };
        let actual = match truth {
            Truth::Values(values) => Some(values[0]),
            Truth::Class(name) => stream.class(name).map(|class| class as f64),
            Truth::Unknown => None,
        };
        Self {
            row: row as f64,
            predicted: shown(stream.prediction().map(first)),
            actual: shown(actual),
            scores: stream.errors()[0]
                .map(|errors| StreamMeasure::of(stream.layout()).score(errors)),
            rules: stream.model().rule_count() as f64,
        }
    }
}

pub(super) fn draw(
    trace: &Trace<Point>,
    stream: &Stream,
    summary: &StreamSummary,
    title: String,
) -> XyChart {
    let series = |mark: Mark, height: fn(&Point) -> f64| XySeries {
        mark,
        points: trace.items().iter().map(|point| [point.row, height(point)]).collect(),
    };
    let (mark, about_values, errors) = if stream.layout().has_classes {
        let names = stream.output_names().iter().enumerate();
        let key: Vec<_> = names.map(|(class, name)| format!("{class} is {name}")).collect();
        let wrong =
            series(Mark::Dots, |point| (point.actual - point.predicted).abs().clamp(0.0, 1.0));
        (Mark::Dots, key.join(", "), Panel::new("Error", "1 is a wrong class", vec![wrong]))
    } else {
        let residuals = series(Mark::Line, |point| point.actual - point.predicted);
        let errors = Panel::new("Error", "Actual minus predicted", vec![residuals]);
        (Mark::Line, "Predicted before each row was learned".into(), errors)
    };
    let values =
        vec![series(mark.clone(), |point| point.predicted), series(mark, |point| point.actual)];
    // The panels share their labels, and the actual values have no score.
    let scores = vec![
        series(Mark::Line, |point| point.scores.model),
        series(Mark::Dots, |_| f64::NAN),
        series(Mark::Line, |point| point.scores.last_value),
        series(Mark::Line, |point| point.scores.rls),
    ];
    let mut notes: Vec<_> = summary.sentences().take(1).collect();
    notes.extend((trace.stride() > 1).then(|| format!("One row in {} is drawn.", trace.stride())));
    let Comparison { model, last_value, rls } = summary.models.clone();
    XyChart {
        caption: Caption { title, notes },
        x_label: "row".into(),
        vertical: Vertical::Own,
        abreast: 2,
        labels: vec![model, "actual".into(), last_value, rls],
        panels: vec![
            Panel::new(&summary.targets[0], about_values, values),
            errors,
            Panel::new(format!("{} so far", summary.measure), "Over all rows up to each", scores),
            Panel::new("Rules", "After each row", vec![series(Mark::Line, |point| point.rules)]),
        ],
    }
}
