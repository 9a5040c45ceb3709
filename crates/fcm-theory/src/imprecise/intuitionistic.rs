//! Intuitionistic maps of the second kind: states and edges are pairs of membership and non-membership.

use std::sync::Arc;

use fcm_core::rule::{CustomStep, StepInput};
use fcm_core::{Activation, Concept, Error, Map, Named, Result, SettingsSpec};

use super::{DoubledEngine, ImpreciseRun, ImpreciseScenario, Launch};

/// How far something holds, and how far it does not. Both are at least 0, and their sum at most 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// μ.
    pub membership: f64,
    /// ν.
    pub non_membership: f64,
}

/// Runs μ′ = f(μ + (1 − μ)s) and ν′ = f(ν·r), where s = 1 − Π(1 − μᵢ·μᵢⱼ) and r = Π(νᵢ + νᵢⱼ − νᵢ·νᵢⱼ) over the causes.
///
/// A map holds the edge (μ, ν) as the interval weight from μ to 1 − ν, so an absent edge is (0, 1) and a crisp
/// one has no hesitancy. A negative edge is that interval's mirror image.
///
/// ```
/// use fcm_core::{Map, SettingsSpec, Weight};
/// use fcm_theory::imprecise::IntuitionisticSimulator;
///
/// let mut map = Map::from_rows(["Rain", "Harvest"], &[[0.0; 2]; 2])?;
/// map.set_edge("1", "2", 1, Weight::Interval { lower: 0.6, upper: 1.0 - 0.2 })?;
/// let simulator = IntuitionisticSimulator::new(&map, &SettingsSpec::intuitionistic())?;
/// let harvest = simulator.trajectory(&Default::default(), 1)?[1][1];
/// assert!((harvest.membership - 0.65_f64.tanh()).abs() < 1e-12);
/// # Ok::<(), fcm_core::Error>(())
/// ```
#[derive(Debug)]
pub struct IntuitionisticSimulator {
    engine: DoubledEngine,
    labels: Vec<String>,
    start: Pair,
    held_sources: Vec<usize>,
    clamp_at_start: bool,
}

#[derive(Debug)]
struct PairStep {
    incoming: Vec<Vec<PairEdge>>,
    activation: Arc<dyn Activation>,
}

#[derive(Clone, Copy, Debug)]
struct PairEdge {
    cause: usize,
    pair: Pair,
    /// The algebra has no sign, so a negative edge reads its cause with μ and ν swapped.
    is_negative: bool,
}

impl Pair {
    /// The pair without hesitancy.
    pub fn certain(membership: f64) -> Self {
        Self { membership, non_membership: 1.0 - membership }
    }

    /// 1 − μ − ν.
    pub fn hesitancy(self) -> f64 {
        (1.0 - self.membership - self.non_membership).max(0.0)
    }

    fn check(self, whose: impl Fn() -> String) -> Result<()> {
        let Self { membership, non_membership } = self;
        if !(0.0..=1.0).contains(&membership) {
            return Err(Error::invalid(
                format!("the membership of {}", whose()),
                membership,
                "from 0 to 1",
            ));
        }
        // Decimals that add up to 1 can pass it by a rounding error.
        if !(0.0..=1.0 - membership + 1e-12).contains(&non_membership) {
            let allowed = format!("from 0 to 1 less the membership, which is {membership}");
            return Err(Error::invalid(
                format!("the non-membership of {}", whose()),
                non_membership,
                allowed,
            ));
        }
        Ok(())
    }

    fn numbers(self) -> [f64; 2] {
        [self.membership, self.non_membership]
    }

    fn of_concept(_: usize, [membership, non_membership]: [f64; 2]) -> Self {
        Self { membership, non_membership }
    }
}

impl IntuitionisticSimulator {
    /// Prepares a map under settings such as [`SettingsSpec::intuitionistic`], whose rule is not read. Every
    /// concept starts without hesitancy, by default at 0.5.
    ///
    /// # Errors
    /// [`Error::NotForPairs`] for a weight that is no pair, an activation that could break μ + ν ≤ 1, or a map
    /// with lags, triangles, biases, units or activation parameters. Or for a setting that is out of range.
    pub fn new(map: &Map, spec: &SettingsSpec) -> Result<Self> {
        let is_plain = |concept: &Concept| {
            concept.bias == 0.0 && concept.activation.is_empty() && concept.scaling.is_identity()
        };
        let has_plain_weights = matches!(map.straight_lags()?, [only] if only.parts().len() <= 2);
        if !has_plain_weights || !map.concepts().iter().all(is_plain) {
            let what = "lags, triangular weights, biases, units or concepts' own parameters";
            return Err(Error::NotForPairs(what.into()));
        }
        let (activation, conventions) = (activation_of(spec)?, spec.conventions);
        let start = Pair::certain(conventions.start.unwrap_or(0.5));
        start.check(|| "the start".into())?;
        let incoming = incoming_edges(map, conventions.weight_threshold)?;
        let is_held = |&at: &usize| conventions.hold_sources && incoming[at].is_empty();
        let held_sources = (0..map.size()).filter(is_held).collect();
        let engine =
            DoubledEngine::new(map, PairStep { incoming, activation }, conventions.stop())?;
        let (labels, clamp_at_start) = (map.labels().to_vec(), conventions.clamp_at_start);
        Ok(Self { engine, labels, start, held_sources, clamp_at_start })
    }

