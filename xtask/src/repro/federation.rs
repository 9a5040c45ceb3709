use anyhow::Result;
use fcm_core::{Map, Matrix};
use fcm_learn::federation::blind::{Aggregation, Federation, Rounds, SiteMap};
use fcm_learn::federation::{Blocks, Summing, Terms, Total};
use fcm_learn::optimise::ParticleSwarm;
use fcm_learn::regression::Ridge;
use fcm_learn::search::{Budget, Search};
use fcm_learn::synthetic::{Sampling, map_with_causes, sample};
use fcm_learn::{ConceptRange, Learner, Problem, Scale, Series, Setup};

use super::claim::{Claim, Measured};
use super::learners::weight_error;
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "federation",
    about: "Ten sites each have ten runs of three steps from one map of 20 concepts, with three causes for each, and\n\
        noise of 0.01 on every value. Each figure is the mean absolute weight error, over ten maps. There is no scaling, and\n\
        ridge has a penalty of 0.01 and keeps every edge, except as the default. A bad site sends -5 times its map. The\n\
        swarm, which the papers use, scores 1,000 candidates for each concept in each of 20 rounds, and ran on one map.\n\
        Sites this small would have to mask their summaries.",
    is_quick: false,
    run,
};

const RECORDED: [(&str, f64); 11] = [
    ("No edges", 0.0902),
    ("One site alone", 0.1277),
    ("All rows pooled", 0.0134),
    ("Summaries", 0.0134),
    ("Summaries, with the default ridge", 0.0018),
    ("The mean of the sites' maps", 0.0537),
    ("Two bad sites: the mean", 0.1849),
    ("Two bad sites: the median", 0.0714),
    ("Two bad sites: the trimmed mean", 0.0713),
    ("Two bad sites: Krum", 0.1184),
    ("Blind federation of swarms", 0.0339),
];

const RIDGE: Ridge = Ridge { penalty: Some(0.01), prunes: false };

fn run(_: &Output) -> Result<Report> {
    let mut errors = [0.0; RECORDED.len()];
    for seed in 1..=10 {
        let truth = map_with_causes(20, 3, seed)?;
        let setup = Setup { scale: Scale::None, ranges: unit_ranges(&truth), ..Setup::default() };
        let site = |site| {
            sample(
                &truth,
                &setup.settings,
                Sampling { runs: 10, steps: 3, noise: 0.01, seed: 100 * seed + site },
            )
        };
        let sites =
            (0..10).map(|number| Ok(inside(&site(number)?)?)).collect::<Result<Vec<_>>>()?;
        for (error, map) in errors.iter_mut().zip(maps(&sites, &setup)?) {
            *error += weight_error(&map, &truth)? / 10.0;
        }
        if seed == 1 {
            let budget = Budget { evaluations: Some(1000), ..Budget::default() };
            let swarm = Search { budget, ..Search::new(ParticleSwarm::default()) };
            errors[RECORDED.len() - 1] =
                weight_error(&Rounds::default().learn(&sites, &setup, &swarm)?.map, &truth)?;
        }
    }
    let claim = |(&(what, recorded), error): (&(&str, f64), f64)| {
        Claim::new(
            what,
            "",
            Measured::roughly(
                &[error],
                &[recorded],
                4,
                if what.contains("swarm") { 0.3 } else { 0.02 },
            ),
            None,
        )
    };
    Ok(RECORDED.iter().zip(errors).map(claim).collect::<Vec<_>>().into())
}

/// In the order of the table, but for the last.
fn maps(sites: &[Series], setup: &Setup) -> Result<Vec<Map>> {
    let fit = |series: &Series| Ok(RIDGE.fit(&Problem::new(series, setup)?)?.map);
    let mut own = sites.iter().map(fit).collect::<Result<Vec<_>>>()?;
    let pooled = Series::new(
        sites[0].names().to_vec(),
        sites.iter().flat_map(|site| site.runs().to_vec()).collect(),
    )?;
    let summary = |site| {
        let blocks = Blocks { may_reveal: true, ..Blocks::default() };
        Ok((String::new(), Summing::of(site, &Terms::of(setup))?.finish(blocks, None)?.0))
    };
    let total = Total::of(&sites.iter().map(summary).collect::<Result<Vec<_>>>()?)?;
    let combined = |by, maps: &[Map]| {
        let sent: Vec<_> = maps.iter().map(|map| SiteMap::new("", map)).collect();
        anyhow::Ok(Federation { by, bad_sites: None }.combine(&sent, &setup.settings)?.map)
    };
    let mut all =
        vec![Map::unnamed(Matrix::sparse(pooled.width(), [])?)?, own[0].clone(), fit(&pooled)?];
    all.extend([
        total.learn(setup, &RIDGE)?.fit.map,
        total.learn(setup, &Ridge::default())?.fit.map,
    ]);
    all.push(combined(Aggregation::Mean, &own)?);
    for bad in &mut own[..2] {
        *bad = Map::new(
            bad.concepts().to_vec(),
            vec![bad.crisp_lags()?[0].map(|weight| -5.0 * weight)?.into()],
        )?;
    }
    for by in [Aggregation::Mean, Aggregation::Median, Aggregation::Trimmed, Aggregation::Krum] {
        all.push(combined(by, &own)?);
    }
    Ok(all)
}

pub(super) fn unit_ranges(map: &Map) -> Vec<ConceptRange> {
    map.labels().iter().map(|name| ConceptRange::new(name, [0.0, 1.0])).collect()
}

/// Noise must not carry a value to where the sigmoid has no inverse.
fn inside(series: &Series) -> fcm_data::Result<Series> {
    let runs = series
        .runs()
        .iter()
        .map(|run| run.values.iter().map(|value| value.clamp(0.02, 0.98)).collect());
    Series::from_runs(series.names(), runs)
}
