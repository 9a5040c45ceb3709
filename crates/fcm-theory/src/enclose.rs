//! Every result that a map's interval or triangular weights allow.

use fcm_core::{Map, Result, Scenario, Settings, Simulator};

use crate::{Interval, System};

/// The steps for which the boxes follow the runs, before a box that holds all later steps is sought.
const MOST_STEPS: usize = 500;
/// At least the simulator's nudge away from a default start, as a share of the activation's range.
const NUDGE: f64 = 0.005;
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

/// For each concept, its baseline, its scenario and their difference.
type Boxes = Vec<[Interval; 3]>;

struct Pair {
    system: System,
    anchors: Vec<[f64; 2]>,
    clamps: Vec<[Option<f64>; 2]>,
    /// The rescaled rule's bias moves against its weights, and is constant for states measured from a half.
    centre: Option<f64>,
    /// A concept whose every cause may be 0 is held under some weights, and free under the others.
    may_be_held: Vec<bool>,
}

/// Encloses a scenario's results. The change is iterated itself, as `d = φ·slope·(d·W)`, since the difference
/// of the two states' boxes alone is far wider. Rounding is allowed for by a margin of 1e-12.
pub fn enclose(map: &Map, settings: &Settings, scenario: &Scenario) -> Result<Ranges> {
    let (pair, first) = Pair::new(map, settings, scenario)?;
    let mut past = vec![first; map.lags().len()];
    for _ in 0..MOST_STEPS {
        past.rotate_right(1);
        let next = pair.step(|lag| &past[(lag + 1) % past.len()]);
        let is_still = past.iter().all(|own| distance(own, &next) < 1e-13);
        past[0] = next;
        if is_still {
            break;
        }
    }
    let mut all = past.into_iter().reduce(|a, b| join(&a, &b, Interval::hull)).unwrap_or_default();
    // Once a step leads from a box into itself, the box holds every later step.
    for round in 0.. {
        let next = join(&all, &pair.step(|_| &all), Interval::hull);
        if distance(&all, &next) == 0.0 {
            break;
        }
        let margin = 1e-13 * 1.5_f64.powi(round);
        all = join(&all, &next, |old, new| if old == new { old } else { new.widened(margin) });
    }
    for _ in 0..MOST_STEPS {
        let next = join(&all, &pair.step(|_| &all), Interval::meet);
        if distance(&std::mem::replace(&mut all, next), &all) < 1e-13 {
            break;
        }
    }
    let in_units = |part: usize| {
        let each = all.iter().zip(map.concepts()).map(|(own, concept)| {
            let own = own[part]
                .widened(if own[part].width() > 0.0 { 1e-12 } else { 0.0 })
                .scaled(concept.scaling.factor);
            own + Interval::point(if part < 2 { concept.scaling.offset } else { 0.0 })
        });
        each.collect()
    };
    Ok(Ranges { baseline: in_units(0), state: in_units(1), change: in_units(2) })
}

