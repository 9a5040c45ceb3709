//! What a site is told of the file that it is about to send.

use fcm_data::Series;
use fcm_learn::ConceptRange;
use fcm_learn::federation::vertical::Pad;
use fcm_learn::federation::{Counts, Privacy, PublicKey, Summary};
use fcm_plot::numbers::{counted, significant};
use fcm_plot::{Block, ResultTable, cells};
use serde::Serialize;

use crate::note::first_names;
use crate::{FileKind, Result};

/// The file to send, and what the site should know of it. Under privacy, only `bytes` may leave the site.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShareResult {
    /// The file.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// What it holds.
    pub holds: Shared,
    /// The site's concepts.
    pub ranges: Vec<ConceptRange>,
    /// The runs that went into it.
    pub runs: usize,
    /// Their steps.
    pub steps: usize,
    /// Its guarantee, if it has noise.
    pub privacy: Option<Guarantee>,
    /// Into how many folds its sums are divided.
    pub folds: Option<usize>,
    /// The sites whose parts must all be added before it can be read.
    pub masked_with: Vec<String>,
    /// What it hides.
    pub hides: Vec<String>,
    /// What it does not.
    pub shows: Vec<String>,
    /// The keys that it was masked with, each with its fingerprint.
    #[serde(skip)]
    peers: Vec<(String, String)>,
}

/// What a site's file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shared {
    /// Sums, for the collector.
    Summary,
    /// Columns under a pad, for the other sites.
    Columns,
}

/// What noise gives each person, and what it costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Guarantee {
    /// For this summary.
    #[serde(flatten)]
    pub privacy: Privacy,
    /// The ε of two such summaries together.
    pub epsilon_of_two: f64,
    /// The noise's deviation, where each person's sums have a length of 1.
    pub deviation: f64,
    /// The site's people.
    pub people: usize,
    /// About how many it would take to learn from this summary alone.
    pub least_people: usize,
}

impl Shared {
    /// What a request will make, so that its destination can be checked first. Only the first turn with a pad has a
    /// key and no peer.
    pub fn expected(has_key: bool, has_peers: bool) -> Self {
        if has_key && !has_peers { Self::Columns } else { Self::Summary }
    }

    /// The kind of its file.
    pub fn kind(self) -> FileKind {
        if self == Self::Columns { FileKind::MaskedColumns } else { FileKind::Summary }
    }
}

const PLAIN_SHOWS: &str =
    "how many runs and steps there are, and each fold's means, spreads and correlations";
const NO_GUARANTEE: [&str; 2] = [
    "a person, from whoever knows all other rows, or has a second summary without that person",
    "a person with a rare combination of values; only noise gives a guarantee",
];
const UNAUDITED: &str = "the protocol has not been audited, and assumes that all follow it";

impl ShareResult {
    pub(super) fn of_summary(
        summary: &Summary,
        counts: &Counts,
        peers: &[PublicKey],
        bytes: Vec<u8>,
    ) -> Result<Self> {
        let (terms, masked_with) = (summary.terms(), summary.masked_with());
        let guarantee = |privacy: Privacy| {
            let (deviation, people) = (privacy.deviation()?, counts.people.unwrap_or(0));
            let epsilon_of_two = Privacy::composed(&[deviation; 2], privacy.delta).epsilon;
            let least_people = privacy.least_people(terms.ranges.len() * terms.order, 1);
            Ok::<_, fcm_learn::Error>(Guarantee {
                privacy,
                epsilon_of_two,
                deviation,
                people,
                least_people,
            })
        };
        let (privacy, mut hides, mut shows) =
            (terms.privacy.map(guarantee).transpose()?, Vec::new(), Vec::new());
        if !masked_with.is_empty() {
            hides.push(format!("all of this site's own sums, unless every other site sides with the collector; {UNAUDITED}"));
            shows.push("the sites' names, and their total once all parts are added".into());
        }
        match privacy {
            Some(Guarantee { privacy, epsilon_of_two, .. }) => {
                hides.push(format!(
                    "whether any one person is in it, and their values, with {privacy}"
                ));
                shows.push(
                    "the agreed concepts and ranges, and what holds of many people, with noise"
                        .into(),
                );
                shows.push(format!(
                    "more with each further summary of the same people: two have ε = {}",
                    significant(epsilon_of_two)
                ));
            }
            None if counts.reveals_rows => shows.push("single rows, which was allowed".into()),
            None => {
                hides.push("the rows themselves, with their names and times".into());
                let whose = if masked_with.is_empty() { "" } else { "of that total, " };
                shows.push(format!("{whose}{PLAIN_SHOWS}"));
                shows.extend(NO_GUARANTEE.map(String::from));
            }
        }
        Ok(Self {
            holds: Shared::Summary,
            ranges: terms.ranges.clone(),
            runs: counts.runs,
            steps: counts.steps,
            folds: Some(summary.folds()),
            masked_with: masked_with.into_iter().map(String::from).collect(),
            peers: peers.iter().map(|peer| (peer.name.clone(), peer.fingerprint())).collect(),
            bytes,
            privacy,
            hides,
            shows,
        })
    }

