//! What a front end with data frames needs beside the files' way.

use fcm_core::{Map, Preset, Scenario};
use fcm_data::schema::Role;
use fcm_data::{Frame, Labels, Random, Values};
use fcm_efs::stream::{Truth, Value};
use fcm_io::{Input, MapFile, ScenarioColumns, StoredScenario, StreamReader};
use fcm_plot::Cell;
use fcm_tasks::fit::FitRequest;
use fcm_tasks::panel::PanelRequest;
use fcm_tasks::rules::RuleModel;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::simulate::{PreparedMap, SimulateRequest};
use fcm_tasks::stream::{NamedStream, StreamRequest};
use fcm_tasks::uncertainty::UncertaintyRequest;
use fcm_tasks::{Context, Registry};
use serde::de::DeserializeOwned;
use serde_json::json;

fn request<T: DeserializeOwned>(fields: serde_json::Value) -> T {
    serde_json::from_value(fields).unwrap()
}

fn uniform(rows: usize, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed);
    (0..rows).map(|_| random.uniform()).collect()
}

fn numbers<const N: usize>(columns: [(&str, Vec<f64>); N]) -> Frame {
    Frame::new(columns.map(|(name, values)| (name, Values::Numbers(values))))
        .unwrap()
        .with_declared_types()
}

fn csv(frame: &Frame) -> Input {
    let line = |row| {
        Vec::from_iter(frame.columns().iter().map(|column| column.values.text(row))).join(",")
    };
    let lines: Vec<_> =
        [frame.headings().join(",")].into_iter().chain((0..frame.rows()).map(line)).collect();
    Input::from_bytes("table.csv", lines.join("\n"))
}

fn lake() -> MapFile {
    let rows = [[0.0, -0.8, 0.3], [0.5, 0.0, 0.9], [-0.4, 0.2, 0.0]];
    MapFile::new(Map::from_rows(["Nets", "Fish", "Birds"], &rows).unwrap())
}

#[test]
fn a_prepared_map_gives_each_request_the_result_and_notes_of_a_fresh_run() {
    let (nets, fish) =
        (json!([{"name": "Nets", "value": 1}]), json!([{"name": "Fish", "value": 0.2}]));
    let mut file = lake();
    let (scenario, settings) =
        (Scenario::new("Ban").clamp(0, 0.0), Some(Preset::Fcmpy.settings().spec()));
    file.scenarios.push(StoredScenario { scenario, settings, hidden: Vec::new() });
    let requests = [
        json!({"clamp": nets}),
        json!({"set": fish}),
        json!({}),
        json!({"clamp": nets, "set": fish}),
        json!({"clamp": nets, "reasoning": {"lambda": 3}}),
        json!({"set": fish, "reasoning": {"lambda": 30}}),
        json!({"clamp": nets, "reasoning": {"start": 0, "phi": 0.5}}),
        json!({"clamp": nets, "amounts": true}),
    ];
    let requests =
        requests.map(|fields| serde_json::from_value::<SimulateRequest>(fields).unwrap());
    let map = PreparedMap::new(file.clone());
    for request in
        requests.iter().flat_map(|first| requests.iter().flat_map(move |next| [first, next]))
    {
        let (mut fresh, mut prepared) = (Context::default(), Context::default());
        let expected = request.run(&file, None, &mut fresh).unwrap();
        let found = map.run_states(request, None, &mut prepared).unwrap();
        assert_eq!(found.states, expected.runs[0].run.state, "{request:?}");
        assert_eq!(found.baseline.state, expected.baseline.run.state, "{request:?}");
        assert_eq!(prepared.notes(), fresh.notes(), "{request:?}");
        assert_eq!(map.is_quick(request), *request != SimulateRequest::default());
    }
}

