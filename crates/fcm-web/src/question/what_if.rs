//! Questions about one scenario. Each `file` stores just that one.

use fcm_core::{Map, Outcome};
use fcm_data::Bounds;
use fcm_io::MapFile;
use fcm_learn::NamedRange;
use fcm_tasks::check::{CheckRequest, Convergence, Remedy, short_lambda};
use fcm_tasks::panel::Scenarios;
use fcm_tasks::scenario::Assignment;
use fcm_tasks::simulate::{PreparedMap, SimulateRequest, Simulation};
use fcm_tasks::solve::SolveRequest;
use fcm_tasks::uncertainty::{Estimates, UncertaintyRequest};
use serde::Deserialize;
use serde_json::{Value, json};

use super::context;
use crate::document::Document;
use crate::{Error, Result};

/// The values that a concept should have or may have, in the user's units.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Range {
    /// The concept's.
    pub id: String,
    /// The least, if there is one.
    pub low: Option<f64>,
    /// The greatest, if there is one.
    pub high: Option<f64>,
}

/// Keeps the last engine and baseline, so that a moving slider runs only its scenario.
#[derive(Debug, Default)]
pub(crate) struct Runner(Option<PreparedMap>);

impl Runner {
    /// The run is named after its clamps.
    pub(super) fn simulate(&mut self, file: &MapFile) -> Result<Simulation> {
        let bare = MapFile { scenarios: Vec::new(), ..file.clone() };
        self.0.take_if(|last| *last.file() != bare);
        let scenario = &file.scenarios[0].scenario;
        let (clamp, set) =
            (by_name(&file.map, &scenario.clamps), by_name(&file.map, &scenario.starts));
        let request = SimulateRequest { clamp, set, ..SimulateRequest::default() };
        Ok(self.0.get_or_insert_with(|| PreparedMap::new(bare)).run(&request, &mut context())?)
    }
}

pub(super) fn run(file: &MapFile, runner: &mut Runner) -> Result<Value> {
    let found = runner.simulate(file)?;
    let (baseline, run) = (&found.baseline, found.runs.first().unwrap_or(&found.baseline));
    let remarks = found.remarks.iter().map(ToString::to_string);
    Ok(json!({
        "ids": found.ids,
        "baseline": baseline.run.state,
        "run": run,
        "is_baseline": found.runs.is_empty(),
        "outcome": run.outcome_in_words(),
        "baseline_outcome": baseline.outcome_in_words(),
        "is_steady": ([baseline, run].iter().all(|each| each.run.outcome == Outcome::FixedPoint)),
        "notes": remarks.chain(found.ranges_in_words.clone()).collect::<Vec<_>>(),
    }))
}

pub(super) fn estimates(document: &Document, file: &MapFile) -> Result<Estimates> {
    let (maps, scenario) = (document.with_people(file)?, &file.scenarios[0].scenario);
    if scenario.is_empty() {
        return Err(Error::NoScenario);
    }
    let (clamp, set) = (by_name(&file.map, &scenario.clamps), by_name(&file.map, &scenario.starts));
    let scenarios = Scenarios { clamp, set, combine: Vec::new() };
    let request = UncertaintyRequest { scenarios, ..UncertaintyRequest::default() };
    Ok(request.run(&maps, None, &mut context())?)
}

pub(super) fn intervals(document: &Document, file: &MapFile) -> Result<Value> {
    let found = estimates(document, file)?;
    let (estimate, labels) = (&found.runs[0], &found.study.summary.concepts);
    let id = |label: &String| file.map.find(label).ok().map(|at| &file.map.concepts()[at].id);
    Ok(json!({
        "ids": labels.iter().map(id).collect::<Vec<_>>(),
        "low": estimate.low,
        "high": estimate.high,
        "method": found.method_in_words(),
        "cycles": estimate.cycles,
        "undecided": estimate.undecided,
    }))
}

