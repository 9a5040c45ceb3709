//! How sure a scenario's result is.

use fcm_core::{Map, Outcome, Run, Scenario, Settings, Simulator};
use fcm_data::Random;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::error::require;
use crate::panel::Parts;
use crate::pooling::Pool;
use crate::variants::unwatched;
use crate::{Absent, Panel, Pooling, Result, Variant, Variants, Watch};

/// Below this, resampling says little.
const FEW_PEOPLE: usize = 8;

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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

struct Sampler<'a> {
    plan: &'a Uncertainty,
    panel: &'a Panel,
    map: &'a Map,
    settings: &'a Settings,
    pool: Pool,
    shares: Vec<f64>,
    has_triangles: bool,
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
    pub fn run(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
    ) -> Result<Vec<Estimate>> {
        self.run_watched(panel, settings, scenarios, &mut unwatched)
    }

    /// As [`run`](Self::run), with reports of progress.
    pub fn run_watched(
        &self,
        panel: &Panel,
        settings: &Settings,
        scenarios: &[Scenario],
        watch: Watch<'_>,
    ) -> Result<Vec<Estimate>> {
        let is_empirical = self.varies_weights && self.distribution == Distribution::Empirical;
        require(
            panel.people().len() > 1 || !(self.varies_people || is_empirical),
            "drawing from people needs at least two maps",
        )?;
        require(
            self.samples > 1 && self.level > 0.0 && self.level < 1.0,
            "there must be two samples or more, and a level between 0 and 1",
        )?;
        require((0.0..=1e6).contains(&self.spread), "the spread must be from 0 to 1e6")?;
        let combined = panel.aggregate(self.pooling)?;
        let (map, has_triangles) = (combined.centred()?, combined.lags()[0].parts().len() == 3);
        let sampler = Sampler {
            plan: self,
            panel,
            map: &map,
            settings,
            pool: Pool::new(panel, self.pooling),
            shares: panel.shares(),
            has_triangles,
        };
        let simulator = Simulator::new(&map, settings)?;
        let own = simulator.run_all(scenarios)?;
        let draws = Variants::new(&map, settings, panel.edges(), scenarios)?.run(
            self.samples,
            |number, own| sampler.fill(number, own),
            watch,
        )?;
        let tail = self.tail(&sampler.shares);
        let each = |(at, run): (usize, &Run)| {
            estimate(
                &scenarios[at].name,
                [simulator.baseline(), run],
                draws.iter().map(|runs| [&runs[0], &runs[at + 1]]),
                tail,
            )
        };
        Ok(own.iter().enumerate().map(each).collect())
    }

    /// The share of the samples that lie beyond each end. Resampled people vary less than fresh ones would,
    /// so their tails are narrowed to give Student's t interval where the change is nearly linear.
    fn tail(&self, shares: &[f64]) -> f64 {
        let (tail, count) =
            ((1.0 - self.level) / 2.0, shares.iter().map(|own| own * own).sum::<f64>().recip());
        let student =
            StudentsT::new(0.0, 1.0, (count - 1.0).max(1.0)).ok().filter(|_| self.varies_people);
        student.map_or(tail, |own| {
            Normal::standard().cdf((count / (count - 1.0).max(0.5)).sqrt() * own.inverse_cdf(tail))
        })
    }
}

