//! The commands for many maps, and how they read them.

pub mod aggregate;
pub mod describe;
pub mod elicit;
pub mod report;
pub mod sensitivity;
mod study;
pub mod uncertainty;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use fcm_analysis::{Absent, Panel, Pooling, Synonyms, near_duplicates};
use fcm_core::{Map, SettingsSpec, name_key, nearest_name};
use fcm_io::{LoadedMaps, MapFile, ReadOptions};

use crate::args::{Maps, Reasoning, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::text::counted;

/// The maps of a command line, matched and combined.
struct Gathered {
    /// With every other file that was read, and all notes.
    loaded: LoadedMaps,
    panel: Panel,
    pooling: Pooling,
    combined: Map,
    /// The first path, and how many more there are.
    source: String,
}

impl Gathered {
    /// `others` are further inputs, which are not taken for maps if they lie in a folder of them.
    fn read(
        args: &Maps,
        reasoning: Option<&Reasoning>,
        others: &[&Path],
        console: &Console,
    ) -> Result<Self, Failure> {
        Self::read_by(args, reasoning, others, |options| options, console)
    }

    /// As [`read`](Self::read), for a command that has little use for a lone map.
    fn read_several(
        args: &Maps,
        reasoning: &Reasoning,
        console: &Console,
    ) -> Result<Self, Failure> {
        let expecting = |options| ReadOptions { expects_several_maps: true, ..options };
        Self::read_by(args, Some(reasoning), &[], expecting, console)
    }

    fn read_by(
        args: &Maps,
        reasoning: Option<&Reasoning>,
        others: &[&Path],
        adjust: fn(ReadOptions) -> ReadOptions,
        console: &Console,
    ) -> Result<Self, Failure> {
        reasoning.into_iter().try_for_each(Reasoning::check)?;
        let tables = args.synonyms.iter().chain(&args.weights).chain(&args.reading.nodes);
        let others: Vec<_> = tables.map(PathBuf::as_path).chain(others.iter().copied()).collect();
        let inputs = args.paths.iter().map(PathBuf::as_path).chain(others.iter().copied());
        check_one_pipe(&inputs.collect::<Vec<_>>())?;
        let options = adjust(args.reading.options(console)?);
        let mut loaded =
            fcm_io::read_maps_with(&args.paths, &others, &options, console.text_options())?;
        // It is among the inputs, which a report lists and no output may replace.
        args.reading.nodes.iter().try_for_each(|path| loaded.open(path).map(drop))?;

        let synonyms = synonyms(args, &mut loaded)?;
        let maps = loaded.maps.iter().map(|(name, file)| (name, file.map.clone()));
        let mut panel = Panel::new(maps, &synonyms)?;
        weigh(&mut panel, args, &mut loaded)?;
        let usual =
            if reasoning.is_some_and(Reasoning::is_fcmconfr) { Absent::Skip } else { Absent::Zero };
        let pooling = Pooling { average: args.average, absent: args.absent.unwrap_or(usual) };
        let source = match args.paths.len() - 1 {
            0 => args.paths[0].display().to_string(),
            more => format!("{} and {more} more", args.paths[0].display()),
        };
        let mut gathered =
            Self { combined: panel.aggregate(pooling)?, loaded, panel, pooling, source };
        // What concerns the whole panel comes first, since only the first notes are shown.
        gathered.loaded.notes.splice(0..0, gathered.remarks(&synonyms));
        console.notes(&gathered.loaded.notes);
        Ok(gathered)
    }

    fn remarks(&self, synonyms: &Synonyms) -> Vec<String> {
        let (labels, count) = (self.combined.labels(), self.panel.people().len());
        let alike = near_duplicates(labels)
            .into_iter()
            .map(|[a, b]| format!("{:?} and {:?}", labels[a], labels[b]))
            .collect();
        let known = known_names(&self.loaded);
        let unknown = synonyms
            .merged()
            .into_iter()
            .filter(|name| !known.contains(&name_key(name)))
            .map(|name| format!("{name:?}"))
            .collect();
        let empty = self
            .panel
            .people()
            .iter()
            .filter(|person| person.edge_count() == 0 && count > 1)
            .map(|person| format!("{:?}", person.name()))
            .collect();
        let lists: [(&str, Vec<_>); 3] = [
            (
                "these names look alike, and stay separate concepts unless --synonyms merges them",
                alike,
            ),
            ("these names are to be merged, but no map has them", unknown),
            ("these maps have no edges, and count all the same", empty),
        ];
        let listed = |(words, all): &(&str, Vec<String>)| {
            format!(
                "{words}: {}{}",
                all[..all.len().min(30)].join("; "),
                if all.len() > 30 { "; ..." } else { "" }
            )
        };
        let inner = (self.panel.inner_edges() > 0).then(|| {
            format!("edges within a merged concept were dropped: {}", self.panel.inner_edges())
        });
        lists.iter().filter(|(_, all)| !all.is_empty()).map(listed).chain(inner).collect()
    }

    /// The files' settings, with the flags applied. The maps must agree on them.
    fn spec(&self, reasoning: &Reasoning, console: &Console) -> Result<SettingsSpec, Failure> {
        let (maps, mut spec) =
            (&self.loaded.maps, reasoning.apply(&self.loaded.maps[0].1.settings));
        if let Some((other, _)) =
            maps.iter().find(|(_, file)| reasoning.apply(&file.settings) != spec)
        {
            let advice = "imply different settings, as an .mmp file and a table do; choose with --preset default or --preset mental-modeler";
            return Err(Failure::Input(format!("{:?} and {other:?} {advice}", maps[0].0)));
        }
        reasoning.note_unused(&spec, console);
        reasoning.choose_lambda(&self.combined, &mut spec).map(|()| spec)
    }

    /// The lone map's file, if its concepts are the panel's.
    fn lone(&self) -> Option<&MapFile> {
        if let [(_, only)] = &self.loaded.maps[..] {
            (only.map.concepts() == self.combined.concepts()).then_some(only)
        } else {
            None
        }
    }

    /// Each concept's place in the first file that has one for all of them.
    fn positions(&self) -> Vec<Option<[f64; 2]>> {
        let placed = |(person, (_, file)): (&fcm_analysis::Person, &(String, MapFile))| {
            let mut all = vec![None; self.combined.size()];
            file.details
                .concepts
                .iter()
                .for_each(|(&at, concept)| all[person.places()[at]] = concept.position);
            all
        };
        self.panel
            .people()
            .iter()
            .zip(&self.loaded.maps)
            .map(placed)
            .find(|all| all.iter().all(Option::is_some))
            .unwrap_or_default()
    }

    fn inputs(&self) -> Vec<&Path> {
        self.loaded.files.iter().map(|(path, _)| path.as_path()).collect()
    }

    /// The first lines of a result.
    fn in_words(&self) -> String {
        let first = crate::text::map_in_words(&self.source, &self.combined);
        match self.panel.people().len() {
            1 => first,
            count => format!(
                "{first}, from {}\nWeights: {}",
                counted(count, "map"),
                printable(&self.panel.pooling_in_words(self.pooling))
            ),
        }
    }
}

/// The key of each name that some map has.
fn known_names(loaded: &LoadedMaps) -> HashSet<String> {
    loaded.maps.iter().flat_map(|(_, file)| file.map.labels()).map(|name| name_key(name)).collect()
}

fn synonyms(args: &Maps, loaded: &mut LoadedMaps) -> Result<Synonyms, Failure> {
    let known = known_names(loaded);
    let is_known = |name: &str| known.contains(&name_key(name));
    let mut groups = args
        .synonyms
        .iter()
        .map(|path| fcm_io::read_synonyms(loaded.open(path)?, args.merge_into.as_deref(), is_known))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    let given = groups.len();
    for MapFile { map, details, .. } in
        loaded.maps.iter().map(|(_, file)| file).filter(|_| args.merge_groups)
    {
        let named = |at: usize| {
            details
                .group_names
                .get(&details.concepts.get(&at).map_or(0, |concept| concept.group))
                .filter(|name| !name.trim().is_empty())
        };
        groups.extend(
            (0..map.size())
                .filter_map(|at| Some(vec![named(at)?.clone(), map.labels()[at].clone()])),
        );
    }
    if args.merge_groups && groups.len() == given {
        return Err(Failure::at(
            "--merge-groups",
            "no map stores a named group; give the groups in a table, with --groups FILE",
        ));
    }
    Synonyms::new(&groups).map_err(|error| {
        Failure::at(args.synonyms.as_deref().unwrap_or("--merge-groups".as_ref()).display(), error)
    })
}

/// Applies `--weights` and `--weight`.
fn weigh(panel: &mut Panel, args: &Maps, loaded: &mut LoadedMaps) -> Result<(), Failure> {
    let is_person = |name: &str| find_person(panel, name).is_ok();
    let mut weights = match &args.weights {
        Some(path) => fcm_io::read_named_numbers(loaded.open(path)?, is_person)?,
        None => Vec::new(),
    };
    weights.extend(args.weight.iter().map(|given| (given.name.clone(), given.value)));
    let mut weighed = HashSet::new();
    for (name, weight) in weights {
        let person = find_person(panel, &name)?;
        if !weighed.insert(person) {
            return Err(Failure::Input(format!("{name:?} is given a weight twice")));
        }
        panel.weigh(person, weight).map_err(|error| Failure::at(format!("{name:?}"), error))?;
    }
    Ok(())
}

fn find_person(panel: &Panel, wanted: &str) -> Result<usize, Failure> {
    let names = || panel.people().iter().map(|person| person.name());
    let stem = Path::new(wanted).file_stem().unwrap_or_default().to_string_lossy();
    [wanted, &stem]
        .iter()
        .find_map(|wanted| names().position(|name| name_key(name) == name_key(wanted)))
        .ok_or_else(|| {
            let nearest = nearest_name(wanted, names()).or(names().next()).unwrap_or_default();
            Failure::Input(format!(
                "there is no map {wanted:?} to weigh; they have names such as {nearest:?}"
            ))
        })
}
