//! Places people in a plane, so that those with like maps lie near each other.

use faer::Mat;
use fcm_data::numeric::SymmetricEigen;
use serde::Serialize;

use crate::agreement::similarity;
use crate::{Error, Panel, Result};

/// Classical scaling of the maps' weights, each map brought to length 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PeopleMap {
    /// Each person's place.
    pub points: Vec<[f64; 2]>,
    /// The share of the maps' differences that the plane shows.
    pub shown: f64,
}

impl PeopleMap {
    /// Places a panel's people.
    ///
    /// # Errors
    /// If the weights are too extreme to compute with.
    pub fn of(panel: &Panel) -> Result<Self> {
        let (cosines, count) = (similarity(panel), panel.people().len());
        let mean = |values: &[f64]| values.iter().sum::<f64>() / count as f64;
        let means: Vec<_> = cosines.iter().map(|row| mean(row)).collect();
        let overall = mean(&means);
        let centred =
            Mat::from_fn(count, count, |a, b| cosines[a][b] - means[a] - means[b] + overall);
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(centred.as_ref())
            .map_err(|_| Error::Unsupported("the maps' similarities cannot be laid out"))?;
        let variance = |at: usize| if values[at] > 1e-12 { values[at] } else { 0.0 };
        let axes = [1, 2].map(|rank| count.checked_sub(rank));
        // An axis has no direction of its own, so the first person lies on its low side.
        let scales =
            axes.map(|axis| axis.map(|at| (at, variance(at).sqrt().copysign(-vectors[(0, at)]))));
        let point = |person| {
            scales.map(|axis| axis.map_or(0.0, |(at, scale)| scale * vectors[(person, at)] + 0.0))
        };
        let total: f64 = (0..count).map(variance).sum();
        let shown = if total > 0.0 {
            axes.into_iter().flatten().map(variance).sum::<f64>() / total
        } else {
            1.0
        };
        Ok(Self { points: (0..count).map(point).collect(), shown })
    }
}
