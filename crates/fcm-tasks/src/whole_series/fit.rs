//! Fits a classifier of whole series.

use fcm_data::params::Params;
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultTable, cells};
use serde::{Deserialize, Serialize};

use super::model::Layout;
use super::reading::SeriesTable;
use super::{SeriesColumns, WholeSeriesModel};
use crate::fit::TrainingTable;
use crate::present::title;
use crate::registry::{AnySeriesEstimator, Kind};
use crate::{About, Context, NoteKind, Registry, Result, TableSource};

/// The classifier of whole series that is fitted unless another is named.
pub const DEFAULT_SERIES_MODEL: &str = "map-weights";

/// Which class of each series to predict, and by which model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesFitRequest {
    /// The column of classes. One row of each series is enough to give its class.
    pub target: String,
    /// The model's name in the registry, if it is not [`DEFAULT_SERIES_MODEL`].
    pub model: Option<String>,
    /// Its settings that differ from the defaults.
    pub params: Params,
    /// Seeds the model, and shuffles the folds.
    pub seed: Option<u64>,
    /// The column that names subjects, whose series are held out together.
    pub group: Option<String>,
    /// What the other columns are.
    pub columns: SeriesColumns,
}

/// A classifier of whole series, and what it was fitted to.
#[derive(Debug, Serialize)]
pub struct FittedSeries {
    /// The model.
    #[serde(skip)]
    pub model: WholeSeriesModel,
    /// Its name in the registry.
    #[serde(rename = "model")]
    pub name: String,
    /// The variables that it reads.
    pub columns: Vec<String>,
    /// Its classes.
    pub classes: Vec<String>,
    /// How many training series each class has.
    pub counts: Vec<usize>,
    /// The table.
    #[serde(flatten)]
    pub training: TrainingTable,
}

/// The series that a model can learn from.
pub(super) struct Examples {
    pub(super) table: SeriesTable,
    pub(super) labels: Vec<usize>,
    pub(super) layout: Layout,
}

impl SeriesFitRequest {
    /// Fits the model to every series that has a class.
    ///
    /// # Errors
    /// A [`Misuse`](crate::Misuse) for an unknown model or setting. Otherwise if the series or their order are
    /// in doubt, or there are fewer than two classes.
    pub fn run<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<FittedSeries> {
        self.fit(data.into(), context)
    }

    fn fit(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<FittedSeries> {
        let estimator = self.estimator(context.registry())?;
        let examples = self.read(data, context)?;
        let training = examples.summary();
        let Examples { table, labels, layout } = examples;
        let model = estimator.fit(&table.series, &labels, context.watch()).about("data")?;
        if model.state.holds_rows() {
            context.note(NoteKind::HoldsRows(estimator.name().into()));
        }
        let mut counts = vec![0; layout.classes.len()];
        labels.iter().for_each(|&label| counts[label] += 1);
        Ok(FittedSeries {
            name: estimator.name().into(),
            columns: table.variable_names(),
            classes: layout.classes.clone(),
            counts,
            training,
            model: WholeSeriesModel { layout, model },
        })
    }

    pub(super) fn estimator(&self, registry: &Registry) -> Result<AnySeriesEstimator> {
        let name = self.model.as_deref().unwrap_or(DEFAULT_SERIES_MODEL);
        let params = registry.find(Kind::Series, name)?.seeded(&self.params, self.seed);
        registry.series_classifier(name, &params)
    }

    pub(super) fn read(
        &self,
        data: TableSource<'_>,
        context: &mut Context<'_>,
    ) -> Result<Examples> {
        let mut table =
            self.columns.read(data, Some(&self.target), self.group.as_ref(), context)?;
        table.keep_examples(context)?;
        let (labels, classes) = table.classes()?;
        Ok(Examples { layout: Layout::of(&table, classes), table, labels })
    }
}

impl Examples {
    pub(super) fn summary(&self) -> TrainingTable {
        let collection = &self.table.collection;
        TrainingTable {
            has_labels: false,
            roles: collection.schema.roles(),
            rows: self.labels.len(),
            are_series: true,
            inputs: collection.variables.fields.len(),
            targets: vec![self.table.target.clone()],
            classes: Some(self.layout.classes.len()),
        }
    }
}

impl FittedSeries {
    /// A row for each class, with its number of series.
    pub fn table(&self) -> ResultTable {
        let rows =
            self.classes.iter().zip(&self.counts).map(|(class, &count)| cells![class, count]);
        ResultTable::from_rows(["class", "series"], rows)
    }

    /// For people: the variables and the classes.
    pub fn blocks(&self) -> Vec<Block> {
        vec![
            Block::Text(format!("Variables: {}", self.columns.join(", "))),
            Block::Table(self.table().headed(["Class", "Series"])),
        ]
    }

    /// A bar for each class. `source` names the table in the title.
    pub fn chart(&self, source: &str) -> BarChart {
        let bars = self.counts.iter().map(|&count| Bar::Value(count as f64)).collect();
        BarChart {
            caption: Caption { title: title("Training series", source), notes: Vec::new() },
            labels: self.classes.clone(),
            panels: vec![Panel::new(self.model.target(), "series", bars)],
        }
    }
}
