//! How sure a scenario's result is.

mod sampler;

use std::ops::Range;

use fcm_core::{Outcome, Run, Scenario, Settings, Simulator};
use fcm_data::observer::{Watch, unwatched};
use sampler::Sampler;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::comparison::Comparison;
use crate::error::require;
use crate::pooling::Pool;
use crate::{Panel, Pooling, Result, Variant, Variants};

/// With fewer people than this, resampling gives intervals that are too narrow.
pub const FEWEST_PEOPLE: usize = 6;
/// A greater skewness comes from a few wild samples.
const MOST_SKEW: f64 = 2.0;

/// How to draw the maps on which scenarios are run again. The seed is that of the settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Uncertainty {
    /// Draws as many people as there are, with replacement, and combines their maps. On by default. The
    /// interval is then for the result of everyone whom the panel stands for.
    pub varies_people: bool,
    /// Draws each weight on its own. A weight that is a range is always drawn within it.
    pub varies_weights: bool,
    /// Draws each concept's start, which the baseline and the scenario share.
    pub varies_starts: bool,
    /// Of weights and starts.
    pub distribution: Distribution,
    /// For a weight that is one number, and for a start: the half-width of its range, or Beta's standard
    /// deviation. 0.1 by default.
    pub spread: f64,
    /// How many maps are drawn. 1,000 by default.
    pub samples: usize,
    /// The interval's coverage. 0.95 by default.
    pub level: f64,
    /// How people's maps are combined.
    pub pooling: Pooling,
}

/// How a value is drawn. It stays within ±1, or the activation's range, if it began there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Distribution {
    /// Evenly over its range. A triangular weight keeps its own shape.
    #[default]
    Uniform,
    /// Most often near its centre.
    Triangular,
    /// With its centre as the mean. A value at an end of its scale stays there.
    Beta,
    /// Each edge's weight is that of a person drawn for it alone, as in fcmconfr. Starts are uniform.
    Empirical,
}

/// One scenario's change, with a value for each concept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The scenario's.
    pub name: String,
    /// On the combined map itself.
    pub change: Vec<f64>,
    /// The worse outcome of that map's baseline and scenario.
    pub outcome: &'static str,
    /// Whether `low` and `high` are an interval of the stated coverage. They are not if fewer than
    /// [`FEWEST_PEOPLE`] were resampled, and then only say how the samples spread.
    pub has_interval: bool,
    /// The interval's lower end. It is NaN, as are the next three, if no sample settled.
    pub low: Vec<f64>,
    /// Its upper end.
    pub high: Vec<f64>,
    /// The samples' mean.
    pub mean: Vec<f64>,
    /// Their quartiles.
    pub quartiles: Vec<[f64; 3]>,
    /// The samples in which a run ended in a cycle. They count by their mean over one period.
    pub cycles: usize,
    /// The samples in which a run did not settle. They are left out.
    pub undecided: usize,
}

/// What each scenario did on one drawn map, unless a run did not settle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample(Vec<Option<Draw>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Draw {
    change: Vec<f64>,
    has_cycle: bool,
}

/// Which way a concept goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Its whole interval is above 0.
    Rises,
    /// Its whole interval is below 0.
    Falls,
    /// Its interval holds 0.
    Unsure,
    /// The map, or every sample, did not settle.
    Unsettled,
    /// There are too few people for an interval.
    NoVerdict,
}

impl Sample {
    /// The baseline is the first of the runs.
    fn of(runs: Vec<Run>) -> Self {
        let draw = |run| {
            let pair = Comparison::new(&runs[0], run);
            Some(Draw {
                change: pair.settled_change()?,
                has_cycle: pair.outcome() != Outcome::FixedPoint,
            })
        };
        Self(runs[1..].iter().map(draw).collect())
    }
}

impl Estimate {
    /// The verdict on one concept.
    pub fn direction(&self, concept: usize) -> Direction {
        match (self.low[concept], self.high[concept]) {
            _ if self.outcome == Outcome::Undecided.name() => Direction::Unsettled,
            _ if !self.has_interval => Direction::NoVerdict,
            (low, _) if low.is_nan() => Direction::Unsettled,
            (low, _) if low > 1e-9 => Direction::Rises,
            (_, high) if high < -1e-9 => Direction::Falls,
            _ => Direction::Unsure,
        }
    }

    /// The same for readers, to whom ends that are no interval are NaN.
    #[must_use]
    pub fn withholding(mut self) -> Self {
        if !self.has_interval {
            self.low.fill(f64::NAN);
            self.high.fill(f64::NAN);
        }
        self
    }
}

