//! The search for the smallest edits.

use fcm_core::Settings;
use fcm_data::observer::{part, report};

use super::editable::Editable;
use super::statements::{Aim, Ends, Statements};
use super::targets::Targets;
use super::{Edit, Expected, Obstacle, Revised, Revision, Verdict, obstacles};
use crate::gradient::{Descent, LossFunction};
use crate::{Result, Watch};

/// What the squared edits count beside the squared misses, in turn until all is met.
const RELUCTANCES: [f64; 11] = [1.0, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 3e-3, 1e-3, 1e-4, 1e-6];
const ITERATIONS: usize = 200;
/// So many times the worst unmet statement or target is left out, and then all that are unmet.
const SINGLE_DROPS: usize = 6;
/// Smaller edits are taken back and the others rounded to these decimals, by the first pair that loses nothing.
const TIDINGS: [(f64, i32); 5] = [(0.02, 2), (0.005, 2), (0.005, 3), (5e-4, 3), (5e-5, 5)];

pub(super) struct Search<'a> {
    editable: Editable<'a>,
    statements: Statements<'a>,
    targets: Targets,
    /// The settings with a tolerance that is fine enough for differences.
    fine: Settings,
    /// For each statement that is being tried for.
    aims: Vec<Option<Aim>>,
    obstacles: Vec<Option<Obstacle>>,
    before: Ends,
    reluctance: f64,
}

/// Which statements some weights meet, and then which targets.
struct Standing {
    ends: Ends,
    is_met: Vec<bool>,
}

impl<'a> Search<'a> {
    pub(super) fn new(revision: &'a Revision, editable: Editable<'a>) -> Result<Self> {
        let trial =
            editable.trial(&Vec::from_iter(editable.edges.iter().map(|edge| edge.before)))?;
        let (statements, targets) = (
            Statements::new(&revision.statements, &editable)?,
            Targets::new(revision, &editable, &trial)?,
        );
        let before = statements.ends(&trial, editable.settings)?;
        let obstacles = obstacles::find(&statements, &editable, &before);
        let aim = |(at, obstacle): (usize, &Option<_>)| {
            obstacle.is_none().then(|| statements.aim(at, &before))
        };
        let (aims, mut fine) =
            (obstacles.iter().enumerate().map(aim).collect(), editable.settings.clone());
        fine.conventions.tolerance = fine.conventions.tolerance.min(1e-12);
        Ok(Self { editable, statements, targets, fine, aims, obstacles, before, reluctance: 1.0 })
    }

    pub(super) fn run(mut self, watch: Watch<'_>) -> Result<Revised> {
        report(watch, 0.0)?;
        let (mut round, was_met) = (0, self.standing(&self.editable.start())?.is_met);
        loop {
            // Most revisions take one round, and each further one is given half of what is left.
            let stretch = 1.0 - 0.5_f64.powi(round as i32)..1.0 - 0.5_f64.powi(round as i32 + 1);
            let (weights, Standing { ends, is_met }) = self.descend(&mut part(watch, stretch))?;
            let of_statements =
                self.aims.iter().enumerate().map(|(at, aim)| {
                    aim.map_or(0.0, |aim| self.statements.miss(at, aim, &ends).abs())
                });
            let of_targets = self.targets.misses(&self.editable, &self.editable.trial(&weights)?);
            let misses: Vec<_> = of_statements.chain(of_targets).collect();
            let mut unmet = self.unmet(&is_met);
            if unmet.is_empty() {
                return self.revised(&self.tidied(weights, &is_met)?);
            }
            // What held before is given up last.
            unmet.sort_by(|&a, &b| {
                was_met[a].cmp(&was_met[b]).then(misses[b].total_cmp(&misses[a]))
            });
            for &at in unmet.iter().take(if round < SINGLE_DROPS { 1 } else { usize::MAX }) {
                match at.checked_sub(self.aims.len()) {
                    Some(target) => self.targets.is_sought[target] = false,
                    None => self.aims[at] = None,
                }
            }
            round += 1;
        }
    }

