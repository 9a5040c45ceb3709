//! Text whose cells are separated by spaces, as R's `write.table` and NumPy's `savetxt` write it.

use fcm_data::looks_like_number;

const OTHER_SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const SAMPLE_LINES: usize = 100;

/// Whether the writer shows beyond doubt that spaces separate, whatever else the cells hold.
pub(super) fn is_evident(sample: &[u8]) -> bool {
    let text = String::from_utf8_lossy(sample);
    let lines = first_lines(&text);
    let values: Vec<_> = lines.iter().copied().filter(|line| !line.starts_with('#')).collect();
    let is_numbers =
        |line: &&str| !line.contains(['\t', ';']) && line.split_whitespace().all(is_number);
    let has_comment = lines.first().is_some_and(|line| line.starts_with("# "));
    let has_decimal_commas =
        |line: &&str| line.split(' ').filter(|word| word.contains(',')).count() > 1;
    is_quoted(sample)
        || (values.iter().all(is_numbers)
            && values.first().is_some_and(|line| line.contains(' '))
            && (has_comment || values.iter().any(has_decimal_commas)))
}

/// Whether it begins with R's header, or with one name above R's row names. Then one space is one
/// separator, and `""` is a cell.
pub(super) fn is_quoted(sample: &[u8]) -> bool {
    let text = String::from_utf8_lossy(sample);
    let lines = first_lines(&text);
    let outside_quotes = |line: &str| line.split('"').step_by(2).collect::<String>();
    let (Some(header), Some(row)) = (lines.first(), lines.get(1)) else { return false };
    let is_names =
        header.starts_with('"') && outside_quotes(header).bytes().all(|byte| byte == b' ');
    let row = outside_quotes(row);
    is_names
        && row.contains(' ')
        && (header.contains("\" \"")
            || (lines[1].starts_with('"') && !row.contains(OTHER_SEPARATORS)))
}

/// For text with no other separator: whether its words line up as a table's columns. A lone column
/// may hold two words, as `5 kg` or `Site 1`, so two columns must both be of numbers.
pub(super) fn is_likely(sample: &[u8]) -> bool {
    let text = String::from_utf8_lossy(sample);
    let rows: Vec<Vec<_>> =
        first_lines(&text).iter().map(|line| line.split_whitespace().collect()).collect();
    let Some((header, body)) = rows.split_first() else { return false };
    // Row names may be quoted.
    let is_numbers = |row: &Vec<&str>| row.iter().all(|word| is_number(word.trim_matches('"')));
    let width = body.first().map_or(0, Vec::len);
    if body.iter().all(is_numbers) {
        return is_numbers(header) || width > 1;
    }
    let is_numeric = |column: usize| body.iter().all(|row| is_number(row[column]));
    width > 2
        && (width - 1..=width).contains(&header.len())
        && body.iter().all(|row| row.len() == width)
        && (0..width).any(is_numeric)
}

/// NumPy writes its header as a comment. Above rows of numbers, this makes the last comment a header
/// if it has a name for each column, and empties the other comments. Lines keep their numbers.
pub(super) fn with_plain_header(sample: &[u8], separator: u8) -> Option<Vec<u8>> {
    let mut lines = sample.split_inclusive(|&byte| byte == b'\n').peekable();
    let comments: Vec<_> =
        std::iter::from_fn(|| lines.next_if(|line| line.starts_with(b"#"))).collect();
    let last = str::from_utf8(comments.last()?.strip_prefix(b"# ")?).ok()?;
    let (row, mark) = (str::from_utf8(lines.next()?).ok()?, char::from(separator));
    let values = cells(row, &[mark]);
    // With other separators, only NumPy's numbers tell a comment from a heading such as "# of boats".
    let is_numpy = separator == b' ' || row.contains("e+0") || row.contains("e-0");
    if !is_numpy || !values.iter().all(|value| is_number(value)) {
        return None;
    }
    let mut readings =
        [&OTHER_SEPARATORS[..], &[mark], &[' ']].map(|marks| cells(last, marks)).into_iter();
    let names = readings
        .find(|names| names.len() == values.len() && !names.iter().all(|name| is_number(name)));
    // Otherwise "#" may itself head a column of row numbers.
    if names.is_none() && comments.len() == 1 && cells(last, &[mark]).len() + 1 == values.len() {
        return None;
    }
    let quoted = |name: &&str| format!("\"{}\"", name.trim_matches('"').replace('"', "\"\""));
    let header: Vec<_> = names.unwrap_or_default().iter().map(quoted).collect();
    let top = format!("{}{}\n", "\n".repeat(comments.len() - 1), header.join(&mark.to_string()));
    Some([top.as_bytes(), &sample[comments.iter().map(|line| line.len()).sum()..]].concat())
}

fn cells<'a>(line: &'a str, separators: &[char]) -> Vec<&'a str> {
    line.split(separators).map(str::trim).filter(|cell| !cell.is_empty()).collect()
}

/// R and NumPy write a missing number as a word. A comma beside a space is a separator.
fn is_number(word: &str) -> bool {
    let has_loose_comma = word.starts_with(',') || word.ends_with(',');
    (looks_like_number(word) && !has_loose_comma) || word == "NA" || word.parse::<f64>().is_ok()
}

/// Without blank lines, or a last one that the sample has cut.
fn first_lines(text: &str) -> Vec<&str> {
    let whole = text.rfind('\n').map_or(text, |end| &text[..end]);
    whole.lines().map(str::trim).filter(|line| !line.is_empty()).take(SAMPLE_LINES).collect()
}
