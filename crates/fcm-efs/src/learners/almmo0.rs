use fcm_data::argmax;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prototypes::{rule, vote};
use crate::inference::{Premise, RuleBase};
use crate::method::check_start;
use crate::vector::{Cloud, Scratch, dot, least};
use crate::{Dimensions, Online, OnlineMethod, Prediction, Result};

/// `1 - cos 30°`.
const FIRST_RADIUS: f64 = 0.133_974_596_215_561_3;

/// ALMMo-0 (Angelov and Gu, 2017): each class keeps prototypes of its inputs' directions.
///
/// It cannot tell (1, 1) from (5, 5). A vector of zeros has no direction, and stays at the origin. A class's
/// second sample is an exact tie for novelty, and is judged by its distance alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Almmo0 {
    /// The most rules. At the cap a sample joins its class's nearest prototype, but a new class gets one.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
}

/// What [`Almmo0`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Almmo0Model {
    max_rules: usize,
    inputs: usize,
    classes: Vec<Class>,
    #[serde(skip)]
    direction: Scratch<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    all: Cloud,
    prototypes: Vec<Direction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Direction {
    cloud: Cloud,
    /// Half a squared distance.
    radius: f64,
    /// Its samples' mean length, by which the rule is shown among the data.
    length: f64,
}

impl Default for Almmo0 {
    fn default() -> Self {
        Self { max_rules: 5000 }
    }
}

impl OnlineMethod for Almmo0 {
    type Learner = Almmo0Model;

    fn needs_classes(&self) -> bool {
        true
    }

    fn start(&self, inputs: usize, classes: usize) -> Result<Almmo0Model> {
        check_start(self, inputs, classes)?;
        let mut model = Almmo0Model {
            max_rules: self.max_rules,
            inputs,
            classes: Vec::new(),
            direction: Scratch::default(),
        };
        (0..classes).for_each(|_| model.add_output());
        Ok(model)
    }
}

impl Almmo0Model {
    fn prototypes(&self) -> impl Iterator<Item = (usize, &Direction)> + Clone {
        self.classes.iter().enumerate().flat_map(|(class, members)| {
            members.prototypes.iter().map(move |prototype| (class, prototype))
        })
    }
}

impl Online for Almmo0Model {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.inputs, self.classes.len())
    }

    fn is_consistent(&self) -> bool {
        let mut clouds = self
            .prototypes()
            .map(|(_, prototype)| &prototype.cloud)
            .chain(self.classes.iter().map(|class| &class.all));
        clouds.all(|cloud| cloud.centre.len() == self.inputs)
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let has_room = self.rule_count() < self.max_rules;
        let (length, point) = (direct(inputs, &mut self.direction.0), &self.direction.0);
        let Some(Class { all, prototypes }) = self.classes.get_mut(argmax(targets)) else { return };
        all.add(point);
        let (nearest, distance) =
            least(prototypes.iter().map(|prototype| prototype.cloud.distance(point)));
        let is_novel = all.count > 2.0
            && all.is_extreme(point, prototypes.iter().map(|prototype| &prototype.cloud));
        match prototypes.get_mut(nearest).filter(|prototype| {
            !has_room || !(is_novel || distance / 2.0 > prototype.radius.max(1e-24))
        }) {
            Some(prototype) => {
                prototype.cloud.add(point);
                prototype.radius = prototype.radius / 2.0
                    + (1.0 - dot(&prototype.cloud.centre, &prototype.cloud.centre)) / 4.0;
                prototype.length += (length - prototype.length) / prototype.cloud.count;
            }
            None => {
                prototypes.push(Direction { cloud: Cloud::at(point), radius: FIRST_RADIUS, length })
            }
        }
    }

    fn adapt(&mut self, _: &[f64], _: &[f64]) {}

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        let mut point = std::mem::take(&mut prediction.scratch);
        direct(inputs, &mut point);
        vote(
            self.prototypes().map(|(class, prototype)| (class, prototype.cloud.distance(&point))),
            prediction,
        );
        prediction.scratch = point;
    }

    fn rule_count(&self) -> usize {
        self.classes.iter().map(|class| class.prototypes.len()).sum()
    }

    fn rules(&self) -> RuleBase {
        let each = self.prototypes().map(|(class, Direction { cloud, radius, length })| {
            let centre: Vec<_> = cloud.centre.iter().map(|axis| axis * length).collect();
            rule(
                Premise::near(&centre, std::iter::repeat(length * (2.0 * radius).sqrt())),
                class,
                cloud.count,
            )
        });
        RuleBase::numbered(self.dimensions(), each.collect())
    }

    fn add_output(&mut self) {
        self.classes.push(Class { all: Cloud::empty(self.inputs), prototypes: Vec::new() });
    }
}

/// Scales the inputs to a length of 1, and returns the length that they had.
fn direct(inputs: &[f64], direction: &mut Vec<f64>) -> f64 {
    let length = dot(inputs, inputs).sqrt();
    direction.clear();
    direction.extend(inputs.iter().map(|input| if length > 0.0 { input / length } else { 0.0 }));
    length
}
