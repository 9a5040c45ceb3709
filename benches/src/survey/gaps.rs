//! Where the survey lost the most time.

use super::timing::Timing;
use super::{SIZES, Seconds, Surveyed};
use crate::measure::print_header;

const MOST_SHOWN: usize = 12;
/// Work that takes longer must show its progress.
const PATIENCE: f64 = 2.0;

/// The seconds that are lost, the job and its size, and what was measured.
type Gap = (f64, String, String);

pub fn print(all: &[Surveyed]) {
    let (mut slow, mut quiet) = (Vec::new(), Vec::new());
    for Surveyed { job, sizes } in all {
        for ((size, [rows, columns]), seconds) in SIZES.iter().zip(sizes) {
            let name = || format!("{job}, {size}");
            let allowed = (rows * columns.pow(job.power_of_columns())) as f64;
            let gaps = [growth(&sizes[0].rust, &seconds.rust, allowed)]
                .into_iter()
                .chain(beside_others(seconds));
            slow.extend(gaps.flatten().map(|(lost, words)| (lost, name(), words)));
            quiet.extend(progress(&seconds.rust).map(|(lost, words)| (lost, name(), words)));
        }
    }
    print_worst("The worst gaps in time", "Seconds lost", slow);
    print_worst("The worst gaps in progress", "Seconds", quiet);
}

fn print_worst(title: &str, heading: &str, mut gaps: Vec<Gap>) {
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    print_header(title, &["Job", "Gap", heading]);
    gaps.iter()
        .take(MOST_SHOWN)
        .for_each(|(lost, name, words)| println!("| {name} | {words} | {lost:.1} |"));
}

fn growth(usual: &Timing, larger: &Timing, allowed: f64) -> Option<(f64, String)> {
    let (lost, factor) = (larger.whole() - allowed * usual.whole(), larger.whole() / usual.whole());
    let about = if larger.is_stopped { "about " } else { "" };
    (lost > 0.0)
        .then(|| (lost, format!("grows {about}{factor:.0}×, where the job grows {allowed}×")))
}

fn beside_others(seconds: &Seconds) -> [Option<(f64, String)>; 3] {
    let slower = |ours: Option<f64>, other: Option<f64>, [we, they]: [&str; 2]| {
        let (ours, other) = ours.zip(other).filter(|&(ours, other)| ours > 1.25 * other)?;
        Some((ours - other, format!("{we} takes {:.1}× the time of {they}", ours / other)))
    };
    [
        slower(seconds.command, seconds.rust.finished(), ["the command", "Rust"]),
        slower(seconds.python, seconds.rust.finished(), ["Python", "Rust"]),
        slower(seconds.python, seconds.peer, ["Python", "scikit-learn"]),
    ]
}

/// A long silence, or an estimate that was wrong by more than half the time that was left.
fn progress(timing: &Timing) -> Option<(f64, String)> {
    if timing.silence() > PATIENCE {
        return Some((timing.silence(), "no report".into()));
    }
    let half = timing.finished().filter(|&seconds| seconds > PATIENCE)? / 2.0;
    let left =
        timing.estimate_at(half).filter(|left| (left - half).abs() > (0.5 * half).max(1.0))?;
    Some((
        (left - half).abs(),
        format!("halfway, {left:.1} s were said to be left, and {half:.1} were"),
    ))
}
