//! The commands for many maps, and how they read them.

mod commands;
mod study;

use std::path::{Path, PathBuf};

pub use commands::{aggregate, describe, elicit};
use fcm_analysis::Disclosure;
use fcm_io::{ColumnRole, LoadedMaps, MapRole, ReadOptions};
use fcm_tasks::Context;
use fcm_tasks::panel::{CombinedMaps, Grouping, PanelRequest, PanelTables};
use fcm_tasks::reasoning::Reasoning;
pub use study::{compare, report, sensitivity, simulate, uncertainty};

use crate::advice::note_in_words;
use crate::args::{Combining, People, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;

/// How a command reads its maps.
struct Gathering<'a> {
    people: &'a People,
    combining: &'a Combining,
    reasoning: Reasoning,
    /// A further input, which is not taken for a map if it lies in a folder of them. No flag's table is.
    other: Option<&'a Path>,
    expects_several_maps: bool,
    /// Whether to read all of a file's maps, whatever `--sheet` says.
    reads_every_sheet: bool,
    drops_isolated: bool,
}

/// The maps of a command line as they were read, and how to combine them.
struct Uncombined {
    request: PanelRequest,
    loaded: LoadedMaps,
    source: String,
}

/// The maps of a command line, matched and combined.
struct Gathered {
    maps: CombinedMaps,
    /// Every file that was read, and all notes.
    loaded: LoadedMaps,
    /// The first path, and how many more there are.
    source: String,
}

impl<'a> Gathering<'a> {
    fn new(people: &'a People, combining: &'a Combining, reasoning: Reasoning) -> Self {
        let (expects_several_maps, reads_every_sheet, drops_isolated) = (false, false, false);
        Self {
            people,
            combining,
            reasoning,
            other: None,
            expects_several_maps,
            reads_every_sheet,
            drops_isolated,
        }
    }

    fn read(self, console: &Console) -> Result<Gathered, Failure> {
        self.load(console)?.combine(console)
    }

    fn load(self, console: &Console) -> Result<Uncombined, Failure> {
        let People { paths, groups, merging, reading } = self.people;
        let tables = [&merging.synonyms, &self.combining.weights, &groups.people, &reading.nodes];
        let others: Vec<_> =
            tables.into_iter().filter_map(Option::as_deref).chain(self.other).collect();
        check_one_pipe(
            &paths.iter().map(PathBuf::as_path).chain(others.iter().copied()).collect::<Vec<_>>(),
        )?;
        let mut options = ReadOptions {
            expects_several_maps: self.expects_several_maps,
            ..reading.options(console)?
        };
        options.sheet.take_if(|_| self.reads_every_sheet);
        let column = groups.by.clone().filter(|_| groups.people.is_none());
        options
            .column_roles
            .extend(column.map(|column| ColumnRole { column, role: MapRole::Group }));
        let mut loaded = console.wait_for(|| {
            fcm_io::read_maps_with(paths, &others, &options, console.text_options())
        })?;
        // It is among the inputs, which a report lists and no output may replace.
        reading.nodes.iter().try_for_each(|path| loaded.open(path).map(drop))?;
        let source = match paths.len() - 1 {
            0 => paths[0].display().to_string(),
            more => format!("{} and {more} more", paths[0].display()),
        };
        console.name_input("maps", &source);
        console.name_input(
            "people",
            groups.people.as_ref().map_or(source.clone(), |path| path.display().to_string()),
        );
        let request = self.request(&options, &mut loaded, console)?;
        Ok(Uncombined { request, loaded, source })
    }

    /// The flags, with the tables that they name.
    fn request(
        &self,
        options: &ReadOptions,
        loaded: &mut LoadedMaps,
        console: &Console,
    ) -> Result<PanelRequest, Failure> {
        let (People { groups, merging, .. }, combining) = (self.people, self.combining);
        merging.synonyms.iter().for_each(|path| console.name_input("synonyms", path.display()));
        let mut open =
            |path: &Option<PathBuf>| path.as_ref().map(|path| loaded.open(path)).transpose();
        let tables = PanelTables {
            synonyms: open(&merging.synonyms)?,
            merge_into: merging.merge_into.clone(),
            weights: open(&combining.weights)?,
            people: open(&groups.people)?,
            by: groups.by.clone(),
            has_group_column: options.column_roles.iter().any(|given| given.role == MapRole::Group),
        };
        let request = PanelRequest {
            synonyms: Vec::new(),
            opposites: merging.opposite.clone(),
            merge_groups: merging.merge_groups,
            average: combining.average,
            absent: combining.absent,
            weights: combining.weight.clone(),
            grouping: Grouping {
                people: Vec::new(),
                skip_unmapped: groups.skip_unmapped,
                only: groups.only.clone(),
                equal_groups: combining.equal_groups,
            },
            drop_isolated: self.drops_isolated,
            reasoning: self.reasoning.clone(),
        };
        request.with_tables(tables, loaded).map_err(|error| console.failure(error))
    }
}

impl Uncombined {
    fn combine(self, console: &Console) -> Result<Gathered, Failure> {
        let (Self { request, mut loaded, source }, mut context) = (self, Context::default());
        let maps = request.run(std::mem::take(&mut loaded.maps), &mut context);
        let maps = maps.map_err(|error| console.failure(error))?;
        // What concerns the whole panel comes first, since only the first notes are shown.
        loaded.notes.splice(0..0, context.notes().iter().map(|note| note_in_words(&note.kind)));
        console.notes(&loaded.notes);
        Ok(Gathered { maps, loaded, source })
    }
}

fn paths_of(loaded: &LoadedMaps) -> Vec<&Path> {
    loaded.files.iter().map(|(path, _)| path.as_path()).collect()
}

impl Gathered {
    fn inputs(&self) -> Vec<&Path> {
        paths_of(&self.loaded)
    }

    /// The first lines of a result.
    fn in_words(&self) -> String {
        let first = crate::print::map_in_words(&self.source, self.maps.map());
        let (count, weights) =
            (self.maps.panel().people().len(), self.maps.pooling_in_words(Disclosure::Named));
        match count {
            1 => first,
            _ => format!("{first}, from {count} maps\nWeights: {}", printable(&weights)),
        }
    }
}
