//! From bytes to numbers, without making text of each cell first.

use std::fmt;
use std::io::Read;

use fcm_data::schema::{Range, is_like_code, is_missing_mark};
use fcm_data::{Cells, Column, Decimal, Values, parse_number};

use super::Irregular;
use crate::Input;

/// So much text makes a piece, which then stays in cache.
const PIECE_BYTES: usize = 1 << 19;

/// What becomes of a column's cells.
#[derive(Clone, Debug)]
pub(super) enum Role {
    /// Outside the `usual` range, a number such as 999 may stand for a missing value.
    Number {
        is_time: bool,
        decimal: Decimal,
        usual: Range,
    },
    /// A part of the time, with its heading.
    Time(String),
    /// A part of the run's name, with its place among those.
    Name(usize),
    Constant(Option<Vec<u8>>),
    Skipped,
}

/// It holds the latest piece.
pub(super) struct Parser {
    source: Box<dyn Read>,
    size: Option<u64>,
    bytes_read: u64,
    /// What has been read beyond the last whole line.
    rest: Vec<u8>,
    separator: u8,
    roles: Vec<Role>,
    skips_blank_lines: bool,
    pub(super) person_column: Option<usize>,
    /// The number of the next line.
    pub(super) line: usize,
    /// The parts of the latest row's name.
    name: Vec<String>,
    pub(super) lines: Vec<usize>,
    pub(super) values: Vec<f64>,
    pub(super) times: Vec<f64>,
    pub(super) time_cells: Vec<Column>,
    /// Each row that has another name than the one before, with that name and, if that is another, its person's.
    pub(super) renamed: Vec<(usize, String, Option<String>)>,
}

impl Parser {
    pub(super) fn new(
        input: Input,
        separator: u8,
        roles: Vec<Role>,
        first_line: usize,
        skips_blank_lines: bool,
    ) -> Result<Self, Irregular> {
        let names = roles.iter().filter(|role| matches!(role, Role::Name(_))).count();
        let (rest, lines, values, times, time_cells, renamed) = Default::default();
        let mut parser = Self {
            size: input.size,
            source: input.into_decoded(),
            name: vec![String::new(); names],
            bytes_read: 0,
            line: first_line,
            person_column: None,
            rest,
            separator,
            roles,
            skips_blank_lines,
            lines,
            values,
            times,
            time_cells,
            renamed,
        };
        parser.fill()?;
        let above = parser.rest.split_inclusive(|&byte| byte == b'\n').take(first_line - 1);
        parser.rest.drain(..above.map(<[u8]>::len).sum::<usize>());
        Ok(parser)
    }

    pub(super) fn done(&self) -> f64 {
        self.size.map_or(0.0, |size| (self.bytes_read as f64 / size as f64).min(1.0))
    }

    /// Returns whether any line was left.
    pub(super) fn read_piece(&mut self) -> Result<bool, Irregular> {
        self.fill()?;
        let (mut text, first_line) = (std::mem::take(&mut self.rest), self.line);
        let whole = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        if whole == 0 && !text.is_empty() {
            return Err(Irregular::at(self.line, "is too long"));
        }
        self.begin_piece();
        let mut rest = &text[..whole];
        while !rest.is_empty() {
            rest = match rest {
                [b'\n', next @ ..] | [b'\r', b'\n', next @ ..] if self.skips_blank_lines => next,
                _ => self.read_row(rest).map_err(|why| Irregular::at(self.line, why))?,
            };
            self.line += 1;
        }
        text.drain(..whole);
        self.rest = text;
        Ok(self.line > first_line)
    }

    fn begin_piece(&mut self) {
        self.lines.clear();
        self.values.clear();
        self.times.clear();
        self.renamed.clear();
        let column = |(position, role): (usize, &Role)| match role {
            Role::Time(name) => Some(Column {
                name: name.clone(),
                position,
                values: Values::Cells(Cells::new(None)),
            }),
            _ => None,
        };
        self.time_cells = self.roles.iter().enumerate().filter_map(column).collect();
    }

    /// The last line gets a line feed too.
    fn fill(&mut self) -> Result<(), Irregular> {
        let read = self
            .source
            .by_ref()
            .take(PIECE_BYTES as u64)
            .read_to_end(&mut self.rest)
            .map_err(Irregular::of)?;
        self.bytes_read += read as u64;
        self.rest.extend(
            (read < PIECE_BYTES && self.rest.last().is_some_and(|&last| last != b'\n'))
                .then_some(b'\n'),
        );
        Ok(())
    }

