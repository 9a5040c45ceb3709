use fcm_data::observer::{self, Watch};
use fcm_data::{Samples, argmax};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::bank::{Bank, Outcome, Plan};
use super::projection::{Compression, Projection};
use super::rule::SIGNIFICANCE;
use super::{LocalRule, Premises, Reduction, System, Unit};
use crate::inference::{Conclusion, FuzzyRule, Premise, RuleBase};
use crate::learners::selection::Selection;
use crate::method::{learn_rows, learn_rows_noting};
use crate::online::affordable;
use crate::vector::{Scratch, from_logarithms};
use crate::{Affine, Dimensions, Error, Online, OnlineMethod, Prediction, Rescaling, Result};

const MOST_GLOBAL_TERMS: usize = 400;

/// What a [`System`] learns. It is saved with the system's parts, and refuses to be saved without one.
#[derive(Clone, Debug)]
pub struct EvolvingModel {
    pub(super) system: System,
    pub(super) state: EvolvingState,
    /// Whether the settings that it came from can make its system again.
    pub(super) has_settings: bool,
    prepared: Scratch<Vec<f64>>,
}

/// All of an [`EvolvingModel`] but its system's parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvolvingState {
    max_rules: usize,
    forgetting: f64,
    dimensions: Dimensions,
    #[serde(rename = "rim")]
    confidence_bound: f64,
    /// Whether a global RLS keeps its covariance when the units change. In older files it begins again.
    #[serde(default)]
    carries_covariance: bool,
    pub(super) projection: Option<Projection>,
    pub(super) selection: Option<Selection>,
    /// One, or one for each class.
    pub(super) banks: Vec<Bank>,
}

impl OnlineMethod for System {
    type Learner = EvolvingModel;

    fn depends_on_order(&self) -> bool {
        // An ellipsoid is kept from collapsing one input after another, and a split along the widest input turns on
        // rounding where inputs almost copy each other.
        self.premises == Premises::Ellipsoid
            || self.splitting.is_some()
            || matches!(self.reduction, Reduction::Projection(_) | Reduction::RuleProjection(_))
    }

    fn fit_rows(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<EvolvingModel> {
        let mut model = self.start(inputs, rows.width().saturating_sub(inputs))?;
        let mut reserved = Vec::new();
        learn_rows_noting(&mut model, rows, watch, |model, row| {
            let is_reserved = |bank: &Bank| bank.work.0.outcome == Outcome::Reserved;
            reserved.extend(model.state.banks.first().is_some_and(is_reserved).then_some(row));
        })?;
        learn_rows(&mut model, &rows.pick(&reserved), observer::unwatched()).map(|()| model)
    }

    fn needs_classes(&self) -> bool {
        self.has_classes()
    }

    fn start(&self, inputs: usize, outputs: usize) -> Result<EvolvingModel> {
        let dimensions = Dimensions::new(inputs, outputs);
        dimensions.check().and(self.check())?;
        let projection = match self.reduction {
            Reduction::Projection(seed) => Projection::new(inputs, seed),
            _ => None,
        };
        let size = projection.as_ref().map_or(inputs, Projection::size);
        let confidence_bound = ChiSquared::new(size as f64)
            .map_or(0.0, |distribution| distribution.inverse_cdf(1.0 - SIGNIFICANCE));
        self.resume(EvolvingState {
            max_rules: self.affordable_rules(size),
            forgetting: self.forgetting,
            selection: (self.reduction == Reduction::PerSystem).then(|| Selection::new(size)),
            banks: vec![Bank::new(size, outputs); if self.has_classes() { outputs } else { 1 }],
            dimensions,
            confidence_bound,
            carries_covariance: true,
            projection,
        })
    }
}

impl System {
    /// Goes on from what a system with these parts has learned, with the cap and the forgetting that it had.
    ///
    /// # Errors
    /// If a part's setting is out of range, or the state does not fit the parts.
    pub fn resume(&self, state: EvolvingState) -> Result<EvolvingModel> {
        self.check()?;
        let system =
            Self { max_rules: state.max_rules, forgetting: state.forgetting, ..self.clone() };
        Some(EvolvingModel { system, state, has_settings: false, prepared: Scratch::default() })
            .filter(Online::is_consistent)
            .ok_or(Error::Damaged)
    }

