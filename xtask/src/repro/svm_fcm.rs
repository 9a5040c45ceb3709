use std::path::Path;

use anyhow::{Context, Result};
use fcm_data::model::Folds;
use fcm_data::statistics::{Correlation, MeanDifference, corrected_t_test, correlation, mcnemar};
use fcm_data::{DateOrder, parse_date};
use fcm_io::{FrameReader, Input};
use fcm_ml::{Dataset, Estimator, Predictor, Samples};

use super::claim::{self, Claim, Measured};
use super::classifiers::estimator;
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "svm-fcm",
    about: "\"A Hybrid Prediction Model Integrating Fuzzy Cognitive Maps with Support Vector Machines\" (ICEIS 2017).\n\
        Accuracies are on occupancy test 1 / occupancy test 2 / Pima's last 192 rows; a figure holds within 0.01.\n\
        The paper's maps were drawn by experts and cannot be read off it, so ours has every significant edge to\n\
        the output. That map sees the weekday flag and the five sensors, and all other models the sensors only.\n\
        LDA has a diagonal covariance. The paper's Table 4 fits all 768 Pima rows, test rows included; our models\n\
        use the training rows. **We find no dependable gain over the linear SVM:** only test 2's rows give a small\n\
        p, and consecutive minutes are not independent, as the test by days shows.",
    is_quick: true,
    run,
};

const OCCUPANCY: [&str; 8] = [
    "Weekday",
    "Seconds",
    "Temperature",
    "Humidity",
    "Light",
    "CO2",
    "Humidity ratio",
    "Occupancy",
];
const PIMA: [&str; 9] =
    ["Pregnancies", "Glucose", "Pressure", "Skin", "Insulin", "BMI", "Pedigree", "Age", "Diabetes"];
/// The paper's Tables 2 and 4 above the diagonal, row by row. The second has its digits cut off.
const TABLE_2: [f64; 28] = [
    -0.01, 0.42, 0.11, 0.28, 0.39, 0.24, 0.38, 0.26, 0.02, 0.09, 0.21, 0.10, 0.08, -0.14, 0.65,
    0.56, 0.15, 0.54, 0.04, 0.44, 0.96, 0.13, 0.66, 0.23, 0.91, 0.63, 0.71, 0.30,
];
const TABLE_4: [f64; 36] = [
    0.129, 0.141, -0.081, -0.073, 0.017, -0.033, 0.544, 0.221, 0.152, 0.057, 0.331, 0.221, 0.137,
    0.263, 0.466, 0.207, 0.088, 0.281, 0.041, 0.239, 0.065, 0.436, 0.392, 0.183, -0.113, 0.074,
    0.197, 0.185, -0.042, 0.130, 0.140, 0.036, 0.292, 0.033, 0.173, 0.238,
];

/// The paper's data. The three occupancy files lie end to end.
struct Paper {
    rooms: Data,
    pima: Data,
    /// Where the two test files begin, and each row's day.
    edges: [usize; 2],
    days: Vec<usize>,
}

/// Rows whose last column is the class, and which columns the models see.
struct Data {
    all: Samples,
    /// For the hybrid's map, and for everything else.
    seen: [Vec<usize>; 2],
}

