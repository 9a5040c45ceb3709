//! Reads experts' ratings of edges, in FCMpy's three layouts.

mod columns;
mod headings;
mod marks;

use std::cmp::Reverse;
use std::collections::HashSet;

use fcm_core::name_key;
use fcm_data::Row;
use headings::Edge;

use crate::error::{Within, quoted};
use crate::input::Content;
use crate::table::{
    Sheet, TITLE_ROWS, Workbook, check_not_cut, outside_header, read_text, title_note,
};
use crate::{Doubt, Error, Input, Result, Selection, limits, native};

/// Choices that a survey's file cannot make for itself.
#[derive(Clone, Debug, Default)]
pub struct SurveyOptions {
    /// The cells to read, in each table.
    pub selection: Selection,
    /// What the answer `NA` means. By default the other answers must show it.
    pub na: Option<NaAnswer>,
    /// The wording that stands before the cause in headings. By default, what all of them share.
    pub stems: Vec<String>,
    /// Whether all that stands before an arrow is the cause's name, even a number.
    pub whole_headings: bool,
    /// The sheets to leave out.
    pub skipped_sheets: Vec<String>,
    /// The headings of columns to leave out.
    pub skipped_columns: Vec<String>,
    /// The rows to leave out, counted from 1.
    pub skipped_rows: Vec<usize>,
}

/// What an expert's `NA` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NaAnswer {
    /// No answer, as R writes it.
    Blank,
    /// That there is no such edge, as in FCMpy.
    NoCausality,
}

/// A survey that has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// How many took part.
    pub experts: usize,
    /// Every answer that is not blank.
    pub ratings: Vec<Rating>,
    /// Whatever the reader skipped, for the user to see.
    pub notes: Vec<String>,
}

/// One expert's answer on one edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rating {
    /// The cause.
    pub from: String,
    /// The effect.
    pub to: String,
    /// As it was given, with the sign of its column if it had none.
    pub term: String,
    /// Where it is in the file, for messages.
    pub place: String,
}

/// Reads a table with a column such as `A -> B (+)` for each edge and a row for each expert, or a workbook or
/// JSON file with, for each expert, a row of `From`, `To` and a mark under one term.
///
/// # Errors
/// If the file is damaged or too large, has no answer, or leaves a [`Doubt`].
pub fn read_survey(input: Input) -> Result<Survey> {
    read_survey_with(input, &SurveyOptions::default())
}

/// As [`read_survey`], with choices that the file leaves open.
pub fn read_survey_with(input: Input, options: &SurveyOptions) -> Result<Survey> {
    let (name, size, mut survey) = (input.name.clone(), input.size, Survey::default());
    let read = || {
        match input.check_size().and_then(|()| input.content())? {
            Content::Workbook(bytes) => survey.add_workbook(
                Workbook::open(bytes)?.used_within(options.selection.range),
                options,
            )?,
            _ if !options.skipped_sheets.is_empty() => return Err(crate::table::no_sheets()),
            Content::Json(text) => survey.add_json(native::parse(&text)?)?,
            text => {
                survey.add_sheet(&options.selection.apply(read_text(text, size)?)?, options, "")?
            }
        }
        if survey.ratings.is_empty() {
            return Err(Error::malformed(
                "there are no answers; a survey has columns such as \"A -> B (+)\", \
                 or From, To and a column for each term",
            ));
        }
        Ok(survey)
    };
    read().within(name)
}

impl SurveyOptions {
    fn skips_column(&self, heading: &str) -> bool {
        self.skipped_columns.iter().any(|skipped| name_key(skipped) == name_key(heading))
    }
}

impl Survey {
    fn push(&mut self, [from, to]: [&str; 2], term: String, place: String) -> Result<()> {
        if from.is_empty() || to.is_empty() {
            return Err(Error::malformed("the edge lacks its cause or its effect").within(place));
        }
        self.ratings.push(Rating { from: from.into(), to: to.into(), term, place });
        limits::check("answers", self.ratings.len(), limits::ANSWERS)
    }

