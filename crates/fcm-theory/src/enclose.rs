//! Every result that a map's interval or triangular weights allow.

use fcm_core::{Map, Result, Scenario, Settings, Simulator};

use crate::{Interval, System};

/// The steps for which the boxes follow the runs, before a box that holds all later steps is sought.
const MOST_STEPS: usize = 500;
/// At least the simulator's nudge away from a default start, as a share of the activation's range.
pub(crate) const NUDGE: f64 = 0.005;
const ZERO: Interval = Interval { low: 0.0, high: 0.0 };

/// For each concept, an interval in the user's units that holds its long-run value under every choice of
/// weights. That is the fixed point, or every state of a cycle.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    /// In the baseline.
    pub baseline: Vec<Interval>,
    /// In the scenario.
    pub state: Vec<Interval>,
    /// The scenario minus the baseline, under the same weights. It is exactly 0 where the scenario cannot reach.
    pub change: Vec<Interval>,
}

/// What is known of one concept at one step.
#[derive(Clone, Copy)]
struct Enclosed {
    baseline: Interval,
    scenario: Interval,
    change: Interval,
}

/// One for each concept.
type Boxes = Vec<Enclosed>;

/// A concept's part in the baseline, or in the scenario.
#[derive(Clone, Copy)]
struct Held {
    anchor: f64,
    clamp: Option<f64>,
}

/// The baseline and the scenario, stepped together.
struct Pair {
    system: System,
    baseline: Vec<Held>,
    scenario: Vec<Held>,
    /// The rescaled rule's bias moves against its weights, and is constant for states measured from a half.
    centre: Option<f64>,
    /// A concept whose every cause may be 0 is held under some weights, and free under the others.
    may_be_held: Vec<bool>,
}

/// Encloses a scenario's results. The change is iterated itself, as `d = φ·slope·(d·W)`, since the difference
/// of the two states' boxes alone is far wider. Rounding is allowed for by a margin of 1e-12.
///
/// ```
/// use fcm_core::{Map, Scenario, Settings, Weight};
///
/// let mut map = Map::from_rows(["Fishing", "Fish"], &[[0.0; 2]; 2])?;
/// map.set_edge("1", "2", 1, Weight::Interval { lower: -0.9, upper: -0.3 })?;
/// let ban = Scenario::new("Ban").clamp(0, 0.0);
/// let ranges = fcm_theory::enclose(&map, &Settings::default(), &ban)?;
/// assert!(ranges.change[1].low > 0.0, "fish gain, whatever the weight");
/// # Ok::<(), fcm_core::Error>(())
/// ```
///
/// # Errors
/// As for [`System::new`].
pub fn enclose(map: &Map, settings: &Settings, scenario: &Scenario) -> Result<Ranges> {
    let mut pair = Pair::new(map, settings, scenario)?;
    let first = pair.first_boxes(settings, scenario);
    pair.hold_sources(map, settings);
    let boxes = pair.narrow(pair.widen_until_closed(pair.follow(first, map.lags().len())));
    let in_user_units = |part: fn(&Enclosed) -> Interval, has_offset: bool| {
        let each = boxes.iter().map(part).zip(map.concepts()).map(|(range, concept)| {
            let margin = if range.width() > 0.0 { 1e-12 } else { 0.0 };
            let offset = if has_offset { concept.scaling.offset } else { 0.0 };
            range.widened(margin).scaled(concept.scaling.factor) + Interval::point(offset)
        });
        each.collect()
    };
    Ok(Ranges {
        baseline: in_user_units(|known| known.baseline, true),
        state: in_user_units(|known| known.scenario, true),
        change: in_user_units(|known| known.change, false),
    })
}

