//! Results as words, tables and charts, and all of them on one page.

mod results;
mod shape;
mod words;

use fcm_core::{Map, Outcome, Scenario, Settings, Simulator};
use fcm_plot::{Block, Caption, Page};
use fcm_theory::Verdict;
use results::{direction, moved};
pub use results::{estimate, estimate_chart, sensitivity, sweep_chart};
pub use shape::{agreement, loops, network, paths, structure};
use words::{change, counted, listed};

use crate::agreement::Agreement;
use crate::error::check_limit;
use crate::sensitivity::Sensitivity;
use crate::structure::Structure;
use crate::uncertainty::{Estimate, Uncertainty, by_person, worse};
use crate::{Panel, Result, walks};

/// The most scenarios on one page.
pub const MAX_SCENARIOS: usize = 20;
const MOST_CONCEPTS: usize = 20;

/// What a report is made from.
#[derive(Clone, Debug)]
pub struct Report<'a> {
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
    /// The program and its version, for the methods.
    pub program: String,
    /// Each input's name and SHA-256.
    pub inputs: &'a [[String; 2]],
    /// What was assumed in reading them.
    pub notes: &'a [String],
}

impl Report<'_> {
    /// Runs every analysis, and gives the page.
    pub fn page(&self) -> Result<Page> {
        check_limit("scenarios in a report", self.scenarios.len(), MAX_SCENARIOS)?;
        let (map, count) =
            (&self.panel.aggregate(self.uncertainty.pooling)?, self.panel.people().len());
        let estimates = self.uncertainty.run(self.panel, self.settings, self.scenarios)?;
        let heading = |text: &str| Block::Heading(text.into());
        let mut blocks = vec![Block::Text(self.introduction(map))];
        blocks.extend(
            self.scenarios
                .iter()
                .zip(&estimates)
                .map(|(scenario, own)| Block::Finding(headline(map, scenario, own))),
        );

        blocks.extend(
            self.uncertainty
                .caveat(self.panel)
                .filter(|_| !self.scenarios.is_empty())
                .map(|own| Block::Text(format!("Take care: {own}."))),
        );

        let clamped: Vec<_> =
            self.scenarios.iter().flat_map(|own| &own.clamps).map(|own| own.0).collect();
        let mut drawing = network(map, self.positions, &clamped, String::new())?;
        drawing.caption.notes.push(format!(
            "{}On a screen, point at a concept to see its edges.",
            if clamped.is_empty() { "" } else { "Shaded concepts are clamped. " }
        ));
        blocks.extend([
            heading(if count > 1 { "The combined map" } else { "The map" }),
            Block::Figure(drawing.to_svg()),
        ]);
        blocks.extend(self.scenario_blocks(map, &estimates)?);
        if count > 1 {
            blocks.push(heading("Where people disagree"));
            blocks.extend(agreement(map, self.panel, &Agreement::of(self.panel)));
        }
        blocks.push(heading("What drives the result"));
        let nothing = [Scenario::default()];
        for scenario in if self.scenarios.is_empty() { &nothing } else { self.scenarios } {
            let found = Sensitivity::of(map, self.settings, scenario, self.target)?;
            blocks.extend(
                (self.scenarios.len() > 1).then(|| Block::Subheading(scenario.name.clone())),
            );
            blocks.extend(sensitivity(map, scenario, &found));
            blocks.extend(
                (!found.sweeps.is_empty()).then(|| {
                    Block::Figure(sweep_chart(map, &found, "Other levels".into()).to_svg())
                }),
            );
        }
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
        let size = format!(
            "{} and {}",
            counted(map.size(), "concept"),
            counted(map.lags().iter().map(|own| own.pairs().len()).sum(), "edge")
        );
        let source = match self.panel.people().len() {
            1 => format!("One map, with {size}."),
            count => format!(
                "{count} maps were combined into one, with {size}. Its weights are {}.",
                self.panel.pooling_in_words(self.uncertainty.pooling)
            ),
        };
        source
            + " The results follow from what the maps say; they are no measurement or forecast. Compare changes by their direction and relative size."
    }

    fn scenario_blocks(&self, map: &Map, estimates: &[Estimate]) -> Result<Vec<Block>> {
        let (mut blocks, plan) = (Vec::new(), &self.uncertainty);
        let people = (self.panel.people().len() > 1)
            .then(|| by_person(self.panel, self.settings, self.scenarios))
            .transpose()?;
        let other = self.panel.aggregate(plan.pooling.otherwise())?.centred()?;
        let other = Simulator::new(&other, self.settings)?;
        for (at, (scenario, own)) in self.scenarios.iter().zip(estimates).enumerate() {
            let held = scenario
                .clamps
                .iter()
                .map(|own| format!("{} is held at {}", map.labels()[own.0], own.1));
            let started = scenario
                .starts
                .iter()
                .map(|own| format!("{} starts at {}", map.labels()[own.0], own.1));
            let inputs = listed(held.chain(started).collect::<Vec<_>>().iter(), 30);
            blocks.push(Block::Heading(format!("Scenario: {}", scenario.name)));
            blocks.push(Block::Text(format!("{inputs}. A change is the final state minus that of the baseline, which has no such input.")));
            let (caption, moved) = (
                Caption {
                    title: "What changes, and how surely".into(),
                    notes: vec![format!("The lines are {}.", plan.in_words(self.panel))],
                },
                moved(map, scenario, own),
            );
            blocks.extend((!moved.is_empty()).then(|| {
                Block::Figure(
                    estimate_chart(map, &self.scenarios[at..=at], &estimates[at..=at], caption)
                        .to_svg(),
                )
            }));
            blocks.extend(estimate(map, scenario, own, MOST_CONCEPTS));
            let Some(people) = people.as_ref().filter(|_| !moved.is_empty()) else { continue };
            let run = other.run(scenario)?;
            let otherwise = if worse([other.baseline(), &run]) == Outcome::Undecided {
                vec![f64::NAN; map.size()]
            } else {
                run.change_from(other.baseline())
            };
            let row = |&concept: &usize| {
                let changes =
                    || people.iter().filter_map(|own| own[at].as_ref()).map(|own| own[concept]);
                let [rises, falls] =
                    [1.0, -1.0].map(|sign| changes().filter(|own| sign * own >= 5e-5).count());
                let counts = [
                    rises,
                    falls,
                    changes().count() - rises - falls,
                    people.len() - changes().count(),
                ]
                .map(|own| own.to_string());
                [map.labels()[concept].clone()]
                    .into_iter()
                    .chain(counts)
                    .chain([change(map, concept, otherwise[concept])])
                    .collect()
            };
            blocks.push(Block::Text(format!("The next table counts what each person's own map gives. Its last column is the change if the weights were {}.", plan.pooling.otherwise())));
            blocks.push(Block::table(
                &["Concept", "Rises", "Falls", "Stays", "Unsettled", "Combined the other way"],
                1..6,
                moved.iter().take(10).map(row),
            ));
        }
        Ok(blocks)
    }

    fn convergence(&self, map: &Map) -> Result<Block> {
        let nothing = Scenario::new("Baseline");
        let row = |own: &Scenario| {
            let verdict = fcm_theory::check(map, self.settings, &own.clamps)?.verdict;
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
            Ok(vec![own.name.clone(), verdict.name().into(), words.into()])
        };
        Ok(Block::table(
            &["Run", "Verdict", "Meaning"],
            0..0,
            [&nothing].into_iter().chain(self.scenarios).map(row).collect::<Result<Vec<_>>>()?,
        ))
    }

    fn methods(&self) -> Vec<Block> {
        let (people, plan) = (self.panel.people(), &self.uncertainty);
        let mut text = format!(
            "Made with {}. The maps ran with {}; the seed is {}.",
            self.program,
            self.settings.spec(),
            self.settings.conventions.seed
        );
        if people.len() > 1 {
            text += &format!(
                " Concepts were matched by name, and the weights are {}.",
                self.panel.pooling_in_words(plan.pooling)
            );
        }
        let sentences = [

            (!self.panel.is_crisp(), "Weights that are ranges count as their centres, and are drawn within their ranges for the intervals.".into()),
            (!self.scenarios.is_empty(), format!("The results have {}.", plan.in_words(self.panel))),
            (!self.scenarios.is_empty() && plan.varies_people, "These are percentile intervals, widened for the panel's size. They are for the result of everyone whom the panel stands for, not for one person's.".into()),
            (true, "An edge's influence is what the result loses without it. A loop's gain is the product of its weights. Similarity is the cosine of two maps' weights.".into()),
        ];
        sentences.iter().filter(|own| own.0).for_each(|own| text += &format!(" {}", own.1));
        let notes = Block::table(
            &["Notes on the inputs"],
            0..0,
            self.notes.iter().map(|own| vec![own.clone()]),
        );
        vec![
            Block::Text(text),
            notes,
            Block::table(&["Input", "SHA-256"], 0..0, self.inputs.iter().map(|own| own.to_vec())),
        ]
    }
}

fn headline(map: &Map, scenario: &Scenario, own: &Estimate) -> String {
    let (moved, name) = (moved(map, scenario, own), &scenario.name);
    let clause = |(way, words): (&str, &str)| {
        let all: Vec<_> = moved
            .iter()
            .filter(|&&at| direction(own, at) == way)
            .map(|&at| &map.labels()[at])
            .collect();
        (!all.is_empty()).then(|| format!(" {words}: {}.", listed(all.iter(), 3)))
    };
    match own.outcome {
        "undecided" => format!("{name}: the map does not settle, so there is no result."),
        _ if moved.is_empty() => format!("{name}: no other concept changes."),
        _ => format!(
            "{name}.{}",
            [("rises", "Rising"), ("falls", "Falling"), ("unsure", "Unsure")]
                .into_iter()
                .filter_map(clause)
                .collect::<String>()
        ),
    }
}
