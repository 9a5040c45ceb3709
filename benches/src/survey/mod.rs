//! Every task and every registry entry, through Rust, the command and Python, at three sizes.

mod gaps;
mod inputs;
mod job;
mod timing;

use std::fs;

use anyhow::{Context, Result, ensure};
use inputs::Inputs;
use job::Job;
use timing::Timing;

use crate::measure::{Peers, command_time, print_header};

/// Each with the factors on the usual rows and columns.
const SIZES: [(&str, [usize; 2]); 3] =
    [("usual", [1, 1]), ("10× rows", [10, 1]), ("10× columns", [1, 10])];

/// One job at one size. The other doors are tried only if Rust finished.
struct Seconds {
    rust: Timing,
    command: Option<f64>,
    python: Option<f64>,
    peer: Option<f64>,
}

struct Surveyed {
    job: Job,
    sizes: Vec<Seconds>,
}

pub fn run(peers: &Peers) -> Result<()> {
    let mut all: Vec<_> =
        Job::all().into_iter().map(|job| Surveyed { job, sizes: Vec::new() }).collect();
    for (_, [rows, columns]) in SIZES {
        let folder = tempfile::tempdir()?;
        let place = folder.path().to_string_lossy();
        peers.run("jobs.py", ["inputs", &place, &rows.to_string(), &columns.to_string()])?;
        let inputs = Inputs::read(folder.path())?;
        for Surveyed { job, sizes } in &mut all {
            let rust =
                if sizes.is_empty() { job.find_form(&inputs) } else { Timing::of(job, &inputs) };
            let rust = rust.with_context(|| job.to_string())?;
            let command =
                (!rust.is_stopped).then(|| command_time(&mut job.command(&inputs)?)).transpose()?;
            sizes.push(Seconds { rust, command, python: None, peer: None });
        }
        let mut in_python =
            |door: &str,
             is_wanted: fn(&Job) -> bool,
             slot: fn(&mut Seconds) -> &mut Option<f64>| {
                let latest = all
                    .iter_mut()
                    .filter_map(|Surveyed { job, sizes }| Some((&*job, sizes.last_mut()?)));
                let (jobs, seconds): (Vec<&Job>, Vec<&mut Seconds>) = latest
                    .filter(|(job, seconds)| is_wanted(job) && !seconds.rust.is_stopped)
                    .unzip();
                fs::write(folder.path().join("jobs.json"), serde_json::to_vec(&jobs)?)?;
                let printed = peers.run("jobs.py", [door, &place])?;
                ensure!(printed.lines().count() == jobs.len(), "{door} printed {printed:?}");
                for (seconds, line) in seconds.into_iter().zip(printed.lines()) {
                    *slot(seconds) = Some(line.parse()?);
                }
                anyhow::Ok(())
            };
        in_python("fcmkit", |_| true, |seconds| &mut seconds.python)?;
        in_python("sklearn", Job::has_peer, |seconds| &mut seconds.peer)?;
    }
    gaps::print(&all);
    print_tables(&all);
    let path = std::env::current_exe()?.with_file_name("survey.csv");
    Ok(fs::write(path, to_csv(&all))?)
}

fn print_tables(all: &[Surveyed]) {
    let headings = ["Job", SIZES[0].0, SIZES[1].0, SIZES[2].0];
    let print_rows = |is_wanted: fn(&Job) -> bool, cell: &dyn Fn(&Seconds) -> String| {
        for Surveyed { job, sizes } in all.iter().filter(|surveyed| is_wanted(&surveyed.job)) {
            println!("| {job} | {} |", sizes.iter().map(cell).collect::<Vec<_>>().join(" | "));
        }
    };
    let shown = |seconds: Option<f64>| {
        seconds.map_or("stopped".into(), |seconds| format!("{:.0}", 1e3 * seconds))
    };
    print_header(
        "Each task with its defaults, in milliseconds through Rust / the command / Python",
        &headings,
    );
    print_rows(|job| job.entry.is_none(), &|seconds| {
        [seconds.rust.finished(), seconds.command, seconds.python].map(shown).join(" / ")
    });
    print_header(
        "Fitting and predicting from Python: our milliseconds, and the speed-up over scikit-learn",
        &headings,
    );
    print_rows(Job::has_peer, &|seconds| match seconds.python.zip(seconds.peer) {
        Some((ours, theirs)) => format!("{}, {:.1}×", shown(Some(ours)), theirs / ours),
        None => shown(None),
    });
}

fn to_csv(all: &[Surveyed]) -> String {
    let mut text = "task,entry,size,rust,command,python,peer\n".to_owned();
    for Surveyed { job, sizes } in all {
        for ((size, _), seconds) in SIZES.iter().zip(sizes) {
            let times = [seconds.rust.finished(), seconds.command, seconds.python, seconds.peer];
            let times =
                times.map(|time| time.map_or_else(String::new, |time| format!("{time:.4}")));
            text += &format!(
                "{},{},{size},{}\n",
                job.task,
                job.entry.unwrap_or_default(),
                times.join(",")
            );
        }
    }
    text
}
