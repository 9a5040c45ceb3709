//! The flags that say how to read a map.

use std::path::Path;

use clap::Args;
use fcm_io::{Input, LoadedMap, ReadOptions, WeightRange};

use crate::console::Console;
use crate::failure::Failure;

/// A damaged file can give a note for each edge.
const MOST_NOTES: usize = 20;

#[derive(Args)]
#[command(next_help_heading = "Reading the map")]
pub struct Reading {
    /// The workbook's sheet, by name or number, or a value of an edge list's "map" column
    /// [default: the first map]
    #[arg(long)]
    sheet: Option<String>,

    /// Divide the weights by N, as for ratings from -N to N; "max" divides by the largest
    #[arg(long, value_name = "N|max", value_parser = weight_scale)]
    weight_scale: Option<WeightRange>,

    /// Accept weights outside [-1, 1] as they are
    #[arg(long, conflicts_with = "weight_scale")]
    any_weights: bool,
}

impl Reading {
    pub fn load(&self, path: &Path, console: &Console) -> Result<LoadedMap, Failure> {
        let unscaled = if self.any_weights { WeightRange::Any } else { WeightRange::Unit };
        let options = ReadOptions {
            sheet: self.sheet.clone(),
            weights: self.weight_scale.unwrap_or(unscaled),
        };
        let loaded = fcm_io::read_map(Input::open(path)?, &options)?;
        loaded.notes.iter().take(MOST_NOTES).for_each(|note| console.note(note));
        if loaded.notes.len() > MOST_NOTES {
            console
                .note(format!("and {} more notes on this file", loaded.notes.len() - MOST_NOTES));
        }
        if loaded.is_first_of_several {
            console.note("choose another with --sheet");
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
