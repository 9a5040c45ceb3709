//! Boosting of prototype classifiers by their confidence.

use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, step, unwatched};
use fcm_data::{Random, Samples, Scaler, argmax, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Sofis;
use super::prototypes::standardiser;
use crate::vector::{dot, least, normalise, squared_distance};
use crate::{OnlineMethod, Result};

/// FWAdaBoost (Gu and Angelov, 2021): [`Sofis`] classifiers, boosted by how sure each is of each row.
///
/// The first learns all rows, and each later one the distinct rows of a weighted resample. A member scores a class by
/// `exp(-d²)` to its nearest prototype. With weighted error ε and C classes, its weight is
/// `α = ln((1 - ε) / ε) + ln(C - 1)`, and it is left out unless that is finite and above 0. Each row's weight is then
/// multiplied by `exp(-α m / 2)`, where `m` is the score of its class less the best other. A member gives its class
/// α times the lead of its best score over its second, and each other class `-1 / (C - 1)` of that.
///
/// Rows have unit length, as in the paper. They are first standardised and given one more, constant coordinate, so
/// that two rows in one direction from the mean stay apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FwAdaBoost {
    /// How many classifiers are trained.
    #[schemars(range(min = 1, max = 1000))]
    pub members: usize,
    /// A higher one gives each more prototypes.
    #[schemars(range(min = 1, max = 50))]
    pub granularity: usize,
    /// The most rules of each. Beyond that, only a class that has none gets one.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// Seeds the resamples.
    pub seed: u64,
}

/// What [`FwAdaBoost`] learns. Its scores are the members' votes over the sum of their weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FwAdaBoostModel {
    scaler: Scaler,
    members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    weight: f64,
    /// For each class, its prototypes one after another. A resample may have missed a class.
    prototypes: Vec<Vec<f64>>,
}

impl Default for FwAdaBoost {
    fn default() -> Self {
        Self { members: 20, granularity: 12, max_rules: 2000, seed: 0 }
    }
}

impl Estimator for FwAdaBoost {
    type Model = FwAdaBoostModel;

    fn fit(&self, data: &Dataset) -> Result<FwAdaBoostModel> {
        self.fit_watched(data, unwatched())
    }

    fn intake(&self) -> Intake {
        // Rounding settles whether the nearest pair, which is often the threshold itself, is within it.
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<FwAdaBoostModel> {
        params::check(self)?;
        let (labels, scaler) = (data.labels_for("fwadaboost")?, standardiser(data.features()));
        let points = directions(&scaler, data.features());
        let (mut random, mut weights) =
            (Random::new(self.seed), vec![(labels.len() as f64).recip(); labels.len()]);
        let (mut members, mut first) = (Vec::new(), None);
        for round in 0..self.members {
            let mut rows = random.permutation(labels.len());
            if round > 0 {
                let is_drawn = resample(&weights, &mut random);
                rows.retain(|&row| is_drawn[row]);
            }
            let mut member =
                self.train(&points, data, &rows, &mut step(watch, round, self.members))?;
            let scores = by_rows(&points, data.output_names().len(), |point, scores| {
                member.score(point, scores);
            });
            first.get_or_insert_with(|| member.clone());
            if let Some(weight) = reweigh(&mut weights, &scores, labels) {
                member.weight = weight;
                members.push(member);
            }
        }
        // On easy rows no member errs, and all would be left out.
        members.extend(first.filter(|_| members.is_empty()));
        Ok(FwAdaBoostModel { scaler, members })
    }
}

impl FwAdaBoost {
    fn train(
        &self,
        points: &Samples,
        data: &Dataset,
        rows: &[usize],
        watch: Watch<'_>,
    ) -> Result<Member> {
        let (Self { granularity, max_rules, .. }, width) = (*self, points.width());
        let classes = data.output_names().len();
        let table =
            Samples::from_fn(rows.len(), width + classes, |row, at| match at.checked_sub(width) {
                None => points.row(rows[row])[at],
                Some(class) => data.output(rows[row], class),
            });
        let sofis = Sofis { granularity, max_rules, ..Sofis::default() };
        let mut prototypes = vec![Vec::new(); classes];
        for (class, cloud) in sofis.fit_rows(&table, width, watch)?.prototypes() {
            prototypes[class].extend(&cloud.centre);
        }
        Ok(Member { weight: 1.0, prototypes })
    }
}

impl FwAdaBoostModel {
    /// The weight α of each member that was kept.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = f64> {
        self.members.iter().map(|member| member.weight)
    }

    fn classes(&self) -> usize {
        self.members.first().map_or(0, |member| member.prototypes.len())
    }
}

impl Member {
    fn score(&self, point: &[f64], scores: &mut [f64]) {
        for (score, prototypes) in scores.iter_mut().zip(&self.prototypes) {
            let each = prototypes.chunks_exact(point.len());
            *score = (-least(each.map(|centre| squared_distance(centre, point))).1).exp();
        }
    }
}

