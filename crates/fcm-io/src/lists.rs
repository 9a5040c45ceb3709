//! Small tables that go with many maps: names to merge, and how much each person counts.

use std::collections::HashSet;

use fcm_core::name_key;
use fcm_data::{Row, looks_like_number};

use crate::error::{Within, quoted, shortened};
use crate::headings::{has_word, heading_key, is_remark_heading, is_sign_heading};
use crate::words::{Sign, is_blank, is_dash};
use crate::{Doubt, Error, Input, Result, TableReader, limits};

/// Words that head the column whose name is kept, the other names, and either.
const KEPT: [&str; 13] = [
    "group",
    "to",
    "canonical",
    "preferred",
    "standard",
    "standardised",
    "standardized",
    "merged",
    "new",
    "final",
    "keep",
    "category",
    "subcategory",
];
const MERGED: [&str; 8] =
    ["synonym", "alias", "aliases", "from", "old", "variant", "original", "member"];
const NAMES: [&str; 4] = ["concept", "name", "term", "node"];

/// Words that head a column of ticks for the names that mean the opposite.
const FLIPPED: [&str; 6] = ["opposite", "flip", "flipped", "reverse", "reversed", "inverted"];

/// Names to merge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Merges {
    /// Each with the name to keep first.
    pub groups: Vec<Vec<String>>,
    /// The names that mean the opposite of the one that is kept.
    pub opposites: Vec<String>,
}

/// Reads groups of names to merge, each with the name to keep first. A row's other names are opposites if it
/// has a minus under the heading `sign`, or a tick under one such as `opposite`.
///
/// That is a row's first cell, unless a header says otherwise, as `concept,group` and `from,to` do,
/// or only the second of two columns repeats. `kept` chooses the column by its heading. `is_known`
/// tells the names that the maps have, none of which is a heading.
///
/// # Errors
/// If the file is damaged or too large, or leaves in doubt which name to keep.
pub fn read_synonyms(
    input: Input,
    kept: Option<&str>,
    is_known: impl Fn(&str) -> bool,
) -> Result<Merges> {
    let name = input.name.clone();
    let mut rows = TableReader::open(input, None)?.into_table()?.into_rows();
    rows.retain(|row| row.filled().count() > 1);
    groups(&rows, kept, &is_known).within(name)
}

fn groups(rows: &[Row], kept: Option<&str>, is_known: &dyn Fn(&str) -> bool) -> Result<Merges> {
    limits::check("names to merge", rows.iter().map(Row::width).sum(), limits::SYNONYMS)?;
    let Some((first, below)) = rows.split_first() else {
        return Err(Error::malformed("no row has two names to merge"));
    };
    if kept.is_none() && !is_header(first, is_known) {
        let columns: Vec<_> = first.filled().map(|(column, _)| column).collect();
        let kept = first_unless_second_repeats(&columns, rows);
        let groups = rows.iter().filter_map(|row| group(row, kept, |_| true)).collect();
        return Ok(Merges { groups, opposites: Vec::new() });
    }
    let holds_known = |column| below.iter().any(|row| is_known(row.text(column)));
    let kept = match kept {
        Some(wanted) => (first.filled().find(|(_, heading)| name_key(heading) == name_key(wanted)))
            .map(|(column, _)| column)
            .ok_or_else(|| Error::malformed(format!("there is no column {}", quoted(wanted))))?,
        None => kept_column(first, below, &holds_known)?,
    };
    // Further synonyms may run on past the header, but a column under another heading holds
    // something else, such as notes or groups of another level.
    let is_member = |column: usize| match first.text(column) {
        "" => column > kept || holds_known(column),
        heading if is_about_signs(heading) => holds_known(column),
        heading if has_word(heading.trim_end_matches(char::is_numeric), &MERGED) => true,
        heading if has_word(heading, &KEPT) => false,
        heading => {
            has_word(heading, &NAMES) || (!is_remark_heading(heading) && holds_known(column))
        }
    };
    let width = rows.iter().map(Row::width).max().unwrap_or(0);
    let members: Vec<_> = (0..width).map(is_member).collect();
    let spare = first.filled().filter(|&(column, _)| column != kept && !members[column]);
    let (signs, mut merges) = (sign_column(spare, first, below)?, Merges::default());
    for row in below {
        let Some(names) = group(row, kept, |column| members[column]) else { continue };
        // A column such as `opposite` may also list the opposites themselves.
        let listed =
            first.filled().filter(|&(column, heading)| members[column] && is_about_signs(heading));
        merges.opposites.extend(
            listed.map(|(column, _)| row.text(column).to_owned()).filter(|name| !name.is_empty()),
        );
        if let Some(column) = signs
            && is_opposite(row.text(column), first.text(column)).within(row.place(column))?
        {
            merges.opposites.extend_from_slice(&names[1..]);
        }
        merges.groups.push(names);
    }
    Ok(merges)
}

fn is_about_signs(heading: &str) -> bool {
    is_sign_heading(heading) || has_word(heading, &FLIPPED)
}

/// The spare column that marks opposites, by its heading or by the minus among its signs. Ticks under another
/// heading could mean anything.
fn sign_column<'a>(
    spare: impl Iterator<Item = (usize, &'a str)>,
    header: &Row,
    rows: &[Row],
) -> Result<Option<usize>> {
    let mut found = None;
    for (column, heading) in spare.filter(|(_, heading)| !is_remark_heading(heading)) {
        let cells = || rows.iter().map(|row| row.text(column)).filter(|text| !is_blank(text));
        let is_minus = |text: &str| Sign::of(text) == Some(Sign::Negative);
        let has_signs = cells().all(|text| Sign::of(text).is_some()) && cells().any(is_minus);
        // The first column may number the rows.
        let has_ticks = column > 0
            && cells().all(|text| tick(text).is_some())
            && cells().any(|text| tick(text) == Some(true));
        // A dash alone is also how people leave a cell empty.
        if (is_about_signs(heading) || (has_signs && !cells().all(is_dash))) && found.is_none() {
            found = Some(column);
        } else if has_signs || has_ticks {
            let message = format!(
                "{} could mark opposites; head just that one \"opposite\", and any other \"notes\"",
                quoted(heading)
            );
            return Err(Error::malformed(message).within(header.place(column)));
        }
    }
    Ok(found)
}

