//! Each addition at work in fcm's own machinery.

use std::sync::Arc;

use fcm_core::{Map, Scenario, Settings, Simulator};
use fcm_efs::evolving::System;
use fcm_efs::{Method, Online};
use fcm_extension_example::{Compass, Damped, Forgotten, Softsign};
use fcm_learn::regression::Ridge;
use fcm_learn::synthetic::{Sampling, sample};
use fcm_learn::{Learner, Problem, Scale, Setup};
use fcm_theory::{Verdict, check};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn farm() -> Map {
    Map::from_rows(["Rain", "Harvest"], &[[0.0, 0.7], [-0.3, 0.0]]).unwrap()
}

#[test]
fn the_engine_runs_the_rule_and_the_activation() -> Outcome {
    let map = farm();
    let simulator = Simulator::new(&map, &Settings::new(Damped, Softsign))?;
    let run = simulator.run(&Scenario::new("Wet year").clamp(0, 1.0))?;
    // h = softsign(0.7 - h / 4) gives h² - 7.8h + 2.8 = 0.
    let harvest = (7.8 - (7.8_f64.powi(2) - 11.2).sqrt()) / 2.0;
    assert!((run.change_from(simulator.baseline())[1] - harvest).abs() < 1e-8);
    Ok(())
}

#[test]
fn they_can_be_proved_to_converge() -> Outcome {
    assert_eq!(check(&farm(), &Settings::new(Damped, Softsign), &[])?.verdict, Verdict::Unique);
    Ok(())
}

#[test]
fn the_new_learner_and_a_built_in_one_recover_a_map_under_them() -> Outcome {
    let settings = Settings::new(Damped, Softsign);
    let series = sample(&farm(), &settings, Sampling { runs: 30, steps: 3, noise: 0.0, seed: 1 })?;
    let problem =
        Problem::new(&series, &Setup { settings, scale: Scale::None, ..Setup::default() })?;
    for learner in [&Compass { rounds: 60 } as &dyn Learner, &Ridge::default()] {
        let map = learner.fit(&problem)?.map;
        let weights = &map.crisp_lags()?[0];
        let miss = (weights.get(0, 1) - 0.7).abs() + (weights.get(1, 0) + 0.3).abs();
        assert!(miss < 0.01, "{} misses by {miss}", learner.name());
    }
    Ok(())
}

#[test]
fn the_criterion_prunes_the_rules_that_a_stream_has_left() -> Outcome {
    let plain = System { pruning: None, ..System::denfis() };
    let pruned = System { pruning: Some(Arc::new(Forgotten(500.0))), ..plain.clone() };
    let mut counts = Vec::new();
    for system in [plain, pruned] {
        let mut model = Method::new(system).regressor(1, 1)?;
        for step in 0..3000 {
            let x = if step < 500 { f64::from(step * 37 % 100) / 10.0 } else { 1.0 };
            model.learn(&[x], &[x.sin()])?;
        }
        counts.push(model.rule_count());
    }
    assert!(counts[1] < counts[0], "{counts:?}");
    Ok(())
}
