/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No concept moves by more than the tolerance.
    FixedPoint,
    /// The states repeat.
    Cycle {
        /// The least number of steps after which they do; at least 2.
        period: usize,
    },
    /// Neither was found within the step limit. The run may be slow, quasi-periodic or chaotic.
    Undecided,
}

/// The result of one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// How it ended.
    pub outcome: Outcome,
    /// The number of steps taken.
    pub steps: usize,
    /// The fixed point, or the cycle's mean over one period. For an undecided run it is merely the
    /// last state, and no equilibrium.
    pub state: Vec<f64>,
    /// How far each concept swings, if the run is a cycle.
    pub range: Option<CycleRange>,
}

/// The extremes of each concept over one period of a cycle.
#[derive(Clone, Debug, PartialEq)]
pub struct CycleRange {
    /// The least value of each concept.
    pub low: Vec<f64>,
    /// The greatest value of each concept.
    pub high: Vec<f64>,
}

impl Outcome {
    /// `fixed-point`, `cycle` or `undecided`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FixedPoint => "fixed-point",
            Self::Cycle { .. } => "cycle",
            Self::Undecided => "undecided",
        }
    }

    /// The period, if this is a cycle.
    pub fn period(self) -> Option<usize> {
        match self {
            Self::Cycle { period } => Some(period),
            _ => None,
        }
    }
}

impl Run {
    /// This run's state minus the baseline's.
    pub fn change_from(&self, baseline: &Run) -> Vec<f64> {
        self.state.iter().zip(&baseline.state).map(|(level, base)| level - base).collect()
    }

    /// The change as a percentage of the baseline's magnitude. It is `None` where the baseline is
    /// within `resolution` of 0, since a percentage of nothing is undefined.
    pub fn percent_change_from(&self, baseline: &Run, resolution: f64) -> Vec<Option<f64>> {
        let percent = |(level, base): (&f64, &f64)| {
            (base.abs() > resolution).then(|| 100.0 * (level - base) / base.abs())
        };
        self.state.iter().zip(&baseline.state).map(percent).collect()
    }
}
