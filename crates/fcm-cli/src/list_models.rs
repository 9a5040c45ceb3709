//! `fcm models`.

use std::io::{self, Write};

use fcm_tasks::models::{ListModels, ModelList};
use fcm_tasks::registry::Listing;

use crate::console::Console;
use crate::failure::Failure;
use crate::{args, print};

const KEY: &str = "
Evidence: program (matches its authors' program), figure (matches a published figure),
description (built from one, and unchecked) or ours.
`fcm models NAME` lists a model's settings.";

pub fn run(args: &args::Models, console: &Console) -> Result<(), Failure> {
    let request = ListModels { name: args.name.clone() };
    let list = request.run(&console.context()).map_err(|error| console.failure(error))?;
    match request.name {
        None => print::show(args.format, &list, || list.table(), |out| overview(out, &list)),
        Some(_) => {
            let text = |out: &mut dyn Write| {
                list.models.iter().enumerate().try_for_each(|(index, model)| {
                    out.write_all(if index > 0 { b"\n" } else { b"" })?;
                    settings(out, model)
                })
            };
            print::show(args.format, &list, || list.params_table(), text)
        }
    }
}

fn overview(out: &mut dyn Write, list: &ModelList<'_>) -> io::Result<()> {
    print::table(out, &list.table().headed(["Name", "For", "Evidence", "What it is"]))?;
    writeln!(out, "{KEY}")
}

fn settings(out: &mut dyn Write, model: &Listing) -> io::Result<()> {
    writeln!(out, "{}: {}", model.name(), model.about())?;
    writeln!(out, "For: {}. Evidence: {}.", model.commands(), model.evidence())?;
    let params = model.params();
    if params.is_empty() {
        return writeln!(out, "It has no settings.");
    }
    writeln!(out, "Settings for --param, with their defaults:")?;
    params.iter().try_for_each(|param| {
        let default = model.default_text(param);
        writeln!(out, "  {}={default} ({})\n      {}", param.name, param.domain, param.about)
    })
}
