//! What a format cannot hold.

use std::collections::HashSet;
use std::fmt;

use fcm_core::{Concept, Weights};

use super::Format;
use crate::map::grid::loose_key;
use crate::map::mmp;
use crate::{MapFile, xml};

/// Something in a [`MapFile`] that a format cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportLoss {
    /// The concepts' biases.
    Bias,
    /// Every lag but the first.
    Lags,
    /// The scaling to the user's units.
    Scaling,
    /// The concepts' own activation parameters.
    ActivationParameters,
    /// The width of interval or triangular weights.
    WeightRanges,
    /// The rule, activation and conventions.
    Settings,
    /// The settings of single scenarios.
    ScenarioSettings,
    /// This many stored scenarios.
    Scenarios(usize),
    /// Some of the positions, groups, notes and the like.
    Details,
    /// The exact spelling of some names.
    Names,
}

impl ExportLoss {
    /// Whether the written map is another model, whose results no settings can restore.
    pub fn changes_the_model(self) -> bool {
        use ExportLoss::*;
        matches!(self, Bias | Lags | Scaling | ActivationParameters | WeightRanges)
    }
}

impl Format {
    /// What writing `file` in this format leaves out. Curves are never left out: [`write`](Self::write) refuses.
    pub fn losses(self, file: &MapFile) -> Vec<ExportLoss> {
        if self == Self::Json || file.map.curves().is_some() {
            return Vec::new();
        }
        let any = |has: fn(&Concept) -> bool| file.map.concepts().iter().any(has);
        let is_fuzzy = file.map.lags().iter().any(|weights| !matches!(weights, Weights::Crisp(_)));
        let is_matrix = matches!(self, Self::Csv | Self::Tsv | Self::Xlsx | Self::Mmp);
        let is_kept = |stored| self == Self::Mmp && mmp::can_hold_scenario(file, stored);
        let dropped = file.scenarios.iter().filter(|stored| !is_kept(stored)).count();
        let candidates = [
            (ExportLoss::Bias, self != Self::GraphMl && any(|concept| concept.bias != 0.0)),
            (ExportLoss::Lags, is_matrix && file.map.lags().len() > 1),
            (
                ExportLoss::Scaling,
                self != Self::GraphMl && any(|concept| !concept.scaling.is_identity()),
            ),
            (ExportLoss::ActivationParameters, any(|concept| !concept.activation.is_empty())),
            (ExportLoss::WeightRanges, is_fuzzy && is_matrix && self != Self::Xlsx),
            (
                ExportLoss::Settings,
                self.settings_on_reading(file).unwrap_or_default() != file.settings,
            ),
            (
                ExportLoss::ScenarioSettings,
                file.scenarios.iter().any(|s| is_kept(s) && s.settings.is_some()),
            ),
            (ExportLoss::Scenarios(dropped), dropped > 0),
            (ExportLoss::Details, self != Self::Mmp && file.details != Default::default()),
            (ExportLoss::Names, self.changes_names(file)),
        ];
        candidates.into_iter().filter_map(|(loss, is_lost)| is_lost.then_some(loss)).collect()
    }

    fn changes_names(self, file: &MapFile) -> bool {
        let mut names = file.map.concepts().iter().map(|concept| concept.name.as_str());
        match self {
            Self::Mmp | Self::GraphMl | Self::Dot => {
                names.any(|name| !name.chars().all(xml::can_hold))
            }
            _ => {
                !names.eq(table_names(file.map.labels(), self.as_edge_list() == Some(self)).iter())
            }
        }
    }
}

/// The names under which concepts can be told apart in a table. An edge list confuses names
/// that differ only in case, spaces or end marks, so there the later ones get their number.
pub(super) fn table_names(labels: &[String], is_edge_list: bool) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(number, label): (usize, &String)| {
        let mut name = label
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace(|c| !xml::can_hold(c), "\u{fffd}");
        while !taken.insert(if is_edge_list { loose_key(&name) } else { name.clone() }) {
            name = format!("{name} #{number}");
        }
        name
    };
    (1..).zip(labels).map(name).collect()
}

impl fmt::Display for ExportLoss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bias => "the biases",
            Self::Lags => "the lags after the first",
            Self::Scaling => "the scaling to your units",
            Self::ActivationParameters => "the concepts' own activation parameters",
            Self::WeightRanges => "the ranges of the weights (it takes their middle or mode)",
            Self::Settings => "the reasoning settings",
            Self::ScenarioSettings => "the scenarios' own settings",
            Self::Scenarios(count) => return write!(f, "{count} of the stored scenarios"),
            Self::Details => "details such as positions, groups and notes",
            Self::Names => "names that are empty, repeated, padded or hold control characters",
        })
    }
}
