//! What every classifier and regressor must do with a table's own columns.

use fcm_data::model::Estimator;
use fcm_data::{Frame, Labels, Random, Values};
use fcm_tasks::fit::FitRequest;
use fcm_tasks::predict::Predictions;
use fcm_tasks::registry::Kind;
use fcm_tasks::{Context, Model, NoteKind};
use serde_json::json;

use super::{Case, REGISTRY, as_series, cases, gap};

const ROWS: usize = 160;
const CLERKS: [&str; 3] = ["Ada", "Bo", "Cy"];

/// `charge` almost copies `minutes`, and `clerk` has no effect. The last two are targets.
fn columns(seed: u64) -> Vec<(&'static str, Values)> {
    let mut random = Random::new(seed);
    let [minutes, calls, noise] =
        [(); 3].map(|()| (0..ROWS).map(|_| random.normal()).collect::<Vec<_>>());
    let clerks: Labels = (0..ROWS).map(|_| CLERKS[random.below(3)]).collect();
    let level = |row: usize| minutes[row] + 0.7 * calls[row] + 0.2 * noise[row];
    let numbers = |value: &dyn Fn(usize) -> f64| Values::Numbers((0..ROWS).map(value).collect());
    vec![
        ("minutes", numbers(&|row| 180.0 + 50.0 * minutes[row])),
        ("clerk", Values::Labels(clerks)),
        ("charge", numbers(&|row| (17.0 * (180.0 + 50.0 * minutes[row])).round() / 100.0)),
        ("calls", numbers(&|row| 5.0 + calls[row])),
        ("cost", numbers(&level)),
        (
            "left",
            Values::Labels(
                (0..ROWS).map(|row| if level(row) > 0.3 { "yes" } else { "no" }).collect(),
            ),
        ),
    ]
}

fn fit(
    case: &Case,
    target: &str,
    columns: Vec<(&str, Values)>,
    context: &mut Context<'_>,
) -> Option<Model> {
    let other = if target == "cost" { "left" } else { "cost" };
    let is_series =
        REGISTRY.estimator(case.name(), &case.params).unwrap().intake().needs_time_order;
    let columns = if is_series { in_time_order(columns) } else { columns };
    let request = FitRequest {
        blocked: is_series.then_some(true),
        target: vec![target.into()],
        ignore: vec![other.into()],
        model: case.name().into(),
        params: case.params.clone(),
        ..FitRequest::default()
    };
    match request.run(&Frame::new(columns).unwrap(), context) {
        Err(error) if error.to_string().contains(" predicts ") => None,
        fitted => Some(fitted.unwrap().model),
    }
}

fn in_time_order(columns: Vec<(&str, Values)>) -> Vec<(&str, Values)> {
    let (_, costs) = columns.iter().find(|column| column.0 == "cost").unwrap();
    let rows = as_series(costs.numbers().unwrap());
    let picked = |values: &Values| match values.numbers() {
        Some(numbers) => Values::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
        None => Values::Labels(rows.iter().map(|&row| values.text(row)).collect()),
    };
    columns.iter().map(|(name, values)| (*name, picked(values))).collect()
}

fn quick_cases() -> Vec<Case> {
    let quick = json!({"iterations": 40, "particles": 6, "evaluations": 200, "rounds": 40});
    cases(
        Kind::Fit,
        &quick,
        &[("rltcn", json!({"hidden": 20})), ("thresholds", json!({"method": "cma-es"}))],
    )
}

