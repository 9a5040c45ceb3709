//! `fcm solve`.

use std::io::{self, Write};

use fcm_core::Map;
use fcm_data::Bounds;
use fcm_plot::numbers::fixed;
use fcm_plot::{ResultTable, Style, cells};
use fcm_tasks::present::decimals;
use fcm_tasks::solve::{GoalValue, LeverKind, LeverLevel, SolveResult, SolveVerdict};

use crate::args::{OutputFormat, Solve};
use crate::console::Console;
use crate::failure::Failure;
use crate::plot::PlotFile;
use crate::print;

pub fn run(args: &Solve, console: &Console) -> Result<(), Failure> {
    let request = args.request()?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &[&args.map], console)?;
    let (file, source) = args.reading.open(&args.map, console)?;
    let map = &file.map;
    let result = console.perform(|context| request.run(&file, context))?;

    let verdict = match result.verdict {
        SolveVerdict::InertStarts => format!("{} Try --by clamp, or --step N.", result.verdict),
        verdict => verdict.to_string(),
    };
    if let Some(plot) = plot {
        let mut chart = result.chart(&source);
        chart.caption.notes[0].clone_from(&verdict);
        plot.save(chart.to_svg())?;
    }
    if matches!(args.shown.format, OutputFormat::Csv) {
        console.notes(&[&format!("settings: {}", result.settings), &verdict]);
    }
    let text = |out: &mut dyn Write| {
        writeln!(
            out,
            "{}\nSettings: {}\n{verdict}\n",
            print::map_in_words(&source, map),
            result.settings
        )?;
        levers_and_goals(out, &result, map, request.by)
    };
    print::show(args.shown.format, &result, || result.table(), text)
}

fn levers_and_goals(
    out: &mut dyn Write,
    result: &SolveResult,
    map: &Map,
    by: LeverKind,
) -> io::Result<()> {
    let decimals = decimals(map);
    let styles = [Style::Label, Style::Figures, Style::Figures, Style::Figures];
    let lever = |&LeverLevel { ref concept, index, level, low, high, .. }: &LeverLevel| {
        let limit = if level == low || level == high { "at its limit" } else { "" };
        let [level, low, high] = [level, low, high].map(|end| fixed(end, decimals[index], ""));
        cells![concept, level, low, high, limit]
    };
    let level = if by == LeverKind::Clamp { "Hold at" } else { "Start at" };
    let levers = ResultTable::from_rows(
        ["Lever", level, "Least", "Most", ""],
        result.levers.iter().map(lever),
    );
    print::table(out, &levers.styled(styles))?;
    writeln!(out)?;

    let goal = |goal: &GoalValue| {
        let shown = |value, plus| fixed(value, decimals[goal.index], plus);
        let wanted = Bounds::new(goal.low, goal.high).map(|wanted| wanted.to_string());
        cells![
            &goal.concept,
            wanted,
            shown(goal.before, ""),
            shown(goal.value, ""),
            shown(goal.miss, "+")
        ]
    };
    let headings = ["Goal", "Wanted", "Before", "After", "Miss"];
    let goals = ResultTable::from_rows(headings, result.goals.iter().map(goal));
    print::table(out, &goals.styled(styles.into_iter().chain([Style::Figures])))
}
