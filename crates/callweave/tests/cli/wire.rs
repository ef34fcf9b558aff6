//! A client that writes the protocol's lines itself, so that it can write wrong ones.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Wire {
    server: Child,
    lines: Receiver<String>,
}

impl Wire {
    /// Starts a server, and shakes hands.
    pub fn open(mut command: Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = piped.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|it| sender.send(it.ok()?).ok()));
        let mut wire = Self { server, lines };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": { "name": "test", "version": "0" },
        });
        wire.request(0, "initialize", hello);
        wire.receive();
        wire.notify("notifications/initialized", json!({}));
        wire
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        let input = self.server.stdin.as_mut().unwrap();
        input.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn request(&mut self, id: usize, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.send(request.to_string());
    }

    pub fn begin_call(&mut self, id: usize, tool: &str, arguments: Value) {
        let params = json!({ "name": tool, "arguments": arguments });
        self.request(id, "tools/call", params);
    }

    pub fn receive(&self) -> Value {
        let line = self.lines.recv_timeout(PATIENCE);
        serde_json::from_str(&line.expect("the server did not answer")).unwrap()
    }

    /// The text of a call that must succeed, once the index is ready.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        loop {
            self.begin_call(1, tool, arguments.clone());
            let reply = self.receive();
            if !text_of(&reply).starts_with("Still indexing") {
                return text_of(&reply).to_owned();
            }
        }
    }
}

#[track_caller]
pub fn text_of(reply: &Value) -> &str {
    assert_eq!(reply["result"]["isError"], false, "{reply}");
    reply["result"]["content"][0]["text"].as_str().unwrap()
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}
