//! Pairs the rules of two evolving models, and pools each pair.

use serde_json::Value;

use super::{Mergeable, Merging};
use crate::evolving::bank::Bank;
use crate::evolving::{Consequents, EvolvingModel, LocalRule, System, Width};
use crate::learners::selection::Selection;
use crate::vector::{least, picked};

impl Mergeable for EvolvingModel {
    fn obstacle(&self) -> Option<&'static str> {
        let is_compressed = |rule: &LocalRule| rule.compression.is_some();
        if self.state.projection.is_some() {
            Some("its rules lie on a random projection, which holds for one scale alone")
        } else if self.local_rules().any(is_compressed) {
            Some(
                "with more than eight inputs, each of its rules sees them through a projection of its own",
            )
        } else if self.system.consequents.is_global() {
            Some("one RLS fits all of its consequents, so none holds without the others")
        } else if let Width::SharedByDistance { .. } | Width::SharedByMembership { .. } =
            self.system.width
        {
            Some("its rules share their sets, which pooling them would undo")
        } else {
            None
        }
    }

    fn absorb(&mut self, other: &Self, merging: &Merging) -> Result<(), String> {
        if let Some(part) = differing_part(&self.system, &other.system) {
            return Err(format!("its system's {part} differs"));
        } else if dropped(&self.state.selection) != dropped(&other.state.selection) {
            return Err("it has dropped other inputs from its rules".into());
        }
        let cap = (self.system.max_rules / self.state.banks.len().max(1)).max(1);
        for (bank, other) in self.state.banks.iter_mut().zip(&other.state.banks) {
            let count = bank.rules.len();
            bank.append(other.clone());
            let is_apart = |a: usize, b: usize| (a < count) != (b < count);
            let mut pairs = best_partners(&bank.rules, is_apart);
            // Equal premises must reach 2 despite rounding.
            pairs.retain(|pair| pair.log_overlap.exp() >= merging.overlap - 1e-9);
            bank.pool_pairs(&pairs, &self.system);
            while bank.rules.len() > cap {
                let mut pairs = best_partners(&bank.rules, |a, b| a != b);
                pairs.truncate(bank.rules.len() - cap);
                if pairs.is_empty() {
                    return Err("its rules' widths are not numbers".into());
                }
                bank.pool_pairs(&pairs, &self.system);
            }
        }
        Ok(())
    }

    fn reorder(&mut self, inputs: &[usize], outputs: &[usize]) {
        if self.system.has_classes() {
            self.state.banks = picked(&self.state.banks, outputs);
        }
        self.state.selection.iter_mut().for_each(|selection| selection.reorder(inputs));
        for Bank { rules, clouds, ranges, .. } in &mut self.state.banks {
            for (cloud, order) in clouds.iter_mut().zip([inputs, outputs]) {
                cloud.centre = picked(&cloud.centre, order);
            }
            if !ranges.is_empty() {
                *ranges = picked(ranges, outputs);
            }
            for rule in rules {
                rule.region.reorder(inputs);
                rule.targets = picked(&rule.targets, outputs);
                rule.consequents.reorder(inputs, outputs);
                rule.filter.iter_mut().for_each(|filter| filter.reorder(inputs, &[0]));
                rule.selection.iter_mut().for_each(|selection| selection.reorder(inputs));
            }
        }
    }
}

/// Two rules, of which the first has the lower index.
struct Pair {
    rules: [usize; 2],
    log_overlap: f64,
}

