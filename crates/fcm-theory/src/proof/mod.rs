//! Proofs that every run settles, and that runs with one a⁰ settle at one point.

mod affine;
pub(crate) mod loops;
pub(crate) mod norm;
mod secant;
pub(crate) mod sector;

use loops::Group;

use crate::bounds::Enclosure;
use crate::{Interval, System};

/// The most concepts in one group of loops for the tests that need dense matrices.
pub(crate) const MOST_DENSE: usize = 1500;
/// The most concepts in a map whose bounds are tightened by affine arithmetic.
const MOST_AFFINE: usize = 150;

/// A sufficient condition for convergence. They are listed, and tried, cheapest first.
///
/// D holds each concept's largest slope within its bounds, and G is the transposed effective matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    /// No feedback loop remains among the concepts that can still move.
    NoLoops,
    /// ρ(D·|G|) < 1. It is the only test for several lags or uncertain weights.
    LoopGain,
    /// ‖P·D·G·P⁻¹‖₂ < 1 for a diagonal P.
    BalancedNorm,
    /// A quadratic Lyapunov function exists for all slopes within their ranges.
    Sector,
    /// The same for the slopes of chords from a computed fixed point. It proves attraction to that
    /// point up to its residual of 1e-12.
    SecantSector,
    /// Each of finitely many states was followed to one fixed point. Only [`find_basins`](crate::find_basins)
    /// shows that.
    EveryState,
}

/// Why a system converges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Proof {
    /// Whether the bounds of Eqs. 8 to 11 had to be tightened by affine arithmetic first.
    pub needs_affine_bounds: bool,
    /// The hardest test that any group of loops needed.
    pub test: Test,
}

/// What [`certify`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    /// If there is one, then for each a⁰ all runs reach one fixed point.
    pub proof: Option<Proof>,
    /// For each concept, an interval that every run enters and stays in.
    pub bounds: Vec<Interval>,
    /// The concepts of the loops that no test could clear.
    pub unproved: Vec<usize>,
}

/// Tries to prove that a system converges. All tests are sufficient and none is necessary. They
/// run in floating point, with margins well above its rounding.
///
/// ```
/// use fcm_core::{Map, Settings, activation::Tanh, rule::Classic};
/// use fcm_theory::{System, certify};
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]])?;
/// let system = System::new(&map, &Settings::new(Classic, Tanh::new(0.9)), &[])?;
/// assert!(certify(&system).proof.is_some());
/// # Ok::<(), fcm_core::Error>(())
/// ```
pub fn certify(system: &System) -> Certificate {
    let mut enclosure = Enclosure::new(system);
    let edges: usize = system.incoming.iter().map(Vec::len).sum();
    enclosure.shrink(system, (300_000_000 / edges.max(1)).clamp(50, 1000));
    let mut prover = Prover { system, fixed_point: None };
    let (mut result, mut needs_affine_bounds) = (prover.prove(&enclosure), false);
    if result.is_err()
        && system.is_first_order_and_crisp()
        && !system.is_opaque
        && system.size() <= MOST_AFFINE
    {
        let before = enclosure.raw.clone();
        affine::tighten(system, &mut enclosure, 200);
        if enclosure.raw.iter().zip(before).any(|(now, before)| now.width() < 0.99 * before.width())
        {
            (result, needs_affine_bounds) = (prover.prove(&enclosure), true);
        }
    }
    let proof = result.as_ref().ok().map(|&test| Proof { needs_affine_bounds, test });
    Certificate { proof, bounds: enclosure.state, unproved: result.err().unwrap_or_default() }
}

/// A test that holds whatever else is clamped, and at whatever level.
pub fn certify_for_any_clamps(system: &System) -> Option<Test> {
    any_clamps_test(system, Test::Sector)
}

/// The same, among the tests up to `limit`.
pub(crate) fn any_clamps_test(system: &System, limit: Test) -> Option<Test> {
    // A clamp takes a concept's slope to 0, and can move the others' inputs anywhere.
    let slopes =
        (0..system.size()).map(|at| system.slopes(at, Interval::ALL).hull(Interval::point(0.0)));
    let groups = usable_groups(system, &slopes.collect::<Vec<_>>()).ok()?;
    groups.iter().try_fold(Test::NoLoops, |hardest, group| {
        Some(hardest.max(first_passed(system, group, limit)?))
    })
}

