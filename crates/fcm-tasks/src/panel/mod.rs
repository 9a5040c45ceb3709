//! Matches and combines many maps, for the tasks that describe and study them.

mod details;
mod groups;
mod study;
mod tables;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use fcm_analysis::{
    Absent, Average, Disclosure, Panel, Pooling, Synonyms, near_duplicates, thinned,
};
use fcm_core::{Concept, Map, Preset, SettingsSpec, name_key, nearest_name};
use fcm_io::MapFile;
pub use groups::{Grouping, Membership};
use serde::{Deserialize, Serialize};
pub use study::{Scenarios, Study};
pub use tables::PanelTables;

use crate::figure::Figure;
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
    /// Those of the merged names that mean the opposite of the one that is kept.
    pub opposites: Vec<String>,
    /// Whether to merge the concepts of each named group that the files store.
    pub merge_groups: bool,
    /// How people's weights are averaged.
    pub average: Average,
    /// What an edge that someone did not draw counts as: 0 by default, but nothing under fcmconfr's preset.
    pub absent: Option<Absent>,
    /// How much a map counts, by its name; 1 by default.
    pub weights: Vec<Assignment>,
    /// Which groups the people are in.
    pub grouping: Grouping,
    /// Whether to drop the concepts that have no edge in the combined map, from everyone's.
    pub drop_isolated: bool,
    /// How the maps run. Its weight threshold also thins the combined map.
    pub reasoning: Reasoning,
}

/// Maps that have been matched and combined.
#[derive(Clone, Debug)]
pub struct CombinedMaps {
    pub(crate) request: PanelRequest,
    pub(crate) files: Vec<(String, MapFile)>,
    pub(crate) panel: Panel,
    pub(crate) pooling: Pooling,
    pub(crate) synonyms: Synonyms,
    pub(crate) threshold: f64,
    pub(crate) map: Map,
    /// How the map came about, if it was learned.
    pub(crate) learned: Option<String>,
    /// The combined map's own file, once someone has worked on that.
    pub(crate) annotated: Option<MapFile>,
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
    /// For no map, several of which one has lags, biases or units, contradictory synonyms, a weight that is
    /// out of range, given twice or for an unknown map, or groups that do not match the maps.
    pub fn run(
        &self,
        files: Vec<(String, MapFile)>,
        context: &mut Context<'_>,
    ) -> Result<CombinedMaps> {
        self.reasoning.check()?;
        let weights = self.weight_of_each(&files)?;
        let kept = self.grouping.assign(&files).about("people")?;
        let people = files
            .into_iter()
            .zip(weights)
            .zip(kept)
            .filter_map(|(person, kept)| Some((person, kept?)));
        let ((files, weights), groups): ((Vec<_>, Vec<_>), Vec<_>) = people.unzip();
        for (name, file) in &files {
            let named = |error| ErrorKind::within(format!("{name:?}"), error);
            file.map.straight_lags().map_err(named)?;
        }
        let synonyms = self.all_synonyms(&files)?;
        let mut panel =
            Panel::new(files.iter().map(|(name, file)| (name, file.map.clone())), &synonyms)?;
        for (person, weight) in weights.into_iter().enumerate() {
            let named = |error| ErrorKind::within(format!("{:?}", files[person].0), error);
            panel.weigh(person, weight.unwrap_or(1.0)).map_err(named)?;
        }
        self.grouping.apply(&groups, &mut panel)?;

        let is_fcmconfr = self.reasoning.preset == Some(Preset::Fcmconfr);
        let absent = self.absent.unwrap_or(if is_fcmconfr { Absent::Skip } else { Absent::Zero });
        let pooling = Pooling { average: self.average, absent };
        let threshold = self.reasoning.apply(&files[0].1.settings).conventions.weight_threshold;
        let map = thinned(&panel.aggregate(pooling)?, threshold)?;
        let request = self.clone();
        let maps = CombinedMaps {
            request,
            files,
            panel,
            pooling,
            synonyms,
            threshold,
            map,
            learned: None,
            annotated: None,
        };
        maps.remarks().for_each(|note| context.note(note));
        if self.drop_isolated { maps.without_isolated(context) } else { Ok(maps) }
    }

