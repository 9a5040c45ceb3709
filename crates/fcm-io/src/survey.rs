//! Reads experts' ratings of edges, in FCMpy's three layouts.

use std::collections::{BTreeMap, HashSet};

use fcm_core::name_key;
use fcm_data::Row;
use serde_json::Value;

use crate::error::{Within, quoted, quoted_list};
use crate::input::Content;
use crate::table::{
    Sheet, TITLE_ROWS, Workbook, check_not_cut, outside_header, read_text, title_note,
};
use crate::{Error, Input, Result, limits, native};

/// Answers that have no sign.
const NEUTRAL: [&str; 12] = [
    "na",
    "no causality",
    "no_causality",
    "none",
    "no",
    "no effect",
    "zero",
    "0",
    "unsure",
    "not sure",
    "don't know",
    "?",
];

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
pub fn read_survey(input: Input) -> Result<Survey> {
    let (name, size, mut survey) = (input.name.clone(), input.size, Survey::default());
    let read = || match input.check_size().and_then(|()| input.content())? {
        Content::Workbook(bytes) => {
            let mut workbook = Workbook::open(bytes)?;
            survey.notes.extend(workbook.hidden_note());
            workbook.visible_sheets().iter().try_for_each(|name| {
                survey.add_sheet(&workbook.read(name)?, &format!("sheet {name:?}: "))
            })
        }
        Content::Json(text) => survey.add_json(native::parse(&text)?),
        text => survey.add_sheet(&read_text(text, size)?, ""),
    };
    let none = "there are no answers; a survey has columns such as \"A -> B (+)\", or From, To and a column for each term";
    read()
        .and_then(
            |()| if survey.ratings.is_empty() { Err(Error::malformed(none)) } else { Ok(survey) },
        )
        .within(name)
}

impl Survey {
    fn push(&mut self, [from, to]: [&str; 2], term: String, place: String) -> Result<()> {
        if from.is_empty() || to.is_empty() {
            return Err(Error::malformed("the edge lacks its cause or its effect").within(place));
        }
        self.ratings.push(Rating { from: from.into(), to: to.into(), term, place });
        limits::check("answers", self.ratings.len(), limits::ANSWERS)
    }

    fn add_sheet(&mut self, sheet: &Sheet, prefix: &str) -> Result<()> {
        let rows = sheet.table.rows();
        let column = |row: &Row, name: &str| {
            row.filled().find(|cell| name_key(cell.1) == name).map(|cell| cell.0)
        };
        let ends = |row: &Row| column(row, "from").zip(column(row, "to"));
        let edges = |row: &Row| {
            row.filled().filter(|cell| edge(cell.1).is_some()).count()
                + 2 * usize::from(ends(row).is_some())
        };
        let Some(at) = (0..rows.len().min(TITLE_ROWS))
            .filter(|&at| edges(&rows[at]) > 0)
            .max_by_key(|&at| (edges(&rows[at]), std::cmp::Reverse(at)))
        else {
            let is_term = |cell: &(usize, &str)| {
                cell.1.len() <= 3
                    && cell.1.starts_with(['+', '-'])
                    && cell.1.ends_with(char::is_alphabetic)
            };
            if let Some(row) =
                rows.iter().take(TITLE_ROWS).find(|row| row.filled().filter(is_term).count() > 1)
            {
                return Err(prefixed(
                    Error::malformed(format!(
                        "row {} names terms, but not the columns From and To",
                        row.line()
                    )),
                    prefix,
                ));
            }
            self.notes.extend(
                (!rows.is_empty()).then(|| format!("{prefix}it has no edges, so it was skipped")),
            );
            return Ok(());
        };
        self.notes.extend(title_note(rows, at).map(|own| format!("{prefix}{own}")));
        let (header, body) = (&rows[at], &rows[at + 1..]);
        for row in body {
            let stray = row
                .filled()
                .find(|cell| cell.0 >= header.width())
                .map(|(column, text)| outside_header(row, column, text));
            stray
                .map_or_else(
                    || {
                        check_not_cut(
                            row,
                            sheet.least_width(header.filled().last().map_or(0, |cell| cell.0)),
                        )
                    },
                    Err,
                )
                .map_err(|error| prefixed(error, prefix))?;
        }
        let Some((from, to)) = ends(header) else { return self.add_columns(header, body, prefix) };
        self.experts += 1;
        let mut seen = HashSet::new();
        body.iter().try_for_each(|row| {
            let marks = row
                .filled()
                .filter(|cell| cell.0 != from && cell.0 != to && !header.text(cell.0).is_empty())
                .map(|cell| (header.text(cell.0), cell.1));
            self.add_marks(
                [row.text(from), row.text(to)],
                marks,
                format!("{prefix}row {}", row.line()),
                &mut seen,
            )
        })
    }

