//! Lets long work end early and still give a result.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on, the first Ctrl-C or request to terminate only sets a flag. A second one ends the program.
pub fn catch() {
    // Without a handler Ctrl-C ends the program as usual, which harms no file.
    let _ = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
