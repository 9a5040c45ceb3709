//! Edits, against a plain table of edges by id.

use std::collections::BTreeMap;

use fcm_core::{Concept, Error, Map, Matrix, Scenario, Settings, Simulator, Weight, Weights};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[derive(Clone, Debug)]
enum Edit {
    Add(String, f64),
    Remove(String),
    Rename(String, String),
    Bias(String, f64),
    Lambda(String, f64),
    SetEdge(String, String, usize, Weight),
    RemoveEdge(String, String, usize),
}

/// Every weight as a triangle, by lag and ids.
#[derive(Clone, Debug)]
struct Naive {
    concepts: Vec<Concept>,
    edges: BTreeMap<(usize, String, String), [f64; 3]>,
}

impl Edit {
    fn apply(&self, map: &mut Map) -> Result<(), Error> {
        match self {
            Self::Add(id, bias) => map.add_concept(biased(id, *bias)).map(drop),
            Self::Remove(id) => map.remove_concept(id).map(drop),
            Self::Rename(id, name) => map.rename_concept(id, name),
            Self::Bias(id, bias) => map.set_bias(id, *bias),
            Self::Lambda(id, lambda) => map.set_activation(id, [("lambda".into(), *lambda)].into()),
            Self::SetEdge(from, to, lag, weight) => map.set_edge(from, to, *lag, *weight),
            Self::RemoveEdge(from, to, lag) => map.remove_edge(from, to, *lag),
        }
    }
}

impl Naive {
    /// `None` if the edit must be refused.
    fn edited(mut self, edit: &Edit) -> Option<Self> {
        let at = |id: &str| self.concepts.iter().position(|concept| concept.id == id);
        let finite = |number: &f64| number.is_finite().then_some(*number);
        match edit {
            Edit::Add(id, bias) if at(id).is_none() => {
                self.concepts.push(biased(id, finite(bias)?))
            }
            Edit::Remove(id) if self.concepts.len() > 1 => {
                let index = at(id)?;
                self.concepts.remove(index);
                self.edges.retain(|(_, from, to), _| from != id && to != id);
            }
            Edit::Add(..) | Edit::Remove(_) => return None,
            Edit::Rename(id, name) => {
                let index = at(id)?;
                self.concepts[index].name.clone_from(name);
            }
            Edit::Bias(id, bias) => {
                let index = at(id)?;
                self.concepts[index].bias = finite(bias)?;
            }
            Edit::Lambda(id, lambda) => {
                let index = at(id)?;
                self.concepts[index].activation = [("lambda".into(), finite(lambda)?)].into();
            }
            Edit::RemoveEdge(from, to, lag) => {
                return self.edited(&Edit::SetEdge(from.clone(), to.clone(), *lag, 0.0.into()));
            }
            Edit::SetEdge(from, to, lag, weight) => {
                let [lower, mode, upper] = match *weight {
                    Weight::Crisp(only) => [only; 3],
                    Weight::Interval { lower, upper } => [lower, (lower + upper) / 2.0, upper],
                    Weight::Triangular { lower, mode, upper } => [lower, mode, upper],
                };
                at(from).and(at(to)).and(finite(&lower)).and(finite(&upper))?;
                (lower <= mode && mode <= upper && (1..=100).contains(lag)).then_some(())?;
                self.edges.insert((*lag, from.clone(), to.clone()), [lower, mode, upper]);
                self.edges.retain(|_, parts| *parts != [0.0; 3]);
            }
        }
        Some(self)
    }
}

fn biased(id: &str, bias: f64) -> Concept {
    Concept { bias, ..Concept::new(id, format!("Concept {id}")) }
}

fn triangles(map: &Map) -> BTreeMap<(usize, String, String), [f64; 3]> {
    let (mut edges, id) = (BTreeMap::new(), |index: usize| map.concepts()[index].id.clone());
    for (lag, weights) in (1..).zip(map.lags()) {
        for (from, to) in weights.pairs() {
            let parts = weights.get(from, to);
            let triangle = [parts[0], Weights::centre(&parts), parts[parts.len() - 1]];
            edges.insert((lag, id(from), id(to)), triangle);
        }
    }
    edges
}

