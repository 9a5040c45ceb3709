//! One series' forecast, from the forecasters of its parts.

use fcm_data::Samples;
use fcm_data::series::{Histories, History};
use fcm_ml::forecast::{FittedForecaster, Oddity, Prediction};

use super::chart::{Drawn, MOST_PANELS};
use super::{BLEND, ColumnForecast, SeriesForecast, Share};
use crate::{About, ErrorKind, NoteKind, Result};

/// A series whose parts each have an up-to-date forecaster.
pub(super) struct Continued<'a> {
    pub(super) table: &'a Histories,
    pub(super) series: usize,
    pub(super) parts: &'a [History],
    pub(super) fitted: &'a [FittedForecaster],
}

impl Continued<'_> {
    pub(super) fn forecast(
        &self,
        horizon: usize,
        interval: f64,
        notes: &mut Vec<NoteKind>,
    ) -> Result<SeriesForecast> {
        let latest = self
            .parts
            .iter()
            .min_by_key(|part| part.steps_behind)
            .ok_or(fcm_data::Error::Damaged)?;
        let timeline = &latest.learned.timeline;
        let times: Option<Vec<_>> = (1..=horizon as i64).map(|step| timeline.label(step)).collect();
        let (times, mut columns) = (times.ok_or(ErrorKind::PastYear9999)?, Vec::new());
        for (part, fitted) in self.parts.iter().zip(self.fitted) {
            let steps = part.steps_behind + horizon;
            self.compare_plans(part, steps, notes)?;
            let prediction =
                fitted.predict(steps, interval / 100.0, self.plans(part, steps)?.as_ref());
            let is_setting = matches!(prediction, Err(fcm_data::Error::Setting { .. }));
            let prediction = prediction.about(if is_setting { "interval" } else { "series" })?;
            columns
                .extend((0..fitted.columns()).map(|at| self.column(part, fitted, &prediction, at)));
            note_oddities(part, fitted, notes);
        }
        columns.sort_by_cached_key(|column| {
            self.table.names.iter().position(|name| *name == column.name)
        });
        let models = || {
            self.fitted.iter().flat_map(FittedForecaster::models).map(|model| model.forecaster())
        };
        let first = self.fitted[0].chosen();
        Ok(SeriesForecast {
            key: self.table.key(self.series).to_vec(),
            model: if models().all(|model| model.name() == first.name()) {
                first.name()
            } else {
                BLEND
            },
            look_back: models().map(fcm_ml::forecast::AnyForecaster::look_back).max().unwrap_or(1),
            rows: self
                .parts
                .iter()
                .map(|part| part.values.len() + part.steps_behind)
                .max()
                .unwrap_or(0),
            drawn: (self.series < 4 * MOST_PANELS)
                .then(|| Drawn::new(self.parts, self.fitted, timeline, horizon).into()),
            times: times.into(),
            columns,
        })
    }

    /// The known inputs of the next steps, all of which must be given.
    fn plans(&self, part: &History, steps: usize) -> Result<Option<Samples>> {
        let Some(known) = &part.known else { return Ok(None) };
        let row = |step: usize| {
            Some(part.values.len() + step)
                .filter(|&row| row < known.len())
                .map(|row| known.row(row))
        };
        let plans = Samples::from_fn(steps, known.width(), |step, at| {
            row(step).map_or(f64::NAN, |row| row[at])
        });
        let Some(at) = plans.values().iter().position(|value| value.is_nan()) else {
            return Ok(Some(plans));
        };
        let mut names =
            self.table.learned.known.iter().flat_map(|column| vec![&column.name; column.width()]);
        let column = names.nth(at % known.width()).cloned().unwrap_or_default();
        let time = part.learned.timeline.label(1 + (at / known.width()) as i64).unwrap_or_default();
        Err(ErrorKind::NoPlan { column, time }.into())
    }

    /// Speaks of plans that the past says nothing about. A resumed forecaster no longer has that past.
    fn compare_plans(&self, part: &History, steps: usize, notes: &mut Vec<NoteKind>) -> Result<()> {
        let Some(known) = part.known.as_ref().filter(|_| self.table.learned.parts.is_empty())
        else {
            return Ok(());
        };
        let (ranges, mut first) =
            (Samples::from_view(known.view().subrows(0, part.values.len())).ranges(), 0);
        for column in &self.table.learned.known {
            let inputs = first..first + column.width();
            let has_varied = ranges[inputs.clone()].iter().any(|[low, high]| low < high);
            let plans = known.rows().skip(part.values.len()).take(steps).zip(1..);
            let far = plans
                .flat_map(|(row, step)| inputs.clone().map(move |input| (input, row[input], step)))
                .find(|&(input, value, _)| {
                    let [low, high] = ranges[input];
                    (value - high).max(low - value) > high - low
                });
            if let Some((input, value, step)) = far {
                let (time, [low, high]) =
                    (part.learned.timeline.label(step).unwrap_or_default(), ranges[input]);
                notes.push(match (has_varied, &column.levels, column.name.clone()) {
                    (false, _, column) => NoteKind::PlanWithoutEffect { column, time },
                    (true, None, column) => NoteKind::FarPlan { column, value, time, low, high },
                    (true, Some(levels), column) => {
                        return Err(ErrorKind::NewPlan {
                            column,
                            level: levels[input - first].clone(),
                            time,
                        }
                        .into());
                    }
                });
            }
            first = inputs.end;
        }
        Ok(())
    }

    fn column(
        &self,
        part: &History,
        fitted: &FittedForecaster,
        prediction: &Prediction,
        at: usize,
    ) -> ColumnForecast {
        let ahead = |rows: &Samples| rows.column(at).skip(part.steps_behind).collect();
        let share = |(forecaster, share): (&fcm_ml::forecast::AnyForecaster, f64)| Share {
            model: forecaster.name(),
            share,
            label: (self.table.count() == 1).then(|| forecaster.to_string().into()),
        };
        ColumnForecast {
            name: part.learned.names[at].clone(),
            forecast: ahead(&prediction.forecast),
            low: ahead(&prediction.low),
            high: ahead(&prediction.high),
            rmse: fitted.validation()[at].model,
            last_value_rmse: fitted.validation()[at].last_value,
            shares: fitted.shares(at).into_iter().map(share).collect(),
        }
    }
}

fn note_oddities(part: &History, fitted: &FittedForecaster, notes: &mut Vec<NoteKind>) {
    let (names, time) = (&part.learned.names, |back: usize| {
        part.learned.timeline.label(-(back as i64)).unwrap_or_default()
    });
    let early = names.iter().filter(|_| part.steps_behind > 0);
    notes.extend(early.map(|name| NoteKind::EndsEarly { column: name.clone(), time: time(0) }));
    notes.extend(fitted.oddities().iter().map(|&oddity| match oddity {
        Oddity::Outliers { column, row, count } => {
            NoteKind::Outliers { column: names[column].clone(), count, time: time(row) }
        }
        Oddity::NewLevel { column, row } => {
            NoteKind::NewLevel { column: names[column].clone(), time: time(row) }
        }
    }));
    notes.extend(
        fitted.doubtful_columns().map(|column| NoteKind::DoubtfulEnd(names[column].clone())),
    );
}
