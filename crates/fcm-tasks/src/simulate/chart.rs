//! Picks what a simulation's chart shows.

use fcm_analysis::amounts::Amounts;
use fcm_analysis::individual::LEAST_CHANGE;
use fcm_analysis::report::changing_most;
use fcm_core::{Outcome, Run};
use fcm_plot::{Bar, BarChart, Caption, Panel, Vertical, XyChart, XySeries};

use super::{ScenarioRun, Simulation};
use crate::Result;
use crate::figure::{Figure, MOST_ROWS, MOST_SCENARIOS, first_scenarios};
use crate::present::{largest, outcome_in_words};

const MOST_LINES: usize = 100;
const MOST_STEPS: usize = 1000;

impl Simulation {
    /// The changes or, if they were kept, the steps, as SVG. `source` names the map.
    ///
    /// # Errors
    /// For an unknown concept.
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        let chosen = figure.chosen(&self.map)?;
        let caption = |what| self.caption(figure.title(what, source));
        Ok(match self.drawn() {
            _ if self.baseline.trajectory.is_some() => {
                self.steps(caption("Trajectories"), chosen).to_svg()
            }
            [] => self.levels(caption("Baseline"), chosen).to_svg(),
            _ if self.first_amounts.is_some() => self.changes(caption("Amounts"), &chosen).to_svg(),
            // A grid has no room for ranges, or for how each run ended.
            runs if runs.iter().chain([&self.baseline]).all(ScenarioRun::is_one_point) => {
                self.changes(caption("Change from the baseline"), &chosen).to_compact_svg()
            }
            _ => self.changes(caption("Change from the baseline"), &chosen).to_svg(),
        })
    }

    fn drawn(&self) -> &[ScenarioRun] {
        &self.runs[..self.runs.len().min(MOST_SCENARIOS)]
    }

    fn levels(&self, mut caption: Caption, mut chosen: Vec<usize>) -> BarChart {
        let baseline = &self.baseline.run;
        if chosen.is_empty() {
            chosen = largest(
                &baseline.state.iter().map(|level| level.abs()).collect::<Vec<_>>(),
                MOST_ROWS,
                &mut caption,
            );
        }
        caption.notes.extend(self.unsettled_in_words());
        let levels = pick(&bars(baseline, &vec![0.0; self.map.size()]), &chosen);
        let panels = vec![Panel::new("Baseline", outcome_in_words(baseline), levels)];
        BarChart { caption, labels: pick(self.map.labels(), &chosen), panels }
    }

    fn changes(&self, mut caption: Caption, chosen: &[usize]) -> BarChart {
        let panel =
            |result: &ScenarioRun| match result.amounts.as_ref().zip(self.first_amounts.as_ref()) {
                Some((amounts, first)) => amount_bars(result, amounts, first),
                None => change_bars(result, &self.baseline.run),
            };
        let mut panels: Vec<_> = self.drawn().iter().map(panel).collect();
        caption.notes.extend(self.ranges_in_words.clone());
        // A clamped concept has no bar, since its change is an input and would dwarf the effects.
        let ranking = |panel: &Panel<Bar>| {
            let size = |at: usize| {
                match panel.items[at] {
                    Bar::Value(value) => [value.abs(); 2],
                    Bar::Ranged { value, low, high } => [value.abs(), low.abs().max(high.abs())],
                    Bar::Remark(_) => [0.0; 2],
                }
                .map(|size| size / self.map.concepts()[at].scaling.factor)
            };
            let mut moved: Vec<_> =
                (0..self.map.size()).filter(|&at| size(at)[1] >= LEAST_CHANGE).collect();
            moved.sort_by(|&a, &b| size(b)[0].total_cmp(&size(a)[0]));
            moved
        };
        let order = changing_most(
            &panels.iter().map(ranking).collect::<Vec<_>>(),
            chosen,
            MOST_ROWS,
            &mut caption,
        );
        panels.iter_mut().for_each(|panel| panel.items = pick(&panel.items, &order));
        caption.notes.extend(self.unsettled_in_words().filter(|_| self.first_amounts.is_none()));
        BarChart { caption, labels: pick(self.map.labels(), &order), panels }
    }

    fn unsettled_in_words(&self) -> impl Iterator<Item = String> {
        let outcomes =
            || self.drawn().iter().chain([&self.baseline]).map(|drawn| drawn.run.outcome);
        let has_ranges = self.drawn().iter().any(|run| run.ranges.is_some());
        let has_cycle = !has_ranges && outcomes().any(|outcome| outcome.period().is_some());
        let is_undecided = outcomes().any(|outcome| outcome == Outcome::Undecided);
        let notes = [
            has_cycle
                .then_some("For a cycle, a bar is the mean over one period and a line its range."),
            is_undecided
                .then_some("An undecided run shows its last step, which is no equilibrium."),
        ];
        notes.into_iter().flatten().map(String::from)
    }

    fn steps(&self, mut caption: Caption, chosen: Vec<usize>) -> XyChart {
        let runs = || [&self.baseline].into_iter().chain(self.drawn());
        // The concepts that travel furthest after the first step's jump, or that are clamped.
        let mut travel = vec![0.0; self.map.size()];
        for pair in runs().flat_map(|run| drawn_states(run).windows(2).skip(1)) {
            (0..travel.len()).for_each(|at| travel[at] += (pair[1][at] - pair[0][at]).abs());
        }
        if let [only] = self.drawn() {
            only.scenario.clamps.iter().for_each(|&(at, _)| travel[at] = f64::INFINITY);
        }
        let order =
            if chosen.is_empty() { largest(&travel, MOST_LINES, &mut caption) } else { chosen };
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
        let (x_label, labels) = ("step".into(), pick(self.map.labels(), &order));
        XyChart { caption, x_label, vertical: Vertical::Shared, abreast: 2, labels, panels }
    }

    fn caption(&self, title: String) -> Caption {
        let Self { outcome_of_centres, settings, runs, .. } = self;
        let mut notes = vec![format!("Baseline: {outcome_of_centres}. Settings: {settings}.")];
        notes.extend(first_scenarios(runs.len()));
        Caption { title, notes }
    }
}

impl ScenarioRun {
    fn is_one_point(&self) -> bool {
        self.ranges.is_none() && self.run.outcome == Outcome::FixedPoint
    }
}

fn amount_bars(result: &ScenarioRun, amounts: &Amounts, first: &[f64]) -> Panel<Bar> {
    let (what, values) = match &amounts.growth {
        _ if amounts.is_settled() => {
            let share = |(amount, first): (&f64, &f64)| {
                if *first == 0.0 { 0.0 } else { amount / first - 1.0 }
            };
            ("relative change of the amount", amounts.amount.iter().zip(first).map(share).collect())
        }
        Some(growth) => ("lasting growth in each step", growth.clone()),
        None => ("summed change so far", amounts.summed_change.clone()),
    };
    Panel::new(result.scenario.name.trim(), what, values.into_iter().map(Bar::Value).collect())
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
        bars[concept] = Bar::Remark(format!("held at {level}"));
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