fn tick(cell: &str) -> Option<bool> {
    match name_key(cell).as_str() {
        "yes" | "y" | "true" | "x" | "1" => Some(true),
        "no" | "n" | "false" | "0" => Some(false),
        _ => None,
    }
}

fn is_opposite(cell: &str, heading: &str) -> Result<bool> {
    let (found, wanted) = match has_word(heading, &FLIPPED) {
        _ if is_blank(cell) => return Ok(false),
        true => (tick(cell), "yes or no"),
        false => (Sign::of(cell).map(|sign| sign == Sign::Negative), "+ or -"),
    };
    found.ok_or_else(|| Error::malformed(format!("{} is not {wanted}", quoted(cell))))
}

fn group(row: &Row, kept: usize, is_member: impl Fn(usize) -> bool) -> Option<Vec<String>> {
    let others = row.filled().filter(|&(column, _)| column != kept && is_member(column));
    let names = [row.text(kept)].into_iter().chain(others.map(|(_, name)| name));
    (!row.text(kept).is_empty()).then(|| names.map(String::from).collect())
}

fn is_header(row: &Row, is_known: &dyn Fn(&str) -> bool) -> bool {
    let is_telling = |text: &str| {
        is_about_signs(text)
            || [&KEPT[..], &MERGED, &NAMES].iter().any(|words| has_word(text, words))
    };
    let is_only_telling = |text: &str| heading_key(text).split(' ').all(is_telling);
    let headings: Vec<_> =
        row.filled().map(|(_, text)| text.trim_end_matches(char::is_numeric)).collect();
    !row.filled().any(|(_, text)| is_known(text))
        && (headings.iter().filter(|text| is_telling(text)).count() > 1
            || headings.iter().any(|text| is_only_telling(text)))
}

fn kept_column(header: &Row, body: &[Row], holds_known: &dyn Fn(usize) -> bool) -> Result<usize> {
    let heading = |column| header.text(column).trim_end_matches(char::is_numeric);
    let is_text = |&column: &usize| {
        body.iter().any(|row| !row.text(column).is_empty() && !looks_like_number(row.text(column)))
    };
    let columns = header.filled().map(|(column, _)| column).filter(is_text);
    let free: Vec<_> = columns
        .filter(|&column| !has_word(heading(column), &MERGED) && !is_about_signs(heading(column)))
        .collect();
    let those = |is: &dyn Fn(usize) -> bool| -> Vec<_> {
        free.iter().copied().filter(|&column| is(column)).collect()
    };
    let is_remark = |column| is_remark_heading(heading(column));
    let has_synonyms = header.filled().any(|(column, _)| has_word(heading(column), &MERGED));
    // A heading says it best. Otherwise wider names are those that no map has.
    let ranked = [
        those(&|column| has_word(heading(column), &KEPT)),
        those(&|column| has_synonyms && has_word(heading(column), &NAMES)),
        those(&|column| !is_remark(column) && !holds_known(column)),
    ];
    match ranked.iter().find(|columns| !columns.is_empty()).map(Vec::as_slice) {
        Some(&[column]) => Ok(column),
        Some(&[one, other, ..]) => {
            let [one, other] = [one, other].map(|column| shortened(header.text(column)));
            Err(Error::from(Doubt::KeptColumn(one, other))
                .within(format_args!("row {}", header.line())))
        }
        _ => Ok(first_unless_second_repeats(&those(&|column| !is_remark(column)), body)),
    }
}

fn first_unless_second_repeats(columns: &[usize], rows: &[Row]) -> usize {
    let repeats = |column: usize| {
        rows.iter().map(|row| name_key(row.text(column))).collect::<HashSet<_>>().len() < rows.len()
    };
    match *columns {
        [first, second] if repeats(second) && !repeats(first) => second,
        _ => columns.first().copied().unwrap_or(0),
    }
}

/// Reads a name and a number from each row. Rows above the first that has a digit in its second cell, or
/// begins with a name that `is_known`, are a title or a header.
///
/// # Errors
/// If the file is damaged or too large, or a row lacks its number.
pub fn read_named_numbers(
    input: Input,
    is_known: impl Fn(&str) -> bool,
) -> Result<Vec<(String, f64)>> {
    let name = input.name.clone();
    let table = TableReader::open(input, None)?.into_table()?;
    let cells = |row: &Row| row.filled().map(|cell| cell.0).collect::<Vec<_>>();
    let rows = table.rows().iter().skip_while(|row| {
        !matches!(cells(row)[..], [_, last] if row.text(last).contains(char::is_numeric))
            && !row.filled().next().is_some_and(|cell| is_known(cell.1))
    });
    let pair = |row: &Row| match cells(row)[..] {
        [first, last] => {
            Ok((row.text(first).to_owned(), row.number(last, table.decimal())?.unwrap_or_default()))
        }
        _ => Err(Error::malformed(format!("row {} must hold a name and a number", row.line()))),
    };
    let all = rows.map(pair).collect::<Result<Vec<_>>>().within(&name)?;
    if all.is_empty() {
        Err(Error::malformed("no row holds just a name and a number").within(name))
    } else {
        Ok(all)
    }
}
