//! The libraries for binary formats panic on some damaged files. That must end as an error.

use std::cell::Cell;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will be turned into an error about a damaged file. A program's
/// panic hook can then stay silent.
pub fn is_panic_contained() -> bool {
    IS_CONTAINED.get()
}

/// `None` if `read` panics. Whatever it had borrowed must then not be trusted.
#[cfg(any(feature = "workbook", feature = "parquet"))]
pub(crate) fn contained<T>(read: impl FnOnce() -> T) -> Option<T> {
    let outer = IS_CONTAINED.replace(true);
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    IS_CONTAINED.set(outer);
    result.ok()
}
