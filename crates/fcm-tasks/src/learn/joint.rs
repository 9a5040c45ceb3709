//! Learns one map from the summaries of many sites.

use fcm_data::numeric::root_mean_square;
use fcm_io::native::Document;
use fcm_io::{Input, MapFile};
use fcm_learn::federation::{HeldOutSums, JointFit, Summary, Total};
use fcm_learn::{ConceptRange, Horizon, Remark, Rmse, Setup};
use fcm_plot::numbers::counted;
use fcm_plot::{BarChart, Block, ResultTable};
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::result::{edges_of, map_file};
use super::{LearnRequest, tables};
use crate::present::{title, weight_bars};
use crate::reasoning::StatedSettings;
use crate::share::{SUMMARY, SharedForm};
use crate::{About, Context, Misuse, NoteKind, Result};

/// So many files are open at a time.
const BATCH: usize = 64;

/// What a joint map is learned from.
#[derive(Clone, Debug, Default)]
pub struct JointInput {
    /// Each with what messages call it.
    pub summaries: Vec<(String, Summary)>,
    /// If there are any, the summaries must have been made with these.
    pub ranges: Vec<ConceptRange>,
    /// An expert's map of some or all of the concepts.
    pub prior: Option<MapFile>,
    /// There must be none, since summaries give their map in one round.
    pub starts: Vec<fcm_core::Map>,
}

/// A map that was learned from summaries. It serialises as a [`LearnResult`](super::LearnResult), less what needs
/// the rows, and with `sites`, `masked` and `privacy`.
#[derive(Clone, Debug)]
pub struct JointResult {
    /// The method's name.
    pub method: &'static str,
    /// The map and its test.
    pub learned: JointFit,
    /// The sites' sums.
    pub total: Total,
    setup: Setup,
}

impl JointInput {
    /// Reads the files that [`share`](crate::share) made.
    ///
    /// # Errors
    /// The first that is no summary.
    pub fn read(inputs: impl IntoIterator<Item = fcm_io::Result<Input>>) -> Result<Self> {
        let read = |input: fcm_io::Result<Input>| {
            let document = Document::open(input?)?;
            Ok((document.name().to_owned(), document.content(SUMMARY)?))
        };
        let (mut inputs, mut summaries) = (inputs.into_iter().peekable(), Vec::new());
        while inputs.peek().is_some() {
            let batch: Vec<Result<_>> =
                Vec::from_iter(inputs.by_ref().take(BATCH)).into_par_iter().map(read).collect();
            summaries.extend(batch.into_iter().collect::<Result<Vec<_>>>()?);
        }
        Ok(Self { summaries, ..Self::default() })
    }
}

impl LearnRequest {
    /// As [`run`](Self::run) on all sites' rows together. The order, the scale, the rule and the activation are those
    /// of the summaries.
    ///
    /// # Errors
    /// Those of [`Total::of`] and [`Total::learn`].
    pub fn run_summaries(
        &self,
        input: JointInput,
        context: &mut Context<'_>,
    ) -> Result<JointResult> {
        let JointInput { summaries, ranges, prior, starts } = input;
        let learner = self.learner(context.registry(), prior.is_some())?;
        let method = context.registry().method_name(&self.method, learner.as_ref())?;
        let of_rows = [
            ("filter", self.filter.is_some()),
            ("error", self.error != Horizon::OneStep),
            ("from", !starts.is_empty()),
        ];
        if let Some((field, _)) = of_rows.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Misuse::MustBe("left out, as it needs the rows")).about(field);
        }
        let total = Total::of(&summaries)?;
        let form = SharedForm { order: self.order, scale: self.scale, ..SharedForm::default() };
        let base = Setup { ranges, ..form.over(total.terms().setup()?)? };
        let setup =
            self.setup_over(base, &total.terms().names(), prior, learner.prior_use(), context)?;
        let learned = total.learn_watched(&setup, &*learner, context.watch())?;
        learned.fit.remarks.iter().for_each(|remark| context.note(NoteKind::Fit(remark.clone())));
        Ok(JointResult { method, learned, total, setup })
    }
}