    fn add_columns(&mut self, header: &Row, body: &[Row], prefix: &str) -> Result<()> {
        let (mut seen, mut skipped) = (HashSet::new(), Vec::new());
        for (column, heading) in header.filled() {
            let refuse = |row: &Row, why: String| {
                Err(prefixed(Error::malformed(why).within(row.place(column)), prefix))
            };
            let Some((ends, sign)) = edge(heading) else {
                if heading.ends_with("(+)") || heading.ends_with("(-)") {
                    return refuse(
                        header,
                        format!("{} has no arrow; write it as \"A -> B (+)\"", quoted(heading)),
                    );
                }
                skipped.push(heading);
                continue;
            };
            if !seen.insert(ends.map(name_key)) {
                return refuse(
                    header,
                    format!(
                        "the edge {} comes twice; give it one column without a sign, and sign each answer",
                        quoted(heading)
                    ),
                );
            }
            for row in body.iter().filter(|row| !row.text(column).is_empty()) {
                let text = row.text(column).replace(['−', '–'], "-");
                let term = match (sign, text.chars().next().filter(|own| "+-".contains(*own))) {
                    _ if NEUTRAL.contains(&name_key(&text).as_str()) => text,
                    (Some(sign), None) => format!("{sign}{text}"),
                    (_, Some(own)) if sign.is_none_or(|sign| sign == own) => text,
                    (None, _) => {
                        return refuse(
                            row,
                            format!("{} has no sign; end its heading in (+) or (-)", quoted(&text)),
                        );
                    }
                    _ => {
                        return refuse(
                            row,
                            format!("{} has the other sign than its heading", quoted(&text)),
                        );
                    }
                };
                self.push(ends, term, format!("{prefix}{}", row.place(column)))?;
            }
        }
        self.experts += body.len();
        self.notes.extend((!skipped.is_empty()).then(|| {
            format!(
                "{prefix}these columns name no edge, so they were skipped: {}",
                quoted_list(&skipped)
            )
        }));
        Ok(())
    }

    fn add_json(&mut self, experts: BTreeMap<String, Vec<BTreeMap<String, Value>>>) -> Result<()> {
        self.experts = experts.len();
        for (expert, entries) in experts {
            let mut seen = HashSet::new();
            for (at, entry) in entries.iter().enumerate() {
                let text = |own: &Value| {
                    if own.is_null() {
                        String::new()
                    } else {
                        own.as_str().map_or_else(|| own.to_string(), |own| own.trim().into())
                    }
                };
                let cells: Vec<_> =
                    entry.iter().map(|(key, value)| (key.as_str(), text(value))).collect();
                let end = |name: &str| {
                    cells
                        .iter()
                        .find(|own| name_key(own.0) == name)
                        .map_or("", |own| own.1.as_str())
                };
                let marks = cells
                    .iter()
                    .filter(|own| !["from", "to"].contains(&name_key(own.0).as_str()))
                    .map(|own| (own.0, own.1.as_str()));
                self.add_marks(
                    [end("from"), end("to")],
                    marks,
                    format!("{}: entry {}", quoted(&expert), at + 1),
                    &mut seen,
                )?;
            }
        }
        Ok(())
    }

    /// `marks` are each `(term, cell)` of one expert's row.
    fn add_marks<'a>(
        &mut self,
        ends: [&str; 2],
        marks: impl Iterator<Item = (&'a str, &'a str)>,
        place: String,
        seen: &mut HashSet<[String; 2]>,
    ) -> Result<()> {
        let is_blank = |text: &str| {
            text.is_empty() || text.parse() == Ok(0.0) || text.eq_ignore_ascii_case("false")
        };
        let is_mark = |text: &str| {
            text.parse() == Ok(1.0) || ["x", "true", "yes"].contains(&name_key(text).as_str())
        };
        let is_remark = |term: &str| {
            ["note", "notes", "comment", "comments", "remarks"].contains(&name_key(term).as_str())
        };
        let problem = match marks
            .filter(|own| !is_blank(own.1) && !is_remark(own.0))
            .collect::<Vec<_>>()[..]
        {
            [] => return Ok(()),
            ref all if let Some((term, text)) = all.iter().find(|own| !is_mark(own.1)) => format!(
                "{} under {} is no mark; beside From and To, each column is a term, and a 1 chooses it",
                quoted(text),
                quoted(term)
            ),
            [_] if !seen.insert(ends.map(name_key)) => {
                "the expert has rated this edge before".into()
            }
            [(term, _)] => return self.push(ends, term.into(), place),
            [(first, _), (second, _), ..] => {
                format!("both {} and {} are marked; keep one", quoted(first), quoted(second))
            }
        };
        Err(Error::malformed(problem).within(place))
    }
}

/// The ends and the sign of a heading such as `Cost (EUR) -> B (+)`.
fn edge(heading: &str) -> Option<([&str; 2], Option<char>)> {
    let signed =
        heading.strip_suffix(')').and_then(|own| own.rsplit_once('(')).and_then(|(rest, sign)| {
            match sign.trim() {
                "+" => Some((rest, Some('+'))),
                "-" | "−" | "–" => Some((rest, Some('-'))),
                _ => None,
            }
        });
    let (names, sign) = signed.unwrap_or((heading, None));
    let (from, to) = ["-->", "->", "→", "=>"].iter().find_map(|arrow| names.split_once(arrow))?;
    Some(([from.trim(), to.trim()], sign))
}

fn prefixed(error: Error, prefix: &str) -> Error {
    if prefix.is_empty() { error } else { error.within(prefix.trim_end_matches(": ")) }
}
