//! What one sample does: a step of each filter, and then any alarm or review.

use fcm_data::{Random, argmax};

use super::loss::{LEAST_NOISE, Loss, OUTLIER};
use super::review::Review;
use super::rows::Rows;
use super::{ShortRulesModel, alarm, error_rate};
use crate::vector::dot;
use crate::{Online, Result};

/// The rows before the first review. Their number then doubles from one to the next, up to the least gap.
pub(super) const FIRST_REVIEW: u32 = 2;
pub(super) const LEAST_GAP: f64 = 50.0;
const MOST_GAP: f64 = 800.0;
/// A review has gained much if it takes off this share of the deviance, and at least so much.
const MUCH: [f64; 2] = [0.02, 8.0];
/// The rows times the squared terms that a review may spend before it stops changing rules.
const REVIEW_WORK: usize = 3_000_000;
/// The variance of the drifting correction's step: as a share of the noise, or in the scores of classes.
const NUMBER_DRIFT: f64 = 3e-5;
const CLASS_DRIFT: f64 = 3e-4;
/// One wrong class must not settle which part predicts.
const MOST_CLASS_LOSS: f64 = 5.0;
/// A squared error that is so many times the most that is believed brings the next review forward.
const SHOCK: f64 = 25.0;
/// So many errors show what a usual one is.
const FIRST_ERRORS: f64 = 10.0;
/// The most rows that outlast a change of the relation.
const MOST_KEPT: usize = 100;
/// Ranges end at multiples of this, so that they tell no row's value.
const RANGE_STEP: f64 = 0.25;

/// Working memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Work {
    terms: Vec<f64>,
    /// Of the linear rule alone, of the rules, and of the corrected rules.
    scores: [Vec<f64>; 3],
    steps: [Vec<f64>; 2],
}

impl ShortRulesModel {
    pub(super) fn learn_row(&mut self, inputs: &[f64], targets: &[f64]) {
        let mut work = std::mem::take(&mut self.work.0);
        (self.count, self.age) = (self.count + 1.0, self.age + 1.0);
        self.class_weights.count(targets);
        self.score(inputs, &mut work);
        let change = self.weigh_errors(&work.scores, targets);
        if self.widen(inputs) {
            self.score(inputs, &mut work);
        }
        self.step(targets, &mut work);
        self.work.0 = work;
        self.memory.push(inputs, targets, self.forgetting);
        if let Some(rows) = change {
            self.react(rows);
        }
        self.due = self.due.saturating_sub(1);
        if self.due == 0 {
            // If the equations cannot be solved, the filters go on as they are.
            let has_gained = self.review().unwrap_or(false);
            // An old model has little left to find, and a young one must not wait long.
            let least = LEAST_GAP.min(self.age).max((self.age / 40.0).min(MOST_GAP));
            let longer = (2.0 * f64::from(self.gap)).min(MOST_GAP).min(self.age / 3.0);
            self.gap = if has_gained { least } else { longer.max(least) } as u32;
            self.due = self.gap;
        }
    }

    fn score(&self, inputs: &[f64], work: &mut Work) {
        self.fill_terms(inputs, &mut work.terms);
        let filters = [&self.plain, &self.joint, &self.correction];
        for (scores, filter) in work.scores.iter_mut().zip(filters) {
            scores.clear();
            scores.extend(filter.coefficients().map(|row| dot(row, &work.terms)));
        }
        let [_, rules, corrected] = &mut work.scores;
        corrected.iter_mut().zip(rules).for_each(|(corrected, score)| *corrected += *score);
    }

    /// If the alarm sounds, gives the rows since the change.
    fn weigh_errors(&mut self, scores: &[Vec<f64>; 3], targets: &[f64]) -> Option<usize> {
        let losses = scores.each_ref().map(|scores| self.loss.of(scores, targets));
        // A row that every part misses by far says little of which is best.
        let least = losses.into_iter().fold(f64::MAX, f64::min);
        let most = self.believed.max(OUTLIER * self.errors.into_iter().fold(LEAST_NOISE, f64::max));
        // The filters doubt such a row, and only a review can tell whether its inputs explain it.
        if least > SHOCK * most {
            self.due = (self.due / 4).min(LEAST_GAP as u32);
        }
        let weight = if self.age > FIRST_ERRORS && least > most { most / least } else { 1.0 };
        for (error, loss) in self.errors.iter_mut().zip(losses) {
            let loss =
                if self.loss == Loss::Squares { weight * loss } else { loss.min(MOST_CLASS_LOSS) };
            *error += error_rate(self.age) * (loss - *error);
        }
        let error = match self.loss {
            Loss::Squares => losses[1],
            Loss::CrossEntropy => f64::from(argmax(&scores[1]) != argmax(targets)),
        };
        self.alarm.hear(self.loss, error, self.age)
    }

