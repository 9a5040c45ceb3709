//! Results as words, tables and charts, and all of them on one page.

mod results;
mod shape;
mod words;

use fcm_core::{Map, Scenario, Settings, Simulator};
use fcm_data::observer::{Watch, part, step, unwatched};
use fcm_plot::numbers::counted;
use fcm_plot::{Block, Caption, Page, cells};
use fcm_theory::Verdict;
use results::{direction, moved};
pub use results::{estimate, estimate_chart, sensitivity, sweep_chart};
use serde::{Deserialize, Serialize};
pub use shape::{agreement, loops, network, paths, structure};
use words::{change, listed};

use crate::agreement::Agreement;
use crate::comparison::Comparison;
use crate::error::check_limit;
use crate::sensitivity::Sensitivity;
use crate::structure::Structure;
use crate::uncertainty::{Estimate, Uncertainty, by_person};
use crate::{Panel, Result, walks};

/// The most scenarios on one page.
pub const MAX_SCENARIOS: usize = 20;
const MOST_CONCEPTS: usize = 20;

/// What a report is made from.
#[derive(Clone, Debug)]
pub struct StudyReport<'a> {
    /// Its heading.
    pub title: String,
    /// The maps.
    pub panel: &'a Panel,
    /// Where each concept is drawn, if that is known.
    pub positions: &'a [Option<[f64; 2]>],
    /// How the maps run.
    pub settings: &'a Settings,
    /// There may be none.
    pub scenarios: &'a [Scenario],
    /// How the maps are combined, and the intervals drawn.
    pub uncertainty: Uncertainty,
    /// The concept whose result is traced. See [`Sensitivity::of`].
    pub target: Option<usize>,
    /// For the section on methods.
    pub provenance: &'a Provenance,
}

/// Where a report comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Provenance {
    /// The program and its version.
    pub program: String,
    /// What it read.
    pub inputs: Vec<InputFile>,
    /// What was assumed in reading that.
    pub notes: Vec<String>,
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    /// Without its folders.
    pub name: String,
    /// In hexadecimal.
    pub sha256: String,
}

