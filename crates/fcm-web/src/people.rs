//! The maps from which one was combined.

use std::collections::HashMap;

use fcm_core::{Map, Scenario};
use fcm_io::{MapFile, StoredScenario};
use fcm_tasks::Context;
use fcm_tasks::layout::place_loose;
use fcm_tasks::panel::{CombinedMaps, PanelRequest};

use crate::Result;
use crate::question::context;

#[derive(Debug)]
pub(crate) struct People {
    pub(crate) files: Vec<(String, MapFile)>,
    pub(crate) combined: CombinedMaps,
}

pub(crate) fn combine(
    files: Vec<(String, MapFile)>,
    context: &mut Context<'_>,
) -> Result<CombinedMaps> {
    Ok(PanelRequest::default().run(files, context)?)
}

impl People {
    pub(crate) fn new(files: Vec<(String, MapFile)>) -> Result<Self> {
        Ok(Self { combined: combine(files.clone(), &mut context())?, files })
    }

    /// A person's concepts, weights and notes, with the names, places, groups, settings and scenarios of
    /// the `shared` map. So the drawing stands still, and one scenario goes from person to person.
    pub(crate) fn part_in(&self, person: usize, shared: &MapFile) -> Result<MapFile> {
        let (own, places) = (&self.files[person].1, &self.combined.panel().people()[person]);
        let (mut concepts, lags) = own.map.clone().into_parts();
        let mut own_index = HashMap::new();
        for (index, concept) in concepts.iter_mut().enumerate() {
            let id = places.place(index).map(|at| &self.combined.map().concepts()[at].id);
            // Two of a person's concepts may have been matched with one.
            let id = id.filter(|id| !own_index.contains_key(*id));
            concept.id = id.cloned().unwrap_or_else(|| format!("own {index}"));
            own_index.insert(concept.id.clone(), index);
        }
        let place = |at: usize| own_index.get(&shared.map.concepts()[at].id).copied();
        for (at, concept) in shared.map.concepts().iter().enumerate() {
            place(at).into_iter().for_each(|index| concepts[index].name.clone_from(&concept.name));
        }

        let mut details = own.details.clone();
        details.group_names.clone_from(&shared.details.group_names);
        details.concepts.values_mut().for_each(|own| (own.position, own.group) = (None, 0));
        for (&at, theirs) in &shared.details.concepts {
            if let Some(index) = place(at) {
                let own = details.concepts.entry(index).or_default();
                (own.position, own.group) = (theirs.position, theirs.group);
                own.preferred = theirs.preferred;
            }
        }
        let values = |values: &[(usize, f64)]| {
            values.iter().filter_map(|&(at, value)| Some((place(at)?, value))).collect()
        };
        let scenario = |StoredScenario { scenario, settings, hidden }: &StoredScenario| {
            let (starts, clamps) = (values(&scenario.starts), values(&scenario.clamps));
            StoredScenario {
                scenario: Scenario { name: scenario.name.clone(), starts, clamps },
                settings: settings.clone(),
                hidden: hidden.iter().copied().filter_map(place).collect(),
            }
        };
        let scenarios = shared.scenarios.iter().map(scenario).collect();
        let (map, settings) = (Map::new(concepts, lags)?, shared.settings.clone());
        let mut file = MapFile { map, settings, scenarios, details };
        place_loose(&mut file);
        Ok(file)
    }
}
