use std::collections::BTreeMap;

use anyhow::Result;
use fcm_core::activation::Sigmoid;
use fcm_core::rule::{Classic, Extended};
use fcm_core::{Engine, Settings};
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};
use fcm_theory::ensemble::{all_agree, member};
use rayon::prelude::*;

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "survey-ensemble",
    about: "The convergence experiment in section 3 of the FCM survey, in full: 10,000 random maps of 2 to 20\n\
        concepts, 100 starts each, 50 steps, sigmoid, two rules, and λ = 1 / 2 / 3 / 4 / 5. A map counts as\n\
        unique if its 100 last states are within 1e-4 of each other. Every map has at least as many edges as\n\
        concepts, since the survey's two conditions on edges conflict below that. It draws Figures 4 and 5.",
    is_quick: false,
    run,
};

pub const MAPS: u64 = 10_000;
pub const SEED: u64 = 0;
pub const RULES: [&str; 2] = ["classic", "extended"];
const BINS: usize = 40;

/// Each rule at each λ.
pub fn settings() -> [Settings; 10] {
    std::array::from_fn(|index| match Sigmoid::new((index % 5 + 1) as f64) {
        sigmoid if index < 5 => Settings::new(Classic, sigmoid),
        sigmoid => Settings::new(Extended::default(), sigmoid),
    })
}

/// What one map does under each of the settings.
struct Record {
    size: usize,
    density: f64,
    is_unique: [bool; 10],
    histograms: [[u16; BINS]; 10],
}

fn run(output: &Output) -> Result<Report> {
    let settings = settings();
    let record = |index| {
        let member = member(SEED, index)?;
        let size = member.map.size();
        let mut record = Record {
            size,
            density: member.density,
            is_unique: [false; 10],
            histograms: [[0; BINS]; 10],
        };
        for (at, settings) in settings.iter().enumerate() {
            let states = Engine::new(&member.map, settings)?.advance(&member.starts, 50)?;
            record.is_unique[at] = all_agree(&states, size);
            for value in states {
                record.histograms[at][usize::from((value * BINS as f64) as u8).min(BINS - 1)] += 1;
            }
        }
        Ok(record)
    };
    let records: Vec<_> = (0..MAPS).into_par_iter().map(record).collect::<Result<_>>()?;
    let unique: [f64; 10] = std::array::from_fn(|at| {
        100.0 * records.iter().filter(|record| record.is_unique[at]).count() as f64 / MAPS as f64
    });
    let shares: [[f64; BINS]; 10] = std::array::from_fn(|at| {
        let counts = std::array::from_fn(|bin| {
            records.iter().map(|r| f64::from(r.histograms[at][bin])).sum()
        });
        let total: f64 = counts.iter().sum();
        counts.map(|count: f64| 100.0 * count / total)
    });
    output.write("figure-4.svg", &figure_4(&records, &unique).to_svg())?;
    output.write("figure-5.svg", &figure_5(&shares).to_svg())?;
    Ok(claims(&unique, &shares).into())
}

fn claims(unique: &[f64; 10], shares: &[[f64; BINS]; 10]) -> Vec<Claim> {
    let upper_half = shares.map(|histogram| histogram[BINS / 2..].iter().sum::<f64>());
    let extreme = shares.map(|histogram| {
        histogram[..BINS / 10].iter().chain(&histogram[BINS - BINS / 10..]).sum::<f64>()
    });
    let falls = |values: &[f64]| values.is_sorted_by(|a, b| a > b);
    let misses = [unique[0], unique[5]].map(|percent| (100.0 - percent) * MAPS as f64 / 100.0);
    vec![
        Claim::new(
            "Maps that are not unique at λ = 1, classic / extended",
            "0 / 0",
            Measured::exact(&misses, &[0.0, 0.0], 0),
            misses == [0.0; 2],
        ),
        Claim::new(
            "Unique, classic rule, %",
            "falls as λ grows",
            Measured::percentages(&unique[..5], &[100.0, 98.4, 89.4, 79.7, 72.9]),
            falls(&unique[..5]),
        ),
        Claim::new(
            "Unique, extended rule, %",
            "falls, and is below classic",
            Measured::percentages(&unique[5..], &[100.0, 94.8, 81.9, 68.6, 60.7]),
            falls(&unique[5..]) && (1..5).all(|at| unique[5 + at] < unique[at]),
        ),
        Claim::new(
            "Activations of 0.5 or more at λ = 1, classic / extended, %",
            "more under extended",
            Measured::percentages(&[upper_half[0], upper_half[5]], &[51.4, 72.4]),
            upper_half[5] > upper_half[0],
        ),
        Claim::new(
            "Activations within 0.1 of 0 or 1, extended rule, %",
            "grows with λ",
            Measured::percentages(&extreme[5..], &[10.5, 53.0, 78.6, 89.5, 95.5]),
            extreme[5..].is_sorted(),
        ),
    ]
}

fn figure_4(records: &[Record], unique: &[f64; 10]) -> XyChart {
    let panel = |at: usize| {
        // For each size and tenth of the possible edges: the maps that are unique, and all maps.
        let mut cells: BTreeMap<_, [f64; 2]> = BTreeMap::new();
        for record in records {
            let cell =
                cells.entry((record.size, ((10.0 * record.density) as u8).min(9))).or_default();
            *cell = [cell[0] + f64::from(record.is_unique[at]), cell[1] + 1.0];
        }
        let points = cells
            .keys()
            .map(|&(size, tenth)| [size as f64, (f64::from(tenth) + 0.5) / 10.0])
            .collect();
        let shades = cells.values().map(|[unique, all]| unique / all).collect();
        let series = XySeries { mark: Mark::Cells { size: [1.0, 0.1], shades }, points };
        Panel::new(heading(at), format!("{:.1}% unique", unique[at]), vec![series])
    };
    let note = "The height is the share of the possible edges. Full blue: every map there has starts that \
        agree after 50 steps. Paler: more maps have several fixed points, cycle, or are slow. \
        The gaps at the left have no maps.";
    chart(
        "Unique fixed points, by size and density",
        note,
        "concepts",
        (0..10).map(panel).collect(),
    )
}

fn figure_5(shares: &[[f64; BINS]; 10]) -> XyChart {
    let panel = |(at, shares): (usize, &[f64; BINS])| {
        let bars = shares
            .iter()
            .enumerate()
            .flat_map(|(bin, &share)| [bin, bin + 1].map(|end| [end as f64 / BINS as f64, share]));
        let points = [[0.0, 0.0]].into_iter().chain(bars).chain([[1.0, 0.0]]).collect();
        Panel::new(heading(at), "% of values", vec![XySeries { mark: Mark::Area, points }])
    };
    let note = "All concepts of all runs, after 50 steps, in 40 bins.";
    chart(
        "Distribution of activations",
        note,
        "activation",
        shares.iter().enumerate().map(panel).collect(),
    )
}

fn heading(at: usize) -> String {
    format!("{}, λ = {}", RULES[at / 5], at % 5 + 1)
}

fn chart(title: &str, note: &str, x_label: &str, panels: Vec<Panel<XySeries>>) -> XyChart {
    let caption = Caption { title: title.into(), notes: vec![note.into()] };
    XyChart {
        caption,
        x_label: x_label.into(),
        vertical: Vertical::Shared,
        abreast: 5,
        labels: Vec::new(),
        panels,
    }
}
