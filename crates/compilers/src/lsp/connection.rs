//! A language server's process, and requests that end in an answer or in a fault.
//!
//! Each pipe has a thread, so that a server which neither reads nor writes cannot hold this one past a deadline.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::Value;

use super::{Fault, Server};

/// How long a server that is done, or is dying, gets to end by itself.
const GRACE: Duration = Duration::from_secs(2);
const PAUSE_BETWEEN_POLLS: Duration = Duration::from_millis(10);
/// Enough of its standard error to say why it ended.
const MOST_LAST_BYTES: usize = 400;

pub(super) struct Connection {
    child: Child,
    outgoing: Sender<Message>,
    incoming: Receiver<io::Result<Message>>,
    last_words: Receiver<String>,
    server: &'static Server,
    settings: Value,
    patience: Duration,
    requests: i32,
    is_ready: bool,
}

/// On one line, and with nothing that would drive a terminal.
pub(super) fn quoted(words: &str) -> String {
    let words = words[..words.floor_char_boundary(MOST_LAST_BYTES)].replace(char::is_control, " ");
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Without indented lines, which are a stack trace's in every language.
fn tail(pipe: impl Read) -> String {
    let mut tail = VecDeque::new();
    let (mut starts_line, mut is_indented) = (true, false);
    for byte in BufReader::new(pipe).bytes().map_while(Result::ok) {
        if starts_line {
            is_indented = matches!(byte, b' ' | b'\t');
        }
        starts_line = byte == b'\n';
        tail.extend((!is_indented).then_some(byte));
        if tail.len() > MOST_LAST_BYTES {
            tail.pop_front();
        }
    }
    quoted(&String::from_utf8_lossy(tail.make_contiguous()))
}

impl Connection {
    pub fn open(
        server: &'static Server,
        mut command: Command,
        settings: Value,
        patience: Duration,
    ) -> Result<Self, Fault> {
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().map_err(Fault::Unstarted)?;
        let (Some(mut input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        let (outgoing, to_write) = mpsc::channel::<Message>();
        thread::spawn(move || to_write.iter().try_for_each(|it| it.write(&mut input)));
        let (read, incoming) = mpsc::channel();
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            while let Some(message) = Message::read(&mut output).transpose() {
                let is_last = message.is_err();
                if read.send(message).is_err() || is_last {
                    break;
                }
            }
        });
        let (heard, last_words) = mpsc::channel();
        thread::spawn(move || heard.send(tail(errors)));
        Ok(Self {
            child,
            outgoing,
            incoming,
            last_words,
            server,
            settings,
            patience,
            requests: 0,
            is_ready: server.is_ready.is_none(),
        })
    }

    /// A server that is gone shows at the next request.
    fn send(&self, message: Message) {
        self.outgoing.send(message).ok();
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    pub fn request(
        &mut self,
        method: &str,
        params: &Value,
    ) -> Result<Result<Value, ResponseError>, Fault> {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.to_owned(), params).into());
        let began = Instant::now();
        loop {
            let response = self.receive(began, method)?;
            if let Some(response) = response.filter(|it| it.id == self.requests.into()) {
                return Ok(response.response_result);
            }
        }
    }

    pub fn wait_until_ready(&mut self) -> Result<(), Fault> {
        let began = Instant::now();
        while !self.is_ready {
            self.receive(began, "the project to load")?;
        }
        Ok(())
    }

    /// Deals with what is not a response. Such chatter wins the server no time.
    fn receive(&mut self, began: Instant, awaited: &str) -> Result<Option<Response>, Fault> {
        let left = self.patience.checked_sub(began.elapsed());
        match left.map_or(Err(RecvTimeoutError::Timeout), |it| {
            self.incoming.recv_timeout(it)
        }) {
            Ok(Ok(Message::Response(response))) => return Ok(Some(response)),
            Ok(Ok(Message::Request(request))) => self.reply(request),
            Ok(Ok(Message::Notification(it))) => {
                self.is_ready |= self
                    .server
                    .is_ready
                    .is_some_and(|test| test(&it.method, &it.params));
            }
            Ok(Err(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                return Err(Fault::Garbled(quoted(&cause.to_string())));
            }
            Ok(Err(_)) | Err(RecvTimeoutError::Disconnected) => return Err(self.death()),
            Err(RecvTimeoutError::Timeout) => {
                let (awaited, seconds) = (awaited.to_owned(), self.patience.as_secs());
                return Err(Fault::Hung { awaited, seconds });
            }
        }
        Ok(None)
    }

    /// Whatever else a server asks, such as to edit a file or to choose an action, gets nothing.
    fn reply(&self, request: Request) {
        let setting = |item: &Value| {
            let section = item["section"].as_str().unwrap_or_default();
            section
                .split('.')
                .fold(&self.settings, |it, key| &it[key])
                .clone()
        };
        let result = match (&*request.method, request.params["items"].as_array()) {
            ("workspace/configuration", Some(items)) => items.iter().map(setting).collect(),
            _ => Value::Null,
        };
        self.send(Response::new_ok(request.id, result).into());
    }

    fn ending(&mut self) -> Option<String> {
        let began = Instant::now();
        while began.elapsed() < GRACE {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status.to_string());
            }
            thread::sleep(PAUSE_BETWEEN_POLLS);
        }
        None
    }

    fn death(&mut self) -> Fault {
        let how = self
            .ending()
            .unwrap_or_else(|| "it closed its output".to_owned());
        Fault::Died(match self.last_words.recv_timeout(GRACE) {
            Ok(words) if !words.is_empty() => format!("{how}; it said: {words}"),
            _ => how,
        })
    }

    /// Its answers stand even if it will not leave in good order.
    pub fn close(mut self) {
        self.patience = GRACE;
        if self.request("shutdown", &Value::Null).is_ok() {
            self.notify("exit", Value::Null);
            // This closes its input, which is what some servers wait for.
            self.outgoing = mpsc::channel().0;
            self.ending();
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
