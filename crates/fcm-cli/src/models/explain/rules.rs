//! Shows a fuzzy system's rules, and which of them fire on a row.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use fcm_efs::inference::RuleBase;
use fcm_efs::{Model, Online};
use fcm_plot::{Bar, BarChart, Caption, Panel};
use serde_json::{Value, json};

use crate::args::{Explain, OutputFormat};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::models::by_rules::{Answer, System};
use crate::output::OutputFile;
use crate::plot::{PlotFile, title};
use crate::text::{counted, fixed, print_csv, significant};

const DIGITS: usize = 4;
/// The most rules that a table or a chart shows, and the most for one row.
const MOST_SHOWN: usize = 50;
const MOST_FIRED: usize = 3;

pub(super) fn explain(
    system: System,
    args: &Explain,
    output: Option<OutputFile<'_>>,
    plot: Option<PlotFile<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let (rules, mut out) = (system.rules(), BufWriter::new(io::stdout().lock()));
    let model = if let System::Stream(own) = &system { Some(own.model()) } else { None };
    output.into_iter().try_for_each(|output| export(&rules, model, output))?;
    if let Some(plot) = plot {
        let refusal = || {
            Failure::at(
                args.model.display(),
                "only rules that were learned have shares of rows to plot",
            )
        };
        plot.save(chart(&rules, &args.model).ok_or_else(refusal)?.to_svg())?;
    }
    if let Some(data) = &args.data {
        let mut answers = Vec::new();
        system.run(
            System::open(data, &args.table, console)?,
            &args.table,
            console,
            |_, answer| answers.push(answer),
        )?;
        let rows = super::rows::chosen(args, answers.len(), &data.display().to_string(), console)?;
        print_rows(
            &mut out,
            &rules,
            rows.into_iter().map(|row| (row + 1, &answers[row])),
            args.shown.format,
        )?;
        return Ok(out.flush()?);
    }
    match args.shown.format {
        OutputFormat::Table => {
            let (kind, targets) = (
                model.map_or("a rule base", |own| own.learner().name()),
                system.targets().join(", "),
            );
            writeln!(
                out,
                "{}: {kind}, which predicts {}\n",
                args.model.display(),
                printable(&targets)
            )?;
            print(&mut out, &rules, model)?;
        }
        OutputFormat::Json => writeln!(
            out,
            "{}",
            json!({"model": model.map(|own| own.learner().name()), "rules": sentences(&rules), "rule_base": rules})
        )?,
        OutputFormat::Csv => {
            let each = sentences(&rules).into_iter().zip(&rules.rules).enumerate();
            let rows = each.map(|(at, (text, rule))| json!([at + 1, rule.support, text]));
            print_csv(&mut out, &["rule", "rows", "text"], rows)?;
        }
    }
    Ok(out.flush()?)
}

pub(super) fn export(
    rules: &RuleBase,
    model: Option<&Model>,
    output: OutputFile<'_>,
) -> Result<(), Failure> {
    if let Some(own) = model.filter(|own| !own.has_exact_rules()) {
        let why = "weighs its rules in a way that a rule file cannot say; give the model itself to `fcm predict`";
        return Err(Failure::Input(format!("{} {why}", own.learner().name())));
    }
    output.write(rules.to_string().as_bytes())
}

pub(super) fn sentences(rules: &RuleBase) -> Vec<String> {
    rules.rules.iter().map(|own| rules.sentence(own, None)).collect()
}

pub(super) fn print(
    out: &mut impl Write,
    rules: &RuleBase,
    model: Option<&Model>,
) -> io::Result<()> {
    let mut shown = rules.clone();
    if shown.rules.len() > MOST_SHOWN {
        shown.rules.sort_by_key(|own| std::cmp::Reverse(own.support));
        shown.rules.truncate(MOST_SHOWN);
    }
    write!(out, "{shown:.DIGITS$}")?;
    if rules.rules.len() > MOST_SHOWN {
        writeln!(
            out,
            "# and {}, which --format json lists",
            counted(rules.rules.len() - MOST_SHOWN, "lesser rule")
        )?;
    }
    match model.is_some_and(|own| !own.has_exact_rules()) {
        true => writeln!(
            out,
            "# The widths only outline each rule; the model weighs the rules by its own measure."
        ),
        false => Ok(()),
    }
}

fn print_rows<'a>(
    out: &mut impl Write,
    rules: &RuleBase,
    answers: impl Iterator<Item = (usize, &'a Answer)>,
    format: OutputFormat,
) -> io::Result<()> {
    let fired = |answer: &Answer| {
        let mut all: Vec<_> =
            answer.weights.iter().copied().enumerate().filter(|own| own.1 > 0.0).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all
    };
    match format {
        OutputFormat::Json => {
            let rows: Vec<_> = answers.map(|(row, own)| json!({"row": row, "prediction": own.cells, "weights": own.weights})).collect();
            writeln!(out, "{}", json!({"rules": sentences(rules), "rows": rows}))
        }
        OutputFormat::Csv => {
            let rows = answers.flat_map(|(row, own)| {
                fired(own).into_iter().map(move |(rule, weight)| json!([row, rule + 1, weight]))
            });
            print_csv(out, &["row", "rule", "weight"], rows)
        }
        OutputFormat::Table => answers.into_iter().try_for_each(|(row, own)| {
            let word = |cell: &Value| {
                cell.as_f64().map_or_else(
                    || printable(cell.as_str().unwrap_or("none")).into_owned(),
                    significant,
                )
            };
            writeln!(
                out,
                "Row {row}: {}",
                own.cells.iter().map(word).collect::<Vec<_>>().join(", ")
            )?;
            fired(own).into_iter().take(MOST_FIRED).try_for_each(|(rule, weight)| {
                writeln!(
                    out,
                    "  {}  {}",
                    fixed(weight, 3, ""),
                    rules.sentence(&rules.rules[rule], Some(DIGITS))
                )
            })
        }),
    }
}

fn chart(rules: &RuleBase, path: &Path) -> Option<BarChart> {
    let bars: Vec<_> = rules
        .rules
        .iter()
        .take(MOST_SHOWN)
        .map(|own| Some(Bar::Value(own.support? as f64)))
        .collect::<Option<_>>()?;
    let notes = vec![
        "The rows that each rule has won. The rules are numbered as --format csv lists them."
            .into(),
    ];
    Some(BarChart {
        caption: Caption { title: title("Rules", &path.display().to_string()), notes },
        labels: (1..=bars.len()).map(|at| format!("Rule {at}")).collect(),
        panels: vec![Panel::new("Support", "rows", bars)],
    })
}
