//! One map in a matrix or an edge list.

use super::Expected::{Edges, Refused};
use super::check;

#[test]
fn a_column_of_signs_is_read_or_refused() {
    let phrases = "From,To,Influence type,Strength\nRain,Harvest,Moderate positive,0.5\nPests,Harvest,Strong negative,0.8\n";
    let verbs =
        "From,To,Relationship,Strength\nRain,Harvest,increases,0.5\nPests,Harvest,reduces,0.8\n";
    let yes_or_no = "From,To,Type,Strength\nRain,Harvest,Yes,1\nPests,Harvest,No,2\n";
    check(&[
        (
            "From,To,Polarity,Strength\nRain,Harvest,same,0.5\nPests,Harvest,opposite,0.8\n",
            "convert",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5"),
        ),
        (phrases, "convert", Refused(&["row 1, column 3", "Influence type=sign"])),
        (
            phrases,
            "convert --column-role 'Influence type=sign'",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5"),
        ),
        (verbs, "convert", Refused(&["Relationship", "--sign-words"])),
        (
            verbs,
            "convert --sign-words increases=+,reduces=-",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5"),
        ),
        (
            verbs,
            "convert --column-role Relationship=sign",
            Refused(&["row 2, column 3", "\"increases\""]),
        ),
        (
            verbs,
            "convert --column-role Relationship=skip",
            Edges("Pests>Harvest 0.8; Rain>Harvest 0.5"),
        ),
        (
            verbs,
            "convert --column-role Relation=skip --sign-words increases=+,reduces=-",
            Refused(&["no column \"Relation\""]),
        ),
        (
            "From,To,Label,Strength\nRain,Harvest,++,0.5\nPests,Harvest,--,0.8\n",
            "convert",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5"),
        ),
        (yes_or_no, "convert --weight-scale 2", Refused(&["\"Type\""])),
        (
            yes_or_no,
            "convert --weight-scale 2 --sign-words Yes=+,No=-",
            Edges("Pests>Harvest -1; Rain>Harvest 0.5"),
        ),
        (
            "From,To,Type,Strength\nRain,Harvest,+,0.5\nPests,Harvest,-,0.8\n",
            "convert",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5"),
        ),
        ("from,to,lower,upper,sign\nA,B,0.2,0.4,-\n", "convert", Edges("A>B -0.4..-0.2")),
        (
            "from,to,weight,sign\nA,B,1,-\nB,C,1,+\nC,A,1,\n",
            "convert",
            Refused(&["row 4, column 4", "no sign"]),
        ),
        (
            "Source,Target,Weight,strength\nA,B,1,0.3\nB,C,1,0.9\n",
            "convert",
            Refused(&["strength=weight"]),
        ),
    ]);
}

#[test]
fn columns_that_change_nothing_are_skipped() {
    check(&[
        (
            ",from,to,weight,Notes,Source,Confidence\n0,A,B,0.5,unsure,Smith 2019,-1\n1,B,C,0.2,-,Lee,1\n",
            "convert",
            Edges("A>B 0.5; B>C 0.2"),
        ),
        (
            "from,to,weight,Colour,Count\nA,B,0.5,blue,3\nB,C,-0.2,red,1\n",
            "aggregate",
            Edges("A>B 0.5; B>C -0.2"),
        ),
        (
            "from,to,weight,Direction\nA,B,0.5,increase\nB,C,-0.2,decrease\n",
            "aggregate",
            Edges("A>B 0.5; B>C -0.2"),
        ),
        (
            "from,to,weight,Why\nA,B,0.5,as was seen in the spring of that year\nB,C,0.2,\n",
            "aggregate",
            Edges("A>B 0.5; B>C 0.2"),
        ),
    ]);
}

#[test]
fn a_mutual_arrow_is_two_edges() {
    check(&[
        (
            "From,To,Direction,Strength\nRain,Harvest,directed,0.5\nTrust,Trade,mutual,0.8\n",
            "convert",
            Edges("Rain>Harvest 0.5; Trade>Trust 0.8; Trust>Trade 0.8"),
        ),
        (
            "from,to,weight,Pfeil\nA,B,1,einfach\nB,C,-1,einfach\nC,A,1,doppelt\n",
            "convert",
            Refused(&["Pfeil=direction"]),
        ),
        ("from,to,weight,type\nA,B,1,mutual\nB,A,1,mutual\n", "convert", Edges("A>B 1; B>A 1")),
        (
            "from,to,weight,type\nA,B,1,mutual\nB,A,0.5,directed\n",
            "convert",
            Refused(&["also in row 2"]),
        ),
        (
            "from,to,weight,direction\nA,B,1,there\nB,C,-1,there and back\n",
            "convert",
            Refused(&["direction=direction"]),
        ),
    ]);
}

