//! Corrects a model's prediction by the last targets, as far as that has helped.

use serde::{Deserialize, Serialize};

use crate::vector::{Scratch, add_scaled, approach, dot, shares_by_error, softmax};
use crate::{Dimensions, Rls};

/// What the correction is linear in.
const TERMS: usize = 4;
const PRIOR: f64 = 0.5;
/// The variance of each coefficient's step from row to row.
const NUMBER_DRIFT: f64 = 1e-5;
const CLASS_DRIFT: f64 = 1e-4;
/// The weight of the newest row in the targets' recent mean, and its least in a running loss.
const MEAN_RATE: f64 = 0.2;
const LEAST_RATE: f64 = 0.002;
/// A row's loss counts as at most so many running ones.
const MOST_LOSS: f64 = 30.0;
/// The weight of the newest row in a short-term loss.
const SHORT_RATE: f64 = 0.1;
/// Beside the last value's, a running loss is at most so many times as bad as in the short term.
const MOST_LAG: f64 = 5.0;
/// A correction goes beyond both the model's value and the last target by at most so many usual steps.
const MOST_STEPS: f64 = 3.0;

/// For numbers, a regression on the last target's distance from the model's present and last predictions, from the
/// target before, and from their recent mean. For classes, the same kind of terms is added to the scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Follower {
    has_classes: bool,
    /// One for each target.
    corrections: Vec<Correction>,
    /// For each output. Empty until a row has been predicted and learned.
    recent: Vec<Recent>,
    count: f64,
    /// The rows without a target since the last that had one, and the usual number of those.
    age: f64,
    usual_age: f64,
    #[serde(skip)]
    work: Scratch<[Vec<f64>; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Correction {
    filter: Rls,
    /// The running loss of the model alone, of the corrected model, and of the last value.
    errors: [f64; 3],
    /// For numbers, the same over the last few rows.
    short_errors: [f64; 3],
    /// Until a target has been negative, none is predicted to be.
    was_negative: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Recent {
    last: f64,
    /// The last target less the model's value or probability for it.
    residual: f64,
    step: f64,
    mean: f64,
}

impl Recent {
    fn of_number(&self, value: f64) -> [f64; TERMS] {
        [self.last - value, self.residual, self.step, self.mean - self.last]
    }

    /// The last term lets it soften or sharpen the model's scores.
    fn of_class(&self, probability: f64) -> [f64; TERMS] {
        [self.last, self.residual, 2.0 * self.mean, 0.2 * probability.max(1e-3).ln()]
    }
}

impl Correction {
    fn change(&self, terms: &[f64; TERMS]) -> f64 {
        self.filter.coefficients().map(|row| dot(row, terms)).sum()
    }

    fn weigh(&mut self, losses: [f64; 3], count: f64) {
        approach(&mut self.errors, &losses, (3.0 / (count + 2.0)).clamp(LEAST_RATE, 1.0));
    }

    /// A model that has caught up after a change is trusted again at once. The last value never learns, so a
    /// lucky run of its own counts for no more than its length.
    fn forgive(&mut self, losses: [f64; 3]) {
        approach(&mut self.short_errors, &losses, SHORT_RATE);
        let ([models @ .., last], short) = (&mut self.errors, self.short_errors);
        if short[2] > 0.0 {
            for (error, own) in models.iter_mut().zip(short) {
                *error = error.min(MOST_LAG * *last * (own / short[2]));
            }
        }
    }
}

impl Follower {
    pub(super) fn new(targets: usize, has_classes: bool) -> Self {
        let correction = Correction {
            filter: Rls::new(TERMS, 1, PRIOR),
            errors: [0.0; 3],
            short_errors: [0.0; 3],
            was_negative: false,
        };
        let (corrections, recent) = (vec![correction; targets], Vec::new());
        Self {
            has_classes,
            corrections,
            recent,
            count: 0.0,
            age: 0.0,
            usual_age: 0.0,
            work: Scratch::default(),
        }
    }

    pub(super) fn fits(&self, targets: usize, has_classes: bool) -> bool {
        (self.corrections.len(), self.has_classes) == (targets, has_classes)
            && self.corrections.iter().all(|own| own.filter.fits(Dimensions::new(TERMS - 1, 1)))
    }

    pub(super) fn forget_rows(&mut self) {
        self.recent.clear();
    }

    /// Notes a row without a target.
    pub(super) fn skip(&mut self) {
        self.age += 1.0;
    }

    /// Sets `corrected` from the model's values, or from its scores without any class weights.
    pub(super) fn correct(&mut self, model: &[f64], corrected: &mut Vec<f64>) {
        corrected.clear();
        corrected.extend_from_slice(model);
        // A last target that is older than usual fades as a residual does from row to row.
        let overdue = ((self.age - self.usual_age) / (1.0 + self.usual_age)).max(0.0);
        if self.has_classes {
            let (correction, probabilities) = (&self.corrections[0], &mut self.work.0[0]);
            let share = shares_by_error(correction.errors)[1] * 0.5_f64.powf(overdue);
            probabilities.clone_from(corrected);
            softmax(probabilities);
            for ((score, recent), &own) in
                corrected.iter_mut().zip(&self.recent).zip(&*probabilities)
            {
                *score += share * correction.change(&recent.of_class(own));
            }
            return;
        }
        for ((value, recent), correction) in
            corrected.iter_mut().zip(&self.recent).zip(&self.corrections)
        {
            let [_, of_correction, of_last] = shares_by_error(correction.errors);
            let change = of_correction * correction.change(&recent.of_number(*value))
                + of_last * (recent.last - *value);
            let persistence = of_correction * correction.change(&[1.0, 1.0, 0.0, 0.0]) + of_last;
            let (to_last, margin) =
                (recent.last - *value, MOST_STEPS * correction.errors[2].sqrt());
            let change = change.max(to_last.min(0.0) - margin).min(to_last.max(0.0) + margin);
            *value += change * persistence.clamp(0.0, 1.0).powf(overdue);
            *value = value.max(if correction.was_negative { f64::MIN } else { 0.0 });
        }
    }

    /// Takes what the model said of a row, as [`correct`](Self::correct) does, and that row's outputs.
    pub(super) fn learn(&mut self, model: &[f64], outputs: &[f64]) {
        let [mut said, other] = std::mem::take(&mut self.work.0);
        said.clear();
        said.extend_from_slice(model);
        self.work.0[1] = other;
        if self.has_classes {
            softmax(&mut said);
        }
        // A class that is new was given no chance.
        said.resize(outputs.len(), 0.0);
        if self.recent.len() == outputs.len() {
            self.count += 1.0;
            self.usual_age += (self.age - self.usual_age) / self.count.min(20.0);
            if self.has_classes {
                self.learn_class(&said, outputs)
            } else {
                self.learn_numbers(&said, outputs)
            }
        }
        for (correction, &output) in self.corrections.iter_mut().zip(outputs) {
            correction.was_negative |= output < 0.0;
        }
        let first = |(&last, &said): (&f64, &f64)| {
            let last = if last.is_nan() { said } else { last };
            Recent { last, mean: last, ..Recent::default() }
        };
        self.recent.truncate(outputs.len());
        self.recent.extend(outputs.iter().zip(&said).skip(self.recent.len()).map(first));
        for ((recent, &last), said) in self.recent.iter_mut().zip(outputs).zip(&said) {
            let mean = recent.mean + MEAN_RATE * (last - recent.mean);
            if !last.is_nan() {
                *recent = Recent { last, residual: last - said, step: last - recent.last, mean };
            }
        }
        (self.age, self.work.0[0]) = (0.0, said);
    }

    fn learn_numbers(&mut self, values: &[f64], targets: &[f64]) {
        for ((correction, recent), (&value, &target)) in
            self.corrections.iter_mut().zip(&self.recent).zip(values.iter().zip(targets))
        {
            if target.is_nan() {
                continue;
            }
            let (terms, residual) = (recent.of_number(value), target - value);
            let errors = [residual, residual - correction.change(&terms), target - recent.last];
            // A few huge errors, as at a change of level, must not settle the shares for thousands of rows.
            let losses = errors.map(|error| (error * error).min(1e280));
            let worst = losses.into_iter().fold(0.0, f64::max);
            let most = MOST_LOSS * correction.errors.into_iter().fold(0.0, f64::max);
            let weight = if most > 0.0 && worst > most { most / worst } else { 1.0 };
            let capped = losses.map(|loss| weight * loss);
            correction.weigh(capped, self.count);
            correction.forgive(capped);
            let noise =
                correction.errors.into_iter().fold(f64::MAX, f64::min).max(LEAST_RATE * losses[1]);
            correction.filter.add_process_noise(NUMBER_DRIFT);
            correction.filter.observe(&terms, &[errors[1]], |leverage, _| {
                [(noise + leverage).max(1e-280).recip(); 2]
            });
        }
    }

    /// One Newton step, as an observation for each class.
    fn learn_class(&mut self, probabilities: &[f64], targets: &[f64]) {
        let (correction, corrected) = (&mut self.corrections[0], &mut self.work.0[1]);
        let terms =
            || self.recent.iter().zip(probabilities).map(|(recent, &own)| recent.of_class(own));
        corrected.clear();
        corrected.extend(
            terms()
                .zip(probabilities)
                .map(|(terms, own)| own.max(1e-12).ln() + correction.change(&terms)),
        );
        softmax(corrected);
        let loss = |said: &[f64]| -dot(said, targets).max(0.005).ln();
        correction.weigh([loss(probabilities), loss(corrected), 1e9], self.count);
        let (mut mean, mut before) = ([0.0; TERMS], [0.0; TERMS]);
        terms().zip(&*corrected).for_each(|(terms, &own)| add_scaled(&mut mean, own, &terms));
        correction.filter.coefficients().for_each(|row| before.copy_from_slice(row));
        correction.filter.add_process_noise(CLASS_DRIFT);
        for ((mut terms, &own), target) in terms().zip(&*corrected).zip(targets) {
            add_scaled(&mut terms, -1.0, &mean);
            let weight = own.max(if *target > 0.0 { 0.02 } else { 1e-9 });
            correction.filter.update(
                &terms,
                &[dot(&before, &terms) + (target - own) / weight],
                weight,
            );
        }
    }
}
