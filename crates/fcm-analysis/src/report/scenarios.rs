//! A report's findings and sections on its scenarios.

use fcm_core::{Map, Scenario, Simulator};
use fcm_data::observer::{Watch, step};
use fcm_plot::{Block, Caption, cells};
use fcm_theory::Verdict;

use super::StudyReport;
use super::people::{lacking_in_words, tally};
use super::results::{estimate, estimate_chart, moved, sensitivity, sweep_chart};
use super::words::{change, listed, signed};
use crate::comparison::Comparison;
use crate::preference::PreferenceScore;
use crate::sensitivity::Sensitivity;
use crate::uncertainty::{Direction, Estimate};
use crate::{Result, individual};

/// The concepts in the chart of all scenarios; and in one's chart, its tally and its folded table.
const COMPARED: usize = 20;
const SHOWN: usize = 8;
const TALLIED: usize = 5;
const FOLDED: usize = 40;
/// More sweeps would not fit on a page.
const MOST_SWEEPS: usize = 2;

impl StudyReport<'_> {
    /// One chart of all scenarios, and how they serve the preferred states.
    pub(super) fn scenarios_compared(&self, map: &Map, estimates: &[Estimate]) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut notes = vec!["Blue rises, and orange falls.".to_owned()];
        if estimates.iter().any(|estimate| estimate.has_interval) {
            notes[0] += " A change in brackets is unsure: its interval holds 0.";
        }
        let caption = Caption { title: "Change from the baseline".into(), notes };
        let chart = estimate_chart(
            map,
            self.scenarios,
            estimates,
            caption,
            &self.drawing.chosen,
            self.compared_rows(),
        );
        if estimates.len() > 1 && !chart.labels.is_empty() {
            blocks.push(Block::Figure(chart.to_grid_svg()));
        }
        let score = |estimate: &'_ Estimate| {
            let score = PreferenceScore::of(map, self.preferred, &estimate.change)?;
            (estimate.outcome != "undecided").then(|| (estimate.name.clone(), score))
        };
        let scores: Vec<_> = estimates.iter().filter_map(score).collect();
        blocks.extend((!scores.is_empty()).then(|| ranking(scores)));
        blocks
    }

    /// Many scenarios take several bands of the chart, which then has room for fewer rows.
    fn compared_rows(&self) -> usize {
        COMPARED / self.scenarios.len().div_ceil(8).max(1)
    }

    pub(super) fn scenario_sections(
        &self,
        map: &Map,
        estimates: &[Estimate],
        watch: Watch<'_>,
    ) -> Result<Vec<Block>> {
        let Self { panel, settings, scenarios, uncertainty, disclosure, .. } = *self;
        let is_panel = panel.people().len() > 1 && disclosure.allows(panel.people().len());
        let people = is_panel.then(|| individual::run(panel, settings, scenarios)).transpose()?;
        let other_pooling = uncertainty.pooling.with_other_absent();
        let other = Simulator::owning(panel.aggregate(other_pooling)?.centred()?, settings)?;
        let mut blocks = Vec::new();
        for (at, (scenario, found)) in scenarios.iter().zip(estimates).enumerate() {
            let mut moved = moved(map, scenario, found);
            moved.retain(|at| self.drawing.chosen.is_empty() || self.drawing.chosen.contains(at));
            moved.truncate(SHOWN);
            let lacking = people.as_ref().and_then(|people| lacking_in_words(scenario, people, at));
            blocks.push(Block::Heading(format!("Scenario: {}", scenario.name)));
            blocks.push(Block::Text(format!(
                "{}. {}",
                inputs_in_words(map, scenario),
                lacking.unwrap_or_default()
            )));
            let mut detail = estimate(map, scenario, found, FOLDED);
            if !moved.is_empty() {
                let lines = found
                    .has_interval
                    .then(|| format!("The lines are {}.", uncertainty.in_words(panel)));
                let caption = Caption { title: String::new(), notes: lines.into_iter().collect() };
                let chart = estimate_chart(
                    map,
                    &scenarios[at..=at],
                    &estimates[at..=at],
                    caption,
                    &moved,
                    SHOWN,
                );
                blocks.push(Block::Figure(chart.to_svg()));
            }
            if let Some(people) = people.as_ref().filter(|_| !moved.is_empty()) {
                blocks.push(tally(map, &moved[..moved.len().min(TALLIED)], people, at));
                let otherwise = Comparison::new(other.baseline(), &other.run(scenario)?).change();
                let rows = moved
                    .iter()
                    .map(|&at| [map.labels()[at].clone(), change(map, at, otherwise[at])]);
                detail.push(Block::Text(format!("If the weights were {other_pooling}:")));
                detail.push(Block::table(&["Concept", "Change"], 1..2, rows));
            }
            blocks.push(Block::Folded("The changes as numbers".into(), detail));
            blocks.push(self.drivers(map, scenario, &mut step(watch, at, scenarios.len()))?);
        }
        Ok(blocks)
    }

    pub(super) fn drivers(
        &self,
        map: &Map,
        scenario: &Scenario,
        watch: Watch<'_>,
    ) -> Result<Block> {
        let mut found = Sensitivity::of_watched(map, self.settings, scenario, self.target, watch)?;
        let mut blocks = sensitivity(map, scenario, &found);
        found.sweeps.truncate(MOST_SWEEPS);
        if !found.sweeps.is_empty() {
            let chart =
                fcm_plot::XyChart { abreast: 1, ..sweep_chart(map, &found, "Other levels".into()) };
            blocks.push(Block::Figure(chart.to_svg()));
        }
        Ok(Block::Folded("What drives the result".into(), blocks))
    }

    /// Folded away if every run provably settles.
    pub(super) fn convergence(&self, map: &Map) -> Result<Vec<Block>> {
        let (baseline, mut is_proved) = (Scenario::new("Baseline"), true);
        let row = |scenario: &Scenario| {
            let verdict = fcm_theory::check(map, self.settings, &scenario.clamps)?.verdict;
            is_proved &= matches!(verdict, Verdict::Unique | Verdict::Convergent);
            let words = match verdict {
                Verdict::Unique => "Proved: every start reaches the same state.",
                Verdict::Convergent => {
                    "Proved: every run settles, at a state that depends on its start."
                }
                Verdict::Multiple => {
                    "Different starts reach different states, so the results hold for this start only."
                }
                Verdict::Cycle => "Some starts end in a cycle.",
                Verdict::Undecided => "Neither a proof nor a counterexample was found.",
            };
            Ok(cells![&scenario.name, verdict.name(), words])
        };
        let rows =
            [&baseline].into_iter().chain(self.scenarios).map(row).collect::<Result<Vec<_>>>()?;
        let (heading, table) =
            ("Does the map settle?", Block::table(&["Run", "Verdict", "Meaning"], 0..0, rows));
        Ok(match is_proved {
            true => vec![Block::Folded(format!("{heading} Yes, provably"), vec![table])],
            false => vec![Block::Subheading(heading.into()), table],
        })
    }
}

