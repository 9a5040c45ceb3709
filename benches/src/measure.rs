//! Timing our code, and running the peers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};

/// Rivals take turns this often, so that a busy spell of the machine does not favour one.
pub const ROUNDS: usize = 3;

pub struct Peers {
    python: PathBuf,
}

impl Peers {
    pub fn new(python: PathBuf) -> Self {
        Self { python }
    }

    /// What a script in `peers/` prints. It runs on one thread, with the best BLAS kernel.
    pub fn run(&self, script: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
        let output = Command::new(&self.python)
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(script))
            .args(args)
            .envs([
                ("OMP_NUM_THREADS", "1"),
                ("OPENBLAS_NUM_THREADS", "1"),
                ("VECLIB_MAXIMUM_THREADS", "1"),
            ])
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE")
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "{script} ended with {}", output.status);
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    /// The seconds, peak bytes and lines of output of the `fcm` command.
    pub fn measure_fcm(&self, args: &[&str]) -> Result<[f64; 3]> {
        let fcm = fcm()?.get_program().to_owned();
        let command =
            [fcm.as_os_str()].into_iter().chain(args.iter().chain(&["--quiet"]).map(OsStr::new));
        let report = self.run("peak_memory.py", command)?;
        let numbers: Vec<f64> = report.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        numbers.try_into().map_err(|_| anyhow!("unexpected report {report:?}"))
    }
}

/// The `fcm` command, without notes.
pub fn fcm() -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name("fcm"));
    command.arg("--quiet");
    Ok(command)
}

/// The seconds that a command takes, without its output.
pub fn command_time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(start.elapsed().as_secs_f64())
}

/// The least seconds of as many calls as fit in a second, and at least one, with the last result.
pub fn best_time<T: Send, E: Into<anyhow::Error>>(
    threads: usize,
    work: impl Fn() -> Result<T, E> + Sync,
) -> Result<(f64, T)> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
        let (began, mut best) = (Instant::now(), f64::INFINITY);
        loop {
            let start = Instant::now();
            let result = std::hint::black_box(work().map_err(Into::into)?);
            best = best.min(start.elapsed().as_secs_f64());
            if began.elapsed().as_secs() >= 1 {
                return Ok((best, result));
            }
        }
    })
}

pub fn print_header(title: &str, columns: &[&str]) {
    println!("\n{title}:\n\n| {} |\n|{}", columns.join(" | "), "---:|".repeat(columns.len()));
}
