use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shares::Shares;
use crate::inference::{Combination, Conclusion, FuzzyRule, Premise, RuleBase};
use crate::method::check_start;
use crate::vector::{Scratch, dot, least, squared_distance, with_intercept};
use crate::{Affine, Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result, Rls};

const GLOBAL_PRIOR: f64 = 1000.0;
const LOCAL_PRIOR: f64 = 10.0;
/// The joint step costs the square of this.
const MOST_LOCAL_COEFFICIENTS: usize = 256;
/// With more inputs, a local rule adds a constant, so that the coefficients go to more rules.
const MOST_SLOPES: usize = 12;
/// The variance of the drifting correction's step.
const DRIFT: f64 = 3e-5;
/// The weights of a new error in the long and the short average.
const DECAYS: [f64; 2] = [0.001, 0.02];
/// In those averages, a squared error counts as at most so many times the long one.
const CLIPS: [f64; 2] = [6.0, 16.0];
/// A short average so many times the long one means that the relation has changed.
const CHANGE_RATIO: f64 = 4.0;
/// At the cap, a rule that has won no sample for so long gives way to a new one.
const IDLE: f64 = 1000.0;

/// One linear rule that always fires, and local rules that correct it.
///
/// A sample further than `radius` from every centre gets a Gaussian rule, whose coefficients start at 0.
/// One joint RLS fits all rules, and its covariance is reset when its error jumps. A linear correction that drifts
/// follows what is left, and plain RLS runs beside both. The rules alone, the rules with the correction, and
/// plain RLS are averaged, with weights that favour whichever has lately erred least. It expects standardised data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Layered {
    /// The root mean square distance per input at which a sample gets a rule.
    #[schemars(range(min = 0.001, max = 1000))]
    pub radius: f64,
    /// The most rules, with the global one. There are fewer if their coefficients would pass 256.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// The weight of each sample beside the next. 1 forgets nothing.
    #[schemars(range(min = 0.5, max = 1))]
    pub forgetting: f64,
}

/// What [`Layered`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LayeredModel {
    radius: f64,
    max_rules: usize,
    forgetting: f64,
    count: f64,
    /// The samples since the start, or since the relation last changed.
    age: f64,
    locals: Vec<Local>,
    joint: Rls,
    correction: Rls,
    plain: Rls,
    /// The long average of the squared error of plain RLS, of the rules, and of the corrected rules.
    errors: [f64; 3],
    /// The long and short averages of the rules' squared error, with lone jumps cut down.
    #[serde(rename = "calm")]
    clipped_errors: [f64; 2],
    #[serde(skip)]
    terms: Scratch<Vec<f64>>,
    #[serde(skip)]
    residuals: Scratch<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Local {
    centre: Vec<f64>,
    /// For each input, one over the deviation that it had when the rule was made.
    gains: Vec<f64>,
    support: f64,
    last_won: f64,
}

impl Default for Layered {
    fn default() -> Self {
        Self { radius: 0.5, max_rules: 50, forgetting: 1.0 }
    }
}

impl OnlineMethod for Layered {
    type Learner = LayeredModel;

    fn start(&self, inputs: usize, outputs: usize) -> Result<LayeredModel> {
        let Self { radius, max_rules, forgetting } = *self;
        check_start(self, inputs, outputs)?;
        let linear = |prior| Rls::new(inputs + 1, outputs, prior);
        Ok(LayeredModel {
            radius,
            max_rules,
            forgetting,
            count: 0.0,
            age: 0.0,
            locals: Vec::new(),
            joint: linear(GLOBAL_PRIOR),
            correction: linear(1.0),
            plain: linear(GLOBAL_PRIOR),
            errors: [0.0; 3],
            clipped_errors: [0.0; 2],
            terms: Scratch::default(),
            residuals: Scratch::default(),
        })
    }
}

impl LayeredModel {
    fn shares(&self) -> Shares {
        Shares::of(self.errors)
    }

    /// The coefficients of a local rule, for one output.
    fn local_size(&self) -> usize {
        if self.plain.size() <= MOST_SLOPES + 1 { self.plain.size() } else { 1 }
    }

