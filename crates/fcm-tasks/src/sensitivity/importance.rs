//! How much each concept's start matters to the others, step by step.

use fcm_analysis::sensitivity::{DynamicImportance, Importance};
use fcm_plot::{Bar, BarChart, Block, Caption, Cell, Panel, ResultTable, Style};
use serde::{Deserialize, Serialize};

use crate::figure::{Figure, MOST_ROWS};
use crate::panel::{CombinedMaps, Scenarios, Study};
use crate::present::largest;
use crate::{Context, Result};

/// The steps that the table for people has a column for.
const MOST_COLUMNS: usize = 5;

/// Dynamic importance on the combined map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportanceRequest {
    /// How many steps count. 10 by default.
    pub steps: Option<usize>,
}

/// Each concept's importance.
#[derive(Clone, Debug, Serialize)]
pub struct ConceptImportance {
    /// What was run.
    #[serde(flatten)]
    pub study: Study,
    /// In all, and by step.
    #[serde(flatten)]
    pub found: Importance,
}

impl ImportanceRequest {
    /// Estimates the importances.
    ///
    /// # Errors
    /// As for [`DynamicImportance::run`].
    pub fn run(&self, maps: &CombinedMaps, context: &mut Context<'_>) -> Result<ConceptImportance> {
        let (study, usual) =
            (Study::new(maps, &Scenarios::default(), None, context)?, DynamicImportance::default());
        let plan = DynamicImportance { steps: self.steps.unwrap_or(usual.steps), ..usual };
        Ok(ConceptImportance {
            found: plan.run_watched(&study.map, &study.resolved, context.watch())?,
            study,
        })
    }
}

impl ConceptImportance {
    /// A row for each concept, the most important first, and a column for each step.
    pub fn table(&self) -> ResultTable {
        let Importance { importance, by_step } = &self.found;
        let rows = largest(importance, usize::MAX, &mut Caption::default()).into_iter().map(|at| {
            let shares =
                [importance].into_iter().chain(by_step).map(move |shares| Cell::from(shares[at]));
            [Cell::from(&self.study.map.labels()[at])].into_iter().chain(shares)
        });
        let steps = (1..=by_step.len()).map(|step| format!("step {step}"));
        ResultTable::from_rows(
            ["concept".into(), "importance".into()].into_iter().chain(steps),
            rows,
        )
    }

    /// Words and a table for people.
    pub fn blocks(&self) -> Vec<Block> {
        let styles = [Style::Label].into_iter().chain(std::iter::repeat(Style::Fixed(3)));
        let mut table = self.table().headed(["Concept", "Importance"]).styled(styles);
        table.columns.truncate(2 + MOST_COLUMNS);
        vec![Block::Text(self.meaning()), Block::Table(table)]
    }

    /// The most important concepts, as SVG. `source` names the maps.
    ///
    /// # Errors
    /// For an unknown concept.
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        let mut caption = Caption {
            title: figure.title("Dynamic importance", source),
            notes: vec![self.meaning()],
        };
        let mut shown = figure.chosen(&self.study.map)?;
        if shown.is_empty() {
            shown = largest(&self.found.importance, MOST_ROWS, &mut caption);
            shown.retain(|&at| self.found.importance[at] > 0.0);
        }
        let bar = |&at: &usize| {
            (self.study.map.labels()[at].clone(), Bar::Value(self.found.importance[at]))
        };
        let (labels, bars) = shown.iter().map(bar).unzip();
        Ok(BarChart {
            caption,
            labels,
            panels: vec![Panel::new("Importance", "share of all", bars)],
        }
        .to_svg())
    }

    fn meaning(&self) -> String {
        let steps = fcm_plot::numbers::counted(self.found.by_step.len(), "step");
        format!(
            "Each concept's share in how start values move the states, over {steps} from random starts."
        )
    }
}
