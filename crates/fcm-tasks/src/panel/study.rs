//! Combined maps with the settings and scenarios to run them under.

use fcm_analysis::{Panel, thinned};
use fcm_core::{Map, Scenario, Settings, Simulator};
use serde::{Deserialize, Serialize};

use super::{CombinedMaps, PanelSummary};
use crate::reasoning::StatedSettings;
use crate::scenario::{self, Assignment, ScenarioTable};
use crate::{About, Context, ErrorKind, NoteKind, Result};

const MOST_SCENARIOS: usize = 1000;

/// One scenario or, beside a table, what fills the blanks of each row. With neither, the scenarios are
/// those that a lone map stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenarios {
    /// Concepts to hold.
    pub clamp: Vec<Assignment>,
    /// Concepts to start at a value, and leave free.
    pub set: Vec<Assignment>,
    /// Clamps to run in all combinations: each concept free, and at each of its levels here.
    pub combine: Vec<Assignment>,
}

/// What was run.
#[derive(Clone, Debug, Serialize)]
pub struct Study {
    /// The maps.
    #[serde(flatten)]
    pub summary: PanelSummary,
    /// How they ran.
    pub settings: StatedSettings,
    #[serde(skip)]
    pub(crate) resolved: Settings,
    #[serde(skip)]
    pub(crate) panel: Panel,
    /// The combined map, with each weight's centre.
    #[serde(skip)]
    pub(crate) map: Map,
    #[serde(skip)]
    pub(crate) scenarios: Vec<Scenario>,
}

impl Study {
    pub(crate) fn new(
        maps: &CombinedMaps,
        asked: &Scenarios,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let (resolved, mut panel) = (maps.spec(context)?.resolve()?, maps.panel.clone());
        maps.request.reasoning.parameters().for_each(|(name, _)| panel.share_parameter(name));
        let map = thinned(&panel.aggregate(maps.pooling)?, maps.threshold)?.centred()?;
        let simulator = Simulator::new(&map, &resolved).about("maps")?;
        let shared = scenario::from_request(&asked.clamp, &asked.set, &simulator)?;
        let mut scenarios = match table {
            _ if !asked.combine.is_empty() => {
                let all =
                    scenario::combinations(&asked.combine, shared, table.is_some(), &simulator)?;
                all.first(MOST_SCENARIOS + 1)?
            }
            Some(table) => table.read(shared, &simulator, context)?.first(MOST_SCENARIOS + 1)?,
            None if shared.is_empty() => stored(maps, &resolved, context),
            None => vec![shared],
        };
        if scenarios.len() > MOST_SCENARIOS {
            return Err(ErrorKind::TooManyScenarios(MOST_SCENARIOS)).about("scenarios");
        }
        for (number, scenario) in (1..).zip(&mut scenarios) {
            if scenario.name.trim().is_empty() {
                scenario.name = format!("Scenario {number}");
            }
        }
        let settings = StatedSettings::new(&map, &resolved);
        Ok(Self { summary: maps.summary(), settings, resolved, panel, map, scenarios })
    }

    pub(crate) fn find_target(&self, target: Option<&str>) -> Result<Option<usize>> {
        target.map(|name| self.map.find(name)).transpose().about("target")
    }
}

/// The combined map's scenarios, or a lone map's if its concepts are the panel's.
fn stored(maps: &CombinedMaps, settings: &Settings, context: &mut Context<'_>) -> Vec<Scenario> {
    let all = match (&maps.annotated, &maps.files[..]) {
        (Some(file), _) => &file.scenarios[..],
        (_, [(_, only)]) if only.map.concepts() == maps.map.concepts() => &only.scenarios[..],
        _ => &[],
    };
    let (mut scenarios, reasoning) = (Vec::new(), &maps.request.reasoning);
    for stored in all.iter().filter(|stored| !stored.scenario.is_empty()) {
        match stored.settings.as_ref().is_none_or(|spec| reasoning.apply(spec) == settings.spec()) {
            true => scenarios.push(stored.scenario.clone()),
            false => context.note(NoteKind::OtherSettings(stored.scenario.name.clone())),
        }
    }
    scenarios
}
