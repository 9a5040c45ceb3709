use fcm_data::{Error, Result, Samples};
use serde::{Deserialize, Serialize};

use super::choice::{Plan, Watch};
use super::jumps::Jumps;
use super::rolling::Spread;
use super::{Forecaster, Model, Past};
use crate::support::check_range;

/// A model that cannot learn patch by patch keeps its last rows, up to this many values, to be refitted.
const KEPT_VALUES: usize = 100_000;

/// A chosen and fitted forecaster with its recent rows and its past misses: all that the next forecast
/// needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outlook {
    forecaster: Forecaster,
    model: Model,
    recent: Samples,
    spread: Spread,
    /// Each column's `[ours, the last value's]`.
    validation: Vec<[f64; 2]>,
    /// Each column's standard deviation.
    units: Vec<f64>,
    jumps: Vec<Jumps>,
}

/// How one past value moves the next value of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// The column that acts.
    pub cause: usize,
    /// How many rows back; 1 is the last.
    pub lag: usize,
    /// The column that is forecast.
    pub effect: usize,
    /// The slope at the latest rows, in standard deviations of each.
    pub slope: f64,
}

impl Outlook {
    /// Chooses by rolling validation on the last 40% of the rows, and then fits to all.
    pub fn fit(series: &Samples, plan: &Plan, watch: Watch<'_>) -> Result<Self> {
        let choice = plan.choose(series, watch)?;
        let settled = series.len() - choice.forecaster.look_back().max(3).min(series.len() / 4);
        let earlier =
            Past { values: &series.values()[..settled * series.width()], width: series.width() };
        let mut jumps: Vec<_> =
            (0..series.width()).map(|at| Jumps::after(earlier.column(at))).collect();
        let series = &calmed(series.clone(), settled, &mut jumps);
        let model = choice.forecaster.fit(series, series.len(), plan.horizon)?;
        let kept = match &model {
            Model::Lstcn(own) => own.overlap(),
            _ => kept_rows(&choice.forecaster, series.width()),
        };
        let validation = choice
            .misses
            .rmse()
            .into_iter()
            .zip(choice.naive.rmse())
            .map(<[f64; 2]>::from)
            .collect();
        let units = Past { values: series.values(), width: series.width() }
            .moments()
            .iter()
            .map(|own| own[1])
            .collect();
        Ok(Self {
            recent: last_rows(series, kept),
            spread: choice.misses.spread(),
            forecaster: choice.forecaster,
            model,
            validation,
            units,
            jumps,
        })
    }

    /// Refuses an outlook whose parts do not fit each other. Call it on one that was loaded.
    pub fn check(&self) -> Result<()> {
        let [columns, look_back, longest] = self.model.shape().ok_or(Error::Damaged)?;
        let is_whole =
            [self.recent.width(), self.validation.len(), self.units.len(), self.jumps.len()]
                == [columns; 4]
                && self.recent.len() >= look_back
                && (1..=longest).contains(&self.horizon())
                && self.spread.fits([self.horizon(), columns]);
        if is_whole { Ok(()) } else { Err(Error::Damaged) }
    }

    /// The settings that were chosen.
    pub fn forecaster(&self) -> &Forecaster {
        &self.forecaster
    }

    /// The fitted model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// How many rows it forecasts.
    pub fn horizon(&self) -> usize {
        self.spread.typical.len()
    }

    /// The latest rows that it knows, less any jump without precedent.
    pub fn recent(&self) -> &Samples {
        &self.recent
    }

    /// Each column's RMSE in validation, as `[ours, the last value's]`. The forecaster was chosen on those
    /// rows, so a [`backtest`](super::backtest) is the fairer test.
    pub fn validation(&self) -> &[[f64; 2]] {
        &self.validation
    }

    /// The next rows.
    pub fn forecast(&self) -> Samples {
        self.plus(self.forecast_after(&self.recent).expect("the outlook is whole"), Jumps::shift)
    }