impl StudyReport<'_> {
    /// Runs every analysis, and gives the page.
    ///
    /// # Errors
    /// For more than [`MAX_SCENARIOS`], or as [`Uncertainty::run`] and [`Sensitivity::of`] fail.
    pub fn page(&self) -> Result<Page> {
        self.page_watched(unwatched())
    }

    /// As [`page`](Self::page), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn page_watched(&self, watch: Watch<'_>) -> Result<Page> {
        let Self { panel, settings, scenarios, uncertainty, .. } = *self;
        check_limit("scenarios in a report", scenarios.len(), MAX_SCENARIOS)?;
        let (map, is_alone) = (&panel.aggregate(uncertainty.pooling)?, panel.people().len() == 1);
        let estimates =
            uncertainty.run_watched(panel, settings, scenarios, &mut part(watch, 0.0..0.5))?;

        let mut blocks = vec![Block::Text(self.introduction(map))];
        for (scenario, estimate) in scenarios.iter().zip(&estimates) {
            blocks.push(Block::Finding(headline(map, scenario, estimate)));
        }
        let caveat = uncertainty.caveat(panel).filter(|_| !scenarios.is_empty());
        blocks.extend(caveat.map(|caveat| Block::Text(format!("Take care: {caveat}."))));
        let heading = |text: &str| Block::Heading(text.into());
        blocks.push(heading(if is_alone { "The map" } else { "The combined map" }));
        blocks.push(self.drawing(map)?);
        blocks.extend(self.scenario_blocks(map, &estimates)?);
        if !is_alone {
            blocks.push(heading("Where people disagree"));
            blocks.extend(agreement(map, panel, &Agreement::of(panel)));
        }
        blocks.push(heading("What drives the result"));
        blocks.extend(self.drivers(map, &mut part(watch, 0.5..0.9))?);
        blocks.push(heading("Structure"));
        blocks.extend(structure(map, &Structure::of(map)?, MOST_CONCEPTS));
        blocks.extend(loops(map, &walks::loops(map)?));
        blocks.extend([
            heading("Does the map settle?"),
            self.convergence(map)?,
            heading("Methods"),
        ]);
        blocks.extend(self.methods());
        Ok(Page { title: self.title.clone(), blocks })
    }

    fn introduction(&self, map: &Map) -> String {
        let edges = map.lags().iter().map(|weights| weights.pairs().len()).sum();
        let size = format!("{} and {}", counted(map.size(), "concept"), counted(edges, "edge"));
        let source = match self.panel.people().len() {
            1 => format!("One map, with {size}."),
            count => format!(
                "{count} maps were combined into one, with {size}. Its weights are {}.",
                self.panel.pooling_in_words(self.uncertainty.pooling)
            ),
        };
        format!(
            "{source} The results follow from what the maps say; they are no measurement or \
             forecast. Compare changes by their direction and relative size."
        )
    }

    fn drawing(&self, map: &Map) -> Result<Block> {
        let clamps = self.scenarios.iter().flat_map(|scenario| &scenario.clamps);
        let clamped: Vec<_> = clamps.map(|&(concept, _)| concept).collect();
        let mut drawing = network(map, self.positions, &clamped, String::new())?;
        let shading = if clamped.is_empty() { "" } else { "Shaded concepts are clamped. " };
        let note = format!("{shading}On a screen, point at a concept to see its edges.");
        drawing.caption.notes.push(note);
        Ok(Block::Figure(drawing.to_svg()))
    }

    fn scenario_blocks(&self, map: &Map, estimates: &[Estimate]) -> Result<Vec<Block>> {
        let Self { panel, settings, scenarios, uncertainty, .. } = *self;
        let people = (panel.people().len() > 1)
            .then(|| by_person(panel, settings, scenarios))
            .transpose()?;
        let other_pooling = uncertainty.pooling.with_other_absent();
        let other_map = panel.aggregate(other_pooling)?.centred()?;
        let (other, mut blocks) = (Simulator::new(&other_map, settings)?, Vec::new());
        for (at, scenario) in scenarios.iter().enumerate() {
            let moved = moved(map, scenario, &estimates[at]);
            blocks.push(Block::Heading(format!("Scenario: {}", scenario.name)));
            blocks.push(Block::Text(inputs_in_words(map, scenario)));
            if !moved.is_empty() {
                let notes = vec![format!("The lines are {}.", uncertainty.in_words(panel))];
                let caption = Caption { title: "What changes, and how surely".into(), notes };
                let chart = estimate_chart(map, &scenarios[at..=at], &estimates[at..=at], caption);
                blocks.push(Block::Figure(chart.to_svg()));
            }
            blocks.extend(estimate(map, scenario, &estimates[at], MOST_CONCEPTS));
            let Some(people) = people.as_ref().filter(|_| !moved.is_empty()) else { continue };
            blocks.push(Block::Text(format!(
                "The next table counts what each person's own map gives. \
                 Its last column is the change if the weights were {other_pooling}."
            )));
            let changes: Vec<_> = people.iter().map(|person| person[at].as_deref()).collect();
            let otherwise = Comparison::new(other.baseline(), &other.run(scenario)?).change();
            blocks.push(tally(map, &moved, &changes, &otherwise));
        }
        Ok(blocks)
    }

    fn drivers(&self, map: &Map, watch: Watch<'_>) -> Result<Vec<Block>> {
        let (nothing, mut blocks) = ([Scenario::default()], Vec::new());
        let scenarios = if self.scenarios.is_empty() { &nothing } else { self.scenarios };
        for (index, scenario) in scenarios.iter().enumerate() {
            let watch = &mut step(watch, index, scenarios.len());
            let found = Sensitivity::of_watched(map, self.settings, scenario, self.target, watch)?;
            blocks.extend((scenarios.len() > 1).then(|| Block::Subheading(scenario.name.clone())));
            blocks.extend(sensitivity(map, scenario, &found));
            if !found.sweeps.is_empty() {
                blocks
                    .push(Block::Figure(sweep_chart(map, &found, "Other levels".into()).to_svg()));
            }
        }
        Ok(blocks)
    }

    fn convergence(&self, map: &Map) -> Result<Block> {
        let nothing = Scenario::new("Baseline");
        let row = |scenario: &Scenario| {
            let verdict = fcm_theory::check(map, self.settings, &scenario.clamps)?.verdict;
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
        let rows: Result<Vec<_>> = [&nothing].into_iter().chain(self.scenarios).map(row).collect();
        Ok(Block::table(&["Run", "Verdict", "Meaning"], 0..0, rows?))
    }

    fn methods(&self) -> [Block; 3] {
        let Self { panel, settings, scenarios, uncertainty, provenance, .. } = *self;
        let (program, spec, seed) =
            (&provenance.program, settings.spec(), settings.conventions.seed);
        let mut text =
            format!("Made with {program}. The maps ran with {spec}; the seed is {seed}.");
        if panel.people().len() > 1 {
            let weights = panel.pooling_in_words(uncertainty.pooling);
            text += &format!(" Concepts were matched by name, and the weights are {weights}.");
        }
        if !panel.is_crisp() {
            text += " Weights that are ranges count as their centres, \
                     and are drawn within their ranges for the intervals.";
        }
        if !scenarios.is_empty() {
            text += &format!(" The results have {}.", uncertainty.in_words(panel));
        }
        if !scenarios.is_empty() && uncertainty.varies_people {
            text += " These are percentile intervals, widened for the panel's size. They are for \
                     the result of everyone whom the panel stands for, not for one person's.";
        }
        text += " An edge's influence is what the result loses without it. A loop's gain is the \
                 product of its weights. Similarity is the cosine of two maps' weights.";
        let inputs = provenance.inputs.iter().map(|input| [&input.name, &input.sha256]);
        [
            Block::Text(text),
            Block::table(
                &["Notes on the inputs"],
                0..0,
                provenance.notes.iter().map(|note| [note]),
            ),
            Block::table(&["Input", "SHA-256"], 0..0, inputs),
        ]
    }
}

