use fcm_io::{Input, ReadOptions, ScenarioColumns, ScenarioReader, read_map};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{assert_refused, fish, load};

const FISH: &str = ",Fish,Algae\nFish,,-0.5\nAlgae,0.125";

/// A workbook whose tables begin at cell B3.
fn workbook(sheets: &[(&str, &str)]) -> Workbook {
    let mut workbook = Workbook::new();
    for (name, text) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (2..).zip(text.lines()) {
            for (column, cell) in (1..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook
}

pub fn bytes(sheets: &[(&str, &str)]) -> Vec<u8> {
    workbook(sheets).save_to_buffer().unwrap()
}

#[test]
fn the_first_sheet_with_a_map_is_read_and_named() {
    let loaded =
        load("w.xlsx", bytes(&[("Notes", "Version,3\nAsk us"), ("Ann", FISH), ("Bo", "A\n1")]));
    assert_eq!((loaded.file.map, loaded.sheet.as_deref()), (fish(), Some("Ann")));
    assert!(loaded.is_first_of_several && loaded.notes[0].contains("\"Bo\""));
}

#[test]
fn one_workbook_can_hold_the_map_and_its_scenarios_in_either_order() {
    let plans = ("Plans", "name,Fish,Algae\nBan,0,1\nBoom,1,0");
    for sheets in [
        [("Map", FISH), plans],
        [plans, ("Map", FISH)],
        [("Map", "Fish,Algae\n0,-0.5\n0.125,0"), plans],
    ] {
        assert_eq!(load("w.xlsx", bytes(&sheets)).file.map, fish());
        let input = Input::from_bytes("w.xlsx", bytes(&sheets));
        let reader = ScenarioReader::open(input, None, &fish(), ScenarioColumns::Clamps).unwrap();
        assert!(reader.map(|row| row.unwrap().1.name).eq(["Ban", "Boom"]));
    }
}

#[test]
fn a_faulty_map_is_not_passed_over_for_a_later_one() {
    let sheets = [("Ann", ",A,B\nA,0,x\nB,0,0"), ("Bo", FISH)];
    assert_refused("w.xlsx", bytes(&sheets), &["sheet \"Ann\"", "row 4, column 4"]);
}

#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    let read = |sheet: &str| {
        let options = ReadOptions { sheet: Some(sheet.into()), ..ReadOptions::default() };
        read_map(Input::from_bytes("w.xlsx", bytes(&[("Ann", "A\n1"), ("Bo", FISH)])), &options)
    };
    assert_eq!([read("bo").unwrap().file.map, read("2").unwrap().file.map], [fish(), fish()]);
    assert!(read("Cy").unwrap_err().to_string().contains("the sheets are \"Ann\", \"Bo\""));
}

#[test]
fn the_parts_of_a_fuzzy_map_are_aligned_by_name() {
    let sheets =
        [("Upper", "B,A\n0,0\n0.9,0"), ("lower", "A,B\n0,0.1\n0,0"), ("mode", "A,B\n0,0.5\n0,0")];
    assert_eq!(load("w.xlsx", bytes(&sheets)).file.map.lags()[0].get(0, 1), [0.1, 0.5, 0.9]);
    let reversed = [("upper", "A\n0.1"), ("lower", "A\n0.2")];
    assert_refused("w.xlsx", bytes(&reversed), &["out of order"]);
}

#[test]
fn a_weight_that_excel_turned_into_a_date_is_refused() {
    let mut workbook = workbook(&[("Ann", FISH)]);
    let (date, format) =
        (ExcelDateTime::from_ymd(2024, 2, 1).unwrap(), Format::new().set_num_format("d-mmm"));
    workbook.worksheet_from_index(0).unwrap().write_with_format(3, 2, date, &format).unwrap();
    assert_refused(
        "w.xlsx",
        workbook.save_to_buffer().unwrap(),
        &["row 4, column 3", "2024-02-01"],
    );
}

#[test]
fn a_cell_in_the_far_corner_is_a_fault_and_not_a_huge_table() {
    let mut workbook = workbook(&[("Ann", FISH)]);
    workbook.worksheet_from_index(0).unwrap().write(1_048_575, 16_383, 1).unwrap();
    assert_refused("w.xlsx", workbook.save_to_buffer().unwrap(), &["row 1048576"]);
}

#[test]
fn damaged_and_old_workbooks_are_named() {
    let whole = bytes(&[("Ann", FISH)]);
    assert_refused("w.xlsx", &whole[..whole.len() / 2], &["not a whole .xlsx"]);
    assert_refused("w.xls", b"\xD0\xCF\x11\xE0\xA1\xB1", &["Excel 97"]);
}

#[test]
fn large_matrices_come_back_from_a_workbook() {
    // The first has its zeros and goes through a temporary file. The second has blanks, also in whole rows and columns.
    for size in [320, 1200] {
        let edges =
            (5..size - 5).map(|from| (from, from * 7 % (size - 9), 0.25 - (from % 2) as f64));
        let concepts = (0..size)
            .map(|at| fcm_core::Concept::new((at + 1).to_string(), format!("C{at}")))
            .collect();
        let map = fcm_core::Map::new(
            concepts,
            vec![fcm_core::Matrix::sparse(size, edges).unwrap().into()],
        )
        .unwrap();
        let bytes = fcm_io::Format::Xlsx.write(&fcm_io::MapFile::new(map.clone())).unwrap();
        assert!(size < 1000 || bytes.len() < 100_000);
        assert!(crate::load("large.xlsx", bytes).file.map == map, "{size}");
    }
}
