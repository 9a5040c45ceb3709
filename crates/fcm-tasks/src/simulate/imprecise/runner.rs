//! From the runs of either simulator to results.

use fcm_core::{Map, Outcome, SettingsSpec};
use fcm_io::ImpreciseValue;
use fcm_theory::Interval;
use fcm_theory::imprecise::{
    GreySimulator, ImpreciseRun, ImpreciseScenario, IntuitionisticSimulator, Pair,
};

use super::{ImpreciseResult, ImpreciseSimulation, ImpreciseState, Question};
use crate::reasoning::StatedSettings;
use crate::{About, ErrorKind, Misuse, Result};

pub(super) struct Runner<'a> {
    map: &'a Map,
    spec: &'a SettingsSpec,
    simulator: AnySimulator,
    keeps_steps: bool,
}

enum AnySimulator {
    Grey { simulator: Box<GreySimulator>, whitening: f64 },
    Pairs(Box<IntuitionisticSimulator>),
}

/// How a run ended, after how many steps, where, and by which states if those are kept.
type Ending = (Outcome, usize, ImpreciseState, Option<Vec<ImpreciseState>>);

impl<'a> Runner<'a> {
    pub(super) fn new(
        map: &'a Map,
        spec: &'a SettingsSpec,
        whitening: Option<f64>,
        keeps_steps: bool,
    ) -> Result<Self> {
        let whitening = whitening.unwrap_or(0.5);
        if !(0.0..=1.0).contains(&whitening) {
            return Err(Misuse::MustBe("from 0 to 1")).about("whitening");
        }
        let simulator = if spec.is_intuitionistic() {
            AnySimulator::Pairs(IntuitionisticSimulator::new(map, spec).about("map")?.into())
        } else {
            let simulator = GreySimulator::new(map, &spec.resolve().about("map")?).about("map")?;
            AnySimulator::Grey { simulator: simulator.into(), whitening }
        };
        Ok(Self { map, spec, simulator, keeps_steps })
    }

    /// The simulation before any scenario has run.
    pub(super) fn baseline(&self) -> Result<ImpreciseSimulation> {
        let (concepts, stated) =
            (self.map.concepts(), StatedSettings::of_spec(self.map, self.spec)?);
        let (settings, whitening) = match &self.simulator {
            AnySimulator::Grey { simulator, whitening } => (
                stated.nudged(simulator.is_nudged()).widened(simulator.is_widened()),
                Some(*whitening),
            ),
            AnySimulator::Pairs(_) => (stated, None),
        };
        Ok(ImpreciseSimulation {
            concepts: concepts.iter().map(|concept| concept.name.clone()).collect(),
            ids: concepts.iter().map(|concept| concept.id.clone()).collect(),
            settings,
            whitening,
            baseline: self
                .run(&Question { name: "baseline".into(), ..Question::default() }, None)?,
            runs: Vec::new(),
            map: self.map.clone(),
        })
    }

    /// Without a `baseline`, the run is the baseline.
    pub(super) fn run(
        &self,
        question: &Question,
        baseline: Option<&ImpreciseResult>,
    ) -> Result<ImpreciseResult> {
        let ending = match &self.simulator {
            AnySimulator::Grey { simulator, whitening } => {
                self.run_grey(simulator, *whitening, question)
            }
            AnySimulator::Pairs(simulator) => self.run_pairs(simulator, question),
        };
        let (outcome, steps, state, trajectory) =
            ending.map_err(|error| match &question.place {
                Some(place) => ErrorKind::within(place.clone(), *error.kind).into(),
                None => error,
            })?;
        let before = baseline.map_or(&state, |baseline| &baseline.state).levels();
        Ok(ImpreciseResult {
            name: question.name.clone(),
            outcome: outcome.name(),
            steps,
            period: outcome.period(),
            change: state
                .levels()
                .iter()
                .zip(before)
                .map(|(after, before)| after - before)
                .collect(),
            state,
            trajectory,
            ending: outcome,
            given: question.values.clone(),
        })
    }

    fn run_grey(
        &self,
        simulator: &GreySimulator,
        whitening: f64,
        question: &Question,
    ) -> Result<Ending> {
        let scenario = self.scenario(
            question,
            "numbers and intervals, as its rule is not the intuitionistic one",
            |value| match value {
                ImpreciseValue::Number(value) => Some(Interval { low: value, high: value }),
                ImpreciseValue::Interval(low, high) => Some(Interval { low, high }),
                ImpreciseValue::Pair(..) => None,
            },
        )?;
        let state = |values: &[Interval]| ImpreciseState::Grey {
            low: values.iter().map(|value| value.low).collect(),
            high: values.iter().map(|value| value.high).collect(),
            whitened: values.iter().map(|value| value.whitened(whitening)).collect(),
            greyness: values
                .iter()
                .enumerate()
                .map(|(at, &value)| simulator.greyness(at, value))
                .collect(),
        };
        self.ending(
            simulator.run(&scenario)?,
            |steps| simulator.trajectory(&scenario, steps),
            state,
        )
    }

    fn run_pairs(
        &self,
        simulator: &IntuitionisticSimulator,
        question: &Question,
    ) -> Result<Ending> {
        let scenario =
            self.scenario(question, "numbers, and pairs such as 0.6/0.3", |value| match value {
                ImpreciseValue::Number(value) => Some(Pair::certain(value)),
                ImpreciseValue::Pair(membership, non_membership) => {
                    Some(Pair { membership, non_membership })
                }
                ImpreciseValue::Interval(..) => None,
            })?;
        let state = |pairs: &[Pair]| ImpreciseState::Pairs {
            membership: pairs.iter().map(|pair| pair.membership).collect(),
            non_membership: pairs.iter().map(|pair| pair.non_membership).collect(),
            hesitancy: pairs.iter().map(|pair| pair.hesitancy()).collect(),
        };
        self.ending(
            simulator.run(&scenario)?,
            |steps| simulator.trajectory(&scenario, steps),
            state,
        )
    }

    fn ending<T>(
        &self,
        run: ImpreciseRun<T>,
        trajectory: impl FnOnce(usize) -> fcm_core::Result<Vec<Vec<T>>>,
        state: impl Fn(&[T]) -> ImpreciseState,
    ) -> Result<Ending> {
        let steps = self.keeps_steps.then(|| trajectory(run.steps)).transpose()?;
        let states = steps.map(|all| all.iter().map(|values| state(values)).collect());
        Ok((run.outcome, run.steps, state(&run.state), states))
    }

    /// `convert` takes the values that are `wanted`.
    fn scenario<T>(
        &self,
        question: &Question,
        wanted: &'static str,
        convert: fn(ImpreciseValue) -> Option<T>,
    ) -> Result<ImpreciseScenario<T>> {
        let one = |&(at, value): &(usize, ImpreciseValue)| -> Result<_> {
            let refusal = || ErrorKind::OtherKindOfValue {
                concept: self.map.labels()[at].clone(),
                value,
                wanted,
            };
            Ok((at, convert(value).ok_or_else(refusal)?))
        };
        let all = |values: &[_]| values.iter().map(one).collect::<Result<_>>();
        Ok(ImpreciseScenario {
            starts: all(&question.values.starts)?,
            clamps: all(&question.values.clamps)?,
        })
    }
}
