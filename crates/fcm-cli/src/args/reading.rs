//! The flags that say how to read a map.

use std::path::{Path, PathBuf};

use clap::Args;
use fcm_io::{
    CellRange, ColumnRole, Doubt, FileProblem, Input, LoadedMap, MapFile, ReadOptions, WeightRange,
    WordScale,
};

use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Reading the map")]
pub struct Reading {
    /// The workbook's sheet, by name or number, or a value of an edge list's "map" column
    /// [default: the first map, or all for a command that takes many]
    #[arg(long)]
    pub sheet: Option<String>,

    /// Leave out a sheet, a value of the "map" column, or a folder's file; may be repeated
    #[arg(long, value_name = "NAME")]
    skip_sheet: Vec<String>,

    /// Read only these cells of each table, such as B2:F6
    #[arg(long, value_name = "CELLS")]
    range: Option<CellRange>,

    /// A matrix's columns are the causes; with =false, its rows are, whatever its corner says
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    transpose: Option<bool>,

    /// A table with the Id and Label of each concept that an edge list refers to, as Gephi's
    #[arg(long, value_name = "FILE")]
    pub nodes: Option<PathBuf>,

    #[command(flatten)]
    weights: WeightReading,
}

#[derive(Args)]
pub struct WeightReading {
    /// Divide the weights by N, as for ratings from -N to N; "max" divides by the largest
    #[arg(long, value_name = "N|max", value_parser = weight_scale)]
    weight_scale: Option<WeightRange>,

    /// Accept weights outside [-1, 1] as they are
    #[arg(long, conflicts_with = "weight_scale")]
    any_weights: bool,

    /// The weights that a map's words, letters or signs stand for, as in weak=0.25,strong=1
    #[arg(long, value_name = "WORD=W,...", allow_hyphen_values = true)]
    weight_words: Option<WordScale>,

    /// The signs that words in an edge list's column stand for, as in raises=+,lowers=-
    #[arg(long, value_name = "WORD=SIGN,...", allow_hyphen_values = true)]
    sign_words: Option<WordScale>,

    /// What a column of a map holds: from, to, weight, hesitancy, non-membership, sign, direction, lag, map,
    /// group, name or skip; may be repeated
    #[arg(long, value_name = "COLUMN=ROLE", allow_hyphen_values = true)]
    column_role: Vec<ColumnRole>,
}

impl Reading {
    pub fn options(&self, console: &Console) -> Result<ReadOptions, Failure> {
        let concepts = |path| fcm_io::read_concept_list(console.open(path)?);
        Ok(ReadOptions {
            skipped_sheets: self.skip_sheet.clone(),
            range: self.range,
            transpose: self.transpose,
            concepts: self.nodes.as_deref().map(concepts).transpose()?,
            ..self.weights.options(&self.sheet)
        })
    }

    /// A map that the others are scored against. Of the flags, only those on weights apply to it.
    pub fn reference(
        &self,
        (path, input): (&Path, Input),
        sheet: &Option<String>,
        console: &Console,
    ) -> Result<MapFile, Failure> {
        let name = path.display().to_string();
        let loaded = fcm_io::read_map(
            input,
            &ReadOptions { column_roles: Vec::new(), ..self.weights.options(sheet) },
        )?;
        if loaded.is_first_of_several {
            return Err(Failure::at(
                name,
                "this holds several maps; choose one with --reference-sheet",
            ));
        }
        console.notes_in(&name, &loaded.notes);
        console.name_input("reference", name);
        Ok(loaded.file)
    }

    /// A task's input `map`, and what results call it: its file, and its sheet if the file has several.
    pub fn open(&self, path: &Path, console: &Console) -> Result<(MapFile, String), Failure> {
        self.load(path, "--sheet", console).map(|(loaded, source)| (loaded.file, source))
    }

    /// The same, with all that the reader gave. `advice` says how to choose another map of the file.
    pub fn load(
        &self,
        path: &Path,
        advice: &str,
        console: &Console,
    ) -> Result<(LoadedMap, String), Failure> {
        let (input, options) = (console.open(path)?, self.options(console)?);
        let loaded = console.wait_for(|| fcm_io::read_map(input, &options))?;
        show_notes(&loaded, advice, console);
        let sheet = loaded.sheet.as_ref().map(|sheet| format!(" ({sheet})")).unwrap_or_default();
        let source = format!("{}{sheet}", path.display());
        console.name_input("map", &source);
        Ok((loaded, source))
    }
}

impl WeightReading {
    fn options(&self, sheet: &Option<String>) -> ReadOptions {
        let unscaled = if self.any_weights { WeightRange::Any } else { WeightRange::Unit };
        ReadOptions {
            sheet: sheet.clone(),
            weights: self.weight_scale.unwrap_or(unscaled),
            weight_words: self.weight_words.clone().unwrap_or_default(),
            sign_words: self.sign_words.clone().unwrap_or_default(),
            column_roles: self.column_role.clone(),
            ..ReadOptions::default()
        }
    }

    /// Reads any `--prior`, which goes with a table of data. There, --range and --transpose are the table's.
    pub fn prior(
        &self,
        path: &Option<PathBuf>,
        sheet: &Option<String>,
        console: &Console,
    ) -> Result<Option<MapFile>, Failure> {
        use Doubt::{NoMatrix, OneMapOrSeveral, Orientation, RowsAbove, Totals};
        let Some(path) = path else { return Ok(None) };
        console.name_input("prior", path.display());
        let loaded = fcm_io::read_map(console.open(path)?, &self.options(sheet));
        let loaded = loaded.map_err(|error| match error.problem() {
            FileProblem::Doubt(
                NoMatrix(_) | OneMapOrSeveral(_) | Orientation(_) | RowsAbove | Totals(_),
            ) => {
                let failure = Failure::from(error);
                Failure::Input(format!("{failure} (in fcm convert, and give its output here)"))
            }
            _ => error.into(),
        })?;
        show_notes(&loaded, "--prior-sheet", console);
        Ok(Some(loaded.file))
    }
}

fn show_notes(loaded: &LoadedMap, sheet_flag: &str, console: &Console) {
    console.notes(&loaded.notes);
    if loaded.is_first_of_several {
        console.note(format!("choose another with {sheet_flag}"));
    }
}

fn weight_scale(text: &str) -> Result<WeightRange, &'static str> {
    match super::number(text) {
        _ if text.eq_ignore_ascii_case("max") => Ok(WeightRange::Largest),
        Ok(scale) if scale > 0.0 => Ok(WeightRange::Scale(scale)),
        _ => Err("give a number above 0, or max"),
    }
}
