use fcm_data::observer::Watch;
use fcm_data::{Samples, argmax};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prototypes::{mean_of_least, over_pairs, rule, vote};
use crate::inference::RuleBase;
use crate::method::{check_start, learn_rows};
use crate::vector::{Cloud, least, squared_distance};
use crate::{Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result};

/// A class that had fewer than three samples at the priming is primed once it has so many.
const LATE_PRIMING: f64 = 30.0;
/// The rows that prime it when all are at hand.
const PRIMING_ROWS: usize = 3000;

/// SOFIS (Gu and Angelov, 2018), with Euclidean distance: each class keeps prototypes at the peaks of its
/// density.
///
/// The first samples prime it offline, and until then each is its own prototype. After that, a sample that is
/// novel or far from its class's prototypes becomes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sofis {
    /// A higher one gives more prototypes.
    #[schemars(range(min = 1, max = 50))]
    pub granularity: usize,
    /// The samples that prime it; of a whole table, at least 3,000. The time grows with their square.
    #[schemars(range(max = 20_000))]
    pub priming: usize,
    /// The most rules. At the cap a sample joins its class's nearest prototype, but a new class gets one.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
}

/// What [`Sofis`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SofisModel {
    granularity: u8,
    /// The samples still to come before the priming.
    wait: usize,
    max_rules: usize,
    inputs: usize,
    classes: Vec<Class>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    all: Cloud,
    /// Once it is primed, the squared distance at which a sample is far, over the class's scatter.
    reach: Option<f64>,
    prototypes: Vec<Cloud>,
}

impl Default for Sofis {
    fn default() -> Self {
        Self { granularity: 6, priming: 300, max_rules: 5000 }
    }
}

impl OnlineMethod for Sofis {
    type Learner = SofisModel;

    fn needs_classes(&self) -> bool {
        true
    }

    fn start(&self, inputs: usize, classes: usize) -> Result<SofisModel> {
        let Self { granularity, priming, max_rules } = *self;
        check_start(self, inputs, classes)?;
        let wait = priming.min(max_rules);
        let mut model = SofisModel {
            granularity: granularity as u8,
            wait,
            max_rules,
            inputs,
            classes: Vec::new(),
        };
        (0..classes).for_each(|_| model.add_output());
        Ok(model)
    }

    fn fit_rows(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<SofisModel> {
        let settings = Self { priming: self.priming.max(PRIMING_ROWS).min(rows.len()), ..*self };
        let mut model = settings.start(inputs, rows.width().saturating_sub(inputs))?;
        learn_rows(&mut model, rows, watch).map(|()| model)
    }
}

impl SofisModel {
    pub(super) fn prototypes(&self) -> impl Iterator<Item = (usize, &Cloud)> + Clone {
        self.classes
            .iter()
            .enumerate()
            .flat_map(|(class, members)| members.prototypes.iter().map(move |cloud| (class, cloud)))
    }
}

impl Online for SofisModel {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.inputs, self.classes.len())
    }

    fn is_consistent(&self) -> bool {
        let mut clouds = self
            .prototypes()
            .map(|(_, cloud)| cloud)
            .chain(self.classes.iter().map(|class| &class.all));
        clouds.all(|cloud| cloud.centre.len() == self.inputs)
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let has_room = self.rule_count() < self.max_rules;
        let Some(Class { all, reach, prototypes }) = self.classes.get_mut(argmax(targets)) else {
            return;
        };
        all.add(inputs);
        let (nearest, distance) = least(prototypes.iter().map(|cloud| cloud.distance(inputs)));
        let is_new = reach.is_none_or(|reach| {
            distance > reach * all.scatter || all.is_extreme(inputs, prototypes.iter())
        });
        match prototypes.get_mut(nearest).filter(|_| !(is_new && has_room)) {
            Some(prototype) => prototype.add(inputs),
            None => prototypes.push(Cloud::at(inputs)),
        }
        let needed = [LATE_PRIMING, 3.0, f64::INFINITY][self.wait.min(2)];
        self.wait = self.wait.saturating_sub(1);
        let waiting = self
            .classes
            .iter_mut()
            .filter(|class| class.reach.is_none() && class.all.count >= needed);
        waiting.for_each(|class| class.prime(self.granularity));
    }

    fn adapt(&mut self, _: &[f64], _: &[f64]) {}

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        vote(self.prototypes().map(|(class, cloud)| (class, cloud.distance(inputs))), prediction);
    }

    fn rule_count(&self) -> usize {
        self.classes.iter().map(|class| class.prototypes.len()).sum()
    }

    fn rules(&self) -> RuleBase {
        let each = self.prototypes().map(|(class, cloud)| {
            rule(cloud.outline(&self.classes[class].all), class, cloud.count)
        });
        RuleBase::numbered(self.dimensions(), each.collect())
    }

    fn add_output(&mut self) {
        self.classes.push(Class {
            all: Cloud::empty(self.inputs),
            reach: None,
            prototypes: Vec::new(),
        });
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let clouds = self
            .classes
            .iter_mut()
            .flat_map(|class| class.prototypes.iter_mut().chain([&mut class.all]));
        clouds.for_each(|cloud| cloud.rescale(change.inputs));
        true
    }
}

