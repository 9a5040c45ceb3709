//! Finds the rows that must be held out together: those of one subject, and those that repeat.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;

use super::Range;
use super::roles::{MOST_KINDS, are_whole, hardly_repeat, is_dense, is_id_heading};
use crate::{Column, Values};

/// Fewer values than these are kinds of thing.
const FEWEST_SUBJECTS: usize = 8;
/// Of a value's variance, at least this share lies between subjects whose rows are alike.
const ALIKE: f64 = 0.8;
const MOST_JUDGED_ROWS: usize = 10_000;
const MOST_JUDGED_INPUTS: usize = 20;

/// Why a column seems to name subjects, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Its values may as well be categories.
    Unclear,
    /// The rows of each value are much alike. The column may still say something of the target.
    AlikeRows,
    /// Its heading says so, or it would give the target away.
    Certain,
}

/// A column that names subjects.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subjects {
    /// Among the inputs.
    pub(super) index: usize,
    pub(super) count: usize,
    pub(super) evidence: Evidence,
}

/// The input that most surely names subjects. Only `candidates` may. `rows` have a target and differ.
pub(super) fn find(
    inputs: &[&Column],
    candidates: &[usize],
    target: &Column,
    are_classes: bool,
    rows: &[usize],
) -> Option<Subjects> {
    let sample = &rows[..rows.len().min(MOST_JUDGED_ROWS)];
    let mut measures: Vec<_> =
        inputs.iter().filter(|column| column.values.numbers().is_some()).copied().collect();
    measures.sort_by_key(|column| &column.name);
    measures.truncate(MOST_JUDGED_INPUTS);
    let target = Target {
        levels: levels(&target.values, sample),
        numbers: target.values.numbers().filter(|_| !are_classes),
    };
    let judge = |&index: &usize| {
        let column = inputs[index];
        let (count, evidence) = match is_id_heading(&column.name) {
            true => Some((count_of(&levels(&column.values, rows)), Evidence::Certain))
                .filter(|(count, _)| *count > MOST_KINDS)?,
            false => judge(column, &target, &measures, sample)?,
        };
        Some(Subjects { index, count, evidence })
    };
    let is_coded = |&&index: &&usize| inputs[index].values.numbers().is_none_or(are_whole);
    let found: Vec<_> = candidates.par_iter().filter(is_coded).filter_map(judge).collect();
    found.into_iter().max_by_key(|found| {
        let column = inputs[found.index];
        (
            found.evidence,
            is_id_heading(&column.name),
            column.values.numbers().is_none(),
            found.count,
            &column.name,
        )
    })
}

struct Target<'a> {
    levels: Vec<usize>,
    /// Unless they are classes.
    numbers: Option<&'a [f64]>,
}

