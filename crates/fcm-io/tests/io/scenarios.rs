use fcm_core::{Map, Scenario};
use fcm_io::{Input, ScenarioColumns, ScenarioReader};

use crate::fish;

fn read(map: &Map, text: &str) -> fcm_io::Result<Vec<Scenario>> {
    let reader =
        ScenarioReader::open(Input::from_bytes("s.csv", text), None, map, ScenarioColumns::Clamps)?;
    reader.map(|row| row.map(|(_, scenario)| scenario)).collect()
}

#[test]
fn every_ordinary_spelling_gives_the_same_scenarios() {
    let expected = [Scenario::new("Ban").clamp(1, 0.0), Scenario::new("Boom").clamp(0, 0.5)];
    let spellings = [
        "name,Fish,Algae\nBan,,0\nBoom,0.5,\n",
        "Our plans\n\n algae ;FISH;Scenario;Why\r\n0;;Ban;a, b\r\n;;;\r\n;0,5;Boom;\r\n",
        ",Fish,Algae\nBan,,0\nBoom,50%,\n",
        ",name,Fish,Algae\n0,Ban,,0\n1,Boom,0.5,\n",
        "name,Fish,Algae\nBan,NA,0\nBoom,0.5,NA\n",
        "Policy,Fish,Algae,\nBan,,0,\nBoom,0.5,,\n",
    ];
    for text in spellings {
        assert_eq!(read(&fish(), text).unwrap(), expected, "{text:?}");
    }
}

#[test]
fn one_column_of_decimal_commas_is_one_column() {
    let clamps: Vec<_> =
        read(&fish(), "Algae\n0,1\n1\n").unwrap().into_iter().map(|s| s.clamps).collect();
    assert_eq!(clamps, [[(1, 0.1)], [(1, 1.0)]]);
}

#[test]
fn a_file_without_a_header_follows_the_maps_order() {
    let numbered = Map::unnamed(fish().crisp_lags().unwrap()[0].clone()).unwrap();
    for map in [fish(), numbered.clone()] {
        let scenarios = read(&map, "0.5,1\n1,\n1,0\n").unwrap();
        assert_eq!((scenarios.len(), &scenarios[0].clamps[..]), (3, &[(0, 0.5), (1, 1.0)][..]));
    }
    assert_eq!(read(&numbered, "2,1\n0.5,\n").unwrap()[0].clamps, [(1, 0.5)]);
}

#[test]
fn rows_past_the_first_part_stream_with_their_lines() {
    let text = format!("Fish\n{}\nx\n", "0.5\n".repeat(300_000));
    let input = Input::from_bytes("s.csv", text);
    let mut reader = ScenarioReader::open(input, None, &fish(), ScenarioColumns::Starts).unwrap();
    assert!(reader.estimated_len().unwrap().abs_diff(300_000) < 3000);
    let (line, last) = reader.nth(299_999).unwrap().unwrap();
    assert_eq!((line, last), (300_001, Scenario::new("start 300000").set(0, 0.5)));
    assert!(
        reader.next().unwrap().unwrap_err().to_string().starts_with("s.csv: row 300003, column 1")
    );
}

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        (
            "name,Fsh\nBan,1\n",
            "row 1, column 2: the map has no concept \"Fsh\"; did you mean \"Fish\"?",
        ),
        ("Fish,Tourism\n1,1\n", "row 1, column 2: the map has no concept \"Tourism\""),
        ("Fish,Alge\n1,high\n", "did you mean \"Algae\""),
        ("Fish,fish\n1,1\n", "two columns"),
        ("Fish,Algae\n1,NaN\n", "row 2, column 2"),
        ("Fish,Algae\n1,1\n1", "cut off"),
        ("Fish,Algae\n0,5,1\n", "row 2, column 3"),
        ("Fish\n", "no rows"),
        ("concept,value\nFish,1\nAlgae,0.2\n", "put them in the header"),
        (",Fish,Algae\nFish,0,-0.5\nAlgae,0.125,0\n", "the map itself"),
        ("1,0,1\n", "needs 2 columns"),
        ("name,Fish\nA,0.25\nB,0.5\nTotal,0.75\n", "row 4"),
    ];
    for (text, part) in cases {
        let message = read(&fish(), text).unwrap_err().to_string();
        assert!(message.starts_with("s.csv: ") && message.contains(part), "{message}");
    }
}
