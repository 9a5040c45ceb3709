use fcm_data::argmax;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::bank::{Bank, Plan};
use super::projection::Projection;
use super::rule::SIGNIFICANCE;
use super::{Consequents, LocalRule, Movement, Premises, Reduction, System, Width};
use crate::inference::{Conclusion, Premise, Rule, RuleBase};
use crate::learners::selection::Selection;
use crate::online::{affordable, check_dimensions, check_settings, require};
use crate::vector::{Scratch, from_logarithms, normalise};
use crate::{Affine, Error, Online, Prediction, Rescaling, Result};

const MOST_GLOBAL_TERMS: usize = 400;

/// What a [`System`] learns. It is saved as its [`State`], and loads by itself if the system is a built-in one.
#[derive(Clone, Debug)]
pub struct EvolvingModel {
    system: System,
    state: State,
    prepared: Scratch<Vec<f64>>,
}

/// All of an [`EvolvingModel`] but its system's parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    name: String,
    max_rules: usize,
    forgetting: f64,
    dimensions: [usize; 2],
    rim: f64,
    projection: Option<Projection>,
    selection: Option<Selection>,
    /// One, or one for each class.
    banks: Vec<Bank>,
}

impl System {
    /// A model for so many inputs and outputs.
    pub fn start(&self, inputs: usize, outputs: usize) -> Result<EvolvingModel> {
        check_dimensions([inputs, outputs])
            .and(check_settings(self.max_rules, self.forgetting))
            .and(self.check())?;
        let projection = if let Reduction::Projection(seed) = self.reduction {
            Projection::new(inputs, seed)
        } else {
            None
        };
        let size = projection.as_ref().map_or(inputs, Projection::size);
        let most = if self.consequents == Consequents::Global {
            MOST_GLOBAL_TERMS / (size + 1)
        } else {
            usize::MAX
        };
        let state = State {
            name: self.name.clone(),
            max_rules: affordable(
                self.max_rules.min(most),
                if self.premises == Premises::Ellipsoid { 2 * size } else { size },
            ),
            forgetting: self.forgetting,
            dimensions: [inputs, outputs],
            rim: ChiSquared::new(size as f64)
                .map_or(0.0, |own| own.inverse_cdf(1.0 - SIGNIFICANCE)),
            selection: (self.reduction == Reduction::PerSystem).then(|| Selection::new(size)),
            banks: vec![Bank::new(size, outputs); if self.has_classes() { outputs } else { 1 }],
            projection,
        };
        self.resume(state)
    }

    /// Goes on from what a system with these parts has learned, with the cap and the forgetting that it had.
    pub fn resume(&self, state: State) -> Result<EvolvingModel> {
        self.check()?;
        let system =
            Self { max_rules: state.max_rules, forgetting: state.forgetting, ..self.clone() };
        Some(EvolvingModel { system, state, prepared: Scratch::default() })
            .filter(Online::is_whole)
            .ok_or(Error::Damaged)
    }

    pub(crate) fn can_forget(&self) -> bool {
        matches!(
            self.consequents,
            Consequents::Local | Consequents::Global | Consequents::Correntropy(_)
        )
    }

    pub(crate) fn has_classes(&self) -> bool {
        self.consequents == Consequents::Classes
    }

    fn check(&self) -> Result<()> {
        let (Width::Fixed(width) | Width::Reach(width)) = self.width;
        let is_valid = match self.consequents {
            Consequents::Correntropy(own) => own > 0.0,
            Consequents::Kalman(own) => {
                (0.0..=1.0).contains(&own) && self.premises == Premises::Cloud
            }
            Consequents::Gradient(own) => (0.0..=2.0).contains(&own),
            _ => true,
        };
        let selects = matches!(self.reduction, Reduction::PerRule | Reduction::PerSystem);
        require(width > 0.0 && is_valid, "a width or a consequent's setting is out of range")?;
        require(
            !matches!(self.movement, Movement::Participatory(rate) if !(0.0..1.0).contains(&rate)),
            "a rate is from 0 to below 1",
        )?;
        require(
            !selects
                || (self.is_first_order
                    && !matches!(self.consequents, Consequents::Global | Consequents::Classes)),
            "inputs are selected by the slopes of local consequents",
        )
    }
}

impl EvolvingModel {
    /// Its system's name.
    pub fn name(&self) -> &str {
        &self.state.name
    }

    /// What to save, for [`System::resume`].
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Its rules as the criteria see them.
    pub fn local_rules(&self) -> impl Iterator<Item = &LocalRule> {
        self.state.banks.iter().flat_map(|own| &own.rules)
    }

    fn size(&self) -> usize {
        self.state.projection.as_ref().map_or(self.state.dimensions[0], Projection::size)
    }

    /// The inputs as the rules see them.
    fn prepare(&self, inputs: &[f64], prepared: &mut Vec<f64>) {
        prepared.clear();
        match &self.state.projection {
            Some(own) => prepared.extend(own.apply(inputs)),
            None => prepared.extend_from_slice(inputs),
        }
        self.state
            .selection
            .iter()
            .flat_map(Selection::dropped)
            .for_each(|input| prepared[input] = 0.0);
    }

    fn bank(&self, targets: &[f64]) -> usize {
        if self.system.has_classes() { argmax(targets) } else { 0 }
    }

    /// Takes the inputs that the whole system has dropped out of every rule.
    fn impose_selection(&mut self) {
        let State { selection: Some(selection), banks, .. } = &mut self.state else { return };
        for LocalRule { consequents, region, .. } in &mut banks[0].rules {
            selection.apply(consequents, &region.centre);
            selection.dropped().for_each(|input| region.centre[input] = 0.0);
        }
    }
}

