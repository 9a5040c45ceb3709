//! Draws intervals and pairs: where they end, or step by step.

use fcm_plot::{Bar, BarChart, Caption, Panel, Vertical, XyChart, XySeries};

use super::{ImpreciseResult, ImpreciseSimulation};
use crate::Result;
use crate::figure::{Figure, MOST_ROWS, MOST_SCENARIOS, first_scenarios};
use crate::present::{ending_in_words, largest};

const MOST_BANDS: usize = 12;
const MOST_STEPS: usize = 1000;

impl ImpreciseSimulation {
    /// The states or, if they were kept, the steps, as SVG. `source` names the map.
    ///
    /// # Errors
    /// For an unknown concept.
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        let (what, span) = match self.whitening {
            Some(_) => ("Grey states", "the interval"),
            None => ("Intuitionistic states", "the hesitancy, from the membership up"),
        };
        let mut notes = vec![format!("Settings: {}.", self.settings)];
        notes.extend(first_scenarios(self.runs.len()));
        let mut caption = Caption { title: figure.title(what, source), notes };
        let has_steps = self.baseline.trajectory.is_some();
        let mut order = figure.chosen(&self.map)?;
        if order.is_empty() {
            order = largest(
                &self.variation(),
                if has_steps { MOST_BANDS } else { MOST_ROWS },
                &mut caption,
            );
        }
        if has_steps {
            caption.notes.push(format!("A band is {span}."));
            return Ok(self.bands(caption, &order).to_svg());
        }
        let level = if self.whitening.is_some() { "whitened value" } else { "membership" };
        caption.notes.push(format!("A bar is the {level}, and its line {span}."));
        Ok(self.bars(caption, &order).to_svg())
    }

    /// Each with its title.
    fn drawn(&self) -> impl Iterator<Item = (&str, &ImpreciseResult)> {
        let scenarios = self.runs.iter().take(MOST_SCENARIOS).map(|run| (run.name.trim(), run));
        [("Baseline", &self.baseline)].into_iter().chain(scenarios)
    }

    /// How far each concept changes or is in doubt, in activation units.
    fn variation(&self) -> Vec<f64> {
        let in_run = |run: &ImpreciseResult, at: usize| {
            let [low, high] = run.state.span(at);
            (high - low + run.change[at].abs()) / self.map.concepts()[at].scaling.factor
        };
        (0..self.map.size()).map(|at| self.drawn().map(|(_, run)| in_run(run, at)).sum()).collect()
    }

    fn bars(&self, caption: Caption, order: &[usize]) -> BarChart {
        let panel = |(title, run): (&str, &ImpreciseResult)| {
            let bar = |&at: &usize| {
                let [low, high] = run.state.span(at);
                Bar::Ranged { value: run.state.levels()[at], low, high }
            };
            Panel::new(
                title,
                ending_in_words(run.ending, run.steps),
                order.iter().map(bar).collect(),
            )
        };
        let labels = order.iter().map(|&at| self.map.labels()[at].clone()).collect();
        BarChart { caption, labels, panels: self.drawn().map(panel).collect() }
    }

    fn bands(&self, mut caption: Caption, order: &[usize]) -> XyChart {
        if self.drawn().any(|(_, run)| run.steps > MOST_STEPS) {
            caption.notes.push(format!("Only the first {MOST_STEPS} steps are drawn."));
        }
        let panel = |&at: &usize| {
            let band = |(_, run): (&str, &ImpreciseResult)| {
                let states = run.trajectory.iter().flatten().take(MOST_STEPS + 1);
                XySeries::band(&states.map(|state| state.span(at)).collect::<Vec<_>>())
            };
            Panel::new(&self.map.labels()[at], "", self.drawn().map(band).collect())
        };
        let labels = self.drawn().map(|(title, _)| title.to_owned()).collect();
        let (x_label, panels) = ("step".into(), order.iter().map(panel).collect());
        XyChart { caption, x_label, vertical: Vertical::Shared, abreast: 3, labels, panels }
    }
}
