//! `fcm solve`.

use std::io::Write;

use fcm_tasks::solve::SolveVerdict;

use crate::args::Solve;
use crate::console::Console;
use crate::failure::Failure;
use crate::print;

pub fn run(args: &Solve, console: &Console) -> Result<(), Failure> {
    let common = &args.common;
    let request = args.request()?;
    let plot = common.shown.plot(&[&common.map], console)?;
    let (file, source) = common.reading.open(&common.map, console)?;
    let result = console.perform(|context| request.run(&file, context))?;

    let verdict = match result.verdict {
        SolveVerdict::InertStarts => format!("{} Try --by clamp, or --step N.", result.verdict),
        verdict => verdict.to_string(),
    };
    plot.draw(|| {
        let mut chart = result.chart(&source);
        chart.caption.notes[0].clone_from(&verdict);
        chart.to_svg()
    })?;
    if common.shown.is_csv() {
        console.notes(&[&format!("settings: {}", result.settings), &verdict]);
    }
    let text = |out: &mut dyn Write| {
        writeln!(out, "{}", print::map_in_words(&source, &file.map))?;
        writeln!(out, "Settings: {}\n{verdict}", result.settings)?;
        print::compact(out, &result.blocks(&file.map))
    };
    print::show(common.shown.format, &result, || result.table(), text)
}