    /// Returns whether any range grew.
    fn widen(&mut self, inputs: &[f64]) -> bool {
        let mut has_grown = false;
        for ([low, high], &value) in self.ranges.iter_mut().zip(inputs) {
            if !(*low..=*high).contains(&value) {
                *low = low.min((value / RANGE_STEP).floor() * RANGE_STEP);
                *high = high.max((value / RANGE_STEP).ceil() * RANGE_STEP);
                has_grown = true;
            }
        }
        has_grown
    }

    fn step(&mut self, targets: &[f64], work: &mut Work) {
        let (loss, forgetting, usual) = (self.loss, self.forgetting, self.alarm.usual);
        // Before a few rows have shown the errors, they are taken to be as large as the targets.
        let least = if self.count < 4.0 { 1.0 } else { LEAST_NOISE };
        let noises = [self.errors[0], usual, usual].map(|noise| noise.max(least));
        let drift = if loss == Loss::Squares { NUMBER_DRIFT * usual } else { CLASS_DRIFT };
        let believed = self.believed;
        self.correction.add_process_noise(drift);
        [&mut self.plain, &mut self.joint].into_iter().for_each(|filter| filter.forget(forgetting));
        for ((filter, scores), noise) in self.filters().into_iter().zip(&work.scores).zip(noises) {
            loss.step(filter, &work.terms, [scores, targets], [noise, believed], &mut work.steps);
        }
    }

    /// The errors have jumped `rows` ago: on new ground, or because the relation is another.
    fn react(&mut self, rows: usize) {
        self.joint.add_process_noise(self.variances.local.max(self.variances.linear));
        self.gap = LEAST_GAP as u32;
        if alarm::is_new_ground(&self.memory, self.dimensions().inputs) {
            self.alarm.usual *= 1.5;
            self.due = self.due.min(self.gap);
            return;
        }
        // The linear rule alone keeps all that it has learned, in case the alarm is false.
        self.memory.keep_last(rows.min(MOST_KEPT));
        (self.age, self.due) = (0.0, self.gap);
        if self.loss == Loss::CrossEntropy {
            // A sure and wrong score is further from the truth than none at all.
            self.joint
                .coefficients_mut()
                .chain(self.correction.coefficients_mut())
                .for_each(|row| row.fill(0.0));
            self.due = 1;
        }
    }

    /// Returns whether changing the rules gained much.
    fn review(&mut self) -> Result<bool> {
        let (dimensions, stored) = (self.dimensions(), self.memory.len());
        if dimensions.outputs <= usize::from(self.loss == Loss::CrossEntropy) {
            return Ok(true);
        }
        let mut review = Review {
            rows: Rows::new(&self.memory, dimensions, self.loss),
            random: Random::branch(self.seed, self.count as u64),
            max_rules: self.max_rules,
            damping: &mut self.damping,
        };
        // Until rows leave the memory, the linear rule alone can be fitted to all of them too, under a better prior.
        let is_whole = stored as f64 >= self.count;
        if is_whole && !self.rules.is_empty() {
            let (targets, mut variances) = (review.rows.targets.clone(), self.variances.clone());
            self.plain = review.refit(Vec::new(), &self.plain, &mut variances)?.filter(&variances);
            review.rows.targets = targets;
        }
        let mut variances = self.variances.clone();
        let mut fit = review.refit(self.rules.clone(), &self.joint, &mut variances)?;
        if self.loss == Loss::Squares {
            self.believed = review.rows.believed;
            // The alarm caps each error, so by itself it would take rare large ones for a change.
            self.alarm.usual = self.alarm.usual.max(variances.noise());
            // The first fit after a change has learned what the correction made up for until now.
            if self.age <= LEAST_GAP && self.age < self.count {
                self.correction.coefficients_mut().for_each(|row| row.fill(0.0));
                (self.errors[2], self.alarm.usual) = (self.errors[1], variances.noise());
            }
        }
        if is_whole && self.rules.is_empty() {
            self.plain = fit.filter(&variances);
        }
        let is_much = |before: f64, after: f64| before - after > (MUCH[0] * before).max(MUCH[1]);
        let (first, mut work) = (fit.state.deviance, 0);
        // The rules change once more while that gains much and costs little.
        while work < REVIEW_WORK {
            let before = fit.state.deviance;
            work += stored * (fit.terms.ncols() + 40).pow(2);
            fit = review.improve(fit, &variances)?;
            if !is_much(before, fit.state.deviance) {
                break;
            }
        }
        self.joint = fit.filter(&variances);
        for (span, rule) in fit.spans().into_iter().zip(&mut fit.rules) {
            rule.support = fit.terms.col_as_slice(span.start).iter().sum();
        }
        (self.rules, self.variances) = (fit.rules, variances);
        Ok(is_much(first, fit.state.deviance))
    }
}
