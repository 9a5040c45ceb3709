//! Many people's maps over one list of concepts.

use std::collections::{BTreeMap, HashMap};

use fcm_core::{Concept, Map, Matrix, Weights, name_key};

use crate::error::{check_limit, require};
use crate::{Error, MAX_CONCEPTS, MAX_MAPS, Result, Synonyms};

/// A weight's lower end, centre and upper end. A crisp one has the same three.
pub(crate) type Parts = [f64; 3];
pub(crate) const CENTRE: usize = 1;

/// Where an edge lies in a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LaggedEdge {
    /// From 0.
    pub lag: usize,
    /// The cause.
    pub from: usize,
    /// The effect.
    pub to: usize,
}

/// People's maps, with their concepts matched by name across letter case, spaces and order.
#[derive(Clone, Debug)]
pub struct Panel {
    concepts: Vec<Concept>,
    /// Each that someone drew, sorted.
    edges: Vec<LaggedEdge>,
    people: Vec<Person>,
    /// 1 for crisp weights, 2 for intervals and 3 for triangles: the most that any map has.
    parts: usize,
    lags: usize,
    inner_edges: usize,
}

/// One map of a [`Panel`].
#[derive(Clone, Debug)]
pub struct Person {
    name: String,
    pub(crate) weight: f64,
    concepts: Vec<usize>,
    /// By the index of the panel's edge, sorted.
    pub(crate) edges: Vec<(usize, Parts)>,
}

impl Panel {
    /// A panel of named maps. Where synonyms merge two concepts of one map, edges that then coincide are
    /// averaged, and those between the two are dropped. Only a lone map may have lags, biases or units.
    ///
    /// # Errors
    /// For no map, too many maps or concepts, or [`Error::NotPlain`].
    pub fn new<S: Into<String>>(
        maps: impl IntoIterator<Item = (S, Map)>,
        synonyms: &Synonyms,
    ) -> Result<Self> {
        let maps: Vec<(String, Map)> =
            maps.into_iter().map(|(name, map)| (name.into(), map)).collect();
        require(!maps.is_empty(), "there must be at least one map")?;
        check_limit("maps", maps.len(), MAX_MAPS)?;
        let is_alone = maps.len() == 1 && synonyms.merged().is_empty();
        let mut panel = Self {
            concepts: Vec::new(),
            edges: Vec::new(),
            people: Vec::new(),
            parts: 1,
            lags: maps[0].1.lags().len(),
            inner_edges: 0,
        };
        let (mut index, mut drawn) = (HashMap::new(), Vec::new());
        for (name, map) in maps {
            if !is_alone && !is_plain(&map) {
                return Err(Error::NotPlain(name));
            }
            let places = match is_alone {
                true => {
                    panel.concepts = map.concepts().to_vec();
                    (0..map.size()).collect()
                }
                false => panel.enrol(&map, synonyms, &mut index),
            };
            check_limit("concepts", panel.concepts.len(), MAX_CONCEPTS)?;
            drawn.push(panel.read(&map, &places));
            panel.people.push(Person { name, weight: 1.0, concepts: places, edges: Vec::new() });
        }
        panel.edges = drawn.iter().flat_map(BTreeMap::keys).copied().collect();
        panel.edges.sort_unstable();
        panel.edges.dedup();
        for (person, edges) in panel.people.iter_mut().zip(drawn) {
            person.edges = edges
                .into_iter()
                .map(|(edge, parts)| (panel.edges.partition_point(|other| *other < edge), parts))
                .collect();
        }
        Ok(panel)
    }

    /// The concepts, in the order in which they first appear.
    pub fn concepts(&self) -> &[Concept] {
        &self.concepts
    }

    /// Each edge that someone drew, sorted.
    pub fn edges(&self) -> &[LaggedEdge] {
        &self.edges
    }

    /// The people, in the order given.
    pub fn people(&self) -> &[Person] {
        &self.people
    }

    /// Whether every weight is one number.
    pub fn is_crisp(&self) -> bool {
        self.parts == 1
    }

    /// How many edges were dropped since both of their ends became one concept.
    pub fn inner_edges(&self) -> usize {
        self.inner_edges
    }

