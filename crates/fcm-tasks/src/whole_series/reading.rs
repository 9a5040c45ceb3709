//! From a table to its whole series.

use fcm_data::model::Targets;
use fcm_data::schema::{ColumnChoice, Spelling};
use fcm_data::series::{Collection, CollectionHints, Member, SERIES_HEADING};
use fcm_io::ColumnKind;
use fcm_ml::whole_series::WholeSeries;
use fcm_plot::{ResultColumn, Style};
use serde::{Deserialize, Serialize};

use crate::{About, Context, Error, ErrorKind, Misuse, NoteKind, Result, TableSource};

/// Which columns of a long table do what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesColumns {
    /// The columns that together name each row's series. A `.ts` file needs none, nor does a table with `unique_id`.
    pub series: Vec<String>,
    /// Which column orders the rows.
    pub time: ColumnChoice,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that are variables, whatever they look like.
    pub keep: Vec<String>,
    /// How the table is written.
    pub spelling: Spelling,
}

/// A table's series, ready for a model.
pub(super) struct SeriesTable {
    /// The headings of the columns that name them.
    pub(super) key_columns: Vec<String>,
    /// The heading of their classes, or nothing.
    pub(super) target: String,
    /// Its members' rows have moved to `series`.
    pub(super) collection: Collection,
    pub(super) series: Vec<WholeSeries>,
    /// What notes and errors call it.
    argument: &'static str,
}

impl SeriesColumns {
    /// Reads a table whose variables are still to be found.
    pub(super) fn read(
        &self,
        data: TableSource<'_>,
        class: Option<&String>,
        group: Option<&String>,
        context: &mut Context<'_>,
    ) -> Result<SeriesTable> {
        let series = match (&self.series[..], data.series_column()) {
            ([], Some(own)) => vec![own.into()],
            ([], None) => {
                vec![data.heading(SERIES_HEADING).map_err(|_| Misuse::NoSeriesColumn)?]
            }
            (named, _) => named.to_vec(),
        };
        let hints = CollectionHints {
            spelling: self.spelling.clone(),
            series,
            time: self.time.clone(),
            class: class.cloned(),
            group: group.cloned(),
            keep: self.keep.clone(),
            variables: None,
        };
        SeriesTable::read(data, hints, &self.ignore, "data", context)
    }
}

impl SeriesTable {
    pub(super) fn read(
        data: TableSource<'_>,
        mut hints: CollectionHints,
        ignore: &[String],
        argument: &'static str,
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let of_table = |error: Error| Error { argument: error.argument.map(|_| argument), ..error };
        let ignore = name_by_headings(&data, &mut hints, ignore).map_err(of_table)?;
        let collection = match data {
            TableSource::Frame(frame) => frame
                .declaring(&ignore, &hints.series)
                .and_then(|frame| Collection::read(&frame, &hints)),
            TableSource::Reader(mut reader) => {
                reader.declare(&hints.series, ColumnKind::Labels)?;
                reader.declare(&ignore, ColumnKind::Skipped)?;
                hints.spelling = reader.named_in(&hints.spelling)?;
                let loaded = reader.read_cells()?;
                context.notes_about(argument, loaded.notes);
                Collection::read(&loaded.frame, &hints)
            }
        };
        let mut collection = collection.about(argument)?;
        context.notes_about(argument, std::mem::take(&mut collection.notes));
        let rows =
            |member: &mut Member| WholeSeries { stretches: std::mem::take(&mut member.stretches) };
        let series = collection.members.iter_mut().map(rows).collect();
        let (key_columns, target) = (hints.series, hints.class.unwrap_or_default());
        Ok(Self { key_columns, target, collection, series, argument })
    }

    /// Leaves out the series that are too short for a map, and gives the places of the others.
    pub(super) fn drop_short(&mut self, context: &mut Context<'_>) -> Result<Vec<usize>> {
        let has_map = |_: &Member, series: &WholeSeries| series.transitions() > 0;
        let (places, dropped) = self.retain(has_map);
        if places.is_empty() {
            return Err(ErrorKind::NoLongSeries).about(self.argument);
        }
        context.notes_about(self.argument, dropped.map(NoteKind::ShortSeries));
        Ok(places)
    }

    /// Leaves out the series that have no class, or are too short.
    pub(super) fn keep_examples(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.drop_short(context)?;
        let (places, dropped) = self.retain(|member, _| member.class.is_some());
        if places.is_empty() {
            return Err(fcm_data::Error::Empty("series with a class")).about(self.argument);
        }
        context.notes_about(self.argument, dropped.map(NoteKind::SeriesWithoutClass));
        Ok(())
    }

    /// Each series' class and the classes' names, once only examples are left.
    pub(super) fn classes(&self) -> Result<(Vec<usize>, Vec<String>)> {
        match self.collection.classes(&self.target).about(self.argument)? {
            Targets::Classes { labels, names } => Ok((labels, names)),
            Targets::Values(_) => Err(Misuse::MustBe("a column of classes")).about("target"),
        }
    }

    pub(super) fn keys(&self) -> Vec<Vec<String>> {
        self.collection.members.iter().map(|member| member.key.clone()).collect()
    }

    pub(super) fn variable_names(&self) -> Vec<String> {
        self.collection.variables.fields.iter().map(|field| field.name.clone()).collect()
    }

    /// Gives the places of the series that stay, and the names of any others.
    fn retain(
        &mut self,
        stays: impl Fn(&Member, &WholeSeries) -> bool,
    ) -> (Vec<usize>, Option<Vec<String>>) {
        let members = std::mem::take(&mut self.collection.members);
        let all = members.into_iter().zip(std::mem::take(&mut self.series));
        let (mut places, mut dropped) = (Vec::new(), Vec::new());
        for (place, (member, series)) in all.enumerate() {
            if stays(&member, &series) {
                places.push(place);
                self.collection.members.push(member);
                self.series.push(series);
            } else {
                dropped.push(member.key.join(" "));
            }
        }
        (places, (!dropped.is_empty()).then_some(dropped))
    }
}

/// The columns that lead a table with a row for each series.
pub(super) fn key_columns<'a>(
    headings: &[String],
    keys: impl Iterator<Item = &'a Vec<String>> + Clone,
) -> Vec<ResultColumn> {
    let column = |(at, heading): (usize, &String)| {
        ResultColumn::new(heading, keys.clone().map(|key| &key[at])).styled(Style::Label)
    };
    headings.iter().enumerate().map(column).collect()
}

/// Puts every column that the hints name under its heading, and gives the ignored ones'.
fn name_by_headings(
    data: &TableSource<'_>,
    hints: &mut CollectionHints,
    ignore: &[String],
) -> Result<Vec<String>> {
    let CollectionHints { series, time, class, group, keep, .. } = hints;
    let mut ignore = ignore.to_vec();
    let time = if let ColumnChoice::Named(name) = time { Some(name) } else { None };
    // A class or a subject may be a part of what names the series. No other column has two uses.
    let mut taken = Vec::new();
    for name in series.iter_mut().chain(class).chain(group) {
        *name = data.heading(name)?;
        taken.push(name.clone());
    }
    for name in time.into_iter().chain(keep).chain(&mut ignore) {
        *name = data.heading(name)?;
        if taken.contains(name) {
            return Err(Misuse::TwoUses(name.clone()).into());
        }
        taken.push(name.clone());
    }
    Ok(ignore)
}
