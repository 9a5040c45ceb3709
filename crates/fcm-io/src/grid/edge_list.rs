//! Reads a table with one edge in each row, which may hold several maps.

use std::collections::{HashMap, HashSet};

use fcm_core::name_key;
use fcm_data::Row;

use super::cells::WeightCells;
use super::columns::Columns;
use super::edges::Edges;
use super::signs_only::{symbols, weights_in_words};
use super::spare::{Evidence, SpareColumn, Verdict, WeightedRow, is_blank, sign_of};
use super::{Request, Wanted};
use crate::error::{quoted, quoted_list, shortened};
use crate::table::{Sheet, check_not_cut, outside_header, title_note};
use crate::words::Sign;
use crate::{Doubt, Error, LoadedMap, ReadOptions, Result, limits};

/// An edge list whose every column has been accounted for.
pub(super) struct EdgeList<'a> {
    pub(super) sheet: &'a Sheet,
    pub(super) columns: Columns,
    pub(super) cells: WeightCells<'a>,
    pub(super) options: &'a ReadOptions,
    /// Whether the column of signs marks only the negative edges.
    pub(super) is_blank_positive: bool,
}

/// The rows of one map.
struct Part<'a> {
    /// As the `map` column has it, if there is one.
    name: Option<&'a str>,
    rows: Vec<&'a Row>,
}

pub(super) fn read(sheet: &Sheet, columns: Columns, request: Request) -> Result<Vec<LoadedMap>> {
    let mut notes = Vec::new();
    let list = EdgeList::new(sheet, columns, request, &mut notes)?;
    let mut parts = list.parts()?;
    let count = parts.len();
    if !matches!(request.wanted, Wanted::Named(_)) {
        parts.retain(|part| !part.name.is_some_and(|name| request.reader.leaves_out(name)));
    }
    let is_first_of_several = request.wanted == Wanted::First && parts.len() > 1;
    let mut maps = Vec::new();
    for part in list.choose(parts, request.wanted, &mut notes)? {
        let mut edges = Edges::new(&list, request.concepts, request.is_only_table && count == 1);
        part.rows.iter().try_for_each(|row| edges.add(row))?;
        let mut loaded = edges.finish()?;
        // What concerns the whole list is said once.
        loaded.notes.splice(0..0, notes.drain(..));
        maps.push(LoadedMap { sheet: part.name.map(str::to_owned), is_first_of_several, ..loaded });
    }
    Ok(maps)
}

impl<'a> EdgeList<'a> {
    fn new(
        sheet: &'a Sheet,
        mut columns: Columns,
        request: Request<'a>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (rows, options) = (sheet.table.rows(), request.reader.options);
        let (header, body) = (columns.header.map(|header| &rows[header]), columns.body(rows));
        if let Some(header) = header.filter(|_| columns.parts.is_empty()) {
            columns.parts = vec![weights_in_words(&columns, header, body, options)?];
        }
        let symbols = symbols(&columns, header, body, options);
        let cells = WeightCells::new(options, sheet.table.decimal(), symbols);
        let mut list = Self { sheet, columns, cells, options, is_blank_positive: false };
        list.check_rows()?;
        notes.extend(list.cells.note());
        match list.columns.header {
            None => {
                notes.push("there is no header; the columns were read as from, to, weight".into())
            }
            Some(at) => {
                list.check_rows_above(at)?;
                notes.extend(title_note(rows, at));
                list.columns.check_rivals(&rows[at], body)?;
                let wants_panel = request.wanted == Wanted::All && request.is_only_table;
                list.judge_spare_columns(&rows[at], wants_panel, notes)?;
            }
        }
        list.is_blank_positive = list.columns.sign.is_some_and(|column| {
            let sign = |row: &Row| sign_of(row.text(column), &options.sign_words);
            body.iter().all(|row| sign(row) != Some(Sign::Positive))
        });
        Ok(list)
    }

