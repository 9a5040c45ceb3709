//! Chooses a model's penalty and its cut between no and yes, on held-out training rows.

use fcm_data::model::Dataset;
use fcm_data::observer::{Watch, report, step};
use fcm_data::pipeline::LABEL_THRESHOLD;
use fcm_data::{Random, Result, Samples};

const FOLDS: usize = 3;
const MOST_ROWS: usize = 3000;
/// Each penalty is so many times the next.
const PENALTY_RATIO: f64 = 3.0;
const MOST_PENALTIES: i32 = 8;
/// A cut stays clear of 0 and 1, so that both answers remain possible.
const CUTS: [f64; 2] = [0.05, 0.95];

/// The settings that a user may leave open.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) penalty: Option<f64>,
    /// Where the search for a penalty begins.
    pub(super) greatest_penalty: f64,
    pub(super) cut: Option<f64>,
}

/// Those settings, once chosen.
pub(super) struct Settled {
    pub(super) penalty: f64,
    /// `None` unless the targets are labels.
    pub(super) cut: Option<f64>,
}

/// The rows to train on, and those to hold out.
pub(super) type Split = (Vec<usize>, Vec<usize>);

/// Whether the targets are labels: numbers that are all 0 or 1.
pub(super) fn has_labels(data: &Dataset) -> bool {
    let is_answer = |&value: &f64| value == 0.0 || value == 1.0;
    data.values_for("").is_ok_and(|values| values.values().iter().all(is_answer))
}

/// At most `most` rows, in their order. They are drawn, since even steps could fall in with a pattern.
pub(super) fn sample(rows: usize, most: usize) -> Vec<usize> {
    let mut sample = Random::new(0).permutation(rows);
    sample.truncate(most);
    sample.sort_unstable();
    sample
}

/// Moves grades so that `cut` lands on the threshold for a yes, and 0 and 1 stay.
pub(super) fn recentre(grades: &mut Samples, cut: Option<f64>) {
    let Some(cut) = cut else { return };
    for grade in grades.values_mut() {
        let room = if *grade < cut { cut } else { 1.0 - cut };
        *grade = (LABEL_THRESHOLD * (1.0 + (*grade - cut) / room)).clamp(0.0, 1.0);
    }
}

impl Wanted {
    /// The folds, of a sample of the rows. There are none if nothing is left to choose, or to choose by.
    pub(super) fn splits(self, data: &Dataset) -> Vec<Split> {
        if self.penalty.is_some() && (self.cut.is_some() || !has_labels(data)) {
            return Vec::new();
        }
        let (folds, sample) = (data.shuffled_folds(FOLDS, Some(0)), sample(data.rows(), MOST_ROWS));
        let sampled = |mut rows: Vec<usize>| {
            rows.retain(|row| sample.binary_search(row).is_ok());
            rows
        };
        let splits = (0..folds.count()).map(|fold| folds.split(fold));
        splits
            .map(|(training, held_out)| (sampled(training), sampled(held_out)))
            .filter(|(training, held_out)| !training.is_empty() && !held_out.is_empty())
            .collect()
    }

    /// Lowers the penalty while the squared error of held-out grades falls. The cut is where those grades give as
    /// many labels as the rows have. `grade` fits to one of the splits with a penalty, and grades its held-out
    /// rows. `final_rows` will be fitted at last.
    pub(super) fn settle(
        self,
        (data, truths): (&Dataset, &Samples),
        (splits, final_rows): (&[Split], usize),
        grade: &dyn Fn(usize, f64, Watch<'_>) -> Result<Samples>,
        watch: Watch<'_>,
    ) -> Result<Settled> {
        report(watch, 0.0)?;
        let held_out: Vec<_> = splits.iter().flat_map(|(_, rows)| rows).copied().collect();
        let truths = truths.pick(&held_out);
        // A penalty stands beside a mean loss, so the same prior needs a greater one on fewer rows.
        let scarcity =
            splits.first().map_or(1.0, |(rows, _)| final_rows as f64 / rows.len() as f64);
        let searched = |at| self.greatest_penalty / PENALTY_RATIO.powi(at) / scarcity;
        let penalties =
            self.penalty.map_or_else(|| (0..MOST_PENALTIES).map(searched).collect(), |it| vec![it]);
        let (mut errors, mut best) = (Vec::new(), (f64::INFINITY, searched(2), Vec::new()));
        for (at, &penalty) in penalties.iter().enumerate().filter(|_| !splits.is_empty()) {
            let mut grades = Vec::new();
            for fold in 0..splits.len() {
                let watch =
                    &mut step(watch, at * splits.len() + fold, penalties.len() * splits.len());
                grades.extend_from_slice(grade(fold, penalty * scarcity, watch)?.values());
            }
            let misses = grades
                .iter()
                .zip(truths.values())
                .map(|(grade, truth)| grade.clamp(0.0, 1.0) - truth);
            errors.push(misses.map(|miss| miss * miss).sum());
            if errors[at] < best.0 {
                best = (errors[at], penalty, grades);
            }
            if has_levelled_off(&errors) {
                break;
            }
        }
        let (_, penalty, grades) = best;
        let cut = || self.cut.unwrap_or_else(|| matching_cut(grades, &truths));
        Ok(Settled { penalty: self.penalty.unwrap_or(penalty), cut: has_labels(data).then(cut) })
    }
}

/// The greatest penalties may all leave the weights at 0, so a tie among those ends nothing.
fn has_levelled_off(errors: &[f64]) -> bool {
    let [.., before, last] = *errors else { return false };
    last > 1.02 * before || (last > 0.98 * before && last < 0.9 * errors[0])
}

fn matching_cut(mut grades: Vec<f64>, truths: &Samples) -> f64 {
    let noes = truths.values().iter().filter(|&&truth| truth == 0.0).count();
    if !(1..grades.len()).contains(&noes) {
        return LABEL_THRESHOLD;
    }
    grades.sort_by(f64::total_cmp);
    grades[noes - 1].midpoint(grades[noes]).clamp(CUTS[0], CUTS[1])
}

#[test]
fn the_cut_gives_as_many_labels_as_there_are() {
    let truths = Samples::from_rows(&[[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]).unwrap();
    let cut = matching_cut(vec![0.75, 0.125, 0.25, 0.375, 0.0, 0.125], &truths);
    assert_eq!(cut, 0.3125);
    let mut grades = Samples::from_rows(&[[-0.2, 0.15625, cut, 1.0, 1.2]]).unwrap();
    recentre(&mut grades, Some(cut));
    assert_eq!(grades.values(), [0.0, 0.25, 0.5, 1.0, 1.0]);
}
