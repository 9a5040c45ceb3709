//! `fcm elicit`.

use std::io::{self, Write};

use fcm_analysis::report;
use fcm_analysis::survey::{Answer, Elicitation, Rated};
use fcm_io::MapFile;
use fcm_plot::Block;
use serde_json::{Value, json};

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
        .map(|rating| Answer { from: &rating.from, to: &rating.to, term: &rating.term })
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
    let out = &mut io::stdout().lock();
    Ok(match args.shown.format {
        OutputFormat::Table => {
            let (summary, experts) =
                (map_in_words(&source, &map), counted(survey.experts, "expert"));
            writeln!(out, "{summary}, from {experts}\nSaved to {}", args.output.display())?;
            print_blocks(out, &[table(&edges, labels)])
        }
        OutputFormat::Json => {
            let result = json!({"concepts": labels, "experts": survey.experts, "edges": edges});
            writeln!(out, "{result}")
        }
        OutputFormat::Csv => {
            let headings = ["from", "to", "weight", "rated", "denied", "unsure", "entropy"];
            print_csv(out, &headings, edges.iter().map(|edge| csv_row(edge, labels)))
        }
    }?)
}

fn table(edges: &[Rated], labels: &[String]) -> Block {
    let row = |edge: &Rated| {
        let counts = [edge.rated, edge.denied, edge.unsure].map(|count| count.to_string());
        [labels[edge.from].clone(), labels[edge.to].clone(), fixed(edge.weight, 3, "+")]
            .into_iter()
            .chain(counts)
            .chain([fixed(edge.entropy, 2, "")])
            .collect()
    };
    let headings = ["From", "To", "Weight", "Rated", "No causality", "Unsure", "Entropy"];
    Block::table(&headings, 2..7, edges.iter().map(row))
}

fn csv_row(edge: &Rated, labels: &[String]) -> Value {
    let Rated { from, to, weight, rated, denied, unsure, entropy, .. } = *edge;
    json!([labels[from], labels[to], weight, rated, denied, unsure, entropy])
}
