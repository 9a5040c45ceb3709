use std::borrow::Cow;
use std::ops::RangeInclusive;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::error::check_index;
use crate::step::{incoming_magnitudes, kept_weights};
use crate::{
    Batch, Concept, Engine, Error, Map, Outcome, Result, Run, Runs, Scenario, Settings, Stop,
};

/// The largest nudge, as a share of the activation's range.
const NUDGE: f64 = 0.005;
/// About how many values [`Simulator::run_each`] holds at a time.
const CHUNK_VALUES: usize = 1 << 18;

/// Runs scenarios on a map, in the user's units, beside its baseline.
///
/// If the default start is an unstable fixed point, as 0 often is under tanh, every run begins a
/// small seeded nudge away from it: see [`is_nudged`](Self::is_nudged). Start values that the
/// caller gave are never changed, and neither is the a⁰ of the quasi-nonlinear rule.
#[derive(Debug)]
pub struct Simulator<'a> {
    map: Cow<'a, Map>,
    settings: Settings,
    engine: Engine,
    /// Where concepts start unless a scenario says otherwise, in activation units.
    start: Vec<f64>,
    nudged_start: Option<Vec<f64>>,
    held_sources: Vec<usize>,
    /// The values that each concept may be given, in the user's units.
    allowed: Vec<RangeInclusive<f64>>,
    baseline: Run,
    /// The baseline's fixed point in activation units, if every scenario is known to have just one.
    shortcut: Option<Vec<f64>>,
}

impl Simulator<'static> {
    /// As [`new`](Self::new), but it keeps the map, and so can be stored or sent to another thread.
    ///
    /// ```
    /// use fcm_core::{Map, Settings, Simulator};
    ///
    /// let map = Map::from_rows(["Fishing", "Fish"], &[[0.0, -0.8], [0.5, 0.0]])?;
    /// let simulator = Simulator::owning(map, &Settings::default())?;
    /// let mut map = std::thread::spawn(move || simulator.into_map()).join().unwrap();
    /// map.set_bias("2", 0.1)?;
    /// # Ok::<(), fcm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn owning(map: Map, settings: &Settings) -> Result<Self> {
        Self::prepare(Cow::Owned(map), settings)
    }
}

impl<'a> Simulator<'a> {
    /// Checks the settings, prepares the map and runs its baseline.
    ///
    /// # Errors
    /// If the weights are neither crisp nor curves, or a setting is out of range for this map.
    pub fn new(map: &'a Map, settings: &Settings) -> Result<Self> {
        Self::prepare(Cow::Borrowed(map), settings)
    }

    fn prepare(map: Cow<'a, Map>, settings: &Settings) -> Result<Self> {
        let (size, (low, high)) = (map.size(), settings.activation.range());
        let reach = settings.conventions.reach.unwrap_or(1.0);
        let allowed = |Concept { scaling, .. }: &Concept| {
            scaling.to_user(low.min(-reach))..=scaling.to_user(high.max(reach))
        };
        let mut simulator = Self {
            settings: settings.clone(),
            engine: Engine::new(&map, settings)?,
            start: Vec::new(),
            nudged_start: None,
            held_sources: held_sources(&map, settings)?,
            allowed: map.concepts().iter().map(allowed).collect(),
            baseline: Run { outcome: Outcome::Undecided, steps: 0, state: Vec::new(), range: None },
            shortcut: None,
            map,
        };
        simulator.start = match settings.conventions.start {
            Some(value) => (0..size)
                .map(|concept| simulator.to_activation("start", concept, value))
                .collect::<Result<_>>()?,
            None => vec![low.midpoint(high); size],
        };
        if settings.conventions.start.is_none() {
            simulator.nudged_start = simulator.nudge_if_unstable(NUDGE * (high - low))?;
        }
        simulator.baseline = simulator.run(&Scenario::default())?;
        Ok(simulator)
    }

    /// The same, for a map that is proved to reach one fixed point whatever is clamped. Runs then start from the
    /// baseline and [jump ahead](Engine::settle_unique), so their `steps` no longer say how long the map takes.
    /// `fcm_theory::with_shortcuts` looks for that proof.
    #[must_use]
    pub fn assuming_unique(self) -> Self {
        let levels = self.map.concepts().iter().zip(&self.baseline.state);
        let state = levels.map(|(concept, &level)| concept.scaling.to_activation(level)).collect();
        Self { shortcut: Some(state), ..self }
    }

    /// The map that it runs.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Gives the map back, to be edited. A borrowed one is cloned.
    pub fn into_map(self) -> Map {
        self.map.into_owned()
    }

    /// The settings that it runs with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The run without any scenario.
    pub fn baseline(&self) -> &Run {
        &self.baseline
    }

