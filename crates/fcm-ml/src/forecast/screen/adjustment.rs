//! Takes the season out of a column by medians, which a few wild values do not move.

use fcm_data::statistics::correlation;

/// A place's index comes from the same place in so many other seasons nearby.
const NEIGHBOURS: usize = 6;
const LEAST_FACTOR: f64 = 0.05;

/// A seasonal term or factor for each row.
pub(super) struct Adjustment {
    indices: Vec<f64>,
    multiplies: bool,
}

impl Adjustment {
    pub(super) fn none(rows: usize) -> Self {
        Self { indices: vec![0.0; rows], multiplies: false }
    }

    /// Terms, factors or neither: whichever leaves the smoothest column.
    pub(super) fn of(values: &[f64], season: usize) -> Self {
        let mut all = vec![Self::none(values.len())];
        if (2..values.len()).contains(&season) {
            let trend = trend(values, season);
            let by = |effect: fn(f64, f64) -> f64, absent: f64| {
                let effects: Vec<_> = values
                    .iter()
                    .zip(&trend)
                    .map(|(&value, &level)| effect(value, level))
                    .collect();
                from_other_seasons(&effects, season, absent)
            };
            all.push(Self { indices: by(|value, level| value - level, 0.0), multiplies: false });
            let factors = trend
                .iter()
                .all(|&level| level > 0.0)
                .then(|| by(|value, level| value / level, 1.0));
            let factors =
                factors.filter(|factors| factors.iter().all(|&factor| factor >= LEAST_FACTOR));
            all.extend(factors.map(|indices| Self { indices, multiplies: true }));
        }
        let scored = all.into_iter().map(|adjustment| (adjustment.roughness(values), adjustment));
        scored
            .min_by(|(a, _), (b, _)| a.total_cmp(b))
            .map_or_else(|| Self::none(values.len()), |(_, best)| best)
    }

    pub(super) fn remove(&self, values: &[f64]) -> Vec<f64> {
        let remove = |(value, index): (&f64, &f64)| {
            if self.multiplies { value / index } else { value - index }
        };
        values.iter().zip(&self.indices).map(remove).collect()
    }

    pub(super) fn restore(&self, row: usize, adjusted: f64) -> f64 {
        if self.multiplies { adjusted * self.indices[row] } else { adjusted + self.indices[row] }
    }

    /// Gives each NaN the level of the rows before it, in its own place of the season.
    pub(super) fn fill(&self, values: &mut [f64]) {
        let adjusted = self.remove(values);
        let steps: Vec<_> = adjusted
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .filter(|step| !step.is_nan())
            .collect();
        // Steps that undo each other are noise, which a slower level leaves out.
        let is_noisy = correlation(steps.iter().copied(), steps.iter().copied().skip(1)).r < -0.3;
        let (rate, drift) = (
            if is_noisy { 0.3 } else { 1.0 },
            steps.iter().sum::<f64>() / steps.len().max(1) as f64,
        );
        let first = adjusted.iter().position(|value| !value.is_nan()).unwrap_or(0);
        let has_floor = values.iter().all(|value| value.is_nan() || *value >= 0.0);
        let mut level = adjusted[first];
        for (row, (value, adjusted)) in values.iter_mut().zip(adjusted).enumerate() {
            level += if row > first { drift } else { 0.0 };
            if value.is_nan() {
                *value = self.restore(row, level).max(if has_floor { 0.0 } else { f64::MIN });
            } else {
                level += rate * (adjusted - level);
            }
        }
    }

    /// The sum of the steps' roots, in which one large step counts for little.
    fn roughness(&self, values: &[f64]) -> f64 {
        let adjusted = self.remove(values);
        adjusted
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).abs().sqrt())
            .filter(|size| !size.is_nan())
            .sum()
    }
}

/// The middle of the values that are not NaN.
pub(super) fn middle(values: impl Iterator<Item = f64>, scratch: &mut Vec<f64>) -> Option<f64> {
    scratch.clear();
    scratch.extend(values.filter(|value| !value.is_nan()));
    let (half, is_odd) = (scratch.len().checked_sub(1)?.div_ceil(2), scratch.len() % 2 == 1);
    let (lower, &mut upper, _) = scratch.select_nth_unstable_by(half, f64::total_cmp);
    Some(if is_odd {
        upper
    } else {
        upper.midpoint(lower.iter().copied().fold(f64::MIN, f64::max))
    })
}

/// The median of the season around each row. A long season's is found at a few rows only.
fn trend(values: &[f64], season: usize) -> Vec<f64> {
    let (span, stride, mut scratch) =
        (season * 5_usize.div_ceil(season), season.div_ceil(12), Vec::new());
    let (span, mut level) = (span.min(values.len()), 0.0);
    let at = |row: usize| {
        if row.is_multiple_of(stride) {
            let first = row.saturating_sub(span / 2).min(values.len() - span);
            level =
                middle(values[first..first + span].iter().copied(), &mut scratch).unwrap_or(level);
        }
        level
    };
    (0..values.len()).map(at).collect()
}

fn from_other_seasons(effects: &[f64], season: usize, absent: f64) -> Vec<f64> {
    let mut scratch = Vec::new();
    let index = |row: usize| {
        let (place, own) = (row % season, row / season);
        let seasons = (effects.len() - place).div_ceil(season);
        let first = own.saturating_sub(NEIGHBOURS / 2).min(seasons.saturating_sub(NEIGHBOURS + 1));
        let others = (first..seasons.min(first + NEIGHBOURS + 1)).filter(|&other| other != own);
        middle(others.map(|other| effects[other * season + place]), &mut scratch).unwrap_or(absent)
    };
    (0..effects.len()).map(index).collect()
}
