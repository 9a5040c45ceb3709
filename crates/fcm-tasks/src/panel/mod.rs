//! Matches and combines many maps, for the tasks that describe and study them.

mod study;

use std::collections::HashSet;
use std::path::Path;

use fcm_analysis::{Absent, Average, Panel, Pooling, Synonyms, near_duplicates, report};
use fcm_core::{Map, Preset, SettingsSpec, name_key, nearest_name};
use fcm_io::MapFile;
use serde::{Deserialize, Serialize};
pub use study::{Scenarios, Study};

use crate::present::title;
use crate::reasoning::Reasoning;
use crate::scenario::Assignment;
use crate::{About, Context, ErrorKind, NoteKind, Result};

/// How maps are matched, combined and run.
///
/// ```
/// use fcm_tasks::{Context, panel::PanelRequest};
///
/// let drawn = |weight| fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, weight], [0.0, 0.0]]);
/// let [ann, bo] = [drawn(-0.25)?, drawn(-0.75)?].map(fcm_io::MapFile::new);
/// let files = vec![("Ann".into(), ann), ("Bo".into(), bo)];
/// let maps = PanelRequest::default().run(files, &mut Context::default())?;
/// assert_eq!(maps.map().lags()[0].get(0, 1), [-0.5]);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PanelRequest {
    /// Names to merge: in each group, the name to keep and then the others.
    pub synonyms: Vec<Vec<String>>,
    /// Whether to merge the concepts of each named group that the files store.
    pub merge_groups: bool,
    /// How people's weights are averaged.
    pub average: Average,
    /// What an edge that someone did not draw counts as: 0 by default, but nothing under fcmconfr's preset.
    pub absent: Option<Absent>,
    /// How much a map counts, by its name; 1 by default.
    pub weights: Vec<Assignment>,
    /// How the maps run.
    pub reasoning: Reasoning,
}

/// Maps that have been matched and combined.
#[derive(Clone, Debug)]
pub struct CombinedMaps {
    pub(crate) request: PanelRequest,
    pub(crate) files: Vec<(String, MapFile)>,
    pub(crate) panel: Panel,
    pub(crate) pooling: Pooling,
    pub(crate) map: Map,
}

/// What every result on combined maps says of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PanelSummary {
    /// The concepts' labels. Each list of values is in their order.
    pub concepts: Vec<String>,
    /// The maps' names.
    pub maps: Vec<String>,
    /// How they were combined.
    pub pooling: Pooling,
}

impl PanelRequest {
    /// Combines named maps.
    ///
    /// # Errors
    /// For no map, several of which one has lags, biases or units, contradictory synonyms, or a weight
    /// that is out of range, given twice or for an unknown map.
    pub fn run(
        &self,
        files: Vec<(String, MapFile)>,
        context: &mut Context<'_>,
    ) -> Result<CombinedMaps> {
        self.reasoning.check()?;
        let synonyms = self.all_synonyms(&files)?;
        let mut panel =
            Panel::new(files.iter().map(|(name, file)| (name, file.map.clone())), &synonyms)?;
        let mut weighed = HashSet::new();
        for Assignment { name, value } in &self.weights {
            let person = find_map(&files, name)?;
            if !weighed.insert(person) {
                return Err(ErrorKind::WeighedTwice(name.clone()).into());
            }
            panel
                .weigh(person, *value)
                .map_err(|error| ErrorKind::within(format!("{name:?}"), error))?;
        }
        let is_fcmconfr = self.reasoning.preset == Some(Preset::Fcmconfr);
        let absent = self.absent.unwrap_or(if is_fcmconfr { Absent::Skip } else { Absent::Zero });
        let pooling = Pooling { average: self.average, absent };
        let map = panel.aggregate(pooling)?;
        let maps = CombinedMaps { request: self.clone(), files, panel, pooling, map };
        maps.remarks(&synonyms).for_each(|note| context.note(note));
        Ok(maps)
    }

    fn all_synonyms(&self, files: &[(String, MapFile)]) -> Result<Synonyms> {
        let mut groups = self.synonyms.clone();
        for (_, MapFile { map, details, .. }) in files.iter().filter(|_| self.merge_groups) {
            for (at, label) in map.labels().iter().enumerate() {
                let group = details.concepts.get(&at).map_or(0, |concept| concept.group);
                let name = details.group_names.get(&group).filter(|name| !name.trim().is_empty());
                groups.extend(name.map(|name| vec![name.clone(), label.clone()]));
            }
        }
        if self.merge_groups && groups.len() == self.synonyms.len() {
            return Err(ErrorKind::NoGroups).about("merge_groups");
        }
        Synonyms::new(&groups).about(if self.synonyms.is_empty() {
            "merge_groups"
        } else {
            "synonyms"
        })
    }
}

