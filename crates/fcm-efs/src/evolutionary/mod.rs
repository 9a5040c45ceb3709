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

use design::{Design, TrainingSet};
use fcm_data::observer::{self, Watch};
use fcm_data::spread_indices;
use fcm_learn::optimise::Genetic;
use genome::{CONDITIONS, Genome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inference::{RuleBase, TNorm};
use crate::learners::{FixedRules, OfflineMethod, Refitted};
use crate::method::check_start;
use crate::online::require;
use crate::{Dataset, OnlineMethod, Result, Samples, search};

const POPULATION: usize = 24;
/// The search scores on at most so many rows, and spends at most so many row-conditions on a step.
const MOST_ROWS: usize = 1500;
const BUDGET: usize = 1_500_000_000;
/// A rule of Wang and Mendel has a condition on every input, and with more it would hardly ever fire.
const MOST_INPUTS: usize = 6;
/// What a condition and a rule must take off the loss to be worth reading.
const CONDITION_PRICE: f64 = 0.0005;
const RULE_PRICE: f64 = 0.001;
/// The conclusions are fitted to at most so many rows.
const MOST_FITTED_ROWS: usize = 20_000;

/// A Wang-Mendel start, and the steps that improve it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evolutionary {
    /// The searches that follow Wang and Mendel's start, in order.
    pub steps: Vec<SearchStep>,
    /// The terms of each input, such as low, medium and high. An input with two values has two.
    #[schemars(range(min = 2, max = 7))]
    pub terms: usize,
    /// The most rules, with the last one that always fires.
    #[schemars(range(min = 2, max = 1000))]
    pub max_rules: usize,
    /// The most candidates of each step.
    pub evaluations: usize,
    /// Seeds the search.
    pub seed: u64,
}

/// What one search changes. It keeps its start unless it finds something better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SearchStep {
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

/// One point of [`Evolutionary::front`].
#[derive(Clone, Debug, PartialEq)]
pub struct ParetoPoint {
    /// The rules, in the dataset's names and units.
    pub rules: RuleBase,
    /// On the training rows, the share of wrong classes, or of the variance that is left.
    pub error: f64,
}

