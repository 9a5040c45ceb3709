//! One map from the maps that sites have learned, each of its own concepts.
//!
//! ```
//! use fcm_core::Map;
//! use fcm_io::MapFile;
//! use fcm_tasks::federate::FederateRequest;
//!
//! let site = |name: &str, concepts, weight| {
//!     Map::from_rows(concepts, &[[0.0, weight], [0.0, 0.0]]).map(|map| (name.to_owned(), MapFile::new(map)))
//! };
//! let sites = [site("north", ["Rain", "Harvest"], 0.8)?, site("south", ["Harvest", "Price"], -0.5)?];
//! let joint = FederateRequest::default().run(&sites)?;
//! assert_eq!((joint.edges.len(), joint.unknown.len()), (2, 2));
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

use std::path::Path;

use fcm_core::{Map, Weight};
use fcm_io::MapFile;
use fcm_learn::federation::Refusal;
use fcm_learn::federation::blind::{Aggregation, FederatedMap, Federation, SiteMap};
use fcm_plot::Style::{Label, Plain, Signed};
use fcm_plot::numbers::counted;
use fcm_plot::{BarChart, Block, ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::present::{title, weight_bars};
use crate::reasoning::StatedSettings;
use crate::scenario::Assignment;
use crate::{About, ErrorKind, Misuse, Result};

const MOST_SHOWN: usize = 20;
/// The key under which a file says what is not known of its map.
const UNKNOWN: &str = "unknown edges";

/// How the sites' maps become one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FederateRequest {
    /// The rule for each edge.
    pub by: Aggregation,
    /// How many sites may be bad. By default a fifth, and at least one.
    pub bad_sites: Option<usize>,
    /// How much some sites count in the mean, by their names or their files' stems. The others count 1.
    pub weight: Vec<Assignment>,
    /// Gives each unknown edge the interval from minus to plus this, so that runs give ranges.
    pub unknown_within: Option<f64>,
}

/// The joint map.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FederateResult {
    /// Ready to be written, simulated or learned on from.
    #[serde(skip)]
    pub file: MapFile,
    /// All sites' concepts.
    pub concepts: Vec<String>,
    /// The sites' names.
    pub sites: Vec<String>,
    /// The rule.
    pub by: Aggregation,
    /// How many bad sites it withstands, where all have an edge's ends.
    pub bad_sites: usize,
    /// The site whose map Krum chose.
    pub chosen: Option<String>,
    /// How the map runs.
    pub settings: StatedSettings,
    /// The weights that are not 0.
    pub edges: Vec<FederatedEdge>,
    /// The causes and effects that no site holds together.
    pub unknown: Vec<[String; 2]>,
}

/// One weight of the joint map.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the edge from cause to effect")]
pub struct FederatedEdge {
    pub from: String,
    pub to: String,
    /// From 1.
    pub lag: usize,
    pub weight: f64,
    /// How many sites have both of its ends.
    pub sites: usize,
}

