//! `fcm bias`.

use std::io::Write;

use fcm_tasks::bias::CAVEAT;

use super::open_table;
use crate::args::Bias;
use crate::console::Console;
use crate::failure::Failure;
use crate::print;

pub fn run(args: &Bias, console: &Console) -> Result<(), Failure> {
    let plot = args.shown.plot(&[&args.data], console)?;
    let (data, place) = open_table("data", &args.data, &args.table.options(), console)?;
    let found = console.perform(|context| args.request().run(data, context))?;
    if args.shown.is_csv() {
        console.note(CAVEAT);
    }
    plot.draw(|| found.chart(&place).to_svg())?;
    let text = |out: &mut dyn Write| print::compact(out, &found.blocks(&place));
    print::show(args.shown.format, &found, || found.table(), text)
}