impl Pair {
    fn new(map: &Map, settings: &Settings, scenario: &Scenario) -> Result<(Self, Boxes)> {
        let (system, mut plain) = (System::new(map, settings, &[])?, settings.clone());

        (plain.conventions.hold_sources, plain.conventions.max_steps) = (false, 0);
        let batch = Simulator::new(&map.centred()?, &plain)?
            .batch(&[Scenario::default(), scenario.clone()])?;
        let anchors: Vec<_> =
            (0..map.size()).map(|at| [batch.anchor(0)[at], batch.anchor(1)[at]]).collect();
        let mut clamps = vec![[None; 2]; map.size()];
        batch.clamps(1).iter().for_each(|&(at, level)| clamps[at][1] = Some(level));
        let (low, high) = settings.activation.range();
        let nudge = if settings.conventions.start.is_none() { NUDGE * (high - low) } else { 0.0 };
        let start = |at: usize| {
            let (base, given) = (
                Interval::point(anchors[at][0]).widened(nudge),
                scenario.starts.iter().any(|own| own.0 == at).then_some(anchors[at][1]),
            );
            match clamps[at][1]
                .filter(|_| settings.conventions.clamp_at_start)
                .or(given)
                .map(Interval::point)
            {
                Some(own) => [base, own, own + base.scaled(-1.0)],
                None => [base, base, ZERO],
            }
        };
        let (first, centre) = (
            (0..map.size()).map(start).collect(),
            (settings.rule.named().name == "rescaled").then_some(0.5),
        );
        // The sums of the lowered weights say nothing of which concepts have causes, so this asks the map.
        let mut may_be_held = vec![settings.conventions.hold_sources; map.size()];
        let mut has_edge = vec![false; map.size()];
        for weights in map.lags() {
            for (from, to) in weights.pairs() {
                let (parts, least) = (weights.get(from, to), settings.conventions.weight_threshold);
                may_be_held[to] &= parts[0] <= least && parts[parts.len() - 1] >= -least;
                has_edge[to] |= parts.iter().any(|own| own.abs() > least);
            }
        }
        for at in (0..map.size()).filter(|&at| may_be_held[at] && !has_edge[at]) {
            clamps[at] = [Some(anchors[at][0]), clamps[at][1].or(Some(anchors[at][1]))];
        }
        Ok((Self { system, anchors, clamps, centre, may_be_held }, first))
    }

    fn step<'a>(&self, past: impl Fn(usize) -> &'a Boxes) -> Boxes {
        let (system, phi) = (&self.system, self.system.step.phi());
        let next = |at: usize| {
            let (edges, centre) = (&system.incoming[at], self.centre.unwrap_or(0.0));
            let sum = |part: usize, shift: f64| {
                edges.iter().fold(ZERO, |sum, own| {
                    sum + own.weight * (past(own.lag)[own.cause][part] + Interval::point(-shift))
                })
            };
            let middle = || {
                system.bias[at].middle()
                    + centre * edges.iter().map(|own| own.weight.middle()).sum::<f64>()
            };
            let bias = self.centre.map_or(system.bias[at], |_| Interval::point(middle()));
            let raw = [0, 1].map(|part| bias + sum(part, centre));
            let anchors = self.anchors[at].map(Interval::point);
            let free = |part: usize| {
                system.image(at, raw[part]).scaled(phi) + anchors[part].scaled(1.0 - phi)
            };
            let (push, gap) = (sum(2, 0.0), anchors[1] + anchors[0].scaled(-1.0));
            let slope = system
                .step
                .activation(at)
                .slope_range(raw[0].hull(raw[1]).low, raw[0].hull(raw[1]).high);
            let passed = match slope {
                _ if system.is_opaque || self.clamps[at] != [None; 2] => Interval::ALL,
                _ if push == ZERO => gap.scaled(1.0 - phi),
                Some((low, high)) => {
                    (Interval { low, high } * push).scaled(phi) + gap.scaled(1.0 - phi)
                }
                None => Interval::ALL,
            };
            let or_held =
                |own: Interval, held| if self.may_be_held[at] { own.hull(held) } else { own };
            let [base, own] = [0, 1].map(|part| {
                self.clamps[at][part]
                    .map_or_else(|| or_held(free(part), anchors[part]), Interval::point)
            });
            let change = match or_held(passed, gap) {
                ZERO => ZERO,
                passed => passed.meet(own + base.scaled(-1.0)),
            };
            [base, own, change]
        };
        (0..system.size()).map(next).collect()
    }
}

fn join(a: &Boxes, b: &Boxes, with: impl Fn(Interval, Interval) -> Interval) -> Boxes {
    a.iter().zip(b).map(|(a, b)| [0, 1, 2].map(|part| with(a[part], b[part]))).collect()
}

fn distance(a: &Boxes, b: &Boxes) -> f64 {
    let pairs = a.as_flattened().iter().zip(b.as_flattened());
    pairs.fold(0.0, |most, (a, b)| most.max((a.low - b.low).abs()).max((a.high - b.high).abs()))
}
