//! From flags to a learner. Each method takes the flags that it uses, and the rest get a note.

use std::mem::take;
use std::sync::Arc;

use fcm_core::Map;
use fcm_learn::Learner;
use fcm_learn::flow::Filtered;
use fcm_learn::gradient::{Descent, Gradient, Nonsynaptic, Optimiser, Penalties};
use fcm_learn::hebbian::{Active, Differential, Goals, Nonlinear};
use fcm_learn::objective::{Bic, Combined, Elastic, Mae, Mse, Objective, Regularised, ScaledMae};
use fcm_learn::optimise::{BeeColony, CmaEs, DifferentialEvolution, Genetic, ParticleSwarm};
use fcm_learn::regression::{BayesianRidge, BoundedLeastSquares, ElasticNet, Pseudoinverse, Ridge};
use fcm_learn::search::{Budget, Front, Search};

use crate::args::{Learn, Method, MethodFlags, ObjectiveName, resolve, resolve_ranges};
use crate::console::Console;
use crate::failure::Failure;

/// Refuses what is wrong whatever the files hold.
pub(super) fn check(args: &Learn) -> Result<(), Failure> {
    let (flags, is_tuned) = (&args.flags, matches!(args.method, Method::Nhl | Method::Ahl));
    let is_share = |own: Option<f64>| own.is_none_or(|own| (0.0..=1.0).contains(&own));
    let sizes =
        [flags.penalty, flags.l1, flags.l2, flags.total_variation, flags.settling, flags.rate];
    let faults = [
        (args.reasoning.has_automatic_lambda(), "--lambda auto needs a map; give a number here"),
        (!(0.0..=0.9).contains(&args.holdout), "--holdout must be from 0 to 0.9"),
        (
            sizes.into_iter().flatten().any(|own| own < 0.0),
            "a penalty, factor or rate cannot be negative",
        ),
        (
            !is_share(flags.l1_share) || !is_share(flags.decay),
            "--l1-share and --decay must be from 0 to 1",
        ),
        (flags.importance.iter().any(|own| own.value <= 0.0), "--importance must be above 0"),
        (args.knowledge.max_weight.is_some_and(|own| own <= 0.0), "--max-weight must be above 0"),
        (
            args.knowledge.filter.is_some_and(|own| own <= 0.0 || own >= 1.0),
            "--filter must lie between 0 and 1",
        ),
        (
            (is_tuned || args.method == Method::Nonsynaptic) && args.knowledge.prior.is_none(),
            "this method adjusts an expert's map; give one with --prior MAP",
        ),
        (is_tuned && flags.goal.is_empty(), "this method needs a --goal NAME=LOW..HIGH"),
    ];
    faults.into_iter().find(|own| own.0).map_or(Ok(()), |own| Err(Failure::Usage(own.1.into())))
}

pub(super) fn build(
    args: &Learn,
    columns: &Map,
    console: &Console,
) -> Result<Box<dyn Learner>, Failure> {
    let flags = &mut args.flags.clone();
    let learner = learner(args.method, flags, columns)?;
    for flag in given(flags) {
        console.note(format!("--{flag} has no effect with --method {}", learner.name()));
    }
    Ok(match args.knowledge.filter {
        Some(confidence) => Box::new(Filtered { learner, confidence }),
        None => learner,
    })
}

pub fn learner(
    method: Method,
    flags: &mut MethodFlags,
    columns: &Map,
) -> Result<Box<dyn Learner>, Failure> {
    Ok(match method {
        Method::Ridge => {
            Box::new(Ridge { penalty: flags.penalty.take(), prunes: !take(&mut flags.no_prune) })
        }
        Method::Lasso => {
            Box::new(ElasticNet { penalty: flags.penalty.take(), ..ElasticNet::LASSO })
        }
        Method::ElasticNet => {
            Box::new(ElasticNet { penalty: flags.penalty.take(), l1_share: l1_share(flags) })
        }
        Method::BayesianRidge => Box::new(BayesianRidge),
        Method::Pseudoinverse => Box::new(Pseudoinverse),
        Method::BoundedLeastSquares => Box::new(BoundedLeastSquares::default()),
        Method::Lbfgs => Box::new(gradient(Optimiser::Lbfgs, flags)),
        Method::Adam => {
            Box::new(gradient(Optimiser::Adam { rate: flags.rate.take().unwrap_or(0.05) }, flags))
        }
        Method::Nonsynaptic => {
            let settling = flags.settling.take().unwrap_or(0.0);
            Box::new(Nonsynaptic { descent: descent(Optimiser::Lbfgs, flags), settling })
        }
        Method::Rcga | Method::Soga | Method::De | Method::Pso | Method::CmaEs | Method::Abc => {
            Box::new(search(method, flags, columns)?)
        }
        Method::Nsga2 => {
            let population = population(flags, Front::default().population);
            Box::new(Front { population, max_edges: flags.max_edges.take(), budget: budget(flags) })
        }
        Method::Dhl => Box::new(Differential {
            rate: flags.rate.take().unwrap_or(Differential::default().rate),
        }),
        Method::Nhl => {
            let (usual, goals) = (Nonlinear::default(), goals(flags, columns)?);
            let keep = flags.decay.take().map_or(usual.keep, |decay| 1.0 - decay);
            Box::new(Nonlinear { rate: flags.rate.take().unwrap_or(usual.rate), keep, goals })
        }
        Method::Ahl => {
            let (usual, goals) = (Active::default(), goals(flags, columns)?);
            let decay = flags.decay.take().unwrap_or(usual.decay);
            Box::new(Active {
                rate: flags.rate.take().unwrap_or(usual.rate),
                decay,
                goals,
                ..usual
            })
        }
    })
}

