//! A project in a temporary folder, with a home folder of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_callweave");

pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        Self::given(command, b"")
    }

    pub fn given(command: &mut Command, input: &[u8]) -> Self {
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // It may have ended without reading.
        child.stdin.take().unwrap().write_all(input).ok();
        let output = child.wait_with_output().unwrap();
        Self {
            code: output.status.code().expect("it was killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, message: &str) {
        assert_eq!(self.code, code, "{self:#?}");
        assert_has(&self.stderr, message);
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Each place in a list as `file:line`, followed by the values of `fields`.
pub fn places(list: &Value, fields: &[&str]) -> Vec<String> {
    let describe = |place: &Value| {
        let values = fields.iter().filter_map(|field| place[field].as_str());
        let at = format!("{}:{}", place["file"].as_str().unwrap(), place["line"]);
        values.fold(at, |text, value| text + " " + value)
    };
    list.as_array().unwrap().iter().map(describe).collect()
}

/// A file of the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// Whether the tests are to write the files that they otherwise check.
pub fn is_blessing() -> bool {
    std::env::var_os("CALLWEAVE_BLESS").is_some()
}

/// The files of a page, on which each starts with a line `--- PATH`.
pub fn files_of(page: &str) -> Vec<(String, String)> {
    let page = format!("\n{}", page.replace('\r', ""));
    let files = page.split("\n--- ").skip(1).map(|part| {
        let (name, text) = part.split_once('\n').unwrap_or((part, ""));
        (name.to_owned(), format!("{}\n", text.trim_end()))
    });
    files.collect()
}

impl Scratch {
    pub fn of_page(page: &str) -> Self {
        let scratch = Self::new(&[]);
        for (path, text) in files_of(page) {
            scratch.write(path, text);
        }
        scratch
    }

    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [root, home] = ["project", "home"].map(|name| {
            fs::create_dir(folder.path().join(name)).unwrap();
            folder.path().join(name).canonicalize().unwrap()
        });
        let scratch = Self {
            _folder: folder,
            root,
            home,
        };
        files
            .iter()
            .for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Writes the user's own settings.
    pub fn configure(&self, settings: &str) {
        self.write(self.home.join(".config/callweave/callweave.toml"), settings);
    }

    pub fn isolated(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.home);
        command
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert_has(&text, old);
        self.write(path, text.replacen(old, new, 1));
    }

    /// Makes it a repository, with all that it has committed.
    pub fn committed(self) -> Self {
        self.git("init --quiet --initial-branch=main");
        self.commit();
        self
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --allow-empty --message=change");
    }

    pub fn git(&self, arguments: &str) -> String {
        let arguments = format!("-c user.name=test -c user.email=test@example.invalid {arguments}");
        let outcome = Outcome::of(&mut self.isolated("git", &Vec::from_iter(arguments.split(' '))));
        assert_eq!(outcome.code, 0, "{outcome:#?}");
        outcome.stdout
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.isolated(BINARY, arguments)
    }

    /// The same, after some shell commands.
    #[cfg(unix)]
    pub fn command_under(&self, limits: &str, arguments: &[&str]) -> Command {
        let script = format!("{limits}; exec \"$0\" \"$@\"");
        self.isolated("sh", &[&["-c", &script, BINARY], arguments].concat())
    }

    /// Copies a program into the home folder. Another process writes it, since a child of this one could
    /// inherit the open file and keep it from being run.
    #[cfg(unix)]
    pub fn install(&self, program: &Path) -> String {
        let copy = self.home.join("callweave").to_str().unwrap().to_owned();
        let mut command = self.isolated("install", &[program.to_str().unwrap(), &copy]);
        assert_eq!(Outcome::of(&mut command).code, 0);
        copy
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The answer of a command that must succeed in silence.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let outcome = self.run(arguments);
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{outcome:#?}");
        outcome.stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[&["--json"], arguments].concat())).unwrap()
    }

    /// The places that call a target.
    #[track_caller]
    pub fn callers(&self, target: &str) -> Vec<String> {
        places(&self.json(&["callers", target])["sites"], &[])
    }

    /// Each skipped path with its reason.
    pub fn skipped(&self) -> Vec<String> {
        let status = self.json(&["status"]);
        let skipped = status["files"]["skipped"].as_array().unwrap().iter();
        skipped
            .map(|it| format!("{} {}", it["file"], it["reason"]).replace('"', ""))
            .collect()
    }

    /// The indexed files that hold the word `needle`.
    pub fn files_with_needle(&self) -> Vec<String> {
        let found = self.json(&["search", "--regex", "needle"]);
        let hits = found["hits"].as_array().unwrap().iter();
        let mut files: Vec<String> = hits.map(|it| it["file"].as_str().unwrap().into()).collect();
        files.sort();
        files
    }
}
