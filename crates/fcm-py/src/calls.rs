//! Runs a task without the interpreter's lock. Notes become warnings, Ctrl-C cancels, and no panic gets out.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use fcm_cli::embedding::Use;
use fcm_data::observer::{Countdown, Progress};
use fcm_tasks::{Context, Note, Registry};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::{Failure, Result, note_in_words};

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);

/// How often a waiting caller looks for Ctrl-C, and moves its progress bar.
const TICK: Duration = Duration::from_millis(50);

thread_local! {
    /// Each calling thread has its own, so that no call waits for another's. Rayon's global pool is never used.
    static POOL: RefCell<Option<Pool>> = const { RefCell::new(None) };
    static IS_OWN_POOL: Cell<bool> = const { Cell::new(false) };
}

/// What a task works with.
pub struct Call<'a> {
    pub context: Context<'a>,
    notes: &'a RefCell<Vec<String>>,
}

/// The first exception that Python raised while Rust called it, kept until that call has unwound.
#[derive(Debug, Default)]
pub struct Raised(Mutex<Option<PyErr>>);

struct Pool {
    process: u32,
    size: usize,
    threads: Option<ThreadPool>,
}

#[derive(Default)]
struct Shared {
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Call<'_> {
    pub fn notes(&self, notes: impl IntoIterator<Item: Display>) {
        self.notes.borrow_mut().extend(notes.into_iter().map(|note| note.to_string()));
    }

    pub fn table_notes(
        &self,
        argument: &'static str,
        notes: impl IntoIterator<Item = fcm_data::Note>,
    ) {
        self.notes(
            notes
                .into_iter()
                .map(|note| note_in_words(&Note { argument: Some(argument), kind: note.into() })),
        );
    }
}

impl Raised {
    /// Calls Python, unless it has raised before.
    pub fn attempt<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        let first = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if first().is_some() {
            return None;
        }
        Python::attach(call).map_err(|error| *first() = Some(error)).ok()
    }

    pub fn check(&self) -> Result<()> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .map_or(Ok(()), |error| Err(Failure::Python(error)))
    }
}

impl Drop for Pool {
    /// A forked child has none of its parent's threads, and could wait for ever on a lock that one of them held.
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.threads.take());
        }
    }
}

/// Runs work on the caller's pool, while the caller looks after Ctrl-C and the progress bar.
pub fn perform<T: Send + 'static>(
    py: Python<'_>,
    table_use: Use,
    work: impl FnOnce(&mut Call<'_>) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (shared, (sender, mut receiver)) = (Arc::new(Shared::default()), mpsc::channel());
    let seen = Arc::clone(&shared);
    let observer = move |progress: Progress| {
        seen.done.store(progress.done.to_bits(), Ordering::Relaxed);
        if seen.is_cancelled.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let size = hooks(py)?.call_method0(intern!(py, "thread_count"))?.extract()?;
    spawn(size, move || _ = sender.send(with_notes(observer, work)))?;

    let mut bar: Option<Bound<'_, PyAny>> = None;
    let (began, mut countdown) = (Instant::now(), Countdown::default());
    let waited = loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(TICK)) {
            Ok(finished) => break Ok(finished),
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                break Err(Failure::Panic("the work was lost".into()).into());
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        let now = began.elapsed().as_secs_f64();
        countdown.record(now, f64::from_bits(shared.done.load(Ordering::Relaxed)));
        if let Err(error) = tick(py, &mut bar, countdown.done(), countdown.seconds_left(now)) {
            // The work owns its data, and ends at its next report. Later calls need not wait for that.
            shared.is_cancelled.store(true, Ordering::Relaxed);
            POOL.take();
            break Err(error);
        }
    };
    bar.map(|bar| bar.call_method0("close")).transpose()?;
    conclude(py, table_use, waited?)
}

/// Runs work on the calling thread alone: what is too short to hand over, or calls Python itself.
pub fn perform_here<T: Send>(
    py: Python<'_>,
    table_use: Use,
    work: impl FnOnce(&mut Call<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    let finished =
        py.detach(|| with_notes(|_| ControlFlow::Continue(()), |call| guarded(|| work(call))));
    conclude(py, table_use, finished)
}

/// Runs work on the calling thread, with any lock that it holds. What would be parallel runs in turn.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    if !IS_OWN_POOL.replace(true) {
        // It fails only on a thread that belongs to a pool already.
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
    without_panic(work)
}

/// Panics, so that a test can see what Python gets.
#[pyfunction]
pub fn panic(py: Python<'_>) -> PyResult<()> {
    perform(py, Use::NewRows, |_| panic!("as asked"))
}

fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)))
}

fn hooks(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static HOOKS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    Ok(HOOKS.get_or_try_init(py, || py.import("fcmkit._hooks").map(Bound::unbind))?.bind(py))
}

/// A size of 0 is a thread for each core.
fn spawn(size: usize, job: impl FnOnce() + Send + 'static) -> Result<()> {
    POOL.with_borrow_mut(|pool| {
        let process = std::process::id();
        if pool.as_ref().is_none_or(|pool| (pool.process, pool.size) != (process, size)) {
            let threads = ThreadPoolBuilder::new().num_threads(size).build();
            let threads = threads
                .map_err(|error| Failure::Value(format!("cannot start {size} threads: {error}")))?;
            *pool = Some(Pool { process, size, threads: Some(threads) });
        }
        if let Some(Pool { threads: Some(threads), .. }) = pool {
            threads.spawn(job);
        }
        Ok(())
    })
}

fn with_notes<T>(
    observer: impl FnMut(Progress) -> ControlFlow<()>,
    work: impl FnOnce(&mut Call<'_>) -> Result<T>,
) -> (Result<T>, Vec<String>) {
    let notes = RefCell::default();
    let listener =
        |heard: &[Note]| Vec::extend(&mut notes.borrow_mut(), heard.iter().map(note_in_words));
    let context = Context::new(&REGISTRY).watched_by(observer).heard_by(listener);
    let result = without_panic(|| work(&mut Call { context, notes: &notes }));
    (result, notes.take())
}

fn tick<'py>(
    py: Python<'py>,
    bar: &mut Option<Bound<'py, PyAny>>,
    done: f64,
    seconds_left: Option<f64>,
) -> PyResult<()> {
    py.check_signals()?;
    let bar = match bar {
        Some(bar) => bar,
        None => bar.insert(hooks(py)?.call_method0("ProgressBar")?),
    };
    bar.call_method1("show", (done, seconds_left)).map(drop)
}

/// Notes come first, as they may explain an error.
fn conclude<T>(
    py: Python<'_>,
    table_use: Use,
    (result, notes): (Result<T>, Vec<String>),
) -> PyResult<T> {
    if !notes.is_empty() {
        hooks(py)?.call_method1(intern!(py, "warn"), (notes,))?;
    }
    result.map_err(|failure| failure.raised(table_use))
}
