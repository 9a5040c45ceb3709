//! `fcm evaluate`.

use std::io::{self, Write};

use fcm_io::TableOptions;
use fcm_plot::{Cell, ResultColumn, ResultTable, Style};
use fcm_tasks::evaluate::{EvaluateRequest, ModelScore, Scoreboard};

use super::open_table;
use crate::args::{Evaluate, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::plot::PlotFile;
use crate::print;

const MOST_CLASSES_SHOWN: usize = 15;

pub fn run(args: &Evaluate, console: &Console) -> Result<(), Failure> {
    let (training, mut inputs) = (&args.training, args.training.inputs());
    inputs.extend(args.test.as_deref());
    check_one_pipe(&inputs)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let (folds, baselines) = (Some(args.folds), args.baseline.clone());
    let request = EvaluateRequest { training: training.request(console)?, folds, baselines };
    let (data, place) = open_table("data", &training.data, &training.table.options(), console)?;
    let open_test = |path| open_table("test", path, &TableOptions::default(), console);
    let (test, test_place) = args.test.as_deref().map(open_test).transpose()?.unzip();
    let found = console.perform(|context| match test {
        Some(test) => request.run_with_test(data, test, context),
        None => request.run(data, context),
    })?;

    let test_place = test_place.unwrap_or_default();
    if let Some(plot) = plot {
        plot.save(found.chart(&place, &test_place).to_svg())?;
    }
    print::show(
        args.shown.format,
        &found,
        || found.table(),
        |out| {
            writeln!(out, "{}", printable(&format!("{place}: {}", found.training)))?;
            writeln!(out, "Tested on {}\n", printable(&found.tested_on(&test_place)))?;
            print::table(out, &scores(&found))?;
            print_confusion(out, &found)
        },
    )
}

fn scores(found: &Scoreboard) -> ResultTable {
    let (scores, metrics) = (&found.scores, found.scores[0].metrics.each());
    // Errors are in the target's units, and the rest are shares.
    let style =
        |at| if found.classes.is_empty() && at < 2 { Style::Significant } else { Style::Fixed(3) };
    let mut columns = vec![ResultColumn::new("Model", scores.iter().map(|score| &score.model))];
    if found.training.targets.len() > 1 {
        columns.insert(0, ResultColumn::new("Target", scores.iter().map(|score| &score.target)));
    }
    for (at, metric) in metrics.iter().enumerate() {
        let values = scores.iter().map(|score| score.metrics.each()[at].value);
        columns.push(ResultColumn::new(metric.heading, values).styled(style(at)));
    }
    let range = |score: &ModelScore| {
        let ends = ResultColumn::new("", score.by_fold?).styled(style(0));
        Some(format!("{} to {}", ends.text(0), ends.text(1)))
    };
    let ranges =
        ResultColumn::new(format!("{} by fold", metrics[0].heading), scores.iter().map(range));
    columns.extend((found.folds > 0).then(|| ranges.styled(Style::Figures)));
    ResultTable::new(columns)
}

fn print_confusion(out: &mut dyn Write, found: &Scoreboard) -> io::Result<()> {
    if !(1..=MOST_CLASSES_SHOWN).contains(&found.classes.len()) {
        return Ok(());
    }
    writeln!(out, "\nWhat {} took each class for:", found.scores[0].model)?;
    let headings = ["Truly"].into_iter().chain(found.classes.iter().map(String::as_str));
    let rows = found.classes.iter().zip(&found.confusion).map(|(class, counts)| {
        [Cell::from(class)].into_iter().chain(counts.iter().map(|&count| count.into()))
    });
    print::table(out, &ResultTable::from_rows(headings, rows))
}
