//! `fcm solve`.

use std::io::{self, BufWriter, Write};

use fcm_core::{Map, Outcome, Scenario, Settings, Simulator};
use fcm_io::spreadsheet_text;
use fcm_learn::solve::{Lever, Question, Solution};
use fcm_plot::{Bar, BarChart, Caption, Panel};
use serde_json::{Value, json};

use crate::args::{OutputFormat, Solve, resolve, resolve_ranges, source_name};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::plot::{PlotFile, largest, title};
use crate::settings::{settings_as_json, settings_in_words};
use crate::text::{self, Column, decimals, fixed, map_in_words};

const MOST_BARS: usize = 40;

/// Everything that is shown.
struct Findings {
    source: String,
    map: Map,
    settings: Settings,
    question: Question,
    solution: Solution,
}

pub fn run(args: &Solve, console: &Console) -> Result<(), Failure> {
    args.reasoning.check()?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &[&args.map], console)?;
    let loaded = args.reading.load(&args.map, console)?;
    let source = source_name(&args.map, &loaded);
    let (mut map, mut spec) = (loaded.file.map, args.reasoning.apply(&loaded.file.settings));
    args.reasoning.impose(&mut map, &mut spec, console)?;

    let lever = |(concept, bounds)| Lever { concept, is_clamp: args.is_by_clamp(), bounds };
    let (starts, clamps) =
        (resolve(&map, "--set", &args.set)?, resolve(&map, "--clamp", &args.clamp)?);
    let question = Question {
        goals: resolve_ranges(&map, "--goal", &args.goal)?,
        levers: resolve_ranges(&map, "--lever", &args.lever)?.into_iter().map(lever).collect(),
        given: Scenario { name: String::new(), starts, clamps },
        step: args.step,
    };
    let settings = spec.resolve().map_err(|error| Failure::at(&source, error))?;
    let simulator = Simulator::new(&map, &settings).map_err(|error| Failure::at(&source, error))?;
    let solution = question.solve(&simulator)?;

    let findings = Findings { source, map, settings, question, solution };
    if let Some(plot) = plot {
        plot.save(findings.chart().to_svg())?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.shown.format {
        OutputFormat::Table => findings.print(&mut out)?,
        OutputFormat::Json => writeln!(out, "{}", findings.json())?,
        OutputFormat::Csv => {
            console.note(format!(
                "settings: {}",
                settings_in_words(&findings.map, &findings.settings)
            ));
            console.note(findings.verdict());
            findings.csv(&mut out).map_err(csv_to_io)?;
        }
    }
    Ok(out.flush()?)
}

impl Findings {
    fn verdict(&self) -> String {
        let Solution { is_reached, is_inert, run, .. } = &self.solution;
        match (self.question.step, run.outcome) {
            (Some(step), _) if *is_reached => format!("Reached at step {step}."),
            _ if *is_reached => "Reached, at a fixed point.".into(),
            (None, Outcome::Cycle { period }) => format!(
                "Out of reach: no levels were found at which the map settles. \
                 The nearest run is a cycle of period {period}, shown by its mean."
            ),
            (None, Outcome::Undecided) => "Out of reach: no levels were found at which the map settles. \
                 The values shown are only the last state."
                .into(),
            _ if *is_inert && self.question.levers.iter().all(|own| !own.is_clamp) => {
                "Out of reach: these start values have no effect on the goals. Try --by clamp, or --step N.".into()
            }
            _ if *is_inert => "Out of reach: these levers have no effect on the goals.".into(),
            _ => "Out of reach. This is the nearest that a search from many starts came.".into(),
        }
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { source, map, settings, question, solution } = self;
        writeln!(
            out,
            "{}\nSettings: {}",
            map_in_words(source, map),
            settings_in_words(map, settings)
        )?;
        writeln!(out, "{}\n", self.verdict())?;
        let (decimals, name) =
            (decimals(map), |at: usize| printable(&map.labels()[at]).into_owned());
        let shown = |at: usize, value: f64| fixed(value, decimals[at], "");

        let levers = || {
            question
                .levers
                .iter()
                .map(|own| own.concept)
                .zip(solution.levels.iter().zip(&solution.ranges))
        };
        let limit =
            |level: &f64, range: &[f64; 2]| if range.contains(level) { "at its limit" } else { "" };
        let is_clamp = question.levers.iter().all(|own| own.is_clamp);
        let columns = [
            Column::text("Lever", levers().map(|(at, _)| name(at))),
            Column::numbers(
                if is_clamp { "Hold at" } else { "Start at" },
                levers().map(|(at, own)| shown(at, *own.0)),
            ),
            Column::numbers("Least", levers().map(|(at, own)| shown(at, own.1[0]))),
            Column::numbers("Most", levers().map(|(at, own)| shown(at, own.1[1]))),
            Column::text("", levers().map(|(_, (level, range))| limit(level, range).into())),
        ];
        text::print(out, &columns)?;
        writeln!(out)?;

        let goals = || question.goals.iter().map(|own| own.0);
        let columns = [
            Column::text("Goal", goals().map(name)),
            Column::numbers("Wanted", question.goals.iter().map(|own| own.1.to_string())),
            Column::numbers("Before", goals().map(|at| shown(at, solution.before.state[at]))),
            Column::numbers("After", goals().map(|at| shown(at, solution.run.state[at]))),
            Column::numbers(
                "Miss",
                goals().zip(&solution.misses).map(|(at, &own)| fixed(own, decimals[at], "+")),
            ),
        ];
        text::print(out, &columns)
    }