impl Pair {
    fn new(map: &Map, settings: &Settings, scenario: &Scenario) -> Result<Self> {
        let (system, mut plain) = (System::new(map, settings, &[])?, settings.clone());
        (plain.conventions.hold_sources, plain.conventions.max_steps) = (false, 0);
        let batch = Simulator::new(&map.centred()?, &plain)?
            .batch(&[Scenario::default(), scenario.clone()])?;
        let [baseline, scenario] = [0, 1].map(|run| {
            let free = |&anchor| Held { anchor, clamp: None };
            let mut held: Vec<_> = batch.anchor(run).iter().map(free).collect();
            batch.clamps(run).iter().for_each(|&(at, level)| held[at].clamp = Some(level));
            held
        });
        let centre = (settings.rule.named().name == "rescaled").then_some(0.5);
        let may_be_held = may_be_held(map, settings);
        Ok(Self { system, baseline, scenario, centre, may_be_held })
    }

    fn first_boxes(&self, settings: &Settings, scenario: &Scenario) -> Boxes {
        let (low, high) = settings.activation.range();
        let nudge = if settings.conventions.start.is_none() { NUDGE * (high - low) } else { 0.0 };
        let start = |at: usize| {
            let baseline = Interval::point(self.baseline[at].anchor).widened(nudge);
            let Held { anchor, clamp } = self.scenario[at];
            let given = scenario.starts.iter().any(|&(concept, _)| concept == at).then_some(anchor);
            match clamp
                .filter(|_| settings.conventions.clamp_at_start)
                .or(given)
                .map(Interval::point)
            {
                Some(scenario) => {
                    Enclosed { baseline, scenario, change: minus(scenario, baseline) }
                }
                None => Enclosed { baseline, scenario: baseline, change: ZERO },
            }
        };
        (0..self.system.size()).map(start).collect()
    }

    /// The sums of the lowered weights say nothing of which concepts have causes, so this asks the map.
    fn hold_sources(&mut self, map: &Map, settings: &Settings) {
        let (mut has_edge, least) =
            (vec![false; map.size()], settings.conventions.weight_threshold);
        for weights in map.lags() {
            for (from, to) in weights.pairs() {
                has_edge[to] |= weights.get(from, to).iter().any(|part| part.abs() > least);
            }
        }
        for at in (0..map.size()).filter(|&at| self.may_be_held[at] && !has_edge[at]) {
            for held in [&mut self.baseline[at], &mut self.scenario[at]] {
                held.clamp.get_or_insert(held.anchor);
            }
        }
    }

    /// Steps until the boxes stand still, and gives the hull of the last `lags` of them.
    fn follow(&self, first: Boxes, lags: usize) -> Boxes {
        let mut past = vec![first; lags];
        for _ in 0..MOST_STEPS {
            past.rotate_right(1);
            let next = self.step(|lag| &past[(lag + 1) % lags]);
            let is_still = past.iter().all(|earlier| distance(earlier, &next) < 1e-13);
            past[0] = next;
            if is_still {
                break;
            }
        }
        past.into_iter().reduce(|a, b| join(&a, &b, Interval::hull)).unwrap_or_default()
    }

    /// Once a step leads from a box into itself, the box holds every later step.
    fn widen_until_closed(&self, mut boxes: Boxes) -> Boxes {
        for round in 0.. {
            let next = join(&boxes, &self.step(|_| &boxes), Interval::hull);
            if distance(&boxes, &next) == 0.0 {
                break;
            }
            let margin = 1e-13 * 1.5_f64.powi(round);
            boxes =
                join(&boxes, &next, |old, new| if old == new { old } else { new.widened(margin) });
        }
        boxes
    }

    fn narrow(&self, mut boxes: Boxes) -> Boxes {
        for _ in 0..MOST_STEPS {
            let next = join(&boxes, &self.step(|_| &boxes), Interval::meet);
            if distance(&std::mem::replace(&mut boxes, next), &boxes) < 1e-13 {
                break;
            }
        }
        boxes
    }