    fn add_workbook(&mut self, mut workbook: Workbook, options: &SurveyOptions) -> Result<()> {
        let skipped = options.skipped_sheets.iter().map(|name| workbook.find(name));
        let skipped: Vec<_> = skipped.collect::<Result<_>>()?;
        let (hidden, mut others) = (workbook.hidden_sheets(), Vec::new());
        let names = [workbook.visible_sheets(), hidden.clone()].concat();
        for name in names.into_iter().filter(|name| !skipped.contains(name)) {
            let place = format!("sheet {name:?}");
            let sheet = options.selection.apply(workbook.read(&name)?).within(&place)?;
            match header_row(sheet.table.rows()) {
                Some(_) if hidden.contains(&name) => return Err(Doubt::HiddenSheet(name).into()),
                Some(_) => self.add_sheet(&sheet, options, &format!("{place}: ")).within(&place)?,
                None if sheet.table.rows().is_empty() => {}
                None => others.push((name, sheet)),
            }
        }
        let ends = self.ratings.iter().flat_map(|rating| [&rating.from, &rating.to]);
        let concepts: HashSet<_> = ends.map(|name| name_key(name)).collect();
        let links_concepts = |row: &Row| {
            row.filled().filter(|(_, text)| concepts.contains(&name_key(text))).count() > 1
        };
        for (name, sheet) in others {
            check_no_terms(sheet.table.rows()).within(format_args!("sheet {name:?}"))?;
            if sheet.table.rows().iter().any(links_concepts) {
                return Err(Doubt::UnreadSheet(name).into());
            }
            self.notes.push(format!("sheet {} has no edges, so it was skipped", quoted(&name)));
        }
        Ok(())
    }

    /// `prefix` names the sheet in notes and in the ratings' places.
    fn add_sheet(&mut self, sheet: &Sheet, options: &SurveyOptions, prefix: &str) -> Result<()> {
        let rows = sheet.table.rows();
        let Some(at) = header_row(rows) else { return check_no_terms(rows) };
        self.notes.extend(title_note(rows, at).map(|note| format!("{prefix}{note}")));
        let (header, body) = (&rows[at], &rows[at + 1..]);
        let kept = || body.iter().filter(|row| !options.skipped_rows.contains(&row.line()));
        let last = header.filled().last().map_or(0, |(column, _)| column);
        // A heading of another row of the header may name a column that this one leaves blank.
        let width = rows[..=at].iter().map(Row::width).max().unwrap_or(0);
        for row in kept() {
            if let Some((column, text)) = row.filled().find(|&(column, _)| column >= width) {
                return Err(outside_header(row, column, text));
            }
            check_not_cut(row, sheet.least_width(last))?;
        }
        let Some((from, to)) = ends(header) else {
            return self.add_columns(header, body, options, prefix);
        };
        self.experts += 1;
        let mut seen = HashSet::new();
        let is_term = |column: usize| {
            let heading = header.text(column);
            column != from && column != to && !heading.is_empty() && !options.skips_column(heading)
        };
        let first = self.ratings.len();
        for row in kept() {
            let marks = row.filled().filter(|&(column, _)| is_term(column));
            let marks = marks.map(|(column, text)| (header.text(column), text));
            let place = format!("row {}", row.line());
            self.add_marks([row.text(from), row.text(to)], marks, place, &mut seen)?;
        }
        self.ratings[first..].iter_mut().for_each(|rating| rating.place.insert_str(0, prefix));
        Ok(())
    }
}

/// The first of the top rows that names the most edges, or the columns From and To.
fn header_row(rows: &[Row]) -> Option<usize> {
    let score = |row: &Row| {
        let edges = row.filled().filter(|(_, text)| Edge::parse(text).is_some()).count();
        edges + 2 * usize::from(ends(row).is_some())
    };
    let scores = rows.iter().take(TITLE_ROWS).map(score).enumerate();
    let best =
        scores.filter(|&(_, score)| score > 0).max_by_key(|&(at, score)| (score, Reverse(at)));
    best.map(|(at, _)| at)
}

fn ends(header: &Row) -> Option<(usize, usize)> {
    let column = |name| header.filled().find(|(_, text)| name_key(text) == name).map(|(at, _)| at);
    column("from").zip(column("to"))
}

/// Refuses a table of ratings that lacks only the headings of its first columns.
fn check_no_terms(rows: &[Row]) -> Result<()> {
    let is_term = |&(_, text): &(usize, &str)| {
        text.len() <= 3 && text.starts_with(['+', '-']) && text.ends_with(char::is_alphabetic)
    };
    match rows.iter().take(TITLE_ROWS).find(|row| row.filled().filter(is_term).count() > 1) {
        Some(row) => Err(Error::malformed(format!(
            "row {} names terms, but not the columns From and To",
            row.line()
        ))),
        None => Ok(()),
    }
}