pub(super) fn convergence(file: &MapFile) -> Result<Value> {
    let clamp = by_name(&file.map, &file.scenarios[0].scenario.clamps);
    let mut is_of_baseline = clamp.is_empty();
    // This runs after every edit, which following millions of states would hold up.
    let sampled = CheckRequest { sample: true, ..CheckRequest::default() };
    let mut found = CheckRequest { clamp, ..sampled.clone() }.run(file, &mut context())?;
    // Changes count from the baseline, and this proof does not cover that.
    if !is_of_baseline && found.report.proof.is_some() && !is_lambda_safe(&found) {
        let free = sampled.run(file, &mut context())?;
        if free.report.proof.is_none() {
            (found, is_of_baseline) = (free, true);
        }
    }
    let paragraphs = found.paragraphs().into_iter().map(|part| (part.heading, part.text));
    let (advice, lambda) = match found.remedy() {
        Some(Remedy::LowerLambda(safe)) => {
            let words =
                format!("For one sure result, use a lambda of {} or less.", short_lambda(safe));
            (Some(words), Some(safe))
        }
        Some(Remedy::CheckEachScenario) => (
            Some("Lambda is above the safe value, so other clamps may get another verdict.".into()),
            None,
        ),
        Some(Remedy::ChangeActivation) => (
            Some("For one sure result, use sigmoid or tanh with the automatic lambda.".into()),
            None,
        ),
        Some(Remedy::AnchorStarts) | None => (None, None),
    };
    Ok(json!({
        "verdict": found.report.verdict.name(),
        "is_of_baseline": is_of_baseline,
        "paragraphs": paragraphs.collect::<Vec<_>>(),
        "advice": advice,
        "safe_lambda": lambda,
    }))
}

/// Whether the map converges whatever is clamped.
fn is_lambda_safe(found: &Convergence) -> bool {
    let lambda = found.settings.activation.named().get_or("lambda", f64::INFINITY);
    found.lambda.safe.is_some_and(|safe| lambda <= safe)
}

pub(super) fn goal(file: &MapFile, goals: &[Range], levers: &[Range]) -> Result<Value> {
    let (map, scenario) = (&file.map, &file.scenarios[0].scenario);
    let named = |range: &Range| {
        let (low, high) =
            (range.low.unwrap_or(f64::NEG_INFINITY), range.high.unwrap_or(f64::INFINITY));
        let bounds = Bounds::new(low, high).ok_or(Error::EmptyRange)?;
        Ok(NamedRange::new(&map.labels()[map.index_of(&range.id)?], bounds))
    };
    // A concept that is asked about is no longer held where the scenario has it.
    let is_asked =
        |at: usize| goals.iter().chain(levers).any(|range| range.id == map.concepts()[at].id);
    let kept: Vec<_> = scenario.clamps.iter().copied().filter(|&(at, _)| !is_asked(at)).collect();
    let request = SolveRequest {
        goal: goals.iter().map(named).collect::<Result<_>>()?,
        lever: levers.iter().map(named).collect::<Result<_>>()?,
        clamp: by_name(map, &kept),
        set: by_name(map, &scenario.starts),
        ..SolveRequest::default()
    };
    let found = request.run(file, &mut context())?;
    let id = |at: usize| &map.concepts()[at].id;
    let goals = found.goals.iter().map(|goal| (id(goal.index), goal.value));
    Ok(json!({
        "is_reached": found.reached,
        "verdict": found.verdict.to_string(),
        "levers": found.levers.iter().map(|lever| (id(lever.index), lever.level, [lever.low, lever.high])).collect::<Vec<_>>(),
        "goals": goals.collect::<Vec<_>>(),
    }))
}

fn by_name(map: &Map, values: &[(usize, f64)]) -> Vec<Assignment> {
    values.iter().map(|&(at, value)| Assignment::new(&map.labels()[at], value)).collect()
}