    fn step<'a>(&self, past: impl Fn(usize) -> &'a Boxes) -> Boxes {
        (0..self.system.size()).map(|at| self.activate(at, self.raw_input(at, &past))).collect()
    }

    fn raw_input<'a>(&self, at: usize, past: impl Fn(usize) -> &'a Boxes) -> Enclosed {
        let (edges, centre) = (&self.system.incoming[at], self.centre.unwrap_or(0.0));
        let sum = |part: fn(&Enclosed) -> Interval, shift: f64| {
            edges.iter().fold(ZERO, |sum, edge| {
                sum + edge.weight * (part(&past(edge.lag)[edge.cause]) + Interval::point(-shift))
            })
        };
        let mut bias = self.system.bias[at];
        if self.centre.is_some() {
            let weights: f64 = edges.iter().map(|edge| edge.weight.middle()).sum();
            bias = Interval::point(bias.middle() + centre * weights);
        }
        Enclosed {
            baseline: bias + sum(|cause| cause.baseline, centre),
            scenario: bias + sum(|cause| cause.scenario, centre),
            change: sum(|cause| cause.change, 0.0),
        }
    }

    fn activate(&self, at: usize, raw: Enclosed) -> Enclosed {
        let (system, phi) = (&self.system, self.system.step.phi());
        let or_held =
            |free: Interval, held| if self.may_be_held[at] { free.hull(held) } else { free };
        let next = |Held { anchor, clamp }, raw| {
            let anchor = Interval::point(anchor);
            let free = || system.image(at, raw).scaled(phi) + anchor.scaled(1.0 - phi);
            clamp.map_or_else(|| or_held(free(), anchor), Interval::point)
        };
        let (in_baseline, in_scenario) = (self.baseline[at], self.scenario[at]);
        let (baseline, scenario) =
            (next(in_baseline, raw.baseline), next(in_scenario, raw.scenario));

        let gap = minus(Interval::point(in_scenario.anchor), Interval::point(in_baseline.anchor));
        let inputs = raw.baseline.hull(raw.scenario);
        let passed = match system.step.activation(at).slope_range(inputs.low, inputs.high) {
            _ if system.is_opaque || in_baseline.clamp.or(in_scenario.clamp).is_some() => {
                Interval::ALL
            }
            _ if raw.change == ZERO => gap.scaled(1.0 - phi),
            Some((low, high)) => {
                (Interval { low, high } * raw.change).scaled(phi) + gap.scaled(1.0 - phi)
            }
            None => Interval::ALL,
        };
        let change = match or_held(passed, gap) {
            ZERO => ZERO,
            passed => passed.meet(minus(scenario, baseline)),
        };
        Enclosed { baseline, scenario, change }
    }
}

/// Whether each concept keeps its start under some choice of weights, for want of a cause.
pub(crate) fn may_be_held(map: &Map, settings: &Settings) -> Vec<bool> {
    let least = settings.conventions.weight_threshold;
    let mut may_be_held = vec![settings.conventions.hold_sources; map.size()];
    for weights in map.lags().iter().filter(|_| settings.conventions.hold_sources) {
        for (from, to) in weights.pairs() {
            let parts = weights.get(from, to);
            may_be_held[to] &= parts[0] <= least && parts[parts.len() - 1] >= -least;
        }
    }
    may_be_held
}

fn minus(a: Interval, b: Interval) -> Interval {
    a + b.scaled(-1.0)
}

fn join(a: &Boxes, b: &Boxes, with: impl Fn(Interval, Interval) -> Interval) -> Boxes {
    let joined = |(a, b): (&Enclosed, &Enclosed)| Enclosed {
        baseline: with(a.baseline, b.baseline),
        scenario: with(a.scenario, b.scenario),
        change: with(a.change, b.change),
    };
    a.iter().zip(b).map(joined).collect()
}

fn distance(a: &Boxes, b: &Boxes) -> f64 {
    let parts = |known: &Enclosed| [known.baseline, known.scenario, known.change];
    let pairs = a.iter().flat_map(parts).zip(b.iter().flat_map(parts));
    pairs.fold(0.0, |most, (a, b)| most.max((a.low - b.low).abs()).max((a.high - b.high).abs()))
}
