//! Asking a language server for the definition of each call that is in doubt.

mod connection;
mod locations;
mod servers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io, thread};

use callweave_facts::{FileId, Language};
use callweave_index::{Graph, Progress, Stage};
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use self::connection::{Connection, quoted};
use self::locations::meanings;
pub use self::servers::{SERVERS, Server};
use crate::Findings;
use crate::doubts::doubts;
use crate::findings::Meaning;
use crate::positions::Encoding;
use crate::uri::uri_of;

/// A server drops requests while it takes in a change, and asks for them again.
const MOST_TRIES: u32 = 5;
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(200);
const TRY_AGAIN: [i32; 2] = [
    ErrorCode::ContentModified as i32,
    ErrorCode::ServerCancelled as i32,
];

/// Each message follows the server's name.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("is not installed: there is no `{0}` on PATH")]
    Missing(&'static str),
    #[error("cannot be started: {0}")]
    Unstarted(io::Error),
    #[error("hung: waited {seconds} s for {awaited}")]
    Hung { awaited: String, seconds: u64 },
    #[error("ended before it had answered ({0})")]
    Died(String),
    #[error("does not speak the language server protocol ({0})")]
    Garbled(String),
    #[error("refused to answer ({0})")]
    Refused(String),
}

/// A server that is installed.
pub struct Program {
    pub server: &'static Server,
    path: PathBuf,
}

impl Server {
    /// Folders on `PATH` that are relative are passed over, as they would be the repository's.
    pub fn find(&'static self) -> Result<Program, Fault> {
        let folders = env::var_os("PATH").unwrap_or_default();
        let mut folders = env::split_paths(&folders).filter(|it| it.is_absolute());
        let path = folders.find_map(|it| which::which(it.join(self.program)).ok());
        Ok(Program {
            server: self,
            path: path.ok_or(Fault::Missing(self.program))?,
        })
    }
}

impl Program {
    /// `patience` is for each answer. The server is not started if nothing in its languages is in doubt.
    pub fn settle(
        &self,
        graph: &Graph,
        root: &Path,
        patience: Duration,
        progress: &dyn Progress,
    ) -> Result<Findings, Fault> {
        let mut findings = Findings::new(self.server.name);
        let known = graph.files().iter().filter(|it| {
            it.1.language
                .is_some_and(|it| self.server.languages.contains(&it))
        });
        let mut files = Vec::new();
        for (file, _) in known {
            match doubts(graph, file) {
                doubts if doubts.is_empty() => findings.add_calls(graph, file, Vec::new()),
                doubts => files.push((file, doubts)),
            }
        }
        let Some(&(first, _)) = files.first() else {
            return Ok(findings);
        };
        progress.begin(Stage::Asking, files.len());
        let uri = |file: FileId| uri_of(&root.join(&graph.files()[file].path));
        let scratch = tempfile::tempdir().map_err(Fault::Unstarted)?;
        let (mut connection, encoding) = self.start(root, scratch.path(), &uri(first), patience)?;
        let (mut open, mut refusal, mut has_answered) = (None, None, false);
        for (file, doubts) in &files {
            let (Some(text), uri) = (graph.text(*file), uri(*file)) else {
                continue;
            };
            let document = json!({ "uri": uri, "languageId": language_id(graph, *file), "version": 1, "text": text.as_str() });
            connection.notify("textDocument/didOpen", json!({ "textDocument": document }));
            // Only now, as a server may unload a project that has no file open.
            if let Some(uri) = open.replace(uri.clone()) {
                connection.notify(
                    "textDocument/didClose",
                    json!({ "textDocument": { "uri": uri } }),
                );
            }
            findings.add_file(graph, *file, doubts, |doubt, byte| {
                let position = json!({ "line": doubt.line - 1, "character": encoding.column(text.line(doubt.line), byte) });
                let params = json!({ "textDocument": { "uri": uri }, "position": position });
                let reply = self.definition(&mut connection, &params)?.map_err(|it| refusal = Some(it));
                has_answered |= reply.is_ok();
                let mut meanings = meanings(graph, root, &reply.unwrap_or_default(), encoding);
                if self.server.guesses_overloads && meanings.iter().any(Meaning::is_overloaded) {
                    meanings.clear();
                }
                Ok::<_, Fault>(meanings)
            })?;
            progress.step();
        }
        connection.close();
        match refusal {
            Some(refusal) if !has_answered => Err(Fault::Refused(refusal)),
            _ => Ok(findings),
        }
    }

    fn start(
        &self,
        root: &Path,
        scratch: &Path,
        first_file: &str,
        patience: Duration,
    ) -> Result<(Connection, Encoding), Fault> {
        let server = self.server;
        let mut command = Command::new(&self.path);
        // Not in the root, where a version manager's shim would let the repository choose the program that runs.
        command
            .args(server.arguments)
            .envs(server.environment.iter().copied())
            .current_dir(scratch);
        if let Some(flag) = server.data_flag {
            command.arg(flag).arg(scratch.join("data"));
        }
        let options = (server.options)(&self.path, first_file);
        let settings = (server.settings)(&options);
        let mut connection = Connection::open(server, command, settings, patience)?;
        let hello = json!({
            "processId": std::process::id(),
            "clientInfo": { "name": "callweave", "version": env!("CARGO_PKG_VERSION") },
            "rootUri": uri_of(root),
            "workspaceFolders": [{ "uri": uri_of(root), "name": "root" }],
            "initializationOptions": options,
            "capabilities": {
                "general": { "positionEncodings": ["utf-8", "utf-32", "utf-16"] },
                "workspace": { "configuration": true },
                // A server that expects to be asked for diagnostics does not spend time on them unasked.
                "textDocument": { "definition": { "linkSupport": true }, "diagnostic": { "dynamicRegistration": true } },
                "experimental": { "serverStatusNotification": true },
            },
        });
        let reply = connection
            .request("initialize", &hello)?
            .map_err(|it| Fault::Refused(quoted(&it.message)))?;
        let encoding = match reply["capabilities"]["positionEncoding"].as_str() {
            Some("utf-8") => Encoding::Utf8,
            Some("utf-32") => Encoding::Utf32,
            _ => Encoding::Utf16,
        };
        connection.notify("initialized", json!({}));
        connection.wait_until_ready()?;
        Ok((connection, encoding))
    }

    /// The inner error is the server's own, for this one position.
    fn definition(
        &self,
        connection: &mut Connection,
        params: &Value,
    ) -> Result<Result<Value, String>, Fault> {
        if let Some(method) = self.server.proof {
            let proof = ask(connection, method, params)?;
            if !proof.as_ref().is_ok_and(|it| it.get(0).is_some()) {
                return Ok(proof.map(|_| Value::Null));
            }
        }
        ask(connection, "textDocument/definition", params)
    }
}

fn ask(
    connection: &mut Connection,
    method: &str,
    params: &Value,
) -> Result<Result<Value, String>, Fault> {
    let mut tries = 1;
    loop {
        match connection.request(method, params)? {
            Err(error) if TRY_AGAIN.contains(&error.code) && tries < MOST_TRIES => {
                thread::sleep(PAUSE_BETWEEN_TRIES)
            }
            reply => return Ok(reply.map_err(|it| quoted(&it.message))),
        }
        tries += 1;
    }
}

fn language_id(graph: &Graph, file: FileId) -> &'static str {
    let file = &graph.files()[file];
    match file.path.rsplit('.').next() {
        Some("tsx") => "typescriptreact",
        Some("jsx") => "javascriptreact",
        _ => file.language.map_or("", Language::name),
    }
}
