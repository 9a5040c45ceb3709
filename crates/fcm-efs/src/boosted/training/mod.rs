//! Fits [`BoostedRules`].

mod assembly;
mod blend;
mod boosting;
mod chunk;
mod column;
mod histogram;
mod knots;
mod linear;
mod loss;
mod rule;
mod sampling;
mod split;
mod table;
mod tree;

use boosting::{Boosting, Ensemble, Member};
use chunk::Chunk;
pub(super) use chunk::{keep_lanes, vectorised};
use fcm_data::model::{Dataset, HeldOutErrors, Targets};
use fcm_data::observer::{Watch, part, step};
use fcm_data::{Result, Samples, TooLarge};
use loss::{Kind, Loss};
use rule::Rule;
use table::Table;

use super::BoostedRules;
use super::model::{Link, RuleSum, Span};

/// A table of fewer rows gets eight folds, since each should see most of it, and a larger one four.
const FEW_ROWS: usize = 2500;
/// The most rows times classes. Each fold holds a score for each.
const MOST_SCORES: usize = 50_000_000;

/// Of a tree. A level that asks again of a column adds no condition.
const MOST_LEVELS: usize = 6;

/// What the fits of all targets share.
struct Training<'a> {
    settings: &'a BoostedRules,
    table: Table,
    /// Each of the table's columns' feature.
    order: Vec<usize>,
    weights: Vec<Chunk>,
    is_ordered: bool,
}

/// One loss's model, before its rules are merged.
struct Fit {
    rules: Vec<Rule>,
    held_out: Vec<Chunk>,
}

pub(super) fn fit(settings: &BoostedRules, data: &Dataset, watch: Watch<'_>) -> Result<RuleSum> {
    TooLarge::check(
        "rows times classes or targets",
        data.rows() * data.output_names().len(),
        MOST_SCORES,
    )?;
    let (directions, weights) = (settings.directions(data)?, settings.row_weights(data)?);
    let order = data.order_by_values();
    let mut table = Table::new(data, &order, &folds(data, &weights, settings.seed), settings.seed);
    table.directions = order.iter().map(|&feature| directions[feature]).collect();
    let mean_weight = weights.iter().sum::<f64>() / table.row_count as f64;
    let weights = table.chunks_of(|row| weights[row] / mean_weight);
    let training = Training { settings, table, order, weights, is_ordered: data.is_ordered() };
    match data.targets() {
        Targets::Classes { labels, names } => training.classify(labels, names.len(), watch),
        Targets::Values(values) => training.regress(values, watch),
    }
}

/// The rows that each fold holds out, without those that weigh nothing.
fn folds(data: &Dataset, weights: &[f64], seed: u64) -> Vec<Vec<usize>> {
    let folds = data.shuffled_folds(if data.rows() < FEW_ROWS { 8 } else { 4 }, Some(seed));
    let counted = |fold| {
        folds.split(fold).1.into_iter().filter(|&row| weights[row] > 0.0).collect::<Vec<_>>()
    };
    let held_out: Vec<_> =
        (0..folds.count()).map(counted).filter(|rows| !rows.is_empty()).collect();
    match &held_out[..] {
        // Such as one group, or one row of each class.
        [only] => [0, 1].map(|first| only.iter().skip(first).step_by(2).copied().collect()).into(),
        _ => held_out,
    }
}

