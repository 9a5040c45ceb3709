//! Works out how a text file separates and quotes its cells.

use std::cmp::Reverse;
use std::collections::HashMap;

use fcm_data::looks_like_number;

use super::spaced;
use crate::Separator;

const NO_SEPARATOR: u8 = Separator::NONE.0;
const SAMPLE_ROWS: usize = 100;

pub(super) fn csv_builder(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

/// The separator that an Excel `sep=;` line at the top names.
pub(super) fn declared_separator(sample: &[u8]) -> Option<u8> {
    match sample {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\n', ..] => Some(*separator),
        _ => None,
    }
}

/// The separator that gives the most rows one width. Where decimal commas make two do so, it is the
/// one that leaves the least text which is not a number.
pub(super) fn separator(sample: &[u8]) -> u8 {
    if spaced::is_evident(sample) {
        return b' ';
    }
    let lines = records(sample, NO_SEPARATOR);
    let lines: Vec<_> = lines.iter().filter_map(|cells| cells.first()).collect();
    let Some((header, values)) = lines.split_first() else { return b',' };
    // A header of one name above decimal commas is one column, not two.
    let is_mark = |line: &str| !line.contains([',', ';', '\t', '|', ' ']);
    if !header.contains([',', ';', '\t'])
        && values.iter().all(|line| looks_like_number(line) || is_mark(line))
        && values.iter().any(|line| looks_like_number(line))
    {
        return NO_SEPARATOR;
    }
    let score = |separator: u8| {
        let rows = records(sample, separator);
        let mut widths: HashMap<usize, usize> = HashMap::new();
        rows.iter()
            .filter(|row| row.len() > 1)
            .for_each(|row| *widths.entry(row.len()).or_default() += 1);
        let words = rows.iter().flatten().filter(|cell| !looks_like_number(cell));
        (Reverse(widths.into_values().max()), words.map(String::len).sum::<usize>())
    };
    let scored = [b'\t', b';', b',', b'|'].map(|separator| (score(separator), separator));
    match scored.into_iter().min_by_key(|&(score, _)| score) {
        Some(((Reverse(Some(_)), _), separator)) => separator,
        _ if spaced::is_likely(sample) => b' ',
        _ => b',',
    }
}

/// Mental Modeler quotes every cell but does not double the quotes inside a name. If a whole file
/// has that form, this is the same file in proper CSV.
pub(super) fn with_doubled_quotes(file: &[u8]) -> Option<Vec<u8>> {
    let split = |line: &'_ str| -> Option<Vec<String>> {
        let inner = line.strip_prefix('"')?.strip_suffix('"')?;
        Some(inner.split("\",\"").map(str::to_owned).collect())
    };
    let lines = str::from_utf8(file).ok()?.trim_end().lines();
    let rows: Vec<_> = lines.map(split).collect::<Option<_>>()?;
    let is_square = rows.len() > 1 && rows.iter().all(|cells| cells.len() == rows.len());
    let has_lone_quote = |cell: &String| cell.replace("\"\"", "").contains('"');
    if !(is_square && rows.iter().flatten().any(has_lone_quote)) {
        return None;
    }
    let join = |cells: Vec<String>| {
        let cells: Vec<_> = cells.iter().map(|cell| cell.replace('"', "\"\"")).collect();
        format!("\"{}\"\n", cells.join("\",\""))
    };
    Some(rows.into_iter().map(join).collect::<String>().into_bytes())
}

/// The first rows that are not blank.
fn records(sample: &[u8], separator: u8) -> Vec<Vec<String>> {
    let text = |cell: &[u8]| String::from_utf8_lossy(cell).trim().to_owned();
    (csv_builder(separator).from_reader(sample).into_byte_records().flatten())
        .filter(|record| record.len() > 1 || !record.as_slice().trim_ascii().is_empty())
        .take(SAMPLE_ROWS)
        .map(|record| record.iter().map(text).collect())
        .collect()
}
