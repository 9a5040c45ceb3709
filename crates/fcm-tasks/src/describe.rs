//! A map's structure and loops, and how several maps differ.

use fcm_analysis::agreement::Agreement;
use fcm_analysis::structure::{ConceptIndices, Structure};
use fcm_analysis::walks::{self, Loops, Walk};
use fcm_analysis::{Disclosure, report};
use fcm_io::MapFile;
use fcm_plot::{Block, Cell, ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::curves::CurvedEdges;
use crate::figure::Figure;
use crate::panel::{CombinedMaps, PanelRequest, PanelSummary};
use crate::{About, Context, Result};

const MOST_CONCEPTS: usize = 100;
const MOST_PATHS: usize = 10;

/// What to describe beside the structure and the loops.
///
/// ```
/// # use fcm_tasks::{Context, panel::PanelRequest};
/// # let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// # let files = vec![("Ann".into(), fcm_io::MapFile::new(map))];
/// # let maps = PanelRequest::default().run(files, &mut Context::default())?;
/// let found = fcm_tasks::describe::DescribeRequest::default().run(&maps, &mut Context::default())?;
/// assert_eq!(found.structure.edges, 1);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DescribeRequest {
    /// With `to`, lists the strongest paths from this concept.
    pub from: Option<String>,
    /// The concept where those paths end.
    pub to: Option<String>,
}

/// What there is to say of maps without running them.
#[derive(Clone, Debug, Serialize)]
pub struct Description<'a> {
    /// The maps.
    #[serde(flatten)]
    pub summary: PanelSummary,
    /// The combined map's indices.
    pub structure: Structure,
    /// Its feedback loops.
    pub loops: Loops,
    /// If they were asked for.
    pub paths: Option<Vec<Walk>>,
    /// If there are several maps.
    pub agreement: Option<Agreement>,
    #[serde(skip)]
    combined: &'a CombinedMaps,
    #[serde(skip)]
    ends: Vec<usize>,
    #[serde(skip)]
    edge_counts: String,
}

impl DescribeRequest {
    /// What takes the place of [`run`](Self::run) for a lone map whose edges bend, if nothing more is asked.
    ///
    /// # Errors
    /// For settings under which curves cannot run.
    pub fn curves(
        &self,
        panel: &PanelRequest,
        files: &[(String, MapFile)],
    ) -> Result<Option<CurvedEdges>> {
        match files {
            [(_, file)] if *self == Self::default() && *panel == PanelRequest::default() => {
                CurvedEdges::of_file(file).about("maps")
            }
            _ => Ok(None),
        }
    }

    /// Describes the maps.
    ///
    /// # Errors
    /// For an unknown concept, or a path from a concept to itself.
    pub fn run<'a>(&self, maps: &'a CombinedMaps, _: &mut Context<'_>) -> Result<Description<'a>> {
        let (map, mut ends, mut paths) = (&maps.map, Vec::new(), None);
        if let (Some(from), Some(to)) = (&self.from, &self.to) {
            let (from, to) = (map.find(from).about("from")?, map.find(to).about("to")?);
            (ends, paths) =
                (vec![from, to], Some(walks::strongest_paths(map, from, to, MOST_PATHS)?));
        }
        let (summary, structure, loops) = (maps.summary(), Structure::of(map)?, walks::loops(map)?);
        let agreement = (maps.files.len() > 1).then(|| Agreement::of(&maps.panel));
        let edge_counts = report::edge_counts(map, &maps.panel, maps.pooling)?;
        Ok(Description {
            summary,
            structure,
            loops,
            paths,
            agreement,
            combined: maps,
            ends,
            edge_counts,
        })
    }
}

impl Description<'_> {
    /// A row for each concept.
    pub fn table(&self) -> ResultTable {
        let rows = self.summary.concepts.iter().zip(&self.structure.concepts);
        ResultTable::from_rows(
            INDEX_HEADINGS,
            rows.map(|(name, indices)| index_cells(name, indices)),
        )
    }

    /// Words and tables for people.
    pub fn blocks(&self) -> Vec<Block> {
        let CombinedMaps { map, panel, .. } = self.combined;
        let mut blocks = report::structure(map, &self.structure, MOST_CONCEPTS);
        blocks.extend(report::loops(map, &self.loops));
        blocks.extend(self.paths.iter().map(|paths| report::paths(map, paths)));
        if let Some(found) = &self.agreement {
            blocks.push(Block::Text(self.edge_counts.clone()));
            blocks.extend(report::agreement(map, panel, found, Disclosure::Named));
            blocks.push(Block::Text(report::accumulation_in_words(panel)));
        }
        blocks
    }

    /// The map as SVG, with the paths' ends marked. `source` names it.
    ///
    /// # Errors
    /// As for [`CombinedMaps::chart`].
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        self.combined.chart(&self.ends, figure, source)
    }
}

pub(crate) const INDEX_HEADINGS: [&str; 7] =
    ["concept", "role", "in_degree", "out_degree", "centrality", "betweenness", "closeness"];

pub(crate) fn index_cells(concept: &str, indices: &ConceptIndices) -> Vec<Cell> {
    let ConceptIndices { role, in_degree, out_degree, centrality, betweenness, closeness } =
        indices;
    cells![concept, role.name(), in_degree, out_degree, centrality, betweenness, closeness]
}