fn edit() -> impl Strategy<Value = Edit> {
    let id = || "[1-4]";
    let number = || {
        prop_oneof![
            20 => (-4..=4).prop_map(|quarters: i32| f64::from(quarters) / 4.0),
            1 => Just(f64::NAN),
            1 => Just(f64::INFINITY),
        ]
    };
    let lag = || prop_oneof![12 => 1..=3_usize, 1 => Just(0), 1 => Just(usize::MAX)];
    let weight = prop_oneof![
        number().prop_map(Weight::Crisp),
        (number(), number()).prop_map(|(lower, upper)| Weight::Interval { lower, upper }),
        (-1.0..0.0, number(), number()).prop_map(|(lower, mode, upper)| Weight::Triangular {
            lower,
            mode,
            upper
        }),
    ];
    prop_oneof![
        3 => (id(), number()).prop_map(|(id, bias)| Edit::Add(id, bias)),
        1 => id().prop_map(Edit::Remove),
        1 => (id(), "[ab]?").prop_map(|(id, name)| Edit::Rename(id, name)),
        1 => (id(), number()).prop_map(|(id, bias)| Edit::Bias(id, bias)),
        1 => (id(), number()).prop_map(|(id, lambda)| Edit::Lambda(id, lambda)),
        8 => (id(), id(), lag(), weight)
            .prop_map(|(from, to, lag, weight)| Edit::SetEdge(from, to, lag, weight)),
        3 => (id(), id(), lag()).prop_map(|(from, to, lag)| Edit::RemoveEdge(from, to, lag)),
    ]
}

fn fishery() -> Map {
    Map::from_rows(["Fishing", "Fish"], &[[0.0, -0.75], [0.5, 0.0]]).unwrap()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edits_follow_a_plain_table_and_refused_ones_change_nothing(
        edits in prop::collection::vec(edit(), 0..60),
    ) {
        let mut map = fishery();
        let mut naive = Naive { concepts: map.concepts().to_vec(), edges: triangles(&map) };
        for edit in &edits {
            let (before, expected) = (map.clone(), naive.clone().edited(edit));
            prop_assert_eq!(edit.apply(&mut map).is_ok(), expected.is_some(), "{:?}", edit);
            match expected {
                Some(expected) => naive = expected,
                None => prop_assert_eq!(&map, &before),
            }
            prop_assert_eq!(map.concepts(), &naive.concepts[..]);
            prop_assert_eq!(&triangles(&map), &naive.edges);
            let rebuilt = Map::new(map.concepts().to_vec(), map.lags().to_vec()).unwrap();
            prop_assert_eq!(map.labels(), rebuilt.labels());
        }
    }
}

#[test]
fn an_edge_of_any_kind_and_lag_that_is_removed_leaves_no_trace() {
    let interval = Weight::Interval { lower: -0.5, upper: 0.25 };
    let triangle = Weight::Triangular { lower: 0.0, mode: 0.1, upper: 0.5 };
    for (weight, kind) in [(0.3.into(), "crisp"), (interval, "interval"), (triangle, "triangular")]
    {
        for lag in [1, 4] {
            let mut map = fishery();
            map.set_edge("2", "2", lag, weight).unwrap();
            assert_eq!((map.lags().len(), map.lags()[lag - 1].kind()), (lag, kind));
            map.remove_edge("2", "2", lag).unwrap();
            assert_eq!(map, fishery());
        }
    }
}

#[test]
fn a_refusal_names_what_is_wrong() {
    let mut map = fishery();
    let refusals = [
        (map.set_bias("Fish", 0.0), "no concept has the id \"Fish\""),
        (map.set_edge("1", "2", 0, 0.5), "the lag is 0; it must be from 1 to 100"),
        (map.set_edge("1", "2", 1, f64::NAN), "the weight from \"Fishing\" to \"Fish\" is NaN"),
    ];
    for (result, expected) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn an_owning_simulator_runs_as_a_borrowing_one_on_any_thread() {
    fn shared<T: Send + Sync + 'static>(value: T) -> std::sync::Arc<T> {
        value.into()
    }
    let (map, ban) = (fishery(), Scenario::new("Ban").clamp(0, 0.0));
    let expected = Simulator::new(&map, &Settings::default()).unwrap().run(&ban).unwrap();
    let mut built = Map::unnamed(Matrix::sparse(2, []).unwrap()).unwrap();
    built.set_edge("2", "1", 1, 0.5).and(built.set_edge("1", "2", 1, -0.75)).unwrap();
    let owner = shared(Simulator::owning(built, &Settings::default()).unwrap());
    assert_eq!(std::thread::spawn(move || owner.run(&ban)).join().unwrap().unwrap(), expected);
}

#[test]
fn the_nudge_is_rands_uniform_draw() {
    use rand::{Rng, SeedableRng};

    let settings = Settings::new(fcm_core::rule::Classic, fcm_core::activation::Tanh::new(2.0));
    let map = crate::unnamed(&[[1.0, 0.0], [0.0, 1.0]]);
    let simulator = Simulator::new(&map, &settings).unwrap();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(settings.conventions.seed);
    let expected = [(); 2].map(|()| 0.01 * random.random_range(-1.0..1.0));
    assert_eq!(simulator.trajectory(&Scenario::default(), 0).unwrap()[0], expected);
}
