use std::fmt::Write;

use fcm_data::DateOrder;
use fcm_data::schema::Spelling;
use fcm_data::series::{Histories, Learned};
use fcm_io::{HistoryOptions, Input, read_history};

fn table(text: &str, options: &HistoryOptions) -> Result<Histories, String> {
    let loaded = read_history(Input::from_bytes("a.csv", text), options);
    loaded.map(|loaded| loaded.histories).map_err(|error| error.to_string())
}

/// The values with -1 for a missing one, the next time, the notes, and what a model would remember.
fn read(
    rows: &str,
    options: &HistoryOptions,
) -> Result<(Vec<f64>, String, String, Learned), String> {
    let table = table(&format!("Date,A\n{}\n", rows.replace(' ', "\n")), options)?;
    let mut series = table.series(0).map_err(|error| error.to_string())?;
    let notes = table.notes.iter().chain(&series.notes).map(ToString::to_string).collect();
    let part = series.parts.remove(0);
    let (values, next) = (
        part.values.values().iter().map(|value| value.max(-1.0)).collect(),
        part.learned.timeline.label(1).unwrap(),
    );
    Ok((values, next, notes, Learned { parts: vec![part.learned], ..table.learned }))
}

#[test]
fn what_is_unambiguous_is_mended_with_a_note() {
    for (rows, third, note) in [
        ("2024-04,7 2024-03,3 2024-02,3 2024-01,5", 3.0, "put in order"),
        ("2024-01,5 2024-02,3 2024-02,3 2024-03,3 2024-04,7", 3.0, "repeated"),
        ("2024-01,5 2024-02,3 2024-04,7", -1.0, "first at 2024-03"),
        ("04.2024,7 03.2024,3 02.2024,3 01.2024,5", 3.0, "put in order"),
        (
            "2024-01-01T00:00+01:00,5 2024-02-01T00:00+01:00,3 2024-04-01T00:00+02:00,7",
            -1.0,
            "missing values",
        ),
        ("2024-01,5 2024-02,3 2024-03,NA 2024-04,7", -1.0, "missing values"),
        ("2023-12, 2024-01,5 2024-02,3 2024-03,3 2024-04,7 2024-05,", 3.0, "start or end"),
        ("2024-01,5 2024-02,3 2024-03,3 2024-04,7 Source:us", 3.0, "footer"),
    ] {
        let (values, next, notes, _) = read(rows, &HistoryOptions::default()).expect(rows);
        assert_eq!((values, next.as_str()), (vec![5.0, 3.0, third, 7.0], "2024-05"), "{rows}");
        assert!(notes.contains(note), "{notes}");
    }
}

#[test]
fn fiscal_years_and_offsets_go_on_as_they_were_written() {
    for (times, expected) in [
        ("2010/11 2011/12 2012/13 2013/14", "2014/15"),
        ("2004-05 2003-04 2002-03 2001-02", "2005-06"),
        ("FY23Q2 FY23Q3 FY23Q4 FY24Q1", "FY24Q2"),
        (
            "2024-06-01T01:00Z 2024-06-01T02:00Z 2024-06-01T03:00Z 2024-06-01T04:00Z",
            "2024-06-01T05:00:00Z",
        ),
        (
            "2024-10-27T01:00+02:00 2024-10-27T02:00+02:00 2024-10-27T02:00+01:00 2024-10-27T03:00+01:00",
            "2024-10-27T04:00:00+01:00",
        ),
        (
            "2024-03-08T09:30-05:00 2024-03-09T09:30-05:00 2024-03-10T09:30-04:00 2024-03-11T09:30-04:00",
            "2024-03-12T09:30:00-04:00",
        ),
    ] {
        let rows: Vec<_> = times
            .split(' ')
            .zip([5, 3, 4, 7])
            .map(|(time, value)| format!("{time},{value}"))
            .collect();
        let (values, next, ..) = read(&rows.join(" "), &HistoryOptions::default()).expect(times);
        assert!(
            values.len() == 4 && !values.contains(&-1.0) && next == expected,
            "{values:?} {next}"
        );
    }
}

#[test]
fn the_rest_is_refused_by_its_cause() {
    for (rows, cause) in [
        ("2024-01,5 2024-02,3 2024-02,4", "also in row 3, with other values"),
        ("2024-01,5 2024-02,3 2024-03,4 2034-04,7", "too many rows are missing"),
        ("2024-01-01,5 2024-01-15,3 2024-02-01,4 2024-02-15,1", "unlike the others"),
        ("2024-01,5 ,3 2024-03,4", "no time"),
        ("01/01/2024,5 01/02/2024,3 01/03/2024,4", "day-first or month-first"),
        ("2024-01-01,5 2024-01-08,3 2024-01-15,4 2024-01-18,1 2024-01-25,1", "unlike the others"),
    ] {
        let message = read(rows, &HistoryOptions::default()).expect_err(rows);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_continuation_keeps_the_step_and_the_order_of_dates() {
    let spelling = Spelling { date_order: Some(DateOrder::MonthFirst), ..Spelling::default() };
    let options = HistoryOptions { spelling, ..HistoryOptions::default() };
    let (.., learned) = read("01/01/2024,5 01/02/2024,3 01/03/2024,4", &options).unwrap();
    let options = HistoryOptions { after: Some(learned), ..HistoryOptions::default() };
    let (values, next, ..) = read("01/03/2024,4 01/04/2024,9", &options).unwrap();
    assert_eq!((values, next.as_str()), (vec![9.0], "2024-01-05"));
    // A holiday is missing, and a longer pause is an export that was left out.
    assert_eq!(read("01/06/2024,9", &options).unwrap().0, [-1.0, -1.0, 9.0]);
    assert!(read("01/16/2024,9", &options).unwrap_err().contains("needs 2024-01-04"));
}

#[test]
fn a_file_of_several_pieces_keeps_each_series_and_its_lines() {
    let mut text = String::from("unique_id;ds;y\n");
    for (day, series) in (1..=21).flat_map(|day| (0..10_000).map(move |series| (day, series))) {
        let value =
            if (day, series) == (21, 7) { "broken".into() } else { format!("{series},{day:02}") };
        writeln!(text, "s{series};{day:02}/01/2024;{value}").unwrap();
    }
    let table = table(&text, &HistoryOptions::default()).unwrap();
    assert_eq!((table.count(), table.key(9999)), (10_000, &["s9999".to_owned()][..]));
    let last = &table.series(9999).unwrap().parts[0];
    assert_eq!((last.values.len(), last.values.row(20)[0]), (21, 9999.21));
    assert_eq!(last.learned.timeline.label(1).unwrap(), "2024-01-22");
    assert!(
        table.series(7).unwrap_err().to_string().starts_with("row 200009, column 3: \"broken\"")
    );
}
