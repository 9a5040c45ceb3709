//! Turns what people drew, and what their maps give, into the variables of a test.

use fcm_core::{Scenario, Settings, Simulator};
use fcm_data::observer::{Watch, unwatched};

use super::permutation::{Dealings, Tests, Variable};
use super::{Contrast, Group};
use crate::comparison::Comparison;
use crate::individual::{self, LEAST_CHANGE, OwnResults};
use crate::{Panel, Person, Result};

/// Tests quantities of the people who are in groups of two or more.
pub(super) struct Tester {
    /// Each person's place among those.
    places: Vec<Option<usize>>,
    /// For each group.
    is_tested: Vec<bool>,
    dealings: Option<Dealings>,
}

impl Tester {
    pub(super) fn new(
        panel: &Panel,
        groups: &[Group],
        permutations: usize,
        seed: u64,
    ) -> Result<Self> {
        let tested: Vec<_> = groups.iter().filter(|group| group.can_be_tested()).collect();
        let (mut places, mut labels) = (vec![None; panel.people().len()], Vec::new());
        for (label, group) in tested.iter().enumerate() {
            for &person in &group.members {
                places[person] = Some(labels.len());
                labels.push(label);
            }
        }
        let dealings = (tested.len() > 1).then(|| Dealings::new(&labels, permutations, seed));
        Ok(Self {
            places,
            is_tested: groups.iter().map(Group::can_be_tested).collect(),
            dealings: dealings.transpose()?,
        })
    }

    /// Tests one family, and gives each variable's `p` to its contrast.
    pub(super) fn test<'a>(
        &self,
        mut variables: Vec<Variable>,
        contrasts: impl Iterator<Item = &'a mut Contrast>,
        watch: Watch<'_>,
    ) -> Result<Option<Tests>> {
        let Some(dealings) = &self.dealings else { return Ok(None) };
        for Variable { values, .. } in &mut variables {
            values.retain_mut(|(person, _)| {
                self.places[*person].map(|place| *person = place).is_some()
            });
        }
        let tests = dealings.test(&variables, watch)?;
        for ((contrast, &p), variable) in contrasts.zip(&tests.p).zip(&variables) {
            let known = contrast
                .values
                .iter()
                .zip(&self.is_tested)
                .filter(|(value, is_tested)| **is_tested && !value.is_nan());
            contrast.p = (known.count() > 1 && (!variable.has_gaps || !variable.values.is_empty()))
                .then_some(p);
        }
        Ok(Some(tests))
    }

    /// The groups' means of some measures that every person has.
    pub(super) fn test_means(
        &self,
        panel: &Panel,
        groups: &[Group],
        measures: impl Fn(&Person) -> Vec<f64>,
    ) -> Result<Vec<Contrast>> {
        let rows: Vec<_> = panel.people().iter().map(measures).collect();
        let measure = |at: usize| {
            let mean = |Group { members, .. }: &Group| {
                members.iter().map(|&person| rows[person][at]).sum::<f64>() / members.len() as f64
            };
            let values = rows.iter().map(|row| row[at]).enumerate().collect();
            (
                Contrast { values: groups.iter().map(mean).collect(), p: None },
                Variable { values, has_gaps: false },
            )
        };
        let (mut contrasts, variables): (Vec<_>, _) = (0..rows[0].len()).map(measure).unzip();
        self.test(variables, contrasts.iter_mut(), unwatched())?;
        Ok(contrasts)
    }

    pub(super) fn test_results(
        &self,
        panel: &Panel,
        groups: &[Group],
        settings: &Settings,
        scenarios: &[Scenario],
        watch: Watch<'_>,
    ) -> Result<Vec<Vec<Contrast>>> {
        if scenarios.is_empty() {
            return Ok(Vec::new());
        }
        let (own, size) = (individual::run(panel, settings, scenarios)?, panel.concepts().len());
        let mut results = vec![vec![Contrast::default(); size]; scenarios.len()];
        for Group { concepts, map, .. } in groups {
            let simulator = Simulator::owning(map.centred()?, settings)?;
            for (contrasts, (scenario, run)) in
                results.iter_mut().zip(scenarios.iter().zip(simulator.run_all(scenarios)?))
            {
                let is_known = |concept| concepts.binary_search(&concept).is_ok();
                let applies = scenario.is_empty()
                    || scenario
                        .clamps
                        .iter()
                        .chain(&scenario.starts)
                        .any(|&(input, _)| is_known(input));
                let changes = Comparison::new(simulator.baseline(), &run).change();
                for (concept, (contrast, change)) in contrasts.iter_mut().zip(changes).enumerate() {
                    contrast.values.push(if applies && is_known(concept) {
                        change
                    } else {
                        f64::NAN
                    });
                }
            }
        }
        let variable = |at: usize| own_changes(&own, &scenarios[at / size], at / size, at % size);
        let variables = (0..scenarios.len() * size).map(variable).collect();
        self.test(variables, results.iter_mut().flatten(), watch)?;
        Ok(results)
    }
}

/// A concept's changes on the maps that have one. A clamped concept's is an input, and no result.
fn own_changes(own: &[OwnResults], asked: &Scenario, scenario: usize, concept: usize) -> Variable {
    let is_clamped = asked.clamps.iter().any(|&(clamped, _)| clamped == concept);
    let change = |(person, results): (usize, &OwnResults)| {
        let change = results.runs[scenario].settled_change(concept).filter(|_| !is_clamped)?;
        // What the stopping rule leaves behind must not pass for a difference.
        Some((person, (change / LEAST_CHANGE).round() * LEAST_CHANGE))
    };
    Variable { values: own.iter().enumerate().filter_map(change).collect(), has_gaps: true }
}
