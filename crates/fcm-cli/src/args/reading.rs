//! The flags that say how to read a map.

use std::path::Path;

use clap::Args;
use fcm_io::{LoadedMap, ReadOptions, WeightRange};

use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Reading the map")]
pub struct Reading {
    /// The workbook's sheet, by name or number, or a value of an edge list's "map" column
    /// [default: the first map, or all for a command that takes many]
    #[arg(long)]
    sheet: Option<String>,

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
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        self.weights.options(&self.sheet)
    }

    pub fn load(&self, path: &Path, console: &Console) -> Result<LoadedMap, Failure> {
        self.weights.load(path, (&self.sheet, "--sheet"), console)
    }
}

impl WeightReading {
    fn options(&self, sheet: &Option<String>) -> ReadOptions {
        let unscaled = if self.any_weights { WeightRange::Any } else { WeightRange::Unit };
        ReadOptions { sheet: sheet.clone(), weights: self.weight_scale.unwrap_or(unscaled) }
    }

    pub fn load(
        &self,
        path: &Path,
        (sheet, flag): (&Option<String>, &str),
        console: &Console,
    ) -> Result<LoadedMap, Failure> {
        let loaded = fcm_io::read_map(console.open(path)?, &self.options(sheet))?;
        console.notes(&loaded.notes);
        if loaded.is_first_of_several {
            console.note(format!("choose another with {flag}"));
        }
        Ok(loaded)
    }
}

fn weight_scale(text: &str) -> Result<WeightRange, &'static str> {
    match super::number(text) {
        _ if text.eq_ignore_ascii_case("max") => Ok(WeightRange::Largest),
        Ok(scale) if scale > 0.0 => Ok(WeightRange::Scale(scale)),
        _ => Err("give a number above 0, or max"),
    }
}

/// What results call a map: its file, and its sheet if the file has several.
pub fn source_name(path: &Path, loaded: &LoadedMap) -> String {
    match &loaded.sheet {
        Some(sheet) => format!("{} ({sheet})", path.display()),
        None => path.display().to_string(),
    }
}
