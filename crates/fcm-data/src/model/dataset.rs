use super::Folds;
use crate::error::check_len;
use crate::{Error, Random, Result, Samples, spread_indices};

/// Single precision holds the index of each.
const MOST_LEVELS: usize = 1 << 22;
const ORDERING_ROWS: usize = 4096;

/// Features and targets to learn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    features: Samples,
    targets: Targets,
    feature_names: Vec<String>,
    target_names: Vec<String>,
    is_ordered: bool,
    groups: Option<Vec<usize>>,
    weights: Option<Vec<f64>>,
    unlabelled: Option<Samples>,
    /// For each feature of a raw dataset, the number of its levels if it has those.
    level_counts: Option<Vec<Option<usize>>>,
}

/// What is to be predicted.
#[derive(Clone, Debug, PartialEq)]
pub enum Targets {
    /// One of several classes. In a dataset there are at least two, and each has a row.
    Classes {
        /// Each row's class.
        labels: Vec<usize>,
        /// Each class's name.
        names: Vec<String>,
    },
    /// One or more numbers.
    Values(Samples),
}

/// What a model's features and outputs are called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelNames {
    /// The features.
    pub features: Vec<String>,
    /// Empty for a regressor.
    pub classes: Vec<String>,
    /// The target columns. Classes have one.
    pub targets: Vec<String>,
}

impl ModelNames {
    /// The name of each class, or of each target.
    pub fn outputs(&self) -> &[String] {
        if self.classes.is_empty() { &self.targets } else { &self.classes }
    }
}

impl Dataset {
    /// A dataset whose features are named `x1`, `x2` and so on, and whose targets `y1`, `y2`.
    ///
    /// # Errors
    /// If there are not two rows or two classes, the lengths differ, or a value is beyond 1e150.
    pub fn new(features: Samples, targets: Targets) -> Result<Self> {
        Self::checked(features, None, targets)
    }

    /// A dataset for an estimator whose [intake](super::Intake) is raw. A feature with a number of levels
    /// is a category, and holds their indices. NaN is a blank.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if a category holds what is no level's index.
    pub fn raw(
        features: Samples,
        level_counts: Vec<Option<usize>>,
        targets: Targets,
    ) -> Result<Self> {
        check_len("counts of levels", features.width(), level_counts.len())?;
        for (at, count) in
            level_counts.iter().enumerate().filter_map(|(at, count)| Some((at, (*count)?)))
        {
            crate::TooLarge::check("levels", count, MOST_LEVELS)?;
            let is_index =
                |value: f64| value.fract() == 0.0 && (0.0..count as f64).contains(&value);
            if let Some(value) =
                features.column(at).find(|&value| !is_index(value) && !value.is_nan())
            {
                return Err(Error::Unsupported(format!(
                    "feature {} has {count} levels, and holds {value}",
                    at + 1
                )));
            }
        }
        Self::checked(features, Some(level_counts), targets)
    }

    fn checked(
        features: Samples,
        level_counts: Option<Vec<Option<usize>>>,
        targets: Targets,
    ) -> Result<Self> {
        let (rows, columns) = match &targets {
            Targets::Classes { labels, .. } => (labels.len(), 1),
            Targets::Values(values) => (values.len(), values.width()),
        };
        check_len("rows of targets", features.len(), rows)?;
        if rows < 2 {
            return Err(Error::Unsupported("a model needs at least two rows".into()));
        }
        if let Targets::Classes { labels, names } = &targets {
            let counts = counts(labels, names.len());
            check_len("labels that name a class", rows, counts.iter().sum())?;
            check_len(
                "classes with a row",
                names.len(),
                counts.iter().filter(|&&count| count > 0).count(),
            )?;
            if let [only] = &names[..] {
                return Err(Error::OneClass(only.clone()));
            }
        }
        if is_huge(&features, level_counts.is_some())
            || matches!(&targets, Targets::Values(values) if is_huge(values, false))
        {
            return Err(Error::Numerical);
        }
        let numbered =
            |letter: char, count: usize| (1..=count).map(|at| format!("{letter}{at}")).collect();
        let (feature_names, target_names) =
            (numbered('x', features.width()), numbered('y', columns));
        let (is_ordered, groups, weights) = (false, None, None);
        Ok(Self {
            features,
            targets,
            feature_names,
            target_names,
            is_ordered,
            groups,
            weights,
            unlabelled: None,
            level_counts,
        })
    }

