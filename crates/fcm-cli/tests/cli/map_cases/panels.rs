//! Several people's maps.

use super::Expected::{Edges, Refused};
use super::{check, outcome};
use crate::Folder;

#[test]
fn a_column_of_people_always_divides_the_maps() {
    let people =
        "person,from,to,weight\nAnn,Rain,Crop,0.8\nBen,Crop,Income,0.6\nCy,Pests,Crop,-0.9\n";
    check(&[
        (
            "person,from,to,weight\nP1,Rain,Harvest,0.6\n,Harvest,Income,0.3\nP2,Rain,Harvest,0.2\n,Rain,Income,0.9\n",
            "aggregate",
            Refused(&["row 3, column 1", "names no map"]),
        ),
        (people, "aggregate", Edges("Crop>Income 0.2; Pests>Crop -0.3; Rain>Crop 0.267")),
        (people, "convert", Refused(&["--sheet", "person=skip"])),
        (people, "convert --sheet Ben", Edges("Crop>Income 0.6")),
        (
            people,
            "convert --column-role person=skip",
            Edges("Crop>Income 0.6; Pests>Crop -0.9; Rain>Crop 0.8"),
        ),
        (
            "Farmer,from,to,weight\nAnn,A,B,0.8\nBen,B,C,-0.6\n",
            "aggregate --column-role Farmer=map",
            Edges("A>B 0.4; B>C -0.3"),
        ),
        (
            "map,from,to,weight\nP1,Rain,Harvest,1\nP2,Rain,Harvest,-5\n",
            "aggregate --weight-scale max",
            Edges("Rain>Harvest -0.4"),
        ),
    ]);
}

#[test]
fn a_sheet_is_left_out_only_on_request() {
    let unmatched = "== P1\n,Rain,Harvest\nRain,0,0.2\nHarvest,0,0\n== P2\n,Rain,Harvest\nRain,0,0.4\nHarvest,0,0\n== P3\n,C1,C2\nRain,0,-0.9\nHarvest,0,0\n";
    let hidden = "== P1\n,Rain,Harvest\nRain,0,0.2\nHarvest,0,0\n== (P2)\n,Rain,Harvest\nRain,0,0.4\nHarvest,0,0\n";
    check(&[
        (unmatched, "aggregate", Refused(&["\"P3\"", "--skip-sheet"])),
        (unmatched, "aggregate --skip-sheet P3", Edges("Rain>Harvest 0.3")),
        (unmatched, "aggregate --skip-sheet p2 --skip-sheet P3", Edges("Rain>Harvest 0.2")),
        (
            unmatched,
            "aggregate --skip-sheet P3 --skip-sheet P4",
            Refused(&["no sheet or map \"P4\""]),
        ),
        (
            "== P1\n,Rain,Harvest\nRain,0,0.2\nHarvest,0,0\n== P2\n,Rain,Harvest\nRain,0,0.4\nHarvest,0,0\n== P3\n,Rain,Harvest\nRain,0,-0.9\nHarvest,0,0\n",
            "aggregate",
            Edges("Rain>Harvest -0.1"),
        ),
        (hidden, "aggregate", Refused(&["\"P2\" is hidden"])),
        (hidden, "aggregate --skip-sheet P2", Edges("Rain>Harvest 0.2")),
        (
            "== Notes\nVersion,3\n== P1\n,Rain,Harvest\nRain,0,0.2\nHarvest,0,0\n== Who\nName,Age,Job\nP1,34,Farmer\n== Plans\nscenario,Rain,Harvest\nWet,1,\n",
            "aggregate",
            Edges("Rain>Harvest 0.2"),
        ),
    ]);
}

#[test]
fn people_keep_their_names() {
    let folder = Folder::with(&[(
        "m.csv",
        "person,from,to,weight\nP1,Rain,Harvest,0.6\nP1,Harvest,Income,0.3\nP2,Rain,Harvest,0.2\nP2,Rain,Income,0.9\n",
    )]);
    let output = folder.ok("describe m.csv --format json");
    assert!(output.stdout.contains(r#"["P1","P2"]"#), "{}", output.stdout);
    assert_eq!(output.stderr, "");
}

#[test]
fn a_folders_text_files_count_if_they_hold_maps_and_all_share_a_scale() {
    let folder = Folder::with(&[
        ("ann.csv", "from,to,weight\nA,B,1\n"),
        ("bo.txt", "from\tto\tweight\nA\tB\t-5\n"),
        ("readme.txt", "Collected in spring.\n"),
    ]);
    let edges = |flags| outcome(&folder, ".", &format!("aggregate --weight-scale max {flags}"));
    assert_eq!(edges("").unwrap(), "A>B -0.4");
    std::fs::remove_file(folder.path("out.json")).unwrap();
    assert_eq!(edges("--skip-sheet bo").unwrap(), "A>B 1");
}

#[test]
fn a_table_of_names_to_merge_is_read_by_its_header_and_the_maps_names() {
    let merged = |table, flags| {
        let folder = Folder::with(&[
            ("m.csv", "map,from,to,weight\nP1,Rainfall,Harvest,0.4\nP2,Showers,Harvest,0.8\n"),
            ("g.csv", table),
        ]);
        outcome(&folder, "m.csv", &format!("aggregate --groups g.csv {flags}"))
    };
    let levels = "Node name,Sub_Category,Category\nRainfall,Water,Weather\nShowers,Water,Weather\n";
    assert!(merged(levels, "").unwrap_err().contains("--merge-into"));
    assert_eq!(merged(levels, "--merge-into Category").unwrap(), "Weather>Harvest 0.6");
    assert_eq!(merged(levels, "--merge-into sub_category").unwrap(), "Water>Harvest 0.6");
    for table in [
        "Original concept,Final concept\nRainfall,Showers\n",
        "Showers,Rainfall\n",
        "Original,Cleaned\nRainfall,Showers\n",
    ] {
        assert_eq!(merged(table, "").unwrap(), "Showers>Harvest 0.6", "{table}");
    }
}

#[test]
fn a_summary_is_nobodys_map_but_a_sheet_that_is_numbered_alike_is() {
    let with = |sheet| {
        let edges = "from,to,weight\nA,B,1\nB,C,1\nC,D,1\n";
        format!("== P1\n{edges}== P2\n{edges}== {sheet}")
    };
    let edges = "A>B 1; B>C 1; C>D 1";
    check(&[
        (
            &with("Figures\nMap,Density,Hierarchy\nP1,0.2,0.1\nP2,0.2,0.3\n"),
            "aggregate",
            Edges(edges),
        ),
        (&with("Degrees\nConcept,In,Out\nA,0,1\nB,1,1\nC,1,1\nD,1,0\n"), "aggregate", Edges(edges)),
        (&with("Sheet3\nCollected in spring\n"), "aggregate", Edges(edges)),
        (&with("P3\nA raises B a lot\n"), "aggregate", Refused(&["--skip-sheet \"P3\""])),
        (&with("Expert 3\nsee the photo\n"), "aggregate", Refused(&["\"Expert 3\""])),
    ]);
}

#[test]
fn a_folders_graph_in_an_unread_format_is_left_out_only_on_request() {
    let folder = Folder::with(&[("ann.csv", "from,to,weight\nA,B,1\n"), ("ann.gexf", "<gexf/>")]);
    assert!(outcome(&folder, ".", "aggregate").unwrap_err().contains("ann.gexf"));
    assert_eq!(outcome(&folder, ".", "aggregate --skip-sheet ann.gexf").unwrap(), "A>B 1");
}
