//! `git http-backend` on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, RwLock};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::scratch::{Outcome, Scratch};

pub const TOKEN: &str = "the-git-token-of-this-test";

pub struct GitHost {
    pub url: String,
    scratch: Scratch,
    /// Each request's head.
    pub heads: Arc<Mutex<Vec<String>>>,
    /// While it is locked, a fetch waits after its first request.
    pub gate: Arc<RwLock<()>>,
}

/// A repository whose name starts with `private` needs [`TOKEN`].
fn serve(
    mut stream: BufReader<TcpStream>,
    root: &Path,
    heads: &Mutex<Vec<String>>,
    gate: &RwLock<()>,
) -> Option<()> {
    let lines = Vec::from_iter(
        stream
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|it| !it.is_empty()),
    );
    heads.lock().unwrap().push(lines.join("\n"));
    let header = |name: &str| {
        lines
            .iter()
            .find_map(|it| it.strip_prefix(name)?.strip_prefix(": "))
            .unwrap_or_default()
    };
    let (method, rest) = lines.first()?.split_once(' ')?;
    let target = rest.split(' ').next()?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
    stream.read_exact(&mut body).ok()?;
    if path.starts_with("/private")
        && header("Authorization")
            != format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}"))
            )
    {
        return stream
            .get_mut()
            .write_all(b"HTTP/1.0 401 X\r\nWWW-Authenticate: Basic realm=\"x\"\r\n\r\n")
            .ok();
    }
    drop((method == "POST").then(|| gate.read()));
    let mut command = Command::new("git");
    command
        .arg("http-backend")
        .env_clear()
        .env("PATH", std::env::var_os("PATH")?)
        .env("GIT_PROJECT_ROOT", root);
    command.envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
    ]);
    command.envs(
        [
            ("CONTENT_TYPE", "Content-Type"),
            ("HTTP_CONTENT_ENCODING", "Content-Encoding"),
            ("GIT_PROTOCOL", "Git-Protocol"),
        ]
        .map(|it| (it.0, header(it.1))),
    );
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    child.stdin.take()?.write_all(&body).ok();
    let output = child.wait_with_output().ok()?.stdout;
    let status = output
        .strip_prefix(b"Status: ")
        .map_or(&b"200"[..], |it| &it[..3]);
    stream
        .get_mut()
        .write_all(&[b"HTTP/1.0 ", status, b" X\r\n", &output].concat())
        .ok()
}

impl GitHost {
    pub fn start() -> Self {
        let (listener, scratch) = (TcpListener::bind("127.0.0.1:0").unwrap(), Scratch::new(&[]));
        let host = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            scratch,
            heads: Arc::default(),
            gate: Arc::default(),
        };
        let shared = Arc::new((
            host.scratch.root.clone(),
            host.heads.clone(),
            host.gate.clone(),
        ));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    serve(BufReader::new(stream), &shared.0, &shared.1, &shared.2)
                });
            }
        });
        host
    }

    pub fn folder(&self, name: &str) -> std::path::PathBuf {
        self.scratch.root.join(name)
    }

    /// Commits these files to a repository, which is made if need be. Gives the commit.
    pub fn push(&self, name: &str, files: &[(&str, &str)]) -> String {
        files
            .iter()
            .for_each(|(path, text)| self.scratch.write(format!("{name}/{path}"), text));
        let script = "git init --quiet --initial-branch=main && git add --all --force && git -c user.name=test -c user.email=test@example.invalid commit --quiet --message=change && git rev-parse HEAD";
        let outcome = Outcome::of(
            self.scratch
                .isolated("sh", &["-c", script])
                .current_dir(self.folder(name)),
        );
        assert_eq!(outcome.code, 0, "{outcome:#?}");
        outcome.stdout.trim().to_owned()
    }
}
