//! Surveys as the programs that run them export them.

use super::Expected::{Edges, Refused};
use super::check;

#[test]
fn numbers_and_stems_are_dropped_from_headings() {
    let worded = "How strong is A -> B (+)?,How strong is B -> C (-)?\nH,M\n";
    let numbered = "1. A -> B (+)\nH\n";
    check(&[
        (
            "Timestamp,1. Rain -> Crop (+),2. Crop -> Income (+),3. Rain -> Income (+)\n2025/03/01 10:00:00,High,Low,Low\n2025/03/01 10:05:00,Medium,Low,Low\n",
            "elicit",
            Edges("Crop>Income 0.25; Rain>Crop 0.625; Rain>Income 0.25"),
        ),
        (
            "Timestamp,Email Address,How strong? [Rain -> Crop (+)],How strong? [Pests -> Crop (-)]\n2025/03/01 10:00:00 AM GMT+1,a@example.org,High,Low\n2025/03/01 10:05:00 AM GMT+1,b@example.org,Medium,Low\n",
            "elicit",
            Edges("Pests>Crop -0.25; Rain>Crop 0.625"),
        ),
        ("Links - A -> B (+),Links - B -> C (-)\nH,M\n", "elicit", Edges("A>B 0.75; B>C -0.5")),
        (worded, "elicit", Refused(&["--stem \"How strong is\""])),
        (worded, "elicit --stem 'How strong is'", Edges("A>B 0.75; B>C -0.5")),
        ("Soil - A -> B (+),Sea - B -> C (-)\nH,M\n", "elicit", Refused(&["--stem"])),
        ("Is A -> C (+)?,Is B -> C (-)?\nH,M\n", "elicit", Refused(&["--stem \"Is\""])),
        ("a) A -> C (+),b) B -> C (-)\nH,M\n", "elicit", Edges("A>C 0.75; B>C -0.5")),
        (numbered, "elicit", Edges("A>B 0.75")),
        (numbered, "elicit --whole-headings", Edges("1. A>B 0.75")),
    ]);
}

#[test]
fn what_belongs_to_a_name_stays() {
    check(&[
        (
            "2030 goal -> B (+),2050 goal -> B (-)\nH,M\n",
            "elicit",
            Edges("2030 goal>B 0.75; 2050 goal>B -0.5"),
        ),
        (
            "C1: A -> C2: B (+),C2: B -> C1: A (-)\nH,M\n",
            "elicit",
            Edges("C1: A>C2: B 0.75; C2: B>C1: A -0.5"),
        ),
        (
            "Fish stock -> B (+),Fish price -> B (-)\nH,M\n",
            "elicit",
            Edges("Fish price>B -0.5; Fish stock>B 0.75"),
        ),
    ]);
}

#[test]
fn further_rows_of_a_header_are_no_answers() {
    check(&[
        (
            "StartDate,Q1,Q2\nStart Date,Rain -> Crop (+),Crop -> Income (+)\n\"{\"\"ImportId\"\":\"\"startDate\"\"}\",\"{\"\"ImportId\"\":\"\"QID1\"\"}\",\"{\"\"ImportId\"\":\"\"QID2\"\"}\"\n2025-03-01 10:00:00,High,Low\n2025-03-01 10:05:00,Medium,Low\n",
            "elicit",
            Edges("Crop>Income 0.25; Rain>Crop 0.625"),
        ),
        ("A -> B (+)\nq1\nH\n", "elicit --skip-row 2", Edges("A>B 0.75")),
        ("A -> B (+),H\nB -> C (-),M\n", "elicit --transpose", Edges("A>B 0.75; B>C -0.5")),
    ]);
}

#[test]
fn na_is_a_blank_or_a_denial_as_the_file_or_the_user_says() {
    let unclear = "Rain -> Crop (+),Pests -> Crop (-)\nH,H\nNA,H\nNA,H\nNA,H\nNA,H\n";
    check(&[
        (unclear, "elicit", Refused(&["row 3, column 1", "--na blank"])),
        (unclear, "elicit --na blank", Edges("Pests>Crop -0.75; Rain>Crop 0.75")),
        (unclear, "elicit --na no-causality", Edges("Pests>Crop -0.75; Rain>Crop 0.15")),
        ("A -> B (+)\nH\nNA\nno causality\n", "elicit", Edges("A>B 0.375")),
    ]);
}

#[test]
fn no_edge_or_expert_is_skipped() {
    let rated = "A -> B (+),B on C\nH,H\n";
    check(&[
        (rated, "elicit", Refused(&["--skip-column"])),
        (rated, "elicit --skip-column 'B on C'", Edges("A>B 0.75")),
        ("A <-> B (+)\nH\n", "elicit", Refused(&["not one edge"])),
        (
            "== Ann\nFrom,To,+H\nA,B,1\n== Bo\nA,B,high\n",
            "elicit",
            Refused(&["\"Bo\"", "--skip-sheet"]),
        ),
        (
            "== Ann\nFrom,To,+H\nA,B,1\n== (Bo)\nFrom,To,+L\nA,B,1\n",
            "elicit",
            Refused(&["\"Bo\" is hidden"]),
        ),
    ]);
}
