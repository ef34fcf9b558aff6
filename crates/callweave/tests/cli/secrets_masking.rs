//! No answer, and nothing on disk, holds a secret's value.

use std::fs;
use std::path::Path;

use callweave_operations::CATALOGUE;
use serde_json::json;

use crate::scratch::{Outcome, Scratch, assert_has};
use crate::wire::Wire;

/// So many characters of a value in a row count as a leak.
const TELLING: usize = 7;

/// Made up at run time, so that this file holds nothing that looks like a secret.
pub fn random(seed: u64, length: usize) -> String {
    let mut generator = fastrand::Rng::with_seed(seed);
    (1..length)
        .map(|_| generator.alphanumeric())
        .collect::<String>()
        + "7"
}

pub fn token(seed: u64) -> String {
    format!("ghp_{}", random(seed, 36))
}

pub fn private_key(seed: u64) -> String {
    let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} PRIVATE KEY-----"));
    let [first, second] = [seed, seed + 1].map(|it| random(it, 64));
    format!("{begin}\n{first}\n{second}\n{end}\n")
}

#[track_caller]
fn assert_clean(what: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for seed in 1..=20 {
        let value = random(seed, 32);
        for start in [0, 9, 24] {
            let part = &value[start..start + TELLING];
            assert!(!text.contains(part), "{what} shows value {seed}:\n{text}");
        }
    }
}

fn assert_clean_below(folder: &Path) -> usize {
    let entries = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let check = |path: std::path::PathBuf| match path.is_dir() {
        true => assert_clean_below(&path),
        false => {
            assert_clean(path.to_str().unwrap(), &fs::read(&path).unwrap());
            1
        }
    };
    entries.map(check).sum()
}

fn planted() -> Scratch {
    let [t1, t2, t3, t4, t5, t6, t7, t8] = [1, 2, 3, 4, 5, 6, 7, 8].map(token);
    let [word, other, third] = [9, 10, 11].map(|it| random(it, 32));
    let key = private_key(12);
    // Lines are clipped at several widths, and each must fall inside some token.
    let row = (0..9)
        .map(|_| format!("'{t8}'"))
        .collect::<Vec<_>>()
        .join(",");
    let app = format!(
        r#""""Talks to the bank as {t1}."""
import os
from flask import Flask

app = Flask(__name__)
API_KEY = "{word}"
URL = os.getenv("BANK_URL", "postgres://app:{other}@db/bank")

def connect(host, token="{t2}"):
    """Uses {t3} by default."""
    key = """
{key}"""
    return host, key, API_KEY, URL

@app.route("/hook/{t4}")
def hook():
    # WHY: {t5} is the bank's own.
    return connect([{row}], password="{third}")

def unused():
    return connect("{t6}")
"#
    );
    let project = Scratch::new(&[
        ("app.py", &app),
        ("broken.py", &format!("x = 1 {t7}\n")),
        ("app.test.js", &format!("test('takes {t7}', () => {{}});\n")),
        (
            "README.md",
            &format!("# Bank {t1}\n\nCall `connect` with {t2}.\n"),
        ),
        (
            "docs/adr/0001-bank.md",
            &format!("# 1. Use {t3}\n\n## Status\n\nAccepted\n"),
        ),
        (
            "config.yaml",
            &format!("bank:\n  password: {}\n", random(14, 32)),
        ),
        (".env", &format!("BANK_URL={}\n", token(15))),
        ("server.key", &private_key(16)),
    ])
    .committed();
    project.replace("app.py", "return host,", "return str(host),");
    project.git(&format!("commit --quiet --all --message=Use-{}", token(18)));
    project.replace(
        "app.py",
        "(host, token",
        &format!("(host, port, spare='{}', token", token(19)),
    );
    project
}

/// The commands that need arguments, or show more with them. The rest are run with none.
const QUESTIONS: &[&str] = &[
    "context bank,connect,hook,password",
    "show connect hook app.py app.test.js broken.py README.md config.yaml API_KEY BANK_URL app.py:14",
    "show .env server.key",
    "search bank",
    "search takes",
    "search --regex .",
    "search --pattern connect($$$)",
    "impact connect API_KEY",
    "review --base HEAD~1",
    "callers connect",
    "callees hook",
    "refs API_KEY",
    "trace hook --to connect",
    "handoff connect",
];

#[test]
fn no_command_shows_or_stores_a_value() {
    let project = planted();
    let shown = project.text(&["show", "connect"]);
    assert_has(&shown, "token=\"REDACTEDxxxx");
    assert_has(&shown, "-----BEGIN PRIVATE KEY-----");
    assert_eq!(project.callers("connect"), ["app.py:22", "app.py:25"]);
    let bare = CATALOGUE.iter().map(|it| it.name);
    // `model pull` is the one that would reach the network.
    let bare = bare.filter(|it| *it != "model pull");
    for question in QUESTIONS.iter().copied().chain(bare) {
        for form in [&[][..], &["--json"]] {
            let words = Vec::from_iter(question.split(' ').chain(form.iter().copied()));
            let outcome = project.command(&words).output().unwrap();
            assert!(
                outcome.status.code() != Some(2) || !QUESTIONS.contains(&question),
                "{outcome:?}"
            );
            assert_clean(question, &[outcome.stdout, outcome.stderr].concat());
        }
    }
    assert!(assert_clean_below(&project.root.join(".callweave")) > 1);
    assert_clean_below(&project.home);
    // Rows are compressed, which could hide a value from the search above. Names and summaries are read from them.
    assert_has(&project.text(&["show"]), "bank as REDACTED");
    assert_has(&project.text(&["show", "app.test.js"]), "takes REDACTED");
}

#[test]
fn nor_does_a_tool_or_a_hook() {
    let project = planted();
    let mut wire = Wire::open(project.command(&["mcp"]));
    let shown = wire.call("show", json!({ "targets": ["hook", "connect"] }));
    assert_has(&shown, "REDACTED");
    assert_clean("a tool", shown.as_bytes());

    let edit = json!({
        "hook_event_name": "PostToolUse", "session_id": "one", "cwd": project.root, "tool_name": "Edit",
        "tool_input": { "file_path": project.root.join("app.py"), "old_string": "(host,", "new_string": "(host, port," },
    });
    let mut command = project.command(&["hook"]);
    command.env("CALLWEAVE_HOOK_DEADLINE", "600000");
    let told = Outcome::given(&mut command, edit.to_string().as_bytes()).stdout;
    assert_has(&told, "REDACTED");
    assert_clean("a hook", told.as_bytes());
    assert_clean_below(&project.home);
}

#[test]
fn nor_does_a_complaint_that_quotes_its_input() {
    let project = Scratch::new(&[("callweave.toml", &format!("key = {}\n", token(1)))]);
    let outcome = project.run(&["status"]);
    outcome.assert_fails(2, "key = REDACTED");
    assert_clean("a complaint", outcome.stderr.as_bytes());
}

#[test]
fn a_file_with_a_secret_is_still_compared_as_it_is() {
    let text = format!("def pay():\n    return send('{}')\n", token(1));
    let project = Scratch::new(&[("pay.py", &text)]).committed();
    assert_has(&project.text(&["show", "pay"]), "change");
    project.replace("pay.py", "send(", "post(");
    let diff = project.git("diff");
    let reviewed = Outcome::given(
        &mut project.command(&["review", "--diff", "-"]),
        diff.as_bytes(),
    );
    assert_eq!(
        reviewed.stdout.lines().skip(1).collect::<String>(),
        project
            .text(&["review"])
            .lines()
            .skip(1)
            .collect::<String>()
    );
    assert_has(&reviewed.stdout, "pay");
}
