//! A forecast as a chart, with the series' own times on its axis.

use fcm_data::Timeline;
use fcm_data::series::History;
use fcm_ml::forecast::FittedForecaster;
use fcm_plot::numbers::significant;
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};

use super::{ColumnForecast, Forecast, SeriesForecast, each_series};
use crate::present::title;

pub(super) const MOST_PANELS: usize = 12;
const MOST_TICKS: usize = 24;

/// What a chart shows of a series besides its forecast.
#[derive(Debug)]
pub(super) struct Drawn {
    timeline: Timeline,
    /// Each variable's name, and its latest values at their steps before the series' end.
    observed: Vec<(String, Vec<[f64; 2]>)>,
}

impl Drawn {
    pub(super) fn new(
        parts: &[History],
        fitted: &[FittedForecaster],
        timeline: &Timeline,
        horizon: usize,
    ) -> Self {
        let (steps, mut observed) = ((4 * horizon).max(60), Vec::new());
        for (part, fitted) in parts.iter().zip(fitted) {
            // After resuming, the table may have only the last few rows.
            let value = |back: usize, column: usize| {
                let rows =
                    [&part.values, fitted.recent()].into_iter().find(|rows| back < rows.len())?;
                Some([
                    -((back + part.steps_behind) as f64),
                    rows.row(rows.len() - 1 - back)[column],
                ])
            };
            let line = |column| (0..steps).rev().filter_map(|back| value(back, column)).collect();
            observed.extend(
                part.learned
                    .names
                    .iter()
                    .enumerate()
                    .map(|(column, name)| (name.clone(), line(column))),
            );
        }
        Self { timeline: timeline.clone(), observed }
    }

    pub(super) fn last_time(&self) -> String {
        self.timeline.label(0).unwrap_or_default()
    }

    /// Times at even steps around the first that is forecast, whole seasons apart if several are in view.
    fn ticks(&self, first: i64, last: i64, height: f64) -> XySeries {
        let (span, calendar) = ((last - first) as usize, &self.timeline.calendar);
        let season = calendar.season().filter(|&season| span >= 3 * season).unwrap_or(1);
        let stride = (span.div_ceil(MOST_TICKS).div_ceil(season) * season).max(1) as i64;
        let steps = (first..=last).filter(|step| (step - 1) % stride == 0);
        let (points, mut labels): (Vec<_>, Vec<_>) = steps
            .filter_map(|step| Some(([step as f64, height], self.timeline.label(step)?)))
            .unzip();
        let without_zone = |label: &str| {
            label.split_once('T').map_or(label.to_owned(), |(date, time)| {
                format!("{date} {}", time.split(['+', '-', 'Z']).next().unwrap_or(time))
            })
        };
        labels = labels.iter().map(|label| without_zone(label)).collect();
        // What all end in says nothing.
        for end in [":00", " 00:00"] {
            if labels.iter().all(|label| label.ends_with(end)) {
                labels.iter_mut().for_each(|label| label.truncate(label.len() - end.len()));
            }
        }
        XySeries { mark: Mark::Ticks(labels), points }
    }
}

impl Forecast {
    /// A panel for each variable of each series, with its latest values and its forecast.
    pub fn chart(&self, source: &str) -> XyChart {
        let count: usize = self.series.iter().map(|series| series.columns.len()).sum();
        let panels = self
            .series
            .iter()
            .flat_map(|series| series.columns.iter().filter_map(|column| series.panel(column)));
        let panels: Vec<_> = panels.take(MOST_PANELS).collect();
        let mut notes = vec![format!("Model: {}.", self.model_in_words())];
        notes.extend(
            (count > panels.len())
                .then(|| format!("The first {} of {count} are drawn.", panels.len())),
        );
        XyChart {
            caption: Caption { title: title("Forecast", source), notes },
            x_label: self.time_column.clone(),
            vertical: Vertical::Own,
            abreast: count.div_ceil(4).min(2),
            labels: vec!["Observed".into(), "Forecast".into(), self.interval_heading()],
            panels,
        }
    }
}

impl SeriesForecast {
    fn panel(&self, column: &ColumnForecast) -> Option<Panel<XySeries>> {
        let drawn = self.drawn.as_ref()?;
        let (_, observed) = drawn.observed.iter().find(|(name, _)| *name == column.name)?;
        let last = *observed.iter().rfind(|point| !point[1].is_nan())?;
        let ahead = |values: &[f64]| -> Vec<_> {
            [last]
                .into_iter()
                .chain((1..).zip(values).map(|(step, &value)| [f64::from(step), value]))
                .collect()
        };
        let outline = ahead(&column.low).into_iter().chain(ahead(&column.high).into_iter().rev());
        let items = vec![
            XySeries { mark: Mark::Line, points: observed.clone() },
            XySeries { mark: Mark::Line, points: ahead(&column.forecast) },
            XySeries { mark: Mark::Area, points: outline.collect() },
            drawn.ticks(observed[0][0] as i64, column.forecast.len() as i64, last[1]),
        ];
        let [rmse, naive] = [column.rmse, column.last_value_rmse].map(significant);
        let scores = format!("RMSE in validation {rmse}; the last value has {naive}");
        Some(Panel::new(each_series::title(&self.key, &column.name), scores, items))
    }
}
