//! Chooses each forecaster's settings, and its share, by rolling validation.

use fcm_data::observer::{Watch, report};
use fcm_data::{Error, Result, Samples};
use rayon::prelude::*;

use super::bounds::Bounds;
use super::intervals::ErrorDistribution;
use super::rolling::{Origins, first_origin};
use super::screen::{Screen, is_intermittent};
use super::shares::{add_share, shares};
use super::{
    AnyForecastModel, AnyForecaster, LastValue, Lstcn, MAX_STEPS, Past, Plan, SearchSpace,
    SeasonalNaive, ValidationRmse,
};

/// The choice looks at the last rows, up to this many values, or twelve horizons if that is more.
const RECENT_VALUES: usize = 70_000;
/// The candidates that are tried between two reports of progress.
const AT_ONCE: usize = 4;
/// So many of a forecaster's candidates are validated in full, after a first look at all.
const FINALISTS: usize = 3;
/// A full validation takes about as long as so many first looks, and so does the last fit.
const FULL_EFFORT: usize = 3;

/// The forecasters that have a share, and how their blend fared.
pub(super) struct Choice {
    pub(super) members: Vec<Member>,
    /// A row for each member, with its share in each column.
    pub(super) shares: Samples,
    pub(super) errors: ErrorDistribution,
    pub(super) validation: Vec<ValidationRmse>,
}

/// A forecaster with its chosen settings.
pub(super) struct Member {
    /// The last model that validation fitted and tested.
    pub(super) checked: AnyForecastModel,
    /// For each column.
    pub(super) rmse: Vec<f64>,
    pub(super) is_shared: bool,
    forecasts: Samples,
}

/// The origins of a choice, with each column's unit of error.
struct Contest<'a> {
    origins: Origins<'a>,
    units: Vec<f64>,
}

impl Plan {
    pub(super) fn choose(
        &self,
        series: Past<'_>,
        screen: &Screen,
        bounds: &[Bounds],
        watch: Watch<'_>,
    ) -> Result<Choice> {
        let (series, horizon) = (self.recent_rows(series), self.horizon);
        let (families, first) = self.candidates_and_first_origin(series, screen)?;
        let origins = Origins::new(series, bounds, first, horizon);
        let naive = Member::of(&origins, &LastValue::named())?.rmse;
        let unit = |(rmse, standard): (&f64, fcm_data::numeric::Standard)| {
            rmse.max(1e-6 * standard.deviation)
        };
        let contest =
            Contest { units: naive.iter().zip(series.standards()).map(unit).collect(), origins };

        let effort = |candidates: &Vec<_>| match candidates.len() {
            few if few <= FINALISTS + 1 => FULL_EFFORT * few,
            many => many + FULL_EFFORT * (FINALISTS + 1),
        };
        let (total, mut done) = (families.iter().map(effort).sum::<usize>() + FULL_EFFORT, 0);
        let mut tried = |count: usize| {
            done += count;
            report(watch, done as f64 / total as f64)
        };
        let mut outcomes = Vec::new();
        for candidates in families {
            outcomes.push(match contest.best_of(candidates, &mut tried) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                outcome => outcome,
            });
        }
        let Contest { origins, .. } = &contest;
        outcomes.extend(self.shared.iter().map(|shared| {
            let member = Member::validate(origins, |past| shared.to_validate(past))?;
            Ok(Member { is_shared: true, ..member })
        }));
        let failure = outcomes.iter().find_map(|outcome| outcome.as_ref().err()).cloned();
        let members: Vec<_> = outcomes.into_iter().flatten().collect();
        if members.is_empty() {
            return Err(failure.unwrap_or(Error::Empty("forecaster to choose")));
        }
        Ok(Choice::blend(origins, members, &naive))
    }

    fn recent_rows<'a>(&self, series: Past<'a>) -> Past<'a> {
        let look_back =
            self.look_back.or(self.forecasters.iter().map(AnyForecaster::look_back).max());
        let longest = self.horizon.max(look_back.unwrap_or(0).min(MAX_STEPS));
        series.tail((RECENT_VALUES / series.width()).max(500).max(12 * longest))
    }

    /// Each forecaster's candidates, simplest first.
    fn candidates_and_first_origin(
        &self,
        series: Past<'_>,
        screen: &Screen,
    ) -> Result<(Vec<Vec<AnyForecaster>>, usize)> {
        let (horizon, rows) = (self.horizon, first_origin(series.rows(), self.horizon));
        let is_alone = self.forecasters.len() == 1;
        let space = SearchSpace {
            horizon,
            columns: series.width(),
            rows,
            season: screen.season,
            long_season: screen.long_season,
            is_intermittent: (0..series.width())
                .any(|column| is_intermittent(series.column(column))),
            look_back: self.look_back,
            is_alone,
        };
        let needs = |candidate: &AnyForecaster| candidate.least_rows(horizon);
        let is_ample = |candidate: &AnyForecaster| {
            let ample = needs(candidate).saturating_add(candidate.look_back());
            ample <= rows || candidate.learns_nothing || self.look_back.is_some()
        };
        let mut families = Vec::new();
        for forecaster in
            self.forecasters.iter().filter(|own| self.shared.is_none() || !own.is::<Lstcn>())
        {
            let mut candidates: Vec<_> =
                forecaster.variants(&space)?.into_iter().map(SeasonalNaive::simplify).collect();
            if !is_alone || candidates.iter().any(is_ample) {
                candidates.retain(is_ample);
            }
            families.push(candidates);
        }
        // One that was asked for may need more rows than the first origin usually leaves.
        let least = families.iter().flatten().map(needs).min().unwrap_or(0);
        let first = (series.rows() - horizon).min(rows.max(least.saturating_mul(5) / 4));
        families.iter_mut().for_each(|candidates| {
            candidates.retain(|candidate| needs(candidate) <= first.max(least))
        });
        families.retain(|candidates| !candidates.is_empty());
        Ok((families, first))
    }
}

