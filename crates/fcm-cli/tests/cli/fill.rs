//! `fcm fill`.

use crate::Folder;

/// Rows in which `b` is 40 - 2a, with `_` for the `b` of the sixth. That would be 30.
fn rows(write: impl Fn(usize, f64, &str) -> String) -> String {
    let row = |row: usize| {
        let a =
            if row == 5 { 5.0 } else { 5.0 + (400.0 * ((row * row) as f64).sin()).round() / 100.0 };
        write(row, a, &if row == 5 { "_".into() } else { format!("{:.2}", 40.0 - 2.0 * a) })
    };
    (0..60).map(row).collect()
}

/// What stands in place of the `_`, if all else is as it was.
fn filled_in(text: &str, blank: &str, flags: &str) -> String {
    let folder = Folder::with(&[("t.csv", &text.replace('_', blank))]);
    let printed = folder.ok(&format!("fill t.csv {flags}")).stdout;
    let (before, after) = text.split_once('_').unwrap();
    let cell = printed.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    cell.unwrap_or_else(|| panic!("{printed}")).to_owned()
}

#[track_caller]
fn assert_near_30(number: Option<&str>) {
    assert!((number.unwrap().parse::<f64>().unwrap() - 30.0).abs() < 0.2, "{number:?}");
}

#[test]
fn all_but_the_blank_stays_as_it_was_written() {
    let body = rows(|row, a, b| {
        let remark = ["\" two\r\nlines, \"\"quoted\"\"\"", "=1+1", "'@x", " +49 ", ""][row % 5];
        format!(
            "\"{row:03}\",{remark}, {a:.3},{b}\r\n{}",
            if row == 2 { ",,,\r\n\r\n" } else { "" }
        )
    });
    let text = format!("\u{feff}Survey\r\nID,Remark,a,b\r\n{body}\r\nSource: made up");
    for blank in ["", "NA", "-999"] {
        assert_near_30(Some(&filled_in(&text, blank, "")));
    }
}

#[test]
fn a_new_cell_is_written_as_its_column_is() {
    let table = |separator: &str, write: &dyn Fn(&str) -> String| {
        let cell = |b: &str| if b == "_" { b.to_owned() } else { write(b) };
        format!(
            "a{separator}b\n{}",
            rows(|_, a, b| format!("{}{separator}{}\n", (100.0 * a).round(), cell(b)))
        )
    };
    let comma = filled_in(&table(";", &|b| b.replace('.', ",")), "", "");
    assert!(!comma.contains('.'), "{comma}");
    assert_near_30(Some(&comma.replace(',', ".")));
    assert_near_30(filled_in(&table("\t", &|b| format!("{b}%")), "", "").strip_suffix('%'));
    assert_near_30(filled_in(&table(",", &|b| format!("-${b}")), "", "").strip_prefix("-$"));
    assert_near_30(filled_in(&table(",", &|b| format!("{b} kg")), "", "").strip_suffix(" kg"));
}

#[test]
fn the_error_stands_beside_the_means_and_no_file_is_lost() {
    let text = format!("a,b\n{}", rows(|_, a, b| format!("{a:.2},{b}\n"))).replace('_', "");
    let folder = Folder::with(&[("t.csv", &text), ("other.csv", "precious")]);
    let found = folder.json("fill t.csv");
    let error = |key: &str| found["columns"][1][key].as_f64().unwrap();
    assert!(error("rmse") < 0.05 * error("mean_rmse"), "{found}");
    assert_eq!(found["cells"][0]["row"], 6);
    assert!(folder.ok("fill t.csv -o out.csv").stdout.contains("RMSE of the mean"));
    assert_eq!(folder.read("out.csv"), folder.ok("fill t.csv").stdout);
    assert_eq!(folder.ok("fill t.csv --ignore b").stdout, text);
    folder.fails(1, "fill t.csv -o other.csv", &["--force"]);
    folder.fails(1, "fill t.csv -o t.csv --force", &["input"]);
    folder.fails(2, "fill t.csv -o out.xlsx", &[".csv"]);
    folder.fails(2, "fill t.csv --steps 0", &["from 1 to 100"]);
    assert_eq!((folder.read("other.csv"), folder.read("t.csv")), ("precious".into(), text));
}

#[test]
fn another_format_comes_out_as_csv_and_a_slip_is_refused() {
    let body = rows(|_, a, b| format!("{a:.2},{b}\n"));
    let arff = format!("@relation t\n@attribute a real\n@attribute b real\n@data\n{body}");
    let slip = format!("a,b\n{body}").replace('_', "3O.5");
    let folder = Folder::with(&[
        ("t.arff", &arff.replace('_', "?")),
        ("slip.csv", &slip),
        ("words.csv", "a,b\nx,y\nz,\n"),
    ]);
    let printed = folder.ok("fill t.arff").stdout;
    assert_eq!(printed.lines().count(), 61);
    assert_near_30(printed.lines().nth(6).unwrap().split(',').nth(1));
    folder.fails(1, "fill slip.csv", &["row 7, column 2", "--missing"]);
    folder.fails(1, "fill words.csv", &["column of numbers"]);
}
