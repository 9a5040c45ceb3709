//! Forms of dates. The rows are newest first, so only dates that are read give the clean result.

use super::oracle::Twins;
use super::{Day, FORECAST, Table, month};

#[track_caller]
fn assert_read(clean: &Table, spell: impl Fn(usize) -> String) {
    let real = clean.respelt(0, |row, _| spell(row)).headed("Kdy,x,y").reversed();
    let twins = Twins::new(&real.csv(), &clean.csv());
    twins.agree(FORECAST);
    twins.agree("learn");
}

#[test]
fn days_of_iso_weeks() {
    assert_read(&Table::daily(70), |row| format!("2024-W{:02}-{}", row / 7 + 1, row % 7 + 1));
}

#[test]
fn days_of_the_year() {
    assert_read(&Table::daily(70), |row| format!("2024-{:03}", row + 1));
}

#[test]
fn times_with_the_name_of_their_zone() {
    let spell = |row: usize| format!("{}T12:00:00+09:00[Asia/Tokyo]", Day::of_2024(row).iso());
    assert_read(&Table::daily(70), spell);
}

#[test]
fn eight_digits() {
    assert_read(&Table::daily(70), |row| Day::of_2024(row).iso().replace('-', ""));
}

#[test]
fn months_as_statistical_offices_write_them() {
    let clean = Table::daily(48).respelt(0, |row, _| month(row, "-"));
    assert_read(&clean, |row| month(row, "M"));
}

#[test]
fn year_month_and_day_with_their_japanese_signs() {
    assert_read(&Table::daily(70), |row| {
        let date = Day::of_2024(row);
        format!("2024年{}月{}日", date.month, date.day)
    });
}

#[test]
fn day_month_and_year_with_points_and_spaces() {
    assert_read(&Table::daily(70), |row| {
        let date = Day::of_2024(row);
        format!("{}. {}. 2024", date.day, date.month)
    });
}

#[test]
fn a_flag_gives_the_order_of_day_and_month() {
    let clean = Table::daily(48).respelt(0, |row, _| format!("{}-01", month(row, "-")));
    let real = clean.respelt(0, |row, _| format!("{:02}/01/{}", row % 12 + 1, 2020 + row / 12));
    let twins = Twins::new(&real.reversed().csv(), &clean.csv());
    twins.agree_or_ask(FORECAST, "--date-order month-first");
    twins.agree_or_ask("learn", "--date-order month-first");
}

#[test]
fn days_without_a_year_are_not_taken_for_years() {
    let series = |dates: Vec<String>| {
        let rows =
            dates.iter().enumerate().map(|(row, date)| format!("{date},{}.5\n", row * row % 7));
        format!("when,v\n{}", rows.collect::<String>())
    };
    let quarter = |at: usize| format!("{}-{}", ["Mar", "Jun", "Sep", "Dec"][at % 4], 15 + at / 4);
    let folder = crate::Folder::with(&[
        ("days.csv", &series((10..31).map(|day| format!("{day}-Jan")).collect())),
        ("quarters.csv", &series((0..32).map(quarter).collect())),
    ]);
    let forecast =
        |rest: &str| format!("forecast --horizon 1 --model last-value --format csv {rest}");
    folder.fails(
        1,
        &forecast("days.csv"),
        &["row 2, column 1", "\"10-Jan\"", "--date-order year-first"],
    );
    folder.ok(&forecast("days.csv --ignore when"));
    assert!(folder.ok(&forecast("days.csv --date-order year-first")).stdout.contains("\n2031-01,"));
    assert!(folder.ok(&forecast("quarters.csv")).stdout.contains("\n2023-03,"));
}