#[test]
fn the_states_of_a_frame_of_scenarios_are_those_of_its_file() {
    let mut fish = uniform(2000, 1);
    fish[7] = f64::NAN;
    let frame = numbers([("fish", fish), ("Nets", uniform(2000, 2))]);
    for columns in [ScenarioColumns::Clamps, ScenarioColumns::Starts] {
        let (request, context) = (SimulateRequest::default(), &mut Context::default());
        let table = |input| Some(ScenarioTable { input, sheet: None, columns });
        let expected = request.run(&lake(), table(csv(&frame)), context).unwrap().runs;
        let found = PreparedMap::new(lake())
            .run_states(&request, table(Input::from_frame("frame", frame.clone())), context)
            .unwrap();
        assert_eq!((found.outcomes.len(), expected.len()), (2000, 2000));
        for (at, (expected, state)) in expected.iter().zip(found.states.chunks(3)).enumerate() {
            assert_eq!(
                (&*expected.scenario.name, &*expected.run.state),
                (found.names.get(at), state)
            );
            assert_eq!(
                (expected.run.outcome, expected.run.steps),
                (found.outcomes[at], found.steps[at])
            );
        }
    }
}

#[test]
fn samples_that_were_drawn_in_parts_give_the_same_intervals() {
    let context = &mut Context::default();
    let maps = PanelRequest::default().run(vec![("Ann".into(), lake())], context).unwrap();
    let request: UncertaintyRequest =
        request(json!({"scenarios": {"clamp": [{"name": "Nets", "value": 1}]}}));
    let samples: Vec<_> = (0..7)
        .flat_map(|part| request.draw_part(&maps, None, [part, 7], context).unwrap())
        .collect();
    assert_eq!(
        request.join(&maps, None, &samples, context).unwrap().runs,
        request.run(&maps, None, context).unwrap().runs
    );
    assert!(request.join(&maps, None, &samples[1..], context).is_err());
}

#[test]
fn declared_types_outrank_guesses() {
    let names: Vec<_> = (0..60).map(|row| format!("site {row}")).collect();
    let mut depth = uniform(60, 3);
    (depth[4], depth[9], depth[20]) = (-999.0, -999.0, f64::NAN);
    let frame = Frame::new([
        ("Site", Values::Labels(Labels::from_codes(&names, 0..60))),
        ("Date", Values::Numbers((0..60).map(|row| f64::from(20_240_101 + row % 28)).collect())),
        ("Depth", Values::Numbers(depth)),
        ("y", Values::Numbers(uniform(60, 4))),
    ]);
    let read = |frame: &Frame| {
        let request: FitRequest = request(json!({"target": ["y"], "model": "linear"}));
        let fitted = request.run(frame, &mut Context::default()).unwrap();
        let schema = fitted.model.pipeline().schema();
        let has_numbers = schema.field("Date").unwrap().range.is_some();
        (
            fitted.training.roles["Site"],
            has_numbers,
            schema.field("Depth").unwrap().range.unwrap().low < 0.0,
        )
    };
    let frame = frame.unwrap();
    assert_eq!(read(&frame), (Role::Id, false, false));
    assert_eq!(read(&frame.with_declared_types()), (Role::Category, true, true));
}

#[test]
fn whole_weights_are_copies_for_a_model_that_takes_no_weights() {
    let mean = |weights: [f64; 4]| {
        let frame = numbers([
            ("x", vec![0.3, 0.1, 0.9, 0.4]),
            ("y", vec![1.5, 2.5, 4.5, 9.5]),
            ("w", weights.into()),
        ]);
        let fields =
            json!({"target": ["y"], "model": "trivial", "weight": "w", "repeats_rows": true});
        let model = request::<FitRequest>(fields).run(&frame, &mut Context::default())?.model;
        model.predict(&frame).map(|predicted| predicted.scores.values()[0])
    };
    assert!((mean([3.0, 1.0, 4.0, 0.0]).unwrap() - 25.0 / 8.0).abs() < 1e-12);
    assert!(mean([3.0, 1.0, 0.5, 0.0]).unwrap_err().to_string().contains("only whole weights"));
    assert!(mean([1e12, 1.0, 1.0, 1.0]).unwrap_err().to_string().contains("repeated rows"));
}

