//! How groups of people differ.

use fcm_analysis::Disclosure;
use fcm_analysis::groups::{Contrast, Group, GroupComparison, GroupTest, PeopleMap};
use fcm_analysis::report::{Drawing, GroupReport};
use fcm_analysis::structure::Structure;
use fcm_plot::{Block, Cell, Network, ResultTable, cells};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use crate::figure::Figure;
use crate::panel::{CombinedMaps, Scenarios, Study};
use crate::scenario::ScenarioTable;
use crate::{About, Context, Misuse, Result};

const MEASURES: [&str; 3] = ["concepts", "edges", "density"];

/// What to compare beside the maps. The groups are those of [`Grouping`](crate::panel::Grouping).
///
/// ```
/// use fcm_tasks::panel::{Membership, PanelRequest};
/// use fcm_tasks::{Context, compare::CompareRequest};
///
/// let (mut request, mut files) = (PanelRequest::default(), Vec::new());
/// for (name, group, weight) in [("Ann", "Fishers", -0.25), ("Bo", "Rangers", -0.75)] {
///     let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, weight], [0.0, 0.0]])?;
///     files.push((name.into(), fcm_io::MapFile::new(map)));
///     request.grouping.people.push(Membership { name: name.into(), group: Some(group.into()) });
/// }
/// let maps = request.run(files, &mut Context::default())?;
/// let found = CompareRequest::default().run(&maps, None, &mut Context::default())?;
/// assert_eq!((&found.groups.edges[0].values[..], found.groups.p), (&[-0.25, -0.75][..], None));
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompareRequest {
    /// Those whose results are compared. There may be none.
    pub scenarios: Scenarios,
    /// How often people are shuffled among the groups. 9,999 by default.
    pub permutations: Option<usize>,
    /// What the tables and the chart show.
    pub figure: Figure,
}

/// What a comparison's chart shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroupChart {
    /// The edges that differ most.
    #[default]
    Edges,
    /// The scenarios' changes that differ most.
    Results,
    /// Each group's map.
    Maps,
    /// The people, by similarity.
    People,
}

/// The groups side by side.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What was run.
    pub study: Study,
    /// The groups, their differences and the tests.
    pub groups: GroupComparison,
    /// The indices of each group's map.
    pub structures: Vec<Structure>,
    /// The people in a plane.
    pub people: PeopleMap,
    /// How often they were shuffled.
    pub permutations: usize,
    figure: Figure,
    drawing: Drawing,
}

impl CompareRequest {
    /// Compares the groups.
    ///
    /// # Errors
    /// For fewer than two groups, an unknown concept, a faulty scenario, or too many permutations.
    pub fn run(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<Comparison> {
        if maps.panel.groups().is_empty() {
            return Err(Misuse::NoPeopleGroups.into());
        }
        let study = Study::new(maps, &self.scenarios, table, context)?;
        let drawing = self.figure.drawing(&study.map, &maps.details(), &[])?;
        let permutations = self.permutations.unwrap_or(GroupTest::default().permutations);
        let test = GroupTest { permutations, pooling: maps.pooling };
        let groups =
            test.run_watched(&study.panel, &study.resolved, &study.scenarios, context.watch())?;
        let structures = groups.groups.iter().map(Group::structure).collect::<Result<_, _>>()?;
        let (people, figure) = (PeopleMap::of(&study.panel)?, self.figure.clone());
        Ok(Comparison { study, groups, structures, people, permutations, figure, drawing })
    }
}

impl Comparison {
    fn report(&self) -> GroupReport<'_> {
        let (Study { panel, scenarios, .. }, chosen) = (&self.study, &self.drawing.chosen);
        GroupReport {
            comparison: &self.groups,
            panel,
            scenarios,
            disclosure: Disclosure::Named,
            absent: self.study.summary.pooling.absent,
            chosen,
        }
    }

    /// Words and tables for people.
    pub fn blocks(&self) -> Vec<Block> {
        let report = self.report();
        let finding = vec![Block::Finding(report.finding())];
        [
            finding,
            report.structure(&self.structures),
            report.edges(),
            report.concepts(),
            report.results(),
        ]
        .concat()
    }

