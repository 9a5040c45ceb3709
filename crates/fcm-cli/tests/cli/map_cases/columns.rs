//! Further columns of an edge list: those that change the map, and those that only seem to.

use super::Expected::{Edges, Refused};
use super::check;
use crate::Folder;

const SIGNED: &str = "A>B 0.5; B>C -0.8; C>D 0.6; D>A 0.2";

/// Four edges, with one more column.
fn list(heading: &str, [a, b, c, d]: [&str; 4]) -> String {
    format!("from,to,weight,{heading}\nA,B,0.5,{a}\nB,C,-0.8,{b}\nC,D,0.6,{c}\nD,A,0.2,{d}\n")
}

#[test]
fn one_verb_for_every_edge_may_be_its_sign() {
    let headed = "from,to,weight,Relation\nA,B,0.5,hinders\nB,C,0.2,hinders\n";
    check(&[
        (headed, "convert", Refused(&["Relation=sign"])),
        (headed, "convert --sign-words hinders=-", Edges("A>B -0.5; B>C -0.2")),
        ("from,Art,to,weight\nA,hemmt,B,0.5\n", "convert", Refused(&["Art=sign"])),
        ("from,to,weight,Effect type\nA,B,1,curbs\n", "convert", Refused(&["--sign-words"])),
        ("from,to,weight,Project\nA,B,1,Lake\nB,C,1,Lake\n", "convert", Edges("A>B 1; B>C 1")),
    ]);
}

#[test]
fn delays_may_be_lags() {
    for heading in ["delay", "Lag (years)", "time_lag"] {
        let text = list(heading, ["1", "2", "1", "3"]);
        check(&[
            (&text, "convert", Refused(&["row 1, column 4", &format!("{heading}=lag")])),
            (&text, &format!("convert --column-role '{heading}=lag'"), Edges("A>B 0.5; C>D 0.6")),
            (&text, &format!("convert --column-role '{heading}=skip'"), Edges(SIGNED)),
        ]);
    }
    let spans = list("Lag time", ["1 year", "2 years", "1 year", "5 years"]);
    check(&[
        (&spans, "convert", Refused(&["Lag time=lag"])),
        (&list("delay", ["1"; 4]), "convert", Edges(SIGNED)),
    ]);
}

#[test]
fn a_weight_for_the_way_back_is_not_skipped() {
    let text = list("reverse weight", ["0.1", "0.2", "0", "0.4"]);
    check(&[(&text, "convert", Refused(&["reverse weight=skip"]))]);
}

#[test]
fn whoever_supplied_the_edges_may_be_the_panel_to_aggregate() {
    for heading in ["Source", "Author", "Data source"] {
        let text = list(heading, ["Ann", "Ann", "Bo", "Bo"]);
        let divided = format!("aggregate --column-role '{heading}=map'");
        check(&[
            (&text, "aggregate", Refused(&[&format!("{heading}=map")])),
            (&text, &divided, Edges("A>B 0.25; B>C -0.4; C>D 0.3; D>A 0.1")),
        ]);
    }
    let cited = list("Source", ["Report 2019", "Report 2019", "Atlas (2020)", "Atlas (2020)"]);
    check(&[(&cited, "aggregate", Edges(SIGNED))]);
}

#[test]
fn describe_takes_a_lone_map_unless_a_column_is_laid_out_as_people_are() {
    for text in [
        list("Source", ["interview", "interview", "report", "report"]),
        list("Mechanism", ["soil moisture", "grazing", "sales", "planting"]),
        list("Sector", ["water", "farms", "trade", "water"]),
        list("Rank", ["1", "2", "3", "4"]),
    ] {
        let output = Folder::with(&[("m.csv", &text)]).ok("describe m.csv");
        assert!(output.stdout.starts_with("m.csv: 4 concepts, 4 edges\n"), "{text}");
    }
    for text in [
        &list("Farmer", ["F1", "F1", "F2", "F2"]),
        "Farmer,from,to,weight\nAnn,A,B,0.8\nBo,B,C,-0.6\n",
    ] {
        Folder::with(&[("m.csv", text)]).fails(1, "describe m.csv", &["Farmer=map"]);
    }
}

#[test]
fn three_codes_are_like_directions_only_if_most_edges_have_one() {
    let arrows = list("Pfeil", ["hin", "hin", "her", "beide"]) + "A,C,1,hin\n";
    check(&[
        (&list("Sector", ["water", "farms", "trade", "water"]), "convert", Edges(SIGNED)),
        (&arrows, "convert", Refused(&["Pfeil=direction"])),
        ("from,to,weight,Theme\nA,B,1,Sea\nB,C,1,Land\n", "convert", Edges("A>B 1; B>C 1")),
    ]);
}

#[test]
fn a_blank_or_an_error_is_not_taken_for_a_name() {
    let people = |name| format!("person,from,to,weight\nAnn,A,B,1\n{name},A,B,0.5\n");
    check(&[
        (&people("NA"), "aggregate", Refused(&["row 3, column 1", "person=map"])),
        (&people("NA"), "aggregate --column-role person=map", Edges("A>B 0.75")),
        (&people("nan"), "aggregate", Refused(&["or a blank"])),
        (&people("Nan"), "aggregate", Edges("A>B 0.75")),
        (&people("#N/A"), "aggregate", Refused(&["names no map"])),
        ("from,to,weight\nA,B,1\n#N/A,B,1\n", "convert", Refused(&["row 3, column 1", "#N/A"])),
        ("from,to,weight\nA,#REF!,1\n", "convert", Refused(&["row 2, column 2", "#REF!"])),
        ("== S\nfrom,to,weight\nA,#N/A,1\n", "convert", Refused(&["#N/A"])),
        ("from,to,weight\n#1,Na,1\n", "convert", Edges("#1>Na 1")),
    ]);
}

#[test]
fn rs_row_numbers_are_no_causes() {
    check(&[
        (
            "\"from\" \"to\" \"weight\"\n\"1\" \"A a\" \"B\" 0.5\n\"2\" \"B\" \"C\" -1\n",
            "convert",
            Edges("A a>B 0.5; B>C -1"),
        ),
        ("weight\tfrom\tto\n4\t0.5\tA\tB\n9\t1\tB\tC\n", "convert", Edges("A>B 0.5; B>C 1")),
        ("from,to,weight\n1,2,0,1\n2,3,0,1\n", "convert", Refused(&["does not name"])),
        (
            ",Var1,Var2,value\n1,A,B,0.5\n2,B,A,1\n3,B,C,1\n4,C,A,1\n",
            "convert",
            Refused(&["--column-role"]),
        ),
    ]);
}
