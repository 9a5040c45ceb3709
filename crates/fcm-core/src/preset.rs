use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::activation::Sigmoid;
use crate::rule::{Classic, Extended};
use crate::{Conventions, Error, Named, Settings};

/// The conventions of another tool, or ours. All use a sigmoid with lambda = 1.
///
/// Their defects are not copied: runs end, cycles are recognised, tanh honours lambda, and a clamp
/// at 0 is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// [`Settings::default`].
    Default,
    /// The classic rule from all ones, clamps from step 1, a tolerance of 1e-5 and 10,000 steps.
    MentalModeler,
    /// The extended rule, concepts without causes held, a tolerance of 1e-3 and 50 steps.
    Fcmpy,
    /// As Mental Modeler, with at most 100 steps.
    Fcmconfr,
    /// The extended rule from all ones. It runs until it settles, where FCMapper takes a given number of steps.
    Fcmapper,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 5] =
        [Self::Default, Self::MentalModeler, Self::Fcmpy, Self::Fcmconfr, Self::Fcmapper];

    /// The name that [`FromStr`] accepts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::MentalModeler => "mental-modeler",
            Self::Fcmpy => "fcmpy",
            Self::Fcmconfr => "fcmconfr",
            Self::Fcmapper => "fcmapper",
        }
    }

    /// The tool's settings.
    pub fn settings(self) -> Settings {
        let ours = Conventions::default();
        let from_ones =
            Conventions { start: Some(1.0), tolerance: 1e-5, clamp_at_start: false, ..ours };
        let classic = Settings::new(Classic, Sigmoid::new(1.0));
        match self {
            Self::Default => Settings::default(),
            Self::MentalModeler => {
                Settings { conventions: Conventions { max_steps: 10_000, ..from_ones }, ..classic }
            }
            Self::Fcmconfr => {
                Settings { conventions: Conventions { max_steps: 100, ..from_ones }, ..classic }
            }
            Self::Fcmapper => Settings {
                conventions: Conventions { start: Some(1.0), ..ours },
                ..Settings::new(Extended::default(), Sigmoid::new(1.0))
            },
            Self::Fcmpy => Settings {
                conventions: Conventions {
                    tolerance: 1e-3,
                    max_steps: 50,
                    hold_sources: true,
                    ..ours
                },
                ..Settings::new(Extended::default(), Sigmoid::new(1.0))
            },
        }
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = Named::new(name).canonical_name();
        let found = Self::ALL.into_iter().find(|preset| preset.name() == wanted);
        found.ok_or_else(|| Error::unknown("preset", name, Self::ALL.map(Self::name)))
    }
}
