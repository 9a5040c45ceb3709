use super::cells;
use crate::Folder;

#[test]
fn the_default_files_of_r_and_numpy_are_read() {
    let folder = Folder::with(&[
        ("r.txt", "\"Rain\" \"Crop yield\"\n\"Rain\" 0 0.8\n\"Crop yield\" -0.3 0\n"),
        ("numpy.txt", "# Rain Crop\n0.000e+00 8.000e-01\n-3.000e-01 0.000e+00\n"),
        ("commas.txt", "# Rain,Crop\n0.000e+00,8.000e-01\n-3.000e-01,0.000e+00\n"),
    ]);
    assert_eq!(folder.edge_line("r.txt"), "Rain,Crop yield,0.8 Crop yield,Rain,-0.3");
    for name in ["numpy.txt", "commas.txt"] {
        assert_eq!(folder.edge_line(name), "Rain,Crop,0.8 Crop,Rain,-0.3");
    }
    let rows = (1..=20).map(|at| format!("\"{at}\" 2024-01-{at:02} {}.5 {}.25\n", at % 7, at % 3));
    folder.put("series.txt", format!("\"Date\" \"a\" \"y\"\n{}", rows.collect::<String>()));
    let printed = folder.ok("forecast series.txt --horizon 1 --format csv").stdout;
    assert!(printed.contains("2024-01-21") && printed.contains(",y"), "{printed}");
}

#[test]
fn spaces_separate_where_the_rows_show_it() {
    for (text, expected) in [
        ("\"a\" \"b\"\n\"1\" \"x, y\" NA\n\"2\" \"\" 3\n", "a|b / 1|x, y|NA / 2||3"),
        ("# Run 3, seed 1, by hand\n# x, y\n1.5 nan\n2.5 4\n", "x|y / 1.5|nan / 2.5|4"),
        ("from to weight\nA  B  0.5\nB  C  -1\n", "from|to|weight / A|B|0.5 / B|C|-1"),
        ("0,5 0,250\n0,1 0,125\n", "0,5|0,250 / 0,1|0,125"),
        ("# x y\n1 234\n2 345\n", "x|y / 1|234 / 2|345"),
    ] {
        assert_eq!(cells("t.txt", text), expected);
    }
}

#[test]
fn spaces_inside_cells_separate_nothing() {
    for (text, expected) in [
        ("Net weight\n5 kg\n7 kg\n", "Net weight / 5 kg / 7 kg"),
        ("\"Big\" fish,n\nCod 1,2\n", "Big fish|n / Cod 1|2"),
        ("# of boats,catch\n1,2\n", "# of boats|catch / 1|2"),
        ("0, 1, 0\n1, 0, 0\n", "0|1|0 / 1|0|0"),
        ("# w\n0.5, 1\n1, 0\n", "# w / 0.5|1 / 1|0"),
        ("level\n1,5\nNA\n2,25\n", "level / 1,5 / NA / 2,25"),
        ("# 1 2\n3 4\n5 6\n", "3|4 / 5|6"),
    ] {
        assert_eq!(cells("t.txt", text), expected);
    }
}

#[test]
fn the_separator_can_be_given() {
    let folder = Folder::with(&[("m.txt", "from:to:weight\nA, B:C:1\n")]);
    assert_eq!(folder.edge_line("m.txt --separator :"), "\"A, B\",C,1");
    assert!(folder.ok("describe m.txt --separator :").stdout.contains("A, B"));
    folder.fails(2, "describe m.txt --separator ab", &["tab, space or none"]);
    folder.put("d.txt", "x:y\n1.5:2.5\n2.5:3.25\n4:1.5\n");
    assert_eq!(folder.ok("stream d.txt --target y --separator :").stdout.lines().count(), 4);
}

#[test]
fn a_quoted_label_keeps_its_quotes() {
    let rows = (0..20).map(|at| format!("{at}.5,{}\n", if at % 3 == 0 { "'-1'" } else { "'1'" }));
    let folder = Folder::with(&[("d.csv", &format!("x,y\n{}", rows.collect::<String>()))]);
    folder.ok("fit d.csv --target y -o m.json");
    let printed = folder.ok("predict m.json d.csv").stdout;
    assert!(printed.contains("probability '-1'") && !printed.contains("''"), "{printed}");
    for name in ["'+a'", "-5'", "'=x", "''@''", "'"] {
        assert_eq!(
            cells("t.csv", format!("{},b\n", fcm_io::spreadsheet_text(name))),
            format!("{name}|b")
        );
    }
}

#[test]
fn html_that_would_be_shifted_or_cut_is_refused() {
    let folder = Folder::with(&[]);
    let table =
        |row: &str| format!("<table><tr><td><td>A<td>B<tr><td>A{row}<tr><td>B<td>0<td>0</table>");
    folder.put(
        "m.html",
        table("<td colspan=1>0<td>1").replace("<table>", "<table><tr><th colspan=3>Map"),
    );
    assert_eq!(folder.edge_line("m.html"), "A,B,1");
    for (html, part) in [
        (table("<td colspan=2>1"), "row 2, column 2"),
        (table("<td rowspan=2>1<td>0"), "merged"),
        (table("<td>0<td>1").repeat(2), "several tables"),
    ] {
        folder.put("m.html", html);
        folder.fails(1, "simulate m.html", &[part]);
    }
}