    /// Whether the default start was an unstable fixed point, so that runs begin beside it.
    pub fn is_nudged(&self) -> bool {
        self.nudged_start.is_some()
    }

    /// Refuses a scenario that names a concept twice or has a value out of range. Values may lie
    /// anywhere in the activation's range, and always within the conventions' `reach`: Mental Modeler's
    /// scenarios clamp below a sigmoid's range.
    pub fn check(&self, scenario: &Scenario) -> Result<()> {
        for (what, values) in [("start value", &scenario.starts), ("clamp", &scenario.clamps)] {
            // A batch names all concepts in their order, and that needs no branch for each.
            let is_whole = values.len() == self.allowed.len()
                && values.iter().zip(&self.allowed).enumerate().fold(
                    true,
                    |is_fine, (at, (&(concept, value), allowed))| {
                        is_fine
                            & (concept == at)
                            & (*allowed.start() <= value)
                            & (value <= *allowed.end())
                    },
                );
            if is_whole {
                continue;
            }
            values
                .iter()
                .try_for_each(|&(concept, value)| self.check_value(what, concept, value))?;
            if !values.is_sorted_by(|a, b| a.0 < b.0) {
                let mut concepts: Vec<_> = values.iter().map(|&(concept, _)| concept).collect();
                concepts.sort_unstable();
                if let Some(pair) = concepts.windows(2).find(|pair| pair[0] == pair[1]) {
                    let concept = self.map.labels()[pair[0]].clone();
                    return Err(Error::SetTwice { what, concept });
                }
            }
        }
        Ok(())
    }

    /// Runs one scenario.
    ///
    /// ```
    /// use fcm_core::{Map, Scenario, Settings, Simulator};
    ///
    /// let map = Map::from_rows(["Fishing", "Fish"], &[[0.0, -0.8], [0.5, 0.0]])?;
    /// let simulator = Simulator::new(&map, &Settings::default())?;
    /// let ban = simulator.run(&Scenario::new("Ban").clamp(0, 0.0))?;
    /// assert!(ban.state[1] > simulator.baseline().state[1]);
    /// # Ok::<(), fcm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses it. A run that does not settle is an [`Outcome`], not an error.
    pub fn run(&self, scenario: &Scenario) -> Result<Run> {
        Ok(self.run_all(std::slice::from_ref(scenario))?.remove(0))
    }

    /// Runs scenarios in parallel, and returns their results in order.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses a scenario.
    pub fn run_all(&self, scenarios: &[Scenario]) -> Result<Vec<Run>> {
        Ok(self.settle(scenarios)?.iter().collect())
    }

    /// As [`run_all`](Self::run_all), with all states in one block of memory.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses a scenario.
    pub fn settle(&self, scenarios: &[Scenario]) -> Result<Runs> {
        let (mut batch, stop) = (self.batch(scenarios)?, self.settings.conventions.stop());
        let mut runs = match &self.shortcut {
            Some(baseline) => {
                batch.move_starts(baseline);
                self.engine.settle_unique(&batch, stop)?
            }
            None => self.engine.settle(&batch, stop)?,
        };
        runs.each_state(|state| self.map.to_user_units(state));
        Ok(runs)
    }