#[test]
fn a_corner_that_names_the_columns_as_causes_needs_a_choice() {
    let corner = "Effect \\ Cause,Rain,Harvest\nRain,0,0\nHarvest,0.5,0\n";
    check(&[
        (corner, "convert", Refused(&["row 1, column 1", "--transpose=false"])),
        (corner, "convert --transpose", Edges("Rain>Harvest 0.5")),
        (corner, "convert --transpose=false", Edges("Harvest>Rain 0.5")),
        ("Wirkung \\ Ursache,A,B\nA,0,0\nB,0.5,0\n", "convert", Refused(&["--transpose"])),
        ("Cause \\ Effect,A,B\nA,0,0\nB,0.5,0\n", "convert", Edges("B>A 0.5")),
        ("From ↓ / To →,A,B\nA,0,0\nB,0.5,0\n", "convert", Edges("B>A 0.5")),
        ("Road to recovery,A,B\nA,0,0\nB,0.5,0\n", "convert", Edges("B>A 0.5")),
        ("Effect of row on column,A,B\nA,0,0\nB,0.5,0\n", "convert", Edges("B>A 0.5")),
        ("Cause → Effect,A,B\nA,0,0\nB,0.5,0\n", "convert", Edges("B>A 0.5")),
        ("Group A/B,A,B\nA,0,0\nB,0.5,0\n", "convert", Edges("B>A 0.5")),
        ("Effect,A,B\nA,0,0\nB,0.5,0\n", "convert", Refused(&["--transpose"])),
        ("From →,A,B\nA,0,0\nB,0.5,0\n", "convert", Refused(&["--transpose"])),
        ("Effect ↓ Cause →,A,B\nA,0,0\nB,0.5,0\n", "convert", Refused(&["--transpose"])),
        ("Rows: effects,A,B\nA,0,0\nB,0.5,0\n", "convert", Refused(&["--transpose"])),
        ("from,A,B\nto,B,C\nweight,0.5,-1\n", "convert --transpose", Edges("A>B 0.5; B>C -1")),
        ("from,to,weight\nA,B,1\n", "convert --transpose", Refused(&["cannot be transposed"])),
    ]);
}

#[test]
fn rs_and_numpys_files_are_read() {
    check(&[
        (
            ",Heavy.rain,Pest.load,Harvest\nHeavy rain,0,0.2,0.5\nPest load,0,0,-0.8\nHarvest,0,0,0\n",
            "convert",
            Edges("Heavy rain>Harvest 0.5; Heavy rain>Pest load 0.2; Pest load>Harvest -0.8"),
        ),
        (
            ",Rain,Pests,Harvest\nRain,,NaN,0.5\nPests,,,-0.8\nHarvest,,,\n",
            "convert",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5"),
        ),
        (
            "\"\",\"Rain\",\"Harvest\"\n\"Rain\",NA,0.5\n\"Harvest\",NA,NA\n",
            "convert",
            Edges("Rain>Harvest 0.5"),
        ),
        (
            "# Rain Crop_yield Income\n0.000000000000000000e+00 8.000000000000000444e-01 1.250000000000000000e-01\n0.000000000000000000e+00 0.000000000000000000e+00 5.999999999999999778e-01\n-2.999999999999999889e-01 0.000000000000000000e+00 0.000000000000000000e+00\n",
            "convert",
            Edges(
                "Crop_yield>Income 0.6; Income>Rain -0.3; Rain>Crop_yield 0.8; Rain>Income 0.125",
            ),
        ),
        (
            "\"Rain\" \"Crop yield\" \"Income\"\n\"Rain\" 0 0.8 0.125\n\"Crop yield\" 0 0 0.6\n\"Income\" -0.3 0 0\n",
            "convert",
            Edges(
                "Crop yield>Income 0.6; Income>Rain -0.3; Rain>Crop yield 0.8; Rain>Income 0.125",
            ),
        ),
    ]);
}