    /// Sets how much a person counts, which is 1 at first.
    ///
    /// # Errors
    /// For an unknown person, or a weight outside 1e-9 to 1e9.
    pub fn weigh(&mut self, person: usize, weight: f64) -> Result<()> {
        require(
            (1e-9..=1e9).contains(&weight),
            "a person's weight must be above 0, and at most 1e9",
        )?;
        let person =
            self.people.get_mut(person).ok_or(Error::Unsupported("there is no such person"))?;
        person.weight = weight;
        Ok(())
    }

    /// Makes every concept use the shared value of an activation parameter.
    pub fn share_parameter(&mut self, parameter: &str) {
        self.concepts.iter_mut().for_each(|concept| _ = concept.activation.remove(parameter));
    }

    /// The map with these weights for the panel's edges.
    pub(crate) fn map(&self, weights: &[Parts]) -> Result<Map> {
        let kept: &[usize] = [&[1][..], &[0, 2], &[0, 1, 2]][self.parts - 1];
        let lag = |lag| {
            let part = |&part: &usize| {
                let weights = weights.iter().map(|parts| parts[part]);
                matrix(self.concepts.len(), lag, &self.edges, weights)
            };
            kept.iter().map(part).collect::<Result<Vec<_>>>().map(Weights::from_parts)
        };
        let lags = (0..self.lags).map(lag).collect::<Result<Vec<_>>>()?;
        Ok(Map::new(self.concepts.clone(), lags.into_iter().flatten().collect())?)
    }

    /// The place of each of a map's concepts, which are added if they are new.
    fn enrol(
        &mut self,
        map: &Map,
        synonyms: &Synonyms,
        index: &mut HashMap<String, usize>,
    ) -> Vec<usize> {
        let place = |label: &String| {
            let name = synonyms.resolve(label);
            *index.entry(name_key(name)).or_insert_with(|| {
                self.concepts.push(Concept::new((self.concepts.len() + 1).to_string(), name));
                self.concepts.len() - 1
            })
        };
        map.labels().iter().map(place).collect()
    }

    fn read(&mut self, map: &Map, places: &[usize]) -> BTreeMap<LaggedEdge, Parts> {
        let mut sums = BTreeMap::<_, (Parts, f64)>::new();
        for (lag, weights) in map.lags().iter().enumerate() {
            self.parts = self.parts.max(weights.parts().len());
            for (from, to) in weights.pairs() {
                if from != to && places[from] == places[to] {
                    self.inner_edges += 1;
                    continue;
                }
                let (given, edge) =
                    (weights.get(from, to), LaggedEdge { lag, from: places[from], to: places[to] });
                let (sum, count) = sums.entry(edge).or_default();
                let parts = [given[0], Weights::centre(&given), given[given.len() - 1]];
                (*sum, *count) = (std::array::from_fn(|at| sum[at] + parts[at]), *count + 1.0);
            }
        }
        sums.into_iter().map(|(edge, (sum, count))| (edge, sum.map(|part| part / count))).collect()
    }
}

impl Person {
    /// What the map is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How much it counts.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// For each of its own concepts, the panel's.
    pub fn concepts(&self) -> &[usize] {
        &self.concepts
    }

    /// The number of its edges.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }
}

/// One lag's matrix, from a weight for each edge.
pub(crate) fn matrix(
    size: usize,
    lag: usize,
    edges: &[LaggedEdge],
    weights: impl Iterator<Item = f64>,
) -> Result<Matrix> {
    let in_lag = edges.iter().zip(weights).filter(|(edge, _)| edge.lag == lag);
    Ok(Matrix::sparse(size, in_lag.map(|(edge, weight)| (edge.from, edge.to, weight)))?)
}

/// Whether it has no lags, biases, units or parameters of single concepts.
pub(crate) fn is_plain(map: &Map) -> bool {
    let is_plain = |concept: &Concept| {
        concept.bias == 0.0 && concept.activation.is_empty() && concept.scaling.is_identity()
    };
    map.lags().len() == 1 && map.concepts().iter().all(is_plain)
}
