//! `index --lsp`, with shell scripts for servers, and with pyright itself.

use std::fs;

use serde_json::{Value, json};

use crate::scip::pens;
use crate::scratch::{Outcome, Scratch, assert_has};
use crate::settled::{assert_in_doubt, assert_settled, calls};

const PYRIGHT: &str = "pyright-langserver";
const HANG: &str = "exec sleep 3600";
const READ_TO_THE_END: &str = "cat >/dev/null; exit";

/// Another process writes the program, as in [`Scratch::install`].
fn install(project: &Scratch, program: &str, script: &str) {
    let (text, bin) = (project.home.join("script"), project.home.join("bin"));
    fs::write(
        &text,
        format!("#!/bin/sh\nPATH=/usr/bin:/bin\necho $$ >\"$HOME/pid\"\n{script}\n"),
    )
    .unwrap();
    fs::create_dir_all(&bin).unwrap();
    let mut command = project.isolated("install", &[]);
    assert_eq!(
        Outcome::of(command.arg(text).arg(bin.join(program))).code,
        0
    );
}

/// With only the installed scripts on `PATH`.
fn index(project: &Scratch, arguments: &[&str]) -> Outcome {
    let mut command = project.command(&[&["index"], arguments].concat());
    Outcome::of(command.env("PATH", project.home.join("bin")))
}

/// The commands that send these messages, without waiting to be asked.
fn say(messages: &[Value]) -> String {
    let frame = |it: String| {
        format!(
            "printf 'Content-Length: {}\\r\\n\\r\\n%s' '{it}'\n",
            it.len()
        )
    };
    messages.iter().map(Value::to_string).map(frame).collect()
}

fn result(id: u32, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}

fn error(id: u32, code: i32) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": "no project" } })
}

fn hello() -> Value {
    result(1, json!({ "capabilities": {} }))
}

fn location(path: &str, line: u32) -> Value {
    let at = json!({ "line": line, "character": 8 });
    json!({ "uri": format!("file://{path}"), "range": { "start": at, "end": at } })
}

fn in_lib(project: &Scratch, line: u32) -> Value {
    location(project.root.join("lib.py").to_str().unwrap(), line)
}

fn in_requests() -> Value {
    location("/venv/site-packages/requests/sessions.py", 9)
}

/// Installs a pyright that settles both calls of [`pens`].
fn install_working(project: &Scratch) {
    let replies = [
        hello(),
        result(2, in_lib(project, 6)),
        result(3, in_requests()),
        result(4, Value::Null),
    ];
    install(project, PYRIGHT, &(say(&replies) + READ_TO_THE_END));
}

#[test]
fn a_server_is_asked_where_each_call_in_doubt_leads() {
    let project = pens();
    install_working(&project);
    let outcome = index(&project, &["--lsp", "pyright"]);
    assert_has(
        &outcome.stdout,
        "pyright settled 2 of 2 calls in doubt: 1 exact, 1 external\n",
    );
    assert_settled(&project);
}

#[test]
fn a_call_that_nothing_was_known_of_becomes_a_caller() {
    let project = pens();
    let replies = [
        hello(),
        result(2, Value::Null),
        result(3, in_lib(&project, 6)),
        result(4, Value::Null),
    ];
    install(&project, PYRIGHT, &(say(&replies) + READ_TO_THE_END));
    project.write("app.py", "def run(it):\n    it.other()\n    it.post()\n");
    assert_eq!(project.callers("Gun.draw"), [""; 0]);
    assert_eq!(index(&project, &["--lsp", "pyright"]).code, 0);
    assert_eq!(project.callers("Gun.draw"), ["app.py:3"]);
}

#[test]
fn a_dropped_request_is_made_again_and_an_unclear_answer_settles_nothing() {
    const CONTENT_MODIFIED: i32 = -32801;
    let project = pens();
    let replies = [
        hello(),
        result(2, json!([in_lib(&project, 1), in_lib(&project, 6)])),
        error(3, CONTENT_MODIFIED),
        result(4, json!([in_requests()])),
        result(5, Value::Null),
    ];
    install(&project, PYRIGHT, &(say(&replies) + READ_TO_THE_END));
    let outcome = index(&project, &["--lsp", "pyright"]);
    assert_has(
        &outcome.stdout,
        "settled 1 of 2 calls in doubt: 0 exact, 1 external",
    );
}

#[test]
fn clangd_is_not_believed_where_it_goes_by_spelling() {
    let code =
        "struct Pen {\n  void  draw();\n};\ntemplate <class T> void run(T it) { it.draw(); }\n";
    let project = Scratch::new(&[("a.cc", code)]);
    let draw = location(project.root.join("a.cc").to_str().unwrap(), 1);
    for (proof, settled) in [
        (json!([]), "settled 0 of 1"),
        (json!([{ "name": "draw" }]), "settled 1 of 1"),
    ] {
        let replies = [
            hello(),
            result(2, proof),
            result(3, draw.clone()),
            result(4, Value::Null),
        ];
        install(&project, "clangd", &(say(&replies) + READ_TO_THE_END));
        assert_has(&index(&project, &["--lsp", "clangd"]).stdout, settled);
    }
}

#[test]
fn jdtls_is_waited_for_and_not_believed_on_overloads() {
    let code = "class A {\n  void  draw(Pen it) {}\n  void  draw(Gun it) {}\n  void  wipe() {}\n\
                <T extends Missing> void run(T it) {\n draw(it.next());\n } }\n";
    let project = Scratch::new(&[("A.java", code)]);
    let ready = json!({ "jsonrpc": "2.0", "method": "language/status", "params": { "type": "ServiceReady" } });
    for (line, exact) in [(1, "0 exact"), (3, "1 exact")] {
        let found = result(
            2,
            location(project.root.join("A.java").to_str().unwrap(), line),
        );
        let replies = [
            hello(),
            ready.clone(),
            found,
            result(3, Value::Null),
            result(4, Value::Null),
        ];
        install(&project, "jdtls", &(say(&replies) + READ_TO_THE_END));
        assert_has(&index(&project, &["--lsp", "jdtls"]).stdout, exact);
    }
}

