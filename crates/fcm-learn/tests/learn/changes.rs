//! Columns that wander or grow.

use fcm_data::Random;
use fcm_learn::regression::Ridge;
use fcm_learn::search::SearchSettings;
use fcm_learn::{Changes, Horizon, LearnedMap, Series, Setup, learn, predict};

/// 120 rows from 0, each made of the two before it and standard normal noise.
fn series<const N: usize>(
    random: &mut Random,
    next: impl Fn([f64; N], [f64; N], [f64; N]) -> [f64; N],
) -> Series {
    let mut rows = vec![[0.0; N]; 2];
    for at in 0..120 {
        rows.push(next(rows[at], rows[at + 1], std::array::from_fn(|_| random.normal())));
    }
    Series::from_runs((0..N).map(|column| column.to_string()), [rows[2..].concat()]).unwrap()
}

fn learned(series: &Series) -> LearnedMap {
    learn(series, &Setup::default(), &Ridge::default()).unwrap()
}

/// Between concepts, at the first lag.
fn edges(learned: &LearnedMap) -> Vec<(usize, usize)> {
    let lags = learned.fit.map.crisp_lags().unwrap();
    lags[0].edges().filter(|(from, to, _)| from != to).map(|(from, to, _)| (from, to)).collect()
}

#[test]
fn of_20_sets_of_independent_walks_at_most_one_gets_an_edge() {
    for drift in [0.0, 0.3] {
        let mut random = Random::new(1);
        let walks = |_| {
            series::<6>(&mut random, |_, last, noise| {
                std::array::from_fn(|at| last[at] + drift + noise[at])
            })
        };
        let with_edges =
            (0..20).map(walks).filter(|walks| !edges(&learned(walks)).is_empty()).count();
        assert!(with_edges <= 1, "{with_edges}");
    }
}

#[test]
fn true_edges_among_walks_are_found() {
    let mut random = Random::new(2);
    // A change moves a change, a level sets a level, and a flow fills a stock.
    let all = [
        series(&mut random, |before, [a, b, c], e| {
            [a + e[0], b + 0.8 * (a - before[0]) + e[1], c + e[2]]
        }),
        series(&mut random, |_, [a, _, c], e| [a + e[0], 0.8 * a + e[1], c + e[2]]),
        series(&mut random, |_, [a, b, c], e| [e[0], b + a + e[1], c + e[2]]),
    ];
    for series in &all {
        assert_eq!(edges(&learned(series)), [(0, 1)]);
    }
}

/// The second column repeats twice the first's last change, without noise.
#[test]
fn the_map_holds_levels_and_reproduces_a_rule_on_changes() {
    let series =
        series(&mut Random::new(3), |before, [a, b], e| [a + e[0], b + 2.0 * (a - before[0])]);
    let fit =
        learn(&series, &Setup { changes: Changes::Always, ..Setup::default() }, &Ridge::default())
            .unwrap()
            .fit;
    let errors = predict(&fit.map, &fit.settings, &series, Horizon::OneStep, &[]).unwrap().errors();
    assert!(errors[1].map < 1e-3 && errors[1].last_step > 1.5, "{errors:?}");
}

#[test]
fn growth_is_followed_beyond_all_that_was_seen() {
    let grown =
        |value: f64, rate: f64, noise: f64| (value + 100.0) * (1.0 + rate + 0.002 * noise) - 100.0;
    let learned = learned(&series(&mut Random::new(4), |_, [a, b], e| {
        [grown(a, 0.03, e[0]), grown(b, 0.01, e[1])]
    }));
    assert_eq!(edges(&learned), []);
    let held_out = learned.held_out.unwrap();
    for rmse in [held_out.one_step.errors(), held_out.free_running.errors()].concat() {
        assert!(rmse.map < 0.3 * rmse.last_step, "{rmse:?}");
    }
}

#[test]
fn a_search_cannot_learn_on_changes() {
    let (series, setup) = (
        series(&mut Random::new(5), |_, [a], e| [a + e[0]]),
        Setup { changes: Changes::Always, ..Setup::default() },
    );
    let search = SearchSettings::<fcm_learn::optimise::Genetic>::default();
    assert!(learn(&series, &setup, &search).unwrap_err().to_string().contains("need a regression"));
}
