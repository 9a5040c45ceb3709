//! Prints a line chart of two damped waves.

use fcm_plot::{Caption, LineChart, Panel};

fn main() {
    let wave = |phase: f64| {
        (0..40).map(|step| (f64::from(step) / 2.0 + phase).sin() * 0.92_f64.powi(step)).collect()
    };
    let chart = LineChart {
        caption: Caption { title: "Two damped waves".into(), ..Caption::default() },
        labels: vec!["Prey".into(), "Predators".into()],
        panels: vec![Panel::new("Baseline", "", vec![wave(1.5), wave(0.0)])],
    };
    print!("{}", chart.to_svg());
}
