//! A Parquet file of plain columns, as a table with a header.

use fcm_data::Row;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::Decimal;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::contain::contained;
use super::{Sheet, times};
use crate::error::{Within, quoted};
use crate::{ColumnKind, Error, Result, limits};

/// What a column's integers count, where the library leaves that to its caller.
#[derive(Clone, Copy)]
enum Meaning {
    Plain(ColumnKind),
    Moment { nanoseconds: i128, is_utc: bool },
    TimeOfDay { nanoseconds: i128 },
}

pub(super) fn read(bytes: Vec<u8>) -> Result<Sheet> {
    contained(|| read_rows(bytes)).ok_or_else(|| damaged("a page is faulty"))?
}

fn read_rows(bytes: Vec<u8>) -> Result<Sheet> {
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(damaged)?;
    let columns = reader.metadata().file_metadata().schema().get_fields();
    check_size(reader.metadata(), columns.len())?;
    let meanings = columns.iter().map(|column| Meaning::of(column)).collect::<Result<Vec<_>>>()?;
    let mut sheet =
        Sheet { declared: meanings.iter().map(Meaning::kind).collect(), ..Sheet::default() };
    // pandas stores an index that has no name under one of these.
    let names = columns.iter().map(|column| column.name());
    sheet.push(Row::from_cells(
        1,
        names.map(|name| if name == "__index_level_0__" { "" } else { name }),
    ))?;
    if sheet.table.rows().is_empty() {
        return Err(Error::malformed("the table has no columns"));
    }
    for (line, record) in (2..).zip(reader.get_row_iter(None).map_err(damaged)?) {
        limits::check("rows in the table", line, limits::TABLE_ROWS)?;
        let mut row = Row::new(line);
        for ((_, field), meaning) in record.map_err(damaged)?.get_column_iter().zip(&meanings) {
            let place = row.place(row.width());
            meaning
                .push(field, &mut row)
                .ok_or_else(|| damaged("a value is out of range"))
                .within(place)?;
        }
        sheet.push(row)?;
    }
    Ok(sheet)
}

fn check_size(metadata: &ParquetMetaData, width: usize) -> Result<()> {
    let size = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
    let rows = size(metadata.file_metadata().num_rows());
    limits::check("rows in the table", rows, limits::TABLE_ROWS)?;
    limits::check("cells in the table", rows.saturating_mul(width), limits::TABLE_CELLS)?;
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    let bytes = chunks.map(|chunk| size(chunk.uncompressed_size())).fold(0, usize::saturating_add);
    limits::check("bytes in the unpacked file", bytes, limits::WORKBOOK_BYTES)
}

impl Meaning {
    fn of(column: &Type) -> Result<Self> {
        let info = column.get_basic_info();
        if !column.is_primitive()
            || info.repetition() == Repetition::REPEATED
            || info.converted_type() == ConvertedType::INTERVAL
        {
            let name = quoted(column.name());
            return Err(Error::malformed(format!(
                "the column {name} holds lists, records or intervals; save the table without it"
            )));
        }
        let nanoseconds = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        Ok(match (info.logical_type_ref(), info.converted_type(), column.get_physical_type()) {
            (Some(LogicalType::Timestamp(stamp)), ..) => Self::Moment {
                nanoseconds: nanoseconds(&stamp.unit),
                is_utc: stamp.is_adjusted_to_u_t_c,
            },
            (Some(LogicalType::Time(time)), ..) => {
                Self::TimeOfDay { nanoseconds: nanoseconds(&time.unit) }
            }
            (_, ConvertedType::TIMESTAMP_MILLIS, _) | (.., Physical::INT96) => {
                Self::Moment { nanoseconds: 1_000_000, is_utc: false }
            }
            (_, ConvertedType::TIMESTAMP_MICROS, _) => {
                Self::Moment { nanoseconds: 1_000, is_utc: false }
            }
            (_, ConvertedType::TIME_MILLIS, _) => Self::TimeOfDay { nanoseconds: 1_000_000 },
            (_, ConvertedType::TIME_MICROS, _) => Self::TimeOfDay { nanoseconds: 1_000 },
            (_, ConvertedType::DATE, _) => {
                Self::Moment { nanoseconds: 86_400_000_000_000, is_utc: false }
            }
            (Some(LogicalType::Float16), ..) | (_, ConvertedType::DECIMAL, _) => {
                Self::Plain(ColumnKind::Numbers)
            }
            (.., Physical::BOOLEAN) => Self::Plain(ColumnKind::Labels),
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => {
                Self::Plain(ColumnKind::Text)
            }
            _ => Self::Plain(ColumnKind::Numbers),
        })
    }