    /// A row for each quantity, and a column for each group.
    pub fn table(&self) -> ResultTable {
        let GroupComparison { groups, p, edges, named, centrality, structure, results, .. } =
            &self.groups;
        let (labels, none) = (self.study.map.labels(), "");
        let row = |leading: Vec<Cell>, Contrast { values, p }: &Contrast| -> Vec<_> {
            leading
                .into_iter()
                .chain(values.iter().map(Cell::from))
                .chain([Cell::from(*p)])
                .collect()
        };
        let sizes = Contrast {
            values: groups.iter().map(|group| group.members.len() as f64).collect(),
            p: *p,
        };
        let mut rows = vec![row(cells!["people", none, none, none], &sizes)];
        rows.extend(
            MEASURES
                .iter()
                .zip(structure)
                .map(|(&kind, found)| row(cells![kind, none, none, none], found)),
        );
        for (edge, found) in self.study.panel.edges().iter().zip(edges) {
            rows.push(row(cells!["edge", none, &labels[edge.from], &labels[edge.to]], found));
        }
        for (kind, all) in [("named", named), ("centrality", centrality)] {
            rows.extend(
                labels
                    .iter()
                    .zip(all)
                    .map(|(concept, found)| row(cells![kind, none, none, concept], found)),
            );
        }
        for (scenario, all) in self.study.scenarios.iter().zip(results) {
            let leading = |concept| cells!["change", &scenario.name, none, concept];
            rows.extend(
                labels.iter().zip(all).map(|(concept, found)| row(leading(concept), found)),
            );
        }
        let names = groups.iter().map(|group| group.name.as_str());
        ResultTable::from_rows(
            ["kind", "scenario", "from", "concept"].into_iter().chain(names).chain(["p"]),
            rows,
        )
    }

    /// One chart, as SVG. `source` names the maps.
    ///
    /// # Errors
    /// [`Misuse::NoScenario`] for the results of none.
    pub fn chart(&self, chart: GroupChart, source: &str) -> Result<String> {
        let (report, title) = (self.report(), |what| self.figure.title(what, source));
        Ok(match chart {
            GroupChart::Edges => report.edge_chart(title("Edges by group")),
            GroupChart::Results if self.study.scenarios.is_empty() => {
                return Err(Misuse::NoScenario).about("chart");
            }
            GroupChart::Results => report.result_chart(title("Results by group")),
            GroupChart::People => {
                report.people_chart(&self.people, title("People by similarity")).to_svg()
            }
            GroupChart::Maps => {
                let maps = self.drawing.group_networks(&self.groups.groups, &self.study.panel)?;
                Network::stacked(&title("Each group's map"), &maps)
            }
        })
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Record<'a> {
            #[serde(flatten)]
            study: &'a Study,
            #[serde(flatten)]
            found: Value,
        }
        let GroupComparison { groups, p, explained, edges, named, centrality, structure, results } =
            &self.groups;
        let (Study { panel, scenarios, .. }, labels) = (&self.study, self.study.map.labels());
        let by_concept = |all: &[Contrast]| -> Vec<_> {
            let record = |(concept, found): (_, &Contrast)| json!({"concept": concept, "means": found.values, "p": found.p});
            labels.iter().zip(all).map(record).collect()
        };
        let edges = panel.edges().iter().zip(edges).map(|(edge, Contrast { values, p })| {
            json!({"from": labels[edge.from], "to": labels[edge.to], "means": values, "p": p})
        });
        let structure = MEASURES.iter().zip(structure).map(|(measure, Contrast { values, p })| {
            json!({"measure": measure, "means": values, "p": p})
        });
        let group_maps = self.structures.iter().map(|Structure { concepts, edges, density, hierarchy, complexity, .. }| {
            json!({"concepts": concepts.len(), "edges": edges, "density": density, "hierarchy": hierarchy, "complexity": complexity})
        });
        let runs = scenarios
            .iter()
            .zip(results)
            .map(|(scenario, all)| json!({"name": scenario.name, "changes": by_concept(all)}));
        let people = panel.people().iter().zip(&self.people.points).map(|(person, point)| {
            json!({"map": person.name(), "group": panel.group_of(person), "point": point})
        });
        let found = json!({
            "groups": panel.groups(),
            "sizes": groups.iter().map(|group| group.members.len()).collect::<Vec<_>>(),
            "p": p,
            "explained": explained,
            "permutations": self.permutations,
            "edges": Value::from_iter(edges),
            "named": by_concept(named),
            "centrality": by_concept(centrality),
            "structure": Value::from_iter(structure),
            "group_maps": Value::from_iter(group_maps),
            "runs": Value::from_iter(runs),
            "people": Value::from_iter(people),
        });
        Record { study: &self.study, found }.serialize(out)
    }
}
