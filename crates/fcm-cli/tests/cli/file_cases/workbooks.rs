use fcm_io::{Input, TableReader};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use super::{cells, joined, sample};
use crate::Folder;

const MATRIX: &str = ",A,B,C\nA,0,0.5,0\nB,0,0,0.25\nC,0,0,0";

/// A workbook with these cells, and these ranges merged. A formula is written with its result, as `=1/2>0.5`.
fn xlsx(text: &str, merged: &[(u32, u16, u32, u16)]) -> Vec<u8> {
    let mut sheet = Worksheet::new();
    for &(top, left, bottom, right) in merged {
        sheet.merge_range(top, left, bottom, right, "", &Format::new()).unwrap();
    }
    for (row, line) in (0..).zip(text.lines()) {
        for (column, cell) in (0..).zip(line.split(',')).filter(|(_, cell)| !cell.is_empty()) {
            match (cell.parse::<f64>(), cell.split_once('>')) {
                (Ok(number), _) => sheet.write(row, column, number),
                (_, Some((formula, result))) => {
                    sheet.write(row, column, Formula::new(formula).set_result(result))
                }
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    saved(sheet)
}

fn saved(sheet: Worksheet) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.push_worksheet(sheet);
    workbook.save_to_buffer().unwrap()
}

#[track_caller]
fn assert_refused(bytes: Vec<u8>, command: &str, parts: &[&str]) {
    let folder = Folder::with(&[]);
    folder.put("book", bytes);
    folder.fails(1, &format!("{command} book"), parts);
}

#[test]
fn a_formula_that_was_never_computed_is_not_read() {
    assert_refused(sample("formula-zero.xlsx"), "simulate", &["row 2, column 3", "formula"]);
    assert_refused(
        xlsx("from,to,weight\nA,=A2>0,1\nA,C,1", &[]),
        "simulate",
        &["row 2, column 2", "formula"],
    );
    assert_refused(
        xlsx("x,y\n=1>0,1\n=2>0,2\n=3>0,4", &[]),
        "evaluate --target y",
        &["row 2, column 1", "formula"],
    );
    for name in ["sheets.xls", "sheets.ods"] {
        assert_refused(sample(name), "simulate --sheet Formulas", &["formula"]);
    }
    assert_eq!(cells("w", xlsx("x,y\n=1/2>0.5,0", &[])), "x|y / 0.5|0");
}

#[test]
fn an_error_is_no_name_and_no_label() {
    assert_refused(
        xlsx("from,to,weight\nA,B,1\nA,=X>#REF!,1", &[]),
        "simulate",
        &["row 3, column 2", "#REF!"],
    );
    assert_refused(
        xlsx("x,y\n1,1\n=X>#DIV/0!,2\n=X>#DIV/0!,3", &[]),
        "evaluate --target y",
        &["#DIV/0!"],
    );
    assert_eq!(cells("w", xlsx("x,y\n=X>#N/A,1", &[])), "x|y / #N/A|1");
}

#[test]
fn a_cell_merged_over_rows_holds_for_each() {
    let panel = "person,from,to,weight\nP1,Rain,Harvest,0.5\n,Harvest,Income,1\nP2,Rain,Harvest,0.3\n,Harvest,Income,1";
    let folder = Folder::with(&[]);
    folder.put("w.xlsx", xlsx(panel, &[(1, 0, 2, 0), (3, 0, 4, 0)]));
    assert!(folder.ok("aggregate w.xlsx -o o.csv").stdout.contains("2 maps"));
    assert_eq!(folder.edge_line("o.csv"), "Rain,Harvest,0.4 Harvest,Income,1");
    assert_eq!(
        cells("w", xlsx("year,q\n2024,1\n,2\n2025,1", &[(1, 0, 2, 0)])),
        "year|q / 2024|1 / 2024|2 / 2025|1"
    );
    for name in ["sheets.xls", "sheets.ods"] {
        folder.put(name, sample(name));
        let edges = folder.edge_line(&format!("{name} --sheet Panel"));
        assert_eq!(edges, "Pêche,Revenu,0.5 Revenu,Pêche,-0.25");
    }
}

#[test]
fn merged_titles_and_headings_stay_single() {
    let titled = xlsx("Survey\n\nSite,Depth\n,m\nN,1\nS,2", &[(0, 0, 1, 1), (2, 0, 3, 0)]);
    assert_eq!(cells("w", titled), "Survey / Site|Depth / |m / N|1 / S|2");
    assert_eq!(cells("w", xlsx("2024\na,b\n1,2", &[(0, 0, 0, 1)])), "2024 / a|b / 1|2");
}

#[test]
fn a_weight_merged_over_two_edges_is_refused() {
    assert_refused(sample("merged-weight.xlsx"), "simulate", &["row 2, column 3", "merged"]);
    assert_refused(sample("sheets.ods"), "simulate --sheet Merged", &["row 4, column 4", "merged"]);
    let down = MATRIX.replace("B,0,0,", "B,0,,");
    assert_refused(xlsx(&down, &[(1, 2, 2, 2)]), "simulate", &["row 2, column 3", "merged"]);
    assert_refused(xlsx("0,0.5\n0,0,1\n0,0,0", &[(0, 1, 0, 2)]), "simulate", &["merged"]);
}

#[test]
fn times_keep_their_milliseconds_and_durations_their_hours() {
    assert!(cells("w", sample("quarter-seconds.xlsx")).contains("2020-01-01 09:00:00.25|"));
    let durations = cells("w", sample("durations.xlsx"));
    assert!(durations.contains("/ 2:00:00|") && durations.contains("/ 26:00:00|"), "{durations}");
    for name in ["sheets.xls", "sheets.ods"] {
        let reader = TableReader::open(Input::from_bytes(name, sample(name)), Some("Dates"));
        assert!(joined(reader.unwrap()).ends_with("2024-02-01 09:30:00|30:00:00"), "{name}");
    }
    let mut sheet = Worksheet::new();
    let times = [
        (-0.125, "[h]:mm"),
        (0.5 / 86_400.0, "[mm]:ss.0"),
        (0.375, "hh:mm"),
        (45_000.999_999_999, "yyyy-mm-dd"),
    ];
    for (column, (days, format)) in (0..).zip(times) {
        sheet.write_with_format(0, column, days, &Format::new().set_num_format(format)).unwrap();
    }
    assert_eq!(cells("w", saved(sheet)), "-3:00:00|0:00:00.5|09:00:00|2023-03-16");
}

#[test]
fn hidden_rows_and_columns_are_data() {
    let mut sheet = Worksheet::new();
    sheet.write_row_matrix(0, 0, [[1, 2], [3, 4]]).unwrap();
    sheet.set_row_hidden(1).unwrap().set_column_hidden(0).unwrap();
    assert_eq!(cells("w", saved(sheet)), "1|2 / 3|4");
}

#[test]
fn repeats_that_would_fill_the_memory_are_refused() {
    assert_refused(sample("repeats.ods"), "simulate", &["limit"]);
}

#[test]
fn a_record_that_is_too_short_gives_one_error() {
    let (whole, folder) = (sample("sheets.xls"), Folder::with(&[]));
    // Each record has its type and then its length. These are the first ones of the workbook.
    let mut at = whole.windows(4).position(|bytes| bytes == b"\x09\x08\x10\0").unwrap();
    for _ in 0..40 {
        let mut bytes = whole.clone();
        bytes[at + 2] = 1;
        folder.put("w.xls", bytes);
        let output = folder.pipe("simulate w.xls -q", "");
        assert!(output.code <= 1 && output.stderr.lines().count() <= 1, "{}", output.stderr);
        at += 4 + usize::from(u16::from_le_bytes([whole[at + 2], whole[at + 3]]));
    }
}

#[test]
fn a_faulty_cell_outside_the_range_does_not_matter() {
    let folder = Folder::with(&[]);
    folder.put("w.xlsx", xlsx(",A,B,,sum\nA,0,1,,=B2+C2>0\nB,0,0,,=X>#REF!", &[]));
    folder.fails(1, "simulate w.xlsx", &["row 2, column 5", "--range"]);
    folder.fails(1, "simulate w.xlsx --range A1:E2", &["formula"]);
    assert_eq!(folder.edge_line("w.xlsx --range A:C"), "A,B,1");
}

#[test]
fn fractions_of_seconds_and_durations_are_forecast_in_even_steps() {
    let folder = Folder::with(&[]);
    let forecast = |name: &str| -> (Vec<String>, Vec<String>) {
        folder.put(name, sample(name));
        let csv = folder.ok(&format!("forecast {name} --horizon 2 --format csv")).stdout;
        let rows = csv.lines().skip(1).filter_map(|line| line.split_once(','));
        rows.map(|(time, values)| (time.to_owned(), values.to_owned())).unzip()
    };
    let (times, values) = forecast("quarter-seconds.xlsx");
    assert!(times[1].starts_with("2020-01-01 09:00:06.25"), "{times:?}");
    // The same levels, newest first, from 46 hours down to 0.
    let (times, same_values) = forecast("durations.xlsx");
    let hour = |time: &str| time.rsplit([' ', ':']).nth(2).unwrap().parse::<u32>().unwrap() % 24;
    assert_eq!([hour(&times[0]), hour(&times[1])], [0, 2], "{times:?}");
    assert_eq!(same_values, values);
}