#[test]
fn a_fitted_stream_learner_learns_on() {
    let line = |slope: f64, rows| {
        let x = uniform(rows, 5);
        numbers([("y", x.iter().map(|x| slope * x).collect()), ("x", x)])
    };
    let (context, spelling) = (&mut Context::default(), Default::default());
    let [rls, tree] = ["rls", "tree"].map(|model| {
        request::<FitRequest>(json!({"target": ["y"], "model": model}))
            .run(&line(1.0, 50), context)
            .unwrap()
            .model
    });
    let later = rls.learning_on(&line(2.0, 5000), &spelling, context).unwrap();
    let half = numbers([("x", vec![0.5])]);
    let [before, after] =
        [rls, later].map(|model| model.predict(&half).unwrap().scores.values()[0]);
    assert!((before - 0.5).abs() < 0.01 && (after - 1.0).abs() < 0.02, "{before}, {after}");
    assert!(tree.learning_on(&half, &spelling, context).is_err());
}

#[test]
fn a_stream_gives_the_same_from_a_file_a_frame_and_named_records() {
    let (a, b) = (uniform(1500, 6), uniform(1500, 7));
    let y: Vec<_> = a.iter().zip(&b).map(|(a, b)| (4.0 * a).sin() * b).collect();
    let frame = numbers([("a", a.clone()), ("b", b.clone()), ("y", y.clone())]);
    let [expected, found] = [csv(&frame), Input::from_frame("frame", frame)].map(|input| {
        let (request, mut table) = (
            request::<StreamRequest>(json!({"targets": ["y"]})),
            StreamReader::open(input, None).unwrap(),
        );
        request.run(&mut table, None, &mut Context::default()).unwrap().rows
    });
    // As text, since the first scores are NaN.
    assert!(format!("{found:?}") == format!("{expected:?}"));

    let record = |row: usize| [("b", Value::Number(b[row])), ("a", Value::Number(a[row]))];
    let (params, registry) = (Default::default(), Registry::built_in());
    let mut stream = NamedStream::start(
        "short-rules",
        &params,
        None,
        &record(0),
        Truth::Values(&[0.0]),
        &registry,
    )
    .unwrap();
    for (row, expected) in expected.columns[0].cells.iter().enumerate() {
        assert_eq!(
            &Cell::from(stream.predict(&record(row)).unwrap().prediction().map(|values| values[0])),
            expected
        );
        stream.learn(&record(row), Truth::Values(&[y[row]])).unwrap();
    }
}

#[test]
fn a_name_that_comes_late_becomes_an_input_of_any_learner() {
    let (a, b, registry) = (uniform(1500, 8), uniform(1500, 9), Registry::built_in());
    for model in ["short-rules", "rls", "almmo"] {
        let record = |row: usize| [("a", Value::Number(a[row])), ("b", Value::Number(b[row]))];
        let mut stream = NamedStream::start(
            model,
            &Default::default(),
            None,
            &record(0)[..1],
            Truth::Values(&[0.0]),
            &registry,
        )
        .unwrap();
        for row in 0..1500 {
            let (known, y) = if row < 50 { (1, a[row] + 1.5) } else { (2, a[row] + 3.0 * b[row]) };
            stream.learn(&record(row)[..known], Truth::Values(&[y])).unwrap();
        }
        let predicted = stream
            .predict(&[("b", Value::Number(0.9)), ("a", Value::Number(0.5))])
            .unwrap()
            .prediction();
        assert!((predicted.unwrap()[0] - 3.2).abs() < 0.1, "{model}: {predicted:?}");
        stream.checkpoint().to_bytes(&registry).unwrap();
    }
}

#[test]
fn a_row_of_a_frame_without_any_value_keeps_its_place() {
    let model = RuleModel::Rules("input x\noutput y\nALWAYS y = 2 * x".parse().unwrap());
    let mut rows = StreamReader::open(
        Input::from_frame("frame", numbers([("x", vec![1.0, f64::NAN, 3.0])])),
        None,
    )
    .unwrap();
    let table =
        model.predict(&mut rows, &[], &Default::default(), &mut Context::default()).unwrap();
    assert_eq!(table.columns[0].cells, [2.0.into(), Cell::Empty, 6.0.into()]);
}
