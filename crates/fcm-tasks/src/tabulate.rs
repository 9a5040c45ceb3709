//! Whole tables on a panel or its combined map, to work on elsewhere.

use fcm_analysis::agreement::Agreement;
use fcm_analysis::consonance::StrongestWalks;
use fcm_analysis::mentions::{Accumulation, Mentions};
use fcm_analysis::structure::{ConceptRole, Structure};
use fcm_analysis::{Person, reduction, report, thinned};
use fcm_core::Weights;
use fcm_plot::{Cell, ResultTable, Style, cells};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::describe::{INDEX_HEADINGS, index_cells};
use crate::figure::Figure;
use crate::panel::CombinedMaps;
use crate::{About, Misuse, Result};

/// Which table to make.
///
/// ```
/// # use fcm_tasks::{Context, panel::PanelRequest};
/// # let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// # let files = vec![("Ann".into(), fcm_io::MapFile::new(map))];
/// # let maps = PanelRequest::default().run(files, &mut Context::default())?;
/// use fcm_tasks::tabulate::{TableKind, TableRequest};
///
/// let table = TableRequest { table: TableKind::Centralities, distance: None }.run(&maps)?;
/// assert_eq!(table.rows(), 2);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableRequest {
    /// What it has a row for.
    pub table: TableKind,
    /// For [`TableKind::Reduction`]: how far apart the concepts of a cluster may be. 0.01 by default.
    pub distance: Option<f64>,
}

/// What a table has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TableKind {
    /// Each person, with their map's structure.
    Maps,
    /// Each concept of each person, with its indices on their map.
    Centralities,
    /// Each concept, with how many have it.
    Concepts,
    /// Each edge, with how many drew it, and with which sign.
    Edges,
    /// Each number of maps, with the concepts and edges that so many have together.
    Accumulation,
    /// Each cause and effect that a walk joins on the combined map, the least consonant first.
    Consonance,
    /// Each concept, with its mean influence and consonance as a cause and as an effect.
    Influence,
    /// Each concept that could be merged with others, with a name for their cluster.
    Reduction,
}

impl TableRequest {
    /// Makes the table.
    ///
    /// # Errors
    /// For a distance out of range.
    pub fn run(&self, maps: &CombinedMaps) -> Result<ResultTable> {
        if self.distance.is_some() && self.table != TableKind::Reduction {
            return Err(Misuse::MustBe("left out, except for the table of a reduction"))
                .about("distance");
        }
        let mut table = match self.table {
            TableKind::Maps => people(maps)?,
            TableKind::Centralities => centralities(maps)?,
            TableKind::Concepts => concepts(maps),
            TableKind::Edges => edges(maps),
            TableKind::Accumulation => accumulation(maps),
            TableKind::Consonance => consonance(maps)?,
            TableKind::Influence => influence(maps)?,
            TableKind::Reduction => {
                clusters(maps, self.distance.unwrap_or(reduction::USUAL_DISTANCE))?
            }
        };
        let numeric = table.columns.iter_mut().filter(|column| !column.is_text());
        numeric.for_each(|column| column.style = Style::Fixed(3));
        Ok(table)
    }

    /// The accumulation curves for that table, and otherwise the combined map, as SVG. `source` names the maps.
    ///
    /// # Errors
    /// As for [`CombinedMaps::chart`].
    pub fn chart(&self, maps: &CombinedMaps, figure: &Figure, source: &str) -> Result<String> {
        match self.table {
            TableKind::Accumulation => {
                Ok(report::accumulation_chart(&maps.panel, figure.title("Accumulation", source))
                    .to_svg())
            }
            _ => maps.chart(&[], figure, source),
        }
    }
}

