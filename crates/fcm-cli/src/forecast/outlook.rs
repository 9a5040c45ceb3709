//! Prints and draws the next rows.

use std::io::{self, Write};

use fcm_data::Samples;
use fcm_io::{History, spreadsheet_text};
use fcm_plot::{Caption, Mark, Panel, Series, Vertical, XyChart};
use serde_json::{Value, json};

use super::Saved;
use crate::args::OutputFormat;
use crate::console::printable;
use crate::failure::{Failure, csv_to_io};
use crate::text::{self, Column, counted, fixed, significant};

const MOST_PANELS: usize = 12;

pub(super) struct Report<'a> {
    saved: &'a Saved,
    history: &'a History,
    percent: f64,
    /// Of the last known row, and then of each forecast one.
    times: Vec<String>,
    values: Samples,
    half_widths: Samples,
}

impl<'a> Report<'a> {
    pub(super) fn new(
        saved: &'a Saved,
        history: &'a History,
        percent: f64,
    ) -> Result<Self, Failure> {
        let Saved { outlook, timeline, .. } = saved;
        let times: Option<_> = (0..=outlook.horizon()).map(|step| timeline.label(step)).collect();
        let times = times
            .ok_or_else(|| Failure::at(&history.place, "the forecast would pass the year 9999"))?;
        let half_widths = outlook.half_widths(percent / 100.0)?;
        Ok(Self { saved, history, percent, times, values: outlook.forecast(), half_widths })
    }

    pub(super) fn write(&self, out: &mut impl Write, format: OutputFormat) -> io::Result<()> {
        match format {
            OutputFormat::Table => self.print(out),
            OutputFormat::Csv => self.csv(out).map_err(csv_to_io),
            OutputFormat::Json => writeln!(out, "{}", self.json()),
        }
    }

    pub(super) fn chart(&self) -> XyChart {
        let (names, outlook) = (&self.saved.names, &self.saved.outlook);
        let known = if self.history.values.len() >= outlook.recent().len() {
            &self.history.values
        } else {
            outlook.recent()
        };
        let first = known.len().saturating_sub((4 * outlook.horizon()).max(60));
        let panel = |(column, name): (usize, &String)| {
            let past = (first..known.len())
                .map(|row| [row as f64 + 1.0 - known.len() as f64, known.row(row)[column]]);
            let last = known.row(known.len() - 1)[column];
            let ranges: Vec<_> = [[last; 3]].into_iter().chain(self.ranges(column)).collect();
            let items = vec![
                Series { mark: Mark::Line, points: past.collect() },
                Series::steps(ranges.iter().map(|own| own[0])),
                Series::band(&ranges.iter().map(|own| [own[1], own[2]]).collect::<Vec<_>>()),
            ];
            let [ours, naive] = outlook.validation()[column].map(significant);
            Panel::new(
                name,
                format!("RMSE in validation {ours}; the last value has {naive}"),
                items,
            )
        };
        let mut notes = vec![format!("Model: {}.", outlook.forecaster())];
        notes.extend(
            (names.len() > MOST_PANELS)
                .then(|| format!("The first {MOST_PANELS} of {} columns are drawn.", names.len())),
        );
        XyChart {
            caption: Caption { title: crate::plot::title("Forecast", &self.history.place), notes },
            x_label: format!("Steps after {}", self.times[0]),
            vertical: Vertical::Own,
            abreast: names.len().div_ceil(4).min(2),
            labels: vec![
                "Observed".into(),
                "Forecast".into(),
                format!("{}% interval", self.percent),
            ],
            panels: names.iter().enumerate().take(MOST_PANELS).map(panel).collect(),
        }
    }

    /// Each step's `[forecast, low, high]`.
    fn ranges(&self, column: usize) -> impl Iterator<Item = [f64; 3]> {
        let pairs = self.values.column(column).zip(self.half_widths.column(column));
        pairs.map(|(own, half)| [own, own - half, own + half])
    }

    fn time_heading(&self) -> &str {
        self.saved.timeline.name.as_deref().filter(|own| !own.is_empty()).unwrap_or("Step")
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let (names, outlook) = (&self.saved.names, &self.saved.outlook);
        let rows = counted(self.history.values.len(), "row");
        writeln!(out, "{}: {rows}, up to {}", printable(&self.history.place), self.times[0])?;
        writeln!(out, "Model: {}\n", outlook.forecaster())?;
        let mut columns =
            vec![Column::text(&printable(self.time_heading()), self.times[1..].iter().cloned())];
        for (at, name) in names.iter().enumerate() {
            // Two digits of the interval's width are all that mean something.
            let size = self.half_widths.row(0)[at].max(1e-4 * self.values.row(0)[at].abs());
            let decimals = (1.0 - size.log10().floor()).max(0.0);
            let shown = |own: f64| {
                if decimals > 9.0 { significant(own) } else { fixed(own, decimals as u32, "") }
            };
            columns.push(Column::numbers(&printable(name), self.values.column(at).map(shown)));
            let ranges =
                self.ranges(at).map(|[_, low, high]| format!("{} to {}", shown(low), shown(high)));
            columns.push(Column::numbers(&format!("{}% interval", self.percent), ranges));
        }
        text::print(out, &columns)?;
        writeln!(
            out,
            "\nRMSE in the validation that chose the model (--backtest is the fairer test):"
        )?;
        let errors = |at: usize| outlook.validation().iter().map(move |own| significant(own[at]));
        let names = Column::text("Column", names.iter().map(|own| printable(own).into_owned()));
        text::print(
            out,
            &[names, Column::numbers("Model", errors(0)), Column::numbers("Last value", errors(1))],
        )
    }

    fn csv(&self, out: &mut impl Write) -> csv::Result<()> {
        let (mut out, names) = (csv::Writer::from_writer(out), &self.saved.names);
        let bounds = names.iter().flat_map(|own| [format!("{own} low"), format!("{own} high")]);
        let headings =
            [self.time_heading().to_owned()].into_iter().chain(names.iter().cloned()).chain(bounds);
        out.write_record(headings.map(|own| spreadsheet_text(&own).into_owned()))?;
        for ((time, values), halves) in
            self.times[1..].iter().zip(self.values.rows()).zip(self.half_widths.rows())
        {
            let bounds = values.iter().zip(halves).flat_map(|(own, half)| [own - half, own + half]);
            let numbers = values.iter().copied().chain(bounds).map(|own| json!(own).to_string());
            out.write_record([time.clone()].into_iter().chain(numbers))?;
        }
        Ok(out.flush()?)
    }

    fn json(&self) -> Value {
        let outlook = &self.saved.outlook;
        let column = |(at, name): (usize, &String)| {
            let [forecast, low, high] =
                [0, 1, 2].map(|part| self.ranges(at).map(|own| own[part]).collect::<Vec<_>>());
            let [ours, naive] = outlook.validation()[at];
            json!({"name": name, "forecast": forecast, "low": low, "high": high, "rmse": ours, "last_value_rmse": naive})
        };
        json!({
            "model": outlook.forecaster().name(),
            "look_back": outlook.forecaster().look_back(),
            "interval": self.percent,
            "roles": crate::table_advice::roles(&self.history.schema),
            "times": self.times[1..],
            "columns": self.saved.names.iter().enumerate().map(column).collect::<Vec<_>>(),
        })
    }
}
