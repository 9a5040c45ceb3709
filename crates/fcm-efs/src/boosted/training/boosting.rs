//! Boosts one model for each fold, side by side, until their joint held-out loss stops falling.

use fcm_data::observer::{Watch, report};
use fcm_data::{Random, Result};
use rayon::prelude::*;

use super::chunk::{ROWS, dot, each, total, vectorised};
use super::loss::{Kind, Loss, Scores, Slopes};
use super::rule::Rule;
use super::sampling::Sampler;
use super::split::Penalties;
use super::table::Table;
use super::tree::{Grower, Sample};

/// Boosting stops once so many checks, and a fifth of all its rounds, have not cut the loss by this share.
const PATIENCE: usize = 4;
const TOLERANCE: f64 = 0.003;

/// One fold's model.
#[derive(Clone)]
pub(super) struct Member {
    pub(super) rules: Vec<Rule>,
    /// Of all rows.
    pub(super) scores: Scores,
}

/// The folds' models, whose mean is one model.
pub(super) struct Ensemble {
    pub(super) rules: Vec<Vec<Rule>>,
    /// Each row's scores from the model that did not see it.
    pub(super) held_out: Scores,
}

pub(super) struct Boosting<'a> {
    pub(super) table: &'a Table,
    pub(super) loss: &'a Loss<'a>,
    pub(super) most_conditions: usize,
    pub(super) levels: usize,
    pub(super) rate: f64,
    pub(super) most_rounds: usize,
    pub(super) seed: u64,
}

struct Booster {
    member: Member,
    fold: usize,
    sampler: Sampler,
    grower: Grower,
    slopes: Vec<Slopes>,
    /// The number of its rules and its held-out scores, at the round that will be kept.
    kept: (usize, Scores),
}

impl Member {
    /// The best constant for a fold's training rows.
    pub(super) fn constant(table: &Table, loss: &Loss<'_>, fold: usize) -> Self {
        let intercepts = loss.intercepts(&table.training_chunks(fold));
        Self {
            rules: intercepts
                .iter()
                .enumerate()
                .map(|(output, &value)| Rule::constant(output, value))
                .collect(),
            scores: intercepts
                .iter()
                .map(|&value| vec![[value as f32; ROWS]; table.presence.len()])
                .collect(),
        }
    }

    fn held_out(&self, table: &Table, fold: usize) -> Scores {
        self.scores.iter().map(|scores| scores[table.folds[fold].clone()].to_vec()).collect()
    }
}

impl Ensemble {
    pub(super) fn of(members: &[Member], table: &Table) -> Self {
        Self::joined(
            members
                .iter()
                .enumerate()
                .map(|(fold, member)| (member.rules.clone(), member.held_out(table, fold))),
        )
    }

    fn joined(folds: impl Iterator<Item = (Vec<Rule>, Scores)>) -> Self {
        let (rules, parts): (Vec<_>, Vec<_>) = folds.unzip();
        let of_output =
            |output: usize| parts.iter().flat_map(|scores| &scores[output]).copied().collect();
        Self { rules, held_out: (0..parts[0].len()).map(of_output).collect() }
    }
}

impl Boosting<'_> {
    /// Goes on from a model for each fold.
    pub(super) fn run(&self, starts: Vec<Member>, watch: Watch<'_>) -> Result<Ensemble> {
        let booster = |(fold, member): (usize, Member)| Booster {
            kept: (member.rules.len(), member.held_out(self.table, fold)),
            member,
            fold,
            sampler: Sampler::new(
                self.table,
                fold,
                Random::branch(self.seed, (64 * self.levels + fold) as u64),
            ),
            grower: Grower::default(),
            slopes: vec![Slopes::default(); self.loss.outputs()],
        };
        let mut boosters: Vec<_> = starts.into_iter().enumerate().map(booster).collect();
        let step = if self.levels > 2 { 5 } else { 10 };
        // The least loss so far at each step, and the round that had it.
        let (mut least, mut best, mut round) = (Vec::<f64>::new(), 0, 0);
        let mut rounds = 0;
        loop {
            // Few fits come near the most rounds.
            report(watch, (round as f64 / self.most_rounds as f64).sqrt())?;
            let advance = |booster: &mut Booster| {
                (0..rounds).for_each(|_| booster.round(self));
                let held_out = self.table.folds[booster.fold].clone();
                vectorised(
                    #[inline(always)]
                    || self.loss.sum(&booster.member.scores, 0, held_out),
                )
            };
            let loss: f64 = boosters.par_iter_mut().map(advance).collect::<Vec<_>>().iter().sum();
            round += rounds;
            let before = least.last().copied().unwrap_or(f64::INFINITY);
            best = if loss < before { round } else { best };
            least.push(before.min(loss));
            // The folds' mean overfits later than each of them does.
            if round <= best + best / 4 {
                boosters.iter_mut().for_each(|booster| {
                    booster.kept = (
                        booster.member.rules.len(),
                        booster.member.held_out(self.table, booster.fold),
                    )
                });
            }
            let patience = PATIENCE + round / 5 / step;
            let is_stalled = least
                .iter()
                .rev()
                .nth(patience)
                .is_some_and(|earlier| before.min(loss) >= earlier * (1.0 - TOLERANCE));
            rounds = step.min(self.most_rounds - round);
            if is_stalled || rounds == 0 {
                break;
            }
        }
        Ok(Ensemble::joined(boosters.into_iter().map(
            |Booster { mut member, kept: (count, scores), .. }| {
                member.rules.truncate(count);
                (member.rules, scores)
            },
        )))
    }
}

impl Booster {
    /// Adds a tree for each output.
    fn round(&mut self, boosting: &Boosting<'_>) {
        let Boosting { table, loss, most_conditions, levels, rate, .. } = *boosting;
        let chunks = self.sampler.chunks();
        let (scores, slopes) = (&self.member.scores, &mut self.slopes);
        vectorised(
            #[inline(always)]
            || loss.slopes(scores, &chunks, |nth| chunks[nth], slopes),
        );
        for (output, slopes) in self.slopes.iter_mut().enumerate() {
            let noise = vectorised(
                #[inline(always)]
                || noise(slopes),
            );
            let penalties = match loss.kind {
                Kind::Squared => Penalties { ridge: 2.0, least_hessian: 2.0, noise },
                _ => Penalties { ridge: 0.5, least_hessian: 0.1, noise },
            };
            let tried = self.sampler.columns(levels);
            let tree = self.grower.grow(
                &Sample { table, chunks: &chunks, tried: &tried, most_conditions, penalties },
                slopes,
            );
            tree.gains().for_each(|(column, gain)| self.sampler.reward(column, gain));
            self.member.rules.extend(self.grower.apply(
                tree,
                table,
                rate,
                output,
                &mut self.member.scores[output],
            ));
        }
    }
}

/// The gain of one value that is fitted to noise.
#[inline(always)]
fn noise(slopes: &Slopes) -> f32 {
    let mut hessians = [0.0; ROWS];
    for chunk in &slopes.hessians {
        hessians = each(|row| hessians[row] + chunk[row]);
    }
    (dot(&slopes.residuals, &slopes.residuals) / total(&hessians).max(1e-9)) as f32
}
