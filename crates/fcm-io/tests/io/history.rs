use fcm_data::DateOrder;
use fcm_data::schema::Spelling;
use fcm_data::series::History;
use fcm_io::{HistoryOptions, Input, Result, read_history};

fn read(rows: &str, options: &HistoryOptions) -> Result<History> {
    read_history(
        Input::from_bytes("a.csv", format!("Date,A\n{}\n", rows.replace(' ', "\n"))),
        options,
    )
    .map(|loaded| loaded.history)
}

#[test]
fn what_is_unambiguous_is_mended_with_a_note() {
    for (rows, note) in [
        ("2024-04,7 2024-03,3 2024-02,3 2024-01,5", "put in order"),
        ("2024-01,5 2024-02,3 2024-02,3 2024-03,3 2024-04,7", "repeated"),
        ("2024-01,5 2024-02,3 2024-04,7", "missing rows"),
        ("04.2024,7 03.2024,3 02.2024,3 01.2024,5", "put in order"),
        (
            "2024-01-01T00:00+01:00,5 2024-02-01T00:00+01:00,3 2024-04-01T00:00+02:00,7",
            "missing rows",
        ),
        ("2024-01,5 2024-02,3 2024-03,NA 2024-04,7", "missing values"),
        ("2023-12, 2024-01,5 2024-02,3 2024-03,3 2024-04,7 2024-05,", "start or end"),
        ("2024-01,5 2024-02,3 2024-03,3 2024-04,7 Source:us", "footer"),
    ] {
        let found = read(rows, &HistoryOptions::default()).expect(rows);
        assert_eq!(found.values.values(), [5.0, 3.0, 3.0, 7.0], "{rows}");
        assert_eq!(found.learned.timeline.label(1).unwrap(), "2024-05");
        assert!(
            found.notes.iter().any(|given| given.to_string().contains(note)),
            "{:?}",
            found.notes
        );
    }
}

#[test]
fn the_rest_is_refused_by_its_cause() {
    for (rows, cause) in [
        ("2024-01,5 2024-02,3 2024-02,4", "also in row 3, with other values"),
        ("2024-01,5 2024-02,3 2024-03,4 2034-04,7", "too many rows are missing"),
        ("2024-01-01,5 2024-01-15,3 2024-02-01,4 2024-02-15,1", "unlike the others"),
        ("2001/02,5 2002/03,3 2003/04,4", "fiscal year"),
        ("2024-01,5 ,3 2024-03,4", "no time"),
        ("01/01/2024,5 01/02/2024,3 01/03/2024,4", "day-first or month-first"),
        ("2024-01-01,5 2024-01-08,3 2024-01-15,4 2024-01-18,1 2024-01-25,1", "unlike the others"),
    ] {
        let message = read(rows, &HistoryOptions::default()).expect_err(rows).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_continuation_keeps_the_step_and_the_order_of_dates() {
    let spelling = Spelling { date_order: Some(DateOrder::MonthFirst), ..Spelling::default() };
    let options = HistoryOptions { spelling, ..HistoryOptions::default() };
    let first = read("01/01/2024,5 01/02/2024,3 01/03/2024,4", &options).unwrap();
    let options = HistoryOptions { after: Some(first.learned), ..HistoryOptions::default() };
    let next = read("01/03/2024,4 01/04/2024,9", &options).unwrap();
    assert_eq!(
        (next.values.values(), next.learned.timeline.label(1).unwrap().as_str()),
        (&[9.0][..], "2024-01-05")
    );
    assert!(read("01/06/2024,9", &options).unwrap_err().to_string().contains("needs 2024-01-04"));
}
