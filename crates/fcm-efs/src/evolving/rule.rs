use serde::{Deserialize, Serialize};

use super::projection::Compression;
use super::region::Region;
use crate::learners::selection::Selection;
use crate::vector::{approach, dot};
use crate::{Affine, Rescaling, Rls};

/// The wins over which a rule's arousal is judged, and the share of them that may lie outside it by chance.
const WINDOW: u32 = 20;
pub(super) const SIGNIFICANCE: f64 = 0.05;
/// The usual squared error counts as at least this where something is divided by it.
pub(super) const LEAST_USUAL: f64 = 1e-6;

/// One rule of an evolving system, with what is known of its life. Samples are numbered from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalRule {
    pub(super) region: Region,
    /// The targets that go with the centre.
    pub(super) targets: Vec<f64>,
    /// Before any projection, the inputs that made it. Otherwise empty.
    pub(super) origin: Vec<f64>,
    pub(super) radius: f64,
    pub(super) support: f64,
    pub(super) born: f64,
    pub(super) mean_win: f64,
    pub(super) firing: f64,
    pub(super) error: f64,
    pub(super) importance: f64,
    /// Sums of its shares, and of its shares times its values' size, in which older samples fade.
    #[serde(default)]
    pub(super) activity: f64,
    #[serde(default)]
    pub(super) influence: f64,
    /// Its share of the last sample that was learned.
    #[serde(default)]
    pub(super) last_share: f64,
    /// A fading sum of its share times each rule's, if the system tracks that. It may lack the newest rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) cofiring: Vec<f64>,
    /// A bit for each of its last wins that lay outside it.
    pub(super) violations: u32,
    pub(super) consequents: Rls,
    /// If it has one, this learns, and the consequents are what it amounts to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) compression: Option<Compression>,
    pub(super) filter: Option<Rls>,
    pub(super) selection: Option<Selection>,
    /// Its place in the global RLS, unless it is new to it.
    pub(super) slot: Option<usize>,
}

impl LocalRule {
    /// Its centre among the inputs.
    pub fn centre(&self) -> &[f64] {
        &self.region.centre
    }

    /// The targets that go with its centre.
    pub fn targets(&self) -> &[f64] {
        &self.targets
    }

    /// The square of its width along each input.
    pub fn variances(&self) -> &[f64] {
        &self.region.variances
    }

    /// The square of a point's distance from its centre, in widths.
    pub fn mahalanobis(&self, point: &[f64]) -> f64 {
        self.region.mahalanobis(point)
    }

    /// The logarithm of the product of its widths.
    pub fn log_volume(&self) -> f64 {
        self.region.log_volume()
    }

    /// The radius of its ball, under [`Movement::Enclosing`](super::Movement::Enclosing).
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// How many samples it has won.
    pub fn support(&self) -> f64 {
        self.support
    }

    /// The sample that made it.
    pub fn born(&self) -> f64 {
        self.born
    }

    /// The mean number of the samples that it has won.
    pub fn mean_win(&self) -> f64 {
        self.mean_win
    }

    /// The sum of its shares of the firing.
    pub fn firing(&self) -> f64 {
        self.firing
    }

    /// The mean of the system's squared error, weighted by those shares.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The sum of how much greater the squared error would have been without it.
    pub fn importance(&self) -> f64 {
        self.importance
    }

    /// The chance of no more violations than it had in its last 20 wins, if each had a chance of 5%.
    pub fn arousal(&self) -> f64 {
        let next = |chance: &mut f64, count: u32| {
            let later = *chance * f64::from(WINDOW - count) / f64::from(count + 1) * SIGNIFICANCE
                / (1.0 - SIGNIFICANCE);
            Some(std::mem::replace(chance, later))
        };
        (0..=self.violations.count_ones().min(WINDOW))
            .scan((1.0 - SIGNIFICANCE).powi(WINDOW as i32), next)
            .sum()
    }

    /// Its consequents: for each output, the intercept and any slopes.
    pub fn consequents(&self) -> &Rls {
        &self.consequents
    }

