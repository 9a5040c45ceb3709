//! From a site's tables to its sums.

use std::collections::HashMap;

use fcm_core::name_key;
use fcm_data::observer::report;
use fcm_data::schema::Role;
use fcm_data::series::{Arranged, Stretch};
use fcm_data::{Note, Series, SeriesRun};
use fcm_io::{Input, Irregular, LongSeries, SeriesOptions};
use fcm_learn::Remark;
use fcm_learn::federation::vertical::Rows;
use fcm_learn::federation::{Summing, Terms};

use super::{Opener, ShareInput};
use crate::{About, Context, ErrorKind, Misuse, NoteKind, Result};

/// Reads a site's tables on some terms.
struct Reader<'a> {
    terms: &'a Terms,
    options: SeriesOptions,
    person: Option<&'a str>,
    tables: usize,
}

/// A table that has been read whole.
struct Table {
    place: String,
    arranged: Arranged,
}

/// A site's runs in an order that every site with the same runs arrives at.
pub(super) struct Aligned {
    series: Series,
    run_names: Vec<String>,
    first_times: Vec<f64>,
}

pub(super) fn sum(
    input: &ShareInput<'_>,
    terms: &Terms,
    person: Option<&str>,
    context: &mut Context<'_>,
) -> Result<Summing> {
    let reader = Reader::new(input, terms, person);
    let (mut summing, mut held) = (Summing::new(terms, &terms.names())?, Vec::new());
    // A person may come again in another file, so under privacy all files are read before any is summed.
    let is_alone = terms.privacy.is_none() || reader.tables == 1;
    for (number, open) in input.series.iter().enumerate() {
        let mut table = open()?;
        if is_alone && LongSeries::suits(&mut table, &reader.options) {
            let mut further = summing.clone();
            match reader.sum_in_pieces([table, open()?], number, &mut further, context)? {
                Ok(()) => {
                    summing = further;
                    continue;
                }
                Err(why) => context.notes_about("series", [NoteKind::ReadWhole(why)]),
            }
            table = open()?;
        }
        held.push(reader.read_whole(table, context)?);
        if is_alone {
            reader.sum_whole(&std::mem::take(&mut held), &mut summing)?;
        }
        report(context.watch(), (number + 1) as f64 / reader.tables as f64)?;
    }
    reader.sum_whole(&held, &mut summing).map(|()| summing)
}

pub(super) fn aligned(
    input: &ShareInput<'_>,
    terms: &Terms,
    context: &mut Context<'_>,
) -> Result<Aligned> {
    let ([open], reader): (&[Opener<'_>; 1], _) = (
        input.series[..]
            .try_into()
            .map_err(|_| Misuse::MustBe("one table, with a pad"))
            .about("series")?,
        Reader::new(input, terms, None),
    );
    let Table { arranged: Arranged { names, mut stretches, run_columns, .. }, .. } =
        reader.read_whole(open()?, context)?;
    let name =
        |run: &Stretch| run.name.iter().map(|part| name_key(part)).collect::<Vec<_>>().join("\n");
    stretches.sort_by_cached_key(name);
    let run_names = stretches.iter().filter(|_| !run_columns.is_empty()).map(name).collect();
    let first_times = stretches.iter().filter_map(|run| run.first_time).collect();
    Ok(Aligned {
        series: Series::from_runs(names, stretches.into_iter().map(|run| run.values))?,
        run_names,
        first_times,
    })
}

impl Aligned {
    pub(super) fn rows(&self) -> Rows<'_> {
        Rows { series: &self.series, run_names: &self.run_names, first_times: &self.first_times }
    }
}

impl<'a> Reader<'a> {
    fn new(input: &ShareInput<'_>, terms: &'a Terms, person: Option<&'a str>) -> Self {
        let mut options = SeriesOptions { concepts: terms.names(), ..input.reading.clone() };
        let is_named =
            |person: &&str| options.runs.iter().any(|run| name_key(run) == name_key(person));
        let further = person.filter(|person| !is_named(person)).map(str::to_owned);
        options.runs.extend(further);
        Self { terms, options, person, tables: input.series.len() }
    }

    /// It gives up on a table that needs to be read whole, and then the sums are spoilt.
    fn sum_in_pieces(
        &self,
        table: [Input; 2],
        number: usize,
        summing: &mut Summing,
        context: &mut Context<'_>,
    ) -> Result<Result<(), Irregular>> {
        let least_rows = if self.options.splits_at_gaps { 1 } else { self.terms.order + 1 };
        let mut long = match LongSeries::open(table, &self.options, least_rows) {
            Ok(long) => long,
            Err(why) => return Ok(Err(why)),
        };
        let (place, width) = (long.place.clone(), long.first_rows.names.len());
        let within = |error| ErrorKind::within(place.clone(), error);
        summing.set_columns(&long.first_rows.names).map_err(within)?;
        self.person_column(&long.first_rows)?
            .into_iter()
            .for_each(|column| long.name_people_by(column));
        let (mut runs, before) = (0, summing.counts().runs);
        while let Some(piece) = long.next_piece().transpose() {
            let (piece, mut taken) = match piece {
                Ok(piece) => (piece, 0),
                Err(why) => return Ok(Err(why)),
            };
            for &(row, is_new_person) in piece.starts {
                summing.push(&piece.values[taken * width..row * width]).map_err(within)?;
                summing.begin_run(is_new_person)?;
                (taken, runs) = (row, runs + 1);
            }
            summing.push(&piece.values[taken * width..]).map_err(within)?;
            report(context.watch(), (number as f64 + piece.done) / self.tables as f64)?;
        }
        self.tell(&long.first_rows, runs - (summing.counts().runs - before), context).map(Ok)
    }

