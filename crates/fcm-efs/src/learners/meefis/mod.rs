//! A layered ensemble of any learner.

mod rules;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::inference::RuleBase;
use crate::online::require;
use crate::vector::Scratch;
use crate::{AnyLearner, Dimensions, Method, Online, OnlineMethod, Prediction, Rescaling, Result};

/// The members of the first layer, and of the second.
const WIDTH: usize = Meefis::WIDTH;
/// A prediction that feeds a later layer is kept within this, as [`Scaled`](crate::Scaled) keeps inputs.
const MOST_FED: f64 = 1e30;

/// MEEFIS (Gu, 2020): three layers of evolving systems, each of which learns the final target.
///
/// Four members see overlapping parts of the inputs. Four more each see three of their predictions, and a last one
/// sees those four's. A later layer learns from the predictions that were made before the sample was learned, since
/// those are as good as the ones that it will be asked about. Each output has later layers of its own, so a class
/// can come at any time.
///
/// Only the first layer's rules are in terms of the inputs, so those are its [`rules`](Online::rules), and
/// [`Prediction::weights`] has their weights within their members.
///
/// ```
/// use fcm_efs::learners::{Meefis, Safl};
/// use fcm_efs::{Method, Online};
///
/// let ensemble = Method::new(Meefis::of(Method::new(Safl::default())));
/// let mut model = ensemble.regressor(4, 1)?;
/// model.learn(&[0.5, 1.0, 0.0, 2.0], &[1.0])?;
/// assert_eq!(model.rule_count(), 4);
/// # Ok::<(), fcm_efs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Meefis {
    /// What each member is. It must predict numbers; classes are learned as 0 and 1.
    pub member: Method,
    /// The share of the inputs that a member of the first layer sees, from 0.25 to 1.
    pub input_share: f64,
}

/// What [`Meefis`] learns. Its members' type is known only to that, so [`OnlineMethod::load`] reads it.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct MeefisModel {
    layers: Layers<AnyLearner>,
    #[serde(skip)]
    work: Scratch<Prediction>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Layers<L> {
    inputs: usize,
    first: Vec<L>,
    /// For each output, the second layer and then the last member.
    later: Vec<Vec<L>>,
    /// The same for an output that is still to come.
    blank: Vec<L>,
}

impl Meefis {
    /// The members of the first layer.
    pub const WIDTH: usize = 4;

    /// With each member of the first layer seeing half of the inputs, as in the paper.
    pub fn of(member: Method) -> Self {
        Self { member, input_share: 0.5 }
    }
}

impl OnlineMethod for Meefis {
    type Learner = MeefisModel;

    fn depends_on_order(&self) -> bool {
        true
    }

    fn start(&self, inputs: usize, outputs: usize) -> Result<MeefisModel> {
        Dimensions::new(inputs, outputs).check()?;
        require((0.25..=1.0).contains(&self.input_share), "input_share must be from 0.25 to 1")?;
        require(!self.member.needs_classes(), "a member must be able to predict numbers")?;
        let seen = (self.input_share * inputs as f64).ceil() as usize;
        let mut blank = vec![self.member.start(WIDTH - 1, 1)?; WIDTH];
        blank.push(self.member.start(WIDTH, 1)?);
        let first = vec![self.member.start(seen, outputs)?; WIDTH];
        let layers = Layers { inputs, first, later: vec![blank.clone(); outputs], blank };
        Ok(MeefisModel { layers, work: Scratch::default() })
    }

    fn load(&self, saved: &RawValue) -> serde_json::Result<MeefisModel> {
        let Layers { inputs, first, later, blank } = serde_json::from_str(saved.get())?;
        let load = |members: Vec<&RawValue>| -> serde_json::Result<Vec<_>> {
            members.into_iter().map(|member| self.member.load_learner(member)).collect()
        };
        let later = later.into_iter().map(load).collect::<serde_json::Result<_>>()?;
        let layers = Layers { inputs, first: load(first)?, later, blank: load(blank)? };
        Ok(MeefisModel { layers, work: Scratch::default() })
    }
}

impl<'de> Deserialize<'de> for MeefisModel {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("an ensemble's members can only be read by its settings"))
    }
}

impl Layers<AnyLearner> {
    /// The inputs that a member of the first layer sees. Each begins a quarter of the way further on.
    fn seen_by(&self, member: usize) -> impl Iterator<Item = usize> + use<> {
        let (inputs, count) = (self.inputs, self.first[member].dimensions().inputs);
        (0..count).map(move |at| (member * inputs / WIDTH + at) % inputs)
    }

    /// Sets `said` to the first layer's values, member by member. `each` hears of each one's prediction.
    fn ask_first(
        &self,
        inputs: &[f64],
        work: &mut Prediction,
        said: &mut Vec<f64>,
        mut each: impl FnMut(&Prediction),
    ) {
        let mut seen = std::mem::take(&mut work.scaled);
        said.clear();
        for (at, member) in self.first.iter().enumerate() {
            seen.clear();
            seen.extend(self.seen_by(at).map(|input| inputs[input]));
            ask(member, &seen, work);
            said.extend(&work.values);
            each(work);
        }
        work.scaled = seen;
    }

