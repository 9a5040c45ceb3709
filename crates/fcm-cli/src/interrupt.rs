//! Ctrl-C: long work ends early and still gives a result, and a file is written whole.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once};

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// From now on, the first Ctrl-C or request to terminate only sets a flag. A second one ends the program.
pub fn catch() {
    IS_CAUGHT.store(true, Ordering::Relaxed);
    listen();
}

/// Replaces a file. Ctrl-C waits for that, so that no temporary file is left behind.
pub fn replace(path: &Path, write: impl FnOnce() -> fcm_io::Result<()>) -> fcm_io::Result<()> {
    listen();
    // A pipe may block for ever, and needs no temporary file.
    let _writing = (!fcm_io::is_open_stream(path)).then(|| WRITING.lock());
    write()
}

pub fn is_caught() -> bool {
    IS_CAUGHT.load(Ordering::Relaxed)
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

fn listen() {
    static LISTENING: Once = Once::new();
    // If this fails, Ctrl-C ends the program, which harms no file.
    LISTENING.call_once(|| {
        let _ = ctrlc::set_handler(handle);
        #[cfg(unix)]
        let _ = listen_for_termination();
    });
}

fn handle() {
    if !IS_CAUGHT.load(Ordering::Relaxed) || IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
        let _writing = WRITING.lock();
        std::process::exit(130);
    }
}

/// ctrlc can do this too, but would take the hangup even where `nohup` has it ignored.
#[cfg(unix)]
fn listen_for_termination() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGTERM};
    let hangup = (is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handle())).map(drop)
}

/// Only Linux tells this without unsafe code.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some((u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1)) & 1 == 1)
}