impl Uncertainty {
    /// What a reader of this panel's intervals should know, if anything.
    pub fn caveat(&self, panel: &Panel) -> Option<String> {
        let count = panel.people().len();
        (self.varies_people && (2..FEW_PEOPLE).contains(&count)).then(|| format!("with only {count} maps the intervals are too narrow, as a sample can hold no one else"))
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
        let parts = [
            self.varies_people
                .then(|| "the people resampled and their maps combined again".to_owned()),
            (!panel.is_crisp()).then(|| "each weight that is a range drawn within it".to_owned()),
            self.varies_weights.then(|| {
                drawn(if panel.is_crisp() || self.distribution == Distribution::Empirical {
                    "weights"
                } else {
                    "any other weights"
                })
            }),
            self.varies_starts.then(|| drawn("starts")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let how = if parts.is_empty() { "nothing varied".to_owned() } else { parts.join(", and ") };
        format!(
            "{}% intervals from {} samples, with {how}",
            (self.level * 1e6).round() / 1e4,
            self.samples
        )
    }
}

impl Sampler<'_> {
    fn fill(&self, number: usize, variant: &mut Variant) {
        let (plan, random) =
            (self.plan, &mut Random::branch(self.settings.conventions.seed, number as u64));
        let mut weights = self.shares.clone();
        if plan.varies_people {
            weights.fill(0.0);
            (0..weights.len())
                .map(|_| random.below(self.shares.len()))
                .for_each(|person| weights[person] += self.shares[person]);
        }
        let total = weights.iter().sum();
        for (edge, own) in variant.weights.iter_mut().enumerate() {
            *own = match (plan.varies_weights, self.panel.is_crisp()) {
                (false, true) => self.pool.part(edge, 1, &weights, total),
                (true, _) if plan.distribution == Distribution::Empirical => {
                    self.someones(edge, &weights, total, random)
                }
                _ => self.weight(self.pool.parts(edge, &weights, total), random),
            };
        }
        let (low, high) = self.settings.activation.range();
        for (at, concept) in self.map.concepts().iter().enumerate().filter(|_| plan.varies_starts) {
            let centre = self
                .settings
                .conventions
                .start
                .map_or(low.midpoint(high), |own| concept.scaling.to_activation(own));
            variant.starts.push((
                at,
                concept.scaling.to_user(self.around(
                    centre,
                    [low.min(centre), high.max(centre)],
                    random,
                )),
            ));
        }
    }

    fn someones(&self, edge: usize, weights: &[f64], total: f64, random: &mut Random) -> f64 {
        let votes = self.pool.centres(edge);
        let drawn = || votes.iter().map(|own| weights[own.1]).sum();
        let mut left = random.uniform()
            * if self.plan.pooling.absent == Absent::Zero { total } else { drawn() };
        let is_chosen = |own: &&(f64, usize)| {
            left -= weights[own.1];
            left < 0.0
        };
        let Some(&(_, person)) = votes.iter().find(is_chosen) else { return 0.0 };
        let edges = &self.panel.people()[person].edges;
        self.within(edges[edges.partition_point(|own| own.0 < edge)].1, random)
    }

    fn weight(&self, parts: Parts, random: &mut Random) -> f64 {
        let limit =
            if parts[1].abs() > 1.0 { 1.0 + parts[1].abs() + self.plan.spread } else { 1.0 };
        match parts[0] < parts[2] || parts[1] == 0.0 || !self.plan.varies_weights {
            true => self.within(parts, random),
            false => self.around(parts[1], [-limit, limit], random),
        }
    }

    fn within(&self, parts @ [low, _, high]: Parts, random: &mut Random) -> f64 {
        match self.has_triangles || self.plan.distribution == Distribution::Triangular {
            true => triangle(parts, random),
            false => low + (high - low) * random.uniform(),
        }
    }

    fn around(&self, centre: f64, [least, most]: [f64; 2], random: &mut Random) -> f64 {
        let (low, high) =
            ((centre - self.plan.spread).max(least), (centre + self.plan.spread).min(most));
        match self.plan.distribution {
            Distribution::Triangular => triangle([low, centre, high], random),
            Distribution::Beta => {
                let (mean, deviation) =
                    ((centre - least) / (most - least), self.plan.spread / (most - least));
                // No distribution with this mean has a variance of m (1 - m) or more.
                let size = (mean * (1.0 - mean) / deviation.powi(2) - 1.0).max(0.1);
                random
                    .beta(mean * size, (1.0 - mean) * size)
                    .map_or(centre, |own| least + (most - least) * own)
            }
            _ => low + (high - low) * random.uniform(),
        }
    }
}

fn triangle([low, mode, high]: Parts, random: &mut Random) -> f64 {
    match random.uniform() * (high - low) {
        at if at < mode - low => low + (at * (mode - low)).sqrt(),
        at => high - ((high - low - at) * (high - mode)).sqrt(),
    }
}

/// The less settled of a baseline and a scenario.
pub(crate) fn worse(runs: [&Run; 2]) -> Outcome {
    match runs.map(|own| own.outcome) {
        [_, Outcome::Undecided] => Outcome::Undecided,
        [Outcome::FixedPoint, other] | [other, _] => other,
    }
}

fn estimate<'a>(
    name: &str,
    own: [&Run; 2],
    draws: impl ExactSizeIterator<Item = [&'a Run; 2]>,
    tail: f64,
) -> Estimate {
    let count = draws.len();
    let settled: Vec<_> = draws.filter(|&runs| worse(runs) != Outcome::Undecided).collect();
    let summary = |concept: usize| {
        let mut all: Vec<_> =
            settled.iter().map(|[base, run]| run.state[concept] - base.state[concept]).collect();
        all.sort_unstable_by(f64::total_cmp);
        (
            all.iter().sum::<f64>() / all.len() as f64,
            [tail, 1.0 - tail, 0.25, 0.5, 0.75].map(|share| quantile(&all, share)),
        )
    };
    let (mean, points): (_, Vec<_>) = (0..own[0].state.len()).map(summary).unzip();
    Estimate {
        name: name.to_owned(),
        change: own[1].change_from(own[0]),
        outcome: worse(own).name(),
        low: points.iter().map(|own| own[0]).collect(),
        high: points.iter().map(|own| own[1]).collect(),
        mean,
        quartiles: points.iter().map(|own| [own[2], own[3], own[4]]).collect(),
        cycles: settled.iter().filter(|&&runs| worse(runs) != Outcome::FixedPoint).count(),
        undecided: count - settled.len(),
    }
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * sorted.len().saturating_sub(1) as f64;
    let [below, above] = [place.floor(), place.ceil()]
        .map(|at| sorted.get(at as usize).copied().unwrap_or(f64::NAN));
    below + place.fract() * (above - below)
}

/// For each person, each scenario's change on their own map, or `None` where a run did not settle.
pub fn by_person(
    panel: &Panel,
    settings: &Settings,
    scenarios: &[Scenario],
) -> Result<Vec<Vec<Option<Vec<f64>>>>> {
    let map = panel.aggregate(Pooling::default())?;
    let fill = |person: usize, own: &mut Variant| {
        panel.people()[person].edges.iter().for_each(|&(edge, parts)| own.weights[edge] = parts[1])
    };
    let all = Variants::new(&map, settings, panel.edges(), scenarios)?.run(
        panel.people().len(),
        fill,
        &mut unwatched,
    )?;
    let changes = |runs: &Vec<Run>| {
        runs[1..]
            .iter()
            .map(|own| {
                (worse([&runs[0], own]) != Outcome::Undecided).then(|| own.change_from(&runs[0]))
            })
            .collect()
    };
    Ok(all.iter().map(changes).collect())
}