impl CombinedMaps {
    /// A table whose rows begin with a person's name and, if there are groups, theirs.
    fn table_by_person<'a>(
        &self,
        headings: &[&str],
        rows: impl Iterator<Item = (&'a Person, Vec<Cell>)>,
    ) -> ResultTable {
        let group = (!self.panel.groups().is_empty()).then_some("group");
        let rows = rows.map(|(person, cells)| {
            [person.name().into()]
                .into_iter()
                .chain(self.panel.group_of(person).map(Cell::from))
                .chain(cells)
        });
        ResultTable::from_rows(
            ["map"].into_iter().chain(group).chain(headings.iter().copied()),
            rows,
        )
    }

    /// Those who have a concept left, with their maps' indices.
    fn structures(&self) -> Result<Vec<(usize, Structure)>> {
        let people = self
            .panel
            .people()
            .par_iter()
            .enumerate()
            .filter(|(_, person)| !person.concepts().is_empty());
        let structure =
            |person| Structure::of(&thinned(&self.panel.own_map(person)?, self.threshold)?);
        Ok(people
            .map(|(at, person)| Ok((at, structure(person)?)))
            .collect::<fcm_analysis::Result<_>>()?)
    }
}

fn people(maps: &CombinedMaps) -> Result<ResultTable> {
    let (agreement, structures) = (Agreement::of(&maps.panel), maps.structures()?);
    let rows = structures.iter().map(|(at, structure)| {
        let Structure { concepts, edges, self_loops, density, complexity, hierarchy } = structure;
        let roles = [
            ConceptRole::Driver,
            ConceptRole::Receiver,
            ConceptRole::Ordinary,
            ConceptRole::Isolated,
        ];
        let similarity = (agreement.similarity.len() > 1).then(|| agreement.mean_similarity(*at));
        let cells = [
            cells![concepts.len(), *edges, *self_loops],
            roles.map(|role| structure.count(role).into()).into(),
            cells![
                *edges as f64 / concepts.len() as f64,
                density,
                hierarchy,
                *complexity,
                similarity
            ],
        ];
        (&maps.panel.people()[*at], cells.concat())
    });
    let counts =
        ["concepts", "edges", "self_loops", "drivers", "receivers", "ordinary", "isolated"];
    let indices = ["edges_per_concept", "density", "hierarchy", "complexity", "similarity"];
    Ok(maps.table_by_person(&[&counts[..], &indices].concat(), rows))
}

fn centralities(maps: &CombinedMaps) -> Result<ResultTable> {
    let structures = maps.structures()?;
    let rows = structures.iter().flat_map(|(at, structure)| {
        let person = &maps.panel.people()[*at];
        let own = person.concepts().iter().zip(&structure.concepts);
        own.map(move |(&concept, indices)| {
            (person, index_cells(&maps.map.labels()[concept], indices))
        })
    });
    Ok(maps.table_by_person(&INDEX_HEADINGS, rows))
}

/// Adds a count for each group to each row, and puts the most often named first.
fn by_mentions(
    maps: &CombinedMaps,
    headings: &[&str],
    rows: Vec<Vec<Cell>>,
    counts: fn(Mentions) -> Vec<usize>,
) -> ResultTable {
    let (panel, everyone) = (&maps.panel, counts(Mentions::of(&maps.panel)));
    let of_group =
        |name| counts(Mentions::among(panel, |person| panel.group_of(person) == Some(name)));
    let groups: Vec<_> = panel.groups().iter().map(of_group).collect();
    let mut rows: Vec<_> = rows.into_iter().enumerate().collect();
    rows.sort_by_key(|&(at, _)| std::cmp::Reverse(everyone[at]));
    let rows = rows.into_iter().map(|(at, leading)| {
        let counts = cells![everyone[at], everyone[at] as f64 / panel.people().len() as f64];
        [leading, counts, groups.iter().map(|counts| counts[at].into()).collect()].concat()
    });
    let headings = headings.iter().copied().chain(["maps", "share"]).map(String::from);
    ResultTable::from_rows(
        headings.chain(panel.groups().iter().map(|name| format!("{name} maps"))),
        rows,
    )
}