fn inputs_in_words(map: &Map, Scenario { clamps, starts, .. }: &Scenario) -> String {
    let held = clamps.iter().map(|&(at, level)| format!("{} is held at {level}", map.labels()[at]));
    let started =
        starts.iter().map(|&(at, value)| format!("{} starts at {value}", map.labels()[at]));
    listed(held.chain(started).collect::<Vec<_>>().iter(), 30)
        + ". A change is the final state minus that of the baseline, which has no such input."
}

/// Counts which way the most moved concepts go on people's maps. An unsettled map has no changes.
fn tally(map: &Map, moved: &[usize], people: &[Option<&[f64]>], otherwise: &[f64]) -> Block {
    let settled: Vec<_> = people.iter().flatten().collect();
    let rows = moved.iter().take(10).map(|&at| {
        let count = |sign: f64| settled.iter().filter(|changes| sign * changes[at] >= 5e-5).count();
        let (rises, falls) = (count(1.0), count(-1.0));
        let (stays, unsettled) = (settled.len() - rises - falls, people.len() - settled.len());
        cells![&map.labels()[at], rises, falls, stays, unsettled, change(map, at, otherwise[at])]
    });
    let headings = ["Concept", "Rises", "Falls", "Stays", "Unsettled", "Combined the other way"];
    Block::table(&headings, 1..6, rows)
}

fn headline(map: &Map, scenario: &Scenario, estimate: &Estimate) -> String {
    let (moved, name) = (moved(map, scenario, estimate), &scenario.name);
    let clause = |(way, words): (&str, &str)| {
        let going = moved.iter().filter(|&&at| direction(estimate, at) == way);
        let labels: Vec<_> = going.map(|&at| &map.labels()[at]).collect();
        (!labels.is_empty()).then(|| format!(" {words}: {}.", listed(labels.iter(), 3)))
    };
    let ways = [("rises", "Rising"), ("falls", "Falling"), ("unsure", "Unsure")];
    match estimate.outcome {
        "undecided" => format!("{name}: the map does not settle, so there is no result."),
        _ if moved.is_empty() => format!("{name}: no other concept changes."),
        _ => format!("{name}.{}", ways.into_iter().filter_map(clause).collect::<String>()),
    }
}
