//! Maps, panels and surveys as people have them: each is read rightly, or refused with its flag.

mod columns;
mod kinds;
mod other_tools;
mod panels;
mod surveys;
mod tables;

use std::fs;

use crate::Folder;

enum Expected<'a> {
    /// Every edge, as in `Rain>Crop 0.5; Pests>Crop -1`, in the order of the alphabet.
    Edges(&'a str),
    /// Parts of the message.
    Refused(&'a [&'a str]),
}

/// Each case is a file's text, a command with its flags, and the map that it should write.
#[track_caller]
fn check(cases: &[(&str, &str, Expected)]) {
    let faults: Vec<_> = (cases.iter())
        .filter_map(|(text, command, expected)| {
            let folder = Folder::with(&[]);
            let found = outcome(&folder, write(&folder, text), command);
            let is_right = match (&found, expected) {
                (Ok(found), Expected::Edges(edges)) => found == edges,
                (Err(message), Expected::Refused(parts)) => {
                    parts.iter().all(|p| message.contains(p))
                }
                _ => false,
            };
            (!is_right).then(|| format!("fcm {command}\n{text}\n{found:?}"))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// A text in which lines such as `== Ann` begin sheets becomes a workbook. `== (Ann)` is hidden.
fn write(folder: &Folder, text: &str) -> &'static str {
    if !text.starts_with("== ") {
        let name = if text.starts_with(['<', '{']) { "input" } else { "input.csv" };
        fs::write(folder.path(name), text).unwrap();
        return name;
    }
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, rows) in text.split("== ").filter_map(|sheet| sheet.split_once('\n')) {
        let sheet = workbook.add_worksheet().set_name(name.trim_matches(['(', ')'])).unwrap();
        sheet.set_hidden(name.starts_with('('));
        for (row, line) in (0..).zip(rows.lines()) {
            for (column, cell) in (0..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook.save(folder.path("input.xlsx")).unwrap();
    "input.xlsx"
}

/// The edges of the map that a command writes, or the message with which it refuses its input.
fn outcome(folder: &Folder, input: &str, command: &str) -> Result<String, String> {
    let output = if command.starts_with("convert") { "out.json" } else { "-o out.json" };
    let run = folder.pipe(&format!("{command} {input} {output}"), "");
    if run.code != 0 {
        assert_eq!(run.code, 1, "fcm {command}\n{}", run.stderr);
        return Err(run.stderr);
    }
    let input = fcm_io::Input::open(&folder.path("out.json")).unwrap();
    let map = fcm_io::read_map(input, &Default::default()).unwrap().file.map;
    let (names, weights) = (map.labels(), &map.lags()[0]);
    let edge = |(from, to): (usize, usize)| {
        let parts =
            weights.get(from, to).into_iter().map(|part| ((part * 1e3).round() / 1e3).to_string());
        format!("{}>{} {}", names[from], names[to], parts.collect::<Vec<_>>().join(".."))
    };
    let mut edges: Vec<_> = weights.pairs().into_iter().map(edge).collect();
    edges.sort();
    Ok(edges.join("; "))
}
