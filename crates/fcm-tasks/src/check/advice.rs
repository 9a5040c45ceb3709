//! The verdict in plain words.

use fcm_plot::numbers::counted;
use fcm_theory::{Basins, MAX_LAMBDA, Proof, Test, Verdict};

use super::{AttractorCounts, Convergence, LambdaLimits};

/// One part of a verdict in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paragraph {
    /// Such as `Proof`.
    pub heading: &'static str,
    /// Its sentences.
    pub text: String,
}

/// What the user could change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// The proof is for these clamps only, since lambda is above the safe value.
    CheckEachScenario,
    /// Nothing, unless start values should matter.
    AnchorStarts,
    /// This lambda or less gives one sure result.
    LowerLambda(f64),
    /// No bound on feedback is known for this activation.
    ChangeActivation,
}

impl Convergence {
    /// The verdict and what follows from it, in the order of reading.
    pub fn paragraphs(&self) -> Vec<Paragraph> {
        let report = &self.report;
        let all = [
            ("Verdict", Some(format!("{}. {}", report.verdict.name(), meaning(self)))),
            ("Proof", report.proof.map(proof_in_words)),
            ("Basins", self.basins.as_ref().map(basins)),
            ("Unproved", unproved(self).filter(|_| self.conclusive_basins().is_none())),
            ("Scenarios", Some(for_scenarios(report.verdict).to_owned())),
            ("Lambda", lambda(self.lambda)),
        ];
        all.into_iter()
            .filter_map(|(heading, text)| Some(Paragraph { heading, text: text? }))
            .collect()
    }

    /// What the user could change, if anything.
    pub fn remedy(&self) -> Option<Remedy> {
        let (lambda, safe) =
            (self.settings.activation.named().get_or("lambda", 0.0), self.lambda.safe);
        match self.report.verdict {
            Verdict::Unique | Verdict::Convergent if safe.is_some_and(|safe| lambda > safe) => {
                Some(Remedy::CheckEachScenario)
            }
            Verdict::Unique => Some(Remedy::AnchorStarts),
            Verdict::Convergent => None,
            _ => Some(safe.map_or(Remedy::ChangeActivation, Remedy::LowerLambda)),
        }
    }
}

fn meaning(findings: &Convergence) -> String {
    let (report, search) = (&findings.report, &findings.report.search);
    let AttractorCounts { fixed_points, cycles } = match findings.conclusive_basins() {
        Some(all) => AttractorCounts { fixed_points: all.fixed_points(), cycles: all.cycles() },
        None => AttractorCounts::of(search),
    };
    let found = format!(
        "{} reached {} and {}",
        counted(search.starts, "start"),
        counted(fixed_points, "fixed point"),
        counted(cycles, "cycle")
    );
    let found = match search.unsettled.len() {
        0 => found,
        count => format!("{found}; {count} had not settled after {} steps", search.max_steps),
    };
    let is_anchored = findings.settings.rule.named().get_or("phi", 1.0) < 1.0;
    let words = match report.verdict {
        Verdict::Unique => "Every start reaches the same fixed point.".to_owned(),
        Verdict::Convergent => "Every run settles, at a point that depends on its start.".to_owned(),
        Verdict::Multiple if is_anchored => {
            format!("Even with one a⁰ for all, different states end at different fixed points: {found}.")
        }
        Verdict::Multiple => format!("Different starts end at different fixed points: {found}."),
        Verdict::Cycle if findings.basins.is_some() && !findings.rests_on_basins => {
            format!("The baseline settles, but with other start values as a⁰ some runs oscillate for ever: {found}.")
        }
        Verdict::Cycle => format!("Some runs oscillate for ever: {found}."),
        Verdict::Undecided if report.proof_for_baseline.is_some() => {
            "The baseline provably settles, but for other starts there is neither a proof nor a counterexample.".to_owned()
        }
        Verdict::Undecided => format!("There is neither a proof nor a counterexample: {found}."),
    };
    match (findings.map.crisp_lags().is_ok(), report.proof) {
        (true, _) => words,
        (false, Some(_)) => words + " That holds for each choice of weights within their ranges.",
        (false, None) => words + " The search used the mean of each weight.",
    }
}

fn proof_in_words(proof: Proof) -> String {
    let reason = match proof.test {
        Test::NoLoops => "no feedback loop can carry a difference between two runs",
        Test::LoopGain => "every feedback loop shrinks differences, even if all signs agreed",
        Test::BalancedNorm => "each step brings any two runs closer, in a weighted distance",
        Test::Sector => "a quadratic measure of the gap between any two runs always falls",
        Test::SecantSector => "a quadratic measure of the gap to the fixed point always falls",
        Test::EveryState => {
            return "Every state was followed to the same end (every-state).".into();
        }
    };
    let bounds = if proof.needs_affine_bounds { "affine bounds" } else { "bounds" };
    format!("Within the {bounds} below, {reason} ({}).", proof.test.name())
}

fn basins(all: &Basins) -> String {
    let scope = if all.is_anchored() {
        " That is for the baseline's a⁰, which keeps acting on every run under these settings."
    } else {
        ""
    };
    format!("Every state was followed, {} in all, so each basin is exact.{scope}", all.states())
}

fn unproved(findings: &Convergence) -> Option<String> {
    let (concepts, labels) = (&findings.report.unproved, findings.map.labels());
    let names: Vec<_> = concepts.iter().take(8).map(|&at| labels[at].as_str()).collect();
    let more = match concepts.len() - names.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!names.is_empty()).then(|| format!("The feedback among {}{more}.", names.join(", ")))
}

fn for_scenarios(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Unique => "Start values are forgotten, so only clamps can change a result.",
        Verdict::Convergent => "Both clamps and start values change a result.",
        Verdict::Multiple => {
            "A change may be a jump to another attractor rather than the effect of a clamp. Try several starts."
        }
        Verdict::Cycle => {
            "A result may be the mean of an oscillation, and no equilibrium. Read its range too."
        }
        Verdict::Undecided => {
            "Read each run's outcome, and try several starts before you trust a change."
        }
    }
}

fn lambda(limits: LambdaLimits) -> Option<String> {
    let shown = |lambda: f64| {
        if lambda < MAX_LAMBDA { short_lambda(lambda) } else { format!("{MAX_LAMBDA} at least") }
    };
    Some(format!(
        "Proved safe, whatever is clamped, up to {}. Nearly linear up to {}. Auto is {}.",
        shown(limits.safe?),
        shown(limits.near_linear?),
        short_lambda(limits.auto?)
    ))
}

/// A lambda with five digits at most, which leaves a safe value as it is.
pub fn short_lambda(lambda: f64) -> String {
    format!("{lambda:.4e}").parse().unwrap_or(lambda).to_string()
}
