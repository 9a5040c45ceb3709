//! Fits the rules to the stored rows afresh, tunes them, and adds or removes one.

use faer::Mat;
use fcm_data::Random;

use super::fit::{Fit, Variances};
use super::loss::Loss;
use super::premise::ShortRule;
use super::proposal::{self, cost_and_margin, explained, rows_behind};
use super::rows::Rows;
use super::tuning;
use crate::{Result, Rls};

/// Fewer rows are not tamed, and get no rule.
const LEAST_ROWS: usize = 24;
/// The variances are estimated again until none moves by this factor.
const SETTLED: f64 = 1.15;
/// The rows times the squared terms that all estimates of the variances may cost.
const SETTLING_WORK: usize = 20_000_000;
const MOST_ESTIMATES: usize = 10;
/// A rule stays while it is worth this share of its cost, and its effect rests on so many rows.
const KEPT_AT: f64 = 0.75;
const KEPT_ON_ROWS: f64 = 4.0;

/// One review, with what it carries from the last to the next.
pub(super) struct Review<'a> {
    pub(super) rows: Rows,
    pub(super) random: Random,
    pub(super) max_rules: usize,
    pub(super) damping: &'a mut f64,
}

impl Review<'_> {
    /// Fits these rules, beginning from a filter's coefficients, and estimates the variances with them.
    pub(super) fn refit(
        &mut self,
        rules: Vec<ShortRule>,
        filter: &Rls,
        variances: &mut Variances,
    ) -> Result<Fit> {
        self.rows.fill_unknown(&rules, variances)?;
        let mut fit =
            Fit::new(&self.rows, rules, filter.coefficient_matrix().to_owned(), variances)?;
        let estimates = SETTLING_WORK / (fit.terms.nrows() * fit.terms.ncols().pow(2));
        if self.rows.loss == Loss::Squares && self.rows.len() >= LEAST_ROWS {
            let before = self.rows.targets.clone();
            self.rows.tame(fit.terms.as_ref(), fit.coefficients.as_ref());
            if before != self.rows.targets {
                fit = fit.again(&self.rows, variances)?;
            }
        }
        for _ in 0..estimates.clamp(1, MOST_ESTIMATES) {
            let new = fit.likelier(&self.rows, variances);
            let noises = new.noises.iter().zip(&variances.noises);
            let priors = [(&new.linear, &variances.linear), (&new.local, &variances.local)];
            if noises.chain(priors).all(|(a, b)| a.max(*b) < SETTLED * a.min(*b)) {
                break;
            }
            *variances = new;
            fit = fit.again(&self.rows, variances)?;
        }
        Ok(fit)
    }

    /// Tunes the conditions, and then removes a rule that no longer pays, and adds one that does.
    pub(super) fn improve(&mut self, mut fit: Fit, variances: &Variances) -> Result<Fit> {
        let Self { rows, random, damping, .. } = self;
        if let Some(better) = tuning::tuned(&fit, rows, variances, damping, random) {
            fit = better;
        }
        let (inverse, spans) = (fit.normal.inverse(), fit.spans());
        let worth = |span: &std::ops::Range<usize>| {
            let block = inverse.submatrix(span.start, span.start, span.len(), span.len());
            let coefficients = fit.coefficients.subrows(span.start, span.len());
            let behind = rows_behind(fit.terms.subcols(span.start, span.len()), coefficients);
            match explained(block, coefficients, variances) {
                _ if behind < KEPT_ON_ROWS => 0.0,
                Some((worth, _)) => worth,
                None => f64::INFINITY,
            }
        };
        let worths: Vec<_> = spans.iter().map(worth).collect();
        let least = |measure: &dyn Fn(usize) -> f64| {
            (0..worths.len()).min_by(|&a, &b| measure(a).total_cmp(&measure(b)))
        };
        let surplus =
            |rule: usize| worths[rule] - KEPT_AT * cost_and_margin(&fit.rules[rule], rows)[0];
        let mut leaving = least(&surplus).filter(|&rule| surplus(rule) < 0.0);

        let may_add = rows.len() >= LEAST_ROWS && self.max_rules > 1;
        let mut coming = may_add.then(|| proposal::best(&fit, rows, variances, random)).flatten();
        if leaving.is_none() && fit.rules.len() + 1 >= self.max_rules {
            let gain = coming.as_ref().map_or(0.0, |proposal| proposal.gain);
            leaving = least(&|rule| worths[rule]).filter(|&rule| gain > 2.0 * worths[rule]);
            coming = coming.filter(|_| leaving.is_some());
        }
        if leaving.is_none() && coming.is_none() {
            return Ok(fit);
        }

        let mut rules = fit.rules.clone();
        let mut kept: Vec<_> = (0..fit.terms.ncols()).map(Some).collect();
        if let Some(rule) = leaving {
            rules.remove(rule);
            kept.drain(spans[rule].clone());
        }
        if let Some(proposal) = coming {
            kept.extend(vec![None; proposal.rule.size()]);
            rules.push(proposal.rule);
        }
        let start = Mat::from_fn(kept.len(), fit.coefficients.ncols(), |term, output| {
            kept[term].map_or(0.0, |old| fit.coefficients[(old, output)])
        });
        Fit::new(rows, rules, start, variances)
    }
}
