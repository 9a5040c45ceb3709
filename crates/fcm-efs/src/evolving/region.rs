//! Where a rule lies, and how far it reaches.

use faer::MatRef;
use fcm_data::numeric::{Cholesky, vectorised};
use serde::{Deserialize, Serialize};

use super::Premises;
use crate::Affine;
use crate::vector::{Scratch, add_scaled, dot, least, picked, picked_square};

/// No variance shrinks below this as it learns, so a rule on constant inputs keeps a width.
const LEAST_VARIANCE: f64 = 0.01;
const COLUMNS_AT_ONCE: usize = 16;
const VARIANCES: [f64; 2] = [1e-8, 1e8];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Region {
    pub(super) centre: Vec<f64>,
    /// Along each input.
    pub(super) variances: Vec<f64>,
    pub(super) full: Option<Full>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Full {
    pub(super) covariance: Vec<f64>,
    precision: Vec<f64>,
    log_determinant: f64,
    #[serde(skip)]
    gain: Scratch<Vec<f64>>,
}

impl Region {
    pub(super) fn new(centre: &[f64], width: f64, premises: Premises) -> Self {
        let (size, variance) = (centre.len(), bounded(width * width));
        let full = (premises == Premises::Ellipsoid).then(|| Full::diagonal(&vec![variance; size]));
        Self { centre: centre.to_vec(), variances: vec![variance; size], full }
    }

    /// From a centre and a variance for each input.
    pub(super) fn of_sets(sets: impl Iterator<Item = (f64, f64)>) -> Self {
        let (centre, variances) =
            sets.map(|(centre, variance)| (centre, bounded(variance))).unzip();
        Self { centre, variances, full: None }
    }

    /// One whose inverse covariance is the mean of the others'. `None` if there are none.
    pub(super) fn like<'a>(
        centre: &[f64],
        others: impl ExactSizeIterator<Item = &'a Self> + Clone,
    ) -> Option<Self> {
        let (share, size) = ((others.len() as f64).recip(), centre.len());
        let precision =
            |axis: usize| others.clone().map(|other| share / other.variances[axis]).sum::<f64>();
        let mut region =
            Self::of_sets((0..size).map(|axis| (centre[axis], precision(axis).recip())));
        if others.clone().next()?.full.is_some() {
            let mut mean = vec![0.0; size * size];
            others
                .flat_map(|other| &other.full)
                .for_each(|full| add_scaled(&mut mean, share, &full.precision));
            let mut full = Full::diagonal(&region.variances);
            if let Some((covariance, _)) = inverse(&mean, size) {
                region.variances = covariance.iter().step_by(size + 1).copied().collect();
                full.covariance = covariance;
            }
            region.full = Some(full);
            region.invert();
        }
        Some(region)
    }

    pub(super) fn fits(&self, size: usize) -> bool {
        [self.centre.len(), self.variances.len()] == [size; 2]
            && self.full.as_ref().is_none_or(|full| {
                [full.covariance.len(), full.precision.len()] == [size * size; 2]
            })
    }

    /// The square of a point's distance in widths.
    pub(super) fn mahalanobis(&self, point: &[f64]) -> f64 {
        let offsets = || point.iter().zip(&self.centre).map(|(value, centre)| value - centre);
        let Some(full) = &self.full else { return self.squares(point).sum() };
        let size = self.centre.len();
        let wide = size - size % COLUMNS_AT_ONCE;
        let sum = if wide > 0 { full.leading_terms(point, &self.centre, wide) } else { 0.0 };
        let term = |(row, offset): (&[f64], f64)| {
            let others = point[wide..]
                .iter()
                .zip(&self.centre[wide..])
                .map(|(value, centre)| value - centre);
            offset * row[wide..].iter().zip(others).map(|(entry, other)| entry * other).sum::<f64>()
        };
        let rows = full.precision.chunks_exact(size).zip(offsets()).skip(wide);
        rows.map(term).fold(sum, |sum, term| sum + term).max(0.0)
    }

    pub(super) fn log_firing(&self, point: &[f64], premises: Premises) -> f64 {
        match premises {
            Premises::Cauchy => {
                let factors = self.squares(point).map(|square| 1.0 + square);
                -factors.fold(1.0, |product: f64, factor| (product * factor).min(1e300)).ln()
            }
            Premises::Triangular => {
                let degrees = self.squares(point).map(|square| (1.0 - square.sqrt()).max(0.0));
                let strength: f64 = degrees.product();
                if strength > 1e-200 { strength.ln() } else { -1000.0 - self.mahalanobis(point) }
            }
            Premises::Nearest(_) => -0.5 * self.mahalanobis(point) / point.len() as f64,
            _ => -0.5 * self.mahalanobis(point),
        }
    }

    /// The logarithm of the product of its widths.
    pub(super) fn log_volume(&self) -> f64 {
        0.5 * self.full.as_ref().map_or_else(
            || self.variances.iter().map(|variance| variance.ln()).sum(),
            |full| full.log_determinant,
        )
    }

    /// Makes the covariance `keep` times itself plus `share` times the outer product of `offsets`.
    pub(super) fn stretch(&mut self, [keep, share]: [f64; 2], offsets: &[f64], premises: Premises) {
        let (size, mean) = (offsets.len(), dot(offsets, offsets) / offsets.len() as f64);
        let Some(full) = &mut self.full else {
            for (variance, offset) in self.variances.iter_mut().zip(offsets) {
                let square = if premises == Premises::Cloud { mean } else { offset * offset };
                *variance = bounded(keep * *variance + share * square).max(LEAST_VARIANCE);
            }
            return;
        };
        full.stretch(keep, share.min(VARIANCES[1] / mean / 1e4), |at| offsets[at], size);
        for axis in 0..size {
            if full.precision[axis * (size + 1)] * LEAST_VARIANCE > 1.0 {
                full.stretch(1.0, LEAST_VARIANCE, |at| f64::from(at == axis), size);
            }
        }
        for (variance, entry) in
            self.variances.iter_mut().zip(full.covariance.iter().step_by(size + 1))
        {
            *variance = *entry;
        }
    }

    pub(super) fn widen(&mut self, factor: f64) {
        (0..self.variances.len()).for_each(|axis| self.widen_axis(axis, factor));
    }

    pub(super) fn widen_axis(&mut self, axis: usize, factor: f64) {
        self.variances[axis] = bounded(self.variances[axis] * factor * factor).max(LEAST_VARIANCE);
    }

    /// The input along which a point lies the most widths away.
    pub(super) fn worst_axis(&self, point: &[f64]) -> usize {
        least(self.squares(point).map(|square| -square)).0
    }

    /// Scales it down to this root of its mean variance, if it is wider.
    pub(super) fn cap(&mut self, max_width: Option<f64>) {
        let Some(width) = max_width else { return };
        let mean = self.variances.iter().sum::<f64>() / self.variances.len() as f64;
        if mean > width * width {
            self.scale(bounded(width * width) / mean);
        }
    }

    /// Multiplies its covariance.
    pub(super) fn scale(&mut self, factor: f64) {
        self.variances.iter_mut().for_each(|variance| *variance *= factor);
        if let Some(full) = &mut self.full {
            full.covariance.iter_mut().for_each(|entry| *entry *= factor);
            full.precision.iter_mut().for_each(|entry| *entry /= factor);
            full.log_determinant += self.centre.len() as f64 * factor.ln();
        }
    }

    /// Takes on the mean and covariance of a mixture in which the other has this share.
    pub(super) fn merge(&mut self, other: &Self, share: f64) {
        let offsets: Vec<_> =
            other.centre.iter().zip(&self.centre).map(|(other, centre)| other - centre).collect();
        let mixed = |value: f64, other: f64, apart: f64| {
            value + share * (other - value) + share * (1.0 - share) * apart
        };
        let size = offsets.len();
        for (at, offset) in offsets.iter().enumerate() {
            self.centre[at] += share * offset;
            self.variances[at] =
                bounded(mixed(self.variances[at], other.variances[at], offset * offset));
        }
        if let Some((full, other)) = self.full.as_mut().zip(other.full.as_ref()) {
            let each = full.covariance.iter_mut().zip(&other.covariance).enumerate();
            each.for_each(|(at, (entry, other))| {
                *entry = mixed(*entry, *other, offsets[at / size] * offsets[at % size])
            });
        }
        self.invert();
    }

    /// Becomes one half of itself along its widest axis, and returns the other.
    pub(super) fn split(&mut self) -> Self {
        let (axis, size) = (fcm_data::argmax(&self.variances), self.centre.len());
        let covariance = |at: usize| {
            self.full.as_ref().map_or(f64::from(at == axis) * self.variances[at], |full| {
                full.covariance[axis * size + at]
            })
        };
        // The halves of a normal distribution have their means 0.8 deviations out.
        let step: Vec<_> =
            (0..size).map(|at| 0.8 * covariance(at) / self.variances[axis].sqrt()).collect();
        for (variance, step) in self.variances.iter_mut().zip(&step) {
            *variance = bounded(*variance - step * step);
        }
        for (at, entry) in self.covariance_mut().enumerate() {
            *entry -= step[at / size] * step[at % size];
        }
        self.invert();
        let mut other = self.clone();
        for (half, side) in [(&mut *self, -1.0), (&mut other, 1.0)] {
            add_scaled(&mut half.centre, side, &step);
        }
        other
    }

    pub(super) fn rescale(&mut self, changes: &[Affine]) {
        let size = changes.len();
        Affine::apply_each(changes, &mut self.centre);
        let scaled = |(variance, change): (&f64, &Affine)| {
            (bounded(variance * change.gain * change.gain) / variance).sqrt()
        };
        let gains: Vec<_> = self.variances.iter().zip(changes).map(scaled).collect();
        self.variances.iter_mut().zip(&gains).for_each(|(variance, gain)| *variance *= gain * gain);
        for (at, entry) in self.covariance_mut().enumerate() {
            *entry *= gains[at / size] * gains[at % size];
        }
        self.invert();
    }

    /// Its axes become those that had these indices.
    pub(super) fn reorder(&mut self, axes: &[usize]) {
        (self.centre, self.variances) = (picked(&self.centre, axes), picked(&self.variances, axes));
        if let Some(Full { covariance, precision, .. }) = &mut self.full {
            (*covariance, *precision) =
                (picked_square(covariance, axes), picked_square(precision, axes));
        }
    }

    fn squares(&self, point: &[f64]) -> impl Iterator<Item = f64> {
        let axes = point.iter().zip(&self.centre).zip(&self.variances);
        axes.map(|((value, centre), variance)| (value - centre).powi(2) / variance)
    }

    fn covariance_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.full.iter_mut().flat_map(|full| &mut full.covariance)
    }

    /// Renews the precision. A covariance that rounding has left without one keeps only its diagonal.
    fn invert(&mut self) {
        let (size, Some(full)) = (self.centre.len(), &mut self.full) else { return };
        match inverse(&full.covariance, size) {
            Some(inverted) => (full.precision, full.log_determinant) = inverted,
            None => *full = Full::diagonal(&self.variances),
        }
    }
}

