//! `fcm sensitivity`.

use std::io::{self, Write};

use fcm_analysis::report;
use fcm_analysis::sensitivity::{Intervention, Sensitivity};
use fcm_core::{Scenario, Simulator};
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, XyChart};
use serde_json::{Value, json};

use super::study::Study;
use crate::args::{self, OutputFormat, resolve};
use crate::console::Console;
use crate::failure::Failure;
use crate::plot::{PlotFile, largest, title};
use crate::simulate::outcome_in_words;
use crate::text::{decimals, fixed, print_blocks, print_csv};

const MOST_CHARTS: usize = 4;
const MOST_BARS: usize = 25;

pub fn run(args: &args::Sensitivity, console: &Console) -> Result<(), Failure> {
    let mut study = Study::read(&args.maps, &args.questions, &args.reasoning, console)?;
    study.scenarios.extend(study.scenarios.is_empty().then(|| Scenario::new("Baseline")));
    let (Study { maps, map, settings, scenarios }, plot) =
        (&study, PlotFile::asked(args.shown.plot.as_deref(), &study.maps.inputs(), console)?);
    if matches!(args.shown.format, OutputFormat::Csv) {
        study.in_words().lines().skip(1).for_each(|line| console.note(line));
    }
    if !args.impact.is_empty() {
        return intervene(args, &study, plot, console);
    }
    let target = study.find(args.target.as_deref())?;
    let all = console.while_busy(|| {
        scenarios
            .iter()
            .map(|own| Sensitivity::of(map, settings, own, target))
            .collect::<Result<Vec<_>, _>>()
    })?;
    if let Some(plot) = plot {
        let charts = scenarios.iter().zip(&all).take(MOST_CHARTS).map(|(scenario, own)| {
            report::sweep_chart(
                map,
                own,
                format!("{}; {}", title("Sweeps", &maps.source), scenario.name),
            )
        });
        plot.save(XyChart::stacked(&charts.collect::<Vec<_>>()))?;
    }
    let (out, each) = (&mut io::stdout().lock(), scenarios.iter().zip(&all));
    Ok(match args.shown.format {
        OutputFormat::Table => {
            writeln!(out, "{}", study.in_words())?;
            let blocks = each.flat_map(|(scenario, own)| {
                [
                    vec![Block::Heading(scenario.name.clone())],
                    report::sensitivity(map, scenario, own),
                ]
            });
            print_blocks(out, &blocks.flatten().collect::<Vec<_>>())
        }
        OutputFormat::Json => {
            let mut own = study.json();
            own["runs"] = json!(all);
            scenarios
                .iter()
                .enumerate()
                .for_each(|(at, scenario)| own["runs"][at]["name"] = json!(scenario.name));
            writeln!(out, "{own}")
        }
        OutputFormat::Csv => print_csv(
            out,
            &["name", "target", "kind", "what", "value"],
            each.flat_map(|(scenario, own)| rows(map.labels(), scenario, own)),
        ),
    }?)
}

fn rows(labels: &[String], scenario: &Scenario, own: &Sensitivity) -> Vec<Value> {
    let named = |kind, all: &[(usize, f64)]| {
        all.iter().map(|&(at, value)| (kind, labels[at].clone(), value)).collect()
    };
    let sweeps = own.sweeps.iter().flat_map(|sweep| {
        sweep.levels.iter().zip(&sweep.changes).map(|(level, changes)| {
            ("sweep", format!("{} = {level}", labels[sweep.concept]), changes[own.target])
        })
    });
    let all = [
        vec![("result", String::new(), own.result)],
        named("share", &own.shares),
        named("lever", &own.levers),
        own.edges
            .iter()
            .map(|own| {
                ("edge", format!("{} -> {}", labels[own.from], labels[own.to]), own.influence)
            })
            .collect(),
        own.alternatives
            .iter()
            .map(|other| ("alternative", other.name.clone(), other.change[own.target]))
            .collect(),
        sweeps.collect(),
    ];
    all.concat()
        .into_iter()
        .map(|(kind, what, value)| json!([scenario.name, labels[own.target], kind, what, value]))
        .collect()
}

fn intervene(
    args: &args::Sensitivity,
    study: &Study,
    plot: Option<PlotFile<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let (map, simulator) = (&study.map, Simulator::new(&study.map, &study.settings)?);
    let intervention = Intervention {
        impacts: resolve(map, "--impact", &args.impact)?,
        effectiveness: args.effectiveness,
    };
    let (baseline, run) = (
        simulator.baseline(),
        intervention
            .run(&simulator, &Scenario::default())
            .map_err(|error| Failure::at("--impact", error))?,
    );
    for held in simulator
        .batch(&[Scenario::default()])?
        .clamps(0)
        .iter()
        .filter(|held| intervention.impacts.iter().any(|own| own.0 == held.0))
    {
        console.note(format!(
            "{:?} has no causes, so these settings hold it, and the impact does not move it",
            map.labels()[held.0]
        ));
    }
    let (change, percent) = (run.change_from(baseline), run.percent_change_from(baseline, 1e-7));
    let mut caption = Caption {
        title: title("Intervention", &study.maps.source),
        notes: vec![format!("Settings: {}", study.settings.spec())],
    };
    let sizes: Vec<_> = change.iter().map(|own| own.abs()).collect();
    if let Some(plot) = plot {
        let (labels, bars) = largest(&sizes, MOST_BARS, &mut caption)
            .into_iter()
            .map(|at| (map.labels()[at].clone(), Bar::Value(change[at])))
            .unzip();
        plot.save(
            BarChart {
                caption: caption.clone(),
                labels,
                panels: vec![Panel::new("Change from the baseline", outcome_in_words(&run), bars)],
            }
            .to_svg(),
        )?;
    }
    let (out, decimals) = (&mut io::stdout().lock(), decimals(map));
    Ok(match args.shown.format {
        OutputFormat::Table => {
            writeln!(
                out,
                "{}\nBaseline: {}\nIntervention: {}",
                study.in_words(),
                outcome_in_words(baseline),
                outcome_in_words(&run)
            )?;
            let row = |at: usize| {
                let numbers = [(baseline.state[at], ""), (run.state[at], ""), (change[at], "+")]
                    .map(|(value, sign)| fixed(value, decimals[at], sign));
                [map.labels()[at].clone()]
                    .into_iter()
                    .chain(numbers)
                    .chain([percent[at].map_or("n/a".into(), |own| fixed(own, 1, "+"))])
                    .collect()
            };
            print_blocks(
                out,
                &[Block::table(
                    &["Concept", "Baseline", "Intervention", "Change", "%"],
                    1..5,
                    largest(&sizes, usize::MAX, &mut caption).into_iter().map(row),
                )],
            )
        }
        OutputFormat::Json => {
            let mut own = study.json();
            own["baseline"] = json!({"outcome": baseline.outcome.name(), "state": baseline.state});
            own["runs"] = json!([{"name": "intervention", "outcome": run.outcome.name(), "state": run.state, "change": change, "percent_change": percent}]);
            writeln!(out, "{own}")
        }
        OutputFormat::Csv => {
            let row = |at: usize| {
                json!([
                    map.labels()[at],
                    baseline.state[at],
                    run.state[at],
                    change[at],
                    run.outcome.name()
                ])
            };
            print_csv(
                out,
                &["concept", "baseline", "state", "change", "outcome"],
                (0..map.size()).map(row),
            )
        }
    }?)
}
