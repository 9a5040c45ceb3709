//! The effect of a further cause that keeps acting.

use fcm_analysis::sensitivity::Intervention;
use fcm_core::{Run, Scenario, Simulator};
use fcm_plot::numbers::fixed;
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultTable, cells};
use serde::{Deserialize, Serialize, Serializer};

use crate::figure::Figure;
use crate::panel::{CombinedMaps, Scenarios, Study};
use crate::present::{decimals, largest, outcome_in_words};
use crate::scenario::{Assignment, resolve};
use crate::{About, Context, NoteKind, Result};

const MOST_BARS: usize = 25;

/// An [`Intervention`] by the names of concepts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InterventionRequest {
    /// Each concept that it acts on, with the weight of that edge.
    pub impact: Vec<Assignment>,
    /// How fully it is carried out, from 0 to 1; 1 by default.
    pub effectiveness: Option<f64>,
}

/// Where a map ends without an intervention, and with it.
#[derive(Clone, Debug)]
pub struct InterventionEffect {
    /// What was run.
    pub study: Study,
    /// Without it.
    pub baseline: Run,
    /// With it.
    pub run: Run,
    /// From the baseline.
    pub change: Vec<f64>,
    /// The same in percent, where the baseline is not about 0.
    pub percent_change: Vec<Option<f64>>,
}

impl InterventionRequest {
    /// Runs the intervention on the combined map.
    ///
    /// # Errors
    /// For an unknown concept, a value out of range, or maps that imply different settings.
    pub fn run(
        &self,
        maps: &CombinedMaps,
        context: &mut Context<'_>,
    ) -> Result<InterventionEffect> {
        let study = Study::new(maps, &Scenarios::default(), None, context)?;
        let simulator = Simulator::new(&study.map, &study.resolved)?;
        let impacts = resolve(&study.map, "impact", &self.impact)?;
        let intervention =
            Intervention { impacts, effectiveness: self.effectiveness.unwrap_or(1.0) };
        let run = intervention.run(&simulator, &Scenario::default()).about("impact")?;
        for &(held, _) in simulator.batch(&[Scenario::default()])?.clamps(0) {
            if intervention.impacts.iter().any(|&(concept, _)| concept == held) {
                context.note(NoteKind::ImpactOnHeld(study.map.labels()[held].clone()));
            }
        }
        let baseline = simulator.baseline().clone();
        let (change, percent_change) =
            (run.change_from(&baseline), run.percent_change_from(&baseline, 1e-7));
        Ok(InterventionEffect { study, baseline, run, change, percent_change })
    }
}

impl InterventionEffect {
    /// A row for each concept.
    pub fn table(&self) -> ResultTable {
        let Self { study, baseline, run, change, .. } = self;
        let rows = study.map.labels().iter().enumerate().map(|(at, label)| {
            cells![label, baseline.state[at], run.state[at], change[at], run.outcome.name()]
        });
        ResultTable::from_rows(["concept", "baseline", "state", "change", "outcome"], rows)
    }

    /// Words and a table for people, with the largest change first.
    pub fn blocks(&self) -> Vec<Block> {
        let Self { study, baseline, run, change, percent_change } = self;
        let decimals = decimals(&study.map);
        let rows = self.most_changed(usize::MAX, &mut Caption::default()).into_iter().map(|at| {
            let number = |values: &[f64], plus| fixed(values[at], decimals[at], plus);
            let percent = percent_change[at].map_or("n/a".into(), |percent| fixed(percent, 1, "+"));
            let label = study.map.labels()[at].clone();
            [
                label,
                number(&baseline.state, ""),
                number(&run.state, ""),
                number(change, "+"),
                percent,
            ]
        });
        vec![
            Block::Text(format!("Baseline: {}", outcome_in_words(baseline))),
            Block::Text(format!("Intervention: {}", outcome_in_words(run))),
            Block::table(&["Concept", "Baseline", "Intervention", "Change", "%"], 1..5, rows),
        ]
    }

    /// The largest changes, as SVG. `source` names the maps.
    pub fn chart(&self, figure: &Figure, source: &str) -> String {
        let notes = vec![format!("Settings: {}", self.study.resolved.spec())];
        let mut caption = Caption { title: figure.title("Intervention", source), notes };
        let bar = |at: usize| (self.study.map.labels()[at].clone(), Bar::Value(self.change[at]));
        let (labels, bars) =
            self.most_changed(MOST_BARS, &mut caption).into_iter().map(bar).unzip();
        let panel = Panel::new("Change from the baseline", outcome_in_words(&self.run), bars);
        BarChart { caption, labels, panels: vec![panel] }.to_svg()
    }

    fn most_changed(&self, most: usize, caption: &mut Caption) -> Vec<usize> {
        largest(&self.change.iter().map(|change| change.abs()).collect::<Vec<_>>(), most, caption)
    }
}

impl Serialize for InterventionEffect {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Record<'a> {
            #[serde(flatten)]
            study: &'a Study,
            baseline: End<'a>,
            runs: [Changed<'a>; 1],
        }
        #[derive(Serialize)]
        struct End<'a> {
            outcome: &'a str,
            state: &'a [f64],
        }
        #[derive(Serialize)]
        struct Changed<'a> {
            name: &'a str,
            #[serde(flatten)]
            end: End<'a>,
            change: &'a [f64],
            percent_change: &'a [Option<f64>],
        }
        let Self { study, baseline, run, change, percent_change } = self;
        let [baseline, end] =
            [baseline, run].map(|run| End { outcome: run.outcome.name(), state: &run.state });
        let runs = [Changed { name: "intervention", end, change, percent_change }];
        Record { study, baseline, runs }.serialize(out)
    }
}
