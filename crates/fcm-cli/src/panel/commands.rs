//! `fcm describe`, `aggregate` and `elicit`, which run no scenario.

use std::io::{self, Write};
use std::path::Path;

use fcm_io::{Format, MapFile};
use fcm_plot::numbers::counted;
use fcm_tasks::curves::CurvedEdges;
use fcm_tasks::describe::DescribeRequest;
use fcm_tasks::elicit::ElicitRequest;
use fcm_tasks::reasoning::Reasoning;
use fcm_tasks::tabulate::TableRequest;
use fcm_tasks::{FileKind, aggregate};

use super::{Gathering, Uncombined, paths_of};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::{args, convert, print};

pub fn describe(args: &args::Describe, console: &Console) -> Result<(), Failure> {
    let reasoning = Reasoning { weight_threshold: args.weight_threshold, ..Reasoning::default() };
    let gathering = Gathering::new(&args.maps.people, &args.maps.combining, reasoning);
    let maps = Gathering { drops_isolated: args.drop_isolated, ..gathering }.load(console)?;
    let request = DescribeRequest { from: args.from.clone(), to: args.to.clone() };
    let curves = console.perform(|_| request.curves(&maps.request, &maps.loaded.maps))?;
    if let (Some(curves), None) = (curves, args.table) {
        return describe_curves(args, &curves, &maps, console);
    }
    let read = maps.combine(console)?;
    let (plot, figure) = (args.shown.plot(&read.inputs(), console)?, args.figure.request());
    if let Some(table) = args.table {
        let request = TableRequest { table, distance: args.distance };
        let table = console.perform(|_| request.run(&read.maps))?;
        plot.try_draw(|| console.perform(|_| request.chart(&read.maps, &figure, &read.source)))?;
        let text = |out: &mut dyn Write| {
            writeln!(out, "{}\n", read.in_words()).and_then(|()| print::table(out, &table))
        };
        return print::show_long(args.shown.format, &table, [table.clone()].into_iter(), text);
    }
    let found = console.perform(|context| request.run(&read.maps, context))?;
    plot.try_draw(|| console.perform(|_| found.chart(&figure, &read.source)))?;
    let text = |out: &mut dyn Write| print::blocks(out, &(read.in_words() + "\n"), &found.blocks());
    print::show(args.shown.format, &found, || found.table(), text)
}

fn describe_curves(
    args: &args::Describe,
    curves: &CurvedEdges,
    Uncombined { loaded, source, .. }: &Uncombined,
    console: &Console,
) -> Result<(), Failure> {
    console.notes(&loaded.notes);
    let plot = args.shown.plot(&paths_of(loaded), console)?;
    plot.try_draw(|| console.perform(|_| curves.chart(&args.figure.request(), source)))?;
    let text = |out: &mut dyn Write| {
        writeln!(out, "{}", print::map_in_words(source, curves.map()))?;
        print::compact(out, &curves.blocks())
    };
    print::show(args.shown.format, curves, || curves.table(), text)
}

pub fn aggregate(args: &args::Aggregate, console: &Console) -> Result<(), Failure> {
    let (format, saved) = (convert::format_of(&args.output)?, args.output.display().to_string());
    let gathering =
        Gathering::new(&args.maps.people, &args.maps.combining, args.reasoning.request()?);
    let mut read =
        Gathering { expects_several_maps: true, drops_isolated: args.drop_isolated, ..gathering }
            .read(console)?;
    let output = OutputFile::new(&args.output, FileKind::Map, &read.inputs(), console)?;
    let plot = PlotFile::new(args.plot.as_deref(), &read.inputs(), console)?;
    let learn = |context: &mut fcm_tasks::Context<'_>| {
        aggregate::learn(&mut read.maps, args.balance, context)
    };
    let fit = args
        .learn
        .then(|| console.perform(learn))
        .transpose()?
        .map_or(String::new(), |fit| fit + "\n");
    let file = console.perform(|context| aggregate::run(&read.maps, context))?;
    plot.try_draw(|| console.perform(|_| read.maps.chart(&[], &args.figure.request(), &saved)))?;
    convert::save(&file, format, output, console)?;
    if format != Format::Json
        && args.maps.people.paths.iter().any(|path| lies_in(&args.output, path))
    {
        console.note(format!(
            "{saved} now lies among the maps, and would count as one of them; move it out"
        ));
    }
    Ok(writeln!(io::stdout(), "{}\n{fit}Saved to {saved}", read.in_words())?)
}

fn lies_in(file: &Path, folder: &Path) -> bool {
    let [file, folder] = [file, folder].map(|path| path.canonicalize().ok());
    file.as_deref().and_then(Path::parent) == folder.as_deref()
}

pub fn elicit(args: &args::Elicit, console: &Console) -> Result<(), Failure> {
    let request = ElicitRequest {
        membership: args.membership,
        terms: args.term.clone(),
        implication: args.implication,
        aggregation: args.aggregation,
        defuzzifier: args.defuzzifier,
        as_fcmpy: args.preset.is_some(),
    };
    let (format, source) = (convert::format_of(&args.output)?, args.survey.display().to_string());
    let plot = args.shown.plot(&[&args.survey], console)?;
    let output = OutputFile::new(&args.output, FileKind::Map, &[&args.survey], console)?;
    let options = args.reading.options(request.na_answer());
    let survey = fcm_io::read_survey_with(console.open(&args.survey)?, &options)?;
    console.name_input("survey", &source);
    console.notes_in(&source, &survey.notes);
    let found = console.perform(|context| request.run(&survey, context))?;
    convert::save(&MapFile::new(found.map.clone()), format, output, console)?;
    plot.try_draw(|| console.perform(|_| found.chart(&args.figure.request(), &source)))?;
    let text = |out: &mut dyn Write| {
        let (summary, experts) =
            (print::map_in_words(&source, &found.map), counted(found.experts, "expert"));
        writeln!(out, "{summary}, from {experts}\nSaved to {}", args.output.display())?;
        print::compact(out, &found.blocks())
    };
    print::show(args.shown.format, &found, || found.table(), text)
}
