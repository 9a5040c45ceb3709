//! How much each column matters in all. Measuring that can take longer than the fit, so it may wait until it is asked for.

use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Pipeline;
use super::explanation::shared;
use crate::model::{Dataset, Predictor, Targets, relevance_watched};
use crate::observer::{Watch, unwatched};
use crate::{Result, Samples, Scaler, spread_indices};

/// It is measured on so many rows, or for a wide table on as few as the least.
const ROWS: [usize; 2] = [16, 256];
/// About so many rows are predicted.
const PREDICTIONS: usize = 16_384;

/// Only the shares are saved and compared.
#[derive(Clone, Debug, Default)]
pub(super) struct Relevance {
    shares: OnceLock<Vec<f64>>,
    pending: Option<Sample>,
}

/// Some training rows' features.
#[derive(Clone, Debug)]
struct Sample {
    for_exact: Samples,
    for_permuting: Samples,
    /// In which each output's moves count.
    units: Vec<f64>,
}

impl Relevance {
    /// Empty unless they have been measured.
    pub(super) fn shares(&self) -> &[f64] {
        self.shares.get().map_or(&[], Vec::as_slice)
    }
}

impl<M: Predictor> Pipeline<M> {
    /// Each column's share in moving the training rows' scores: by its exact contributions where the model knows
    /// those, and otherwise by [`relevance`](crate::model::relevance). It is empty if it cannot be measured.
    pub fn relevance(&self) -> &[f64] {
        self.relevance_watched(unwatched()).unwrap_or_default()
    }

    /// As [`relevance`](Self::relevance), with an observer of any measuring that [was put off](Self::fit_lazily).
    ///
    /// # Errors
    /// As [`Predictor::predict`], and [`Cancelled`](crate::Error::Cancelled).
    pub fn relevance_watched(&self, watch: Watch<'_>) -> Result<&[f64]> {
        let Relevance { shares, pending } = &self.relevance;
        // Not within `get_or_init`, which would block a thread that the measuring needs.
        if let (None, Some(sample)) = (shares.get(), pending) {
            let _ = shares.set(self.measure(sample, watch)?);
        }
        Ok(self.relevance.shares())
    }

    pub(super) fn keep_sample(&mut self, data: &Dataset) {
        let units = match data.targets() {
            Targets::Values(values) => {
                Scaler::standard(values, 1.0).columns().iter().map(|&[_, factor]| factor).collect()
            }
            Targets::Classes { .. } => vec![1.0],
        };
        let rows = |count: usize| data.features().pick(&spread_indices(data.rows(), count));
        let for_permuting =
            rows((PREDICTIONS / self.near_copies().len().max(1)).clamp(ROWS[0], ROWS[1]));
        self.relevance.pending = Some(Sample { for_exact: rows(ROWS[1]), for_permuting, units });
    }

    /// Measures it now, and drops the rows.
    pub(super) fn settle_relevance(&mut self, watch: Watch<'_>) -> Result<()> {
        self.relevance_watched(watch)?;
        self.relevance.pending = None;
        Ok(())
    }

    fn measure(&self, sample: &Sample, watch: Watch<'_>) -> Result<Vec<f64>> {
        let mut moves = vec![0.0; self.columns.len()];
        if let Some(exact) = self.model.contributions(&sample.for_exact) {
            let owners = self.owners();
            for of_row in exact {
                for (moved, parts) in moves.iter_mut().zip(self.by_column(&of_row, &owners).rows())
                {
                    let sizes = parts.iter().zip(sample.units.iter().cycle());
                    *moved += sizes.map(|(part, unit)| part.abs() / unit).sum::<f64>();
                }
            }
        } else {
            let groups = self.near_copies();
            let features = self.features_of_groups(&groups);
            let of_groups = relevance_watched(
                &self.model,
                &features,
                &sample.for_permuting,
                &sample.units,
                watch,
            )?;
            moves = shared(&Samples::with_gaps(1, of_groups), &groups).values().to_vec();
        }
        let total = moves.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Ok(moves.iter().map(|moved| moved / total).collect())
    }
}

impl PartialEq for Relevance {
    fn eq(&self, other: &Self) -> bool {
        self.shares() == other.shares()
    }
}

impl Serialize for Relevance {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.shares().serialize(out)
    }
}

impl<'de> Deserialize<'de> for Relevance {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Ok(Self { shares: Vec::deserialize(source)?.into(), pending: None })
    }
}
