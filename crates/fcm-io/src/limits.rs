//! The largest inputs. Anything larger is refused.

use fcm_data::TooLarge;

use crate::Result;

/// Bytes in a file that is read whole. Scenario files in CSV or TSV stream, and can be any size.
pub const FILE_BYTES: usize = 256 << 20;
/// Bytes in an `.mmp` or HTML file.
pub const MARKUP_BYTES: usize = 64 << 20;
/// Bytes in a workbook once it is unpacked, and in the text of one of its sheets.
pub const WORKBOOK_BYTES: usize = 512 << 20;
/// How many times its own size a gzip file may unpack to, once that is past [`FILE_BYTES`].
pub const GZIP_RATIO: usize = 100;
/// Bytes in one row of a CSV or TSV file.
pub const ROW_BYTES: usize = 16 << 20;
/// Rows in a table that is read whole.
pub const TABLE_ROWS: usize = 5_000_000;
/// Cells in a table that is read whole, blank ones included.
pub const TABLE_CELLS: usize = 30_000_000;
/// Values in a table of observations, such as a series. In CSV or TSV it is read row by row.
pub const FRAME_VALUES: usize = 200_000_000;
/// Concepts in a map.
pub const CONCEPTS: usize = 100_000;
/// Maps that are read together, and their files.
pub const MAPS: usize = 3000;
/// Cells in a table of synonyms.
pub const SYNONYMS: usize = 20_000;
/// Answers in a survey.
pub const ANSWERS: usize = 2_000_000;
/// Lags in a map.
pub const LAGS: usize = fcm_core::Map::MAX_LAG;
/// Levels of elements in an XML file.
pub const XML_DEPTH: usize = 64;
/// Namespace declarations in an XML file.
pub const XML_NAMESPACES: usize = 1000;

pub(crate) fn check(what: &'static str, found: usize, limit: usize) -> Result<()> {
    // A reader stops at the limit, so `found` may be less than the file holds.
    TooLarge::check(what, found, limit).map_err(|error| TooLarge { found: None, ..error }.into())
}
