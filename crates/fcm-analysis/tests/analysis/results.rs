//! Variants, intervals and sensitivity.

use std::ops::ControlFlow;

use fcm_analysis::sensitivity::{Intervention, Sensitivity, shapley};
use fcm_analysis::uncertainty::{Direction, Distribution, FEWEST_PEOPLE, Uncertainty};
use fcm_analysis::{Error, LaggedEdge, Variant, Variants};
use fcm_core::{Scenario, Settings, Simulator};
use fcm_data::Random;

use crate::{assert_close, map_of, panel, random_settings, random_weights, settings};

fn sigmoid(raw: f64) -> f64 {
    (1.0 + (-raw).exp()).recip()
}

#[test]
fn variants_run_as_the_simulator_runs_each() {
    let (mut random, edges) = (
        Random::new(1),
        (0..25).map(|at| LaggedEdge { lag: 0, from: at / 5, to: at % 5 }).collect::<Vec<_>>(),
    );
    let scenarios =
        [Scenario::default().clamp(1, 0.9), Scenario::default().set(0, 0.1).clamp(4, -1.0)];
    for _ in 0..60 {
        let (settings, all) =
            (random_settings(&mut random), [0; 19].map(|_| random_weights(5, 0.5, &mut random)));
        let (map, fill) = (map_of(vec![all[0].clone()]), |at: usize, variant: &mut Variant| {
            variant.weights.clone_from(&all[at])
        });
        let found =
            Variants::new(&map, &settings, &edges, &scenarios).unwrap().run(19, fill).unwrap();
        for (runs, weights) in found.iter().zip(&all) {
            let map = map_of(vec![weights.clone()]);
            let expected = Simulator::new(&map, &settings)
                .unwrap()
                .run_all(&[&[Scenario::default()], &scenarios[..]].concat())
                .unwrap();
            for (run, expected) in runs.iter().zip(expected) {
                assert_eq!(run.outcome, expected.outcome, "{}", settings.spec());
                assert_close(&run.state, &expected.state, 1e-8);
            }
        }
    }
}

/// For the concepts that get a verdict, and for all that truly change: whether the interval held the change.
/// Each person draws each of the true edges with some chance, and gets its weight roughly right.
fn held(people: usize, [chance, noise]: [f64; 2], random: &mut Random) -> [Vec<bool>; 2] {
    let (truth, scenario) = (random_weights(6, 0.4, random), [Scenario::default().clamp(0, 1.0)]);
    let mut drawn = |&weight: &f64| {
        if weight != 0.0 && random.uniform() < chance {
            weight + noise * random.normal()
        } else {
            0.0
        }
    };
    let panel = panel((0..people).map(|_| map_of(vec![truth.iter().map(&mut drawn).collect()])));
    let found = Uncertainty::default()
        .run(&panel, &Settings::default(), &scenario)
        .unwrap()
        .remove(0)
        .withholding();
    let mean = map_of(vec![truth.iter().map(|weight| chance * weight).collect()]);
    let simulator = Simulator::new(&mean, &Settings::default()).unwrap();
    let changes = simulator.run(&scenario[0]).unwrap().change_from(simulator.baseline());
    let holds = |at: usize| (found.low[at]..=found.high[at]).contains(&changes[at]);
    let with_verdict =
        (1..6).filter(|&at| [Direction::Rises, Direction::Falls].contains(&found.direction(at)));
    let with_interval = (1..6).filter(|&at| !found.low[at].is_nan() && changes[at].abs() > 1e-7);
    [with_verdict.map(holds).collect(), with_interval.map(holds).collect()]
}

#[test]
fn intervals_hold_the_true_change_wherever_they_give_a_verdict() {
    let random = &mut Random::new(2);
    for people in 2..FEWEST_PEOPLE {
        assert!(held(people, [1.0, 0.2], random).iter().all(Vec::is_empty));
    }
    for people in [6, 7, 8, 12, 30, 10] {
        let [dense, patchy, sparse] = [[1.0, 0.2], [0.7, 0.3], [0.3, 0.2]].map(|kind| {
            let panels: Vec<_> = (0..200).map(|_| held(people, kind, random)).collect();
            [0, 1].map(|which| {
                panels.iter().flat_map(|held| &held[which]).copied().collect::<Vec<_>>()
            })
        });
        let share =
            |held: &[bool]| held.iter().filter(|&&holds| holds).count() as f64 / held.len() as f64;
        let verdicts = share(&[&dense[0][..], &patchy[0], &sparse[0]].concat());
        let [dense, patchy, sparse] = [dense, patchy, sparse].map(|held| share(&held[1]));
        println!(
            "{people} people: verdicts {verdicts:.3}; all intervals {dense:.3}, {patchy:.3}, {sparse:.3}"
        );
        assert!([verdicts, dense, patchy].iter().all(|share| (0.90..=0.98).contains(share)));
        // A path that nobody drew is beyond any resampling, as the manual says.
        assert!(sparse >= 0.75);
    }
}

