//! The map that a total gives, and its test.

use faer::Mat;
use fcm_core::rule::Lowering;
use fcm_data::Series;
use fcm_data::numeric::{Cholesky, SymmetricEigen, gram, product};
use fcm_data::observer::{step, unwatched};

use super::Total;
use super::coding::{Coded, UNIT};
use super::total::{steps_of, sum_of};
use crate::changes::Method;
use crate::error::check;
use crate::holdout::with_remarks;
use crate::partitioned::finished;
use crate::summed::{Source, SummedRows, Sums, centre_and_spread, edges_of};
use crate::{Changes, Error, Fit, Learner, Problem, Remark, Result, Rmse, Setup, Watch};

/// A map that was learned from summaries, and how well its method predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct JointFit {
    /// Fitted to all sums.
    pub fit: Fit,
    /// The test, unless the sums have no folds to hold out.
    pub held_out: Option<HeldOutSums>,
}

/// How a map that was tuned and fitted without the sites' last folds predicts them, one step ahead.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOutSums {
    /// The number of steps in those folds.
    pub steps: usize,
    /// Each concept's errors in its raw input, which is before the activation. Sums hold no others.
    pub errors: Vec<Rmse>,
}

impl Total {
    /// As [`learn`](crate::learn) on all rows with the agreed ranges. Under a given penalty and without pruning the
    /// map is the same, up to rounding. Otherwise validation has other folds.
    ///
    /// # Errors
    /// A learner that does not [take moments](Learner::takes_moments), or a setup on other terms than
    /// [`Terms::setup`](super::Terms::setup).
    pub fn learn(&self, setup: &Setup, learner: &dyn Learner) -> Result<JointFit> {
        self.learn_watched(setup, learner, unwatched())
    }

    /// As [`learn`](Self::learn), with an observer.
    ///
    /// # Errors
    /// Also [`fcm_data::Error::Cancelled`].
    pub fn learn_watched(
        &self,
        setup: &Setup,
        learner: &dyn Learner,
        watch: Watch<'_>,
    ) -> Result<JointFit> {
        self.check(setup, learner)?;
        let setup = &Setup { ranges: self.terms.ranges.clone(), ..setup.clone() };
        let method = Method { learner, setup, resamples: setup.resamples };
        let (training, test) = self.stretches.split_at(self.training_stretches(setup.holdout));
        let rounds = 1 + usize::from(!test.is_empty());
        let mut held_out = None;
        if !test.is_empty() {
            let (method, problem) =
                (Method { resamples: 0, ..method }, self.problem(training, setup)?);
            let fit = finished(method.fit_problem(&problem, &mut step(watch, 0, rounds))?)?;
            held_out = Some(self.errors(&fit, &sum_of(test)?)?);
        }
        let problem = self.problem(&self.stretches, setup)?;
        let fit = finished(method.fit_problem(&problem, &mut step(watch, rounds - 1, rounds))?)?;
        let mut fit = with_remarks(fit, &problem, learner)?;
        match self.terms.privacy {
            Some(privacy) => {
                let (people, needed) =
                    (self.runs(), privacy.least_people(problem.inputs(), self.sites()));
                fit.remarks
                    .extend((people < needed).then_some(Remark::TooFewPeople { people, needed }));
            }
            None => fit
                .remarks
                .extend((test.is_empty() && setup.holdout > 0.0).then_some(Remark::NothingHeldOut)),
        }
        Ok(JointFit { fit, held_out })
    }

    fn check(&self, setup: &Setup, learner: &dyn Learner) -> Result<()> {
        check(
            "the held-out share",
            setup.holdout,
            (0.0..=0.9).contains(&setup.holdout),
            "from 0 to 0.9",
        )?;
        self.terms.check_setup(setup)?;
        if !learner.takes_moments() || setup.changes == Changes::Always {
            return Err(Error::Unsupported(
                "this needs the rows; from summaries, levels are learned by ridge, lasso, elastic-net, mcp, \
                 bayesian-ridge, bounded-least-squares or max-entropy",
            ));
        }
        Ok(())
    }

    /// How many of the first stretches to learn from before the test: all, or those that leave nearest to this share.
    fn training_stretches(&self, share: f64) -> usize {
        let (edges, all) =
            (edges_of(self.stretches.iter().map(|block| steps_of(block))), self.stretches.len());
        let wanted = ((1.0 - share) * edges[all] as f64) as usize;
        (1..all)
            .filter(|_| share > 0.0)
            .min_by_key(|&end| edges[end].abs_diff(wanted))
            .unwrap_or(all)
    }

    fn problem(&self, stretches: &[Vec<i128>], setup: &Setup) -> Result<Problem> {
        let (mut total, mut noise) = (self.unpacked(&sum_of(stretches)?), None);
        let mut edges = edges_of(stretches.iter().map(|block| steps_of(block)));
        if let Some(privacy) = self.terms.privacy {
            let errors =
                self.repair(&mut total, privacy.deviation()? * (self.sites() as f64).sqrt())?;
            (noise, edges) = (Some(errors), vec![0, self.runs().max(self.coding.targets() + 1)]);
        }
        let total = self.in_activation_units(&total);
        let stretches =
            stretches.iter().map(|block| self.in_activation_units(&self.unpacked(block))).collect();
        let origins = self.columns().map(|(_, [origin, _])| origin).collect();
        let problem = Problem::new(&self.ends(&total)?, setup)?;
        let summed = SummedRows::new(
            Sums { edges, stretches, total, origins },
            Source::Summaries { noise },
            &problem,
        );
        Ok(problem.with_summed_rows(summed))
    }

