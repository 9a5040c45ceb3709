//! `fcm solve`.

use std::io::{self, Write};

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
        writeln!(out, "{}", print::map_in_words(&source, &file.map))?;
        writeln!(out, "Settings: {}\n{verdict}\n", result.settings)?;
        levers_and_goals(out, &result, &decimals(&file.map))
    };
    print::show(args.shown.format, &result, || result.table(), text)
}

fn levers_and_goals(out: &mut dyn Write, result: &SolveResult, decimals: &[u32]) -> io::Result<()> {
    let styles = [Style::Label, Style::Figures, Style::Figures, Style::Figures];
    let lever = |&LeverLevel { ref concept, index, level, low, high, .. }: &LeverLevel| {
        let limit = if level == low || level == high { "at its limit" } else { "" };
        let [level, low, high] = [level, low, high].map(|end| fixed(end, decimals[index], ""));
        cells![concept, level, low, high, limit]
    };
    let is_held = result.levers.iter().all(|lever| lever.by == LeverKind::Clamp);
    let headings = ["Lever", if is_held { "Hold at" } else { "Start at" }, "Least", "Most", ""];
    let levers = ResultTable::from_rows(headings, result.levers.iter().map(lever));
    print::table(out, &levers.styled(styles))?;
    writeln!(out)?;

    let goal = |goal: &GoalValue| {
        let wanted = Bounds::new(goal.low, goal.high).map(|wanted| wanted.to_string());
        let places = decimals[goal.index];
        let [before, after] = [goal.before, goal.value].map(|value| fixed(value, places, ""));
        cells![&goal.concept, wanted, before, after, fixed(goal.miss, places, "+")]
    };
    let headings = ["Goal", "Wanted", "Before", "After", "Miss"];
    let goals = ResultTable::from_rows(headings, result.goals.iter().map(goal));
    print::table(out, &goals.styled(styles.into_iter().chain([Style::Figures])))
}
