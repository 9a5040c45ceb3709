//! Boxes that hold every run, and how far they stick out of the targets.
//!
//! The first box holds every state that a run can ever have. One step of interval arithmetic takes a box that holds
//! all states from some step on to one that holds all from the next on. So the last box is a proof.

use fcm_data::Bounds;

use super::editable::{Editable, Trial};
use super::{Proof, Revision};
use crate::error::check_index;
use crate::{Error, Result};

/// How many steps of interval arithmetic are taken. What they prove holds from there on, and not before.
pub const PROVED_FROM_STEP: usize = 20;
/// In activation units: how far inside its target the search draws a box, and the miss that costs as an edit of 1.
const MARGIN: f64 = 0.002;
const MISS_UNIT: f64 = 0.01;
/// Each box is widened by this much, which is far more than any rounding.
const ROUNDING: f64 = 1e-12;

/// All in activation units.
pub(super) struct Targets {
    targets: Vec<(usize, [f64; 2])>,
    starts: Vec<[f64; 2]>,
    first: Vec<[f64; 2]>,
    /// For each target, whether it is still being tried for.
    pub(super) is_sought: Vec<bool>,
}

/// A box, and the least and greatest raw inputs that it gives.
struct Stage {
    centres: Vec<f64>,
    radii: Vec<f64>,
    raws: Vec<[f64; 2]>,
}

impl Targets {
    pub(super) fn new(revision: &Revision, editable: &Editable<'_>, trial: &Trial) -> Result<Self> {
        let (map, (low, high)) = (editable.map, editable.settings.activation.range());
        let converted = |what, all: &[(usize, Bounds)]| {
            let one = |(at, &(concept, bounds)): (usize, &(usize, Bounds))| {
                check_index(concept, map.size())?;
                if all[..at].iter().any(|other| other.0 == concept) {
                    return Err(fcm_core::Error::SetTwice {
                        what,
                        concept: map.labels()[concept].clone(),
                    }
                    .into());
                }
                Ok((
                    concept,
                    [bounds.low(), bounds.high()]
                        .map(|end| map.concepts()[concept].scaling.to_activation(end)),
                ))
            };
            all.iter().enumerate().map(one).collect::<Result<Vec<_>>>()
        };
        let mut starts = vec![[low, high]; map.size()];
        for (concept, [least, most]) in converted("range of starts", &revision.starts)? {
            let or = |end: f64, usual: f64| if end.is_finite() { end } else { usual };
            starts[concept] = [or(least, low.min(most)), or(most, high.max(least))];
        }
        let first = starts.iter().map(|&[least, most]| [least.min(low), most.max(high)]).collect();
        let is_sought = vec![true; revision.targets.len()];
        let targets =
            Self { targets: converted("target", &revision.targets)?, starts, first, is_sought };
        for (&(concept, [least, most]), &(_, target)) in
            targets.targets.iter().zip(&revision.targets)
        {
            let (kept, [earliest, latest]) = (
                if editable.is_held[concept] { 1.0 } else { 1.0 - trial.step.phi() },
                targets.starts[concept],
            );
            let (scaling, width) = (map.concepts()[concept].scaling, kept * (latest - earliest));
            let reach = [(1.0 - kept) * low + kept * latest, (1.0 - kept) * high + kept * earliest];
            let shown = |value: f64| (value * 1e6).round() / 1e6;
            let why = if most - least < width - ROUNDING {
                format!("its start alone spreads it over {}", shown(width * scaling.factor))
            } else if most < reach[0] {
                format!(
                    "from its highest start it never ends below {}",
                    shown(scaling.to_user(reach[0]))
                )
            } else if least > reach[1] {
                format!(
                    "from its lowest start it never ends above {}",
                    shown(scaling.to_user(reach[1]))
                )
            } else {
                continue;
            };
            return Err(Error::ImpossibleTarget {
                concept: map.labels()[concept].clone(),
                target,
                why,
            });
        }
        Ok(targets)
    }

    pub(super) fn proofs(&self, editable: &Editable<'_>, trial: &Trial) -> Vec<Proof> {
        let last = self.enclose(editable, trial).1;
        let proof = |&(concept, [least, most]): &(usize, [f64; 2])| {
            let ([low, high], scaling) = (last[concept], trial.map.concepts()[concept].scaling);
            let range =
                Bounds::new(scaling.to_user(low), scaling.to_user(high)).unwrap_or(Bounds::FREE);
            Proof { range, is_proved: least <= low && high <= most }
        };
        self.targets.iter().map(proof).collect()
    }

