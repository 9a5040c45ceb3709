//! `fcm uncertainty`.

use std::io::{self, Write};
use std::ops::ControlFlow;

use fcm_analysis::report;
use fcm_plot::{Block, Caption};
use serde_json::json;

use super::study::Study;
use crate::args::{OutputFormat, Uncertainty};
use crate::console::Console;
use crate::failure::Failure;
use crate::plot::{PlotFile, title};
use crate::text::{print_blocks, print_csv};

pub fn run(args: &Uncertainty, console: &Console) -> Result<(), Failure> {
    let study = Study::read(&args.maps, &args.questions, &args.reasoning, console)?;
    let (Study { maps, map, settings, scenarios }, plot) =
        (&study, PlotFile::asked(args.shown.plot.as_deref(), &study.maps.inputs(), console)?);
    if scenarios.is_empty() {
        return Err(Failure::Usage(
            "there is no scenario; give one with --clamp NAME=VALUE, or --scenarios FILE".into(),
        ));
    }
    let (plan, mut progress) = (study.plan(&args.sampling, console), console.progress(Some(1000)));
    let watch = &mut |done: usize| {
        progress.reach(done as f64 / plan.samples as f64, String::new);
        ControlFlow::Continue(())
    };
    let all = plan.run_watched(&maps.panel, settings, scenarios, watch)?;
    drop(progress);
    let method = plan.in_words(&maps.panel);
    if let Some(plot) = plot {
        let caption = Caption {
            title: title("Uncertainty", &maps.source),
            notes: vec![
                format!("The lines are {method}."),
                format!("Settings: {}", settings.spec()),
            ],
        };
        plot.save(report::estimate_chart(map, scenarios, &all, caption).to_svg())?;
    }
    let out = &mut io::stdout().lock();
    Ok(match args.shown.format {
        OutputFormat::Table => {
            writeln!(out, "{}\n{method}", study.in_words())?;
            let each = scenarios.iter().zip(&all).flat_map(|(scenario, own)| {
                [
                    vec![Block::Heading(own.name.clone())],
                    report::estimate(map, scenario, own, usize::MAX),
                ]
            });
            print_blocks(out, &each.flatten().collect::<Vec<_>>())
        }
        OutputFormat::Json => {
            let mut own = study.json();
            (own["sampling"], own["runs"]) = (json!(plan), json!(all));
            writeln!(out, "{own}")
        }
        OutputFormat::Csv => {
            study.in_words().lines().skip(1).chain([&*method]).for_each(|line| console.note(line));
            let rows = all.iter().flat_map(|own| {
                map.labels().iter().enumerate().map(move |(at, name)| {
                    json!([
                        own.name,
                        name,
                        own.change[at],
                        own.low[at],
                        own.high[at],
                        own.outcome,
                        own.cycles,
                        own.undecided
                    ])
                })
            });
            print_csv(
                out,
                &["name", "concept", "change", "low", "high", "outcome", "cycles", "undecided"],
                rows,
            )
        }
    }?)
}