    /// The columns that have just jumped as never before. Their intervals are wider by that jump.
    pub fn unsettled(&self) -> impl Iterator<Item = usize> {
        (0..self.jumps.len()).filter(|&at| self.jumps[at].doubt() > 0.0)
    }

    fn plus(&self, mut rows: Samples, term: fn(&Jumps) -> f64) -> Samples {
        let pairs = rows.values_mut().iter_mut().zip(self.jumps.iter().cycle());
        pairs.for_each(|(own, jumps)| *own += term(jumps));
        rows
    }

    fn forecast_after(&self, series: &Samples) -> Result<Samples> {
        let all = self.model.forecast(series, &[series.len()], self.horizon())?;
        Ok(Samples::from_fn(self.horizon(), series.width(), |step, column| {
            all.row(0)[step * series.width() + column]
        }))
    }

    /// For each step and column, half the width of the interval that should hold this share of the values.
    pub fn half_widths(&self, share: f64) -> Result<Samples> {
        check_range("the interval's share", share, [0.5, 0.995])?;
        Ok(self.plus(self.spread.half_widths(share), Jumps::doubt))
    }

    /// Learns from the rows that follow those it knows. Its settings and intervals stay.
    pub fn update(&mut self, rows: &Samples) -> Result<()> {
        if rows.width() != self.recent.width() {
            return Err(Error::Shape {
                what: "columns",
                expected: self.recent.width(),
                found: rows.width(),
            });
        } else if rows.values().iter().any(|own| own.abs() >= 1e150) {
            return Err(Error::Numerical);
        }
        let rows = calmed(rows.clone(), 0, &mut self.jumps);
        let (all, horizon) = (
            Samples::new(rows.width(), [self.recent.values(), rows.values()].concat())?,
            self.horizon(),
        );
        let kept = if let Model::Lstcn(own) = &mut self.model {
            all.len() - own.learn(&all)?
        } else {
            self.model = self.forecaster.fit(&all, all.len(), horizon)?;
            kept_rows(&self.forecaster, all.width())
        };
        self.recent = last_rows(&all, kept);
        Ok(())
    }

    /// Which column and lag drives which, strongest first. Those without effect are left out.
    pub fn influences(&self) -> Result<Vec<Influence>> {
        let [columns, look_back, _] = self.model.shape().ok_or(Error::Damaged)?;
        let (window, mut all) = (last_rows(&self.recent, look_back), Vec::new());
        for (lag, cause) in
            (1..=look_back).flat_map(|lag| (0..columns).map(move |cause| (lag, cause)))
        {
            let [below, above] = [-1e-3, 1e-3].map(|nudge| {
                let mut nudged = window.clone();
                nudged.values_mut()[(look_back - lag) * columns + cause] +=
                    nudge * self.units[cause];
                self.model.forecast(&nudged, &[look_back], 1)
            });
            for (effect, (below, above)) in below?.row(0).iter().zip(above?.row(0)).enumerate() {
                let slope = (above - below) / 2e-3 / self.units[effect];
                all.extend((slope.abs() > 1e-6).then_some(Influence { cause, lag, effect, slope }));
            }
        }
        all.sort_by(|a, b| b.slope.abs().total_cmp(&a.slope.abs()));
        Ok(all)
    }
}

fn calmed(mut rows: Samples, first: usize, jumps: &mut [Jumps]) -> Samples {
    for row in rows.rows_mut().skip(first) {
        row.iter_mut().zip(&mut *jumps).for_each(|(own, jumps)| *own = jumps.calm(*own));
    }
    rows
}

fn kept_rows(forecaster: &Forecaster, columns: usize) -> usize {
    match forecaster {
        Forecaster::Naive(season) => *season,
        _ => (KEPT_VALUES / columns).max(forecaster.look_back().saturating_mul(10)),
    }
}

fn last_rows(series: &Samples, rows: usize) -> Samples {
    let rows = rows.min(series.len());
    Samples::from_view(series.view().subrows(series.len() - rows, rows))
}
