//! A prototype classifier that also learns from rows without a label.

use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::{Random, Samples, Scaler, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prototypes::{mean_of_least, over_pairs, rule, standardiser};
use crate::inference::RuleBase;
use crate::vector::{Cloud, least, squared_distance};
use crate::{Affine, Dimensions, Rescaling, Result};

/// S³OFIS (Gu, 2022): SOFIS's prototypes, learned chunk by chunk, first from the labelled rows and then from the
/// [unlabelled](Dataset::unlabelled) ones that it is sure of.
///
/// A class's threshold T is SOFIS's, averaged over the chunks by their size. Within a chunk, a row whose squared
/// distance from all of its class's centres is above T starts one, and any other joins the nearest. A centre becomes a
/// prototype if it is at least T from its class's, or within 2T of another class's, by that class's T; otherwise it joins
/// the nearest. An unlabelled row is learned, with the class of its nearest prototype, if more than half of its C
/// nearest share a class, where C is the number of classes. Features are standardised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct S3ofis {
    /// A higher one gives more prototypes.
    #[schemars(range(min = 1, max = 50))]
    pub granularity: usize,
    /// The rows that are learned at a time. Each chunk of unlabelled ones is judged by all earlier chunks.
    #[schemars(range(min = 2, max = 20_000))]
    pub chunk: usize,
    /// The most rules. Each class has an equal share of them, and at least one.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// Seeds the order of the rows.
    pub seed: u64,
}

/// What [`S3ofis`] learns. A class's score is `1 / (1 + d²)`, with `d²` the mean squared distance per feature from
/// its nearest prototype.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct S3ofisModel {
    scaler: Scaler,
    classes: Vec<Class>,
    pseudo_labelled: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    all: Cloud,
    /// A squared distance, and the number of rows that it was measured on.
    threshold: f64,
    measured: f64,
    prototypes: Vec<Cloud>,
}

impl Default for S3ofis {
    fn default() -> Self {
        Self { granularity: 10, chunk: 1000, max_rules: 5000, seed: 0 }
    }
}

impl Estimator for S3ofis {
    type Model = S3ofisModel;

    fn fit(&self, data: &Dataset) -> Result<S3ofisModel> {
        self.fit_watched(data, unwatched())
    }

    fn intake(&self) -> Intake {
        // Rounding settles whether the nearest pair, which is often the threshold itself, is within it.
        Intake { takes_unlabelled: true, depends_on_order: true, ..Intake::default() }
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<S3ofisModel> {
        params::check(self)?;
        let (labels, width) = (data.labels_for("s3ofis")?, data.features().width());
        let unlabelled = data.unlabelled().map_or(&[][..], Samples::values);
        let all = Samples::new(width, [data.features().values(), unlabelled].concat())?;
        let scaler = standardiser(&all);
        let all = scaler.scaled(&all);
        let class =
            Class { all: Cloud::empty(width), threshold: 0.0, measured: 0.0, prototypes: vec![] };
        let classes = vec![class; data.output_names().len()];
        let mut model = S3ofisModel { scaler, classes, pseudo_labelled: 0 };

        let (mut random, mut done) = (Random::new(self.seed), 0);
        for part in [0..labels.len(), labels.len()..all.len()] {
            let order: Vec<_> =
                random.permutation(part.len()).into_iter().map(|at| part.start + at).collect();
            for chunk in order.chunks(self.chunk) {
                report(watch, done as f64 / all.len() as f64)?;
                let labelled = |&row: &usize| {
                    let class = labels.get(row).copied();
                    Some((all.row(row), class.or_else(|| model.sure_class(all.row(row)))?))
                };
                let rows: Vec<_> = chunk.par_iter().filter_map(labelled).collect();
                model.pseudo_labelled += if part.start > 0 { rows.len() } else { 0 };
                model.learn_chunk(&rows, self);
                done += chunk.len();
            }
        }
        Ok(model)
    }
}

impl S3ofisModel {
    /// How many unlabelled rows it was sure of, and learned.
    pub fn pseudo_labelled(&self) -> usize {
        self.pseudo_labelled
    }

    /// A rule for each prototype, in the features' own units. The widths only outline its rows.
    pub fn rules(&self) -> RuleBase {
        let each = self.classes.iter().enumerate().flat_map(|(at, class)| {
            class
                .prototypes
                .iter()
                .map(move |cloud| rule(cloud.outline(&class.all), at, cloud.count))
        });
        let unscaling = |&[image, gain]: &[f64; 2]| Affine { origin: 0.0, gain, image };
        let inputs: Vec<_> = self.scaler.columns().iter().map(unscaling).collect();
        RuleBase::numbered(Dimensions::new(inputs.len(), self.classes.len()), each.collect())
            .rescaled(Rescaling { inputs: &inputs, outputs: &[] })
    }

