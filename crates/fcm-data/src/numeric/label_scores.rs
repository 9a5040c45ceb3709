//! The scores of a model that gives each row several labels.

/// How often one label was rightly and wrongly given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelCounts {
    /// Rows that have it and were given it.
    pub true_positives: usize,
    /// Rows that lack it and were given it.
    pub false_positives: usize,
    /// Rows that have it and were not given it.
    pub false_negatives: usize,
}

/// How well sets of labels matched the true ones. A score with nothing to count is NaN.
///
/// ```
/// use fcm_data::numeric::LabelScores;
///
/// let mut scores = LabelScores::new(2);
/// scores.add([(true, true), (true, false)]);
/// assert_eq!((scores.hamming_loss(), scores.macro_f1()), (0.5, 0.5));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelScores {
    by_label: Vec<LabelCounts>,
    rows: usize,
    exact_rows: usize,
}

impl LabelCounts {
    /// The share of the rows that were given it which have it.
    pub fn precision(self) -> f64 {
        share(self.true_positives, self.true_positives + self.false_positives)
    }

    /// The share of the rows that have it which were given it.
    pub fn recall(self) -> f64 {
        share(self.true_positives, self.true_positives + self.false_negatives)
    }

    /// The harmonic mean of those two.
    pub fn f1(self) -> f64 {
        share(2 * self.true_positives, 2 * self.true_positives + self.mistakes())
    }

    fn mistakes(self) -> usize {
        self.false_positives + self.false_negatives
    }
}

impl LabelScores {
    /// For so many labels, and no rows yet.
    pub fn new(labels: usize) -> Self {
        Self { by_label: vec![LabelCounts::default(); labels], rows: 0, exact_rows: 0 }
    }

    /// Counts one row: for each label, whether the row has it and whether it was given it.
    pub fn add(&mut self, row: impl IntoIterator<Item = (bool, bool)>) {
        let mut is_exact = true;
        for (counts, (has, is_given)) in self.by_label.iter_mut().zip(row) {
            counts.true_positives += usize::from(has && is_given);
            counts.false_positives += usize::from(!has && is_given);
            counts.false_negatives += usize::from(has && !is_given);
            is_exact &= has == is_given;
        }
        self.rows += 1;
        self.exact_rows += usize::from(is_exact);
    }

    /// Each label's counts.
    pub fn by_label(&self) -> &[LabelCounts] {
        &self.by_label
    }

    /// The F1 of all labels' counts together.
    pub fn micro_f1(&self) -> f64 {
        let hits = 2 * self.by_label.iter().map(|counts| counts.true_positives).sum::<usize>();
        share(hits, hits + self.mistakes())
    }

    /// The mean F1 of the labels that occur or were given.
    pub fn macro_f1(&self) -> f64 {
        let known = || self.by_label.iter().map(|counts| counts.f1()).filter(|f1| !f1.is_nan());
        known().sum::<f64>() / known().count() as f64
    }

    /// The share of all answers, one for each row and label, that are wrong.
    pub fn hamming_loss(&self) -> f64 {
        share(self.mistakes(), self.rows * self.by_label.len())
    }

    /// The share of rows whose every label is right.
    pub fn exact_match(&self) -> f64 {
        share(self.exact_rows, self.rows)
    }

    fn mistakes(&self) -> usize {
        self.by_label.iter().map(|counts| counts.mistakes()).sum()
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}
