//! The default learner: a few short rules, which are reviewed on stored rows from time to time.

mod alarm;
mod columns;
mod export;
mod fit;
mod learning;
mod loss;
mod memory;
mod premise;
mod proposal;
mod review;
mod rows;
mod tuning;

use alarm::Alarm;
use fit::{VAGUE, Variances};
use loss::Loss;
use memory::Memory;
use premise::ShortRule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shares::Shares;
use crate::class_weights::ClassWeights;
use crate::inference::RuleBase;
use crate::method::check_start;
use crate::vector::{Scratch, dot, with_intercept};
use crate::{Affine, Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result, Rls};

/// A running error spans about so many rows.
const ERROR_SPAN: f64 = 1000.0;
/// The least prior variance of a new input's coefficient.
const NEW_INPUT: f64 = 0.25;

/// The default learner: one linear rule, and local rules of one to four conditions that are added to it.
///
/// A Kalman filter fits all coefficients row by row. Now and then a review fits them afresh to 1,000 stored
/// rows, tunes the conditions, and adds or removes a rule by what it does to the likelihood. Classes have
/// the cross-entropy as their loss, so their scores give probabilities. It expects standardised data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShortRules {
    /// The most rules, with the linear one. A row's time grows with their square, and more than 100 are never made.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// The weight of each sample beside the next. 1 forgets only when the relation changes.
    #[schemars(range(min = 0.5, max = 1))]
    pub forgetting: f64,
    /// `balanced`, which gives each class the same weight in all, or CLASS:WEIGHT for some classes.
    pub class_weights: Vec<String>,
    /// Seeds the search for rules.
    pub seed: u64,
}

/// What [`ShortRules`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShortRulesModel {
    max_rules: usize,
    forgetting: f64,
    seed: u64,
    loss: Loss,
    class_weights: ClassWeights,
    count: f64,
    /// The samples since the start, or since the relation last changed.
    age: f64,
    /// For each input, round numbers that enclose its values.
    ranges: Vec<[f64; 2]>,
    rules: Vec<ShortRule>,
    /// Over 1, the inputs and the rules' terms.
    joint: Rls,
    /// A linear term that drifts after what the rules leave.
    correction: Rls,
    /// The linear rule alone.
    plain: Rls,
    /// The running loss of the linear rule alone, of the rules, and of the corrected rules.
    errors: [f64; 3],
    alarm: Alarm,
    variances: Variances,
    /// The squared error up to which the last review believed a number.
    believed: f64,
    damping: f64,
    /// The rows between the last review and the next, and those that are still to come.
    gap: u32,
    due: u32,
    memory: Memory,
    #[serde(skip)]
    work: Scratch<learning::Work>,
}

impl Default for ShortRules {
    fn default() -> Self {
        Self { max_rules: 30, forgetting: 1.0, class_weights: Vec::new(), seed: 0 }
    }
}

impl OnlineMethod for ShortRules {
    type Learner = ShortRulesModel;

    fn start(&self, inputs: usize, outputs: usize) -> Result<ShortRulesModel> {
        ClassWeights::refuse_for_numbers(&self.class_weights)?;
        self.start_with(Loss::Squares, inputs, outputs)
    }

    fn start_classifier(&self, inputs: usize, classes: usize) -> Result<ShortRulesModel> {
        self.start_with(Loss::CrossEntropy, inputs, classes)
    }

    fn fit_classifier(
        &self,
        rows: &crate::Samples,
        inputs: usize,
        watch: fcm_data::observer::Watch<'_>,
    ) -> Result<ShortRulesModel> {
        let mut learner = self.start_classifier(inputs, rows.width().saturating_sub(inputs))?;
        crate::method::learn_rows(&mut learner, rows, watch).map(|()| learner)
    }

    fn depends_on_order(&self) -> bool {
        true
    }

    fn follows_last_target(&self) -> bool {
        true
    }
}

impl ShortRules {
    const MOST_RULES: usize = 100;

    fn start_with(&self, loss: Loss, inputs: usize, outputs: usize) -> Result<ShortRulesModel> {
        check_start(self, inputs, outputs)?;
        let variances = Variances::first(loss, outputs);
        let filter = |variance: f64| {
            let mut filter = Rls::new(inputs + 1, outputs, VAGUE);
            (0..=inputs).for_each(|term| filter.reset_variance(term, variance));
            filter
        };
        Ok(ShortRulesModel {
            max_rules: self.max_rules.min(Self::MOST_RULES),
            forgetting: self.forgetting,
            seed: self.seed,
            loss,
            class_weights: ClassWeights::new(&self.class_weights, outputs)?,
            count: 0.0,
            age: 0.0,
            ranges: vec![[0.0; 2]; inputs],
            rules: Vec::new(),
            joint: filter(variances.linear),
            correction: filter(0.0),
            plain: filter(variances.linear),
            errors: [0.0; 3],
            alarm: Alarm::default(),
            variances,
            believed: 0.0,
            damping: tuning::FIRST_DAMPING,
            gap: 0,
            due: learning::FIRST_REVIEW,
            memory: Memory::default(),
            work: Scratch::default(),
        })
    }
}

impl ShortRulesModel {
    fn shares(&self) -> Shares {
        Shares::of(self.errors)
    }

