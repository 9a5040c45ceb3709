//! The tasks for maps and panels, in memory.

use std::ops::ControlFlow;

use fcm_core::{Map, Preset, Scenario};
use fcm_io::{Format, Input, MapFile, Rating, StoredScenario, Survey};
use fcm_tasks::check::{CheckRequest, Remedy};
use fcm_tasks::convert::ConvertRequest;
use fcm_tasks::describe::DescribeRequest;
use fcm_tasks::elicit::ElicitRequest;
use fcm_tasks::panel::{CombinedMaps, PanelRequest};
use fcm_tasks::report::ReportRequest;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::sensitivity::{InterventionRequest, SensitivityRequest};
use fcm_tasks::simulate::{RunTables, SimulateRequest};
use fcm_tasks::uncertainty::UncertaintyRequest;
use fcm_tasks::{Context, ErrorKind, FileKind, NoteKind};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn request<T: DeserializeOwned>(fields: Value) -> T {
    serde_json::from_value(fields).unwrap()
}

fn nets_and_fish(weight: f64) -> MapFile {
    MapFile::new(Map::from_rows(["Nets", "Fish"], &[[0.0, weight], [0.0, 0.0]]).unwrap())
}

/// Under the classic rule with tanh, Fish ends at `tanh(weight * Nets)`.
fn combined(weights: &[f64], mut fields: Value) -> CombinedMaps {
    fields["reasoning"] = json!({"rule": "classic", "activation": "tanh"});
    let files =
        (1..).zip(weights).map(|(number, &weight)| (format!("P{number}"), nets_and_fish(weight)));
    request::<PanelRequest>(fields).run(files.collect(), &mut Context::default()).unwrap()
}

fn full_nets() -> Value {
    json!({"clamp": [{"name": "nets", "value": 1.0}]})
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "found {found}, expected {expected}");
}

#[test]
fn a_field_overrides_the_preset_which_overrides_the_file() {
    let mut file = nets_and_fish(-0.8);
    file.settings.conventions.max_steps = 7;
    let mut simulate: SimulateRequest = request(full_nets());
    simulate.reasoning = request(json!({"preset": "mental-modeler", "lambda": 2.0, "phi": 0.5}));
    let mut context = Context::default();
    let simulation = simulate.run(&file, None, &mut context).unwrap();

    assert_close(simulation.runs[0].run.state[1], 1.0 / (1.0 + 1.6_f64.exp()));
    let stated = serde_json::to_value(&simulation.settings).unwrap();
    assert_eq!((&stated["max_steps"], &stated["lambda"]), (&json!(10_000), &json!(2.0)));
    assert!(matches!(context.notes()[0].kind, NoteKind::UnusedParameter { name: "phi", .. }));
    assert!(serde_json::from_value::<SimulateRequest>(json!({"reasoning": {"lamda": 1}})).is_err());
}

#[test]
fn a_long_table_is_streamed_and_can_be_cancelled() {
    let (file, simulate, mut count) = (nets_and_fish(-0.8), SimulateRequest::default(), 0);
    let text = format!("Nets\n{}", "1\n".repeat(20_000));
    let table =
        || Some(ScenarioTable::of_clamps(Input::from_bytes("s.csv", text.clone().into_bytes())));
    let kept = simulate.run_each(&file, table(), &mut Context::default(), &mut |_, results| {
        count += results.len();
        ControlFlow::Continue(())
    });
    assert!(kept.unwrap().runs.len() < 20 && count == 20_000);
    assert_eq!(
        simulate.run(&file, table(), &mut Context::default()).unwrap().table().rows(),
        20_001
    );

    let impatient = &mut Context::default().watched_by(|_| ControlFlow::Break(()));
    assert!(simulate.run(&file, table(), impatient).unwrap_err().is_cancelled());
}

#[test]
fn errors_name_their_field() {
    let mut file = nets_and_fish(-0.8);
    let ban = Scenario::new("Ban").clamp(0, 0.0);
    file.scenarios.push(StoredScenario { scenario: ban, ..Default::default() });
    let error = |fields| {
        request::<SimulateRequest>(fields).run(&file, None, &mut Context::default()).unwrap_err()
    };
    assert_eq!(error(json!({"set": [{"name": "Cod", "value": 1.0}]})).argument, Some("set"));
    assert_eq!(
        error(json!({"stored": ["2"]})).to_string(),
        r#"stored: there is no scenario "2" among ["Ban"]"#
    );
    assert!(matches!(*error(json!({"reasoning": {"rule": "none"}})).kind, ErrorKind::Misuse(_)));
}

#[test]
fn a_check_advises_a_lambda_at_which_it_has_a_proof() {
    let file = MapFile::new(Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]]).unwrap());
    let check = |lambda: f64| {
        let reasoning = json!({"rule": "classic", "activation": "tanh", "lambda": lambda});
        request::<CheckRequest>(json!({"reasoning": reasoning}))
            .run(&file, &mut Context::default())
            .unwrap()
    };
    // The loop's gain is lambda squared.
    let Some(Remedy::LowerLambda(safe)) = check(3.0).remedy() else { panic!("no advice") };
    assert!((0.9..=1.0).contains(&safe), "{safe}");
    assert_eq!(serde_json::to_value(check(safe)).unwrap()["verdict"], "unique");
}