    /// What is tried for and not met, by its place in a standing.
    fn unmet(&self, is_met: &[bool]) -> Vec<usize> {
        let is_sought =
            self.aims.iter().map(Option::is_some).chain(self.targets.is_sought.iter().copied());
        is_sought
            .enumerate()
            .filter(|&(at, is_sought)| is_sought && !is_met[at])
            .map(|(at, _)| at)
            .collect()
    }

    fn descend(&mut self, watch: Watch<'_>) -> Result<(Vec<f64>, Standing)> {
        let (mut weights, bounds) = (self.editable.start(), self.editable.bounds.clone());
        let (mut standing, descent) =
            (self.standing(&weights)?, Descent { iterations: ITERATIONS, ..Descent::default() });
        for (stage, reluctance) in RELUCTANCES.into_iter().enumerate() {
            if self.unmet(&standing.is_met).is_empty()
                || bounds.iter().all(|bounds| bounds.is_fixed())
            {
                break;
            }
            self.reluctance = reluctance;
            let found = descent.minimise(
                self,
                &weights,
                &bounds,
                &mut fcm_data::observer::step(watch, stage, RELUCTANCES.len()),
            )?;
            if found.is_cancelled {
                return Err(fcm_data::Error::Cancelled.into());
            }
            (standing, weights) = (self.standing(&found.point)?, found.point);
        }
        Ok((weights, standing))
    }

    /// Under the user's own settings, as a later run will find it.
    fn standing(&self, weights: &[f64]) -> Result<Standing> {
        let trial = self.editable.trial(weights)?;
        let ends = self.statements.ends(&trial, self.editable.settings)?;
        let proved =
            self.targets.proofs(&self.editable, &trial).into_iter().map(|proof| proof.is_proved);
        let is_met = (0..self.aims.len())
            .map(|at| self.statements.is_met(at, &ends))
            .chain(proved)
            .collect();
        Ok(Standing { ends, is_met })
    }

    /// Fewer and rounder edits that meet as much.
    fn tidied(&self, weights: Vec<f64>, is_met: &[bool]) -> Result<Vec<f64>> {
        for (least, decimals) in TIDINGS {
            let tidy = |((weight, start), bounds): ((&f64, f64), &fcm_data::Bounds)| {
                let scale = 10_f64.powi(decimals);
                if (weight - start).abs() < least {
                    start
                } else {
                    bounds.nearest((weight * scale).round() / scale + 0.0)
                }
            };
            let tidy: Vec<_> = weights
                .iter()
                .zip(self.editable.start())
                .zip(&self.editable.bounds)
                .map(tidy)
                .collect();
            if self.standing(&tidy)?.is_met.iter().zip(is_met).all(|(now, was)| now >= was) {
                return Ok(tidy);
            }
        }
        Ok(weights)
    }

    fn revised(&self, weights: &[f64]) -> Result<Revised> {
        let (trial, Standing { ends, is_met }) =
            (self.editable.trial(weights)?, self.standing(weights)?);
        let verdict = |at: usize| {
            let statement = &self.statements.all[at];
            let scaling = trial.map.concepts()[statement.concept].scaling;
            let [before, after] = [&self.before, &ends]
                .map(|ends| self.statements.value(at, ends))
                .map(|value| match statement.expected {
                    Expected::Ends(_) => scaling.to_user(value),
                    Expected::MovesMoreThan(_) => value,
                    _ => value * scaling.factor,
                });
            let found = if self.statements.is_settled(at, &ends) {
                Obstacle::NotFound
            } else {
                Obstacle::Unsettled
            };
            let obstacle = (!is_met[at]).then(|| self.obstacles[at].unwrap_or(found));
            Verdict {
                before,
                after,
                was_met: self.statements.is_met(at, &self.before),
                is_met: is_met[at],
                obstacle,
            }
        };
        let edits =
            self.editable.edges.iter().zip(weights).map(|(&edge, &after)| Edit { after, ..edge });
        let mut edits: Vec<_> = edits.filter(|edit| edit.after != edit.before).collect();
        edits.sort_by(|a, b| (b.after - b.before).abs().total_cmp(&(a.after - a.before).abs()));
        let (verdicts, proofs) = (
            (0..self.aims.len()).map(verdict).collect(),
            self.targets.proofs(&self.editable, &trial),
        );
        Ok(Revised { map: trial.map, edits, verdicts, proofs })
    }

