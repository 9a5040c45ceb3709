//! Builds `xtask/fuzz` with libFuzzer's coverage, and runs it on each parser.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{printed, succeed};

const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub fn run(names: &[String], seconds: u32) -> Result<()> {
    let (sources, folder) = (crate::root().join("xtask/fuzz"), crate::target().join("fuzz"));
    // With a named target, the flags do not reach build scripts.
    let host = printed(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--target", host.trim(), "--target-dir"]).arg(&folder);
    succeed(build.current_dir(&sources).env("RUSTFLAGS", COVERAGE))?;

    let mut names = names.to_vec();
    if names.is_empty() {
        for seed in fs::read_dir(sources.join("seeds"))? {
            names.push(seed?.file_name().to_string_lossy().into());
        }
    }
    let mut failed = Vec::new();
    for name in names {
        let corpus = folder.join("corpus").join(&name);
        fs::create_dir_all(&corpus)?;
        fs::copy(sources.join("seeds").join(&name), corpus.join("seed"))?;
        let mut fuzzer = Command::new(folder.join(host.trim()).join("debug/fcm-fuzz"));
        fuzzer.arg(corpus).args(["-max_len=4096", "-timeout=10", "-rss_limit_mb=4000"]);
        fuzzer.args([format!("-max_total_time={seconds}"), format!("-artifact_prefix={name}-")]);
        fuzzer.current_dir(&folder).env("FCM_PARSER", &name).env("RAYON_NUM_THREADS", "1");
        failed.extend(succeed(&mut fuzzer).is_err().then_some(name));
    }
    ensure!(failed.is_empty(), "{} has inputs on which these fail: {failed:?}", folder.display());
    Ok(())
}
