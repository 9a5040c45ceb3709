//! Chooses a forecaster and its look-back by rolling validation.

use std::ops::ControlFlow;

use fcm_data::statistics::correlation;
use fcm_data::{Result, Samples};
use rayon::prelude::*;

use super::rolling::Misses;
use super::{
    Autoregression, Concepts, Forecaster, Hfcm, Level, Lstcn, MAX_STEPS, Past, Prior, Randomised,
    Regression,
};
use crate::support::{check_range, refused};

/// The choice looks at the last rows, up to this many values, or twelve horizons if that is more.
const RECENT_VALUES: usize = 70_000;
/// The candidates that are tried between two reports of progress.
const AT_ONCE: usize = 4;

/// What to forecast, and what to choose among.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// How many rows ahead.
    pub horizon: usize,
    /// The kind of forecaster. By default all kinds that are quick compete.
    pub family: Option<Family>,
    /// The look-back of an LSTCN, or the order of the others. By default several are tried.
    pub look_back: Option<usize>,
    /// The rows in a season. By default it is [found](find_season) in the series.
    pub season: Option<usize>,
    /// How high-order maps are learned.
    pub regression: Regression,
    /// An LSTCN's prior.
    pub prior: Prior,
    /// Seeds the randomised maps.
    pub seed: u64,
}

/// A kind of forecaster, or one with all its settings.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the forecaster of that name")]
pub enum Family {
    LastValue,
    SeasonalNaive,
    Linear,
    Lstcn,
    Hfcm,
    WaveletHfcm,
    EmdHfcm,
    CmeansHfcm,
    RandomisedHfcm,
    Exactly(Forecaster),
}

/// The winner, with its misses and those of the last value.
pub(super) struct Choice {
    pub(super) forecaster: Forecaster,
    pub(super) misses: Misses,
    pub(super) naive: Misses,
}

/// Hears which share of the work is done, and may end it there.
pub(super) type Watch<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

impl Plan {
    /// A plan that leaves every choice to validation.
    pub fn new(horizon: usize) -> Self {
        let (regression, prior, seed) =
            (Regression::Ridge, Prior::Identity, fcm_core::DEFAULT_SEED);
        Self { horizon, family: None, look_back: None, season: None, regression, prior, seed }
    }

    /// The fewest rows on which a forecast of this horizon can be validated.
    pub fn least_rows(&self) -> usize {
        self.horizon.saturating_add(self.horizon.max(6))
    }

    /// The candidates go from simple to complex. The first wins that is not clearly worse than the best.
    pub(super) fn choose(&self, series: &Samples, watch: Watch<'_>) -> Result<Choice> {
        check_range("the horizon", self.horizon as f64, [1.0, MAX_STEPS as f64])?;
        if series.len() < self.least_rows() {
            let (horizon, needed, rows) = (self.horizon, self.least_rows(), series.len());
            return Err(refused(format!(
                "the series is too short: a horizon of {horizon} needs {needed} rows, and there are {rows}"
            )));
        }
        let fixed = self.look_back.or(if let Some(Family::Exactly(own)) = &self.family {
            Some(own.look_back())
        } else {
            None
        });
        let kept = (RECENT_VALUES / series.width())
            .max(500)
            .max(12 * self.horizon.max(fixed.unwrap_or(0).min(MAX_STEPS)))
            .min(series.len());
        let recent = &Samples::from_view(series.view().subrows(series.len() - kept, kept));
        let latest = kept - self.horizon - (self.horizon / 4).max(2);
        let mut candidates = self.candidates(recent, latest.min(kept * 3 / 5));
        // A look-back that was asked for may need more rows than the first origin usually leaves.
        let least = candidates.iter().map(|own| own.least_rows(self.horizon)).min().unwrap_or(0);
        let first = latest.min((kept * 3 / 5).max(least.saturating_mul(5) / 4));
        if candidates.iter().any(|own| own.least_rows(self.horizon) <= first) {
            candidates.retain(|own| own.least_rows(self.horizon) <= first);
        }
        let naive = Misses::of(&Forecaster::Naive(1), recent, first, self.horizon)?;
        let spreads = Past { values: recent.values(), width: recent.width() }.moments();
        let units: Vec<_> = naive
            .rmse()
            .iter()
            .zip(spreads)
            .map(|(own, [_, spread])| own.max(1e-6 * spread))
            .collect();

        let mut losses = Vec::new();
        for some in candidates.chunks(AT_ONCE) {
            let each = some
                .par_iter()
                .map(|own| Ok(Misses::of(own, recent, first, self.horizon)?.losses(&units)));
            losses.extend(each.collect::<Vec<Result<_>>>());
            if watch(losses.len() as f64 / candidates.len() as f64).is_break() {
                break;
            }
        }
        let forecaster = candidates
            .swap_remove(winner(losses, self.horizon * naive.origins.len() / (kept - first))?);
        Ok(Choice {
            misses: Misses::of(&forecaster, recent, first, self.horizon)?,
            forecaster,
            naive,
        })
    }

