//! The arguments of every command that reads a table of observations.

use clap::Args;
use fcm_data::resume::KnownRows;
use fcm_data::schema::{Case, ColumnChoice, PlainUnit, Spelling, Totals};
use fcm_data::{DateOrder, Decimal};
use fcm_io::{CellRange, HeaderRow, Selection, TableOptions};

use super::choice;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "How the table is written")]
pub struct TableFlags {
    /// The workbook's sheet, by name or number [default: the first table]
    #[arg(long)]
    sheet: Option<String>,

    /// Read only these cells, such as B2:E90
    #[arg(long, value_name = "CELLS")]
    range: Option<CellRange>,

    /// Read each column as a row
    #[arg(long)]
    transpose: bool,

    /// The row that names the columns, or none
    #[arg(long, value_name = "ROW", value_parser = header)]
    header: Option<HeaderRow>,

    /// The decimal mark, which settles numbers such as 1,234
    #[arg(long, value_name = "MARK", value_parser = choice([("point", Decimal::Point), ("comma", Decimal::Comma)]))]
    decimal: Option<Decimal>,

    /// How to read dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = choice([
        ("day-first", DateOrder::DayFirst),
        ("month-first", DateOrder::MonthFirst),
        ("year-first", DateOrder::YearFirst),
    ]))]
    date_order: Option<DateOrder>,

    /// The unit of a column's plain numbers, as in Humidity=%, or none; may be repeated
    #[arg(long, value_name = "COLUMN=UNIT", value_parser = unit)]
    unit: Vec<PlainUnit>,

    /// Whether letter case tells labels apart
    #[arg(long, value_parser = choice([("keep", Case::Keep), ("ignore", Case::Ignore)]))]
    case: Option<Case>,

    /// A text or number that stands for a missing value; may be repeated
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    missing: Vec<String>,

    /// A label or number, such as NA or -999, that is a value; may be repeated
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    not_missing: Vec<String>,

    /// What becomes of rows that look like totals or means
    #[arg(long, value_parser = choice([("keep", Totals::Keep), ("skip", Totals::Skip)]))]
    totals: Option<Totals>,
}

#[derive(Args)]
pub struct Resuming {
    /// With --resume: skip rows that seem known even if they have changed, or learn them as new
    #[arg(long, requires = "resume", value_name = "WHAT")]
    #[arg(value_parser = choice([("skip", KnownRows::Skip), ("new", KnownRows::New)]))]
    pub known_rows: Option<KnownRows>,
}

impl TableFlags {
    pub fn options(&self) -> TableOptions {
        TableOptions {
            sheet: self.sheet.clone(),
            selection: Selection { range: self.range, transpose: self.transpose },
            header: self.header.unwrap_or_default(),
        }
    }

    pub fn spelling(&self) -> Spelling {
        Spelling {
            decimal: self.decimal,
            date_order: self.date_order,
            case: self.case,
            missing: self.missing.clone(),
            not_missing: self.not_missing.clone(),
            units: self.unit.clone(),
            totals: self.totals,
        }
    }
}

/// A flag that names a column, or says `none`.
pub fn column_choice(flag: Option<&str>) -> ColumnChoice {
    match flag {
        Some(name) if name.eq_ignore_ascii_case("none") => ColumnChoice::Absent,
        Some(name) => ColumnChoice::Named(name.to_owned()),
        None => ColumnChoice::Recognised,
    }
}

fn header(text: &str) -> Result<HeaderRow, &'static str> {
    match text.parse() {
        _ if text.eq_ignore_ascii_case("none") => Ok(HeaderRow::Absent),
        Ok(line @ 1..) => Ok(HeaderRow::Line(line)),
        _ => Err("give a row's number from 1, or none"),
    }
}

fn unit(text: &str) -> Result<PlainUnit, &'static str> {
    let (column, unit) =
        text.rsplit_once('=').ok_or("write it as COLUMN=UNIT, such as Humidity=%")?;
    let unit = if unit.eq_ignore_ascii_case("none") { "" } else { unit.trim() };
    Ok(PlainUnit { column: column.to_owned(), unit: unit.to_owned() })
}
