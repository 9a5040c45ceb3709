#![doc = include_str!("../README.md")]

mod doubt;
mod error;
mod frame;
mod headed;
mod headings;
mod input;
pub mod limits;
mod lists;
mod map;
pub mod native;
mod output;
mod people;
mod survey;
mod table;
mod words;
mod xml;

pub use doubt::Doubt;
pub use error::{CellFault, Error, FileProblem, Result};
pub use frame::{
    Arrival, FrameReader, HeaderRow, HistoryOptions, Irregular, LoadedFrame, LoadedHistory,
    LoadedSeries, LongSeries, Piece, SeriesOptions, StreamReader, TableOptions, TimeColumn,
    read_history, read_runs, read_series,
};
pub use headed::{read_ranges, read_statements};
pub use input::{Encoding, Input, IntoInput, Separator, TextOptions};
pub use lists::{Merges, read_named_numbers, read_synonyms};
pub use map::{
    COMBINED, ColumnRole, ConceptDetails, ConceptList, Details, EdgeDetails, ExportLoss, Format,
    ImpreciseValue, LoadedMap, LoadedMaps, MapFile, MapRole, ReadOptions, ScenarioColumns,
    ScenarioReader, StoredScenario, WeightRange, checksum, map_from_edges, read_concept_list,
    read_map, read_maps, read_maps_among, read_maps_in, read_maps_with,
};
pub use output::{
    create_secret, ensure_new, ensure_not_input, ensure_writable, is_open_stream, is_same_file,
    is_standard_output, replace_file, replace_model_and_rows, replace_secret, rows_paths,
};
pub use people::read_people;
pub use survey::{NaAnswer, Rating, Survey, SurveyOptions, read_survey, read_survey_with};
pub use table::{
    CellRange, ColumnKind, KeptTable, Rows, Selection, TableReader, is_panic_contained,
    spreadsheet_text,
};
pub use words::WordScale;
