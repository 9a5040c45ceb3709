//! Many people's maps over one list of concepts.

mod person;

use std::collections::{BTreeMap, HashMap};

use fcm_core::{Concept, Map, Matrix, Weights, name_key};
pub use person::Person;
use person::distinct;

use crate::error::{check_limit, require};
use crate::{Error, MAX_CONCEPTS, MAX_GROUPS, MAX_MAPS, Result, Synonyms};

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
    /// In the order in which they first appear. Empty unless every person has one.
    pub(crate) groups: Vec<String>,
    pub(crate) are_groups_equal: bool,
}

impl Panel {
    /// A panel of named maps. Where synonyms merge concepts of one map, its edges are summed over the
    /// cause's members and averaged over the effect's, so the merged concept acts as they did together.
    /// Edges among the members become a self-loop. Only a lone map may have lags, biases or units.
    ///
    /// # Errors
    /// For no map, too many maps or concepts, edges that are curves, or [`Error::NotPlain`].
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
            groups: Vec::new(),
            are_groups_equal: false,
        };
        let (mut index, mut drawn) = (HashMap::new(), Vec::new());
        for (name, map) in maps {
            map.straight_lags()?;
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
            let signs: Vec<_> = map.labels().iter().map(|label| synonyms.sign(label)).collect();
            drawn.push(panel.read(&map, &places, &signs));
            let places: Vec<_> = places.into_iter().map(Some).collect();
            let (concepts, named, edges) =
                (distinct(places.iter().flatten().copied()), Vec::new(), Vec::new());
            panel.people.push(Person {
                name,
                weight: 1.0,
                group: 0,
                places,
                concepts,
                named,
                edges,
            });
        }
        panel.edges = drawn.iter().flat_map(BTreeMap::keys).copied().collect();
        panel.edges.sort_unstable();
        panel.edges.dedup();
        for (person, edges) in panel.people.iter_mut().zip(drawn) {
            person.edges = edges
                .into_iter()
                .map(|(edge, parts)| (panel.edges.partition_point(|other| *other < edge), parts))
                .collect();
            person.find_named(&panel.edges);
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

    /// How many edges went into self-loops, since both of their ends became one concept.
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

    /// The panel without some concepts, and without anyone's edges to or from them.
    ///
    /// # Errors
    /// If no concept would be left.
    pub fn without(mut self, is_dropped: impl Fn(usize) -> bool) -> Result<Self> {
        let kept: Vec<_> = (0..self.concepts.len()).filter(|&at| !is_dropped(at)).collect();
        require(!kept.is_empty(), "no concept would be left")?;
        let place = |concept: usize| kept.binary_search(&concept).ok();
        let moved = |&LaggedEdge { lag, from, to }: &LaggedEdge| {
            Some(LaggedEdge { lag, from: place(from)?, to: place(to)? })
        };
        let edges: Vec<_> = self.edges.iter().filter_map(moved).collect();
        for person in &mut self.people {
            person.places.iter_mut().for_each(|at| *at = at.and_then(place));
            person.concepts = distinct(person.places.iter().flatten().copied());
            let renumbered = |&(edge, parts): &(usize, Parts)| {
                Some((edges.binary_search(&moved(&self.edges[edge])?).ok()?, parts))
            };
            person.edges = person.edges.iter().filter_map(renumbered).collect();
            person.find_named(&edges);
        }
        self.concepts = kept.iter().map(|&at| self.concepts[at].clone()).collect();
        Ok(Self { edges, ..self })
    }

    /// Puts each person, in order, into a named group. Names match as those of concepts do.
    ///
    /// # Errors
    /// If there is not one name for each person, or they make more than [`MAX_GROUPS`] groups.
    pub fn set_groups(&mut self, names: &[impl AsRef<str>]) -> Result<()> {
        require(names.len() == self.people.len(), "each person needs one group")?;
        let (mut groups, mut index) = (Vec::new(), HashMap::new());
        let mut place = |name: &str| {
            *index.entry(name_key(name)).or_insert_with(|| {
                groups.push(name.to_owned());
                groups.len() - 1
            })
        };
        let places: Vec<_> = names.iter().map(|name| place(name.as_ref())).collect();
        check_limit("groups", groups.len(), MAX_GROUPS)?;
        self.people.iter_mut().zip(places).for_each(|(person, group)| person.group = group);
        self.groups = groups;
        Ok(())
    }

    /// The groups' names. There are none before [`set_groups`](Self::set_groups).
    pub fn groups(&self) -> &[String] {
        &self.groups
    }

    /// The name of a person's group, if there are groups.
    pub fn group_of(&self, person: &Person) -> Option<&String> {
        self.groups.get(person.group)
    }

    /// Makes each group count the same in the combined map, however many people it has.
    pub fn weigh_groups_equally(&mut self) {
        self.are_groups_equal = true;
    }

    /// Gives the concepts these names, in their order. The maps stay matched as they were.
    pub fn rename_concepts(&mut self, names: impl IntoIterator<Item = String>) {
        self.concepts.iter_mut().zip(names).for_each(|(concept, name)| concept.name = name);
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

    fn read(&mut self, map: &Map, places: &[usize], signs: &[f64]) -> BTreeMap<LaggedEdge, Parts> {
        let mut members = vec![0.0; self.concepts.len()];
        places.iter().for_each(|&place| members[place] += 1.0);
        let mut sums = BTreeMap::<_, Parts>::new();
        for (lag, weights) in map.lags().iter().enumerate() {
            self.parts = self.parts.max(weights.parts().len());
            for (from, to) in weights.pairs() {
                self.inner_edges += usize::from(from != to && places[from] == places[to]);
                let (given, sign) = (weights.get(from, to), signs[from] * signs[to]);
                let mut parts = [given[0], Weights::centre(&given), given[given.len() - 1]];
                if sign < 0.0 {
                    parts.reverse();
                }
                let sum =
                    sums.entry(LaggedEdge { lag, from: places[from], to: places[to] }).or_default();
                *sum = std::array::from_fn(|at| sum[at] + sign * parts[at] / members[places[to]]);
            }
        }
        sums.retain(|_, parts| *parts != [0.0; 3]);
        sums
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