    pub(super) fn of_pad(pad: &Pad, holds: Shared, series: &Series, bytes: Vec<u8>) -> Self {
        let (terms, runs) = (pad.terms(), series.runs().len());
        let (hides, shows) = match holds {
            Shared::Columns => (
                "every value, from all but the dealer, who must never see this file",
                vec![
                    "to the other sites, whether their runs and times are the same as these".into(),
                ],
            ),
            Shared::Summary => (
                "everything until all parts are added, from all but the dealer, who must never see this file",
                [format!("of the total, {PLAIN_SHOWS}")]
                    .into_iter()
                    .chain(NO_GUARANTEE.map(String::from))
                    .collect(),
            ),
        };
        Self {
            steps: series.lengths().sum::<usize>() - runs * terms.order,
            ranges: terms.ranges,
            privacy: None,
            folds: None,
            masked_with: pad.sites().into_iter().map(String::from).collect(),
            hides: vec![format!("{hides}; {UNAUDITED}")],
            peers: Vec::new(),
            bytes,
            holds,
            runs,
            shows,
        }
    }

    /// The concepts, with their ranges.
    pub fn table(&self) -> ResultTable {
        let row = |range: &ConceptRange| cells![&range.concept, range.low, range.high];
        ResultTable::from_rows(["concept", "low", "high"], self.ranges.iter().map(row))
    }

    /// For people: the data, which `source` names, and what the file does and does not hide.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let people = self.privacy.map(|Guarantee { people, .. }| {
            format!("{people} {}", if people == 1 { "person" } else { "people" })
        });
        let sizes = [
            counted(self.ranges.len(), "concept"),
            people.unwrap_or(counted(self.runs, "run")),
            counted(self.steps, "step"),
        ];
        let holds = match (self.holds, self.privacy, self.folds) {
            (Shared::Columns, ..) => "The file holds this site's columns under its pad, for the other sites".into(),
            (_, Some(_), _) => "The summary holds sums of products with fresh noise, in which each person counts alike".into(),
            (.., Some(folds)) => format!("The summary holds sums of products, in {}", counted(folds, "fold")),
            _ => "The summary holds a share of the sums of products".to_owned(),
        };
        let mask = match self.holds == Shared::Summary && !self.masked_with.is_empty() {
            true => format!(", masked among {}", first_names(&self.masked_with)),
            false => String::new(),
        };
        let mut blocks = vec![
            Block::Text(format!("{source}: {}", sizes.join(", "))),
            Block::Text(format!("{holds}{mask}.")),
        ];
        if let Some(Guarantee { people, least_people, .. }) =
            self.privacy.filter(|own| own.people < own.least_people)
        {
            blocks.push(Block::Finding(format!(
                "Too few people to learn anything: it takes about {least_people}, or {} sites of this size.",
                (least_people as f64 / people.max(1) as f64).powi(2).ceil()
            )));
        }
        for (heading, lines) in [("It hides:", &self.hides), ("It does not hide:", &self.shows)] {
            blocks.extend((!lines.is_empty()).then(|| Block::Heading(heading.into())));
            blocks.extend(lines.iter().map(|line| Block::Text(format!("  - {line}"))));
        }
        if !self.peers.is_empty() {
            blocks.push(Block::Heading("Before you send it, confirm each key with its owner, and not through the collector:".into()));
            let rows = self.peers.iter().map(|(site, fingerprint)| cells![site, fingerprint]);
            blocks.push(Block::Table(ResultTable::from_rows(["Site", "Fingerprint"], rows)));
        }
        blocks
    }
}
