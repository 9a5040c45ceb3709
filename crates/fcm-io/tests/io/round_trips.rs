//! Every writer against its reader.

use fcm_core::{Concept, Map, Matrix, Scaling, Scenario, Weights};
use fcm_io::{
    ExportLoss, Format, Input, MapFile, ReadOptions, StoredScenario, WeightRange, read_map,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{fish, seeded};

const READABLE: [(Format, &str); 9] = [
    (Format::Json, "m.json"),
    (Format::Csv, "m.csv"),
    (Format::Tsv, "m.tsv"),
    (Format::Xlsx, "m.xlsx"),
    (Format::EdgesCsv, "m.csv"),
    (Format::EdgesTsv, "m.tsv"),
    (Format::EdgesXlsx, "m.xlsx"),
    (Format::Mmp, "m.mmp"),
    (Format::GraphMl, "m.graphml"),
];
const AWKWARD: [&str; 24] = [
    "NA",
    "-",
    "A:Public.edu",
    "Coût (€)",
    "\"big\" fish",
    "=1+1",
    "'=x",
    "-1",
    "@home",
    "<script>",
    "a]]>b & c",
    "a,b;c\td",
    "two\nlines",
    "0.5",
    "1",
    "2",
    "from",
    "to",
    "weight",
    "_x0041_",
    "back\\slash",
    "鱼",
    "a\",\"b",
    "\"",
];

fn reread(file: &MapFile, (format, name): (Format, &str)) -> MapFile {
    let options = ReadOptions { weights: WeightRange::Any, ..ReadOptions::default() };
    let bytes = format.write(file).unwrap();
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(600)]).into_owned();
    read_map(Input::from_bytes(name, bytes), &options)
        .unwrap_or_else(|e| panic!("{e}\n{text}"))
        .file
}

fn names(map: &Map) -> Vec<&str> {
    map.concepts().iter().map(|concept| concept.name.as_str()).collect()
}

fn any_map() -> impl Strategy<Value = Map> {
    let name = prop_oneof![4 => select(&AWKWARD[..]).prop_map(String::from), 2 => "[a-bA-B .]{0,2}", 1 => ".{0,6}"];
    let weight =
        prop_oneof![4 => Just(0.0), 2 => Just(1.0), 3 => -1.0..1.0, 1 => prop::num::f64::NORMAL];
    (prop::collection::vec(name, 1..6), 1..=3_usize, 1..=2_usize).prop_flat_map(
        move |(names, parts, lags)| {
            let cells = prop::collection::vec(
                prop::collection::vec(weight.clone(), parts),
                names.len().pow(2),
            );
            prop::collection::vec(cells, lags).prop_map(move |mut lags| {
                lags.iter_mut().flatten().for_each(|cell| cell.sort_by(f64::total_cmp));
                let weights = lags.iter().map(|cells| {
                    let part = |at: usize| {
                        Matrix::dense(names.len(), cells.iter().map(|c| c[at]).collect()).unwrap()
                    };
                    Weights::from_parts((0..parts).map(part).collect()).unwrap()
                });
                Map::new(Concept::numbered(&names), weights.collect()).unwrap()
            })
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Whatever a format does not list as lost comes back to the bit.
    #[test]
    fn what_is_written_is_read_again(map in any_map()) {
        let file = MapFile::new(map);
        for format in READABLE {
            let (losses, back) = (format.0.losses(&file), reread(&file, format).map);
            prop_assert_eq!(back.size(), file.map.size(), "{:?}", format);
            if !losses.contains(&ExportLoss::Names) {
                prop_assert_eq!(names(&back), names(&file.map), "{:?}", format);
            }
            for (lag, weights) in file.map.lags().iter().enumerate() {
                match back.lags().get(lag) {
                    _ if losses.contains(&ExportLoss::WeightRanges) => {}
                    Some(found) => prop_assert_eq!(found, weights, "{:?}", format),
                    None => prop_assert!(losses.contains(&ExportLoss::Lags) || weights.pairs().is_empty()),
                }
            }
        }
    }

    #[test]
    fn graphml_holds_every_name_and_edge(map in any_map()) {
        let file = MapFile::new(map);
        let text = String::from_utf8(Format::GraphMl.write(&file).unwrap()).unwrap();
        let document = roxmltree::Document::parse(&text).unwrap();
        let data = |key| -> Vec<_> {
            let found = document.descendants().filter(|node| node.attribute("key") == Some(key));
            found.map(|node| node.text().unwrap_or_default()).collect()
        };
        if !Format::GraphMl.losses(&file).contains(&ExportLoss::Names) {
            prop_assert_eq!(data("label"), names(&file.map));
        }
        let lowest = file.map.lags().iter().flat_map(|w| w.pairs().into_iter().map(|(i, j)| w.get(i, j)[0]));
        let key = if file.map.crisp_lags().is_ok() { "weight" } else { "lower" };
        prop_assert!(data(key).iter().map(|text| text.parse::<f64>().unwrap()).eq(lowest));
    }
}

#[test]
fn awkward_names_survive_every_format() {
    let ring = Matrix::sparse(AWKWARD.len(), (1..AWKWARD.len()).map(|i| (i - 1, i, 0.5))).unwrap();
    let file = MapFile::new(Map::new(Concept::numbered(AWKWARD), vec![ring.into()]).unwrap());
    for format in READABLE {
        assert_eq!(reread(&file, format).map, file.map, "{format:?}");
    }
}

#[test]
fn names_stay_text_in_csv_and_dot() {
    let file =
        MapFile::new(Map::from_rows(["=A1", "a\"\\N&lt;"], &[[0.0, -1.0], [0.0; 2]]).unwrap());
    let text = |format: Format| String::from_utf8(format.write(&file).unwrap()).unwrap();
    assert!(text(Format::Csv).starts_with(",'=A1,") && text(Format::Csv).contains("\n'=A1,0,-1\n"));
    assert!(text(Format::Dot).contains(r#"n1 [label="a\"\\N&amp;lt;"];"#));
    assert!(text(Format::Dot).contains(r#"n0 -> n1 [label="-1""#));
}

#[test]
fn an_mmp_file_drops_the_scenarios_that_it_would_change() {
    let scenarios = [
        Scenario::new("kept").clamp(0, 1.0),
        Scenario::new("zero").clamp(0, 0.0),
        Scenario::new("start").set(0, 1.0),
    ];
    let scenarios =
        scenarios.map(|scenario| StoredScenario { scenario, ..Default::default() }).to_vec();
    let file = MapFile { scenarios, ..MapFile::new(fish()) };
    assert_eq!(Format::Mmp.losses(&file), [ExportLoss::Settings, ExportLoss::Scenarios(2)]);
    assert_eq!(reread(&file, READABLE[7]).scenarios, file.scenarios[..1]);
}

#[test]
fn losses_that_change_the_model_are_marked() {
    let (mut concepts, mut lags) = fish().into_parts();
    (concepts[0].bias, concepts[1].scaling) = (0.1, Scaling { offset: 1.0, factor: 2.0 });
    lags.push(lags[0].clone());
    let file = MapFile::new(Map::new(concepts, lags).unwrap());
    assert_eq!(
        Format::Csv.losses(&file),
        [ExportLoss::Bias, ExportLoss::Lags, ExportLoss::Scaling]
    );
    assert_eq!(Format::EdgesCsv.losses(&file), [ExportLoss::Bias, ExportLoss::Scaling]);
    assert!(Format::Csv.losses(&file).into_iter().all(ExportLoss::changes_the_model));
    assert!(Format::Json.losses(&file).is_empty());
}
