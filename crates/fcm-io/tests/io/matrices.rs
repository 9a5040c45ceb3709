use fcm_core::{Map, Matrix};
use fcm_io::{FileProblem, Input, ReadOptions, WeightRange, read_map};

use crate::{assert_refused, fish, load, try_load};

#[test]
fn every_ordinary_spelling_gives_the_same_map() {
    let spellings = [
        ",Fish,Algae\nFish,0,-0.5\nAlgae,0.125,0\n",
        "\u{feff};Fish;Algae\r\nFish;;-0.5\r\nAlgae;0.125;\r\n",
        ";Fish;Algae\rFish;0;-0,5\rAlgae;0,125;0",
        "My map\tFish\tAlgae\n\nFish\t0\t\u{2212}50%\n  \nAlgae\t1.25e-1\t0\n\t\t\n",
        "\"\",\"Fish\",\"Algae\"\n\"Fish\",\"\",\"-0,5\"\n\"Algae\",\"0,125\",\"\"\n",
        "sep=;\n;Fish;Algae;\nFish;0;-0.5;\nAlgae;0.125;0;\n",
        "Workshop 3\nSaved,2024-05-01\n\n, fish , \"ALGAE\"\nFish, 0, -0.5\nAlgae, 0.125, 0\n",
        ",,,\n,,Fish,Algae\n,Fish,0,-0.5\n,Algae,0.125,0\n",
        ",Algae,Fish\nFish,-0.5,0\nAlgae,0,0.125\n",
        "Algae,Fish,\n-0.5,0,Fish\n0,0.125,Algae\n",
        ",Fish,Algae,Remarks\nFish,0,-0.5,grazing\nAlgae,0.125,0,\n",
        "Fish,Algae\nFish,0,-0.5\nAlgae,0.125,0\n",
        ",name,Fish,Algae\n0,Fish,0,-0.5\n1,Algae,0.125,0\n",
        ",,Animals,Plants\n,,Fish,Algae\nAnimals,Fish,0,-0.5\nPlants,Algae,0.125,0\n",
        "Fish,Algae\n0,-0.5\n0.125,0\n",
        "Fish,Algae,Remarks\n0,-0.5,grazing\n0.125,0,\n",
        "A title\nFish;Algae\n0;-0,5\n0,125;0\n",
        ",Fish,Algae\n0,0,-0.5\n1,0.125,0\n",
        "\"\",\"Fish\",\"Algae\"\n\"1\",0,-0.5\n\"2\",0.125,0\n",
    ];
    for text in spellings {
        assert_eq!(try_load("m.csv", text).map(|l| l.file.map).ok(), Some(fish()), "{text:?}");
    }
}

#[test]
fn a_bare_matrix_names_concepts_by_number() {
    let expected = Map::unnamed(fish().crisp_lags().unwrap()[0].clone()).unwrap();
    let spellings = [
        "0,-0.5\n0.125,0\n",
        "0;-0,5\n0,125;0\n",
        ",-0.5\n0.125,\n",
        "  0.000  -0.500\n  0.125   0.000\n",
        "Title\n0,-0.5\n0.125,0\n",
        "1,2\n0,-0.5\n0.125,0\n",
        ",1,2\n1,0,-0.5\n2,0.125,0\n",
    ];
    for text in spellings {
        assert_eq!(
            try_load("m.txt", text).map(|l| l.file.map).ok().as_ref(),
            Some(&expected),
            "{text:?}"
        );
    }
}

#[test]
fn weights_in_the_first_row_and_column_are_not_taken_for_names() {
    let cases: [(_, &[&[f64]]); 4] = [
        ("0,1,0\n1,0,1\n0,1,0\n", &[&[0., 1., 0.], &[1., 0., 1.], &[0., 1., 0.]]),
        (",0.5,0.3\n0.5,,0.2\n0.3,0.2,\n", &[&[0., 0.5, 0.3], &[0.5, 0., 0.2], &[0.3, 0.2, 0.]]),
        ("0,1\n1,0\n", &[&[0., 1.], &[1., 0.]]),
        ("0.5\n", &[&[0.5]]),
    ];
    for (text, rows) in cases {
        let expected = Map::unnamed(Matrix::from_rows(rows).unwrap()).unwrap();
        assert_eq!(load("m.csv", text).file.map, expected, "{text:?}");
    }
}

#[test]
fn a_row_of_bare_separators_is_a_concept_without_effects() {
    let map = load("m.csv", "A,B,C\n,1,\n,,\n0.5,,\n").file.map;
    assert_eq!(
        map.crisp_lags().unwrap()[0].edges().collect::<Vec<_>>(),
        [(0, 1, 1.0), (2, 0, 0.5)]
    );
}

#[test]
fn blank_first_and_last_concepts_of_a_bare_matrix_keep_their_place() {
    let pairs = |text| load("m.csv", text).file.map.lags()[0].pairs();
    assert_eq!(pairs(",0.5,0.1\n,,-0.3\n,,\n"), [(0, 1), (0, 2), (1, 2)]);
    assert_eq!(pairs(",,\n0.5,,\n0.1,0.2,\n"), [(1, 0), (2, 0), (2, 1)]);
    assert_eq!(pairs(",,\n,0,1\n,0,0\n"), [(0, 1)]);
    assert_refused("m.csv", ",0.5,0.1\n,,-0.3\n", &["unclear where the matrix begins"]);
}