fn judge(
    column: &Column,
    target: &Target<'_>,
    measures: &[&Column],
    rows: &[usize],
) -> Option<(usize, Evidence)> {
    let subjects = levels(&column.values, rows);
    // Each blank is a subject of its own, and yet no value of the column.
    let blanks = rows.iter().filter(|&&row| column.values.is_missing(row)).count();
    let count = count_of(&subjects) - blanks;
    if count < FEWEST_SUBJECTS || hardly_repeat(count + blanks, rows.len()) {
        return None;
    }
    let picked = |numbers: &[f64]| rows.iter().map(|&row| numbers[row]).collect::<Vec<_>>();
    // An amount also fixes what depends on it, but then neighbouring values have alike rows.
    let codes = column.values.numbers().map(picked);
    let is_arbitrary = |values: &[f64]| codes.as_ref().is_none_or(|codes| is_rough(codes, values));
    let others: Vec<_> =
        measures.iter().filter(|other| other.position != column.position).collect();
    let shares = LazyCell::new(|| {
        let share = |other: &&&Column| {
            let values = picked(other.values.numbers().unwrap_or_default());
            share_between(&subjects, &values)
                .filter(|&share| share > ALIKE && is_arbitrary(&values))
                .unwrap_or(0.0)
        };
        others.iter().map(share).collect::<Vec<_>>()
    });
    let has_alike_rows =
        || 2 * shares.iter().filter(|&&share| share > 0.0).count() >= others.len().max(1);
    // What a value fixes exactly, as a product does its price, is no sign of measurements that are repeated.
    let has_repeated_measures = || {
        let measured = || shares.iter().filter(|&&share| share < 1.0 - 1e-9);
        2 * measured().filter(|&&share| share > 0.0).count() >= measured().count().max(3)
    };
    // Numbers are handed out in turn, or from a block such as 4100 to 4999.
    let is_serial = |codes: &[f64]| {
        Range::of(codes).is_some_and(|range| range.low >= range.width().max(1000.0))
    };
    let is_code = codes.as_deref().is_none_or(|codes| is_dense(codes) || is_serial(codes));
    let is_numbered = || codes.is_some() || are_numbered(&column.values);
    let outcomes = target
        .numbers
        .map_or_else(|| target.levels.iter().map(|&level| level as f64).collect(), picked);
    if !fixes(&subjects, &target.levels)
        || (target.numbers.is_none() && count <= 2 * count_of(&target.levels))
    {
        let has_alike_targets =
            || share_between(&subjects, &outcomes).is_some_and(|share| share > ALIKE);
        let is_many = count > MOST_KINDS;
        let evidence =
            if is_many && is_numbered() { Evidence::AlikeRows } else { Evidence::Unclear };
        let may_name = is_code && (is_many || (codes.is_none() && is_numbered()));
        return (may_name && has_alike_targets() && has_repeated_measures())
            .then_some((count, evidence));
    }
    let evidence = match (has_alike_rows(), is_arbitrary(&outcomes)) {
        (false, false) => return None,
        _ if !is_code => Evidence::AlikeRows,
        (true, _) => Evidence::Certain,
        // Nothing but the target is alike, as where a category decides it.
        _ => match (count > MOST_KINDS, is_numbered()) {
            (true, true) => Evidence::Certain,
            (false, false) => return None,
            _ => Evidence::Unclear,
        },
    };
    Some((count, evidence))
}

/// Whether labels differ only in their digits, as `P01` and `P02` do.
fn are_numbered(values: &Values) -> bool {
    let labels = values.as_labels();
    let stem = |label: &String| label.replace(|c: char| c.is_ascii_digit(), "");
    labels.levels().windows(2).all(|pair| stem(&pair[0]) == stem(&pair[1]))
}

/// IDs such as `S28_3` without their last part, which may leave the subject.
pub(super) fn stems(column: &Column) -> Option<Column> {
    let Values::Labels(labels) = &column.values else { return None };
    let stems = labels
        .levels()
        .iter()
        .map(|label| Some(label.rsplit_once(['_', '-', '.', '/'])?.0))
        .collect::<Option<Vec<_>>>()?;
    Some(Column {
        name: String::new(),
        ..column.with(Values::Labels(labels.renamed(|level| Some(stems[level]))))
    })
}

/// Whether the rows of each subject have one target, which chance would not give.
fn fixes(subjects: &[usize], targets: &[usize]) -> bool {
    let (mut firsts, mut repeats, mut agreeing) = (HashMap::new(), 0, 0);
    for (subject, target) in subjects.iter().zip(targets) {
        if let Some(first) = firsts.get(subject) {
            repeats += 1;
            agreeing += i32::from(first == target);
        } else {
            firsts.insert(subject, *target);
        }
    }
    let chance = chance_of_a_match(targets).max(1e-3);
    f64::from(repeats - agreeing) <= 0.05 * (1.0 - chance) * f64::from(repeats)
        && chance.powi(agreeing) < 1e-6
}