    fn width(&self) -> f64 {
        self.radius * (self.dimensions().inputs as f64).sqrt()
    }

    /// The joint RLS's terms: 1, the inputs, and each rule's strength times 1 and its offsets.
    fn fill_terms(&self, inputs: &[f64], terms: &mut Vec<f64>) {
        let (size, falloff) = (self.local_size(), -0.5 / self.width().powi(2));
        with_intercept(terms, inputs);
        for Local { centre, gains, .. } in &self.locals {
            let axes = inputs.iter().zip(centre).zip(gains);
            let offsets = axes.map(|((input, centre), gain)| (input - centre) * gain);
            let exponent = falloff * offsets.clone().map(|offset| offset * offset).sum::<f64>();
            // Below this a strength changes no sum, and its products would be slow subnormal numbers.
            let strength = if exponent > -60.0 { exponent.exp() } else { 0.0 };
            terms.push(strength);
            terms.extend(offsets.take(size - 1).map(|offset| strength * offset));
        }
    }

    fn global_rule(&self, shares: &Shares) -> FuzzyRule {
        let linear = shares.linear([&self.plain, &self.joint, &self.correction]);
        FuzzyRule::linear(Premise::ALWAYS, &linear, self.count)
    }

    fn local_rule(&self, index: usize, share: f64) -> FuzzyRule {
        let (Local { centre, gains, support, .. }, size) = (&self.locals[index], self.local_size());
        let conclusion = |all: &[f64]| {
            let entries = &all[self.plain.size() + index * size..][..size];
            let mut coefficients: Vec<_> = entries.iter().map(|entry| share * entry).collect();
            coefficients[1..].iter_mut().zip(gains).for_each(|(slope, gain)| *slope *= gain);
            coefficients[0] -= dot(&coefficients[1..], centre);
            Conclusion::Linear(coefficients)
        };
        let premise = Premise::near(centre, gains.iter().map(|gain| self.width() / gain));
        let conclusions = self.joint.coefficients().map(conclusion).enumerate();
        FuzzyRule::new(premise, conclusions.collect()).supported_by(*support)
    }

    fn score(&mut self, squares: [f64; 3]) {
        // Early rows count little: they say more of how fast a member starts than of how well it ends.
        self.age += 1.0;
        let rate = DECAYS[0].max(3.0 / (self.age + 2.0));
        for (mean, square) in self.errors.iter_mut().zip(squares) {
            *mean += rate * (square - *mean);
        }
        // The long average is cut harder, or it would follow a change before the short one could show it.
        let [long, _] = self.clipped_errors;
        let usual = if long > 0.0 && rate < DECAYS[1] { long } else { f64::INFINITY };
        for ((mean, decay), clip) in self.clipped_errors.iter_mut().zip(DECAYS).zip(CLIPS) {
            *mean += decay.max(rate) * (squares[1].min(clip * usual) - *mean);
        }
        let [long, short] = self.clipped_errors;
        if short > CHANGE_RATIO * long {
            for term in 0..self.joint.size() {
                let prior = if term < self.plain.size() { GLOBAL_PRIOR } else { LOCAL_PRIOR };
                self.joint.reset_variance(term, prior);
            }
            self.age = 0.0;
        }
    }
}

impl Online for LayeredModel {
    fn dimensions(&self) -> Dimensions {
        self.plain.dimensions()
    }

    fn is_consistent(&self) -> bool {
        let Dimensions { inputs, outputs } = self.dimensions();
        let joint_inputs = inputs + self.locals.len() * self.local_size();
        let fits = |local: &Local| local.centre.len() == inputs && local.gains.len() == inputs;
        self.plain.fits(self.dimensions())
            && self.correction.fits(self.dimensions())
            && self.joint.fits(Dimensions::new(joint_inputs, outputs))
            && self.locals.iter().all(fits)
    }

