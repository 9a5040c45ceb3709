//! Learns on changes, for columns that wander or grow.
//!
//! The levels of two such columns seem to explain each other, though they have nothing in common. Their
//! changes do not. So such a column's change is learned from the changes of its like, and from the levels of
//! the others. The map still holds levels: a self-loop passes the column's level on, and an edge from a change
//! is a weight at one lag and its opposite at the next. For that the activation must be all but straight, so
//! each column's range fills only a sliver of it.

mod form;
mod wandering;

use fcm_core::rule::Classic;
use fcm_core::{Concept, Rule, Scaling};
use fcm_data::observer::{part, step};
use fcm_data::{Bounds, Series};
use serde::{Deserialize, Serialize};

use self::form::Form;
pub(crate) use self::wandering::wanders;
use self::wandering::{Motion, drifts, motions};
use crate::regression::confidence;
use crate::{Error, Fit, Horizon, Learner, Problem, Remark, Result, Scale, Setup, Watch, predict};

/// A column's range fills so many times less of the activation's than it otherwise does.
const NARROWING: f64 = 250.0;
/// The chance that columns which have nothing in common get any edge.
const FALSE_EDGE: f64 = 0.005;
/// An RMSE that is so many times another is clearly worse.
const CLEARLY: f64 = 1.1;

/// Which columns are learned on their changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Changes {
    /// Those that wander or grow, where a regression learns a scaled map with a bias and no bounds, under the
    /// classic rule.
    #[default]
    Auto,
    /// All.
    Always,
    /// None.
    Never,
}

impl Remark {
    /// [`WandersInRanges`](Self::WandersInRanges), if that holds of any column.
    pub fn on_wandering(series: &Series) -> Option<Self> {
        let each = series.names().iter().zip(motions(series));
        let free = each.filter(|(_, motion)| matches!(motion, Motion::Free(_)));
        let concepts: Vec<_> = free.map(|(name, _)| name.clone()).collect();
        (!concepts.is_empty()).then_some(Self::WandersInRanges { concepts })
    }
}

/// A learner with the kind of map that it learns.
#[derive(Clone, Copy)]
pub(crate) struct Method<'a> {
    pub(crate) learner: &'a dyn Learner,
    pub(crate) setup: &'a Setup,
    /// Behind each edge's confidence.
    pub(crate) resamples: usize,
}

