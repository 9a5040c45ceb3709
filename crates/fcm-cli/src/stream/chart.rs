//! The four plots of a stream: its predictions, their errors, the running error and the rule count.

use fcm_data::argmax;
use fcm_efs::Online;
use fcm_efs::stream::{Stream, Trace, Truth};
use fcm_plot::{Caption, Mark, Panel, Series, Vertical, XyChart};

use super::summary;
use crate::plot::title;

pub const MOST_POINTS: usize = 2000;

/// One row, for the first target. What is unknown is NaN.
pub struct Point {
    row: f64,
    predicted: f64,
    actual: f64,
    running: [f64; 3],
    rules: f64,
}

impl Point {
    pub fn new(row: u64, stream: &Stream, truth: Truth<'_>) -> Self {
        let has_classes = stream.layout().has_classes;
        let actual = match truth {
            _ if stream.glitch().is_some() => f64::NAN,
            Truth::Values(values) => values[0],
            Truth::Class(name) => stream.class(name).map_or(f64::NAN, |own| own as f64),
            Truth::Unknown => f64::NAN,
        };
        Self {
            row: row as f64,
            predicted: stream
                .prediction()
                .filter(|_| stream.glitch().is_none())
                .map_or(f64::NAN, |own| if has_classes { argmax(own) as f64 } else { own[0] }),
            actual,
            running: summary::scores(stream, 0),
            rules: stream.model().rule_count() as f64,
        }
    }
}

pub fn draw(trace: &Trace<Point>, stream: &Stream, place: &str) -> String {
    let (target, has_classes) = (&stream.layout().targets[0], stream.layout().has_classes);
    let mark = if has_classes { Mark::Dots } else { Mark::Line };
    let series = |mark: &Mark, value: &dyn Fn(&Point) -> f64| Series {
        mark: mark.clone(),
        points: trace.items().iter().map(|own| [own.row, value(own)]).collect(),
    };
    let (none, running) = (
        || series(&Mark::Dots, &|_| f64::NAN),
        |at: usize| series(&Mark::Line, &|own| own.running[at]),
    );
    let numbered: Vec<_> = stream
        .output_names()
        .iter()
        .enumerate()
        .map(|(at, name)| format!("{at} is {name}"))
        .collect();
    let miss = |own: &Point| {
        if has_classes {
            (own.actual - own.predicted).abs().clamp(0.0, 1.0)
        } else {
            own.actual - own.predicted
        }
    };
    let panels = vec![
        Panel::new(
            target,
            if has_classes {
                numbered.join(", ")
            } else {
                "Predicted before each row was learned".into()
            },
            vec![series(&mark, &|own| own.predicted), series(&mark, &|own| own.actual)],
        ),
        Panel::new(
            "Error",
            if has_classes { "1 is a wrong class" } else { "Actual minus predicted" },
            vec![series(&mark, &miss)],
        ),
        Panel::new(
            format!("{} so far", summary::measure(stream)),
            "Over all rows up to each",
            vec![running(0), none(), running(1), running(2)],
        ),
        Panel::new("Rules", "After each row", vec![series(&Mark::Line, &|own| own.rules)]),
    ];
    let mut notes: Vec<_> = summary::sentences(stream).take(1).collect();
    notes.extend((trace.stride() > 1).then(|| format!("One row in {} is drawn.", trace.stride())));
    let [own, last, plain] = summary::rivals(stream);
    let labels = [own, "actual", last, plain].map(String::from).into();
    XyChart {
        caption: Caption { title: title("Stream", place), notes },
        x_label: "row".into(),
        vertical: Vertical::Own,
        abreast: 2,
        labels,
        panels,
    }
    .to_svg()
}
