//! One LSTCN for many series.

use fcm_data::{Error, Result, Samples, spread_indices};
use rayon::prelude::*;

use super::{Level, Lstcn, LstcnModel, Moments};
use crate::forecast::rolling::first_origin;
use crate::forecast::screen::Screen;
use crate::forecast::{AnyForecastModel, AnyForecaster, Past, Plan, check_steps};

/// It learns from the last rows of each series, up to so many.
const MOST_ROWS: usize = 2000;
/// The series whose sums are made together. It is fixed, so that the thread count changes no bit.
const AT_ONCE: usize = 16;

/// An LSTCN that has learned from many series, each in its own units. In a [`Plan`] it joins the others,
/// which helps series that are too short to teach a network of their own.
#[derive(Debug)]
pub struct SharedLstcn {
    settings: Lstcn,
    horizon: usize,
    /// It has not seen the rows on which a series validates it.
    early: LstcnModel,
    whole: LstcnModel,
}

/// The sums over some series' windows before validation begins, and over the rest.
struct Sums {
    early: Moments,
    late: Moments,
}

impl SharedLstcn {
    /// More series than these add little, so a caller need not hold them all.
    pub const ENOUGH_SERIES: usize = 2000;

    /// Learns from series of the plan's step, for its horizon.
    ///
    /// # Errors
    /// If none is long enough, or the look-back or horizon is too long for an LSTCN.
    pub fn fit(all: &[Samples], plan: &Plan) -> Result<Self> {
        let horizon = plan.horizon;
        check_steps("the horizon", horizon)?;
        let picked = spread_indices(all.len(), Self::ENOUGH_SERIES).into_iter().map(|at| &all[at]);
        let picked: Vec<_> = picked.filter(|series| series.len() >= plan.least_rows()).collect();
        let room =
            |series: &&Samples| first_origin(series.len(), horizon).saturating_sub(horizon) as f64;
        let room = fcm_data::statistics::median(picked.iter().map(room)).unwrap_or(0.0) as usize;
        let usual = (2 * plan.season.unwrap_or(1)).max(horizon).max(8).min(room * 3 / 4).max(2);
        let look_back = plan.look_back.unwrap_or(usual.min(720));
        let settings = Lstcn { level: Level::Last, ..Lstcn::new(look_back) };

        let sums_of = |series: &&Samples| Sums::of(&settings, series, plan).ok();
        let sum = |some: &[&Samples]| some.iter().filter_map(sums_of).reduce(Sums::plus);
        let mut total: Option<Sums> = None;
        for batch in picked.chunks(8 * AT_ONCE) {
            let parts: Vec<_> = batch.par_chunks(AT_ONCE).filter_map(sum).collect();
            total = total.into_iter().chain(parts).reduce(Sums::plus);
        }
        let too_short = || Error::Unsupported("no series suits a shared LSTCN".into());
        let Sums { early, late } = total.ok_or_else(too_short)?;
        let (penalty, windows) = (
            early.best_penalty(&late)?,
            settings.windows(Past::of(&Samples::zeros(1, 1)), horizon)?,
        );
        let whole = LstcnModel::from_moments(windows.clone(), late.plus(&early), penalty)?;
        let early = LstcnModel::from_moments(windows, early, penalty)?;
        Ok(Self { settings, horizon, early, whole })
    }

    pub(in crate::forecast) fn forecaster(&self) -> AnyForecaster {
        AnyForecaster::new("lstcn", self.settings.clone()).fixing_all()
    }

    /// The network for validating on a series that begins with these rows.
    pub(in crate::forecast) fn to_validate(&self, past: Past<'_>) -> Result<AnyForecastModel> {
        self.in_units_of(&self.early, past)
    }

    /// The network for continuing this series.
    pub(in crate::forecast) fn to_forecast(&self, past: Past<'_>) -> Result<AnyForecastModel> {
        self.in_units_of(&self.whole, past)
    }

    fn in_units_of(&self, network: &LstcnModel, past: Past<'_>) -> Result<AnyForecastModel> {
        let windows = self.settings.windows(past, self.horizon)?;
        self.forecaster().with_model(Box::new(network.with_windows(windows)))
    }
}

impl Sums {
    fn of(settings: &Lstcn, series: &Samples, plan: &Plan) -> Result<Self> {
        let series = Past::of(series).tail(MOST_ROWS).to_samples();
        let fed = Screen::of(plan, &series).feed(series, 0)?;
        // The few stand-ins of one series are lost among the others' rows.
        let (past, horizon) = (Past::of(&fed.values), plan.horizon);
        let model = settings.untrained(past, horizon)?;
        let end = |rows: usize| (rows + 1).saturating_sub(horizon).max(settings.look_back);
        let (split, end) = (end(first_origin(past.rows(), horizon)), end(past.rows()));
        Ok(Self {
            early: model.moments(past, settings.look_back..split),
            late: model.moments(past, split..end),
        })
    }

    fn plus(self, other: Self) -> Self {
        Self { early: self.early.plus(&other.early), late: self.late.plus(&other.late) }
    }
}
