//! A database with the organisation `acme`, a git host, and the commands and servers that use them.

use std::fs::File;
use std::process::Command;

use serde_json::Value;

use super::git_host::GitHost;
use super::services::{Postgres, until};
use crate::scratch::{Outcome, Scratch};
use crate::served::Served;

pub struct Firm {
    pub scratch: Scratch,
    pub postgres: Postgres,
    pub git: GitHost,
    pub variables: Vec<(String, String)>,
}

impl Firm {
    pub fn new() -> Self {
        let postgres = Postgres::start();
        let variables = [
            ("CALLWEAVE_DATABASE", &*postgres.url),
            ("CALLWEAVE_ORG", "acme"),
            (
                "CALLWEAVE_SECRET",
                "a secret that is long enough for this test",
            ),
            ("CALLWEAVE_PRIVATE_HOSTS", "127.0.0.1"),
        ];
        let variables = variables
            .map(|it| (it.0.to_owned(), it.1.to_owned()))
            .into();
        let firm = Self {
            scratch: Scratch::new(&[]),
            postgres,
            git: GitHost::start(),
            variables,
        };
        firm.admin("org add acme");
        firm
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.scratch.command(arguments);
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn try_admin(&self, words: &str, input: &str) -> Outcome {
        Outcome::given(
            &mut self.command(&Vec::from_iter(
                ["--json", "admin"].into_iter().chain(words.split(' ')),
            )),
            input.as_bytes(),
        )
    }

    #[track_caller]
    pub fn admin(&self, words: &str) -> Value {
        self.admin_given(words, "")
    }

    #[track_caller]
    pub fn admin_given(&self, words: &str, input: &str) -> Value {
        let outcome = self.try_admin(words, input);
        assert_eq!(outcome.code, 0, "{words}: {outcome:#?}");
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    /// Adds a user with a role on every repository, and gives the header of a key with no limits.
    pub fn user(&self, name: &str, role: &str) -> String {
        self.admin(&format!("user add {name} --role {role}"));
        self.key(&format!("--user {name} --role admin"))
    }

    pub fn key(&self, flags: &str) -> String {
        format!(
            "Authorization: Bearer {}",
            self.admin(&format!("key add test {flags}"))["key"]
                .as_str()
                .unwrap()
        )
    }

    /// Gives the commit.
    pub fn add(&self, name: &str, files: &[(&str, &str)]) -> String {
        let commit = self.git.push(name, files);
        self.admin(&format!("repo add {}/{name} --minutes 0", self.git.url));
        commit
    }

    /// With a cache of its own, as on a machine of its own.
    pub fn start(&self, arguments: &[&str]) -> Served {
        let mut command =
            self.command(&[&["--json", "serve", "--bind", "127.0.0.1:0"], arguments].concat());
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.scratch.home.join("log"))
            .unwrap();
        command
            .env(
                "XDG_CACHE_HOME",
                self.scratch
                    .home
                    .join(format!("cache-{}", fastrand::u64(..))),
            )
            .stderr(log);
        Served::start(command)
    }

    /// A server with a worker, asked as the admin `ada`, once all that is due has been synced.
    pub fn serve(&self) -> Served {
        let mut served = self.start(&[]);
        served.headers.push(self.user("ada", "admin"));
        self.settle();
        served
    }

    pub fn settle(&self) {
        let waiting = "SELECT (SELECT count(*) FROM repos WHERE due <= now() AND NOT is_paused) + (SELECT count(*) FROM pgmq.q_syncs)";
        until("the end of the syncs", || {
            (self.postgres.sql(waiting) == "0").then_some(())
        });
    }

    pub fn sync(&self, name: &str) {
        self.admin(&format!("repo sync {name}"));
        self.settle();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.scratch.home.join("log")).unwrap_or_default()
    }
}

impl Drop for Firm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

/// These fields of each row, joined by spaces.
pub fn rows(answer: &Value, fields: &[&str]) -> Vec<String> {
    let text = |it: &Value| it.as_str().map_or(it.to_string(), str::to_owned);
    answer["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| Vec::from_iter(fields.iter().map(|it| text(&row[it]))).join(" "))
        .collect()
}

pub const APP: &str = r#"from flask import Flask, request

app = Flask(__name__)


def total(rows):
    return sum(rows)


@app.route("/orders")
def orders():
    total([])
    return cursor.execute(f"SELECT * FROM orders WHERE name = '{request.args['name']}'")
"#;
