//! Every attractor of a map with finitely many states, and the exact size of its basin.

mod space;

use std::cmp::Reverse;
use std::fmt;

use fcm_core::{CycleRange, Map, Outcome, Run, Scaling, Settings};
use space::StateSpace;

use crate::{Attractor, AttractorSearch, ConvergenceReport, Proof, System, Test, Verdict};

/// The most states that are followed. Each takes four bytes meanwhile.
pub const MAX_STATES: usize = 1 << 24;

/// A report's search holds no more attractors than a search from sampled starts could find.
const MOST_IN_SEARCH: usize = 256;
/// Marks in the table of successors, above the bits of a state's number.
const ON_PATH: u32 = 1 << 30;
const LABELLED: u32 = 1 << 31;

/// Every attractor of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Basins {
    space: StateSpace,
    /// The largest basin first.
    attractors: Vec<Found>,
    /// The states of all attractors, end to end.
    cycles: Vec<u32>,
    scalings: Vec<Scaling>,
    /// The baseline's a⁰, in the user's units.
    anchor: Vec<f64>,
    is_anchored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Found {
    /// Where its states begin among those of all attractors.
    first: u32,
    period: u32,
    basin: u32,
}

/// One attractor, with the states that end in it.
#[derive(Clone, Copy, Debug)]
pub struct Basin<'a> {
    all: &'a Basins,
    found: Found,
}

/// Why a map's attractors cannot all be listed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Unlisted {
    /// The map, a setting or a clamp is faulty.
    Map(fcm_core::Error),
    /// The activation has no levels.
    Continuous,
    /// The weights are intervals or triangles.
    UncertainWeights,
    /// There are more than [`MAX_STATES`].
    TooManyStates {
        /// The decimal logarithm of their number.
        log10: f64,
    },
}

/// Follows every state of a map whose activation has [levels](fcm_core::Activation::levels), under
/// these `(concept, level)` clamps. With several lags, a state is as many steps of history.
///
/// ```
/// use fcm_core::{Map, Settings, activation::Bivalent, rule::Classic};
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]])?;
/// let basins = fcm_theory::find_basins(&map, &Settings::new(Classic, Bivalent), &[])?;
/// let found: Vec<_> = basins.iter().map(|basin| (basin.period(), basin.size())).collect();
/// assert_eq!(found, [(2, 2), (1, 1), (1, 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Before any work, for what [`Unlisted`] names.
pub fn find_basins(
    map: &Map,
    settings: &Settings,
    clamps: &[(usize, f64)],
) -> Result<Basins, Unlisted> {
    if settings.activation.levels().is_none() {
        return Err(Unlisted::Continuous);
    }
    let system = System::new(map, settings, clamps).map_err(Unlisted::Map)?;
    let space = StateSpace::new(&system)?;
    let (mut attractors, cycles) = follow(space.successors(&system));
    attractors.sort_unstable_by_key(|found| (Reverse(found.basin), found.first));
    let scalings = map.concepts().iter().map(|concept| concept.scaling).collect();
    let mut anchor = system.baseline_start.clone();
    map.to_user_units(&mut anchor);
    let is_anchored = system.remembers_start();
    Ok(Basins { space, attractors, cycles, scalings, anchor, is_anchored })
}

impl Basins {
    /// The number of states, which is the sum of the basins' sizes.
    pub fn states(&self) -> usize {
        self.space.count()
    }

    /// The attractors, the largest basin first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Basin<'_>> + Clone {
        self.attractors.iter().map(|&found| Basin { all: self, found })
    }

    /// How many of them are fixed points.
    pub fn fixed_points(&self) -> usize {
        self.attractors.iter().filter(|found| found.period == 1).count()
    }

    /// How many are cycles.
    pub fn cycles(&self) -> usize {
        self.attractors.len() - self.fixed_points()
    }

    /// How many states lie on an attractor.
    pub fn recurrent_states(&self) -> usize {
        self.cycles.len()
    }

    /// Whether all this is for the baseline's a⁰ alone, as under the quasi-nonlinear rule, or where concepts
    /// without causes keep their start.
    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    /// Settles what [`check`](crate::check()) left open for the same map, settings and clamps. Its
    /// search gives way to the largest basins, unless it shows a cycle under another a⁰. Returns whether it did give way.
    pub fn conclude(&self, report: &mut ConvergenceReport) -> bool {
        let proof = Some(Proof { needs_affine_bounds: false, test: Test::EveryState });
        match (self.fixed_points(), self.cycles()) {
            _ if report.proof.is_some() => {}
            (2.., _) => report.verdict = Verdict::Multiple,
            (_, 1..) => report.verdict = Verdict::Cycle,
            _ if self.is_anchored => {
                report.proof_for_baseline = report.proof_for_baseline.or(proof);
                if report.verdict == Verdict::Cycle {
                    return false;
                }
            }
            _ => (report.verdict, report.proof, report.unproved) = (Verdict::Unique, proof, vec![]),
        }
        let attractors = self.iter().take(MOST_IN_SEARCH).map(Basin::to_attractor).collect();
        report.search = AttractorSearch { attractors, starts: self.states(), ..Default::default() };
        true
    }
}

