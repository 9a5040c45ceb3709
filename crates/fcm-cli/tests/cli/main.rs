//! Tests of the real binary, each in a folder of its own.

mod bias;
mod boosted;
mod browser;
mod check;
mod convert;
mod curves;
mod drawn_maps;
mod edit;
mod ensembles;
mod file_cases;
mod fill;
mod forecast;
mod forecast_accidents;
mod forecast_cases;
mod fuzz;
mod groups;
mod handouts;
mod kinds;
mod labels;
mod learn;
mod long_files;
mod manual;
mod map_cases;
mod models;
mod panel;
mod pinned;
mod public_maps;
mod registry;
mod revise;
mod roles;
mod rule_files;
mod simulate;
mod sites;
mod solve;
mod stored;
mod stream;
mod stream_cases;
mod stream_surprises;
mod table_cases;
mod table_kinds;
mod usage;
mod whole_series;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

const A_CAUSES_B: &str = ",A,B\nA,0,1\nB,0,0\n";

struct Folder(tempfile::TempDir);

struct Output {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` is split as a shell would.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fcm"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, arguments: &str, stdin: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Output { code: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> Output {
        let output = self.pipe(arguments, "");
        assert_eq!(output.code, 0, "fcm {arguments}\n{}", output.stderr);
        output
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --format json")).stdout).unwrap()
    }

    #[track_caller]
    fn simulate(&self, arguments: &str) -> Value {
        self.json(&format!("simulate {arguments}"))
    }

    /// Asserts the exit code, that nothing is printed as a result, and parts of the message.
    #[track_caller]
    fn fails(&self, code: i32, arguments: &str, parts: &[&str]) {
        let output = self.pipe(arguments, "");
        assert_eq!((output.code, output.stdout.as_str()), (code, ""), "{}", output.stderr);
        assert!(parts.iter().all(|part| output.stderr.contains(part)), "{}", output.stderr);
    }
}

#[track_caller]
fn assert_close(found: &Value, expected: &Value, tolerance: f64) {
    let [a, b] = [found, expected].map(|v| serde_json::from_value::<Vec<f64>>(v.clone()).unwrap());
    let is_close = a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "found {found}, expected {expected}");
}