    fn sure_class(&self, point: &[f64]) -> Option<usize> {
        let count = self.classes.len();
        let mut nearest: Vec<(f64, usize)> = Vec::with_capacity(count + 1);
        for (at, class) in self.classes.iter().enumerate() {
            for distance in class.prototypes.iter().map(|cloud| cloud.distance(point)) {
                let place = nearest.partition_point(|&(other, _)| other <= distance);
                if place < count {
                    nearest.insert(place, (distance, at));
                    nearest.truncate(count);
                }
            }
        }
        let mut votes = vec![0; count];
        nearest.iter().for_each(|&(_, class)| votes[class] += 1);
        nearest.first().map(|&(_, class)| class).filter(|_| votes.iter().any(|&n| 2 * n > count))
    }

    fn learn_chunk(&mut self, rows: &[(&[f64], usize)], settings: &S3ofis) {
        let mut by_class = vec![Vec::new(); self.classes.len()];
        rows.iter().for_each(|&(point, class)| by_class[class].push(point));
        let centres: Vec<_> = (self.classes.par_iter_mut().zip(&by_class))
            .map(|(class, points)| class.cluster(points, settings.granularity))
            .collect();
        // All are judged by the earlier chunks' prototypes, so that the classes' order does not matter.
        let is_needed = |(class, centres): (usize, &Vec<Cloud>)| -> Vec<bool> {
            centres.par_iter().map(|cloud| self.needs(class, &cloud.centre)).collect()
        };
        let needed: Vec<_> = centres.iter().enumerate().map(is_needed).collect();
        let share = (settings.max_rules / self.classes.len()).max(1);
        for ((class, centres), needed) in self.classes.iter_mut().zip(centres).zip(needed) {
            for (cloud, is_needed) in centres.into_iter().zip(needed) {
                if is_needed && class.prototypes.len() < share {
                    class.prototypes.push(cloud);
                } else {
                    let (nearest, _) = nearest(&class.prototypes, &cloud.centre);
                    class.prototypes[nearest].pool(&cloud);
                }
            }
        }
    }

    /// Whether a centre is new to its class, or lies at the border with another.
    fn needs(&self, class: usize, centre: &[f64]) -> bool {
        self.classes.iter().enumerate().any(|(at, Class { prototypes, threshold, .. })| {
            let (_, distance) = nearest(prototypes, centre);
            if at == class { distance >= *threshold } else { distance <= 2.0 * threshold }
        })
    }
}

impl Class {
    /// Brings the threshold up to date with a chunk's points, and gives their centres.
    fn cluster(&mut self, points: &[&[f64]], granularity: usize) -> Vec<Cloud> {
        let distances = over_pairs(points, |a, b| squared_distance(a, b));
        if let Some(threshold) = mean_of_least(granularity, distances) {
            self.measured += points.len() as f64;
            self.threshold += points.len() as f64 / self.measured * (threshold - self.threshold);
        }
        let mut centres: Vec<Cloud> = Vec::new();
        for point in points {
            self.all.add(point);
            match nearest(&centres, point) {
                (at, distance) if distance <= self.threshold => centres[at].add(point),
                _ => centres.push(Cloud::at(point)),
            }
        }
        centres
    }
}

impl Predictor for S3ofisModel {
    fn shape(&self) -> Option<Shape> {
        let features = self.scaler.width();
        let fits = |class: &Class| {
            !class.prototypes.is_empty()
                && class.prototypes.iter().all(|cloud| cloud.centre.len() == features)
        };
        (features > 0 && !self.classes.is_empty() && self.classes.iter().all(fits))
            .then_some(Shape { features, outputs: self.classes.len() })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let points = self.scaler.scaled(features);
        let mut scores = Samples::zeros(points.len(), self.classes.len());
        let rows = scores.values_mut().par_chunks_mut(self.classes.len());
        rows.enumerate().for_each(|(row, scores)| {
            for (score, class) in scores.iter_mut().zip(&self.classes) {
                let (_, distance) = nearest(&class.prototypes, points.row(row));
                *score = (1.0 + distance / points.width() as f64).recip();
            }
        });
        scores
    }

    fn holds_rows(&self) -> bool {
        true
    }
}

/// Its index and squared distance, which is infinite if there is none.
fn nearest(clouds: &[Cloud], point: &[f64]) -> (usize, f64) {
    least(clouds.iter().map(|cloud| cloud.distance(point)))
}