fn given(flags: &MethodFlags) -> impl Iterator<Item = &'static str> {
    let all = [
        ("penalty", flags.penalty.is_some()),
        ("no-prune", flags.no_prune),
        ("l1-share", flags.l1_share.is_some()),
        ("l1", flags.l1.is_some()),
        ("l2", flags.l2.is_some()),
        ("total-variation", flags.total_variation.is_some()),
        ("settling", flags.settling.is_some()),
        ("iterations", flags.iterations.is_some()),
        ("rate", flags.rate.is_some()),
        ("decay", flags.decay.is_some()),
        ("goal", !flags.goal.is_empty()),
        ("evaluations", flags.evaluations.is_some()),
        ("population", flags.population.is_some()),
        ("whole-map", flags.whole_map),
        ("objective", flags.objective.is_some()),
        ("importance", !flags.importance.is_empty()),
        ("max-edges", flags.max_edges.is_some()),
    ];
    all.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
}

fn l1_share(flags: &mut MethodFlags) -> f64 {
    flags.l1_share.take().unwrap_or(ElasticNet::default().l1_share)
}

fn descent(optimiser: Optimiser, flags: &mut MethodFlags) -> Descent {
    let iterations =
        flags.iterations.take().map_or(Descent::default().iterations, |own| own as usize);
    Descent { optimiser, iterations }
}

fn gradient(optimiser: Optimiser, flags: &mut MethodFlags) -> Gradient {
    let [l1, l2, total_variation] = [&mut flags.l1, &mut flags.l2, &mut flags.total_variation]
        .map(|own| own.take().unwrap_or(0.0));
    Gradient {
        descent: descent(optimiser, flags),
        penalties: Penalties { l1, l2, total_variation },
    }
}

fn population(flags: &mut MethodFlags, usual: usize) -> usize {
    flags.population.take().map_or(usual, usize::from)
}

fn budget(flags: &mut MethodFlags) -> Budget {
    let evaluations = flags.evaluations.take().map(|own| own as usize);
    Budget { evaluations, decomposes: !take(&mut flags.whole_map) }
}

fn search(method: Method, flags: &mut MethodFlags, columns: &Map) -> Result<Search, Failure> {
    let mut size = |usual: usize| population(flags, usual);
    let mut search = match method {
        Method::De => Search::new(DifferentialEvolution {
            population: size(DifferentialEvolution::default().population),
        }),
        Method::Pso => {
            Search::new(ParticleSwarm { population: size(ParticleSwarm::default().population) })
        }
        Method::Abc => Search::new(BeeColony { population: size(BeeColony::default().population) }),
        Method::CmaEs => Search::new(CmaEs),
        _ => Search::new(Genetic { population: size(Genetic::default().population) }),
    };
    if method == Method::Soga {
        search = Search { strategy: search.strategy, ..Search::soga() };
    }
    if let Some(name) = flags.objective.take() {
        // Otherwise no weight is ever exactly 0, and the density could not fall.
        search.selects_edges |=
            matches!(name, ObjectiveName::Bic | ObjectiveName::Density | ObjectiveName::ScaledMae);
        search.objective = objective(name, flags, columns)?;
    }
    Ok(Search { budget: budget(flags), ..search })
}

fn objective(
    name: ObjectiveName,
    flags: &mut MethodFlags,
    columns: &Map,
) -> Result<Arc<dyn Objective>, Failure> {
    let mut penalty = || {
        flags
            .penalty
            .take()
            .ok_or_else(|| Failure::Usage("this --objective needs a --penalty".into()))
    };
    Ok(match name {
        ObjectiveName::Mse => Arc::new(Mse),
        ObjectiveName::Bic => Arc::new(Bic),
        ObjectiveName::Density => {
            Arc::new(Combined { error: 1.0, density: penalty()?, weakness: 0.0 })
        }
        ObjectiveName::Ridge => Arc::new(Regularised { error: 1.0, size: penalty()? }),
        ObjectiveName::ElasticNet => {
            Arc::new(Elastic { penalty: penalty()?, l1_share: l1_share(flags) })
        }
        ObjectiveName::ScaledMae => match penalty()? {
            own if own < 0.5 => Arc::new(ScaledMae { density: own, weakness: own }),
            _ => return Err(Failure::Usage("scaled-mae needs a --penalty below 0.5".into())),
        },
        ObjectiveName::Mae => {
            let mut importance = vec![1.0; columns.size()];
            for (concept, value) in resolve(columns, "--importance", &take(&mut flags.importance))?
            {
                importance[concept] = value;
            }
            Arc::new(Mae { importance })
        }
    })
}

fn goals(flags: &mut MethodFlags, columns: &Map) -> Result<Goals, Failure> {
    let (usual, ranges) =
        (Goals::default(), resolve_ranges(columns, "--goal", &take(&mut flags.goal))?);
    Ok(Goals {
        ranges,
        rounds: flags.iterations.take().map_or(usual.rounds, |own| own as usize),
        ..usual
    })
}