    /// `rows` is the fewest that a candidate will be fitted to.
    fn candidates(&self, series: &Samples, rows: usize) -> Vec<Forecaster> {
        let season = self.season.or_else(|| find_season(series));
        let mut all = Vec::new();
        let families = match &self.family {
            Some(own) => vec![own.clone()],
            // Wavelets forecast one row at a time from many concepts, which is slow for long horizons.
            None if self.horizon * series.width() > 50 || series.width() > 4 => {
                vec![Family::LastValue, Family::SeasonalNaive, Family::Linear, Family::Lstcn]
            }
            None => vec![
                Family::LastValue,
                Family::SeasonalNaive,
                Family::Linear,
                Family::Lstcn,
                Family::WaveletHfcm,
            ],
        };
        for family in families {
            all.extend(self.members(&family, season, [rows, series.width()]));
        }
        let is_affordable = |own: &Forecaster| {
            2 * own.look_back() + own.least_rows(self.horizon) <= rows
                || matches!(own, Forecaster::Naive(_))
        };
        if self.look_back.is_none() && all.iter().any(is_affordable) {
            all.retain(is_affordable);
        }
        all
    }

    fn members(
        &self,
        family: &Family,
        season: Option<usize>,
        [rows, columns]: [usize; 2],
    ) -> Vec<Forecaster> {
        let sizes = |usual: &[usize], seasonal: &dyn Fn(usize) -> Vec<usize>, most: usize| {
            let mut all: Vec<_> = usual
                .iter()
                .copied()
                .chain(season.into_iter().flat_map(seasonal))
                .filter(|&own| own <= most)
                .collect();
            all.sort_unstable();
            all.dedup();
            self.look_back.map_or(all, |own| vec![own])
        };
        let maps = |kinds: &[Concepts], orders: &[usize]| {
            let each = sizes(orders, &|own| vec![own + 1], 25)
                .into_iter()
                .flat_map(|order| kinds.iter().map(move |&own| Hfcm::new(own, order)));
            let both = |own: Hfcm| {
                [true, false].map(|removes_level| {
                    Forecaster::Hfcm(Hfcm { removes_level, regression: self.regression, ..own })
                })
            };
            each.flat_map(both).collect()
        };
        match family {
            Family::Exactly(own) => vec![own.clone()],
            Family::LastValue => vec![Forecaster::Naive(1)],
            Family::SeasonalNaive => season
                .or(self.family.as_ref().map(|_| 1))
                .map(Forecaster::Naive)
                .into_iter()
                .collect(),
            Family::Linear => {
                let orders = sizes(
                    &[0, 1, 2, 3, 5, 8, 12, 16, 24],
                    &|own| vec![own, own + 1, 2 * own + 1],
                    120,
                );
                let both = |order: usize| {
                    [true, false].map(|differences| {
                        Forecaster::Autoregression(Autoregression { order, differences })
                    })
                };
                orders.into_iter().flat_map(both).collect()
            }
            Family::Lstcn => {
                // Asked for by name, it competes even where the horizon is past the longest look-back.
                let whole =
                    if self.family.is_some() { self.horizon.min(720) } else { self.horizon };
                let usual = [4, 8, 16, 32, whole, 3 * self.horizon];
                let each = sizes(&usual, &|own| vec![own + 1, 2 * own, 4 * own, 14 * own], 720)
                    .into_iter();
                let each = each.filter(|&own| {
                    self.look_back.is_some() || own * 8 > self.horizon.min(rows / 2) && own > 1
                });
                let variants = |look_back: usize| {
                    let plain = Lstcn {
                        prior: self.prior.clone(),
                        shares_weights: self.prior == Prior::Identity,
                        ..Lstcn::new(look_back)
                    };
                    let is_small = columns > 1
                        && columns * look_back.max(self.horizon) <= 200
                        && plain.shares_weights;
                    let joint = is_small.then(|| {
                        [Level::Mean, Level::None].map(|level| Lstcn {
                            shares_weights: false,
                            level,
                            ..plain.clone()
                        })
                    });
                    [Lstcn { level: Level::Last, ..plain.clone() }, plain]
                        .into_iter()
                        .chain(joint.into_iter().flatten())
                };
                each.flat_map(variants).map(Forecaster::Lstcn).collect()
            }
            Family::Hfcm => maps(&[Concepts::Columns], &[1, 2, 3, 5, 8]),
            Family::WaveletHfcm if self.family.is_none() => {
                maps(&[Concepts::Haar(3), Concepts::Haar(5)], &[2, 5])
            }
            Family::WaveletHfcm => maps(&[1, 2, 3, 4, 5].map(Concepts::Haar), &[2, 3, 5, 8]),
            Family::EmdHfcm => maps(&[Concepts::Modes(1), Concepts::Modes(2)], &[2, 5, 8]),
            Family::CmeansHfcm => {
                maps(&[Concepts::Clusters(5), Concepts::Clusters(10)], &[1, 2, 5])
            }
            Family::RandomisedHfcm => {
                let both = |order: usize| {
                    [true, false].map(|removes_level| {
                        Forecaster::Randomised(Randomised {
                            removes_level,
                            seed: self.seed,
                            ..Randomised::new(order)
                        })
                    })
                };
                sizes(&[1, 2, 3, 5, 8], &|own| vec![own + 1], 25)
                    .into_iter()
                    .flat_map(both)
                    .collect()
            }
        }
    }
}