impl CombinedMaps {
    /// The combined map.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Everyone's maps.
    pub fn panel(&self) -> &Panel {
        &self.panel
    }

    /// How the combined map's weights come about.
    pub fn pooling_in_words(&self) -> String {
        self.panel.pooling_in_words(self.pooling)
    }

    /// The combined map as SVG, in which the `marked` concepts stand out. `source` names it.
    ///
    /// # Errors
    /// For a map that is too large to analyse.
    pub fn chart(&self, marked: &[usize], source: &str) -> Result<String> {
        Ok(report::network(&self.map, &self.positions(), marked, title("Map", source))?.to_svg())
    }

    pub(crate) fn summary(&self) -> PanelSummary {
        let maps = self.files.iter().map(|(name, _)| name.clone()).collect();
        PanelSummary { concepts: self.map.labels().to_vec(), maps, pooling: self.pooling }
    }

    /// The files' settings, with the overrides. The maps must agree on them.
    pub(crate) fn spec(&self, context: &mut Context<'_>) -> Result<SettingsSpec> {
        let (reasoning, (first, file)) = (&self.request.reasoning, &self.files[0]);
        let mut spec = reasoning.apply(&file.settings);
        let differing = self.files.iter().find(|(_, file)| reasoning.apply(&file.settings) != spec);
        if let Some((other, _)) = differing {
            return Err(ErrorKind::MapsDisagree(first.clone(), other.clone()).into());
        }
        reasoning.note_unused(&spec, context);
        reasoning.choose_lambda(&self.map, &mut spec).map(|()| spec)
    }

    /// Each concept's place in the first file that has one for all of them.
    pub(crate) fn positions(&self) -> Vec<Option<[f64; 2]>> {
        let mut layouts = self.panel.people().iter().zip(&self.files).map(|(person, (_, file))| {
            let mut positions = vec![None; self.map.size()];
            for (&at, concept) in &file.details.concepts {
                positions[person.concepts()[at]] = concept.position;
            }
            positions
        });
        layouts.find(|positions| positions.iter().all(Option::is_some)).unwrap_or_default()
    }

    fn remarks(&self, synonyms: &Synonyms) -> impl Iterator<Item = NoteKind> {
        let (labels, people) = (self.map.labels(), self.panel.people());
        let (is_known, inner_edges) = (concept_lookup(&self.files), self.panel.inner_edges());
        let alike: Vec<_> =
            near_duplicates(labels).iter().map(|pair| pair.map(|at| labels[at].clone())).collect();
        let unknown: Vec<_> = synonyms
            .merged()
            .into_iter()
            .filter(|name| !is_known(name))
            .map(String::from)
            .collect();
        let empty = people.iter().filter(|person| person.edge_count() == 0 && people.len() > 1);
        let empty: Vec<_> = empty.map(|person| person.name().to_owned()).collect();
        let notes = [
            (!alike.is_empty()).then_some(NoteKind::NamesAlike(alike)),
            (!unknown.is_empty()).then_some(NoteKind::UnknownSynonyms(unknown)),
            (!empty.is_empty()).then_some(NoteKind::EmptyMaps(empty)),
            (inner_edges > 0).then_some(NoteKind::InnerEdges(inner_edges)),
        ];
        notes.into_iter().flatten()
    }
}

/// Tells whether one of these maps has a concept of some name.
pub fn concept_lookup(files: &[(String, MapFile)]) -> impl Fn(&str) -> bool + use<> {
    let labels = files.iter().flat_map(|(_, file)| file.map.labels());
    let known: HashSet<_> = labels.map(|label| name_key(label)).collect();
    move |name| known.contains(&name_key(name))
}

/// Finds a map by its name, which may be given as its file's.
///
/// # Errors
/// [`ErrorKind::UnknownMap`], with the nearest name.
pub fn find_map(files: &[(String, MapFile)], wanted: &str) -> Result<usize> {
    let names = || files.iter().map(|(name, _)| name.as_str());
    let find = |wanted: &str| names().position(|name| name_key(name) == name_key(wanted));
    let stem = Path::new(wanted).file_stem().unwrap_or_default().to_string_lossy();
    find(wanted).or_else(|| find(&stem)).ok_or_else(|| {
        let nearest = nearest_name(wanted, names()).or(names().next()).unwrap_or_default().into();
        ErrorKind::UnknownMap { name: wanted.into(), nearest }.into()
    })
}