#[test]
fn words_letters_and_signs_are_weights_on_the_users_scale() {
    let words = "from,to,type,strength\nRain,Harvest,+,Strong positive\nPests,Harvest,-,Medium Negative\nRain,Pests,+,Weak positive \n";
    let letters = ",Rain,Pests,Harvest\nRain,,W,VS\nPests,,,-M\nHarvest,,,\n";
    let dashes = ",A,B\nA,0,-\nB,0,0\n";
    check(&[
        (words, "convert", Refused(&["\"Strong positive\"", "--weight-words"])),
        (
            words,
            "convert --weight-words weak=0.25,medium=0.5,strong=1",
            Edges("Pests>Harvest -0.5; Rain>Harvest 1; Rain>Pests 0.25"),
        ),
        (letters, "convert", Refused(&["row 2, column 3", "--weight-words"])),
        (
            letters,
            "convert --weight-words W=0.25,M=0.5,VS=1",
            Edges("Pests>Harvest -0.5; Rain>Harvest 1; Rain>Pests 0.25"),
        ),
        (letters, "convert --weight-words W=0.25,M=0.5", Refused(&["\"VS\""])),
        (
            "From,To,Type\nRain,Harvest,+\nPests,Harvest,-\n",
            "convert",
            Edges("Pests>Harvest -1; Rain>Harvest 1"),
        ),
        (",A,B,C\nA,-,+,\nB,,-,-\nC,,,-\n", "convert", Edges("A>B 1; B>C -1")),
        (",A,B\nA,-,+\nB,-,-\n", "convert", Refused(&["--weight-words"])),
        (dashes, "convert", Refused(&["a dash could be"])),
        (dashes, "convert --weight-words +=1", Edges("A>B -1")),
        (dashes, "convert --weight-words -=0", Edges("")),
        ("from,to,type\nA,B,++\nB,C,-\n", "convert", Refused(&["--weight-words"])),
    ]);
}

#[test]
fn a_part_of_a_sheet_is_read_under_its_full_names() {
    let workshop = ",,,TO,,,\nNames,start,,C1,C2,C3,arrows out\nRain,1,C1,0,0.2,0.5,2\nPests,0,C2,0,0,-0.8,1\nHarvest,0,C3,0,0,0,0\narrows in,,,0,1,2,\n";
    let codes = "ID,Name,C1,C2,C3\nC1,Rain,0,0.2,0.5\nC2,Pests,0,0,-0.8\nC3,Harvest,0,0,0\n";
    let totals = ",A,B,Gesamt\nA,0,0.5,0.5\nB,0.2,0,0.2\nGesamt,0.2,0.5,0.7\n";
    let dutch = "van,naar,gewicht\nA,B,0.5\n";
    check(&[
        (workshop, "convert", Refused(&["--range"])),
        (
            workshop,
            "convert --range A2:F5",
            Edges("Pests>Harvest -0.8; Rain>Harvest 0.5; Rain>Pests 0.2"),
        ),
        (codes, "convert", Edges("Pests>Harvest -0.8; Rain>Harvest 0.5; Rain>Pests 0.2")),
        (codes, "convert --column-role Name=skip", Edges("C1>C2 0.2; C1>C3 0.5; C2>C3 -0.8")),
        (",C1,C2,Remarks\nC1,0,1,seen\nC2,0,0,heard\n", "convert", Edges("C1>C2 1")),
        (totals, "convert", Refused(&["\"Gesamt\"", "--range"])),
        (totals, "convert --range A1:C3", Edges("A>B 0.5; B>A 0.2")),
        (dutch, "convert", Refused(&["--column-role"])),
        (
            dutch,
            "convert --column-role van=from --column-role naar=to --column-role gewicht=weight",
            Edges("A>B 0.5"),
        ),
        ("A,B,1\nfrom,to,weight\nB,C,1\n", "convert", Refused(&["another map"])),
    ]);
}

#[test]
fn any_corner_that_may_put_the_effects_in_the_rows_is_refused() {
    let corners = [
        "Effect vs Cause",
        "Effect on",
        "is influenced by",
        "Influenced by →",
        "Impacted/Impacting",
        "Skutek/Przyczyna",
        "Effect \\ Cause,,\n",
    ];
    for corner in corners {
        check(&[(
            &format!("{corner},A,B\nA,0,0\nB,0.5,0\n"),
            "convert",
            Refused(&["--transpose"]),
        )]);
    }
}

#[test]
fn a_column_of_unknown_codes_is_refused_by_its_heading() {
    let columns = [
        ["Type", "directed", "feedback", "-0.8"],
        ["Richtung", "einseitig", "beidseitig", "-0.8"],
        ["Beidseitig", "0", "1", "-0.8"],
        ["negative", "TRUE", "TRUE", "0.8"],
        ["Description", "", "more of B strongly reduces C", "0.8"],
        ["Subject", "1", "2", "-0.8"],
    ];
    for [heading, first, second, weight] in columns {
        let text = format!("from,to,weight,{heading}\nA,B,0.5,{first}\nB,C,{weight},{second}\n");
        check(&[(&text, "aggregate", Refused(&[&format!("{heading}=skip")]))]);
    }
    check(&[
        ("from,to,sign,size\nA,B,+,big\nB,C,-,small\n", "convert", Refused(&["COLUMN=weight"])),
        ("ID,from,to,weight\nP1,A,B,1\nP2,B,C,-1\nP1,C,D,1\n", "aggregate", Refused(&["ID=map"])),
        (
            "map,from,to,weight\nx,A,B,1\nNA,B,C,1\ny,A,B,1\nNA,C,A,1\n",
            "aggregate",
            Refused(&["row 3, column 1", "map=map"]),
        ),
    ]);
}
