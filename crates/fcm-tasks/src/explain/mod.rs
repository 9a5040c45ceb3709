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

mod effects;
mod effects_shown;
mod rows;

pub use effects::{Effects, FeatureCurve, FeatureValues, PairSurface, Points};
use fcm_efs::inference::RuleFormat;
use fcm_io::MapFile;
use fcm_ml::InnerMap;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, EffectChart, ResultTable, Style, cells};
pub use rows::{BackgroundKind, Contributions, ExplainRequest, RowChoice, RowContributions};
use serde::{Serialize, Serializer};

use crate::rules::RuleListing;
use crate::{About, Context, ErrorKind, Model, ModelSummary, NoteKind, Result};

const MOST_EDGES: usize = 10;
/// People are shown the effects on so many classes or targets.
const MOST_OUTPUTS: usize = 4;

/// What a model relies on, and what it holds.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// Each column's relevance.
    #[serde(flatten)]
    pub summary: ModelSummary,
    /// Its rules, if it has any. They serialise as sentences.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "sentences")]
    pub rules: Option<RuleListing>,
    /// If it is a sum of rules, what moves each score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effects>,
    /// Its map, if it has one.
    #[serde(skip)]
    pub inner_map: Option<InnerMap>,
}

impl Model {
    /// Its columns' relevance, and its effects, its map or its rules.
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
            effects: model
                .rule_sum()
                .map(|sum| Effects::of(sum, &self.pipeline))
                .unwrap_or_default(),
            inner_map: model.inner_map(&names)?,
            summary,
        })
    }

    /// Whether [`rule_file`](Self::rule_file) has anything to give.
    pub fn has_rules(&self) -> bool {
        let model = self.pipeline.model();
        model.rule_sum().is_some() || model.rules(&self.pipeline.names()).is_some()
    }

    /// Its rules as a text file that predicts as it does, or `None` if it has no rules.
    ///
    /// # Errors
    /// If a rule file cannot say what the model does.
    pub fn rule_file(
        &self,
        format: RuleFormat,
        context: &mut Context<'_>,
    ) -> Result<Option<String>> {
        let (model, names) = (self.pipeline.model(), self.pipeline.names());
        if let Some(sum) = model.rule_sum() {
            let schema = self.pipeline.schema();
            let mut inputs = schema.fields.iter().take(self.pipeline.columns().len());
            if let Some(field) = inputs.find(|field| !field.missing.also.is_empty()) {
                context.note(NoteKind::CodesNotExported(field.name.clone()));
            }
            let target = self.pipeline.classes().and(names.targets.first()).map(String::as_str);
            let base = sum.rule_base(&self.pipeline.features()).named(&[], names.outputs(), target);
            return crate::rules::export(&base, format, context).map(Some);
        }
        let Some(rules) = model.rules(&names) else { return Ok(None) };
        let text = RuleListing::new(Some(self.name()), rules.base, rules.is_exact)
            .export(format, context)?;
        if let Some(derived) =
            self.pipeline.features().into_iter().find(|feature| feature.name != feature.column)
        {
            context.note(NoteKind::DerivedInput(derived.name));
        }
        Ok(Some(text))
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

    /// For people: the most relevant columns, and the effects or the inner map's strongest edges.
    pub fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut edges) = (self.summary.blocks(), self.edges());
        blocks.extend(self.effects.iter().take(MOST_OUTPUTS).flat_map(Effects::blocks));
        if let rest @ 1.. = self.effects.len().saturating_sub(MOST_OUTPUTS) {
            blocks.push(Block::Heading(format!(
                "The JSON has the same for {}.",
                counted(rest, "more score")
            )));
        }
        if edges.rows() > 0 {
            let heading =
                format!("The strongest of the inner map's {}:", counted(edges.rows(), "edge"));
            edges.columns.iter_mut().for_each(|column| column.cells.truncate(MOST_EDGES));
            blocks.extend([Block::Heading(heading), Block::Table(edges)]);
        }
        blocks
    }

    /// As an SVG document: the first scores' curves and surfaces or, without those, the relevance. `source` names
    /// the model in the title.
    pub fn figure(&self, source: &str) -> String {
        let charts: Vec<_> =
            self.effects.iter().take(MOST_OUTPUTS).map(|effects| effects.chart(source)).collect();
        if charts.is_empty() {
            self.summary.chart(source).to_svg()
        } else {
            EffectChart::stacked(&charts)
        }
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