    fn kind(&self) -> ColumnKind {
        if let Self::Plain(kind) = self { *kind } else { ColumnKind::Dates }
    }

    /// `None` if the value is out of its type's range.
    fn push(self, field: &Field, row: &mut Row) -> Option<()> {
        match field {
            Field::Null => row.push_text(""),
            Field::Bool(value) => row.push_text(if *value { "TRUE" } else { "FALSE" }),
            Field::Str(text) => row.push_text(text),
            Field::Bytes(bytes) => row.push_text(&bytes.data().escape_ascii().to_string()),
            Field::Double(number) => push_float(*number, row),
            // By way of its shortest digits, so that 0.1 stays 0.1.
            Field::Float(number) => push_float(number.to_string().parse().ok()?, row),
            Field::Float16(number) => push_float(number.to_f64(), row),
            Field::Decimal(number) => row.push_number(decimal(number)?),
            integer => row.push_text(&self.text(whole_number(integer)?)?),
        }
        Some(())
    }

    fn text(self, count: i128) -> Option<String> {
        Some(match self {
            Self::Plain(_) => count.to_string(),
            Self::Moment { nanoseconds, is_utc } => {
                let moment =
                    Offset::UTC.to_datetime(Timestamp::from_nanosecond(count * nanoseconds).ok()?);
                match is_utc {
                    true => format!("{} {}+00:00", moment.date(), moment.time()),
                    false => times::moment(moment),
                }
            }
            Self::TimeOfDay { nanoseconds } => {
                let since_midnight =
                    SignedDuration::from_nanos((count * nanoseconds).try_into().ok()?);
                jiff::civil::Time::midnight().checked_add(since_midnight).ok()?.to_string()
            }
        })
    }
}

fn whole_number(field: &Field) -> Option<i128> {
    Some(match *field {
        Field::Byte(count) => count.into(),
        Field::Short(count) => count.into(),
        Field::Int(count) | Field::Date(count) | Field::TimeMillis(count) => count.into(),
        Field::Long(count)
        | Field::TimeMicros(count)
        | Field::TimestampMillis(count)
        | Field::TimestampMicros(count) => count.into(),
        Field::UByte(count) => count.into(),
        Field::UShort(count) => count.into(),
        Field::UInt(count) => count.into(),
        Field::ULong(count) => count.into(),
        _ => return None,
    })
}

/// NaN stays a word, since a blank in a map would pass for 0.
fn push_float(number: f64, row: &mut Row) {
    if number.is_finite() { row.push_number(number) } else { row.push_text(&number.to_string()) }
}

/// Its digits are an integer in two's complement, highest byte first.
fn decimal(number: &Decimal) -> Option<f64> {
    let (&first, rest) = number.data().split_first()?;
    let digits = rest.iter().try_fold(i128::from(first.cast_signed()), |digits, &byte| {
        digits.checked_mul(256)?.checked_add(byte.into())
    })?;
    format!("{digits}e{}", -number.scale()).parse().ok()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!(
        "this Parquet file cannot be read ({cause}); save it again, with Snappy, Zstandard or gzip"
    ))
}
