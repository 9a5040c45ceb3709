//! Ctrl-C: long work ends early and still gives a result, and a file is written whole.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// From now on, the first Ctrl-C or request to terminate only sets a flag. A second one ends the program.
pub fn catch() {
    IS_CAUGHT.store(true, Ordering::Relaxed);
    listen();
}

/// Replaces a file. Ctrl-C waits for that, so that no temporary file is left behind.
pub fn replace_file(path: &Path, bytes: &[u8]) -> fcm_io::Result<()> {
    listen();
    // A pipe may block for ever, and needs no temporary file.
    let _writing = (path.is_file() || !path.exists()).then(|| WRITING.lock());
    fcm_io::replace_file(path, bytes)
}

fn listen() {
    // This fails if it is done already. Without a handler Ctrl-C ends the program, which harms no file.
    let _ = ctrlc::set_handler(|| {
        if !IS_CAUGHT.load(Ordering::Relaxed) || IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            let _writing = WRITING.lock();
            std::process::exit(130);
        }
    });
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