    fn json(&self) -> Value {
        let Self { map, settings, question, solution, .. } = self;
        let levers = question.levers.iter().zip(solution.levels.iter().zip(&solution.ranges));
        let levers = levers.map(|(lever, (level, [low, high]))| {
            let by = if lever.is_clamp { "clamp" } else { "start" };
            json!({"concept": map.labels()[lever.concept], "by": by, "level": level, "low": low, "high": high})
        });
        let goals = question.goals.iter().zip(&solution.misses).map(|(&(at, wanted), miss)| {
            let (name, value) = (&map.labels()[at], solution.run.state[at]);
            json!({"concept": name, "low": wanted.low(), "high": wanted.high(), "value": value, "miss": miss})
        });
        json!({
            "concepts": map.labels(),
            "settings": settings_as_json(map, settings),
            "reached": solution.is_reached,
            "levers": levers.collect::<Vec<_>>(),
            "goals": goals.collect::<Vec<_>>(),
            "outcome": question.step.is_none().then(|| solution.run.outcome.name()),
            "state": solution.run.state,
            "change": solution.run.change_from(&solution.before),
        })
    }

    /// A file for `fcm simulate --scenarios`, or `--starts`.
    fn csv(&self, out: &mut impl Write) -> csv::Result<()> {
        let Solution { scenario, is_reached, .. } = &self.solution;
        let is_clamp = self.question.levers.iter().all(|own| own.is_clamp);
        let values = if is_clamp { &scenario.clamps } else { &scenario.starts };
        let names: Vec<_> =
            values.iter().map(|own| spreadsheet_text(&self.map.labels()[own.0])).collect();
        let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        out.serialize(("name", names))?;
        let levels: Vec<_> = values.iter().map(|own| own.1).collect();
        out.serialize((if *is_reached { "reached" } else { "nearest" }, levels))?;
        Ok(out.flush()?)
    }

    fn chart(&self) -> BarChart {
        let Self { source, map, settings, question, solution } = self;
        let mut notes = vec![self.verdict(), format!("With {}.", settings_in_words(map, settings))];
        if map.concepts().iter().any(|own| !own.scaling.is_identity()) {
            notes.push(
                "Changes are in activation units, since the concepts' own units differ.".into(),
            );
        }
        let mut caption = Caption { title: title("What the levers change", source), notes };
        let changes = solution.run.change_from(&solution.before);
        let changes: Vec<_> =
            changes.iter().zip(map.concepts()).map(|(own, by)| own / by.scaling.factor).collect();
        let shown = largest(
            &changes.iter().map(|own| own.abs()).collect::<Vec<_>>(),
            MOST_BARS,
            &mut caption,
        );
        let label = |&at: &usize| match (
            question.levers.iter().any(|own| own.concept == at),
            &map.labels()[at],
        ) {
            (true, name) => format!("{name} (lever)"),
            (_, name) if question.goals.iter().any(|own| own.0 == at) => format!("{name} (goal)"),
            (_, name) => name.clone(),
        };
        let bars = shown.iter().map(|&at| Bar::Value(changes[at])).collect();
        BarChart {
            caption,
            labels: shown.iter().map(label).collect(),
            panels: vec![Panel::new(
                if solution.is_reached { "Reached" } else { "Out of reach" },
                "change from the run without levers",
                bars,
            )],
        }
    }
}