    fn affordable_rules(&self, inputs: usize) -> usize {
        let max_rules = match self.consequents.is_global() {
            true => self.max_rules.min(MOST_GLOBAL_TERMS / (inputs + 1)),
            false => self.max_rules,
        };
        affordable(
            max_rules,
            if self.premises == Premises::Ellipsoid { 2 * inputs } else { inputs },
        )
    }
}

impl EvolvingModel {
    /// What it has learned, for [`System::resume`].
    pub fn state(&self) -> &EvolvingState {
        &self.state
    }

    /// Its rules as the criteria see them.
    pub fn local_rules(&self) -> impl Iterator<Item = &LocalRule> {
        self.state.banks.iter().flat_map(|bank| &bank.rules)
    }

    /// Each with the index of its bank, which for classes is its class.
    fn rules_by_bank(&self) -> impl Iterator<Item = (usize, &LocalRule)> {
        let banks = self.state.banks.iter().enumerate();
        banks.flat_map(|(index, bank)| bank.rules.iter().map(move |rule| (index, rule)))
    }

    fn premise(&self, rule: &LocalRule) -> Premise {
        let centre = if self.state.projection.is_some() { &rule.origin } else { rule.centre() };
        let widths = rule.variances().iter().map(|variance| variance.sqrt());
        let mut premise = Premise::near(centre, widths.cycle());
        if let (Premise::Near(prototype), Some(selection)) = (&mut premise, &self.state.selection) {
            prototype.axes.retain(|(input, _)| selection.dropped().all(|other| other != *input));
        }
        premise
    }

    fn conclusions(&self, bank: usize, rule: &LocalRule) -> Vec<(usize, Conclusion)> {
        if self.system.has_classes() {
            return vec![(bank, Conclusion::Class)];
        }
        let expanded = |coefficients: &[f64]| match &self.state.projection {
            Some(projection) => projection.expand(coefficients, self.state.dimensions.inputs),
            None => coefficients.to_vec(),
        };
        rule.consequents.coefficients().map(expanded).map(Conclusion::Linear).enumerate().collect()
    }

    fn size(&self) -> usize {
        self.state.projection.as_ref().map_or(self.state.dimensions.inputs, Projection::size)
    }

    /// The inputs as the rules see them.
    fn prepare(&self, inputs: &[f64], prepared: &mut Vec<f64>) {
        prepared.clear();
        match &self.state.projection {
            Some(projection) => prepared.extend(projection.apply(inputs)),
            None => prepared.extend_from_slice(inputs),
        }
        for input in self.state.selection.iter().flat_map(Selection::dropped) {
            prepared[input] = 0.0;
        }
    }

    fn bank(&self, targets: &[f64]) -> usize {
        if self.system.has_classes() { argmax(targets) } else { 0 }
    }

    /// Takes the inputs that the whole system has dropped out of every rule.
    fn impose_selection(&mut self) {
        let EvolvingState { selection: Some(selection), banks, .. } = &mut self.state else {
            return;
        };
        for LocalRule { consequents, region, .. } in &mut banks[0].rules {
            selection.apply(consequents, &region.centre);
            selection.dropped().for_each(|input| region.centre[input] = 0.0);
        }
    }
}

impl Online for EvolvingModel {
    fn dimensions(&self) -> Dimensions {
        self.state.dimensions
    }

    fn is_consistent(&self) -> bool {
        let EvolvingState { dimensions, projection, selection, banks, .. } = &self.state;
        let (Dimensions { inputs, outputs }, size) = (*dimensions, self.size());
        let slopes = if self.system.is_first_order { size } else { 0 };
        let rule_fits = |rule: &LocalRule| {
            rule.region.fits(size)
                && [rule.targets.len(), rule.origin.len()]
                    == [outputs, projection.as_ref().map_or(0, |_| inputs)]
                && rule.consequents.fits(Dimensions::new(slopes, outputs))
                && rule
                    .compression
                    .as_ref()
                    .is_none_or(|own| own.fits(Dimensions::new(slopes, outputs)))
                && rule.filter.as_ref().is_none_or(|filter| filter.fits(Dimensions::new(size, 1)))
                && rule.selection.as_ref().is_none_or(|selection| selection.fits(slopes))
        };
        let bank_fits = |bank: &Bank| {
            bank.clouds.each_ref().map(|cloud| cloud.centre.len()) == [size, outputs]
                && bank.joint.as_ref().is_none_or(|joint| {
                    joint.fits(Dimensions::new(joint.dimensions().inputs, outputs))
                })
                && [0, outputs].contains(&bank.ranges.len())
                && bank.rules.iter().all(rule_fits)
        };
        dimensions.check().is_ok()
            && banks.len() == if self.system.has_classes() { outputs } else { 1 }
            && banks.iter().all(bank_fits)
            && projection.as_ref().is_none_or(|projection| projection.fits(inputs))
            && selection
                .as_ref()
                .is_none_or(|selection| selection.fits(slopes) && !banks.is_empty())
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let (mut prepared, bank) = (std::mem::take(&mut self.prepared.0), self.bank(targets));
        self.prepare(inputs, &mut prepared);
        // Each class has an equal share of the cap, so that the first cannot use it up.
        let share = self.state.max_rules / self.state.banks.len().max(1);
        let origin = if self.state.projection.is_some() { inputs } else { &[] };
        let (system, confidence_bound) = (&self.system, self.state.confidence_bound);
        if let Some(bank) = self.state.banks.get_mut(bank) {
            let has_room = bank.rules.len() < share;
            bank.evolve([&prepared, targets], &Plan { system, has_room, confidence_bound, origin });
        }
        self.prepared.0 = prepared;
    }