    /// Sets `terms` to 1, the inputs, and the rules' terms. No input counts as further than a width outside its range.
    fn fill_terms(&self, inputs: &[f64], terms: &mut Vec<f64>) {
        with_intercept(terms, inputs);
        for (term, &range) in terms[1..].iter_mut().zip(&self.ranges) {
            let [low, high] = reach(range);
            *term = term.max(low).min(high);
        }
        terms.resize(self.joint.size(), 0.0);
        let (linear, local) = terms.split_at_mut(self.plain.size());
        let values = self.rules.iter().flat_map(|rule| rule.terms(&linear[1..]));
        values.enumerate().for_each(|(at, value)| local[at] = value);
    }

    fn filters(&mut self) -> [&mut Rls; 3] {
        [&mut self.plain, &mut self.joint, &mut self.correction]
    }
}

/// A range with its own width added on each side.
fn reach([low, high]: [f64; 2]) -> [f64; 2] {
    [low - (high - low), high + (high - low)]
}

/// The weight of the newest row in a running error. Early rows soon count little: they say more of how
/// fast a part starts than of how well it ends.
fn error_rate(age: f64) -> f64 {
    (3.0 / (age + 2.0)).clamp(ERROR_SPAN.recip(), 1.0)
}

impl Online for ShortRulesModel {
    fn dimensions(&self) -> Dimensions {
        self.plain.dimensions()
    }

    fn is_consistent(&self) -> bool {
        let dimensions @ Dimensions { inputs, outputs } = self.dimensions();
        let local_terms: usize = self.rules.iter().map(ShortRule::size).sum();
        self.plain.fits(dimensions)
            && self.correction.fits(dimensions)
            && self.joint.fits(Dimensions::new(inputs + local_terms, outputs))
            && self.ranges.len() == inputs
            && self.variances.noises.len() == outputs
            && self.class_weights.fits(outputs)
            && self.rules.len() < self.max_rules.min(ShortRules::MOST_RULES)
            && self.rules.iter().all(|rule| rule.fits(inputs))
            && self.memory.rows().all(|row| row.len() == inputs + outputs)
    }

    /// The rules change in a review, which follows the sample's step.
    fn evolve(&mut self, _: &[f64], _: &[f64]) {}

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        self.learn_row(inputs, targets);
    }

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        let Prediction { values, weights, scratch: terms, .. } = prediction;
        weights.extend((self.count > 0.0).then_some(1.0));
        let shares = self.shares();
        self.fill_terms(inputs, terms);
        let inputs = &terms[1..self.plain.size()];
        self.plain.add_values(inputs, shares.plain, values);
        if shares.rules > 0.0 {
            let mut first = self.plain.size();
            for rule in &self.rules {
                weights.push(terms[first]);
                first += rule.size();
            }
            for (value, row) in values.iter_mut().zip(self.joint.coefficients()) {
                *value += shares.rules * dot(row, terms);
            }
            self.correction.add_values(inputs, shares.correction, values);
        }
        self.class_weights.add_to(values);
    }

    /// While the linear rule predicts alone, it is the only one.
    fn rule_count(&self) -> usize {
        usize::from(self.count > 0.0) + if self.shares().rules > 0.0 { self.rules.len() } else { 0 }
    }

    fn rules(&self) -> RuleBase {
        self.rule_base()
    }

    fn has_exact_rules(&self) -> bool {
        true
    }

    fn takes_unknown_targets(&self) -> bool {
        true
    }

    fn has_probabilities(&self) -> bool {
        self.loss == Loss::CrossEntropy
    }

    fn class_weight(&self, class: usize) -> f64 {
        self.class_weights.of(class)
    }

    fn name_classes(&mut self, names: &[String]) -> Result<()> {
        self.class_weights.name(names)
    }

    fn holds_rows(&self) -> bool {
        self.memory.len() > 0
    }

    fn forget_rows(&mut self) {
        // A review on fewer rows than the last would undo what that found.
        self.due = self.due.max(self.memory.len().min(memory::MOST_RECENT) as u32);
        self.memory = Memory::default();
    }

    fn add_output(&mut self) {
        self.filters().into_iter().for_each(Rls::add_output);
        self.variances.noises.push(1.0);
        self.class_weights.add_class();
        self.memory.rows_mut().for_each(|row| row.push(0.0));
        // A new class begins at 0, which is the others' mean, so only a review can set it right.
        if self.memory.len() as f64 >= self.age.min(learning::LEAST_GAP) {
            self.due = 1;
        }
    }

    fn add_input(&mut self) -> bool {
        let (at, variance) = (self.dimensions().inputs, self.variances.linear.max(NEW_INPUT));
        self.plain.insert(1 + at, variance);
        self.joint.insert(1 + at, variance);
        self.correction.insert(1 + at, 0.0);
        self.ranges.push([0.0; 2]);
        self.memory.rows_mut().for_each(|row| row.insert(at, 0.0));
        true
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let differences: Vec<_> = change.outputs.iter().map(Affine::of_differences).collect();
        let factor = Affine::mean_square_gain(change.outputs);
        self.filters().into_iter().for_each(|filter| filter.scale_covariance(factor));
        self.plain.rescale(change);
        self.joint.rescale(change);
        self.correction.rescale(Rescaling { outputs: &differences, ..change });
        self.rules.iter_mut().for_each(|rule| rule.rescale(change.inputs));
        for (range, change) in self.ranges.iter_mut().zip(change.inputs) {
            *range = range.map(|end| change.apply(end));
        }
        let changes = [change.inputs, change.outputs].concat();
        self.memory.rows_mut().for_each(|row| Affine::apply_each(&changes, row));
        let errors = self.errors.iter_mut().chain([&mut self.alarm.usual, &mut self.believed]);
        errors.chain(&mut self.variances.noises).for_each(|error| *error *= factor);
        true
    }
}