/// A fault stores nothing, takes away nothing that was stored, and leaves no server behind.
#[track_caller]
fn check_fault(script: impl Fn(&Scratch) -> String, arguments: &[&str], message: &str) {
    let project = pens();
    install(&project, PYRIGHT, &script(&project));
    let fail = || {
        let outcome = index(&project, &[&["--lsp", "pyright"], arguments].concat());
        outcome.assert_fails(2, message);
        assert_has(&outcome.stderr, "Nothing was stored");
        let mut probe = project.isolated("sh", &["-c", "kill -0 $(cat \"$HOME/pid\")"]);
        assert_ne!(Outcome::of(&mut probe).code, 0, "the server still runs");
    };
    fail();
    assert_in_doubt(&project);
    project.text(&["import", "scip", "index.scip"]);
    fail();
    assert_settled(&project);
}

#[test]
fn a_server_that_hangs() {
    check_fault(
        |_| HANG.into(),
        &["--lsp-timeout", "1"],
        "pyright hung: waited 1 s for initialize",
    );
}

#[test]
fn a_server_that_chatters_and_never_answers() {
    let log = say(&[json!({ "jsonrpc": "2.0", "method": "window/logMessage", "params": {} })]);
    let script = format!("{}while :; do {log}done", say(&[hello()]));
    check_fault(|_| script.clone(), &["--lsp-timeout", "1"], "pyright hung");
}

#[test]
fn a_server_that_dies_part_of_the_way() {
    check_fault(
        |project| {
            say(&[hello(), result(2, in_lib(project, 1))])
                + "printf 'out of memory\\n  at main\\n' >&2; exit 3"
        },
        &[],
        "pyright ended before it had answered (exit status: 3; it said: out of memory)",
    );
}

#[test]
fn a_program_that_is_no_server() {
    check_fault(
        |_| format!("echo usage; {HANG}"),
        &[],
        "pyright does not speak the language server protocol",
    );
}

#[test]
fn a_server_that_refuses_every_question() {
    let replies = [
        hello(),
        error(2, -32603),
        error(3, -32603),
        result(4, Value::Null),
    ];
    check_fault(
        |_| say(&replies) + READ_TO_THE_END,
        &[],
        "pyright refused to answer (no project)",
    );
}

#[test]
fn a_server_that_is_missing_stops_the_others_too() {
    let project = pens();
    install_working(&project);
    let outcome = index(&project, &["--lsp", "pyright,gopls"]);
    outcome.assert_fails(2, "gopls is not installed: there is no `gopls` on PATH");
    project.write("a.go", "package a\n\nfunc run(it Missing) { it.Draw() }\n");
    install(&project, "gopls", "exit 1");
    index(&project, &["--lsp", "pyright,gopls"]).assert_fails(2, "gopls ended");
    fs::remove_file(project.root.join("a.go")).unwrap();
    assert_in_doubt(&project);
}

#[test]
fn only_the_user_chooses_what_runs() {
    let project = pens();
    install(&project, PYRIGHT, "pwd >\"$HOME/folder\"");
    assert_eq!(index(&project, &[]).code, 0);
    index(&project, &["--lsp", PYRIGHT]).assert_fails(2, "possible values: rust-analyzer, pyright");
    let mut relative = project.command(&["index", "--lsp", "pyright"]);
    Outcome::of(relative.env("PATH", "../home/bin")).assert_fails(2, "is not installed");
    project.write("callweave.toml", "lsp = [\"pyright\"]\n");
    index(&project, &[]).assert_fails(2, "lsp");
    assert!(!project.home.join("pid").exists());

    project.write("callweave.toml", "");
    index(&project, &["--lsp", "pyright"]).assert_fails(2, "pyright ended");
    let folder = fs::read_to_string(project.home.join("folder")).unwrap();
    assert!(
        !folder.starts_with(project.root.to_str().unwrap()),
        "{folder}"
    );
}

#[test]
#[ignore = "needs pyright in CALLWEAVE_TEST_NODE_MODULES"]
fn pyright_settles_what_a_typed_dictionary_hides() {
    let app = "from typing import TypedDict\nfrom lib import Gun, Pen\n\n\n\
               class Kit(TypedDict):\n    a: Pen\n    b: Gun\n    c: str\n\n\n\
               def run(kit: Kit, other):\n    '😀' and kit['a'].draw()\n    kit['b'].draw()\n    kit['c'].zfill(1)\n    other.draw()\n";
    let project = pens();
    fs::remove_file(project.root.join("app.py")).unwrap();
    project.write("é #1.py", app);
    let modules = std::env::var("CALLWEAVE_TEST_NODE_MODULES").unwrap();
    let path = format!("{modules}/.bin:{}", std::env::var("PATH").unwrap());
    let outcome = Outcome::of(
        project
            .command(&["index", "--lsp", "pyright"])
            .env("PATH", path),
    );
    assert_eq!(outcome.code, 0, "{outcome:#?}");
    assert_has(
        &outcome.stdout,
        "pyright settled 3 of 4 calls in doubt: 2 exact, 1 external\n",
    );
    assert_eq!(
        calls(&project)[..3],
        [
            "é #1.py:12 draw exact Pen.draw",
            "é #1.py:13 draw exact Gun.draw",
            "é #1.py:14 zfill external builtins",
        ]
    );
}
