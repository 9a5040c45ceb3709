//! A verdict on a map, with its evidence.

use std::ops::ControlFlow;

use fcm_core::{Map, Outcome, Result, Settings};

use crate::attractors::{Anchor, search};
use crate::{
    Attractor, AttractorSearch, Interval, Proof, System, certify, certify_for_any_clamps,
    with_lambda,
};

/// What is known of a map's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Proved: every start reaches one fixed point.
    Unique,
    /// Proved: every start reaches a fixed point, which depends on the start.
    Convergent,
    /// Two starts were found that reach different fixed points, under one a⁰.
    Multiple,
    /// A start was found that ends in a cycle, and no two fixed points were.
    Cycle,
    /// There is neither a proof nor a counterexample.
    Undecided,
}

/// What [`check`] found. States and bounds are in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvergenceReport {
    /// The conclusion.
    pub verdict: Verdict,
    /// Why, if the verdict is `Unique` or `Convergent`.
    pub proof: Option<Proof>,
    /// A proof for the baseline's a⁰ alone, where there is none for every a⁰.
    pub proof_for_baseline: Option<Proof>,
    /// For each concept, an interval that every run enters and stays in.
    pub bounds: Vec<Interval>,
    /// The concepts of the loops that no test could clear.
    pub unproved: Vec<usize>,
    /// The attractors that were found. After a proof, one run finds the only one.
    pub search: AttractorSearch,
}

/// The verdict at one λ.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepPoint {
    /// The slope.
    pub lambda: f64,
    /// The conclusion there.
    pub verdict: Verdict,
    /// The attractors that were found there, in the user's units.
    pub search: AttractorSearch,
}

impl Verdict {
    /// `unique`, `convergent`, `multiple`, `cycle` or `undecided`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unique => "unique",
            Self::Convergent => "convergent",
            Self::Multiple => "multiple",
            Self::Cycle => "cycle",
            Self::Undecided => "undecided",
        }
    }
}

/// Proves that a map converges under these `(concept, level)` clamps, or searches for starts that
/// show otherwise. The search takes its seed from the settings.
///
/// ```
/// use fcm_core::{Map, Settings, activation::Tanh, rule::Classic};
/// use fcm_theory::{Verdict, check};
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]])?;
/// let steep = Settings::new(Classic, Tanh::new(2.0));
/// assert_eq!(check(&map, &steep, &[])?.verdict, Verdict::Multiple);
/// assert_eq!(check(&map, &steep, &[(0, 1.0)])?.verdict, Verdict::Unique);
/// # Ok::<(), fcm_core::Error>(())
/// ```
///
/// # Errors
/// As for [`System::new`].
pub fn check(map: &Map, settings: &Settings, clamps: &[(usize, f64)]) -> Result<ConvergenceReport> {
    let report = check_watched(map, settings, clamps, &mut |_| ControlFlow::Continue(()))?;
    Ok(report.expect("only an observer cancels"))
}

/// As [`check`], with an observer that hears the share of the work that is done. `None` if that breaks.
///
/// # Errors
/// As for [`System::new`].
pub fn check_watched(
    map: &Map,
    settings: &Settings,
    clamps: &[(usize, f64)],
    watch: &mut dyn FnMut(f64) -> ControlFlow<()>,
) -> Result<Option<ConvergenceReport>> {
    let system = System::new(map, settings, clamps)?;
    let (certificate, seed) = (certify(&system), settings.conventions.seed);
    // Scalings are found by heuristics, so on rare maps only the wider slopes lead to a proof.
    let for_any_clamps =
        || certify_for_any_clamps(&system).map(|test| Proof { needs_affine_bounds: false, test });
    let proof = certificate.proof.or_else(for_any_clamps);
    let starts = match proof {
        Some(_) => 1,
        None if system.size() <= 200 => 256,
        None => 64,
    };
    let share = if system.remembers_start() { 0.45 } else { 0.9 };
    let Some(mut search) =
        search(&system, starts, seed, Anchor::Baseline, &mut |done| watch(0.1 + share * done))?
    else {
        return Ok(None);
    };
    let mut verdict = match proof {
        Some(_) if system.remembers_start() => Verdict::Convergent,
        Some(_) => Verdict::Unique,
        None => witnessed(&search.attractors),
    };
    let mut proof_for_baseline = None;
    if verdict == Verdict::Undecided && system.remembers_start() {
        // Another a⁰ may still cycle. Its fixed points differ by design, and so show nothing.
        let watch = &mut |done| watch(0.1 + share * (1.0 + done));
        let Some(mut others) = self::search(&system, starts, seed, Anchor::OwnStart, watch)? else {
            return Ok(None);
        };
        others.attractors.retain(|attractor| attractor.run.outcome != Outcome::FixedPoint);
        if others.attractors.is_empty() {
            proof_for_baseline = certify(&system.anchored()).proof;
        } else {
            (verdict, search) = (Verdict::Cycle, others);
        }
    }
    let bounds = certificate.bounds.iter().zip(map.concepts()).map(|(bounds, concept)| {
        Interval::between(concept.scaling.to_user(bounds.low), concept.scaling.to_user(bounds.high))
    });
    let unproved = if proof.is_some() { Vec::new() } else { certificate.unproved };
    to_user_units(&mut search, map);
    Ok(Some(ConvergenceReport {
        verdict,
        proof,
        proof_for_baseline,
        bounds: bounds.collect(),
        unproved,
        search,
    }))
}

/// Checks the map at each λ in turn. The work is done as the iterator is read, so the caller can
/// show progress or stop.
///
/// # Errors
/// An item is an error where [`with_lambda`] or [`check`] gives one.
pub fn sweep<'a>(
    map: &'a Map,
    settings: &'a Settings,
    clamps: &'a [(usize, f64)],
    lambdas: impl IntoIterator<Item = f64> + 'a,
) -> impl Iterator<Item = Result<SweepPoint>> + 'a {
    lambdas.into_iter().map(move |lambda| {
        let (map, settings) = with_lambda(map, settings, lambda)?;
        let ConvergenceReport { verdict, search, .. } = check(&map, &settings, clamps)?;
        Ok(SweepPoint { lambda, verdict, search })
    })
}

fn witnessed(attractors: &[Attractor]) -> Verdict {
    let points = attractors.iter().filter(|found| found.run.outcome == Outcome::FixedPoint).count();
    match points {
        2.. => Verdict::Multiple,
        _ if points < attractors.len() => Verdict::Cycle,
        _ => Verdict::Undecided,
    }
}

fn to_user_units(search: &mut AttractorSearch, map: &Map) {
    let states =
        search.attractors.iter_mut().flat_map(|Attractor { run, start, anchor, .. }| {
            let ends = run.range.iter_mut().flat_map(|range| [&mut range.low, &mut range.high]);
            [&mut run.state, start, anchor].into_iter().chain(ends)
        });
    states.chain(&mut search.unsettled).for_each(|state| map.to_user_units(state));
}
