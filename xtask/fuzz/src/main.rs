//! Feeds libFuzzer's inputs to the parser that `FCM_PARSER` names. Any input may be refused, but none may panic or
//! hang, and what is read must be written and read again unchanged.

#![no_main]

use std::io::{Cursor, Write};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use fcm_core::Map;
use fcm_data::schema::Schema;
use fcm_efs::inference::{RuleBase, RuleFormat};
use fcm_io::{Format, FrameReader, Input, MapFile, ScenarioColumns, ScenarioReader, TableReader};
use fcm_tasks::Context;
use fcm_tasks::revise::ReviseRequest;

static PARSER: LazyLock<String> =
    LazyLock::new(|| std::env::var("FCM_PARSER").expect("FCM_PARSER names a parser"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = || Input::from_bytes(PARSER.as_str(), bytes.to_vec());
    match PARSER.as_str() {
        "map.csv" | "map.mmp" | "map.graphml" | "map.json" | "map.html" => _ = map(input),
        "table.csv" | "table.arff" | "table.ts" => _ = table(input()),
        "content.xml" => {
            _ = TableReader::open(workbook(bytes), None).and_then(TableReader::into_table)
        }
        "series.csv" => {
            let _ = fcm_io::read_series([Ok(input())], &Default::default());
            let _ = fcm_io::read_history(input(), &Default::default());
        }
        "lists.csv" => lists(input),
        "rules.txt" | "rules.fis" | "rules.fcl" | "rules.fll" => _ = rules(bytes),
        "statement.txt" => statement(bytes),
        "editor.jsonl" => {
            let mut editor = fcm_web::Editor::default();
            String::from_utf8_lossy(bytes).lines().for_each(|message| _ = editor.answer(message));
        }
        other => panic!("there is no parser of {other}"),
    }
});

fn map(input: impl Fn() -> Input) -> Option<()> {
    let _ = fcm_io::read_maps_in(input(), &Default::default());
    let file = fcm_io::read_map(input(), &Default::default()).ok()?.file;
    let stored = Format::Json.write(&file).expect("a map that was read can be stored");
    let again = fcm_io::read_map(Input::from_bytes("map.json", stored), &Default::default());
    assert_eq!(again.expect("a stored map opens").file.map, file.map);
    Some(())
}

fn table(input: Input) -> Option<()> {
    let frame = FrameReader::open(input, None).ok()?.read().ok()?.frame;
    Schema::infer(&frame, &Default::default()).ok().map(drop)
}

/// An OpenDocument spreadsheet with this content, since a fuzzer cannot guess an archive's checksums.
fn workbook(content: &[u8]) -> Input {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let kind = b"application/vnd.oasis.opendocument.spreadsheet";
    for (name, part) in [
        ("mimetype", &kind[..]),
        ("META-INF/manifest.xml", b"<manifest/>"),
        ("content.xml", content),
    ] {
        archive.start_file(name, options).expect("memory takes a part");
        archive.write_all(part).expect("memory takes its bytes");
    }
    Input::from_bytes("book.ods", archive.finish().expect("memory takes the index").into_inner())
}

fn two_concepts() -> Map {
    Map::from_rows(["A", "B"], &[[0.0, 0.5], [-0.5, 0.0]]).expect("it is square")
}

fn lists(input: impl Fn() -> Input) {
    let is_known = |name: &str| name.len() == 1;
    let _ = fcm_io::read_people(input(), None, is_known);
    let _ = fcm_io::read_synonyms(input(), None, is_known);
    let _ = fcm_io::read_named_numbers(input(), is_known);
    let _ = fcm_io::read_ranges(input());
    let _ = fcm_io::read_statements(input());
    let _ = fcm_io::read_survey(input());
    if let Ok(mut scenarios) =
        ScenarioReader::open(input(), None, &two_concepts(), ScenarioColumns::Clamps)
    {
        while let Ok(Some(_)) = scenarios.read_into(&mut Default::default()) {}
    }
}

fn rules(bytes: &[u8]) -> Option<()> {
    let base: RuleBase = str::from_utf8(bytes).ok()?.parse().ok()?;
    let _ = base.infer(&vec![0.5; base.inputs.len()]);
    for format in [RuleFormat::Native, RuleFormat::Fis, RuleFormat::Fll] {
        if let Ok(export) = base.export(format) {
            export
                .text
                .parse::<RuleBase>()
                .unwrap_or_else(|error| panic!("{error} in our own\n{}", export.text));
        }
    }
    Some(())
}

/// The task is cancelled at its first report, which comes once the statement is read.
fn statement(bytes: &[u8]) {
    let request =
        ReviseRequest { expect: vec![String::from_utf8_lossy(bytes).into()], ..Default::default() };
    let _ = request.run(
        Some(MapFile::new(two_concepts())),
        &mut Context::default().watched_by(|_| ControlFlow::Break(())),
    );
}