impl<'a> Basin<'a> {
    /// How many states end in the attractor, its own among them.
    pub fn size(self) -> usize {
        self.found.basin as usize
    }

    /// Their share of all states.
    pub fn share(self) -> f64 {
        self.size() as f64 / self.all.states() as f64
    }

    /// 1 for a fixed point.
    pub fn period(self) -> usize {
        self.found.period as usize
    }

    /// A fixed point or a cycle.
    pub fn outcome(self) -> Outcome {
        match self.period() {
            1 => Outcome::FixedPoint,
            period => Outcome::Cycle { period },
        }
    }

    /// The attractor's states in their order, in the user's units.
    pub fn states(self) -> impl ExactSizeIterator<Item = Vec<f64>> + 'a {
        self.all.cycles[self.found.first as usize..][..self.period()].iter().map(move |&number| {
            let mut state = self.all.space.state(number);
            state.iter_mut().zip(&self.all.scalings).for_each(|(a, unit)| *a = unit.to_user(*a));
            state
        })
    }

    /// The same as a search would report it, begun at the attractor's first state.
    pub(crate) fn to_attractor(self) -> Attractor {
        let start = self.states().next().unwrap_or_default();
        let (mut low, mut high) = (start.clone(), start.clone());
        // Summing offsets keeps the mean of a constant exact.
        let mut offsets = vec![0.0; start.len()];
        for (at, value) in self.states().skip(1).flat_map(|state| state.into_iter().enumerate()) {
            (low[at], high[at]) = (low[at].min(value), high[at].max(value));
            offsets[at] += value - start[at];
        }
        let state =
            start.iter().zip(offsets).map(|(first, sum)| first + sum / self.period() as f64);
        let range = (self.period() > 1).then_some(CycleRange { low, high });
        let run =
            Run { outcome: self.outcome(), steps: self.period(), state: state.collect(), range };
        Attractor { run, start, anchor: self.all.anchor.clone(), share: self.share() }
    }
}

/// The attractors, and their states end to end. Each successor gives way to the label of the
/// attractor that it leads to, so the walk needs no memory of its own.
fn follow(mut table: Vec<u32>) -> (Vec<Found>, Vec<u32>) {
    let (mut attractors, mut cycles) = (Vec::new(), Vec::new());
    for start in 0..table.len() {
        let mut at = start;
        while table[at] < ON_PATH {
            table[at] |= ON_PATH;
            at = (table[at] & !ON_PATH) as usize;
        }
        let mut label = table[at];
        if label < LABELLED {
            let (first, entry) = (cycles.len(), at as u32);
            let next =
                |&state: &u32| Some(table[state as usize] & !ON_PATH).filter(|&s| s != entry);
            cycles.extend(std::iter::successors(Some(entry), next));
            let cycle = &mut cycles[first..];
            let least = (0..cycle.len()).min_by_key(|&step| cycle[step]).unwrap_or(0);
            cycle.rotate_left(least);
            label = LABELLED | attractors.len() as u32;
            attractors.push(Found { first: first as u32, period: cycle.len() as u32, basin: 0 });
        }
        let (mut at, found) = (start, &mut attractors[(label & !LABELLED) as usize]);
        while table[at] < LABELLED {
            at = (std::mem::replace(&mut table[at], label) & !ON_PATH) as usize;
            found.basin += 1;
        }
    }
    (attractors, cycles)
}

impl fmt::Display for Unlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Map(ref error) => error.fmt(f),
            Self::Continuous => {
                f.write_str("exact basins need a discrete activation, such as k-valued")
            }
            Self::UncertainWeights => f.write_str("exact basins need weights that are no ranges"),
            Self::TooManyStates { log10 } => {
                match log10 {
                    ..12.0 => write!(f, "the map has {:.0} states", 10_f64.powf(log10))?,
                    _ => write!(f, "the map has about 10^{log10:.0} states")?,
                }
                write!(f, ", and at most {MAX_STATES} are followed")
            }
        }
    }
}

impl std::error::Error for Unlisted {}