    /// Runs one scenario.
    ///
    /// # Errors
    /// If it names a concept twice, or has a value that is no pair.
    pub fn run(&self, scenario: &ImpreciseScenario<Pair>) -> Result<ImpreciseRun<Pair>> {
        self.engine.run(&self.launch(scenario)?, Pair::of_concept)
    }

    /// The states at steps 0 to `steps`.
    ///
    /// # Errors
    /// As for [`run`](Self::run), or if they would pass 20 million values.
    pub fn trajectory(
        &self,
        scenario: &ImpreciseScenario<Pair>,
        steps: usize,
    ) -> Result<Vec<Vec<Pair>>> {
        self.engine.trajectory(&self.launch(scenario)?, steps, Pair::of_concept)
    }

    fn launch(&self, scenario: &ImpreciseScenario<Pair>) -> Result<Launch> {
        for (what, values) in [("start value", &scenario.starts), ("clamp", &scenario.clamps)] {
            let mut is_given = vec![false; self.labels.len()];
            for &(at, pair) in values {
                let concept = label(&self.labels, at)?;
                pair.check(|| format!("the {what} of {concept:?}"))?;
                if std::mem::replace(&mut is_given[at], true) {
                    return Err(Error::SetTwice { what, concept: concept.clone() });
                }
            }
        }
        let mut anchor = vec![self.start.numbers(); self.labels.len()];
        scenario.starts.iter().for_each(|&(at, pair)| anchor[at] = pair.numbers());
        let held = self.held_sources.iter().map(|&at| (at, anchor[at]));
        let clamps: Vec<_> =
            held.chain(scenario.clamps.iter().map(|&(at, pair)| (at, pair.numbers()))).collect();
        let mut first = anchor.clone();
        if self.clamp_at_start {
            clamps.iter().for_each(|&(at, level)| first[at] = level);
        }
        Ok(Launch { first, anchor, clamps })
    }
}

impl CustomStep for PairStep {
    fn advance(&self, input: &StepInput<'_>, next: &mut [f64]) {
        let past: &[[f64; 2]] = input.past.as_chunks().0;
        for (at, next) in next.as_chunks_mut().0.iter_mut().enumerate() {
            let (mut unsupported, mut opposed) = (1.0, 1.0);
            for edge in &self.incoming[at] {
                let [first, second] = past[edge.cause];
                let (holds, fails) =
                    if edge.is_negative { (second, first) } else { (first, second) };
                unsupported *= 1.0 - holds * edge.pair.membership;
                opposed *= fails + edge.pair.non_membership - fails * edge.pair.non_membership;
            }
            let [membership, non_membership] = past[at];
            *next =
                [membership + (1.0 - membership) * (1.0 - unsupported), non_membership * opposed];
        }
        self.activation.apply(next);
    }
}

/// f keeps μ + ν ≤ 1 if it takes no value from 0 to 1 higher, or below 0.
fn activation_of(spec: &SettingsSpec) -> Result<Arc<dyn Activation>> {
    let activation =
        SettingsSpec { rule: Named::new("classic"), ..spec.clone() }.resolve()?.activation;
    let named = activation.named();
    if named.name == "tanh"
        && named.get_or("lambda", 1.0) <= 1.0
        && named.get_or("offset", 0.0) == 0.0
    {
        return Ok(activation);
    }
    Err(Error::NotForPairs(format!(
        "{named}: only tanh with a lambda of at most 1 and no offset keeps each pair's sum within 1"
    )))
}

/// The edges into each concept, but for those whose greater end is at most `threshold`.
fn incoming_edges(map: &Map, threshold: f64) -> Result<Vec<Vec<PairEdge>>> {
    let (weights, labels) = (&map.lags()[0], map.labels());
    let lowers = weights.collapse(|parts| parts[0])?;
    let uppers = weights.collapse(|parts| parts[parts.len() - 1])?;
    let mut incoming = vec![Vec::new(); map.size()];
    for (cause, effect) in weights.pairs() {
        let (lower, upper) = (lowers.get(cause, effect), uppers.get(cause, effect));
        let is_negative = lower < 0.0;
        let (least, most) = if is_negative { (-upper, -lower) } else { (lower, upper) };
        if least < 0.0 || most > 1.0 {
            let (from, to) = (&labels[cause], &labels[effect]);
            let fault = if least < 0.0 { "has no one sign" } else { "is stronger than 1" };
            return Err(Error::NotForPairs(format!(
                "the edge from {from:?} to {to:?}, which {fault}"
            )));
        }
        let pair = Pair { membership: least, non_membership: 1.0 - most };
        incoming[effect].extend((most > threshold).then_some(PairEdge {
            cause,
            pair,
            is_negative,
        }));
    }
    Ok(incoming)
}

fn label(labels: &[String], index: usize) -> Result<&String> {
    labels.get(index).ok_or(Error::Index { index, concepts: labels.len() })
}