impl Default for Evolutionary {
    fn default() -> Self {
        Self {
            steps: vec![SearchStep::LearnRules, SearchStep::LearnBoth, SearchStep::SelectRules],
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
    ///
    /// # Errors
    /// If a setting is out of its range, or the inputs or outputs are too many.
    pub fn rule_base(&self, data: &Dataset) -> Result<RuleBase> {
        let (inputs, has_classes) = (data.features().width(), data.labels().is_some());
        let rules = self.search_rules(&rows(data), inputs, has_classes, observer::unwatched())?;
        Ok(named(rules, data))
    }

    /// NSGA-II's front of the training error against the number of rules, from the fewest up. It chooses among the
    /// rules that the steps give.
    ///
    /// # Errors
    /// As [`rule_base`](Self::rule_base).
    pub fn front(&self, data: &Dataset) -> Result<Vec<ParetoPoint>> {
        let training =
            self.sample(&rows(data), data.features().width(), data.labels().is_some())?;
        let design = self.evolve(&training, observer::unwatched())?;
        let genome = Genome::new(SearchStep::SelectRules, &training, &design, self.max_rules - 1);
        let costs = |genes: &[f64]| {
            let rules = genes.iter().filter(|&&gene| gene > 0.5).count();
            [rules as f64, training.fit(&genome.decode(genes)).error]
        };
        let generations = self.generations(&training, &design) / 2;
        let front = match genome.first() {
            none if none.is_empty() => vec![none],
            first => search::front(
                search::cube(&first, 0.75, self.seed)?,
                2 * POPULATION,
                generations,
                costs,
            )?,
        };
        let point = |design: Design| ParetoPoint {
            rules: named(training.rule_base(&design), data),
            error: training.fit(&design).error,
        };
        let mut points: Vec<_> = front.iter().map(|genes| point(genome.decode(genes))).collect();
        points.dedup_by_key(|point| point.rules.rules.len());
        Ok(points)
    }

    fn search_rules(
        &self,
        rows: &Samples,
        inputs: usize,
        has_classes: bool,
        watch: Watch<'_>,
    ) -> Result<RuleBase> {
        let design = self.evolve(&self.sample(rows, inputs, has_classes)?, watch)?;
        let rows = rows.pick(&spread_indices(rows.len(), MOST_FITTED_ROWS));
        Ok(TrainingSet::new(&rows, inputs, has_classes).rule_base(&design))
    }

    /// The rows that the search scores on, from rows of inputs and then outputs.
    fn sample(&self, rows: &Samples, inputs: usize, has_classes: bool) -> Result<TrainingSet> {
        check_start(self, inputs, rows.width().saturating_sub(inputs))?;
        require(inputs < rows.width() && !rows.is_empty(), "there must be rows with targets")?;
        let most = if self.steps.is_empty() { MOST_FITTED_ROWS } else { MOST_ROWS };
        Ok(TrainingSet::new(&rows.pick(&spread_indices(rows.len(), most)), inputs, has_classes))
    }

    /// Even partitions, with Wang and Mendel's rules.
    fn first_design(&self, training: &TrainingSet) -> Design {
        let even_peaks = |input: usize| {
            let [low, high] = training.span(input);
            let peak = |at| low + (high - low) * at as f64 / (self.terms - 1) as f64;
            training
                .two_values(input)
                .map_or_else(|| (0..self.terms).map(peak).collect(), Vec::from)
        };
        let peaks = (0..training.inputs.len()).map(even_peaks).collect();
        let design = Design { peaks, rules: Vec::new(), and: TNorm::Product, adds_votes: true };
        // Learned rules are short, so their start has only the inputs that tell most.
        let is_short = self.steps.first().is_some_and(|step| step.learns_premises());
        let inputs =
            training.best_inputs(&design, if is_short { CONDITIONS - 1 } else { MOST_INPUTS });
        Design { rules: training.cells(&design.peaks, &inputs, self.max_rules - 1), ..design }
    }

    fn evolve(&self, training: &TrainingSet, watch: Watch<'_>) -> Result<Design> {
        let cost = |design: &Design| {
            training.fit(design).loss
                + CONDITION_PRICE * design.conditions().min(CONDITIONS * design.rules.len()) as f64
                + RULE_PRICE * design.rules.len() as f64
        };
        observer::report(watch, 0.0)?;
        let mut design = self.first_design(training);
        for (number, &step) in (0..).zip(&self.steps) {
            observer::report(watch, number as f64 / self.steps.len() as f64)?;
            let genome = Genome::new(step, training, &design, self.max_rules - 1);
            let first = genome.first();
            if first.is_empty() {
                continue;
            }
            let is_discrete = matches!(step, SearchStep::SelectRules | SearchStep::TuneInference);
            let spread = if is_discrete { 0.5 } else { 0.02 };
            let space = search::cube(&first, spread, self.seed.wrapping_add(number))?;
            let generations = self.generations(training, &design).min(10 * first.len());
            let gene_cost = |genes: &[f64]| cost(&genome.decode(genes));
            let genetic = Genetic { population: POPULATION };
            let found =
                genome.decode(&search::minimise(genetic, space, generations, 0.0, gene_cost)?);
            if cost(&found) < cost(&design) {
                design = found;
            }
            if step.learns_premises() {
                design = simplified(design, cost);
            }
        }
        Ok(design)
    }

    fn generations(&self, training: &TrainingSet, design: &Design) -> usize {
        let work = training.rows()
            * (design.conditions().max(CONDITIONS * self.max_rules)
                + design.rules.len().pow(2) / 8);
        self.evaluations.min(BUDGET / work.max(1)) / POPULATION
    }
}

impl OnlineMethod for Evolutionary {
    type Learner = Refitted<Self>;

    fn depends_on_order(&self) -> bool {
        !self.steps.is_empty()
    }

    fn start(&self, inputs: usize, outputs: usize) -> Result<Refitted<Self>> {
        check_start(self, inputs, outputs).and_then(|()| Refitted::new(self, inputs, outputs))
    }

    fn fit_rows(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<Refitted<Self>> {
        Refitted::fitted(self, rows, inputs, watch)
    }
}

impl OfflineMethod for Evolutionary {
    type Fitted = FixedRules;

    fn train_watched(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<FixedRules> {
        let is_one_hot = |row: &[f64]| {
            let targets = || row.iter().skip(inputs);
            targets().all(|target| [0.0, 1.0].contains(target)) && targets().sum::<f64>() == 1.0
        };
        self.search_rules(rows, inputs, rows.rows().all(is_one_hot), watch).map(FixedRules)
    }
}

impl SearchStep {
    fn learns_premises(self) -> bool {
        matches!(self, Self::LearnRules | Self::LearnBoth)
    }
}

/// Drops whole inputs and then single conditions while that pays. Chance seldom drops one from every rule at once.
fn simplified(mut design: Design, cost: impl Fn(&Design) -> f64) -> Design {
    let mut best = cost(&design);
    let inputs = design.used_inputs();
    for rule in [None].into_iter().chain((0..design.rules.len()).rev().map(Some)) {
        for &input in &inputs {
            let shorter = design.without(input, rule);
            let shorter_cost = (shorter.conditions() < design.conditions()).then(|| cost(&shorter));
            if let Some(less) = shorter_cost.filter(|&cost| cost < best) {
                (design, best) = (shorter, less);
            }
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