/// Calls `check` with each model of each target that it takes.
fn each_model(mut check: impl FnMut(&Case, &str, &Model) -> Option<String>) {
    let mut faults = Vec::new();
    for (case, target) in quick_cases().iter().flat_map(|case| [(case, "cost"), (case, "left")]) {
        let fault = fit(case, target, columns(1), &mut Context::default())
            .and_then(|model| check(case, target, &model));
        faults.extend(fault.map(|fault| format!("{} for {target}: {fault}", case.name())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn predict_with(model: &Model, name: &str, values: Values) -> Predictions {
    let mut columns = columns(2);
    columns.iter_mut().find(|column| column.0 == name).unwrap().1 = values;
    model.predict(&Frame::new(columns).unwrap()).unwrap()
}

#[test]
fn an_unseen_category_gets_the_mean_prediction_over_the_known_ones() {
    let training = columns(1).swap_remove(1).1;
    each_model(|_, _, model| {
        let of = |clerk: &str| {
            let found =
                predict_with(model, "clerk", Values::Labels([clerk; ROWS].into_iter().collect()));
            found.probabilities.unwrap_or(found.scores).values().to_vec()
        };
        let mut mean = vec![0.0; of("Ada").len()];
        for clerk in CLERKS {
            let share =
                (0..ROWS).filter(|&row| training.text(row) == clerk).count() as f64 / ROWS as f64;
            mean.iter_mut().zip(of(clerk)).for_each(|(mean, value)| *mean += share * value);
        }
        Some(gap(&of("Dee"), &mean)).filter(|&gap| gap > 1e-5).map(|gap| gap.to_string())
    });
}

#[test]
fn a_blank_is_filled_from_its_near_copy() {
    each_model(|case, _, model| {
        let known = model.predict(&Frame::new(columns(2)).unwrap()).unwrap().scores;
        let blank = predict_with(model, "charge", Values::Numbers(vec![f64::NAN; ROWS])).scores;
        let moved =
            known.values().iter().zip(blank.values()).map(|(a, b)| (a - b).abs()).sum::<f64>()
                / known.values().len() as f64;
        let usual = known.column(0).map(|score| (score - known.means()[0]).abs()).sum::<f64>()
            / ROWS as f64;
        // These also fit the rounding in which the two differ, so they have only the relative bound.
        let fits_rounding = ["class-per-output", "thresholds", "lda"].contains(&case.name());
        let is_far = !fits_rounding && moved * known.width() as f64 > 0.05;
        (is_far || moved > 0.2 * usual + 1e-12).then(|| format!("{moved} beside {usual}"))
    });
}

#[test]
fn a_far_input_counts_as_one_width_beyond_the_range() {
    let calls = columns(1).swap_remove(3).1;
    let [low, high] = [f64::min, f64::max]
        .map(|end| calls.numbers().unwrap().iter().copied().reduce(end).unwrap());
    each_model(|_, _, model| {
        let [far, edge] = [1e9, 2.0 * high - low]
            .map(|calls| predict_with(model, "calls", Values::Numbers(vec![calls; ROWS])).scores);
        Some(gap(far.values(), edge.values())).filter(|&gap| gap > 1e-9).map(|gap| gap.to_string())
    });
}

#[test]
fn the_order_of_the_columns_changes_no_model() {
    each_model(|case, target, model| {
        let reversed =
            fit(case, target, columns(1).into_iter().rev().collect(), &mut Context::default())?;
        let [a, b] = [model, &reversed]
            .map(|model| model.predict(&Frame::new(columns(2)).unwrap()).unwrap().scores);
        Some(gap(a.values(), b.values())).filter(|&gap| gap > 1e-6).map(|gap| gap.to_string())
    });
}

/// Every list of numbers in a file, as it is and in standard deviations or ranges of the training columns.
fn gives_away_a_row(model: &Model) -> bool {
    fn lists(value: &serde_json::Value, all: &mut Vec<f64>) {
        match value {
            serde_json::Value::Array(items) => items.iter().for_each(|item| lists(item, all)),
            serde_json::Value::Object(fields) => {
                fields.values().for_each(|field| lists(field, all))
            }
            other => all.extend(other.as_f64()),
        }
    }
    let mut stored = Vec::new();
    lists(&serde_json::to_value(model.pipeline()).unwrap(), &mut stored);
    let training = columns(1);
    let is_stored = |column: usize, row: usize| {
        let values = training[column].1.numbers().unwrap();
        let [low, high] =
            [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap());
        let mean = values.iter().sum::<f64>() / ROWS as f64;
        let spread =
            (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / ROWS as f64).sqrt();
        let forms =
            [values[row], (values[row] - mean) / spread, (values[row] - low) / (high - low)];
        forms.iter().any(|form| stored.iter().any(|number| (number - form).abs() < 1e-10))
    };
    (0..ROWS).any(|row| is_stored(0, row) && is_stored(3, row))
}

#[test]
fn a_model_that_holds_rows_says_so_and_the_manual_lists_it() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/models.md"))
            .unwrap();
    let listed = manual.split("These models also hold training rows").nth(1).unwrap();
    let mut caught = 0;
    each_model(|case, target, model| {
        let mut context = Context::default();
        fit(case, target, columns(1), &mut context);
        let says_so =
            context.notes().iter().any(|note| note.kind == NoteKind::HoldsRows(case.name().into()));
        // The manual names the stream learners that hold none, and the other models that hold some.
        let is_listed = listed.contains(&format!("`{}`", case.name()))
            != case.listing.kinds().contains(&Kind::Stream);
        caught += usize::from(gives_away_a_row(model));
        let is_right = (says_so || !gives_away_a_row(model))
            && (says_so == is_listed || case.name() == "svm-fcm");
        (!is_right).then(|| format!("it says so: {says_so}; it is listed: {is_listed}"))
    });
    assert!(caught >= 3, "the search for rows found {caught}");
}