impl JointResult {
    /// The map with its settings, ready to be written or simulated.
    pub fn map_file(&self) -> MapFile {
        map_file(&self.learned.fit)
    }

    /// The settings under which the map predicts the series.
    pub fn settings(&self) -> StatedSettings {
        StatedSettings::new(&self.learned.fit.map, &self.learned.fit.settings)
    }

    /// A row for each concept, with its held-out errors before the activation.
    pub fn table(&self) -> ResultTable {
        let errors = self.learned.held_out.as_ref().map(|test| &test.errors[..]);
        tables::one_step_errors(&self.learned.fit, errors, ["raw_rmse", "raw_last_step_rmse"])
    }

    /// For people: the sites, the method, its errors and the strongest edges.
    pub fn blocks(&self) -> Vec<Block> {
        let (JointFit { fit, held_out }, total) = (&self.learned, &self.total);
        let size = match (total.terms().privacy, total.steps()) {
            (Some(privacy), _) => {
                format!("about {} people, with noise for {privacy}", total.runs())
            }
            (None, steps) => {
                format!("{}, {}", counted(total.runs(), "run"), counted(steps.unwrap_or(0), "step"))
            }
        };
        let source = counted(total.sites(), if total.is_masked() { "masked site" } else { "site" });
        let mut blocks = tables::heading(&source, &size, self.method, fit, &self.setup);
        let too_few =
            fit.remarks.iter().filter(|remark| matches!(remark, Remark::TooFewPeople { .. }));
        blocks.extend(too_few.map(|_| {
            Block::Finding(
                "There are too few people for this much noise, so the map says little.".into(),
            )
        }));
        if let Some(test) = held_out {
            let (steps, all) = (counted(test.steps, "held-out step"), overall(test));
            blocks.extend(tables::errors(
                fit.map.labels(),
                test.errors.clone(),
                &[("All", all)],
                &format!("{steps}, before the activation"),
            ));
            blocks.extend(tables::verdict(all));
        }
        blocks.extend(tables::edges(fit, self.setup.order, false));
        blocks
    }

    /// The strongest edges between concepts.
    pub fn chart(&self) -> BarChart {
        let edges = edges_of(&self.learned.fit).into_iter().filter(|edge| edge.from != edge.to);
        let notes = vec![format!("Learned by {} with {}.", self.method, self.settings())];
        let heading = title("The joint map's edges", &counted(self.total.sites(), "site"));
        weight_bars(
            heading,
            notes,
            "weight",
            edges.map(|edge| ([edge.from, edge.to], edge.lag, edge.weight)),
        )
    }
}

fn overall(test: &HeldOutSums) -> Rmse {
    let of = |error: fn(&Rmse) -> f64| root_mean_square(test.errors.iter().map(error));
    Rmse { map: of(|rmse| rmse.map), last_step: of(|rmse| rmse.last_step) }
}

impl Serialize for JointResult {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (JointFit { fit, held_out }, total) = (&self.learned, &self.total);
        let held_out = held_out.as_ref().map(|test| {
            let (map, last_step) =
                test.errors.iter().map(|rmse| (rmse.map, rmse.last_step)).unzip();
            let (all, concepts) = (overall(test), Rmse::<Vec<f64>> { map, last_step });
            let one_step =
                json!({"rmse": all.map, "last_step_rmse": all.last_step, "concepts": concepts});
            json!({"rows": test.steps, "units": "raw", "one_step": one_step})
        });
        let summary = json!({
            "concepts": fit.map.labels(),
            "sites": total.sites(),
            "masked": total.is_masked(),
            "privacy": total.terms().privacy,
            "runs": total.runs(),
            "steps": total.steps(),
            "method": self.method,
            "penalty": fit.penalty,
            "settings": self.settings(),
            "held_out": held_out,
            "edges": edges_of(fit),
        });
        summary.serialize(out)
    }
}