    pub(super) fn heading(&self, column: usize) -> &'a str {
        self.columns.header.map_or("", |header| self.sheet.table.rows()[header].text(column))
    }

    /// The heading of the first spare column in which the rows at these lines differ.
    pub(super) fn differing_column(&self, lines: [usize; 2]) -> Option<String> {
        let [one, other] = lines.map(|line| self.body().iter().find(|row| row.line() == line));
        let (one, other, header) = (one?, other?, &self.sheet.table.rows()[self.columns.header?]);
        let mut spare = self.columns.spare(header).into_iter();
        let column =
            spare.find(|&at| !header.text(at).is_empty() && one.text(at) != other.text(at));
        column.map(|column| shortened(header.text(column)))
    }

    fn body(&self) -> &'a [Row] {
        self.columns.body(self.sheet.table.rows())
    }

    fn check_rows(&self) -> Result<()> {
        let last = self.columns.used().max().unwrap_or(0);
        for row in self.body() {
            check_not_cut(row, self.sheet.least_width(last))?;
            // To the right of the table, such a cell can be the decimals of a weight like 0,5.
            if let Some((column, text)) = row.filled().next_back()
                && column > last
                && self.heading(column).is_empty()
            {
                return Err(outside_header(row, column, text));
            }
        }
        Ok(())
    }

    fn check_rows_above(&self, header: usize) -> Result<()> {
        let (rows, columns) = (self.sheet.table.rows(), &self.columns);
        let names: HashSet<_> = (self.body().iter().take(limits::CONCEPTS))
            .flat_map(|row| [row.text(columns.from), row.text(columns.to)])
            .collect();
        let is_edge = |row: &Row| {
            let ends = [columns.from, columns.to].map(|column| row.text(column));
            ends.iter().all(|end| !end.is_empty())
                && ends.iter().any(|end| names.contains(end))
                && self.options.weight_words.is_weight(row.text(columns.parts[0]))
        };
        if rows[..header].iter().any(is_edge) {
            let place = format!("row {}", rows[header].line());
            return Err(Error::from(Doubt::RowsAbove).within(place));
        }
        Ok(())
    }

    fn judge_spare_columns(
        &mut self,
        header: &Row,
        wants_panel: bool,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let mut spare = self.columns.spare(header);
        spare.retain(|&column| self.body().iter().any(|row| !row.text(column).is_empty()));
        if spare.is_empty() {
            return Ok(());
        }
        let mut verdicts = self.verdicts(header, &spare, wants_panel);
        // Once the signs are found, the other columns are no longer suspected of holding them.
        if let Some(at) = verdicts.iter().position(|verdict| matches!(verdict, Verdict::Signs)) {
            let column = spare.remove(at);
            self.columns.sign = Some(column);
            notes.push(format!("column {} gave the signs", quoted(header.text(column))));
            verdicts = self.verdicts(header, &spare, wants_panel);
        }
        let mut skipped = Vec::new();
        for (column, verdict) in spare.into_iter().zip(verdicts) {
            let name = header.text(column);
            let doubt = match verdict {
                Verdict::Skip => {
                    skipped.extend((!name.is_empty()).then_some(name));
                    continue;
                }
                Verdict::Directions if self.columns.direction.is_none() => {
                    self.columns.direction = Some(column);
                    let name = quoted(name);
                    notes.push(format!("column {name} gave the directions; a mutual edge is two"));
                    continue;
                }
                Verdict::Directions => Doubt::DirectionColumn(shortened(name)),
                Verdict::Signs => Doubt::SignColumn(shortened(name)),
                Verdict::Unclear(doubt) => doubt,
            };
            return Err(Error::from(doubt).within(header.place(column)));
        }
        if !skipped.is_empty() {
            notes.push(format!("these columns were skipped: {}", quoted_list(&skipped)));
        }
        Ok(())
    }

    fn verdicts(&self, header: &Row, spare: &[usize], wants_panel: bool) -> Vec<Verdict> {
        let evidence = self.evidence(wants_panel);
        spare.iter().map(|&column| SpareColumn::new(&evidence, header, column).verdict()).collect()
    }

    /// A cell that cannot be read is passed over here, and refused if its map is wanted.
    fn evidence(&self, wants_panel: bool) -> Evidence<'a> {
        let weighted = |row: &'a Row| {
            let mut parts = self.columns.parts.iter();
            let weight = parts.find_map(|&column| {
                self.cells.read(row, column).ok().flatten().filter(|&weight| weight != 0.0)
            })?;
            let marked = self.columns.sign.and_then(|column| self.sign(row.text(column)));
            Some(WeightedRow { row, sign: marked.unwrap_or(Sign::of_number(weight)) })
        };
        let edges: Vec<_> = self.body().iter().filter_map(weighted).collect();
        let says_sign = |edge: &WeightedRow| {
            let text = edge.row.text(self.columns.parts[0]);
            let is_plain = text.starts_with(|digit: char| digit.is_ascii_digit());
            edge.sign == Sign::Negative || (!is_plain && Sign::within(text).is_some())
        };
        Evidence {
            lacks_signs: self.columns.sign.is_none() && !edges.iter().any(says_sign),
            edges,
            map: self.columns.map,
            sign_words: &self.options.sign_words,
            may_be_panel: wants_panel && self.columns.map.is_none(),
        }
    }

    /// What a cell in the column of signs says.
    pub(super) fn sign(&self, text: &str) -> Option<Sign> {
        sign_of(text, &self.options.sign_words).or_else(|| Sign::within(text))
    }

    /// The rows of each map, in the order in which the maps begin.
    fn parts(&self) -> Result<Vec<Part<'a>>> {
        let Some(column) = self.columns.map.filter(|_| !self.body().is_empty()) else {
            return Ok(vec![Part { name: None, rows: self.body().iter().collect() }]);
        };
        let (mut parts, mut places) = (Vec::new(), HashMap::new());
        let mut previous = "";
        for row in self.body() {
            let name = row.text(column);
            // A ditto mark is no name. NA may be someone's initials, whose rows then lie together.
            let is_scattered_blank =
                is_blank(name) && name != previous && places.contains_key(&name_key(name));
            previous = name;
            if name.chars().all(|mark| "\"-–〃".contains(mark)) || is_scattered_blank {
                let message = "this edge names no map; fill it in";
                return Err(Error::malformed(message).within(row.place(column)));
            }
            let place = *places.entry(name_key(name)).or_insert(parts.len());
            if place == parts.len() {
                limits::check("maps", place + 1, limits::MAPS)?;
                parts.push(Part { name: Some(name), rows: Vec::new() });
            }
            parts[place].rows.push(row);
        }
        Ok(parts)
    }

    fn choose(
        &self,
        mut parts: Vec<Part<'a>>,
        wanted: Wanted,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Part<'a>>> {
        let names: Vec<_> = parts.iter().filter_map(|part| part.name).collect();
        match wanted {
            Wanted::Named(_) if names.is_empty() => return Err(crate::read::no_sheets()),
            Wanted::Named(asked) => {
                parts.retain(|part| part.name.map(name_key) == Some(name_key(asked)));
                if parts.is_empty() {
                    let (asked, names) = (quoted(asked), quoted_list(&names));
                    let message = format!("there is no map {asked}; the maps are {names}");
                    return Err(Error::malformed(message));
                }
            }
            Wanted::First if names.len() > 1 => {
                self.check_several_maps()?;
                notes.push(super::choice_note("map", names[0], &names));
                parts.truncate(1);
            }
            Wanted::First | Wanted::All => {}
        }
        Ok(parts)
    }

    /// Where no two people share an edge, the first person's edges may be a fragment of one map.
    fn check_several_maps(&self) -> Result<()> {
        let Columns { from, to, lag, map: Some(map), is_map_by_person: true, .. } = self.columns
        else {
            return Ok(());
        };
        let mut seen = HashSet::new();
        let mut edges = self.body().iter().filter(|row| !row.text(to).is_empty());
        let is_new = |row: &'a Row| {
            let ends = [from, to].map(|column| name_key(row.text(column)));
            seen.insert((ends, lag.map(|column| row.text(column))))
        };
        if edges.all(is_new) {
            return Err(Doubt::OneMapOrSeveral(shortened(self.heading(map))).into());
        }
        Ok(())
    }
}
