//! Groups series that move alike.

use fcm_data::observer::part;
use fcm_data::params;
use fcm_ml::whole_series::{SeriesClustering, SeriesClusters, WholeSeries, adjusted_rand_index};
use fcm_plot::numbers::{counted, fixed};
use fcm_plot::{
    Block, Caption, Panel, ResultColumn, ResultTable, Style, Vertical, XyChart, XySeries, cells,
};
use serde::{Deserialize, Serialize};

use super::SeriesColumns;
use super::reading::{SeriesTable, key_columns};
use crate::present::title;
use crate::{About, Context, Misuse, NoteKind, Result, TableSource};

/// Series of one kind get a mean silhouette of about half this. Among so many weights, the usual 0.25 would
/// also call true clusters weak.
const WEAK: f64 = 0.1;
const MOST_PANELS: usize = 9;

/// Which series to cluster, and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClusterRequest {
    /// A column of known classes. The clusters are compared with them, and never see them.
    pub target: Option<String>,
    /// The method's settings.
    pub clustering: SeriesClustering,
    /// What the other columns are.
    pub columns: SeriesColumns,
}

/// Which series belong together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClusterResult {
    /// The columns that name the series.
    pub key_columns: Vec<String>,
    /// The variables.
    pub columns: Vec<String>,
    /// In the order of their first rows.
    pub series: Vec<ClusteredSeries>,
    /// The largest first.
    pub clusters: Vec<Cluster>,
    /// The mean of the series' silhouettes.
    pub silhouette: f64,
    /// With any known classes.
    pub agreement: Option<Agreement>,
}

/// One series. If it is too short, it has no cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClusteredSeries {
    /// Its cells in the columns that name the series.
    pub key: Vec<String>,
    /// Counted from 1.
    pub cluster: Option<usize>,
    /// From -1 to 1: how much nearer it is to the rest of its cluster than to the next one.
    pub silhouette: Option<f64>,
}

/// One group of series.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cluster {
    /// How many it has.
    pub size: usize,
    /// The mean of their silhouettes.
    pub silhouette: f64,
    /// The key of the one whose maps are nearest to their mean.
    pub typical: Vec<String>,
    #[serde(skip)]
    typical_rows: WholeSeries,
}

/// Adjusted Rand indices against known classes: 1 for the same grouping, and about 0 by chance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// The column of classes.
    pub target: String,
    /// Of the clusters.
    pub by_maps: f64,
    /// Of the baseline, which clusters alike by the Euclidean distance of the values.
    pub by_values: f64,
}

impl ClusterRequest {
    /// Clusters every series by its maps.
    ///
    /// # Errors
    /// A [`Misuse`] for a setting out of range. Otherwise if the series or their order are in doubt, or there are
    /// fewer than three.
    pub fn run<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<ClusterResult> {
        self.cluster(data.into(), context)
    }