    fn evolve(&mut self, inputs: &[f64], _: &[f64]) {
        self.count += 1.0;
        let (size, count) = (self.local_size(), self.count);
        let (nearest, distance) =
            least(self.locals.iter().map(|local| squared_distance(&local.centre, inputs)));
        let (stalest, last_won) = least(self.locals.iter().map(|local| local.last_won));
        let new = || Local {
            centre: inputs.to_vec(),
            gains: vec![1.0; inputs.len()],
            support: 1.0,
            last_won: count,
        };
        let is_far = distance > self.width().powi(2);
        if is_far && self.locals.len() + 1 < self.max_rules.min(1 + MOST_LOCAL_COEFFICIENTS / size)
        {
            self.locals.push(new());
            self.joint.extend(size, LOCAL_PRIOR);
        } else if is_far && count - last_won > IDLE {
            self.locals[stalest] = new();
            let first = self.plain.size() + stalest * size;
            (first..first + size).for_each(|term| self.joint.retire(term, LOCAL_PRIOR));
        } else if let Some(local) = self.locals.get_mut(nearest) {
            (local.support, local.last_won) = (local.support + 1.0, count);
        }
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        let (mut terms, mut residuals) =
            (std::mem::take(&mut self.terms.0), std::mem::take(&mut self.residuals.0));
        self.fill_terms(inputs, &mut terms);
        residuals.clear();
        residuals.extend(
            self.joint.coefficients().zip(targets).map(|(row, target)| target - dot(row, &terms)),
        );
        let squares = |part: &Rls, wanted: &[f64]| {
            part.coefficients()
                .zip(wanted)
                .map(|(row, wanted)| (wanted - dot(row, &terms)).powi(2))
                .sum()
        };
        self.score([
            squares(&self.plain, targets),
            dot(&residuals, &residuals),
            squares(&self.correction, &residuals),
        ]);
        self.correction.add_process_noise(DRIFT);
        self.correction.update(&terms, &residuals, 1.0);
        for part in [&mut self.plain, &mut self.joint] {
            part.forget(self.forgetting);
            part.update(&terms, targets, 1.0);
        }
        (self.terms.0, self.residuals.0) = (terms, residuals);
    }

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        let Prediction { values, weights, scratch: terms, .. } = prediction;
        weights.extend((self.count > 0.0).then_some(1.0));
        let Shares { plain, rules, correction } = self.shares();
        self.plain.add_values(inputs, plain, values);
        if rules > 0.0 {
            self.fill_terms(inputs, terms);
            weights.extend(terms[self.plain.size()..].iter().step_by(self.local_size()));
            for (value, row) in values.iter_mut().zip(self.joint.coefficients()) {
                *value += rules * dot(row, terms);
            }
            self.correction.add_values(inputs, correction, values);
        }
    }

    /// While plain RLS predicts alone, it is the only rule.
    fn rule_count(&self) -> usize {
        usize::from(self.count > 0.0)
            + if self.shares().rules > 0.0 { self.locals.len() } else { 0 }
    }

    fn rules(&self) -> RuleBase {
        let shares = self.shares();
        let locals = (0..self.locals.len()).map(|index| self.local_rule(index, shares.rules));
        let rules = [self.global_rule(&shares)].into_iter().chain(locals).take(self.rule_count());
        let mut base = RuleBase::numbered(self.dimensions(), rules.collect());
        base.reasoning.combination = Combination::Sum;
        base
    }

    fn has_exact_rules(&self) -> bool {
        true
    }

    fn add_output(&mut self) {
        [&mut self.joint, &mut self.correction, &mut self.plain]
            .into_iter()
            .for_each(Rls::add_output);
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let differences: Vec<_> = change.outputs.iter().map(Affine::of_differences).collect();
        self.plain.rescale(change);
        self.joint.rescale(change);
        self.correction.rescale(Rescaling { outputs: &differences, ..change });
        for Local { centre, gains, .. } in &mut self.locals {
            Affine::apply_each(change.inputs, centre);
            gains.iter_mut().zip(change.inputs).for_each(|(gain, change)| *gain /= change.gain);
        }
        let factor = Affine::mean_square_gain(change.outputs);
        self.errors.iter_mut().chain(&mut self.clipped_errors).for_each(|error| *error *= factor);
        true
    }
}