#[test]
fn a_table_keeps_no_settings_and_refuses_a_bias() {
    let (mut convert, context) = (ConvertRequest::default(), &mut Context::default());
    convert.reasoning.preset = Some(Preset::Fcmpy);
    let csv = Format::from_extension("csv").unwrap();
    let overrides = convert.run(nets_and_fish(0.5), csv, context).unwrap().overrides;
    assert!(
        matches!(&overrides[..], [only] if only.name == "preset" && only.value.as_deref() == Some("fcmpy"))
    );

    let plain = nets_and_fish(0.5).map;
    let mut concepts = plain.concepts().to_vec();
    concepts[0].bias = 0.3;
    let biased = MapFile::new(Map::new(concepts, plain.lags().to_vec()).unwrap());
    assert!(matches!(
        *convert.run(biased.clone(), csv, context).unwrap_err().kind,
        ErrorKind::Lossy(_)
    ));
    assert!(
        !ConvertRequest { force: true, ..convert }
            .run(biased, csv, context)
            .unwrap()
            .losses
            .is_empty()
    );
}

#[test]
fn maps_are_weighed_by_name_and_described() {
    let maps = combined(&[-0.2, -0.6], json!({"weights": [{"name": "p2.csv", "value": 3.0}]}));
    let context = &mut Context::default();
    let file = fcm_tasks::aggregate::run(&maps, context).unwrap();
    assert_close(file.map.lags()[0].get(0, 1)[0], -0.5);
    assert_eq!(file.settings.rule.name, "classic");
    let found = request::<DescribeRequest>(json!({"from": "Nets", "to": "Fish"}))
        .run(&maps, context)
        .unwrap();
    assert_close(found.paths.unwrap()[0].gain, -0.5);
    assert_close(found.agreement.unwrap().similarity[0][1], 1.0);
}

#[test]
fn one_map_varies_its_weights_and_several_their_people() {
    let estimate: UncertaintyRequest = request(json!({"scenarios": full_nets()}));
    let mut context = Context::default();
    let alone = estimate.run(&combined(&[0.5], json!({})), None, &mut context).unwrap();
    assert!(alone.sampling.varies_weights && context.notes()[0].kind == NoteKind::WeightsVaried);
    assert!((alone.runs[0].high[1].atanh() - 0.595).abs() < 0.005);

    let maps = combined(&[0.2, 0.6], json!({}));
    let several = estimate.run(&maps, None, &mut context).unwrap();
    assert_close(several.runs[0].change[1], 0.4_f64.tanh());
    assert!(several.runs[0].low[1].is_nan() && several.sampling.varies_people);
    let impatient = &mut Context::default().watched_by(|_| ControlFlow::Break(()));
    assert!(estimate.run(&maps, None, impatient).unwrap_err().is_cancelled());
}

#[test]
fn the_only_edge_drives_the_whole_result() {
    let (maps, context) = (combined(&[0.5], json!({})), &mut Context::default());
    let asked = json!({"scenarios": full_nets()});
    let drivers = request::<SensitivityRequest>(asked.clone()).run(&maps, None, context).unwrap();
    assert_close(drivers.runs[0].sensitivity.edges[0].influence, 0.5_f64.tanh());
    let intervene: InterventionRequest =
        request(json!({"impact": [{"name": "Nets", "value": 0.3}]}));
    assert_close(intervene.run(&maps, context).unwrap().change[1], (0.5 * 0.3_f64.tanh()).tanh());
    let page = request::<ReportRequest>(asked).run(&maps, None, context).unwrap().page.to_html();
    assert!(page.contains("Fish changes by +0.4621 under Nets = 1."));
}

#[test]
fn a_denial_weakens_an_edge_unless_counted_as_fcmpy_does() {
    let rating = |term: &str| Rating {
        from: "A".into(),
        to: "B".into(),
        term: term.into(),
        place: String::new(),
    };
    let survey =
        Survey { experts: 2, ratings: vec![rating("+M"), rating("no causality")], notes: vec![] };
    let weight = |as_fcmpy| {
        let found =
            ElicitRequest { as_fcmpy, ..Default::default() }.run(&survey, &mut Context::default());
        found.unwrap().edges[0].weight
    };
    assert_close(weight(false), 0.25);
    assert_close(weight(true), 0.5);
}

#[test]
fn changes_are_listed_by_size_and_levels_as_in_the_map() {
    let map = Map::from_rows(["Fish", "Nets"], &[[0.0, 0.0], [-0.8, 0.0]]).unwrap();
    let simulate: SimulateRequest = request(json!({
        "clamp": [{"name": "Nets", "value": 1.0}],
        "reasoning": {"rule": "classic", "activation": "sigmoid", "lambda": 1.0},
    }));
    let found = simulate.run(&MapFile::new(map.clone()), None, &mut Context::default()).unwrap();
    let mut tables = RunTables::new(&map);
    let changes = tables.changes(&found.runs[0]);
    assert_eq!(changes.columns[0].cells, ["Nets".into(), "Fish".into()]);
    // Nets goes from 0.5 to 1, and Fish from sigmoid(-0.4) = 0.4013 to sigmoid(-0.8) = 0.3100.
    assert_eq!([0, 1].map(|row| changes.column("%").unwrap().text(row)), ["+100.0", "-22.7"]);
    assert_eq!(tables.levels(&found.baseline).columns[0].cells, ["Fish".into(), "Nets".into()]);
}

#[test]
fn a_files_kind_goes_by_its_content() {
    let kind = |name: &str, text: &'static str| {
        FileKind::of(text.as_bytes(), || Ok(Input::from_bytes(name, text)))
    };
    assert_eq!(kind("a.csv", "from,to,weight\nNets,Fish,-0.8\n"), Some(FileKind::Map));
    assert_eq!(kind("a.txt", "input x\noutput y\nALWAYS y = 1 + 2 * x"), Some(FileKind::Rules));
    assert_eq!(kind("a.txt", "<svg></svg>"), Some(FileKind::Chart));
    assert_eq!(kind("a.csv", "x,y\n1,2\n3,4\n5,6\n"), None);
}
