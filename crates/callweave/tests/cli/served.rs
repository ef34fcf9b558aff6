//! A running `callweave serve`, and a client that writes requests itself, so that it can write wrong ones.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::scratch::Scratch;

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Served {
    pub process: Child,
    /// As `127.0.0.1:PORT`.
    pub address: String,
    /// Sent with every request.
    pub headers: Vec<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut all = Vec::new();
        // A server that refuses a body may reset the connection after its answer.
        stream.read_to_end(&mut all).ok();
        let all = String::from_utf8(all).unwrap();
        let (head, body) = all.split_once("\r\n\r\n").expect("there was no answer");
        Self {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|it| it.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(
            (self.status, self.header("content-type")),
            (status, Some("application/json")),
            "{self:#?}"
        );
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, message: &str) {
        crate::scratch::assert_has(self.json(status)["error"].as_str().unwrap(), message);
    }
}

pub fn encoded(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs(fields)
        .finish()
}

impl Scratch {
    pub fn server(&self, arguments: &[&str]) -> Command {
        self.command(&[&["--json", "serve", "--bind", "127.0.0.1:0"], arguments].concat())
    }

    pub fn serve(&self) -> Served {
        Served::start(self.server(&[]))
    }
}

impl Served {
    pub fn start(mut command: Command) -> Self {
        let mut process = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let announced: Value = serde_json::from_str(&line).expect("the server did not start");
        let address = announced["url"]
            .as_str()
            .unwrap()
            .strip_prefix("http://")
            .unwrap()
            .to_owned();
        Self {
            process,
            address,
            headers: Vec::new(),
        }
    }

    /// Sends a request's head. `Host` and `Content-Length` are added unless they are given.
    pub fn begin(&self, line: &str, headers: &[&str], length: usize) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let has = |name: &str| headers.iter().any(|it| it.starts_with(name));
        let mut lines = vec![format!("{line} HTTP/1.1"), "Connection: close".to_owned()];
        lines.extend((!has("Host:")).then(|| format!("Host: {}", self.address)));
        lines.extend((!has("Transfer-Encoding:")).then(|| format!("Content-Length: {length}")));
        lines.extend(
            self.headers
                .iter()
                .cloned()
                .chain(headers.iter().map(|&it| it.to_owned())),
        );
        stream
            .write_all((lines.join("\r\n") + "\r\n\r\n").as_bytes())
            .unwrap();
        stream
    }

    /// `line` is a method and a path.
    pub fn send(&self, line: &str, headers: &[&str], body: &str) -> Reply {
        let mut stream = self.begin(line, headers, body.len());
        stream.write_all(body.as_bytes()).ok();
        Reply::read(stream)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send(
            &format!("POST {path}"),
            &["Content-Type: application/json"],
            &body.to_string(),
        )
    }

    /// The result of one MCP request.
    #[track_caller]
    pub fn mcp(&self, query: &str, method: &str, params: Value) -> Value {
        let request =
            serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let headers = [
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
        ];
        self.send(&format!("POST /mcp{query}"), &headers, &request.to_string())
            .json(200)["result"]
            .take()
    }

    /// As a browser gets it, once all of it is worked out.
    pub fn visit(&self, path: &str) -> Reply {
        loop {
            let reply = self.send(&format!("GET {path}"), &["Accept: text/html"], "");
            if !reply.body.contains(" data-pending") {
                return reply;
            }
        }
    }

    /// A page of the repository that is named `project`.
    #[track_caller]
    pub fn page(&self, address: &str) -> String {
        let reply = self.visit(&format!("/r/project/{address}"));
        assert_eq!(reply.status, 200, "{address}: {}", reply.body);
        reply.body
    }

    pub fn submit(&self, address: &str, fields: &[(&str, &str)]) -> Reply {
        let origin = format!("Origin: http://{}", self.address);
        self.send(
            &format!("POST /r/project/{address}"),
            &["Accept: text/html", &origin],
            &encoded(fields),
        )
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
