//! Serves the page and the editor to a browser on the same machine.
//!
//! Every address begins with the token. Below that are the page's files, and:
//!
//! | Request | Does |
//! |---|---|
//! | `GET host` | Gives the examples, and the given file as it is now |
//! | `POST editors/NAME` | Hands a message to the editor of that name, which is made on first use |
//! | `PUT file` | Replaces the given file, if its checksum is that of `If-Match`; status 412 if not |

mod file;
mod guard;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::header::{CONTENT_TYPE, IF_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::serve::ListenerExt;
pub use file::GivenFile;
use guard::Guard;
use serde_json::json;

use crate::page::{Example, FILES};
use crate::{Editor, MAX_MESSAGE_BYTES};

/// A page has one for each kind of question. The longest unused is dropped, and its page opens it again.
const MOST_EDITORS: usize = 48;
/// Below the ports that systems hand out by themselves.
const USUAL_PORTS: std::ops::Range<u16> = 20_000..30_000;
const JSON: [(axum::http::HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];

/// A server that listens, but does not answer until it [runs](Self::run).
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    guard: Guard,
    shared: Shared,
}

#[derive(Debug)]
struct Shared {
    examples: Vec<Example>,
    /// What tells this file's unsaved work from another's, in the browser's storage.
    place: String,
    file: Mutex<Option<GivenFile>>,
    /// The last used is last.
    editors: Mutex<Vec<(String, Arc<Mutex<Editor>>)>>,
}

impl Server {
    /// Listens on 127.0.0.1. A browser keeps unsaved work by port, so without a `port` one file always
    /// gets the same one, or any if that is taken.
    ///
    /// # Errors
    /// If the port is taken, or the system has no randomness for the token.
    pub fn bind(
        file: Option<GivenFile>,
        examples: Vec<Example>,
        port: Option<u16>,
    ) -> io::Result<Self> {
        let path = file.as_ref().map(GivenFile::whole_path).unwrap_or_default();
        // Each of a file's maps has unsaved work of its own.
        let sheet = file.as_ref().and_then(|file| file.reading.options.sheet.as_deref());
        let named = [path.as_os_str().as_encoded_bytes(), sheet.unwrap_or_default().as_bytes()];
        let place = fcm_io::checksum(&named.join(&0));
        let spread = u16::from_str_radix(&place[..4], 16).unwrap_or_default();
        let usual = USUAL_PORTS.start + spread % (USUAL_PORTS.end - USUAL_PORTS.start);
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| bind(usual).or_else(|_| bind(0)), bind)?;
        let guard = Guard::new(listener.local_addr()?.port())?;
        let shared = Shared { examples, place, file: Mutex::new(file), editors: Mutex::default() };
        Ok(Self { listener, guard, shared })
    }

    /// The page's address, with its token.
    pub fn address(&self) -> String {
        self.guard.address()
    }

    /// Answers until the program ends.
    ///
    /// # Errors
    /// If the system cannot serve.
    pub fn run(self) -> io::Result<()> {
        let routes = Router::new()
            .route("/{token}/", get(async || asset("index.html")))
            .route("/{token}/{name}", get(async |Path((_, name)): Named| asset(&name)))
            .route("/{token}/host", get(host))
            .route("/{token}/editors/{name}", post(answer))
            .route("/{token}/file", put(save))
            .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
            .layer(axum::middleware::from_fn_with_state(Arc::new(self.guard), guard::admit))
            .with_state(Arc::new(self.shared));
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // A slider's answer must not wait for more to send.
            axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), routes).await
        })
    }
}

/// The token, and the name that follows it.
type Named = Path<(String, String)>;

fn asset(name: &str) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    match FILES.iter().find(|(known, _)| *known == name) {
        Some(&(_, text)) => ([(CONTENT_TYPE, kind)], text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn host(State(shared): State<Arc<Shared>>) -> Response {
    off_thread(move || {
        let given = lock(&shared.file).as_ref().map(GivenFile::describe);
        (
            JSON,
            json!({"examples": shared.examples, "place": shared.place, "given": given}).to_string(),
        )
    })
    .await
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    Path((_, name)): Named,
    message: String,
) -> Response {
    let editor = {
        let mut editors = lock(&shared.editors);
        let known = editors.iter().position(|(other, _)| *other == name);
        let editor = known.map(|at| editors.remove(at).1).unwrap_or_default();
        editors.push((name, Arc::clone(&editor)));
        let spare = editors.len().saturating_sub(MOST_EDITORS);
        editors.drain(..spare);
        editor
    };
    off_thread(move || (JSON, lock(&editor).answer(&message))).await
}

async fn save(State(shared): State<Arc<Shared>>, headers: HeaderMap, bytes: Bytes) -> Response {
    let expected = headers.get(IF_MATCH).and_then(|value| value.to_str().ok()).map(str::to_owned);
    off_thread(move || match lock(&shared.file).as_mut() {
        Some(file) => file.save(&bytes, expected.as_deref().unwrap_or_default()),
        None => (StatusCode::NOT_FOUND, "no file was given".into()),
    })
    .await
}

/// Runs slow work aside, so that other requests go on.
async fn off_thread<T: IntoResponse + Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|panic| (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string())).into_response()
}

/// Edits are made on a copy, so what a panic leaves behind is still whole.
fn lock<T>(shared: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