impl Member {
    fn of(origins: &Origins<'_>, candidate: &AnyForecaster) -> Result<Self> {
        Self::validate(origins, |past| candidate.fit_to(past, origins.horizon))
    }

    fn validate(
        origins: &Origins<'_>,
        fit: impl Fn(Past<'_>) -> Result<AnyForecastModel>,
    ) -> Result<Self> {
        let (forecasts, checked) = origins.forecast(fit)?;
        Ok(Self { rmse: origins.rmse(&forecasts), checked, is_shared: false, forecasts })
    }
}

impl Contest<'_> {
    /// `tried` hears of the effort since it last did, in first looks.
    fn best_of(
        &self,
        mut candidates: Vec<AnyForecaster>,
        tried: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Member> {
        if candidates.len() > FINALISTS + 1 {
            candidates = self.finalists(candidates, tried)?;
        }
        let validate = |candidate| Member::of(&self.origins, candidate);
        let mut members = Vec::new();
        for batch in candidates.chunks(rayon::current_num_threads()) {
            members.par_extend(batch.par_iter().map(validate));
            tried(FULL_EFFORT * batch.len())?;
        }
        let losses = |member: &Result<Member>| {
            Some(self.origins.losses(&member.as_ref().ok()?.forecasts, &self.units))
        };
        let overlap = self.origins.horizon * self.origins.origins.len() / self.origins.span();
        members.swap_remove(winner(&members.iter().map(losses).collect::<Vec<_>>(), overlap))
    }

    /// The best few at a first look, and the simplest.
    fn finalists(
        &self,
        candidates: Vec<AnyForecaster>,
        tried: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Vec<AnyForecaster>> {
        let (origins, mut losses) = (self.origins.for_first_look(), Vec::<f64>::new());
        let loss = |candidate| match Member::of(&origins, candidate) {
            Ok(member) => origins.losses(&member.forecasts, &self.units).iter().sum(),
            Err(_) => f64::INFINITY,
        };
        for batch in candidates.chunks(AT_ONCE) {
            losses.par_extend(batch.par_iter().map(loss));
            tried(batch.len())?;
        }
        let mut places: Vec<_> = (1..candidates.len()).collect();
        places.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
        Ok([0].iter().chain(&places[..FINALISTS]).map(|&at| candidates[at].clone()).collect())
    }
}

impl Choice {
    fn blend(origins: &Origins<'_>, members: Vec<Member>, naive: &[f64]) -> Self {
        let validated: Vec<_> =
            members.iter().map(|member| (member.checked.forecaster(), &member.forecasts)).collect();
        let shares = shares(origins, &validated);
        let total = |at: usize| shares.row(at).iter().sum::<f64>();
        let mut kept: Vec<_> =
            members.into_iter().enumerate().filter(|(at, _)| total(*at) > 0.0).collect();
        kept.sort_by(|(a, _), (b, _)| total(*b).total_cmp(&total(*a)));
        let (places, members): (Vec<_>, Vec<Member>) = kept.into_iter().unzip();
        let shares = shares.pick(&places);

        let mut blend = Samples::zeros(origins.origins.len(), origins.horizon * naive.len());
        members
            .iter()
            .zip(shares.rows())
            .for_each(|(member, shares)| add_share(&mut blend, &member.forecasts, shares));
        let rmse = origins.rmse(&blend).into_iter().zip(naive);
        let validation =
            rmse.map(|(model, &last_value)| ValidationRmse { model, last_value }).collect();
        Self { members, shares, errors: ErrorDistribution::of(origins, &blend), validation }
    }
}

/// The best candidate, unless the first, which is the simplest, is within a standard error of it.
/// `overlap` is how many origins share a row of their horizons.
fn winner(losses: &[Option<Vec<f64>>], overlap: usize) -> usize {
    let total = |at: usize| losses[at].as_ref().map_or(f64::INFINITY, |each| each.iter().sum());
    let best = (0..losses.len()).min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
    let (Some(of_best), Some(of_first)) = (&losses[best], &losses[0]) else { return best };
    let gains: Vec<_> = of_first.iter().zip(of_best).map(|(first, best)| first - best).collect();
    let (count, mean) = (gains.len() as f64, gains.iter().sum::<f64>() / gains.len() as f64);
    let squares: f64 = gains.iter().map(|gain| (gain - mean).powi(2)).sum();
    let standard_error = (squares * (overlap.max(1) as f64).sqrt()).sqrt() / count;
    if mean > standard_error.min(0.15 * total(0) / count) { best } else { 0 }
}
