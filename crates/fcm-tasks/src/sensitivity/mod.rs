//! Which concepts, edges and settings drive a result.

mod importance;
mod intervention;

use fcm_analysis::report;
use fcm_analysis::sensitivity::Sensitivity;
use fcm_core::Scenario;
use fcm_data::observer::step;
use fcm_plot::{Block, Cell, ResultTable, XyChart, cells};
pub use importance::{ConceptImportance, ImportanceRequest};
pub use intervention::{InterventionEffect, InterventionRequest};
use serde::{Deserialize, Serialize};

use crate::figure::Figure;
use crate::panel::{CombinedMaps, Scenarios, Study};
use crate::scenario::ScenarioTable;
use crate::{Context, Result};

const MOST_CHARTS: usize = 4;

/// Which result to trace. Without a scenario it is the baseline's.
///
/// ```
/// # use fcm_tasks::{Context, panel::PanelRequest};
/// # let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// # let files = vec![("Ann".into(), fcm_io::MapFile::new(map))];
/// # let maps = PanelRequest::default().run(files, &mut Context::default())?;
/// let request = fcm_tasks::sensitivity::SensitivityRequest::default();
/// assert_eq!(request.run(&maps, None, &mut Context::default())?.runs[0].sensitivity.target, 1);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SensitivityRequest {
    /// What is asked.
    pub scenarios: Scenarios,
    /// The concept whose result is traced. By default it is the one that each scenario changes most.
    pub target: Option<String>,
}

/// What drives each scenario's result.
#[derive(Clone, Debug, Serialize)]
pub struct Drivers {
    /// What was run.
    #[serde(flatten)]
    pub study: Study,
    /// One for each scenario.
    pub runs: Vec<ScenarioDrivers>,
}

/// What drives one scenario's result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScenarioDrivers {
    /// The scenario's.
    pub name: String,
    /// Its levers, edges, inputs and settings.
    #[serde(flatten)]
    pub sensitivity: Sensitivity,
}

impl SensitivityRequest {
    /// Traces each scenario's result on the combined map.
    ///
    /// # Errors
    /// For an unknown concept, a faulty scenario, or maps that imply different settings.
    pub fn run(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<Drivers> {
        let mut study = Study::new(maps, &self.scenarios, table, context)?;
        study.scenarios.extend(study.scenarios.is_empty().then(|| Scenario::new("Baseline")));
        let (target, mut runs) = (study.find_target(self.target.as_deref())?, Vec::new());
        for (index, scenario) in study.scenarios.iter().enumerate() {
            let watch = &mut step(context.watch(), index, study.scenarios.len());
            let sensitivity =
                Sensitivity::of_watched(&study.map, &study.resolved, scenario, target, watch)?;
            runs.push(ScenarioDrivers { name: scenario.name.clone(), sensitivity });
        }
        Ok(Drivers { study, runs })
    }
}

impl Drivers {
    /// A row for each figure.
    pub fn table(&self) -> ResultTable {
        let rows = self.runs.iter().flat_map(|run| run.rows(self.study.map.labels()));
        ResultTable::from_rows(["name", "target", "kind", "what", "value"], rows)
    }

    /// Words and tables for people.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (scenario, run) in self.study.scenarios.iter().zip(&self.runs) {
            blocks.push(Block::Heading(run.name.clone()));
            blocks.extend(report::sensitivity(&self.study.map, scenario, &run.sensitivity));
        }
        blocks
    }

    /// The first scenarios' sweeps, as SVG. `source` names the maps.
    pub fn chart(&self, figure: &Figure, source: &str) -> String {
        let charts = self.runs.iter().take(MOST_CHARTS).map(|run| {
            let title = format!("{}; {}", figure.title("Sweeps", source), run.name);
            report::sweep_chart(&self.study.map, &run.sensitivity, title)
        });
        XyChart::stacked(&charts.collect::<Vec<_>>())
    }
}

impl ScenarioDrivers {
    fn rows(&self, labels: &[String]) -> Vec<Vec<Cell>> {
        let (found, target, mut rows) = (&self.sensitivity, self.sensitivity.target, Vec::new());
        let mut add = |kind: &str, what: &str, value: f64| {
            rows.push(cells![&self.name, &labels[target], kind, what, value]);
        };
        add("result", "", found.result);
        found.shares.iter().for_each(|&(at, share)| add("share", &labels[at], share));
        found.levers.iter().for_each(|&(at, effect)| add("lever", &labels[at], effect));
        for edge in &found.edges {
            add("edge", &format!("{} -> {}", labels[edge.from], labels[edge.to]), edge.influence);
        }
        for other in &found.alternatives {
            add("alternative", &other.name, other.change[target]);
        }
        for sweep in &found.sweeps {
            for (level, changes) in sweep.levels.iter().zip(&sweep.changes) {
                add("sweep", &format!("{} = {level}", labels[sweep.concept]), changes[target]);
            }
        }
        rows
    }
}
