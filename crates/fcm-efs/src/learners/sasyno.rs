//! Oversampling of rare classes.

use fcm_data::model::{Chosen, Dataset, Estimator, Intake, Targets};
use fcm_data::numeric::Standard;
use fcm_data::observer::{Watch, unwatched};
use fcm_data::pipeline::MAX_VALUES;
use fcm_data::{Random, Samples, TooLarge, spread_indices};

use super::prototypes::{mean_of_least, over_pairs};
use crate::online::require;
use crate::{Error, Result};

/// A class's usual distances are measured on at most so many of its rows, since their pairs are many.
const MEASURED_ROWS: usize = 500;
/// After so many pairs that are not neighbours, the nearest of them serves.
const MOST_DRAWS: usize = 200;
/// The mean squared distance of two standardised values, which is what two different levels count as.
const OTHER_LEVEL: f64 = 2.0;

/// SASYNO (Gu, Angelov and Soares, 2020): made-up rows bring each class up to the size of the largest.
///
/// Two rows of a class are neighbours if their distance is at most γ, the mean of the class's distances that are not
/// above their own mean. γⱼ is the same along feature j alone. A new row comes from a pair of neighbours: each gets
/// Gaussian noise of deviation γⱼ/2, and the two are mixed with a uniform weight for each feature.
///
/// Distances are between standardised features. Categories, features of only 0 and 1, and numbers that either row
/// lacks are copied from the first of the pair. A class of one row is repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sasyno {
    /// Seeds the pairs and the noise.
    pub seed: u64,
}

/// Any classifier, fitted to rows that [`Sasyno`] has balanced. Its model is the classifier's own.
///
/// Each fit makes its rows afresh from those that it is given, so none comes from a row that tests it.
///
/// ```
/// use fcm_efs::learners::{Linear, Oversampled, Sasyno};
/// use fcm_efs::{Dataset, Estimator, Method, Predictor, Samples};
///
/// let features = Samples::from_fn(100, 1, |row, _| row as f64);
/// let data = Dataset::classes(features, (0..100).map(|row| usize::from(row >= 95)).collect())?;
/// let balanced = Oversampled { classifier: Method::new(Linear::default()), by: Sasyno::default() };
/// assert_eq!(balanced.fit(&data)?.classify(&Samples::from_rows(&[[97.0]])?)?, [1]);
/// # Ok::<(), fcm_efs::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Oversampled<E> {
    /// What is fitted.
    pub classifier: E,
    /// What makes the rows.
    pub by: Sasyno,
}

#[derive(Clone, Copy)]
enum Feature {
    /// With one over its deviation, or 0 if it is constant.
    Number(f64),
    Level,
}

/// The rows of one class, and what counts as near among them.
struct Neighbourhood<'a> {
    rows: Vec<&'a [f64]>,
    features: &'a [Feature],
    /// γ, and γⱼ in each feature's own units.
    radius: f64,
    radii: Vec<f64>,
}

impl Sasyno {
    /// The rows in their order, each followed by those that were made from it. These share its group, so that a
    /// model which validates on some of the rows holds them out together.
    ///
    /// # Errors
    /// If the targets are numbers, the rows have weights, or the result would be too large.
    pub fn balance(&self, data: &Dataset) -> Result<Dataset> {
        let refusal = "only classes can be oversampled, and not numbers or several labels";
        let labels = data.labels().ok_or_else(|| Error::Unsupported(refusal.into()))?;
        require(
            data.weights().is_none(),
            "weights and oversampling both say how much a class counts; take one of them",
        )?;
        let mut members = vec![Vec::new(); data.output_names().len()];
        labels.iter().enumerate().for_each(|(row, &label)| members[label].push(row));
        let (largest, width) =
            (members.iter().map(Vec::len).max().unwrap_or(0), data.features().width());
        let count = largest * members.len();
        TooLarge::check("values after oversampling", count.saturating_mul(width), MAX_VALUES)?;
        if count == data.rows() {
            return Ok(data.clone());
        }

        let features = kinds_of_features(data);
        let mut offspring = vec![Vec::new(); data.rows()];
        for (class, rows) in (0..).zip(&members).filter(|(_, rows)| rows.len() < largest) {
            let near = Neighbourhood::of(data.features(), rows, &features);
            let mut random = Random::branch(self.seed, class);
            for _ in rows.len()..largest {
                let pair = near.draw_pair(&mut random);
                offspring[rows[pair[0]]].extend(near.mix(pair, &mut random));
            }
        }
        with_offspring(data, labels, &offspring)
    }
}

impl<E: Estimator> Estimator for Oversampled<E> {
    type Model = E::Model;

    fn fit(&self, data: &Dataset) -> Result<E::Model> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<E::Model> {
        self.classifier.fit_watched(&self.by.balance(data)?, watch)
    }

    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..self.classifier.intake() }
    }

    fn candidates(&self) -> Vec<Self> {
        let each = self.classifier.candidates().into_iter();
        each.map(|classifier| Self { classifier, by: self.by }).collect()
    }
}

