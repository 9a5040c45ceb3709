//! Fuzzy grey cognitive maps: weights and states are intervals.

use fcm_core::rule::{CustomStep, Lowering, StepInput};
use fcm_core::{Error, Map, Parameters, Result, Scenario, Settings, Simulator};

use super::{DoubledEngine, ImpreciseRun, ImpreciseScenario, Launch};
use crate::enclose::{NUDGE, may_be_held};
use crate::system::{collapsed, range};
use crate::{Interval, System};

/// Runs a map in interval arithmetic, in the user's units. At each step, the intervals hold every crisp run
/// whose weights, start values and clamps lie within theirs.
///
/// ```
/// use fcm_core::{Map, Settings, Weight};
/// use fcm_theory::Interval;
/// use fcm_theory::imprecise::{GreySimulator, ImpreciseScenario};
///
/// let mut map = Map::from_rows(["Fishing", "Fish"], &[[0.0; 2]; 2])?;
/// map.set_edge("1", "2", 1, Weight::Interval { lower: -0.9, upper: -0.3 })?;
/// let simulator = GreySimulator::new(&map, &Settings::default())?;
/// let clamps = vec![(0, Interval { low: 0.6, high: 1.0 })];
/// let fish = simulator.run(&ImpreciseScenario { clamps, starts: vec![] })?.state[1];
/// assert!(fish.high < 0.5 && simulator.greyness(1, fish) < 0.2);
/// # Ok::<(), fcm_core::Error>(())
/// ```
#[derive(Debug)]
pub struct GreySimulator {
    /// Checks each end of a scenario, and applies the units and conventions to it. It runs nothing.
    crisp: Simulator<'static>,
    engine: DoubledEngine,
    /// If the weights are ranges, how far around the default start runs begin, since the crisp runs of some
    /// weights may be nudged off it.
    margin: Option<f64>,
    /// The width of each concept's range, in the user's units.
    ranges: Vec<f64>,
}

#[derive(Debug)]
struct GreyStep {
    system: System,
    /// The state at which a weight has no effect. Measuring from it counts each weight once.
    shift: f64,
    /// The raw input when every state is there.
    biases: Vec<f64>,
    may_be_held: Vec<bool>,
}

impl GreySimulator {
    /// Prepares a map with crisp, interval or triangular weights. A triangle counts as its base.
    ///
    /// # Errors
    /// As for [`System::new`], or [`Error::NotGrey`] if the ends of intervals do not bound the step.
    pub fn new(map: &Map, settings: &Settings) -> Result<Self> {
        let (system, activation) = (System::new(map, settings, &[])?, &settings.activation);
        let has_ranges = system.incoming.iter().flatten().any(|edge| edge.weight.width() > 0.0);
        let follows_weights = activation.for_concept(&Parameters::new(), 1.0).is_some();
        if !activation.is_monotone() || (follows_weights && has_ranges) {
            return Err(Error::NotGrey(activation.named().name));
        }
        let lowering = Lowering::of(&*settings.rule, map.lags().len())?;
        let shift = lowering.ok_or_else(|| Error::NotGrey(settings.rule.named().name))?.shift;
        let bias = |at: usize| {
            let weights: f64 = system.incoming[at].iter().map(|edge| edge.weight.middle()).sum();
            system.bias[at].middle() + shift * weights
        };
        let biases = (0..map.size()).map(bias).collect();
        let widths = system.step.activations().map(|activation| range(activation).width());
        let ranges =
            widths.zip(map.concepts()).map(|(width, c)| width * c.scaling.factor).collect();

        let mut unrun = settings.clone();
        unrun.conventions.max_steps = 0;
        let crisp = Simulator::owning(collapsed(map, strongest)?, &unrun)?;
        let step = GreyStep { system, shift, biases, may_be_held: may_be_held(map, settings) };
        let engine = DoubledEngine::new(map, step, settings.conventions.stop())?;
        let mut simulator = Self { crisp, engine, margin: None, ranges };
        if has_ranges && settings.conventions.start.is_none() {
            let nudge = NUDGE * range(&**activation).width();
            simulator.margin = Some(if simulator.is_start_fixed()? { nudge } else { 0.0 });
        }
        Ok(simulator)
    }

    /// Runs one scenario.
    ///
    /// # Errors
    /// If it names a concept twice, or has an interval that is reversed or out of range.
    pub fn run(&self, scenario: &ImpreciseScenario<Interval>) -> Result<ImpreciseRun<Interval>> {
        self.engine.run(&self.launch(scenario)?, |at, ends| self.in_user_units(at, ends))
    }