impl Method<'_> {
    /// Fits the `problem`, which the setup makes of the series, and measures how sure its edges are.
    pub(crate) fn fit(self, series: &Series, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let mut motions = self.motions(series, problem)?;
        if motions.contains(&Motion::Anchored) {
            self.test_anchors(series, &mut motions, &mut part(watch, 0.0..0.0))?;
        }
        let mut fit = self.fit_form(&Form::of(&motions), series, problem, watch)?;
        if !self.setup.ranges.is_empty() && self.setup.changes == Changes::Auto {
            fit.remarks.extend(Remark::on_wandering(problem.series()));
        }
        Ok(fit)
    }

    /// Whether a problem, in runs of these lengths, is of the kind that can be learned on changes.
    pub(crate) fn may_learn_changes(
        self,
        mut lengths: impl Iterator<Item = usize>,
        problem: &Problem,
    ) -> bool {
        let Self { learner, setup, .. } = self;
        let is_constant = |at: usize| {
            problem.is_constant[at / problem.inputs()] || problem.is_constant[at % problem.size()]
        };
        learner.is_regression()
            && (setup.scale, setup.has_bias, setup.horizon)
                == (Scale::Middle, true, Horizon::OneStep)
            && setup.settings.rule.named() == Classic.named()
            && setup.prior.is_none()
            && setup.ranges.is_empty()
            && setup.starts.is_empty()
            && problem
                .bounds()
                .iter()
                .enumerate()
                .all(|(at, bounds)| *bounds == Bounds::FREE || is_constant(at))
            && lengths.all(|rows| rows > setup.order + 1)
    }

    fn motions(self, series: &Series, problem: &Problem) -> Result<Vec<Motion>> {
        let is_plain = self.may_learn_changes(series.lengths(), problem);
        match self.setup.changes {
            Changes::Always if !is_plain => Err(Error::Unsupported(
                "changes need a regression, the classic rule, a scaling and a bias, no prior, bounds or ranges, \
                 and runs of two rows more than the order",
            )),
            Changes::Always => Ok(vec![Motion::Free(1.0); series.width()]),
            Changes::Auto if is_plain => Ok(motions(problem.series())),
            _ => Ok(vec![Motion::Steady; series.width()]),
        }
    }

    /// Levels may have kept together only for a while. So a column is freed if, without the last quarter of
    /// each run, its changes predict that quarter clearly better. One that drifts will leave the levels that
    /// were seen, so there the levels must be clearly better.
    fn test_anchors(self, series: &Series, motions: &mut [Motion], watch: Watch<'_>) -> Result<()> {
        let kept: Vec<_> =
            series.lengths().map(|rows| (rows - rows / 4).max(self.setup.order + 2)).collect();
        let heads = series.heads(&kept)?;
        let (problem, method) = (Problem::new(&heads, self.setup)?, Self { resamples: 0, ..self });
        let freed: Vec<_> = motions
            .iter()
            .map(|&motion| if motion == Motion::Anchored { Motion::Free(1.0) } else { motion })
            .collect();
        let mut errors = |motions: &[Motion]| {
            let fit = method.fit_form(&Form::of(motions), &heads, &problem, watch)?;
            Ok::<_, Error>(
                predict(&fit.map, &fit.settings, series, Horizon::OneStep, &kept)?.errors(),
            )
        };
        let (on_levels, on_changes) = (errors(motions)?, errors(&freed)?);
        let is_worse = |&at: &usize| {
            let pairs = series
                .runs()
                .iter()
                .flat_map(|run| run.values.iter().zip(&run.values[series.width()..]));
            let steps =
                pairs.skip(at).step_by(series.width()).map(|(before, value)| value - before);
            on_levels[at].map
                > on_changes[at].map * if drifts(steps.collect()) { 1.0 / CLEARLY } else { CLEARLY }
        };
        (0..freed.len()).filter(is_worse).for_each(|at| motions[at] = freed[at]);
        Ok(())
    }

    fn fit_form(
        self,
        form: &Form,
        series: &Series,
        problem: &Problem,
        watch: Watch<'_>,
    ) -> Result<Fit> {
        if !form.free.contains(&true) {
            return self.fit_problem(problem, watch);
        }
        let middle = problem.middle();
        let narrow = |concept: &Concept| {
            let (factor, centre) =
                (NARROWING * concept.scaling.factor, concept.scaling.to_user(middle));
            Concept {
                scaling: Scaling { offset: centre - factor * middle, factor },
                ..concept.clone()
            }
        };
        let concepts: Vec<_> = problem.concepts().iter().map(narrow).collect();
        let around_zero = |(concept, &carried): (&Concept, &f64)| {
            let Scaling { offset, factor } = concept.scaling;
            Concept {
                scaling: Scaling {
                    offset: if carried > 0.0 { -factor * middle } else { offset },
                    factor,
                },
                ..concept.clone()
            }
        };
        let wary = |series: &Series, concepts| {
            Ok::<_, Error>(Problem::with_concepts(series, self.setup, concepts)?.wary(FALSE_EDGE))
        };
        let changes = wary(
            &form.differenced(series, &concepts, middle)?,
            concepts.iter().zip(&form.carried).map(around_zero).collect(),
        )?;
        let on_changes = self.fit_problem(&changes, &mut step(watch, 0, 2))?;
        let on_levels = match form.free.contains(&false) {
            true => {
                Some(self.fit_problem(&wary(series, concepts.clone())?, &mut step(watch, 1, 2))?)
            }
            false => None,
        };
        form.in_levels(concepts, &changes, &on_changes, on_levels.as_ref())
    }

    pub(crate) fn fit_problem(self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let fit = self.learner.fit_watched(problem, watch)?;
        let has_weights = self.learner.fits_targets() && !self.learner.learns_curves();
        let resamples = if has_weights && !fit.is_cancelled { self.resamples } else { 0 };
        Ok(Fit { confidence: confidence(problem, &fit, resamples)?, ..fit })
    }
}