fn run(_: &Output) -> Result<Report> {
    let Paper { rooms, pima, edges, days } = Paper::load()?;
    let first_file = rooms.all.pick(&(0..edges[0]).collect::<Vec<_>>());
    let splits = [
        (&rooms, 0..edges[0], edges[0]..edges[1]),
        (&rooms, 0..edges[0], edges[1]..days.len()),
        (&pima, 0..576, 576..768),
    ];
    let hits = |method: &str| {
        let each = splits.iter().map(|(data, training, test)| {
            data.hits(
                method,
                &training.clone().collect::<Vec<_>>(),
                &test.clone().collect::<Vec<_>>(),
            )
        });
        each.collect::<Result<Vec<_>>>()
    };

    let (mut claims, mut tables) = (Vec::new(), String::new());
    for (number, rows, names, published, tolerance) in [
        (2, &first_file, &OCCUPANCY[..], &TABLE_2[..], 0.005),
        (4, &pima.all, &PIMA, &TABLE_4, 0.001),
    ] {
        let (gap, table) = correlations(rows, names, published);
        tables += &format!(
            "\nTable {number}: our r and p above the diagonal, and the paper's r below it.\n\n{table}"
        );
        let what = format!("Table {number}: the largest difference in a correlation");
        claims.push(Claim::new(
            what,
            format!("within {tolerance}"),
            Measured::within(&[gap], &[tolerance], 4, tolerance / 10.0),
            gap <= tolerance,
        ));
    }
    let (svm, hybrid) = ("linear-svm", "svm-fcm");
    let methods = [
        (
            "Tables 3 and 5: weighted k-NN",
            "knn",
            Some([0.9790, 0.9601, 0.7344]),
            [0.9257, 0.9328, 0.7240],
        ),
        ("LDA", "lda shrinkage=1", Some([0.9674, 0.9520, 0.7760]), [0.9707, 0.9641, 0.7708]),
        ("Linear SVM", svm, Some([0.9782, 0.9937, 0.7760]), [0.9786, 0.9923, 0.7760]),
        ("Classification tree", "tree", Some([0.9764, 0.9726, 0.7448]), [0.9088, 0.9345, 0.7188]),
        ("SVM-FCM", hybrid, Some([0.9790, 0.9945, 0.7865]), [0.9790, 0.9933, 0.7812]),
        (
            "The map alone, with the strongest edges",
            "correlation-map edges=strongest",
            None,
            [0.9786, 0.9931, 0.7760],
        ),
        ("Majority class", "trivial", None, [0.6353, 0.7899, 0.6354]),
    ];
    for (name, method, published, recorded) in methods {
        let ours: Vec<_> = hits(method)?.iter().map(|on_test| share(on_test)).collect();
        let holds = published.map(|all| all.iter().zip(&ours).all(|(a, b)| (a - b).abs() <= 0.01));
        let published = published
            .map(|all| all.map(|figure| format!("{figure:.4}")).join(" / "))
            .unwrap_or_default();
        claims.push(Claim::new(
            name,
            published,
            Measured::within(&ours, &recorded, 4, 0.006),
            holds,
        ));
    }

    let only = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|&(&a, &b)| a && !b).count();
    let tests: Vec<_> = hits(hybrid)?
        .iter()
        .zip(hits(svm)?)
        .map(|(a, b)| mcnemar(only(a, &b), only(&b, a)))
        .collect();
    let what = "McNemar's p of SVM-FCM against the linear SVM";
    claims.push(Claim::new(
        what,
        "it is better",
        Measured::within(&tests, &[1.000, 0.006, 1.000], 3, 0.5),
        tests.iter().all(|&p| p < 0.05),
    ));
    let targets = pima.dataset(0, &(0..768).collect::<Vec<_>>())?.targets().clone();
    let repeated: Vec<_> =
        (0..10).map(|seed| Folds::stratified(&targets, 10, Some(seed))).collect();
    let studies = [
        ("each occupancy day left out in turn", &rooms, vec![Folds::new(days)], [0.11, 0.59]),
        ("10 × 10 folds of Pima", &pima, repeated, [0.44, 0.45]),
    ];
    for (name, data, all_folds, recorded) in studies {
        let mut gains = Vec::new();
        for (training, test) in
            all_folds.iter().flat_map(|folds| (0..folds.count()).map(|fold| folds.split(fold)))
        {
            gains.push(
                share(&data.hits(hybrid, &training, &test)?)
                    - share(&data.hits(svm, &training, &test)?),
            );
        }
        let MeanDifference { mean: gain, p } =
            corrected_t_test(&gains, 1.0 / (all_folds[0].count() - 1) as f64);
        let what = format!("Its gain in points / corrected t-test's p, with {name}");
        claims.push(Claim::new(
            what,
            "it is better",
            Measured::within(&[100.0 * gain, p], &recorded, 2, 0.1),
            gain > 0.0 && p < 0.05,
        ));
    }
    Ok(Report { table: claim::table(&claims) + &tables, claims })
}

