//! Evolutionary fuzzy systems (the review's section 4): rules in words, found by a genetic search.
//!
//! ```
//! use fcm_efs::evolutionary::Evolutionary;
//! use fcm_efs::{Dataset, Samples};
//!
//! let features = Samples::from_fn(40, 1, |row, _| row as f64);
//! let data = Dataset::classes(features, (0..40).map(|row| usize::from(row >= 20)).collect())?;
//! let rules = Evolutionary { evaluations: 500, ..Evolutionary::default() }.rule_base(&data)?;
//! assert_eq!(rules.classify(&[35.0])?, Some(1));
//! # Ok::<(), fcm_efs::Error>(())
//! ```
//!
//! They are built from the review's description alone. The search finds premises; a rule's class and weight, or its
//! values, then follow from the rows. A faint last rule always fires, so that every row gets an answer.

mod design;
mod genome;

use design::{Design, Lesson};
use fcm_data::spread_indices;
use fcm_learn::optimise::Genetic;
use genome::{CONDITIONS, Genome};
use serde::{Deserialize, Serialize};

use crate::inference::{MOST_TERMS, RuleBase, TNorm};
use crate::online::{check_dimensions, require};
use crate::{Dataset, Result, Samples, search};

const POPULATION: usize = 24;
/// The search scores on at most so many rows, and spends at most so many row-conditions on a step.
const MOST_ROWS: usize = 1500;
const BUDGET: usize = 1_500_000_000;
/// A rule of Wang and Mendel has a condition on every input, and with more it would hardly ever fire.
const MOST_INPUTS: usize = 6;
/// What a condition and a rule must take off the loss to be worth reading.
const PRICES: [f64; 2] = [0.0005, 0.001];

/// A Wang-Mendel start, and the steps that improve it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evolutionary {
    /// In order. By default the rules are learned, then rules and partitions together, and then selected.
    pub steps: Vec<Step>,
    /// Of each input, from 2 to 7. 3 by default: low, medium and high. An input with two values has two.
    pub terms: usize,
    /// With the last, from 2 to 1,000. 15 by default.
    pub max_rules: usize,
    /// The most candidates of each step. 12,000 by default.
    pub evaluations: usize,
    /// Seeds the search.
    pub seed: u64,
}

/// What one search changes. It keeps its start unless it finds something better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Which rules stay.
    SelectRules,
    /// Where the terms peak, with Wang and Mendel's rules made anew for each candidate.
    LearnPartitions,
    /// The premises, of up to three conditions each.
    LearnRules,
    /// The premises and the peaks together.
    LearnBoth,
    /// The peaks, under the same rules.
    TuneMemberships,
    /// The t-norm, and whether a class's rules add up.
    TuneInference,
    /// Each rule's weight in the defuzzifier.
    TuneWeights,
}

impl Step {
    /// Each with its name.
    pub const ALL: [(&str, Self); 7] = [
        ("select-rules", Self::SelectRules),
        ("learn-partitions", Self::LearnPartitions),
        ("learn-rules", Self::LearnRules),
        ("learn-both", Self::LearnBoth),
        ("tune-memberships", Self::TuneMemberships),
        ("tune-inference", Self::TuneInference),
        ("tune-weights", Self::TuneWeights),
    ];
}

impl Default for Evolutionary {
    fn default() -> Self {
        Self {
            steps: vec![Step::LearnRules, Step::LearnBoth, Step::SelectRules],
            terms: 3,
            max_rules: 15,
            evaluations: 12_000,
            seed: 0,
        }
    }
}

impl Evolutionary {
    /// Wang and Mendel's method alone, with up to 500 rules: one for each combination of best terms that occurs. Of more
    /// than six inputs, it takes the six that fit best alone.
    pub fn wang_mendel() -> Self {
        Self { steps: Vec::new(), max_rules: 500, ..Self::default() }
    }

    /// The rules for a dataset, in its names and units.
    pub fn rule_base(&self, data: &Dataset) -> Result<RuleBase> {
        self.train(&rows(data), data.features().width(), data.labels().is_some())
            .map(|own| named(own, data))
    }

    /// NSGA-II's front of the training error against the number of rules, from the fewest up. It chooses among the
    /// rules that the steps give. The error is the share of wrong classes, or of the variance that is left.
    pub fn front(&self, data: &Dataset) -> Result<Vec<(RuleBase, f64)>> {
        let (lesson, spans, design) =
            self.evolve(&rows(data), data.features().width(), data.labels().is_some())?;
        let genome = Genome::new(Step::SelectRules, &lesson, &design, &spans, self.max_rules - 1);
        let costs = |genes: &[f64]| {
            [
                genes.iter().filter(|&&own| own > 0.5).count() as f64,
                lesson.fit(&genome.decode(genes)).error,
            ]
        };
        let front = match genome.first() {
            none if none.is_empty() => vec![none],
            first => search::front(
                search::cube(&first, 0.75, self.seed)?,
                [2 * POPULATION, self.generations(&lesson, &design) / 2],
                costs,
            )?,
        };
        let mut all: Vec<_> = front
            .iter()
            .map(|genes| genome.decode(genes))
            .map(|own| (named(lesson.rule_base(&own), data), lesson.fit(&own).error))
            .collect();
        all.dedup_by_key(|own| own.0.rules.len());
        Ok(all)
    }

