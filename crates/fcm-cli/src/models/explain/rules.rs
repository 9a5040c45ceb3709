//! Shows a fuzzy system's rules, and which of them fire on a row.

use std::io::{self, Write};

use fcm_efs::inference::RuleFormat;
use fcm_plot::numbers::counted;
use fcm_tasks::rules::{DIGITS_SHOWN, Firings, MOST_SHOWN, RuleListing, RuleModel};

use crate::args::Explain;
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::models::open_rows;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::print::{compact, show};

pub(super) fn explain(
    model: RuleModel,
    args: &Explain,
    output: Option<OutputFile<'_>>,
    plot: &PlotFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    let (listing, place) = (model.listing(), args.model.display().to_string());
    let failure = |error| console.failure(error);
    console.name_input("saved", &place);
    if let Some(output) = output {
        output.write(
            console.perform(|context| listing.export(format_of(output), context))?.as_bytes(),
        )?;
    }
    plot.try_draw(|| model.figure(&place).map_err(failure))?;
    let Some(data) = &args.data else {
        let (kind, targets) =
            (listing.model.as_deref().unwrap_or("a rule base"), model.targets().join(", "));
        let text = |out: &mut dyn Write| {
            writeln!(out, "{place}: {kind}, which predicts {}", printable(&targets))?;
            print(out, &listing)
        };
        return show(args.shown.format, &listing, || listing.table(), text);
    };
    let mut rows = open_rows(data, &args.table, console)?;
    let all = console.perform(|context| model.fire(&mut rows, &args.table.spelling(), context))?;
    let chosen = console.perform(|context| args.rows().among(all.rows.len(), context))?;
    let firings =
        Firings { rows: chosen.into_iter().map(|row| all.rows[row].clone()).collect(), ..all };
    let text = |out: &mut dyn Write| compact(out, &firings.blocks(&listing));
    show(args.shown.format, &firings, || firings.table(), text)
}

/// The one that a file's ending asks for.
pub(super) fn format_of(output: OutputFile<'_>) -> RuleFormat {
    RuleFormat::of_extension(&output.path().extension().unwrap_or_default().to_string_lossy())
}

pub(super) fn print(out: &mut dyn Write, listing: &RuleListing) -> io::Result<()> {
    write!(out, "\n{:.DIGITS_SHOWN$}", listing.abridged())?;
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