impl FederateRequest {
    /// Combines maps, each of which comes with its site's name.
    ///
    /// # Errors
    /// A map that is given twice or runs under other settings than the first, or those of [`Federation::combine`].
    pub fn run(&self, files: &[(String, MapFile)]) -> Result<FederateResult> {
        if self.unknown_within.is_some_and(|most| !(most > 0.0 && most.is_finite())) {
            return Err(Misuse::MustBe("above 0")).about("unknown_within");
        }
        let spec = check_alike(files)?;
        let (federation, settings) =
            (Federation { by: self.by, bad_sites: self.bad_sites }, spec.resolve()?);
        let joint = federation.combine(&self.sites(files)?, &settings)?;
        let FederatedMap { map, support, chosen } = &joint;
        let (mut edges, name) = (Vec::new(), |concept: usize| map.labels()[concept].clone());
        for (lag, weights) in (1..).zip(map.crisp_lags()?) {
            let edge = |(from, to, weight)| FederatedEdge {
                from: name(from),
                to: name(to),
                lag,
                weight,
                sites: support[from][to],
            };
            edges.extend(weights.edges().map(edge));
        }
        let unknown: Vec<_> = joint.unknown().map(|(from, to)| [name(from), name(to)]).collect();
        let mut file = MapFile { settings: spec, ..MapFile::new(self.with_unknown(&joint)?) };
        let listed: Vec<_> = unknown.iter().map(|ends| ends.join(" -> ")).collect();
        file.details.info.extend((!listed.is_empty()).then(|| (UNKNOWN.into(), listed.join("\n"))));
        Ok(FederateResult {
            concepts: map.labels().to_vec(),
            sites: files.iter().map(|(name, _)| name.clone()).collect(),
            by: self.by,
            bad_sites: match self.by {
                Aggregation::Mean => 0,
                Aggregation::Median => (files.len() - 1) / 2,
                _ => federation.bad_sites_among(files.len()),
            },
            chosen: chosen.map(|site| files[site].0.clone()),
            settings: StatedSettings::new(map, &settings),
            file,
            edges,
            unknown,
        })
    }

    fn sites<'a>(&self, files: &'a [(String, MapFile)]) -> Result<Vec<SiteMap<'a>>> {
        let (mut sites, mut weighed): (Vec<_>, _) =
            (files.iter().map(|(name, file)| SiteMap::new(name, &file.map)).collect(), Vec::new());
        for Assignment { name, value } in &self.weight {
            let is_it = |&at: &usize| {
                sites[at].name == name
                    || Path::new(sites[at].name)
                        .file_stem()
                        .is_some_and(|stem| stem == name.as_str())
            };
            let &[at] = &Vec::from_iter((0..sites.len()).filter(is_it))[..] else {
                return Err(ErrorKind::UnknownMap {
                    name: name.clone(),
                    nearest: files[0].0.clone(),
                })
                .about("weight");
            };
            if weighed.contains(&at) {
                return Err(ErrorKind::WeighedTwice(name.clone())).about("weight");
            }
            weighed.push(at);
            sites[at].weight = *value;
        }
        Ok(sites)
    }

    fn with_unknown(&self, joint: &FederatedMap) -> Result<Map> {
        let mut map = joint.map.clone();
        let Some(most) = self.unknown_within else { return Ok(map) };
        for (from, to) in joint.unknown() {
            let [from, to] = [from, to].map(|concept| &joint.map.concepts()[concept].id);
            map.set_edge(from, to, 1, Weight::Interval { lower: -most, upper: most })?;
        }
        Ok(map)
    }
}

/// The first file's settings, if all have its rule and activation and none is another's copy.
fn check_alike(files: &[(String, MapFile)]) -> Result<fcm_core::SettingsSpec> {
    let (first_name, first) = files.first().ok_or(fcm_data::Error::Empty("map"))?;
    let wanted = first.settings.resolve()?.spec();
    for (at, (name, file)) in files.iter().enumerate() {
        let spec = file.settings.resolve()?.spec();
        let has_edges = || file.map.lags().iter().any(|lag| !lag.pairs().is_empty());
        if let Some((own, other)) =
            [(&spec.rule, &wanted.rule), (&spec.activation, &wanted.activation)]
                .into_iter()
                .find(|(a, b)| a != b)
        {
            let difference = format!("it runs under {own}, not {other}");
            return Err(Refusal::Mismatch {
                first: first_name.clone(),
                other: name.clone(),
                difference,
            }
            .into());
        } else if let Some((earlier, _)) = files[..at]
            .iter()
            .find(|(earlier, other)| earlier == name || (other.map == file.map && has_edges()))
        {
            return Err(Refusal::Twice(earlier.clone(), name.clone()).into());
        }
    }
    Ok(first.settings.clone())
}