    /// The states at steps 0 to `steps`.
    ///
    /// # Errors
    /// As for [`run`](Self::run), or if they would pass 20 million values.
    pub fn trajectory(
        &self,
        scenario: &ImpreciseScenario<Interval>,
        steps: usize,
    ) -> Result<Vec<Vec<Interval>>> {
        self.engine
            .trajectory(&self.launch(scenario)?, steps, |at, ends| self.in_user_units(at, ends))
    }

    /// Whether the weights have no width, and runs begin a [nudge](Simulator::is_nudged) away from the default start.
    pub fn is_nudged(&self) -> bool {
        self.margin.is_none() && self.crisp.is_nudged()
    }

    /// Whether the default start is a fixed point, and was widened to hold the nudge of any crisp run.
    pub fn is_widened(&self) -> bool {
        self.margin.is_some_and(|margin| margin > 0.0)
    }

    /// A value's width as a share of its concept's range. Like indexing, it panics if there is no such concept.
    pub fn greyness(&self, concept: usize, value: Interval) -> f64 {
        value.width() / self.ranges[concept]
    }

    fn is_start_fixed(&self) -> Result<bool> {
        let mut launch = self.launch(&ImpreciseScenario::default())?;
        launch.first.clone_from(&launch.anchor);
        let next = self.engine.engine.advance(&launch.batch()?, 1)?;
        Ok(next.iter().zip(launch.anchor.as_flattened()).all(|(a, b)| (a - b).abs() <= 1e-12))
    }

    fn launch(&self, scenario: &ImpreciseScenario<Interval>) -> Result<Launch> {
        let ends = [|value: Interval| value.low, |value: Interval| value.high].map(|end| {
            let crisp = |values: &[(usize, Interval)]| {
                values.iter().map(|&(at, value)| (at, end(value))).collect()
            };
            Scenario {
                name: String::new(),
                starts: crisp(&scenario.starts),
                clamps: crisp(&scenario.clamps),
            }
        });
        let batch = self.crisp.batch(&ends)?;
        let mut given = scenario.starts.iter().chain(&scenario.clamps);
        if let Some(&(at, Interval { low, high })) = given.find(|(_, value)| value.width() < 0.0) {
            let what = format!("the lower end of {:?}", self.crisp.map().labels()[at]);
            return Err(Error::invalid(what, low, format!("at most the upper end, {high}")));
        }
        let joined = |lows: &[f64], highs: &[f64]| -> Vec<_> {
            lows.iter().zip(highs).map(|(&low, &high)| [low, high]).collect()
        };
        let clamps = batch.clamps(0).iter().zip(batch.clamps(1));
        let mut launch = Launch {
            first: joined(batch.start(0), batch.start(1)),
            anchor: joined(batch.anchor(0), batch.anchor(1)),
            clamps: clamps.map(|(&(at, low), &(_, high))| (at, [low, high])).collect(),
        };
        if let Some(margin) = self.margin {
            let mut is_default = vec![true; launch.first.len()];
            scenario.starts.iter().for_each(|&(at, _)| is_default[at] = false);
            if self.crisp.settings().conventions.clamp_at_start {
                launch.clamps.iter().for_each(|&(at, _)| is_default[at] = false);
            }
            for at in (0..is_default.len()).filter(|&at| is_default[at]) {
                launch.first[at] = [-margin, margin].map(|by| launch.anchor[at][0] + by);
            }
        }
        Ok(launch)
    }

    fn in_user_units(&self, concept: usize, ends: [f64; 2]) -> Interval {
        let [low, high] = ends.map(|end| self.crisp.map().concepts()[concept].scaling.to_user(end));
        Interval::between(low, high)
    }
}

/// By its strongest end, an edge is absent only if it is so under every choice.
fn strongest(parts: &[f64]) -> f64 {
    parts.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
}

impl CustomStep for GreyStep {
    fn advance(&self, input: &StepInput<'_>, next: &mut [f64]) {
        let (system, phi) = (&self.system, self.system.step.phi());
        let interval = |&[low, high]: &[f64; 2]| Interval { low, high };
        let (past, anchors) = (input.past.as_chunks().0, input.start.as_chunks().0);
        for (at, next) in next.as_chunks_mut().0.iter_mut().enumerate() {
            let raw =
                system.incoming[at].iter().fold(Interval::point(self.biases[at]), |sum, edge| {
                    let cause = interval(&past[edge.lag * system.size() + edge.cause]);
                    sum + edge.weight * (cause + Interval::point(-self.shift))
                });
            let (mut ends, anchor) = ([raw.low, raw.high], interval(&anchors[at]));
            system.step.activation(at).apply(&mut ends);
            let free = interval(&ends).scaled(phi) + anchor.scaled(1.0 - phi);
            let Interval { low, high } =
                if self.may_be_held[at] { free.hull(anchor) } else { free };
            *next = [low, high];
        }
    }
}
