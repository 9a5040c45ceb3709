//! What a saved forecaster's next values depend on.

use fcm_ml::forecast::LagInfluence;
use fcm_plot::{Bar, BarChart, Caption, Panel, ResultTable, Style, cells};
use serde::Serialize;

use super::{KIND, SavedForecaster, each_series};
use crate::present::title;
use crate::{About, Result};

/// What a slope is, in words.
pub const SLOPE_MEANING: &str =
    "How far the next value moves with a past one, in standard deviations";
const MOST_SHOWN: usize = 15;

/// Which column and lag drives which. It describes the model, and not the world.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LagInfluences {
    /// Strongest first.
    pub influences: Vec<LagInfluence<String>>,
}

impl SavedForecaster {
    /// For people: its only forecaster with its main settings, or else its name.
    pub fn in_words(&self) -> String {
        match &self.fitted[..] {
            [only] if only.models().count() == 1 => only.chosen().to_string(),
            _ => self.name().into(),
        }
    }

    /// The slope of each next value by each past one, at the latest rows.
    ///
    /// # Errors
    /// If its model does not fit its rows.
    pub fn explain(&self) -> Result<LagInfluences> {
        let mut influences = Vec::new();
        for (part, fitted) in self.learned.parts.iter().zip(&self.fitted) {
            let named = |LagInfluence { cause, lag, effect, slope }| {
                let [cause, effect] = [cause, effect]
                    .map(|column: usize| each_series::title(&part.key, &part.names[column]));
                LagInfluence { cause, lag, effect, slope }
            };
            influences.extend(fitted.influences().about(KIND)?.into_iter().map(named));
        }
        influences.sort_by(|a, b| b.slope.abs().total_cmp(&a.slope.abs()));
        Ok(LagInfluences { influences })
    }
}

impl LagInfluences {
    /// A row for each influence.
    pub fn table(&self) -> ResultTable {
        table(["cause", "lag", "effect", "slope"], &self.influences)
    }

    /// For people: the strongest only.
    pub fn strongest_table(&self) -> ResultTable {
        table(["Cause", "Lag", "Effect", "Slope"], self.strongest())
    }

    /// A bar for each of the strongest.
    pub fn chart(&self, source: &str) -> BarChart {
        let label = |LagInfluence { cause, lag, effect, .. }: &_| {
            format!("{cause}, {lag} back, on {effect}")
        };
        let bars = self.strongest().iter().map(|influence| Bar::Value(influence.slope));
        BarChart {
            caption: Caption {
                title: title("Strongest influences", source),
                notes: vec![format!("{SLOPE_MEANING}.")],
            },
            labels: self.strongest().iter().map(label).collect(),
            panels: vec![Panel::new("Slope", "", bars.collect())],
        }
    }

    fn strongest(&self) -> &[LagInfluence<String>] {
        &self.influences[..self.influences.len().min(MOST_SHOWN)]
    }
}

fn table(headings: [&str; 4], influences: &[LagInfluence<String>]) -> ResultTable {
    let rows = influences.iter().map(|row| cells![&row.cause, row.lag, &row.effect, row.slope]);
    ResultTable::from_rows(headings, rows).styled([
        Style::Label,
        Style::Plain,
        Style::Label,
        Style::Signed(3),
    ])
}
