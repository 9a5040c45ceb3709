//! `fcm example`.

use std::io::Write;
use std::path::Path;

use crate::args;
use crate::console::Console;
use crate::failure::Failure;

struct Example {
    file: &'static str,
    content: &'static str,
    about: &'static str,
    command: &'static str,
}

/// Each file of the folder `examples`, with what it is and a command to try on it.
macro_rules! examples {
    ($($file:literal: $about:literal, $command:literal;)*) => {
        &[$(Example {
            file: $file,
            content: include_str!(concat!("../examples/", $file)),
            about: $about,
            command: $command,
        }),*]
    };
}

const EXAMPLES: &[Example] = examples! {
    "lake.csv": "Farming, water quality and tourism around a lake, as a matrix",
        "fcm simulate lake.csv --clamp \"Fertiliser use=0\"";
    "lake-scenarios.csv": "Three scenarios for the lake",
        "fcm simulate lake.csv --scenarios lake-scenarios.csv";
    "lake-study.json": "The lake with positions, groups and scenarios, for `fcm edit`",
        "fcm simulate lake-study.json";
    "traffic.json": "A town's traffic, with its own settings and stored scenarios",
        "fcm simulate traffic.json";
    "boom-bust.csv": "Prices and harvests that can cycle, as an edge list",
        "fcm simulate boom-bust.csv --activation tanh --lambda 3 --clamp Price=0.5";
    "ponds.csv": "Made-up weekly measurements of six ponds, to learn a map from",
        "fcm learn ponds.csv --run Pond -o ponds.json";
    "ponds-sketch.csv": "An expert's sketch of the ponds, as an edge list",
        "fcm learn ponds.csv --run Pond --prior ponds-sketch.csv -o ponds.json";
    "ponds-ranges.csv": "Ranges that several sites with such ponds could agree on",
        "fcm share ponds.csv --run Pond --ranges ponds-ranges.csv -o summary.json";
    "pasture.csv": "Made-up monthly rain, grass and milk, for a map whose edges bend",
        "fcm learn pasture.csv --method rule-edges -o pasture.json";
    "blooms.csv": "Made-up water samples, to predict algal blooms from",
        "fcm evaluate blooms.csv --target Bloom";
    "birds.csv": "Made-up ponds with gaps in their measurements, and the birds seen at each",
        "fcm evaluate birds.csv --target Heron --target Coot --target Warbler --model pgcm";
    "boats.csv": "Made-up motions of boats on 36 trips, to classify or cluster whole series",
        "fcm evaluate boats.csv --series Trip --target Boat";
    "permits.csv": "Made-up applications for a mooring, to look for proxies in",
        "fcm bias permits.csv --protected Origin";
    "visitors.csv": "Made-up monthly visitors and boat hires at a lake, to forecast",
        "fcm forecast visitors.csv --horizon 6";
    "pump.csv": "Made-up readings of a pump whose filter clogs, to learn from as a stream",
        "fcm stream pump.csv --target Pressure --format table";
    "alarm.txt": "IF-THEN rules that rate the pump's strain",
        "fcm predict alarm.txt pump.csv";
    "village.csv": "Twelve made-up people's maps of the lake, in one edge list",
        "fcm report village.csv --clamp \"Fertiliser use=0\" -o report.html";
    "village-people.csv": "The trade of each of those people",
        "fcm compare village.csv --people village-people.csv --by trade";
    "lake-ranges.csv": "The lake with an interval for each weight",
        "fcm simulate lake-ranges.csv --clamp \"Fertiliser use=0\"";
    "crop-pairs.csv": "A made-up intuitionistic map, with a membership and a non-membership for each edge",
        "fcm simulate crop-pairs.csv --clamp Rain=0.9/0.05";
    "survey.csv": "Six made-up experts' ratings of four edges",
        "fcm elicit survey.csv -o rated.json";
};

impl Example {
    fn name(&self) -> &'static str {
        self.file.split('.').next().unwrap_or_default()
    }
}

fn find(name: &str) -> Result<&'static Example, Failure> {
    let is_named = |example: &&Example| {
        [example.name(), example.file].iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    EXAMPLES.iter().find(is_named).ok_or_else(|| {
        let names = EXAMPLES.iter().map(Example::name).collect::<Vec<_>>().join(", ");
        Failure::Usage(format!("there is no example {name:?}; choose from {names}"))
    })
}

/// An example's file name and its content.
pub fn file(name: &str) -> Result<[&'static str; 2], Failure> {
    find(name).map(|example| [example.file, example.content])
}

pub fn run(args: &args::Example, console: &Console) -> Result<(), Failure> {
    let mut out = std::io::stdout();
    let Some(name) = &args.name else {
        for example in EXAMPLES {
            writeln!(out, "{:16}{}", example.name(), example.about)?;
        }
        console.note("write one to this folder with: fcm example NAME");
        return Ok(());
    };
    let example = find(name)?;
    let path = Path::new(example.file);
    let is_same = || std::fs::read(path).is_ok_and(|bytes| bytes == example.content.as_bytes());
    if path.exists() && !args.force && !is_same() {
        return Err(Failure::at(
            example.file,
            "a different file has this name; --force replaces it",
        ));
    }
    crate::interrupt::replace(path, || fcm_io::replace_file(path, example.content.as_bytes()))?;
    writeln!(out, "{}", example.file)?;
    console.note(format!("try: {}", example.command));
    Ok(())
}