    pub(crate) fn name(&self) -> &'static str {
        if self.steps.is_empty() { "wang-mendel" } else { "genetic" }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require((2..=MOST_TERMS).contains(&self.terms), "an input has from 2 to 7 terms")?;
        require(
            (2..=1000).contains(&self.max_rules),
            "a linguistic system has from 2 to 1,000 rules",
        )
    }

    /// From rows of inputs and then outputs. The conclusions are fitted to up to 20,000 of them.
    pub(crate) fn train(
        &self,
        rows: &Samples,
        inputs: usize,
        has_classes: bool,
    ) -> Result<RuleBase> {
        let design = self.evolve(rows, inputs, has_classes)?.2;
        Ok(Lesson::new(&rows.pick(&spread_indices(rows.len(), 20_000)), inputs, has_classes)
            .rule_base(&design))
    }

    fn evolve(
        &self,
        rows: &Samples,
        inputs: usize,
        has_classes: bool,
    ) -> Result<(Lesson, Vec<[f64; 2]>, Design)> {
        self.check().and(check_dimensions([inputs, rows.width() - inputs]))?;
        let lesson = Lesson::new(
            &rows.pick(&spread_indices(
                rows.len(),
                if self.steps.is_empty() { 20_000 } else { MOST_ROWS },
            )),
            inputs,
            has_classes,
        );
        let (spans, most): (Vec<_>, _) =
            ((0..inputs).map(|input| lesson.span(input)).collect(), self.max_rules - 1);
        let even = |(input, &[low, high]): (usize, &[f64; 2])| {
            let peak = |at| low + (high - low) * at as f64 / (self.terms - 1) as f64;
            lesson.two_values(input).map_or_else(|| (0..self.terms).map(peak).collect(), Vec::from)
        };
        let mut design = Design {
            peaks: spans.iter().enumerate().map(even).collect(),
            rules: Vec::new(),
            and: TNorm::Product,
            adds_votes: true,
        };
        // Learned rules are short, so their start has only the inputs that tell most.
        let is_short = matches!(self.steps.first(), Some(Step::LearnRules | Step::LearnBoth));
        design.rules = lesson.cells(
            &design.peaks,
            &lesson.best_inputs(&design, if is_short { CONDITIONS - 1 } else { MOST_INPUTS }),
            most,
        );
        let cost = |own: &Design| {
            lesson.fit(own).loss
                + PRICES[0] * own.conditions().min(CONDITIONS * own.rules.len()) as f64
                + PRICES[1] * own.rules.len() as f64
        };
        for (number, &step) in (0..).zip(&self.steps) {
            let genome = Genome::new(step, &lesson, &design, &spans, most);
            let (first, spread) = (
                genome.first(),
                if matches!(step, Step::SelectRules | Step::TuneInference) { 0.5 } else { 0.02 },
            );
            if first.is_empty() {
                continue;
            }
            let (space, generations) = (
                search::cube(&first, spread, self.seed.wrapping_add(number))?,
                self.generations(&lesson, &design).min(10 * first.len()),
            );
            let found = genome.decode(&search::minimise(
                Genetic { population: POPULATION },
                space,
                generations,
                0.0,
                |genes| cost(&genome.decode(genes)),
            )?);
            if cost(&found) < cost(&design) {
                design = found;
            }
            if matches!(step, Step::LearnRules | Step::LearnBoth) {
                design = simplified(design, cost);
            }
        }
        Ok((lesson, spans, design))
    }

    fn generations(&self, lesson: &Lesson, design: &Design) -> usize {
        let work = lesson.rows()
            * (design.conditions().max(CONDITIONS * self.max_rules)
                + design.rules.len().pow(2) / 8);
        self.evaluations.min(BUDGET / work.max(1)) / POPULATION
    }
}

/// Drops whole inputs and then single conditions while that pays. Chance seldom drops one from every rule at once.
fn simplified(mut design: Design, cost: impl Fn(&Design) -> f64) -> Design {
    let mut best = cost(&design);
    let (inputs, rules) = (design.used_inputs(), design.rules.len());
    for (rule, &input) in [None]
        .into_iter()
        .chain((0..rules).rev().map(Some))
        .flat_map(|rule| inputs.iter().map(move |input| (rule, input)))
    {
        let mut other = Design { rules: Vec::new(), ..design.clone() };
        for (at, (mut own, factor)) in design.rules.iter().cloned().enumerate() {
            own.retain(|own| own.0 != input || rule.is_some_and(|rule| rule != at));
            if !own.is_empty() && other.rules.iter().all(|other| other.0 != own) {
                other.rules.push((own, factor));
            }
        }
        if let Some(less) = (other.conditions() < design.conditions())
            .then(|| cost(&other))
            .filter(|&own| own < best)
        {
            (design, best) = (other, less);
        }
    }
    design
}

fn rows(data: &Dataset) -> Samples {
    data.rows_with_outputs(&(0..data.rows()).collect::<Vec<_>>())
}

fn named(rules: RuleBase, data: &Dataset) -> RuleBase {
    rules.named(
        data.feature_names(),
        data.output_names(),
        data.labels().map(|_| data.target_names()[0].as_str()),
    )
}