/// Whether rows with neighbouring codes differ nearly as much as any two rows.
fn is_rough(codes: &[f64], values: &[f64]) -> bool {
    let mut pairs: Vec<_> = codes
        .iter()
        .zip(values)
        .filter(|(code, value)| !code.is_nan() && !value.is_nan())
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(b.0));
    pairs.dedup_by_key(|pair| pair.0);
    let mean = pairs.iter().map(|pair| pair.1).sum::<f64>() / pairs.len() as f64;
    let any: f64 = pairs.iter().map(|pair| 2.0 * (pair.1 - mean).powi(2)).sum();
    pairs.windows(2).map(|two| (two[1].1 - two[0].1).powi(2)).sum::<f64>() > 0.5 * any
}

/// The share of the values' variance that lies between levels, beyond chance. `None` if they are constant.
pub(super) fn share_between(levels: &[usize], values: &[f64]) -> Option<f64> {
    let known = || levels.iter().zip(values).filter(|(_, value)| !value.is_nan());
    let (mut sums, mut counts) = (vec![0.0; count_of(levels)], vec![0.0; count_of(levels)]);
    for (&level, value) in known() {
        sums[level] += value;
        counts[level] += 1.0;
    }
    let (rows, used) =
        (counts.iter().sum::<f64>(), counts.iter().filter(|&&count| count > 0.0).count() as f64);
    let mean = sums.iter().sum::<f64>() / rows;
    let total = known().map(|(_, value)| (value - mean).powi(2)).sum::<f64>() / (rows - 1.0);
    let within =
        known().map(|(&level, value)| (value - sums[level] / counts[level]).powi(2)).sum::<f64>()
            / (rows - used);
    (total > 1e-20 * mean * mean && rows > used).then(|| 1.0 - within / total)
}

/// For each of the rows, the number of its value, in the order in which they appear. Each missing one is
/// a value of its own.
pub(super) fn levels(values: &Values, rows: &[usize]) -> Vec<usize> {
    numbered(
        rows.iter()
            .map(|&row| if values.is_missing(row) { Err(row) } else { Ok(bits(values, row)) }),
    )
}

/// For each of the rows, the number of the first one that equals it in all these columns.
pub(super) fn equal_rows(columns: &[&Column], rows: &[usize]) -> Vec<usize> {
    let fingerprint = |&row: &usize| {
        let mut hasher = DefaultHasher::new();
        columns.iter().for_each(|column| bits(&column.values, row).hash(&mut hasher));
        hasher.finish()
    };
    numbered(rows.par_iter().map(fingerprint).collect::<Vec<_>>())
}

/// Whether these inputs take so many combinations that equal rows must be copies. `rows` differ.
pub(super) fn rule_out_chance(inputs: &[&Column], rows: &[usize]) -> bool {
    let sample = &rows[..rows.len().min(MOST_JUDGED_ROWS)];
    let chance_in = |column: &&Column| {
        chance_of_a_match(&numbered(sample.iter().map(|&row| bits(&column.values, row))))
    };
    let has_amounts =
        inputs.iter().any(|column| column.values.numbers().is_some()) || inputs.len() > 2;
    has_amounts
        && rows.len() >= 20
        && rows.len() as f64 * inputs.iter().map(chance_in).product::<f64>() < 0.05
}

/// How likely two different rows are to have the same level.
fn chance_of_a_match(levels: &[usize]) -> f64 {
    let mut counts = vec![0.0; count_of(levels)];
    levels.iter().for_each(|&level| counts[level] += 1.0);
    let rows = levels.len() as f64;
    counts.iter().map(|count| count * (count - 1.0)).sum::<f64>() / (rows * (rows - 1.0)).max(1.0)
}

pub(super) fn count_of(levels: &[usize]) -> usize {
    levels.iter().max().map_or(0, |last| last + 1)
}

pub(super) fn numbered<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}

/// What equal values of a column that has been read share.
fn bits(values: &Values, row: usize) -> u64 {
    match values {
        _ if values.is_missing(row) => u64::MAX,
        Values::Numbers(numbers) => (numbers[row] + 0.0).to_bits(),
        Values::Labels(labels) => labels.codes()[row].map_or(0, u64::from),
        Values::Dates(dates) => {
            dates[row].map_or(0, |date| crate::Timeline::seconds(date).to_bits())
        }
        Values::Cells(_) => row as u64,
    }
}