    fn cluster(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<ClusterResult> {
        params::check(&self.clustering)
            .map_err(|error| Misuse::BadParam { model: "clustering".into(), error })?;
        let mut table = self.columns.read(data, self.target.as_ref(), None, context)?;
        let unplaced = |key| ClusteredSeries { key, cluster: None, silhouette: None };
        let mut series: Vec<_> = table.keys().into_iter().map(unplaced).collect();
        let places = table.drop_short(context)?;
        let found = self.clustering.by_maps(&table.series, &mut part(context.watch(), 0.0..0.8));
        let found = found.about("data")?;
        for (at, place) in places.into_iter().enumerate() {
            series[place].cluster = Some(found.of_series[at] + 1);
            series[place].silhouette = Some(found.silhouettes[at]);
        }
        if self.clustering.clusters.is_some_and(|most| found.typical.len() < most) {
            context.notes_about("clusters", [NoteKind::FewerClusters(found.typical.len())]);
        }
        let agreement = self.target.as_ref().map(|_| self.agreement(&table, &found, context));
        Ok(ClusterResult {
            agreement: agreement.transpose()?,
            columns: table.variable_names(),
            series,
            clusters: clusters(&table, &found),
            silhouette: found.silhouettes.iter().sum::<f64>() / found.silhouettes.len() as f64,
            key_columns: table.key_columns,
        })
    }

    /// On the series that have a class.
    fn agreement(
        &self,
        table: &SeriesTable,
        found: &SeriesClusters,
        context: &mut Context<'_>,
    ) -> Result<Agreement> {
        let (labels, _) = table.classes()?;
        if labels.is_empty() {
            return Err(fcm_data::Error::Empty("series with a class")).about("data");
        }
        let index = |clusters: &SeriesClusters| {
            let all = table.collection.members.iter().zip(&clusters.of_series);
            let known =
                all.filter(|(member, _)| member.class.is_some()).map(|(_, &cluster)| cluster);
            adjusted_rand_index(&known.collect::<Vec<_>>(), &labels)
        };
        let baseline =
            self.clustering.by_values(&table.series, &mut part(context.watch(), 0.8..1.0));
        let by_values = index(&baseline.about("data")?);
        Ok(Agreement { target: table.target.clone(), by_maps: index(found), by_values })
    }
}

fn clusters(table: &SeriesTable, found: &SeriesClusters) -> Vec<Cluster> {
    let cluster = |(number, &typical): (usize, &usize)| {
        let all = found.of_series.iter().zip(&found.silhouettes);
        let own: Vec<_> = all.filter(|(of, _)| **of == number).map(|(_, &value)| value).collect();
        Cluster {
            size: own.len(),
            silhouette: own.iter().sum::<f64>() / own.len() as f64,
            typical: table.collection.members[typical].key.clone(),
            typical_rows: table.series[typical].clone(),
        }
    };
    found.typical.iter().enumerate().map(cluster).collect()
}

impl ClusterResult {
    /// A row for each series, with its name, its `cluster` and its `silhouette`.
    pub fn table(&self) -> ResultTable {
        let all = || self.series.iter();
        let mut columns = key_columns(&self.key_columns, all().map(|series| &series.key));
        columns.push(ResultColumn::new("cluster", all().map(|series| series.cluster)));
        columns.push(ResultColumn::new("silhouette", all().map(|series| series.silhouette)));
        ResultTable::new(columns)
    }

    /// For people: the clusters, and how far to trust them. `source` names the table.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let count: usize = self.clusters.iter().map(|cluster| cluster.size).sum();
        let variables = counted(self.columns.len(), "variable");
        let clusters = counted(self.clusters.len(), "cluster");
        let rows = (1_usize..).zip(&self.clusters).map(|(number, cluster)| {
            cells![number, cluster.size, cluster.silhouette, cluster.typical.join(" ")]
        });
        let table = ResultTable::from_rows(["Cluster", "Series", "Silhouette", "Typical"], rows);
        let verdict = match self.silhouette < WEAK {
            true => {
                ", which is weak: they overlap, and series that are all of a kind get such clusters too"
            }
            false => "",
        };
        let mut blocks = vec![
            Block::Text(format!("{source}: {count} series of {variables}, in {clusters}")),
            Block::Table(table.styled([Style::Plain, Style::Plain, Style::Fixed(2), Style::Label])),
            Block::Heading(format!("Mean silhouette {}{verdict}", fixed(self.silhouette, 2, ""))),
        ];
        blocks.extend(self.agreement.iter().map(|Agreement { target, by_maps, by_values }| {
            let [ours, baseline] = [by_maps, by_values].map(|&index| fixed(index, 2, ""));
            Block::Text(format!(
                "Adjusted Rand index against {target}: {ours}; clusters of the raw values have {baseline}, and chance 0"
            ))
        }));
        blocks
    }

    /// Each cluster's typical series, with a panel for each variable. `source` names the table.
    pub fn chart(&self, source: &str) -> XyChart {
        let panel = |(at, name): (usize, &String)| {
            let line =
                |cluster: &Cluster| XySeries::steps(cluster.typical_rows.rows().map(|row| row[at]));
            Panel::new(name, "", self.clusters.iter().map(line).collect())
        };
        let label = |(number, cluster): (usize, &Cluster)| {
            format!("Cluster {number}: {}", cluster.typical.join(" "))
        };
        let mut notes =
            vec!["Each line is the series that is most typical of its cluster.".to_owned()];
        if self.columns.len() > MOST_PANELS {
            notes.push(format!(
                "The first {MOST_PANELS} of {} variables are drawn.",
                self.columns.len()
            ));
        }
        XyChart {
            caption: Caption { title: title("Clusters", source), notes },
            x_label: "Step".into(),
            vertical: Vertical::Own,
            abreast: self.columns.len().div_ceil(3).min(3),
            labels: (1..).zip(&self.clusters).map(label).collect(),
            panels: self.columns.iter().enumerate().take(MOST_PANELS).map(panel).collect(),
        }
    }
}