/// A positive definite matrix's inverse, and the logarithm of its determinant.
fn inverse(matrix: &[f64], size: usize) -> Option<(Vec<f64>, f64)> {
    let factors = Cholesky::new(MatRef::from_row_major_slice(matrix, size, size)).ok()?;
    let inverse = factors.inverse();
    let entry = |at: usize| inverse[((at / size).max(at % size), (at / size).min(at % size))];
    let log_determinant = (0..size).map(|at| 2.0 * factors.lower()[(at, at)].ln()).sum();
    Some(((0..size * size).map(entry).collect(), log_determinant))
}

impl Full {
    fn diagonal(variances: &[f64]) -> Self {
        let size = variances.len();
        let matrix = |power: i32| {
            (0..size * size)
                .map(|at| if at % (size + 1) == 0 { variances[at / size].powi(power) } else { 0.0 })
                .collect()
        };
        Self {
            covariance: matrix(1),
            precision: matrix(-1),
            log_determinant: variances.iter().map(|variance| variance.ln()).sum(),
            gain: Scratch(vec![0.0; size]),
        }
    }

    /// The terms of a Mahalanobis distance that have one of the first `wide` inputs. The precision is symmetric, so
    /// what lies below a block of its diagonal counts twice, and what lies above is not read.
    fn leading_terms(&self, point: &[f64], centre: &[f64], wide: usize) -> f64 {
        let (size, point) = (centre.len(), &point[..centre.len()]);
        vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; COLUMNS_AT_ONCE];
                for first in (0..wide).step_by(COLUMNS_AT_ONCE) {
                    let (mut products, end) = ([0.0; COLUMNS_AT_ONCE], first + COLUMNS_AT_ONCE);
                    for row in first..size {
                        let offset = (point[row] - centre[row]) * if row < end { 1.0 } else { 2.0 };
                        add_scaled(
                            &mut products,
                            offset,
                            &self.precision[row * size + first..][..COLUMNS_AT_ONCE],
                        );
                    }
                    let (point, centre) = (&point[first..end], &centre[first..end]);
                    for at in 0..COLUMNS_AT_ONCE {
                        sums[at] += (point[at] - centre[at]) * products[at];
                    }
                }
                sums.iter().sum()
            },
        )
    }

    /// By Sherman and Morrison's formula.
    fn stretch(&mut self, keep: f64, share: f64, offset: impl Fn(usize) -> f64, size: usize) {
        let (gain, along) = (&mut self.gain.0, |row: &[f64]| {
            row.iter().enumerate().map(|(at, entry)| entry * offset(at)).sum::<f64>()
        });
        gain.clear();
        gain.extend(self.precision.chunks_exact(size).map(along));
        let growth = 1.0 + share / keep * along(gain).max(0.0);
        let rows =
            self.covariance.chunks_exact_mut(size).zip(self.precision.chunks_exact_mut(size));
        for (row, (covariance, precision)) in rows.enumerate() {
            for column in 0..size {
                covariance[column] =
                    keep * covariance[column] + offset(row) * offset(column) * share;
                precision[column] =
                    (precision[column] - gain[row] * gain[column] * (share / keep / growth)) / keep;
            }
        }
        self.log_determinant += size as f64 * keep.ln() + growth.ln();
    }
}

fn bounded(variance: f64) -> f64 {
    VARIANCES[0].max(variance).min(VARIANCES[1])
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;

    use super::*;

    #[test]
    fn a_distance_in_many_inputs_is_the_quadratic_form() {
        let mut random = Random::new(1);
        for size in [3, 16, 37] {
            let mut draw = || Vec::from_iter((0..size).map(|_| random.signed()));
            let mut region = Region::new(&draw(), 0.7, Premises::Ellipsoid);
            (0..9).for_each(|_| region.stretch([0.9, 0.1], &draw(), Premises::Ellipsoid));
            let (point, precision) = (draw(), &region.full.as_ref().unwrap().precision);
            let offset = |at: usize| point[at] - region.centre[at];
            let plain: f64 = (0..size * size)
                .map(|at| offset(at / size) * precision[at] * offset(at % size))
                .sum();
            assert!((region.mahalanobis(&point) / plain - 1.0).abs() < 1e-12, "{size}");
        }
    }
}