    fn weight_of_each(&self, files: &[(String, MapFile)]) -> Result<Vec<Option<f64>>> {
        let (mut weights, find) = (vec![None; files.len()], map_lookup(files));
        for Assignment { name, value } in &self.weights {
            let person = find(name).ok_or_else(|| {
                let mut names = files.iter().map(|(name, _)| name.as_str());
                let nearest =
                    nearest_name(name, names.clone()).or(names.next()).unwrap_or_default().into();
                ErrorKind::UnknownMap { name: name.into(), nearest }
            })?;
            if weights[person].replace(*value).is_some() {
                return Err(ErrorKind::WeighedTwice(name.clone()).into());
            }
        }
        Ok(weights)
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
        let field = if self.synonyms.is_empty() { "merge_groups" } else { "synonyms" };
        let mut synonyms = Synonyms::new(&groups).about(field)?;
        self.opposites.iter().try_for_each(|name| synonyms.oppose(name)).about("opposite")?;
        Ok(synonyms)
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

    /// Whether a map is the combined one, whatever it calls the concepts.
    pub fn combine_to(&self, map: &Map) -> bool {
        let unnamed = |concept: &Concept| Concept { name: String::new(), ..concept.clone() };
        map.lags() == self.map.lags()
            && map.concepts().iter().map(unnamed).eq(self.map.concepts().iter().map(unnamed))
    }

    /// The same people, under the names, settings, scenarios and details of a `file`. `None` unless they
    /// [combine to](Self::combine_to) its map.
    pub fn annotated_by(&self, file: &MapFile) -> Option<Self> {
        let mut maps = self.combine_to(&file.map).then(|| self.clone())?;
        maps.panel.rename_concepts(file.map.concepts().iter().map(|concept| concept.name.clone()));
        Some(Self { map: file.map.clone(), annotated: Some(file.clone()), ..maps })
    }

    /// How the combined map's weights come about.
    pub fn pooling_in_words(&self, disclosure: Disclosure) -> String {
        let pooled = self.panel.pooling_in_words(self.pooling, disclosure);
        self.learned.as_ref().map_or(pooled.clone(), |how| format!("{how} from {pooled}"))
    }

    /// The combined map as SVG, in which the `marked` concepts stand out. `source` names it.
    ///
    /// # Errors
    /// For an unknown concept, or a map that is too large to analyse.
    pub fn chart(&self, marked: &[usize], figure: &Figure, source: &str) -> Result<String> {
        let drawing = figure.drawing(&self.map, &self.details(), marked)?;
        Ok(drawing.network(&self.map, Some(&self.panel), figure.title("Map", source))?.to_svg())
    }

    fn without_isolated(mut self, context: &mut Context<'_>) -> Result<Self> {
        let pairs = self.map.lags().iter().flat_map(|weights| weights.pairs());
        let linked: HashSet<_> = pairs.flat_map(|(from, to)| [from, to]).collect();
        let isolated = (0..self.map.size()).filter(|at| !linked.contains(at));
        let names: Vec<_> = isolated.map(|at| self.map.labels()[at].clone()).collect();
        if !names.is_empty() {
            self.panel = self.panel.without(|at| !linked.contains(&at)).about("drop_isolated")?;
            self.map = thinned(&self.panel.aggregate(self.pooling)?, self.threshold)?;
            context.note(NoteKind::DroppedConcepts(names));
        }
        Ok(self)
    }

    pub(crate) fn summary(&self) -> PanelSummary {
        let maps = self.files.iter().map(|(name, _)| name.clone()).collect();
        PanelSummary { concepts: self.map.labels().to_vec(), maps, pooling: self.pooling }
    }

    /// The files' settings, with the overrides. The maps must agree on them.
    pub(crate) fn spec(&self, context: &mut Context<'_>) -> Result<SettingsSpec> {
        let (reasoning, (first, file)) = (&self.request.reasoning, &self.files[0]);
        let mut spec = reasoning.apply(&self.annotated.as_ref().unwrap_or(file).settings);
        let differing = self.files.iter().find(|(_, file)| reasoning.apply(&file.settings) != spec);
        if let (Some((other, _)), None) = (differing, &self.annotated) {
            return Err(ErrorKind::MapsDisagree(first.clone(), other.clone()).into());
        }
        reasoning.note_unused(&spec, context);
        reasoning.choose_lambda(&self.map, &mut spec).map(|()| spec)
    }

    fn remarks(&self) -> impl Iterator<Item = NoteKind> + use<> {
        let (labels, people) = (self.map.labels(), self.panel.people());
        let (is_known, inner_edges) = (concept_lookup(&self.files), self.panel.inner_edges());
        let alike: Vec<_> =
            near_duplicates(labels).iter().map(|pair| pair.map(|at| labels[at].clone())).collect();
        let unknown: Vec<_> = self
            .synonyms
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
fn concept_lookup(files: &[(String, MapFile)]) -> impl Fn(&str) -> bool + use<> {
    let labels = files.iter().flat_map(|(_, file)| file.map.labels());
    let known: HashSet<_> = labels.map(|label| name_key(label)).collect();
    move |name| known.contains(&name_key(name))
}

/// Finds a map by its name, which may be given as its file's.
pub(crate) fn map_lookup(files: &[(String, MapFile)]) -> impl Fn(&str) -> Option<usize> + use<> {
    let names = || files.iter().enumerate().rev().map(|(at, (name, _))| (name, at));
    let exact: HashMap<_, _> = names().map(|(name, at)| (name.clone(), at)).collect();
    let loose: HashMap<_, _> = names().map(|(name, at)| (name_key(name), at)).collect();
    move |wanted| {
        let stem = Path::new(wanted).file_stem().unwrap_or_default().to_string_lossy();
        // A score of 2.5 is no file of the person 2.
        let by_file =
            || loose.get(&name_key(&stem)).filter(|_| !wanted.ends_with(char::is_numeric));
        exact.get(wanted).or_else(|| loose.get(&name_key(wanted))).or_else(by_file).copied()
    }
}
