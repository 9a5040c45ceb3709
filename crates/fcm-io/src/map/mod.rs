//! Maps in files. `read` picks a format's reader, and all of those rest on `request` and `file`.

mod edit;
mod export;
mod file;
mod graphml;
mod grid;
mod json;
mod many;
mod mmp;
mod read;
mod request;
mod scenarios;

pub use export::{ExportLoss, Format};
pub use file::{ConceptDetails, Details, EdgeDetails, MapFile, StoredScenario};
pub use many::{
    COMBINED, LoadedMaps, checksum, read_maps, read_maps_among, read_maps_in, read_maps_with,
};
pub use read::{map_from_edges, read_map};
pub use request::{
    ColumnRole, ConceptList, LoadedMap, MapRole, ReadOptions, WeightRange, read_concept_list,
};
pub use scenarios::{ImpreciseValue, ScenarioColumns, ScenarioReader};