    fn loss(&self, weights: &[f64], gradient: &mut [f64]) -> Result<f64> {
        let (trial, mut loss) = (self.editable.trial(weights)?, 0.0);
        for ((slope, weight), edge) in gradient.iter_mut().zip(weights).zip(&self.editable.edges) {
            loss += self.reluctance * (weight - edge.before).powi(2);
            *slope = 2.0 * self.reluctance * (weight - edge.before);
        }
        let ends = self.statements.ends(&trial, &self.fine)?;
        loss += self.statements.loss(&self.aims, (&self.editable, &trial, &ends), gradient);
        Ok(loss + self.targets.loss(&self.editable, &trial, gradient))
    }
}

impl LossFunction for Search<'_> {
    /// Weights under which the map cannot run are infinitely bad.
    fn evaluate(&mut self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        self.loss(weights, gradient).unwrap_or(f64::INFINITY)
    }
}

#[cfg(test)]
mod tests {
    use fcm_core::{Map, Named, Scenario, activation, rule};
    use fcm_data::Bounds;

    use super::super::Statement;
    use super::*;
    use crate::synthetic::random_map;

    #[test]
    fn the_gradient_agrees_with_differences_under_every_rule() {
        let [first, second] = [1, 2].map(|seed| {
            random_map(5, 0.6, seed).unwrap().crisp_lags().unwrap()[0].map(|w| w / 3.0).unwrap()
        });
        let map = Map::new(
            random_map(5, 0.0, 1).unwrap().concepts().to_vec(),
            vec![first.into(), second.into()],
        )
        .unwrap();
        let near = Bounds::new(0.05, 0.06).unwrap();
        let kinds = [
            Expected::Rises,
            Expected::Falls,
            Expected::Ends(near),
            Expected::ChangesBy(near),
            Expected::MovesMoreThan(0),
        ];
        let said = |(at, expected): (usize, Expected)| Statement {
            scenario: Scenario::default().clamp(0, 0.9),
            concept: 1 + at % 4,
            expected,
        };
        let revision = Revision {
            statements: kinds.into_iter().enumerate().map(said).collect(),
            targets: vec![(2, Bounds::new(0.3, 0.5).unwrap()), (3, Bounds::new(0.1, 0.4).unwrap())],
            starts: (0..5).map(|concept| (concept, Bounds::new(0.2, 0.6).unwrap())).collect(),
            drawn: crate::Drawn::Free,
            ..Revision::default()
        };
        for (rule, activation) in
            rule::NAMES.into_iter().map(|rule| (rule, "sigmoid")).chain([("quasi", "tanh")])
        {
            let (rule, activation) = (
                rule::built_in(&Named::new(rule)).unwrap(),
                activation::built_in(&Named::new(activation)).unwrap(),
            );
            let settings = Settings { rule, activation, ..Settings::default() };
            let search =
                Search::new(&revision, Editable::new(&revision, &map, &settings).unwrap()).unwrap();
            let point: Vec<_> =
                search.editable.start().iter().map(|weight| weight * 0.9 + 0.001).collect();
            let (mut gradient, mut unused) = (point.clone(), point.clone());
            search.loss(&point, &mut gradient).unwrap();
            for (at, slope) in gradient.iter().enumerate() {
                let [above, below] = [1e-5, -1e-5].map(|nudge| {
                    let mut nudged = point.clone();
                    nudged[at] += nudge;
                    search.loss(&nudged, &mut unused).unwrap()
                });
                let difference = (above - below) / 2e-5;
                assert!(
                    (slope - difference).abs() < 1e-3 * difference.abs().max(1.0),
                    "{settings:?}: {slope} and {difference}"
                );
            }
        }
    }
}
