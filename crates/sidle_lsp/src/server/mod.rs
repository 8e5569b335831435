//! The protocol: one loop that answers the editor first, and checks files when it has nothing to answer.

mod client;
mod documents;
mod requests;
mod reviews;
mod transport;
mod uri;

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::Value;

use self::client::Client;
use self::documents::Document;
pub use self::reviews::Reviewer;
use self::reviews::{Reviewed, Reviews};
use self::transport::{Malformed, Outgoing};
use crate::project::Project;

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked for `shutdown` first.
    Orderly,
    /// It didn't.
    Abrupt,
}

/// Serves one editor, until it sends `exit` or closes `input`.
///
/// # Errors
/// When `output` can't be written, or a thread can't be started.
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    mut output: impl Write,
    review: Reviewer,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let mut server = Server::new(Reviews::spawn(review, sender.clone())?);
    thread::Builder::new().name("input".into()).spawn(move || {
        while let Some(read) = transport::read(&mut input)
            && sender.send(Event::Read(read)).is_ok()
        {}
        _ = sender.send(Event::Closed);
    })?;
    loop {
        let event = match events.recv_timeout(server.rest()) {
            Ok(Event::Read(Ok(Message::Notification(it)))) if it.method == "exit" => break,
            Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => break,
            event => event.ok(),
        };
        match event {
            Some(Event::Read(Err(malformed))) => server.outbox.push(malformed.answer()),
            Some(Event::Read(Ok(Message::Request(request)))) => server.request(request),
            Some(Event::Read(Ok(Message::Notification(it)))) => server.notification(it),
            Some(Event::Reviewed(reviewed)) => server.reviewed(reviewed),
            Some(_) => {}
            None => _ = guarded(|| server.work()),
        }
        server.outbox.drain(..).try_for_each(|message| message.write(&mut output))?;
    }
    Ok(if server.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt })
}

enum Event {
    Read(Result<Message, Malformed>),
    Reviewed(Reviewed),
    Closed,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

/// A result, as JSON.
type Answer = Result<String, Refusal>;

/// Why a request has no result.
struct Refusal(ErrorCode, String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, error.to_string())
    }
}

struct Server {
    phase: Phase,
    client: Client,
    project: Project,
    /// The one that was edited last comes first.
    documents: Vec<Document>,
    reviews: Reviews,
    /// When to look at the disk again. Not every editor tells of changes there.
    next_refresh: Instant,
    outbox: Vec<Outgoing>,
}

impl Server {
    fn new(reviews: Reviews) -> Self {
        Self {
            phase: Phase::Starting,
            client: Client::default(),
            project: Project::default(),
            documents: Vec::new(),
            reviews,
            next_refresh: Instant::now(),
            outbox: Vec::new(),
        }
    }

    /// How long it can wait for the editor before it has [work](Self::work) to do.
    fn rest(&self) -> Duration {
        match self.chore() {
            Some(_) => Duration::ZERO,
            None if self.documents.is_empty() => Duration::MAX,
            None => self.next_refresh.saturating_duration_since(Instant::now()),
        }
    }

    fn request(&mut self, Request { id, method, params }: Request) {
        let answer = guarded(|| self.answer(&method, params));
        let failed = || Err(Refusal(ErrorCode::InternalError, format!("`{method}` failed")));
        self.outbox.push(match answer.unwrap_or_else(failed) {
            Ok(result) => Outgoing::result(&id, &result),
            Err(Refusal(code, cause)) => {
                Outgoing::Message(Response::new_err(id, code as i32, cause).into())
            }
        });
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        let refuse = |code, cause: &str| Err(Refusal(code, cause.into()));
        match (self.phase, method) {
            (Phase::Starting, "initialize") if params.is_object() => {
                (self.client, self.project.folders) =
                    (Client::new(&params), client::folders(&params));
                self.phase = Phase::Running;
                Ok(self.client.greeting().to_string())
            }
            (Phase::Starting, "initialize") => {
                refuse(ErrorCode::InvalidParams, "expected an object")
            }
            (Phase::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::Running, "initialize") => {
                refuse(ErrorCode::InvalidRequest, "it is initialized already")
            }
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "it has been shut down"),
            (Phase::Running, "shutdown") => {
                self.check_all();
                self.reviews.cancel();
                self.documents.clear();
                self.phase = Phase::ShutDown;
                Ok(Value::Null.to_string())
            }
            (Phase::Running, _) => self.query(method, params),
        }
    }

    fn notification(&mut self, Notification { method, params }: Notification) {
        if self.phase == Phase::Running
            && let Some(Err(error)) = guarded(|| self.note(&method, params))
        {
            // A notification has no answer, so its fault goes in the editor's log.
            let entry = serde_json::json!({ "type": 1, "message": format!("`{method}`: {error}") });
            self.outbox.push(Outgoing::notification("window/logMessage", entry));
        }
    }
}

/// A bug shouldn't cost the user their session. The panic's message goes to standard error, which editors log.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
