use std::collections::{BTreeMap, HashMap, HashSet};

use fcm_core::{Concept, Map, Matrix, Named, Preset, Scenario, SettingsSpec, name_key};

use super::Node;
use crate::error::{Within, quoted};
use crate::map::file::is_default;
use crate::words::is_blank_mark;
use crate::{
    ConceptDetails, Details, EdgeDetails, Error, LoadedMap, MapFile, Result, StoredScenario,
    WeightRange, limits,
};

/// Strengths as the app of 2021 reads them. Its 2026 parser has 0.67 for M and 0.34 for L.
const LETTERS: [(&str, &str, f64); 3] = [("H", "+++", 1.0), ("M", "++", 0.62), ("L", "+", 0.25)];
/// The app's names for rules and activations, with ours.
const RULES: [(&str, &str); 3] =
    [("kosko", "classic"), ("modified kosko", "extended"), ("rescaled kosko", "rescaled")];
const SQUASHES: [(&str, &str); 4] = [
    ("sigmoid", "sigmoid"),
    ("hyperbolic tangent", "tanh"),
    ("bivalent", "bivalent"),
    ("trivalent", "trivalent"),
];
const MOST_LAMBDA: f64 = 10.0;

struct Choices {
    concepts: Vec<Concept>,
    by_id: HashMap<String, usize>,
    details: Details,
    notes: Vec<String>,
}

pub(super) fn read(root: Node<'_>, range: WeightRange) -> Result<LoadedMap> {
    let nodes = root.items("concepts")?;
    limits::check("concepts", nodes.len(), limits::CONCEPTS)?;
    let concepts: Vec<_> = nodes.iter().map(|n| Concept::new(id(*n), n.text("name"))).collect();
    let by_id: HashMap<_, _> = concepts.iter().map(|concept| concept.id.clone()).zip(0..).collect();
    let mut indices = concepts.iter().enumerate();
    if let Some((_, twin)) = indices.find(|(index, concept)| by_id[&concept.id] != *index) {
        return Err(fcm_core::Error::DuplicateId(twin.id.clone()).into());
    }
    let groups = root.entries("groupNames").into_iter();
    let details = Details {
        info: root.entries("info").into_iter().collect(),
        group_names: groups.filter_map(|(key, name)| Some((key.parse().ok()?, name))).collect(),
        ..Details::default()
    };
    let mut choices = Choices { concepts, by_id, details, notes: Vec::new() };

    let mut edges = BTreeMap::new();
    for (from, &node) in nodes.iter().enumerate() {
        let read = choices.concept(node, from, range, &mut edges);
        read.within(format_args!("concept {}", choices.describe(from)))?;
    }
    let settings = Preset::MentalModeler.settings().spec();
    let mut scenarios = Vec::new();
    for node in root.items("scenarios")? {
        let place = format!("scenario {}", quoted(&node.text("name")));
        scenarios.push(choices.scenario(node, &settings).within(place)?);
    }
    let edges = edges.into_iter().map(|((from, to), weight)| (from, to, weight));
    let map = Map::new(choices.concepts, vec![Matrix::sparse(nodes.len(), edges)?.into()])?;
    Ok(LoadedMap::new(
        MapFile { map, settings, scenarios, details: choices.details },
        choices.notes,
    ))
}

impl Choices {
    fn concept(
        &mut self,
        node: Node<'_>,
        from: usize,
        range: WeightRange,
        edges: &mut BTreeMap<(usize, usize), f64>,
    ) -> Result<()> {
        // What only decorates the map is no reason to refuse it.
        let decoration = |node: Node<'_>, name| node.number(name).ok().flatten();
        let details = ConceptDetails {
            position: decoration(node, "x").zip(decoration(node, "y")).map(<[f64; 2]>::from),
            group: decoration(node, "group").unwrap_or(0.0) as u32,
            preferred: decoration(node, "preferredState").unwrap_or(0.0),
            actual: decoration(node, "actualState").unwrap_or(0.0),
            units: node.text("units"),
            notes: node.text("notes"),
        };
        self.details.concepts.extend((!is_default(&details)).then_some((from, details)));

        for arrow in node.items("relationships")? {
            let Some(&to) = self.by_id.get(&id(arrow)) else {
                // The app ignores such an arrow too.
                self.notes.push(format!(
                    "{}: an arrow leads to {} (id {}), which is not in the map, so it was skipped",
                    self.describe(from),
                    quoted(&arrow.text("name")),
                    quoted(&id(arrow))
                ));
                continue;
            };
            let place = format!("arrow to {}", self.describe(to));
            let weight = influence(arrow).within(&place)?.unwrap_or_else(|| {
                self.notes.push(format!(
                    "{}: the {place} has no weight, so it counts as 0",
                    self.describe(from)
                ));
                0.0
            });
            if edges
                .insert((from, to), range.check(weight).within(&place)?)
                .is_some_and(|w| w != weight)
            {
                return Err(
                    Error::malformed("it is drawn twice, with two weights; keep one").within(place)
                );
            }
            let confidence = decoration(arrow, "confidence").unwrap_or(0.0);
            let details = EdgeDetails { confidence, notes: arrow.text("notes") };
            if weight == 0.0 || !is_default(&details) {
                self.details.edges.insert((from, to), details);
            }
        }
        Ok(())
    }

