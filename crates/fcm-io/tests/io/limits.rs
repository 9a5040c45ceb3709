use std::io::{self, Cursor, Read, Write};

use fcm_io::{FileProblem, Format, Input, MapFile, ReadOptions, limits, read_map};
use proptest::prelude::*;

use crate::{assert_refused, fish, seeded, try_load};

#[test]
fn endless_input_is_refused() {
    for (name, start) in [("m.csv", "a"), ("m.csv", "\""), ("m.mmp", "<")] {
        let input = Input::new(name, Cursor::new(start).chain(io::repeat(b'x')));
        let error = read_map(input, &ReadOptions::default()).unwrap_err();
        assert!(matches!(error.problem(), FileProblem::TooLarge { .. }), "{error}");
    }
}

#[test]
fn deep_nesting_and_entities_are_refused() {
    let deep = format!(
        "<mentalmodeler>{}{}</mentalmodeler>",
        "<a>".repeat(100_000),
        "</a>".repeat(100_000)
    );
    assert_refused("m.mmp", deep, &["more than 64 levels"]);
    assert_refused(
        "m.mmp",
        format!("{{\"concepts\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)),
        &["recursion limit"],
    );
    assert_refused("m.mmp", "<a xmlns=\"b\">".repeat(1001), &["namespaces"]);
    assert_refused("m.mmp", "<!DOCTYPE m [<!ENTITY a \"b\">]><mentalmodeler/>", &["DTD"]);
}

#[test]
fn too_many_concepts_are_refused() {
    let rows: String = (0..limits::CONCEPTS).map(|i| format!("c{i},c{},1\n", i + 1)).collect();
    assert_refused("e.csv", format!("from,to,weight\n{rows}"), &["more than 100000 concepts"]);
}

#[test]
fn a_workbook_that_declares_a_huge_part_is_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(b"small").unwrap();
    let mut bytes = zip.finish().unwrap().into_inner();
    // The unpacked size lies 24 bytes into the central directory's entry.
    let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_refused("w.xlsx", bytes, &["unpacked workbook"]);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_file_gives_a_map_or_an_error_that_names_it(
        format in prop::sample::select(&[Format::Csv, Format::EdgesTsv, Format::Mmp, Format::Json][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6_usize, "[,;\t\n\"<>019.e-]{0,3}"), 1..5),
    ) {
        let mut bytes = format.write(&MapFile::new(fish())).unwrap();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
        }
        match try_load("damaged", bytes) {
            Ok(loaded) => prop_assert!(Format::Json.write(&loaded.file).is_ok()),
            Err(error) => prop_assert!(error.to_string().starts_with("damaged: ")),
        }
    }
}