    /// Gives the text after the row. There is always a line feed ahead.
    fn read_row<'a>(&mut self, mut text: &'a [u8]) -> Result<&'a [u8], &'static str> {
        let (last, mut time_cells) = (self.roles.len() - 1, self.time_cells.iter_mut());
        let (mut is_renamed, mut is_new_person) = (false, false);
        for (position, role) in self.roles.iter_mut().enumerate() {
            let end = if position == last { b'\n' } else { self.separator };
            let cell;
            if let &mut Role::Number { is_time, decimal, usual } = role {
                let number;
                (number, text) = number_before(text, [self.separator, end], decimal)?;
                if !is_time && !(usual.low..=usual.high).contains(&number) && is_like_code(number) {
                    return Err("has a number that may stand for a missing value");
                }
                if is_time { &mut self.times } else { &mut self.values }.push(number);
                continue;
            }
            (cell, text) = cell_before(text, [self.separator, end])?;
            match role {
                Role::Name(place)
                    if cell.is_empty() || self.name[*place].bytes().ne(cell.iter().copied()) =>
                {
                    let name = str::from_utf8(cell).ok().filter(|name| !is_missing_mark(name));
                    name.ok_or("names no run")?.clone_into(&mut self.name[*place]);
                    is_new_person |= self.person_column.is_none_or(|person| person == *place);
                    is_renamed = true;
                }
                Role::Time(_) => {
                    if let Some(Column { values: Values::Cells(cells), .. }) = time_cells.next() {
                        cells.push(str::from_utf8(cell).map_err(|_| "is not UTF-8")?);
                    }
                }
                Role::Constant(first @ None) => *first = Some(cell.into()),
                Role::Constant(Some(first)) if first != cell => {
                    return Err("changes a column that was constant, and may name runs");
                }
                _ => {}
            }
        }
        if is_renamed {
            let person =
                self.person_column.filter(|_| is_new_person).map(|place| self.name[place].clone());
            self.renamed.push((self.lines.len(), self.name.join("\u{1f}"), person));
        }
        self.lines.push(self.line);
        Ok(text)
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("line", &self.line).finish_non_exhaustive()
    }
}

/// The first cell as a finite number, and the text after the mark that must end it.
#[inline]
fn number_before(
    text: &[u8],
    marks @ [_, end]: [u8; 2],
    decimal: Decimal,
) -> Result<(f64, &[u8]), &'static str> {
    if matches!(decimal, Decimal::Point | Decimal::Unknown)
        && let Ok((number, length)) = fast_float2::parse_partial::<f64, _>(text)
        && text.get(length) == Some(&end)
        && number.is_finite()
    {
        return Ok((number, &text[length + 1..]));
    }
    let (cell, rest) = cell_before(text, marks)?;
    let number = str::from_utf8(cell)
        .ok()
        .filter(|cell| !cell.ends_with('%'))
        .and_then(|cell| parse_number(cell, decimal).ok());
    Ok((number.ok_or("has a gap, or a cell that is no plain number")?, rest))
}

/// The first cell without its quotes and outer spaces, and the text after the mark that must end it.
fn cell_before(text: &[u8], [separator, end]: [u8; 2]) -> Result<(&[u8], &[u8]), &'static str> {
    let after = |from: usize, mark: u8| {
        text[from..]
            .iter()
            .position(|&byte| byte == mark || byte == b'\n')
            .map_or(text.len() - 1, |at| from + at)
    };
    let mut closing = if text[0] == b'"' { after(1, b'"') } else { 0 };
    while closing > 0 && text[closing..].starts_with(b"\"\"") {
        closing = after(closing + 2, b'"');
    }
    let length = after(closing, separator);
    let cell = text[..length].trim_ascii();
    match (text[length] == end, text[0] == b'"') {
        (false, _) => Err("has more or fewer cells than the header"),
        (true, false) if !cell.starts_with(b"\"") => Ok((cell, &text[length + 1..])),
        (true, true) if text[closing] == b'"' && cell.len() == closing + 1 => {
            Ok((cell[1..closing].trim_ascii(), &text[length + 1..]))
        }
        _ => Err("has a stray quote, or a cell of several lines"),
    }
}
