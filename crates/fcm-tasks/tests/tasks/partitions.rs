//! Learning from partitions gives the map of the whole table, wherever that is cut.

use std::sync::Arc;

use fcm_data::series::{PartitionColumns, SeriesHints};
use fcm_data::{Frame, Random, Values};
use fcm_learn::partitioned::{Answer, Job, Partitions};
use fcm_tasks::Context;
use fcm_tasks::learn::{
    LearnInput, LearnRequest, PartitionSummary, PartitionedInput, PartitionedResult,
};
use serde_json::json;

type Table = Vec<(&'static str, Vec<f64>)>;

#[derive(Debug)]
struct InMemory(PartitionColumns, Vec<Frame>);

impl Partitions for InMemory {
    /// By way of JSON and backwards, as answers may travel and arrive.
    fn ask(&self, jobs: Vec<Job>) -> fcm_learn::Result<Answer> {
        jobs.iter().rev().try_fold(Answer::default(), |all, job| {
            let job: Job = serde_json::from_str(&serde_json::to_string(job).unwrap()).unwrap();
            let answer = job.answer(&self.0.values(&self.1[job.partition()])?)?;
            all.merged(serde_json::from_str(&serde_json::to_string(&answer).unwrap()).unwrap())
        })
    }
}

/// A drives B, B drives C weakly, and D is noise on a large offset.
fn table(run_lengths: &[usize], seed: u64) -> Table {
    let (mut random, mut columns) = (Random::new(seed), [const { Vec::new() }; 6]);
    for (run, &rows) in run_lengths.iter().enumerate() {
        let mut state = [0.0; 4];
        for step in 0..rows {
            let ([a, b, c, _], mut noise) = (state, || random.uniform() - 0.5);
            state = [
                0.5 * a + noise(),
                0.7 * a + 0.2 * b + noise(),
                0.08 * b - 0.3 * c + noise(),
                1e6 + noise(),
            ];
            let row = [run as f64, step as f64].into_iter().chain(state);
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
    }
    ["run", "step", "A", "B", "C", "D"]
        .into_iter()
        .zip(columns)
        .skip(usize::from(run_lengths.len() == 1))
        .collect()
}

fn frame(table: &Table, rows: std::ops::Range<usize>) -> Frame {
    let columns =
        table.iter().map(|(name, values)| (*name, Values::Numbers(values[rows.clone()].to_vec())));
    Frame::new(columns).unwrap().with_declared_types()
}

fn from_partitions(
    table: &Table,
    cuts: &[usize],
    request: &LearnRequest,
) -> fcm_tasks::Result<PartitionedResult> {
    let rows = table[0].1.len();
    let edges = [&[0], cuts, &[rows]].concat();
    let frames: Vec<_> = edges.windows(2).map(|edge| frame(table, edge[0]..edge[1])).collect();
    let (columns, _) =
        PartitionColumns::find(&frame(table, 0..rows.min(1000)), &SeriesHints::default())?;
    let summaries = frames
        .iter()
        .map(|frame| PartitionSummary::of(frame, &columns))
        .collect::<Result<_, _>>()?;
    let partitions = Arc::new(InMemory(columns.clone(), frames));
    request.run_partitioned(
        PartitionedInput { columns, summaries, partitions, prior: None },
        &mut Context::default(),
    )
}

#[test]
fn the_map_and_its_test_are_those_of_the_whole_table_and_no_cut_changes_a_bit() {
    let requests = [
        json!({}),
        json!({"order": 3, "holdout": 0.3}),
        json!({"method": "lasso"}),
        json!({"method": "mcp", "no_bias": true}),
        json!({"method": "bayesian-ridge", "reasoning": {"rule": "rescaled", "activation": "tanh"}}),
        json!({"method": "bounded-least-squares", "edge": ["A->B=0..0.1"], "holdout": 0}),
    ];
    for (seed, lengths) in (0..).zip([vec![2000], vec![700, 300, 1000], vec![50; 40], vec![8; 250]])
    {
        let (table, context) = (table(&lengths, seed), &mut Context::default());
        for request in &requests {
            let request: LearnRequest = serde_json::from_value(request.clone()).unwrap();
            let input =
                LearnInput::from_frame(&frame(&table, 0..2000), &SeriesHints::default(), context)
                    .unwrap();
            let whole = request.run(input, context).unwrap();
            let parted = from_partitions(&table, &[], &request).unwrap();
            for cuts in [&[1000][..], &[0, 1, 2, 255, 256, 257, 257, 700, 1999, 2000]] {
                assert_eq!(
                    from_partitions(&table, cuts, &request).unwrap().learned,
                    parted.learned
                );
            }

            let (expected, found) = (&whole.learned.fit, &parted.learned.fit);
            assert_eq!(
                (found.penalty, &found.remarks),
                (expected.penalty, &expected.remarks),
                "{request:?}"
            );
            assert_eq!(found.confidence, expected.confidence);
            for (found, expected) in found.map.lags().iter().zip(expected.map.lags()) {
                assert_eq!(found.pairs(), expected.pairs(), "{request:?}");
                let gaps = found
                    .pairs()
                    .into_iter()
                    .map(|(i, j)| (found.get(i, j)[0] - expected.get(i, j)[0]).abs());
                assert!(gaps.fold(0.0, f64::max) < 1e-9, "{request:?}");
            }
            for (found, expected) in found.map.concepts().iter().zip(expected.map.concepts()) {
                assert!(
                    found.scaling == expected.scaling && (found.bias - expected.bias).abs() < 1e-9
                );
            }
            let errors = whole.learned.held_out.map(|test| test.one_step.errors());
            assert_eq!(errors.is_some(), parted.learned.held_out.is_some());
            for (found, expected) in
                parted.learned.held_out.iter().flatten().zip(errors.iter().flatten())
            {
                assert!(
                    (found.map - expected.map).abs() + (found.last_step - expected.last_step).abs()
                        < 1e-9
                );
            }
        }
    }
}

#[test]
fn a_time_that_begins_again_begins_a_run_also_at_a_cut() {
    let named = table(&[300; 6], 1);
    let [with, without] = [&named, &named[1..].to_vec()].map(|table| {
        from_partitions(table, &[300, 450], &LearnRequest::default()).unwrap().learned
    });
    assert_eq!(with, without);
}

#[test]
fn what_partitions_cannot_do_is_refused_with_its_cause() {
    let refusal = |change: fn(&mut Table), request| {
        let mut table = table(&[1500, 1500, 1500], 2);
        change(&mut table);
        from_partitions(&table, &[2000, 3000], &serde_json::from_value(request).unwrap())
            .unwrap_err()
            .to_string()
    };
    let walk = |table: &mut Table| (1..4500).for_each(|row| table[2].1[row] += table[2].1[row - 1]);
    let cases = [
        (refusal(|table| table[1].1.swap(1999, 2000), json!({})), "does not rise"),
        (
            refusal(
                |table| table[1].1[2000..3000].iter_mut().for_each(|step| *step += 1.0),
                json!({}),
            ),
            "uneven",
        ),
        (refusal(|table| table[0].1[3000..].fill(0.0), json!({})), "do not stand together"),
        (refusal(|table| table[3].1[2500] = f64::NAN, json!({})), "\"B\""),
        (refusal(walk, json!({})), "\"A\" wanders"),
        (refusal(|_| (), json!({"method": "pso"})), "all rows in one place"),
        (refusal(|_| (), json!({"filter": 0.9})), "all rows in one place"),
        (refusal(|_| (), json!({"reasoning": {"rule": "quasi"}})), "first row"),
    ];
    cases.iter().for_each(|(message, cause)| assert!(message.contains(cause), "{message}"));
}