/// One file of the occupancy data.
struct Occupancy {
    rows: Samples,
    /// Each row's day of the year.
    days: Vec<usize>,
}

impl Paper {
    fn load() -> Result<Self> {
        let folder = crate::fetch::run("occupancy")?.join("occupancy");
        let files = ["datatraining", "datatest", "datatest2"]
            .map(|name| occupancy(&folder.join(format!("{name}.txt"))));
        let files = files.into_iter().collect::<Result<Vec<_>>>()?;
        let edges = [files[0].rows.len(), files[0].rows.len() + files[1].rows.len()];
        let days: Vec<_> = files.iter().flat_map(|file| file.days.clone()).collect();
        let all = Samples::new(
            OCCUPANCY.len(),
            files.iter().flat_map(|file| file.rows.values()).copied().collect(),
        )?;
        let rooms = Data { all, seen: [vec![0, 2, 3, 4, 5, 6], (2..7).collect()] };
        let all =
            super::numbers(&crate::fetch::run("pima")?.join("pima/pima-indians-diabetes.csv"))?;
        let pima = Data { all, seen: [(0..8).collect(), (0..8).collect()] };
        Ok(Self { rooms, pima, edges, days })
    }
}

impl Data {
    fn dataset(&self, view: usize, rows: &[usize]) -> Result<Dataset> {
        let labels = rows.iter().map(|&row| self.label(row)).collect();
        Ok(Dataset::classes(self.features(view, rows), labels)?)
    }

    fn features(&self, view: usize, rows: &[usize]) -> Samples {
        Samples::from_fn(rows.len(), self.seen[view].len(), |row, at| {
            self.all.row(rows[row])[self.seen[view][at]]
        })
    }

    fn label(&self, row: usize) -> usize {
        self.all.row(row)[self.all.width() - 1] as usize
    }

    /// Whether the method gets each test row right.
    fn hits(&self, method: &str, training: &[usize], test: &[usize]) -> Result<Vec<bool>> {
        let view =
            usize::from(!method.starts_with("svm-fcm") && !method.starts_with("correlation-map"));
        let is_map_only = |&at: &usize| !self.seen[1].contains(&self.seen[0][at]);
        let map_only: Vec<_> = (0..self.seen[0].len()).filter(is_map_only).collect();
        let method = match method.starts_with("svm-fcm") {
            true => estimator(&format!(
                "{method} map_only={}",
                format!("{map_only:?}").replace(' ', "")
            ))?,
            false => estimator(method)?,
        };
        let predicted =
            method.fit(&self.dataset(view, training)?)?.classify(&self.features(view, test))?;
        Ok(test.iter().zip(predicted).map(|(&row, class)| class == self.label(row)).collect())
    }
}

fn share(hits: &[bool]) -> f64 {
    hits.iter().filter(|&&is_hit| is_hit).count() as f64 / hits.len() as f64
}

/// The columns of [`OCCUPANCY`], and each row's day.
fn occupancy(path: &Path) -> Result<Occupancy> {
    let frame = FrameReader::open(Input::open(path)?, None)?.read()?.frame;
    let (mut values, mut days) = (Vec::new(), Vec::new());
    for row in 0..frame.rows() {
        let time = parse_date(&frame.columns()[1].values.text(row), DateOrder::YearFirst)
            .context("no date")?;
        values.push(f64::from(time.weekday().to_monday_zero_offset() < 5));
        values.push(time.duration_since(time.start_of_day()).as_secs_f64());
        values.extend(
            frame.columns()[2..].iter().filter_map(|column| Some(column.values.numbers()?[row])),
        );
        days.push(time.day_of_year() as usize);
    }
    Ok(Occupancy { rows: Samples::new(OCCUPANCY.len(), values)?, days })
}

