//! How groups of people differ.

mod layout;
mod permutation;
mod tester;

use fcm_core::{Map, Matrix, Scenario, Settings};
use fcm_data::observer::{Watch, part, unwatched};
pub use layout::PeopleMap;
use permutation::Variable;
use tester::Tester;

use crate::error::{check_limit, require};
use crate::graph::Graph;
use crate::mentions::Mentions;
use crate::panel::CENTRE;
use crate::pooling::{Pool, thinned};
use crate::structure::Structure;
use crate::{Absent, Panel, Person, Pooling, Result};

/// The most permutations.
pub const MAX_PERMUTATIONS: usize = 1_000_000;

/// How the groups of a panel are compared. The seed is that of the settings.
///
/// The tests shuffle whole people among the groups, and count each once. A group of one is in none.
///
/// ```
/// use fcm_analysis::{Panel, Synonyms, groups::GroupTest};
/// use fcm_core::{Map, Settings};
///
/// let drawn = |weight| Ok(("", Map::from_rows(["Nets", "Fish"], &[[0.0, weight], [0.0, 0.0]])?));
/// let maps = [-0.1, -0.2, -0.1, -0.3, -0.8, -0.9, -0.7, -0.8].map(drawn);
/// let mut panel = Panel::new(maps.into_iter().collect::<fcm_core::Result<Vec<_>>>()?, &Synonyms::default())?;
/// panel.set_groups(&[["Fishers"; 4], ["Rangers"; 4]].concat())?;
/// let found = GroupTest::default().run(&panel, &Settings::default(), &[])?;
/// assert!(found.edges[0].p.unwrap() < 0.05 && (found.edges[0].values[1] + 0.8).abs() < 1e-12);
/// # Ok::<(), fcm_analysis::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupTest {
    /// How often the people are shuffled. 9,999 by default.
    pub permutations: usize,
    /// How each group's maps are combined. Under [`Absent::Skip`] an edge is tested among those who drew it.
    pub pooling: Pooling,
}

/// The groups side by side. Each list of values is in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupComparison {
    /// As the panel has them.
    pub groups: Vec<Group>,
    /// Whether the weights differ at all. `None` without two groups of two people or more.
    pub p: Option<f64>,
    /// The share of the weights' variance that lies between the tested groups.
    pub explained: Option<f64>,
    /// For each of the panel's edges, its weight in each group before any threshold. Under [`Absent::Skip`] it is
    /// NaN where nobody drew it. No `p` is below the overall one.
    pub edges: Vec<Contrast>,
    /// For each concept, the share of each group who have it.
    pub named: Vec<Contrast>,
    /// For each concept, its mean centrality on the members' maps. It shares a correction with `named`.
    pub centrality: Vec<Contrast>,
    /// The members' mean numbers of concepts and of edges, and their mean density.
    pub structure: [Contrast; 3],
    /// For each scenario and concept: the change on each group's map, tested on the people's own maps.
    /// It is NaN if nobody in the group has the concept or any of the scenario's, or a run did not settle.
    pub results: Vec<Vec<Contrast>>,
}

/// One group of people.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// What it is called.
    pub name: String,
    /// By their index in the panel.
    pub members: Vec<usize>,
    /// The panel's concepts that any of them has, sorted.
    pub concepts: Vec<usize>,
    /// Their combined map, over all of the panel's concepts.
    pub map: Map,
}

/// One quantity in each group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contrast {
    /// One for each group.
    pub values: Vec<f64>,
    /// Corrected for the number of quantities of its kind. `None` if it was not tested.
    pub p: Option<f64>,
}

impl Default for GroupTest {
    fn default() -> Self {
        Self { permutations: 9999, pooling: Pooling::default() }
    }
}

impl GroupTest {
    /// Compares the groups, and their results for these scenarios.
    ///
    /// # Errors
    /// For fewer than two groups, no or too many permutations, or a faulty scenario.
    pub fn run(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
    ) -> Result<GroupComparison> {
        self.run_watched(panel, settings, scenarios, unwatched())
    }

