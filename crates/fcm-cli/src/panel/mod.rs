//! The commands for many maps, and how they read them.

mod commands;
mod study;

use std::path::{Path, PathBuf};

pub use commands::{aggregate, describe, elicit};
use fcm_io::{LoadedMaps, ReadOptions};
use fcm_tasks::Context;
use fcm_tasks::panel::{CombinedMaps, PanelRequest, concept_lookup, find_map};
use fcm_tasks::reasoning::Reasoning;
use fcm_tasks::scenario::Assignment;
pub use study::{report, sensitivity, uncertainty};

use crate::advice::note_in_words;
use crate::args::{Maps, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;

/// The maps of a command line, matched and combined.
struct Gathered {
    maps: CombinedMaps,
    /// Every file that was read, and all notes.
    loaded: LoadedMaps,
    /// The first path, and how many more there are.
    source: String,
}

impl Gathered {
    /// No table, of `scenarios` or of a flag, is taken for a map if it lies in a folder of them.
    fn read(
        args: &Maps,
        reasoning: Reasoning,
        scenarios: Option<&Path>,
        expects_several_maps: bool,
        console: &Console,
    ) -> Result<Self, Failure> {
        let tables = [&args.combining.synonyms, &args.combining.weights, &args.reading.nodes];
        let others: Vec<_> =
            tables.into_iter().filter_map(Option::as_deref).chain(scenarios).collect();
        let inputs = args.paths.iter().map(PathBuf::as_path).chain(others.iter().copied());
        check_one_pipe(&inputs.collect::<Vec<_>>())?;
        let options = ReadOptions { expects_several_maps, ..args.reading.options(console)? };
        let mut loaded =
            fcm_io::read_maps_with(&args.paths, &others, &options, console.text_options())?;
        // It is among the inputs, which a report lists and no output may replace.
        args.reading.nodes.iter().try_for_each(|path| loaded.open(path).map(drop))?;

        let (request, mut context) =
            (request(args, reasoning, &mut loaded, console)?, Context::default());
        let maps = request.run(std::mem::take(&mut loaded.maps), &mut context);
        let maps = maps.map_err(|error| console.failure(error))?;
        // What concerns the whole panel comes first, since only the first notes are shown.
        loaded.notes.splice(0..0, context.notes().iter().map(|note| note_in_words(&note.kind)));
        console.notes(&loaded.notes);
        let source = match args.paths.len() - 1 {
            0 => args.paths[0].display().to_string(),
            more => format!("{} and {more} more", args.paths[0].display()),
        };
        console.name_input("maps", &source);
        Ok(Self { maps, loaded, source })
    }

    fn inputs(&self) -> Vec<&Path> {
        self.loaded.files.iter().map(|(path, _)| path.as_path()).collect()
    }

    /// The first lines of a result.
    fn in_words(&self) -> String {
        let first = crate::print::map_in_words(&self.source, self.maps.map());
        let (count, weights) = (self.maps.panel().people().len(), self.maps.pooling_in_words());
        match count {
            1 => first,
            _ => format!("{first}, from {count} maps\nWeights: {}", printable(&weights)),
        }
    }
}

/// The flags for combining, with the tables that they name.
fn request(
    args: &Maps,
    reasoning: Reasoning,
    loaded: &mut LoadedMaps,
    console: &Console,
) -> Result<PanelRequest, Failure> {
    let (flags, mut synonyms, mut weights) = (&args.combining, Vec::new(), Vec::new());
    if let Some(path) = &flags.synonyms {
        console.name_input("synonyms", path.display());
        let is_concept = concept_lookup(&loaded.maps);
        synonyms =
            fcm_io::read_synonyms(loaded.open(path)?, flags.merge_into.as_deref(), is_concept)?;
    }
    if let Some(path) = &flags.weights {
        let input = loaded.open(path)?;
        let listed =
            fcm_io::read_named_numbers(input, |name| find_map(&loaded.maps, name).is_ok())?;
        weights.extend(listed.into_iter().map(|(name, value)| Assignment { name, value }));
    }
    weights.extend_from_slice(&flags.weight);
    let (merge_groups, average, absent) = (flags.merge_groups, flags.average, flags.absent);
    Ok(PanelRequest { synonyms, merge_groups, average, absent, weights, reasoning })
}
