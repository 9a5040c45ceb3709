//! Which scenarios run: those of the flags, of a table, or of the map's own file.

use fcm_core::{Scenario, SettingsSpec, name_key};
use fcm_io::{MapFile, ScenarioColumns, ScenarioReader, StoredScenario};

use super::Context;
use crate::args::Simulate;
use crate::console::Console;
use crate::failure::Failure;

/// Checked scenarios, in the order in which they run.
pub(super) struct Queue<'a> {
    pub(super) scenarios: Box<dyn Iterator<Item = Result<Scenario, Failure>> + 'a>,
    pub(super) estimated_len: Option<u64>,
}

/// The stored scenarios that were asked for; all of them if no scenario flag was given.
pub(super) fn chosen_stored(
    args: &Simulate,
    file: &MapFile,
    console: &Console,
) -> Result<Vec<StoredScenario>, Failure> {
    let has_table = args.scenarios.is_some() || args.starts.is_some();
    if !args.stored.is_empty() || has_table || !args.clamp.is_empty() || !args.set.is_empty() {
        let found = args.stored.iter().map(|wanted| find_stored(&file.scenarios, wanted));
        return Ok(found.collect::<Result<Vec<_>, _>>()?.concat());
    }
    let (empty, chosen): (Vec<_>, Vec<_>) =
        file.scenarios.iter().cloned().partition(|stored| stored.scenario.is_empty());
    for stored in empty {
        console.note(format!(
            "the stored scenario {:?} clamps nothing, so it was skipped",
            stored.scenario.name
        ));
    }
    if chosen.is_empty() {
        console.note("only the baseline runs; add a scenario with --clamp NAME=VALUE");
    }
    Ok(chosen)
}

/// One result has one baseline, so its scenarios must agree on their settings.
pub(super) fn common_settings(
    args: &Simulate,
    from_file: &SettingsSpec,
    stored: &[StoredScenario],
) -> Result<SettingsSpec, Failure> {
    let of = |own: Option<&SettingsSpec>| args.reasoning.apply(own.unwrap_or(from_file));
    let first = of(stored.first().and_then(|first| first.settings.as_ref()));
    match stored.iter().find(|other| of(other.settings.as_ref()) != first) {
        Some(other) => Err(Failure::at(
            args.map.display(),
            format!(
                "the scenarios {:?} and {:?} were stored with different settings; \
                 run one at a time with --stored NAME, or all under one --preset",
                stored[0].scenario.name, other.scenario.name
            ),
        )),
        None => Ok(first),
    }
}

/// `--clamp` and `--set` make one scenario or, beside others, fill the blanks of each.
pub(super) fn queue<'a>(
    args: &Simulate,
    stored: Vec<StoredScenario>,
    shared: Scenario,
    context: &'a Context<'_>,
    console: &Console,
) -> Result<Queue<'a>, Failure> {
    let simulator = &context.simulator;
    let clamps = args.scenarios.as_ref().map(|path| (path, ScenarioColumns::Clamps));
    let starts = args.starts.as_ref().map(|path| (path, ScenarioColumns::Starts));
    let Some((path, kind)) = clamps.or(starts) else {
        let mut scenarios: Vec<_> = stored.into_iter().map(|stored| stored.scenario).collect();
        for scenario in &mut scenarios {
            scenario.fill_from(&shared);
            let place = format!("{}: scenario {:?}", context.source, scenario.name);
            simulator.check(scenario).map_err(|error| Failure::at(place, error))?;
        }
        scenarios.extend((scenarios.is_empty() && !shared.is_empty()).then_some(shared));
        let estimated_len = Some(scenarios.len() as u64);
        return Ok(Queue { scenarios: Box::new(scenarios.into_iter().map(Ok)), estimated_len });
    };
    let sheet = args.scenario_sheet.as_deref();
    let reader = ScenarioReader::open(console.open(path)?, sheet, simulator.map(), kind)?;
    let (place, estimated_len) = (reader.place().to_owned(), reader.estimated_len());
    reader.notes().iter().for_each(|note| console.note(format!("{place}: {note}")));
    let scenarios = reader.map(move |row| {
        let (line, mut scenario) = row?;
        scenario.fill_from(&shared);
        simulator.check(&scenario).map_err(|e| Failure::at(format!("{place}: row {line}"), e))?;
        Ok(scenario)
    });
    Ok(Queue { scenarios: Box::new(scenarios), estimated_len })
}

fn find_stored(all: &[StoredScenario], wanted: &str) -> Result<Vec<StoredScenario>, Failure> {
    let is_named = |stored: &&StoredScenario| name_key(&stored.scenario.name) == name_key(wanted);
    let mut found: Vec<_> = all.iter().filter(is_named).cloned().collect();
    if found.is_empty() {
        let index = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        found.extend(index.and_then(|index| all.get(index)).cloned());
    }
    if found.is_empty() {
        let names: Vec<_> = all.iter().map(|stored| &stored.scenario.name).collect();
        return Err(Failure::at(
            "--stored",
            format!("there is no scenario {wanted:?} among {names:?}"),
        ));
    }
    Ok(found)
}
