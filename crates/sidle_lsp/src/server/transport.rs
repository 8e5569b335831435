//! Messages in and out. `lsp-server`'s own reader stops at the first that is malformed, and this goes on.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, Notification, RequestId};
use serde::Serialize;
use serde_json::{Value, json};
use sidle_format::limits;

/// A file at the limit, escaped.
const MOST_BYTES: u64 = 2 * limits::FILE_BYTES;
const LONGEST_HEADER: u64 = 1 << 16;

/// Something that is no message, and the answer to it.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    cause: String,
}

impl Malformed {
    fn unreadable(cause: impl ToString) -> Self {
        Self { id: Value::Null, code: ErrorCode::ParseError, cause: cause.to_string() }
    }

    /// The library's responses can't have a null id.
    pub fn answer(self) -> Outgoing {
        let error = json!({ "code": self.code as i32, "message": self.cause });
        Outgoing::Text(json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string())
    }
}

pub enum Outgoing {
    Message(Message),
    Text(String),
}

impl Outgoing {
    /// `result` is JSON already. A thousand completions take far longer by way of a [`Value`].
    pub fn result(id: &RequestId, result: &str) -> Self {
        Self::Text(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, json!(id)))
    }

    pub fn notification(method: &str, params: impl Serialize) -> Self {
        Self::Message(Notification::new(method.into(), params).into())
    }

    pub fn write(self, output: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Message(message) => message.write(output),
            Self::Text(body) => {
                write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
                output.flush()
            }
        }
    }
}

/// The next message, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    const NAME: &str = "content-length:";
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The rest of a message of unknown length may come before the next one's header.
        if let Some((_, digits)) = line.rsplit_once(NAME) {
            length = digits.trim().parse::<u64>().ok();
        } else if line.trim().is_empty() {
            break;
        }
    }
    let Some(length) = length.filter(|&length| length <= MOST_BYTES) else {
        let cause = format!("a message needs a `Content-Length` of at most {MOST_BYTES}");
        return Some(Err(Malformed::unreadable(cause)));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&read| read as u64 == length)?;
    Some(parse(&body))
}

fn parse(body: &[u8]) -> Result<Message, Malformed> {
    let value: Value = serde_json::from_slice(body).map_err(Malformed::unreadable)?;
    let id = value.get("id").cloned().unwrap_or_default();
    let is_object = value.is_object();
    match serde_json::from_value(value) {
        // With an id of the wrong type, a request would pass for a notification.
        Ok(Message::Notification(_)) if !id.is_null() => {}
        Ok(message) if is_object => return Ok(message),
        _ => {}
    }
    let id = if id.is_string() || id.is_number() { id } else { Value::Null };
    let cause = "this is not a request, a notification or a response".into();
    Err(Malformed { id, code: ErrorCode::InvalidRequest, cause })
}
