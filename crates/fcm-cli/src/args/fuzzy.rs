//! The fuzzy systems that `stream`, `fit` and `evaluate` offer.

use clap::{Args, ValueEnum};
use fcm_efs::Method;
use fcm_efs::learners::{Almmo, Almmo0, Density, Linear, Offline, PsoAlmmo, Safl, Sofis};

use fcm_efs::evolutionary::{Evolutionary, Step};
use fcm_efs::evolving::System;

use super::learn::choice;
use super::number;
use crate::console::Console;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum FuzzyName {
    /// A global rule with local corrections; the best first choice for a stream
    #[default]
    Layered,
    /// ALMMo-1, with Cauchy densities
    #[value(alias = "almmo-1", alias = "almmo1")]
    Almmo,
    /// ALMMo-1, with Gaussian densities
    AlmmoGaussian,
    /// ALMMo-0: prototypes of directions, for classes
    #[value(name = "almmo-0", alias = "almmo0")]
    Almmo0,
    /// Self-organising prototypes, for classes
    Sofis,
    /// Self-adaptive fuzzy learning system
    Safl,
    /// ALMMo-1, tuned by a particle swarm
    PsoAlmmo,
    /// eTS: focal points by potential
    Ets,
    /// Simpl_eTS: by scatter, pruned by population
    SimplEts,
    /// Simpl_eTS+: pruned by utility, with input selection
    #[value(alias = "simpl-ets+")]
    SimplEtsPlus,
    /// eClass0: focal points for each class
    Eclass0,
    /// eClass1: by potential, pruned by age
    Eclass1,
    /// DENFIS: growing balls, with triangular sets
    Denfis,
    /// FLEXFIS: by vigilance, merged by overlap
    Flexfis,
    /// GS-EFS: ellipsoids that merge and split
    GsEfs,
    /// eMG: ellipsoids, by participatory learning
    Emg,
    /// SAFIS: constant rules, by statistical contribution
    Safis,
    /// PANFIS: ellipsoids, by statistical contribution
    Panfis,
    /// CEFNS: resists outliers by correntropy
    Cefns,
    /// SOFMLS: constant rules, by firing strength
    Sofmls,
    /// PALM: rules that fire by their hyperplanes
    Palm,
    /// JECFS: data clouds on compressed inputs
    Jecfs,
    /// A few short rules in words, found by a genetic search
    Genetic,
    /// A rule in words for each combination of terms that occurs
    WangMendel,
    /// Plain recursive least squares
    Rls,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "For some fuzzy systems")]
pub struct FuzzyFlags {
    /// The most rules [default: 50 for layered, 15 for genetic, and for most others 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_rules: Option<u32>,

    /// The weight of each row beside the next, from 0.5 to 1, such as 0.995 [default: 1]
    #[arg(long, value_name = "F", value_parser = forgetting)]
    forgetting: Option<f64>,

    /// For layered, the distance in standard deviations at which a row gets a rule [default: 0.5]
    #[arg(long, value_name = "R", value_parser = number)]
    radius: Option<f64>,

    /// For almmo, let each rule drop the inputs that it hardly uses
    #[arg(long)]
    select_inputs: bool,

    /// For sofis, from 1 to 50; a higher one gives more prototypes [default: 6]
    #[arg(long, value_name = "G", value_parser = clap::value_parser!(u8).range(1..=50))]
    granularity: Option<u8>,

    /// For genetic and wang-mendel, the terms of each input, from 2 to 7 [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=7))]
    terms: Option<u8>,

    /// For genetic, the steps of the search [default: learn-rules,learn-both,select-rules]
    #[arg(long, value_name = "STEP", value_delimiter = ',', value_parser = choice(Step::ALL))]
    evolve: Vec<Step>,
}

impl FuzzyName {
    pub fn name(self) -> String {
        self.to_possible_value().map(|own| own.get_name().to_owned()).unwrap_or_default()
    }

    /// Takes the flags that it uses.
    pub fn method(self, flags: &mut FuzzyFlags, seed: u64) -> Method {
        let mut almmo = |density| {
            Method::Almmo(Almmo {
                density,
                selects_inputs: std::mem::take(&mut flags.select_inputs),
                ..Almmo::default()
            })
        };
        let mut method = match self {
            Self::Layered => Method::default(),
            Self::Almmo => almmo(Density::Cauchy),
            Self::AlmmoGaussian => almmo(Density::Gaussian),
            Self::Almmo0 => Method::Almmo0(Almmo0::default()),
            Self::Sofis => Method::Sofis(Sofis::default()),
            Self::Safl => Method::Safl(Safl::default()),
            Self::PsoAlmmo => {
                Method::Offline(Offline::PsoAlmmo(PsoAlmmo { seed, ..PsoAlmmo::default() }))
            }
            Self::Rls => Method::Linear(Linear::default()),
            Self::Genetic => Method::Offline(Offline::Evolutionary(Evolutionary {
                seed,
                ..Evolutionary::default()
            })),
            Self::WangMendel => Method::Offline(Offline::Evolutionary(Evolutionary::wang_mendel())),
            _ => Method::Evolving(
                System::built_in(&self.name())
                    .expect("the other names are those of the built-in systems"),
            ),
        };
        match &mut method {
            Method::Layered(own) => own.radius = flags.radius.take().unwrap_or(own.radius),
            Method::Sofis(own) => {
                own.granularity = flags.granularity.take().map_or(own.granularity, Into::into)
            }
            Method::Offline(Offline::Evolutionary(own)) => {
                own.terms = flags.terms.take().map_or(own.terms, Into::into);
                if self == Self::Genetic && !flags.evolve.is_empty() {
                    own.steps = std::mem::take(&mut flags.evolve);
                }
            }
            _ => {}
        }
        if let Some(own) = method.max_rules_mut() {
            *own = flags.max_rules.take().map_or(*own, |most| most as usize);
        }
        if let Some(own) = method.forgetting_mut() {
            *own = flags.forgetting.take().unwrap_or(*own);
        }
        method
    }
}

impl FuzzyFlags {
    /// Says of each flag that is left that it has no effect `with` something.
    pub fn note_unused(&self, with: &str, console: &Console) {
        let all = [
            ("max-rules", self.max_rules.is_some()),
            ("forgetting", self.forgetting.is_some()),
            ("radius", self.radius.is_some()),
            ("select-inputs", self.select_inputs),
            ("granularity", self.granularity.is_some()),
            ("terms", self.terms.is_some()),
            ("evolve", !self.evolve.is_empty()),
        ];
        all.iter()
            .filter(|own| own.1)
            .for_each(|own| console.note(format!("--{} has no effect with {with}", own.0)));
    }
}

fn forgetting(text: &str) -> Result<f64, String> {
    Some(number(text)?)
        .filter(|own| (0.5..=1.0).contains(own))
        .ok_or("give a factor from 0.5 to 1".into())
}
