//! Prints a line chart of two damped waves.

use fcm_plot::{Caption, Panel, Vertical, XyChart, XySeries};

fn main() {
    let wave = |phase: f64| {
        XySeries::steps(
            (0..40).map(|step| (f64::from(step) / 2.0 + phase).sin() * 0.92_f64.powi(step)),
        )
    };
    let chart = XyChart {
        x_label: "step".into(),
        vertical: Vertical::Shared,
        abreast: 1,
        caption: Caption { title: "Two damped waves".into(), ..Caption::default() },
        labels: vec!["Prey".into(), "Predators".into()],
        panels: vec![Panel::new("Baseline", "", vec![wave(1.5), wave(0.0)])],
    };
    print!("{}", chart.to_svg());
}
