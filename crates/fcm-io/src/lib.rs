#![doc = include_str!("../README.md")]

mod doubt;
mod error;
mod export;
mod frame;
mod graphml;
mod grid;
mod input;
pub mod limits;
mod lists;
mod many;
mod map_file;
mod mmp;
pub mod native;
mod output;
mod read;
mod scenarios;
mod selection;
mod series;
mod stream;
mod survey;
mod table;
mod words;
mod xml;

pub use doubt::Doubt;
pub use error::{Error, Problem, Result};
pub use export::{Format, Loss};
pub use frame::{ColumnKind, FrameReader, HeaderRow, LoadedFrame, TableOptions};
pub use grid::{ColumnRole, ConceptList, MapRole, read_concept_list};
pub use input::{Encoding, Input, IntoInput, Separator, TextOptions};
pub use lists::{read_named_numbers, read_synonyms};
pub use many::{COMBINED, LoadedMaps, checksum, read_maps, read_maps_with};
pub use map_file::{ConceptDetails, Details, EdgeDetails, MapFile, StoredScenario};
pub use output::{
    ensure_not_input, ensure_writable, is_open_stream, is_same_file, is_standard_output,
    replace_file,
};
pub use read::{LoadedMap, ReadOptions, WeightRange, read_map};
pub use scenarios::{ScenarioColumns, ScenarioReader};
pub use selection::{CellRange, Selection};
pub use series::{
    History, HistoryOptions, LoadedSeries, SeriesOptions, TimeColumn, read_history, read_series,
};
pub use stream::{Arrival, StreamReader};
pub use survey::{NaAnswer, Rating, Survey, SurveyOptions, read_survey, read_survey_with};
pub use table::{CellFault, Rows, TableReader, is_panic_contained, spreadsheet_text};
pub use words::WordScale;
