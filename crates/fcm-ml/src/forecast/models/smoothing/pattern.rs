//! The seasonal pattern from which smoothing starts, by classical decomposition.

use serde::{Deserialize, Serialize};

/// A factor below this would blow up the noise of its rows.
const LEAST_FACTOR: f64 = 0.05;
/// A pattern that drifts looks noisier than it is, so only this share of the noise counts.
const SHRINKING: f64 = 0.7;

/// How a season acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    Absent,
    Additive,
    Multiplicative,
}

/// One column of a window.
pub(super) struct Column {
    /// With stand-ins for the values that were not seen.
    pub(super) filled: Vec<f64>,
    /// With NaN for those.
    pub(super) seen: Vec<f64>,
}

/// A term or factor for each place in the season, counted from a column's first row.
pub(super) struct Pattern {
    pub(super) form: Form,
    pub(super) indices: Vec<f64>,
    /// How many parameters it is worth, after shrinking.
    pub(super) freedom: f64,
}

impl Pattern {
    pub(super) fn absent() -> Self {
        Self { form: Form::Absent, indices: vec![0.0], freedom: 0.0 }
    }

    /// `None` if the rows hold less than two seasons, or factors do not suit them. The indices are shrunk
    /// by the share of their variance that noise would explain, as James and Stein do.
    pub(super) fn of(column: &Column, season: usize, form: Form) -> Option<Self> {
        if form == Form::Absent {
            return Some(Self::absent());
        } else if season < 2 || column.seen.len() < 2 * season {
            return None;
        }
        let (trend, multiplies) = (trend(&column.filled, season), form == Form::Multiplicative);
        if multiplies
            && (trend.iter().any(|&level| level <= 0.0)
                || column.filled.iter().any(|&value| value < 0.0))
        {
            return None;
        }
        let (mut sums, mut counts, mut squares) = (vec![0.0; season], vec![0.0_f64; season], 0.0);
        let places = (0..season).cycle().zip(column.seen.iter().zip(&trend));
        for (place, (value, level)) in places.filter(|(_, (value, _))| !value.is_nan()) {
            let effect = if multiplies { value / level - 1.0 } else { value - level };
            (sums[place], counts[place], squares) =
                (sums[place] + effect, counts[place] + 1.0, squares + effect * effect);
        }
        let means: Vec<_> =
            sums.iter().zip(&counts).map(|(sum, count)| sum / count.max(1.0)).collect();
        let between: f64 = means.iter().zip(&sums).map(|(mean, sum)| mean * sum).sum();
        let spare_rows = (counts.iter().sum::<f64>() - season as f64).max(1.0);
        let by_noise = SHRINKING * (season - 1) as f64 * (squares - between).max(0.0) / spare_rows;
        let kept = if between > by_noise { 1.0 - by_noise / between } else { 0.0 };
        let centre = means.iter().sum::<f64>() / season as f64;
        let indices: Vec<_> =
            means.iter().map(|mean| f64::from(multiplies) + kept * (mean - centre)).collect();
        let suits = !multiplies || indices.iter().all(|&factor| factor >= LEAST_FACTOR);
        suits.then_some(Self { form, indices, freedom: kept * (season - 1) as f64 })
    }

    /// The values without the pattern.
    pub(super) fn adjust(&self, values: &[f64]) -> Vec<f64> {
        let pairs = values.iter().zip(self.indices.iter().cycle());
        match self.form {
            Form::Multiplicative => pairs.map(|(value, factor)| value / factor).collect(),
            _ => pairs.map(|(value, term)| value - term).collect(),
        }
    }
}

/// The centred mean over one season. At each end it goes on by the slope over the nearest season.
fn trend(values: &[f64], season: usize) -> Vec<f64> {
    let (rows, half) = (values.len(), season / 2);
    let mut sums = vec![0.0; rows + 1];
    values.iter().enumerate().for_each(|(row, value)| sums[row + 1] = sums[row] + value);
    let mean_from = |first: usize| (sums[first + season] - sums[first]) / season as f64;
    let centred = |row: usize| mean_from(row - half).midpoint(mean_from(row + half + 1 - season));
    let (first, last) = (half, rows - 1 - half);
    let span = season.min(last - first).max(1);
    let slope_from = |row: usize| (centred(row + span) - centred(row)) / span as f64;
    let level = |row: usize| match row {
        _ if row < first => centred(first) - slope_from(first) * (first - row) as f64,
        _ if row > last => centred(last) + slope_from(last - span) * (row - last) as f64,
        _ => centred(row),
    };
    (0..rows).map(level).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_on_a_line_is_recovered_from_two_seasons_with_a_hole() {
        let terms = [3.0, -1.0, -4.0, 2.0];
        let filled: Vec<_> = (0..8).map(|row| 10.0 + 2.0 * row as f64 + terms[row % 4]).collect();
        let mut seen = filled.clone();
        seen[5] = f64::NAN;
        let pattern = Pattern::of(&Column { filled, seen }, 4, Form::Additive).unwrap();
        assert!(pattern.indices.iter().zip(terms).all(|(found, term)| (found - term).abs() < 1e-9));
    }
}
