//! `fcm evaluate`.

use std::io::Write;

use fcm_io::TableOptions;
use fcm_tasks::evaluate::EvaluateRequest;
use fcm_tasks::whole_series::SeriesEvaluateRequest;

use super::{open_table, whole_series};
use crate::args::{Evaluate, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::print;

pub fn run(args: &Evaluate, console: &Console) -> Result<(), Failure> {
    let (training, mut inputs) = (&args.training, args.training.inputs());
    inputs.extend(args.test.as_deref());
    check_one_pipe(&inputs)?;
    let plot = args.shown.plot(&inputs, console)?;
    let (folds, baselines) = (Some(args.folds), args.baseline.clone());
    let (data, place) = open_table("data", &training.data, &training.table.options(), console)?;
    let open_test = |path| open_table("test", path, &TableOptions::default(), console);
    let (test, test_place) = args.test.as_deref().map(open_test).transpose()?.unzip();
    let found = if let Some(training) = whole_series::request(training, &data, console)? {
        let request = SeriesEvaluateRequest { training, folds, baselines };
        console.perform(|context| request.run(data.into(), test.map(Into::into), context))?
    } else {
        let request = EvaluateRequest { training: training.request(console)?, folds, baselines };
        console.perform(|context| match test {
            Some(test) => request.run_with_test(data, test, context),
            None => request.run(data, context),
        })?
    };

    let test_place = test_place.unwrap_or_default();
    plot.draw(|| found.figure(&place, &test_place))?;
    let text = |out: &mut dyn Write| print::compact(out, &found.blocks(&place, &test_place));
    print::show(args.shown.format, &found, || found.table(), text)
}
