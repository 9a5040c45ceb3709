//! A forecast as tables, for programs and for people.

use std::collections::BTreeMap;

use fcm_plot::numbers::{counted, fixed, significant};
use fcm_plot::{Block, ResultColumn, ResultTable, Style, cells};

use super::each_series::title;
use super::{BLEND, ColumnForecast, Forecast, SeriesForecast};

/// The series in one of [`Forecast::tables`].
const AT_ONCE: usize = 500;
/// People are shown so many series.
const MOST_SHOWN: usize = 50;

impl Forecast {
    /// The columns that name the series, the time, each variable's forecast, and then each one's `NAME low`
    /// and `NAME high`. It comes in pieces of some hundred series, so that a long one is never held whole.
    pub fn tables(&self) -> impl Iterator<Item = ResultTable> {
        self.series.chunks(AT_ONCE).map(|some| {
            let names = || some[0].columns.iter().map(|column| &column.name).enumerate();
            let column = |at: usize, name: String, of: fn(&ColumnForecast) -> &Vec<f64>| {
                ResultColumn::new(name, some.iter().flat_map(|series| of(&series.columns[at])))
            };
            let forecasts =
                names().map(|(at, name)| column(at, name.clone(), |column| &column.forecast));
            let ends = names().flat_map(|(at, name)| {
                [
                    column(at, format!("{name} low"), |column| &column.low),
                    column(at, format!("{name} high"), |column| &column.high),
                ]
            });
            ResultTable::new(self.leading_columns(some).chain(forecasts).chain(ends))
        })
    }

    /// For people: the table, which `source` names, the forecasts with the digits that mean something, each
    /// forecaster's share, and the errors in validation.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let (first, count) = (&self.series[0], self.series.len());
        let shown = &self.series[..count.min(MOST_SHOWN)];
        let size = match first.drawn.as_ref().filter(|_| self.series_columns.is_empty()) {
            Some(drawn) => format!("{}, up to {}", counted(first.rows, "row"), drawn.last_time()),
            None => format!("{count} series"),
        };
        let rounded = (0..first.columns.len()).flat_map(|at| self.rounded(shown, at));
        let mut blocks = vec![
            Block::Text(format!("{source}: {size}")),
            Block::Text(format!("Model: {}", self.model_in_words())),
            Block::Table(ResultTable::new(self.leading_columns(shown).chain(rounded))),
        ];
        blocks.extend((count > MOST_SHOWN).then(|| {
            Block::Text(format!("These are the first {MOST_SHOWN} series; CSV and JSON have all."))
        }));
        if self.series.iter().any(|series| series.model == BLEND || series.model != first.model) {
            let heading = if count == 1 {
                "Each forecaster's share:"
            } else {
                "Each forecaster's mean share:"
            };
            blocks.extend([Block::Heading(heading.into()), Block::Table(self.share_table())]);
        }
        let heading =
            "RMSE in the validation that chose the model (a backtest is the fairer test):";
        blocks.extend([Block::Heading(heading.into()), Block::Table(self.validation_table(shown))]);
        blocks
    }

    pub(super) fn model_in_words(&self) -> String {
        let mut all =
            self.series.iter().flat_map(|series| &series.columns).flat_map(|column| &column.shares);
        let first = &self.series[0].columns[0].shares[0];
        match &first.label {
            _ if all.clone().any(|share| share.model != first.model) => BLEND.into(),
            Some(label) if all.all(|share| share.label == first.label) => label.to_string(),
            _ => first.model.into(),
        }
    }

    pub(super) fn interval_heading(&self) -> String {
        format!("{}% interval", self.interval)
    }

    fn leading_columns(&self, some: &[SeriesForecast]) -> impl Iterator<Item = ResultColumn> {
        let key = |(at, name)| {
            ResultColumn::new(
                name,
                some.iter().flat_map(|series| vec![&series.key[at]; series.times.len()]),
            )
        };
        let times =
            ResultColumn::new(&self.time_column, some.iter().flat_map(|series| &*series.times));
        self.series_columns.iter().enumerate().map(key).chain([times])
    }

    fn rounded(&self, some: &[SeriesForecast], at: usize) -> [ResultColumn; 2] {
        let (values, ranges): (Vec<_>, Vec<_>) =
            some.iter().flat_map(|series| series.columns[at].rounded()).unzip();
        [
            ResultColumn::new(&some[0].columns[at].name, values),
            ResultColumn::new(self.interval_heading(), ranges),
        ]
        .map(|column| column.styled(Style::Figures))
    }

    /// A row for each forecaster, and a column for each variable.
    fn share_table(&self) -> ResultTable {
        let (columns, mut shares) = (&self.series[0].columns, BTreeMap::<&str, Vec<f64>>::new());
        for (at, column) in self.series.iter().flat_map(|series| series.columns.iter().enumerate())
        {
            for share in &column.shares {
                let row = shares
                    .entry(share.label.as_deref().unwrap_or(share.model))
                    .or_insert_with(|| vec![0.0; columns.len()]);
                row[at] += share.share / self.series.len() as f64;
            }
        }
        let mut shares = Vec::from_iter(shares);
        shares.sort_by(|(_, a), (_, b)| b.iter().sum::<f64>().total_cmp(&a.iter().sum()));
        let column = |(at, column): (usize, &ColumnForecast)| {
            ResultColumn::new(
                &column.name,
                shares.iter().map(|(_, row)| Some(row[at]).filter(|&share| share > 0.0)),
            )
            .styled(Style::Percent(0))
        };
        let labels = ResultColumn::new("Forecaster", shares.iter().map(|(label, _)| *label));
        ResultTable::new([labels].into_iter().chain(columns.iter().enumerate().map(column)))
    }

    fn validation_table(&self, some: &[SeriesForecast]) -> ResultTable {
        let rows = some.iter().flat_map(|series| {
            series.columns.iter().map(|column| {
                cells![title(&series.key, &column.name), column.rmse, column.last_value_rmse]
            })
        });
        ResultTable::from_rows(["Column", "Model", "Last value"], rows).styled([
            Style::Label,
            Style::Significant,
            Style::Significant,
        ])
    }
}

impl ColumnForecast {
    /// Each step's forecast and interval.
    fn rounded(&self) -> impl Iterator<Item = (String, String)> {
        // Two digits of the narrowest interval's width are all that mean something.
        let widths = self
            .low
            .iter()
            .zip(&self.high)
            .map(|(low, high)| (high - low) / 2.0)
            .filter(|&half| half > 0.0);
        let largest = self.forecast.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let size = widths.reduce(f64::min).unwrap_or(0.0).max(1e-4 * largest);
        let decimals = (1.0 - size.log10().floor()).max(0.0);
        let shown = move |&value| {
            if decimals > 9.0 { significant(value) } else { fixed(value, decimals as u32, "") }
        };
        let ends = self
            .low
            .iter()
            .zip(&self.high)
            .map(move |(low, high)| format!("{} to {}", shown(low), shown(high)));
        self.forecast.iter().map(shown).zip(ends)
    }
}