    fn members(&self) -> impl Iterator<Item = &AnyLearner> {
        self.first.iter().chain(self.later.iter().flatten())
    }
}

impl Online for MeefisModel {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.layers.inputs, self.layers.later.len())
    }

    fn is_consistent(&self) -> bool {
        let Layers { inputs, first, later, blank } = &self.layers;
        let first_fits = |member: &AnyLearner| {
            let Dimensions { inputs: seen, outputs } = member.dimensions();
            (1..=*inputs).contains(&seen) && outputs == later.len()
        };
        let later_fit = |members: &Vec<AnyLearner>| {
            let wanted = (0..=WIDTH).map(|at| Dimensions::new(WIDTH - usize::from(at < WIDTH), 1));
            members.iter().map(Online::dimensions).eq(wanted)
        };
        self.dimensions().check().is_ok()
            && first.len() == WIDTH
            && first.iter().all(first_fits)
            && later.iter().chain([blank]).all(later_fit)
            && self.layers.members().chain(blank).all(Online::is_consistent)
    }

    /// Takes both steps of every member, since each must be asked before it takes either.
    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let (layers, Prediction { scratch: said, scaled: seen, member: work, .. }) =
            (&mut self.layers, &mut self.work.0);
        let work = work.get_or_insert_default();
        layers.ask_first(inputs, work, said, |_| {});
        for (output, members) in layers.later.iter_mut().enumerate() {
            let (first, target) = (of_output(said, output), &targets[output..=output]);
            let second = ask_second(members, first, work);
            for (at, member) in members[..WIDTH].iter_mut().enumerate() {
                teach(member, &without(first, at), target);
            }
            teach(&mut members[WIDTH], &second, target);
        }
        for at in 0..WIDTH {
            seen.clear();
            seen.extend(layers.seen_by(at).map(|input| inputs[input]));
            teach(&mut layers.first[at], seen, targets);
        }
    }

    fn adapt(&mut self, _: &[f64], _: &[f64]) {}

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        let Prediction { values, weights, scratch: said, member: work, .. } = prediction;
        let work = work.get_or_insert_default();
        self.layers.ask_first(inputs, work, said, |member| weights.extend(&member.weights));
        for (output, (value, members)) in values.iter_mut().zip(&self.layers.later).enumerate() {
            let second = ask_second(members, of_output(said, output), work);
            ask(&members[WIDTH], &second, work);
            *value += work.values[0];
        }
    }

    fn rule_count(&self) -> usize {
        self.layers.first.iter().map(Online::rule_count).sum()
    }

    fn rules(&self) -> RuleBase {
        let each = self.layers.first.iter().enumerate();
        let parts = each.map(|(at, member)| (member.rules(), self.layers.seen_by(at).collect()));
        rules::side_by_side(self.dimensions(), parts.collect())
    }

    fn add_output(&mut self) {
        self.layers.first.iter_mut().for_each(Online::add_output);
        self.layers.later.push(self.layers.blank.clone());
    }

    fn forget_rows(&mut self) {
        let Layers { first, later, .. } = &mut self.layers;
        first.iter_mut().chain(later.iter_mut().flatten()).for_each(Online::forget_rows);
    }

    fn holds_rows(&self) -> bool {
        self.layers.members().any(Online::holds_rows)
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        // One member may refuse after others have changed.
        let (mut layers, mut is_done) = (self.layers.clone(), true);
        for (at, member) in layers.first.iter_mut().enumerate() {
            let inputs: Vec<_> =
                self.layers.seen_by(at).map(|input| change.inputs[input]).collect();
            is_done &= member.rescale(Rescaling { inputs: &inputs, ..change });
        }
        for (members, &units) in layers.later.iter_mut().zip(change.outputs) {
            for member in members {
                let inputs = &[units; WIDTH][..member.dimensions().inputs];
                is_done &= member.rescale(Rescaling { inputs, outputs: &[units] });
            }
        }
        if is_done {
            self.layers = layers;
        }
        is_done
    }
}

/// A member without an answer says 0, which is the mean of standardised targets.
fn ask(member: &AnyLearner, inputs: &[f64], prediction: &mut Prediction) {
    prediction.reset(member.dimensions().outputs);
    member.infer(inputs, prediction);
    for value in &mut prediction.values {
        *value = if value.is_nan() { 0.0 } else { value.clamp(-MOST_FED, MOST_FED) };
    }
}

fn ask_second(members: &[AnyLearner], first: [f64; WIDTH], work: &mut Prediction) -> [f64; WIDTH] {
    std::array::from_fn(|at| {
        ask(&members[at], &without(first, at), work);
        work.values[0]
    })
}

fn teach(member: &mut AnyLearner, inputs: &[f64], targets: &[f64]) {
    member.evolve(inputs, targets);
    member.adapt(inputs, targets);
}

/// What each member of the first layer said of one output.
fn of_output(said: &[f64], output: usize) -> [f64; WIDTH] {
    std::array::from_fn(|member| said[member * (said.len() / WIDTH) + output])
}

fn without(values: [f64; WIDTH], left_out: usize) -> [f64; WIDTH - 1] {
    std::array::from_fn(|at| values[at + usize::from(at >= left_out)])
}