    /// As [`run`](Self::run), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn run_watched(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
        watch: Watch<'_>,
    ) -> Result<GroupComparison> {
        require(
            panel.groups().len() > 1,
            "everyone is in one group, so there is nothing to compare",
        )?;
        require(self.permutations > 0, "there must be at least one permutation")?;
        check_limit("permutations", self.permutations, MAX_PERMUTATIONS)?;
        let (groups, mut edges) = self.combine(panel, settings.conventions.weight_threshold)?;
        let tester = Tester::new(panel, &groups, self.permutations, settings.conventions.seed)?;

        let has_gaps = self.pooling.absent == Absent::Skip;
        let variable = |count| Variable { values: Vec::with_capacity(count), has_gaps };
        let mut weights: Vec<_> = Mentions::of(panel).edges.into_iter().map(variable).collect();
        for (at, person) in panel.people().iter().enumerate() {
            person
                .edges
                .iter()
                .for_each(|&(edge, parts)| weights[edge].values.push((at, parts[CENTRE])));
        }
        let overall = tester.test(weights, edges.iter_mut(), &mut part(watch, 0.0..0.8))?;
        let (p, explained) = overall.map(|tests| (tests.overall, tests.explained)).unzip();
        edges
            .iter_mut()
            .for_each(|edge| edge.p = edge.p.zip(p).map(|(own, overall)| own.max(overall)));

        let mut named =
            tester.test_means(panel, &groups, |person| concept_measures(panel, person))?;
        let centrality = named.split_off(panel.concepts().len());
        let mut sizes = tester.test_means(panel, &groups, size_measures)?.into_iter();
        let structure = std::array::from_fn(|_| sizes.next().unwrap_or_default());
        let results =
            tester.test_results(panel, &groups, settings, scenarios, &mut part(watch, 0.8..1.0))?;
        Ok(GroupComparison { groups, p, explained, edges, named, centrality, structure, results })
    }

    /// Each group with its map, which lacks the edges up to the `threshold`.
    ///
    /// # Errors
    /// As for [`Panel::aggregate`].
    pub fn groups(&self, panel: &Panel, threshold: f64) -> Result<Vec<Group>> {
        Ok(self.combine(panel, threshold)?.0)
    }

    /// Each group with its map, and each edge's weights in those maps.
    fn combine(&self, panel: &Panel, threshold: f64) -> Result<(Vec<Group>, Vec<Contrast>)> {
        let (pool, people) = (Pool::for_pooling(panel, self.pooling), panel.people());
        let (mut groups, mut edges) = (Vec::new(), vec![Contrast::default(); panel.edges().len()]);
        for (group, name) in panel.groups().iter().enumerate() {
            let weight = |person: &Person| if person.group == group { person.weight } else { 0.0 };
            let parts = pool.all_parts(&people.iter().map(weight).collect::<Vec<_>>());
            let drawers = Mentions::among(panel, |person| person.group == group).edges;
            for ((edge, parts), drawers) in edges.iter_mut().zip(&parts).zip(drawers) {
                let is_unknown = drawers == 0 && self.pooling.absent == Absent::Skip;
                edge.values.push(if is_unknown { f64::NAN } else { parts[CENTRE] });
            }
            let members: Vec<_> =
                (0..people.len()).filter(|&at| people[at].group == group).collect();
            let is_named = |&concept: &usize| members.iter().any(|&at| people[at].has(concept));
            let concepts = (0..panel.concepts().len()).filter(is_named).collect();
            groups.push(Group {
                name: name.clone(),
                members,
                concepts,
                map: thinned(&panel.map(&parts)?, threshold)?,
            });
        }
        Ok((groups, edges))
    }
}

impl Group {
    /// Whether it has more than one member.
    pub(crate) fn can_be_tested(&self) -> bool {
        self.members.len() > 1
    }

    /// The indices of its map, over the concepts that its members have.
    ///
    /// # Errors
    /// None for a group that [`GroupTest`] gave.
    pub fn structure(&self) -> Result<Structure> {
        let place = |concept| self.concepts.binary_search(&concept).ok();
        let graph = Graph::new(&self.map)?;
        let edges =
            graph.edges().filter_map(|(from, to, weight)| Some((place(from)?, place(to)?, weight)));
        let mut structure =
            Structure::of(&Map::unnamed(Matrix::sparse(self.concepts.len().max(1), edges)?)?)?;
        structure.concepts.truncate(self.concepts.len());
        Ok(structure)
    }
}

/// Whether a person has each concept, and then each one's centrality on their map.
fn concept_measures(panel: &Panel, person: &Person) -> Vec<f64> {
    let size = panel.concepts().len();
    let mut measures = vec![0.0; 2 * size];
    person.named().iter().for_each(|&concept| measures[concept] = 1.0);
    for &(edge, parts) in &person.edges {
        let edge = panel.edges()[edge];
        [edge.from, edge.to]
            .into_iter()
            .for_each(|end| measures[size + end] += parts[CENTRE].abs());
    }
    measures
}

fn size_measures(person: &Person) -> Vec<f64> {
    let (concepts, edges) = (person.named().len() as f64, person.edge_count() as f64);
    vec![concepts, edges, edges / (concepts * concepts).max(1.0)]
}
