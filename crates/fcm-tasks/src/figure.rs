//! What the user asks of a map's drawing or chart.

use fcm_analysis::report::Drawing;
use fcm_core::Map;
use fcm_io::Details;
use serde::{Deserialize, Serialize};

use crate::{About, Result, present};

/// The most scenarios and concepts in one chart of changes.
pub(crate) const MOST_SCENARIOS: usize = 16;
pub(crate) const MOST_ROWS: usize = 25;

/// Choices for a figure. By default it shows what matters most and is legible on a page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Figure {
    /// In place of the usual one.
    pub title: Option<String>,
    /// Just these concepts. A chart has them in this order.
    pub show: Vec<String>,
    /// Whether a map's arrows have their weights.
    pub show_weights: bool,
    /// Whether to draw as much of a map as possible, legible or not.
    pub show_all: bool,
}

impl Figure {
    /// The concepts of `show`.
    ///
    /// # Errors
    /// For a name that is no concept's.
    pub fn chosen(&self, map: &Map) -> Result<Vec<usize>> {
        let mut chosen = Vec::new();
        for name in &self.show {
            let concept = map.find(name).about("show")?;
            chosen.extend((!chosen.contains(&concept)).then_some(concept));
        }
        Ok(chosen)
    }

    pub(crate) fn title(&self, what: &str, source: &str) -> String {
        self.title.clone().unwrap_or_else(|| present::title(what, source))
    }

    pub(crate) fn drawing(
        &self,
        map: &Map,
        details: &Details,
        marked: &[usize],
    ) -> Result<Drawing> {
        let concepts = || (0..map.size()).map(|at| details.concepts.get(&at));
        let name = |group: &u32| details.group_names.get(group).map_or("", |name| name.trim());
        let numbers: Vec<_> =
            concepts().map(|concept| concept.map_or(0, |concept| concept.group)).collect();
        // Group 0 is where concepts are until someone sorts them.
        let mut groups: Vec<_> = numbers
            .iter()
            .copied()
            .filter(|group| *group != 0 || !name(group).is_empty())
            .collect();
        groups.sort_unstable();
        groups.dedup();
        Ok(Drawing {
            positions: concepts().map(|concept| concept?.position).collect(),
            kinds: numbers.iter().map(|group| groups.binary_search(group).ok()).collect(),
            kind_names: groups.iter().map(|group| name(group).to_owned()).collect(),
            marked: marked.to_vec(),
            chosen: self.chosen(map)?,
            is_whole: self.show_all,
            shows_weights: self.show_weights,
            note: String::new(),
        })
    }
}

/// A caption's note, if there are more scenarios than a chart has.
pub(crate) fn first_scenarios(count: usize) -> Option<String> {
    (count > MOST_SCENARIOS)
        .then(|| format!("Only the first {MOST_SCENARIOS} scenarios are drawn."))
}
