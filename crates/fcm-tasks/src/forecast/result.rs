//! The next rows, with their intervals.

use std::collections::BTreeMap;

use fcm_data::schema::Role;
use fcm_data::series::History;
use fcm_plot::numbers::{fixed, significant};
use fcm_plot::{
    Caption, Mark, Panel, ResultColumn, ResultTable, Style, Vertical, XyChart, XySeries, cells,
};
use serde::Serialize;

use super::SavedForecaster;
use crate::present::title;
use crate::{About, Context, ErrorKind, NoteKind, Result};

const MOST_PANELS: usize = 12;

/// The next rows of a series.
#[derive(Debug, Serialize)]
pub struct Forecast {
    /// The forecaster's name.
    pub model: &'static str,
    /// How many rows it reads.
    pub look_back: usize,
    /// The percentage of values that the intervals should hold.
    pub interval: f64,
    /// What each column of the table was taken for.
    pub roles: BTreeMap<String, Role>,
    /// The time of each forecast row.
    pub times: Vec<String>,
    /// Each variable's forecast.
    pub columns: Vec<ColumnForecast>,
    /// The time of the last known row.
    #[serde(skip)]
    pub last_time: String,
    /// What can be saved, resumed and explained.
    #[serde(skip)]
    pub forecaster: SavedForecaster,
}

/// One variable's next values.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnForecast {
    /// Its heading.
    pub name: String,
    /// For each step.
    pub forecast: Vec<f64>,
    /// The intervals' lower ends.
    pub low: Vec<f64>,
    /// Their upper ends.
    pub high: Vec<f64>,
    /// In the validation that chose the model.
    pub rmse: f64,
    /// That of repeating the last value.
    pub last_value_rmse: f64,
    /// The latest values, for a chart.
    #[serde(skip)]
    observed: Vec<f64>,
    #[serde(skip)]
    first_half_width: f64,
}

impl Forecast {
    pub(super) fn new(
        forecaster: SavedForecaster,
        series: &History,
        interval: f64,
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let SavedForecaster { names, learned, fitted } = &forecaster;
        fitted
            .jumped_columns()
            .for_each(|column| context.note(NoteKind::Jumped(names[column].clone())));
        let times: Option<Vec<_>> =
            (0..=fitted.horizon()).map(|step| learned.timeline.label(step)).collect();
        let mut times = times.ok_or(ErrorKind::PastYear9999).about("series")?;
        let values = fitted.forecast().about("series")?;
        let half_widths = fitted.half_widths(interval / 100.0).about("interval")?;
        let known = std::cmp::max_by_key(fitted.recent(), &series.values, |rows| rows.len());
        let first_drawn = known.len().saturating_sub((4 * fitted.horizon()).max(60));
        let column = |(at, name): (usize, &String)| {
            let pairs = || values.column(at).zip(half_widths.column(at));
            ColumnForecast {
                name: name.clone(),
                forecast: values.column(at).collect(),
                low: pairs().map(|(value, half)| value - half).collect(),
                high: pairs().map(|(value, half)| value + half).collect(),
                rmse: fitted.validation()[at].model,
                last_value_rmse: fitted.validation()[at].last_value,
                observed: known.column(at).skip(first_drawn).collect(),
                first_half_width: half_widths.row(0)[at],
            }
        };
        Ok(Self {
            model: forecaster.name(),
            look_back: fitted.chosen().look_back(),
            roles: series.schema.roles(),
            columns: names.iter().enumerate().map(column).collect(),
            last_time: times.remove(0),
            interval,
            times,
            forecaster,
        })
    }

    /// The time, each variable's forecast, and then each one's `NAME low` and `NAME high`.
    pub fn table(&self) -> ResultTable {
        let forecasts =
            self.columns.iter().map(|column| ResultColumn::new(&column.name, &column.forecast));
        let bounds = self.columns.iter().flat_map(|ColumnForecast { name, low, high, .. }| {
            [
                ResultColumn::new(format!("{name} low"), low),
                ResultColumn::new(format!("{name} high"), high),
            ]
        });
        ResultTable::new([self.time_column()].into_iter().chain(forecasts).chain(bounds))
    }

    /// For people: each forecast beside its interval, rounded to the digits that mean something.
    pub fn rounded_table(&self) -> ResultTable {
        let rounded =
            self.columns.iter().flat_map(|column| column.rounded(self.interval_heading()));
        ResultTable::new([self.time_column()].into_iter().chain(rounded))
    }

    /// Each variable's RMSE in validation, beside the last value's.
    pub fn validation_table(&self) -> ResultTable {
        let rows = self
            .columns
            .iter()
            .map(|column| cells![&column.name, column.rmse, column.last_value_rmse]);
        ResultTable::from_rows(["Column", "Model", "Last value"], rows).styled([
            Style::Label,
            Style::Significant,
            Style::Significant,
        ])
    }

    /// A panel for each variable, with its latest values and its forecast.
    pub fn chart(&self, source: &str) -> XyChart {
        let (count, mut notes) =
            (self.columns.len(), vec![format!("Model: {}.", self.forecaster.fitted.chosen())]);
        if count > MOST_PANELS {
            notes.push(format!("The first {MOST_PANELS} of {count} columns are drawn."));
        }
        XyChart {
            caption: Caption { title: title("Forecast", source), notes },
            x_label: format!("Steps after {}", self.last_time),
            vertical: Vertical::Own,
            abreast: count.div_ceil(4).min(2),
            labels: vec!["Observed".into(), "Forecast".into(), self.interval_heading()],
            panels: self.columns.iter().take(MOST_PANELS).map(ColumnForecast::panel).collect(),
        }
    }

    fn time_column(&self) -> ResultColumn {
        let name = self.forecaster.learned.timeline.name.as_deref().filter(|name| !name.is_empty());
        ResultColumn::new(name.unwrap_or("Step"), &self.times)
    }

    fn interval_heading(&self) -> String {
        format!("{}% interval", self.interval)
    }
}

impl ColumnForecast {
    fn rounded(&self, interval_heading: String) -> [ResultColumn; 2] {
        // Two digits of the interval's width are all that mean something.
        let size = self.first_half_width.max(1e-4 * self.forecast[0].abs());
        let decimals = (1.0 - size.log10().floor()).max(0.0);
        let shown = |&value| {
            if decimals > 9.0 { significant(value) } else { fixed(value, decimals as u32, "") }
        };
        let ends = self.low.iter().map(shown).zip(self.high.iter().map(shown));
        let ranges =
            ResultColumn::new(interval_heading, ends.map(|(low, high)| format!("{low} to {high}")));
        [ResultColumn::new(&self.name, self.forecast.iter().map(shown)), ranges]
            .map(|column| column.styled(Style::Figures))
    }

    fn panel(&self) -> Panel<XySeries> {
        let (rows, last) = (self.observed.len(), self.observed[self.observed.len() - 1]);
        let past = (0..rows).map(|row| [row as f64 + 1.0 - rows as f64, self.observed[row]]);
        let band = self.low.iter().zip(&self.high).map(|(&low, &high)| [low, high]);
        let items = vec![
            XySeries { mark: Mark::Line, points: past.collect() },
            XySeries::steps([last].into_iter().chain(self.forecast.iter().copied())),
            XySeries::band(&[[last; 2]].into_iter().chain(band).collect::<Vec<_>>()),
        ];
        let [rmse, naive] = [self.rmse, self.last_value_rmse].map(significant);
        Panel::new(
            &self.name,
            format!("RMSE in validation {rmse}; the last value has {naive}"),
            items,
        )
    }
}
