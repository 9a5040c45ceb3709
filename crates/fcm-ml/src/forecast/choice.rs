//! Chooses a forecaster and its settings by rolling validation.

use fcm_data::observer::{Watch, report};
use fcm_data::{Error, Result, Samples};
use rayon::prelude::*;

use super::rolling::Residuals;
use super::{
    AnyForecaster, Autoregression, Haar, Hfcm, LastValue, Lstcn, MAX_STEPS, Past, SearchSpace,
    SeasonalNaive, check_steps, find_season,
};

/// The choice looks at the last rows, up to this many values, or twelve horizons if that is more.
const RECENT_VALUES: usize = 70_000;
/// The candidates that are tried between two reports of progress.
const AT_ONCE: usize = 4;

/// What to forecast, and what to choose among.
#[derive(Clone, Debug)]
pub struct Plan {
    /// How many rows ahead.
    pub horizon: usize,
    /// Those that compete, simplest first. By default, all that are quick.
    pub forecasters: Vec<AnyForecaster>,
    /// The look-back of an LSTCN, or the order of the others. By default several are tried.
    pub look_back: Option<usize>,
    /// The rows in a season. By default it is [found](find_season) in the values, which know no dates.
    pub season: Option<usize>,
}

/// The winner, with its residuals and those of the last value.
pub(super) struct Choice {
    pub(super) winner: AnyForecaster,
    pub(super) residuals: Residuals,
    pub(super) naive: Residuals,
}

impl Plan {
    /// A plan that leaves every choice to validation.
    pub fn new(horizon: usize) -> Self {
        let forecasters = vec![
            LastValue::named(),
            SeasonalNaive::default().named(),
            Autoregression::named(),
            AnyForecaster::new("lstcn", Lstcn::default()),
            AnyForecaster::new("wavelet-hfcm", Hfcm::new(Haar { levels: 3 }, 2)),
        ];
        Self { horizon, forecasters, look_back: None, season: None }
    }

    /// A plan for one forecaster.
    pub fn only(forecaster: AnyForecaster, horizon: usize) -> Self {
        Self { forecasters: vec![forecaster], ..Self::new(horizon) }
    }

    /// The fewest rows on which a forecast of this horizon can be validated.
    pub fn least_rows(&self) -> usize {
        self.horizon.saturating_add(self.horizon.max(6))
    }

    pub(super) fn choose(&self, series: &Samples, watch: Watch<'_>) -> Result<Choice> {
        let horizon = self.horizon;
        check_steps("the horizon", horizon)?;
        check_length(format_args!("a horizon of {horizon}"), self.least_rows(), series.len())?;
        let recent = &self.recent_rows(series);
        let (mut candidates, first) = self.candidates_and_first_origin(recent)?;
        let validate = |candidate: &AnyForecaster| Residuals::of(candidate, recent, first, horizon);
        let naive = validate(&LastValue::named())?;
        let units: Vec<_> = (naive.rmse().iter().zip(Past::of(recent).standards()))
            .map(|(rmse, standard)| rmse.max(1e-6 * standard.deviation))
            .collect();

        let mut losses = Vec::new();
        for batch in candidates.chunks(AT_ONCE) {
            let losses_of = |candidate| Ok(validate(candidate)?.losses(&units));
            losses.par_extend(batch.par_iter().map(losses_of));
            report(watch, losses.len() as f64 / candidates.len() as f64)?;
        }
        let overlap = horizon * naive.origins.len() / (recent.len() - first);
        let winner = candidates.swap_remove(winner(&losses, overlap)?);
        Ok(Choice { residuals: validate(&winner)?, winner, naive })
    }

    fn recent_rows(&self, series: &Samples) -> Samples {
        let look_back =
            self.look_back.or(self.forecasters.iter().map(AnyForecaster::look_back).max());
        let longest = self.horizon.max(look_back.unwrap_or(0).min(MAX_STEPS));
        let rows = (RECENT_VALUES / series.width()).max(500).max(12 * longest);
        Past::of(series).tail(rows).to_samples()
    }

    fn candidates_and_first_origin(&self, series: &Samples) -> Result<(Vec<AnyForecaster>, usize)> {
        let (horizon, usual) = (self.horizon, series.len() * 3 / 5);
        let latest = series.len() - horizon - (horizon / 4).max(2);
        let rows = latest.min(usual);
        let mut candidates = self.candidates(series, rows)?;
        let needs = |candidate: &AnyForecaster| candidate.least_rows(horizon);
        if self.look_back.is_none() {
            prefer(&mut candidates, |candidate| {
                let ample =
                    needs(candidate).saturating_add(candidate.look_back().saturating_mul(2));
                ample <= rows || candidate.learns_nothing
            });
        }
        // A look-back that was asked for may need more rows than the first origin usually leaves.
        let least = candidates.iter().map(needs).min().unwrap_or(0);
        let first = latest.min(usual.max(least.saturating_mul(5) / 4));
        prefer(&mut candidates, |candidate| needs(candidate) <= first);
        Ok((candidates, first))
    }

    fn candidates(&self, series: &Samples, rows: usize) -> Result<Vec<AnyForecaster>> {
        let space = SearchSpace {
            horizon: self.horizon,
            columns: series.width(),
            rows,
            season: self.season.or_else(|| find_season(series)),
            look_back: self.look_back,
            is_alone: self.forecasters.len() == 1,
        };
        let variants = self.forecasters.iter().map(|forecaster| forecaster.variants(&space));
        let candidates = variants.collect::<Result<Vec<_>>>()?.concat();
        Ok(candidates.into_iter().map(SeasonalNaive::simplify).collect())
    }
}

pub(super) fn check_length(
    what: std::fmt::Arguments<'_>,
    needed: usize,
    rows: usize,
) -> Result<()> {
    let message =
        || format!("the series is too short: {what} needs {needed} rows, and there are {rows}");
    if rows < needed { Err(Error::Unsupported(message())) } else { Ok(()) }
}

/// Keeps those that suit, unless none does.
fn prefer(candidates: &mut Vec<AnyForecaster>, suits: impl Fn(&AnyForecaster) -> bool) {
    if candidates.iter().any(&suits) {
        candidates.retain(suits);
    }
}

/// The best candidate, unless the first, which is the simplest, is within a standard error of it.
/// `overlap` is how many origins share a row of their horizons.
fn winner(losses: &[Result<Vec<f64>>], overlap: usize) -> Result<usize> {
    let total = |at: usize| losses[at].as_ref().map_or(f64::INFINITY, |each| each.iter().sum());
    let best = (0..losses.len())
        .min_by(|&a, &b| total(a).total_cmp(&total(b)))
        .ok_or(Error::Empty("forecaster to choose"))?;
    let (of_best, Ok(of_first)) = (losses[best].clone()?, &losses[0]) else { return Ok(best) };
    let gains: Vec<_> = of_first.iter().zip(&of_best).map(|(first, best)| first - best).collect();
    let (count, mean) = (gains.len() as f64, gains.iter().sum::<f64>() / gains.len() as f64);
    let squares: f64 = gains.iter().map(|gain| (gain - mean).powi(2)).sum();
    let standard_error = (squares * (overlap.max(1) as f64).sqrt()).sqrt() / count;
    Ok(if mean > standard_error.min(0.15 * total(0) / count) { best } else { 0 })
}
