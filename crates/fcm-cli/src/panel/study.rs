//! Maps with the settings and scenarios to run them under.

use fcm_analysis::uncertainty::Uncertainty;
use fcm_core::{Map, Scenario, Settings, Simulator};
use fcm_io::{ScenarioColumns, ScenarioReader};

use super::Gathered;
use crate::args::{Maps, Questions, Reasoning, Sampling, Varied, scenario};
use crate::console::Console;
use crate::failure::Failure;
use crate::settings::settings_in_words;

const MOST_SCENARIOS: usize = 1000;

pub(super) struct Study {
    pub(super) maps: Gathered,
    /// The combined map, with each weight's centre.
    pub(super) map: Map,
    pub(super) settings: Settings,
    pub(super) scenarios: Vec<Scenario>,
}

impl Study {
    pub(super) fn read(
        args: &Maps,
        questions: &Questions,
        reasoning: &Reasoning,
        console: &Console,
    ) -> Result<Self, Failure> {
        let mut maps = Gathered::read(
            args,
            Some(reasoning),
            questions.scenarios.as_deref().as_slice(),
            console,
        )?;
        let settings = maps.spec(reasoning, console)?.resolve()?;
        reasoning.overridden().for_each(|name| maps.panel.share_parameter(name));
        let map = maps.panel.aggregate(maps.pooling)?.centred()?;
        let simulator =
            Simulator::new(&map, &settings).map_err(|error| Failure::at(&maps.source, error))?;
        let (shared, mut scenarios) =
            (scenario(&questions.clamp, &questions.set, &simulator)?, Vec::new());
        if let Some(path) = &questions.scenarios {
            let reader =
                ScenarioReader::open(maps.loaded.open(path)?, None, &map, ScenarioColumns::Clamps)?;
            let place = reader.place().to_owned();
            console.notes_in(&place, reader.notes());
            for row in reader {
                let (line, mut own) = row?;
                own.fill_from(&shared);
                simulator
                    .check(&own)
                    .map_err(|error| Failure::at(format!("{place}: row {line}"), error))?;
                scenarios.push(own);
                if scenarios.len() > MOST_SCENARIOS {
                    return Err(Failure::at(
                        place,
                        format!(
                            "there are more than {MOST_SCENARIOS} scenarios, which is the limit here"
                        ),
                    ));
                }
            }
        } else if !shared.is_empty() {
            scenarios.push(shared);
        } else {
            for stored in maps
                .lone()
                .iter()
                .flat_map(|own| &own.scenarios)
                .filter(|own| !own.scenario.is_empty())
            {
                match stored
                    .settings
                    .as_ref()
                    .is_none_or(|own| reasoning.apply(own) == settings.spec())
                {
                    true => scenarios.push(stored.scenario.clone()),
                    false => console.note(format!(
                        "the stored scenario {:?} has other settings, so it was skipped",
                        stored.scenario.name
                    )),
                }
            }
        }
        for (number, own) in (1..).zip(&mut scenarios).filter(|own| own.1.name.trim().is_empty()) {
            own.name = format!("Scenario {number}");
        }
        Ok(Self { maps, map, settings, scenarios })
    }

    pub(super) fn plan(&self, args: &Sampling, console: &Console) -> Uncertainty {
        let (usual, count) = (Uncertainty::default(), self.maps.panel.people().len());
        let is_shaped = args.distribution.is_some() || args.spread.is_some();
        let mut varied = args.vary.clone();
        varied.extend((is_shaped && !varied.contains(&Varied::Starts)).then_some(Varied::Weights));
        if varied.is_empty() {
            varied.extend(if count > 1 {
                Some(Varied::People)
            } else {
                self.maps.panel.is_crisp().then_some(Varied::Weights)
            });
            (count == 1 && !varied.is_empty()).then(|| console.note("one map shows no disagreement, so its weights were varied by ±0.1; see --spread"));
        }
        if is_shaped && !self.maps.panel.is_crisp() {
            console.note("a weight that is a range is drawn within it, evenly or by a triangle, whatever --spread says");
        }
        let plan = Uncertainty {
            varies_people: varied.contains(&Varied::People),
            varies_weights: varied.contains(&Varied::Weights),
            varies_starts: varied.contains(&Varied::Starts),
            distribution: args.distribution.unwrap_or_default(),
            spread: args.spread.unwrap_or(usual.spread),
            samples: args.samples as usize,
            level: args.level,
            pooling: self.maps.pooling,
        };
        plan.caveat(&self.maps.panel).into_iter().for_each(|own| console.note(own));
        plan
    }

    pub(super) fn find(&self, target: Option<&str>) -> Result<Option<usize>, Failure> {
        target
            .map(|own| self.map.find(own))
            .transpose()
            .map_err(|error| Failure::at("--target", error))
    }

    /// The first lines of a result.
    pub(super) fn in_words(&self) -> String {
        format!(
            "{}\nSettings: {}",
            self.maps.in_words(),
            settings_in_words(&self.map, &self.settings)
        )
    }

    /// What every result in JSON has.
    pub(super) fn json(&self) -> serde_json::Value {
        let maps: Vec<_> = self.maps.panel.people().iter().map(|own| own.name()).collect();
        let settings = crate::settings::settings_as_json(&self.map, &self.settings);
        serde_json::json!({"concepts": self.map.labels(), "maps": maps, "pooling": self.maps.pooling, "settings": settings})
    }
}
