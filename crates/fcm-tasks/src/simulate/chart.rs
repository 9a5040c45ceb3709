//! Picks what a simulation's chart shows.

use fcm_core::{Outcome, Run};
use fcm_plot::{Bar, BarChart, Caption, Panel, Vertical, XyChart, XySeries};

use super::{ScenarioRun, Simulation};
use crate::present::{largest, outcome_in_words, title};

pub(super) const MOST_SCENARIOS: usize = 12;
const MOST_BARS: usize = 25;
const MOST_LINES: usize = 100;
const MOST_STEPS: usize = 1000;

impl Simulation {
    /// The changes or, if they were kept, the steps, as SVG. `source` names the map.
    pub fn chart(&self, source: &str) -> String {
        match self.baseline.trajectory {
            Some(_) => self.steps(source).to_svg(),
            None => self.changes(source).to_svg(),
        }
    }

    fn drawn(&self) -> &[ScenarioRun] {
        &self.runs[..self.runs.len().min(MOST_SCENARIOS)]
    }

    fn changes(&self, source: &str) -> BarChart {
        let baseline = &self.baseline.run;
        let mut panels: Vec<_> =
            self.drawn().iter().map(|run| change_bars(run, baseline)).collect();
        let mut caption = self.caption("Change from the baseline", source);
        caption.notes.extend(self.ranges_in_words.clone());
        if panels.is_empty() {
            let levels = bars(baseline, &vec![0.0; self.labels.len()]);
            panels.push(Panel::new("Baseline", outcome_in_words(baseline), levels));
            caption = self.caption("Baseline", source);
        }
        // A clamped concept has no bar, since its change is an input and would dwarf the effects.
        let size = |bar: &Bar| match bar {
            Bar::Value(value) | Bar::Ranged { value, .. } => value.abs(),
            Bar::Remark(_) => f64::INFINITY,
        };
        let longest = |at| panels.iter().map(|panel| size(&panel.items[at])).fold(0.0, f64::max);
        let sizes: Vec<_> = (0..self.labels.len()).map(longest).collect();
        let clamped = sizes.iter().filter(|size| size.is_infinite()).count();
        let order = largest(&sizes, (MOST_BARS + clamped).min(4 * MOST_BARS), &mut caption);
        panels.iter_mut().for_each(|panel| panel.items = pick(&panel.items, &order));

        let outcomes =
            || self.drawn().iter().chain([&self.baseline]).map(|drawn| drawn.run.outcome);
        let has_ranges = self.drawn().iter().any(|run| run.ranges.is_some());
        if !has_ranges && outcomes().any(|outcome| outcome.period().is_some()) {
            let note = "For a cycle, a bar is the mean over one period and a line its range.";
            caption.notes.push(note.into());
        }
        if outcomes().any(|outcome| outcome == Outcome::Undecided) {
            let note = "An undecided run shows its last step, which is no equilibrium.";
            caption.notes.push(note.into());
        }
        BarChart { caption, labels: pick(&self.labels, &order), panels }
    }

    fn steps(&self, source: &str) -> XyChart {
        let mut caption = self.caption("Trajectories", source);
        let runs = || [&self.baseline].into_iter().chain(self.drawn());
        // The concepts that travel furthest after the first step's jump, or that are clamped.
        let mut travel = vec![0.0; self.labels.len()];
        for pair in runs().flat_map(|run| drawn_states(run).windows(2).skip(1)) {
            (0..travel.len()).for_each(|at| travel[at] += (pair[1][at] - pair[0][at]).abs());
        }
        if let [only] = self.drawn() {
            only.scenario.clamps.iter().for_each(|&(at, _)| travel[at] = f64::INFINITY);
        }
        let order = largest(&travel, MOST_LINES, &mut caption);
        if runs().any(|drawn| drawn.run.steps > MOST_STEPS) {
            caption.notes.push(format!("Only the first {MOST_STEPS} steps are drawn."));
        }
        let panel = |drawn: &ScenarioRun| {
            let line =
                |&at: &usize| XySeries::steps(drawn_states(drawn).iter().map(|state| state[at]));
            let lines = order.iter().map(line).collect();
            Panel::new(&drawn.scenario.name, outcome_in_words(&drawn.run), lines)
        };
        let mut panels: Vec<_> = runs().map(panel).collect();
        panels[0].title = "Baseline".into();
        let (x_label, labels) = ("step".into(), pick(&self.labels, &order));
        XyChart { caption, x_label, vertical: Vertical::Shared, abreast: 2, labels, panels }
    }

    fn caption(&self, what: &str, source: &str) -> Caption {
        let Self { outcome_of_centres, settings, runs, .. } = self;
        let mut notes = vec![format!("Baseline: {outcome_of_centres}. Settings: {settings}.")];
        if runs.len() > MOST_SCENARIOS {
            notes.push(format!("Only the first {MOST_SCENARIOS} scenarios are drawn."));
        }
        Caption { title: title(what, source), notes }
    }
}

fn drawn_states(run: &ScenarioRun) -> &[Vec<f64>] {
    let states = run.trajectory.as_deref().unwrap_or_default();
    &states[..states.len().min(MOST_STEPS + 1)]
}

fn change_bars(result: &ScenarioRun, baseline: &Run) -> Panel<Bar> {
    let mut bars = bars(&result.run, &baseline.state);
    for (at, range) in result.ranges.iter().flat_map(|ranges| &ranges.change).enumerate() {
        bars[at] = Bar::Ranged { value: result.change[at], low: range.low, high: range.high };
    }
    for &(concept, level) in &result.scenario.clamps {
        bars[concept] = Bar::Remark(format!("clamped at {level}"));
    }
    Panel::new(result.scenario.name.trim(), outcome_in_words(&result.run), bars)
}

fn bars(run: &Run, from: &[f64]) -> Vec<Bar> {
    let bar = |(at, from): (usize, &f64)| {
        let value = run.state[at] - from;
        run.range.as_ref().map_or(Bar::Value(value), |range| Bar::Ranged {
            value,
            low: range.low[at] - from,
            high: range.high[at] - from,
        })
    };
    from.iter().enumerate().map(bar).collect()
}

fn pick<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&at| items[at].clone()).collect()
}
