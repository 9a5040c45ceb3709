//! Small tables that go with many maps: names to merge, and how much each person counts.

use std::collections::HashSet;

use fcm_core::name_key;
use fcm_data::Row;

use crate::error::Within;
use crate::{Error, Input, Result, TableReader, limits};

/// Headings of the column whose name is kept, the most telling first, and of the other columns.
const KEPT: [&str; 14] = [
    "group",
    "to",
    "canonical",
    "preferred",
    "standard",
    "standardised",
    "standardized",
    "merged",
    "new",
    "keep",
    "category",
    "concept",
    "name",
    "term",
];
const MERGED: [&str; 10] = [
    "synonym", "synonyms", "alias", "aliases", "from", "old", "variant", "original", "member",
    "members",
];

/// Reads groups of names to merge, each with the name to keep first. That is a row's first cell, unless the
/// header says otherwise, as `concept,group` and `from,to` do, or only the second of two columns repeats.
pub fn read_synonyms(input: Input) -> Result<Vec<Vec<String>>> {
    let name = input.name.clone();
    let mut rows = TableReader::open(input, None)?.into_table()?.into_rows();
    rows.retain(|row| row.filled().count() > 1);
    limits::check("names to merge", rows.iter().map(Row::width).sum(), limits::SYNONYMS)
        .within(&name)?;
    let Some(first) = rows.first() else {
        return Err(Error::malformed("no row has two names to merge").within(name));
    };
    let begins = |text: &str, words: &[&str]| {
        words.iter().any(|word| {
            name_key(text)
                .split([' ', '_'])
                .next()
                .is_some_and(|own| own.trim_end_matches(char::is_numeric) == *word)
        })
    };
    let is_known = |cell: &(usize, &str)| begins(cell.1, &KEPT) || begins(cell.1, &MERGED);
    let has_header = first.filled().filter(is_known).count() > 1;
    let columns: Vec<_> = first.filled().filter(|cell| !has_header || is_known(cell)).collect();
    let (body, named) = (
        &rows[usize::from(has_header)..],
        KEPT.iter()
            .find_map(|kept| columns.iter().find(|own| has_header && begins(own.1, &[kept]))),
    );
    let repeats = |column: usize| {
        body.iter().map(|row| name_key(row.text(column))).collect::<HashSet<_>>().len() < body.len()
    };
    let kept = named
        .unwrap_or(
            &columns[usize::from(
                columns.len() == 2 && repeats(columns[1].0) && !repeats(columns[0].0),
            )],
        )
        .0;
    // Further synonyms may run on past the header, but a column under another heading holds something else.
    let is_name = |cell: &(usize, &str)| {
        !has_header
            || first.text(cell.0).is_empty() && cell.0 > kept
            || columns.iter().any(|own| own.0 == cell.0)
    };
    let group = |row: &Row| {
        let others = row.filled().filter(|cell| cell.0 != kept && is_name(cell)).map(|cell| cell.1);
        (!row.text(kept).is_empty())
            .then(|| [row.text(kept)].into_iter().chain(others).map(String::from).collect())
    };
    Ok(body.iter().filter_map(group).collect())
}

/// Reads a name and a number from each row. Rows above the first that has a digit in its second cell, or
/// begins with a name that `is_known`, are a title or a header.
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
