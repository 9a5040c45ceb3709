//! `fcm check`.

use std::io::{self, Write};

use fcm_tasks::check::{CheckRequest, Convergence, Remedy, short_lambda};

use crate::args;
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::print::{self, CsvRows};

const LINE: usize = 88;

pub fn run(args: &args::Check, console: &Console) -> Result<(), Failure> {
    let common = &args.common;
    let reasoning = common.reasoning.request()?;
    let args::Check { sweep, basins, sample, .. } = *args;
    let request = CheckRequest { clamp: args.clamp.clone(), sweep, basins, sample, reasoning };
    let plot = common.shown.plot(&[&common.map], console)?;
    let (file, source) = common.reading.open(&common.map, console)?;
    let found = console.perform(|context| request.run(&file, context))?;
    plot.try_draw(|| console.perform(|_| found.chart(&source)))?;
    if common.shown.is_csv() {
        console.note(format!("settings: {}", found.settings_in_words()));
        return Ok(CsvRows::new(io::stdout().lock()).guarding_all_text().tables(found.tables())?);
    }
    if found.basins.is_some() {
        return print::show_long(common.shown.format, &found, found.tables(), |out| {
            text(out, &source, &found)
        });
    }
    print::show(common.shown.format, &found, || found.table(), |out| text(out, &source, &found))
}

fn text(out: &mut dyn Write, source: &str, found: &Convergence) -> io::Result<()> {
    writeln!(out, "{}", print::map_in_words(source, &found.map))?;
    writeln!(out, "Settings: {}\n", printable(&found.settings_in_words()))?;
    for part in found.paragraphs() {
        paragraph(out, part.heading, &printable(&part.text))?;
    }
    if let Some(remedy) = found.remedy() {
        paragraph(out, "To change", &advice(remedy))?;
    }
    print::compact(out, &found.blocks())
}

fn advice(remedy: Remedy) -> String {
    match remedy {
        Remedy::CheckEachScenario => {
            "Lambda is above the safe value, so check each scenario's clamps with --clamp.".into()
        }
        Remedy::AnchorStarts => {
            "Nothing; or use --rule quasi if start values should matter.".into()
        }
        Remedy::LowerLambda(safe) => format!(
            "For one sure result, use --lambda {} or less, or weaken that feedback. \
             --sweep shows where the behaviour changes.",
            short_lambda(safe)
        ),
        Remedy::ChangeActivation => "No bound on feedback is known for this activation. \
             With sigmoid or tanh, --lambda auto converges."
            .into(),
    }
}

fn paragraph(out: &mut dyn Write, heading: &str, words: &str) -> io::Result<()> {
    let (mut margin, mut line) = (format!("{heading}:"), String::new());
    for word in words.split(' ') {
        if !line.is_empty() && line.chars().count() + word.chars().count() > LINE {
            writeln!(out, "{:10}{}", std::mem::take(&mut margin), std::mem::take(&mut line))?;
        }
        line = format!("{line} {word}");
    }
    writeln!(out, "{margin:10}{line}")
}
