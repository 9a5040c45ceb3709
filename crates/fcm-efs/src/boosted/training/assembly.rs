//! Turns the rules that training found into a model's: merged, rounded, and in the features' own units.

use rayon::prelude::*;

use super::column::{Column, Scale};
use super::rule::{Condition, Extent, Rule};
use super::table::Table;
use crate::boosted::model::{Output, ProductRule, Span, Term, TermSet};

/// Values and supports keep about the digits that training computes with.
const DIGITS: i32 = 7;

/// The terms, and each of so many outputs. `order` has each column's feature.
pub(super) fn assemble(
    table: &Table,
    order: &[usize],
    rules: &[Rule],
    outputs: usize,
) -> (Vec<Term>, Vec<Output>) {
    let mut conditions: Vec<_> = rules.iter().flat_map(|rule| &rule.conditions).collect();
    conditions.par_sort_unstable();
    conditions.dedup();
    let terms = conditions.par_iter().map(|condition| term(table, order, condition)).collect();
    let indexed = |rule: &Rule| {
        let index = |condition| conditions.partition_point(|&other| other < condition) as u32;
        let terms: Vec<_> = rule.conditions.iter().map(index).collect();
        let mut key = terms.clone();
        key.sort_unstable();
        ((rule.output, key), ProductRule { terms, value: rule.value, support: rule.support })
    };
    let mut keyed: Vec<_> = rules.par_iter().map(indexed).collect();
    keyed.par_sort_by(|a, b| a.0.cmp(&b.0));
    let mut all = vec![Output::default(); outputs];
    for same in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
        let sum: f64 = same.iter().map(|(_, rule)| rule.value).sum();
        let ((output, _), rule) = &mut same[0];
        let (output, value, support) = (&mut all[*output], rounded(sum), rounded(rule.support));
        if rule.terms.is_empty() {
            output.intercept = sum;
        } else if value != 0.0 {
            output.rules.push(ProductRule {
                terms: std::mem::take(&mut rule.terms),
                value,
                support,
            });
        }
    }
    // Neighbours then begin alike, and share that part of their product.
    all.iter_mut()
        .for_each(|output| output.rules.par_sort_unstable_by(|a, b| a.terms.cmp(&b.terms)));
    (terms, all)
}

pub(super) fn span(column: &Column) -> Span {
    match &column.scale {
        Scale::Numbers(knots) => Span::Numbers(
            knots.bulk.map(|knot| knots.values.get(usize::from(knot)).copied().unwrap_or(0.0)),
        ),
        Scale::Levels(levels) => Span::Levels(levels.shares.len()),
    }
}

fn term(table: &Table, order: &[usize], Condition { column, extent }: &Condition) -> Term {
    let (feature, column) = (order[*column], &table.columns[*column]);
    let ramp = |ramp: [u8; 2]| match &column.scale {
        Scale::Numbers(knots) => ramp.map(|knot| knots.values[usize::from(knot)]),
        Scale::Levels(_) => [0.0; 2],
    };
    let set = match extent.clone() {
        Extent::Range { rise, fall } => match (rise.map(ramp), fall.map(ramp)) {
            (Some([a, b]), Some([c, d])) => TermSet::Between([a, b, c, d]),
            (Some(rise), None) => TermSet::Above(rise),
            (None, fall) => TermSet::Below(fall.unwrap_or_default()),
        },
        Extent::Blank { is_negated: false } => TermSet::Blank,
        Extent::Blank { is_negated: true } => TermSet::Known,
        Extent::Levels { levels, is_negated: false } => TermSet::Among(levels),
        Extent::Levels { levels, is_negated: true } => TermSet::Except(levels),
    };
    Term { feature, set, mean: rounded(column.mean(extent)) }
}

/// A file then needs half the digits.
fn rounded(value: f64) -> f64 {
    let places = (DIGITS - 1).saturating_sub(value.abs().log10().floor() as i32);
    match places {
        0..=22 => (value * 10_f64.powi(places)).round() / 10_f64.powi(places),
        _ => value,
    }
}