impl Predictor for FwAdaBoostModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.classes());
        let fits = |Member { weight, prototypes }: &Member| {
            *weight > 0.0
                && prototypes.len() == outputs
                && prototypes.iter().all(|values| values.len() % (features + 1) == 0)
        };
        (features > 0 && outputs > 1 && self.members.iter().all(fits))
            .then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let (classes, total) = (self.classes(), self.weights().sum::<f64>());
        by_rows(&directions(&self.scaler, features), classes, |point, votes| {
            let mut scores = vec![0.0; classes];
            for member in &self.members {
                member.score(point, &mut scores);
                add_vote(votes, &scores, member.weight / total);
            }
        })
    }

    fn holds_rows(&self) -> bool {
        true
    }
}

/// The constant coordinate is as long as a usual standardised row.
fn directions(scaler: &Scaler, features: &Samples) -> Samples {
    let width = scaler.width();
    let mut points = Samples::from_fn(features.len(), width + 1, |row, at| match at < width {
        true => scaler.scale(at, features.row(row)[at]),
        false => (width as f64).sqrt(),
    });
    for point in points.rows_mut() {
        let length = dot(point, point).sqrt();
        point.iter_mut().for_each(|value| *value /= length);
    }
    points
}

fn by_rows(points: &Samples, width: usize, fill: impl Fn(&[f64], &mut [f64]) + Sync) -> Samples {
    let mut all = Samples::zeros(points.len(), width);
    let rows = all.values_mut().par_chunks_mut(width).enumerate();
    rows.for_each(|(row, values)| fill(points.row(row), values));
    all
}

/// Whether each row comes up in as many weighted draws as there are rows.
fn resample(weights: &[f64], random: &mut Random) -> Vec<bool> {
    let running = |sum: &mut f64, weight: &f64| {
        *sum += weight;
        Some(*sum)
    };
    let ends: Vec<_> = weights.iter().scan(0.0, running).collect();
    let mut is_drawn = vec![false; weights.len()];
    for _ in weights {
        let draw = random.uniform();
        is_drawn[ends.partition_point(|&end| end <= draw).min(weights.len() - 1)] = true;
    }
    is_drawn
}

/// Gives α for a member with these scores, and moves weight to the rows that it is wrong or unsure of.
fn reweigh(weights: &mut [f64], scores: &Samples, labels: &[usize]) -> Option<f64> {
    let rows = || scores.rows().zip(labels);
    let wrong = rows().zip(&*weights).filter(|((scores, label), _)| argmax(scores) != **label);
    let error: f64 = wrong.map(|(_, weight)| weight).sum();
    let alpha = ((1.0 - error) / error).ln() + (scores.width() as f64 - 1.0).ln();
    if !(alpha > 0.0 && alpha.is_finite()) {
        return None;
    }
    for (weight, (scores, &label)) in weights.iter_mut().zip(rows()) {
        *weight *= (-0.5 * alpha * lead(scores, label)).exp();
    }
    normalise(weights);
    Some(alpha)
}

fn add_vote(votes: &mut [f64], scores: &[f64], weight: f64) {
    let best = argmax(scores);
    let (vote, others) = (weight * lead(scores, best), scores.len() as f64 - 1.0);
    for (class, sum) in votes.iter_mut().enumerate() {
        *sum += if class == best { vote } else { -vote / others };
    }
}

/// A class's score less the best other.
fn lead(scores: &[f64], class: usize) -> f64 {
    let others = scores.iter().enumerate().filter(|&(other, _)| other != class);
    scores[class] - others.map(|(_, &score)| score).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_gains_weight_as_its_lead_falls_even_if_it_is_right() {
        let scores = [[0.9, 0.1, 0.0], [0.5, 0.4, 0.1], [0.2, 0.8, 0.6], [0.7, 0.1, 0.3]];
        let (scores, mut weights) = (Samples::from_rows(&scores).unwrap(), [0.25; 4]);
        // One of four is wrong, so α is ln 3 + ln 2.
        let alpha = reweigh(&mut weights, &scores, &[0, 0, 1, 2]).unwrap();
        assert!((alpha - 6_f64.ln()).abs() < 1e-12);
        let factors = [0.8, 0.1, 0.2, -0.4].map(|lead: f64| 6_f64.powf(-lead / 2.0));
        for (weight, factor) in weights.iter().zip(factors) {
            assert!((weight - factor / factors.iter().sum::<f64>()).abs() < 1e-12);
        }
        // A member that is never wrong, or worse than chance, changes nothing.
        let before = weights;
        for labels in [[0, 0, 1, 0], [1, 1, 0, 1]] {
            assert_eq!((reweigh(&mut weights, &scores, &labels), weights), (None, before));
        }
    }

    #[test]
    fn one_sure_member_outvotes_two_unsure_ones() {
        let mut votes = [0.0; 3];
        for scores in [[0.5, 0.375, 0.0], [0.5, 0.375, 0.25], [0.25, 1.0, 0.0]] {
            add_vote(&mut votes, &scores, 2.0);
        }
        assert_eq!(votes, [-0.25, 1.25, -1.0]);
    }
}
