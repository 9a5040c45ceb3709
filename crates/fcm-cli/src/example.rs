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

const EXAMPLES: [Example; 13] = [
    Example {
        file: "lake.csv",
        content: include_str!("../examples/lake.csv"),
        about: "Farming, water quality and tourism around a lake, as a matrix",
        command: "fcm simulate lake.csv --clamp \"Fertiliser use=0\"",
    },
    Example {
        file: "lake-scenarios.csv",
        content: include_str!("../examples/lake-scenarios.csv"),
        about: "Three scenarios for the lake",
        command: "fcm simulate lake.csv --scenarios lake-scenarios.csv",
    },
    Example {
        file: "traffic.json",
        content: include_str!("../examples/traffic.json"),
        about: "A town's traffic, with its own settings and stored scenarios",
        command: "fcm simulate traffic.json",
    },
    Example {
        file: "boom-bust.csv",
        content: include_str!("../examples/boom-bust.csv"),
        about: "Prices and harvests that can cycle, as an edge list",
        command: "fcm simulate boom-bust.csv --activation tanh --lambda 3 --clamp Price=0.5",
    },
    Example {
        file: "ponds.csv",
        content: include_str!("../examples/ponds.csv"),
        about: "Made-up weekly measurements of six ponds, to learn a map from",
        command: "fcm learn ponds.csv --run Pond -o ponds.json",
    },
    Example {
        file: "ponds-sketch.csv",
        content: include_str!("../examples/ponds-sketch.csv"),
        about: "An expert's sketch of the ponds, as an edge list",
        command: "fcm learn ponds.csv --run Pond --prior ponds-sketch.csv -o ponds.json",
    },
    Example {
        file: "blooms.csv",
        content: include_str!("../examples/blooms.csv"),
        about: "Made-up water samples, to predict algal blooms from",
        command: "fcm evaluate blooms.csv --target Bloom",
    },
    Example {
        file: "visitors.csv",
        content: include_str!("../examples/visitors.csv"),
        about: "Made-up monthly visitors and boat hires at a lake, to forecast",
        command: "fcm forecast visitors.csv --horizon 6",
    },
    Example {
        file: "pump.csv",
        content: include_str!("../examples/pump.csv"),
        about: "Made-up readings of a pump whose filter clogs, to learn from as a stream",
        command: "fcm stream pump.csv --target Pressure --format table",
    },
    Example {
        file: "alarm.txt",
        content: include_str!("../examples/alarm.txt"),
        about: "IF-THEN rules that rate the pump's strain",
        command: "fcm predict alarm.txt pump.csv",
    },
    Example {
        file: "village.csv",
        content: include_str!("../examples/village.csv"),
        about: "Twelve made-up people's maps of the lake, in one edge list",
        command: "fcm report village.csv --clamp \"Fertiliser use=0\" -o report.html",
    },
    Example {
        file: "lake-ranges.csv",
        content: include_str!("../examples/lake-ranges.csv"),
        about: "The lake with an interval for each weight",
        command: "fcm simulate lake-ranges.csv --clamp \"Fertiliser use=0\"",
    },
    Example {
        file: "survey.csv",
        content: include_str!("../examples/survey.csv"),
        about: "Six made-up experts' ratings of four edges",
        command: "fcm elicit survey.csv -o rated.json",
    },
];

impl Example {
    fn name(&self) -> &'static str {
        self.file.split('.').next().unwrap_or_default()
    }
}

pub fn run(args: &args::Example, console: &Console) -> Result<(), Failure> {
    let mut out = std::io::stdout();
    let Some(name) = &args.name else {
        for example in &EXAMPLES {
            writeln!(out, "{:16}{}", example.name(), example.about)?;
        }
        console.note("write one to this folder with: fcm example NAME");
        return Ok(());
    };
    let is_named =
        |e: &&Example| [e.name(), e.file].iter().any(|own| own.eq_ignore_ascii_case(name));
    let Some(example) = EXAMPLES.iter().find(is_named) else {
        let names = EXAMPLES.map(|example| example.name()).join(", ");
        return Err(Failure::Usage(format!("there is no example {name:?}; choose from {names}")));
    };
    let path = Path::new(example.file);
    let is_same = || std::fs::read(path).is_ok_and(|bytes| bytes == example.content.as_bytes());
    if path.exists() && !args.force && !is_same() {
        return Err(Failure::at(
            example.file,
            "a different file has this name; --force replaces it",
        ));
    }
    crate::interrupt::replace_file(path, example.content.as_bytes())?;
    writeln!(out, "{}", example.file)?;
    console.note(format!("try: {}", example.command));
    Ok(())
}
