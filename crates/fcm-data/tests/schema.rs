//! A table's roles and values do not depend on how it is laid out or spelt.

use fcm_data::pipeline::TaskKind;
use fcm_data::schema::{Hints, Role, Schema};
use fcm_data::{CellKind, Cells, Frame, Note, Random, Values};
use jiff::ToSpan;
use jiff::civil::{Date, date};
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Cell {
    /// With so many decimals.
    Number(f64, usize),
    Day(Date),
    Text(String),
}

/// The decimal mark and the thousands separator.
const NUMBERS: [(&str, &str); 6] =
    [(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u{a0}"), (".", "'")];
const DATES: [&str; 8] =
    ["%F", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%-d %b %Y", "%B %-d, %Y", "%Y%m%d", "%FT00:00:00Z"];

/// A column of each kind, with the role that it should get.
fn columns(rows: usize, seed: u64) -> Vec<(&'static str, Role, Vec<Cell>)> {
    let mut random = Random::new(seed);
    let first = date(2001, 1, 1) + (random.below(8000) as i64).days();
    let mut column = |cell: &dyn Fn(usize, &mut Random) -> Cell| {
        (0..rows).map(|row| cell(row, &mut random)).collect()
    };
    let whole = |number: usize| Cell::Number(number as f64, 0);
    vec![
        ("When", Role::Time, column(&|row, _| Cell::Day(first + (row as i64).days()))),
        ("Visit", Role::Counter, column(&|row, _| whole(990 + row))),
        ("Order ID", Role::Id, column(&|row, _| whole(50_000 + 7 * row))),
        ("Code", Role::Id, column(&|row, _| Cell::Text(format!("S{row}")))),
        (
            "Shore",
            Role::Category,
            column(&|_, random| Cell::Text(["farm", "forest", "town"][random.below(3)].into())),
        ),
        ("Price index", Role::Number, column(&|_, random| whole(100 + random.below(90_000)))),
        (
            "Balance",
            Role::Number,
            column(&|_, random| Cell::Number((3e5 * random.normal()).round() / 100.0, 2)),
        ),
        ("Notes", Role::Empty, column(&|_, _| Cell::Text(String::new()))),
        ("Grade", Role::Number, column(&|_, random| whole(10 + 10 * random.below(3)))),
    ]
}

fn spelt(cell: &Cell, (mark, separator): (&str, &str), dates: &str) -> String {
    match cell {
        Cell::Text(text) => text.clone(),
        Cell::Day(day) => day.strftime(dates).to_string(),
        Cell::Number(number, decimals) => {
            let digits = format!("{:.decimals$}", number.abs());
            let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
            let groups: Vec<_> =
                whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
            format!(
                "{}{}{}",
                if *number < 0.0 { "-" } else { "" },
                groups.join(separator),
                fraction.replace('.', mark)
            )
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn order_and_spelling_change_no_role_and_no_value(
        rows in 30..90_usize,
        seed: u64,
        order in Just((0..9).collect::<Vec<usize>>()).prop_shuffle(),
        numbers in prop::sample::select(&NUMBERS[..]),
        dates in prop::sample::select(&DATES[..]),
    ) {
        let columns = columns(rows, seed);
        let columns: Vec<_> = order.iter().map(|&at| &columns[at]).collect();
        let cells = |cells: &[Cell]| Values::Cells(cells.iter().map(|cell| spelt(cell, numbers, dates)).collect());
        let frame = Frame::new(columns.iter().map(|(name, _, column)| (*name, cells(column)))).unwrap();
        let table = Schema::infer(&frame, &Hints { targets: vec!["Grade".into()], ..Hints::default() }).unwrap();
        prop_assert_eq!((table.task, table.frame.rows()), (Some(TaskKind::Classification), rows));
        for (index, (name, role, written)) in columns.into_iter().enumerate() {
            prop_assert_eq!(table.schema.fields[index].role, *role, "{}", name);
            prop_assert!(table.check(index).is_ok(), "{}", name);
            for (row, cell) in written.iter().enumerate().filter(|_| role.is_informative()) {
                let plain = if let Cell::Number(number, _) = cell { number.to_string() } else { spelt(cell, NUMBERS[0], "%F") };
                prop_assert_eq!(table.frame.columns()[index].values.text(row), plain);
            }
        }
    }
}

#[test]
fn no_value_or_row_of_a_random_table_is_taken_for_a_code_or_a_total() {
    let mut random = Random::new(1);
    let draws: [fn(&mut Random) -> f64; 4] = [
        |random| random.below(4) as f64,
        |random| (50.0 + 30.0 * random.normal()).round(),
        |random| (10.0 * (2.0 * random.normal()).exp()).round(),
        |random| (100.0 * random.normal().exp()).round() / 100.0,
    ];
    for trial in 0..600 {
        let rows = 10 + random.below(200);
        let column = |at: usize| {
            let cells =
                (0..rows).map(|_| draws[(trial + at * trial / 4) % 4](&mut random).to_string());
            (format!("x{at}"), Values::Cells(cells.collect()))
        };
        let frame = Frame::new((0..1 + trial % 3).map(column).collect::<Vec<_>>()).unwrap();
        let table = Schema::infer(&frame, &Hints::default()).unwrap();
        assert_eq!(table.notes, [], "trial {trial}");
        for index in 0..frame.columns().len() {
            assert_eq!(table.check(index), Ok(&[] as &[Note]), "trial {trial}");
        }
    }
}

#[test]
fn declared_strings_may_be_amounts_or_dates_but_digits_stay_labels() {
    let strings = |texts: [&str; 2]| {
        let mut cells = Cells::new(Some(CellKind::Text));
        texts.into_iter().cycle().take(8).for_each(|text| cells.push(text));
        Values::Cells(cells)
    };
    let columns = [["541,69 €", "1.200,00 €"], ["13/01/2024", "14/01/2024"], ["007", "12"]];
    let frame = Frame::new(["a", "b", "c"].into_iter().zip(columns.map(strings))).unwrap();
    let read = Schema::infer(&frame, &Hints::default()).unwrap().frame;
    let firsts: Vec<_> = read.columns().iter().map(|column| column.values.text(0)).collect();
    assert_eq!(firsts, ["541.69", "2024-01-13", "007"]);
}