    /// A dataset whose classes are numbered from 0.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn classes(features: Samples, labels: Vec<usize>) -> Result<Self> {
        let count = labels.iter().max().map_or(0, |&most| most.min(labels.len()) + 1);
        let names = (0..count).map(|class| class.to_string()).collect();
        Self::new(features, Targets::Classes { labels, names })
    }

    /// Names the features and the target columns, by which an expert's map is matched to them.
    ///
    /// # Errors
    /// [`Error::Shape`] if they are too few or too many.
    pub fn named(self, feature_names: Vec<String>, target_names: Vec<String>) -> Result<Self> {
        check_len("names of features", self.feature_names.len(), feature_names.len())?;
        check_len("names of targets", self.target_names.len(), target_names.len())?;
        Ok(Self { feature_names, target_names, ..self })
    }

    /// Says whether neighbouring rows are alike, as in time. If so, a model validates on blocks.
    #[must_use]
    pub fn ordered(self, is_ordered: bool) -> Self {
        Self { is_ordered, ..self }
    }

    /// Gives each row the number of those that a model must validate it with, such as its subject's.
    ///
    /// # Errors
    /// [`Error::Shape`] if they are too few or too many.
    pub fn grouped(self, groups: Option<Vec<usize>>) -> Result<Self> {
        check_len("rows with a group", self.rows(), groups.as_ref().map_or(self.rows(), Vec::len))?;
        Ok(Self { groups, ..self })
    }

    /// Gives each row a weight, for an estimator that [takes those](super::Intake).
    ///
    /// # Errors
    /// If they are too few or too many, one is below 0 or not finite, or fewer than two are above 0.
    pub fn weighted(self, weights: Option<Vec<f64>>) -> Result<Self> {
        if let Some(weights) = &weights {
            check_len("rows with a weight", self.rows(), weights.len())?;
            let counted = weights.iter().filter(|&&weight| weight > 0.0).count();
            if counted < 2 || !weights.iter().all(|weight| (0.0..1e150).contains(weight)) {
                return Err(Error::Unsupported(
                    "weights must be from 0 to 1e150, and at least two above 0".into(),
                ));
            }
        }
        Ok(Self { weights, ..self })
    }

    /// Adds the features of rows that have no target, for an estimator that [takes those](super::Intake).
    ///
    /// # Errors
    /// [`Error::Shape`] if they are too few or too many, and [`Error::Numerical`] as for the other rows.
    pub fn with_unlabelled(self, unlabelled: Option<Samples>) -> Result<Self> {
        let width = self.features.width();
        check_len("unlabelled features", width, unlabelled.as_ref().map_or(width, Samples::width))?;
        if unlabelled.as_ref().is_some_and(|rows| is_huge(rows, self.level_counts.is_some())) {
            return Err(Error::Numerical);
        }
        Ok(Self { unlabelled, ..self })
    }

    /// The features of rows that have no target. They are in no fold, and every [`pick`](Self::pick) has them all.
    pub fn unlabelled(&self) -> Option<&Samples> {
        self.unlabelled.as_ref()
    }

    /// Each row's weight, if they differ.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// For each feature, the number of its levels if it is a category. `None` unless the dataset is
    /// [raw](Self::raw).
    pub fn level_counts(&self) -> Option<&[Option<usize>]> {
        self.level_counts.as_deref()
    }

    /// The features in an order that follows from their values alone, and so not from their places, names or
    /// units: that of their correlations with some fixed noise. Equal ones go by value and then by name.
    pub fn order_by_values(&self) -> Vec<usize> {
        let (mut random, width) = (Random::new(0), self.features.width());
        // For each feature: its first value, and the moments of the noise and of its distance from that.
        let (mut firsts, mut sums) = (vec![f64::NAN; width], vec![[0.0; 5]; width]);
        for row in spread_indices(self.rows(), ORDERING_ROWS) {
            let noise = random.signed();
            for ((&value, first), sums) in
                self.features.row(row).iter().zip(&mut firsts).zip(&mut sums)
            {
                *first = if first.is_nan() { value } else { *first };
                let moved = value - *first;
                let terms = if value.is_nan() {
                    [0.0; 5]
                } else {
                    [1.0, moved, moved * moved, noise, moved * noise]
                };
                *sums = std::array::from_fn(|at| sums[at] + terms[at]);
            }
        }
        let key = |&[count, sum, squares, noise, product]: &[f64; 5]| {
            let key = (product - sum * noise / count) / (squares - sum * sum / count).sqrt();
            if key.is_finite() { key } else { 0.0 }
        };
        let (keys, mut order) =
            (sums.iter().map(key).collect::<Vec<_>>(), Vec::from_iter(0..width));
        let bits = |at: usize| self.features.column(at).map(f64::to_bits);
        order.sort_by(|&a, &b| {
            let by_name = || self.feature_names[a].cmp(&self.feature_names[b]);
            keys[a].total_cmp(&keys[b]).then_with(|| bits(a).cmp(bits(b))).then_with(by_name)
        });
        order
    }

    /// The same with the features that had these indices.
    pub(crate) fn reordered(mut self, order: &[usize]) -> Self {
        let mut before = vec![0.0; order.len()];
        for row in self.features.rows_mut() {
            before.copy_from_slice(row);
            row.iter_mut().zip(order).for_each(|(value, &at)| *value = before[at]);
        }
        let feature_names = order.iter().map(|&at| self.feature_names[at].clone()).collect();
        let level_counts =
            self.level_counts().map(|counts| order.iter().map(|&at| counts[at]).collect());
        Self { feature_names, level_counts, ..self }
    }

    /// Each row's group, if rows belong together.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// Folds for choosing a model's settings, which keep groups and neighbours together.
    pub fn folds(&self, count: usize) -> Folds {
        self.shuffled_folds(count, None)
    }

    /// The same, where a seed shuffles rows that are not ordered.
    pub fn shuffled_folds(&self, count: usize, seed: Option<u64>) -> Folds {
        Folds::of_groups(&self.targets, self.groups(), |targets| match self.is_ordered {
            true => Folds::blocked(targets, count),
            false => Folds::stratified(targets, count, seed),
        })
    }

    /// The features.
    pub fn features(&self) -> &Samples {
        &self.features
    }

    /// The targets.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The features' names.
    pub fn feature_names(&self) -> &[String] {
        &self.feature_names
    }

    /// The target columns' names. Classes have one column.
    pub fn target_names(&self) -> &[String] {
        &self.target_names
    }

    /// The name of each class, or of each target.
    pub fn output_names(&self) -> &[String] {
        if let Targets::Classes { names, .. } = &self.targets { names } else { &self.target_names }
    }

    /// All its names.
    pub fn names(&self) -> ModelNames {
        let classes = self.labels().map_or_else(Vec::new, |_| self.output_names().to_vec());
        ModelNames {
            features: self.feature_names.clone(),
            classes,
            targets: self.target_names.clone(),
        }
    }

    /// Whether neighbouring rows are alike.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// The number of rows, which is at least 2.
    pub fn rows(&self) -> usize {
        self.features.len()
    }

    /// Each row's class, unless the targets are numbers.
    pub fn labels(&self) -> Option<&[usize]> {
        if let Targets::Classes { labels, .. } = &self.targets { Some(labels) } else { None }
    }

    /// Each row's class, or an error that names `model` as a classifier.
    pub fn labels_for(&self, model: &str) -> Result<&[usize]> {
        let message = || format!("{model} predicts classes, and the target holds numbers");
        self.labels().ok_or_else(|| Error::Unsupported(message()))
    }

    /// The targets' values, or an error that names `model` as a regressor.
    pub fn values_for(&self, model: &str) -> Result<&Samples> {
        match &self.targets {
            Targets::Values(values) => Ok(values),
            _ => Err(Error::Unsupported(format!(
                "{model} predicts numbers, and the target holds classes"
            ))),
        }
    }

    /// One output as a number: a target's value, or 1 for the row's class and 0 for the others.
    pub fn output(&self, row: usize, output: usize) -> f64 {
        match &self.targets {
            Targets::Classes { labels, .. } => f64::from(labels[row] == output),
            Targets::Values(values) => values.row(row)[output],
        }
    }

    /// Every [`output`](Self::output).
    pub fn outputs(&self) -> Samples {
        Samples::from_fn(self.rows(), self.output_names().len(), |row, at| self.output(row, at))
    }

    /// Some rows, each with its features and then every [`output`](Self::output).
    pub fn rows_with_outputs(&self, rows: &[usize]) -> Samples {
        let width = self.features.width();
        Samples::from_fn(rows.len(), width + self.output_names().len(), |row, at| {
            match at.checked_sub(width) {
                None => self.features.row(rows[row])[at],
                Some(output) => self.output(rows[row], output),
            }
        })
    }

    /// The same targets with other features, which are numbered.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_features(&self, features: Samples) -> Result<Self> {
        let data = Self::new(features, self.targets.clone())?.ordered(self.is_ordered);
        let (groups, weights) = (self.groups.clone(), self.weights.clone());
        Ok(Self { target_names: self.target_names.clone(), groups, weights, ..data })
    }

    /// Some rows. Classes without one are left out, so match the others by name.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn pick(&self, rows: &[usize]) -> Result<Self> {
        let groups = self.groups().map(|groups| rows.iter().map(|&row| groups[row]).collect());
        let weights = self.weights().map(|weights| rows.iter().map(|&row| weights[row]).collect());
        Self::checked(self.features.pick(rows), self.level_counts.clone(), self.targets.pick(rows))?
            .ordered(self.is_ordered)
            .weighted(weights)?
            .with_unlabelled(self.unlabelled.clone())?
            .grouped(groups)?
            .named(self.feature_names.clone(), self.target_names.clone())
    }
}

impl Targets {
    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        let (labels, names) = match self {
            Self::Classes { labels, names } => (labels, names),
            Self::Values(values) => return Self::Values(values.pick(rows)),
        };
        let labels: Vec<_> = rows.iter().map(|&row| labels[row]).collect();
        let counts = counts(&labels, names.len());
        let kept: Vec<_> = (0..names.len()).filter(|&class| counts[class] > 0).collect();
        let labels =
            labels.iter().map(|label| kept.partition_point(|class| class < label)).collect();
        Self::Classes { labels, names: kept.iter().map(|&class| names[class].clone()).collect() }
    }
}

fn counts(labels: &[usize], classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    labels.iter().filter(|&&label| label < classes).for_each(|&label| counts[label] += 1);
    counts
}

/// Squares and sums of the values must stay finite.
fn is_huge(samples: &Samples, has_blanks: bool) -> bool {
    !samples.values().iter().all(|value| value.abs() < 1e150 || (has_blanks && value.is_nan()))
}
