use anyhow::{Context, Result};
use fcm_core::{Map, Matrix, Scenario, Settings, Simulator};
use fcm_data::Random;
use fcm_data::numeric::root_mean_square;
use fcm_learn::revise::{Expected, Revision, Statement};
use fcm_learn::synthetic::map_with_causes;
use fcm_learn::{Bounds, Undrawn};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "revision",
    about: "Learning without data, on five generated problems of eight concepts each, under the default settings. A sketch has a\n\
        map's true edges at ±0.5, and is told the true change for half of the pairs of a clamp at 1 and another concept. The\n\
        figures are the RMSE of the changes, before / after. Then a map is made from nothing but targets, whose centres lie from\n\
        0.3 to 0.7. The start alone spreads each concept over 0.2.",
    is_quick: true,
    run,
};

const SIZE: usize = 8;

fn run(_: &Output) -> Result<Report> {
    let (settings, mut errors, mut proved) = (Settings::default(), [[0.0; 2]; 2], [0.0; 2]);
    for seed in 1..=5 {
        let (truth, mut random) = (map_with_causes(SIZE, 3, seed)?, Random::new(seed));
        let sketch = Map::unnamed(truth.crisp_lags()?[0].map(|weight| 0.5_f64.copysign(weight))?)?;
        let (wanted, pairs) = (changes(&truth)?, random.permutation(SIZE * SIZE));
        let pairs: Vec<_> = pairs.into_iter().filter(|pair| pair / SIZE != pair % SIZE).collect();
        let (told, untold) = pairs.split_at(pairs.len() / 2);
        let statement = |&pair: &usize| {
            let expected =
                Expected::ChangesBy(Bounds::exactly(wanted[pair]).context("a change is finite")?);
            Ok(Statement {
                scenario: Scenario::default().clamp(pair / SIZE, 1.0),
                concept: pair % SIZE,
                expected,
            })
        };
        let revision = Revision {
            statements: told.iter().map(statement).collect::<Result<_>>()?,
            ..Revision::default()
        };
        let both = [changes(&sketch)?, changes(&revision.apply(&sketch, &settings)?.map)?];
        for (errors, pairs) in errors.iter_mut().zip([told, untold]) {
            for (error, found) in errors.iter_mut().zip(&both) {
                *error +=
                    root_mean_square(pairs.iter().map(|&pair| found[pair] - wanted[pair])) / 5.0;
            }
        }
        let centres: Vec<_> = (0..SIZE).map(|_| 0.5 + 0.2 * random.signed()).collect();
        for (count, width) in proved.iter_mut().zip([0.3, 0.15]) {
            let targets = centres
                .iter()
                .filter_map(|centre| Bounds::new(centre - width / 2.0, centre + width / 2.0));
            let revision = Revision {
                targets: targets.enumerate().collect(),
                undrawn: Undrawn::Free,
                ..Revision::default()
            };
            let found = revision.apply(&Map::unnamed(Matrix::sparse(SIZE, [])?)?, &settings);
            *count += f64::from(
                found.is_ok_and(|found| found.proofs.iter().all(|proof| proof.is_proved)),
            );
        }
    }
    let claims = vec![
        Claim::new(
            "The pairs that it was told",
            "",
            Measured::within(&errors[0], &[0.0135, 0.0], 4, 0.0003),
            None,
        ),
        Claim::new(
            "The other pairs",
            "",
            Measured::within(&errors[1], &[0.0102, 0.0036], 4, 0.001),
            None,
        ),
        Claim::new(
            "Problems proved, with targets 0.3 / 0.15 wide",
            "",
            Measured::exact(&proved, &[5.0, 0.0], 0),
            None,
        ),
    ];
    Ok(claims.into())
}

/// Each concept's change under each clamp.
fn changes(map: &Map) -> Result<Vec<f64>> {
    let simulator = Simulator::new(map, &Settings::default())?;
    let runs = simulator.run_all(&Vec::from_iter(
        (0..SIZE).map(|concept| Scenario::default().clamp(concept, 1.0)),
    ))?;
    Ok(runs.iter().flat_map(|run| run.change_from(simulator.baseline())).collect())
}
