//! Shows a fuzzy system's rules, and which of them fire on a row.

use std::io::{self, Write};

use fcm_plot::Cell;
use fcm_plot::numbers::{counted, fixed, significant};
use fcm_tasks::rules::{Firings, MOST_SHOWN, RuleListing, RuleModel};

use crate::args::Explain;
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::models::by_rules::open_rows;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::print::show;

const DIGITS: usize = 4;
/// The most rules that are shown for one row.
const MOST_FIRED: usize = 3;

pub(super) fn explain(
    model: RuleModel,
    args: &Explain,
    output: Option<OutputFile<'_>>,
    plot: Option<PlotFile<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let (listing, place) = (model.listing(), args.model.display().to_string());
    let failure = |error| console.failure(error);
    console.name_input("saved", &place);
    if let Some(output) = output {
        output.write(listing.export().map_err(failure)?.as_bytes())?;
    }
    if let Some(plot) = plot {
        plot.save(listing.chart(&place).map_err(failure)?.to_svg())?;
    }
    let Some(data) = &args.data else {
        let (kind, targets) =
            (listing.model.as_deref().unwrap_or("a rule base"), model.targets().join(", "));
        let text = |out: &mut dyn Write| {
            writeln!(out, "{place}: {kind}, which predicts {}\n", printable(&targets))?;
            print(out, &listing)
        };
        return show(args.shown.format, &listing, || listing.table(), text);
    };
    let mut rows = open_rows(data, &args.table, console)?;
    let all = console.perform(|context| model.fire(&mut rows, &args.table.spelling(), context))?;
    let chosen = console.perform(|context| args.rows().among(all.rows.len(), context))?;
    let firings =
        Firings { rows: chosen.into_iter().map(|row| all.rows[row].clone()).collect(), ..all };
    show(
        args.shown.format,
        &firings,
        || firings.table(),
        |out| print_firings(out, &listing, &firings),
    )
}

pub(super) fn print(out: &mut dyn Write, listing: &RuleListing) -> io::Result<()> {
    write!(out, "{:.DIGITS$}", listing.abridged())?;
    if let hidden @ 1.. = listing.rules.len().saturating_sub(MOST_SHOWN) {
        writeln!(out, "# and {}, which --format json lists", counted(hidden, "lesser rule"))?;
    }
    if !listing.is_exact {
        writeln!(
            out,
            "# The widths only outline each rule; the model weighs the rules by its own measure."
        )?;
    }
    Ok(())
}

fn print_firings(out: &mut dyn Write, listing: &RuleListing, firings: &Firings) -> io::Result<()> {
    let word = |cell: &Cell| match cell {
        Cell::Number(number) => significant(*number),
        Cell::Text(class) => printable(class).into_owned(),
        _ => "none".into(),
    };
    for firing in &firings.rows {
        let prediction: Vec<_> = firing.prediction.iter().map(word).collect();
        writeln!(out, "Row {}: {}", firing.row, prediction.join(", "))?;
        for rule in firing.fired().into_iter().take(MOST_FIRED) {
            let sentence = listing.rule_base.sentence(&listing.rule_base.rules[rule], Some(DIGITS));
            writeln!(out, "  {}  {sentence}", fixed(firing.weights[rule], 3, ""))?;
        }
    }
    Ok(())
}