impl Online for EvolvingModel {
    fn dimensions(&self) -> [usize; 2] {
        self.state.dimensions
    }

    fn is_whole(&self) -> bool {
        let (State { dimensions: [inputs, outputs], projection, selection, banks, .. }, size) =
            (&self.state, self.size());
        let slopes = if self.system.is_first_order { size } else { 0 };
        let rule_fits = |own: &LocalRule| {
            own.region.fits(size)
                && [own.targets.len(), own.origin.len()]
                    == [*outputs, projection.as_ref().map_or(0, |_| *inputs)]
                && own.consequents.fits([slopes, *outputs])
                && own.filter.as_ref().is_none_or(|own| own.fits([size, 1]))
                && own.selection.as_ref().is_none_or(|own| own.fits(slopes))
        };
        let bank_fits = |own: &Bank| {
            own.clouds.each_ref().map(|own| own.centre.len()) == [size, *outputs]
                && own.joint.as_ref().is_none_or(|own| own.fits([own.dimensions()[0], *outputs]))
                && own.rules.iter().all(rule_fits)
        };
        check_dimensions([*inputs, *outputs]).is_ok()
            && banks.len() == if self.system.has_classes() { *outputs } else { 1 }
            && banks.iter().all(bank_fits)
            && projection.as_ref().is_none_or(|own| own.fits(*inputs))
            && selection.as_ref().is_none_or(|own| own.fits(slopes) && !banks.is_empty())
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let (mut prepared, bank) = (std::mem::take(&mut self.prepared.0), self.bank(targets));
        self.prepare(inputs, &mut prepared);
        // Each class has an equal share of the cap, so that the first cannot use it up.
        let share = self.state.max_rules / self.state.banks.len().max(1);
        let origin = if self.state.projection.is_some() { inputs } else { &[] };
        if let Some(own) = self.state.banks.get_mut(bank) {
            own.evolve(
                [&prepared, targets],
                &Plan {
                    system: &self.system,
                    has_room: own.rules.len() < share,
                    rim: self.state.rim,
                    origin,
                },
            );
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
        self.state
            .banks
            .iter()
            .for_each(|own| own.log_firing(scratch, self.system.premises, weights));
        from_logarithms(weights);
        if self.system.has_classes() {
            let classes = self
                .state
                .banks
                .iter()
                .enumerate()
                .flat_map(|(class, own)| std::iter::repeat_n(class, own.rules.len()));
            return classes
                .zip(&*weights)
                .for_each(|(class, &weight)| values[class] = weight.max(values[class]));
        }
        normalise(weights);
        self.local_rules()
            .zip(&*weights)
            .filter(|own| *own.1 > 1e-18)
            .for_each(|(own, &weight)| own.consequents.add_values(scratch, weight, values));
    }

    fn rule_count(&self) -> usize {
        self.state.banks.iter().map(|own| own.rules.len()).sum()
    }

    fn rules(&self) -> RuleBase {
        let rule = |class: usize, own: &LocalRule| {
            let (widths, projection) =
                (own.variances().iter().map(|own| own.sqrt()), &self.state.projection);
            let mut premise = Premise::near(
                if projection.is_some() { &own.origin } else { own.centre() },
                widths.cycle(),
            );
            if let (Premise::Near(own), Some(selection)) = (&mut premise, &self.state.selection) {
                own.axes.retain(|axis| selection.dropped().all(|input| input != axis.0));
            }
            let linear = |own: &[f64]| {
                Conclusion::Linear(
                    projection
                        .as_ref()
                        .map_or(own.to_vec(), |all| all.expand(own, self.dimensions()[0])),
                )
            };
            let conclusions = if self.system.has_classes() {
                vec![(class, Conclusion::Class)]
            } else {
                own.consequents.coefficients().map(linear).enumerate().collect()
            };
            Rule::new(premise, conclusions).supported_by(own.support)
        };
        let each = self
            .state
            .banks
            .iter()
            .enumerate()
            .flat_map(|(class, own)| own.rules.iter().map(move |own| rule(class, own)));
        RuleBase::numbered(self.dimensions(), each.collect())
    }

    /// Far from every rule the model still follows the nearest, where the rule base has no answer.
    fn has_exact_rules(&self) -> bool {
        matches!(self.system.premises, Premises::Gaussian | Premises::Cloud)
            && self.state.projection.is_none()
    }

    fn add_output(&mut self) {
        self.state.banks.extend(
            self.system.has_classes().then(|| Bank::new(self.size(), self.state.dimensions[1])),
        );
        self.state.dimensions[1] += 1;
        for Bank { rules, clouds, joint, .. } in &mut self.state.banks {
            clouds[1].centre.push(0.0);
            joint.iter_mut().for_each(crate::Rls::add_output);
            for rule in rules {
                rule.targets.push(0.0);
                rule.consequents.add_output();
            }
        }
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        if self.state.projection.is_some() {
            return false;
        }
        for Bank { rules, clouds, usual, .. } in &mut self.state.banks {
            rules.iter_mut().for_each(|own| own.rescale(change));
            clouds
                .iter_mut()
                .zip([change.inputs, change.outputs])
                .for_each(|(own, changes)| own.rescale(changes));
            *usual *= Affine::mean_square_gain(change.outputs);
        }
        self.impose_selection();
        true
    }
}

impl PartialEq for EvolvingModel {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

impl Serialize for EvolvingModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.state.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EvolvingModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let state = State::deserialize(deserializer)?;
        let unknown =
            || Error::Unsupported(format!("the evolving system {:?} is not built in", state.name));
        System::built_in(&state.name)
            .ok_or_else(unknown)
            .and_then(|own| own.resume(state.clone()))
            .map_err(serde::de::Error::custom)
    }
}