impl<E: Estimator> Oversampled<E> {
    /// Chooses among a classifier's candidates, with each inner fold's training rows balanced apart.
    ///
    /// # Errors
    /// As [`Estimator::tune`].
    pub fn choose(
        classifier: &E,
        by: Sasyno,
        data: &Dataset,
        watch: Watch<'_>,
    ) -> Result<Chosen<E>> {
        let first = classifier.candidates().into_iter().next();
        let classifier = first.ok_or(Error::Empty("setting to tune"))?;
        let Chosen { settings, model } = Self { classifier, by }.tune(data, watch)?;
        Ok(Chosen { settings: settings.classifier, model })
    }
}

impl<'a> Neighbourhood<'a> {
    fn of(all: &'a Samples, rows: &[usize], features: &'a [Feature]) -> Self {
        let rows: Vec<_> = rows.iter().map(|&row| all.row(row)).collect();
        let measured: Vec<_> =
            spread_indices(rows.len(), MEASURED_ROWS).into_iter().map(|at| rows[at]).collect();
        let radius_along = |(at, feature): (usize, &Feature)| {
            let known = measured.iter().map(|row| row[at]).filter(|value| !value.is_nan());
            match feature {
                Feature::Level => None,
                Feature::Number(_) => {
                    mean_of_least(1, over_pairs(&known.collect::<Vec<_>>(), |a, b| (a - b).abs()))
                }
            }
        };
        let radii = features.iter().enumerate().map(radius_along);
        let radius = mean_of_least(1, over_pairs(&measured, |a, b| distance(features, a, b)));
        let radii = radii.map(|radius| radius.unwrap_or(0.0)).collect();
        Self { rows, features, radius: radius.unwrap_or(0.0), radii }
    }

    /// Every pair of neighbours is as likely as any other.
    fn draw_pair(&self, random: &mut Random) -> [usize; 2] {
        let (count, mut nearest, mut least) = (self.rows.len(), [0, 0], f64::INFINITY);
        for _ in 0..MOST_DRAWS {
            let first = random.below(count);
            let second = random.other_than(first, count);
            let apart = distance(self.features, self.rows[first], self.rows[second]);
            if apart < least {
                (nearest, least) = ([first, second], apart);
            }
            if apart <= self.radius {
                break;
            }
        }
        nearest
    }

    fn mix(&self, pair: [usize; 2], random: &mut Random) -> impl Iterator<Item = f64> {
        let [first, second] = pair.map(|at| self.rows[at]);
        (0..first.len()).map(move |at| {
            if matches!(self.features[at], Feature::Level) || second[at].is_nan() {
                return first[at];
            }
            let [a, b] =
                [first[at], second[at]].map(|value| value + 0.5 * self.radii[at] * random.normal());
            a + random.uniform() * (b - a)
        })
    }
}

fn kinds_of_features(data: &Dataset) -> Vec<Feature> {
    let kind = |at: usize| {
        let known = data.features().column(at).filter(|value| !value.is_nan());
        let is_category = data.level_counts().is_some_and(|counts| counts[at].is_some());
        if is_category || known.clone().all(|value| value == 0.0 || value == 1.0) {
            return Feature::Level;
        }
        let deviation = Standard::of(known).deviation;
        Feature::Number(if deviation > 1e-150 { deviation.recip() } else { 0.0 })
    };
    (0..data.features().width()).map(kind).collect()
}

/// A value that either row lacks adds nothing.
fn distance(features: &[Feature], a: &[f64], b: &[f64]) -> f64 {
    let square = |(feature, (a, b)): (&Feature, (&f64, &f64))| match feature {
        _ if a.is_nan() || b.is_nan() => 0.0,
        Feature::Number(gain) => (gain * (a - b)).powi(2),
        Feature::Level => OTHER_LEVEL * f64::from(a != b),
    };
    features.iter().zip(a.iter().zip(b)).map(square).sum::<f64>().sqrt()
}

/// `offspring` has, for each row, the values of the rows that were made from it.
fn with_offspring(data: &Dataset, labels: &[usize], offspring: &[Vec<f64>]) -> Result<Dataset> {
    let (width, mut parents, mut values) = (data.features().width(), Vec::new(), Vec::new());
    for (row, made) in offspring.iter().enumerate() {
        parents.extend(std::iter::repeat_n(row, 1 + made.len() / width));
        values.extend(data.features().row(row).iter().chain(made));
    }
    let features = Samples::from_fn(parents.len(), width, |row, at| values[row * width + at]);
    let targets = Targets::Classes {
        labels: parents.iter().map(|&row| labels[row]).collect(),
        names: data.output_names().to_vec(),
    };
    let balanced = match data.level_counts() {
        Some(counts) => Dataset::raw(features, counts.to_vec(), targets),
        None => Dataset::new(features, targets),
    };
    let groups = parents.iter().map(|&row| data.groups().map_or(row, |groups| groups[row]));
    balanced?
        .ordered(data.is_ordered())
        .grouped(Some(groups.collect()))?
        .with_unlabelled(data.unlabelled().cloned())?
        .named(data.feature_names().to_vec(), data.target_names().to_vec())
}