impl FederateResult {
    /// A row for each edge. One that is unknown has no weight.
    pub fn table(&self) -> ResultTable {
        let known = self
            .edges
            .iter()
            .map(|edge| cells![&edge.from, &edge.to, edge.weight, edge.lag, edge.sites]);
        let unknown =
            self.unknown.iter().map(|[from, to]| cells![from, to, None::<f64>, 1_usize, 0_usize]);
        ResultTable::from_rows(["from", "to", "weight", "lag", "sites"], known.chain(unknown))
    }

    /// For people: the rule, the strongest edges, and what stays unknown.
    pub fn blocks(&self) -> Vec<Block> {
        let (sites, concepts) =
            (counted(self.sites.len(), "site"), counted(self.concepts.len(), "concept"));
        let mut blocks = vec![
            Block::Text(format!("{sites}, {concepts}; {}", self.rule_in_words())),
            Block::Text(format!("Settings: {}", self.settings)),
        ];
        let mut between: Vec<_> = self.edges.iter().filter(|edge| edge.from != edge.to).collect();
        between.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        let shown = |count: usize, which: &str| {
            if count > MOST_SHOWN { format!("; the {which} {MOST_SHOWN}:") } else { ":".into() }
        };
        let count = counted(between.len(), "edge");
        blocks.push(Block::Heading(format!(
            "The map has {count} between concepts{}",
            if between.is_empty() { ".".into() } else { shown(between.len(), "strongest") }
        )));
        let rows = between
            .iter()
            .take(MOST_SHOWN)
            .map(|edge| cells![&edge.from, &edge.to, edge.weight, edge.lag, edge.sites]);
        let mut table = ResultTable::from_rows(["From", "To", "Weight", "Lag", "Sites"], rows)
            .styled([Label, Label, Signed(3), Plain, Plain]);
        table.columns.retain(|column| column.name != "Lag" || self.file.map.lags().len() > 1);
        blocks.extend((!between.is_empty()).then_some(Block::Table(table)));
        let exposed = between.iter().filter(|edge| edge.sites <= 2 * self.bad_sites).count();
        blocks.extend((exposed > 0).then(|| {
            Block::Finding(format!(
                "Of these, {exposed} rest on too few sites to withstand {} bad.",
                self.bad_sites
            ))
        }));
        let pairs: Vec<_> = self.unknown.iter().filter(|[from, to]| from < to).collect();
        if !pairs.is_empty() {
            let saved = if self.file.map.crisp_lags().is_ok() {
                "runs leave them out"
            } else {
                "they are intervals"
            };
            blocks.push(Block::Heading(format!(
                "No site holds {} of concepts together, so those edges are unknown, and {saved}{}",
                counted(pairs.len(), "pair"),
                shown(pairs.len(), "first")
            )));
            blocks.push(Block::Table(ResultTable::from_rows(
                ["Between", "And"],
                pairs.iter().take(MOST_SHOWN).map(|[a, b]| cells![a, b]),
            )));
        }
        blocks
    }

    /// The strongest edges between concepts.
    pub fn chart(&self) -> BarChart {
        let edges = self.edges.iter().filter(|edge| edge.from != edge.to);
        let notes = vec![format!("Combined so: {}.", self.rule_in_words())];
        let heading = title("The joint map's edges", &counted(self.sites.len(), "site"));
        weight_bars(
            heading,
            notes,
            "weight",
            edges.map(|edge| ([&*edge.from, &*edge.to], edge.lag, edge.weight)),
        )
    }

    fn rule_in_words(&self) -> String {
        let among = "of the sites that have both of its ends";
        match (self.by, &self.chosen) {
            (_, Some(site)) => format!("Krum chose the map of {site}"),
            (Aggregation::Median, _) => format!("each edge is the median {among}"),
            (Aggregation::Trimmed, _) => format!(
                "each edge is the mean {among}, without the {} highest and lowest",
                self.bad_sites
            ),
            _ => format!("each edge is the mean {among}"),
        }
    }
}
