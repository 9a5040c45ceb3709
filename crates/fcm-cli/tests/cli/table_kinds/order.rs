//! The past comes before the future, however the rows are sorted.

use super::oracle::{Twins, count};
use super::{Day, FORECAST, STREAM, Table};

#[test]
fn a_bank_statement_is_newest_first() {
    let clean = Table::daily(60);
    let real = clean.respelt(0, |row, _| Day::of_2024(row).day_first('.')).reversed();
    let real = real.headed("Buchungstag,Eingang,Ausgang").with_decimal_commas(1..3);
    let twins = Twins::new(&real.separated_by(b';'), &clean.csv());
    assert_ne!(count(&twins.agree("learn")["edges"]), 0);
    twins.agree(FORECAST);
    twins.agree_or_refuse(&format!("{STREAM} --past-only"));
}

#[test]
fn numbered_rounds_that_count_down() {
    let clean = Table::daily(60).respelt(0, |row, _| (row + 1).to_string()).headed("Jornada,x,y");
    let twins = Twins::new(&clean.reversed().csv(), &clean.csv());
    twins.agree_or_ask("learn", "--time Jornada");
    twins.agree_or_ask(FORECAST, "--time Jornada");
}

#[test]
fn dates_sorted_as_text() {
    let clean = Table::daily(60);
    let mut real = clean.respelt(0, |row, _| Day::of_2024(row).day_first('/'));
    real.rows.sort();
    let twins = Twins::new(&real.csv(), &clean.csv());
    twins.agree("learn");
    twins.agree_or_refuse(&format!("{STREAM} --lag x=1"));
}

#[test]
fn three_ponds_that_take_turns() {
    let ponds = ["Lampi A", "Lampi B", "Lampi C"];
    let clean = Table::daily(120).respelt(0, |row, _| ponds[row / 40].to_owned());
    let clean = clean.headed("Allas,Ravinne,Levä");
    let real = clean.picked((0..120).map(|row| row % 3 * 40 + row / 3));
    let twins = Twins::new(&real.csv(), &clean.csv()).with_clean_flags("--run Allas");
    assert_ne!(count(&twins.agree_or_ask("learn", "--run Allas")["edges"]), 0);
}

#[test]
fn months_that_fall_are_followed_or_refused_in_any_language() {
    let months = |row: &dyn Fn(usize, usize) -> String| {
        (0..30)
            .rev()
            .map(|at| format!("{},{}.{}\n", row(2020 + at / 12, at % 12), 100 + at, at % 7))
            .collect::<String>()
    };
    let folder = crate::Folder::with(&[
        (
            "de.csv",
            &format!("Jahr,Monat,Wert\n{}", months(&|year, month| format!("{year},{}", month + 1))),
        ),
        (
            "pl.csv",
            &format!(
                "kiedy,ile\n{}",
                months(&|year, month| format!(
                    "{} {year}",
                    &"stylutmarkwimajczelipsiewrzpazlisgru"[3 * month..][..3]
                ))
            ),
        ),
    ]);
    let printed = folder.ok("forecast de.csv --horizon 1 --model last-value --format csv").stdout;
    assert!(printed.contains("\n2022-07,129.1,"), "{printed}");
    folder.fails(1, "forecast pl.csv --horizon 1", &["row 2, column 1", "--time none"]);
}
