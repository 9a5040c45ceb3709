//! The empirical wavelet transform of Gilles.

use std::f64::consts::{FRAC_PI_2, PI};

use fcm_data::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spectrum::{self, LEAD_IN};
use super::{Decomposition, SearchSpace};

/// Bands around the highest peaks of the training rows' spectrum. They add up to the column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ewt {
    /// The bands of each column. Validation chooses them, unless they are given.
    #[schemars(range(min = 2, max = 10))]
    pub bands: usize,
}

impl Ewt {
    /// Where the bands meet, rising, with Nyquist's frequency at π. Each lies midway between two peaks,
    /// or between 0 and the first. They are fewer if the peaks are.
    pub fn boundaries(self, signal: &[f64]) -> Vec<f64> {
        if signal.len() < 4 {
            return Vec::new();
        }
        let sizes: Vec<_> =
            spectrum::transform(signal.to_vec()).iter().map(|bin| bin.norm()).collect();
        let is_peak = |&bin: &usize| sizes[bin] > sizes[bin - 1] && sizes[bin] > sizes[bin + 1];
        let mut peaks: Vec<_> = (1..sizes.len() - 1).filter(is_peak).collect();
        peaks.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        peaks.truncate(self.bands.saturating_sub(1));
        peaks.push(0);
        peaks.sort_unstable();
        peaks.windows(2).map(|pair| PI * (pair[0] + pair[1]) as f64 / signal.len() as f64).collect()
    }

    /// Each band's Meyer filter for a mirrored window of so many rows, at the bins from 0 to Nyquist's.
    pub fn filters(boundaries: &[f64], rows: usize) -> Vec<Vec<f64>> {
        let upper = boundaries.iter().skip(1).chain(&[PI]);
        let room = boundaries
            .iter()
            .zip(upper)
            .map(|(low, high)| (high - low) / (high + low))
            .fold(1.0, f64::min);
        let width = (1.0 - 0.5 / rows as f64) * room;
        let angle = |bin: usize, boundary: &f64| {
            let t = ((PI * bin as f64 / rows as f64 - (1.0 - width) * boundary)
                / (2.0 * width * boundary))
                .clamp(0.0, 1.0);
            FRAC_PI_2 * t.powi(4) * (35.0 - 84.0 * t + 70.0 * t * t - 20.0 * t.powi(3))
        };
        let gain = |band: usize, bin: usize| {
            let above = boundaries[..band].last().map_or(1.0, |lower| angle(bin, lower).sin());
            above * boundaries.get(band).map_or(1.0, |upper| angle(bin, upper).cos())
        };
        (0..=boundaries.len()).map(|band| (0..=rows).map(|bin| gain(band, bin)).collect()).collect()
    }
}

impl Decomposition for Ewt {
    fn count(self) -> usize {
        self.bands
    }

    fn lead_in(self) -> usize {
        LEAD_IN
    }

    fn learned_count(self) -> usize {
        self.bands - 1
    }

    /// A boundary at π stands for none.
    fn learn(self, rows: &[f64], _values: &[f64]) -> Result<Vec<f64>> {
        // A trend would put every peak among the slowest frequencies, which no window tells apart.
        let mut boundaries =
            self.boundaries(&rows.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>());
        boundaries.resize(self.learned_count(), PI);
        Ok(boundaries)
    }

    fn split(self, window: Vec<f64>, boundaries: &[f64]) -> Vec<Vec<f64>> {
        let bins = spectrum::of_mirrored(&window);
        let filters = Self::filters(
            &boundaries[..boundaries.partition_point(|&boundary| boundary < PI)],
            window.len(),
        );
        // The squares of the filters add up to 1.
        let band = |filter: &Vec<f64>| {
            spectrum::to_window(
                bins.iter().zip(filter).map(|(bin, gain)| bin * (gain * gain)).collect(),
            )
        };
        let mut bands: Vec<_> = filters.iter().map(band).collect();
        bands.resize(self.bands, vec![0.0; window.len()]);
        bands
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self { bands: 3 }, Self { bands: 5 }], &[2, 5, 8])
    }
}
