//! Why a fitted [`Model`] decides as it does: as a whole, and row by row.
//!
//! ```
//! use fcm_data::{Frame, Values};
//! use fcm_tasks::{Context, Model, explain::ExplainRequest};
//!
//! let x: Vec<_> = (0..40).map(|row| f64::from(row * row).sin()).collect();
//! let y = x.iter().map(|x| 3.0 * x).collect();
//! let frame = Frame::new([("x", Values::Numbers(x)), ("y", Values::Numbers(y))])?;
//! let model = Model::fit(&frame, "y")?;
//! assert_eq!(model.explain()?.summary.relevance, [1.0]);
//!
//! let row = &ExplainRequest::default().run(&model, &frame, &mut Context::default())?.rows[1];
//! assert!((row.base + row.contributions[0] - row.score).abs() < 1e-9);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod rows;

use fcm_io::MapFile;
use fcm_ml::InnerMap;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, ResultTable, Style, cells};
pub use rows::{Contributions, ExplainRequest, RowChoice, RowContributions};
use serde::{Serialize, Serializer};

use crate::rules::RuleListing;
use crate::{About, Context, ErrorKind, Model, ModelSummary, NoteKind, Result};

const MOST_EDGES: usize = 10;

/// What a model relies on, and what it holds.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// Each column's relevance.
    #[serde(flatten)]
    pub summary: ModelSummary,
    /// Its rules, if it has any. They serialise as sentences.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "sentences")]
    pub rules: Option<RuleListing>,
    /// Its map, if it has one.
    #[serde(skip)]
    pub inner_map: Option<InnerMap>,
    /// A feature that is made from the columns, and is none itself.
    #[serde(skip)]
    derived_feature: Option<String>,
}

impl Model {
    /// Its columns' relevance, and its map or its rules.
    ///
    /// # Errors
    /// If its map is damaged.
    pub fn explain(&self) -> Result<Explanation> {
        let (model, names, summary) =
            (self.pipeline.model(), self.pipeline.names(), self.summary());
        Ok(Explanation {
            rules: model
                .rules(&names)
                .map(|rules| RuleListing::new(Some(self.name()), rules.base, rules.is_exact)),
            inner_map: model.inner_map(&names)?,
            derived_feature: names
                .features
                .into_iter()
                .find(|name| !summary.columns.contains(name)),
            summary,
        })
    }
}

impl Explanation {
    /// The inner map, with the settings under which it takes the model's steps.
    ///
    /// # Errors
    /// [`ErrorKind::NoInnerMap`].
    pub fn map_file(&self) -> Result<MapFile> {
        let missing = || ErrorKind::NoInnerMap(self.summary.model.clone());
        let inner = self.inner_map.as_ref().ok_or_else(missing).about("saved")?;
        Ok(MapFile { settings: inner.settings.spec(), ..MapFile::new(inner.map.clone()) })
    }

    /// The rules as a text file that predicts as the model does, or `None` if it has no rules.
    ///
    /// # Errors
    /// If a rule file cannot say what the model does.
    pub fn rule_file(&self, context: &mut Context<'_>) -> Result<Option<String>> {
        let Some(rules) = &self.rules else { return Ok(None) };
        let text = rules.export()?;
        if let Some(name) = &self.derived_feature {
            context.note(NoteKind::DerivedInput(name.clone()));
        }
        Ok(Some(text))
    }

    /// For people: the most relevant columns, and the inner map's strongest edges.
    pub fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut edges) = (self.summary.blocks(), self.edges());
        if edges.rows() > 0 {
            let heading =
                format!("The strongest of the inner map's {}:", counted(edges.rows(), "edge"));
            edges.columns.iter_mut().for_each(|column| column.cells.truncate(MOST_EDGES));
            blocks.extend([Block::Heading(heading), Block::Table(edges)]);
        }
        blocks
    }

    /// The inner map's edges between different concepts, the strongest first.
    pub fn edges(&self) -> ResultTable {
        let rows = self.inner_map.iter().flat_map(|InnerMap { map, .. }| {
            let (weights, labels) = (&map.lags()[0].parts()[0], map.labels());
            let mut edges: Vec<_> = weights.edges().filter(|(from, to, _)| from != to).collect();
            edges.sort_by(|(.., a), (.., b)| b.abs().total_cmp(&a.abs()));
            edges
                .into_iter()
                .map(move |(from, to, weight)| cells![&labels[from], &labels[to], weight])
        });
        ResultTable::from_rows(["From", "To", "Weight"], rows).styled([
            Style::Label,
            Style::Label,
            Style::Signed(3),
        ])
    }
}

fn sentences<S: Serializer>(listing: &Option<RuleListing>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(listing.iter().flat_map(|listing| &listing.rules))
}
