//! Fits a blend, and brings it up to date.

use fcm_data::numeric::root_mean_square;
use fcm_data::observer::{Watch, unwatched};
use fcm_data::{Error, Result, Samples};

use super::{FittedForecaster, HiddenJump, State};
use crate::forecast::bounds::Bounds;
use crate::forecast::choice::Choice;
use crate::forecast::known::KnownEffects;
use crate::forecast::plan::check_length;
use crate::forecast::screen::{Fed, Screen};
use crate::forecast::{AnyForecastModel, Observed, Oddity, Past, Plan, check_steps};

/// A model that cannot learn incrementally keeps its last rows, up to this many values, to be refitted.
const KEPT_VALUES: usize = 100_000;
/// A refit may move the forecast by so many times the error of the model that was checked.
const MOST_MOVE: f64 = 2.0;

impl FittedForecaster {
    /// Chooses settings and shares by rolling validation on the last 40% of the rows, and then fits to all.
    ///
    /// # Errors
    /// If the series has fewer than [`Plan::least_rows`], or no candidate can be fitted.
    pub fn fit<'a>(series: impl Into<Observed<'a>>, plan: &Plan) -> Result<Self> {
        Self::fit_watched(series.into(), plan, unwatched())
    }

    /// As [`fit`](Self::fit), with an observer.
    ///
    /// # Errors
    /// Also if it is cancelled.
    pub fn fit_watched(series: Observed<'_>, plan: &Plan, watch: Watch<'_>) -> Result<Self> {
        let (Observed { values, known }, horizon) = (series, plan.horizon);
        check_steps("the horizon", horizon)?;
        [plan.season, plan.long_season]
            .iter()
            .flatten()
            .try_for_each(|&rows| check_steps("the season", rows))?;
        check_length(format_args!("a horizon of {horizon}"), plan.least_rows(), values.len())?;
        let screen = Screen::of(plan, values);
        let effects = known
            .map(|known| KnownEffects::fit(values, known, screen.season.unwrap_or(1)))
            .transpose()?;
        let base = without_effects(effects.as_ref(), series)?;
        let unsettled = Past::of(&base).tail(screen.patience()).to_samples();
        let fed = screen.feed(base, 0)?;
        let floors: Vec<_> = (0..values.width())
            .map(|column| !plan.allows_negative && !has_negative(values, column))
            .collect();
        let bounds = Bounds::of(fed.past(), &floors);

        let Choice { members, shares, errors, validation } =
            plan.choose(fed.past(), &screen, &bounds, watch)?;
        let mut models = members.into_iter().map(|member| {
            let refitted = match plan.shared.as_ref().filter(|_| member.is_shared) {
                Some(shared) => shared.to_forecast(fed.past()),
                None => member.checked.forecaster().fit_to(fed.past(), horizon),
            };
            let refitted = refitted.ok().filter(|refitted| {
                agrees(refitted, &member.checked, &member.rmse, fed.past(), horizon)
            });
            refitted.unwrap_or(member.checked)
        });
        let (model, partners) =
            (models.next().ok_or(Error::Empty("forecaster"))?, models.collect::<Vec<_>>());
        let pending = [&model]
            .into_iter()
            .chain(&partners)
            .map(|model| model.model.overlap().unwrap_or(0))
            .collect();
        let deviations = fed.past().standards().map(|column| column.deviation).collect();
        let (unseen, doubts, jumps, oddities) = Default::default();
        let (shares, recent) = (Some(shares), Samples::zeros(0, values.width()));
        let state = State {
            shares,
            recent,
            forgotten: None,
            unseen,
            unsettled: Vec::new(),
            pending,
            screen,
            bounds,
            doubts,
            effects,
            errors,
            validation,
            deviations,
            jumps,
            oddities,
        };
        let mut fitted = Self { model, partners, state };
        fitted.remember(fed, &unsettled)?;
        Ok(fitted)
    }

    /// Learns from the rows that follow those it knows. Its settings, shares and past errors stay.
    ///
    /// # Errors
    /// If the rows have other columns or known inputs.
    pub fn update<'a>(&mut self, rows: impl Into<Observed<'a>>) -> Result<()> {
        let rows = rows.into();
        self.check_rows()?;
        self.learn(rows, rows.values.len(), true)
    }

    /// Takes these rows as its past in place of those that it has forgotten, and learns the last `new` of them.
    /// A model that needs all rows at once is refitted only if they are as many as it had.
    ///
    /// # Errors
    /// As for [`update`](Self::update), or if they are fewer than its look-back or two seasons.
    pub fn recall<'a>(&mut self, rows: impl Into<Observed<'a>>, new: usize) -> Result<()> {
        let (rows, had) = (rows.into(), self.state.forgotten.unwrap_or(self.state.recent.len()));
        let season = self.state.screen.long_season.or(self.state.screen.season).unwrap_or(1);
        let needed = self.models().map(|model| model.shape.look_back).fold(2 * season, usize::max);
        check_length(
            format_args!("a forecaster without its file of rows"),
            needed.min(had),
            rows.values.len(),
        )?;
        let before = self.state.clone();
        (self.state.recent, self.state.forgotten) = (Samples::zeros(0, self.columns()), None);
        (self.state.unseen, self.state.unsettled, self.state.jumps) = Default::default();
        self.learn(rows, new, rows.values.len() >= had).inspect_err(|_| self.state = before)
    }

    fn learn(&mut self, rows: Observed<'_>, added: usize, refits: bool) -> Result<()> {
        let ((fed, unsettled), horizon) = (self.continued(rows, usize::MAX)?, self.horizon());
        let (state, past) = (&mut self.state, fed.past());
        state.pending.resize(1 + self.partners.len(), state.recent.len());
        let rmse: Vec<_> = state.validation.iter().map(|rmse| rmse.model).collect();
        for (model, pending) in
            [&mut self.model].into_iter().chain(&mut self.partners).zip(&mut state.pending)
        {
            if model.model.overlap().is_some() {
                let patch = past.tail(pending.saturating_add(added));
                *pending = patch.rows().saturating_sub(model.model.learn(patch)?);
            } else if refits
                && let Ok(refitted) = model.forecaster().fit_to(past, horizon)
                && agrees(&refitted, model, &rmse, past, horizon)
            {
                *model = refitted;
            }
        }
        state.jumps.iter_mut().for_each(|jump| *jump = jump.after(added));
        state.bounds = state.bounds_with(&fed, rows.values);
        self.remember(fed, &unsettled)
    }

    /// The last recent rows, up to `most`, and then the new ones, as models are fed them. With them come
    /// the last few as they were observed.
    pub(super) fn continued(&self, rows: Observed<'_>, most: usize) -> Result<(Fed, Samples)> {
        self.model.shape.check_columns(rows.values.width())?;
        let (state, columns) = (&self.state, self.columns());
        let mut new = without_effects(state.effects.as_ref(), rows)?;
        HiddenJump::add(&state.jumps, &mut new, -1.0);
        let mut values = state.recent.values().to_vec();
        state.unseen.iter().for_each(|&at| values[at] = f64::NAN);
        values.truncate(values.len() - state.unsettled.len());
        let settled = values.len() / columns;
        values.extend(state.unsettled.iter().map(|value| value.unwrap_or(f64::NAN)));
        values.extend_from_slice(new.values());
        let first = (values.len() / columns).saturating_sub(most);
        let series = Samples::from_fn(values.len() / columns - first, columns, |row, at| {
            values[(first + row) * columns + at]
        });
        let unsettled = Past::of(&series)
            .tail(state.screen.patience().min(series.len() + first - settled))
            .to_samples();
        Ok((state.screen.feed(series, settled.saturating_sub(first))?, unsettled))
    }

    /// The most rows that a forecast, or the judging of new rows, needs.
    pub(super) fn rows_read(&self) -> usize {
        let reach = self.models().map(AnyForecastModel::reach).max().unwrap_or(1);
        (reach + self.state.screen.patience()).max(self.state.screen.context())
    }

    fn remember(&mut self, fed: Fed, observed: &Samples) -> Result<()> {
        self.state.doubts = self.doubts(&fed, observed)?;
        let kept = |(model, &pending): (&AnyForecastModel, &usize)| match model.model.overlap() {
            Some(_) => pending,
            None if model.forecaster.learns_nothing => 0,
            None => (KEPT_VALUES / self.columns()).max(10 * model.shape.look_back),
        };
        let kept =
            self.models().zip(&self.state.pending).map(kept).fold(self.rows_read(), usize::max);
        let (state, recent, last) = (&mut self.state, fed.past().tail(kept), fed.values.len() - 1);
        state.recent = recent.to_samples();
        state.unseen = (0..recent.unseen.len()).filter(|&at| recent.unseen[at]).collect();
        // Rows that were moved to a new level are settled, and so are those before them.
        let level_begins =
            |oddity: &Oddity| if let Oddity::NewLevel { row, .. } = *oddity { row } else { 0 };
        let open = last + 1 - fed.oddities.iter().map(level_begins).max().unwrap_or(0);
        state.unsettled = Past::of(observed)
            .tail(open)
            .values
            .iter()
            .map(|&value| Some(value).filter(|_| !value.is_nan()))
            .collect();
        state.oddities = fed.oddities;
        for Oddity::Outliers { row, .. } | Oddity::NewLevel { row, .. } in &mut state.oddities {
            *row = last - *row;
        }
        Ok(())
    }
}