    /// Two rows that stand in for all: the ends of each range, or twice its low end where the concept is constant.
    fn ends(&self, total: &Mat<f64>) -> Result<Series> {
        let (ranges, inputs) = (&self.terms.ranges, self.coding.targets() - 1);
        let varies = |at: usize| {
            [at, inputs + at]
                .iter()
                .any(|&column| centre_and_spread(total, column, None).1.is_some())
        };
        let highs = ranges
            .iter()
            .enumerate()
            .map(|(at, range)| if varies(at) { range.high } else { range.low });
        Ok(Series::from_runs(
            self.terms.names(),
            [ranges.iter().map(|range| range.low).chain(highs).collect()],
        )?)
    }

    /// Makes noisy sums those of some rows again: the inputs' negative eigenvalues become 0, and all are raised by
    /// what noise of this deviation adds. Returns the standard error that it gives each input's slope on each target.
    fn repair(&self, sums: &mut Mat<f64>, deviation: f64) -> Result<Mat<f64>> {
        let (inputs, size) = (self.coding.targets(), self.coding.size());
        let SymmetricEigen { values, vectors } =
            SymmetricEigen::new(sums.submatrix(0, 0, inputs, inputs))?;
        let floor = deviation * (inputs as f64).sqrt();
        let root = Mat::from_fn(inputs, inputs, |k, i| {
            vectors[(i, k)] * (values[k].max(0.0) + floor).sqrt()
        });
        let repaired = gram(root.as_ref());
        sums.submatrix_mut(0, 0, inputs, inputs).copy_from(&repaired);
        let inverse = Cholesky::new(repaired.as_ref())?.inverse();
        let slopes = product(inverse.as_ref(), sums.submatrix(0, inputs, inputs, size));
        for target in inputs..inputs + size {
            let explained =
                slopes.col(target - inputs).transpose() * sums.col(target).subrows(0, inputs);
            sums[(target, target)] = sums[(target, target)].max(explained + deviation);
        }
        let columns: Vec<_> = self.columns().collect();
        Ok(Mat::from_fn(inputs - 1, size, |input, effect| {
            let ((cause, [_, half]), (target, [_, unit])) =
                (columns[input], columns[inputs - 1 + effect]);
            let spread =
                inverse.col(cause).norm_l2() * slopes.col(target - inputs).norm_l2().hypot(1.0);
            deviation * spread * unit / half
        }))
    }

    fn errors(&self, fit: &Fit, block: &[i128]) -> Result<HeldOutSums> {
        let (coded, Lowering { gain, shift, .. }) = (self.unpacked(block), self.coding.lowering);
        let (sums, lags, size) =
            (self.in_activation_units(&coded), fit.map.crisp_lags()?, self.coding.size());
        let (columns, inputs): (Vec<_>, _) = (self.columns().collect(), self.coding.targets() - 1);
        // Each concept's residual, as a combination of the columns.
        let mut residuals = Mat::zeros(sums.nrows(), size);
        for (effect, concept) in fit.map.concepts().iter().enumerate() {
            let (residual, (_, [origin, _])) =
                (residuals.col_as_slice_mut(effect), columns[inputs + effect]);
            (residual[inputs + effect], residual[inputs + size]) = (1.0, origin - concept.bias);
            for (input, (_, [centre, _])) in columns[..inputs].iter().enumerate() {
                residual[input] = -gain * lags[input / size].get(input % size, effect);
                residual[inputs + size] += residual[input] * (centre - shift);
            }
        }
        let (weighed, steps) = (product(sums.as_ref(), residuals.as_ref()), steps_of(block));
        let errors = (0..size).map(|effect| {
            let (target, [_, unit]) = columns[inputs + effect];
            let squares = [
                residuals.col(effect).transpose() * weighed.col(effect),
                coded[(target + size, target + size)] * unit * unit,
            ];
            let [map, last_step] = squares.map(|sum| (sum.max(0.0) / steps as f64).sqrt());
            Rmse { map, last_step }
        });
        Ok(HeldOutSums { steps, errors: errors.collect() })
    }

    /// Of each input and then each target, with the concepts as the terms list them: its column in a summary, its
    /// origin and its unit.
    fn columns(&self) -> impl Iterator<Item = (usize, [f64; 2])> {
        let coding = &self.coding;
        (0..=coding.order).flat_map(move |group| {
            coding.places.iter().map(move |&place| {
                let Coded { input, target, .. } = coding.concepts[place];
                (
                    1 + group * coding.size() + place,
                    if group < coding.order { input } else { target },
                )
            })
        })
    }

    fn unpacked(&self, block: &[i128]) -> Mat<f64> {
        self.coding.unpacked(block.iter().map(|&sum| sum as f64 / UNIT))
    }

    /// The Gram matrix of `[inputs | targets | 1]`.
    fn in_activation_units(&self, sums: &Mat<f64>) -> Mat<f64> {
        let columns: Vec<_> =
            self.columns().map(|(column, [_, unit])| (column, unit)).chain([(0, 1.0)]).collect();
        Mat::from_fn(columns.len(), columns.len(), |i, j| {
            sums[(columns[i].0, columns[j].0)] * (columns[i].1 * columns[j].1)
        })
    }
}
