use std::process::Stdio;

use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;

#[test]
fn a_missing_folder_is_named() {
    let project = Scratch::new(&[("file.py", "")]);
    project
        .run(&["-C", "nowhere", "status"])
        .assert_fails(2, "cannot open the folder nowhere");
    project
        .run(&["-C", "file.py", "status"])
        .assert_fails(2, "not a directory");
}

#[test]
fn an_empty_repository_gives_empty_answers() {
    let project = Scratch::new(&[]);
    project.git("init");
    assert_has(&project.text(&["status"]), "0 indexed");
    assert_has(&project.text(&["context", "anything"]), "no indexed file");
    assert_has(&project.text(&["show"]), "0 source files");
    assert_eq!(project.text(&["search", "anything"]), "no matches\n");
    assert_eq!(project.text(&["export", "calls"]), "");
    project
        .run(&["callers", "anything"])
        .assert_fails(1, "the project has no files");
}

#[test]
fn a_syntax_error_costs_only_its_own_lines() {
    let text = "def first(): ...\n\nx = = 1\n\ndef last():\n    first()\n";
    let project = Scratch::new(&[("broken.py", text)]);
    assert_eq!(project.callers("first"), ["broken.py:6"]);
    assert_has(&project.text(&["status"]), "broken.py:3  syntax error");
    assert_has(
        &project.text(&["show", "broken.py"]),
        "syntax error at line 3",
    );
}

#[test]
fn other_encodings_and_line_endings_keep_their_calls() {
    let project = Scratch::new(&[]);
    project.write("latin.py", b"# caf\xe9\ndef latin(): ...\nlatin()\n");
    let wide = "\u{feff}# café\r\ndef wide(): ...\r\nwide()\r\n".encode_utf16();
    project.write("wide.py", Vec::from_iter(wide.flat_map(u16::to_le_bytes)));
    assert_eq!(project.callers("latin"), ["latin.py:3"]);
    assert_has(&project.text(&["callers", "wide"]), "    3 wide()\n");
    assert_has(
        &project.text(&["status"]),
        "partly indexed: 1\n  latin.py  not UTF-8",
    );
}

#[test]
fn bad_arguments_are_refused() {
    let shop = shop();
    shop.run(&["context", " "])
        .assert_fails(2, "the task is empty");
    shop.run(&["context", &"a".repeat(100_001)])
        .assert_fails(2, "the limit is 100000");
    shop.run(&["show", ""])
        .assert_fails(2, "a target must have");
    shop.run(&["trace", "pay", "--depth", "0"])
        .assert_fails(2, "from 1 to 50");
    shop.run(&["search", "x", "--path", "{a"])
        .assert_fails(2, "not a valid glob");
    shop.run(&["caller", "pay"]).assert_fails(2, "callers");
}

#[test]
fn a_failure_is_json_too_when_json_was_asked_for() {
    let outcome = shop().run(&["callers", "previe", "--json"]);
    let object: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(
        (outcome.code, &object["nearest"][0]),
        (1, &"preview".into())
    );
}

#[test]
fn source_cannot_drive_the_terminal() {
    let project = Scratch::new(&[("escape.py", "def loud():\n    return '\u{1b}[2J'\n")]);
    assert_has(&project.text(&["show", "loud"]), "return '\u{fffd}[2J'");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Scratch::new(&[("many.py", &"print(1)\n".repeat(5_000))]);
    let mut command = project.command(&["export", "calls"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn long_chains_without_brackets_are_cut_or_skipped() {
    let project = crate::scratch::Scratch::new(&[]);
    let chain =
        |start: &str, link: &str, end: &str, links| [start, &link.repeat(links), end].concat();
    project.write("cut.rs", chain("fn kept() { a", "\n.b()", "; }", 15_000));
    project.write("closures.rs", chain("fn f() { ", "||\n", "a; }", 300_000));
    project.write("arrows.js", chain("x = ", "a =>\n", "a", 300_000));
    project.write("types.ts", chain("type T = ", "A<\n", "u", 300_000));
    project.write("constants.py", "A = 1\n".repeat(21_000));
    assert_eq!(
        project.skipped(),
        [
            "arrows.js too_deep",
            "closures.rs too_deep",
            "types.ts too_deep"
        ]
    );
    assert_has(&project.text(&["status"]), "nested more than 2000 deep");
    assert_has(&project.text(&["search", "kept"]), "cut.rs");
}

#[test]
fn status_names_a_manifest_or_a_line_ending_that_cannot_be_read() {
    let project = crate::scratch::Scratch::new(&[
        ("Cargo.toml", "[package]\nname = app\n"),
        ("package.json", "{\n\"name\": \"app\",\n}"),
        ("tsconfig.json", "{ /* fine */ \"files\": [], }"),
        ("old.py", "def f():\r    pass\r"),
    ]);
    let partial = crate::scratch::places(&project.json(&["status"])["files"]["partial"], &[]);
    assert_eq!(partial, ["Cargo.toml:2", "old.py:1", "package.json:3"]);
}