/// The best candidate, unless the first, which is the simplest, is within a standard error of it.
/// `overlap` is how many origins share a row of their horizons.
fn winner(losses: Vec<Result<Vec<f64>>>, overlap: usize) -> Result<usize> {
    let total = |at: usize| losses[at].as_ref().map_or(f64::INFINITY, |own| own.iter().sum());
    let best = (0..losses.len())
        .min_by(|&a, &b| total(a).total_cmp(&total(b)))
        .ok_or(fcm_data::Error::Empty("forecaster to choose"))?;
    let (own, Ok(first)) = (losses[best].clone()?, &losses[0]) else { return Ok(best) };
    let gains: Vec<_> = first.iter().zip(&own).map(|(first, own)| first - own).collect();
    let (count, mean) = (gains.len() as f64, gains.iter().sum::<f64>() / gains.len() as f64);
    let error = (gains.iter().map(|own| (own - mean).powi(2)).sum::<f64>()
        * (overlap.max(1) as f64).sqrt())
    .sqrt()
        / count;
    Ok(if mean > error.min(0.15 * total(0) / count) { best } else { 0 })
}

/// The period, of up to 400 rows, at which the columns' differences resemble themselves most, if they
/// clearly do. A multiple must be clearly better than the period itself.
pub fn find_season(series: &Samples) -> Option<usize> {
    let rows = series.len().min(4000);
    let steps = |column: usize| -> Vec<f64> {
        (series.len() + 1 - rows..series.len())
            .map(|row| series.row(row)[column] - series.row(row - 1)[column])
            .collect()
    };
    let steps: Vec<_> = (0..series.width().min(10)).map(steps).collect();
    let likeness = |lag: usize| {
        steps
            .iter()
            .map(|own| correlation(own.iter().copied(), own[lag..].iter().copied())[0])
            .sum::<f64>()
            / steps.len() as f64
    };
    let all: Vec<_> =
        (0..(rows / 3 + 2).min(402).min(rows.saturating_sub(1))).map(likeness).collect();
    let peaks = || {
        (2..all.len().saturating_sub(1))
            .filter(|&lag| all[lag] > all[lag - 1] && all[lag] >= all[lag + 1])
    };
    let best = peaks().map(|lag| all[lag]).fold(0.0, f64::max);
    peaks().find(|&lag| {
        all[lag] >= 0.8 * best && all[lag] > (4.0 / (rows as f64).sqrt()).clamp(0.15, 0.6)
    })
}