    fn adapt(&mut self, _: &[f64], targets: &[f64]) {
        let Some(bank) = self.state.banks.first_mut().filter(|_| !self.system.has_classes()) else {
            return;
        };
        bank.adapt([&self.prepared.0, targets], &self.system);
        if let Some(selection) = &mut self.state.selection {
            selection.observe(&bank.rules[bank.work.0.winner].consequents, 0.2);
        }
        self.impose_selection();
    }

    fn infer(&self, inputs: &[f64], Prediction { values, weights, scratch, .. }: &mut Prediction) {
        self.prepare(inputs, scratch);
        for bank in &self.state.banks {
            bank.log_firing(scratch, self.system.premises, weights);
        }
        if self.system.has_classes() {
            from_logarithms(weights);
            for ((class, _), &weight) in self.rules_by_bank().zip(&*weights) {
                values[class] = weight.max(values[class]);
            }
        } else if let Some(bank) = self.state.banks.first() {
            bank.share_out(weights, &self.system);
            bank.add_values(scratch, weights, [1e-18, 1.0], values);
        }
    }

    fn max_range(&self) -> Option<f64> {
        (self.system.unit == Unit::QuarterRange).then_some(4.0)
    }

    fn rule_count(&self) -> usize {
        self.state.banks.iter().map(|bank| bank.rules.len()).sum()
    }

    fn rules(&self) -> RuleBase {
        let rule = |(bank, rule): (usize, &LocalRule)| {
            FuzzyRule::new(self.premise(rule), self.conclusions(bank, rule))
                .supported_by(rule.support)
        };
        RuleBase::numbered(self.dimensions(), self.rules_by_bank().map(rule).collect())
    }

    /// Far from every rule the model still follows the nearest, where the rule base has no answer.
    fn has_exact_rules(&self) -> bool {
        matches!(self.system.premises, Premises::Gaussian | Premises::Cloud)
            && self.state.projection.is_none()
            && self.system.recurrence == 0.0
    }

    fn add_output(&mut self) {
        self.state.banks.extend(
            self.system
                .has_classes()
                .then(|| Bank::new(self.size(), self.state.dimensions.outputs)),
        );
        self.state.dimensions.outputs += 1;
        for Bank { rules, clouds, joint, ranges, .. } in &mut self.state.banks {
            ranges.extend((!ranges.is_empty()).then_some([0.0; 2]));
            clouds[1].centre.push(0.0);
            joint.iter_mut().for_each(crate::Rls::add_output);
            for rule in rules {
                rule.targets.push(0.0);
                rule.consequents.add_output();
                rule.compression.iter_mut().for_each(Compression::add_output);
            }
        }
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        if self.state.projection.is_some() {
            return false;
        }
        let terms = if self.system.is_first_order { self.size() + 1 } else { 1 };
        for Bank { rules, clouds, usual, history, ranges, joint, .. } in &mut self.state.banks {
            match joint.as_mut().filter(|_| self.state.carries_covariance) {
                Some(joint) => joint.rescale_blocks(change, terms),
                None => rules.iter_mut().for_each(|rule| rule.slot = None),
            }
            rules.iter_mut().for_each(|rule| rule.rescale(change));
            for (cloud, changes) in clouds.iter_mut().zip([change.inputs, change.outputs]) {
                cloud.rescale(changes);
            }
            *usual *= Affine::mean_square_gain(change.outputs);
            history.rescale(Affine::mean_square_gain(change.outputs));
            for (range, change) in ranges.iter_mut().zip(change.outputs) {
                *range = range.map(|end| change.apply(end));
            }
        }
        self.impose_selection();
        true
    }
}
