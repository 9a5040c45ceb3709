//! The next rows, with their intervals.

use std::collections::BTreeMap;
use std::sync::Arc;

use fcm_data::schema::Role;
use fcm_data::series::{Histories, Learned};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::chart::Drawn;
use super::{FailedSeries, SavedForecaster};

/// What results call several forecasters together.
pub const BLEND: &str = "blend";

/// The next rows of a table's series.
///
/// It serialises with `interval` and `roles`. A lone series' fields stand beside those; if columns name the
/// series, there are `series_columns`, `series` and `failed`.
#[derive(Debug)]
pub struct Forecast {
    /// The percentage of values that the intervals should hold.
    pub interval: f64,
    /// What each column of the table was taken for.
    pub roles: BTreeMap<String, Role>,
    /// The columns that name each series. It is empty if the table is one series.
    pub series_columns: Vec<String>,
    /// The heading of the times.
    pub time_column: String,
    /// In the table's order. There is at least one.
    pub series: Vec<SeriesForecast>,
    /// The series that have no forecast.
    pub failed: Vec<FailedSeries>,
    /// What can be saved, resumed and explained, if it was kept.
    pub forecaster: SavedForecaster,
}

/// The next rows of one series.
#[derive(Debug, Serialize)]
pub struct SeriesForecast {
    /// Each variable's forecast.
    pub columns: Vec<ColumnForecast>,
    /// What the columns that name it hold.
    pub key: Vec<String>,
    /// The most rows that a forecaster needs.
    pub look_back: usize,
    /// The forecaster's name, or [`BLEND`].
    pub model: &'static str,
    /// The time of each forecast row. Series that end together share them.
    #[serde(serialize_with = "as_list")]
    pub times: Arc<[String]>,
    /// How many steps were learned from this table.
    #[serde(skip)]
    pub rows: usize,
    /// Only the first few series have it.
    #[serde(skip)]
    pub(super) drawn: Option<Box<Drawn>>,
}

/// One variable's next values.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnForecast {
    /// For each step.
    pub forecast: Vec<f64>,
    /// The intervals' upper ends.
    pub high: Vec<f64>,
    /// The RMSE of repeating the last value, in validation.
    pub last_value_rmse: f64,
    /// The intervals' lower ends.
    pub low: Vec<f64>,
    /// Its heading.
    pub name: String,
    /// In the validation that chose the blend.
    pub rmse: f64,
    /// The forecasters that make it, the largest first.
    pub shares: Box<[Share]>,
}

/// How much a forecaster counts in a blend.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share {
    /// Its name.
    pub model: &'static str,
    /// A column's shares add up to 1.
    pub share: f64,
    /// Its name with its main settings, for a lone series.
    #[serde(skip)]
    pub(super) label: Option<Box<str>>,
}

impl Forecast {
    pub(super) fn new(table: &Histories, horizon: usize, interval: f64) -> Self {
        let Learned { schema, series, known, is_missing_zero, .. } = &table.learned;
        let learned = Learned {
            schema: schema.clone(),
            series: series.clone(),
            known: known.clone(),
            is_missing_zero: *is_missing_zero,
            parts: Vec::new(),
        };
        Self {
            interval,
            roles: table.schema.roles(),
            series_columns: series.clone(),
            time_column: table
                .time_name()
                .filter(|name| !name.is_empty())
                .unwrap_or("Step")
                .to_owned(),
            series: Vec::new(),
            failed: Vec::new(),
            forecaster: SavedForecaster { learned, horizon, fitted: Vec::new() },
        }
    }

    pub(super) fn push(&mut self, mut series: SeriesForecast) {
        if let Some(alike) =
            self.series.iter().rev().take(16).find(|earlier| earlier.times == series.times)
        {
            series.times = Arc::clone(&alike.times);
        }
        series.columns.shrink_to_fit();
        self.series.push(series);
    }
}

/// Keys are in the order of the alphabet, as in every command's JSON.
impl Serialize for Forecast {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Forecast", 6)?;
        if let ([], [only]) = (&self.series_columns[..], &self.series[..]) {
            fields.serialize_field("columns", &only.columns)?;
            fields.serialize_field("interval", &self.interval)?;
            fields.serialize_field("look_back", &only.look_back)?;
            fields.serialize_field("model", only.model)?;
            fields.serialize_field("roles", &self.roles)?;
            fields.serialize_field("times", &*only.times)?;
        } else {
            fields.serialize_field("failed", &self.failed)?;
            fields.serialize_field("interval", &self.interval)?;
            fields.serialize_field("roles", &self.roles)?;
            fields.serialize_field("series", &self.series)?;
            fields.serialize_field("series_columns", &self.series_columns)?;
        }
        fields.end()
    }
}

fn as_list<S: Serializer>(times: &Arc<[String]>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(times.iter())
}