    fn scenario(&mut self, node: Node<'_>, file_settings: &SettingsSpec) -> Result<StoredScenario> {
        let mut scenario = Scenario::new(node.text("name"));
        let (mut hidden, mut clamped) = (Vec::new(), HashSet::new());
        for entry in node.items("concepts")? {
            let place = format!("concept {}", quoted(&entry.text("name")));
            // In Mental Modeler 0 leaves a concept free.
            let level = influence(entry).within(&place)?.filter(|&level| level != 0.0);
            let Some(&concept) = self.by_id.get(&id(entry)) else {
                let name = quoted(&scenario.name);
                let note =
                    format!("scenario {name} clamps the deleted {place}; that clamp was skipped");
                self.notes.extend(level.map(|_| note));
                continue;
            };
            if name_key(&entry.text("selected")) == "false" {
                hidden.push(concept);
            }
            let Some(level) = level else { continue };
            if level.abs() > 1.0 {
                return Err(fcm_core::Error::invalid("the clamp", level, "from -1 to 1"))
                    .within(place);
            }
            if !clamped.insert(concept) {
                return Err(Error::malformed("it is clamped twice; keep one").within(place));
            }
            scenario.clamps.push((concept, level));
        }
        scenario.clamps.sort_by_key(|&(concept, _)| concept);
        let mut ignored = Vec::new();
        let settings =
            node.child("settings").map(|node| settings(node, file_settings, &mut ignored));
        let settings = settings.transpose()?;
        self.notes.extend(ignored.iter().map(|field| {
            let name = quoted(&scenario.name);
            format!("scenario {name}: the app does not allow {field}, so the default applies")
        }));
        Ok(StoredScenario {
            scenario,
            settings: settings.filter(|spec| spec != file_settings),
            hidden,
        })
    }

    fn describe(&self, concept: usize) -> String {
        let Concept { id, name, .. } = &self.concepts[concept];
        format!("{} (id {})", quoted(name), id.escape_debug())
    }
}

fn id(node: Node<'_>) -> String {
    node.text("id").trim().to_owned()
}

fn influence(node: Node<'_>) -> Result<Option<f64>> {
    let text = node.text("influence").trim().to_uppercase();
    if is_blank_mark(&text) {
        return Ok(None);
    }
    for (letter, pluses, strength) in LETTERS {
        for (sign, factor) in [("+", 1.0), ("-", -1.0)] {
            if text.strip_suffix(sign) == Some(letter) || text == pluses.replace('+', sign) {
                return Ok(Some(factor * strength));
            }
        }
    }
    node.number("influence")
}

/// The settings that newer versions of the app store with a scenario. As there, a field that is
/// unknown or out of range takes its default; such fields are added to `ignored`.
fn settings(
    node: Node<'_>,
    file_settings: &SettingsSpec,
    ignored: &mut Vec<String>,
) -> Result<SettingsSpec> {
    let mut spec = file_settings.clone();
    let choice = |name, known: &[(&str, &'static str)]| {
        let key = name_key(&node.text(name).replace(['-', '_'], " "));
        known.iter().find(|(theirs, _)| *theirs == key).map(|&(_, ours)| Named::new(ours))
    };
    let number = |name| node.number(name).ok().flatten();
    let (rule, squash) = (choice("rule", &RULES), choice("squash", &SQUASHES));
    let lambda = number("lambda").filter(|&lambda| lambda > 0.0 && lambda <= MOST_LAMBDA);
    let threshold = number("noiseThreshold").filter(|threshold| (0.0..=1.0).contains(threshold));
    let fields = [
        ("rule", rule.is_some()),
        ("squash", squash.is_some()),
        ("lambda", lambda.is_some()),
        ("noiseThreshold", threshold.is_some()),
    ];
    for (name, _) in
        fields.iter().filter(|(name, is_valid)| !is_valid && !node.text(name).is_empty())
    {
        ignored.push(format!("the {name} {}", quoted(&node.text(name))));
    }

    spec.rule = rule.unwrap_or(spec.rule);
    spec.activation = squash.unwrap_or(spec.activation);
    spec.conventions.weight_threshold = threshold.unwrap_or(0.0);
    let mut spec = spec.resolve()?.spec();
    if let Some(slope) = spec.activation.parameters.get_mut("lambda") {
        *slope = lambda.unwrap_or(1.0);
    }
    Ok(spec)
}