impl Default for Uncertainty {
    fn default() -> Self {
        Self {
            varies_people: true,
            varies_weights: false,
            varies_starts: false,
            distribution: Distribution::Uniform,
            spread: 0.1,
            samples: 1000,
            level: 0.95,
            pooling: Pooling::default(),
        }
    }
}

impl Uncertainty {
    /// An estimate for each scenario.
    ///
    /// # Errors
    /// For a field out of range, a lone map whose people are to vary, or a faulty scenario.
    pub fn run(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
    ) -> Result<Vec<Estimate>> {
        self.run_watched(panel, settings, scenarios, unwatched())
    }

    /// As [`run`](Self::run), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn run_watched(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
        watch: Watch<'_>,
    ) -> Result<Vec<Estimate>> {
        self.estimates(
            panel,
            settings,
            scenarios,
            &self.draw(panel, settings, scenarios, 0..self.samples, watch)?,
        )
    }

    /// Runs the samples with these numbers. Each is the same wherever it is drawn, so machines can share them.
    ///
    /// # Errors
    /// As [`run_watched`](Self::run_watched).
    pub fn draw(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
        numbers: Range<usize>,
        watch: Watch<'_>,
    ) -> Result<Vec<Sample>> {
        self.check(panel)?;
        let combined = panel.aggregate(self.pooling)?;
        let (map, has_triangles) = (combined.centred()?, combined.lags()[0].parts().len() == 3);
        let (pool, shares) = (Pool::new(panel, self.pooling), panel.shares());
        let (edges, total) = (0..panel.edges().len(), shares.iter().sum());
        let pooled = (!self.varies_people)
            .then(|| edges.map(|edge| pool.parts(edge, &shares, total)).collect());
        let sampler =
            Sampler { plan: self, panel, map: &map, settings, pool, shares, has_triangles, pooled };
        let variants = Variants::new(&map, settings, panel.edges(), scenarios)?;
        let fill = |number, variant: &mut Variant| sampler.fill(numbers.start + number, variant);
        Ok(variants.run_watched(numbers.len(), fill, watch)?.into_iter().map(Sample::of).collect())
    }

    /// An estimate for each scenario, from all the samples that were [drawn](Self::draw), in their order.
    ///
    /// # Errors
    /// If those are not of these scenarios, or not all.
    pub fn estimates(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
        samples: &[Sample],
    ) -> Result<Vec<Estimate>> {
        self.check(panel)?;
        let map = panel.aggregate(self.pooling)?.centred()?;
        let fits = |Sample(draws): &Sample| {
            draws.len() == scenarios.len()
                && draws.iter().flatten().all(|draw| draw.change.len() == map.size())
        };
        require(
            samples.len() == self.samples && samples.iter().all(fits),
            "the samples are another study's",
        )?;
        let simulator = Simulator::new(&map, settings)?;
        let (tail, has_interval) = (self.tail(&panel.shares()), self.caveat(panel).is_none());
        // Percentiles take a skew into account by (z² - 1) / 6, where an interval needs (2z² + 1) / 6.
        let z = Normal::standard().inverse_cdf((1.0 - self.level) / 2.0);
        let stretch = if self.varies_people { (z * z + 2.0) / 6.0 } else { 0.0 };
        let estimate = |(at, run): (usize, &Run)| {
            let draws = samples.iter().map(|Sample(draws)| draws[at].as_ref());
            let combined = Comparison::new(simulator.baseline(), run);
            Estimate {
                has_interval,
                ..estimate(&scenarios[at].name, combined, draws, [tail, stretch])
            }
        };
        Ok(simulator.run_all(scenarios)?.iter().enumerate().map(estimate).collect())
    }

    fn check(&self, panel: &Panel) -> Result<()> {
        let is_empirical = self.varies_weights && self.distribution == Distribution::Empirical;
        let has_people = panel.people().len() > 1 || !(self.varies_people || is_empirical);
        require(has_people, "drawing from people needs at least two maps")?;
        let has_interval = self.samples > 1 && self.level > 0.0 && self.level < 1.0;
        require(has_interval, "there must be two samples or more, and a level between 0 and 1")?;
        require((0.0..=1e6).contains(&self.spread), "the spread must be from 0 to 1e6")
    }

    /// The share of the samples that lie beyond each end. Resampled people vary less than fresh ones would,
    /// so their tails are narrowed to give Student's t interval where the change is nearly linear.
    fn tail(&self, shares: &[f64]) -> f64 {
        let tail = (1.0 - self.level) / 2.0;
        let count = effective_count(shares);
        let widening = (count / (count - 1.0).max(0.5)).sqrt();
        match StudentsT::new(0.0, 1.0, (count - 1.0).max(1.0)) {
            Ok(student) if self.varies_people => {
                Normal::standard().cdf(widening * student.inverse_cdf(tail))
            }
            _ => tail,
        }
    }

    /// Why this panel gets no intervals, if it does not.
    pub fn caveat(&self, panel: &Panel) -> Option<String> {
        let (count, effective) = (panel.people().len(), effective_count(&panel.shares()));
        let people = match count < FEWEST_PEOPLE {
            true => format!("{count} maps are"),
            false => format!("these weights make {count} maps count as {effective:.1}, which is"),
        };
        (self.varies_people && effective.round() < FEWEST_PEOPLE as f64).then(|| {
            format!("{people} too few for an interval or a verdict; that takes {FEWEST_PEOPLE}")
        })
    }

    /// The method, as it applies to a panel.
    pub fn in_words(&self, panel: &Panel) -> String {
        let drawn = |what: &str| match self.distribution {
            Distribution::Empirical if what == "weights" => {
                "each edge's weight drawn from the people's".to_owned()
            }
            Distribution::Beta => {
                format!("{what} drawn from a Beta distribution with a deviation of {}", self.spread)
            }
            Distribution::Triangular => format!("{what} drawn from a triangle of ±{}", self.spread),
            _ => format!("{what} drawn evenly within ±{}", self.spread),
        };
        let are_all = panel.is_crisp() || self.distribution == Distribution::Empirical;
        let parts = [
            self.varies_people
                .then(|| "the people resampled and their maps combined again".to_owned()),
            (!panel.is_crisp()).then(|| "each weight that is a range drawn within it".to_owned()),
            self.varies_weights
                .then(|| drawn(if are_all { "weights" } else { "any other weights" })),
            self.varies_starts.then(|| drawn("starts")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let how = if parts.is_empty() { "nothing varied".to_owned() } else { parts.join(", and ") };
        let percent = (self.level * 1e6).round() / 1e4;
        format!("{percent}% intervals from {} samples, with {how}", self.samples)
    }
}

/// How many equal shares would be as informative (Kish).
fn effective_count(shares: &[f64]) -> f64 {
    shares.iter().map(|share| share * share).sum::<f64>().recip()
}

/// An effect that few people drew is skewed, and more often too small than too large. The end of its long tail
/// moves out by the `stretch`, times the skewness and the deviation.
fn estimate<'a>(
    name: &str,
    combined: Comparison<'_>,
    draws: impl ExactSizeIterator<Item = Option<&'a Draw>>,
    [tail, stretch]: [f64; 2],
) -> Estimate {
    let count = draws.len();
    let settled: Vec<_> = draws.flatten().collect();
    let change = combined.run.change_from(combined.baseline);
    let (mut low, mut high, mut mean, mut quartiles) = (vec![], vec![], vec![], vec![]);
    for concept in 0..change.len() {
        let mut changes: Vec<_> = settled.iter().map(|draw| draw.change[concept]).collect();
        changes.sort_unstable_by(f64::total_cmp);
        let centre = changes.iter().sum::<f64>() / changes.len() as f64;
        let [variance, third] = [2, 3].map(|power| {
            changes.iter().map(|change| (change - centre).powi(power)).sum::<f64>()
                / changes.len() as f64
        });
        let skewness = if variance > 0.0 {
            (third / variance.powf(1.5)).clamp(-MOST_SKEW, MOST_SKEW)
        } else {
            0.0
        };
        let shift = stretch * skewness * variance.sqrt();
        low.push(quantile(&changes, tail) + shift.min(0.0));
        high.push(quantile(&changes, 1.0 - tail) + shift.max(0.0));
        mean.push(centre);
        quartiles.push([0.25, 0.5, 0.75].map(|share| quantile(&changes, share)));
    }
    let cycles = settled.iter().filter(|draw| draw.has_cycle).count();
    let (name, outcome, undecided) =
        (name.to_owned(), combined.outcome().name(), count - settled.len());
    Estimate {
        name,
        change,
        outcome,
        has_interval: true,
        low,
        high,
        mean,
        quartiles,
        cycles,
        undecided,
    }
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * sorted.len().saturating_sub(1) as f64;
    let [below, above] = [place.floor(), place.ceil()]
        .map(|at| sorted.get(at as usize).copied().unwrap_or(f64::NAN));
    below + place.fract() * (above - below)
}