    /// How far each box sticks out, in the units of the loss.
    pub(super) fn misses(&self, editable: &Editable<'_>, trial: &Trial) -> Vec<f64> {
        let last = self.enclose(editable, trial).1;
        let miss = |&(concept, [least, most]): &(usize, [f64; 2])| {
            (least - last[concept][0]).max(last[concept][1] - most).max(0.0) / MISS_UNIT
        };
        self.targets.iter().map(miss).collect()
    }

    /// The squares of what sticks out. It adds their gradient.
    pub(super) fn loss(&self, editable: &Editable<'_>, trial: &Trial, gradient: &mut [f64]) -> f64 {
        let (stages, last) = self.enclose(editable, trial);
        let (mut loss, mut pulls) = (0.0, vec![[0.0; 2]; last.len()]);
        let sought = self.targets.iter().zip(&self.is_sought).filter(|(_, is_sought)| **is_sought);
        for (&(concept, [least, most]), _) in sought {
            let (margin, [low, high]) = (MARGIN.min((most - least) / 8.0), last[concept]);
            let misses = [
                (low - least - margin).min(0.0) / MISS_UNIT,
                (high - most + margin).max(0.0) / MISS_UNIT,
            ];
            loss += misses[0] * misses[0] + misses[1] * misses[1];
            pulls[concept] = misses.map(|miss| 2.0 * miss / MISS_UNIT);
        }
        let magnitude_slopes = editable.magnitude_slopes(trial);
        for Stage { centres, radii, raws } in stages.iter().rev() {
            let by_ends = |at: usize| {
                let [low, high] = [0, 1].map(|end| pulls[at][end] * trial.slope(at, raws[at][end]));
                if editable.is_held[at] { (0.0, 0.0) } else { (high + low, high - low) }
            };
            let (by_centre, by_radius): (Vec<_>, Vec<_>) = (0..raws.len()).map(by_ends).unzip();
            editable.add_gradient(centres, &by_centre, gradient);
            for ((slope, edge), factor) in
                gradient.iter_mut().zip(&editable.edges).zip(&magnitude_slopes)
            {
                *slope += factor * radii[edge.from] * by_radius[edge.to];
            }
            pulls.fill([0.0; 2]);
            for &(from, to, entry) in &trial.entries {
                let (centre, radius) =
                    (entry * by_centre[to] / 2.0, entry.abs() * by_radius[to] / 2.0);
                pulls[from] = [pulls[from][0] + centre - radius, pulls[from][1] + centre + radius];
            }
        }
        loss
    }

    /// Each box on the way, and the last.
    fn enclose(&self, editable: &Editable<'_>, trial: &Trial) -> (Vec<Stage>, Vec<[f64; 2]>) {
        let (mut stages, mut ends, phi) = (Vec::new(), self.first.clone(), trial.step.phi());
        for _ in (0..PROVED_FROM_STEP).filter(|_| !self.targets.is_empty()) {
            let (centres, radii): (Vec<_>, Vec<_>) =
                ends.iter().map(|&[low, high]| (low.midpoint(high), (high - low) / 2.0)).unzip();
            let mut raws: Vec<_> = trial.raws(&centres).into_iter().map(|raw| [raw; 2]).collect();
            for &(from, to, entry) in &trial.entries {
                let reach = entry.abs() * (radii[from] + ROUNDING);
                raws[to] = [raws[to][0] - reach, raws[to][1] + reach];
            }
            for (at, (ends, &[earliest, latest])) in ends.iter_mut().zip(&self.starts).enumerate() {
                let mut reached = raws[at];
                trial.step.activation(at).apply(&mut reached);
                let low = phi * reached[0] + (1.0 - phi) * earliest - ROUNDING;
                let high = phi * reached[1] + (1.0 - phi) * latest + ROUNDING;
                *ends = if editable.is_held[at] {
                    [earliest, latest]
                } else {
                    [low.max(self.first[at][0]), high.min(self.first[at][1])]
                };
            }
            stages.push(Stage { centres, radii, raws });
        }
        (stages, ends)
    }
}