/// Whether one test clears every loop, with the slopes of `steps` steps of Eqs. 8 to 11. This is for
/// comparing tests; [`certify`] proves more.
pub fn passes_on_box(system: &System, test: Test, steps: usize) -> bool {
    let mut enclosure = Enclosure::new(system);
    enclosure.shrink(system, steps);
    let mut prover = Prover { system, fixed_point: None };
    usable_groups(system, &enclosure.slopes(system)).is_ok_and(|groups| {
        groups.iter().all(|group| match test {
            Test::SecantSector => prover.passes_with_chords(group, &enclosure),
            _ => test.passes(system, group),
        })
    })
}

struct Prover<'a> {
    system: &'a System,
    /// The raw inputs at a fixed point, once they have been looked for.
    fixed_point: Option<Option<Vec<f64>>>,
}

impl Prover<'_> {
    /// The hardest test that was needed, or the concepts for which all failed.
    fn prove(&mut self, enclosure: &Enclosure) -> Result<Test, Vec<usize>> {
        let (mut hardest, mut unproved) = (Test::NoLoops, Vec::new());
        for group in usable_groups(self.system, &enclosure.slopes(self.system))? {
            let by_tangents = first_passed(self.system, &group, Test::Sector);
            let by_chords =
                || self.passes_with_chords(&group, enclosure).then_some(Test::SecantSector);
            match by_tangents.or_else(by_chords) {
                Some(test) => hardest = hardest.max(test),
                None => unproved.extend(group.concepts),
            }
        }
        unproved.sort_unstable();
        if unproved.is_empty() { Ok(hardest) } else { Err(unproved) }
    }

    fn passes_with_chords(&mut self, group: &Group, enclosure: &Enclosure) -> bool {
        let system = self.system;
        if system.remembers_start() || !allows_dense(system, group) {
            return false;
        }
        let Some(inputs) =
            self.fixed_point.get_or_insert_with(|| secant::fixed_point_inputs(system))
        else {
            return false;
        };
        let mut group = group.clone();
        for (slopes, &at) in group.slopes.iter_mut().zip(&group.concepts) {
            let chords = secant::chord_slopes(system, at, inputs[at], enclosure.raw[at]);
            *slopes = chords.widened(loops::MARGIN * chords.magnitude());
        }
        first_passed(system, &group, Test::Sector).is_some()
    }
}

impl Test {
    /// A short name in lower case with hyphens.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoLoops => "no-loops",
            Self::LoopGain => "loop-gain",
            Self::BalancedNorm => "balanced-norm",
            Self::Sector => "sector",
            Self::SecantSector => "secant-sector",
            Self::EveryState => "every-state",
        }
    }

    fn passes(self, system: &System, group: &Group) -> bool {
        match self {
            Self::LoopGain => group.absolute_radius(|radius| !radius.contains(1.0)).high < 1.0,
            Self::BalancedNorm => allows_dense(system, group) && norm::passes(group),
            Self::Sector => allows_dense(system, group) && sector::passes(group),
            Self::NoLoops | Self::SecantSector | Self::EveryState => false,
        }
    }
}

pub(crate) fn allows_dense(system: &System, group: &Group) -> bool {
    let has_slopes = group.slopes.iter().all(|slopes| slopes.width().is_finite());
    has_slopes && system.is_first_order_and_crisp() && group.size() <= MOST_DENSE
}

fn first_passed(system: &System, group: &Group, limit: Test) -> Option<Test> {
    [Test::LoopGain, Test::BalancedNorm, Test::Sector]
        .into_iter()
        .find(|&test| test <= limit && test.passes(system, group))
}

/// The groups of loops, or the concepts that rule out any proof.
fn usable_groups(system: &System, slopes: &[Interval]) -> Result<Vec<Group>, Vec<usize>> {
    let groups = loops::groups(system, slopes);
    let is_unbounded = |&concept: &usize| !slopes[concept].width().is_finite();
    // An activation that couples concepts makes loops of its own. And a loop only nears its limit,
    // so a jump in the activation of any concept that it feeds could flicker for ever.
    if (0..system.size()).any(|at| is_unbounded(&at)) && (system.is_opaque || !groups.is_empty()) {
        let mut looped: Vec<_> = groups.into_iter().flat_map(|group| group.concepts).collect();
        looped.sort_unstable();
        return Err(looped);
    }
    Ok(groups)
}