impl Bank {
    /// Takes another's rules and samples. Each rule keeps its age, so that none is pruned for the other's samples.
    fn append(&mut self, mut other: Self) {
        let counts = [&*self, &other].map(|bank| bank.clouds[0].count);
        for (rules, delay) in [(&mut self.rules, counts[1]), (&mut other.rules, counts[0])] {
            for rule in rules {
                (rule.born, rule.mean_win) = (rule.born + delay, rule.mean_win + delay);
                // No sample came last for all rules, and those of different sites have never fired together.
                (rule.last_share, rule.cofiring) = (0.0, Vec::new());
            }
        }
        let share = counts[1] / (counts[0] + counts[1]).max(1.0);
        self.usual += share * (other.usual - self.usual);
        self.history.pool(&other.history, share);
        self.ranges.extend(other.ranges.iter().skip(self.ranges.len()));
        for ([low, high], other) in self.ranges.iter_mut().zip(&other.ranges) {
            (*low, *high) = (low.min(other[0]), high.max(other[1]));
        }
        self.clouds.iter_mut().zip(&other.clouds).for_each(|(cloud, other)| cloud.pool(other));
        self.rules.append(&mut other.rules);
    }

    /// No rule may be in two pairs.
    fn pool_pairs(&mut self, pairs: &[Pair], system: &System) {
        let is_least_squares = matches!(
            system.consequents,
            Consequents::Local
                | Consequents::Correntropy(_)
                | Consequents::Winner
                | Consequents::Nearness
        );
        let mut is_kept = vec![true; self.rules.len()];
        for &Pair { rules: [first, second], .. } in pairs {
            let (before, after) = self.rules.split_at_mut(second);
            let (rule, other) = (&mut before[first], &after[0]);
            // A dropped slope is 0 for certain, and would overrule the other rule's.
            let is_alike = dropped(&rule.selection) == dropped(&other.selection);
            let pooled = (is_least_squares && is_alike)
                .then(|| rule.consequents.pooled(&other.consequents))
                .flatten();
            rule.merge(other);
            rule.region.cap(system.max_width);
            if let Some(pooled) = pooled {
                rule.consequents = pooled;
            } else if !is_alike {
                rule.selection = Some(Selection::new(rule.centre().len()));
                rule.consequents.reset_covariance();
            }
            is_kept[second] = false;
        }
        let mut is_kept = is_kept.into_iter();
        self.rules.retain(|_| is_kept.next().unwrap_or(true));
    }
}

/// The rules that are each other's best partner among those allowed, the best first.
fn best_partners(rules: &[LocalRule], is_allowed: impl Fn(usize, usize) -> bool) -> Vec<Pair> {
    let best_of = |rule: usize| {
        least((0..rules.len()).map(|other| match is_allowed(rule, other) {
            // In one order for both, so that rounding cannot make them disagree.
            true => -log_overlap(&rules[rule.min(other)], &rules[rule.max(other)]),
            false => f64::INFINITY,
        }))
    };
    let best: Vec<_> = (0..rules.len()).map(best_of).collect();
    let mutual = best.iter().enumerate().filter(|&(rule, &(other, cost))| {
        rule < other && best[other].0 == rule && cost.is_finite()
    });
    let mut pairs: Vec<_> = mutual
        .map(|(rule, &(other, cost))| Pair { rules: [rule, other], log_overlap: -cost })
        .collect();
    pairs.sort_by(|a, b| b.log_overlap.total_cmp(&a.log_overlap));
    pairs
}

/// The logarithm of the sum of two rules' volumes, over the volume that they would have as one.
fn log_overlap(a: &LocalRule, b: &LocalRule) -> f64 {
    let mut pooled = a.region.clone();
    pooled.merge(&b.region, b.support / (a.support + b.support));
    let (a, b) = (a.log_volume(), b.log_volume());
    a.max(b) + (-(a - b).abs()).exp().ln_1p() - pooled.log_volume()
}

fn dropped(selection: &Option<Selection>) -> Vec<usize> {
    selection.iter().flat_map(Selection::dropped).collect()
}

/// A criterion that cannot be saved is known only by how it prints.
fn differing_part(a: &System, b: &System) -> Option<String> {
    match [a, b].map(serde_json::to_value) {
        [Ok(Value::Object(a)), Ok(Value::Object(b))] => {
            a.keys().chain(b.keys()).find(|&part| a.get(part) != b.get(part)).cloned()
        }
        _ => (format!("{a:?}") != format!("{b:?}")).then(|| "composition".into()),
    }
}