    /// Runs any number of scenarios in bounded memory, and hands each result to `report` in order.
    /// That is also the place to show progress; an error from it cancels the rest.
    ///
    /// # Errors
    /// The first error of a scenario, of [`check`](Self::check) or of `report`.
    pub fn run_each<E: From<Error>>(
        &self,
        scenarios: impl IntoIterator<Item = Result<Scenario, E>>,
        mut report: impl FnMut(&Scenario, &Run) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut scenarios, chunk_size) = (scenarios.into_iter().fuse(), self.chunk_size());
        loop {
            let chunk: Vec<_> = scenarios.by_ref().take(chunk_size).collect::<Result<_, E>>()?;
            if chunk.is_empty() {
                return Ok(());
            }
            for (scenario, run) in chunk.iter().zip(self.run_all(&chunk)?) {
                report(scenario, &run)?;
            }
        }
    }

    /// How many scenarios to run at a time, so that all threads have work and memory stays bounded.
    pub fn chunk_size(&self) -> usize {
        (CHUNK_VALUES / self.map.size()).clamp(32, 16_384)
    }

    /// Each scenario's state after exactly `steps` steps.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses a scenario.
    pub fn advance(&self, scenarios: &[Scenario], steps: usize) -> Result<Vec<Vec<f64>>> {
        let mut states = self.engine.advance(&self.batch(scenarios)?, steps)?;
        let in_user_units = |state: &mut [f64]| {
            self.map.to_user_units(state);
            state.to_vec()
        };
        Ok(states.chunks_mut(self.map.size()).map(in_user_units).collect())
    }

    /// The states at steps 0 to `steps`, whether or not the run settles on the way.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses the scenario, or the states would pass 20 million values.
    pub fn trajectory(&self, scenario: &Scenario, steps: usize) -> Result<Vec<Vec<f64>>> {
        let batch = self.batch(std::slice::from_ref(scenario))?;
        let mut states = self.engine.trajectory(&batch, 0, steps)?;
        states.iter_mut().for_each(|state| self.map.to_user_units(state));
        Ok(states)
    }

    /// Scenarios as the engine takes them: in activation units, with the conventions applied.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses a scenario.
    pub fn batch(&self, scenarios: &[Scenario]) -> Result<Batch> {
        let mut batch = Batch::with_capacity(self.map.size(), scenarios.len());
        let (mut anchor, mut first, mut clamps) = (Vec::new(), Vec::new(), Vec::new());
        for scenario in scenarios {
            self.check(scenario)?;
            let scaled = |&(concept, value): &(usize, f64)| {
                (concept, self.map.concepts()[concept].scaling.to_activation(value))
            };
            anchor.clone_from(&self.start);
            first.clone_from(self.nudged_start.as_ref().unwrap_or(&self.start));
            for (concept, value) in scenario.starts.iter().map(scaled) {
                (anchor[concept], first[concept]) = (value, value);
            }
            // A scenario's clamp comes last, and so wins over the hold on a source.
            clamps.clear();
            clamps.extend(self.held_sources.iter().map(|&source| (source, anchor[source])));
            clamps.extend(scenario.clamps.iter().map(scaled));
            if self.settings.conventions.clamp_at_start {
                clamps.iter().for_each(|&(concept, level)| first[concept] = level);
            }
            batch.push_anchored(&first, &anchor, &clamps)?;
        }
        Ok(batch)
    }

    fn to_activation(&self, what: &str, concept: usize, value: f64) -> Result<f64> {
        self.check_value(what, concept, value)?;
        Ok(self.map.concepts()[concept].scaling.to_activation(value))
    }

    #[inline]
    fn check_value(&self, what: &str, concept: usize, value: f64) -> Result<()> {
        match self.allowed.get(concept) {
            Some(allowed) if allowed.contains(&value) => Ok(()),
            _ => self.refuse(what, concept, value),
        }
    }

    #[cold]
    fn refuse(&self, what: &str, concept: usize, value: f64) -> Result<()> {
        check_index(concept, self.map.size())?;
        let (low, high) = self.allowed[concept].clone().into_inner();
        let what = format!("the {what} of {:?}", self.map.labels()[concept]);
        Err(Error::invalid(what, value, format!("from {low} to {high}")))
    }

    /// A start within `size` of the default one, if that is a fixed point which does not draw the
    /// nudged run back.
    fn nudge_if_unstable(&self, size: f64) -> Result<Option<Vec<f64>>> {
        let distance = |state: &[f64]| {
            state.iter().zip(&self.start).fold(0.0, |far, (a, b)| (a - b).abs().max(far))
        };
        let unmoved = self.batch(&[Scenario::default()])?;
        if distance(&self.engine.advance(&unmoved, 1)?) > 1e-12 {
            return Ok(None);
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.settings.conventions.seed);
        let mut nudged = self.start.clone();
        nudged.iter_mut().for_each(|value| *value += size * uniform(&mut random));
        let held: Vec<_> = self.held_sources.iter().map(|&at| (at, self.start[at])).collect();
        held.iter().for_each(|&(source, value)| nudged[source] = value);

        let mut probe = Batch::new(self.map.size());
        probe.push_anchored(&nudged, &self.start, &held)?;
        let escapes = self.engine.settle(&probe, Stop::default())?.iter().any(|run| {
            let swing = run.range.map(|range| distance(&range.low).max(distance(&range.high)));
            swing.unwrap_or_else(|| distance(&run.state)) > 2.0 * size
        });
        Ok(escapes.then_some(nudged))
    }
}

/// From -1 to 1, by the top 52 bits.
fn uniform(random: &mut ChaCha8Rng) -> f64 {
    2.0 * (random.next_u64() >> 12) as f64 * f64::EPSILON - 1.0
}

fn held_sources(map: &Map, settings: &Settings) -> Result<Vec<usize>> {
    if !settings.conventions.hold_sources {
        return Ok(Vec::new());
    }
    if let Some(curves) = map.curves() {
        let is_source = |&concept: &usize| {
            let response = &curves.responses[concept];
            response.edges.is_empty() && response.outside.is_empty()
        };
        return Ok((0..map.size()).filter(is_source).collect());
    }
    let incoming = incoming_magnitudes(&kept_weights(map, settings)?, map.size());
    Ok((0..map.size()).filter(|&concept| incoming[concept] == 0.0).collect())
}
