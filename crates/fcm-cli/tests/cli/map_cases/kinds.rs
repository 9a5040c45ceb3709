//! Further inputs of each kind of fault in reading maps, panels and surveys.

use super::{Expected, check};
use Expected::{Edges, Refused};

#[test]
fn a_sign_is_never_skipped() {
    check(&[
        (
            "from;to;weight;Wirkung\nSun;Ice;0,7;hemmt\nSnow;Ice;0,4;fördert\nSun;Melt;0,9;fördert\n",
            "convert",
            Refused(&["Wirkung", "--sign-words"]),
        ),
        (
            "source,target,weight,inhibitory\nA,B,0.3,0\nB,C,0.6,1\nC,A,0.2,0\n",
            "convert",
            Refused(&["inhibitory", "--column-role"]),
        ),
        (
            "cause,effect,+/-,strength,notes\nA,B,(+),0.3,seen twice\nB,C,(−),0.6,\n",
            "convert",
            Edges("A>B 0.3; B>C -0.6"),
        ),
    ]);
}

#[test]
fn a_direction_is_never_skipped() {
    check(&[
        (
            "Source,Target,Type,Id,Label,timeset,Weight\nA,B,Undirected,0,,,0.5\nB,C,Undirected,1,,,-0.2\n",
            "convert",
            Edges("A>B 0.5; B>A 0.5; B>C -0.2; C>B -0.2"),
        ),
        ("from,arrow,to,weight\nA,->,B,0.5\nB,<-,C,-0.2\n", "convert", Edges("A>B 0.5; C>B -0.2")),
        (
            "from,to,weight,Two way?\nA,B,0.5,N\nB,C,-0.2,Y\n",
            "convert",
            Edges("A>B 0.5; B>C -0.2; C>B -0.2"),
        ),
    ]);
}

#[test]
fn a_person_is_never_skipped() {
    check(&[
        (
            "Participant_ID,from,to,weight\n101,A,B,0.8\n102,B,C,-0.4\n",
            "aggregate",
            Edges("A>B 0.4; B>C -0.2"),
        ),
        (
            "from,to,weight,Fisher\nA,B,0.8,Ola\nB,C,-0.4,Ola\nC,A,0.2,Pia\n",
            "aggregate",
            Refused(&["Fisher", "--column-role"]),
        ),
        (
            "Interview,from,to,weight\n1,A,B,0.8\n2,B,C,-0.4\n1,C,A,0.2\n2,A,B,0.2\n",
            "aggregate",
            Refused(&["Interview", "--column-role"]),
        ),
    ]);
}

#[test]
fn a_matrix_that_says_its_columns_are_causes_is_not_read_backwards() {
    check(&[
        ("to/from,A,B\nA,0,0\nB,0.5,0\n", "convert", Refused(&["--transpose"])),
        (
            "Each column influences the rows,,\n,A,B\nA,0,0\nB,0.5,0\n",
            "convert",
            Refused(&["--transpose"]),
        ),
        (",,DRIVER,\n,,A,B\nRESPONSE,A,0,0\n,B,0.5,0\n", "convert", Refused(&["--transpose"])),
    ]);
}

