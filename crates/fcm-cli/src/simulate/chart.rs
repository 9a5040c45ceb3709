//! Picks what `--plot` shows.

use fcm_core::{Outcome, Run, Scenario};
use fcm_plot::{Bar, BarChart, Caption, Panel, Series, Vertical, XyChart};

use fcm_theory::Interval;

use super::{Context, Finished, outcome_in_words};
use crate::failure::Failure;
use crate::plot::{PlotFile, largest, title};

const MOST_SCENARIOS: usize = 12;
const MOST_BARS: usize = 25;
const MOST_LINES: usize = 100;
const MOST_STEPS: usize = 1000;

pub(super) struct Chart<'a> {
    file: PlotFile<'a>,
    runs: Vec<(Scenario, Run)>,
    /// For each run, its possible changes, if the weights are ranges.
    ranges: Vec<Vec<Interval>>,
    has_more: bool,
}

impl<'a> Chart<'a> {
    pub(super) fn new(file: PlotFile<'a>) -> Self {
        Self { file, runs: Vec::new(), ranges: Vec::new(), has_more: false }
    }

    pub(super) fn add(&mut self, finished: &Finished<'_>) {
        if self.runs.len() < MOST_SCENARIOS {
            self.runs.push((finished.scenario.clone(), (*finished.run).clone()));
            self.ranges.extend(finished.ranges.as_ref().map(|own| own.change.clone()));
        } else {
            self.has_more = true;
        }
    }

    pub(super) fn save(&self, context: &Context<'_>) -> Result<(), Failure> {
        let svg = if context.shows_steps {
            self.steps(context)?.to_svg()
        } else {
            self.changes(context).to_svg()
        };
        self.file.save(svg)
    }

    fn changes(&self, context: &Context<'_>) -> BarChart {
        let baseline = &context.baseline;
        let mut panels: Vec<_> =
            self.runs.iter().map(|(s, run)| bars(s, run, &baseline.state)).collect();
        let mut caption = self.caption("Change from the baseline", context);
        for (bar, range) in panels
            .iter_mut()
            .zip(&self.ranges)
            .flat_map(|(panel, all)| panel.items.iter_mut().zip(all))
        {
            if let Bar::Value(value) | Bar::Ranged { value, .. } = *bar {
                *bar = Bar::Ranged { value, low: range.low, high: range.high };
            }
        }
        caption.notes.extend(context.uncertain.as_ref().map(|own| own.in_words()));
        if panels.is_empty() {
            panels.push(bars(
                &Scenario::new("Baseline"),
                baseline,
                &vec![0.0; baseline.state.len()],
            ));
            caption = self.caption("Baseline", context);
        }
        // A clamped concept has no bar, since its change is an input and would dwarf the effects.
        let size = |bar: &Bar| match bar {
            Bar::Value(value) | Bar::Ranged { value, .. } => value.abs(),
            Bar::Remark(_) => f64::INFINITY,
        };
        let sizes = (0..baseline.state.len())
            .map(|at| panels.iter().map(|p| size(&p.items[at])).fold(0.0, f64::max));
        let sizes: Vec<_> = sizes.collect();
        let clamped = sizes.iter().filter(|size| size.is_infinite()).count();
        let order = largest(&sizes, (MOST_BARS + clamped).min(4 * MOST_BARS), &mut caption);
        let outcomes = || self.runs.iter().map(|(_, run)| run.outcome).chain([baseline.outcome]);
        if self.ranges.is_empty() && outcomes().any(|outcome| outcome.period().is_some()) {
            caption.notes.push(
                "For a cycle, a bar is the mean over one period and a line its range.".into(),
            );
        }
        if outcomes().any(|outcome| outcome == Outcome::Undecided) {
            caption
                .notes
                .push("An undecided run shows its last step, which is no equilibrium.".into());
        }
        panels.iter_mut().for_each(|panel| panel.items = pick(&panel.items, &order));
        BarChart { caption, labels: pick(context.labels(), &order), panels }
    }

    fn steps(&self, context: &Context<'_>) -> Result<XyChart, Failure> {
        let (simulator, mut caption) = (&context.simulator, self.caption("Trajectories", context));
        let baseline = (Scenario::new("Baseline"), simulator.baseline().clone());
        let runs = || std::iter::once(&baseline).chain(&self.runs);
        let states = |(scenario, run): &(Scenario, Run)| {
            simulator.trajectory(scenario, run.steps.min(MOST_STEPS))
        };
        // The concepts that travel furthest after the first step's jump, or that are clamped.
        let mut travel = vec![0.0; simulator.map().size()];
        for run in runs() {
            for pair in states(run)?.windows(2).skip(1) {
                travel
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, sum)| *sum += (pair[1][at] - pair[0][at]).abs());
            }
        }
        if let [(scenario, _)] = &self.runs[..] {
            scenario.clamps.iter().for_each(|&(at, _)| travel[at] = f64::INFINITY);
        }
        let order = largest(&travel, MOST_LINES, &mut caption);
        if runs().any(|(_, run)| run.steps > MOST_STEPS) {
            caption.notes.push(format!("Only the first {MOST_STEPS} steps are drawn."));
        }
        let panel = |run: &(Scenario, Run)| {
            let states = states(run)?;
            let series =
                order.iter().map(|&at| Series::steps(states.iter().map(|state| state[at])));
            Ok(Panel::new(&run.0.name, outcome_in_words(&run.1), series.collect()))
        };
        let panels = runs().map(panel).collect::<Result<_, Failure>>()?;
        Ok(XyChart {
            caption,
            x_label: "step".into(),
            vertical: Vertical::Shared,
            abreast: 2,
            labels: pick(context.labels(), &order),
            panels,
        })
    }

    fn caption(&self, what: &str, context: &Context<'_>) -> Caption {
        let baseline = outcome_in_words(context.simulator.baseline());
        let mut notes =
            vec![format!("Baseline: {baseline}. Settings: {}.", context.settings_in_words())];
        notes.extend(
            self.has_more.then(|| format!("Only the first {MOST_SCENARIOS} scenarios are drawn.")),
        );
        Caption { title: title(what, &context.source), notes }
    }
}

fn bars(scenario: &Scenario, run: &Run, from: &[f64]) -> Panel<Bar> {
    let bar = |(at, from): (usize, &f64)| {
        let value = run.state[at] - from;
        match &run.range {
            Some(range) => {
                Bar::Ranged { value, low: range.low[at] - from, high: range.high[at] - from }
            }
            None => Bar::Value(value),
        }
    };
    let mut bars: Vec<_> = from.iter().enumerate().map(bar).collect();
    for &(concept, level) in &scenario.clamps {
        bars[concept] = Bar::Remark(format!("clamped at {level}"));
    }
    Panel::new(scenario.name.trim(), outcome_in_words(run), bars)
}

fn pick<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&at| items[at].clone()).collect()
}