impl Class {
    /// Replaces the samples by prototypes.
    fn prime(&mut self, granularity: u8) {
        let samples: Vec<_> =
            std::mem::take(&mut self.prototypes).into_iter().map(|cloud| cloud.centre).collect();
        let distances = over_pairs(&samples, |a, b| squared_distance(a, b));
        let threshold = mean_of_least(granularity.into(), distances).unwrap_or(f64::MAX);
        let cells = partition(&samples, &peaks(&samples, &self.all));
        let weight =
            |cell: &Cloud| cell.count / (1.0 + self.all.distance(&cell.centre) / self.all.scatter);
        let is_beaten = |cell: &Cloud| {
            cells.iter().any(|other| {
                cell.distance(&other.centre) <= threshold && weight(other) > weight(cell)
            })
        };
        let kept: Vec<_> =
            cells.iter().filter(|cell| !is_beaten(cell)).map(|cell| &cell.centre[..]).collect();
        self.prototypes = partition(&samples, &kept);
        self.reach = Some(if self.all.scatter > 0.0 { threshold / self.all.scatter } else { 1.0 });
    }
}

/// The samples that are denser than their neighbours, on a walk that always goes to the nearest one left.
fn peaks<'a>(samples: &'a [Vec<f64>], all: &Cloud) -> Vec<&'a [f64]> {
    let mut left: Vec<(&[f64], f64)> = Vec::new();
    for sample in samples {
        let density = (all.distance(sample) + all.scatter).max(1e-300).recip();
        match left.iter_mut().find(|(point, _)| point == sample) {
            Some((_, sum)) => *sum += density,
            None => left.push((sample, density)),
        }
    }
    let (mut chain, mut next) = (Vec::new(), least(left.iter().map(|(_, density)| -density)).0);
    while !left.is_empty() {
        let last = left.remove(next);
        next = least(left.iter().map(|(point, _)| squared_distance(point, last.0))).0;
        chain.push(last);
    }
    let is_peak = |&at: &usize| {
        at == 0
            || (chain[at].1 > chain[at - 1].1
                && chain.get(at + 1).is_none_or(|next| chain[at].1 > next.1))
    };
    (0..chain.len()).filter(is_peak).map(|at| chain[at].0).collect()
}

/// The samples that are nearest to each seed, where it has any.
fn partition(samples: &[Vec<f64>], seeds: &[&[f64]]) -> Vec<Cloud> {
    let mut cells: Vec<_> = seeds.iter().map(|seed| Cloud::empty(seed.len())).collect();
    for sample in samples {
        cells[least(seeds.iter().map(|seed| squared_distance(seed, sample))).0].add(sample);
    }
    cells.retain(|cell| cell.count > 0.0);
    cells
}
