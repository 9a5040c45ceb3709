//! The verdict in plain words.

use fcm_theory::{MAX_LAMBDA, Proof, Test, Verdict};

use super::{Findings, counts};
use crate::text::counted;

/// `(heading, paragraph)`, in the order of reading.
pub(super) fn paragraphs(findings: &Findings) -> Vec<(&'static str, String)> {
    let report = &findings.report;
    let all = [
        ("Verdict", Some(format!("{}. {}", report.verdict.name(), meaning(findings)))),
        ("Proof", report.proof.map(proof_in_words)),
        ("Unproved", unproved(findings)),
        ("Scenarios", Some(for_scenarios(report.verdict).to_owned())),
        ("Lambda", lambda(findings)),
        ("To change", remedy(findings)),
    ];
    all.into_iter().filter_map(|(heading, words)| Some((heading, words?))).collect()
}

fn meaning(findings: &Findings) -> String {
    let (report, search) = (&findings.report, &findings.report.search);
    let (points, cycles) = counts(search);
    let found = format!(
        "{} reached {} and {}",
        counted(search.starts, "start"),
        counted(points, "fixed point"),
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
    };
    let bounds = if proof.needs_affine_bounds { "affine bounds" } else { "bounds" };
    format!("Within the {bounds} below, {reason} ({}).", proof.test.name())
}

fn unproved(findings: &Findings) -> Option<String> {
    let (concepts, labels) = (&findings.report.unproved, findings.map.labels());
    let names: Vec<_> = concepts.iter().take(8).map(|&at| labels[at].as_str()).collect();
    let more = if concepts.len() > 8 {
        format!(" and {} more", concepts.len() - 8)
    } else {
        String::new()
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

fn lambda(findings: &Findings) -> Option<String> {
    let shown = |lambda: f64| {
        if lambda < MAX_LAMBDA { short(lambda) } else { format!("{MAX_LAMBDA} at least") }
    };
    Some(format!(
        "Proved safe, whatever is clamped, up to {}. Nearly linear up to {}. Auto is {}.",
        shown(findings.safe?),
        shown(findings.near_linear?),
        short(findings.auto_lambda()?)
    ))
}

/// Five digits at most, which leaves a safe value as it is.
pub(super) fn short(lambda: f64) -> String {
    format!("{lambda:.4e}").parse().unwrap_or(lambda).to_string()
}

fn remedy(findings: &Findings) -> Option<String> {
    let lambda = findings.settings.activation.named().get_or("lambda", 0.0);
    let is_above_safe = findings.safe.is_some_and(|safe| lambda > safe);
    let other_clamps =
        "Lambda is above the safe value, so check each scenario's clamps with --clamp.";
    match (findings.report.verdict, findings.safe) {
        (Verdict::Unique | Verdict::Convergent, _) if is_above_safe => Some(other_clamps.into()),
        (Verdict::Unique, _) => Some("Nothing; or use --rule quasi if start values should matter.".into()),
        (Verdict::Convergent, _) => None,
        (_, Some(safe)) => Some(format!(
            "For one sure result, use --lambda {} or less, or weaken that feedback. --sweep shows where the behaviour changes.",
            short(safe)
        )),
        (_, None) => Some("No bound on feedback is known for this activation. With sigmoid or tanh, --lambda auto converges.".into()),
    }
}
