//! `fcm describe`, `aggregate` and `elicit`, which run no scenario.

use std::io::{self, Write};
use std::path::Path;

use fcm_io::{Format, MapFile};
use fcm_plot::numbers::counted;
use fcm_tasks::FileKind;
use fcm_tasks::describe::DescribeRequest;
use fcm_tasks::elicit::ElicitRequest;

use super::Gathered;
use crate::console::Console;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::{args, convert, print};

pub fn describe(args: &args::Describe, console: &Console) -> Result<(), Failure> {
    let read = Gathered::read(&args.maps, Default::default(), None, false, console)?;
    let plot = args.shown.plot(&read.inputs(), console)?;
    let request = DescribeRequest { from: args.from.clone(), to: args.to.clone() };
    let found = console.perform(|context| request.run(&read.maps, context))?;
    plot.try_draw(|| console.perform(|_| found.chart(&read.source)))?;
    let text = |out: &mut dyn Write| print::blocks(out, &(read.in_words() + "\n"), &found.blocks());
    print::show(args.shown.format, &found, || found.table(), text)
}

pub fn aggregate(args: &args::Aggregate, console: &Console) -> Result<(), Failure> {
    let (format, saved) = (convert::format_of(&args.output)?, args.output.display().to_string());
    let read = Gathered::read(&args.maps, args.reasoning.request()?, None, true, console)?;
    let output = OutputFile::new(&args.output, FileKind::Map, &read.inputs(), console)?;
    let plot = PlotFile::new(args.plot.as_deref(), &read.inputs(), console)?;
    let file = console.perform(|context| fcm_tasks::aggregate::run(&read.maps, context))?;
    convert::save(&file, format, output, console)?;
    plot.try_draw(|| console.perform(|_| read.maps.chart(&[], &saved)))?;
    if format != Format::Json && args.maps.paths.iter().any(|path| lies_in(&args.output, path)) {
        console.note(format!(
            "{saved} now lies among the maps, and would count as one of them; move it out"
        ));
    }
    Ok(writeln!(io::stdout(), "{}\nSaved to {saved}", read.in_words())?)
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
    plot.try_draw(|| console.perform(|_| found.chart(&source)))?;
    let text = |out: &mut dyn Write| {
        let (summary, experts) =
            (print::map_in_words(&source, &found.map), counted(found.experts, "expert"));
        writeln!(out, "{summary}, from {experts}\nSaved to {}", args.output.display())?;
        print::compact(out, &found.blocks())
    };
    print::show(args.shown.format, &found, || found.table(), text)
}