#[test]
fn concepts_may_be_named_like_the_columns_of_an_edge_list() {
    let map =
        load("m.csv", ",Cause,Effect,Value\nCause,0,1,0\nEffect,0,0,1\nValue,0,0,0\n").file.map;
    assert_eq!(map.labels(), ["Cause", "Effect", "Value"]);
}

#[test]
fn repeated_and_empty_names_are_read_only_in_the_same_order() {
    let map = load("m.csv", ",A,,A\nA,0,1,0\n,0,0,0.5\nA,0,0,0\n").file.map;
    assert_eq!(map.labels(), ["A #1", "#2", "A #3"]);
    assert_refused("m.csv", ",A,B,A\nA,0,1,0\nA,0,0,0\nB,0,0,0\n", &["row 2", "repeated"]);
}

#[test]
fn mental_modelers_exports_open() {
    let expected =
        Map::from_rows(["\"big\" fish", "A & B, C"], &[[0.0, 0.0], [-0.5, 0.0]]).unwrap();
    let csv = "\"\",\"\"big\" fish\",\"A & B, C\"\n\"\"big\" fish\",\"\",\"0\"\n\"A & B, C\",\"-0.5\",\"\"";
    assert_eq!(load("m.csv", csv).file.map, expected);
    let html = "<html><head><meta charset=utf-8></head><body><TABLE><tr><th></th>\
        <th>&quot;big&quot; fish<th><b>A &amp; B</b>, C</th></tr>\n<tr><td>\"big\" fish<td>&nbsp;<td>0\
        <tr><td>A & B, C</td><td>-0.5</td><td></td></tr></table></body></html>";
    assert_eq!(load("m.xls", html).file.map, expected);
    assert_refused("m.xls", &html[..html.len() - 30], &["cut off"]);
}

#[test]
fn utf16_opens_and_a_code_page_is_named() {
    let text = "\u{feff}\tCoût\nCoût\t0.5\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load("m.txt", utf16).file.map.labels(), ["Coût"]);
    assert_refused("m.csv", b",Co\xfbt\nCo\xfbt,0.5\n", &["row 1, column 2", "UTF-8"]);
}

#[test]
fn faults_are_named_with_their_place() {
    let cases: [(_, &[_]); 16] = [
        (",A,B\r\n\r\nA,0,inf\r\nB,0,0\r\n", &["row 3, column 3", "inf"]),
        (",A,B\r\"A\n\",0,0\rB,high,0\r", &["row 4, column 2", "high"]),
        (",A,B,C\nA,0,1,0\nB,0,0,1\n", &["not square", "\"C\" has no row"]),
        (",Fish,B\nFsh,0,1\nB,0,0\n", &["row 2, column 1", "did you mean \"Fish\""]),
        ("A,B,C\n0,1,0\n0,0,1\n", &["not square", "2 rows", "3 columns"]),
        ("0,1\n0,0\n1,0\n0,0\n", &["not square", "4 rows", "2 columns"]),
        (",A,B\nA,0,1\nB,0", &["row 3", "cut off"]),
        (",A,B\nA,0,1\n\"B,0,0\n", &["row 3", "quote is never closed"]),
        (",A,B\nA,0,0,5\nB,0,0\n", &["row 2, column 4", "does not name"]),
        (",X,Y\nA,0,1\nB,0,0\n", &["row 2, column 1", "same names"]),
        (";A;B\nA;0;1,000\nB;0;0\n", &["row 2, column 3", "thousands"]),
        (",A,B\nA,0,1\nB,-7,0\n", &["row 3, column 2", "-7 is outside"]),
        ("A,B,C\n\n,0.5,0.2\n,,0.3\n", &["not square"]),
        (",A,B,Total\nA,0,0.5,0.5\nB,0.2,0,0.2\nTotal,0.2,0.5,0.7\n", &["adds up"]),
        ("1,2,0.5\n2,3,-0.3\n3,1,0.2\n", &["from, to, weight"]),
        ("\n \n", &["empty"]),
    ];
    for (text, parts) in cases {
        assert_refused("m.csv", text, parts);
    }
}

#[test]
fn weights_on_another_scale_are_rescaled_or_accepted_on_request() {
    let read = |weights| {
        let options = ReadOptions { weights, ..ReadOptions::default() };
        let loaded = read_map(Input::from_bytes("m.csv", "0,-4\n1,0\n"), &options)?;
        Ok::<_, fcm_io::Error>(
            [(0, 1), (1, 0)].map(|(i, j)| loaded.file.map.lags()[0].get(i, j)[0]),
        )
    };
    assert!(matches!(
        read(WeightRange::Unit).unwrap_err().problem(),
        FileProblem::WeightOutOfRange(_)
    ));
    assert_eq!(read(WeightRange::Any).unwrap(), [-4.0, 1.0]);
    assert_eq!(read(WeightRange::Largest).unwrap(), [-1.0, 0.25]);
    assert_eq!(read(WeightRange::Scale(5.0)).unwrap(), [-0.8, 0.2]);
    assert!(read(WeightRange::Scale(3.0)).is_err() && read(WeightRange::Scale(0.0)).is_err());
}
