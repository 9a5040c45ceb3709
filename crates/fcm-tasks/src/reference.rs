//! Scores maps against a reference map.

use fcm_analysis::groups::GroupTest;
use fcm_analysis::reference::Score;
use fcm_analysis::{Panel, Pooling, thinned};
use fcm_core::Map;
use fcm_plot::{Bar, BarChart, Block, Caption, ResultTable, Style, cells};
use serde::Serialize;

use crate::figure::Figure;
use crate::panel::CombinedMaps;
use crate::{About, ErrorKind, Result};

const MOST_BARS: usize = 40;

/// The scores of the combined map, of each group's and of each person's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReferenceScores {
    /// In that order. A lone map has just its own.
    pub scores: Vec<MapScore>,
}

/// One map's score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MapScore {
    /// `combined`, `group` or `map`.
    pub kind: &'static str,
    /// The group's or the map's.
    pub name: String,
    /// How near it comes.
    #[serde(flatten)]
    pub score: Score,
}

/// Scores the maps. Their synonyms and their weight threshold apply to the reference too.
///
/// # Errors
/// [`ErrorKind::UnrelatedReference`], or if the reference cannot be merged as the maps were.
pub fn run(maps: &CombinedMaps, reference: Map) -> Result<ReferenceScores> {
    let CombinedMaps { panel, pooling, threshold, .. } = maps;
    let merged = Panel::new([("the reference", reference)], &maps.synonyms).about("reference")?;
    let reference = &thinned(&merged.aggregate(Pooling::default())?, *threshold)?;
    let score = |kind, name: &str, map: &Map| -> Result<_> {
        Ok(MapScore { kind, name: name.into(), score: Score::of(map, reference)? })
    };
    let mut scores = vec![score("combined", "All maps", &maps.map)?];
    if scores[0].score.shared_concepts == 0 {
        return Err(ErrorKind::UnrelatedReference).about("reference");
    }
    if panel.people().len() == 1 {
        scores.clear();
    }
    for group in
        (GroupTest { pooling: *pooling, ..GroupTest::default() }).groups(panel, *threshold)?
    {
        let mut found = score("group", &group.name, &group.map)?;
        let is_shared = |&&at: &&usize| !reference.matches(&maps.map.labels()[at]).is_empty();
        found.score.shared_concepts = group.concepts.iter().filter(is_shared).count();
        scores.push(found);
    }
    for person in panel.people() {
        scores.push(score("map", person.name(), &thinned(&panel.own_map(person)?, *threshold)?)?);
    }
    Ok(ReferenceScores { scores })
}

impl ReferenceScores {
    /// A row for each map.
    pub fn table(&self) -> ResultTable {
        let rows = self.scores.iter().map(|MapScore { kind, name, score }| {
            let Score { shared_concepts, correct, wrong_sign, missing, extra, .. } = *score;
            let Score { net, precision, recall, similarity, weight_error, .. } = *score;
            [
                cells![*kind, name, shared_concepts, correct, wrong_sign, missing, extra],
                cells![net, precision, recall, similarity, weight_error],
            ]
            .concat()
        });
        let counts =
            ["kind", "name", "shared_concepts", "correct", "wrong_sign", "missing", "extra"];
        ResultTable::from_rows(
            counts.into_iter().chain(["net", "precision", "recall", "similarity", "weight_error"]),
            rows,
        )
    }

    /// The same for people.
    pub fn blocks(&self) -> Vec<Block> {
        let counts = ["", "", "Shared concepts", "Correct", "Wrong sign", "Missing", "Extra"];
        let headings =
            counts.into_iter().chain(["Net", "Precision", "Recall", "Similarity", "Weight error"]);
        let styles =
            [Style::Plain; 7].into_iter().chain([Style::Signed(0)]).chain([Style::Fixed(2); 4]);
        let empty = self
            .scores
            .first()
            .map_or(0, |MapScore { score, .. }| score.correct + score.wrong_sign + score.missing);
        let baseline = format!(
            "Net is the correct edges minus all others. A map without edges gets -{empty}."
        );
        vec![Block::Table(self.table().headed(headings).styled(styles)), Block::Text(baseline)]
    }

    /// The first maps' precision and recall, as SVG. `source` names the maps.
    pub fn chart(&self, figure: &Figure, source: &str) -> String {
        let drawn = &self.scores[..self.scores.len().min(MOST_BARS)];
        let panel = |title, subtitle, share: fn(&Score) -> f64| {
            fcm_plot::Panel::new(
                title,
                subtitle,
                drawn.iter().map(|map| Bar::Value(share(&map.score))).collect(),
            )
        };
        let panels = vec![
            panel("Precision", "share of its edges that are correct", |score| score.precision),
            panel("Recall", "share of the reference's that it has", |score| score.recall),
        ];
        let notes =
            (self.scores.len() > MOST_BARS).then(|| format!("The first {MOST_BARS} are drawn."));
        let caption = Caption {
            title: figure.title("Beside the reference", source),
            notes: notes.into_iter().collect(),
        };
        BarChart { caption, labels: drawn.iter().map(|map| map.name.clone()).collect(), panels }
            .to_svg()
    }
}