    /// Its value of each output.
    pub fn values(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.consequents.coefficients().map(move |row| row[0] + dot(&row[1..], inputs))
    }

    /// The distance of a sample from its hyperplanes, at right angles.
    pub fn gap(&self, inputs: &[f64], targets: impl IntoIterator<Item = f64>) -> f64 {
        let each = self.values(inputs).zip(targets).zip(self.consequents.coefficients());
        each.map(|((value, target), all)| {
            (value - target).powi(2) / (1.0 + dot(&all[1..], &all[1..]))
        })
        .sum::<f64>()
        .sqrt()
    }

    pub(super) fn note_violation(&mut self, is_outside: bool) {
        self.violations = (self.violations << 1 | u32::from(is_outside)) & ((1 << WINDOW) - 1);
    }

    /// The logarithm of its support times its firing over its volume.
    pub(super) fn log_posterior(&self, log_firing: f64) -> f64 {
        self.support.ln() + log_firing - self.log_volume()
    }

    /// Its own squared error, over the usual one.
    pub(super) fn surprise(&self, [inputs, targets]: [&[f64]; 2], usual: f64) -> f64 {
        let squares =
            self.values(inputs).zip(targets).map(|(value, target)| (target - value).powi(2));
        squares.sum::<f64>() / usual.max(LEAST_USUAL)
    }

    pub(super) fn misfit(&self, sample: [&[f64]; 2], usual: f64) -> f64 {
        self.surprise(sample, usual) + self.mahalanobis(sample[0])
    }

    /// The system's squared error if this rule with this share were absent, and the size of its values.
    #[inline]
    pub(super) fn absence(
        &self,
        [inputs, targets]: [&[f64]; 2],
        residuals: &[f64],
        share: f64,
    ) -> (f64, f64) {
        // A rule that fires alone is worth as much as its values.
        let (has_company, mut square, mut size) = (share < 1.0 - 1e-9, 0.0, 0.0);
        for ((value, target), residual) in self.values(inputs).zip(targets).zip(residuals) {
            square += match has_company {
                true => (target - (target - residual - share * value) / (1.0 - share)).powi(2),
                false => target * target,
            };
            size += value.abs();
        }
        (square, size)
    }

    /// Each counts by its support.
    pub(super) fn merge(&mut self, other: &Self) {
        let share = other.support / (self.support + other.support);
        self.region.merge(&other.region, share);
        approach(&mut self.targets, &other.targets, share);
        for (row, other) in
            self.consequents.coefficients_mut().zip(other.consequents.coefficients())
        {
            approach(row, other, share);
        }
        (self.activity, self.influence) =
            (self.activity + other.activity, self.influence + other.influence);
        self.mean_win += share * (other.mean_win - self.mean_win);
        self.error += share * (other.error - self.error);
        (self.support, self.firing, self.importance) = (
            self.support + other.support,
            self.firing + other.firing,
            self.importance + other.importance,
        );
        (self.born, self.radius) = (self.born.min(other.born), self.radius.max(other.radius));
    }

    /// Both halves begin a new life, and their consequents' covariance is reset.
    pub(super) fn split(&mut self, number: f64) -> Self {
        (self.support, self.born, self.mean_win, self.slot) =
            ((self.support / 2.0).ceil(), number, number, None);
        (self.firing, self.error, self.importance) = (0.0, 0.0, 0.0);
        self.influence = 0.0;
        self.cofiring.clear();
        self.consequents.reset_covariance();
        Self { region: self.region.split(), ..self.clone() }
    }

    pub(super) fn rescale(&mut self, change: Rescaling<'_>) {
        self.region.rescale(change.inputs);
        Affine::apply_each(change.outputs, &mut self.targets);
        self.consequents.rescale(change);
        self.compression.iter_mut().for_each(|compression| compression.rescale(change));
        self.influence *= Affine::mean_square_gain(change.outputs).sqrt();
        self.radius *= Affine::mean_square_gain(change.inputs).sqrt();
        [&mut self.error, &mut self.importance]
            .into_iter()
            .for_each(|square| *square *= Affine::mean_square_gain(change.outputs));
    }
}