impl State {
    /// The bounds once these rows are known.
    pub(super) fn bounds_with(&self, fed: &Fed, observed: &Samples) -> Vec<Bounds> {
        let mut bounds = self.bounds.clone();
        Bounds::widen(&mut bounds, fed.past());
        bounds
            .iter_mut()
            .enumerate()
            .for_each(|(column, bounds)| bounds.has_floor &= !has_negative(observed, column));
        bounds
    }
}

fn has_negative(values: &Samples, column: usize) -> bool {
    values.column(column).any(|value| value < 0.0)
}

fn without_effects(
    effects: Option<&KnownEffects>,
    Observed { values, known }: Observed<'_>,
) -> Result<Samples> {
    effects.iter().try_for_each(|effects| effects.check_inputs(known, values.len()))?;
    Ok(effects
        .zip(known)
        .map_or_else(|| values.clone(), |(effects, known)| effects.remove(values, known)))
}

/// Whether a refit forecasts about what the model does that was `checked`, and found to have this RMSE.
/// No rows are left to test the refit on, so it may replace that model only then.
fn agrees(
    refitted: &AnyForecastModel,
    checked: &AnyForecastModel,
    rmse: &[f64],
    past: Past<'_>,
    horizon: usize,
) -> bool {
    let (rows, columns) = (past.rows(), past.width());
    let earlier = rows.saturating_sub(horizon).max(checked.shape.look_back).min(rows);
    let (Ok(new), Ok(old)) = (
        refitted.forecast_from(past, &[rows], horizon),
        checked.forecast_from(past, &[earlier, rows], horizon),
    ) else {
        return false;
    };
    let gap = |a: &[f64], b: &[f64], column: usize| {
        root_mean_square(a.iter().zip(b).skip(column).step_by(columns).map(|(a, b)| a - b))
    };
    past.standards().zip(rmse).enumerate().all(|(column, (standard, rmse))| {
        // If the series has changed, the checked model has lately been worse than it was.
        let lately = gap(old.row(0), &past.values[earlier * columns..], column);
        gap(new.row(0), old.row(1), column)
            <= MOST_MOVE * rmse.max(lately).max(1e-6 * standard.deviation)
    })
}