impl Training<'_> {
    fn classify(&self, labels: &[usize], classes: usize, watch: Watch<'_>) -> Result<RuleSum> {
        let (kind, link) = if classes == 2 {
            (Kind::Logistic, Link::LogOdds)
        } else {
            (Kind::Softmax(classes), Link::Softmax)
        };
        let loss = Loss {
            kind,
            targets: self.table.chunks_of(|row| labels[row] as f64),
            weights: &self.weights,
        };
        // The folds' mean is less sure than each of them, which the held-out rows cannot show.
        let fit = self.fit(&loss, 1.03, watch)?;
        let (terms, outputs) =
            assembly::assemble(&self.table, &self.order, &fit.rules, loss.outputs());
        Ok(RuleSum::new(link, self.spans(), terms, outputs, Vec::new()))
    }

    fn regress(&self, values: &Samples, watch: Watch<'_>) -> Result<RuleSum> {
        let counted: Vec<_> = self.table.rows.iter().flatten().copied().collect();
        let scaler = fcm_data::Scaler::standard(&values.pick(&counted), 1.0);
        let (mut rules, mut errors) = (Vec::new(), Vec::new());
        for (output, &[mean, unit]) in scaler.columns().iter().enumerate() {
            let targets = self.table.chunks_of(|row| scaler.scale(output, values.row(row)[output]));
            let loss = Loss { kind: Kind::Squared, targets, weights: &self.weights };
            let fit = self.fit(&loss, unit, &mut step(watch, output, values.width()))?;
            rules.extend(
                fit.rules
                    .into_iter()
                    .map(|rule| Rule { output, ..rule })
                    .chain([Rule::constant(output, mean)]),
            );
            let pair = |place: usize| {
                let score = f64::from(fit.held_out.as_flattened()[place]);
                Some((values.row(self.table.rows[place]?)[output], mean + unit * score))
            };
            errors.push(HeldOutErrors::of(self.places_by_weight().filter_map(pair).collect()));
        }
        let (terms, outputs) = assembly::assemble(&self.table, &self.order, &rules, values.width());
        Ok(RuleSum::new(Link::Identity, self.spans(), terms, outputs, errors).extrapolating())
    }

    /// Blends a linear, an additive and a deep ensemble. Its rules' values are multiplied by `factor`.
    fn fit(&self, loss: &Loss<'_>, factor: f64, watch: Watch<'_>) -> Result<Fit> {
        let (table, &BoostedRules { conditions, rate, rounds, seed, .. }) =
            (&self.table, self.settings);
        let rate = rate * (table.row_count as f64 / 3000.0).sqrt().sqrt().clamp(1.0, 2.0);
        let rate = rate.min(1.0);
        let boosting = |most_conditions, levels| Boosting {
            table,
            loss,
            most_conditions,
            levels,
            rate,
            most_rounds: rounds,
            seed,
        };
        let linear = linear::fit(table, loss, &mut part(watch, 0.0..0.05))?;
        let mut ensembles = vec![Ensemble::of(&linear, table)];
        let constant =
            || (0..table.folds.len()).map(|fold| Member::constant(table, loss, fold)).collect();
        let additive = Boosting { rate: (1.5 * rate).min(1.0), ..boosting(1, 1) };
        ensembles.push(additive.run(linear.clone(), &mut part(watch, 0.05..0.2))?);
        if conditions > 1 {
            // Rules are level beyond their training rows, so a trend in time must come from the line.
            let starts = if self.is_ordered { linear } else { constant() };
            let levels = (conditions + 2).min(MOST_LEVELS.max(conditions));
            ensembles.push(boosting(conditions, levels).run(starts, &mut part(watch, 0.2..1.0))?);
        }
        let weights = blend::weights(&ensembles, loss);
        let held_out =
            blend::held_out(&ensembles, &weights, 0..table.presence.len()).swap_remove(0);
        let scaled = |rules: Vec<Vec<Rule>>, weight: f64| {
            let factor = factor * weight / rules.len() as f64;
            rules
                .into_iter()
                .flatten()
                .filter(move |_| weight > 0.0)
                .map(move |rule| Rule { value: factor * rule.value, ..rule })
        };
        let rules = ensembles
            .into_iter()
            .zip(weights)
            .flat_map(|(ensemble, weight)| scaled(ensemble.rules, weight));
        Ok(Fit { rules: rules.collect(), held_out })
    }

    /// Each row's place in the table, about as often as it weighs. The weights' mean is 1.
    fn places_by_weight(&self) -> impl Iterator<Item = usize> {
        let mut owed = 0.5;
        self.weights.as_flattened().iter().enumerate().flat_map(move |(place, &weight)| {
            owed += f64::from(weight);
            let count = owed.floor();
            owed -= count;
            std::iter::repeat_n(place, count as usize)
        })
    }

    fn spans(&self) -> Vec<Span> {
        let mut spans: Vec<_> =
            self.order.iter().zip(self.table.columns.iter().map(assembly::span)).collect();
        spans.sort_unstable_by_key(|&(feature, _)| feature);
        spans.into_iter().map(|(_, span)| span).collect()
    }
}
