//! `fcm elicit`.

use std::io::{self, Write};

use fcm_analysis::report;
use fcm_analysis::survey::{Answer, Elicitation, Rated};
use fcm_io::MapFile;
use fcm_plot::Block;
use serde_json::json;

use super::aggregate;
use crate::args::{Elicit, OutputFormat};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::{PlotFile, title};
use crate::text::{counted, fixed, map_in_words, print_blocks, print_csv};

pub fn run(args: &Elicit, console: &Console) -> Result<(), Failure> {
    let (format, plot) = (
        aggregate::format(&args.output)?,
        PlotFile::asked(args.shown.plot.as_deref(), &[&args.survey], console)?,
    );
    let output = OutputFile::new(&args.output, Kind::Map, &[&args.survey], console)?;
    let survey = fcm_io::read_survey_with(console.open(&args.survey)?, &args.survey_options())?;
    let source = args.survey.display().to_string();
    console.notes_in(&source, &survey.notes);
    let method = Elicitation {
        terms: [args.term.clone(), args.membership.terms()].concat(),
        implication: args.implication,
        aggregation: args.aggregation,
        defuzzifier: args.defuzzifier,
        fcmpy_experts: args.preset.as_ref().map(|_| survey.experts),
    };
    let answers: Vec<_> = survey
        .ratings
        .iter()
        .map(|own| Answer { from: &own.from, to: &own.to, term: &own.term })
        .collect();
    let (map, edges) = method.run(&answers).map_err(|error| match error {
        fcm_analysis::Error::UnknownTerm { answer, .. } => {
            Failure::at(format!("{source}: {}", survey.ratings[answer].place), error)
        }
        _ => Failure::at(&source, error),
    })?;
    let labels = map.labels();
    for [a, b] in fcm_analysis::near_duplicates(labels) {
        console.note(format!(
            "{:?} and {:?} look alike, and are separate concepts",
            labels[a], labels[b]
        ));
    }
    aggregate::save(&MapFile::new(map.clone()), format, output, console)?;
    if let Some(plot) = plot {
        plot.save(report::network(&map, &[], &[], title("Map", &source))?.to_svg())?;
    }
    let (out, headings) = (
        &mut io::stdout().lock(),
        ["from", "to", "weight", "rated", "denied", "unsure", "entropy"],
    );
    Ok(match args.shown.format {
        OutputFormat::Table => {
            writeln!(
                out,
                "{}, from {}\nSaved to {}",
                map_in_words(&source, &map),
                counted(survey.experts, "expert"),
                args.output.display()
            )?;
            let row = |own: &Rated| {
                let counts = [own.rated, own.denied, own.unsure].map(|own| own.to_string());
                [labels[own.from].clone(), labels[own.to].clone(), fixed(own.weight, 3, "+")]
                    .into_iter()
                    .chain(counts)
                    .chain([fixed(own.entropy, 2, "")])
                    .collect()
            };
            print_blocks(
                out,
                &[Block::table(
                    &["From", "To", "Weight", "Rated", "No causality", "Unsure", "Entropy"],
                    2..7,
                    edges.iter().map(row),
                )],
            )
        }
        OutputFormat::Json => writeln!(
            out,
            "{}",
            json!({"concepts": labels, "experts": survey.experts, "edges": edges})
        ),
        OutputFormat::Csv => print_csv(
            out,
            &headings,
            edges.iter().map(|own| {
                json!([
                    labels[own.from],
                    labels[own.to],
                    own.weight,
                    own.rated,
                    own.denied,
                    own.unsure,
                    own.entropy
                ])
            }),
        ),
    }?)
}