fn concepts(maps: &CombinedMaps) -> ResultTable {
    let rows = maps.map.labels().iter().map(|label| cells![label]).collect();
    by_mentions(maps, &["concept"], rows, |mentions| mentions.concepts)
}

fn edges(maps: &CombinedMaps) -> ResultTable {
    let (labels, votes) = (maps.map.labels(), fcm_analysis::agreement::votes(&maps.panel));
    let rows = maps.panel.edges().iter().zip(votes).map(|(edge, votes)| {
        let weight = Weights::centre(&maps.map.lags()[edge.lag].get(edge.from, edge.to));
        cells![
            &labels[edge.from],
            &labels[edge.to],
            weight,
            votes.positive,
            votes.negative,
            votes.range[0],
            votes.range[1]
        ]
    });
    let headings = ["from", "to", "weight", "positive", "negative", "least", "most"];
    by_mentions(maps, &headings, rows.collect(), |mentions| mentions.edges)
}

fn accumulation(maps: &CombinedMaps) -> ResultTable {
    let [concepts, edges] = Accumulation::of_panel(&maps.panel).map(|found| found.curve);
    let rows = (1_usize..)
        .zip(concepts)
        .zip(edges)
        .map(|((count, concepts), edges)| cells![count, concepts, edges]);
    ResultTable::from_rows(["maps", "concepts", "edges"], rows)
}

fn consonance(maps: &CombinedMaps) -> Result<ResultTable> {
    let (labels, all) = (maps.map.labels(), StrongestWalks::all(&maps.map)?);
    let pairs = labels
        .iter()
        .zip(&all)
        .flat_map(|(from, row)| labels.iter().zip(row).map(move |(to, walks)| (from, to, walks)));
    let mut pairs: Vec<_> = pairs.filter(|(_, _, walks)| walks.exists()).collect();
    pairs.sort_by(|a, b| a.2.consonance().total_cmp(&b.2.consonance()));
    let rows = pairs.into_iter().map(|(from, to, walks)| {
        cells![from, to, walks.positive, walks.negative, walks.influence(), walks.consonance()]
    });
    Ok(ResultTable::from_rows(
        ["from", "to", "positive", "negative", "influence", "consonance"],
        rows,
    ))
}

fn influence(maps: &CombinedMaps) -> Result<ResultTable> {
    let (size, all) = (maps.map.size(), StrongestWalks::all(&maps.map)?);
    let rows = maps.map.labels().iter().enumerate().map(|(at, label)| {
        let mean = |measure: fn(StrongestWalks) -> f64| {
            let (given, received) = (all[at].iter(), all.iter().map(|row| &row[at]));
            [
                given.fold(0.0, |sum, &walks| sum + measure(walks)),
                received.fold(0.0, |sum, &walks| sum + measure(walks)),
            ]
            .map(|sum| Cell::from(sum / size as f64))
        };
        [label.into()]
            .into_iter()
            .chain(mean(StrongestWalks::influence))
            .chain(mean(StrongestWalks::consonance))
    });
    let headings = [
        "concept",
        "influence_as_cause",
        "influence_as_effect",
        "consonance_as_cause",
        "consonance_as_effect",
    ];
    Ok(ResultTable::from_rows(headings, rows))
}

/// As a table of synonyms takes it.
fn clusters(maps: &CombinedMaps, distance: f64) -> Result<ResultTable> {
    let (labels, clusters) =
        (maps.map.labels(), reduction::clusters(&maps.map, distance).about("distance")?);
    let rows = clusters.iter().flat_map(|members| {
        let name = match members[..] {
            [one, other] => format!("{} and {}", labels[one], labels[other]),
            _ => format!("{} and {} more", labels[members[0]], members.len() - 1),
        };
        members.iter().map(move |&at| cells![&labels[at], &name])
    });
    Ok(ResultTable::from_rows(["concept", "group"], rows))
}