/// Scenarios by how well they serve the preferred states, the best first.
pub fn ranking(mut scores: Vec<(String, PreferenceScore)>) -> Block {
    scores.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    let rows = scores
        .iter()
        .map(|(name, found)| cells![name, signed(found.score, 4), found.better, found.worse]);
    Block::table(&["Best for the preferred states", "Score", "Better", "Worse"], 1..4, rows)
}

fn inputs_in_words(map: &Map, Scenario { clamps, starts, .. }: &Scenario) -> String {
    let held = clamps.iter().map(|&(at, level)| format!("{} is held at {level}", map.labels()[at]));
    let started =
        starts.iter().map(|&(at, value)| format!("{} starts at {value}", map.labels()[at]));
    listed(held.chain(started).collect::<Vec<_>>().iter(), 30)
}

pub(super) fn headline(map: &Map, scenario: &Scenario, estimate: &Estimate) -> String {
    let (moved, name) = (moved(map, scenario, estimate), &scenario.name);
    let clause = |(way, words): (Direction, &str)| {
        // Doubt is news only where the change is among the largest.
        let is_sure = matches!(way, Direction::Rises | Direction::Falls);
        let going = moved
            .iter()
            .take(if is_sure { usize::MAX } else { 3 })
            .filter(|&&at| estimate.direction(at) == way);
        let labels: Vec<_> = going.map(|&at| &map.labels()[at]).collect();
        (!labels.is_empty()).then(|| format!(" {words}: {}.", listed(labels.iter(), 3)))
    };
    let ways = [
        (Direction::Rises, "Rising"),
        (Direction::Falls, "Falling"),
        (Direction::Unsure, "Unsure"),
        (Direction::NoVerdict, "Changing most, with no verdict"),
    ];
    match estimate.outcome {
        "undecided" => format!("{name}: the map does not settle, so there is no result."),
        _ if moved.is_empty() => format!("{name}: no other concept changes."),
        _ => format!("{name}.{}", ways.into_iter().filter_map(clause).collect::<String>()),
    }
}
