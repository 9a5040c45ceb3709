//! A survey with a column for each edge and a row for each expert.

use std::collections::HashSet;

use fcm_core::name_key;
use fcm_data::Row;

use super::headings::{Edge, strip_questions};
use super::{NaAnswer, Survey, SurveyOptions};
use crate::error::{Within, quoted, quoted_list, shortened};
use crate::headings::heading_key;
use crate::words::{is_blank_mark, is_dash};
use crate::{Doubt, Error, Result};

const DENIALS: [&str; 8] =
    ["na", "no causality", "no_causality", "none", "no", "no effect", "zero", "0"];
const UNSURE: [&str; 4] = ["unsure", "not sure", "don't know", "?"];

/// The columns that name edges, and the experts' rows.
struct Questions<'a> {
    header: &'a Row,
    columns: Vec<usize>,
    edges: Vec<Edge<'a>>,
    answers: Vec<&'a Row>,
}

impl Survey {
    /// `prefix` names the sheet in notes and in the ratings' places.
    pub(super) fn add_columns(
        &mut self,
        header: &Row,
        body: &[Row],
        options: &SurveyOptions,
        prefix: &str,
    ) -> Result<()> {
        let questions = Questions::new(header, body, options)?;
        let (na, skipped) = (questions.na_answer(options)?, questions.other_headings(options)?);
        for (&column, edge) in questions.columns.iter().zip(&questions.edges) {
            for row in &questions.answers {
                let text = row.text(column);
                let is_denial = is_na(text) && na == NaAnswer::NoCausality;
                if is_denial || !(text.is_empty() || is_blank_mark(text) || is_dash(text)) {
                    let term = signed_term(text, edge.sign).within(row.place(column))?;
                    self.push(
                        [edge.from, edge.to],
                        term,
                        format!("{prefix}{}", row.place(column)),
                    )?;
                }
            }
        }
        self.notes.extend(questions.shortening_note().map(|note| format!("{prefix}{note}")));
        self.experts += questions.answers.len();
        self.notes.extend((!skipped.is_empty()).then(|| {
            let skipped = quoted_list(&skipped);
            format!("{prefix}these columns name no edge, so they were skipped: {skipped}")
        }));
        Ok(())
    }
}

impl<'a> Questions<'a> {
    fn new(header: &'a Row, body: &'a [Row], options: &SurveyOptions) -> Result<Self> {
        let kept = header.filled().filter(|(_, heading)| !options.skips_column(heading));
        let (columns, mut edges): (Vec<_>, Vec<_>) =
            kept.filter_map(|(column, heading)| Some((column, Edge::parse(heading)?))).unzip();
        strip_questions(&mut edges, options).within(format_args!("row {}", header.line()))?;
        let mut seen = HashSet::new();
        for (&column, edge) in columns.iter().zip(&edges) {
            edge.check_is_one_edge(header.text(column)).within(header.place(column))?;
            if !seen.insert([edge.from, edge.to].map(name_key)) {
                let message = format!(
                    "the edge {} comes twice; give it one column without a sign, and sign each answer",
                    quoted(header.text(column))
                );
                return Err(Error::malformed(message).within(header.place(column)));
            }
        }
        // Qualtrics adds a row of JSON, and SurveyMonkey one that says "Response".
        let is_heading = |text: &str| {
            text.starts_with("{\"") || text.ends_with("Response") || Edge::parse(text).is_some()
        };
        let is_header = |row: &&Row| columns.iter().all(|&column| is_heading(row.text(column)));
        let kept = body.iter().filter(|row| !options.skipped_rows.contains(&row.line()));
        let answers = kept.skip_while(is_header).collect();
        Ok(Self { header, columns, edges, answers })
    }

    fn shortening_note(&self) -> Option<String> {
        self.columns.iter().zip(&self.edges).find_map(|(&column, edge)| {
            let whole = Edge::parse(self.header.text(column))?.from;
            let [whole, cause] = [whole, edge.from].map(quoted);
            (whole != cause)
                .then(|| format!("questions' wording was dropped, so {whole} is {cause}"))
        })
    }

    fn cells(&self) -> impl Iterator<Item = (&Row, usize)> {
        self.answers.iter().flat_map(|&row| self.columns.iter().map(move |&column| (row, column)))
    }

    /// `NA` is a blank where denials have another spelling, and a denial where blanks are empty.
    fn na_answer(&self, options: &SurveyOptions) -> Result<NaAnswer> {
        let first = self.cells().find(|&(row, column)| is_na(row.text(column)));
        let (None, Some((row, column))) = (options.na, first) else {
            return Ok(options.na.unwrap_or(NaAnswer::Blank));
        };
        let any = |is: fn(&str) -> bool| self.cells().any(|(row, column)| is(row.text(column)));
        let is_other_denial =
            |text: &str| !is_na(text) && DENIALS.contains(&name_key(text).as_str());
        match (any(str::is_empty), any(is_other_denial)) {
            (true, false) => Ok(NaAnswer::NoCausality),
            (false, true) => Ok(NaAnswer::Blank),
            _ => Err(Error::from(Doubt::NotAvailable).within(row.place(column))),
        }
    }

    /// The headings that name no edge. One that is signed, or that names a concept above the answers
    /// which edges get, is refused.
    fn other_headings(&self, options: &SurveyOptions) -> Result<Vec<&'a str>> {
        let ends = self.edges.iter().flat_map(|edge| [edge.from, edge.to]);
        let names: HashSet<_> = ends.map(|name| format!(" {} ", heading_key(name))).collect();
        let terms: HashSet<_> = self.cells().map(|(row, column)| row.text(column)).collect();
        let mut others = Vec::new();
        for (column, heading) in self.header.filled() {
            if self.columns.binary_search(&column).is_ok() || options.skips_column(heading) {
                continue;
            }
            let words = format!(" {} ", heading_key(heading));
            let named = names.iter().filter(|name| words.contains(name.as_str())).count();
            let mut answers = self.answers.iter().map(|row| row.text(column));
            let is_rated = answers.any(|text| !text.is_empty() && terms.contains(text));
            if ["(+)", "(-)"].iter().any(|sign| heading.contains(sign)) || (named > 0 && is_rated) {
                let doubt = Doubt::RatedColumn(shortened(heading));
                return Err(Error::from(doubt).within(self.header.place(column)));
            }
            others.push(heading);
        }
        Ok(others)
    }
}

/// An answer, with the sign of its column if it needs one.
fn signed_term(answer: &str, column_sign: Option<char>) -> Result<String> {
    let text = answer.replace(['−', '–'], "-");
    let key = name_key(&text);
    let problem = match (column_sign, text.chars().next().filter(|mark| "+-".contains(*mark))) {
        _ if DENIALS.contains(&key.as_str()) || UNSURE.contains(&key.as_str()) => return Ok(text),
        (Some(sign), None) => return Ok(format!("{sign}{text}")),
        (_, Some(given)) if column_sign.is_none_or(|sign| sign == given) => return Ok(text),
        (None, _) => "has no sign; end its heading in (+) or (-)",
        _ => "has the other sign than its heading",
    };
    Err(Error::malformed(format!("{} {problem}", quoted(&text))))
}

fn is_na(text: &str) -> bool {
    text.eq_ignore_ascii_case("NA")
}