/// The largest difference from the published correlations, and a table of both.
fn correlations(rows: &Samples, names: &[&str], published: &[f64]) -> (f64, String) {
    let (size, mut gap) = (names.len(), 0.0_f64);
    let mut cells = vec![String::new(); size * size];
    for ((i, j), printed) in
        (0..size).flat_map(|i| (i + 1..size).map(move |j| (i, j))).zip(published)
    {
        let Correlation { r, p } = correlation(rows.column(i), rows.column(j));
        gap = gap.max((r - printed).abs());
        let p = if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") };
        (cells[i * size + j], cells[j * size + i]) = (format!("{r:.3} ({p})"), printed.to_string());
    }
    let lines = names
        .iter()
        .zip(cells.chunks(size))
        .map(|(name, row)| format!("| {name} | {} |\n", row.join(" | ")));
    (
        gap,
        format!(
            "| | {} |\n|---|{}\n{}",
            names.join(" | "),
            "---:|".repeat(size),
            lines.collect::<String>()
        ),
    )
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR and the fetched data"]
fn the_hybrid_matches_the_reference_recipe() -> Result<()> {
    use fcm_ml::{CorrelationMap, Edges};

    let folder = std::env::var("FCM_REFERENCE_DIR")?;
    let golden: serde_json::Value = serde_json::from_str(&std::fs::read_to_string(format!(
        "{folder}/golden/theory/svm_fcm.json"
    ))?)?;
    let Paper { rooms, pima, edges, days } = Paper::load()?;
    let rooms = (&rooms, "occupancy", 0..edges[0], vec![edges[0]..edges[1], edges[1]..days.len()]);
    for (data, name, training, tests) in
        [rooms, (&pima, "pima", 0..576, std::iter::once(576..768).collect())]
    {
        let training: Vec<_> = training.collect();
        for (key, word, edges) in
            [("top_k", "strongest", Edges::Strongest), ("star", "significant", Edges::Significant)]
        {
            let (expected, map) =
                (&golden[name][key], CorrelationMap { edges, ..CorrelationMap::default() });
            let assert_near = |found: Vec<f64>, key: &str, allowed: f64| {
                let wanted: Vec<f64> = serde_json::from_value(expected[key].clone())
                    .unwrap_or_else(|_| expected[key].as_f64().into_iter().collect());
                assert!(
                    found.len() == wanted.len()
                        && found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() <= allowed),
                    "{name} {key}: {found:?}, {wanted:?}"
                );
            };
            let model = map.fit(&data.dataset(0, &training)?)?;
            let width = data.seen[0].len();
            assert_near(
                model.weights().column(width).take(width).collect(),
                "weights_to_output",
                1e-6,
            );
            assert_near(model.threshold().into_iter().collect(), "threshold", 1e-6);
            assert_near(
                model.latents(&data.features(0, &training[..5]))?.values().to_vec(),
                "latent_first5_train",
                1e-6,
            );
            let right = |method: &str| -> Result<Vec<f64>> {
                let count = |test: &std::ops::Range<usize>| {
                    Ok(data
                        .hits(method, &training, &test.clone().collect::<Vec<_>>())?
                        .iter()
                        .filter(|&&is_hit| is_hit)
                        .count() as f64)
                };
                tests.iter().map(count).collect()
            };
            assert_near(right(&format!("correlation-map edges={word}"))?, "fcm_test_correct", 0.0);
            // The reference allows a few rows for another solver.
            assert_near(right(&format!("svm-fcm edges={word}"))?, "hybrid_test_correct", 5.0);
            if key == "top_k" {
                assert_near(right("linear-svm")?, "svm_test_correct", 5.0);
            }
        }
    }
    Ok(())
}