    fn read_whole(&self, table: Input, context: &mut Context<'_>) -> Result<Table> {
        let (place, mut arranged) = fcm_io::read_runs(table, &self.options)?;
        let (width, order, all) =
            (arranged.names.len(), self.terms.order, arranged.stretches.len());
        let is_short = |run: &Stretch| run.values.len() <= order * width;
        let is_refused = !self.options.splits_at_gaps || arranged.stretches.iter().all(is_short);
        if let Some(run) = arranged.stretches.iter().find(|run| is_refused && is_short(run)) {
            return Err(fcm_learn::Error::ShortRun {
                run: run_place(&place, run),
                rows: run.values.len() / width,
                order,
            }
            .into());
        }
        arranged.stretches.retain(|run| !is_short(run));
        self.tell(&arranged, all - arranged.stretches.len(), context)?;
        Ok(Table { place, arranged })
    }

    /// Under privacy, all runs of a person follow each other. Where no file names anybody, each is one person.
    fn sum_whole(&self, tables: &[Table], summing: &mut Summing) -> Result<()> {
        let (mut runs, mut people) = (Vec::new(), HashMap::new());
        for (number, Table { arranged, .. }) in tables.iter().enumerate() {
            let column = self.person_column(arranged)?;
            if column.is_some() != self.person_column(&tables[0].arranged)?.is_some() {
                return Err(ErrorKind::PeopleNamedInPart).about("series");
            }
            for run in &arranged.stretches {
                let (name, count) =
                    (column.map(|column| name_key(&run.name[column])).ok_or(number), people.len());
                runs.push((*people.entry(name).or_insert(count), number, run));
            }
        }
        runs.sort_by_key(|&(person, ..)| person);
        let mut latest = (usize::MAX, usize::MAX);
        for (person, number, run) in runs {
            let Table { place, arranged } = &tables[number];
            if latest.1 != number {
                summing
                    .set_columns(&arranged.names)
                    .map_err(|error| ErrorKind::within(place.clone(), error))?;
            }
            summing.begin_run(latest.0 != person)?;
            summing
                .push(&run.values)
                .map_err(|error| ErrorKind::within(run_place(place, run), error))?;
            latest = (person, number);
        }
        Ok(())
    }

    /// Under privacy, which of the columns that name a run names its person.
    fn person_column(
        &self,
        Arranged { run_columns, notes, .. }: &Arranged,
    ) -> Result<Option<usize>> {
        // Any column of labels may be the one that names the people.
        let labels = notes.iter().find_map(|note| match note {
            Note::LeftOut { column, role } if *role != Role::Empty => Some(column),
            _ => None,
        });
        if let Some(column) =
            labels.filter(|_| self.terms.privacy.is_some() && self.person.is_none())
        {
            return Err(ErrorKind::MayNamePeople(column.clone())).about("series");
        }
        let named =
            |person| run_columns.iter().position(|column| name_key(column) == name_key(person));
        match (self.person, run_columns.len()) {
            _ if self.terms.privacy.is_none() => Ok(None),
            (Some(person), _) => {
                named(person).map(Some).ok_or(Misuse::MustBe("a column's heading")).about("person")
            }
            (None, 0) if self.tables > 1 => Ok(None),
            (None, 1) => Ok(Some(0)),
            (None, _) => Err(ErrorKind::UnclearPerson(run_columns.clone())).about("series"),
        }
    }

    fn tell(
        &self,
        arranged: &Arranged,
        short_runs: usize,
        context: &mut Context<'_>,
    ) -> Result<()> {
        context.notes_about("series", arranged.notes.iter().cloned());
        context.notes_about("series", (short_runs > 0).then_some(NoteKind::ShortRuns(short_runs)));
        if context.wants_notes() {
            let runs = arranged
                .stretches
                .iter()
                .map(|run| SeriesRun { name: String::new(), values: run.values.clone() });
            let series = Series::new(arranged.names.clone(), runs.collect())?;
            context.notes_about("series", Remark::on_wandering(&series).map(NoteKind::Fit));
        }
        Ok(())
    }
}

fn run_place(file: &str, run: &Stretch) -> String {
    format!("{file}: the run in rows {} to {}", run.first_line, run.last_line)
}