#[test]
fn blanks_words_and_dotted_headers_are_read() {
    check(&[
        (";A;B;C\nA;–;0,5;n/a\nB;–;–;-0,25\nC;–;–;–\n", "convert", Edges("A>B 0.5; B>C -0.25")),
        ("A,B\nnan,0.5\nnan,nan\n", "convert", Edges("A>B 0.5")),
        (
            "\"\",\"from\",\"to\",\"value\"\n\"1\",\"A\",\"A\",NA\n\"2\",\"A\",\"B\",0.5\n",
            "convert",
            Edges("A>B 0.5"),
        ),
        (
            ",A,B,C\nA,0,++,-\nB,0,0,--\nC,+,0,0\n",
            "convert --weight-words +=0.5,++=1",
            Edges("A>B 1; A>C -0.5; B>C -1; C>A 0.5"),
        ),
        (
            "A,B,C\n,H+,\n,,l-\nM,,\n",
            "convert --weight-words L=0.2,M=0.5,H=0.9",
            Edges("A>B 0.9; B>C -0.2; C>A 0.5"),
        ),
        (
            "from,to,weight\nA,B,Very_strong (negative)\nB,C,weak\n",
            "convert --weight-words 'very strong=1,weak=0.25'",
            Edges("A>B -1; B>C 0.25"),
        ),
        (
            "\"\",\"X2nd.crop\",\"Cost..EUR.\"\n\"2nd crop\",0,0.5\n\"Cost (EUR)\",0,0\n",
            "convert",
            Edges("2nd crop>Cost (EUR) 0.5"),
        ),
        (
            "Sea.level,Well.being\nSea level,0,-0.5\nWell-being,0,0\n",
            "convert",
            Edges("Sea level>Well-being -0.5"),
        ),
        (
            ";Qualité.de.l.eau;Pêche\nPêche;-0,5;0\nQualité de l'eau;0;0\n",
            "convert",
            Edges("Pêche>Qualité de l'eau -0.5"),
        ),
    ]);
}

#[test]
fn nobody_is_left_out_of_a_panel_and_all_share_a_scale() {
    check(&[
        (
            "== Ann\n,A,B\nA,0,0.5\nB,0,0\n== Bo\nvan,naar,gewicht\nA,B,-0.5\n",
            "aggregate",
            Refused(&["Bo", "--skip-sheet"]),
        ),
        (
            "== Ann\nfrom,to,weight\nA,B,0.5\n== Bo\nA,B,strong\nB,A,weak\n== Read me\nCollected in spring\n",
            "aggregate",
            Refused(&["Bo"]),
        ),
        (
            "Ann,A,B\nA,0,0.5\nB,0,0\n\nBo,A,B\nA,0,-0.5\nB,0,0\n",
            "aggregate",
            Refused(&["--range"]),
        ),
        (
            "== Ann\n,A,B\nA,0,2\nB,0,0\n== Bo\n,A,B\nA,0,4\nB,0,0\n",
            "aggregate --weight-scale max",
            Edges("A>B 0.75"),
        ),
        (
            "person,from,to,weight\nx,A,B,10\ny,B,C,-5\n",
            "aggregate --weight-scale max",
            Edges("A>B 0.5; B>C -0.25"),
        ),
        (
            "map,from,to,weight\nx,A,B,2\ny,A,B,4\nz,A,B,9\n",
            "aggregate --weight-scale max --skip-sheet z",
            Edges("A>B 0.75"),
        ),
    ]);
}

#[test]
fn a_questions_wording_is_no_part_of_a_name() {
    check(&[
        ("Q1: A -> B (+),Q2: B -> C (-)\nH,M\n", "elicit", Edges("A>B 0.75; B>C -0.5")),
        (
            "Respondent,Rate each link,\n,A → B (+),B → C (-)\n7,H,M\n",
            "elicit",
            Edges("A>B 0.75; B>C -0.5"),
        ),
        (
            "3a) Part one: A -> B (+),3b) Part one: B -> C (-)\nResponse,Response\nH,M\n",
            "elicit",
            Edges("A>B 0.75; B>C -0.5"),
        ),
    ]);
}

#[test]
fn graph_tools_files_open() {
    check(&[
        (
            "== Elements\nLabel,Type\nA,Factor\nB,Factor\nC,Goal\n== Connections\nFrom,To,Direction,Label,Type,Tags\nA,B,directed,,Opposite,\nB,C,directed,,Same,\n",
            "aggregate",
            Edges("A>B -1; B>C 1"),
        ),
        (
            "== Sheet1\nId,Label\n0,A\n1,B\n== Sheet2\nSource,Target,Type,Weight\n1,0,Directed,0.5\n",
            "convert",
            Edges("B>A 0.5"),
        ),
        (
            "<graphml><key id='d0' for='edge' attr.name='Weight'><default>0.5</default></key><graph edgedefault='directed'><edge source='A' target='B'/><node id='A'/><node id='B'/><edge source='B' target='A'><data key='d0'>-1.0</data></edge></graph></graphml>",
            "convert",
            Edges("A>B 0.5; B>A -1"),
        ),
    ]);
}