#[test]
fn each_distribution_has_its_quartiles() {
    let (alone, classic) =
        (panel([map_of(vec![vec![0.0, 0.4, 0.0, 0.0]])]), settings("classic", "tanh", 1.0));
    // A Beta this narrow is nearly normal. Another tool's has a deviation that is 16% too small here.
    for (distribution, quartile) in [
        (Distribution::Uniform, 0.05),
        (Distribution::Triangular, 0.0293),
        (Distribution::Beta, 0.068),
    ] {
        let plan = Uncertainty {
            varies_people: false,
            varies_weights: true,
            distribution,
            samples: 20_000,
            ..Uncertainty::default()
        };
        let [low, _, high] =
            plan.run(&alone, &classic, &[Scenario::default().clamp(0, 1.0)]).unwrap()[0].quartiles
                [1]
            .map(f64::atanh);
        assert_close(&[(high - low) / 2.0, high.midpoint(low) / 5.0], &[quartile, 0.08], 0.002);
    }
}

#[test]
fn runs_that_do_not_settle_are_counted() {
    let alone = panel([map_of(vec![vec![0.0, 1.0, 1.0, -1.0, 0.0, 1.0, -1.0, -1.0, 0.0]])]);
    let (plan, scenario) = (
        Uncertainty {
            varies_people: false,
            varies_starts: true,
            samples: 20,
            ..Uncertainty::default()
        },
        [Scenario::default().set(0, 1.0)],
    );
    let mut steep = settings("classic", "tanh", 5.0);
    assert_eq!(plan.run(&alone, &steep, &scenario).unwrap()[0].cycles, 20);
    steep.conventions.max_steps = 2;
    let found = plan.run(&alone, &steep, &scenario).unwrap().remove(0);
    assert!(found.undecided == 20 && found.low[1].is_nan() && found.outcome == "undecided");
}

#[test]
fn sensitivity_matches_a_hand_calculation() {
    let map = map_of(vec![vec![0.0, 0.0, 1.0, 0.0, 0.0, -0.4, 0.0, 0.0, 0.0]]);
    let (scenario, level) =
        (Scenario::default().clamp(0, 1.0).clamp(1, 0.0), |a: f64, b: f64| sigmoid(a - 0.4 * b));
    let found =
        Sensitivity::of(&map, &settings("classic", "sigmoid", 1.0), &scenario, None).unwrap();
    let (result, first) = (
        level(1.0, 0.0) - level(0.5, 0.5),
        (level(1.0, 0.5) - level(0.5, 0.5)).midpoint(level(1.0, 0.0) - level(0.5, 0.0)),
    );
    assert_close(
        &[found.result, found.shares[0].1, found.shares[1].1],
        &[result, first, result - first],
        1e-12,
    );
    assert_close(
        &[found.levers[0].1, found.sweeps[1].changes[10][2]],
        &[level(1.0, 0.0) - 0.5, level(1.0, 1.0) - level(0.5, 0.5)],
        1e-12,
    );
    assert_close(&[found.edges[0].influence], &[result - (0.5 - level(0.0, 0.5))], 1e-12);
    let tanh = found.alternatives.iter().find(|other| other.name == "activation tanh").unwrap();
    assert!(
        found.target == 2
            && found.alternatives.iter().all(|other| other.overturned.is_empty())
            && (tanh.change[2] - 1.4_f64.tanh()).abs() < 1e-9
    );
}

#[test]
fn sampled_shapley_shares_sum_to_the_change() {
    let map = map_of(vec![random_weights(14, 0.5, &mut Random::new(3))]);
    let (simulator, scenario) = (
        Simulator::new(&map, &Settings::default()).unwrap(),
        (0..12).fold(Scenario::default(), |scenario, at| scenario.clamp(at, 1.0)),
    );
    let sum: f64 = shapley(&simulator, &scenario).unwrap().iter().map(|shares| shares[13]).sum();
    assert_close(
        &[sum],
        &simulator.run(&scenario).unwrap().change_from(simulator.baseline())[13..],
        1e-9,
    );
}

#[test]
fn a_tiny_intervention_changes_next_to_nothing() {
    let map = map_of(vec![vec![0.0, 0.8, 0.0, 0.0]]);
    for settings in [Settings::default(), fcm_core::Preset::Fcmpy.settings()] {
        let simulator = Simulator::new(&map, &settings).unwrap();
        let run = Intervention { impacts: vec![(0, 1e-9)], effectiveness: 1.0 }
            .run(&simulator, &Scenario::default())
            .unwrap();
        assert_close(&run.state, &simulator.baseline().state, settings.conventions.tolerance);
    }
}

#[test]
fn an_observer_hears_of_progress_and_cancels() {
    let maps = [0.2, 0.6].map(|weight| map_of(vec![vec![0.0, weight, 0.0, 0.0]]));
    let (people, settings) = (panel(maps.clone()), Settings::default());
    let (scenarios, mut heard) = ([Scenario::default().clamp(0, 1.0)], Vec::new());
    let listen = &mut |progress: fcm_data::observer::Progress| {
        heard.push(progress.done);
        ControlFlow::Continue(())
    };
    Uncertainty::default().run_watched(&people, &settings, &scenarios, listen).unwrap();
    assert!(heard.len() > 1 && heard.is_sorted() && heard.last() == Some(&1.0), "{heard:?}");

    let stop = &mut |_| ControlFlow::Break(());
    let estimates = Uncertainty::default().run_watched(&people, &settings, &scenarios, stop);
    let drivers = Sensitivity::of_watched(&maps[0], &settings, &scenarios[0], None, stop);
    assert!(matches!((estimates, drivers), (Err(Error::Cancelled), Err(Error::Cancelled))));
}
